"""Lays a layer's polygons over points or a raster, and merges them by label."""

import numpy as np
import shapely

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid
from gridfast._space.ids import admit_ids
from gridfast._space.labels import after_zero
from gridfast._space.places import are_one_system, is_lonlat, projected
from gridfast.io._document import Document
from gridfast.io._georeference import Georeference
from gridfast.io._layers import Layer, column, load

_POINTS_AT_ONCE = 1 << 18


def features_at(layer: Layer, x: Array, y: Array) -> Grid:
    """The last that holds each point, or -1."""
    found, tree = np.full(len(x), -1, np.int32), shapely.STRtree(layer.geometry)
    if is_lonlat(layer.system):  # 0 to 360, or -180 to 180
        west = shapely.total_bounds(layer.geometry)[0]
        x = np.where(np.isfinite(x), x, np.nan)
        x = x - 360 * np.floor((x - west) / 360)
    shapely.prepare(layer.geometry)
    for start in range(0, len(x), _POINTS_AT_ONCE):
        chunk = slice(start, start + _POINTS_AT_ONCE)
        points, features = tree.query(shapely.points(x[chunk], y[chunk]))
        holds = shapely.intersects_xy(layer.geometry[features], x[chunk][points], y[chunk][points])
        np.maximum.at(found, start + points[holds], features[holds])
    return found


def ids_over(
    document: Document, chosen: list[str], variable: str | None, where: Georeference
) -> Array:
    """`chosen` may name a GeoPackage's layer, and a column. Without one, each feature is an id."""
    layer = load(document, variable or (chosen[0] if chosen else None))
    name = ":".join(chosen)
    if chosen[:1] == [layer.name] and name not in layer.table.column_names:
        name = ":".join(chosen[1:])
    ids: Array = np.arange(1, len(layer.geometry) + 1)
    is_flat = ~shapely.is_missing(layer.geometry) & (shapely.get_dimensions(layer.geometry) < 2)
    if is_flat.any():
        raise document.error(None, f"feature {is_flat.argmax():,}, counted from 0, is no polygon")
    try:
        if name:
            ranks, known = admit_ids(column(document, layer, name), name, ids > 0)
            ids = after_zero(known)[ranks] if known.dtype.kind in "iu" else ranks
        features = _features_over(layer, where)
    except GridError as error:
        raise document.error(None, str(error).removeprefix(f"{document.name}: ")) from None
    if features.max() < 0:
        raise document.error(None, "it covers no cell of the raster; check their systems")
    return np.array(np.append(ids, np.int64(0))[features])


def _features_over(layer: Layer, where: Georeference) -> Grid:
    """As `features_at`, for the centres of a raster's cells."""
    where, shape = where.on_globe(), where.places.shape[-2:]
    if layer.system and not where.crs and is_lonlat(layer.system):
        where = where.in_degrees("the layer is in longitude and latitude")
    is_alike = not (layer.system and where.crs) or are_one_system(layer.system, where.crs)
    if is_alike and where.transform is not None:
        return _burnt(layer.geometry, where)
    # The centres go to the layer's system: polygons far from a projection would tear in it.
    x, y = np.broadcast_arrays(where.plane("x"), where.plane("y"))
    if layer.system and where.crs:
        x, y = projected(x, y, where.crs, layer.system)
    return features_at(layer, x.ravel(), y.ravel()).reshape(shape)


def dissolved(shapes: Array, labels: Array) -> Array:
    """One for each positive label, in order."""
    order = np.argsort(labels, kind="stable")
    solids = shapely.make_valid(shapes[order], method="structure", keep_collapsed=False)
    groups = np.split(solids, np.flatnonzero(np.diff(labels[order], prepend=0)))[1:]
    return np.array([shapely.union_all(group) for group in groups], object)


def _burnt(shapes: Array, where: Georeference) -> Grid:
    from rasterio import Affine, features

    numbered = [(shape, at) for at, shape in enumerate(shapes) if shape and not shape.is_empty]
    found = np.full(where.places.shape[-2:], -1, np.int32)
    x = where.plane("x")
    west, _, east, _ = shapely.total_bounds(shapes)
    for turn in (0, 360, -360) if is_lonlat(where.crs) else (0,):
        if west + turn <= x.max() and east + turn >= x.min():
            transform = where.regular("a layer over a raster") - [[0, 0, turn], [0, 0, 0]]
            features.rasterize(numbered, out=found, transform=Affine(*transform.flat))
    return found
