"""Polygon layers, through pyogrio. Their columns stay Arrow's, which keeps every type and null."""

import io
import re
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow
import pyogrio
import shapely

from gridfast._core.arrays import first_index
from gridfast._core.types import Array
from gridfast._space.places import system_of
from gridfast.io._document import Document
from gridfast.io._georeference import TAKEN_AS_DEGREES
from gridfast.io._library import choose, library_for, listed, private_copy

_READ_SIDES = (".shx", ".dbf", ".prj", ".cpg")
_DRIVERS = {"gpkg": "GPKG", "shp": "ESRI Shapefile", "geojson": "GeoJSON", "fgb": "FlatGeobuf"}
_LINKED_SYSTEM = rb'(?i)"crs"\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"type"\s*:\s*"(?:link|url)'


class Layer(NamedTuple):
    geometry: Array  # of Shapely's shapes
    table: Any  # the other columns
    system: str | None = None
    has_ids: bool = False  # whether the first column is the file's own numbers for its features
    name: str = ""  # in a GeoPackage

    @property
    def crs(self) -> Any:
        """With `geometry`, this is what `Space.polygons` asks of a GeoDataFrame."""
        return self.system and system_of(self.system)

    def with_columns(self, columns: dict[str, Any]) -> "Layer":
        """A column that had one of their names is renamed, since formats ignore case."""
        table = self.table
        for name, values in columns.items():
            names = table.column_names
            for at in (at for at, old in enumerate(names) if old.lower() == name.lower()):
                names[at] = unused(old := names[at], names)
                warnings.warn(f"the input's column {old} is kept as {names[at]}", stacklevel=2)
            table = table.rename_columns(names).append_column(name, pyarrow.array(values))
        return self._replace(table=table)


def of_columns(shapes: Array, columns: dict[str, Any], system: str | None) -> Layer:
    """Some programs take only one kind of shape in a layer, so all are multipolygons if any is."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    if len(parts) != len(shapes) or shapely.is_empty(shapes).any():
        empty = np.full(len(shapes), shapely.MultiPolygon())
        parts = shapely.multipolygons(parts, indices=owners, out=empty)
    return Layer(parts, pyarrow.table(columns), system)


def unused(name: str, taken: list[str]) -> str:
    lower = {each.lower() for each in taken}
    choices = (f"{name}_{number}" if number else name for number in range(len(taken) + 1))
    return next(choice for choice in choices if choice.lower() not in lower)


def load(document: Document, wanted: str | None) -> Layer:
    """`wanted` chooses among the layers of a GeoPackage."""
    with library_for(document):
        return _read(document, wanted)


def _read(document: Document, wanted: str | None) -> Layer:
    is_json = document.format == "geojson"
    if is_json and re.search(_LINKED_SYSTEM, document.data):
        raise document.error(None, "its crs is a link, which is never followed; give an EPSG code")
    sides, chosen = _READ_SIDES if document.format == "shp" else (), ""
    with private_copy(document, sides, document.data if is_json else None) as path:
        if lost := [side for side in sides[:2] if not Path(path).with_suffix(side).exists()]:
            raise document.error(None, f"its {' and '.join(lost)} must lie beside it")
        if document.format == "gpkg":
            kinds = dict(pyogrio.list_layers(path))
            names = [
                name for name in kinds if re.search("Polygon|Surface|Unknown", str(kinds[name]))
            ]
            chosen = choose(document, names, wanted, "layer")
        # The prefix keeps GDAL from choosing a driver by the text, some of which open other files.
        meta, table = pyogrio.read_arrow(
            "GeoJSON:" * is_json + path,
            layer=chosen or 0,
            return_fids=True,
            datetime_as_string=True,  # which keeps each one's time zone
        )
    if not table.num_rows or not meta["geometry_type"]:
        raise document.error(None, "it has no features")
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            column.validate(full=True)
        except pyarrow.ArrowInvalid:
            remedy = "name its encoding in a .cpg file" if sides else "save it so"
            raise document.error(None, f"column {name} is not UTF-8; {remedy}") from None
    shapes = shapely.from_wkb(table.columns[-1].to_numpy(), on_invalid="fix")
    # Numbers that only count the features say nothing, and GeoJSON's may repeat a column.
    ids, names = table[0].to_numpy(), table.column_names[1:-1]
    counts = np.array_equal(ids, np.arange(len(ids)) + bool(chosen))
    has_ids = not counts and (bool(chosen) or (is_json and "id" not in names))
    own = table.select(range(not has_ids, table.num_columns - 1))
    own = own.rename_columns([unused("id", names), *names]) if has_ids and is_json else own
    return Layer(shapes, own, meta["crs"], has_ids, chosen)


def count_tables(path: str) -> int:
    """Of a GeoPackage, with its rasters, which pyogrio does not list."""
    with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as file:
        return int(file.execute("SELECT count(*) FROM gpkg_contents").fetchone()[0])


def column(document: Document, layer: Layer, name: str, noun: str = "") -> Array:
    """With a `noun`, amounts that every feature must have. Without, ids that any may lack."""
    kinds = pyarrow.types
    tests = kinds.is_integer, kinds.is_floating, kinds.is_boolean
    numeric = [
        field.name for field in layer.table.schema if any(test(field.type) for test in tests)
    ]
    alike = [each for each in layer.table.column_names if each.lower() == name.lower()]
    choices = f"the numeric columns are {listed(numeric, 40)}" if numeric else "none is numeric"
    if not alike:
        others = [each for each in layer.table.column_names if each not in numeric]
        choices += f"; the others are {listed(others)}" * bool(others and not noun)
        raise document.error(None, f"it has no column {name!r}; {choices}")
    name = name if name in alike else alike[0]
    values: Array = (stored := layer.table[name]).to_numpy()
    if not noun:
        is_plain = name in numeric and not stored.null_count
        return values if is_plain else np.array(stored.to_pylist(), object)
    is_faulty = stored.is_null().to_numpy() | (name not in numeric)
    if not is_faulty.any():
        is_faulty = ~((values >= 0) & (values < np.inf))
    if is_faulty.any():
        row = first_index(is_faulty)[0]
        found = "null" if (value := stored[row].as_py()) is None else f"{value!r:.40}"
        found = f"the text {found}" if isinstance(value, str) else found
        place = f"column {name} has {found} in feature {row:,}, counted from 0"
        raise document.error(None, f"{place}, which cannot be {noun}; {choices}")
    return values


def write(path: str, format: str, layer: Layer) -> None:
    table, shapes = layer.table, layer.geometry
    geometry, options = unused("geom", table.column_names), {}
    if format == "gpkg":  # or GDAL would take a column named fid for its own numbers
        own = table.column_names[0] if layer.has_ids else unused("fid", table.column_names)
        options = {"FID": own, "GEOMETRY_NAME": geometry}
    elif format == "fgb":  # whose index would reorder the features
        options = {"SPATIAL_INDEX": "NO"}
    elif format == "geojson":
        options = _geojson_options(layer.system)
        options |= {"ID_FIELD": table.column_names[0]} if layer.has_ids else {}
    kinds = {shapely.GeometryType(kind).name for kind in set(shapely.get_type_id(shapes).tolist())}
    kind = {"POLYGON": "Polygon", "MULTIPOLYGON": "MultiPolygon"}.get("".join(kinds))
    encoded = pyarrow.array(shapely.to_wkb(shapes), pyarrow.large_binary())
    # SQLite hides the cause of a failure to write, and leaves nothing by which to find it.
    memory = io.BytesIO() if format == "gpkg" else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        pyogrio.write_arrow(
            table.append_column(geometry, encoded),
            memory or path,
            layer=layer.name or Path(path).stem,
            driver=_DRIVERS[format],
            geometry_name=geometry,
            geometry_type=kind + " Z" * bool(shapely.has_z(shapes).any()) if kind else "Unknown",
            crs=layer.system,
            encoding="UTF-8",
            layer_options=options,
        )
    if memory:
        Path(path).write_bytes(memory.getbuffer())


def _geojson_options(system: str | None) -> dict[str, str]:
    options = {"AUTODETECT_JSON_STRINGS": "NO"}  # or text such as [1] would become a list
    if system is None:
        warnings.warn(TAKEN_AS_DEGREES, stacklevel=2)
    elif not system.startswith("EPSG:"):
        message = "GeoJSON can name only a system with an EPSG code, so it is written in degrees"
        warnings.warn(message, stacklevel=2)
        options |= {"RFC7946": "YES", "COORDINATE_PRECISION": "9"}
    return options
