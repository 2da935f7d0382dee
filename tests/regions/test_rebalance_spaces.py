"""rebalance across seams, bridges and islands, on random small spaces, and with bad input."""

import warnings

import numpy as np
import pytest
from label_graphs import label_pieces
from region_checks import assert_connected_regions, is_balanced
from scipy import ndimage

import gridfast
from gridfast import BalanceWarning, GridError, partition, rebalance


def warned(call, *args, **kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call(*args, **kwargs)
    assert all(each.category is BalanceWarning for each in caught)
    return result, bool(caught)


def random_case(rng):
    shape = tuple(rng.integers(1, [5, 14, 14][-rng.integers(2, 4) :], endpoint=True))
    mask = rng.random(shape) < rng.choice([0.3, 0.6, 0.9, 1])
    mask.flat[0] = True
    labels = rng.integers(0, rng.integers(2, 9), shape)
    for axis, side in enumerate(shape):
        labels = labels.take(np.arange(side) // rng.choice([1, 3, 5]), axis)
    labels.flat[-1] = 1
    labels = np.searchsorted(np.unique(np.append(labels, np.int32(0))), labels)
    weights = rng.random(shape) ** rng.choice([0, 1, 8]) * (
        rng.random(shape) < rng.choice([0.1, 1])
    )
    parts = rng.choice([labels.max(), rng.integers(1, 14)])
    if parts <= mask.sum() and parts == labels.max() and rng.random() < 0.4:
        parts = rng.integers(1, 6, parts)
    else:
        parts = min(parts, mask.sum())
    cells = np.argwhere(mask)
    ends = rng.integers(len(cells), size=(rng.choice([0, 3]), 2))
    space = {
        "mask": mask,
        "wrap": tuple(rng.random(len(shape)) < 0.3),
        "bridges": cells[ends[ends[:, 0] != ends[:, 1]]],
        "tolerance": rng.choice([0, 0.01, 0.2, 1]),
    }
    return labels, weights, parts, space


@pytest.mark.parametrize("seed", range(6))
def test_any_labels_on_any_space(seed):
    rng = np.random.default_rng(seed)
    for _ in range(50):
        labels, weights, parts, space = random_case(rng)
        after, missed = warned(rebalance, labels, weights, parts, **space)
        mask, count = space["mask"], len(parts) if np.ndim(parts) else parts
        assert np.array_equal(after > 0, mask)
        assert np.unique(after[mask]).tolist() == list(range(1, count + 1))
        # Beside whole islands, a region has one piece at most.
        islands = label_pieces(mask * 1, space["wrap"], space["bridges"])
        pieces = label_pieces(after, space["wrap"], space["bridges"])
        shared = [each for each in np.unique(islands) if np.ptp(after[islands == each])]
        land = np.isin(islands, shared)
        assert len(np.unique(pieces[land])) == len(np.unique(after[land]))
        assert missed != is_balanced(after, weights, parts, space["tolerance"])
        if missed:
            assert warned(partition, weights, parts, islands="split", **space)[1]
        else:
            assert np.array_equal(rebalance(after, weights, parts, **space), after)


def test_a_seam_joins_a_region_and_carries_weight():
    labels = np.tile([1, 1, 2, 2, 2, 2, 1, 1], (3, 1))
    assert np.array_equal(rebalance(labels, labels > 0, wrap=True), labels)
    assert_connected_regions(rebalance(labels, labels > 0), 2)
    ring = np.repeat([[1, 2, 3, 4]], 10, axis=1)
    after = rebalance(ring, ring > 0, [14, 10, 10, 6], wrap=True, tolerance=0)
    assert np.flatnonzero(after != ring).tolist() == [37, 38, 39]


def test_weight_crosses_a_bridge():
    labels = np.array([[1] * 12 + [0] + [2] * 4])
    after = rebalance(labels, labels > 0, bridges="auto", tolerance=0)
    assert after.tolist() == [[1] * 9 + [2] * 3 + [0] + [2] * 4]


def test_a_mask_that_falls_into_pieces():
    before, mask = partition(np.ones((60, 121)), 12), np.ones((60, 121), bool)
    mask[:, 50] = False
    after = rebalance(before, mask, mask=mask)
    assert_connected_regions(after, 12)
    assert is_balanced(after, mask, 12)
    assert (after == before).mean() > 0.6


def test_pieces_that_cannot_be_equal_are_even_within_and_name_the_remedy():
    before, mask = partition(np.ones((60, 121)), 12), np.ones((60, 121), bool)
    mask[:, 54] = False
    with pytest.warns(BalanceWarning, match='bridges="auto"'):
        after = rebalance(before, mask, mask=mask)
    for side in after[:, :54], after[:, 55:]:
        sizes = np.unique(side, return_counts=True)[1]
        assert abs(sizes / sizes.mean() - 1).max() <= 0.01
    assert is_balanced(rebalance(before, mask, mask=mask, bridges="auto"), mask, 12)


def test_a_region_moves_to_the_island_that_has_grown_and_to_a_new_one():
    before = np.kron([[1, 2, 3, 0, 4, 5, 0, 0]], np.ones((10, 10), int))
    weights = np.where(before > 3, 9, 4)
    after = rebalance(before, weights)
    assert is_balanced(after, weights, 5)
    assert len(np.unique(after[:, :30])) == 2
    assert {4, 5} < set(after[:, 40:60].flat)
    mask = (before > 0) | (np.arange(80) >= 70)
    after = rebalance(before, mask, 6, mask=mask)
    assert np.array_equal(after, np.where(mask & (before == 0), 6, before))


@pytest.mark.parametrize(("islands", "mainland"), [("attach", 45), ("split", 45), ("split", 0)])
def test_islets_stay_whole_and_mostly_with_their_regions(islands, mainland):
    rng = np.random.default_rng(0)
    noise = ndimage.gaussian_filter(rng.normal(size=(150, 150)), 1)
    mask = (noise > np.quantile(noise, 0.92)) | (np.hypot(*np.indices(noise.shape) - 75) < mainland)
    before = partition(mask, 6, mask=mask, islands=islands, tolerance=0.04)
    assert np.array_equal(rebalance(before, mask, tolerance=0.04), before)
    weights = mask * np.linspace(0.85, 1.15, 150)
    after = rebalance(before, weights, tolerance=0.04)
    assert is_balanced(after, weights, 6, 0.04)
    assert 0 < np.count_nonzero(after != before) < 0.15 * mask.sum()
    pieces, count = ndimage.label(mask)
    assert sum(np.ptp(after[pieces == piece]) > 0 for piece in range(1, count + 1)) <= 1


def test_a_slight_drift_moves_little_where_regions_are_mostly_islets():
    """Islets that all weigh on the nearest cell of their region could only change hands at once."""
    moved = []
    for seed in range(6):
        noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(250, 250)), 1)
        mask = (noise > np.quantile(noise, 0.7)) | (np.hypot(*np.indices(noise.shape) - 80) < 40)
        before, _ = warned(partition, mask, 24, mask=mask, islands="attach", tolerance=0.03)
        after, _ = warned(rebalance, before, mask * np.linspace(0.9, 1.1, 250), tolerance=0.03)
        moved.append(np.count_nonzero(after != before) / mask.sum())
    assert np.mean(moved) < 0.15


def test_regions_from_grow_keep_their_cover_and_their_sizes_as_shares():
    sizes = [300, 500, 200]
    before = gridfast.grow((60, 60), [(10, 10), (20, 25), (50, 50)], sizes)
    assert np.array_equal(rebalance(before, np.ones((60, 60)), sizes), before)


def test_cells_without_a_label_or_a_weight_are_outside():
    labels = np.ma.masked_equal([[1, 1, 2, 2, 2, -1, 9]], 9)
    weights = [[1, 1, 1, 1, np.nan, -5, 1]]
    assert rebalance(labels, weights).tolist() == [[1, 1, 2, 2, 0, 0, 0]]


@pytest.mark.parametrize("scale", [1e-300, 1e300, 2**55])
def test_extreme_weights_and_unchanged_inputs(scale):
    labels = np.repeat([[1, 2, 3]], [20, 5, 5], axis=1).astype(np.int32)
    weights = (1 + np.arange(30)[None] % 2) * scale
    labels.flags.writeable = weights.flags.writeable = False
    assert is_balanced(rebalance(labels, weights), weights, 3)


@pytest.mark.parametrize(
    ("labels", "arguments", "message"),
    [
        ([[1, 1, 3, 3]], {}, "goes up to 3, but no cell has label 2"),
        ([[2, 2, 2, 2]], {"parts": 1}, "no cell has label 1"),
        ([[1, 2, 3, 2**31 - 1]], {}, "no cell has label 4"),
        ([[0, 0, 0, 0]], {}, "no region"),
        ([[1, 1, -2, 2]], {}, r"cell \(0, 2\) is -2"),
        ([[1, 1, 1.5, 2]], {}, r"cell \(0, 2\)"),
        ([[1, 1, 2, 2]], {"parts": [1, 1, 1]}, "3 shares, but labels has 2 regions"),
        ([[1, 1, 2, 2]], {"parts": [1, 0]}, "share of part 2"),
        ([[1, 1, 2, 2]], {"parts": 5}, "5 parts do not fit in 4 cells"),
        ([[1, 1, 2, 2]], {"parts": 0}, "parts"),
        ([[1, 1, 2]], {}, "labels is 1 x 3, but weights is 1 x 4"),
        ([[1, 1, 2, 2]], {"mask": [[1, 1]]}, "mask is 1 x 2"),
        ([[1, 1, 2, 2]], {"tolerance": 2}, "tolerance"),
    ],
)
def test_bad_input(labels, arguments, message):
    with pytest.raises(GridError, match=message):
        rebalance(labels, np.ones((1, 4)), **arguments)
