"""The inputs of a command whose space is a graph or a layer, and not a raster."""

import re
from abc import abstractmethod
from argparse import Namespace
from typing import Any

import numpy as np

from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array
from gridfast._space.labels import as_labels
from gridfast._space.space import Space
from gridfast.cli._inputs import Files, Inputs
from gridfast.cli._points import Seeds
from gridfast.cli._streams import read_with
from gridfast.io._document import Document
from gridfast.io._formats import MAPS, PICTURES
from gridfast.io._output import save
from gridfast.io.text import points

NOUNS = {"weights": "a weight", "cost": "a cost", "mask": "a mask's 0 or 1"}


class Networks(Inputs):
    """What a flag names is a layer's column, or a file with a number for each cell."""

    document: Document
    space: Space

    def __init__(self, options: Namespace, files: Files) -> None:
        super().__init__(options, files)
        self._refuse("wrap nodata spacing simplify shape header index", "is for a raster")
        self._open()
        self.shape = self.space.shape
        if options.weights:
            self._weigh({each: self._values(each, "weights") for each in options.weights})
        for role in "cost", "mask", "units", "within":
            if (given := getattr(options, role)) is not None:
                setattr(self, role, self._values(given, role))
        if options.inside:
            if self.mask is None:
                options.refuse("--inside needs --mask")
            self.mask = (self.mask >= options.inside[0]) & (self.mask <= options.inside[1])
        self.inside = None if self.mask is None else self.mask != 0
        if options.command == "grow" and self.inside is not None:  # which takes no mask
            self.within = np.where(self.inside, 1 if self.within is None else self.within, 0)
        if options.labels is not None:
            values = self._values(options.labels, "labels")
            with self.reporting():
                self.labels = as_labels(values, shape=self.shape)

    @abstractmethod
    def _open(self) -> None:
        """Set `document` and `space`."""

    def touching(self, *, on_ground: bool = False) -> dict[str, Any]:
        return {"space": self.space}

    def _cells_of(self, seeds: Seeds) -> Array:
        return seeds.cells[:, 0] if seeds.kind == "cell" else self._cells_at(seeds)

    def _write(self, out: Any, labels: Array) -> None:
        labels = labels - 1 if self._counts_from_0(self.options.output) else labels
        save(out, labels if self.format == "npy" else labels[:, None], header=("label",))

    def _weigh(self, named: dict[str, Array]) -> None:
        if len(named) > 1 and self.options.command != "partition":
            message = f"it has {len(named)} weights, and only partition balances several"
            raise self.document.error(None, f"{message}; give one with --weights")
        self.weights, self.several = next(iter(named.values())), named if len(named) > 1 else {}

    def _cells_at(self, seeds: Seeds) -> Array:
        raise seeds.table.document.error(None, "a graph has no places; name the column cell")

    def _values(self, name: str, role: str) -> Array:
        document, chosen = self.files.open(name)
        usual = "label" if role == "labels" else ""  # in the table that a layer gives
        found = read_with(document, points.column, ":".join(chosen), usual)
        if len(values := np.asarray(found.flat)) != self.shape[0]:
            wanted = f"one for each of the {counted(self.shape[0], 'cell')} of {self.document.name}"
            raise document.error(None, f"it has {counted(len(values), 'number')}, not {wanted}")
        if role in NOUNS and (bad := ~((values >= 0) & (values < np.inf))).any():
            at = int(bad.argmax())
            raise found.error(at, f"{values[at]} cannot be {NOUNS[role]}")
        counts_from_0 = self._counts_from_0 if role == "labels" else _is_of_parts
        return values + 1 if role not in NOUNS and counts_from_0(document.name) else values

    def _counts_from_0(self, name: str) -> bool:
        return _is_of_parts(name)

    def _placed(self, error: GridError) -> GridError:
        return self.document.error(None, str(error))


class Graphs(Networks):
    def _open(self) -> None:
        from gridfast.io.text.graphs import graph

        self._refuse("bridges corners dissolve variable", "is for a raster or a layer")
        if self.format in (*MAPS, *PICTURES):
            raise GridError("a graph has no places to map; use .part, text, .csv or .npy")
        self.document, chosen = self.files.open(self.options.space)
        if chosen:
            raise self.document.error(None, f"a graph has no {chosen[0]!r} to choose")
        self.space, own = read_with(self.document, graph)
        if own is not None and not self.options.weights:
            self._weigh(own if isinstance(own, dict) else {"weight": own})

    def _counts_from_0(self, name: str) -> bool:
        """As METIS's files do."""
        return not name.lower().endswith((".csv", ".tsv", ".npy"))


def _is_of_parts(name: str) -> bool:
    return bool(re.search(r"(?i)\.part(\.\d+)?$", name))
