"""A raster's regions as polygons, which GDAL traces and Shapely joins and smooths."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from rasterio import Env, features
from rasterio.errors import NotGeoreferencedWarning

from gridfast._core.errors import GridError
from gridfast._core.types import Array
from gridfast._space.globe import directions
from gridfast._space.labels import after_zero
from gridfast._space.places import LONLAT, TOLERANCE, is_lonlat, projected, system_of
from gridfast.io._antimeridian import cut
from gridfast.io._georeference import Georeference


def plane_for(format: str, where: Georeference) -> tuple[Georeference, bool]:
    """What places the cells, if anything does, and whether the layer is to be in degrees."""
    if not where.is_placed or where.on_globe().doubt:
        cause = where.doubt or "has no coordinates"
        raise GridError(f"polygons need a place, and the input {cause}; use .nc or .npy")
    where = where.on_globe()
    if format == "geojson":
        where = where.in_degrees("GeoJSON is in longitude and latitude")
    if where.transform is not None:
        is_turned = where.crs and system_of(where.crs).is_geographic and not is_lonlat(where.crs)
        return where, format == "geojson" or bool(is_turned)  # few programs know a rotated pole
    x, y = where.plane("x"), where.plane("y")
    is_sound = min(where.places.shape[-2:]) > 1 and np.isfinite(x).all() and np.isfinite(y).all()
    if is_curved := 1 not in x.shape and is_lonlat(where.crs):
        points = directions(x, y).reshape(-1, 3)  # a wider one may fold over itself
        is_sound &= (points @ points.mean(axis=0) > 0).all()
    if not is_sound:
        raise GridError(
            "polygons need the cells' corners, and the input has only one row of centres, gaps "
            "among them, or a curved grid wider than a hemisphere; use .nc"
        )
    return where, format == "geojson" or is_curved


def outlines(grid: Array, where: Georeference, in_degrees: bool, simplify: float) -> Array:
    """A shape for each positive label, in order. Neighbours share every vertex."""
    if not (inside := grid > 0).any():
        return np.empty(0, object)
    place = partial(_placed, where, in_degrees)
    # A vertex at every cell's corner, so that a straight border bends as one when it is projected.
    step = 0.25 if min(grid.shape) < 3 and where.transform is not None else 1.0
    dense = shapely.orient_polygons(shapely.segmentize(_traced(grid, inside), step))
    shapes = shapely.transform(dense, lambda corners: place(np.rint(corners / step) * step))
    if in_degrees:
        area = _cell_area(inside, place, step)
        shapes = cut(shapes if area > 0 else shapely.reverse(shapes), np.degrees(abs(area) ** 0.5))
    if simplify:
        width = np.sqrt(shapely.area(shapes).sum() / np.count_nonzero(inside))
        shapes = shapely.coverage_simplify(shapes, simplify * width)
    oriented: Array = shapely.orient_polygons(shapes)  # as RFC 7946 asks
    return oriented


def _traced(grid: Array, inside: Array) -> Array:
    """In (column, row)."""
    with Env(), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        found = sorted(features.shapes(grid, inside), key=lambda piece: piece[1])
    rings = [ring for piece, _ in found for ring in piece["coordinates"]]
    corners = np.array([corner for ring in rings for corner in ring])
    _, pieces = np.unique([label for _, label in found], return_counts=True)
    counts = list(map(len, rings)), [len(piece["coordinates"]) for piece, _ in found], pieces
    offsets = tuple(after_zero(np.cumsum(each)) for each in counts)
    shapes: Array = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, corners, offsets)
    return shapes


def _placed(where: Georeference, in_degrees: bool, corners: Array) -> Array:
    x, y = where.corners_at(corners).T
    if in_degrees and where.crs and system_of(where.crs).is_geographic:
        y = y.clip(-90, 90)  # a row may be centred on a pole
        if 1 in (centres := where.plane("x")).shape or where.transform is not None:
            rows, cols = where.places.shape[-2:]
            west = where.corners_at(np.array([[0, 0], [cols, rows]]))[:, 0].min()
            slack = TOLERANCE * np.ptp(centres) / max(centres.size - 1, 1)
            x = np.where(x > west + 360 - slack, west + 360, x)  # a world is rounded, or overlaps
    if in_degrees:
        x, y = projected(x, y, where.crs or LONLAT, LONLAT)
    if not np.isfinite(x + y).all():
        raise GridError("some regions reach beyond the edge of the projection; use .gpkg or .tif")
    return np.column_stack([x, y])


def _cell_area(inside: Array, place: Callable[[Array], Array], step: float) -> float:
    """Of a cell amid the regions, on the unit sphere. Negative if the map mirrors the grid."""
    rows = np.flatnonzero(inside.any(axis=1))
    cols = np.flatnonzero(inside[row := rows[len(rows) // 2]])
    square = [cols[len(cols) // 2], row] + step * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    points = directions(*place(square).T)
    return float(np.cross(*points[2:] - points[:2]) @ points.mean(axis=0) / 2)
