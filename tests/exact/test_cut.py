from itertools import product

import numpy as np
import pytest
from oracles import pieces_of

from gridfast import GridError, generate, reference, snake_cut

pytestmark = pytest.mark.usefixtures("code_path")


def test_known_cuts():
    assert snake_cut([[0, 0, 0], [1, 0, 1], [0, 0, 0]]).tolist() == [[1] * 3, [2, 2, 1], [2] * 3]
    assert snake_cut([[1, 1, 1], [0, 0, 0], [0, 0, 0]]).tolist() == [[1, 1, 2], [2] * 3, [2] * 3]
    assert snake_cut([[0, 0, 0, 9]], 3).tolist() == [[1, 1, 2, 3]]
    assert snake_cut([[0, 0, 0, 0]], 3).tolist() == [[1, 2, 3, 3]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 2), (2, 3), (3, 3), (2, 5), (5, 2)])
def test_every_small_grid_of_cities(shape):
    cells = shape[0] * shape[1]
    grids = np.array(list(product((0, 1), repeat=cells))).reshape(-1, *shape)
    for parts in {1, min(2, cells), min(3, cells), cells}:
        expected = [reference.snake_cut(grid, parts) for grid in grids.tolist()]
        for dtype in (bool, np.int32, np.int64):
            assert snake_cut(grids.astype(dtype), parts).tolist() == expected


@pytest.mark.parametrize("seed", range(150))
def test_random_shapes_weights_and_shares(seed):
    random = np.random.default_rng(seed)
    sides = [1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 65, 130]
    shape = [random.choice(sides, 2), (1, 9001), (9001, 1), (600, 5)][max(seed % 12 - 8, 0)]
    heaviest = random.choice([1, 5, 2**31 - 1])
    weights = generate.weights(
        shape, density=random.choice([0.01, 0.3, 1]), heaviest=heaviest, rng=seed
    )
    count = int(random.integers(1, min(weights.size, random.choice([4, 50, 5000])) + 1))
    largest_share = [None, 5, 2**31, 2**62 // count][seed % 4]
    parts = random.integers(1, largest_share, count).tolist() if largest_share else count
    expected = reference.snake_cut(weights.tolist(), parts)
    for dtype in [np.int32, np.int64] + [bool] * int(heaviest == 1):
        memory = np.full(weights.size + 16, -7, np.int32)
        out = memory[1 + seed % 8 :][: weights.size].reshape(weights.shape)
        assert snake_cut(weights.astype(dtype), parts, out=out).tolist() == expected
        assert np.count_nonzero(memory == -7) == 16


def test_the_heaviest_weights_do_not_overflow():
    labels = snake_cut(np.full((300, 300), 2**31 - 1, np.int32), [2**61, 2**62 + 1])
    assert np.bincount(labels.ravel()).tolist() == [0, 30_000, 60_000]


def test_parts_are_connected_and_differ_by_one_city_at_most():
    weights = generate.weights((61, 47), rng=1)
    labels = snake_cut(weights, 23)
    assert pieces_of(labels) == dict.fromkeys(range(1, 24), 1)
    assert np.ptp(np.bincount(labels.ravel(), weights.ravel())[1:]) <= 1


def test_a_true_that_is_not_one_weighs_one():
    raw = np.random.default_rng(0).choice(np.array([0, 1, 2, 255], np.uint8), (40, 70))
    assert np.array_equal(snake_cut(raw.view(bool), 7), snake_cut(raw != 0, 7))


@pytest.mark.parametrize(("dtype", "bad"), [(np.int32, -1), (np.int64, -1), (np.int64, 2**31)])
def test_a_bad_weight_is_named_wherever_it_is(dtype, bad):
    for cell in np.ndindex(3, 37):
        weights = np.ones((3, 37), dtype)
        weights[cell] = bad
        with pytest.raises(GridError, match=rf"cell \({cell[0]}, {cell[1]}\) is {bad}"):
            snake_cut(weights)


@pytest.mark.parametrize(
    ("parts", "error", "message"),
    [
        (5, GridError, "5 parts do not fit in 4 cells"),
        (0, GridError, "at least 1"),
        ([], GridError, "empty"),
        ([1, 0], GridError, "share of part 2"),
        ([1, 0.5], GridError, "not a whole number"),
        ([2**63, 1], GridError, "scale them down"),
        (2.0, TypeError, "integer"),
        (True, TypeError, "integer"),
        ("2", TypeError, "integer"),
    ],
)
def test_bad_parts(parts, error, message):
    with pytest.raises(error, match=message):
        snake_cut([[1, 1], [1, 1]], parts)


@pytest.mark.parametrize("offset", [0, 3])
def test_a_result_too_large_for_the_cache(offset, code_path):
    weights = np.ones((2051, 2049), bool)
    memory = np.full(weights.size + 8, -5, np.int32)
    out = memory[offset : offset + weights.size].reshape(weights.shape)
    snake = snake_cut(weights, 7, out=out).copy()
    snake[1::2] = snake[1::2, ::-1]
    assert np.array_equal(snake.ravel(), np.arange(weights.size) * 7 // weights.size + 1)
    assert np.count_nonzero(memory == -5) == 8
