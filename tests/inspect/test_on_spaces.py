"""`measure` and `halos` with `space=`, against loops over the space's edges."""

import pickle
import time
from collections import Counter

import numpy as np
import pytest
from label_graphs import joined_pieces, random_space
from scipy import ndimage

from gridfast import GridError, Space, halos, measure

PATH = [(0, 1), (1, 2)]


def random_graph(random):
    count = random.integers(1, 60)
    names = random.permutation([0, -1, 1, 2, 3, 7, random.choice([9, 2**31 - 1])])
    edges = np.unique(np.sort(random.integers(count, size=(random.integers(1, 150), 2))), axis=0)
    lengths = random.integers(4, size=len(edges)) / 4 if random.random() < 0.5 else None
    points = random.random((count, random.integers(2, 4)))
    space = Space.graph(edges, cells=count, lengths=lengths, points=points)
    return random.choice(names[: random.integers(1, 8)], count), space, True, points


def random_grid(random):
    labels, wrap, bridges = random_space(random, 32)
    mask = random.random(labels.shape) < random.choice([0.8, 1])
    mask[tuple(bridges.T)] = mask.flat[0] = True
    labels[random.random(labels.shape) < 0.1] = 0  # also at the ends of bridges
    spacing = random.choice([0.5, 1, 3], labels.ndim) if random.random() < 0.6 else None
    corners = bool(random.random() < 0.4)
    space = Space.grid(mask, wrap=wrap, bridges=bridges, corners=corners, spacing=spacing)
    points = np.argwhere(np.ones(labels.shape)) * (1 if spacing is None else spacing)
    return labels, space, mask, points


def edges_in_use(labels, space):
    kept = (labels.ravel()[space.edges] > 0).all(axis=1)
    return *space.edges[kept].T, space.lengths[kept]


def by_spreading(labels, space, width):
    a, b, _ = edges_in_use(labels, space)
    flat, expected = labels.ravel(), {}
    for receiver in np.unique(flat[flat > 0]).tolist():
        near = flat == receiver
        for _ in range(width):
            near[np.append(a[near[b]], b[near[a]])] = True
        for owner in set(flat[near].tolist()) - {receiver}:
            expected[owner, receiver] = np.flatnonzero(near & (flat == owner)).tolist()
    return sorted(expected.items())


@pytest.mark.parametrize("make", [random_graph, random_grid])
@pytest.mark.parametrize("seed", range(100))
def test_measure_against_the_edges(make, seed):
    random = np.random.default_rng(seed)
    given, space, mask, points = make(random)
    options = None, random.random(space.shape), random.integers(2**40, size=space.shape), given > 1
    weights, labels = options[seed % 4], np.where(mask, given, 0)
    found = pickle.loads(pickle.dumps(measure(given, weights, space=space)))
    weights = np.ones(space.shape) if weights is None else weights

    a, b, lengths = edges_in_use(labels, space)
    borders, ghosts = Counter(), set()
    for one, other, length in zip(a, b, lengths, strict=True):
        if (here := labels.flat[one]) != (there := labels.flat[other]):
            borders[min(here, there), max(here, there)] += length
            ghosts |= {(here, other), (there, one)}
    expected = np.reshape([[*pair, borders[pair]] for pair in sorted(borders)], (-1, 3))
    assert np.array_equal(found.neighbours[:, :2], expected[:, :2])
    assert found.neighbours[:, 2] == pytest.approx(expected[:, 2])
    assert found.boundary == pytest.approx(borders.total())
    assert found.labels.tolist() == np.unique(labels[labels > 0]).tolist()
    assert found.centres.shape == (len(found.labels), points.shape[1])
    piece = joined_pieces(labels, (a, b))
    for i, label in enumerate(found.labels):
        cells = labels == label
        assert (found.cells[i], found.pieces[i]) == (cells.sum(), len(np.unique(piece[cells])))
        assert found.weights[i] == pytest.approx(weights[cells].sum())
        assert found.ghosts[i] == sum(region == label for region, _ in ghosts)
        assert found.degrees[i] == sum(label in pair for pair in borders)
        mass = weights * cells if weights[cells].any() else cells
        assert found.centres[i] == pytest.approx(np.average(points, 0, mass.ravel() * 1.0))
        if labels.ndim > 1:
            box = tuple(map(slice, found.start[i], found.stop[i]))
            assert [box] == ndimage.find_objects(cells.astype(int))


@pytest.mark.parametrize("make", [random_graph, random_grid])
@pytest.mark.parametrize("seed", range(60))
def test_halos_against_the_edges(make, seed):
    labels, space, mask, _ = make(np.random.default_rng(seed))
    width = [1, 2, 5][seed % 3]
    listed = [(pair, cells.tolist()) for pair, cells in halos(labels, width, space=space).items()]
    assert listed == by_spreading(np.where(mask, labels, 0), space, width)


def test_ghosts_and_degrees_need_no_space():
    found = measure([[1, 1, 5], [1, 2, 5], [0, 5, 5]])
    assert (found.ghosts.tolist(), found.degrees.tolist()) == ([2, 4, 2], [2, 2, 2])


@pytest.mark.parametrize("corners", [False, True])
def test_a_square_stencil_on_a_grid_crosses_what_is_masked(corners):
    space = Space.grid([[True, False, True]], corners=corners)
    assert list(halos([[1, 3, 2]], 2, corners=True, space=space)) == [(1, 2), (2, 1)]


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: Space.graph(PATH), int),
        (lambda: Space.graph(PATH, lengths=[1, 2]), float),
        (lambda: Space.grid((2, 3)), int),
        (lambda: Space.grid((2, 3), spacing=1), int),
        (lambda: Space.grid((2, 3), spacing=2), float),
    ],
)
def test_the_boundary_is_an_integer_where_all_lengths_are_one(make, kind):
    space = make()
    found = measure(np.broadcast_to([1, 1, 2], space.shape), space=space)
    assert type(found.boundary) is type(found.neighbours[0, 2].item()) is kind
    assert f"boundary {found.boundary:g};" in str(found)


def test_spacing_needs_no_list_of_edges():
    space, labels = Space.grid((2, 2), spacing=(1, 10)), [[1, 1], [2, 3]]
    found = measure(labels, space=space)
    assert found.neighbours.tolist() == [[1, 2, 10], [1, 3, 10], [2, 3, 1]]
    assert len(halos(labels, 2, space=space)) == found.degrees.sum() == 6
    assert "_network" not in vars(space)


def test_lazy_attributes_describe_a_graph_as_it_was():
    labels, weights = np.array([1, 1, 2], np.int32), np.array([0, 1e308, 0])
    found = measure(labels, weights, space=Space.graph(PATH, points=[(0, 0), (8, 0), (9, 1)]))
    labels[:], weights[:] = 5, 1
    assert (found.centres.tolist(), found.ghosts.tolist()) == ([[8, 0], [9, 1]], [1, 1])
    assert b"_inspect" not in pickle.dumps(found)


@pytest.mark.parametrize("kind", ["star", "chain", "lone cells"])
def test_time_follows_the_edges(kind):
    cells = np.arange(200_000)
    others = {"star": 0 * cells, "chain": np.maximum(cells - 1, 0), "lone cells": cells}[kind]
    space, start = Space.graph(np.column_stack([others, cells])), time.process_time()
    found = measure(cells + 1, space=space)
    assert found.ghosts.sum() == found.degrees.sum() == 2 * len(space.edges)
    reached = halos(cells // 100_000 + 1, 10**9, space=space)
    assert sum(map(len, reached.values())) == (len(cells) if len(space.edges) else 0)
    assert time.process_time() - start < 10


@pytest.mark.parametrize(
    ("name", "message"), [("start", "not a grid"), ("stop", "not a grid"), ("centres", "no points")]
)
def test_what_a_bare_graph_lacks(name, message):
    with pytest.raises(GridError, match=message):
        getattr(measure([1, 1, 2], space=Space.graph(PATH)), name)


@pytest.mark.parametrize(
    ("job", "arguments", "error", "message"),
    [
        (measure, {"labels": [1, 2]}, GridError, r"the space has the shape \(3,\)"),
        (halos, {"labels": [[1, 1, 2]]}, GridError, "one value for each cell"),
        (measure, {"labels": [1, -2, 1]}, GridError, "cell 1 is -2"),
        (halos, {"labels": [1, -2, 1]}, GridError, "cell 1 is -2"),
        (measure, {"weights": [1, 1, np.nan]}, GridError, "cell 2 is nan"),
        (measure, {"weights": [1, 1]}, GridError, "weights is 2, but labels is 3"),
        (measure, {"wrap": True}, GridError, "wrap cannot be combined"),
        (halos, {"bridges": "auto"}, GridError, "bridges cannot be combined"),
        (halos, {"corners": True}, GridError, "the space is not a grid"),
        (measure, {"space": PATH}, TypeError, "must be a gridfast.Space"),
    ],
)
def test_bad_input(job, arguments, error, message):
    with pytest.raises(error, match=message):
        job(**{"labels": [1, 1, 2], "space": Space.graph(PATH), **arguments})
