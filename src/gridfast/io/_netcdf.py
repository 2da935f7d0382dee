"""NetCDF, through xarray and netCDF4."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import netCDF4
import numpy as np
import xarray

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index, Mask
from gridfast.io._document import Document
from gridfast.io._formats import module_for
from gridfast.io._georeference import LONLAT, TOLERANCE, Georeference
from gridfast.io._raster import Raster, check_size, choose, equal_to, private_copy

SIDE_FILES = ("+.aux.xml",)
# What a coordinate is, by its name, its standard name, its units or its axis.
_KINDS = {
    "lon": "lon long longitude nav_lon degrees_east degree_east degrees_e degree_e",
    "lat": "lat latitude nav_lat degrees_north degree_north degrees_n degree_n",
    "x": "x easting projection_x_coordinate grid_longitude",
    "y": "y northing projection_y_coordinate grid_latitude",
    "time": "time t times time_counter month year",
}


def read(document: Document, variable: str | None) -> Raster:
    with _opened(document) as (path, found):
        wanted = variable and variable.strip("/")
        short = [name for name in found if name.rpartition("/")[2] == wanted]
        wanted = short[0] if len(short) == 1 else wanted
        name = choose(
            document, [n for n in found if n == wanted or _is_data(*found[n])], wanted, "variable"
        )
        array, group = found[name]
        for dim in array.dims:
            if array.sizes[dim] > 1 and _kind(group.get(dim), dim) == "time":
                raise document.error(
                    None,
                    f"{name} has {array.sizes[dim]:,} steps of {dim}; save one, or their mean",
                )
        if array.ndim > 3:
            raise document.error(
                None, f"{name} has the dimensions {array.dims}; a raster has 2 or 3"
            )
        check_size(document, array.shape)
        _check_whole(document, path, name)
        cells, missing = _decoded(array)
        where = _georeference(array, group, f'NETCDF:"{path}":{name}')
        return Raster(cells, missing, where, variable if name == wanted else name)


def describe(document: Document, shape: Index) -> tuple[Index, Georeference | None]:
    """The coordinates of the first variable that has this shape, or else these rows and columns."""
    with _opened(document) as (path, found):
        names = [name for name in found if _is_data(*found[name])] or [
            choose(document, [], None, "variable")
        ]
        name = max(
            names, key=lambda n: (found[n][0].shape == shape, found[n][0].shape[-2:] == shape[-2:])
        )
        array, group = found[name]
        check_size(document, array.shape[-2:])
        return array.shape, _georeference(array, group, f'NETCDF:"{path}":{name}')


def write(path: str, grid: Array, where: Georeference | None, weights: Array | None) -> None:
    dims, coordinates, mapping = ("y", "x"), {}, None
    if where and where.netcdf:
        dims, coordinates, mapping = where.netcdf
        if grid.ndim != len(dims) or any(
            grid.shape[0] != each.sizes.get(dims[0], len(grid)) for each in coordinates.values()
        ):
            dims = dims[-2:]
            coordinates = {name: c for name, c in coordinates.items() if set(c.dims) <= set(dims)}
    elif where:
        dims, coordinates, mapping = _coordinates(where, grid.shape)
    # As an attribute: given as an encoding, the fill value makes xarray copy the grid.
    attrs = {"long_name": "region", "_FillValue": np.int32(0)}
    labels = xarray.Variable(("layer", *dims)[-grid.ndim :], grid, attrs)
    dataset = xarray.Dataset({"labels": labels}, coordinates, {"Conventions": "CF-1.8"})
    if mapping is not None:
        dataset["crs"] = xarray.Variable((), np.int32(0), mapping)
        dataset["labels"].attrs["grid_mapping"] = "crs"
    dataset.to_netcdf(path, engine="netcdf4")


@contextmanager
def _opened(document: Document) -> Iterator[tuple[str, dict[str, tuple[Any, Any]]]]:
    """Each variable of numbers in rows and columns, still packed and unread, and its group."""
    with private_copy(document) as path, netCDF4.Dataset(path) as root:
        found = {}
        pending: list[tuple[Any, dict[str, Any]]] = [(root, {})]
        while pending:
            group, inherited = pending.pop(0)
            # Indexes would load every coordinate, however long the file says that it is.
            store = xarray.backends.NetCDF4DataStore(group)
            with warnings.catch_warnings(action="ignore"):
                own = xarray.open_dataset(store, decode_cf=False, create_default_indexes=False)
                visible = inherited | dict(own.variables)
                for name, array in own.variables.items():
                    if array.ndim >= 2 and array.dtype.kind in "biuf":
                        single = [dim for dim, size in array.sizes.items() if size == 1]
                        array = array.isel(dict.fromkeys(single[: array.ndim - 2], 0))
                        found[f"{group.path}/{name}".lstrip("/")] = array, visible
                        array.encoding["name"] = name
            pending += [(child, visible) for child in group.groups.values()]
        yield path, found


def _is_data(array: Any, group: Any) -> bool:
    """Not the coordinates of other variables, nor the bounds of those."""
    name = array.encoding["name"]
    named = (
        str(each.attrs.get(key, "")).split()
        for each in group.values()
        for key in ("bounds", "coordinates")
    )
    return _kind(array, name) not in ("lon", "lat") and not any(name in names for names in named)


def _kind(array: Any, name: str) -> str | None:
    attrs = {} if array is None else array.attrs
    if " since " in str(attrs.get("units")):
        return "time"
    for sign in (attrs.get("standard_name"), attrs.get("units"), name, attrs.get("axis")):
        for kind, signs in _KINDS.items():
            if str(sign).lower() in signs.split():
                return kind
    return None


def _check_whole(document: Document, path: str, name: str) -> None:
    """A classic file reads as zeros beyond its end, except from memory, where that is an error."""
    if document.data[0] == ord("C"):
        image: Any = np.memmap(path, mode="r")
        try:
            file = netCDF4.Dataset(path, memory=image)
        except OSError:  # from memory, some whole files with little data do not open
            return
        with file:
            file.set_auto_maskandscale(False)
            for variable in (
                file[each] for each in (name, *file[name].dimensions) if each in file.variables
            ):
                try:
                    variable[(-1,) * variable.ndim]
                except RuntimeError:
                    raise ValueError(f"it ends before {variable.name} does") from None


def _decoded(array: Any) -> tuple[Array, Mask]:
    """By the CF conventions. xarray's own decoding heeds neither default fills nor valid ranges."""
    cells, attrs = array.values, array.attrs
    default = netCDF4.default_fillvals[cells.dtype.str[1:]] if cells.itemsize > 1 else ()
    marks = [*np.ravel(attrs.get("_FillValue", default)), *np.ravel(attrs.get("missing_value", ()))]
    marks = [mark.item() for mark in marks if mark.dtype.kind in "iuf" and mark == mark]
    missing = equal_to(cells, marks[0]) if marks else np.zeros(cells.shape, bool)
    for mark in set(marks[1:]) - {marks[0] if marks else None}:
        missing |= equal_to(cells, mark)
    if cells.dtype.kind == "f" and np.isnan(cells.max()):
        missing |= np.isnan(cells)
    stored = cells.dtype
    if str(attrs.get("_Unsigned")).lower() == "true" and stored.kind == "i":
        cells = cells.view(stored.str.replace("i", "u"))
    low, high = attrs.get("valid_range", (attrs.get("valid_min"), attrs.get("valid_max")))
    for bound, beyond in ((low, np.less), (high, np.greater)):
        # A bound of another type may be an unpacked value.
        if isinstance(bound, np.generic) and bound.dtype.str[1:] == stored.str[1:]:
            missing |= beyond(cells, bound.astype(cells.dtype))
    if "scale_factor" in attrs or "add_offset" in attrs:
        cells = cells * np.float64(attrs.get("scale_factor", 1))
        cells += attrs.get("add_offset", 0)
    return cells, missing


def _georeference(array: Any, group: Any, gdal_name: str) -> Georeference:
    plane = array.dims[-2:]
    listed = str(array.attrs.get("coordinates", "")).split()
    coordinates = {}
    places: dict[str, Array] = {}
    for name in dict.fromkeys([*array.dims, *listed, *group]):
        each = group.get(name)
        if (
            each is None
            or not each.dims
            or any(array.sizes.get(d) != n for d, n in each.sizes.items())
        ):
            continue
        kind = _kind(each, name)
        if name in (*array.dims, *listed) or (kind in ("lon", "lat") and kind not in places):
            attrs = {key: value for key, value in each.attrs.items() if key != "bounds"}
            fill = {"_FillValue": attrs.pop("_FillValue", None)}
            coordinates[name] = xarray.Variable(each.dims, each.values, attrs, fill)
            if kind and set(each.dims) <= set(plane) and each.dtype.kind in "iuf":
                values, missing = _decoded(each)
                full = xarray.Variable(each.dims, np.where(missing, np.nan, values).astype(float))
                places.setdefault(kind, full.set_dims(plane).values)
    mapping = group.get(str(array.attrs.get("grid_mapping")))
    mapping = None if mapping is None else {k: v for k, v in mapping.attrs.items() if k[0] != "_"}
    crs = (mapping or {}).get("crs_wkt") or (mapping or {}).get("spatial_ref")
    centres = {
        x: (places[x], places[y]) for x, y in (("x", "y"), ("lon", "lat")) if {x, y} <= set(places)
    }
    transform = None
    for kind in centres:
        if (transform := _transform(*centres[kind])) is not None:
            crs = crs or (LONLAT if kind == "lon" else None)
            break
    if mapping and not crs and transform is not None:
        with suppress(Exception), module_for("tif").opened(gdal_name, "netCDF") as file:
            crs = file.crs.to_wkt()  # GDAL knows CF's parameters, if it is installed
    return Georeference(transform, crs, centres, (array.dims, coordinates, mapping))


def _transform(x: Array, y: Array) -> Array | None:
    """Where each of them runs evenly along one axis."""
    transform = np.zeros((2, 3))
    for row, centres in zip(transform, (x, y), strict=True):
        if min(centres.shape) != 1 or centres.size < 2:
            return None
        line = centres.ravel()
        step = (line[-1] - line[0]) / (len(line) - 1)
        if not abs(line - line[0] - step * np.arange(len(line))).max() < TOLERANCE * abs(step):
            return None
        row[int(centres.shape[1] == 1)], row[2] = step, line[0] - step / 2
    return transform if np.linalg.det(transform[:, :2]) else None


def _coordinates(where: Georeference, shape: Index) -> tuple[Any, dict[str, Any], Any]:
    """The dimensions, coordinates and grid mapping for a raster of another format."""
    (across, skew, west), (tilt, down, north) = where.regular()
    if skew or tilt:
        raise GridError("the input is rotated, which NetCDF's coordinates cannot say; use .tif")
    attrs = {
        "lon": {"standard_name": "longitude", "units": "degrees_east", "axis": "X"},
        "lat": {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"},
        "x": {"standard_name": "projection_x_coordinate", "axis": "X"},
        "y": {"standard_name": "projection_y_coordinate", "axis": "Y"},
    }
    dims = ("lat", "lon") if where.is_geographic else ("y", "x")
    coordinates = {
        dim: xarray.Variable(
            dim, start + step * (np.arange(size) + 0.5), attrs[dim], {"_FillValue": None}
        )
        for dim, start, step, size in zip(
            dims, (north, west), (down, across), shape[-2:], strict=True
        )
    }
    return (
        dims,
        coordinates,
        {"crs_wkt": where.crs, "spatial_ref": where.crs} if where.crs else None,
    )
