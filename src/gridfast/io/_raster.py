"""A raster from a file of any format, and what the modules of those formats share."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridfast._core.errors import GridError, by, check_cell_count
from gridfast._core.remedies import option
from gridfast._core.types import Array, Index, Mask
from gridfast.io._document import Document
from gridfast.io._formats import RASTERS, format_in, module_for
from gridfast.io._georeference import Georeference
from gridfast.io.text import grids


@dataclass
class Raster:
    cells: Array
    missing: Mask | None = None  # None in a format that has no no-data value
    georeference: Georeference | None = None
    variable: str | None = None  # the name that chose it, if any did
    offset_of: Callable[[int], int | None] = lambda index: None  # of a flat index, in text


def load(
    document: Document,
    variable: str | None = None,
    header: bool | None = None,
    index: bool | None = None,
    empty_is_nan: bool = False,
) -> Raster:
    """`variable` chooses among several, and need not name the only one. The rest are for text."""
    if document.format in RASTERS:
        with _library(document) as module:
            raster: Raster = module.read(document, variable)
        return raster
    found = grids.raster(document, header, index, empty_is_nan)
    return Raster(np.asarray(found.array), offset_of=found.offset_of)


def georeference_of(document: Document, shape: Index) -> Georeference | None:
    """The coordinates of a file, for a grid of this shape."""
    if document.format not in ("tif", "asc", "nc"):
        own, found = load(document).cells.shape, None
    else:
        with _library(document) as module:
            own, found = module.describe(document, shape)
    if own[-2:] != shape[-2:]:
        raise GridError(
            f"the grid is {by(shape)}, but {document.name} is {by(own)}", argument="like"
        )
    return found


def choose(document: Document, names: list[str], wanted: str | None, noun: str) -> str:
    """One of a file's bands or variables."""
    if wanted in names or len(names) == 1:
        return wanted if wanted in names else names[0]  # type: ignore[return-value, unused-ignore]
    listed = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
    if not names:
        raise document.error(None, f"it has no {noun} of numbers in rows and columns")
    problem = f"no {noun} {wanted!r}" if wanted else f"{len(names):,} {noun}s"
    raise document.error(None, f"it has {problem}; choose among {listed} with {option('variable')}")


def check_size(document: Document, shape: Index) -> None:
    """Call this before unpacking anything."""
    if 0 in shape:
        raise document.error(None, f"it is empty: its shape is {by(shape)}")
    check_cell_count(int(np.prod(shape, dtype=object)), f"{document.name}, of {by(shape)},")


def equal_to(cells: Array, nodata: float) -> Mask:
    if nodata != nodata:
        return np.isnan(cells)
    with np.errstate(over="ignore"):
        found: Mask = cells == nodata
        single = float(np.float32(nodata)) if abs(nodata) < 1e39 else nodata
    if cells.dtype == np.float64 and single != nodata:
        found |= cells == single  # as a float32 raster held it
    return found


@contextmanager
def private_copy(
    document: Document, sides: tuple[str, ...] = (), data: memoryview | None = None
) -> Iterator[str]:
    """The file, or `data` in its stead, under a plain name with only the side files listed.

    A library then sees no name that it could take for an address, and no stray file beside it
    that it would open with another format's driver.
    """
    import tempfile  # here, as text has no need of it and it loads three compression modules

    with tempfile.TemporaryDirectory(prefix="gridfast-", ignore_cleanup_errors=True) as folder:
        path = os.path.join(folder, f"raster.{document.format}")
        if document.path and data is None:
            _link(document.path, path)
        else:
            with open(path, "wb") as file:
                file.write(document.data if data is None else data)
        for side in sides if document.path else ():
            for own in (side_file(document.path, case) for case in (side, side.upper())):
                if os.path.isfile(own) and (side != "+.msk" or _is_tiff(own)):
                    _link(own, side_file(path, side))
                    break
        yield path


def side_file(path: str, suffix: str) -> str:
    """A suffix that starts with + is added to the name, and any other replaces the name's own."""
    return path + suffix[1:] if suffix[0] == "+" else os.path.splitext(path)[0] + suffix


def _is_tiff(path: str) -> bool:
    with open(path, "rb") as file:
        return format_in(file.read(8)) == "tif"


def _link(source: str, target: str) -> None:
    with suppress(OSError):
        os.symlink(os.path.realpath(source), target)
    if not os.path.exists(target):  # on Windows links need a privilege, and Wine only pretends
        import shutil

        shutil.copyfile(source, target)


@contextmanager
def _library(document: Document) -> Iterator[Any]:
    """A format's module. Each library has errors of its own for a damaged file."""
    name = RASTERS[document.format][0]
    module = module_for(document.format, f"{document.name} is {name}, which")
    try:
        yield module
    except (GridError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        words = (getattr(cause, "strerror", None) or str(cause)).split()
        detail = " ".join(word for word in words if f"raster.{document.format}" not in word)
        raise document.error(
            None, f"this is {name}, but damaged or cut short: {detail:.200}"
        ) from error
