from itertools import product

import numpy as np
import pytest
from oracles import links_of, pieces_of

import gridfast
from gridfast import GridError, check, generate


def accepts(judge, *arguments):
    try:
        judge(*arguments)
    except GridError:
        return False
    return True


def test_only_the_one_board_is_accepted():
    diagonal, boards = [2, 3, 1], []
    for below in product(range(4), repeat=3):
        board = np.diag(diagonal)
        board[np.tril_indices(3, -1)] = below
        if accepts(check.fill_triangle, diagonal, board):
            boards.append(board.tolist())
    assert boards == [gridfast.fill_triangle(diagonal).tolist()]


def test_exactly_the_connected_balanced_cuts_are_accepted():
    cities = np.array([[1, 0, 1], [1, 1, 1]])
    for cells in product((1, 2), repeat=6):
        labels = np.reshape(cells, (2, 3))
        right = pieces_of(labels) == {1: 1, 2: 1} and cities[labels == 1].sum() in (2, 3)
        assert accepts(check.snake_cut, cities, labels) == right


@pytest.mark.parametrize("seed", range(40))
def test_the_snake_cut_is_always_accepted(seed):
    random = np.random.default_rng(seed)
    weights = generate.weights(
        (4, 5), density=random.random(), heaviest=1 + seed % 3 * 50, rng=seed
    )
    parts = random.integers(1, 100, random.integers(1, 21)) if seed % 2 else 1 + seed // 2
    assert accepts(check.snake_cut, weights, gridfast.snake_cut(weights, parts), parts)


SQUARE = links_of(np.array([[2, 1], [4, 3]]))


@pytest.mark.parametrize(
    ("judge", "arguments", "message"),
    [
        (check.fill_triangle, ([1, 1], [[1, 0], [1, 1]]), "repeats"),
        (check.fill_triangle, ([1, 2], [[1, 2], [2, 2]]), r"cell \(0, 1\).*above the diagonal"),
        (check.fill_triangle, ([1, 2], [[1, 0], [1, 2]]), "region 1.* has 2 cells, not 1"),
        (check.fill_triangle, ([1, 2], [[1]]), "needs 2 x 2"),
        (check.snake_cut, ([[1, 1, 0]], [[1, 2, 1]]), r"part 1 is in 2 pieces: cell \(0, 2\)"),
        (check.snake_cut, ([[1, 1]], [[1, 1]]), "part 2 of 2 has no cell"),
        (check.snake_cut, ([[1, 1, 1, 1]], [[1, 1, 1, 2]]), "part 1.* weighs 3"),
        (check.snake_cut, ([[1, 1]], [[1, 3]]), r"cell \(0, 1\) is 3"),
        (check.assemble, (SQUARE, [[1, 2], [4, 3]]), r"piece 4 at cell \(1, 0\) has piece 1"),
        (check.assemble, (SQUARE, [[2, 1], [4, 4]]), "repeats the 4"),
        (check.assemble, (SQUARE, [[2, 1]]), "4 pieces"),
    ],
)
def test_a_wrong_answer_is_explained(judge, arguments, message):
    with pytest.raises(GridError, match=message):
        judge(*arguments)


def test_a_right_jigsaw_in_either_base():
    assert accepts(check.assemble, SQUARE, [[2, 1], [4, 3]])
    assert accepts(check.assemble, links_of(np.array([[1, 0]]), 0), [[1, 0]], 0)
