"""The multigrid solver, against SciPy's direct one. Node 0 is the ground."""

import numpy as np
import pytest
from label_graphs import adjacent_cells, delaunay_mesh
from scipy import sparse
from scipy.sparse import csgraph, linalg

from gridfast._regions.engine.planning.laplacian import potentials

GRAPHS = {
    "pair": lambda rng: np.array([[0, 1]]),
    "path": lambda rng: adjacent_cells(np.ones((1, 60), bool)).T,
    "star": lambda rng: np.column_stack([np.zeros(200, int), np.arange(1, 201)]),
    "lattice": lambda rng: adjacent_cells(np.ones((30, 40), bool)).T,
    "mesh": lambda rng: delaunay_mesh(rng, 2000)[1],
}


class Network:
    def __init__(self, rng, edges, count=None):
        count = count or edges.max() + 1
        conductances = rng.lognormal(0, 0.5, len(edges)).astype(np.float32)
        one_way = sparse.coo_array((conductances, tuple(edges.T)), (count, count))
        self.graph = (one_way + one_way.T).tocsr()
        self.laplacian = csgraph.laplacian(self.graph.astype(float)).tocsr()
        self.currents, self.shares = rng.normal(1, 3, count), rng.uniform(0.5, 2, count)

    def solved(self, accuracy=1e-7, start=None):
        rows = self.graph[1:]
        found = np.zeros(len(self.shares)) if start is None else start.copy()
        first, ends = np.append(np.int64(0), rows.indptr), rows.indices.astype(np.int32)
        potentials(first, ends, rows.data, self.currents.copy(), self.shares, accuracy, found)
        return found

    def assert_solves(self, found):
        """A floating component sheds its net current by the shares, and has no fixed level."""
        assert found[0] == 0
        count, components = csgraph.connected_components(self.graph)
        for nodes in (np.flatnonzero(components == each) for each in range(count)):
            currents, shares, rest = self.currents[nodes], self.shares[nodes], nodes[1:]
            if nodes[0]:
                currents = currents - shares * currents.sum() / shares.sum()
            if len(rest):
                exact = linalg.spsolve(self.laplacian[rest][:, rest].tocsc(), currents[1:])
                error = found[rest] - found[nodes[0]] - exact
                assert abs(error).max() <= 1e-4 * abs(exact).max()


def grounded(rng, name):
    edges = GRAPHS[name](rng) + 1
    return np.vstack([edges, [[0, 1], [0, edges.max()]]])


@pytest.mark.parametrize("name", GRAPHS)
def test_a_grounded_graph(name):
    rng = np.random.default_rng(0)
    network = Network(rng, grounded(rng, name))
    network.assert_solves(network.solved())


@pytest.mark.parametrize("name", GRAPHS)
def test_a_floating_graph(name):
    rng = np.random.default_rng(1)
    network = Network(rng, GRAPHS[name](rng) + 1)
    network.assert_solves(network.solved())


def test_grounded_floating_and_lone_nodes_shuffled_together():
    rng = np.random.default_rng(2)
    edges = grounded(rng, "lattice")
    for name in "path", "pair", "mesh":
        edges = np.vstack([edges, GRAPHS[name](rng) + edges.max() + 2])
    numbers = np.append(0, 1 + rng.permutation(edges.max()))
    network = Network(rng, numbers[edges], len(numbers))
    found = network.solved()
    assert np.isfinite(found).all()
    network.assert_solves(found)


@pytest.mark.parametrize("accuracy", [0.1, 1e-3])
def test_it_stops_at_the_accuracy_asked_for_and_can_go_on_from_there(accuracy):
    rng = np.random.default_rng(3)
    network = Network(rng, grounded(rng, "mesh"))
    rough = network.solved(accuracy)
    residual = (network.laplacian @ rough - network.currents)[1:]
    assert (
        accuracy / 100 < np.linalg.norm(residual) / np.linalg.norm(network.currents[1:]) <= accuracy
    )
    assert np.array_equal(network.solved(accuracy, rough), rough)
    network.assert_solves(network.solved(start=rough))
