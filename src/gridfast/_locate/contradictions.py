"""Explains why `locate` refused a table, in the user's own ids and the links that they wrote."""

import numpy as np

from gridfast._core.errors import GridError, counted
from gridfast._core.links import DIRECTIONS, Link, range_error, spell_link
from gridfast._core.types import Array, Grid
from gridfast._locate.link_pairs import trace

Step = tuple[int, int]
"""A row of the table and one of its sides."""

_LINKS_SHOWN = 8


class Contradictions:
    """`given` is the user's table. `table` links rows, and may hold opposites that were added."""

    def __init__(self, given: Array, ids: Array | int, table: Grid) -> None:
        self.given, self.ids, self.table = given, ids, table
        self.base = ids if isinstance(ids, int) else 0

    def unknown_id(self, entry: int) -> GridError:
        row, side = divmod(entry, 4)
        piece, target = self._id(row), int(self.given[row, side])
        link = piece, DIRECTIONS[side], target
        if isinstance(self.ids, int):
            linked = self.given[self.given != -1] - (1 - self.base)
            other_base = bool(((linked >= 0) & (linked < len(self.given))).all())
            return range_error(link, len(self.given), self.base, fits_other_base=other_base)
        remedy = "; write -1 for no neighbour" if target <= 0 else ""
        return GridError(
            f"{spell_link(link)}, but no piece has that id{remedy}", pieces=(piece,), links=(link,)
        )

    def bad_link(self, entry: int) -> GridError:
        """A link that could not be given its opposite."""
        # An id out of range comes first, since the wrong base makes every other link look wrong.
        unknown = (self.table != -1) & ((self.table - self.base).view("u4") >= len(self.table))
        if unknown.any():
            return self.unknown_id(int(unknown.argmax()))
        row, side = divmod(entry, 4)
        target = self._beyond((row, side))
        link = self._written((row, side))
        if target == row:
            return _error(f"{spell_link(link)}, the piece itself", [link])
        rival, other = self._beyond((target, side ^ 1)), self._written((target, side ^ 1))
        return _error(
            f"pieces {self._id(rival)} and {self._id(row)} both claim the {DIRECTIONS[side ^ 1]} "
            f"side of piece {self._id(target)}: {spell_link(other)}, but {spell_link(link)}",
            [other, link],
        )

    def open_loop(self, near: int) -> GridError:
        """The nearest loop to a piece that does not come back to the cell where it began."""
        entry, way_back = self._trace(near, -1)
        closing = divmod(entry, 4)
        out, back = (self._path(end, way_back) for end in (closing[0], self._beyond(closing)))
        while out and back and out[-1] == back[-1]:
            del out[-1], back[-1]
        outwards = [(self._beyond(step), step[1] ^ 1) for step in reversed(out)]
        loop = [*outwards, closing, *back]
        south, east = (sum((s == on) - (s == on - 1) for _, s in loop) for on in (1, 3))
        gaps = [
            f"{counted(abs(gap), unit)} {DIRECTIONS[axis + (gap > 0)]}"
            for gap, unit, axis in ((south, "row", 0), (east, "column", 2))
            if gap
        ]
        links = list(map(self._written, loop))
        return _error(
            f"a loop of {counted(len(loop), 'link')} does not close: it puts piece "
            f"{self._id(loop[0][0])} {' and '.join(gaps)} of itself; {_listed(links)}",
            links,
        )

    def shared_cell(self, one: int, other: int) -> GridError:
        links = list(map(self._written, self._path(one, self._trace(other, one)[1])))
        first, second = self._id(one), self._id(other)
        return _error(
            f"pieces {first} and {second} fall in the same cell, by a chain of "
            f"{counted(len(links), 'link')}: {_listed(links)}",
            links,
            (first, second),
        )

    def _id(self, row: int) -> int:
        return row + self.ids if isinstance(self.ids, int) else int(self.ids[row])

    def _beyond(self, step: Step) -> int:
        return int(self.table[step]) - self.base

    def _written(self, step: Step) -> Link:
        """The user's link behind a step: the step itself, or else its opposite."""
        row, side = step if self.given[step] != -1 else (self._beyond(step), step[1] ^ 1)
        return self._id(row), DIRECTIONS[side], int(self.given[row, side])

    def _trace(self, start: int, goal: int) -> tuple[int, Array]:
        count = len(self.table)
        way_back = np.full(count, -1, np.int8)
        cells, queue = np.zeros(count, np.uint64), np.empty(count, np.uint32)
        return trace(self.table, self.base, start, goal, way_back, cells, queue), way_back

    def _path(self, row: int, way_back: Array) -> list[Step]:
        steps = []
        while (side := int(way_back[row])) >= 0:
            steps.append((row, side))
            row = self._beyond((row, side))
        return steps


def _listed(links: list[Link]) -> str:
    shown = ", ".join(map(spell_link, links[:_LINKS_SHOWN]))
    hidden = len(links) - _LINKS_SHOWN
    return f"{shown}, and {hidden:,} more" if hidden > 0 else shown


def _error(message: str, links: list[Link], first: tuple[int, ...] = ()) -> GridError:
    pieces = dict.fromkeys([*first, *(piece for link in links for piece in link[::2])])
    return GridError(message, pieces=tuple(pieces), links=tuple(links))
