"""PNG and PGM as grey levels, through Pillow."""

import io
from typing import Any

import numpy as np
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile

from gridfast.io._document import Document
from gridfast.io._raster import Raster, check_size


def read(document: Document, variable: str | None) -> Raster:
    """Transparent pixels have no data."""
    # Not Image.open, which tries every format, and has a lower limit on size than ours.
    driver = PngImageFile if document.format == "png" else PpmImageFile
    with driver(document.path or io.BytesIO(document.data)) as image:
        check_size(document, image.size[::-1])
        stored: Any = image.tile[0].args  # what Pillow unpacks: a mode, or a PGM's mode and maxval
        if stored == "LA;16B":  # of which it would keep the high bytes
            image.tile = [image.tile[0]._replace(args="RGBA")]
            grey, alpha = np.moveaxis(np.array(image).view(">u2"), -1, 0)
            return Raster(document, grey.astype(np.uint16), alpha == 0)
        if image.mode in ("L", "I") and not isinstance(stored, str):  # which it would stretch
            cells, most = np.array(image), 255 if image.mode == "L" else 65535
            return Raster(document, np.rint(cells * (stored[-1] / most)).astype(cells.dtype))
        if image.mode.startswith(("I", "F", "L")) and image.mode != "LA":
            cells, clear = np.array(image), image.info.get("transparency")
            stretch = {"L;2": 85, "L;4": 17}.get(stored, 1)
            return Raster(document, cells, None if clear is None else cells == clear * stretch)
        if not image.has_transparency_data:
            return Raster(document, np.array(image.convert("L")))
        coloured = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        clear = np.asarray(coloured.getchannel("A")) == 0
        return Raster(document, np.array(coloured.convert("L")), clear if clear.any() else None)
