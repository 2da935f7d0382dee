"""Where a raster from a file lies on the map."""

from typing import Any, NamedTuple

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index
from gridfast._space.globe import directions
from gridfast._space.places import (
    LONLAT,
    TOLERANCE,
    Places,
    geodetic_of,
    is_lonlat,
    projected,
    system_of,
)

TAKEN_AS_DEGREES = "the input names no coordinate system, and is taken to be in degrees"


class Georeference(NamedTuple):
    places: Places
    transform: Array | None = None  # 2 x 3, from the (column, row, 1) of a corner to (x, y)
    netcdf: Any = None  # the coordinates as a NetCDF file had them, to be written back unchanged
    doubt: str = ""  # why the file does not say where its coordinates are

    @classmethod
    def nowhere(cls, shape: Index) -> "Georeference":
        return cls(Places(shape, {}))

    @classmethod
    def of_transform(cls, transform: Array, crs: str | None, shape: Index) -> "Georeference":
        rows, cols = (axis + 0.5 for axis in np.indices(shape[-2:], sparse=True))
        x, y = (c + (a * cols if a else 0) + (b * rows if b else 0) for a, b, c in transform)
        return cls(Places(shape, {"x": x, "y": y}, crs), transform)

    @classmethod
    def of_centres(cls, places: Places) -> "Georeference":
        """With a transform if x and y each run evenly along one axis."""
        transform = np.zeros((2, 3))
        for row, kind in zip(transform, "xy", strict=True):
            centres = places.centres.get(kind, np.empty(0))
            if centres.size < 2 or centres.size not in centres.shape[-2:]:
                return cls(places)
            line = centres.ravel()
            first, last = (float(str(end)) for end in line[[0, -1]])  # a float32 0.1 means 0.1
            step = (last - first) / (len(line) - 1)
            if not abs(line - first - step * np.arange(len(line))).max() < TOLERANCE * abs(step):
                return cls(places)
            row[int(centres.shape[-1] == 1)], row[2] = step, first - step / 2
        return cls(places, transform if np.linalg.det(transform[:, :2]) else None)

    @property
    def crs(self) -> str | None:
        return self.places.crs

    @property
    def is_placed(self) -> bool:
        """Whether it has x and y, and along its rows and columns."""
        found = [self.on_globe().places.centres.get(kind) for kind in "xy"]
        return all(each is not None and set(each.shape[:-2]) <= {1} for each in found)

    def on_globe(self) -> "Georeference":
        """Itself, unless only longitudes and latitudes beside its x and y say where it is."""
        centres = self.places.centres
        if self.crs or not centres.keys() >= {"lon", "lat"}:
            return self
        degrees = {"x": centres["lon"], "y": centres["lat"]}
        return self.of_centres(Places(self.places.shape, degrees, LONLAT))

    def in_degrees(self, purpose: str) -> "Georeference":
        """For what is given in longitude and latitude. With no system, x and y may be those."""
        if (where := self.on_globe()).crs:
            return where
        if self.doubt:
            raise GridError(f"{purpose}, and the raster {self.doubt}")
        x, y = where.places.centres["x"], where.places.centres["y"]
        if not (x.min() >= -181 and x.max() <= 361 and abs(y).max() <= 91):
            raise GridError(f"{purpose}, and the raster names no coordinate system; give it one")
        return where._replace(places=where.places._replace(crs=LONLAT))

    def regular(self, purpose: str) -> Array:
        if self.doubt:
            raise GridError(f"{purpose} needs a place, and the input {self.doubt}; use .nc or .npy")
        if self.transform is None:
            message = f"{purpose} needs evenly spaced coordinates, and the input has none; use .nc"
            raise GridError(message)
        return self.transform

    def north_up(self, cells: Array, purpose: str) -> tuple[Array, Array]:
        """The cells with x growing along the rows and y falling down them, and their transform."""
        transform = self.regular(purpose).copy()
        if transform[0, 0] == 0:
            cells, transform = cells.T, transform[:, [1, 0, 2]]
        for column, axis, sign in (0, 1, 1), (1, 0, -1):
            if transform[column, column] * sign < 0:
                cells = np.flip(cells, axis)
                transform[:, 2] += transform[:, column] * cells.shape[axis]
                transform[:, column] *= -1
        return cells, transform

    def corners_at(self, corners: Array) -> Array:
        """The x and y of each (column, row), counted at the cells' corners."""
        if self.transform is not None:
            return np.array(corners @ self.transform[:, :2].T + self.transform[:, 2])
        x, y = (self.plane(kind) for kind in "xy")
        if 1 in x.shape or not is_lonlat(self.crs):
            return np.column_stack([_between(axis, corners) for axis in (x, y)])
        out, east, up = (_between(axis, corners) for axis in np.moveaxis(directions(x, y), -1, 0))
        return np.degrees([np.arctan2(east, out), np.arctan2(up, np.hypot(out, east))]).T

    def plane(self, kind: str) -> Array:
        centres = self.places.centres[kind]
        return centres.reshape(centres.shape[-2:]).astype(float, copy=False)

    def cells_at(self, x: Array, y: Array) -> Array:
        """The (row, column) of each point, which may be off the grid."""
        xs, ys = self.plane("x"), self.plane("y")
        if self.transform is None:
            return _nearest(xs, ys, x, y, on_sphere=is_lonlat(self.crs))
        with np.errstate(invalid="ignore"):
            if is_lonlat(self.crs):  # 0 to 360, or -180 to 180
                x = x - 360 * np.floor((x - xs.mean() + 180) / 360)
            linear, origin = self.transform[:, :2], self.transform[:, 2:]
            col, row = np.linalg.solve(linear, np.stack([x, y]) - origin)
        places = np.nan_to_num(np.column_stack([row, col]), nan=-1).clip(-1, 2**31)
        return np.array(np.floor(places), np.int64)

    def spacing(self) -> tuple[float, float] | None:
        """A cell's height and width on the ground, at the raster's middle. None if not known."""
        if not self.is_placed:
            return None
        where, (rows, cols) = self.on_globe(), self.places.shape[-2:]
        square = np.array([cols - 1, rows - 1]) // 2 + [[0, 0], [1, 0], [1, 1], [0, 1]]
        x, y = where.corners_at(square).T
        if where.crs and (globe := system_of(where.crs).get_geod()):
            x, y = projected(x, y, where.crs, geodetic_of(where.crs))
            sides = np.array(globe.line_lengths([*x, x[0]], [*y, y[0]]))
        else:
            sides = np.hypot(x - np.roll(x, -1), y - np.roll(y, -1))
        width, height = sides.reshape(2, 2).mean(axis=0)
        return (height, width) if 0 < height * width < np.inf else None


def _between(centres: Array, corners: Array) -> Array:
    """Half way between the centres round each corner, and as far again beyond the outermost."""
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    cols, rows = np.minimum(corners.astype(int), centres.shape[::-1]).T
    around = [padded[rows + down, cols + across] for down in (0, 1) for across in (0, 1)]
    return np.array(np.mean(around, axis=0))


def _nearest(xs: Array, ys: Array, x: Array, y: Array, *, on_sphere: bool) -> Array:
    """The cell with the nearest centre, or (-1, -1) beyond that cell's diagonal neighbours."""
    points = directions if on_sphere else lambda x, y: np.stack([x, y], axis=-1)
    centres, cells = points(*np.broadcast_arrays(xs, ys)), []
    for point in points(x, y):
        squares = np.nan_to_num(np.square(centres - point).sum(axis=-1), nan=np.inf)
        row, col = np.unravel_index(squares.argmin(), squares.shape)
        around = centres[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2]
        reach = np.nanmax(np.square(around - centres[row, col]).sum(axis=-1)) / 3
        cells.append((row, col) if squares[row, col] <= reach else (-1, -1))
    return np.array(cells, np.int64)
