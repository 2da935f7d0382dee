"""Explains why `locate` refused a table, in the user's own ids and the links that they wrote."""

from enum import Enum, auto
from types import SimpleNamespace
from typing import Any

import numpy as np

from gridfast._core.errors import GridError, counted
from gridfast._core.links import DIRECTIONS, Link, range_error, spell_link
from gridfast._core.remedies import option
from gridfast._core.types import Array, Grid
from gridfast._locate import kernel
from gridfast._locate.placement import ids_at

_LINKS_SHOWN = 8
_SECTION = 1 << 16


class Reason(Enum):
    UNKNOWN_PIECE = auto()
    OWN_NEIGHBOUR = auto()
    CONTESTED_SIDE = auto()
    OPEN_LOOP = auto()
    SHARED_CELL = auto()


class Fault(SimpleNamespace):
    """The struct of faults.pxd, which says what each field holds."""

    reason: Reason
    piece: int
    side: int
    other: int


class Explainer:
    """`source` is the user's table, `given` that as numbers, and `translated` as indices.

    The last has opposites added.
    `ids` is each piece's id, or the base. An entry is 4 x row + side, and a path an array of them.
    A path may hold every piece, so it is handled in sections, between which Ctrl-C gets through.
    """

    def __init__(self, given: Array, source: Array, ids: Array | int, translated: Grid) -> None:
        is_text = not isinstance(ids, int) and ids.dtype.kind not in "iu"
        self.spelling = (source if is_text else given).ravel()
        self.given, self.ids, self.translated = given.ravel(), ids, translated
        self.beyond = translated.ravel()

    def error(self, fault: Fault) -> GridError:
        entry = 4 * fault.piece + fault.side
        match fault.reason:
            case Reason.UNKNOWN_PIECE:
                return self._unknown_piece(entry)
            case Reason.OWN_NEIGHBOUR:
                path = np.array([entry])
                return self._error(f"{self._spelt(path)}, the piece itself", path)
            case Reason.CONTESTED_SIDE:
                return self._contested_side(entry)
            case Reason.OPEN_LOOP:
                return self._open_loop(fault.piece)
            case Reason.SHARED_CELL:
                return self._shared_cell(fault.piece, fault.other)

    def _unknown_piece(self, entry: int) -> GridError:
        row, side = divmod(entry, 4)
        link = piece, _, neighbour = self._id(row), DIRECTIONS[side], self.spelling.item(entry)
        if isinstance(self.ids, int):
            base, count = self.ids, len(self.translated)
            fits = self.given.min() >= -1 and self.given.max() <= count - base
            fits = fits and (base == 1 or self.given.all())
            error = range_error(link, count, base, fits_other_base=bool(fits))
            error.args = error.args if fits else (f"{error}; {_try_drop()}",)
            return error
        remedy = (
            "; write -1 for no neighbour" if isinstance(neighbour, int) and neighbour <= 0 else ""
        )
        return GridError(
            f"{spell_link(link)}, but no piece has that id{remedy}; {_try_drop()}",
            argument="links",
            index=(row, side),
            pieces=(piece,),
            links=(link,),
        )

    def _contested_side(self, entry: int) -> GridError:
        path = np.array([self._opposite(entry), entry])
        target, rival = self.beyond[entry], self.beyond[path[0]]
        return self._error(
            f"pieces {self._id(rival)} and {self._id(entry // 4)} both claim the "
            f"{DIRECTIONS[path[0] % 4]} side of piece {self._id(target)}: "
            f"{self._spelt(path[:1])}, but {self._spelt(path[1:])}",
            path,
        )

    def _open_loop(self, near: int) -> GridError:
        """The nearest loop to a piece that does not come back to the cell where it began."""
        way_back = np.empty(len(self.translated), np.int8)
        closing = kernel.trace_from(self.translated, near, -1, way_back)
        out, back = (self._path(end, way_back) for end in (closing // 4, self.beyond[closing]))
        shorter = min(len(out), len(back))
        shared = np.count_nonzero(out[len(out) - shorter :] == back[len(back) - shorter :])
        outwards = map(self._opposite, _sections(out[: len(out) - shared][::-1]))
        loop = np.concatenate([*outwards, [closing], back[: len(back) - shared]])
        steps = np.sum(
            [np.bincount(section % 4, minlength=4) for section in _sections(loop)], axis=0
        )
        gaps = [
            f"{counted(abs(gap), unit)} {DIRECTIONS[side + (gap > 0)]}"
            for unit, side in (("row", 0), ("column", 2))
            if (gap := int(steps[side + 1] - steps[side]))
        ]
        return self._error(
            f"a loop of {counted(len(loop), 'link')} does not close: it puts piece "
            f"{self._id(loop[0] // 4)} {' and '.join(gaps)} of itself; {self._spelt(loop)}",
            loop,
        )

    def _shared_cell(self, one: int, other: int) -> GridError:
        way_back = np.empty(len(self.translated), np.int8)
        kernel.trace_from(self.translated, other, one, way_back)
        path = self._path(one, way_back)
        ends = self._id(one), self._id(other)
        return self._error(
            f"pieces {ends[0]} and {ends[1]} fall in the same cell, by a chain of "
            f"{counted(len(path), 'link')}: {self._spelt(path)}",
            path,
            ends,
        )

    def _error(self, message: str, path: Array, first: tuple[int, ...] = ()) -> GridError:
        links: list[Link] = []
        for section in _sections(path):
            links += self._links(section)
        # Beyond its first two links, a path meets each piece once, so no large set is needed.
        early = (piece for link in links[:2] for piece in link[::2])
        pieces = list(dict.fromkeys([*first, *early]))
        for section in _sections(path[3:]):
            pieces += ids_at(self.ids, section // 4).tolist()
        row, side = divmod(int(self._written(path[-1:])[0]), 4)
        return GridError(
            f"{message}; {_try_drop()}",
            argument="links",
            index=(row, side),
            pieces=tuple(pieces),
            links=tuple(links),
        )

    def _spelt(self, path: Array) -> str:
        shown = ", ".join(map(spell_link, self._links(path[:_LINKS_SHOWN])))
        hidden = len(path) - _LINKS_SHOWN
        return f"{shown}, and {hidden:,} more" if hidden > 0 else shown

    def _links(self, path: Array) -> list[Link]:
        written = self._written(path)
        directions = np.array(DIRECTIONS, object)[written % 4]
        columns = ids_at(self.ids, written // 4), directions, self.spelling[written]
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _written(self, path: Array) -> Array:
        """The user's links behind a path: each entry itself, or else its opposite."""
        return np.where(self.given[path] != -1, path, self._opposite(path))

    def _opposite(self, entries: Array | int) -> Array:
        opposite: Array = 4 * self.beyond[entries].astype(np.int64) + (entries % 4 ^ 1)
        return opposite

    def _path(self, piece: int, way_back: Array) -> Array:
        entries = np.empty(len(self.translated), np.int64)
        return entries[: kernel.walk_back(self.translated, way_back, piece, entries)]

    def _id(self, row: int) -> Any:
        return ids_at(self.ids, np.array([row])).item()


def _try_drop() -> str:
    return f"{option('conflicts', 'drop')} leaves out wrong links"


def _sections(path: Array) -> list[Array]:
    return [path[first : first + _SECTION] for first in range(0, len(path), _SECTION)]
