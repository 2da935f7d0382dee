"""Regions as GeoJSON polygons in longitude and latitude, traced and projected by rasterio."""

import json
import warnings
from collections import defaultdict
from typing import Any

import numpy as np
from rasterio import Affine, Env, features
from rasterio.errors import NotGeoreferencedWarning
from rasterio.warp import transform_geom

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index
from gridfast._inspect.measure import measure
from gridfast.io._georeference import LONLAT, Georeference
from gridfast.io._geotiff import differing_systems

SIDE_FILES = ()
_DECIMALS = 9  # a tenth of a millimetre


def check(where: Georeference | None, shape: Index) -> Georeference:
    if where is None:
        raise GridError(
            "GeoJSON is in longitude and latitude, and the input has no coordinates; "
            "use .tif, or give a georeferenced raster"
        )
    where.regular("GeoJSON")
    if not where.crs and not where.may_be_degrees(shape):
        raise GridError(
            "GeoJSON is in longitude and latitude, and the input names no coordinate system; "
            "give it one, as in a .prj file, or use .tif"
        )
    return where


def write(path: str, grid: Array, where: Georeference | None, weights: Array | None) -> None:
    where = check(where, grid.shape)
    if not where.crs:
        warnings.warn(
            "the input names no coordinate system; its x and y are taken as degrees", stacklevel=2
        )
    with Env(), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        is_lonlat = not where.crs or (
            where.is_geographic and not differing_systems(where.crs, LONLAT)
        )
        polygons = _in_degrees(grid, where.regular()) if is_lonlat else _projected(grid, where)
    labels = sorted(polygons)
    totals = measure(np.maximum(grid, 0), weights)
    with open(path, "w", encoding="ascii") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for at, label in enumerate(labels):
            parts = [
                [_wound(ring, hole=n > 0) for n, ring in enumerate(part)]
                for part in polygons[label]
            ]
            feature = {
                "type": "Feature",
                "properties": {
                    "label": label,
                    "cells": totals.cells[at].item(),
                    "weight": totals.weights[at].item(),
                },
                "geometry": {"type": "Polygon", "coordinates": parts[0]}
                if len(parts) == 1
                else {"type": "MultiPolygon", "coordinates": parts},
            }
            file.write(",\n"[not at :] + json.dumps(feature, separators=(",", ":")))
        file.write("\n]}\n")


def _traced(grid: Array, inside: Array, transform: Any = Affine.identity()) -> dict[int, list[Any]]:  # noqa: B008
    polygons = defaultdict(list)
    for shape, label in features.shapes(grid, inside, transform=transform):
        polygons[int(label)].append(shape["coordinates"])
    return polygons


def _in_degrees(grid: Array, transform: Array) -> dict[int, list[Any]]:
    """Cells beyond 180 degrees, as in a grid from 0 to 360, are moved by a turn."""
    rows, cols = np.ogrid[: len(grid), : grid.shape[1]]
    across, down, west = transform[0]
    lon = west + (across * (cols + 0.5) if across else 0) + (down * (rows + 0.5) if down else 0)
    turns = np.floor((lon + 180) / 360)
    polygons: dict[int, list[Any]] = defaultdict(list)
    for turn in np.unique(turns):
        moved = transform - [[0, 0, 360 * turn], [0, 0, 0]]
        for label, parts in _traced(
            grid, (grid > 0) & (turns == turn), Affine(*moved.flat)
        ).items():
            polygons[label] += parts
    return polygons


def _projected(grid: Array, where: Georeference) -> dict[int, list[Any]]:
    transform, traced = where.regular(), _traced(grid, grid > 0)
    shapes = [
        {
            "type": "MultiPolygon",
            "coordinates": [
                [
                    (_every_corner(ring) @ transform[:, :2].T + transform[:, 2]).tolist()
                    for ring in part
                ]
                for part in parts
            ],
        }
        for parts in traced.values()
    ]
    try:
        shapes = transform_geom(where.crs, LONLAT, shapes) if shapes else []
    except Exception as error:  # GDAL's errors have no public class
        raise GridError(f"the regions have no longitudes and latitudes: {error!s:.100}") from error
    return {label: _polygons_in(shape) for label, shape in zip(traced, shapes, strict=True)}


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
    return np.column_stack([np.interp(steps, along, axis) for axis in points.T])


def _wound(ring: Any, *, hole: bool) -> Any:
    """Anticlockwise round an area and clockwise round a hole, as RFC 7946 asks."""
    points = np.array(ring).clip((-180, -90), (180, 90))
    x, y = (points - points[0]).T
    is_clockwise = x[:-1] @ y[1:] < x[1:] @ y[:-1]
    return points[:: 1 if is_clockwise == hole else -1].round(_DECIMALS).tolist()
