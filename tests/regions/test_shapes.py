"""Results that are valid must also look right: round, without tendrils, and near their seeds."""

import functools
import itertools
import warnings

import numpy as np
import pytest
from label_graphs import delaunay_mesh
from region_checks import boundary, coast, drift, is_balanced
from scipy import ndimage
from sweep_figures import figures, walks

from gridfast import BalanceWarning, find_bridges, grow, partition, rebalance


@functools.cache
def country(seed, shape=(300, 340)):
    """A mask with islands, people who crowd into cities, and the links across its straits."""
    rng = np.random.default_rng(seed)
    height = sum(ndimage.gaussian_filter(rng.normal(size=shape), s) * s**1.7 for s in (2, 6, 18))
    mask = height > np.median(height)
    people = drift(shape, rng, 0.8) * rng.lognormal(0, 0.7, shape) * mask
    cities, total = rng.permutation(np.argwhere(mask))[:12], people.sum()
    rows, cols = np.indices(shape)
    for rank, (row, col) in enumerate(cities, 1):
        bell = np.exp(-np.hypot(rows - row, cols - col) / 2.5) * mask
        people += 0.1 * total / rank * bell / bell.sum()
    return mask, people, cities, figures.Links(bridges=find_bridges(mask))


def two_islands(width, side):
    mask = np.zeros((200, width + 10 + side), bool)
    mask[:, :width] = mask[:side, -side:] = True
    return mask


def imbalance(mask, parts, **options):
    with warnings.catch_warnings(action="ignore", category=BalanceWarning):
        loads = np.bincount(partition(mask, parts, mask=mask, **options)[mask])[1:]
    return abs(loads / loads.mean() - 1).max()


def test_round_parts_of_countries_are_round_and_seldom_have_tendrils():
    """Any change moves a tendril from one map to another, so they are counted over all."""
    counts, tendrils = (40, 100, 150, 300), 0
    for seed, parts in itertools.product(range(4), counts):
        mask, people, _, links = country(seed)
        labels = partition(
            people, parts, mask=mask, tolerance=0.01, bridges=links.bridges, style="round"
        )
        assert figures.broken_regions(labels, links) == 0
        assert figures.brickwork(labels) <= 0.55
        tendrils += figures.tendrils(labels)
    assert tendrils <= 4 * sum(counts) / 200


def test_a_few_heavy_cells_leave_the_other_parts_round_and_equal():
    weights = np.ones((240, 240))
    weights[[40, 42, 150, 200], [60, 61, 30, 190]] = 5000, 2000, 900, 400
    labels = partition(weights, 100, style="round")
    loads = np.bincount(labels.ravel(), weights.ravel())[1:]
    assert figures.brickwork(labels) <= 0.55
    assert figures.tendrils(labels) <= 1
    assert np.mean(abs(loads / np.median(loads) - 1) <= 0.02) >= 0.9


@pytest.mark.parametrize("style", ["short", "round"])
@pytest.mark.parametrize(("side", "parts"), [(25, 40), (45, 40), (70, 23)])
def test_a_bridge_draws_no_thread_along_a_coast(side, parts, style):
    mask = two_islands(200, side)
    labels = partition(mask, parts, mask=mask, bridges="auto", style=style)
    assert figures.tendrils(labels) == 0
    assert len(np.unique(labels[:side, -side:])) <= np.ceil(side**2 * parts / mask.sum()) + 2


@pytest.mark.parametrize(("style", "parts"), [("short", 97), ("short", 1000), ("round", 97)])
def test_a_tripolar_fold_hardly_adds_to_the_worst_halo(style, parts):
    plain, withheld = [], []
    for rng in map(np.random.default_rng, range(3)):
        mask = coast(rng, (240, 400), 14)
        columns = np.column_stack([np.arange(1, 199), 399 - np.arange(1, 199)])
        columns = columns[mask[0, columns].all(axis=1)]
        fold = figures.Links(True, np.stack([np.zeros_like(columns), columns], axis=-1))
        assert len(columns) > 20
        knowing, unknowing = (
            partition(mask, parts, mask=mask, wrap=True, bridges=bridges, style=style)
            for bridges in (fold.bridges, None)
        )
        halo = figures.worst_halo(knowing, fold)
        plain.append(halo / figures.worst_halo(unknowing, figures.Links(wrap=True)))
        withheld.append(halo / figures.worst_halo(unknowing, fold))
    assert np.mean(plain) <= 1.2
    assert np.mean(withheld) <= 1.2


@pytest.mark.parametrize("style", ["short", "round"])
@pytest.mark.parametrize(("width", "side", "parts"), [(200, 110, 3), (400, 88, 10)])
def test_an_island_a_little_under_a_part_does_not_upset_the_balance(width, side, parts, style):
    assert imbalance(two_islands(width, side), parts, islands="split", style=style) <= 0.01


@pytest.mark.parametrize("side", [60, 100, 130, 160])
def test_splitting_is_as_balanced_as_attaching_and_round_as_short(side):
    mask = two_islands(200, side)
    for parts in 2, 3, 5, 8:
        split = imbalance(mask, parts, islands="split")
        assert split <= max(imbalance(mask, parts, islands="attach"), 0.01) + 1e-9, parts
        assert imbalance(mask, parts, islands="split", style="round") <= max(split, 0.01) + 1e-9, (
            parts
        )


def test_round_parts_of_many_islets_are_as_balanced_as_short_ones():
    for rng in map(np.random.default_rng, (20, 43, 84, 142, 185)):
        mask, weights = rng.random((14, 18)) < 0.6, rng.integers(1, 4, (14, 18))
        worst = []
        for style in "short", "round":
            with warnings.catch_warnings(action="ignore", category=BalanceWarning):
                labels = partition(weights, 5, mask=mask, islands="split", style=style)
            loads = np.bincount(labels[mask], weights[mask])[1:]
            worst.append(abs(loads - loads.mean()).max())
        assert worst[1] <= max(worst[0], weights.max())


def test_a_warning_blames_an_island_only_for_its_weight():
    mask = two_islands(200, 166)
    with pytest.warns(BalanceWarning, match=r"\(0, 210\) weighs 27,556, which is no whole number"):
        partition(mask, 3, mask=mask, islands="split")
    # Each cross weighs as much as two parts, but has three arms for one of them.
    cross = np.zeros((21, 22), bool)
    cross[10, :21] = cross[:, 10] = True
    mask = np.hstack([cross, cross])
    with pytest.warns(BalanceWarning, match="the mask may allow no better"):
        partition(mask, 4, mask=mask, islands="split")


@functools.cache
def depots(seed):
    """A smaller country, with the walk to each cell from each of its cities."""
    mask, people, cities, links = country(seed, (200, 230))
    return mask, people, cities, links, walks.distances(mask * 1, cities, links, each=True)


def walk_over_least(seed, labels, weights, shares, tolerance=0):
    mask, _, cities, links, free = depots(seed)
    walk = np.average(walks.distances(labels, cities, links), weights=weights[mask])
    return walk / walks.least_walk(free, weights[mask], shares / shares.sum(), tolerance)


@pytest.mark.parametrize("tolerance", [0.1, 0.3, 1])
@pytest.mark.parametrize("seed", [0, 1])
def test_grow_spends_its_tolerance_on_shorter_walks(seed, tolerance):
    mask, people, cities, links, _ = depots(seed)
    labels = grow(mask, cities, weights=people, bridges=links.bridges, tolerance=tolerance)
    assert walk_over_least(seed, labels, people, np.ones(12), tolerance) <= 1.05


def test_with_enough_tolerance_cells_go_to_their_nearest_seed():
    seeds = np.array([(20, 20), (30, 70), (90, 40), (80, 130), (25, 140)])
    labels = grow((120, 160), seeds, weights=np.ones((120, 160)), tolerance=1)
    gaps = np.linalg.norm(np.argwhere(labels)[:, None] - seeds, axis=2)
    assert np.bincount(gaps.argmin(axis=1)).max() < 2 * labels.size / 5
    further = gaps[np.arange(labels.size), labels.ravel() - 1] - gaps.min(axis=1)
    assert further.max() <= 3


@functools.cache
def drifted_territories(seed, size):
    mask, people, cities, links, _ = depots(seed)
    before = grow(mask, cities, weights=people, bridges=links.bridges)
    weights = people * drift(mask.shape, np.random.default_rng(seed), size)
    assert not is_balanced(before, weights, 12)
    return before, weights


each_drift = pytest.mark.parametrize(("seed", "size"), [(0, 0.04), (1, 0.08)])


@each_drift
def test_rebalanced_territories_keep_their_depots_and_their_short_walks(seed, size):
    mask, _, cities, links, _ = depots(seed)
    before, weights = drifted_territories(seed, size)
    after = rebalance(before, weights, bridges=links.bridges, seeds=cities)
    assert np.array_equal(after[tuple(cities.T)], np.arange(1, 13))
    assert figures.broken_regions(after, links) == 0
    was, now = (
        walk_over_least(seed, labels, weights, np.bincount(labels[mask], weights[mask])[1:])
        for labels in (before, after)
    )
    assert now <= 1.1 * was


@each_drift
@pytest.mark.parametrize("has_seeds", [False, True])
def test_rebalancing_territories_moves_less_than_growing_them_afresh(has_seeds, seed, size):
    mask, _, cities, links, _ = depots(seed)
    before, weights = drifted_territories(seed, size)
    after = rebalance(before, weights, bridges=links.bridges, seeds=cities if has_seeds else None)
    afresh = grow(mask, cities, weights=weights, bridges=links.bridges)
    assert figures.moved(before, after, weights) <= figures.moved(before, afresh, weights)


@pytest.mark.parametrize("size", [0.05, 0.3])
def test_a_mesh_laid_along_a_row_keeps_its_boundary_when_rebalanced(size):
    rng = np.random.default_rng(0)
    points, edges = delaunay_mesh(rng, 10_000)
    mask = (np.arange(20_000) % 2 == 0)[None]
    links = figures.Links(bridges=np.stack([np.zeros_like(edges), 2 * edges], axis=-1))
    before = partition(mask, 32, mask=mask, bridges=links.bridges)
    weights = drift((100, 100), rng, size)[tuple(points.astype(int).T)].repeat(2)[None]
    after = rebalance(before, weights, bridges=links.bridges)
    assert figures.boundary(after, links) <= 1.15 * figures.boundary(before, links)


@pytest.mark.parametrize(("has_coast", "parts"), [(False, 16), (False, 64), (True, 40)])
def test_a_hundred_steps_of_a_moving_hot_spot_leave_good_shapes(has_coast, parts):
    mask = coast(np.random.default_rng(0), (160, 160), 10) | (not has_coast)
    rows, cols = np.indices(mask.shape) - 80

    def weights_at(step):
        turn = 2 * np.pi * step / 100
        gaps = np.hypot(rows - 48 * np.sin(turn), cols - 48 * np.cos(turn))
        return 1 + 4 * np.exp(-((gaps / 16) ** 2) / 2)

    labels = fresh = partition(weights_at(0), parts, mask=mask)
    for step in range(1, 101):
        labels = rebalance(labels, weights_at(step))
    assert figures.boundary(labels) <= 1.2 * figures.boundary(fresh)
    assert figures.worst_halo(labels) <= 1.4 * figures.worst_halo(fresh)


@pytest.mark.parametrize("size", [300, 4000])
@pytest.mark.parametrize("seed", [(150, 150), (155, 60), (90, 210)])
def test_a_small_region_beside_a_large_one_is_no_needle(seed, size):
    labels = grow((300, 300), [(150, 30), seed], [300**2 - size, size])
    assert boundary(labels) <= 1.25 * 4 * size**0.5
