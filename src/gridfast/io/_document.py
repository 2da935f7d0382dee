"""An input in memory, and values read from it that remember where they stand."""

from __future__ import annotations

import io
import os
import stat

from gridfast._core.errors import GridError
from gridfast.io._formats import FORMATS, LAYERS, format_in
from gridfast.io._memory import shaped, zeros
from gridfast.io.text.decode import as_str, as_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TELLING_BYTES = 512
_OPENED_BY_NAME = "tif", "nc", "png", "gpkg", "shp", "fgb"
_READ_BYTES = 1 << 24  # at a time, so that Ctrl-C need not wait


class Document:
    """`path` is set for a regular file. `notes` gathers what the user should be warned of."""

    def __init__(self, source: Any, name: str | None = None) -> None:
        own_name, self.data = _read(source)
        self.name = name or own_name
        self.path = (
            own_name if isinstance(source, str | os.PathLike) and os.path.isfile(source) else ""
        )
        self.notes: list[str] = []
        self.format = format_in(bytes(self.data[:_TELLING_BYTES]))
        if self.format in ("text", "asc", "map", "geojson"):
            self.data = as_utf8(self.data)
            self.format = format_in(bytes(self.data[:_TELLING_BYTES]))
        if self.format not in ("text", "npy", *FORMATS):
            raise self.error(None, f"this is {self.format}")

    def stored(self, name: str, typecode: str = "i") -> Values | None:
        """The array in a .npy file, checked as the argument of that name. None for text."""
        if self.format in FORMATS:
            use = "a raster for partition, grow, rebalance, box-cut and read_raster"
            if self.format in LAYERS:
                use = (
                    "a layer: the input of partition or rebalance, or --space, --units or --within"
                )
            raise self.error(None, f"this is {FORMATS[self.format][0]}, which is {use}")
        if self.format == "text":
            return None
        from gridfast.io._npy import read  # only here, since it imports NumPy

        try:
            return Values(self, *read(self.data, name, typecode))
        except (GridError, TypeError) as error:
            raise self.error(None, str(error)) from None

    def place(self, offset: int) -> tuple[int, int]:
        """The line and column of a byte, as an editor counts them."""
        before = bytes(self.data[:offset])
        line_start = max(before.rfind(b"\n"), before.rfind(b"\r")) + 1
        line = before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n") + 1
        return line, len(as_str(before[line_start:])) + 1

    def say(self, offset: int | None, message: str) -> str:
        place = "" if offset is None else ", line {}, column {}".format(*self.place(offset))
        return f"{self.name}{place}: {message}"

    def error(self, offset: int | None, message: str) -> GridError:
        """At that byte, or with None in the file as a whole."""
        return GridError(self.say(offset, message))

    def warn(self, offset: int | None, message: str) -> None:
        self.notes.append(self.say(offset, message))


class Values:
    """A flat array, its shape, and a way back from an index to a place in the document."""

    def __init__(
        self,
        document: Document,
        flat: memoryview[Any],
        shape: tuple[int, ...],
        offset_of: Callable[[int], int | None] = lambda index: None,
    ) -> None:
        self.document, self.flat, self.shape, self.offset_of = document, flat, shape, offset_of

    @property
    def array(self) -> memoryview[Any]:
        return shaped(self.flat, self.flat.format, *self.shape)

    def error(self, index: int, message: str) -> GridError:
        return self.document.error(self.offset_of(index), message)

    def placed(self, index: int | None, error: GridError) -> GridError:
        """The library's error, with the place in the file put before its message."""
        offset = None if index is None else self.offset_of(index)
        error.args = (self.document.say(offset, str(error)),)
        return error

    def after(self, skipped: int, *shape: int) -> Values:
        """All but the first values."""
        return Values(
            self.document, self.flat[skipped:], shape, lambda i: self.offset_of(i + skipped)
        )


def _read(source: Any) -> tuple[str, memoryview]:
    if isinstance(source, bytes | bytearray | memoryview):
        return "<bytes>", memoryview(source if type(source) is bytes else bytes(source))
    if isinstance(source, str | os.PathLike):
        if isinstance(source, str) and "\n" in source and not os.path.exists(source):
            raise TypeError("a str is taken as a path; pass text as bytes or io.StringIO")
        with open(source, "rb") as file:
            start = file.peek(16)[:16]
            if format_in(start) in _OPENED_BY_NAME and os.path.isfile(source):
                return os.fsdecode(source), memoryview(start)  # its library reads the rest
            return os.fsdecode(source), _read_file(file)
    if not hasattr(source, "read"):
        raise TypeError(f"source must be a path, bytes or a file, not {type(source).__name__}")
    name = getattr(source, "name", None)
    name = name if isinstance(name, str) and name else "<file>"
    try:
        return name, _read_file(source)
    except UnicodeDecodeError as error:
        raise GridError(
            f"{name}: this is not {error.encoding} text; open it in binary mode, or pass its path"
        ) from None


def _read_file(file: Any) -> memoryview:
    if type(file) is io.BufferedReader and type(file.raw) is io.FileIO:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size > file.tell():
            # Not a memory map, which crashes if another process shortens the file.
            data = zeros("B", status.st_size - file.tell())
            size = 0
            while count := file.readinto(data[size : size + _READ_BYTES]):
                size += count
            data = data[:size]
            rest = file.read()
            return memoryview(bytes(data) + rest) if rest else data
    contents = file.read()
    if isinstance(contents, str):
        contents = contents.encode(errors="surrogateescape")
    return memoryview(bytes(contents))
