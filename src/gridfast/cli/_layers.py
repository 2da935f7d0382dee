"""The inputs of a command whose cells are a layer's polygons."""

import os
from functools import partial
from typing import Any

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.types import Array
from gridfast._space.places import LONLAT, projected
from gridfast._space.space import Space
from gridfast.cli import _points
from gridfast.cli._inputs import split_name, telling_warnings
from gridfast.cli._networks import NOUNS, Networks
from gridfast.cli._streams import read_with
from gridfast.io import _features, _layers, _overlay
from gridfast.io._folder import write_by_name
from gridfast.io._formats import LAYERS, MAPS
from gridfast.io._output import save_table

_TABLES = (*LAYERS, "csv", "tsv")  # the outputs that hold a layer's columns


class Layers(Networks):
    def _open(self) -> None:
        options, format = self.options, self.format
        if format in MAPS and format not in LAYERS:
            raise GridError(f"a layer has no .{format}; use .gpkg, .shp, .fgb, .geojson or .csv")
        if format not in _TABLES:
            self._refuse("dissolve", "needs -o with a layer or .csv")
        self.document, chosen = self.files.open(options.space)
        wanted = ":".join(chosen) or options.variable
        with telling_warnings():
            self.layer = read_with(self.document, _layers.load, wanted)
        if wanted and wanted != self.layer.name:
            raise self.document.error(None, f"it has no layer named {wanted!r} to choose")
        if (bridges := options.bridges) not in (None, "auto"):
            self._tables["bridges"], ends = _points.bridges(bridges, 1)
            bridges = ends[..., 0]
        with self.reporting():
            self.space = Space.polygons(self.layer, corners=options.corners, bridges=bridges)

    def _values(self, name: str, role: str) -> Array:
        is_file = os.path.isfile(split_name(name)[0]) and name not in self.layer.table.column_names
        if is_file or name == "-":
            return super()._values(name, role)
        values = _layers.column(self.document, self.layer, name, NOUNS.get(role, ""))
        if role == "labels" and any(isinstance(each, str) for each in values):
            raise self.document.error(None, f"column {name} is text, but labels are numbers from 1")
        return np.where(np.equal(values, np.array(None)), 0, values) if role == "labels" else values

    def _cells_at(self, seeds: _points.Seeds) -> Array:
        x, y = seeds.points()
        if seeds.kind == "lon" and self.layer.system:
            x, y = projected(x, y, LONLAT, self.layer.system)
        cells = _overlay.features_at(self.layer, x, y)
        seeds.refuse(cells < 0, f"lies in no feature of {self.document.name}")
        return cells

    def _write(self, out: Any, labels: Array) -> None:
        if self.format not in _TABLES:
            return super()._write(out, labels)
        layer = self._dissolved(labels) if self.options.dissolve else self._labelled(labels)
        if self.format in LAYERS:
            write_by_name(out, self.format, partial(_layers.write, format=self.format, layer=layer))
        else:
            save_table(out, layer.table.to_pydict())

    def _labelled(self, labels: Array) -> _layers.Layer:
        """`rebalance` replaces the labels that it read, and their names."""
        table, names = self.layer.table, self.names and dict(enumerate(self.names, 1))
        if self.options.labels == "label":
            if not names and "seed_name" in table.column_names:
                names = dict(zip(self.labels.tolist(), table["seed_name"].to_pylist(), strict=True))
            stale = (name for name in table.column_names if name.lower() in ("label", "seed_name"))
            table = table.drop_columns(list(stale))
        named = {"seed_name": [*map(names.get, labels.tolist())]} if names else {}
        return self.layer._replace(table=table).with_columns({"label": labels} | named)

    def _dissolved(self, labels: Array) -> _layers.Layer:
        weights = self.several or self.weights
        columns = _features.columns_of(self.measure(labels, weights), self.names)
        shapes = _overlay.dissolved(self.layer.geometry, labels)
        return _layers.of_columns(shapes, columns, self.layer.system)
