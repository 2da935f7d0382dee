"""Time traded for better parts."""

import signal
import threading
import warnings

import numpy as np
import pytest
from region_checks import assert_connected_regions, boundary, coast, connected_labellings, drift
from scipy import spatial
from sweep_figures import figures

from gridfast import BalanceWarning, GridError, Space, measure, partition


def deviation(labels, weights):
    loads = np.bincount(labels.ravel(), np.ravel(weights))[1:]
    return abs(loads / loads.mean() - 1).max()


def mesh(count, seed=0):
    points = np.random.default_rng(seed).random((count, 2))
    return Space.mesh(spatial.Delaunay(points).simplices, points=points)


@pytest.mark.parametrize(("shape", "parts"), [((4, 4), 2), ((3, 3), 3), ((2, 5), 3)])
def test_it_finds_the_optimum_of_brute_force(shape, parts):
    labellings, solved = list(connected_labellings(np.ones(shape, bool), parts)), 0
    for weights in np.random.default_rng(parts).integers(1, 60, (12, *shape)):
        fitting = [each for each in labellings if deviation(each, weights) < 0.031]
        if fitting:
            labels = partition(weights, parts, tolerance=0.031, strict=True, effort=0.1)
            assert deviation(labels, weights) < 0.031
            assert boundary(labels) == min(map(boundary, fitting))
            solved += 1
    assert solved


def test_it_spends_wide_limits_on_a_shorter_cut():
    labels = partition(np.ones((8, 8)), 2, limits=(4, None), effort=0.1)
    assert (boundary(labels), np.bincount(labels.ravel())[1:].min()) == (4, 4)


@pytest.mark.parametrize(
    ("side", "ndim", "parts", "least"), [(200, 2, 48, 2000), (40, 3, 7, 3600), (40, 3, 56, 12_000)]
)
def test_it_finds_the_lattice_of_a_box_less_a_corner(side, ndim, parts, least):
    mask = np.ones((side,) * ndim, bool)
    mask[(slice(side // 2, None),) * ndim] = False
    found = (partition(mask, parts, mask=mask, effort=3, rng=seed) for seed in range(5))
    assert least in (measure(labels).boundary for labels in found)  # the last, every other time


@pytest.mark.parametrize("parts", [3, 40])
def test_it_shortens_the_cut_of_a_mesh(parts):
    space = mesh(4000)
    plain, found = (
        measure(partition(None, parts, space=space, effort=each), space=space) for each in (0, 0.5)
    )
    assert found.boundary < 0.95 * plain.boundary
    assert found.pieces.max() == 1
    assert found.imbalance <= 0.01


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("style", ["short", "round"])
def test_no_part_is_further_out_and_the_boundary_is_no_longer(style, seed):
    rng = np.random.default_rng(seed)
    mask = coast(rng, (60, 70))
    weights = rng.lognormal(0, 1.2, mask.shape) * mask
    plain, found = (partition(weights, 30, mask=mask, style=style, effort=e) for e in (0, 0.2))
    assert_connected_regions(found, 30)
    assert boundary(found) <= boundary(plain)
    assert deviation(found, weights) <= max(deviation(plain, weights), 0.01) + 1e-9


def test_round_parts_get_rounder():
    weights = drift((150, 150), np.random.default_rng(0), 0.8)
    plain, found = (partition(weights, 12, style="round", effort=each) for each in (0, 1))

    def inertia(labels):
        return sum(
            np.argwhere(labels == j).var(axis=0).sum() * np.sum(labels == j) for j in range(1, 13)
        )

    assert inertia(found) < inertia(plain)
    assert boundary(found) < boundary(plain)
    assert figures.brickwork(found) < 0.5


def test_rough_parts_stay_rough():
    plain, found = (
        partition(np.ones((100, 100)), 20, roughness=1, rng=1, effort=e) for e in (0, 0.5)
    )
    assert 0.8 * boundary(plain) < boundary(found) <= boundary(plain)


def test_it_goes_first_to_the_bounds():
    weights, missed = np.random.default_rng(0).integers(1000, 9000, (12, 12)), []
    for effort in 0, 1:
        with warnings.catch_warnings(action="ignore", category=BalanceWarning):
            labels = partition(weights, 24, tolerance=0.0005, strict=True, effort=effort)
        loads = np.bincount(labels.ravel(), weights.ravel())[1:]
        missed.append(np.count_nonzero(abs(loads / loads.mean() - 1) > 0.0005))
    assert missed[1] < missed[0]


def test_rng_seeds_it_and_workers_change_nothing():
    space = mesh(1500)

    def parts(**options):
        return partition(None, 20, space=space, effort=0.2, **options).tobytes()

    assert parts() == parts(rng=0) == parts(workers=3) != parts(rng=1)


def test_one_part_needs_none():
    assert partition(np.ones((5, 5)), 1, effort=10**6).max() == 1


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_leaves_no_worker_running(workers):
    space, threads = mesh(100_000), threading.active_count()
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        with pytest.raises(KeyboardInterrupt):
            partition(None, 5000, space=space, effort=10**6, workers=workers)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert threading.active_count() == threads


@pytest.mark.parametrize(
    ("effort", "error"),
    [(-1, GridError), (np.nan, GridError), (np.inf, GridError), ("1", TypeError)],
)
def test_bad_effort(effort, error):
    with pytest.raises(error, match="effort"):
        partition(np.ones((4, 4)), 2, effort=effort)
