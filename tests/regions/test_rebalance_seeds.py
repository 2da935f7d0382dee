"""rebalance with seeds, and with a style."""

import numpy as np
import pytest
from region_checks import assert_connected_regions, boundary, coast, drift, is_balanced

from gridfast import BalanceWarning, GridError, grow, partition, rebalance

HALVES, EVEN = [[1, 1, 1, 1, 2, 2, 2, 2]], np.ones((1, 8))


def checked(before, weights, seeds, parts=None, **options):
    after = rebalance(before, weights, parts, seeds=seeds, **options)
    assert_connected_regions(after, len(seeds), options.get("wrap", False))
    assert np.array_equal(after > 0, np.greater(before, 0))
    assert np.array_equal(after[tuple(np.transpose(seeds))], 1 + np.arange(len(seeds)))
    assert is_balanced(after, weights, len(seeds) if parts is None else parts)
    return after


def stairs(labels):
    """The share of the boundary that slants."""
    corner = labels[1:, 1:]
    return ((corner != labels[:-1, 1:]) & (corner != labels[1:, :-1])).sum() / boundary(labels)


@pytest.mark.parametrize("kind", ["open", "cylinder", "coast", "volume"])
def test_territories_keep_their_seeds_and_move_little(kind):
    rng, shape = np.random.default_rng(0), (24, 28, 30) if kind == "volume" else (120, 160)
    mask, wrap = coast(rng, shape, 8) | (kind != "coast"), kind == "cylinder"
    seeds = rng.permutation(np.argwhere(mask))[:8]
    before, weights = grow(mask, seeds, wrap=wrap), drift(shape, rng, 0.05)
    after = checked(before, weights, seeds, wrap=wrap)
    assert 0 < (before != after)[mask].mean() < 0.03


def test_a_border_goes_round_a_seed_in_its_way():
    before = np.repeat([[1, 2]] * 40, 30, axis=1)
    weights = np.where(before == 1, 1.5, 1)
    assert rebalance(before, weights)[20, 28] == 2
    checked(before, weights, [(20, 28), (20, 55)])


def test_balanced_labels_that_hold_their_seeds_come_back_unchanged():
    before = np.repeat([[1, 2, 3]] * 30, 4, axis=1)
    assert np.array_equal(checked(before, before > 0, [(0, 0), (29, 7), (0, 8)]), before)


def test_balanced_labels_change_to_reach_their_seeds():
    checked(HALVES, EVEN, [(0, 7), (0, 0)])


def test_a_region_in_pieces_keeps_the_one_with_its_seed():
    checked([[1, 1, 1, 1, 2, 2, 2, 1]], EVEN, [(0, 7), (0, 4)])


@pytest.mark.parametrize("parts", [3, 5, [1, 2, 3, 4]])
def test_other_counts_and_shares(parts):
    seeds = [(10, 10), (10, 50), (50, 10), (50, 50), (30, 30)]
    before = grow((60, 60), seeds[:4])
    checked(before, np.ones((60, 60)), seeds[: len(parts) if np.ndim(parts) else parts], parts)


def test_seeds_on_two_islands():
    before = np.repeat([[1, 2, 0, 3, 4]] * 20, [10, 30, 3, 25, 15], axis=1)
    checked(before, np.ones(before.shape), [(5, 2), (5, 35), (5, 45), (5, 80)])


def test_a_seed_that_is_walled_in_is_kept_with_a_warning():
    with pytest.warns(BalanceWarning, match="balance is missed") as caught:
        after = rebalance(HALVES, EVEN, seeds=[(0, 0), (0, 1)])
    assert after.tolist() == [[1, 2, 2, 2, 2, 2, 2, 2]]
    assert caught[0].filename == __file__


@pytest.mark.parametrize("style", ["short", "round"])
def test_the_style_is_inferred_from_the_labels(style):
    before = partition(np.ones((150, 150)), 20, style=style)
    weights = drift(before.shape, np.random.default_rng(1), 0.1)
    inferred = rebalance(before, weights)
    for told in "short", "round":
        assert np.array_equal(rebalance(before, weights, style=told), inferred) == (told == style)


def test_the_style_shapes_new_regions():
    weights = np.ones((150, 150))
    short, rounded = (
        rebalance(weights.astype(int), weights, 20, style=s) for s in ("short", "round")
    )
    assert stairs(rounded) > 2 * stairs(short)
    assert boundary(short) < boundary(rounded)


@pytest.mark.parametrize(("made", "told"), [("short", "round"), ("round", "short")])
def test_the_wrong_style_does_no_harm(made, told):
    before = partition(np.ones((200, 200)), 30, style=made)
    assert np.array_equal(rebalance(before, before > 0, style=told), before)
    weights = drift(before.shape, np.random.default_rng(2), 0.05)
    right, wrong = (rebalance(before, weights, style=style) for style in (made, told))
    assert_connected_regions(wrong, 30)
    assert is_balanced(wrong, weights, 30)
    assert (wrong != before).sum() <= 2 * (right != before).sum()
    assert boundary(wrong) <= 1.15 * boundary(right)


@pytest.mark.parametrize(
    ("options", "argument", "message"),
    [
        ({"style": "short"}, "style", "cannot be combined with seeds"),
        ({"seeds": [(0, 0)]}, "seeds", "1 cell for 2 regions"),
        ({"parts": 3}, "seeds", "2 cells for 3 regions"),
        ({"seeds": [(0, 0), (0, 0)]}, "seeds", "seed 2, .* repeats seed 1"),
        ({"seeds": [(0, 0), (0, 8)]}, "seeds", "seed 2, .* outside the 1 x 8 grid"),
        ({"seeds": [(0, -1), (0, 7)]}, "seeds", "seed 1, .* negative"),
        ({"seeds": [(0, 0.5), (0, 7)]}, "seeds", "column of seed 1"),
        ({"mask": [[1] * 7 + [0]]}, "seeds", r"seed 2, .* nearest inside cell is \(0, 6\)"),
    ],
)
def test_bad_seeds(options, argument, message):
    with pytest.raises(GridError, match=message) as caught:
        rebalance(HALVES, EVEN, **{"seeds": [(0, 0), (0, 7)]} | options)
    assert caught.value.argument == argument


@pytest.mark.parametrize("seeds", [None, [(0, 0), (0, 7)]])
@pytest.mark.parametrize(("style", "error"), [("square", GridError), (1, TypeError)])
def test_a_bad_style(style, error, seeds):
    with pytest.raises(error, match=r"style must be .*short.*round"):
        rebalance(HALVES, EVEN, style=style, seeds=seeds)
