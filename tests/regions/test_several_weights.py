"""A mapping of weights: ranks, territories, survey areas, and what is refused."""

import itertools
import pickle
import warnings
import zlib

import numpy as np
import pytest
from region_checks import assert_connected_regions, boundary, coast, drift
from scipy import ndimage, spatial
from sweep_figures import figures

from gridfast import BalanceWarning, GridError, Space, grow, measure, partition, rebalance

each_style = pytest.mark.parametrize("style", ["short", "round"])
ONES = np.ones((4, 6))


def loads_of(labels, weights):
    return np.bincount(labels.ravel(), np.ravel(weights))[1:]


def worst_miss(labels, named):
    every = (loads_of(labels, each) for each in named.values())
    return max(abs(loads / loads.mean() - 1).max() for loads in every)


def ocean(count=2, shape=(150, 240)):
    rng = np.random.default_rng(0)
    sea = coast(rng, shape, 8)
    shelf = 1 - np.exp(-ndimage.distance_transform_edt(sea) / 4)
    named = {
        "surface": sea * 1,
        "levels": (sea * np.clip(64 * shelf * drift(shape, rng, 0.14), 3, 75)).astype(int),
        "ice": sea & (abs(np.linspace(-1, 1, shape[0]))[:, None] > 0.6),
        "plankton": sea * drift(shape, rng, 0.5),
    }
    return sea, dict([*named.items()][:count])


def planted(cells, parts, rng):
    """Weights that are equal in each cell of a hidden Voronoi diagram."""
    points = rng.random((cells, 2))
    sides = spatial.Delaunay(points).simplices[:, [[0, 1], [1, 2], [0, 2]]].reshape(-1, 2)
    hidden, named = spatial.KDTree(points[:parts]).query(points)[1], {}
    for name in "clients", "prospects":
        raw = rng.lognormal(0, 0.6, cells) * np.exp(np.sin(points @ rng.normal(0, 6, 2)))
        named[name] = raw / np.bincount(hidden, raw)[hidden]
    return Space.graph(sides, points=points), named


@pytest.mark.parametrize(("count", "parts"), [(2, 5), (2, 100), (3, 37), (4, 64)])
def test_ranks_balance_every_weight_in_a_few_compact_pieces(count, parts):
    sea, named = ocean(count)
    labels = partition(named, parts, mask=sea, tolerance=0.03, connected=False)
    assert np.array_equal(labels > 0, sea)
    assert worst_miss(labels, named) <= 0.03
    assert measure(labels).pieces.mean() < count + 0.5
    assert boundary(labels) < 1.35 * count**0.5 * boundary(partition(sea, parts, mask=sea))


def test_ranks_do_not_depend_on_the_workers_or_the_platform():
    rows, cols = np.indices((300, 400))
    named = {"a": 1 + rows // 30, "b": (rows * 7 + cols * cols) % 101 / 7 * (cols > 150)}
    for workers in 1, 3:
        labels = partition(named, 200, tolerance=0.03, connected=False, workers=workers)
        assert zlib.crc32(labels.astype("<i4").tobytes()) == 178333852


@pytest.mark.parametrize("seed", range(8))
def test_a_tiny_row_is_balanced_wherever_brute_force_can(seed):
    rng = np.random.default_rng(seed)
    halves = rng.integers(1, 9, (2, 2, 5))
    halves[:, 1, 0] += 40 - halves[:, 1].sum(axis=1)
    halves[:, 0, 0] += 40 - halves[:, 0].sum(axis=1)
    table = halves.reshape(2, 10)[:, rng.permutation(10)]
    sides = np.array(list(itertools.product((0, 1), repeat=10)))
    least = np.count_nonzero(
        np.diff(sides[(abs(sides @ table.T - 40) <= 2).all(axis=1)]), axis=1
    ).min()
    named = {"a": table[:1], "b": table[1:]}
    labels = partition(named, 2, tolerance=0.06, strict=True, effort=0.1, connected=False)
    assert worst_miss(labels, named) <= 0.06
    assert boundary(labels) == least


@each_style
@pytest.mark.parametrize("seed", range(4))
def test_planted_territories_are_found(seed, style):
    parts = 5 + 3 * seed
    space, named = planted(400 * (1 + seed), parts, np.random.default_rng(seed))
    labels = partition(named, parts, space=space, tolerance=0.03, strict=True, style=style)
    found = measure(labels, space=space)
    assert worst_miss(labels, named) <= 0.03
    assert found.pieces.tolist() == [1] * parts
    assert found.boundary < 1.7 * measure(partition(None, parts, space=space), space=space).boundary


def test_effort_shortens_territories_and_keeps_them_balanced():
    space, named = planted(1500, 12, np.random.default_rng(9))
    plain, better = (
        partition(named, 12, space=space, tolerance=0.03, strict=True, effort=each)
        for each in (0, 0.3)
    )
    assert worst_miss(better, named) <= 0.03
    assert measure(better, space=space).boundary < 0.97 * measure(plain, space=space).boundary


@each_style
@pytest.mark.parametrize("options", [{}, {"strict": True, "effort": 0.1}])
def test_connected_parts_that_cannot_balance_stay_compact_and_say_so(style, options):
    sea, named = ocean(3)
    with pytest.warns(BalanceWarning, match="^for 'ice', .*connected=False.*missed for 'surface'"):
        labels = partition(named, 80, mask=sea, style=style, **options)
    assert_connected_regions(labels, 80)
    assert boundary(labels) < 1.1 * boundary(partition(sea, 80, mask=sea, style=style))


def test_each_weight_has_its_tolerance_and_shares_apply_to_all():
    sea, named = ocean()
    shares, tolerance = np.array([1, 2, 3] * 4), {"surface": 0.002, "levels": 0.2}
    labels = partition(named, shares, mask=sea, tolerance=tolerance, connected=False)
    misses = {
        name: abs(loads_of(labels, each) / each.sum() * shares.sum() / shares - 1).max()
        for name, each in named.items()
    }
    assert misses["surface"] <= 0.002
    assert 0.03 < misses["levels"] <= 0.2


def test_ranks_keep_to_districts_and_units():
    rows, cols = np.indices((60, 90))
    named, within = {"a": np.ones(rows.shape), "b": 1 + rows}, 1 + cols // 30
    units = (1 + rows // 2 * 45 + cols // 2) * (rows < 20)
    labels = partition(named, 12, within=within, units=units, tolerance=0.02, connected=False)
    assert worst_miss(labels, named) <= 0.02
    assert np.array_equal((labels + 3) // 4, within)
    assert np.array_equal(labels[:20], labels[:20:2, ::2].repeat(2, 0).repeat(2, 1))


def test_an_islet_counts_in_every_weight():
    mask = np.ones((40, 44), bool)
    mask[:, 40] = mask[6:, 41:] = False
    named = {"area": mask * 1, "people": np.where(np.arange(44) > 40, 12, 1) * mask}
    labels = partition(named, 2, mask=mask, islands="attach", tolerance=0.15, strict=True)
    assert worst_miss(labels, named) <= 0.15
    assert len(np.unique(labels[:6, 41:])) == 1


@each_style
@pytest.mark.parametrize("noise", [0, 1.2])
def test_survey_areas_keep_under_both_caps(style, noise):
    rng, shape = np.random.default_rng(1), (150, 150)
    people = np.minimum(np.floor(4 * drift(shape, rng, 1) * rng.lognormal(0, noise, shape)), 150)
    within, caps = partition(np.ones(shape), 3), {"people": (None, 500), "area": (None, 90)}
    named = {"people": people, "area": np.ones(shape)}
    labels = partition(named, limits=caps, within=within, style=style)
    assert_connected_regions(labels, labels.max())
    assert loads_of(labels, people).max() <= 500
    assert np.bincount(labels.ravel()).max() <= 90
    assert len(np.unique(labels * 4 + within)) == labels.max()
    # Noise evens out within a part, so it needs fewer than each cell's larger share would suggest.
    assert labels.max() <= (0.95 if noise else 1.04) * np.maximum(people / 500, 1 / 90).sum()
    assert (figures.brickwork(labels) < 0.3) == (style == "round")


@pytest.mark.parametrize(
    ("parts", "limits", "counts"),
    [
        (None, {"a": (900, None), "b": (900, None)}, (28, 33)),
        (None, {"a": (500, None), "b": (None, 1000)}, (31, 32)),
        (None, (800, 1100), (28, 30)),
        (None, {"b": (None, 1000)}, (31, 31)),
        (36, {"a": (None, 1000), "b": (700, 1000)}, (36, 36)),
    ],
)
def test_floors_and_caps_on_different_weights(parts, limits, counts):
    rng = np.random.default_rng(2)
    named = {name: rng.poisson(3 * drift((100, 100), rng, 0.1)) for name in "ab"}
    labels = partition(named, parts, limits=limits)
    assert counts[0] <= labels.max() <= counts[1]
    assert_connected_regions(labels, labels.max())
    for name, (low, high) in (limits if "b" in limits else dict.fromkeys("ab", limits)).items():
        loads = loads_of(labels, named[name])
        assert (low or 0) <= loads.min() <= loads.max() <= (high or np.inf)


WEST = np.tile(np.arange(100) < 50, (100, 1))
SLOPE = np.tile(np.arange(1, 101), (100, 1))
HALVES, SLOPES = {"a": WEST, "b": ~WEST}, {"a": SLOPE, "b": 101 - SLOPE}


@pytest.mark.parametrize(
    ("named", "parts", "limits", "connected", "count"),
    [
        (HALVES, None, (1000, 1500), False, 4),
        (HALVES, None, (1100, 1500), True, 4),
        (HALVES, None, (400, 600), False, 9),
        (HALVES, None, (550, None), False, 9),
        (HALVES, 6, (700, 1000), True, 6),
        (HALVES, 6, (None, 900), True, 6),
        (SLOPES, None, (40_000, 60_000), True, 9),
        (SLOPES, None, (None, 52_000), False, 10),
    ],
)
def test_limits_that_need_a_share_of_each_weight(named, parts, limits, connected, count):
    labels = partition(named, parts, limits=limits, connected=connected)
    assert labels.max() == count
    assert measure(labels).pieces.max() <= (1 if connected else 4)
    for loads in (loads_of(labels, each) for each in named.values()):
        assert (limits[0] or 0) <= loads.min() <= loads.max() <= (limits[1] or np.inf)


def test_round_pieces_are_not_shattered():
    named = {"a": np.ones((200, 200)), "b": drift((200, 200), np.random.default_rng(0), 0.8)}
    short, rounded = (partition(named, 30, style=s, connected=False) for s in ("short", "round"))
    assert measure(rounded).pieces.sum() <= 1.2 * measure(short).pieces.sum()
    assert figures.brickwork(rounded) < 0.8 * figures.brickwork(short)


def test_a_district_that_lacks_a_weight_is_blamed_and_not_connection():
    with pytest.warns(BalanceWarning, match="district") as caught:
        partition(HALVES, 4, within=WEST + 1)
    assert "connected" not in str(caught[0].message)


def test_a_list_is_not_taken_for_one_value_for_each():
    for options in {"tolerance": [0.1, 0.2]}, {"limits": [(1, 2), (3, 4)]}:
        with pytest.raises(TypeError, match="must be a mapping"):
            partition(HALVES, 2, **options)


def test_with_a_count_a_weight_without_limits_is_balanced():
    rng = np.random.default_rng(3)
    named = {"people": drift((60, 60), rng, 0.3), "area": np.ones((60, 60))}
    labels = partition(named, 9, limits={"area": (None, 430)}, tolerance=0.02)
    assert np.bincount(labels.ravel()).max() <= 430
    assert worst_miss(labels, {"people": named["people"]}) <= 0.02


def test_one_name_or_a_weight_of_zeros_changes_nothing():
    weights = np.random.default_rng(4).random((50, 50))
    for named in {"a": weights}, {"none": 0 * weights, "a": weights}:
        assert np.array_equal(partition(named, 7), partition(weights, 7))


@pytest.mark.parametrize("mask", [None, ONES])
def test_a_cell_with_no_value_in_any_weight_is_outside(mask):
    holed, hidden = ONES.copy(), np.ma.array(ONES, mask=np.arange(24).reshape(4, 6) == 23)
    holed[0, 0] = np.nan
    labels = partition({"a": ONES, "b": holed, "c": hidden}, 2, mask=mask)
    assert np.flatnonzero(labels == 0).tolist() == [0, 23]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_is_a_mapping_where_cells_have_one_axis(library):
    module = pytest.importorskip(library)
    columns = {"a": [1, 1, 1, 1, None], "b": [1, 1, 5, 5, 9]}
    frame = module.table(columns) if library == "pyarrow" else module.DataFrame(columns)
    path = Space.graph([(0, 1), (1, 2), (2, 3), (3, 4)])
    labels = partition(frame, 2, space=path, strict=True, connected=False)
    found = measure(labels, frame, space=path).weights
    assert labels[4] == 0
    assert {name: each.tolist() for name, each in found.items()} == {"a": [2, 2], "b": [6, 6]}


def test_a_frame_alone_is_still_a_raster():
    frame = pytest.importorskip("pandas").DataFrame(ONES)
    assert partition(frame, 2).shape == (4, 6)


def test_the_variables_of_a_dataset_are_laid_on_the_first():
    xarray = pytest.importorskip("xarray")
    sloped = np.arange(1, 25).reshape(4, 6)
    dataset = xarray.Dataset({"a": (("y", "x"), ONES), "b": (("x", "y"), sloped.T)})
    labels = partition(dataset, 2, strict=True, connected=False)
    assert worst_miss(labels, {"a": ONES, "b": sloped}) <= 0.01
    assert measure(labels, dataset).imbalance <= 0.01


@pytest.mark.parametrize(
    ("weights", "options", "said"),
    [
        ({}, {}, "weights is empty"),
        ({"b": ONES.T}, {}, r"weights\['b'\] has the shape \(6, 4\), but weights\['a'\]"),
        ({"b": -ONES}, {}, r"weights\['b'\]: cell \(0, 0\) is -1"),
        ({"b": ONES}, {"limits": {"c": (1, 9)}}, "limits names 'c', but weights has only 'a', 'b'"),
        ({"b": ONES}, {"tolerance": {"c": 0.1}}, "tolerance names 'c'"),
        ({"b": ONES}, {"tolerance": {"b": 2}}, r"weights\['b'\]: tolerance"),
        ({"b": ONES}, {"limits": {"b": (1, 20)}, "tolerance": {"b": 0.1}}, "both say"),
        ({"b": ONES}, {"limits": {"b": (1, 20)}, "tolerance": 0.1, "parts": None}, "both say"),
        ({"b": ONES}, {"limits": {"b": (None, 5)}}, r"\['b'\]: 2 parts cannot keep to a cap of 5"),
        ({"b": 0 * ONES}, {"limits": {"b": (1, None)}}, r"\['b'\]: every weight is 0"),
        (
            {"b": ONES},
            {"limits": {"a": (None, 4), "b": (8, None)}, "parts": None},
            r"\['b'\]: 6 parts cannot keep to a floor of 8.* the limits of 'a' call for 6",
        ),
        (dict.fromkeys(range(16), ONES), {}, "at most 16 weights"),
        (ONES, {"limits": {"a": (1, 20)}}, "limits names 'a', but weights is one array"),
    ],
)
def test_bad_input_is_refused_by_name(weights, options, said):
    weights = {"a": ONES, **weights} if isinstance(weights, dict) and weights else weights
    with pytest.raises(GridError, match=said):
        partition(weights, **{"parts": 2} | options)


def test_sixteen_weights_are_balanced():
    named = {at: (np.arange(6400).reshape(80, 80) // 400 == at) * 1 for at in range(16)}
    assert worst_miss(partition(named, 4, tolerance=0.03, connected=False), named) <= 0.0301


def test_other_jobs_say_that_they_take_one():
    with pytest.raises(TypeError, match="grow takes one weight"):
        grow((4, 6), [(0, 0)], weights={"a": ONES, "b": ONES})
    with pytest.raises(TypeError, match="rebalance takes one weight"):
        rebalance(ONES.astype(int), {"a": ONES, "b": ONES})


def test_measure_gives_each_weight_and_the_worst_imbalance():
    found = measure([[1, 1, 0, 5]], {"a": [[1, 1, np.nan, 2]], "b": [[1, 2, 7, 1]]})
    found = pickle.loads(pickle.dumps(found))
    assert {name: each.tolist() for name, each in found.weights.items()} == {
        "a": [2, 2],
        "b": [3, 1],
    }
    assert found.imbalance == 0.5
    assert found.centres.tolist() == [[0, 0.5], [0, 3]]
    assert str(found).splitlines()[1].split() == ["region", "cells", "a", "b", "pieces"]
    with pytest.raises(GridError, match=r"weights\['b'\]: cell \(0, 1\) is nan") as caught:
        measure([[1, 1]], {"a": [[1, 1]], "b": [[1, np.nan]]})
    assert (caught.value.argument, caught.value.index) == ("weights['b']", (0, 1))


def test_a_cell_above_one_cap_is_named():
    people = np.ones((20, 20))
    people[3, 4] = 90
    caps = {"people": (None, 50), "area": (None, 60)}
    with warnings.catch_warnings(record=True, action="always") as caught:
        labels = partition({"people": people, "area": np.ones((20, 20))}, limits=caps)
    assert [str(each.message)[:12] for each in caught] == ["for 'people'"]
    assert "cell (3, 4) (90); subdivide it" in str(caught[0].message)
    assert "connected" not in str(caught[0].message)
    assert np.count_nonzero(loads_of(labels, people) > 50) == 1
