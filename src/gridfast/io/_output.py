"""Sends a grid to a path or a file object, in any format."""

from __future__ import annotations

import errno
import io
import os

from gridfast._core.errors import GridError
from gridfast.io._formats import MAPS, PICTURES, SEPARATORS, format_of
from gridfast.io._replace import replace_file
from gridfast.io.text.format import chunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from gridfast._core.types import Buffer

DIGITS = b"0123456789"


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
    **place: Any,
) -> None:
    """Write C-ordered int32 or int64 cells.

    `size_line`, `alphabet` (one character for each value) and `triangle` shape plain text only.
    `header` goes above CSV. `blank` lists the values that a picture leaves white, and is None for
    what makes no picture or map. `place` is for `save_map`.
    """
    format = format_of(target, format)
    is_path = isinstance(target, str | os.PathLike)
    if not is_path and not hasattr(target, "write"):
        raise TypeError(f"target must be a path or a file, not {type(target).__name__}")
    if not is_path and format not in SEPARATORS and _takes_text(target):
        raise TypeError(f"{format} needs a file opened in binary mode")
    if blank is None and format in (*PICTURES, *MAPS):
        kind = "map" if format in MAPS else "picture"
        raise GridError(f"a {kind} shows a grid of labels; use text, csv or npy, not {format}")

    def write(file: Any) -> None:
        if format == "npy":
            _write_npy(file, grid)
        elif format in PICTURES:
            from gridfast._inspect.plot import picture

            picture(grid, blank=blank or ()).savefig(file, format=format)
        else:
            separator, send, plain = SEPARATORS[format], _sender(file), format == "text"
            if head := size_line if plain else separator.join(header):
                send(memoryview(f"{head}\n".encode()))
            style = ("" if alphabet else separator, alphabet, triangle) if plain else (separator,)
            for chunk in chunks(memoryview(grid), *style):  # type: ignore[arg-type, unused-ignore]
                send(chunk)

    if format in MAPS:
        from gridfast.io._maps import save_map

        save_map(target, grid, format, **place)
    elif is_path:
        replace_file(os.fsdecode(target), write)
    else:
        write(target)


def save_table(target: Any, columns: dict[str, list[Any]]) -> None:
    """Write named columns as CSV, or as TSV if the target's name says so."""
    save_rows(target, [columns, *zip(*columns.values(), strict=True)])


def save_rows(target: Any, rows: Iterable[Iterable[Any]]) -> None:
    separator = "\t" if format_of(target) == "tsv" else ","
    lines = (f"{separator.join(map(_cell, row))}\n" for row in rows)
    text = memoryview("".join(lines).encode(errors="surrogateescape"))
    if isinstance(target, str):
        replace_file(target, lambda file: file.write(text))
    else:
        _sender(target)(text)


def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    if isinstance(value, int | float) or value is None:
        return "" if value is None else str(value)
    text = str(value)
    is_formula = isinstance(value, str) and text.lstrip().startswith(("=", "+", "-", "@"))
    text = "'" * is_formula + text
    return text if set(text).isdisjoint(',;"\t\r\n') else '"{}"'.format(text.replace('"', '""'))


def _takes_text(file: Any) -> bool:
    return isinstance(file, io.TextIOBase) or bool(getattr(file, "encoding", None))


def _sender(file: Any) -> Callable[[memoryview], object]:
    if _takes_text(file):
        return lambda chunk: file.write(str(chunk, "utf-8"))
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
