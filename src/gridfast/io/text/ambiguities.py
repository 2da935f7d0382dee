"""Text that scans without a fault, but may not mean what it scans as."""

from __future__ import annotations

import re
from itertools import pairwise

from gridfast.io._document import Document, Values
from gridfast.io.text.dialect import Line

_ROW = rb"(?<![^\r\n])[^\r\n#\d]*\d[^\r\n#]*"
_NO_BREAK = rb"\xc2?\xa0|\xe2\x80[\x89\xaf]"
_THOUSANDS = rb"(?<![\d.])\d{1,3}(?:(?:%s)\d{3})+(?!\d)"


def refuse_digit_rows(document: Document, body: list[Line]) -> None:
    """Rows such as 0110 would otherwise pass for one column of large numbers."""
    rows = [line.text.strip() for line in body]
    # A first line of N may have been taken for the top of a column.
    skipped = len(rows) > 1 and rows[0] == str(len(rows[1]))
    rows = rows[skipped:]
    digits = not "".join(rows).strip("01") or any(row.isdigit() and row[0] == "0" for row in rows)
    if digits and len(rows[0]) > 1 and len(set(map(len, rows))) == 1:
        raise document.error(
            body[skipped].start,
            "this may be one number or a row of digits; put spaces between the cells, "
            "or give a single column the size line 'ROWS 1'",
        )


def refuse_blank_mixups(document: Document, first: Line) -> None:
    """Any run of blanks is one separator, which can hide an empty cell or split a number.

    Rows then differ in length unless all of them do it, so the first row shows whether to look.
    """
    row = bytes(first.raw).partition(b"#")[0]
    if b"\t" in row and (usual := _tab_gaps(row)):
        rows = list(re.compile(_ROW).finditer(document.data, first.start))
        aligned = len({each[0].count(b"\t") for each in rows}) == 1  # or the tabs are padding
        for each in rows if aligned else ():
            if own := _tab_gaps(each[0]) - usual:
                before = each[0].split(b"\t")[: min(own)]
                raise document.error(
                    each.start() + sum(map(len, before)) + min(own), "this cell is empty"
                )
    tabbed, spaced = b"\t" in row.strip(), b" " in row.strip() and not row.isascii()
    if (tabbed or spaced) and (found := re.search(_THOUSANDS % (b" |" * tabbed + _NO_BREAK), row)):
        raise document.error(
            first.start + found.start(),
            "this may be one number or several; write thousands with no space, "
            "and use one separator between cells",
        )


def _tab_gaps(row: bytes) -> set[int]:
    return {column for column, cell in enumerate(row.split(b"\t")) if not cell.strip()}


def warn_of_labels(grid: Values, first: Line, header: bool | None, index: bool | None) -> None:
    """Where a grid's first row or column looks like labels, and no flag has said what it is."""
    rows, cols = grid.shape
    flat, found = grid.flat, {}
    if header is None and rows > 1 and _are_labels(flat[:cols], flat[cols : 2 * cols], rows, first):
        found["row"] = "header"
    if index is None and cols > 1 and _are_labels(flat[::cols], flat[1::cols], cols, first):
        found["column"] = "index"
    if found:
        flags = found.values()
        grid.document.warn(
            first.start,
            f"the first {' and '.join(found)} may hold labels, read here as data; if so, pass "
            f"--{' and --'.join(flags)} or save with {'=False, '.join(flags)}=False; "
            f"if not, pass --no-{' and --no-'.join(flags)}",
        )


def _are_labels(edge: memoryview, beside: memoryview, across: int, first: Line) -> bool:
    """Whether they count, or step evenly like coordinates, as the values beside them do not."""
    values, others = edge[:100].tolist(), beside[:100].tolist()
    steps = [after - before for before, after in pairwise(values[1:])]
    if len(values) < 2:
        return False
    if values[0] != values[0]:  # an empty corner
        return bool(steps) and (all(step > 0 for step in steps) or all(step < 0 for step in steps))
    if values == list(range(len(values))) and first.delimiter != " ":
        return others[0] != len(edge) and max(values + others) > 1
    if len(values) < 3 or across < 3 or not steps[0] or others[0] == edge[-1] + steps[0]:
        return False

    def is_even(line: list[int]) -> bool:
        return all(abs(b - a - steps[0]) <= abs(steps[0]) / 20 for a, b in pairwise(line))

    counts = values[0] in (0, 1) and values[1] - values[0] == steps[0] == 1
    corner = 0 if counts else 1  # it may hold anything
    return (counts or len(values) > 4) and is_even(values[corner:]) and not is_even(others[corner:])


def warn_of_counters(table: Values, first: Line, *, index: bool) -> None:
    """The same for a table with no header, where only counting is a sign of labels."""
    rows, cols = table.shape
    start = table.flat[0]
    counted = table.flat[::cols].tolist() if index and start in (0, 1) and rows > 2 else []
    if first.delimiter != " " and table.flat[:cols].tolist() == list(range(cols)):
        remedy = (
            "this row counts from 0 but is read as data; if it is labels, save with header=False"
        )
    elif counted and counted == list(range(int(start), int(start) + rows)):
        remedy = (
            "the first column counts the rows but is read as data; if it is an index, remove it"
        )
    else:
        return
    table.document.warn(first.start, f"{remedy}, or add a header that names the columns")


def warn_of_empty_edges(grid: Values, delimiter: str) -> None:
    """Where empty cells are NaN, a spreadsheet's stray separators add a row or a column."""
    document, width, mark = grid.document, grid.shape[1], delimiter.encode()
    if stray := re.search(rb"(?<![^\r\n])%s+(?![^\r\n])" % mark, document.data):
        document.warn(stray.start(), "this row is empty, and is kept as a row with no data")
    elif all(value != value for value in grid.flat[width - 1 :: width]) and (
        stray := re.search(rb"%s(?![^\r\n])" % mark, document.data)
    ):
        document.warn(stray.end(), "the last column is empty, and is kept as one with no data")
