"""The writers. `format` is text, csv, tsv, npy, or for a grid of labels png, svg, pdf or jpg.

By default a path's suffix picks the format, and any other target gets text.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import (
    INT32,
    INT64,
    Form,
    admit,
    admit_masked,
    diagonal_form,
    first_index,
    integers,
    links_form,
)
from gridfast._core.errors import GridError, by
from gridfast._core.links import DIRECTIONS
from gridfast._core.no_data import with_zeros
from gridfast._core.scalars import as_amount
from gridfast._core.types import Array, Index
from gridfast.io._document import Document
from gridfast.io._formats import LAYERS, MAPS, SEPARATORS, format_of
from gridfast.io._output import DIGITS, save
from gridfast.io._read import Source
from gridfast.io.text.scan_kernel import count_edges

Target: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]


def write_diagonal(target: Target, diagonal: ArrayLike, *, format: str | None = None) -> None:
    """The input of the fill: n, then the permutation."""
    values = _int32(diagonal, diagonal_form())
    save(target, values, format, size_line=str(len(values)), blank=None)


def write_weights(target: Target, weights: ArrayLike, *, format: str | None = None) -> None:
    """The input of the cut: a size line, then rows of C and D, or of numbers if any is above 1."""
    form = Form("weights")
    values = _int32(weights, form)
    if values.min() < 0:
        index = first_index(values < 0)
        raise form.error(index, f"is {values[index]}, but weights cannot be negative")
    rows, cols = values.shape
    if values.max() <= 1:
        save(target, values, format, size_line=_size_line(rows, cols), alphabet=b"DC", blank=None)
    else:
        # Above two columns of numbers, the size line would look like one more row.
        size_line = f"{rows} {cols}{' # size' if cols == 2 else ''}"
        save(target, values, format, size_line=size_line, blank=None)


def write_links(target: Target, links: ArrayLike, *, format: str | None = None) -> None:
    """The input of the jigsaw: a size line (in CSV, a header), then one row for each piece."""
    table = _int32(links, links_form())
    rows, cols = count_edges(table)
    size_line = _size_line(rows, cols) if rows * cols == len(table) else str(len(table))
    save(target, table, format, size_line=size_line, header=DIRECTIONS, blank=None)


def write_board(target: Target, board: ArrayLike, *, format: str | None = None) -> None:
    """An answer to the fill. As text it is the lower triangle; in other formats, the square."""
    form = Form("board")
    cells = _int32(board, form)
    if cells.shape[0] != cells.shape[1]:
        raise GridError(f"board must be square, not {by(cells.shape)}")
    for row, line in enumerate(cells):
        if line[row + 1 :].any():
            col = row + 1 + first_index(line[row + 1 :] != 0)[0]
            raise form.error((row, col), f"is {line[col]}, but cells above the diagonal must be 0")
    save(target, cells, format, triangle=True)


def write_labels(target: Target, labels: ArrayLike, *, format: str | None = None) -> None:
    """An answer to the cut. As text it is rows of digits, with spaces if a label is above 9."""
    cells = _int32(labels, Form("labels"))
    if cells.view("u4").max() <= 9:
        save(target, cells, format, alphabet=DIGITS)
    elif cells.shape[1] == 1 and cells[0, 0] > 9 and format_of(target, format) == "text":
        raise GridError("one column of labels above 9 would read as digits; use CSV or write_grid")
    else:
        save(target, cells, format)


def write_grid(
    target: Target,
    grid: ArrayLike,
    *,
    format: str | None = None,
    like: Source | None = None,
    weights: ArrayLike | Mapping[Any, ArrayLike] | None = None,
    names: Iterable[Any] | Mapping[int, Any] | None = None,
    simplify: float | None = None,
) -> None:
    """Any grid of 64-bit integers, as rows of numbers with no size line, or as a map.

    The rasters tif, asc and nc take 32-bit integers, with 0, NaN or a masked cell as no data, and
    the coordinates of the raster file `like`. A volume needs npy or nc.

    The layers gpkg, shp, fgb and geojson have a feature for each positive label, with its total of
    `weights`, or of each of several. `names` are those of labels 1, 2 and so on, or a mapping from
    labels. `simplify` smooths the stairs, over about that many cells.
    """
    form, format = Form("grid", volumes=True), format_of(target, format)
    details: dict[str, Any] = {"weights": weights, "names": names, "simplify": simplify}
    details = {name: given for name, given in details.items() if given is not None}
    if details and format not in LAYERS:
        name = next(iter(details))
        message = f"{name} is for a layer ({', '.join(LAYERS)}), and the format is {format}"
        raise GridError(message, argument=name)
    if simplify is not None:
        details["simplify"] = as_amount(simplify, "simplify")
    array = with_zeros(*admit_masked(grid, form)) if format in MAPS else admit(grid, form)
    where, turn = (None, np.asarray) if like is None else _like(Document(like), grid, array.shape)
    array = turn(array)
    if weights is not None:
        details["weights"] = _laid_on(weights, grid, turn)
    cells = integers(array, form, INT32 if array.dtype == INT32 else INT64, bools=True)
    if cells.ndim == 3 and len(cells) > 1 and format in SEPARATORS:
        raise GridError(f"a volume of {by(cells.shape)} needs .npy or .nc")
    save(target, cells, format, blank=(0, -1), where=where, **details)


def _laid_on(weights: Any, grid: Any, turn: Callable[[Any], Any]) -> Any:
    from gridfast._space.places import aligned

    if isinstance(weights, Mapping):
        return {name: _laid_on(each, grid, turn) for name, each in weights.items()}
    cells, missing = admit_masked(
        aligned(weights, "weights", grid, "grid"), Form("weights", volumes=True)
    )
    return turn(cells if missing is None else np.where(missing, 0, cells))


def _like(document: Document, grid: Any, shape: Index) -> tuple[Any, Callable[[Any], Any]]:
    """Its place, and what lays the grid on it."""
    from gridfast._space.places import places_of, turn_onto
    from gridfast.io._raster import georeference_of, load

    where = georeference_of(document, shape)
    own = where.places.shape if where else load(document).cells.shape
    turn: Callable[[Any], Any] = np.asarray
    if where and hasattr(grid, "coords"):
        try:
            turn = turn_onto(places_of(grid), where.places)
        except GridError as error:
            raise GridError(f"{document.name} and grid have {error}", argument="like") from None
    if own[-2:] != turn(np.broadcast_to(0, shape)).shape[-2:]:
        message = f"the grid is {by(shape)}, but {document.name} is {by(own)}"
        raise GridError(message, argument="like")
    return where, turn


def _int32(value: ArrayLike, form: Form) -> Array:
    return integers(admit(value, form), form, bools=True)


def _size_line(rows: int, cols: int) -> str:
    return str(rows) if rows == cols else f"{rows} {cols}"
