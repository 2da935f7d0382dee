"""The first lines of a text, which settle how the rest is read."""

from __future__ import annotations

import re

from gridfast.io._document import Document
from gridfast.io.text.decode import as_str
from gridfast.io.text.scan_kernel import skip_empty_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LINE = rb"[^\r\n]*"
# An atomic group, since early releases of Python 3.11 mismatch a possessive one: (?:...)*+.
_QUOTED = r'"(?>(?:[^"]++|"")*)"'
_RECORD = rb'(?:[^\r\n"]++|(?<![^,;\t\r\n])%s(?![^,;\t\r\n])|")*' % _QUOTED.encode()
_JUDGED = rb'[ \t,;"]*+.{0,4096}'  # enough of a long line
# #N/A, #DIV/0!, #NAME? and their translations, or the #### of a narrow column, as a whole cell.
_ERROR_CELL = (
    rb"#(?:[A-Z\x80-\xff][A-Z0-9_/\x80-\xff]{1,24}[!?]|N[ADV]|[A-Z]/[A-Z]|\xd0\x9d/\xd0\x94"
    rb'|(?<=[,;]#)##+|(?<!##)##+(?=[,;]))(?![^\s,;"])'
)


class Line:
    """A line's place, its `text` up to any comment, its delimiter and its cells."""

    def __init__(self, document: Document, start: int, pattern: bytes = _LINE) -> None:
        self.start, self.end = start, _end_of(pattern, document.data, start)
        self.raw = document.data[start : self.end]
        self.text = _decoded(self.raw[: _end_of(_JUDGED, self.raw, 0)]).partition("#")[0]
        self.delimiter = _delimiter_of(self.text)
        self.cells = _split(self.text, self.delimiter.replace("\t", " "))
        self.filled = len(self.cells) - self.cells.count("")

    @property
    def is_numeric(self) -> bool:
        return all(map(looks_numeric, filter(None, self.cells)))


class Header:
    """A whole line as titles, which may be empty or hold blanks, and with `comment` a #."""

    def __init__(self, line: Line, *, comment: bool = True) -> None:
        text = _decoded(line.raw) if comment else _decoded(line.raw).partition("#")[0]
        self.line, self.delimiter = line, _delimiter_of(text, titles=True)
        self.titles = _split(text, self.delimiter)
        self.width = len(self.titles)
        if self.delimiter == "\t" and "\t\t" in text.rstrip():
            self.titles = list(filter(None, self.titles))  # tabs as padding
        while self.titles and not self.titles[-1]:
            self.titles.pop()


def head(document: Document, count: int, *, records: bool = False) -> list[Line]:
    """The first lines that hold something. In `records`, a quoted cell may hold line breaks."""
    _refuse_error_cells(document)
    found: list[Line] = []
    at = top(document)
    while len(found) < count and (at := skip_empty_lines(document.data, at)) < len(document.data):
        line = Line(document, at, _RECORD if records else _LINE)
        found += [line] * any(line.cells)
        at = line.end
    return found


def cells_at(document: Document, start: int, delimiter: str) -> list[str]:
    """Those of the row that starts there, with its quoted cells whole."""
    text = as_str(document.data[start : _end_of(_RECORD, document.data, start)])
    if delimiter == " ":
        return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', text)]
    return _split(text, delimiter)


def top(document: Document) -> int:
    """Where the text starts, below Excel's "sep=;"."""
    first = skip_empty_lines(document.data[:4096], 0)
    is_mark = bytes(document.data[first : first + 5]).lstrip(b'"').startswith(b"sep=")
    return _end_of(_LINE, document.data, first) if is_mark else 0


def comments(document: Document, end: int) -> list[Line]:
    """The comment lines before `end`. Of a great many, those near either end."""
    if b"#" not in (above := bytes(document.data[:end])):
        return []
    starts = re.compile(rb'(?<![^\r\n])[ \t"]*#')
    found = (m for at in {0, max(end - 8192, 0)} for m in starts.finditer(above, at, at + 8192))
    return [Line(document, match.start()) for match in found]


def _delimiter_of(text: str, *, titles: bool = False) -> str:
    """A semicolon, a comma, a tab or a space."""
    if '"' in text:
        text = re.sub(rf"(?<![^\s,;]){_QUOTED}(?![^\s,;])", "0", text)
    # Alone on a line, 4,00 is one number of a file with decimal commas.
    if ";" in text or ("," in text and re.fullmatch(r"\s*\d+,00+\s*", text)):
        return ";"
    # In "1,000 2,000" it is the blank that separates.
    if "," in text and (titles or not re.search(r'[^\s,"]"?\s+"?[^\s,"]', text)):
        return ","
    return "\t" if "\t" in text else " "


def _split(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.replace('"', " ").split()
    import csv

    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # such as a cell of over 128 KB, which the scanner will refuse in its place
        cells = [text]
    return [cell.strip() for cell in cells] or [""]


def looks_numeric(cell: str) -> bool:
    unsigned = cell.lstrip("+-.\N{MINUS SIGN}\N{EN DASH}")
    return unsigned[:1].isdigit() or cell.lower() in ("na", "nan")


def _end_of(pattern: bytes, data: memoryview, start: int) -> int:
    found = re.compile(pattern, re.DOTALL).match(data, start)
    return found.end() if found else start


def _decoded(raw: memoryview) -> str:
    return as_str(raw).replace("\udca0", " ")  # a lone 0xA0 is a blank to the scanners too


def _refuse_error_cells(document: Document) -> None:
    """A spreadsheet's #N/A would otherwise pass for a comment, and hide the rest of its row."""
    # Each search is several times quicker than the next.
    whole: Any = document.data.obj
    if whole.find(b"#", 0) >= 0 and re.search(rb"#[A-Z#\x80-\xff]", document.data):
        first = re.search(_ERROR_CELL, document.data)
        for found in re.finditer(rb"(%s)|#[^\r\n]*" % _ERROR_CELL, document.data) if first else ():
            if found[1]:
                message = f"{as_str(found[1])} is a spreadsheet's error, not a value"
                raise document.error(found.start(), message)
