"""What the constructors of a `Space` share: their doors, and from any pairs to its edges."""

from typing import Any

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import MAX_CELLS, GridError, counted
from gridfast._core.types import Array, Grid, Mask

_CROWD = 4  # so many rows that are alike all meet; more would cost the square of their number


def check_edge_count(count: int, argument: str) -> None:
    if count > MAX_CELLS:
        message = f"{argument} has {count:,} edges; a space holds at most {MAX_CELLS:,}"
        raise GridError(message, argument=argument)


def as_reals(value: Any, form: arrays.Form) -> Array:
    """As float64, and perhaps still the caller's memory."""
    array = arrays.admit(value, form)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{form.name} must hold numbers, not {array.dtype}")
    try:
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{form.name} must hold numbers: {error}") from None


def as_points(points: Any, noun: str, count: int | None = None) -> Array:
    """A private table of coordinates, with a row for each cell or vertex."""
    layout = f"{count or 'n'} x 2 or {count or 'n'} x 3 (a row for each {noun})"
    form = arrays.Form(
        "points", 2, layout, place=lambda index: f"a coordinate of {noun} {index[0]}"
    )
    table = as_reals(points, form).copy()
    if table.shape[1] not in (2, 3) or count not in (None, len(table)):
        message = f"points must be {layout}, but its shape is {table.shape}"
        raise GridError(message, argument="points")
    form.refuse(~np.isfinite(table), table, "it must be finite")
    return table


def as_pairs(pairs: Any, name: str, noun: str, cells: int | None) -> Grid:
    """m x 2 cell numbers, below `cells` if that is known."""
    if hasattr(pairs, "__len__") and getattr(pairs, "shape", None) != () and not len(pairs):
        return np.empty((0, 2), np.int32)
    form = arrays.Form(
        name,
        layout=f"m x 2 (the two cells of each {noun})",
        width=2,
        cells=lambda shape: 0,  # its rows are not cells, and are counted below
        place=lambda index: f"an end of {noun} {index[0]}",
    )
    table = arrays.admit(pairs, form)
    check_edge_count(len(table), name)
    ends, limit = arrays.integers(table, form), cells or MAX_CELLS
    rule = (
        f"cells count from 0, and there are {'' if cells else 'at most '}{counted(limit, 'cell')}"
    )
    form.refuse(ends.view(np.uint32) >= limit, ends, rule)
    return ends


def keys_of(starts: Array, ends: Array) -> Array:
    """A number for each pair, the same both ways, that sorts as edges do. A loop's is -1."""
    keys: Array = np.minimum(starts, ends, dtype=np.int64)
    keys <<= 32
    keys |= np.maximum(starts, ends)
    keys[starts == ends] = -1
    return keys


def firsts_of(keys: Array) -> Mask:
    """Where each edge begins among sorted keys. The loops lie before the first."""
    firsts: Mask = keys >= 0
    firsts[1:] &= keys[1:] != keys[:-1]
    return firsts


def edges_of(keys: Array) -> Grid:
    """The edges that the keys name. It sorts them in place."""
    keys.sort()
    halves = keys[firsts_of(keys)].astype(">i8").view(">i4")
    return halves.astype(np.int32).reshape(-1, 2)


def summed(keys: Array, lengths: Array) -> tuple[Grid, Array]:
    """The edges, each with the sum of its pairs' lengths."""
    order = keys.argsort(kind="stable")  # so that sums are rounded alike on every machine
    keys = keys[order]
    totals = np.add.reduceat(lengths[order], np.flatnonzero(firsts_of(keys)))
    return edges_of(keys), totals


def unless_ones(lengths: Array) -> Array | None:
    return None if (lengths == 1).all() else lengths


def matches(rows: Array) -> tuple[Array, Array]:
    """The positions of pairs of equal rows, whose entries are from -1 to 2^31 - 2."""
    base = int(rows.max(initial=0)) + 2
    keys = np.zeros(len(rows), np.int64)
    for column in rows.T:
        if (int(keys.max(initial=0)) + 1) * base >= 2**63:
            keys = np.unique(keys, return_inverse=True)[1].astype(np.int64)
        keys = keys * base + column + 1
    order = keys.argsort(kind="stable")
    keys = keys[order]
    found = {gap: np.flatnonzero(keys[gap:] == keys[:-gap]) for gap in range(1, _CROWD)}
    earlier = np.concatenate(list(found.values()))
    later = np.concatenate([places + gap for gap, places in found.items()])
    return order[earlier], order[later]
