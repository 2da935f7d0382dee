"""`units` and `within`: their shapes and messages. The drawn cases cross them with all else."""

import numpy as np
import pytest
from region_checks import assert_connected_regions, boundary, is_balanced

from gridfast import BalanceWarning, GridError, Space, grow, measure, partition, rebalance

ONES = np.ones((120, 160))
ROWS, COLS = np.indices(ONES.shape)
COUNTIES = 1 + ROWS // 8 * 20 + COLS // 8
WELLS = (ROWS // 30 * 8 + COLS // 20 + 1) * ((ROWS % 30 > 20) & (COLS % 20 == 19))
LINE = np.ones((1, 6))


def is_nested(fine, coarse):
    pairs = np.unique(np.stack([fine, coarse])[:, fine > 0], axis=1)
    return len(np.unique(pairs[0])) == pairs.shape[1]


@pytest.mark.parametrize("units", [COUNTIES, WELLS], ids=["counties", "wells"])
def test_every_job_keeps_units_whole_and_regions_compact(units):
    slope, seeds = 1 + COLS / 400, [(20 + 40 * i, 20 + 40 * j) for i in range(3) for j in range(4)]
    parts = partition(ONES, 12, units=units)
    results = parts, grow(ONES.shape, seeds, units=units), rebalance(parts, slope, units=units)
    for labels, weights in zip(results, (ONES, ONES, slope), strict=True):
        assert is_nested(units, labels)
        assert_connected_regions(labels, 12)
        assert measure(labels, weights).imbalance <= 0.05
        assert boundary(labels) <= 1.35 * 680  # that of squares


def test_the_cells_of_a_unit_count_as_touching():
    mask = [[1, 1, 0, 1, 1, 1]]
    labels = partition(LINE, [3, 2], mask=mask, units=[[0, 7, 0, 7, 0, 0]], tolerance=0)
    assert labels[0, 1] == labels[0, 3]
    assert np.array_equal(labels > 0, mask)


def test_rebalance_starts_a_divided_unit_where_most_of_it_is():
    labels = rebalance([[1, 1, 1, 2, 2, 2]], LINE, units=[[0, 4, 4, 4, 0, 0]])
    assert labels.tolist() == [[1, 1, 1, 1, 2, 2]]


@pytest.mark.parametrize("style", ["short", "round"])
@pytest.mark.parametrize("as_graph", [False, True])
def test_ranks_within_nodes_run_in_order_and_keep_the_tolerance(as_graph, style):
    weights = 1 + ROWS * COLS / 1e4
    space = Space.grid(ONES.shape)
    if as_graph:
        weights, space = weights.ravel(), Space.graph(space.edges, points=space.points)
    nodes = partition(weights, [1, 2, 1], space=space)
    ranks = partition(weights, 16, space=space, within=nodes, style=style)
    assert np.array_equal(np.searchsorted([4, 12], ranks) + 1, nodes)
    assert is_balanced(ranks, weights, 16)


def test_shares_go_to_districts_in_order():
    within = np.repeat([[9, 4]], [7, 5], axis=1)
    labels = partition(np.ones((1, 12)), [1, 4, 2, 5], within=within, tolerance=0)
    assert np.array_equal(labels <= 2, within == 4)
    assert np.abs(np.bincount(labels[0])[1:] - [1, 4, 2, 5]).max() <= 1


def test_zeros_among_names_are_no_ids():
    assert partition(LINE, 2, within=[["b", "b", "a", "a", 0, -1]]).tolist() == [[2, 2, 1, 1, 0, 0]]
    assert partition(LINE, 2, within=np.array([["é".encode()] * 3 + [b"b"] * 3])).max() == 2


def test_bridges_are_found_over_cells_in_no_district():
    labels = grow((1, 6), [(0, 0)], within=[[1, 1, 0, 1, 1, 1]], bridges="auto")
    assert labels.tolist() == [[1, 1, 0, 1, 1, 1]]


def test_labelled_ids_are_matched_by_dimension():
    raster = pytest.importorskip("xarray").DataArray
    mask, ids = (
        raster(np.ones((2, 2), bool), dims=["y", "x"]),
        raster([[1, 1], [2, 2]], dims=["x", "y"]),
    )
    for weights in mask, None:
        labels = partition(weights, 2, mask=mask, space=Space.grid((2, 2)), within=ids)
        assert labels.tolist() == [[1, 2], [1, 2]]


def test_beside_plain_weights_rebalance_matches_rasters_to_the_labels():
    raster = pytest.importorskip("xarray").DataArray
    labels, ones = raster([[1, 1], [2, 2]], dims=["y", "x"]), np.ones((2, 2))
    assert rebalance(labels, ones, within=labels.T).tolist() == [[1, 1], [2, 2]]
    mask = raster([[True, False], [True, True]], dims=["y", "x"])
    assert rebalance(labels, ones, mask=mask.T).tolist() == [[1, 0], [2, 2]]


def test_ids_may_be_names_and_may_be_missing():
    names = np.array([["b", "b", "a", "a", "", None]], object)
    assert partition(LINE, 2, within=names).tolist() == [[2, 2, 1, 1, 0, 0]]
    assert partition(LINE, 2, within=[[5, 5, 3, 3, np.nan, -1]]).tolist() == [[2, 2, 1, 1, 0, 0]]


@pytest.mark.parametrize(
    ("islands", "expected"),
    [("drop", [1, 1, 1, 2, 2, 2, 2, 0]), ("attach", [1, 1, 1, 2, 2, 2, 2, 1])],
)
def test_the_pieces_of_a_district_follow_islands(islands, expected):
    within = [[1, 1, 1, 2, 2, 2, 2, 1]]
    assert partition(np.ones((1, 8)), 2, within=within, islands=islands).tolist() == [expected]
    with pytest.raises(GridError, match=r"district 1 is in 2 pieces: cell \(0, 7\)"):
        partition(np.ones((1, 8)), 2, within=within)


def test_a_district_of_islets_shares_them_out():
    mask = (COLS < 40) | ((ROWS % 4 < 2) & (COLS % 4 < 2) & (COLS >= 44) & (COLS < 124))
    labels = partition(ONES, 9, mask=mask, within=1 + (COLS >= 40), islands="split")
    assert np.array_equal(labels > 6, mask & (COLS >= 40))
    assert measure(labels).imbalance <= 0.01


def test_a_district_that_fits_no_number_of_parts_is_named():
    with pytest.warns(BalanceWarning, match="district 8 weighs 1,200, which is no whole number"):
        partition(ONES, 4, within=np.where(COLS < 10, 8, 3))


@pytest.mark.parametrize(
    ("job", "options", "words"),
    [
        (partition, {"within": [[1, 1, 2, 2, 3, 3]]}, "within has 3 districts.*more than 2"),
        (partition, {"within": [[0] * 6]}, "no inside cell in a district"),
        (partition, {"units": [[1] * 6]}, "2 parts do not fit in 1 unit"),
        (partition, {"units": [[1, 2]]}, r"units has the shape \(1, 2\)"),
        (partition, {"units": [[0, 0, -5, 0, 0, 0]]}, "is -5"),
        (partition, {"units": [[0, 0, 0.5, 0, 0, 0]]}, "0.5"),
        (
            partition,
            {"units": [[0, 0, 9, 9, 0, 0]], "within": [[1, 1, 1, 4, 4, 4]]},
            "unit 9 lies in districts 1 and 4",
        ),
        (grow, {"units": [[3, 3, 0, 0, 0, 0]]}, r"seed 2, at \(0, 1\), is in the unit of seed 1"),
        (grow, {"within": [[1, 0, 1, 1, 1, 1]]}, "seed 2.*lies in no district"),
        (rebalance, {"within": [[1, 1, 1, 6, 6, 6]]}, "no seed lies in district 6"),
    ],
)
def test_bad_ids_are_named(job, options, words):
    seeds = [(0, 0), (0, 1)]
    given = {
        partition: {"weights": LINE, "parts": 2},
        grow: {"space": LINE, "seeds": seeds},
        rebalance: {"labels": [[1, 2, 2, 2, 2, 2]], "weights": LINE, "seeds": seeds},
    }
    with pytest.raises(GridError, match=words):
        job(**given[job], **options)


def test_a_mask_in_pieces_is_described_in_cells_when_a_few_are_in_units():
    mask, units = np.ones((6, 10), bool), np.zeros((6, 10), int)
    mask[:, 6], units[2, :2] = False, 1
    with pytest.raises(GridError, match=r"in 2 pieces: cell \(0, 7\) .* has 36 of 54 cells"):
        partition(mask, 2, mask=mask, units=units)
