"""A grid's place by the CF conventions, which pyproj reads and writes."""

import re
from typing import Any

import numpy as np
import xarray

from gridfast._core.errors import GridError
from gridfast._core.extras import require_extra
from gridfast._core.types import Array
from gridfast._space.places import (
    LONLAT,
    Places,
    geodetic_of,
    is_lonlat,
    kind_of,
    places_of,
    projected,
    system_of,
)
from gridfast.io._georeference import Georeference

_GREENWICH = {"prime_meridian_name": "Greenwich", "longitude_of_prime_meridian": 0}
_NAMES = {"epsg_code", "esri_pe_string", "proj4", "proj4text"}  # beyond the conventions
_ANGLES = {"rad": 1, "radian": 1, "microrad": 1e-6, "microradian": 1e-6}  # seen from a satellite


def mapping_named(attribute: str, array: Any) -> str:
    """The attribute may name one for each set of coordinates, as in "osgb: x y wgs84: lat lon"."""
    choices = re.findall(r"(\S+):((?:\s+[^\s:]+(?!\S))*)", attribute)
    for_axes = (name for name, listed in choices if set(listed.split()) & set(array.dims))
    return str(next(for_axes, choices[0][0] if choices else attribute.strip()))


def georeference(array: Any, mapping: dict[str, Any] | None) -> Georeference:
    """A system goes only with the coordinates that it describes. In doubt, they have none."""
    mapping = mapping and {key: value for key, value in mapping.items() if key[0] != "_"}
    centres, doubt = places_of(array).centres, ""
    has_degrees = centres.keys() >= {"lon", "lat"}
    if has_degrees and 1 in (lon := centres["lon"]).shape[-2:]:  # it may jump from 180 to -180
        centres["lon"] = np.unwrap(lon.ravel(), period=360).astype(lon.dtype).reshape(lon.shape)
    axes = {kind_of(dim, array[dim].attrs): array[dim] for dim in array.dims}
    if (mapping or has_degrees) and all(_counts(axes[kind]) for kind in "xy" if kind in centres):
        centres = {kind: each for kind, each in centres.items() if kind not in ("x", "y")}
    places = Places(array.shape, centres)
    try:
        places = _in_system(places, mapping, axes) if mapping else places
    except GridError as error:
        doubt = str(error)
    if has_degrees and ("x" not in centres or is_lonlat(places.crs)):
        centres["x"], centres["y"] = centres.pop("lon"), centres.pop("lat")
        places, doubt = Places(array.shape, centres, places.crs or LONLAT), ""
    coordinates = {name: each.variable for name, each in array.coords.items()}
    netcdf = array.dims, coordinates, mapping
    return Georeference.of_centres(places)._replace(netcdf=netcdf, doubt=doubt)


def _in_system(places: Places, mapping: dict[str, Any], axes: dict[Any, Any]) -> Places:
    """With x and y in the units of the mapping's system."""
    crs, centres = _system(mapping), dict(places.centres)
    has_degrees = centres.keys() >= {"lon", "lat"}
    if has_degrees and is_lonlat(crs):
        return places._replace(crs=crs)
    if not centres.keys() >= {"x", "y"}:
        raise GridError("has a grid mapping, but no coordinates in it")
    if not system_of(crs).is_geographic:
        centres |= {kind: centres[kind] * _unit(axes[kind], crs, mapping) for kind in "xy"}
    if has_degrees and not _agrees_with_degrees(centres, crs):
        raise GridError("has a grid mapping that disagrees with its longitudes and latitudes")
    return Places(places.shape, centres, crs)


def _agrees_with_degrees(centres: dict[str, Array], crs: str) -> bool:
    """To within a cell, at those of the first and last cells that have any."""
    x, y, lon, lat = (centres[kind].flat[[0, -1]] for kind in ("x", "y", "lon", "lat"))
    found = projected(lon, lat, geodetic_of(crs), crs)
    cell = max(np.ptp(centres[kind]) / max(centres[kind].size - 1, 1) for kind in "xy")
    gaps = np.hypot(x - found[0], y - found[1])
    gaps = abs((gaps + 180) % 360 - 180) if system_of(crs).is_geographic else gaps
    return not (gaps[np.isfinite(gaps)] > cell).any()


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
    # pyproj would overlook the origin of a cone with one parallel, and one name for a meridian.
    is_cone = "lambert_conformal" in str(mapping.get("grid_mapping_name"))
    if is_cone and "standard_parallel" in mapping:
        mapping = mapping | {"standard_parallel": np.resize(mapping["standard_parallel"], 2)}
    if (meridian := mapping.get("longitude_of_central_meridian")) is not None:
        mapping = {"longitude_of_projection_origin": meridian} | mapping
    try:
        if mapping.keys() & {"crs_wkt", "spatial_ref"} or not (named := mapping.keys() & _NAMES):
            return str(pyproj.CRS.from_cf(mapping).to_wkt())
        return str(pyproj.CRS(np.asarray(mapping[min(named)]).item()).to_wkt())
    except (pyproj.exceptions.CRSError, KeyError, TypeError, ValueError) as error:
        raise GridError(f"has a grid mapping that pyproj cannot read ({error!s:.100})") from None


def _unit(axis: Any, crs: str, mapping: Any) -> float:
    """That of a coordinate, in the units of its system. GDAL takes most of these for metres."""
    from pyproj.database import get_units_map

    if not (text := str(axis.attrs.get("units", "")).strip(" .")) or text == "1":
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
