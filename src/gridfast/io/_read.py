"""The readers, as NumPy arrays. Each raises `GridError` with the file, line, column and cause."""

import os
import warnings
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gridfast._core.arrays import INT32, INT64, Form, integers
from gridfast._core.no_data import with_zeros
from gridfast._core.scalars import as_base
from gridfast._core.types import Array, Grid
from gridfast._core.workers import chunks
from gridfast.io._document import Document, Values
from gridfast.io._formats import RASTERS
from gridfast.io.text import grids, links, pieces, triangle

if TYPE_CHECKING:
    from gridfast._space.space import Space

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]


def read_diagonal(source: Source) -> Grid:
    """The input of `fill_triangle`: an optional size line n, then the permutation.

    >>> read_diagonal(b"4\\n3 1 4 2\\n")
    array([3, 1, 4, 2], dtype=int32)
    """
    return _array(triangle.diagonal(Document(source)), INT32)


def read_weights(source: Source) -> Grid:
    """The input of `snake_cut`: an optional size line, then rows of C and D or of whole numbers.

    >>> read_weights(b"2 3\\nCDC\\nDDC\\n")
    array([[1, 0, 1],
           [0, 0, 1]], dtype=int32)
    """
    return _array(grids.weights(Document(source)), INT32)


def read_raster(source: Source, *, variable: str | None = None) -> Array:
    """Any numbers, NaN included, from text, .npy, GeoTIFF, ESRI .asc, NetCDF, PNG, PGM or .map.

    `variable` names one of several NetCDF variables, with its group, or a GeoTIFF's band. A format
    with a no-data value gives a masked array, with any scale and offset applied. Rows stay in the
    file's order. Text and .npy give float64 where there are floats or NaN, and else int64; the
    binary formats keep their own type.
    """
    from gridfast.io._raster import load

    document, variable = Document(source), None if variable is None else str(variable)
    raster = load(document, variable)
    raster.check_named(variable)
    _warn(document)
    if raster.missing is not None:
        return np.ma.masked_array(raster.cells, raster.missing)
    is_whole = document.format == "text" and raster.cells.dtype.kind != "f"
    return _as_type(raster.cells, INT64) if is_whole else raster.cells


def read_graph(source: Source) -> "tuple[Space, Array | dict[str, Array] | None]":
    """A METIS graph: its `Space`, with any weights of edges as lengths, and its vertices' weights.

    Those are an int64 array, or None if it gives none. Several are a mapping, from "weight 1" on.

    >>> space, weights = read_graph(b"3 2 010\\n5 2\\n1 1 3\\n4 2\\n")
    >>> space.edges.tolist(), weights.tolist()
    ([[0, 1], [1, 2]], [5, 1, 4])
    """
    from gridfast.io.text.graphs import graph

    return graph(Document(source))


def read_links(source: Source, *, base: int = 1) -> Grid:
    """The input of `assemble`: an optional size line or header, then a row of links for each piece.

    Where a column is named id, the rows come back in the order of their ids, counted from `base`.

    >>> read_links(b"id,east,west,north,south\\n2,,1,,\\n1,2,,,\\n")
    array([[-1, -1, -1,  2],
           [-1, -1,  1, -1]], dtype=int32)
    """
    return _array(links.links(Document(source), as_base(base)), INT32)


def read_pieces(source: Source, *, base: int = 1) -> tuple[Array, Array | None]:
    """The input of `locate`: as `read_links`, with ids of any size and any of the four sides.

    Returns the int64 links, N x 4 in the file's order, and the ids, or None without an id column.
    Where the ids are text, both hold `str` objects, with "" for no neighbour.
    """
    table, _, names = pieces.pieces(document := Document(source), as_base(base))
    _warn(document)
    return pieces.links_and_ids(table if table.dtype == object else _as_type(table, INT64), names)


def read_board(source: Source) -> Grid:
    """An answer to the fill, triangular or square, as a square with zeros above the diagonal."""
    return _array(triangle.board(Document(source)), INT32)


def read_labels(source: Source) -> Grid:
    """An answer to the cut: rows of digits with no spaces, or of separated numbers."""
    return _array(grids.labels(Document(source)), INT32)


def read_grid(source: Source) -> Grid:
    """Whole numbers as `write_grid` writes them, such as an answer to the jigsaw. No data is 0."""
    if (document := Document(source)).format not in RASTERS:
        return _array(grids.grid(document), INT32)
    from gridfast.io._raster import load

    raster = load(document)
    cells = with_zeros(raster.cells, raster.missing)
    return integers(cells, Form(document.name, volumes=True), bools=True)


def _array(found: Values, dtype: np.dtype[Any]) -> Array:
    _warn(found.document, depth=4)
    return _as_type(np.asarray(found.array), dtype)


def _as_type(array: Array, dtype: np.dtype[Any]) -> Array:
    if array.dtype == dtype:
        return array
    wider = np.empty(array.shape, dtype)
    for part in chunks(array.size):
        wider.reshape(-1)[part] = array.reshape(-1)[part]
    return wider


def _warn(document: Document, depth: int = 3) -> None:
    for note in document.notes:
        warnings.warn(note, stacklevel=depth)
