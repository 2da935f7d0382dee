"""A grid's place by the CF conventions, which pyproj reads and writes."""

import re
from typing import Any

import numpy as np
import xarray

from gridfast._core.errors import GridError
from gridfast._core.extras import require_extra
from gridfast._space.places import LONLAT, Places, is_lonlat, kind_of, places_of, system_of
from gridfast.io._georeference import Georeference

_GREENWICH = {"prime_meridian_name": "Greenwich", "longitude_of_prime_meridian": 0}
_ANGLES = {"rad": 1, "radian": 1, "microrad": 1e-6, "microradian": 1e-6}  # seen from a satellite


def mapping_named(attribute: str, array: Any) -> str:
    """The attribute may name one for each set of coordinates, as in "osgb: x y wgs84: lat lon"."""
    choices = re.findall(r"(\S+):((?:\s+[^\s:]+(?!\S))*)", attribute)
    for_axes = (name for name, listed in choices if set(listed.split()) & set(array.dims))
    return str(next(for_axes, choices[0][0] if choices else attribute.strip()))


def georeference(array: Any, mapping: dict[str, Any] | None) -> Georeference:
    """A system goes only with the coordinates that it describes."""
    mapping = mapping and {key: value for key, value in mapping.items() if key[0] != "_"}
    centres, crs, doubt = places_of(array).centres, None, ""
    has_degrees = centres.keys() >= {"lon", "lat"}
    if has_degrees and 1 in (lon := centres["lon"]).shape[-2:]:  # it may jump from 180 to -180
        centres["lon"] = np.unwrap(lon.ravel(), period=360).astype(lon.dtype).reshape(lon.shape)
    plane = {kind: centres.pop(kind) for kind in "xy" if kind in centres}
    axes = {kind_of(dim, array[dim].attrs): array[dim] for dim in array.dims}
    if len(plane) < 2 or ((mapping or has_degrees) and all(_counts(axes[kind]) for kind in plane)):
        plane = {}
    try:
        crs = _system(mapping) if mapping else None
        if crs and not system_of(crs).is_geographic:
            plane = {kind: plane[kind] * _unit(axes[kind], crs, mapping) for kind in plane}
    except GridError as error:
        plane, doubt = {}, str(error)
    if has_degrees and (not plane or is_lonlat(crs)):
        plane = {"x": centres.pop("lon"), "y": centres.pop("lat")}
        crs = crs if is_lonlat(crs) else LONLAT
    elif crs and not plane:
        doubt = doubt or "has a grid mapping, but no coordinates in it"
    where = Georeference.of_centres(Places(array.shape, centres | plane, crs))
    coordinates = {name: each.variable for name, each in array.coords.items()}
    return where._replace(netcdf=(array.dims, coordinates, mapping), doubt=doubt)


def coordinates_for(where: Georeference) -> tuple[Any, dict[str, Any], Any]:
    """The dimensions, coordinates and grid mapping for a raster of another format."""
    if where.transform is None:
        return ("y", "x"), {}, None
    if where.transform[0, 1] or where.transform[1, 0]:
        raise GridError("the input is rotated, which NetCDF's coordinates cannot say; use .tif")
    system = where.crs and system_of(where.crs)
    attrs = {axis: {"standard_name": f"projection_{axis}_coordinate"} for axis in "yx"}
    attrs |= {each["axis"].lower(): each for each in (system.cs_to_cf() if system else ())}
    dims = ("lat", "lon") if is_lonlat(where.crs) else ("y", "x")
    coordinates = {
        dim: xarray.Variable(dim, where.plane(axis).ravel(), attrs[axis] | {"axis": axis.upper()})
        for dim, axis in zip(dims, "yx", strict=True)
    }
    return dims, coordinates, system.to_cf() | {"spatial_ref": where.crs} if system else None


def _counts(axis: Any) -> bool:
    counts = np.arange(axis.size) + (axis.values[0] == 1)
    return "units" not in axis.attrs and np.array_equal(axis.values, counts)


def _system(mapping: dict[str, Any]) -> str:
    require_extra("a grid mapping", "netcdf", "pyproj")
    import pyproj

    if mapping.keys() & {"earth_radius", "semi_major_axis"} and not mapping.keys() & _GREENWICH:
        mapping = mapping | _GREENWICH  # which PROJ takes a third of a second to look up
    try:
        return str(pyproj.CRS.from_cf(mapping).to_wkt())
    except (pyproj.exceptions.CRSError, KeyError, TypeError, ValueError) as error:
        raise GridError(f"has a grid mapping that pyproj cannot read ({error!s:.100})") from None


def _unit(axis: Any, crs: str, mapping: Any) -> float:
    """That of a coordinate, in the units of its system. GDAL takes most of these for metres."""
    from pyproj.database import get_units_map

    if not (text := str(axis.attrs.get("units", "")).strip()):
        return 1.0
    height = float(mapping.get("perspective_point_height", np.nan))
    sizes = {name: size * height for name, size in _ANGLES.items()}
    for unit in get_units_map(category="linear").values():
        sizes |= dict.fromkeys([unit.name.lower(), str(unit.proj_short_name)], unit.conv_factor)
    count, name = re.findall(r"(?s)^(\d+\.?\d*)?\s*(.*?)s?$", text.lower())[0]
    name = name.replace("meter", "metre").replace("feet", "foot").replace("_", " ")
    if np.isnan(size := sizes.get(name, np.nan)):
        raise GridError(
            f"has {axis.name} in {text!r:.40}, which is no unit of length that PROJ knows"
        )
    return float(float(count or 1) * size / system_of(crs).axis_info[0].unit_conversion_factor)
