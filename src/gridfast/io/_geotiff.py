"""GeoTIFF, through rasterio, and what the other formats need of GDAL."""

import errno
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.errors import NotGeoreferencedWarning

from gridfast._core.types import Array, Index
from gridfast.io._document import Document
from gridfast.io._georeference import LONLAT, NORTH_UP, Georeference
from gridfast.io._raster import Raster, check_size, choose, private_copy

_READ_SIDES = (".tfw", ".tifw", ".wld", "+.aux.xml", "+.msk")
# What describes the file of this name, and so goes when it is replaced.
SIDE_FILES = ("+.aux.xml", "+.msk", "+.ovr")


def read(document: Document, variable: str | None) -> Raster:
    with private_copy(document, _READ_SIDES) as path, opened(path, "GTiff") as file:
        check_size(document, file.shape)
        bands = [
            n for n in file.indexes if file.count == 1 or file.colorinterp[n - 1].name != "alpha"
        ]
        names = [file.descriptions[n - 1] or str(n) for n in bands]
        if variable in [str(n) for n in bands] or len(set(names)) < len(names):
            names = list(map(str, bands))
        name = choose(document, names, variable, "band")
        band = bands[names.index(name)]
        if "complex" in file.dtypes[band - 1]:
            raise document.error(None, "it holds complex numbers")
        cells, nodata = file.read(band), file.nodatavals[band - 1]
        # GDAL would unpack the band a second time to compare it with the no-data value.
        flags = {flag.name for flag in file.mask_flag_enums[band - 1]}
        missing = file.read_masks(band) == 0 if "per_dataset" in flags else None
        missing = _with_nodata(cells, nodata, missing)
        scale, offset = file.scales[band - 1], file.offsets[band - 1]
        if (scale, offset) != (1, 0):
            cells = cells * np.float64(scale) + offset
        return Raster(cells, missing, georeference(file), name)


def describe(document: Document, shape: Index) -> tuple[Index, Georeference | None]:
    with private_copy(document, _READ_SIDES) as path, opened(path, "GTiff") as file:
        return file.shape, georeference(file)


def write(path: str, grid: Array, where: Georeference | None, weights: Array | None) -> None:
    if where and where.netcdf is not None:  # often south first, which few programs expect of a TIFF
        where.regular("a GeoTIFF")
        grid, where = where.turned(grid, NORTH_UP)
    create(path, "GTiff", grid, where)
    with opened(path, "GTiff") as file:  # GDAL only logs a failure to write as it closes a file
        last = file.height - 1
        written = file.read(1, window=((last, last + 1), (0, file.width)))
    if os.path.getsize(path) < grid.nbytes or (written != grid[-1]).any():
        raise OSError(errno.EIO, "it could not be written whole")


def create(path: str, driver: str, grid: Array, where: Georeference | None) -> None:
    settings: dict[str, Any] = {"count": 1, "dtype": grid.dtype, "nodata": 0}
    settings["height"], settings["width"] = grid.shape
    if where:
        settings |= {"crs": where.crs, "transform": rasterio.Affine(*where.regular().flat)}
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


def georeference(file: Any) -> Georeference | None:
    transform = np.array(file.transform[:6], float).reshape(2, 3)
    if file.transform.is_identity and not file.crs:
        return None
    if not np.isfinite(transform).all() or file.transform.is_degenerate:
        raise ValueError("its cells have no size")
    return Georeference(transform, file.crs.to_wkt() if file.crs else None)


def differing_systems(first: str, second: str) -> list[str]:
    """Their names, unless they are one system spelled in two ways."""
    systems = [CRS.from_user_input(text) for text in (first, second)]
    if systems[0] == systems[1] or _parameters(systems[0]) == _parameters(systems[1]) != {}:
        return []
    return [f"{system.to_string():.60}" for system in systems]


def projected(crs: str, lon: Array, lat: Array) -> tuple[Array, Array]:
    """Points that the projection cannot take come back as NaN."""
    from rasterio.warp import transform

    try:
        x, y = map(np.array, transform(LONLAT, crs, lon, lat))
    except Exception:  # GDAL's errors have no public class, and one bad point fails them all
        if len(lon) == 1:
            return np.array([np.nan]), np.array([np.nan])
        halves = (
            projected(crs, *half)
            for half in zip(np.array_split(lon, 2), np.array_split(lat, 2), strict=True)
        )
        x, y = map(np.concatenate, zip(*halves, strict=True))
    return x, y


def _parameters(system: CRS) -> Any:
    """Without the order of the axes, which a .prj file leaves out and no raster heeds."""
    return CRS.from_wkt(system.to_wkt(version="WKT1_ESRI")).to_dict()


def _with_nodata(cells: Array, nodata: float | None, missing: Array | None) -> Array:
    marks = [] if missing is None else [missing]
    if cells.dtype.kind == "f":
        if np.isnan(cells.max()):
            marks.append(np.isnan(cells))
        # The lowest float32 is often written with too few digits, and GDAL takes it as meant.
        if nodata is not None and 3.4e38 <= abs(nodata) < 3.41e38:
            marks.append(cells <= -3.4e38 if nodata < 0 else cells >= 3.4e38)
            nodata = None
    if nodata is not None and nodata == nodata:
        with np.errstate(over="ignore"):
            marks.append(
                cells == (nodata if cells.dtype.kind == "f" or nodata % 1 else int(nodata))
            )
    for mark in marks[1:]:
        marks[0] |= mark
    return marks[0] if marks else np.zeros(cells.shape, bool)
