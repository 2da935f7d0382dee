import itertools
import pickle
import zlib
from functools import cache

import numpy as np
import pytest
from region_checks import coast, ring
from scipy import ndimage

from gridfast import GridError, box_cut, measure


def shrunk(inside):
    return ndimage.find_objects(inside.astype(int))[0]


def assert_valid(boxes, weights, mask, parts, outside=0, aligned=False):
    covered, labels = np.zeros(mask.shape, int), np.zeros(mask.shape, int)
    assert boxes.start.shape == boxes.stop.shape == (len(boxes), mask.ndim)
    assert (boxes.start >= 0).all()
    assert (boxes.stop <= mask.shape).all()
    for label, (box, weight) in enumerate(zip(boxes.slices, boxes.weights, strict=True), 1):
        covered[box] += 1
        labels[box] = label
        assert mask[box].any()
        assert aligned or mask[box][shrunk(mask[box])].shape == mask[box].shape
        expected = np.where(mask[box], weights[box], outside).sum()
        assert weight == pytest.approx(expected, rel=1e-12, abs=0)
    assert covered.max() == covered[mask].min() == 1
    assert np.array_equal(boxes.grid(), labels * mask)
    assert len(boxes) <= parts if aligned else len(boxes) == parts
    for starts, stops in zip(boxes.start.T, boxes.stop.T, strict=True) if aligned else ():
        cuts = np.union1d(starts, stops)
        assert (cuts.searchsorted(stops) - cuts.searchsorted(starts) == 1).all()


def random_problem(rng, sides):
    shape = rng.permutation(rng.integers(1, sides, endpoint=True))
    mask = rng.random(shape) < rng.choice([0.1, 0.6, 0.9, 1, 1])
    mask.flat[rng.integers(mask.size)] = True
    weights = [
        np.ones(shape, bool),
        rng.integers(10, size=shape),
        rng.integers(2**45, size=shape),
        rng.random(shape) ** 8 * rng.choice([1e-300, 1, 1e300]),
        (rng.random(shape) < 0.05) * 7,
    ][rng.integers(5)]
    parts = int(1 + (mask.sum() - 1) * rng.choice([rng.random() ** 3, 1], p=[0.9, 0.1]))
    return weights, mask, parts, rng.choice([0, 0, 0.3, 1, 50]).item()


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("seed", range(80))
def test_random_rasters_get_valid_boxes(seed, aligned):
    rng = np.random.default_rng(seed)
    sides = [[25, 25], [2, 200], [8, 8, 8], [2, 3, 60]][seed % 4]
    weights, mask, parts, outside = random_problem(rng, sides)
    boxes = box_cut(weights, parts, mask=mask, outside=outside, aligned=aligned)
    assert_valid(boxes, weights, mask, parts, outside, aligned)


def lightest_guillotine(loads, mask, parts):
    @cache
    def best(bounds, count):
        box = tuple(slice(*ends) for ends in bounds)
        if mask[box].sum() < count:
            return np.inf
        if count == 1:
            return loads[box][shrunk(mask[box])].sum()
        options = [np.inf]
        for axis, (start, stop) in enumerate(bounds):
            for at, share in itertools.product(range(start + 1, stop), range(1, count)):
                one = (*bounds[:axis], (start, at), *bounds[axis + 1 :])
                other = (*bounds[:axis], (at, stop), *bounds[axis + 1 :])
                options.append(max(best(one, share), best(other, count - share)))
        return min(options)

    return best(tuple((0, side) for side in mask.shape), parts)


def lightest_lattice(loads, mask, parts):
    options = []
    for cuts in itertools.product(*(range(2 ** (side - 1)) for side in mask.shape)):
        tiles, inside = loads, mask.astype(int)
        for axis, bits in enumerate(cuts):
            starts = [at for at in range(mask.shape[axis]) if (2 * bits + 1) >> at & 1]
            tiles, inside = (np.add.reduceat(sums, starts, axis) for sums in (tiles, inside))
        if np.count_nonzero(inside) <= parts:
            options.append(tiles[inside > 0].max())
    return min(options)


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_tiny_grids_against_brute_force(seed, aligned):
    rng = np.random.default_rng(seed)
    weights, mask, parts, outside = random_problem(rng, [[5, 6], [2, 3, 4]][seed % 2])
    weights, parts = weights + rng.integers(3, size=mask.shape) + 0.5, min(parts + 1, 6, mask.sum())
    boxes = box_cut(weights, parts, mask=mask, outside=outside, aligned=aligned)
    lightest = lightest_lattice if aligned else lightest_guillotine
    expected = lightest(np.where(mask, weights, outside), mask, parts)
    assert boxes.weights.max() == pytest.approx(expected)


def bisected(weights, parts):
    """Labels from halving the count and the longest side, again and again."""
    if parts == 1:
        return np.ones(weights.shape, int)
    axis, few = np.argmax(weights.shape), parts // 2
    before = np.moveaxis(weights, axis, 0).reshape(weights.shape[axis], -1).sum(axis=1).cumsum()
    worst = np.maximum(before / few, (before[-1] - before) / (parts - few))
    one, other = np.split(weights, [worst[:-1].argmin() + 1], axis)
    return np.concatenate([bisected(one, few), bisected(other, parts - few) + few], axis)


def hills(shape, seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), shape[0] / 10)
    return (100 * np.exp(0.7 * field / field.std())).astype(int) + 1


@pytest.mark.parametrize(("shape", "masked"), [((240, 300), 0), ((240, 300), 1), ((40, 50, 45), 0)])
def test_boxes_are_far_lighter_than_plain_bisection_at_little_more_boundary(shape, masked):
    mask = coast(np.random.default_rng(0), shape, 12) if masked else np.ones(shape, bool)
    weights, ratios = hills(shape, 1) * mask, []
    for parts in 7, 16, 45, 128:
        boxes, mean = box_cut(weights, parts, mask=mask), weights.sum() / parts
        plain = measure(bisected(weights, parts) * mask, weights)
        ratios.append((boxes.weights.max() - mean) / (plain.weights.max() - mean))
        assert measure(boxes.grid()).boundary <= 1.08 * plain.boundary
        sides = boxes.stop - boxes.start
        assert np.quantile(sides.max(axis=1) / sides.min(axis=1), 0.95) <= 4
    assert max(ratios) <= 1
    assert np.exp(np.log(ratios).mean()) < 0.45


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(
    ("shape", "parts", "box"),
    [
        ((100, 100), 16, (25, 25)),
        ((120, 90), 12, (30, 30)),
        ((60, 100), 6, (20, 50)),
        ((64, 32, 16), 8, (16, 16, 16)),
        ((1, 1000), 10, (1, 100)),
        ((2, 90, 90), 9, (2, 30, 30)),
    ],
)
def test_a_uniform_grid_that_divides_gets_equal_boxes(shape, parts, box, aligned):
    boxes = box_cut(np.full(shape, 0.1), parts, aligned=aligned)
    assert (boxes.stop - boxes.start == box).all()
    assert len(boxes) == parts


@pytest.mark.parametrize("aligned", [False, True])
def test_equal_slivers_lose_to_nearly_equal_squares(aligned):
    boxes = box_cut(np.ones((970, 970)), 97, aligned=aligned)
    assert (boxes.stop - boxes.start).min() > 40
    assert boxes.weights.max() < 1.03 * 9700


@pytest.mark.parametrize("outside", [0, 1])
@pytest.mark.parametrize("aligned", [False, True])
def test_boxes_that_skip_land_are_smaller_than_even_tiles(aligned, outside):
    for mask in coast(np.random.default_rng(2), (300, 400), 25), ring(400, 4):
        ones = np.ones(mask.shape)
        boxes = box_cut(ones, 200, mask=mask, outside=outside, aligned=aligned)
        assert_valid(boxes, ones, mask, 200, outside, aligned)
        assert boxes.weights.max() < 0.88 * mask.size / 200
        assert np.median(np.ptp(boxes.stop - boxes.start, axis=1)) < 25


def faces_between_groups(boxes, size):
    return measure((boxes.grid() + size - 1) // size).boundary


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(
    ("shape", "parts", "size", "faces"),
    [
        ((256, 256), 256, 16, 1536),
        ((256, 256), 256, 64, 512),
        ((32, 256), 32, 4, 7 * 32),
        ((96, 96), 144, 36, 192),
        ((32, 32, 32), 512, 8, 9 * 32 * 32),
        ((32, 32, 32), 512, 64, 3 * 32 * 32),
        ((4, 64, 64), 256, 16, 6 * 4 * 64),
    ],
)
def test_consecutive_equal_boxes_form_blocks(shape, parts, size, faces, aligned):
    assert faces_between_groups(box_cut(np.ones(shape), parts, aligned=aligned), size) == faces


@pytest.mark.parametrize("shape", [(16, 16), (4, 32), (8, 8, 8), (1, 1, 9)])
def test_each_box_of_a_lattice_of_powers_of_two_touches_the_next(shape):
    boxes = box_cut(np.ones(shape), np.prod(shape))
    assert (abs(np.diff(boxes.start, axis=0)).sum(axis=1) == 1).all()


@pytest.mark.parametrize("options", [{}, {"outside": 100}, {"aligned": True}])
@pytest.mark.parametrize("shape", [(240, 300), (40, 50, 45)])
def test_groups_of_consecutive_boxes_are_nearly_as_compact_as_large_boxes(shape, options):
    weights, mask = hills(shape, 1), coast(np.random.default_rng(0), shape, 12)
    boxes = box_cut(weights, 600, mask=mask, **options)
    for size in 16, 24, 40:
        large = box_cut(weights, -(-len(boxes) // size), mask=mask)
        assert faces_between_groups(boxes, size) < 1.7 * measure(large.grid()).boundary


def test_outside_cells_may_be_nan_or_masked():
    for weights in [[np.nan, 1, np.nan, 1]], np.ma.masked_equal([[9, 1, 9, 1]], 9):
        boxes = box_cut(weights, 1, outside=0.5)
        assert (boxes.slices, boxes.weights.tolist()) == (((slice(0, 1), slice(1, 4)),), [2.5])


def test_whole_weights_are_exact_and_zeros_count_equally():
    assert box_cut([[2**60 + 1, np.int64(0), 2]], 1).weights.tolist() == [2**60 + 3]
    boxes = box_cut(np.zeros((10, 20), int), 2)
    assert (boxes.stop.tolist(), boxes.weights.tolist()) == ([[10, 10], [10, 20]], [0, 0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("outside", [0.5, np.float32(0.5), np.array(0.5)])
def test_outside_is_any_real_number(outside):
    assert box_cut([[1, np.nan, 1]], 1, outside=outside).weights.tolist() == [2.5]


def test_boxes_keep_their_own_mask_and_survive_pickling():
    mask = np.array([[True, False, True]])
    boxes = box_cut([[1, 1, 1]], 1, mask=mask)
    mask[:] = True
    assert pickle.loads(pickle.dumps(boxes)).grid().tolist() == [[1, 0, 1]]


@pytest.mark.parametrize(
    ("options", "checksum"),
    [({}, 3578993203), ({"outside": 60}, 1900139066), ({"aligned": True}, 2827535034)],
)
def test_every_platform_gives_the_same_boxes(options, checksum):
    rows, cols = np.indices((150, 200))
    weights, mask = 50 + rows * cols % 97 + rows, (rows - 60) ** 2 + (cols - 90) ** 2 > 1500
    boxes = box_cut(weights, 37, mask=mask, **options)
    assert zlib.crc32(boxes.grid().astype("<i4").tobytes()) == checksum


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"parts": 3}, GridError, "3 boxes do not fit on 2 inside cells"),
        ({"parts": 0}, GridError, "parts must be at least 1"),
        ({"parts": [1, 2]}, TypeError, "parts must be an integer"),
        ({"outside": -1}, GridError, "outside is a weight.* not -1"),
        ({"outside": np.nan}, GridError, "not nan"),
        ({"outside": 10**400}, GridError, "must be finite"),
        ({"outside": "1"}, TypeError, "outside must be a number"),
        ({"aligned": "no"}, TypeError, "aligned must be True or False"),
        ({"weights": [[1, -1]]}, GridError, r"cell \(0, 1\) is -1"),
        ({"mask": [[1, 1, 1]]}, GridError, "is nan"),
        ({"mask": [[0, 0, 0]]}, GridError, "every cell is masked out"),
    ],
)
def test_bad_input(arguments, error, message):
    with pytest.raises(error, match=message):
        box_cut(**{"weights": [[1, np.nan, 1]], "parts": 2, **arguments})
