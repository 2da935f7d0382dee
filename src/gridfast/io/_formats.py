"""The formats: how a file's first bytes show which it is, and how an output's name does."""

from __future__ import annotations

import os

from gridfast._core.errors import GridError

SEPARATORS = {"text": " ", "csv": ",", "tsv": "\t"}
PICTURES = ("png", "svg", "pdf", "jpg", "jpeg")
_WRITTEN = (*SEPARATORS, "npy", *PICTURES)
# Text under one of these names would be a file that nothing opens.
_NOT_WRITTEN = (
    "7z bmp bz2 doc docx eps feather geojson gif gpkg gz h5 hdf5 html json mat nc npz ods parquet "
    "pickle pkl ps shp tar tif tiff webp xls xlsx xml xz zip zst"
)
_MAGIC = {
    (b"\x93NUMPY",): "npy",
    (b"PK\x03\x04",): "a zip archive, such as .xlsx or .npz; save it as CSV or .npy",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook; save it as CSV",
    (b"\x1f\x8b",): "compressed; unpack it first",
    (b"\x89PNG", b"II*\0", b"MM\0*"): "a picture; give its values as CSV or .npy",
    (b"{\\rtf",): "rich text; save it as plain text",
    (b"\x80\x04", b"\x80\x05"): "a pickle, which is never opened; save it with numpy.save",
}


def format_in(start: bytes) -> str:
    """The format of a file that starts this way, or what it is if it cannot be read."""
    return next((name for magic, name in _MAGIC.items() if start.startswith(magic)), "text")


def format_of(target: object, named: str | None = None) -> str:
    """The format that was named, or else the one that a path's suffix asks for."""
    if named is not None:
        if named not in _WRITTEN:
            raise GridError(f"format must be one of {', '.join(_WRITTEN)}, not {named!r}")
        return named
    path = target if isinstance(target, str | os.PathLike) else getattr(target, "name", "")
    name = os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""
    suffix = os.path.splitext(name)[1][1:].lower()
    if suffix in _NOT_WRITTEN.split() and path is target:
        raise GridError(f"{name}: cannot write .{suffix}; use .txt, .csv, .npy or .png")
    return suffix if suffix in _WRITTEN else "text"
