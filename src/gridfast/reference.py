"""The three exact kernels in plain Python on lists.

They are the oracle for the tests and the baseline for timings; the library never falls back on
them. They refuse the same bad values as the compiled kernels, with shorter messages.
"""

from collections.abc import Sequence
from itertools import accumulate

from gridfast._core.errors import GridError
from gridfast._core.links import DIRECTIONS
from gridfast._core.scalars import as_base, as_parts

__all__ = ["assemble", "fill_triangle", "snake_cut"]


def fill_triangle(diagonal: Sequence[int]) -> list[list[int]]:
    """Grow each region from the diagonal: left where that cell is free, otherwise down."""
    side = len(diagonal)
    if not side or sorted(diagonal) != list(range(1, side + 1)):
        raise GridError(f"diagonal must be a permutation of 1..{side or 'n'}")
    board = [[0] * side for _ in range(side)]
    for start, value in enumerate(diagonal):
        r = c = start
        row = board[r]
        row[c] = value
        for _ in range(value - 1):
            if c and not row[c - 1]:
                c -= 1
            else:
                r += 1
                row = board[r]
            row[c] = value
    return board


def snake_cut(weights: Sequence[Sequence[int]], parts: int | Sequence[int] = 2) -> list[list[int]]:
    """Walk the snake, and start a new part whenever the running weight reaches a target."""
    cols = len(weights[0]) if weights else 0
    for r, row in enumerate(weights):
        if len(row) != cols:
            raise GridError(f"weights is ragged: row {r} has length {len(row)}, not {cols}")
        if row and not 0 <= min(row) <= max(row) < 2**31:
            raise GridError(f"weights: row {r} holds a weight outside 0..2^31 - 1")
    cells_left = len(weights) * cols
    count, shares = as_parts(parts, cells_left)
    share_sums = list(accumulate(shares or [1] * count))
    total = sum(map(sum, weights))
    targets = [-(-total * share // share_sums[-1]) for share in share_sums]

    labels = []
    part, running = 1, 0
    for r, row in enumerate(weights):
        line = []
        for weight in reversed(row) if r % 2 else row:
            line.append(part)
            running += weight
            cells_left -= 1
            if part < count and (running >= targets[part - 1] or cells_left == count - part):
                part += 1
        labels.append(line[::-1] if r % 2 else line)
    return labels


def assemble(links: Sequence[Sequence[int]], *, base: int = 1) -> list[list[int]]:
    """Walk the top row from the corner, then take each row from the south links of the last."""
    base = as_base(base)
    count = len(links)
    corner = next((i for i, link in enumerate(links) if link[0] == link[2] == -1), None)
    if corner is None:
        raise GridError("no piece has -1 for both its north and west links")
    row = [corner + base]
    while len(row) < count and 0 <= (east := links[row[-1] - base][3]) - base < count:
        row.append(east)

    grid: list[list[int]] = []
    edge = above = [-1] * len(row)
    while row != edge:
        below = []
        for piece, up, left, right in zip(row, above, [-1, *row[:-1]], [*row[1:], -1], strict=True):
            if not 0 <= piece - base < count:
                raise GridError(f"the south link of piece {up} is {piece}, which is not a piece")
            north, south, west, east = links[piece - base]
            if north != up or west != left or east != right:
                side = DIRECTIONS[0 if north != up else 2 if west != left else 3]
                raise GridError(f"the {side} link of piece {piece} disagrees with the other links")
            below.append(south)
        grid.append(row)
        above, row = row, below
    if len(grid) * len(edge) != count:
        raise GridError(f"only {len(grid) * len(edge)} of the {count} pieces are joined")
    return grid
