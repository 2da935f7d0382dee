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
        raise document.error(
            stray.start(), f"a map's cells are among {(_GROUND + _BARRED).decode()}"
        )
    rows = text[header.end() :].split()
    if len(rows) != shape[0] or set(map(len, rows)) != {shape[1]}:
        odd = (
            row
            for row in re.compile(rb"\S+").finditer(text, header.end())
            if len(row[0]) != shape[1]
        )
        if row := next(odd, None):
            raise document.error(
                row.start(),
                f"this row has {len(row[0]):,} cells, but the header promises {by(shape)}",
            )
        raise document.error(
            None, f"the header promises {by(shape)} cells, and {len(rows):,} rows follow"
        )
    ground = bytes(byte in _GROUND for byte in range(256))
    return Raster(np.frombuffer(bytearray().join(rows).translate(ground), bool).reshape(shape))
