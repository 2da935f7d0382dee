"""The library's exception and warning, and the size limit that every job shares."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_CELLS = 2**31 - 1


class GridError(ValueError):
    """A bad value or shape. The message says what is wrong and where.

    Attributes
    ----------
    argument : str or None
        The name of the argument at fault, where the error names one.
    index : tuple of int or None
        The position of the bad entry in it, so that ``array[error.index]`` is the bad value.
    item : int or None
        The batch item at fault, where the input was a batch.
    pieces : tuple of int or str
        For an error in a link table, the ids of the pieces involved.
    links : tuple of (int, str, int)
        For an error in a link table, the links at odds, as (piece, direction, neighbour).
    """

    __module__ = "gridfast"
    # Errors pickled by 0.1.0 lack these two.
    argument: str | None = None
    index: tuple[int, ...] | None = None

    def __init__(
        self,
        message: str,
        *,
        argument: str | None = None,
        index: tuple[int, ...] | None = None,
        item: int | None = None,
        pieces: tuple[Any, ...] = (),
        links: tuple[tuple[Any, str, Any], ...] = (),
    ) -> None:
        super().__init__(message)
        self.argument = argument
        self.index = index
        self.item = item
        self.pieces = pieces
        self.links = links


class BalanceWarning(UserWarning):
    """A result is valid but misses its target weights or sizes."""

    __module__ = "gridfast"


def in_item(error: GridError, item: int | None) -> GridError:
    """The error, placed in a batch item. None stands for an input that is not a batch."""
    if item is not None:
        error.args = (f"batch item {item}: {error}",)
        error.item = item
    return error


def entry_of(error: GridError, cols: int) -> int | None:
    """The flat position of the entry at fault, in a list or in a table of `cols` columns."""
    if error.index is None:
        return None
    return error.index[-1] + (cols * error.index[0] if len(error.index) == 2 else 0)


def check_cell_count(cells: int, what: str) -> None:
    """Refuse a grid past the limit. Call this before allocating anything for it."""
    if cells > MAX_CELLS:
        raise GridError(f"{what} needs {cells:,} cells; one grid holds at most {MAX_CELLS:,}")


def by(shape: tuple[int, ...]) -> str:
    """A shape as messages write it: 3 x 4."""
    return " x ".join(map(str, shape))


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 row, 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
