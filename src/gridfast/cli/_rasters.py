"""The rasters of a command, from its files to the library and back to its output."""

import dataclasses
import os
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

import gridfast
from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, by, counted
from gridfast._core.scalars import as_shape
from gridfast._core.types import Array, Index, Mask
from gridfast._inspect.measurement import Measurement, summary
from gridfast._space.named import Weights, argument_for
from gridfast.cli import _points
from gridfast.cli._streams import read, target, tell, warn
from gridfast.io._document import Document, Values
from gridfast.io._formats import MAPS, PICTURES, SEPARATORS, format_of
from gridfast.io._georeference import Georeference
from gridfast.io._output import save
from gridfast.io._raster import Raster, equal_to, load
from gridfast.io._replace import replace_file

_ROUNDING = 1e-9


class Rasters:
    """Reads the files named, and --mask, under the options of `add_rasters` and `add_space`.

    `weights` and `cost` are masked where they have no data, and `labels` is 0 there. `mask` is what
    --mask and --inside say, and `inside` is that without the cells that have no data. Each is None
    if there is no file for it. Without any file, --shape gives the shape. With `more_weights`,
    `several` has those and the first, by the names of their files.
    """

    def __init__(
        self,
        options: Namespace,
        *,
        labels: str | None = None,
        weights: str | None = None,
        cost: str | None = None,
        more_weights: Sequence[str] = (),
    ) -> None:
        self.options = options
        given = {"labels": labels, "weights": weights, "cost": cost, "mask": options.mask}
        given |= {argument_for(name): name for name in more_weights}
        names = {role: name for role, name in given.items() if name is not None}
        if options.inside and "mask" not in names:
            if "weights" not in names:
                options.refuse("--inside needs --mask")
            names["mask"] = names.pop("weights")
        others = [getattr(options, table, None) for table in ("bridges", "seeds")]
        others += [options.file] * (options.file not in given.values())
        if [*names.values(), *others].count("-") > 1:
            options.refuse("only one of the files can be standard input")
        self._files: dict[str, tuple[Document, Raster]] = {}
        self._tables: dict[str, Values] = {}
        self.where: Georeference | None = None
        self._placed_by = ""
        for role, name in names.items():
            self._add(role, *self._read(name, takes_nodata=role != "mask" or len(names) == 1))
        if options.variable and all(
            r.variable != options.variable for _, r in self._files.values()
        ):
            raise GridError(f"no file has a variable or band named {options.variable!r}")
        self._settle(weights is not None)
        more = {name: self._amounts(argument_for(name), "a weight") for name in more_weights}
        self.several: dict[Any, Array] = {str(weights): self.weights, **more} if more else {}
        self.wrap = getattr(options, "wrap", False)
        self.bridges: Any = getattr(options, "bridges", None)
        if self.bridges not in (None, "auto"):
            self._tables["bridges"], self.bridges = _points.bridges(self.bridges, len(self.shape))

    def seeds(self, name: str) -> tuple[Array, Array | None]:
        """The cells of the seeds in a file, and any sizes."""
        inside = self.inside
        if self.labels is not None and self.mask is None:  # the labelled cells are the space
            inside = self.labels > 0 if inside is None else inside & (self.labels > 0)
        table, cells, sizes = _points.seeds(name, self.shape, inside, self.where)
        self._tables["seeds"] = self._tables["sizes"] = table
        return cells, sizes

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Put the file and the place before the library's errors, and print its warnings."""
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                yield
            except GridError as error:
                raise self._placed(error) from None
        for each in caught:
            warn(each.message)

    def measure(self, labels: Array, weights: Weights | None = None) -> Measurement:
        """With the command's --wrap and --bridges."""
        return gridfast.measure(labels, weights, wrap=self.wrap, bridges=self._bridges_in(labels))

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
        tell(summary(found, islets=getattr(self.options, "connected", True)))
        tolerances = np.atleast_1d(self.options.tolerance)
        is_out = np.where(is_soft, tolerances + _ROUNDING, np.inf) < misses.T
        if (outside := np.count_nonzero(is_out.any(axis=1))) and not self.options.strict:
            listed = " and ".join(f"{each:g}" for each in tolerances)
            tell(
                f"{outside:,} of {counted(len(is_out), 'region')} missed the tolerance of "
                f"{listed}; --strict makes it a hard limit"
            )

    def check_output(self) -> None:
        """Refuse an output that cannot hold the labels, before the work and not after it."""
        format = format_of(self.options.output)
        if format in MAPS:
            from gridfast.io._maps import check_fit

            check_fit(format, self.shape, self.where)
        elif len(self.shape) == 3 and format in SEPARATORS:
            raise GridError(f"a volume of {by(self.shape)} needs -o with .npy or .nc")

    def save(self, labels: Array) -> None:
        """To -o, with the input's coordinates."""
        out, format = target(self.options.output), format_of(self.options.output)
        if format in MAPS:
            from gridfast.io._maps import save_map

            with warnings.catch_warnings(
                record=True, action="always", category=UserWarning
            ) as caught:
                save_map(out, labels, format, self.where, self.several or self.weights)
            for each in caught:
                warn(each.message)
        elif format in PICTURES:
            from gridfast._inspect.plot import new_figure

            figure = new_figure(7, 7)
            axes = gridfast.plot(
                labels, figure.subplots(), wrap=self.wrap, bridges=self._bridges_in(labels)
            )
            if self.where and self.where.transform is not None and self.where.transform[1, 1] > 0:
                axes.invert_yaxis()  # its rows run south to north
            replace_file(out, lambda file: figure.savefig(file, format=format))
        else:
            save(out, labels.reshape(self._stored_shape) if format == "npy" else labels)

    def _read(self, name: str, *, takes_nodata: bool) -> tuple[Document, Raster]:
        options, variable = self.options, self.options.variable
        path, _, own = name.rpartition(":")
        if named := own and os.path.isfile(path) and not os.path.exists(name):
            name, variable = path, own
        nodata = options.nodata if takes_nodata else None
        settings = variable, options.header, options.index, nodata != nodata
        document, raster = read(name, lambda document: (document, load(document, *settings)))
        if named and raster.variable != own:
            raise document.error(None, f"it has no variable or band named {own!r}")
        if not self._files:
            self._stored_shape = raster.cells.shape
        if raster.cells.ndim == 3 and len(raster.cells) == 1:
            raster.cells = raster.cells[0]
        if nodata is not None or document.format == "map":
            marked = (
                ~raster.cells if document.format == "map" else equal_to(raster.cells, nodata or 0)
            )
            raster.missing = marked if raster.missing is None else raster.missing | marked
        return document, raster

    def _add(self, role: str, document: Document, raster: Raster) -> None:
        """Lay a raster on those before it."""
        where, first = raster.georeference, next(iter(self._files.values()), None)
        if (
            where
            and self.where
            and where.transform is not None
            and self.where.transform is not None
        ):
            if raster.missing is not None:
                raster.missing = where.turned(raster.missing, self.where.transform)[0]
            raster.cells, turned = where.turned(raster.cells, self.where.transform)
            where = where if np.array_equal(turned.regular(), where.transform) else turned
        if first and raster.cells.shape != first[1].cells.shape:
            shapes = by(raster.cells.shape), by(first[1].cells.shape)
            raise GridError(f"{document.name} is {shapes[0]}, but {first[0].name} is {shapes[1]}")
        if where and self.where and (cause := self.where.difference(where, raster.cells.shape)):
            raise GridError(
                f"{self._placed_by} and {document.name} have different {cause}; "
                "resample one onto the other"
            )
        if where and (not self.where or (self.where.transform is None and not self.where.centres)):
            self.where, self._placed_by = where, document.name
        elif where and self.where and not self.where.crs:
            self.where = dataclasses.replace(self.where, crs=where.crs)
        self._files[role] = document, raster

    def _settle(self, has_weights: bool) -> None:
        shapes = [raster.cells.shape for _, raster in self._files.values()]
        if opened := getattr(self.options, "shape", None):
            shapes.append(as_shape(opened))
        if shapes[-1] != shapes[0]:
            name = next(iter(self._files.values()))[0].name
            raise GridError(f"--shape is {by(shapes[-1])}, but {name} is {by(shapes[0])}")
        self.shape: Index = shapes[0]
        self._stored_shape = self._stored_shape if self._files else self.shape
        self.check_output()
        self.mask = self._mask() if "mask" in self._files else None
        self.inside: Mask | None = self.mask
        self.weights, self.cost = (
            self._amounts("weights", "a weight"),
            self._amounts("cost", "a cost"),
        )
        if has_weights and self.weights is None:  # the input is the mask
            self.weights = self.mask
        self.labels: Any = None
        if "labels" in self._files:
            raster = self._files["labels"][1]
            missing = np.isnan(raster.cells) | (False if raster.missing is None else raster.missing)
            self.labels = np.where(missing, 0, raster.cells)

    def _mask(self) -> Any:
        document, raster = self._files["mask"]
        cells = raster.cells
        present = cells == cells if raster.missing is None else ~raster.missing
        if self.options.inside:
            low, high = self.options.inside
            mask = present & (cells >= low) & (cells <= high)
            if not mask.any():
                raise document.error(
                    None, f"no value lies from {low} to {high}; {_commonest(cells[present])}"
                )
            return mask
        mask = present & (cells != 0)
        value = cells.flat[mask.argmax()]
        stray = mask & (cells != value)
        if stray.any() or (mask.any() and value not in (1, 255) and (present & ~mask).any()):
            odd = mask & (cells != 1)
            raise document.error(
                raster.offset_of(int(odd.argmax())),
                f"a mask holds 0 and 1, or 0 and 255, but here {_commonest(cells[present])}; "
                "pick the inside values with --inside LOW HIGH",
            )
        return mask

    def _amounts(self, role: str, noun: str) -> Any:
        if role not in self._files:
            return None
        document, raster = self._files[role]
        cells, missing = raster.cells, raster.missing
        if self.mask is None and cells.dtype.kind == "f":
            missing = np.isnan(cells) if missing is None else missing | np.isnan(cells)
        if missing is not None and missing.any():
            self.inside = ~missing if self.inside is None else self.inside & ~missing
        bad = ~((cells >= 0) & (cells < np.inf))
        if (bad := bad if self.inside is None else bad & self.inside).any():
            index = first_index(bad)
            raise document.error(
                raster.offset_of(int(bad.argmax())),
                f"{cells[index]} at cell {index} cannot be {noun}; "
                "if it marks cells with no data, name it with --nodata",
            )
        return (
            np.ma.masked_array(cells, missing) if missing is not None and missing.any() else cells
        )

    def _bridges_in(self, labels: Array) -> Any:
        """Those whose ends both have labels, as dropped islands have not."""
        if self.bridges is None:
            return None
        if isinstance(self.bridges, str):
            inside = labels > 0 if self.inside is None or self.labels is not None else self.inside
            is_whole = self.inside is None and self.labels is None
            self.bridges = gridfast.find_bridges(
                np.ones(self.shape, bool) if is_whole else inside, wrap=self.wrap
            )
        return self.bridges[(labels[tuple(np.moveaxis(self.bridges, 2, 0))] > 0).all(axis=1)]

    def _placed(self, error: GridError) -> GridError:
        if str(error).startswith("weights["):  # and so names its file
            return error
        if table := self._tables.get(error.argument or ""):
            return table.placed(error.index[0] * table.shape[1] if error.index else None, error)
        role = "mask" if error.argument in ("islands", "space") else error.argument or ""
        if role not in self._files and "seeds" in self._tables and self.labels is None:
            return self._tables["seeds"].placed(None, error)
        document, raster = self._files.get(role) or next(iter(self._files.values()))
        offset = None
        if error.index and error.argument in self._files and len(error.index) == len(self.shape):
            offset = raster.offset_of(int(np.ravel_multi_index(error.index, self.shape)))
        return document.error(offset, str(error))


def _commonest(values: Array) -> str:
    found, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:5]
    listed = ", ".join(f"{found[at]:g} ({counts[at]:,})" for at in order)
    return f"the commonest values, with their cells, are {listed}" if listed else "no cell has data"
