"""The commands of the general forms."""

import dataclasses
import re
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

import gridfast
from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, by, counted
from gridfast._core.scalars import as_shape
from gridfast._core.types import Array, Mask
from gridfast._regions.grow import even_sizes
from gridfast.cli._streams import read, target, tell, warn
from gridfast.io import _links, _rectangle, _seeds
from gridfast.io._output import PICTURES, format_of, save
from gridfast.io._read import links_and_ids
from gridfast.io._values import Values

_PLACEMENT_COLUMNS = "id", "group", "row", "col"


def partition(options: Namespace) -> None:
    nodata = options.nodata
    mask = None if options.mask is None else _read_mask(options)
    raster = read(options.file, _rectangle.raster, nodata != nodata)
    weights = np.asarray(raster.array)
    if mask is not None and mask.shape != weights.shape:
        raise GridError(
            f"{options.mask} is {by(mask.shape)}, but {raster.document.name} is {by(weights.shape)}"
        )
    if nodata is not None:
        present = _differs(weights, nodata)
        mask = present if mask is None else mask & present
    bad = ~((weights >= 0) & np.isfinite(weights))
    _refuse_any(
        raster,
        bad if mask is None else bad & mask,
        "cannot be a weight; if it marks cells with no data, name it with --nodata",
    )
    with _reporting(lambda error: _blame_mask(error, options.mask or raster.document.name)):
        labels = gridfast.partition(
            weights,
            options.parts,
            mask=mask,
            tolerance=options.tolerance,
            wrap=options.wrap,
            islands=options.islands,
        )
        tell(_summary(gridfast.measure(labels, weights, wrap=options.wrap), options.parts))
    save(target(options.output), labels)


def _summary(found: gridfast.Measurement, parts: int | list[int]) -> str:
    """With shares, the imbalance is from each part's target and not from the mean."""
    if isinstance(parts, list) and (total := found.weights.sum()):
        targets = np.array(parts, float) * total / float(sum(parts))
        found = dataclasses.replace(found, imbalance=abs(found.weights / targets - 1).max())
    return str(found)


def _blame_mask(error: GridError, name: str) -> GridError:
    message = re.sub(r'islands="(\w+)"', r"--islands \1", str(error))
    return GridError(f"{name}: {message}")


def grow(options: Namespace) -> None:
    space = as_shape(options.shape) if options.mask is None else _read_mask(options)
    table, names = read(options.file, _seeds.seeds)
    columns = np.asarray(table.array)
    seeds = columns[:, [names.index("row"), names.index("col")]]
    sizes = options.size
    if "size" in names:
        if sizes:
            raise table.document.error(None, "it gives sizes, and so does --size; keep one of them")
        sizes = columns[:, names.index("size")]
    with _reporting(lambda error: _blame_seed(error, table)):
        sizes = even_sizes(space, seeds) if sizes is None else sizes
        labels = gridfast.grow(space, seeds, sizes, roughness=options.roughness, rng=options.seed)
    save(target(options.output), labels)


def _blame_seed(error: GridError, table: Values) -> GridError:
    seed = re.match(r"(?:seed|sizes: size) (\d+)", str(error))
    return table.placed((int(seed[1]) - 1) * table.shape[1] if seed else None, error)


def locate(options: Namespace) -> None:
    table, names = read(options.file, _links.pieces, options.base)
    links, ids = links_and_ids(np.asarray(table.array), names)
    own_ids = np.arange(len(links)) + options.base if ids is None else ids
    try:
        found = gridfast.locate(links, ids=ids, base=options.base)
    except GridError as error:
        raise table.placed(_entry_at_fault(error, own_ids, names), error) from None
    format = format_of(options.output)
    if not (options.grid or options.group or format in PICTURES):
        rows = np.column_stack([own_ids, found.group, found.row, found.col])
        format = "csv" if format == "text" else format
        save(target(options.output), rows, format, header=_PLACEMENT_COLUMNS)
        return
    grid = found.grid(options.group or 1)
    if not options.group and (others := int(found.group.max()) - 1):
        warn(f"this is group 1, which leaves out {counted(others, 'other')}; choose with --group")
    save(target(options.output), grid, blank=(-1,))


def _entry_at_fault(error: GridError, ids: Array, names: list[str]) -> int | None:
    if error.links:
        piece, side, _ = error.links[-1]
        column = names.index(side)
        return first_index(ids == piece)[0] * len(names) + column
    if "id" not in names:
        return None
    # A repeated id is at fault the second time; the only other bad id is a negative one.
    row = np.flatnonzero(ids == error.pieces[0])[1] if error.pieces else ids.argmin()
    return int(row) * len(names) + names.index("id")


def _differs(weights: Array, nodata: int | float) -> Mask:
    if nodata != nodata:
        return ~np.isnan(weights)
    present: Mask = weights != nodata
    if weights.dtype.kind == "f" and abs(nodata) <= float(np.finfo(np.float32).max):
        present &= weights != float(np.float32(nodata))  # as a float32 raster holds it
    return present


def _read_mask(options: Namespace) -> Mask:
    if options.mask == options.file == "-":
        options.refuse("the input and the mask cannot both be standard input")
    values = read(options.mask, _rectangle.raster)
    cells = np.asarray(values.array)
    _refuse_any(values, (cells != 0) & (cells != 1), "is in a mask, which holds only 0 and 1")
    return cells.astype(bool)


def _refuse_any(values: Values, bad: Mask, complaint: str) -> None:
    if bad.any():
        index = int(bad.argmax())
        raise values.error(index, f"{values.flat[index]} at cell {first_index(bad)} {complaint}")


@contextmanager
def _reporting(blame: Callable[[GridError], GridError]) -> Iterator[None]:
    """Put the file's name before the library's errors, and print its warnings as the command's."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield
        except GridError as error:
            raise blame(error) from None
    for each in caught:
        warn(each.message)
