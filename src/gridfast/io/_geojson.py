"""Regions as GeoJSON polygons in longitude and latitude, traced and projected by rasterio."""

import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from rasterio import Env, features
from rasterio.errors import NotGeoreferencedWarning
from rasterio.warp import transform

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index
from gridfast._inspect.measure import measure
from gridfast._space.named import Weights
from gridfast.io._antimeridian import area, cut
from gridfast.io._georeference import LONLAT, TOLERANCE, Georeference, unit_vectors
from gridfast.io._geotiff import differing_systems, projected

SIDE_FILES = ()
_DECIMALS = 9  # a tenth of a millimetre

# From rows of (column, row), counted at the cells' corners, to rows of (x, y).
Place = Callable[[Array], Array]
Polygons = dict[int, list[list[Array]]]  # by label: each piece's outer ring and its holes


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


def write(path: str, grid: Array, where: Georeference | None, weights: Weights | None) -> None:
    place, crs = plane_of(where, grid.shape)
    if not crs:
        warnings.warn(
            "the input names no coordinate system, and is taken to be in degrees", stacklevel=2
        )
    with Env(), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        is_lonlat = not (crs and differing_systems(crs, LONLAT))
        polygons = _in_degrees(grid, place) if is_lonlat else None
        polygons = polygons or _projected(grid, place, crs or LONLAT)
    totals = measure(grid if grid.min() >= 0 else np.maximum(grid, 0), weights)
    named = totals.weights if isinstance(totals.weights, dict) else {"weight": totals.weights}
    columns = {"label": totals.labels, "cells": totals.cells}
    columns |= {f"weight {name}" if name in columns else name: each for name, each in named.items()}
    with open(path, "w", encoding="ascii") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for at, label in enumerate(totals.labels.tolist()):
            parts = [[ring.round(_DECIMALS).tolist() for ring in p] for p in polygons[label]]
            geometry = {"type": "MultiPolygon", "coordinates": parts}
            if len(parts) == 1:
                geometry = {"type": "Polygon", "coordinates": parts[0]}
            properties = {name: each[at].item() for name, each in columns.items()}
            feature = {"type": "Feature", "properties": properties, "geometry": geometry}
            file.write(",\n"[not at :] + json.dumps(feature, separators=(",", ":")))
        file.write("\n]}\n")


def _between_centres(x: Array, y: Array) -> Place:
    padded = np.pad(
        np.stack([x, y], axis=-1), [(1, 1), (1, 1), (0, 0)], "reflect", reflect_type="odd"
    )
    corners = (padded[1:, 1:] + padded[1:, :-1] + padded[:-1, 1:] + padded[:-1, :-1]) / 4
    return lambda points: corners[points[:, 1].astype(int), points[:, 0].astype(int)]


def _in_degrees(grid: Array, place: Place) -> Polygons | None:
    """For a grid whose sides run along meridians and parallels, and None for any other."""
    rows, cols = grid.shape
    down = place(np.column_stack([np.zeros(rows + 1), np.arange(rows + 1)]))
    across = place(np.column_stack([np.arange(cols + 1), np.zeros(cols + 1)]))
    if np.ptp(across[:, 0]) == np.ptp(down[:, 1]) == 0:
        grid, across, down = grid.T, down, across
    elif np.ptp(down[:, 0]) or np.ptp(across[:, 1]):
        return None
    lon, lat = across[:, 0], down[:, 1].clip(-90, 90)  # a row may be centred on a pole
    if lon[0] > lon[-1]:
        grid, lon = grid[:, ::-1], lon[::-1]
    if abs(lon).max() > 180 + 1e-9:  # as in a grid from 0 to 360: lay its columns out afresh
        if abs(lon[-1] - lon[0] - 360) < TOLERANCE * (lon[1] - lon[0]):
            lon[-1] = lon[0] + 360
        edges = np.unique(np.append((lon + 180) % 360 - 180, [-180, 180]).round(_DECIMALS))
        middles = ((edges[:-1] + edges[1:]) / 2 - lon[0]) % 360 + lon[0]
        grid, lon = np.pad(grid, [(0, 0), (0, 1)])[:, np.searchsorted(lon, middles) - 1], edges
    polygons = defaultdict(list)
    for label, rings in _traced(np.ascontiguousarray(grid)):
        corners = (ring.astype(int).T for ring in rings)
        polygons[label].append(_wound([np.column_stack([lon[x], lat[y]]) for x, y in corners]))
    return polygons


def _projected(grid: Array, place: Place, crs: str) -> Polygons:
    def in_degrees(points: Array) -> Array:
        try:
            lon, lat = map(np.array, transform(crs, LONLAT, *place(points).T))
        except Exception as error:  # GDAL's errors have no public class
            raise GridError(
                f"the regions have no longitudes and latitudes: {error!s:.100}"
            ) from error
        if not np.isfinite(lon + lat).all():
            raise GridError("some regions reach beyond the edge of the projection; use .tif")
        return np.column_stack([(lon + 180) % 360 - 180, lat])

    polygons: Polygons = defaultdict(list)
    if not (traced := [(label, _wound(rings)) for label, rings in _traced(grid)]):
        return polygons
    cell = np.unravel_index((grid > 0).argmax(), grid.shape)[::-1] + np.array(
        [[0, 0], [1, 0], [1, 1]]
    )
    way = 1 if np.linalg.det(unit_vectors(*in_degrees(cell).T)) > 0 else -1  # is it mirrored?
    flat = [_every_corner(ring[::way]) for _, rings in traced for ring in rings]
    placed = iter(np.split(in_degrees(np.concatenate(flat)), np.cumsum(list(map(len, flat)))))
    for label, rings in traced:
        polygons[label] += cut([next(placed) for _ in rings])
    return polygons


def _traced(grid: Array) -> Iterator[tuple[int, list[Array]]]:
    """Each piece of each region: its label, and its outer ring and holes as (column, row)."""
    for shape, label in features.shapes(grid, grid > 0):
        yield int(label), list(map(np.array, shape["coordinates"]))


def _every_corner(ring: Array) -> Array:
    """A straight side is curved in degrees, and neighbours must bend at the same points."""
    along = np.concatenate([[0], abs(np.diff(ring, axis=0)).sum(axis=1).cumsum()])
    steps = np.arange(along[-1] + 1)
    return np.column_stack([np.interp(steps, along, axis) for axis in ring.T]).round()


def _wound(rings: list[Array]) -> list[Array]:
    """Anticlockwise round an area and clockwise round its holes, as RFC 7946 asks."""
    return [ring if (area(ring) > 0) == (at == 0) else ring[::-1] for at, ring in enumerate(rings)]
