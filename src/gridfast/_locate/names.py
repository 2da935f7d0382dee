"""Ids that are text, such as file names, as the numbers of their rows."""

from itertools import repeat
from numbers import Number

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.no_data import is_present
from gridfast._core.types import Array, Grid
from gridfast._core.workers import chunks

_NONE, _UNKNOWN = -1, -2


def are_names(ids: Array) -> bool:
    if ids.dtype.kind != "O":
        return ids.dtype.kind in "UST"
    return not isinstance(next(filter(is_present, ids), 0), Number | np.bool_)


def rows_named(links: Array, ids: Array) -> Grid:
    """The row that each link names: -1 for no neighbour, and -2 for no piece."""
    names = ids.tolist()
    rows = dict(zip(names, range(len(names)), strict=True))
    if len(rows) < len(names) or not (set(map(type, names)) == {str} and all(names)):
        _check(names, rows)
    rows |= dict.fromkeys(["", b"", None, np.nan, -1], _NONE)
    found, flat = np.empty(links.size, np.int32), links.ravel()
    for chunk in chunks(len(flat), 1 << 16):
        some = flat[chunk].tolist()
        found[chunk] = np.fromiter(map(rows.get, some, repeat(_UNKNOWN)), np.int32, len(some))
        unknown = np.flatnonzero(found[chunk] == _UNKNOWN).tolist()
        found[chunk][[at for at in unknown if not is_present(some[at])]] = _NONE
    return found.reshape(links.shape)


def _check(names: list[object], last_rows: dict[object, int]) -> None:
    for row, name in enumerate(names):
        if not is_present(name):
            message = f"ids: entry {row} is {name!r}, but every piece needs an id"
            raise GridError(message, argument="ids", index=(row,))
        if last_rows[name] != row:
            raise repeated_id(name, row, names.index(name, row + 1))


def repeated_id(piece: object, earlier: int, later: int) -> GridError:
    message = f"ids: entries {earlier} and {later} are both {piece}, but ids must be distinct"
    return GridError(message, argument="ids", index=(later,), pieces=(piece,))
