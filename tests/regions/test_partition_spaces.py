"""Volumes, periodic axes, bridges, thin masks and threads."""

import itertools
import warnings

import numpy as np
import pytest
from label_graphs import adjacent_cells, count_pieces, random_space
from region_checks import boundary, coast, is_balanced, largest_piece
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from gridfast import BalanceWarning, GridError, find_bridges, partition

ONES = np.ones((3, 4))


@pytest.mark.parametrize("seed", range(4))
def test_any_space_gives_connected_parts_and_a_truthful_warning(seed):
    rng = np.random.default_rng(seed)
    missed = 0
    for _ in range(50):
        labels, wrap, bridges = random_space(rng, 48)
        if not (mask := labels > 0).any():
            continue
        bridges = np.concatenate([bridges, find_bridges(mask, wrap=wrap)])
        weights = rng.integers(1, rng.choice([2, 50]), mask.shape)
        count = rng.integers(1, min(mask.sum(), 12) + 1)
        parts = count if rng.random() < 0.6 else rng.random(count) + 0.2
        with warnings.catch_warnings(record=True, action="always") as caught:
            labels = partition(weights, parts, mask=mask, wrap=wrap, bridges=bridges)
        assert ((labels > 0) == mask).all()
        assert np.unique(labels[mask]).tolist() == list(range(1, count + 1))
        assert count_pieces(labels, wrap, bridges) == count
        assert len(caught) == (not is_balanced(labels, weights, parts))
        missed += len(caught)
    assert missed <= 10


@pytest.mark.parametrize("wrap", list(itertools.product([False, True], repeat=3)))
def test_each_axis_wraps_by_itself(wrap):
    mask = np.ones((5, 6, 7), bool)
    mask[2] = mask[:, 2] = mask[:, :, 2] = False
    labels = partition(mask, 1, mask=mask, wrap=wrap, islands="drop")
    sides = [side - 1 if flag else side - 3 for side, flag in zip(mask.shape, wrap, strict=True)]
    assert labels.sum() == np.prod(sides)


@pytest.mark.parametrize("parts", [8, 64, 300])
def test_a_porous_volume(parts):
    mask = coast(np.random.default_rng(0), (40, 50, 60), 2)
    labels = partition(mask, parts, mask=mask)
    assert count_pieces(labels) == parts
    assert is_balanced(labels, mask, parts)


def test_an_even_rectangle_gets_its_lattice():
    assert boundary(partition(np.ones((100, 100)), 16)) == 600
    sides = [(3, 4), (7, 7), (7, 9), (20, 26), (10, 18)]
    for rows, cols, (high, wide) in itertools.product(range(1, 8), range(1, 8), sides):
        lattice = (rows - 1) * cols * wide + (cols - 1) * rows * high
        assert boundary(partition(np.ones((rows * high, cols * wide)), rows * cols)) <= lattice


def test_an_even_box_gets_its_lattice():
    labels = partition(np.ones((12, 15, 18)), 27)
    assert all(labels[box].shape == (4, 5, 6) for box in ndimage.find_objects(labels))


def lattice_graph(mask, lengths):
    ends = adjacent_cells(mask).astype(np.int32)  # older SciPy takes no other indices
    return sparse.coo_array((lengths(ends.shape[1]), tuple(ends)), (mask.size, mask.size))


def drainage(rng, side):
    """A tree of streams one cell wide."""
    ground = lattice_graph(np.ones((side, side), bool), lambda count: 0.01 + rng.random(count) ** 3)
    height, downstream = csgraph.dijkstra(ground, False, 0, return_predecessors=True)
    basin = np.ones(side * side, int)
    for cell in height.argsort()[:0:-1]:
        basin[downstream[cell]] += basin[cell]
    return largest_piece((basin >= 30).reshape(side, side))


@pytest.mark.parametrize("parts", [16, 64])
def test_planted_shares_on_rivers_are_met(parts):
    rng = np.random.default_rng(parts)
    met = 0
    for _ in range(4):
        mask = drainage(rng, 120)
        graph = lattice_graph(mask, lambda count: 0.5 + rng.random(count))
        seeds = rng.choice(np.flatnonzero(mask), parts, replace=False)
        owners = csgraph.dijkstra(graph, False, seeds, True, min_only=True)[2]
        shares = np.unique(owners[mask.ravel()], return_counts=True)[1]
        with warnings.catch_warnings(action="ignore", category=BalanceWarning):
            labels = partition(mask, shares, mask=mask)
        assert count_pieces(labels) == parts
        met += is_balanced(labels, mask, shares)
    assert met >= 3


ROW = [1, 1, 1, np.nan]


@pytest.mark.parametrize(
    ("weights", "mask"),
    [([ROW] * 2, None), (np.ones((2, 4)), [[255, 255, 255, 0]] * 2), ([[ROW] * 2], None)],
)
def test_ways_to_say_that_cells_are_outside(weights, mask):
    labels = partition(weights, 2, mask=mask)
    assert labels.shape == np.shape(weights)
    assert np.bincount(labels.ravel()).tolist() == [2, 3, 3]
    assert not labels[..., -1].any()


def test_shares_may_be_fractions_or_a_data_array():
    labels = partition(np.ones((10, 10)), [0.7, 0.2, 0.1], tolerance=0)
    assert np.bincount(labels.ravel())[1:].tolist() == [70, 20, 10]
    xr = pytest.importorskip("xarray")
    assert np.bincount(partition(ONES, xr.DataArray([1, 3])).ravel())[1:].tolist() == [3, 9]


def test_false_for_each_axis_does_not_wrap():
    with pytest.raises(GridError, match="2 pieces"):
        partition(ONES, 2, mask=[[1, 0, 1, 1]] * 3, wrap=(False, False))


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"wrap": "no"}, TypeError, "wrap must be"),
        ({"wrap": (0, 2)}, TypeError, "wrap must be"),
        ({"wrap": (True,) * 3}, GridError, "3 flags, but the grid has 2 axes"),
        ({"bridges": [[(0, 1), (3, 0)]]}, GridError, r"bridge 0 ends at \(3, 0\), off the 3 x 4"),
        ({"bridges": [[(0, 1), (0, -1)]]}, GridError, "off the"),
        ({"bridges": [[(0, 1), (1, 2)], [(0, 1), (0, 1)]]}, GridError, "bridge 1 .* also starts"),
        ({"bridges": [[(0, 1), (0, 0)]], "mask": ~np.eye(3, 4, dtype=bool)}, GridError, "outside"),
        ({"bridges": [(0, 1), (1, 1)]}, GridError, "m x 2 x 2"),
        ({"bridges": "all"}, GridError, '"auto"'),
        ({"workers": 0}, GridError, "workers"),
    ],
)
def test_a_bad_space(options, kind, message):
    with pytest.raises(kind, match=message):
        partition(ONES, 2, **options)


def test_four_dimensions_are_refused():
    with pytest.raises(GridError, match="layers x rows x columns"):
        partition(np.ones((2, 2, 2, 2)), 2)


@pytest.mark.parametrize(
    ("shape", "smoothness", "parts", "options"),
    [
        ((900, 1000), 0, 300, {}),
        ((900, 1000), 12, 400, {"wrap": True}),
        ((900, 1000), 12, 3000, {}),
        ((90, 100, 110), 4, 100, {}),
    ],
)
def test_workers_give_the_same_labels(shape, smoothness, parts, options):
    rng = np.random.default_rng(6)
    mask = coast(rng, shape, smoothness) if smoothness else None
    weights = rng.random(shape)
    alone = partition(weights, parts, mask=mask, **options)
    for workers in 2, 5:
        assert (partition(weights, parts, mask=mask, workers=workers, **options) == alone).all()
