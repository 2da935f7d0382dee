"""A feature for each region: its outline, its totals and its name."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array
from gridfast._inspect.measure import measure
from gridfast._inspect.measurement import Measurement
from gridfast._space.named import Weights
from gridfast.io._formats import module_for
from gridfast.io._georeference import Georeference


def columns_of(found: Measurement, names: Any) -> dict[str, Any]:
    columns: dict[str, Any] = {"label": found.labels}
    if names is not None:
        columns["name"] = names_of(found.labels, names)
    columns["cells"] = found.cells
    several = found.weights if isinstance(found.weights, dict) else {"weight": found.weights}
    for name, totals in several.items():
        is_taken = str(name).lower() in map(str.lower, columns)
        columns["weight " * is_taken + str(name)] = totals
    return columns


def names_of(labels: Array, names: Any) -> list[str | None]:
    if isinstance(names, str | bytes) or not np.iterable(names):
        raise TypeError(f"names must be a sequence or a mapping, not {type(names).__name__}")
    named = names if isinstance(names, Mapping) else dict(enumerate(names, 1))
    if (label := next((each for each in labels.tolist() if each not in named), None)) is not None:
        message = f"names has {counted(len(named), 'name')}, and none for label {label}"
        raise GridError(message, argument="names")
    return [None if named[each] is None else str(named[each]) for each in labels.tolist()]


def write(
    path: str,
    format: str,
    grid: Array,
    where: Georeference,
    weights: Weights | None = None,
    names: Any = None,
    simplify: float = 0.0,
) -> None:
    """`names` are those of labels 1, 2 and so on, or by label."""
    from gridfast.io._outlines import outlines, plane_for

    found = measure(grid if grid.min() >= 0 else np.maximum(grid, 0), weights)
    columns, (where, in_degrees) = columns_of(found, names), plane_for(format, where)
    shapes = outlines(grid, where, in_degrees, simplify)
    if format == "geojson":
        _write_geojson(path, shapes, columns)
    else:
        layers, system = module_for(format), "EPSG:4326" if in_degrees else where.crs
        layers.write(path, format, layers.of_columns(shapes, columns, system))


def _write_geojson(path: str, shapes: Array, columns: dict[str, Any]) -> None:
    """GEOS prints coordinates nine times as quickly as GDAL does."""
    import shapely

    is_whole = shapely.get_num_geometries(shapes) == 1
    geometries = shapely.to_geojson(np.where(is_whole, shapely.get_geometry(shapes, 0), shapes))
    rows = zip(*(np.array(each, object).tolist() for each in columns.values()), strict=True)
    properties = (json.dumps(dict(zip(columns, row, strict=True))) for row in rows)
    features = (
        '{{"type":"Feature","properties":{},"geometry":{}}}'.format(*each)
        for each in zip(properties, geometries, strict=True)
    )
    with open(path, "w", encoding="ascii") as file:
        file.write('{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n")
