"""What partition takes, what it refuses, and masks in several pieces."""

import warnings

import numpy as np
import pytest
from region_checks import assert_connected_regions, is_balanced, largest_piece, random_mask
from scipy import ndimage

from gridfast import BalanceWarning, GridError, partition

ONES = np.ones((3, 4))
WEIGHTS = np.random.default_rng(0).integers(0, 100, (40, 50))


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
@pytest.mark.parametrize("islands", ["drop", "attach"])
def test_inputs_are_not_changed(dtype, islands):
    weights, mask = WEIGHTS.astype(dtype) * 2**32, WEIGHTS > 20
    weights.flags.writeable = mask.flags.writeable = False
    partition(weights, 3, mask=mask, islands=islands)
    partition(weights, 3)


def test_masked_cells_are_outside_and_may_hold_anything():
    weights = np.ones((6, 6))
    weights[0], weights[-1] = np.nan, -9999
    mask = np.ones((6, 6), int)
    mask[-1] = 0
    labels = partition(np.ma.masked_invalid(weights), 2, mask=mask)
    assert ((labels > 0) == (weights > 0)).all()


@pytest.mark.parametrize(
    ("weights", "parts", "options", "message"),
    [
        ([[1, -1]], 2, {}, r"cell \(0, 1\) is -1"),
        ([[1, np.nan]], 2, {"mask": [[1, 1]]}, r"cell \(0, 1\) is nan"),
        ([[np.inf, 1]], 2, {}, r"cell \(0, 0\) is inf"),
        ([1, 2], 2, {}, "must be rows x columns"),
        ([[]], 1, {}, "is empty"),
        (ONES, 0, {}, "at least 1"),
        (ONES, 13, {}, "13 parts do not fit in 12 cells"),
        (ONES, [1, 0], {}, "share of part 2"),
        (ONES, 5, {"mask": [[1] * 4, [0] * 4, [0] * 4]}, "5 parts do not fit in 4 cells"),
        (ONES, 2, {"mask": np.ones((4, 3), bool)}, "mask is 4 x 3, but weights is 3 x 4"),
        (ONES, 2, {"mask": ONES * 2}, r"cell \(0, 0\) is 2"),
        (ONES, 2, {"mask": ONES == 0}, "every cell is masked out"),
        (ONES, 2, {"mask": np.eye(3, 4)}, r'3 pieces: cell \(1, 1\).*"drop".*"attach"'),
        (ONES, 2, {"tolerance": -0.1}, "tolerance"),
        (ONES, 2, {"tolerance": np.nan}, "tolerance"),
        (ONES, 2, {"islands": "keep"}, "islands must be"),
    ],
)
def test_bad_values(weights, parts, options, message):
    with pytest.raises(GridError, match=message):
        partition(weights, parts, **options)


@pytest.mark.parametrize(
    ("weights", "parts", "options"),
    [
        (None, 2, {}),
        ([["a"]], 1, {}),
        (ONES, 2.0, {}),
        (ONES, 2, {"mask": "sea"}),
        (ONES, 2, {"tolerance": "1%"}),
        (ONES, 2, {"islands": True}),
    ],
)
def test_wrong_kinds(weights, parts, options):
    with pytest.raises(TypeError):
        partition(weights, parts, **options)


def test_drop_keeps_the_largest_piece():
    mask = random_mask(np.random.default_rng(1), (60, 60), 0.7)
    labels = partition(np.ones(mask.shape), 3, mask=mask, islands="drop")
    assert ((labels > 0) == largest_piece(mask)).all()
    assert_connected_regions(labels, 3)


def test_attach_gives_each_island_whole_to_the_nearest_part():
    rng = np.random.default_rng(2)
    for _ in range(60):
        mask = random_mask(rng, rng.integers(8, 40, 2), 0.6)
        weights, mainland = rng.integers(0, 3, mask.shape), largest_piece(mask)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BalanceWarning)
            labels = partition(weights, 3, mask=mask, tolerance=0.1, islands="attach")
        assert ((labels > 0) == mask).all()
        assert len(caught) == (not is_balanced(labels, weights, 3, 0.1))
        assert_connected_regions(labels * mainland, 3)
        distances = np.array(
            [ndimage.distance_transform_edt(labels * mainland != part) for part in (1, 2, 3)]
        )
        islands, count = ndimage.label(mask & ~mainland)
        for island in range(1, count + 1):
            (part,) = set(labels[islands == island])
            nearest = distances[:, islands == island].min(axis=1)
            if weights[mask & ~mainland].sum() <= weights[mask].sum() / 3:
                assert nearest[part - 1] == nearest.min()


@pytest.mark.parametrize(("wrap", "shore"), [(False, 12), (True, 1)])
def test_the_nearest_part_may_lie_across_the_seam(wrap, shore):
    mask = np.zeros((1, 30), bool)
    mask[0, 1:13] = mask[0, 28] = True
    labels = partition(mask, 2, mask=mask, wrap=wrap, islands="attach")
    assert labels[0, 28] == labels[0, shore]


def test_an_island_that_is_too_heavy_is_reported():
    with pytest.warns(BalanceWarning, match="islands kept whole"):
        partition([[1] * 4 + [0] + [9] * 3], 2, mask=[[1] * 4 + [0] + [1] * 3], islands="attach")


@pytest.mark.parametrize("name", ["tolerance", "roughness", "effort"])
def test_an_array_in_place_of_a_number_is_named(name):
    with pytest.raises(TypeError, match=f"{name} must be a number, not ndarray"):
        partition(ONES, 2, **{name: np.array([0.1, 0.2])})
