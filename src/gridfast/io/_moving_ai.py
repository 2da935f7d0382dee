"""The Moving AI Lab's maps, as masks of the ground that can be walked on."""

import re

import numpy as np

from gridfast._core.errors import by
from gridfast.io._document import Document
from gridfast.io._raster import Raster, check_size

_GROUND, _BARRED = b".GS", b"@OTW"  # S is swamp; T trees and W water


def read(document: Document, variable: str | None) -> Raster:
    text = bytes(document.data)
    header = re.match(rb"(?i)\s*type\s+\S+((?:\s+(?:height|width)\s+\d{1,18}){2})\s+map\s", text)
    sides = dict(re.findall(rb"(\w+)\s+(\d+)", header[1].lower())) if header else {}
    if not header or len(sides) != 2:
        raise document.error(0, "a Moving AI map starts with type, height, width and map")
    shape = int(sides[b"height"]), int(sides[b"width"])
    check_size(document, shape)
    if stray := re.compile(rb"[^%s\s]" % (_GROUND + _BARRED)).search(text, header.end()):
        message = f"a map's cells are among {(_GROUND + _BARRED).decode()}"
        raise document.error(stray.start(), message)
    rows, promise = text[header.end() :].split(), f"the header promises {by(shape)}"
    if set(map(len, rows)) - {shape[1]}:
        placed = re.compile(rb"\S+").finditer(text, header.end())
        row = next(row for row in placed if len(row[0]) != shape[1])
        raise document.error(row.start(), f"this row has {len(row[0]):,} cells, but {promise}")
    if len(rows) != shape[0]:
        raise document.error(None, f"{promise} cells, and {len(rows):,} rows follow")
    ground = bytes(byte in _GROUND for byte in range(256))
    return Raster(
        document, np.frombuffer(bytearray().join(rows).translate(ground), bool).reshape(shape)
    )
