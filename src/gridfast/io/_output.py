"""Sends a grid to a path or a file object, as text, CSV, .npy or a picture."""

from __future__ import annotations

import errno
import io
import os

from gridfast._core.errors import GridError
from gridfast.io._replace import replace_file
from gridfast.io.text.spell import CELL_BYTES, spell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from gridfast._core.types import Buffer

PICTURES = ("png", "svg", "pdf", "jpg", "jpeg")
DIGITS = b"0123456789"
_SEPARATORS = {"text": " ", "csv": ",", "tsv": "\t"}
_FORMATS = (*_SEPARATORS, "npy", *PICTURES)
# Text under one of these names would be a file that nothing opens.
_FOREIGN = (
    "7z bmp bz2 doc docx eps feather geojson gif gpkg gz h5 hdf5 html json mat nc npz ods parquet "
    "pickle pkl ps shp tar tif tiff webp xls xlsx xml xz zip zst"
)
_CHUNK_CELLS = 1 << 15


def format_of(target: Any, named: str | None = None) -> str:
    """The format that was named, or else the one that a path's suffix asks for."""
    if named is not None:
        if named not in _FORMATS:
            raise GridError(f"format must be one of {', '.join(_FORMATS)}, not {named!r}")
        return named
    path = target if isinstance(target, str | os.PathLike) else getattr(target, "name", "")
    name = os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""
    suffix = os.path.splitext(name)[1][1:].lower()
    if suffix in _FOREIGN.split() and path is target:
        raise GridError(f"{name}: cannot write .{suffix}; use .txt, .csv, .npy or .png")
    return suffix if suffix in _FORMATS else "text"


def save(
    target: Any,
    grid: Buffer,
    format: str | None = None,
    *,
    size_line: str = "",
    header: tuple[str, ...] = (),
    alphabet: bytes = b"",
    triangle: bool = False,
    blank: tuple[int, ...] | None = (0,),
) -> None:
    """Write C-ordered int32 or int64 cells.

    `size_line`, `alphabet` (one character for each value) and `triangle` shape plain text only.
    `header` goes above CSV. `blank` lists the values that a picture leaves white, and is None for
    what makes no picture.
    """
    format = format_of(target, format)

    def write(file: Any) -> None:
        if format == "npy":
            _write_npy(file, grid)
        elif format in PICTURES:
            if blank is None:
                raise GridError(
                    f"a picture shows a grid of labels; use text, csv or npy, not {format}"
                )
            from gridfast._inspect.plot import picture

            picture(grid, blank=blank).savefig(file, format=format)
        else:
            separator = _SEPARATORS[format]
            send = _sender(file)
            if format == "text":
                head = size_line
                chunks = _spelled(grid, "" if alphabet else separator, alphabet, triangle)
            else:
                head = separator.join(header)
                chunks = _spelled(grid, separator, b"", False)
            if head:
                send(memoryview(f"{head}\n".encode()))
            for chunk in chunks:
                send(chunk)

    if isinstance(target, str | os.PathLike):
        replace_file(os.fsdecode(target), write)
    elif not hasattr(target, "write"):
        raise TypeError(f"target must be a path or a file, not {type(target).__name__}")
    elif format not in _SEPARATORS and _takes_text(target):
        raise TypeError(f"{format} needs a file opened in binary mode")
    else:
        write(target)


def _spelled(grid: Buffer, separator: str, alphabet: bytes, triangle: bool) -> Iterator[memoryview]:
    view = memoryview(grid)  # type: ignore[arg-type, unused-ignore]
    cells = view.nbytes // view.itemsize
    if view.ndim == 1:
        view = view.cast("B").cast("i", (1, cells))
    text = bytearray(CELL_BYTES * min(cells, _CHUNK_CELLS))
    for first in range(0, cells, _CHUNK_CELLS):
        last = min(first + _CHUNK_CELLS, cells)
        length = spell(view, first, last, ord(separator or "\0"), alphabet, triangle, text)
        yield memoryview(text)[:length]


def _takes_text(file: Any) -> bool:
    return isinstance(file, io.TextIOBase) or bool(getattr(file, "encoding", None))


def _sender(file: Any) -> Callable[[memoryview], object]:
    if _takes_text(file):
        return lambda chunk: file.write(str(chunk, "ascii"))
    if type(file) in (io.BufferedWriter, io.BytesIO):
        return lambda chunk: file.write(chunk)
    if not isinstance(file, io.RawIOBase):
        return lambda chunk: file.write(bytes(chunk))  # it may keep what it is given

    def send(chunk: memoryview) -> None:
        while chunk:  # an unbuffered file may take only some
            written = file.write(chunk)
            if written is None:
                raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
            chunk = chunk[written:]

    return send


def _write_npy(file: Any, grid: Buffer) -> None:
    import numpy as np

    array, header = np.asarray(grid), io.BytesIO()
    # Not np.save, which fails on a pipe and reports a full disk without its cause.
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    send = _sender(file)
    send(header.getbuffer())
    send(array.reshape(-1).view(np.uint8).data)
