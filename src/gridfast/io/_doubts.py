"""Text that scans without a fault, but may not mean what it scans as."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast.io._document import Document
    from gridfast.io._head import Line
    from gridfast.io._values import Values

_ROW = rb"(?<![^\r\n])[^\r\n#\d]*\d[^\r\n#]*"
_NO_BREAK = rb"\xc2?\xa0|\xe2\x80[\x89\xaf]"
_THOUSANDS = rb"(?<![\d.])\d{1,3}(?:(?:%s)\d{3})+(?!\d)"


def refuse_digit_rows(document: Document, body: list[Line]) -> None:
    """Rows such as 0110 would otherwise pass for one column of large numbers."""
    rows = [line.text.strip() for line in body]
    alike = len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows)
    if alike and (
        re.fullmatch("[01]+", "".join(rows)) or re.search(r"(?m)^0\d+$", "\n".join(rows))
    ):
        raise document.error(
            body[0].start,
            "this may be one number or a row of digits; put spaces between the cells, "
            "or give a single column the size line 'ROWS 1'",
        )


def refuse_blank_mixups(document: Document, first: Line) -> None:
    """Any run of blanks is one separator, which can hide an empty cell or split a number.

    Rows then differ in length unless all of them do it, so the first row shows whether to look.
    """
    if first.delimiter:
        return
    row = bytes(document.data[first.start : first.end]).partition(b"#")[0].rstrip(b"\r\n")
    if b"\t" in row and _tab_gaps(row):
        _refuse_moving_gaps(document, first.start)
    if b"\t" in row.strip():
        inner = b" |" + _NO_BREAK
    elif b" " in row.strip() and not row.isascii():
        inner = _NO_BREAK
    else:
        return
    if found := re.search(_THOUSANDS % inner, row):
        raise document.error(
            first.start + found.start(),
            "this may be one number or several; write thousands with no space, "
            "and use one separator between cells",
        )


def _tab_gaps(row: bytes) -> list[int]:
    return [column for column, cell in enumerate(row.split(b"\t")) if not cell.strip()]


def _refuse_moving_gaps(document: Document, start: int) -> None:
    rows = list(re.compile(_ROW).finditer(document.data, start))
    if len({row[0].count(b"\t") for row in rows}) != 1:
        return  # tabs as padding
    usual = set(_tab_gaps(rows[0][0]))
    for row in rows[1:]:
        if own := set(_tab_gaps(row[0])) - usual:
            before = row[0].split(b"\t")[: min(own)]
            offset = row.start() + sum(map(len, before)) + len(before)
            raise document.error(offset, "this cell is empty")


def warn_of_column_numbers(document: Document, first: Line) -> None:
    cells = [cell for cell in first.cells if cell][:100]  # a long line is seen only in part
    counts = cells == [str(column) for column in range(len(cells))]
    if counts and len(cells) > 1 and (first.delimiter or "\t" in first.text):
        document.warn(
            first.start,
            "this row counts from 0, as a pandas header does, and is read as data; "
            "if it is a header, save with header=False",
        )


def warn_of_empty_lines(found: Values, delimiter: str) -> None:
    """Where empty cells are NaN, a spreadsheet's stray separators add a row or a column."""
    document, width, mark = found.document, found.shape[1], delimiter.encode()
    if stray := re.search(rb"(?<![^\r\n])%s+(?![^\r\n])" % mark, document.data):
        document.warn(stray.start(), "this row is empty, and is kept as a row with no data")
    elif all(value != value for value in found.flat[width - 1 :: width]) and (
        stray := re.search(rb"%s(?![^\r\n])" % mark, document.data)
    ):
        document.warn(stray.end(), "the last column is empty, and is kept as one with no data")


def warn_of_hash_rows(document: Document, start: int, delimiter: str, width: int) -> None:
    """For a table whose first column is text, where #1 or #ff0000 may start a row."""
    mark = (delimiter or " \t").encode()
    row = re.compile(rb"[\r\n]#[^\s%s]*(?:[%s][^\r\n%s]*){%d}" % (mark, mark, mark, width - 1))
    if found := row.search(document.data, max(start - 1, 0)):
        document.warn(
            found.start() + 1,
            "this line is skipped as a comment; if it is a row, quote its first cell or drop the #",
        )
