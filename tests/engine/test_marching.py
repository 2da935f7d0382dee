"""Fast marching, against distances that geometry gives."""

import numpy as np
import pytest
from engine_problems import problem_on

from gridfast._space.grid_domain import GridDomain


def marched(labels, seeds, slowness=None, **space):
    labels = np.array(labels, np.int32)
    solver = problem_on(GridDomain.of(labels > 0, **space), len(seeds)).solver(labels)
    cells = np.ravel_multi_index(tuple(np.transpose(seeds)), labels.shape)
    slowness = None if slowness is None else slowness.astype(np.float32).ravel()
    solver.set_seeds(np.array([0, *cells], np.int32), slowness)
    solver.count_distance(False, None, None)
    solver.mend()
    return np.reshape(solver.walks(), labels.shape)


def straight(shape, point):
    return np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) - point, axis=-1)


@pytest.mark.parametrize(
    ("shape", "seed"),
    [((1, 50), (0, 7)), ((80, 120), (30, 41)), ((80, 120), (0, 0)), ((20, 24, 28), (5, 9, 20))],
)
def test_open_ground(shape, seed):
    assert marched(np.ones(shape), [seed]) == pytest.approx(straight(shape, seed), rel=0.01)


def test_each_region_is_measured_from_its_own_seed():
    labels, seeds = np.repeat([[1, 2]] * 40, 30, axis=1), [(5, 28), (30, 55)]
    expected = np.choose(labels - 1, [straight(labels.shape, seed) for seed in seeds])
    assert marched(labels, seeds) == pytest.approx(expected, rel=0.01)


def test_the_way_across_a_seam():
    shape = 30, 80
    expected = np.minimum(straight(shape, (10, 3)), straight(shape, (10, 83)))
    assert marched(np.ones(shape), [(10, 3)], wrap=True) == pytest.approx(expected, rel=0.01)


def test_the_way_round_a_wall_bends_at_its_end():
    mask, seed, end = np.ones((100, 100), bool), (20, 20), (70, 50)
    mask[:70, 50] = False
    walks, behind = marched(mask, [seed]), np.s_[:70, 51:]
    assert walks[:70, :50] == pytest.approx(straight(mask.shape, seed)[:70, :50], rel=0.01)
    expected = straight(mask.shape, seed)[end] + straight(mask.shape, end)
    assert walks[behind] == pytest.approx(expected[behind], rel=0.03)


def test_a_corridor_is_walked_from_end_to_end():
    mask = np.ones((3, 60), bool)
    mask[1, :-1] = False
    assert marched(mask, [(0, 0)])[2] == pytest.approx(120 - np.arange(60), abs=1)


@pytest.mark.parametrize(("near", "far"), [(1, 0.4), (0.4, 1)])
def test_two_slownesses_refract_the_way(near, far):
    """By Fermat's principle, it crosses their border wherever that is quickest."""
    shape, seed = (80, 80), (25, 15)
    slowness = np.where(np.indices(shape)[1] < 40, near, far)
    crossings = [(row, 39.5) for row in np.arange(0, 79.5, 0.5)]
    ways = [near * np.hypot(*np.subtract(at, seed)) + far * straight(shape, at) for at in crossings]
    walks = marched(np.ones(shape), [seed], slowness)
    assert walks[:, 40:] == pytest.approx(np.min(ways, axis=0)[:, 40:], rel=0.03)
    assert walks[:, :20] == pytest.approx(near * straight(shape, seed)[:, :20], rel=0.01)
