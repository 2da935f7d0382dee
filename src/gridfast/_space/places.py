"""Where a raster's cells lie, and the one rule that lays a raster on another.

Two rasters fit if each cell's centre is at the same place in both, perhaps once one of them is
flipped or transposed. Nothing is ever resampled.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.extras import require_extra
from gridfast._core.types import Array, Index

LONLAT = "EPSG:4326"
# Coordinates are often stored as float32, so places agree if they are within this much of a cell.
TOLERANCE = 0.05
# What a coordinate is, by its standard name, its units, its name or its axis.
_KINDS = {
    "lon": "lon long longitude nav_lon degreeseast degreeeast degreese degreee",
    "lat": "lat latitude nav_lat degreesnorth degreenorth degreesn degreen",
    "x": "x easting projection_x_coordinate projection_x_angular_coordinate grid_longitude",
    "y": "y northing projection_y_coordinate projection_y_angular_coordinate grid_latitude",
    "time": "time t times time_counter month year",
}

Turn = Callable[[Array], Array]


class Places(NamedTuple):
    shape: Index
    # By kind, or else by name. Each has the raster's last axes, with 1 for one that it ignores.
    centres: dict[str, Array]
    crs: str | None = None  # of x and y


def kind_of(name: Any, attrs: Mapping[str, Any]) -> str | None:
    units = str(attrs.get("units"))
    if " since " in units:
        return "time"
    signs = attrs.get("standard_name"), units.replace("_", ""), name, attrs.get("axis")
    kinds = (kind for sign in signs for kind in _KINDS if str(sign).lower() in _KINDS[kind].split())
    return next(kinds, None)


def places_of(array: Any) -> Places:
    """Of an xarray array."""
    centres: dict[str, Array] = {}
    crs = None
    for name in sorted(array.coords, key=lambda name: name not in array.dims):
        each = array.coords[name].variable
        kind, crs = kind_of(name, each.attrs), crs or each.attrs.get("crs_wkt")
        # One layer of a volume, such as a time or a band, may be laid on any other.
        is_axis = name in array.dims and (each.size > 1 or kind in ("x", "y"))
        if is_axis or (each.ndim and kind in ("lon", "lat")):
            centres.setdefault(kind or name, each.set_dims(array.dims).values)
    return Places(array.shape, centres, crs)


def aligned(value: Any, name: str, other: Any, other_name: str) -> Any:
    """`value` laid on `other`, if both are xarray's arrays."""
    if not (hasattr(value, "dims") and hasattr(other, "dims") and hasattr(value, "coords")):
        return value
    if set(value.dims) == set(other.dims):
        value = value.transpose(*other.dims)
    elif any(
        dim in other.dims and dim != at for dim, at in zip(value.dims, other.dims, strict=False)
    ):
        raise GridError(
            f"{name} has the dimensions {value.dims}, but {other_name} has {other.dims}; "
            "give them the same names",
            argument=name,
        )
    try:
        turned: Any = turn_onto(places_of(value), places_of(other))(value)
    except GridError as error:
        raise GridError(
            f"{other_name} and {name} have {error}, or pass .values to go by position",
            argument=name,
        ) from None
    return turned


def turn_onto(own: Places, other: Places) -> Turn:
    """What lays the cells of one raster on another's. The caller refuses shapes that differ."""
    cells = np.broadcast_to(0, own.shape)
    turns = [turn for turn in _turns(len(own.shape)) if turn(cells).shape == other.shape]
    if not turns:
        return lambda cells: cells
    (x, y, crs), (their_x, their_y, their_crs) = plane_of(own, other), plane_of(other, own)
    differ = crs and their_crs and not are_one_system(crs, their_crs)
    if differ and x is not None and y is not None:
        try:
            x, y = projected(x, y, crs, their_crs)
        except GridError:
            x = y = np.full(1, np.inf)
    pairs = {"x": (x, their_x), "y": (y, their_y)}
    pairs = {name: pair for name, pair in pairs.items() if all(each is not None for each in pair)}
    for name in own.centres:
        if name in other.centres and name not in ("x", "y", "lon", "lat"):
            pairs[name] = own.centres[name], other.centres[name]

    def fits(name: str, turn: Turn) -> bool:
        mine, theirs = pairs[name]
        mine = turn(np.expand_dims(mine, tuple(range(cells.ndim - mine.ndim))))
        return _agree(mine, theirs, lambda: name == "x" and is_lonlat(their_crs or crs))

    for turn in turns:
        if all(fits(name, turn) for name in pairs):
            return turn
    if differ:
        cause = f"coordinate systems, {_name_of(their_crs)} and {_name_of(crs)}"
    else:
        name = next(name for name in pairs if not fits(name, turns[0]))
        spans = (f"from {each.flat[0]} to {each.flat[-1]}" for each in pairs[name][::-1])
        cause = "transforms or coordinates: their cells' {} runs {} and {}".format(name, *spans)
    raise GridError(f"different {cause}; resample one onto the other")


def plane_of(own: Places, other: Places) -> tuple[Any, Any, Any]:
    """The x, y and system by which `own` is best compared with `other`. Any may be None."""
    found, theirs = own.centres, other.centres
    prefers_degrees = "lon" in theirs or (other.crs and not own.crs)
    if found.keys() & {"lon", "lat"} and (prefers_degrees or not found.keys() & {"x", "y"}):
        return found.get("lon"), found.get("lat"), LONLAT
    return found.get("x"), found.get("y"), own.crs


@lru_cache(16)
def system_of(crs: str) -> Any:
    require_extra("a coordinate system", "geo", "pyproj")
    import pyproj

    return pyproj.CRS(crs)


def geodetic_of(crs: str) -> str:
    """Longitude and latitude on the same datum, or the system itself if it has none."""
    base = system_of(crs).geodetic_crs
    return str((base.source_crs or base).to_wkt()) if base else crs


def are_one_system(crs: str, other: str) -> bool:
    return crs == other or bool(system_of(crs).equals(system_of(other), ignore_axis_order=True))


def is_lonlat(crs: str | None) -> bool:
    """Whether x and y are longitude and latitude, on any datum. Those of a rotated pole are not."""
    if not crs or crs == LONLAT:
        return bool(crs)
    return bool(system_of(crs).is_geographic and not system_of(crs).is_derived)


def projected(x: Array, y: Array, crs: str, wanted: str) -> tuple[Array, Array]:
    """A point that either system cannot take comes back infinite."""
    if are_one_system(crs, wanted):
        return x, y
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(system_of(crs), system_of(wanted), always_xy=True)
    except pyproj.exceptions.ProjError:
        raise GridError(f"no way from {_name_of(crs)} to {_name_of(wanted)} is known") from None
    points = np.array(np.broadcast_arrays(x, y), float)
    # pyproj takes an array of one for a number, which older NumPy warns of unless it has no axes.
    x, y = np.reshape(transformer.transform(*map(np.squeeze, points)), points.shape)
    return x, y


def _name_of(crs: str) -> str:
    system = system_of(crs)
    method = system.coordinate_operation and system.coordinate_operation.method_name
    return str(":".join(system.to_authority() or ()) or method or system.name)


def _turns(ndim: int) -> Iterator[Turn]:
    """Every way to flip the axes and to swap the last two, starting with none."""
    order = list(range(ndim))
    orders = [order, order[:-2] + order[-2:][::-1]]
    for axes, steps in itertools.product(orders, itertools.product((1, -1), repeat=ndim)):
        yield partial(_turned, axes, steps)


def _turned(axes: list[int], steps: Index, cells: Any) -> Any:
    names = getattr(cells, "dims", range(len(axes)))
    flips = tuple(slice(None, None, step) for step in steps)
    return cells.transpose(*(names[axis] for axis in axes))[flips]


def _agree(own: Array, theirs: Array, goes_round: Callable[[], bool]) -> bool:
    """A coordinate with one value has no step to judge by, and must agree as float32 would."""
    if own.dtype.kind not in "iuf" or theirs.dtype.kind not in "iuf":
        return bool(np.all(own == theirs))
    with np.errstate(invalid="ignore"):
        gaps = abs(np.subtract(own, theirs, dtype=float))
        if not gaps.any():
            return True
        if goes_round():
            gaps = abs((gaps + 180) % 360 - 180)
        steps = (abs(np.diff(theirs.astype(float), axis=axis)) for axis in range(theirs.ndim))
        usual = [np.median(known) for each in steps if (known := each[np.isfinite(each)]).size]
    leeway = TOLERANCE * max(usual) if usual else np.finfo("f4").eps * abs(theirs)
    return bool(np.all((gaps <= leeway) | (~np.isfinite(own) & ~np.isfinite(theirs))))
