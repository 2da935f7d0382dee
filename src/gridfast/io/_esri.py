"""ESRI's ASCII grid, through rasterio.

The values go through the text scanner, since GDAL reads a stray word as 0 and ignores any excess.
"""

import re

import numpy as np

from gridfast._core.errors import GridError, by
from gridfast._core.types import Array, Index
from gridfast.io import _geotiff
from gridfast.io._document import Document
from gridfast.io._georeference import NORTH_UP, Georeference
from gridfast.io._raster import Raster, check_size, equal_to, private_copy
from gridfast.io.text.scan import Scanner

SIDE_FILES = (".prj", *_geotiff.SIDE_FILES)
_HEADER = rb"(?:\s*(?![Nn][Aa])[A-Za-z_]+[ \t]+\S+)+"


def read(document: Document, variable: str | None) -> Raster:
    shape, where, nodata, start = _header(document)
    check_size(document, shape)
    if re.compile(b",").search(document.data, start, start + (1 << 16)):  # a decimal comma
        document.data = memoryview(bytes(document.data).replace(b",", b"."))
    values = Scanner(document, start, " ").read("qd")
    document.notes.clear()  # this format has no thousands marks
    count, wanted = len(values.flat), shape[0] * shape[1]
    if count != wanted:
        place = values.offset_of(wanted) if count > wanted else None
        raise document.error(place, f"the header promises {by(shape)} values, and {count:,} follow")
    cells = np.asarray(values.flat).reshape(shape)
    missing = np.isnan(cells) if nodata is None else np.isnan(cells) | equal_to(cells, nodata)
    return Raster(cells, missing, where, offset_of=values.offset_of)


def describe(document: Document, shape: Index) -> tuple[Index, Georeference | None]:
    return _header(document)[:2]


def write(path: str, grid: Array, where: Georeference | None, weights: Array | None) -> None:
    where = where or Georeference(NORTH_UP + np.array([[0, 0, 0], [0, 0, len(grid)]]))
    where.regular("an ESRI grid")
    grid, where = where.turned(grid, NORTH_UP)
    if where.regular()[0, 1] or where.regular()[1, 0]:
        raise GridError("an ESRI grid cannot be rotated, as the input is; use .tif")
    _geotiff.create(path, "AAIGrid", grid, where)


def _header(document: Document) -> tuple[Index, Georeference | None, float | None, int]:
    """The shape, the place, the no-data value, and where the values start."""
    found = re.match(_HEADER, document.data)
    header = found[0] if found else b""
    pairs = re.findall(rb"(\S+)\s+(\S+)", header.replace(b",", b"."))
    for key, value in pairs:
        if not re.fullmatch(rb"(?i)[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|-?nan?", value):
            raise document.error(header.index(key), f"{key.decode()} is not followed by a number")
    tidy = b"".join(b"%s %s\n" % pair for pair in pairs if pair[1].lower() != b"na") + b"0 " * 50
    with (
        private_copy(document, (".prj", "+.aux.xml"), memoryview(tidy)) as path,
        _geotiff.opened(path, "AAIGrid", DATATYPE="Float64") as file,
    ):
        return file.shape, _geotiff.georeference(file), file.nodata, len(header)
