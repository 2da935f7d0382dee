"""The formats: how a file's first bytes show which it is, and how an output's name does."""

from __future__ import annotations

import os

from gridfast._core.errors import GridError
from gridfast._core.extras import require_extra

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SEPARATORS = {"text": " ", "csv": ",", "tsv": "\t"}
PICTURES = ("png", "svg", "pdf", "jpg", "jpeg")
# Each format's name in messages, its module here, its extra, and the libraries of that extra.
RASTERS = {
    "tif": ("a GeoTIFF", "_geotiff", "geo", "rasterio"),
    "asc": ("an ESRI grid", "_esri", "geo", "rasterio"),
    "nc": ("a NetCDF file", "_netcdf", "netcdf", "xarray netCDF4"),
    "png": ("a PNG picture", "_image", "plot", "PIL"),
    "pgm": ("a PGM picture", "_image", "plot", "PIL"),
    "map": ("a Moving AI map", "_moving_ai", "", ""),
}
_LAYER = "_layers", "geo", "pyogrio pyarrow shapely"
LAYERS = {
    "gpkg": ("a GeoPackage", *_LAYER),
    "shp": ("a Shapefile", *_LAYER),
    "geojson": ("GeoJSON", *_LAYER),
    "fgb": ("a FlatGeobuf file", *_LAYER),
}
MAPS = ("tif", "tiff", "asc", "nc", *LAYERS)
FORMATS = RASTERS | LAYERS
# What describes a file, and so goes when that is replaced. `side_file` explains the +.
SIDE_FILES = {
    "tif": (".tfw", ".tifw", ".wld", "+.aux.xml", "+.msk", "+.ovr"),
    "asc": (".prj", "+.aux.xml", "+.msk", "+.ovr"),
    "nc": ("+.aux.xml",),
    "shp": (".shx", ".dbf", ".prj", ".cpg", ".qix", ".qpj", ".sbn", ".sbx"),
    "gpkg": ("+-wal", "+-shm", "+-journal"),
}
_WRITTEN = (*SEPARATORS, "npy", *PICTURES, *MAPS)
# Text under one of these names would be a file that nothing opens.
_NOT_WRITTEN = (
    "7z arrow bil bmp bz2 cdf dbf doc docx dxf eps feather gdb geojsonl geojsons geoparquet "
    "geotiff gif gml gpx graph grd gz h5 hdf hdf5 html img jp2 json kml kmz map mat mbtiles mgraph "
    "mif nc4 netcdf npz ods parquet pbm pgm pickle pkl pmtiles pnm ppm prj ps shx sqlite tar "
    "topojson vrt webp xls xlsx xml xz zarr zip zst"
)
_MAGIC = {
    (b"\x93NUMPY",): "npy",
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): "tif",
    (b"CDF\1", b"CDF\2", b"CDF\5", b"\x89HDF"): "nc",
    (b"\x89PNG",): "png",
    (b"SQLite format",): "gpkg",
    (b"\0\0\x27\x0a\0\0\0\0",): "shp",
    (b"fgb\3fgb",): "fgb",
    (b"PK\x03\x04",): "a zip archive; unpack it, or save .xlsx as CSV and .npz as .npy",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook; save it as CSV",
    (b"\x1f\x8b",): "compressed; unpack it first",
    (b"\xff\xd8\xff", b"GIF87a", b"GIF89a"): "a JPEG or GIF picture; save it as PNG",
    (b"PAR1\x15",): "a Parquet file; save it as CSV",
    (b"{\\rtf",): "rich text; save it as plain text",
    (b"<VRTDataset", b"<?xml"): "XML, such as a VRT, which may name other files; export a GeoTIFF",
    (b"\x80\x04", b"\x80\x05"): "a pickle, which is never opened; save it with numpy.save",
}
_ESRI_KEYS = b"ncols nrows xllcorner xllcenter yllcorner yllcenter cellsize".split()


def format_in(start: bytes) -> str:
    """The format of a file that starts this way, or what it is if it cannot be read."""
    for magic, name in _MAGIC.items():
        if start.startswith(magic):
            return name
    if start.lstrip().startswith(b"{") and start.lstrip()[1:].lstrip().startswith(b'"'):
        return "geojson"
    words = b" ".join(line.partition(b"#")[0] for line in start.lower().splitlines()).split()[:3]
    if len(words) == 3:
        if words[0] in _ESRI_KEYS and words[2] in _ESRI_KEYS:
            return "asc"
        if words[0] == b"type" and words[2] in (b"height", b"width"):
            return "map"
        if start[0] == ord("P") and len(words[0]) == 2 and b"".join(words)[1:].isdigit():
            return "pgm"
    return "text"


def is_graph_name(path: str) -> bool:
    """METIS's text does not show what it is. MPAS names its own graph.info."""
    return path.lower().endswith((".graph", ".mgraph", "graph.info"))


def format_of(target: object, named: str | None = None) -> str:
    """The format that was named, or else the one that a path's suffix asks for."""
    if named is not None and named not in _WRITTEN:
        raise GridError(f"format must be one of {', '.join(_WRITTEN)}, not {named!r}")
    path = target if isinstance(target, str | os.PathLike) else getattr(target, "name", "")
    name = os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""
    suffix = named or os.path.splitext(name)[1][1:].lower()
    if suffix in _NOT_WRITTEN.split() and path is target:
        choices = ".txt, .csv, .npy, .png, .tif, .asc, .nc, .gpkg, .shp, .fgb or .geojson"
        raise GridError(f"{name}: cannot write .{suffix}; use {choices}")
    return "tif" if suffix == "tiff" else suffix if suffix in _WRITTEN else "text"


def side_file(path: str, suffix: str) -> str:
    """A suffix that starts with + is added to the name, and any other replaces the name's own."""
    return path + suffix[1:] if suffix[0] == "+" else os.path.splitext(path)[0] + suffix


def module_for(format: str, purpose: str = "") -> Any:
    """The module that reads or writes one of FORMATS, or an error that names its extra."""
    from importlib import import_module

    name, module, extra, libraries = FORMATS[format]
    require_extra(purpose or name, extra, libraries)
    return import_module(f"gridfast.io.{module}")
