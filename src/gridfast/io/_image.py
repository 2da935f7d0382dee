"""PNG and PGM as grey levels, through Pillow."""

import io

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
        if image.mode.startswith(("I", "F")):  # more than 8 bits
            cells, clear = np.array(image), image.info.get("transparency")
            return Raster(cells, None if clear is None else cells == clear)
        if not image.has_transparency_data:
            return Raster(np.array(image if image.mode == "L" else image.convert("L")))
        coloured = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        clear = np.asarray(coloured.getchannel("A")) == 0
        return Raster(np.array(coloured.convert("L")), clear if clear.any() else None)
