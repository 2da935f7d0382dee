"""Regions as GeoJSON polygons in longitude and latitude, traced and projected by rasterio."""

import json
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from rasterio import Env, features
from rasterio.errors import NotGeoreferencedWarning
from rasterio.warp import transform_geom

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index
from gridfast._inspect.measure import measure
from gridfast.io._georeference import LONLAT, Georeference, unit_vectors
from gridfast.io._geotiff import differing_systems, projected

SIDE_FILES = ()
_DECIMALS = 9  # a tenth of a millimetre

# From rows of (column, row), counted at the cells' corners, to rows of (x, y).
Place = Callable[[Array], Array]


def plane_of(where: Georeference | None, shape: Index) -> tuple[Place, str | None]:
    """Where the cells lie, and in which system, if the input says. Refuses what has no degrees."""
    if where and where.transform is not None and (where.crs or "lon" not in where.centres):
        if where.crs or where.may_be_degrees(shape):
            linear, origin = where.transform[:, :2].T, where.transform[:, 2]
            return lambda points: points @ linear + origin, where.crs
        cause = "names no coordinate system; give it one, as in a .prj file, or use .tif"
    elif where and "lon" in where.centres and min(shape[-2:]) > 1:
        lon, lat = where.centres["lon"]
        if 1 in lon.shape and 1 in lat.shape:
            return _between_centres(*np.broadcast_arrays(lon, lat)), LONLAT
        # A curved grid is traced in a projection about its middle, which has no seam.
        points = unit_vectors(lon, lat).reshape(-1, 3)
        x, y, z = middle = points.mean(axis=0)
        if (points @ middle > 0).all():
            east, north = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
            crs = f"+proj=stere +lon_0={east} +lat_0={north} +datum=WGS84"
            flat = projected(crs, lon.ravel(), lat.ravel())
            return _between_centres(*(axis.reshape(lon.shape) for axis in flat)), crs
        cause = "is a curved grid with gaps, or wider than a hemisphere; use .nc"
    else:
        cause = "has no coordinates; give a georeferenced raster, or use .tif"
    raise GridError(f"GeoJSON is in longitude and latitude, and the input {cause}")


def write(path: str, grid: Array, where: Georeference | None, weights: Array | None) -> None:
    place, crs = plane_of(where, grid.shape)
    if not crs:
        warnings.warn("the input names no coordinate system, and is taken to be in degrees", stacklevel=2)
    with Env(), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        if crs and differing_systems(crs, LONLAT):
            polygons = _projected(grid, place, crs)
        else:
            polygons = _in_degrees(grid, place)
    totals = measure(np.maximum(grid, 0), weights)
    columns = (each.tolist() for each in (totals.labels, totals.cells, totals.weights))
    with open(path, "w", encoding="ascii") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for at, (label, cells, weight) in enumerate(zip(*columns, strict=True)):
            parts = [[_wound(ring, hole=n > 0) for n, ring in enumerate(p)] for p in polygons[label]]
            geometry = {"type": "MultiPolygon", "coordinates": parts}
            if len(parts) == 1:
                geometry = {"type": "Polygon", "coordinates": parts[0]}
            properties = {"label": label, "cells": cells, "weight": weight}
            feature = {"type": "Feature", "properties": properties, "geometry": geometry}
            file.write(",\n"[not at :] + json.dumps(feature, separators=(",", ":")))
        file.write("\n]}\n")


def _between_centres(x: Array, y: Array) -> Place:
    padded = np.pad(np.stack([x, y], axis=-1), [(1, 1), (1, 1), (0, 0)], "reflect", reflect_type="odd")
    corners = (padded[1:, 1:] + padded[1:, :-1] + padded[:-1, 1:] + padded[:-1, :-1]) / 4
    return lambda points: corners[points[:, 1].astype(int), points[:, 0].astype(int)]


def _in_degrees(grid: Array, place: Place) -> dict[int, list[Any]]:
    """Cells beyond 180 degrees, as in a grid from 0 to 360, are moved by a turn."""
    rows, cols = grid.shape
    turns = np.zeros(1)
    if abs(place(np.array([[0, 0], [cols, 0], [0, rows], [cols, rows]]))[:, 0]).max() > 180 + 1e-9:
        starts = np.indices(grid.shape)[::-1].reshape(2, -1).T
        middles = (place(starts)[:, 0] + place(starts + 1)[:, 0]) / 2
        turns = np.floor((middles + 180) / 360).reshape(grid.shape)
    polygons = defaultdict(list)
    for turn in np.unique(turns):
        for shape, label in features.shapes(grid, (grid > 0) & (turns == turn)):
            rings = [place(np.array(ring)) - (360 * turn, 0) for ring in shape["coordinates"]]
            polygons[int(label)].append(rings)
    return polygons


def _projected(grid: Array, place: Place, crs: str) -> dict[int, list[Any]]:
    labels, shapes = [], []
    for shape, label in features.shapes(grid, grid > 0):
        rings = [place(_every_corner(ring)).tolist() for ring in shape["coordinates"]]
        labels.append(int(label))
        shapes.append({"type": "Polygon", "coordinates": rings})
    try:
        shapes = transform_geom(crs, LONLAT, shapes)
    except Exception as error:  # GDAL's errors have no public class
        raise GridError(f"the regions have no longitudes and latitudes: {error!s:.100}") from error
    polygons = defaultdict(list)
    for label, shape in zip(labels, shapes, strict=True):
        polygons[label] += _polygons_in(shape)
    return polygons


def _polygons_in(shape: Any) -> list[Any]:
    """Cutting at the antimeridian may change a shape's type."""
    if shape["type"] == "GeometryCollection":
        return [part for each in shape["geometries"] for part in _polygons_in(each)]
    if shape["type"] == "Polygon":
        return [shape["coordinates"]]
    return list(shape["coordinates"]) if shape["type"] == "MultiPolygon" else []


def _every_corner(ring: Any) -> Array:
    """A straight side is curved in degrees, and neighbours must bend at the same points."""
    points = np.array(ring)
    along = np.concatenate([[0], abs(np.diff(points, axis=0)).sum(axis=1).cumsum()])
    steps = np.arange(along[-1] + 1)
    return np.column_stack([np.interp(steps, along, axis) for axis in points.T]).round()


def _wound(ring: Any, *, hole: bool) -> Any:
    """Anticlockwise round an area and clockwise round a hole, as RFC 7946 asks."""
    points = np.array(ring)
    points[:, 1] = points[:, 1].clip(-90, 90)  # a row of cells may be centred on a pole
    x, y = (points - points[0]).T
    is_clockwise = x[:-1] @ y[1:] < x[1:] @ y[:-1]
    return points[:: 1 if is_clockwise == hole else -1].round(_DECIMALS).tolist()
