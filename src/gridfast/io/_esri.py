"""ESRI's ASCII grid, through rasterio.

The values go through the text scanner, since GDAL reads a stray word as 0 and ignores any excess.
"""

import os
import re

import numpy as np

from gridfast._core.errors import GridError, by
from gridfast._core.no_data import equal_to
from gridfast._core.types import Array, Index
from gridfast._space.places import TOLERANCE
from gridfast.io import _geotiff
from gridfast.io._document import Document
from gridfast.io._formats import side_file
from gridfast.io._georeference import Georeference
from gridfast.io._library import private_copy
from gridfast.io._raster import Raster, check_size
from gridfast.io.text.scan import Scanner

_HEADER = rb"(?:\s*(?![Nn][Aa]|null)[A-Za-z_]+[ \t]+\S+)+"
_DEFAULT_NODATA = -9999


def read(document: Document, variable: str | None) -> Raster:
    where, nodata, header = _header(document)
    shape, start = where.places.shape, len(header)
    if b"null" in header or re.compile(b",").search(document.data, start, start + (1 << 16)):
        tidy = bytes(document.data).replace(b",", b".").replace(b"null", b"nan ")
        document.data = memoryview(tidy)
    values = Scanner(document, start, " ").read("qd")
    document.notes.clear()  # this format has no thousands marks
    count, wanted = len(values.flat), shape[0] * shape[1]
    if count != wanted:
        place = values.offset_of(wanted) if count > wanted else None
        raise document.error(place, f"the header promises {by(shape)} values, and {count:,} follow")
    cells = np.asarray(values.flat).reshape(shape)
    missing = np.isnan(cells) | equal_to(cells, nodata)
    return Raster(document, cells, missing, offset_of=values.offset_of)


def describe(document: Document, chosen: str | Index | None) -> Georeference:
    return _header(document)[0]


def write(path: str, grid: Array, where: Georeference) -> None:
    transform = np.array([[1.0, 0, 0], [0, -1, len(grid)]])
    if where.is_placed:
        grid, transform = where.north_up(grid, "an ESRI grid")
    if transform[0, 1] or transform[1, 0]:
        raise GridError("an ESRI grid cannot be rotated, as the input is; use .tif")
    # The format has one cell size, and rounded coordinates give two that differ a little.
    if abs(transform[0, 0] + transform[1, 1]) * len(grid) < TOLERANCE * transform[0, 0]:
        transform[1, 1] = -transform[0, 0]
    _geotiff.create(path, "AAIGrid", grid, transform, where.crs)
    if where.crs and not os.path.exists(side_file(path, ".prj")):
        raise GridError("a .prj file cannot hold the input's coordinate system; use .tif")


def _header(document: Document) -> tuple[Georeference, float, bytes]:
    """The place, the no-data value, and the header's text."""
    found = re.match(_HEADER, document.data)
    header = found[0] if found else b""
    pairs = re.findall(rb"(\S+)\s+(\S+)", header.replace(b",", b"."))
    pairs = [(key, b"nan" if value.lower() in (b"na", b"null") else value) for key, value in pairs]
    for key, value in pairs:
        if not re.fullmatch(rb"(?i)[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|-?nan", value):
            raise document.error(header.index(key), f"{key.decode()} is not followed by a number")
    tidy = b"".join(b"%s %s\n" % pair for pair in pairs) + b"0 " * 50
    with (
        private_copy(document, (".prj", "+.aux.xml"), memoryview(tidy)) as path,
        _geotiff.opened(path, "AAIGrid", DATATYPE="Float64") as file,
    ):
        check_size(document, file.shape)
        nodata = _DEFAULT_NODATA if file.nodata is None else file.nodata
        return _geotiff.georeference(file), nodata, header
