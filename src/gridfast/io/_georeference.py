"""Where a raster lies on the map."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index
from gridfast.io._formats import module_for

LONLAT = "EPSG:4326"
NORTH_UP = np.array([[1.0, 0, 0], [0, -1, 0]])
# Coordinates are often stored as float32, so places agree if they are within this much of a cell.
TOLERANCE = 0.05


@dataclass(frozen=True)
class Georeference:
    transform: Array | None = None  # 2 x 3, from the (column, row, 1) of a corner to (x, y)
    crs: str | None = None
    # Where no transform holds: the cells' centres, as (lon, lat) under "lon" and (x, y) under "x".
    centres: dict[str, tuple[Array, Array]] = field(default_factory=dict)
    netcdf: Any = None  # the coordinates as a NetCDF file had them, to be written back unchanged

    @property
    def is_geographic(self) -> bool:
        return self.crs == LONLAT or (self.crs or "").startswith("GEOG")

    def may_be_degrees(self, shape: Index) -> bool:
        """For a file that names no coordinate system."""
        x, y = self.corners(shape)
        return bool(x.min() >= -181 and x.max() <= 361 and abs(y).max() <= 91)

    def corners(self, shape: Index) -> Array:
        rows, cols = shape[-2:]
        return np.array(self.regular() @ [[0, cols, 0, cols], [0, 0, rows, rows], [1, 1, 1, 1]])

    def regular(self, purpose: str = "this") -> Array:
        if self.transform is None:
            raise GridError(
                f"{purpose} needs evenly spaced coordinates, and the input has none; use .nc"
            )
        return self.transform

    def turned(self, cells: Array, wanted: Array) -> tuple[Array, "Georeference"]:
        """The same map, with its rows and columns running as those of another transform do."""
        transform = self.regular().copy()
        if (transform[0, 0] == 0) != (wanted[0, 0] == 0):
            cells, transform = cells.swapaxes(-1, -2), transform[:, [1, 0, 2]]
        for column, axis in ((0, -1), (1, -2)):
            if transform[:, column] @ wanted[:, column] < 0:
                cells = np.flip(cells, axis)
                transform[:, 2] += transform[:, column] * cells.shape[axis]
                transform[:, column] *= -1
        return cells, replace(self, transform=transform, centres={}, netcdf=None)

    def difference(self, other: "Georeference", shape: Index) -> str:
        """What keeps two rasters of this shape from lying on each other, or ""."""
        if self.crs and other.crs and self.crs != other.crs:
            geo = module_for("tif", "comparing coordinate systems")
            if names := geo.differing_systems(self.crs, other.crs):
                return "coordinate systems, {} and {}".format(*names)
        if self.transform is not None and other.transform is not None:
            cell = np.hypot(*self.transform[:, :2]).min()
            own, theirs = self.corners(shape), other.corners(shape)
            if abs(own - theirs).max() > TOLERANCE * cell:
                spans = (
                    "({:.9g}, {:.9g}) to ({:.9g}, {:.9g})".format(*c[:, 0], *c[:, 3])
                    for c in (own, theirs)
                )
                return "transforms: they span {} and {}".format(*spans)
        for kind in self.centres.keys() & other.centres.keys():
            for own, theirs in zip(self.centres[kind], other.centres[kind], strict=True):
                if not np.allclose(own, theirs, atol=1e-4, equal_nan=True):
                    return "coordinates"
        return ""

    def cells_at(self, kind: str, x: Array, y: Array, shape: Index) -> Array:
        """The (row, column) of each point, which may be off the grid. `kind` is "lon" or "x"."""
        if kind in self.centres and (self.transform is None or not self.crs):
            return _nearest(*self.centres[kind], x, y, on_sphere=kind == "lon")
        transform = self.regular("a seed in map coordinates")
        if kind == "lon" and self.crs and self.crs != LONLAT:
            x, y = module_for("tif", "projecting longitudes").projected(self.crs, x, y)
        elif kind == "lon" and not (self.crs or self.may_be_degrees(shape)):
            raise GridError("the raster names no coordinate system, so give the seeds as x and y")
        if self.is_geographic or (kind == "lon" and not self.crs):  # 0 to 360, or -180 to 180
            middle = self.corners(shape)[0].mean()
            x = x - 360 * np.floor((x - middle + 180) / 360)
        with np.errstate(invalid="ignore"):
            col, row = np.linalg.solve(transform[:, :2], np.stack([x, y]) - transform[:, 2:])
        places = np.nan_to_num(np.column_stack([row, col]), nan=-1).clip(-1, 2**31)
        return np.array(np.floor(places), np.int64)


def unit_vectors(lon: Array, lat: Array) -> Array:
    lon, lat = np.broadcast_arrays(np.radians(lon, dtype=float), np.radians(lat, dtype=float))
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def _nearest(xs: Array, ys: Array, x: Array, y: Array, *, on_sphere: bool) -> Array:
    """The cell with the nearest centre, or (-1, -1) beyond that cell's diagonal neighbours."""

    points = unit_vectors if on_sphere else lambda x, y: np.stack([x, y], axis=-1)
    centres, cells = points(*np.broadcast_arrays(xs, ys)), []
    for point in points(x, y):
        squares = np.nan_to_num(np.square(centres - point).sum(axis=-1), nan=np.inf)
        row, col = np.unravel_index(squares.argmin(), squares.shape)
        around = centres[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2]
        reach = np.nanmax(np.square(around - centres[row, col]).sum(axis=-1)) / 3
        cells.append((row, col) if squares[row, col] <= reach else (-1, -1))
    return np.array(cells, np.int64)
