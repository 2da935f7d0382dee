"""grow by weight and walking distance, and partition's round style."""

import warnings

import numpy as np
import pytest
from label_graphs import adjacent_cells, random_space
from region_checks import assert_interruptible, boundary, coast, is_balanced
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from gridfast import BalanceWarning, GridError, find_bridges, grow, partition


def pieces_of(labels, wrap=None, bridges=()):
    """A number for the connected piece of its region that each cell is in."""
    bridges = [ends for ends in bridges if labels[tuple(ends.T)].all()]
    a, b = adjacent_cells(labels > 0, wrap, bridges)
    same = labels.ravel()[a] == labels.ravel()[b]
    graph = sparse.coo_array((np.ones(same.sum()), (a[same], b[same])), (labels.size,) * 2)
    return csgraph.connected_components(graph, directed=False)[1].reshape(labels.shape)


def assert_territories(labels, seeds, wrap=None, bridges=()):
    assert (labels[tuple(np.transpose(seeds))] == np.arange(1, len(seeds) + 1)).all()
    assert len(np.unique(pieces_of(labels, wrap, bridges)[labels > 0])) == len(seeds)


def warned(call, *args, **options):
    with warnings.catch_warnings(record=True, action="always", category=BalanceWarning) as caught:
        return call(*args, **options), " ".join(str(each.message) for each in caught)


def people(rng, shape):
    field = ndimage.gaussian_filter(rng.normal(size=shape), 6)
    return np.exp(1.2 * field / field.std())


def sites(rng, weights, count):
    cells = rng.choice(weights.size, count, replace=False, p=weights.ravel() / weights.sum())
    return np.column_stack(np.unravel_index(cells, weights.shape))


def spread(labels):
    """The median region's moment of inertia over a disc's."""
    regions = (np.argwhere(labels == label) for label in range(1, labels.max() + 1))
    return np.median([(cells.var(0).sum() + 1 / 6) * 2 * np.pi / len(cells) for cells in regions])


def test_any_space_gives_valid_regions_and_a_truthful_warning():
    rng = np.random.default_rng(0)
    for _ in range(150):
        blocks, wrap, bridges = random_space(rng)
        if not (inside := blocks > 0).any():
            continue
        seeds = rng.permutation(np.argwhere(inside))[: rng.integers(1, 9)]
        weights = rng.integers(rng.choice([0, 1]), 9, inside.shape) * rng.choice([1, 0.1])
        weights[tuple(seeds.T)] = 1
        shares = rng.uniform(0.2, 1, len(seeds))
        options = {
            "cost": rng.choice([1e-3, 1, 50], inside.shape) if rng.random() < 0.5 else None,
            "roughness": rng.choice([0, 0.7]),
            "wrap": wrap,
            "bridges": bridges,
        }
        labels, said = warned(grow, inside, seeds, shares=shares, weights=weights, rng=0, **options)
        assert_territories(labels, seeds, wrap, bridges)
        homes = pieces_of(inside, wrap, bridges)
        own = homes[tuple(seeds.T)]
        assert ((labels > 0) == np.isin(homes, own)).all()
        assert ("no seed lies" in said) == (inside & (labels == 0)).any()
        targets = np.bincount(homes.ravel(), weights.ravel())[own] * shares
        targets /= np.bincount(own, shares)[own]
        misses = abs(np.bincount(labels.ravel(), weights.ravel())[1:] - targets)
        worst = (misses / np.maximum(0.01 * targets, weights[inside].max())).max()
        assert worst > 1 - 1e-5 if "is missed" in said else worst < 1 + 1e-9


@pytest.mark.parametrize("count", [5, 20, 60])
def test_sites_get_equal_populations(count):
    rng = np.random.default_rng(count)
    weights = people(rng, (150, 200))
    seeds = sites(rng, weights, count)
    labels = grow(weights.shape, seeds, weights=weights)
    assert_territories(labels, seeds)
    assert labels.all()
    assert is_balanced(labels, weights, count)


def test_the_heavy_end_of_a_row():
    weights = [[1, 1, 1, 1, 1, 1, 3, 3]]
    labels = grow((1, 8), [(0, 0), (0, 7)], weights=weights, tolerance=0)
    assert labels.tolist() == [[1, 1, 1, 1, 1, 1, 2, 2]]


def test_sizes_are_weights_and_may_leave_some_over():
    weights = people(np.random.default_rng(1), (120, 120))
    sizes = weights.sum() * np.array([0.1, 0.25, 0.05])
    labels = grow(weights.shape, [(20, 20), (90, 60), (30, 100)], sizes, weights=weights)
    loads = np.bincount(labels.ravel(), weights.ravel())[1:]
    assert (abs(loads - sizes) <= np.maximum(0.01 * sizes, weights.max())).all()


def test_sizes_just_under_the_total_leave_a_light_region_whole():
    seeds = [(0, 0), (0, 1)]
    labels = grow((1, 6), seeds, 15.2, weights=[[16, 12, 1, 1, 1, 1]])
    assert_territories(labels, seeds)
    assert labels[0, :2].tolist() == [1, 2]


@pytest.mark.parametrize(
    "hide", [lambda w: np.where(w, w, np.nan), lambda w: np.ma.masked_equal(w, 0)]
)
def test_cells_without_a_weight_are_outside(hide):
    labels = grow((1, 5), [(0, 0), (0, 3)], weights=hide(np.array([[1, 1, 0, 2, 2]])))
    assert labels.tolist() == [[1, 1, 0, 2, 2]]


def test_shares_of_cells_are_rounded_to_fill_the_space():
    labels = grow((10, 10), [(0, 0), (9, 9), (0, 9)], shares=[0.666, 0.334, 1e-9])
    assert np.bincount(labels.ravel()).tolist() == [0, 66, 33, 1]


def test_an_island_without_a_seed_needs_a_bridge():
    mask = np.array([[1, 1, 1, 1, 0, 1, 1]], bool)
    with pytest.warns(BalanceWarning, match=r'2 cells at 0, such as \(0, 5\); bridges="auto"'):
        assert grow(mask, [(0, 0), (0, 3)]).tolist() == [[1, 1, 2, 2, 0, 0, 0]]
    assert grow(mask, [(0, 0), (0, 3)], bridges="auto").tolist() == [[1, 1, 1, 2, 0, 2, 2]]


def test_a_region_spreads_across_the_seam():
    labels = grow((41, 60), [(20, 0)], 300, wrap=True)
    assert abs(labels[:, 1:30].sum() - labels[:, 31:].sum()) < 10


def test_a_lone_region_in_a_volume_is_a_ball():
    labels = grow((41, 41, 41), [(20, 20, 20)], 8000)
    assert labels.sum() == 8000
    assert np.linalg.norm(np.argwhere(labels) - 20, axis=1).max() < 12.5 + 2


def test_a_volume_of_one_layer_takes_flat_seeds():
    assert grow(np.ones((1, 1, 4), bool), [(0, 0), (0, 3)]).tolist() == [[[1, 1, 2, 2]]]


def test_a_region_keeps_to_its_side_of_a_long_wall():
    mask = np.ones((100, 201), bool)
    mask[:90, 100] = False
    labels = grow(mask, [(10, 99)], 5000)
    assert not labels[:, 101:].any()


def test_a_room_with_one_door_goes_to_one_region():
    mask = np.ones((121, 120), bool)
    mask[40, :] = False
    mask[40, 5:12] = True
    labels = grow(mask, [(50, 10), (45, 100), (110, 60)], [6007, 4200, 4200])
    assert (labels[:40] == 1).all()


def test_a_region_spreads_along_a_road():
    cost = np.ones((121, 241))
    cost[55:66] = 0.2
    rows, cols = np.ptp(np.nonzero(grow(cost.shape, [(60, 120)], 3000, cost=cost)), axis=1)
    assert cols > 2.5 * rows


def test_a_small_region_in_a_large_one_is_compact():
    labels = grow((1000, 1000), [(500, 100), (500, 500)], [999_600, 400])
    assert boundary(labels) <= 120


def test_a_town_finds_its_way_out():
    angles = np.arange(120) * 2 * np.pi / 120
    radii = np.random.default_rng(2).uniform(25, 60, 120)
    seeds = np.unique((150 + radii * [np.sin(angles), np.cos(angles)]).astype(int).T, axis=0)
    assert np.count_nonzero(grow((300, 300), seeds, 700)) == 700 * len(seeds)


def test_a_town_too_crowded_for_coarse_lanes_is_drafted_again():
    angles = np.arange(200) * 2 * np.pi / 200
    radii = np.random.default_rng(0).rayleigh(36, 200).clip(28, 190)
    seeds = np.unique((200 + radii * [np.sin(angles), np.cos(angles)]).astype(int).T, axis=0)
    labels, _ = warned(grow, (400, 400), seeds, 780)
    assert np.count_nonzero(labels) >= 0.99 * 780 * len(seeds)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": 1, "shares": [1, 1]}, "give one of them"),
        ({"shares": [1, 0]}, "the share of seed 2 is 0"),
        ({"shares": [1, 2, 3]}, "3 numbers for 2 seeds"),
        ({"weights": [[1, -1, 1]]}, r"weights: cell \(0, 1\) is -1"),
        ({"weights": [[1, np.inf, 1]]}, r"weights: cell \(0, 1\) is inf"),
        ({"weights": [[np.nan, 1, 1]]}, r"seed 1.* the nearest inside cell is \(0, 1\)"),
        ({"weights": [[1, 1]]}, "weights is 1 x 2"),
        ({"weights": [[1, 2, 3]], "sizes": 3.5}, "weighs 6, but 7 is wanted"),
        ({"weights": [[1, 2, 3]], "sizes": [1, 0]}, "size 2 is 0"),
        ({"cost": [[1, 0, 1]]}, r"cost: cell \(0, 1\) is 0"),
        ({"cost": [[1, np.nan, 1]]}, r"cost: cell \(0, 1\) is nan"),
        ({"cost": np.ma.masked_equal([[1, 2, 1]], 2)}, r"cell \(0, 1\) is masked"),
        ({"cost": [[1, 1]]}, "cost is 1 x 2"),
        ({"tolerance": 2}, "tolerance"),
    ],
)
def test_bad_values(options, message):
    with pytest.raises(GridError, match=message):
        grow((1, 3), [(0, 0), (0, 2)], **options)


@pytest.mark.parametrize(
    "land", [np.ones((240, 320), bool), coast(np.random.default_rng(3), (300, 300), 25)]
)
def test_round_parts_are_round_and_balanced(land):
    labels = partition(land, 48, mask=land, style="round")
    assert is_balanced(labels, land, 48)
    assert len(np.unique(pieces_of(labels)[land])) == 48
    assert spread(labels) < (1.04 if land.all() else 1.1)  # squares have 1.047


def test_round_parts_of_any_space_are_as_valid_as_short_ones():
    rng = np.random.default_rng(4)
    for _ in range(80):
        blocks, wrap, _ = random_space(rng)
        if not (inside := blocks > 0).any():
            continue
        bridges, weights = find_bridges(inside, wrap=wrap), rng.integers(0, 9, inside.shape)
        parts = rng.uniform(0.2, 1, min(rng.integers(1, 9), inside.sum()))
        space = {"mask": inside, "wrap": wrap, "bridges": bridges}
        style = {"style": "round", "roughness": rng.choice([0, 1]), "rng": 0}
        labels, said = warned(partition, weights, parts, **space, **style)
        assert ((labels > 0) == inside).all()
        assert len(np.unique(pieces_of(labels, wrap, bridges)[inside])) == len(parts)
        assert is_balanced(labels, weights, parts) == (not said)
        assert not said or warned(partition, weights, parts, **space)[1]


def test_roughness_lengthens_the_borders_of_parts_and_rng_decides_them():
    def parts(roughness, rng):
        return partition(np.ones((200, 200)), 12, style="round", roughness=roughness, rng=rng)

    assert boundary(parts(0, 1)) < boundary(parts(0.4, 1)) < boundary(parts(1, 1))
    assert (parts(1, 1) == partition(np.ones((200, 200)), 12, roughness=1, rng=1)).all()
    assert (parts(1, 1) != parts(1, 2)).any()
    assert (parts(0, 1) == parts(0, 2)).all()


@pytest.mark.parametrize(("style", "error"), [("square", GridError), (1, TypeError)])
def test_a_bad_style(style, error):
    with pytest.raises(error, match='style must be "short" or "round"'):
        partition([[1, 1]], 2, style=style)


def test_ctrl_c_reaches_the_rounding():
    mask = coast(np.random.default_rng(5), (700, 700), 20)
    assert_interruptible(lambda: partition(mask, 2000, mask=mask, style="round"), "round")


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_thousands_of_seeds_with_few_cells_each_get_their_sizes(seed):
    cells = np.random.default_rng(seed).choice(300 * 300, 2500, replace=False)
    labels = grow((300, 300), np.column_stack(divmod(cells, 300)))
    assert (np.bincount(labels.ravel())[1:] == 36).all()
