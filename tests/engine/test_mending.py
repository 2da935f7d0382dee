"""Mending any labels, against SciPy's connected components."""

import numpy as np
import pytest
from engine_problems import mended, problem_on
from label_graphs import adjacent_cells
from region_checks import assert_connected_regions, largest_piece, random_mask
from scipy import ndimage

from gridfast import Space


def scraps(rng, ndim):
    """A mask, labels in small blocks with gaps, and weights that leave no ties."""
    shape = tuple(rng.integers(3, 30 if ndim == 2 else 9, ndim))
    mask = largest_piece(random_mask(rng, shape, rng.choice([0.75, 1])))
    labels = rng.integers(0, 6, shape)[tuple(np.indices(shape) // rng.integers(1, 4))] * mask
    labels.flat[mask.argmax()] = 1
    labels = np.searchsorted(np.union1d(labels, 0), labels)
    return mask, labels, rng.integers(1, 10**9, shape)


@pytest.mark.parametrize("ndim", [2, 3])
@pytest.mark.parametrize("as_graph", [False, True])
def test_each_region_keeps_its_heaviest_piece_and_ends_in_one(ndim, as_graph):
    rng = np.random.default_rng(ndim)
    for _ in range(30):
        mask, before, weights = scraps(rng, ndim)
        count, space, cells = int(before.max()), mask, ...
        if as_graph:
            edges = (mask.cumsum() - 1)[adjacent_cells(mask).T]
            space = Space.graph(edges, cells=mask.sum())._graph(needs_points=False)
            cells = tuple(np.argwhere(mask)[space.nodes.argsort()].T)
        problem = problem_on(space, count, weights[cells])
        solver, labels = mended(problem, before[cells])
        after = np.zeros(mask.shape, np.int32)
        after[cells] = labels
        assert np.array_equal(after > 0, mask)
        assert_connected_regions(after, count)
        for label, load in enumerate(problem.outcome(solver, labels).loads, 1):
            pieces, _ = ndimage.label(before == label)
            heaviest = 1 + np.bincount(pieces.ravel(), weights.ravel())[1:].argmax()
            assert (after[pieces == heaviest] == label).all()
            assert load == weights[after == label].sum()


def test_a_region_with_a_seed_keeps_that_piece_however_light():
    labels = np.array([[1, 1, 1, 1, 2, 2, 1]], np.int32)
    solver = problem_on(labels > 0, 2).solver(labels)
    solver.set_seeds(np.array([0, 6, 4], np.int32), None)
    solver.mend()
    assert labels.tolist() == [[2, 2, 2, 2, 2, 2, 1]]


def test_a_gap_goes_to_the_nearest_region():
    _, labels = mended(problem_on(np.ones((1, 9), bool), 2), [[1, 0, 0, 0, 0, 0, 0, 2, 2]])
    assert labels.tolist() == [[1, 1, 1, 1, 2, 2, 2, 2, 2]]


def test_a_region_without_a_cell_is_reported():
    problem = problem_on(np.ones((1, 4), bool), 3)
    assert problem.outcome(*mended(problem, [[1, 1, 1, 3]])).loads.tolist() == [3, -1, 1]
