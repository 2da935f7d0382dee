"""`connected=False` with one weight."""

import numpy as np
import pytest
from region_checks import assert_interruptible, boundary, coast, is_balanced
from scipy import ndimage
from sweep_figures import figures

from gridfast import BalanceWarning, Space, measure, partition


def lakes(side=200):
    return ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(side, side)), 3) > 0.02


@pytest.mark.parametrize("parts", [2, 30, 500])
@pytest.mark.parametrize("mask", [lakes(), np.indices((60, 60)).sum(axis=0) % 2 == 0])
def test_a_mask_in_pieces_needs_neither_islands_nor_bridges(mask, parts):
    labels = partition(mask, parts, mask=mask, connected=False)
    assert np.array_equal(labels > 0, mask)
    assert is_balanced(labels, mask, parts)
    assert boundary(labels) <= 1.1 * boundary(partition(mask, parts, mask=mask, bridges="auto")) + 9


@pytest.mark.parametrize("edges", [[(0, leaf) for leaf in range(1, 600)], np.empty((0, 2), int)])
def test_a_star_and_lone_cells_are_balanced(edges):
    labels = partition(None, 6, space=Space.graph(edges, cells=600), tolerance=0, connected=False)
    assert abs(np.bincount(labels)[1:] - 100).max() <= 1


def test_a_coast_is_cut_no_worse_than_in_connected_parts():
    mask = coast(np.random.default_rng(1), (200, 300))
    whole, free = (
        sum(boundary(partition(mask, k, mask=mask, connected=each)) for k in (5, 24, 150))
        for each in (True, False)
    )
    assert free <= 1.02 * whole


def test_a_row_is_packed_where_no_connected_parts_fit():
    row = [[5, 4, 5, 1, 1, 4]]
    with pytest.warns(BalanceWarning):
        partition(row, 2, strict=True)
    assert measure(partition(row, 2, strict=True, connected=False), row).imbalance == 0


def test_a_miss_is_not_put_down_to_connection():
    with pytest.warns(BalanceWarning, match="too few or too heavy") as caught:
        partition([[1, 1, 1]], 2, strict=True, connected=False)
    assert "connected" not in str(caught[0].message)


def test_islands_still_mean_what_they_say():
    mask = lakes()
    kept = partition(mask, 3, mask=mask, islands="drop", connected=False) > 0
    assert ndimage.label(kept)[1] == 1


def test_islands_that_are_in_the_way_are_to_be_left_out():
    with pytest.warns(BalanceWarning, match="as would leaving out islands="):
        partition([[1] * 100 + [np.nan] + [1] * 120], 3, islands="split", connected=False)


def test_a_cap_fills_parts_across_the_water():
    mask = lakes()
    labels = partition(mask, mask=mask, limits=(None, 500), connected=False)
    assert np.bincount(labels[mask]).max() <= 500
    assert labels.max() <= np.ceil(mask.sum() / 500) + 1


def test_pieces_are_round_if_asked():
    mask = np.ones((200, 200), bool)
    mask[:, 130] = False
    labels = partition(mask, 30, mask=mask, style="round", connected=False)
    assert is_balanced(labels, mask, 30)
    assert figures.brickwork(labels) < 0.5


def test_ctrl_c_reaches_the_kernel():
    rng = np.random.default_rng(0)
    named = {"a": rng.random((700, 700)), "b": np.indices((700, 700))[0]}
    assert_interruptible(lambda: partition(named, 5000, connected=False), "bisect")
