import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from region_checks import (
    assert_connected_regions,
    assert_interruptible,
    awkward_masks,
    boundary,
    coast,
    comb,
    connected_labellings,
    is_balanced,
    largest_piece,
    plus,
    random_mask,
)
from scipy import ndimage

from gridfast import BalanceWarning, partition

MASKS = awkward_masks()


def checked(weights, parts, *, mask=None, tolerance=0.01, wrap=False):
    """The labels and whether they are balanced, having checked all that holds either way."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", BalanceWarning)
        labels = partition(weights, parts, mask=mask, tolerance=tolerance, wrap=wrap)
    assert_connected_regions(labels, parts if np.ndim(parts) == 0 else len(parts), wrap)
    assert ((labels > 0) == (True if mask is None else mask)).all()
    balanced = is_balanced(labels, weights, parts, tolerance)
    assert len(caught) == (not balanced)
    return labels, balanced


def balanced(*args, **options):
    labels, is_within = checked(*args, **options)
    assert is_within
    return labels


def random_weights(rng, shape):
    makers = [
        lambda: np.ones(shape, int),
        lambda: np.zeros(shape),
        lambda: rng.integers(0, 100, shape),
        lambda: rng.random(shape) < 0.05,
        lambda: rng.pareto(1, shape),
        lambda: rng.integers(0, 2**62 // np.prod(shape), shape),
        lambda: rng.random(shape) * 1e-310,
        lambda: rng.random(shape) * 1e300,
    ]
    return makers[rng.integers(len(makers))]()


def test_small_weighted_rectangles_are_always_balanced():
    rng = np.random.default_rng(1)
    for _ in range(500):
        shape = rng.integers(1, 25, 2)
        parts = rng.integers(1, min(shape.prod(), 12) + 1)
        balanced(random_weights(rng, shape), parts, tolerance=rng.choice([0, 0.01, 0.1]))


def test_any_mask_and_shares_give_connected_parts_and_a_truthful_warning():
    rng = np.random.default_rng(2)
    for _ in range(120):
        mask = largest_piece(random_mask(rng, rng.integers(1, 30, 2), rng.uniform(0.6, 1)))
        count = rng.integers(1, min(mask.sum(), 20) + 1)
        parts = [count, rng.integers(1, 5, count), 10 ** rng.integers(0, 12, count)]
        weights = random_weights(rng, mask.shape)
        checked(weights, parts[rng.integers(3)], mask=mask, wrap=rng.random() < 0.3)


def test_tiny_grids_against_brute_force():
    rng = np.random.default_rng(3)
    found = least = 0
    for _ in range(60):
        mask = largest_piece(random_mask(rng, (3, 3), 0.85))
        weights, parts = rng.integers(1, 4, mask.shape), min(mask.sum(), rng.integers(2, 4))
        answers = [
            labels
            for labels in connected_labellings(mask, parts)
            if is_balanced(labels, weights, parts)
        ]
        labels, is_within = checked(weights, parts, mask=mask)
        assert is_within == bool(answers)
        if answers:
            found += boundary(labels)
            least += min(map(boundary, answers))
    assert found <= 1.1 * least


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize("parts", [2, 7, 40])
def test_awkward_masks_are_balanced(name, parts):
    balanced(np.ones(MASKS[name].shape), parts, mask=MASKS[name])


def test_a_comb_with_teeth_one_cell_wide_is_balanced():
    balanced(np.ones((200, 200)), 7, mask=comb(200, 1, 2))


@pytest.mark.parametrize("tolerance", [0, 0.001, 0.01, 1])
def test_tolerance(tolerance):
    rng = np.random.default_rng(4)
    mask = coast(rng, (300, 300), 8)
    balanced(rng.random(mask.shape), 23, mask=mask, tolerance=tolerance)


def test_shares_go_to_the_parts_in_their_order():
    labels = balanced(np.ones((60, 100)), [1, 30, 4, 25], tolerance=0)
    assert abs(np.bincount(labels.ravel())[1:] - [100, 3000, 400, 2500]).max() <= 1


@pytest.mark.parametrize("parts", [4, 16, 97])
def test_a_square_is_cut_nearly_as_well_as_by_a_lattice(parts):
    lattice = 2 * 240 * (np.sqrt(parts) - 1)
    assert boundary(balanced(np.ones((240, 240)), parts)) <= 1.15 * lattice


def test_the_cut_finds_a_strait():
    mask = np.ones((200, 101), bool)
    mask[:, 50] = False
    mask[30:33, 50] = True
    assert boundary(balanced(np.ones(mask.shape), 2, mask=mask)) == 3


@pytest.mark.parametrize("side", [1, 3, 20])
def test_all_the_weight_in_one_corner(side):
    weights = np.zeros((300, 300), int)
    weights[:side, :side] = 5
    balanced(weights, 50)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (2, 700), (30, 30)])
def test_thin_grids_and_a_part_for_each_cell(shape):
    cells = shape[0] * shape[1]
    for parts in {1, min(cells, 13), cells}:
        balanced(np.ones(shape), parts)


def test_zero_weights_count_cells():
    assert np.bincount(partition(np.zeros((10, 10)), 4, tolerance=0).ravel())[1:].min() >= 24


def test_wrap_joins_the_edges():
    mask = np.ones((20, 61), bool)
    mask[:, 20] = False
    labels = balanced(np.ones(mask.shape), 2, mask=mask, wrap=True)
    assert labels[0, 19] != labels[0, 21]
    assert (labels[:, 0] == labels[:, -1]).all()


def test_an_impossible_balance_is_reported_with_the_figure_reached():
    with pytest.warns(BalanceWarning, match=r"2 of 2 parts.* 51\.22% .* target of 20\.5") as caught:
        labels = partition(np.ones((21, 21)), 2, mask=plus(10))
    assert caught[0].filename == __file__
    assert_connected_regions(labels, 2)


def test_results_are_the_same_on_every_platform():
    rows, cols = np.indices((211, 307))
    mask = ((rows * rows + 3 * cols) // 40 % 11 > 0) | (cols % 50 < 4)
    weights = (rows * 7 + cols * cols) % 101 / 7
    labels = partition(weights, [1, 2, 3] * 9, mask=largest_piece(mask), wrap=True)
    assert zlib.crc32(labels.astype("<i4").tobytes()) == 3265148025


def test_threads_do_not_disturb_each_other():
    weights = np.random.default_rng(5).random((200, 200))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(partition, [weights] * 8, [30] * 8))
    assert all((labels == results[0]).all() for labels in results)


def test_ctrl_c_reaches_the_kernel():
    weights = np.random.default_rng(0).random((2000, 2000))
    assert_interruptible(lambda: partition(weights, 100_000), "bisect")


@pytest.mark.parametrize(("city", "parts"), [(2000, 8), (10**4, 4), (10**9, 30), (2500.5, 6)])
def test_a_cell_that_outweighs_a_part_leaves_the_others_equal(city, parts):
    weights = np.ones((100, 100))
    weights[50, 50] = city
    labels = partition(weights, parts)
    loads = np.sort(ndimage.sum_labels(weights, labels, range(1, parts + 1)))
    assert loads[:-1] == pytest.approx(9999 / (parts - 1), rel=0.03)


def test_a_few_heavy_cells_do_not_loosen_the_balance():
    weights = np.random.default_rng(0).pareto(1.5, (300, 300))
    assert 0.1 < weights.max() / (weights.sum() / 16) < 1
    loads = ndimage.sum_labels(weights, partition(weights, 16), range(1, 17))
    assert loads == pytest.approx(weights.sum() / 16, rel=0.03)
