import pickle
from collections import Counter

import numpy as np
import pytest
from label_graphs import adjacent_cells, label_pieces, random_space
from scipy import ndimage

from gridfast import GridError, Measurement, locate, measure


@pytest.mark.parametrize("seed", range(150))
def test_random_spaces_against_scipy(seed):
    random = np.random.default_rng(seed)
    labels, wrap, bridges = random_space(random)
    shape = labels.shape
    options = None, random.random(shape), random.integers(2**40, size=shape), labels > 1
    weights = options[seed % 4]
    found = measure(labels, weights, wrap=wrap, bridges=bridges)
    weights = np.ones(shape) if weights is None else weights

    a, b = adjacent_cells(labels > 0, wrap, bridges)
    here, there = labels.flat[a], labels.flat[b]
    same = here == there
    piece = label_pieces(labels, wrap, bridges)
    lengths = Counter(map(tuple, np.sort([here[~same], there[~same]], axis=0).T.tolist()))
    assert found.neighbours.tolist() == [[*pair, lengths[pair]] for pair in sorted(lengths)]
    assert found.neighbours.shape == (len(lengths), 3)
    assert found.boundary == lengths.total()
    assert found.labels.tolist() == np.unique(labels[labels > 0]).tolist()
    assert found.centres.shape == found.start.shape == (len(found.labels), labels.ndim)
    for i, label in enumerate(found.labels):
        cells = labels == label
        assert (found.cells[i], found.pieces[i]) == (cells.sum(), len(np.unique(piece[cells])))
        assert found.weights[i] == pytest.approx(weights[cells].sum())
        box = tuple(map(slice, found.start[i], found.stop[i]))
        assert [box] == ndimage.find_objects(cells.astype(int))
        mass = weights * cells if weights[cells].any() else cells
        assert found.centres[i] == pytest.approx(ndimage.center_of_mass(mass), abs=1e-9)


@pytest.mark.parametrize("step", [1, 2, 20_000])
def test_as_many_labels_as_cells(step):
    labels = (np.random.default_rng(0).permutation(300 * 300).reshape(300, 300) + 1) * step
    found = measure(labels)
    assert np.array_equal(found.labels, np.sort(labels, axis=None))
    assert np.array_equal(labels[tuple(found.start.T)], found.labels)
    pairs = np.sort(labels.ravel()[np.array(adjacent_cells(labels > 0))], axis=0).T
    assert np.array_equal(found.neighbours[:, :2], np.unique(pairs, axis=0))
    assert found.neighbours[:, 2].sum() == found.boundary == len(pairs)


@pytest.mark.parametrize(
    ("copied", "pieces"), [(None, 1), ((-1, -2), 1), ((-2, -1), 1), ((0, 5), 2)]
)
def test_ids_with_holes_and_one_repeat(copied, pieces):
    ids = np.random.default_rng(0).permutation(50 * 70).reshape(50, 70) + 1
    ids[10:20, 30:], ids[30, ::3] = -1, 0
    if copied:
        ids[-1, -1] = ids[copied]
    found, (labels, cells) = measure(ids), np.unique(ids[ids > 0], return_counts=True)
    assert np.array_equal([found.labels, found.cells, found.weights], [labels, cells, cells])
    assert np.array_equal(found.pieces, np.where(cells > 1, pieces, 1))
    assert found.imbalance == pytest.approx(cells.max() / cells.mean() - 1)


def test_lengths_add_up_over_a_long_boundary():
    board = np.indices((400, 400)).sum(axis=0) % 2 + 1
    assert measure(board).neighbours.tolist() == [[1, 2, 2 * 400 * 399]]


def test_lazy_attributes_describe_the_input_as_it_was():
    labels, weights = np.array([[1, 1, 2]], np.int32), np.array([[1.0, 3, 1]])
    bridges = np.array([[[0, 0], [0, 2]]])
    found = measure(labels, weights, bridges=bridges)
    labels[:], weights[:], bridges[:] = 5, 0, 0
    for result in (pickle.loads(pickle.dumps(found)), found):
        assert result.centres.tolist() == [[0, 0.75], [0, 2]]
        assert (result.stop.tolist(), result.neighbours.tolist()) == ([[1, 2], [1, 3]], [[1, 2, 2]])


def test_a_measurement_of_compact_regions_stays_small():
    labels = np.arange(1, 5).reshape(2, 2).repeat(500, 0).repeat(500, 1)
    assert len(pickle.dumps(measure(labels, labels / 2))) < 20_000


@pytest.mark.parametrize("name", ["start", "stop", "centres", "neighbours", "ghosts", "degrees"])
def test_a_released_pickle_says_why_it_has_no_new_attribute(name):
    old = object.__new__(Measurement)
    vars(old).update(vars(measure([[1, 2]])))
    del vars(old)["_runs"]
    with pytest.raises(GridError, match="measure the labels again"):
        getattr(old, name)


@pytest.mark.parametrize("weight", [5e-324, 1e308])
def test_centres_of_extreme_weights(weight):
    assert measure([[1] * 5], [[0, 0, weight, 0, 0]]).centres.tolist() == [[0, 2]]


def test_the_holes_of_a_placement_are_no_region():
    found = measure(locate([[-1, 3, -1, 2], [-1, -1, 1, -1], [1, -1, -1, -1]]).grid())
    assert (found.labels.tolist(), found.boundary) == ([1, 2, 3], 2)


def test_wrap_joins_the_edges():
    assert measure([[1, 2, 1]]).pieces.tolist() == [2, 1]
    assert measure([[1, 2, 1]], wrap=True).pieces.tolist() == [1, 1]
    assert measure([[1, 1, 2]], wrap=True).boundary == 2
    assert measure([[1, 2]], wrap=True).boundary == 1


def test_cells_of_no_region_may_hold_anything():
    labels = np.ma.masked_equal([[1, 0, 9, 2]], 9)
    found = measure(labels, [[3, np.nan, -1, 1]])
    assert (found.weights.tolist(), found.imbalance) == ([3, 1], 0.5)


def test_the_summary_of_many_regions_shows_the_broken_one():
    labels = np.arange(1, 101).reshape(10, 10)
    labels[9, 9] = 50
    lines = str(measure(labels)).splitlines()
    assert lines[0].startswith("99 regions, 1 not connected")
    assert ["50", "2", "2", "2"] in [line.split() for line in lines]
    assert len(lines) < 20
    assert str(measure([[0]])) == "no regions"


@pytest.mark.parametrize(
    ("labels", "weights", "message"),
    [
        ([[-1, -2]], None, r"cell \(0, 1\) is -2"),
        ([[[[1]]]], None, "or layers x rows x columns"),
        ([[1, 1]], [[1, np.nan]], "is nan"),
        ([[1, 1]], [[1, -1]], "not negative"),
        ([[1, 1]], [[1], [1]], "weights is 2 x 1, but labels is 1 x 2"),
        ([[1, 1]], [[2**62, 2**62]], "scale them down"),
    ],
)
def test_bad_input(labels, weights, message):
    with pytest.raises(GridError, match=message):
        measure(labels, weights)
