"""The first lines of a text, which settle how the rest is read."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gridfast.io._document import Document

_LINE = re.compile(rb"([^\r\n]*)\r?\n?")
# Blank lines and empty spreadsheet rows, which may be too many to pass one at a time.
_EMPTY_LINES = re.compile(rb"(?:[ \t,;\"\r\n]*[\r\n])?")
_SHOWN_BYTES = 4096
_DIGIT_LEADS = "+-.\N{MINUS SIGN}\N{EN DASH}"


class Line:
    """One line: where it lies, and how it starts."""

    def __init__(self, start: int, end: int, raw: bytes) -> None:
        self.start, self.end = start, end
        try:
            whole = raw.decode()
        except UnicodeDecodeError:
            whole = raw.decode("latin-1")
        self.whole = whole.replace("\0", "\N{REPLACEMENT CHARACTER}")  # the csv module refuses NUL
        self.text, _, self.comment = self.whole.partition("#")
        self.is_empty = not re.search(r'[^\s,;"]', self.text)

    @property
    def delimiter(self) -> str:
        """A semicolon, a comma, or "" where blanks separate the cells."""
        # Alone on a line, 4,00 is one number of a file with decimal commas.
        if ";" in self.text or re.fullmatch(r"\s*\d+,00+\s*", self.text):
            return ";"
        # In "1,000 2,000" it is the blank that separates.
        spaced = re.search(r'[^\s,"]"?\s+"?[^\s,"]', self.text)
        return "," if "," in self.text and not spaced else ""

    @property
    def cells(self) -> list[str]:
        return split(self.text, self.delimiter)

    @property
    def is_numeric(self) -> bool:
        return all(looks_numeric(cell) for cell in self.cells if cell)


def delimiter_in(text: str) -> str:
    """For a line whose cells may be empty or hold blanks, so that a tab is a delimiter too."""
    return next((mark for mark in ";,\t" if mark in text), "")


def split(text: str, delimiter: str) -> list[str]:
    if not delimiter:
        return text.replace('"', " ").split()
    if '"' not in text:
        return [cell.strip() for cell in text.split(delimiter)]
    import csv

    cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def looks_numeric(cell: str) -> bool:
    return cell.lstrip(_DIGIT_LEADS)[:1].isdigit() or cell.lower() == "nan"


def lines(document: Document, *, comments: bool = False) -> Iterator[Line]:
    """The lines that hold something, without Excel's "sep=;". Comments count only if asked for."""
    data, at = document.data, 0
    while at < len(data):
        skipped = _EMPTY_LINES.match(data, at)
        found = _LINE.match(data, skipped.end() if skipped else at)
        assert found is not None
        start, stop = found.span(1)
        at = found.end()
        line = Line(start, at, _shown(data, start, stop))
        if line.is_empty and stop - start > _SHOWN_BYTES and "#" not in line.whole:
            line = Line(start, at, bytes(data[start:stop]))
        if re.match(r'"?sep=[,;\t]', line.text):
            continue
        if not line.is_empty or (comments and line.comment):
            yield line


def _shown(data: memoryview, start: int, stop: int) -> bytes:
    """Enough of a line to judge it by, cut where a character ends."""
    if stop - start <= _SHOWN_BYTES:
        return bytes(data[start:stop])
    return re.sub(rb"[\x80-\xff]+\Z", b"", bytes(data[start : start + _SHOWN_BYTES]))
