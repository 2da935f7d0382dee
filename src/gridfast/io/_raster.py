"""A raster from a file of any format."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.errors import GridError, by, check_cell_count
from gridfast._core.types import Array, Index, Mask
from gridfast.io._document import Document
from gridfast.io._formats import RASTERS
from gridfast.io._georeference import Georeference
from gridfast.io._library import library_for
from gridfast.io.text import grids


@dataclass
class Raster:
    document: Document
    cells: Array
    missing: Mask | None = None  # None in a format that has no no-data value
    variable: str | None = None  # the name that chose it, if any did
    offset_of: Callable[[int], int | None] = lambda index: None  # of a flat index, in text

    def error(self, cell: Index | None, message: str) -> GridError:
        if cell is None:
            return self.document.error(None, message)
        index = int(np.ravel_multi_index(cell, self.cells.shape))
        return self.document.error(self.offset_of(index), message)

    def check_named(self, variable: str | None) -> None:
        if variable is not None and self.variable != variable:
            raise self.error(None, f"it has no variable or band named {variable!r}")

    def turned(self, turn: Callable[[Array], Array]) -> "Raster":
        def offset_of(index: int) -> int | None:
            axes = np.broadcast_arrays(*np.indices(self.cells.shape, sparse=True))
            cell = [turn(axis).flat[index] for axis in axes]
            return self.offset_of(int(np.ravel_multi_index(cell, self.cells.shape)))

        missing = None if self.missing is None else turn(self.missing)
        return replace(self, cells=turn(self.cells), missing=missing, offset_of=offset_of)


def load(
    document: Document,
    variable: str | None = None,
    header: bool | None = None,
    index: bool | None = None,
    empty_is_nan: bool = False,
) -> Raster:
    """`variable` chooses among several, and need not name the only one. The rest are for text."""
    if document.format in RASTERS:
        with library_for(document) as module:
            raster: Raster = module.read(document, variable)
        return raster
    found = grids.raster(document, header, index, empty_is_nan)
    return Raster(document, np.asarray(found.array), offset_of=found.offset_of)


def georeference_of(document: Document, chosen: str | Index | None) -> Georeference | None:
    """`chosen` is a variable's name, or the shape wanted. None for a format with no coordinates."""
    if document.format not in ("tif", "asc", "nc"):
        return None
    with library_for(document) as module:
        where: Georeference = module.describe(document, chosen)
    return where


def check_size(document: Document, shape: Index) -> None:
    """Call this before unpacking anything."""
    if 0 in shape:
        raise document.error(None, f"it is empty: its shape is {by(shape)}")
    check_cell_count(int(np.prod(shape, dtype=object)), f"{document.name}, of {by(shape)},")
