"""Where `locate` put each piece."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gridfast._core.arrays import INT32, INT64
from gridfast._core.errors import MAX_CELLS, GridError, by, check_cell_count
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Grid


@dataclass(frozen=True, eq=False)
class Placement:
    """The place of each piece, in the order of the link table.

    Attributes
    ----------
    row, col : ndarray of int32
        The piece's cell. Each group's least row and least column are 0.
    group : ndarray of int32
        Its group of linked pieces. Groups count from 1, in order of their first piece.
    """

    __module__ = "gridfast"

    row: Grid
    col: Grid
    group: Grid
    # Each piece's id, or the id of the first if they count up from it.
    _ids: Array | int = field(default=1, repr=False)

    def grid(self, group: int = 1) -> Array:
        """One group's ids at their places, with -1 in the holes.

        The result is int32, or int64 if one of the table's ids needs it. A group whose bounding
        box has more than 2^31 - 1 cells raises `GridError`.
        """
        group = as_int(group, "group")
        order, starts = self._by_group
        if not 0 < group < len(starts):
            raise GridError(f"there is no group {group}: groups run from 1 to {len(starts) - 1}")
        members = order[starts[group - 1] : starts[group]]
        rows, cols = self.row[members], self.col[members]
        shape = int(rows.max()) + 1, int(cols.max()) + 1
        check_cell_count(shape[0] * shape[1], f"group {group}, as a grid of {by(shape)},")
        grid = np.full(shape, -1, self._id_type)
        grid[rows, cols] = members + self._ids if isinstance(self._ids, int) else self._ids[members]
        return grid

    @cached_property
    def _by_group(self) -> tuple[Array, Array]:
        """Kept, so that asking for every group's grid takes linear time in all."""
        return np.argsort(self.group, kind="stable"), np.cumsum(np.bincount(self.group))

    @cached_property
    def _id_type(self) -> np.dtype[np.int32] | np.dtype[np.int64]:
        return INT32 if np.max(self._ids) <= MAX_CELLS else INT64
