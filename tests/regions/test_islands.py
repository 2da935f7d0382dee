"""Masks in several pieces: find_bridges, and the choices of partition."""

import itertools
import warnings

import numpy as np
import pytest
from label_graphs import count_pieces, label_pieces, random_space
from region_checks import is_balanced, largest_piece, random_mask
from scipy import ndimage

from gridfast import BalanceWarning, GridError, find_bridges, partition
from gridfast._regions.apportion import apportion, misses


def archipelago(side, seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(side, side)), 1.5)
    rows, cols = np.indices(noise.shape)
    return (noise > np.quantile(noise, 0.8)) | (
        np.hypot(rows - side / 2, cols - side / 3) < side / 5
    )


def with_straits(*cols):
    mask = np.ones((20, 41), bool)
    mask[:, cols] = False
    return mask


def sizes(labels):
    return np.bincount(labels.ravel())[1:]


def squared_gaps(one, other, shape, wrap):
    gaps = abs(one - other)
    return (np.where(wrap, np.minimum(gaps, np.subtract(shape, gaps)), gaps) ** 2).sum(axis=-1)


def test_bridges_join_every_piece_by_its_shortest_crossing():
    rng = np.random.default_rng(0)
    for _ in range(150):
        labels, wrap, _ = random_space(rng, 40)
        mask = (labels > 0) & (rng.random(labels.shape) < rng.choice([0.1, 0.4, 1]))
        pieces = label_pieces(mask, wrap)
        bridges = find_bridges(mask, wrap=wrap)
        assert bridges.shape[1:] == (2, mask.ndim)
        assert len(bridges) <= 3 * pieces.max()
        assert count_pieces(mask, wrap, bridges) == mask.any()
        ends = pieces[tuple(bridges.T)].T
        assert (ends[:, 0] != ends[:, 1]).all()
        lengths = squared_gaps(bridges[:, 0], bridges[:, 1], mask.shape, wrap)
        for piece in range(1, pieces.max() + 1 if len(bridges) else 0):
            own, others = np.argwhere(pieces == piece), np.argwhere(mask & (pieces != piece))
            shortest = squared_gaps(own[:, None], others, mask.shape, wrap).min()
            assert lengths[(ends == piece).any(axis=1)].min() == shortest


@pytest.mark.parametrize("parts", [5, 64, 700])
def test_bridges_balance_an_archipelago(parts):
    mask = archipelago(300, parts)
    labels = partition(mask, parts, mask=mask, bridges="auto")
    assert is_balanced(labels, mask, parts)
    assert count_pieces(labels, None, find_bridges(mask)) == parts
    assert (labels == partition(mask, parts, mask=mask, bridges=find_bridges(mask))).all()


def test_the_error_names_every_choice():
    with pytest.raises(GridError, match=r'"drop".*"attach".*"split".*bridges="auto"') as caught:
        partition(np.ones((20, 41)), 2, mask=with_straits(30))
    assert (caught.value.argument, caught.value.index) == ("islands", (0, 31))


def test_a_heavy_island_leaves_the_other_parts_equal():
    with pytest.warns(BalanceWarning, match=r'island at cell \(0, 31\).*"split".*"auto"'):
        labels = partition(np.ones((20, 41)), 20, mask=with_straits(30), islands="attach")
    *others, heaviest = np.sort(sizes(labels))
    assert set(others) <= {31, 32}
    assert heaviest == 201


def test_islets_are_shared_out_along_the_coast():
    mask = archipelago(300, 1)
    with warnings.catch_warnings(action="ignore", category=BalanceWarning):
        labels = partition(mask, 64, mask=mask, islands="attach")
    islets = label_pieces(mask & ~largest_piece(mask))
    assert abs(sizes(labels) - mask.sum() / 64).max() <= sizes(islets).max()
    assert count_pieces(labels) == 64 + islets.max()


def test_split_apportions_the_parts():
    with pytest.warns(BalanceWarning, match="no part spans two"):
        labels = partition(np.ones((20, 41)), 8, mask=with_straits(14, 30), islands="split")
    counts = [len(np.unique(piece)) for piece in (labels[:, :14], labels[:, 15:30], labels[:, 31:])]
    assert counts == [3, 3, 2]
    assert 93 <= sizes(labels).min() <= sizes(labels).max() <= 100


@pytest.mark.parametrize("parts", [12, 100])
def test_split_balances_where_islets_outnumber_the_coast(parts):
    mask = archipelago(700, 2)
    with warnings.catch_warnings(action="ignore", category=BalanceWarning):
        loads = sizes(partition(mask, parts, mask=mask, islands="split"))
    heaviest = np.sort(sizes(ndimage.label(mask)[0]))[-2]
    assert abs(loads - loads.mean()).max() <= max(0.01 * loads.mean(), heaviest)


def test_split_keeps_parts_on_one_divided_piece():
    rng = np.random.default_rng(3)
    for _ in range(100):
        mask = random_mask(rng, rng.integers(2, 14, rng.integers(2, 4)), rng.uniform(0.2, 0.6))
        count = rng.integers(1, min(mask.sum(), 15) + 1)
        parts = count if rng.random() < 0.6 else rng.random(count) + 0.1
        weights = rng.integers(0, 9, mask.shape)
        with warnings.catch_warnings(record=True, action="always") as caught:
            labels = partition(weights, parts, mask=mask, islands="split")
        assert ((labels > 0) == mask).all()
        assert len(caught) == (not is_balanced(labels, weights, parts))
        pairs = np.unique(np.c_[ndimage.label(mask)[0][mask], labels[mask]], axis=0)
        assert np.unique(pairs[:, 1]).tolist() == list(range(1, count + 1))
        assert count_pieces(labels) == len(pairs)
        is_divided = np.bincount(pairs[:, 0])[pairs[:, 0]] > 1
        assert np.bincount(pairs[is_divided, 1]).max(initial=0) <= 1


def test_equal_parts_are_apportioned_as_well_as_by_brute_force():
    rng = np.random.default_rng(4)
    for _ in range(200):
        weights = rng.random(rng.integers(1, 5)) + 0.05
        parts = rng.integers(len(weights), 9)
        targets = np.full(parts, weights.sum() / parts)
        least = min(
            abs(weights / targets[0] / counts - 1).max()
            for counts in itertools.product(range(1, parts + 1), repeat=len(weights))
            if sum(counts) == parts
        )
        homes = apportion(weights, np.full(len(weights), 99), targets)
        assert misses(weights, homes, targets).max() == pytest.approx(least)


def test_large_pieces_get_bridges_side_by_side_even_past_islets():
    mask = np.zeros((60, 100), bool)
    mask[:, :30] = mask[:, 70:] = mask[5::10, 50] = True
    bridges = find_bridges(mask)
    across = bridges[(bridges[:, :, 1] == (29, 70)).all(axis=1)]
    assert len(np.unique(across[:, 0, 0])) == len(np.unique(across[:, 1, 0])) == len(across) > 5
    assert len(bridges) <= 3 * 8
