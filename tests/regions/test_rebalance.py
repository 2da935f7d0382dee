"""What rebalance moves, and the shapes that it leaves."""

import numpy as np
import pytest
from region_checks import (
    assert_connected_regions,
    assert_interruptible,
    awkward_masks,
    boundary,
    coast,
    drift,
    is_balanced,
)
from scipy import optimize, sparse, spatial

import gridfast
from gridfast import partition, rebalance


def moved(before, after, weights):
    return weights[(before != after) & (before > 0) & (after > 0)].sum()


def least_flow(labels, weights):
    """By linear programming: the least weight that must cross borders to come within 1%."""
    loads = np.bincount(labels.ravel(), weights.ravel())[1:]
    slack = max(0.01 * loads.mean(), weights[labels > 0].max())
    pairs = gridfast.measure(labels).neighbours[:, :2] - 1
    ends = np.vstack([pairs, pairs[:, ::-1]])
    arcs = np.arange(len(ends))
    gains = sparse.coo_array((np.tile([-1, 1], len(arcs)), (ends.ravel(), arcs.repeat(2))))
    room = np.append(loads.mean() + slack - loads, loads - loads.mean() + slack)
    return optimize.linprog(np.ones(len(arcs)), sparse.vstack([gains, -gains]), room).fun


def assert_valid(labels, weights, parts, tolerance=0.01):
    assert_connected_regions(labels, parts if np.ndim(parts) == 0 else len(parts))
    assert is_balanced(labels, weights, parts, tolerance)


def hexagons(side=180, across=6):
    rows, cols = np.indices((across + 1, across)).reshape(2, -1)
    centres = np.column_stack([(rows + 0.5) / (across + 1), (cols + 0.25 + rows % 2 / 2) / across])
    nearest = spatial.KDTree(centres * side).query(np.argwhere(np.ones((side, side))))[1]
    return nearest.reshape(side, side) + 1


def spread(labels):
    """The median moment of inertia over a disc's: 1.01 for hexagons and 1.05 for squares."""
    cells = [np.argwhere(labels == label) for label in range(1, labels.max() + 1)]
    return np.median([2 * np.pi * (each.var(axis=0) + 1 / 12).sum() / len(each) for each in cells])


def slanting_share(labels):
    return ((labels[1:, 1:] != labels[:-1, 1:]) & (labels[1:, 1:] != labels[1:, :-1])).sum() / (
        boundary(labels)
    )


@pytest.mark.parametrize("size", [0.03, 0.1])
@pytest.mark.parametrize(
    ("shape", "parts"), [((200, 260), 12), ((200, 260), 90), ((30, 36, 40), 20)]
)
def test_a_drift_moves_little_more_than_it_must(shape, parts, size):
    rng = np.random.default_rng(parts)
    weights = drift(shape, rng, 0.4)
    before = partition(weights, parts)
    weights = weights * drift(shape, rng, size)
    after = rebalance(before, weights)
    assert_valid(after, weights, parts)
    assert 0 < moved(before, after, weights) <= 1.4 * least_flow(before, weights)
    lengths = [gridfast.measure(each).boundary for each in (after, partition(weights, parts))]
    assert lengths[0] <= 1.1 * lengths[1]


def test_fifty_changes_in_a_row_keep_the_boundary_short():
    rng = np.random.default_rng(0)
    weights = np.ones((150, 150))
    labels = partition(weights, 30)
    for _ in range(50):
        weights = weights * drift(weights.shape, rng, 0.05)
        labels = rebalance(labels, weights)
        assert is_balanced(labels, weights, 30)
    assert_connected_regions(labels, 30)
    assert boundary(labels) <= 1.2 * boundary(partition(weights, 30))


def test_labels_that_need_nothing_come_back_unchanged_however_ugly():
    labels = np.ones((40, 40), np.int64)
    labels[1:-1, 1::2] = labels[0] = 2
    labels[:-1, -1] = labels[-1, -1] = 2
    after = rebalance(labels, np.ones(labels.shape), np.bincount(labels.ravel())[1:])
    assert after.dtype == np.int32
    assert np.array_equal(after, labels)


@pytest.mark.parametrize("dtype", [int, float])
def test_loads_exactly_at_the_tolerance_need_nothing(dtype):
    labels = np.repeat([[1, 2]], [40, 24], axis=1)
    weights = np.tile([1, 2], (1, 32)).astype(dtype)
    assert np.array_equal(rebalance(labels, weights, tolerance=0.25), labels)
    assert not np.array_equal(rebalance(labels, weights, tolerance=0.24), labels)


def test_the_exact_answer_on_a_line():
    labels = np.repeat([[1, 2, 3]], 10, axis=1)
    after = rebalance(labels, np.ones((1, 30)), [4, 10, 16], tolerance=0)
    assert np.bincount(after[0]).tolist() == [0, 5, 10, 15]


def test_regions_far_from_a_small_change_keep_every_cell():
    before = np.kron(np.arange(1, 37).reshape(6, 6), np.ones((30, 30), int))
    weights = 1 + 0.02 * (before == 1)
    after = rebalance(before, weights)
    assert_valid(after, weights, 36)
    assert set(before[before != after]) == {1}


def test_a_region_in_pieces_keeps_its_heaviest():
    labels, weights = np.array([[1, 1, 1, 2, 2, 1]]), [[1, 1, 1, 1, 1, 5]]
    assert rebalance(labels, weights).tolist() == [[2, 2, 2, 2, 2, 1]]


def test_broken_parts_from_metis_are_mended():
    pymetis = pytest.importorskip("pymetis")
    mask = awkward_masks()["noise"]
    ids = np.cumsum(mask).reshape(mask.shape) - 1
    pairs = [(ids[1:], ids[:-1], mask[1:] & mask[:-1])]
    pairs.append((ids[:, 1:], ids[:, :-1], mask[:, 1:] & mask[:, :-1]))
    a, b = np.hstack([[one[both], other[both]] for one, other, both in pairs])
    graph = sparse.csr_array((np.ones(2 * len(a)), (np.append(a, b), np.append(b, a))))
    adjacency = pymetis.CSRAdjacency(graph.indptr, graph.indices)
    before = np.zeros(mask.shape, int)
    before[mask] = np.add(pymetis.part_graph(150, adjacency, recursive=True)[1], 1)
    assert gridfast.measure(before).pieces.max() > 1
    after = rebalance(before, mask)
    assert_valid(after, mask, 150)
    assert moved(before, after, mask) < 0.15 * mask.sum()


def test_noise_becomes_regions():
    before = np.random.default_rng(0).integers(1, 9, (60, 60))
    assert_valid(rebalance(before, np.ones((60, 60))), np.ones((60, 60)), 8)


@pytest.mark.parametrize("parts", [10, 30, 60])
def test_ribbons_stay_ribbons(parts):
    weights = drift((120, 120), np.random.default_rng(1), 0.05)
    before = gridfast.snake_cut(np.ones((120, 120), int), parts)
    after = rebalance(before, weights)
    assert_valid(after, weights, parts)
    assert moved(before, after, weights) <= 2 * least_flow(before, weights)


def test_round_parts_stay_round():
    rng, weights = np.random.default_rng(2), np.ones((180, 180))
    labels = rebalance(hexagons(), weights)
    for step in range(30):
        weights = weights * drift(weights.shape, rng, 0.03)
        labels = rebalance(labels, weights)
        assert spread(labels) < (1.05 if step < 3 else 1.07)
    assert_valid(labels, weights, 42)
    assert slanting_share(labels) > 3 * slanting_share(partition(weights, 42))


@pytest.mark.parametrize(("shape", "parts"), [((240, 240), 30), ((36, 36, 36), 40)])
def test_round_parts_from_partition_stay_round(shape, parts):
    rng = np.random.default_rng(6)
    weights = drift(shape, rng, 0.2)
    labels = first = partition(weights, parts, style="round")
    for _ in range(10):
        weights = weights * drift(shape, rng, 0.04)
        labels = rebalance(labels, weights)
    assert_valid(labels, weights, parts)
    assert spread(labels) < 1.03 * spread(first)
    assert slanting_share(labels) > 0.6 * slanting_share(first)


def test_an_arm_round_a_neighbour_goes_once_enough_must_move_anyway():
    before = np.kron(np.arange(1, 10).reshape(3, 3), np.ones((60, 60), int))
    before[:60, :120] = 1
    before[5:55, 48:120] = 2
    for slope, is_cut in (0.02, False), (0.3, True):
        weights = np.ones(before.shape) + np.linspace(0, slope, 180)[:, None]
        after = rebalance(before, weights, tolerance=0.002)
        assert_valid(after, weights, 9, 0.002)
        assert (boundary(after) < 0.92 * boundary(before)) == is_cut


@pytest.mark.parametrize("seed", range(3))
def test_rows_taken_from_ragged_regions_leave_them_connected(seed):
    rng = np.random.default_rng(seed)
    mask = coast(rng, (200, 200), 3)
    labels, weights = partition(mask, 150, mask=mask), np.ones(mask.shape)
    for _ in range(8):
        weights = weights * drift(mask.shape, rng, 0.06)
        labels = rebalance(labels, weights)
        assert_connected_regions(labels, 150)


def test_a_hot_spot_that_triples_a_region():
    weights = np.ones((200, 200))
    before = partition(weights, 40)
    weights[before == before[100, 100]] = 3
    after = rebalance(before, weights)
    assert_valid(after, weights, 40)
    assert moved(before, after, weights) <= 1.5 * least_flow(before, weights)
    assert boundary(after) <= 1.15 * boundary(partition(weights, 40))


@pytest.mark.parametrize(("count", "most"), [(31, 0.12), (29, 0.15), (45, 0.5), (60, 0.6), (1, 1)])
def test_more_regions_and_fewer(count, most):
    weights = drift((160, 200), np.random.default_rng(3), 0.3)
    before = partition(weights, 30)
    after = rebalance(before, weights, count)
    assert_valid(after, weights, count)
    assert moved(before, after, weights) <= most * weights.sum()
    assert boundary(after) <= 1.2 * boundary(partition(weights, count))


def test_a_new_region_goes_where_the_weight_has_come():
    before = np.kron(np.arange(1, 26).reshape(5, 5), np.ones((20, 20), int))
    after = rebalance(before, 1 + (before == 7), 26)
    assert set(before[after != before]) == {7}
    assert np.count_nonzero(after == 26) in range(198, 203)


@pytest.mark.parametrize(("old", "new"), [(70, 76), (76, 70), (76, 40), (30, 200)])
def test_a_mask_that_has_grown_or_shrunk(old, new):
    radius, weights = np.hypot(*np.indices((160, 160)) - 80), np.ones((160, 160))
    before = partition(weights, 25, mask=radius < old)
    after = rebalance(before, weights, mask=radius < new)
    assert np.array_equal(after > 0, radius < new)
    assert_valid(after, weights, 25)
    if abs(old - new) < 10:
        assert moved(before, after, weights) < 0.25 * np.count_nonzero(after)


@pytest.mark.parametrize("name", awkward_masks())
def test_awkward_masks(name):
    mask = awkward_masks()[name]
    weights = drift(mask.shape, np.random.default_rng(4), 0.05)
    before = partition(mask, 9, mask=mask)
    after = rebalance(before, weights)
    assert_valid(after, weights, 9)
    assert moved(before, after, weights) < 0.15 * weights[mask].sum()


def test_shares_and_a_tight_tolerance():
    rng = np.random.default_rng(5)
    mask, shares = coast(rng, (150, 150), 6), rng.uniform(0.2, 1, 14)
    before = partition(mask, shares, mask=mask)
    weights = drift(mask.shape, rng, 0.05)
    after = rebalance(before, weights, shares, tolerance=0.001)
    assert_valid(after, weights, shares, 0.001)
    assert moved(before, after, weights) < 0.15 * weights[mask].sum()


def test_ctrl_c():
    before = np.kron(np.arange(1, 401).reshape(20, 20), np.ones((70, 70), np.int32))
    assert_interruptible(lambda: rebalance(before, 5 + (before < 150)), "shift")
