"""Grids in text: rows of numbers, of the letters C and D, or of digits.

`header` and `index` say whether the first row and column hold labels. None leaves it open.
"""

from __future__ import annotations

import re

from gridfast._core.errors import GridError, by, counted
from gridfast.io._document import Document, Values
from gridfast.io.text import ambiguities
from gridfast.io.text.dialect import Header, Line, comments, head, looks_numeric, top
from gridfast.io.text.scan import Scanner, numbers_on, size_on

_LABELS = (
    "; a grid has no title or header, unless that line starts with #, "
    "or --header and --index say that there are labels"
)
_NODATA = "with --nodata nan, empty cells are cells with no data"
# A line with any cell on it, even an empty one: not blank, and not a comment.
_TABLE_ROW = rb"(?<![^\r\n]) *[^ \r\n#]"


def weights(document: Document, header: bool | None = None, index: bool | None = None) -> Values:
    """Letters as bytes of 0 and 1, or numbers as int32."""
    return document.stored("weights") or _Grid(document, "i", header, index).read()


def raster(
    document: Document,
    header: bool | None = None,
    index: bool | None = None,
    empty_is_nan: bool = False,
) -> Values:
    """As `weights`, but int64 or float64 where the numbers need it, and of either sign."""
    if stored := document.stored("raster", "d"):
        return stored
    text = _Grid(document, "iqd", header, index)
    return (text.with_empty_cells() if empty_is_nan else None) or text.read()


def grid(document: Document) -> Values:
    """An answer: rows of int32, with no size line."""
    return document.stored("grid") or _numbers(document, _head(document)[0], "i")[0]


def labels(document: Document, cols: int | None = None) -> Values:
    """As `grid`, but a row with no separator holds one label in each digit.

    In a single column, 12 is one label. If `cols` is not known, only CSV is taken for that.
    """
    if document.format == "text":
        first = _head(document)[0]
        one_column = _is_csv(document, first) if cols is None else cols == 1
        if not one_column and len(first.cells) == 1 and re.fullmatch(r"\d\d+", first.cells[0]):
            return Scanner(document, first.start, " ", "d").read("B")
    return grid(document)


class _Grid:
    """A grid that may have a size line, or else labels."""

    def __init__(
        self, document: Document, typecodes: str, header: bool | None, index: bool | None
    ) -> None:
        lines = _head(document, records=bool(header))
        if {"true", "false"} & {cell.lower() for cell in lines[-1].cells[:2]}:
            text = bytes(document.data).lower()  # padded, so that every column stays where it is
            document.data = memoryview(text.replace(b"true", b"1   ").replace(b"false", b"0    "))
            lines = _head(document, records=bool(header))
        may_lack_header = header and lines[0].is_numeric
        for above in map(Header, comments(document, lines[0].start) if may_lack_header else []):
            if above.delimiter != " " and above.width == Header(lines[0]).width:
                raise document.error(
                    above.line.start, "this comment may be the header; drop its #, or all of it"
                )
        if _is_saved_frame(lines):
            header, index = header is not False, index is not False
        self.document, self.typecodes, self.header, self.index = document, typecodes, header, index
        self.start, self.lines = lines[0].end if header else top(document), lines[bool(header) :]
        if not self.lines:
            raise document.error(lines[0].start, "there are no rows below this header")

    def read(self) -> Values:
        document, lines = self.document, self.lines
        size = () if self.header or self.index else size_on(document, lines[0])
        size = size if size and _is_size_line(document, lines, size) else ()
        if not (body := lines[bool(size) :]):
            raise document.error(
                lines[0].start,
                f"the size line promises {by((size[0], size[-1]))} cells, but the file ends here; "
                f"if it is the grid itself, put the size line '1 {len(size)}' above it",
            )
        if letters := _holds_letters(body[0]) and not self.index:
            titled = any(map(str.isalpha, set(body[0].text.upper()) - {"C", "D"}))
            if titled and any(line.is_numeric for line in body):
                raise document.error(body[0].start, f"this line is not a row of numbers{_LABELS}")
            scanner = Scanner(document, body[0].start, " ", "c", not_a_letter=_LABELS * titled)
            found = scanner.read("B")
        else:
            if size[1:] != (1,) and not _is_csv(document, body[0]):
                ambiguities.refuse_digit_rows(document, body)
            found, gap = _numbers(document, body[0], self.typecodes, self)
            if not size:
                ambiguities.warn_of_labels(found, body[0], self.header, self.index)
                self._warn_of_empty_row(gap, found.shape[1])
        if size:
            _check_size(found, lines[0], size, ambiguous=not letters)
        return found

    def with_empty_cells(self) -> Values | None:
        """CSV with NaN left empty, as pandas writes it, even in whole rows. None for other text."""
        document = self.document
        found = re.compile(_TABLE_ROW).search(document.data, self.start)
        row = Header(Line(document, found.start() if found else self.start), comment=False)
        if row.delimiter == " ":
            return None
        roles = ("t" if self.index else "f") + "f" * (row.width - 1)
        scanner = Scanner(document, row.line.start, row.delimiter, roles)
        try:
            cells = scanner.read("d")
        except GridError:
            if row.delimiter == "\t" or not scanner.found["empty_cells"]:  # padding, or a size line
                return None
            raise
        size = size_on(document, self.lines[0])
        if not scanner.found["empty_cells"] or (size and (size[0] + 1, size[-1]) == cells.shape):
            return None
        ambiguities.warn_of_labels(cells, row.line, self.header, self.index)
        ambiguities.warn_of_empty_edges(cells, row.delimiter)
        return cells

    def _warn_of_empty_row(self, offset: int, cols: int) -> None:
        may_hold_nan = "d" in self.typecodes
        if may_hold_nan and offset >= 0 and Header(Line(self.document, offset)).width == cols:
            self.document.warn(offset, f"this row is empty, and is left out; {_NODATA}")


def _head(document: Document, *, records: bool = False) -> list[Line]:
    if not (lines := head(document, 4, records=records)):
        raise document.error(None, "there is no grid in it")
    return lines


def _is_csv(document: Document, line: Line) -> bool:
    return line.delimiter in ",;" or document.name.lower().endswith((".csv", ".tsv"))


def _is_saved_frame(lines: list[Line]) -> bool:
    """As pandas and R write one: an empty corner, then names, or counts along both edges."""
    if len(lines) < 2 or not lines[0].text.lstrip('"').startswith((",", ";", "\t")):
        return False
    titles, labels = Header(lines[0]).titles[1:], [line.cells[0] for line in lines[1:]]
    counted = all(edge == list(map(str, range(len(edge)))) for edge in (titles, labels))
    named = not any(not t or looks_numeric(t) or t.upper() in ("C", "D") for t in titles[:2])
    return bool(titles) and all(labels) and (counted or named)


def _holds_letters(line: Line) -> bool:
    return next(filter(None, line.cells))[0].isalpha() and not any(map(looks_numeric, line.cells))


def _is_size_line(document: Document, lines: list[Line], size: tuple[int, ...]) -> bool:
    """Tell one or two numbers on the first line from the first row of a narrow grid."""
    first, second = lines[0], lines[:2][-1]
    if _holds_letters(second) or len(numbers_on(document, second)) != len(size):
        return True
    if first.delimiter.strip() != second.delimiter.strip():
        return True
    return not _is_csv(document, first) and (first is second or size[-1] == len(size))


def _check_size(found: Values, line: Line, size: tuple[int, ...], *, ambiguous: bool) -> None:
    document, (rows, cols) = found.document, found.shape
    promise = f"the size line promises {by((size[0], size[-1]))} cells"
    remedy = f"; if the first line is a row of the grid, put '{rows + 1} {cols} # size' above it"
    remedy *= ambiguous and len(size) == cols and b"size" not in bytes(line.raw)
    if size[-1] != cols:
        raise found.error(0, f"this row has {counted(cols, 'value')}, but {promise}")
    if size[0] > rows:
        message = f"{promise}, but the file ends after {counted(rows, 'row')}{remedy}"
        raise document.error(line.start, message)
    if size[0] < rows:
        raise found.error(size[0] * cols, f"extra data after the end: {promise}{remedy}")
    if remedy:
        document.warn(
            line.start, f"this is read as the size line (add '# size' to confirm){remedy}"
        )


def _numbers(
    document: Document, first: Line, typecodes: str, layout: _Grid | None = None
) -> tuple[Values, int]:
    """Rows as long as the first, and where an empty one was left out, or -1."""
    index = "t" if layout and layout.index else ""
    hints = {"empty_cell": f"; {_NODATA}" * ("d" in typecodes)}
    if not first.is_numeric or not first.cells[0]:
        hints = {"not_a_number": _LABELS, "empty_cell": hints["empty_cell"] + _LABELS}
    if not (width := len(numbers_on(document, first, index, **hints))):
        raise document.error(first.start, "there is no grid in it")
    start = layout.start if layout and first is layout.lines[0] else first.start
    scanner = Scanner(document, start, first.delimiter, index + "n" * width, **hints)
    scanner.signs = not layout or "d" in typecodes
    found = scanner.read(typecodes)
    if scanner.padded:
        ambiguities.refuse_blank_mixups(document, first)
    return found, scanner.found["empty_row"]
