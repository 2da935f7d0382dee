from itertools import permutations

import numpy as np
import pytest
from oracles import pieces_of

from gridfast import GridError, fill_triangle, generate, reference

pytestmark = pytest.mark.usefixtures("code_path")


def test_known_boards():
    assert fill_triangle([3, 1, 4, 2]).tolist() == [
        [3, 0, 0, 0],
        [3, 1, 0, 0],
        [3, 4, 4, 0],
        [4, 4, 2, 2],
    ]
    assert fill_triangle([3, 2, 1]).tolist() == [[3, 0, 0], [3, 2, 0], [3, 2, 1]]


@pytest.mark.parametrize("n", range(1, 8))
def test_every_permutation_equals_the_reference(n):
    diagonals = list(permutations(range(1, n + 1)))
    assert fill_triangle(diagonals).tolist() == [reference.fill_triangle(d) for d in diagonals]


@pytest.mark.parametrize("n", [*range(8, 70), 127, 128, 129, 300])
def test_every_length_order_and_alignment(n):
    ascending = np.arange(1, n + 1)
    for shift, diagonal in enumerate([generate.diagonal(n, rng=n), ascending, ascending[::-1]]):
        memory = np.full(n * n + 16, -7, np.int32)
        start = 1 + (n + 3 * shift) % 8
        out = memory[start : start + n * n].reshape(n, n)
        assert fill_triangle(diagonal, out=out) is out
        assert out.tolist() == reference.fill_triangle(diagonal.tolist())
        assert np.count_nonzero(memory == -7) == 16


def test_regions_are_connected_and_have_their_size():
    board = fill_triangle(generate.diagonal(90, rng=1))
    assert pieces_of(board) == dict.fromkeys(range(1, 91), 1)
    assert np.bincount(board.ravel())[1:].tolist() == list(range(1, 91))
    assert (board.dtype, board.flags.c_contiguous) == (np.int32, True)


@pytest.mark.parametrize(
    ("diagonal", "message"),
    [
        ([1, 2, 2], "entries 1 and 2 are both 2"),
        ([0, 1, 2], "entry 0 is 0"),
        ([1, 4, 2], r"entry 1 is 4, but it must be a permutation of 1\.\.3"),
        ([-(2**31)], "entry 0 is -2147483648"),
    ],
)
def test_what_is_no_permutation_is_refused(diagonal, message):
    with pytest.raises(GridError, match=message):
        fill_triangle(diagonal)
    with pytest.raises(GridError):
        reference.fill_triangle(diagonal)


@pytest.mark.parametrize("n", range(8, 18))
def test_many_tiny_boards(n):
    diagonals = np.random.default_rng(n).permuted(np.tile(np.arange(1, n + 1), (200, 1)), axis=1)
    expected = [reference.fill_triangle(diagonal) for diagonal in diagonals.tolist()]
    assert fill_triangle(diagonals).tolist() == expected
    diagonal = diagonals[0].astype(np.int32)
    for value in (0, -1, n + 1, diagonal[0], diagonal[3] + 32, diagonal[3] + 256):
        diagonal_with_value = np.where(np.arange(n) == 3, np.int32(value), diagonal)
        with pytest.raises(GridError, match="permutation"):
            fill_triangle(diagonal_with_value)
