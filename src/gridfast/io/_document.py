"""An input's bytes as UTF-8, and places in it."""

from __future__ import annotations

import codecs
import io
import os
import re
import stat

from gridfast._core.errors import GridError
from gridfast.io._memory import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NPY_MAGIC = b"\x93NUMPY"
_FOREIGN_MAGIC = {
    b"PK\x03\x04": "a zip archive, such as .xlsx or .npz; save it as CSV or .npy",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save it as CSV",
    b"\x1f\x8b": "compressed; unpack it first",
    b"\x89PNG": "a picture; give its values as CSV or .npy",
    b"II*\x00": "a TIFF picture; give its values as CSV or .npy",
    b"MM\x00*": "a TIFF picture; give its values as CSV or .npy",
    b"{\\rtf": "rich text; save it as plain text",
    b"\x80\x04": "a pickle, which is never opened; save it with numpy.save",
    b"\x80\x05": "a pickle, which is never opened; save it with numpy.save",
}
# UTF-32 first, since its little-endian mark starts like UTF-16's.
_WIDE_TEXT = (
    (rb"\xff\xfe\0\0|\0\0\xfe\xff", "utf-32"),
    (rb"\xff\xfe|\xfe\xff", "utf-16"),
    (rb"[^\0]\0(?:[^\0]\0|\Z)", "utf-16-le"),
    (rb"\0[^\0](?:\0[^\0]|\Z)", "utf-16-be"),
)
# #N/A, #DIV/0!, #NAME? and their translations, or the #### of a narrow column, as a whole cell.
_ERROR_CELL = (
    rb"#(?:[A-Z\x80-\xff][A-Z0-9_/\x80-\xff]{1,24}[!?]|N[ADV]|[A-Z]/[A-Z]|\xd0\x9d/\xd0\x94"
    rb'|(?<=[,;]#)##+|(?<!##)##+(?=[,;]))(?![^\s,;"])'
)


class Document:
    """A whole input in memory. `notes` gathers what the user should be warned of."""

    def __init__(self, source: Any, name: str | None = None) -> None:
        self.name, self.data = _read(source)
        self.name = name or self.name
        self.notes: list[str] = []
        start = bytes(self.data[:8])
        self.is_npy = start.startswith(_NPY_MAGIC)
        if not self.is_npy:
            self._make_utf8(start)
            self._refuse_error_cells()

    def place(self, offset: int) -> tuple[int, int]:
        """The line and column of a byte, as an editor counts them."""
        before = bytes(self.data[:offset])
        line_start = max(before.rfind(b"\n"), before.rfind(b"\r")) + 1
        line = before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n") + 1
        return line, len(before[line_start:].decode(errors="replace")) + 1

    def say(self, offset: int | None, message: str) -> str:
        if offset is None:
            return f"{self.name}: {message}"
        line, column = self.place(offset)
        return f"{self.name}, line {line}, column {column}: {message}"

    def error(self, offset: int | None, message: str) -> GridError:
        return GridError(self.say(offset, message))

    def warn(self, offset: int | None, message: str) -> None:
        self.notes.append(self.say(offset, message))

    def _make_utf8(self, start: bytes) -> None:
        for magic, what in _FOREIGN_MAGIC.items():
            if start.startswith(magic):
                raise self.error(None, f"this is {what}")
        if start.startswith(codecs.BOM_UTF8):
            self.data = self.data[len(codecs.BOM_UTF8) :]
        elif b"\0" in start or b"\xff" in start:
            encoding = next((name for mark, name in _WIDE_TEXT if re.match(mark, start)), None)
            if encoding:
                self._recode(encoding)
        if bytes(self.data[-1:]) == b"\x1a":  # the end-of-file mark that Windows' `copy` appends
            self.data = self.data[:-1]

    def _refuse_error_cells(self) -> None:
        """A spreadsheet's #N/A would otherwise pass for a comment, and hide the rest of its row."""
        whole: Any = self.data.obj
        if whole.find(b"#", 0) < 0:  # many times quicker than the search below
            return
        error_cell = re.compile(_ERROR_CELL)
        if not error_cell.search(self.data):
            return
        for comment in re.finditer(rb"#[^\r\n]*", self.data):
            if cell := error_cell.match(self.data, comment.start()):
                name = cell[0].decode(errors="replace")
                raise self.error(comment.start(), f"{name} is a spreadsheet's error, not a value")

    def _recode(self, encoding: str) -> None:
        try:
            self.data = memoryview(str(self.data, encoding).encode())
        except UnicodeDecodeError as error:
            self.data = memoryview(str(self.data[: error.start], encoding, "replace").encode())
            raise self.error(
                len(self.data), f"this is not valid {encoding.upper()} text ({error.reason})"
            ) from None


def _read(source: Any) -> tuple[str, memoryview]:
    if isinstance(source, bytes | bytearray | memoryview):
        return "<bytes>", memoryview(source if type(source) is bytes else bytes(source))
    if isinstance(source, str | os.PathLike):
        if isinstance(source, str) and "\n" in source and not os.path.exists(source):
            raise TypeError("a str is taken as a path; pass text as bytes or io.StringIO")
        with open(source, "rb") as file:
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
            data = data[: file.readinto(data)]
            rest = file.read()
            return memoryview(bytes(data) + rest) if rest else data
    contents = file.read()
    if isinstance(contents, str):
        contents = contents.encode(errors="surrogateescape")
    return memoryview(bytes(contents))
