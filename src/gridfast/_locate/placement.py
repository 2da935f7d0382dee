"""Where `locate` put each piece."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gridfast._core.arrays import INT32, INT64
from gridfast._core.errors import MAX_CELLS, GridError, by, check_cell_count
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Grid
from gridfast._core.workers import chunks
from gridfast._locate.kernel import sort_by_group


def _no_links() -> Grid:
    return np.empty((0, 2), INT32)


@dataclass(frozen=True, eq=False)
class Placement:
    """The place of each piece, in the order of the link table.

    Attributes
    ----------
    row, col : ndarray of int32
        The piece's cell. Each group's least row and least column are 0.
    group : ndarray of int32
        Its group of linked pieces. Groups count from 1, in order of their first piece.
    dropped : ndarray of int32, shape (k, 2)
        The row and side (0 to 3: north, south, west, east) in the link table of each link that
        ``conflicts="drop"`` left out, in order.
    """

    __module__ = "gridfast"

    row: Grid
    col: Grid
    group: Grid
    # Each piece's id, or the id of the first if they count up from it.
    _ids: Array | int = field(default=1, repr=False)
    dropped: Grid = field(default_factory=_no_links, kw_only=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Placements pickled by 0.1.0 have no `dropped`.
        self.__dict__.update({"dropped": _no_links()} | state)

    def grid(self, group: int = 1) -> Array:
        """One group's ids at their places, with -1 in the holes, or "" among names.

        Numbers are int32, or int64 if one of the table's ids needs it. It covers the group's
        whole bounding box, and one of more than 2^31 - 1 cells raises `GridError`.
        """
        group = as_int(group, "group")
        order, starts = self._by_group
        if not 0 < group < len(starts):
            raise GridError(f"there is no group {group}: groups run from 1 to {len(starts) - 1}")
        everyone = order[starts[group - 1] : starts[group]]
        members = [everyone[chunk] for chunk in chunks(len(everyone))]
        rows, cols = (1 + max(int(a[m].max()) for m in members) for a in (self.row, self.col))
        check_cell_count(rows * cols, f"group {group}, as a grid of {by((rows, cols))},")
        grid = np.empty((rows, cols), self._id_type)
        for chunk in chunks(grid.size):
            grid.ravel()[chunk] = -1 if grid.dtype.kind == "i" else ""
        for some in members:
            grid[self.row[some], self.col[some]] = ids_at(self._ids, some)
        return grid

    @cached_property
    def _by_group(self) -> tuple[Grid, Grid]:
        """Kept, so that asking for every group's grid takes linear time in all."""
        group = np.ascontiguousarray(self.group, INT32)
        order, starts = np.empty_like(group), np.zeros(int(group.max()) + 2, INT32)
        sort_by_group(group, order, starts)
        return order, starts[1:]

    @cached_property
    def _id_type(self) -> np.dtype[Any]:
        if not isinstance(self._ids, int) and self._ids.dtype.kind not in "iu":
            return self._ids.dtype
        return INT32 if np.max(self._ids) <= MAX_CELLS else INT64


def ids_at(ids: Array | int, rows: Array) -> Array:
    """The ids of some rows, given each row's id or that of the first."""
    return rows + ids if isinstance(ids, int) else ids[rows]
