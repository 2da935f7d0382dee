"""GeoTIFF, through rasterio, and what the ESRI grid needs of GDAL."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning

from gridfast._core.no_data import equal_to
from gridfast._core.types import Array, Index
from gridfast.io._document import Document
from gridfast.io._georeference import Georeference
from gridfast.io._library import choose, private_copy
from gridfast.io._raster import Raster, check_size

_READ_SIDES = (".tfw", ".tifw", ".wld", "+.aux.xml", "+.msk")


def read(document: Document, variable: str | None) -> Raster:
    """Several pages are the layers of a volume."""
    with private_copy(document, _READ_SIDES) as path, opened(path, "GTiff") as file:
        check_size(document, shape := _shape_of(file))
        if len(shape) == 2:
            return _band(document, file, variable)
        pages = []
        for number in range(1, shape[0] + 1):
            with opened(f"GTIFF_DIR:{number}:{path}", "GTiff") as page:
                if page.shape != file.shape:
                    raise document.error(None, f"page {number} has another size; save one page")
                pages.append(_band(document, page, variable))
    cells, missing = zip(*((page.cells, page.missing) for page in pages), strict=True)
    return Raster(document, np.stack(cells), np.stack(missing), pages[0].variable)


def _shape_of(file: Any) -> Index:
    return (len(file.subdatasets), *file.shape) if file.subdatasets else tuple(file.shape)


def _band(document: Document, file: Any, variable: str | None) -> Raster:
    alphas = [n for n in file.indexes[1:] if file.colorinterp[n - 1].name == "alpha"]
    bands = [n for n in file.indexes if n not in alphas]
    names = [file.descriptions[n - 1] or str(n) for n in bands]
    if variable in [str(n) for n in bands] or len(set(names)) < len(names):
        names = list(map(str, bands))
    name = choose(document, names, variable, "band")
    band = bands[names.index(name)]
    if "complex" in file.dtypes[band - 1]:
        raise document.error(None, "it holds complex numbers")
    cells, nodata = file.read(band), file.nodatavals[band - 1]
    missing = file.read_masks(band) == 0
    # GDAL's mask heeds only one of the ways in which a file may mark its cells.
    for alpha in alphas:
        missing |= file.read(alpha) == 0
    if nodata is not None and file.mask_flag_enums[band - 1][0].name != "nodata":
        missing |= equal_to(cells, nodata)
    if cells.dtype.kind == "f" and np.isnan(cells.max()):
        missing |= np.isnan(cells)
    scale, offset = file.scales[band - 1], file.offsets[band - 1]
    if (scale, offset) != (1, 0):
        cells = cells * np.float64(scale) + offset
    return Raster(document, cells, missing, name)


def describe(document: Document, chosen: str | Index | None) -> Georeference:
    with private_copy(document, _READ_SIDES) as path, opened(path, "GTiff") as file:
        check_size(document, _shape_of(file))
        return georeference(file)


def write(path: str, grid: Array, where: Georeference) -> None:
    transform = where.transform
    if where.netcdf and where.is_placed:  # often south first, which few programs expect of a TIFF
        grid, transform = where.north_up(grid, "a GeoTIFF")
    create(path, "GTiff", grid, transform, where.crs)
    with opened(path, "GTiff") as file:  # GDAL only logs a failure to write as it closes a file
        last = file.height - 1
        written = file.read(1, window=((last, last + 1), (0, file.width)))
    if os.path.getsize(path) < grid.nbytes or (written != grid[-1]).any():
        raise OSError("some of it is missing")


def create(path: str, driver: str, grid: Array, transform: Array | None, crs: str | None) -> None:
    settings: dict[str, Any] = {"count": 1, "dtype": grid.dtype, "nodata": 0}
    settings["height"], settings["width"] = grid.shape
    if transform is not None:
        settings |= {"crs": crs, "transform": rasterio.Affine(*transform.flat)}
    with opened(path, driver, "w", **settings) as file:
        file.write(grid[np.newaxis])


@contextmanager
def opened(path: str, driver: str, mode: str = "r", **settings: Any) -> Iterator[Any]:
    with (
        warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
        rasterio.Env(GTIFF_FORCE_RGBA=False, GTIFF_IGNORE_READ_ERRORS=False),
        rasterio.open(path, mode, driver=driver, **settings) as file,
    ):
        yield file


def georeference(file: Any) -> Georeference:
    transform = np.array(file.transform[:6], float).reshape(2, 3)
    if file.transform.is_identity and not file.crs:
        doubt = "is placed only by control points" * bool(file.gcps[0] or file.rpcs)
        return Georeference.nowhere(_shape_of(file))._replace(doubt=doubt)
    if not np.isfinite(transform).all() or file.transform.is_degenerate:
        raise ValueError("its cells have no size")
    crs = file.crs.to_wkt() if file.crs else None
    return Georeference.of_transform(transform, crs, _shape_of(file))
