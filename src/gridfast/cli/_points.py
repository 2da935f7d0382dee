"""The tables of cells that commands read: seeds and bridges."""

from typing import Any

import numpy as np

from gridfast._core.columns import Columns, axes_of, seed_columns
from gridfast._core.errors import by
from gridfast._core.types import Array, Index, Mask
from gridfast._space.places import LONLAT, projected
from gridfast.cli._streams import read
from gridfast.io._document import Values
from gridfast.io._georeference import Georeference
from gridfast.io.text import points


class Seeds:
    """The job judges what is not refused here."""

    def __init__(self, name: str, ndim: int, *, on_map: bool) -> None:
        columns = seed_columns(ndim, on_map=on_map, text="name")
        self.table: Values
        self.table, titles, self.names = read(name, points.table, columns)
        found = dict(zip(titles, np.asarray(self.table.array).T, strict=True))
        self._axes = next(choice for choice in columns.choices if set(choice) <= set(found))
        self.cells = np.column_stack([found[axis] for axis in self._axes])
        self.kind = self._axes[-1]  # cell, col, x or lon
        self.sizes = found.get("size")

    def refuse(self, faulty: Any, complaint: str) -> None:
        if not faulty.any():
            return
        seed = int(faulty.argmax())
        values = self.cells[seed].tolist()
        named = (f"{axis} {value:.12g}" for axis, value in zip(self._axes, values, strict=True))
        place = tuple(values) if self.kind == "col" else ", ".join([*named][::-1])
        message = f"seed {seed + 1}, at {place}, {complaint}"
        raise self.table.error(seed * self.table.shape[1], message)

    def points(self) -> tuple[Array, Array]:
        """Their x and y, or longitude and latitude."""
        if len(self._axes) == 3:
            raise self.table.document.error(
                None, "give the seeds of a volume as layer, row and col"
            )
        y, x = self.cells.T.astype(float)
        is_past_pole = (self.kind == "lon") & (abs(y) > 90)
        self.refuse(~np.isfinite(x + y) | is_past_pole, "is no place on the map")
        return x, y

    def on_raster(self, inside: Mask, where: Georeference | None) -> Array:
        cells = self.cells
        if self.kind == "lon" and not where:
            message = "seeds in longitude and latitude need a georeferenced raster"
            raise self.table.document.error(None, message)
        if where and self.kind != "col":
            x, y = self.points()
            if self.kind == "lon":
                where = where.in_degrees(f"{self.table.document.name} has longitudes and latitudes")
                x, y = projected(x, y, LONLAT, where.crs or LONLAT)
            cells = where.cells_at(x, y)
            is_off = ((cells < 0) | (cells >= inside.shape)).any(axis=1)
            self.refuse(is_off, f"is off the raster{_span(where, inside.shape)}")
        if cells.dtype.kind == "i" and inside.any():
            on_grid: Any = ((cells >= 0) & (cells < inside.shape)).all(axis=1)
            if (outside := on_grid & ~inside[tuple((cells * on_grid[:, None]).T)]).any():
                nearest = _nearest(inside, cells[outside.argmax()], where)
                self.refuse(outside, f"is masked out; the nearest inside cell is {nearest}")
        return cells


def bridges(name: str, ndim: int) -> tuple[Values, Array]:
    """The table, and the two cells of each bridge."""
    plain = tuple(f"{axis}{end}" for end in "12" for axis in axes_of(ndim))
    table, names, _ = read(name, points.table, Columns(plain, choices=(plain,)))
    ends = np.asarray(table.array)[:, list(map(names.index, plain))]
    if (is_broken := (ends != np.floor(ends)).any(axis=1)).any():
        entry = int(is_broken.argmax()) * len(names)
        raise table.error(entry, "a bridge joins cells, given as whole numbers")
    return table, ends.clip(-1, 2**31).astype(np.int64).reshape(-1, 2, ndim)


def _span(where: Georeference, shape: Index) -> str:
    if where.transform is None:
        return f" of {by(shape)}"
    x, y = where.corners_at(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * shape[::-1]).T
    spans = (f"from {axis.min():.9g} to {axis.max():.9g}" for axis in (x, y))
    return ", where x runs {} and y {}".format(*spans)


def _nearest(inside: Mask, cell: Array, where: Georeference | None) -> str:
    cells = np.argwhere(inside)
    nearest = cells[np.square(cells - cell).sum(axis=1).argmin()].tolist()
    if not where or where.transform is None:
        return str(tuple(nearest))
    x, y = where.transform @ [nearest[-1] + 0.5, nearest[-2] + 0.5, 1]
    return f"{tuple(nearest)}, at x {x:.9g}, y {y:.9g}"
