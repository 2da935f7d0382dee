import tracemalloc

import numpy as np
import pytest

from gridfast import GridError, Space


def listed(space):
    return [(*edge, length) for edge, length in zip(space.edges, space.lengths, strict=True)]


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint8, float])
def test_repeats_and_loops_are_dropped(dtype):
    pairs = np.random.default_rng(0).integers(0, 20, (300, 2))
    space = Space.graph(pairs.astype(dtype), lengths=pairs.prod(axis=1))
    assert listed(space) == sorted({(min(a, b), max(a, b), a * b) for a, b in pairs if a != b})
    assert np.array_equal(Space.graph(pairs).edges, space.edges)
    assert space.edges.dtype == np.int32


@pytest.mark.parametrize(("edges", "lengths"), [([], None), ([], []), ([], 2), ([(1, 1)], [3])])
def test_cells_need_no_edges(edges, lengths):
    space = Space.graph(edges, cells=3, lengths=lengths)
    assert (space.shape, space.edges.shape, space.lengths.shape) == ((3,), (0, 2), (0,))


def test_lengths_of_one_are_not_kept():
    assert Space.graph([(0, 1)], lengths=[1.0])._network.lengths is None
    assert listed(Space.graph([(0, 70_000)], lengths=2)) == [(0, 70_000, 2)]


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
def test_a_matrix_holds_lengths(layout):
    sparse = pytest.importorskip("scipy.sparse")
    upper = np.triu(np.random.default_rng(1).integers(0, 3, (9, 9)), 1)
    expected = [(a, b, upper[a, b]) for a, b in np.argwhere(upper)]
    for dense in upper, upper.T, upper + upper.T - np.eye(9):
        for kind in sparse.coo_array, sparse.coo_matrix:
            assert listed(Space.graph(kind(dense).asformat(layout))) == expected


def test_stored_zeros_are_no_edges_and_repeats_add_up():
    sparse = pytest.importorskip("scipy.sparse")
    matrix = sparse.csr_array(([0, 2, 3], [1, 2, 2], [0, 3, 3, 3]), shape=(3, 3))
    assert listed(Space.graph(matrix)) == [(0, 2, 5)]
    assert matrix.data.tolist() == [0, 2, 3]


def test_a_matrix_whose_values_are_no_lengths():
    sparse = pytest.importorskip("scipy.sparse")
    for dense, index in ([[1, -1], [-1, 1]], (0, 1)), ([[0, 2], [3, 0]], (1, 0)):
        with pytest.raises(GridError, match="lengths=1") as caught:
            Space.graph(sparse.csr_array(dense))
        assert caught.value.index == index
        assert listed(Space.graph(sparse.csr_array(dense), lengths=1)) == [(0, 1, 1)]
    matrix = sparse.csr_array([[0, 0.3], [0.1 + 0.2, 0]])
    assert listed(Space.graph(matrix, cells=2)) == [(0, 1, 0.1 + 0.2)]
    for options in {"lengths": [1, 1]}, {"cells": 3}:
        with pytest.raises(GridError) as caught:
            Space.graph(matrix, **options)
        assert caught.value.argument in options
    for shape in (2, 3), (2**31, 2**31):
        with pytest.raises(GridError, match=r"square|at most"):
            Space.graph(sparse.coo_array(shape))


@pytest.mark.parametrize("kind", ["Graph", "DiGraph", "MultiGraph"])
def test_networkx_nodes_keep_their_order(kind):
    graph = getattr(pytest.importorskip("networkx"), kind)()
    graph.add_nodes_from(["z", (1, 2), 0, "alone"])
    assert Space.graph(graph).shape == (4,)
    graph.add_edges_from([("z", 0, {"weight": 2.5}), ((1, 2), 0)])
    assert listed(Space.graph(graph)) == [(0, 2, 2.5), (1, 2, 1)]
    assert listed(Space.graph(graph, lengths=[4, 5])) == [(0, 2, 4), (1, 2, 5)]
    graph.add_edge("z", "alone", weight=-1)
    with pytest.raises(GridError, match="from 'z' to 'alone'"):
        Space.graph(graph)


def test_spatial_weights_are_no_lengths():
    libpysal = pytest.importorskip("libpysal")
    neighbours = {"c": ["a", "b"], "a": ["c"], "d": [], "b": ["c"]}
    weights = libpysal.weights.W(neighbours, id_order=list(neighbours), silence_warnings=True)
    weights.transform = "r"
    for given in weights, libpysal.graph.Graph.from_dicts(neighbours).transform("r"):
        assert listed(Space.graph(given)) == [(0, 1, 1), (0, 3, 1)]


@pytest.mark.parametrize(
    ("options", "argument", "index", "words"),
    [
        ({"adjacency": [(0, 1), (1, -1)]}, "adjacency", (1, 1), "edge 1 is -1"),
        ({"adjacency": [(0, 1.5)]}, "adjacency", (0, 1), "whole number"),
        ({"adjacency": [(0, 2**31 - 1)]}, "adjacency", (0, 1), "at most"),
        ({"adjacency": []}, "adjacency", None, "empty"),
        ({"adjacency": np.broadcast_to(0, (2**31, 2))}, "adjacency", None, "at most"),
        ({"cells": 2}, "adjacency", (1, 1), "edge 1 is 2"),
        ({"cells": 2**31}, None, None, "at most"),
        ({"lengths": [1, -1, 1]}, "lengths", (1,), "from 1 to 2"),
        ({"lengths": [1, np.nan, 1]}, "lengths", (1,), "nan"),
        ({"lengths": [1, np.inf, 1]}, "lengths", (1,), "inf"),
        ({"lengths": [1, 1, 2]}, "lengths", (2,), "two lengths, 1.0 and 2.0"),
        ({"lengths": [1, 1]}, "lengths", None, "3 edges"),
        ({"lengths": -1}, "lengths", None, "not negative"),
        ({"points": np.zeros((2, 2))}, "points", None, "3 x 2"),
        ({"points": np.zeros((3, 4))}, "points", None, "3 x 2"),
        ({"points": [(0, 0), (0, 0), (0, np.nan)]}, "points", (2, 1), "cell 2"),
    ],
)
def test_errors_say_where(options, argument, index, words):
    with pytest.raises(GridError, match=words) as caught:
        Space.graph(**{"adjacency": [(0, 1), (1, 2), (1, 0)], **options})
    assert (caught.value.argument, caught.value.index) == (argument, index)


@pytest.mark.parametrize("has_lengths", [False, True])
def test_memory_is_lean(has_lengths):
    pairs = np.random.default_rng(2).integers(0, 10**5, (10**5, 2))
    lengths = pairs.sum(axis=1) / 2 if has_lengths else None
    tracemalloc.start()
    Space.graph(pairs, lengths=lengths)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 55 * len(pairs)
