"""The sweep's figures, on labels whose figures can be counted by eye."""

import numpy as np
import pytest
from sweep_figures import figures, walks

Links = figures.Links


def test_boundary_and_halo_count_seams_and_bridges():
    labels = np.array([[1, 1, 2, 2], [1, 0, 2, 3]])
    bridged = Links(bridges=np.array([[(0, 0), (1, 3)]]))
    assert figures.boundary(labels) == 3
    assert figures.boundary(labels, Links(wrap=True)) == 5
    assert figures.boundary(labels, bridged) == 4
    assert figures.worst_halo(labels) == 2
    assert figures.worst_halo(labels, bridged) == 3


def test_regions_in_pieces():
    labels = np.array([[1, 2, 2, 1], [1, 1, 2, 1]])
    assert figures.broken_regions(labels) == 1
    assert figures.broken_regions(labels, Links(wrap=True)) == 0
    assert figures.broken_regions(labels, Links(bridges=np.array([[(0, 0), (1, 3)]]))) == 0
    assert figures.broken_regions(np.array([[[1, 2]], [[2, 1]]])) == 2


def test_only_whole_islands_are_islets():
    whole, shared = np.array([[1, 2, 0, 1, 1]]), np.array([[1, 2, 0, 1, 3]])
    assert figures.broken_regions(whole) == 1
    assert figures.broken_regions(whole, islets=True) == 0
    assert figures.broken_regions(shared, islets=True) == 1


@pytest.mark.parametrize(
    ("width", "length", "count"), [(1, 12, 1), (2, 12, 1), (1, 11, 0), (3, 20, 0)]
)
def test_a_tendril_is_long_and_thin(width, length, count):
    labels = np.ones((20, 40), int)
    labels[:, :5] = labels[8 : 8 + width, 5 : 5 + length] = 2
    assert figures.tendrils(labels) == figures.tendrils(labels.T) == count
    assert figures.tendrils(labels * (labels == 2)) == 0


def test_brickwork_and_spread():
    squares = np.array([[1, 2], [3, 4]]).repeat(10, 0).repeat(10, 1)
    assert figures.brickwork(squares) == 1
    assert figures.brickwork(1 + np.tri(20, dtype=int)) == 0
    assert figures.brickwork(np.array([[1] * 6, [2] * 6, [0, 0, 0, 0, 3, 3]])) == 6 / 8
    assert figures.spread(squares) == pytest.approx(np.pi / 3)


def test_moved_is_a_share_of_the_weight():
    assert figures.moved(*np.array([[1, 1, 2, 0], [1, 2, 2, 0], [1, 3, 4, 9]])) == 3 / 8


def test_walks_stay_in_their_region():
    labels, seeds = np.array([[1, 2, 1], [1, 1, 1]]), np.array([(0, 0), (0, 1)])
    root = np.sqrt(2)
    assert walks.distances(labels, seeds) == pytest.approx([0, 0, 2 * root, 1, root, 1 + root])
    assert walks.distances(labels, seeds, Links(wrap=True))[2] == 1
    assert walks.distances(labels, seeds, Links(bridges=np.array([[(0, 0), (0, 2)]])))[2] == 2
    assert walks.distances(labels, seeds, cost=np.full((2, 3), 3.0))[3] == 3


@pytest.mark.parametrize(("tolerance", "first"), [(0, 50), (0.2, 60), (1, 90)])
def test_the_least_walk_spends_the_tolerance(tolerance, first):
    """On a line with seeds at 80 and 99, the first region would take 90 cells if it could."""
    cells = np.arange(100)
    free = walks.distances(np.ones((1, 100), int), np.array([(0, 80), (0, 99)]), each=True)
    best = np.where(cells < first, abs(cells - 80), 99 - cells).mean()
    bound = walks.least_walk(free, np.ones(100), np.full(2, 0.5), tolerance)
    assert 0.995 * best <= bound <= best + 1e-9
