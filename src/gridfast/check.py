"""Judge anyone's answer by the rules of the problem, not by comparing it with gridfast's.

Each function returns None for a right answer, and raises `GridError` saying why another is wrong.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import (
    Form,
    admit,
    check_same_shape,
    diagonal_form,
    first_index,
    integers,
    links_form,
    neighbours_of,
)
from gridfast._core.errors import GridError, by, counted
from gridfast._core.links import DIRECTIONS
from gridfast._core.scalars import as_base, as_parts
from gridfast._core.types import Grid, Parts
from gridfast._core.workers import chunks
from gridfast._exact import cut
from gridfast._inspect.measure import first_cells_of_pieces, measure
from gridfast._inspect.measurement import Measurement
from gridfast._space.places import aligned

__all__ = ["assemble", "fill_triangle", "snake_cut"]

_DIAGONAL = diagonal_form()
_LINKS = links_form()
_BOARD, _WEIGHTS, _LABELS, _GRID = map(Form, ("board", "weights", "labels", "grid"))


def fill_triangle(diagonal: ArrayLike, board: ArrayLike) -> None:
    """Check that `board` holds `diagonal`, zeros above it, and v connected cells of each v."""
    values = integers(admit(diagonal, _DIAGONAL), _DIAGONAL)
    side = len(values)
    _check_each_once(values, 1, _DIAGONAL)
    cells = integers(admit(board, _BOARD), _BOARD)
    if cells.shape != (side, side):
        raise GridError(f"board is {by(cells.shape)}, but the diagonal needs {side} x {side}")
    if (wrong := cells.diagonal() != values).any():
        (i,) = first_index(wrong)
        raise _BOARD.error((i, i), f"is {cells[i, i]}, but the diagonal has {values[i]} there")
    lower = np.tri(side, dtype=bool)
    if (wrong := ~lower & (cells != 0)).any():
        index = first_index(wrong)
        raise _BOARD.error(index, f"is {cells[index]}, but cells above the diagonal must be 0")
    _check_range(np.where(lower, cells, 1), 1, side, _BOARD)
    found = measure(cells)
    _check_connected(found, cells, "region")
    if (wrong := found.cells != found.labels).any():
        (i,) = first_index(wrong)
        raise GridError(
            f"{_name(found, i, cells, 'region')} has {counted(found.cells[i], 'cell')}, not {i + 1}"
        )


def snake_cut(weights: ArrayLike, labels: ArrayLike, parts: Parts = 2) -> None:
    """Check that `labels` cut the grid into connected, non-empty, balanced parts, of any shape.

    Each part must miss its target by less than the heaviest cell's weight; with weights of 0 and 1
    and equal shares, the parts then differ by at most one. Where shares are so small that the
    snake cut itself misses by more, an answer may miss by as much.
    """
    values = integers(admit(weights, _WEIGHTS), _WEIGHTS, bools=True)
    _check_range(values, 0, 2**31 - 1, _WEIGHTS)
    count, shares = as_parts(parts, values.size)
    shares = shares or [1] * count
    cells = integers(admit(aligned(labels, "labels", weights, "weights"), _LABELS), _LABELS)
    check_same_shape(cells, "labels", values, "weights")
    _check_range(cells, 1, count, _LABELS)
    found = measure(cells, values)
    if len(found.labels) < count:
        empty = np.setdiff1d(np.arange(1, count + 1), found.labels)[0]
        raise GridError(f"part {empty} of {count} has no cell")
    _check_connected(found, cells, "part")

    part, miss, target = _worst_miss(found, shares)
    heaviest = max(int(values.max()), 1)
    if miss < heaviest:
        return
    if miss > _worst_miss(measure(cut.snake_cut(values, shares), values), shares)[1]:
        raise GridError(
            f"{_name(found, part, cells, 'part')} weighs {found.weights[part]:,}, but "
            f"must be less than {heaviest:,} (the heaviest cell) away from {float(target):,.12g}"
        )


def assemble(links: ArrayLike, grid: ArrayLike, base: int = 1) -> None:
    """Check that `grid` holds each piece once, beside exactly the neighbours that `links` give."""
    table = integers(admit(links, _LINKS), _LINKS)
    base = as_base(base)
    cells = integers(admit(grid, _GRID), _GRID)
    if cells.size != len(table):
        raise GridError(f"grid is {by(cells.shape)}, but links has {counted(len(table), 'piece')}")
    _check_each_once(cells, base, _GRID)
    listed = np.empty((*cells.shape, 4), np.int32)
    for chunk in chunks(cells.size):
        listed.reshape(-1, 4)[chunk] = table.take(cells.ravel()[chunk] - base, axis=0)
    for side, beside in enumerate(neighbours_of(cells)):
        if (wrong := listed[..., side] != beside).any():
            index = first_index(wrong)
            piece, direction = int(cells[index]), DIRECTIONS[side]
            link, there = int(listed[index][side]), int(beside[index])
            raise GridError(
                f"grid: piece {piece} at cell {index} has "
                f"{'the edge' if there == -1 else f'piece {there}'} to its {direction}, "
                f"but its {direction} link is {link}",
                argument="grid",
                index=index,
                pieces=(piece,),
                links=((piece, direction, link),),
            )


def _check_range(values: Grid, least: int, most: int, form: Form) -> None:
    if values.min() < least or values.max() > most:
        index = first_index((values < least) | (values > most))
        raise form.error(index, f"is {values[index]}, but must lie in {least}..{most}")


def _check_each_once(values: Grid, least: int, form: Form) -> None:
    _check_range(values, least, least + values.size - 1, form)
    counts = np.zeros(least + values.size, np.intp)
    for chunk in chunks(values.size):
        np.add.at(counts, values.ravel()[chunk], 1)
    if counts.max() > 1:
        value = counts.argmax()
        first, second = (tuple(index) for index in np.argwhere(values == value)[:2].tolist())
        raise form.error(second, f"repeats the {value} of {form.place(first)}")


def _check_connected(found: Measurement, cells: Grid, noun: str) -> None:
    if (broken := found.pieces > 1).any():
        (i,) = first_index(broken)
        first, second = _piece_starts(cells, found.labels[i])
        raise GridError(
            f"{noun} {found.labels[i]} is in {found.pieces[i]:,} pieces: "
            f"cell {second} is not connected to cell {first}"
        )


def _name(found: Measurement, i: int, cells: Grid, noun: str) -> str:
    label = found.labels[i]
    return f"{noun} {label}, which starts at cell {_piece_starts(cells, label)[0]},"


def _piece_starts(cells: Grid, label: int) -> list[tuple[int, int]]:
    """The first cells of a region's first two pieces."""
    starts = first_cells_of_pieces(cells == label)[:2].tolist()
    return [divmod(start, cells.shape[1]) for start in starts]


def _worst_miss(found: Measurement, shares: list[int]) -> tuple[int, Fraction, Fraction]:
    """The part furthest from its target, by how much, and that target, in exact arithmetic."""
    weights = found.weights.tolist()
    total, whole = sum(weights), sum(shares)
    misses = [abs(w * whole - total * s) for w, s in zip(weights, shares, strict=True)]
    part = misses.index(max(misses))
    return part, Fraction(misses[part], whole), Fraction(total * shares[part], whole)
