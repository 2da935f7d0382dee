"""What a command on regions reads, whatever its space is, and what it says of its labels."""

import dataclasses
import os
import warnings
from abc import ABC, abstractmethod
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import gridfast
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array, Index, Mask
from gridfast._inspect.measurement import Measurement, summary
from gridfast._space.named import Weights
from gridfast.cli._points import Seeds
from gridfast.cli._streams import read, target, tell, warn
from gridfast.io._document import Document, Values
from gridfast.io._formats import PICTURES, format_of
from gridfast.io._library import library_for
from gridfast.io._replace import replace_file

_ROUNDING = 1e-9


def split_name(name: str) -> tuple[str, list[str]]:
    """The file of FILE, FILE:NAME or FILE:NAME:NAME, and those names. A path may hold colons."""
    parts = name.split(":")
    paths = [":".join(parts[:count]) for count in range(len(parts), 0, -1)]
    path = name if os.path.exists(name) else next(filter(os.path.isfile, paths), name)
    return path, parts[path.count(":") + 1 :]


class Files:
    """A command's inputs, each read once: standard input cannot be read again."""

    def __init__(self, options: Namespace) -> None:
        flags = "file", "space", "labels", "cost", "mask", "units", "within", "bridges", "seeds"
        if [*options.weights, *(getattr(options, flag) for flag in flags)].count("-") > 1:
            options.refuse("only one of the files can be standard input")
        self._output, self._documents = options.output, dict[str, Document]()

    def open(self, name: str) -> tuple[Document, list[str]]:
        """The file, and the names after its own."""
        path, chosen = split_name(name)
        if path not in self._documents:
            self._documents[path] = read(path, self._unless_replaced)
        return self._documents[path], chosen

    def _unless_replaced(self, document: Document) -> Document:
        is_there = document.format == "gpkg" and document.path and os.path.exists(self._output)
        if is_there and os.path.samefile(document.path, self._output):
            with library_for(document) as layers:
                if layers.count_tables(document.path) > 1:
                    raise document.error(
                        None, "its other layers would be lost; give -o another name"
                    )
        return document


class Inputs(ABC):
    """`weights` and `cost` are masked where they have no data, and `labels` is 0 there.

    `mask` is what --mask and --inside say, and `inside` is that without the cells that have no
    data. Each is None if nothing gives it. `several` has the weights, if there is more than one.
    """

    shape: Index
    mask: Any = None
    inside: Mask | None = None
    weights: Any = None
    cost: Any = None
    labels: Any = None
    units: Any = None
    within: Any = None
    names: list[str] | None = None  # of the seeds
    is_on_map = True
    is_south_first = False

    def __init__(self, options: Namespace, files: Files) -> None:
        self.options, self.files, self.format = options, files, format_of(options.output)
        self.several: dict[Any, Array] = {}
        self._tables: dict[str, Values] = {}  # by the argument that each gives

    @abstractmethod
    def touching(self, *, on_ground: bool = False) -> dict[str, Any]:
        """The arguments that say which cells touch, and perhaps how far apart they are."""

    @abstractmethod
    def _cells_of(self, seeds: Seeds) -> Array:
        """As the jobs take them."""

    @abstractmethod
    def _write(self, out: Any, labels: Array) -> None:
        """In any format but a picture."""

    @abstractmethod
    def _placed(self, error: GridError) -> GridError:
        """With the file and the place before its message."""

    def touching_among(self, labels: Array) -> dict[str, Any]:
        """As `touching`, for `measure` and `plot`."""
        return self.touching()

    def seeds(self) -> tuple[Array, Array | None]:
        """Their cells, and any sizes."""
        seeds = Seeds(self.options.seeds, len(self.shape), on_map=self.is_on_map)
        self._tables["seeds"] = self._tables["sizes"] = seeds.table
        self.names = seeds.names
        return self._cells_of(seeds), seeds.sizes

    def save(self, labels: Array) -> None:
        write = self._draw if self.format in PICTURES else self._write
        with telling_warnings():
            write(target(self.options.output), labels)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Put the file and the place before the library's errors, and print its warnings."""
        with telling_warnings():
            try:
                yield
            except GridError as error:
                if table := self._tables.get(error.argument or ""):
                    entry = error.index[0] * table.shape[1] if error.index else None
                    raise table.placed(entry, error) from None
                raise self._placed(error) from None

    def measure(self, labels: Array, weights: Weights | None = None) -> Measurement:
        return gridfast.measure(labels, weights, **self.touching_among(labels))

    def summarise(
        self, labels: Array, shares: Any = None, sizes: Any = None, *, is_soft: Any = True
    ) -> None:
        """With shares or sizes, the imbalance is from each region's target, not from the mean.

        `is_soft` says whether heavy cells may take regions beyond --tolerance, perhaps by weight.
        """
        found = self.measure(labels, self.several or self.weights)
        loads = np.array([*found.weights.values()] if self.several else [found.weights])
        totals = loads.sum(axis=1, keepdims=True)
        if np.shape(shares) == found.labels.shape:
            sizes = np.array(shares, float) / float(sum(shares)) * totals
        targets = totals / len(found.labels) if sizes is None else np.array(sizes, float)
        misses = abs(loads - targets) / np.where(targets > 0, targets, np.inf)
        if sizes is not None:
            found = dataclasses.replace(found, imbalance=misses.max())
        # Regions are connected, but for the pieces of a mask that are kept whole.
        tell(summary(found, islets=self.options.connected, names=self.names))
        tolerances = np.atleast_1d(self.options.tolerance)
        is_out = np.where(is_soft, tolerances + _ROUNDING, np.inf) < misses.T
        if (outside := np.count_nonzero(is_out.any(axis=1))) and not self.options.strict:
            listed = " and ".join(f"{each:g}" for each in tolerances)
            tell(
                f"{outside:,} of {counted(len(is_out), 'region')} missed the tolerance of "
                f"{listed}; --strict makes it a hard limit"
            )

    def tell_of_unclaimed(self, labels: Array) -> None:
        space = True if self.inside is None else self.inside
        unclaimed = (labels == 0) & space
        if not (cells := int(np.count_nonzero(unclaimed))):
            return
        message = f"in no region: {counted(cells, 'cell')}"
        if self.weights is not None and self.weights is not self.mask:
            values = np.ma.getdata(self.weights)
            if total := values.sum(dtype=float, where=space):
                share = values.sum(dtype=float, where=unclaimed) / total
                message += f", with {share:.2%} of the weight"
        tell(message)

    def _draw(self, out: str, labels: Array) -> None:
        from gridfast._inspect.plot import new_figure

        figure = new_figure(7, 7)
        axes = gridfast.plot(labels, figure.subplots(), **self.touching_among(labels))
        if self.is_south_first:
            axes.invert_yaxis()
        replace_file(out, lambda file: figure.savefig(file, format=self.format))

    def _refuse(self, flags: str, reason: str) -> None:
        """Those that mean nothing for this input or output."""
        for flag in flags.split():
            if (given := getattr(self.options, flag)) is not None and given is not False:
                self.options.refuse(f"--{flag} {reason}")


@contextmanager
def telling_warnings() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        for category in UserWarning, RuntimeWarning:  # the second are GDAL's
            warnings.simplefilter("always", category)
        yield
    for message in dict.fromkeys(str(each.message) for each in caught):
        warn(message)
