"""Grids in text: rows of numbers, of the letters C and D, or of digits."""

from __future__ import annotations

import re
from itertools import islice

from gridfast._core.errors import GridError, by, check_cell_count, counted
from gridfast.io import _doubts
from gridfast.io._complaints import complaint
from gridfast.io._head import delimiter_in, lines, looks_numeric
from gridfast.io._memory import zeros
from gridfast.io._values import Scanner, Values, numbers_on, size_on
from gridfast.io.text.letters import scan_letters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast.io._document import Document
    from gridfast.io._head import Line

_TITLE_HINT = "; a grid has no title or header, unless that line starts with #"
# A line with any cell on it, even an empty one: not blank, a comment or Excel's "sep=;".
_TABLE_ROW = rb'(?<![^\r\n])(?!"?sep=) *[^ \r\n#][^\r\n#]*'


def weights(document: Document) -> Values:
    """Letters as bytes of 0 and 1, or numbers as int32."""
    if document.is_npy:
        return _from_npy(document, "weights", "i")
    return _with_size_line(document, "i", signs=False)


def raster(document: Document, empty_is_nan: bool = False) -> Values:
    """As `weights`, but int64 or float64 where the numbers need it, and of either sign."""
    if document.is_npy:
        return _from_npy(document, "raster", "d")
    found = _with_empty_cells(document) if empty_is_nan else None
    return found or _with_size_line(document, "iqd", signs=True)


def grid(document: Document) -> Values:
    """An answer: rows of int32, with no size line."""
    if document.is_npy:
        return _from_npy(document, "grid", "i")
    return _numbers(document, _head(document)[0], "i", signs=True)


def labels(document: Document, cols: int | None = None) -> Values:
    """As `grid`, but a row with no separator holds one label in each digit.

    In a single column, 12 is one label. If `cols` is not known, only CSV is taken for that.
    """
    if not document.is_npy:
        first = _head(document)[0]
        cells = first.cells
        one_column = _is_csv(document, first) if cols is None else cols == 1
        if not one_column and len(cells) == 1 and len(cells[0]) > 1 and cells[0].isdigit():
            return _letters(document, first, digits=True)
    return grid(document)


def _from_npy(document: Document, name: str, typecode: str) -> Values:
    from gridfast._core.arrays import Form
    from gridfast.io._npy import read_integers, read_reals

    return (read_reals if typecode == "d" else read_integers)(document, Form(name))


def _head(document: Document) -> list[Line]:
    head = list(islice(lines(document), 4))
    if not head:
        raise document.error(None, "there is no grid in it")
    return head


def _is_csv(document: Document, line: Line) -> bool:
    return bool(line.delimiter) or document.name.lower().endswith((".csv", ".tsv"))


def _with_empty_cells(document: Document) -> Values | None:
    """CSV with NaN left empty, as pandas writes it, even in whole rows. None for other text."""
    first = re.search(_TABLE_ROW, document.data)
    if not first or not (delimiter := delimiter_in(first[0].decode("latin-1"))):
        return None
    width = first[0].count(delimiter.encode()) + 1
    scanner = Scanner(document, first.start(), delimiter, "f" * width)
    try:
        found = scanner.read("d")
    except GridError:
        if delimiter == "\t" or not scanner.empty_cells:  # it may be padding, or a size line
            return None
        raise
    top = _head(document)[0]
    size = size_on(document, top)
    if not scanner.empty_cells or (size and (size[0] + 1, size[-1]) == found.shape):
        return None
    check_cell_count(len(found.flat), document.name)
    _doubts.warn_of_column_numbers(document, top)
    _doubts.warn_of_empty_lines(found, delimiter)
    return found


def _spell_booleans(document: Document) -> None:
    """True and False become 1 and 0, padded so that every column stays where it is."""
    text = bytes(document.data).lower()
    document.data = memoryview(text.replace(b"true", b"1   ").replace(b"false", b"0    "))


def _with_size_line(document: Document, typecodes: str, *, signs: bool) -> Values:
    head = _head(document)
    if head[-1].cells[0].lower() in ("true", "false"):
        _spell_booleans(document)
        head = _head(document)
    size = size_on(document, head[0])
    if size and not _is_size_line(document, head, size):
        size = ()
    body = head[bool(size) :]
    if not body:
        raise document.error(
            head[0].start,
            f"the size line promises {by((size[0], size[-1]))} cells, but the file ends here; "
            f"if it is the grid itself, put the size line '1 {len(size)}' above it",
        )
    if _holds_letters(body[0]):
        found = _letters(document, body[0], digits=False)
    else:
        if size[1:] != (1,) and not _is_csv(document, body[0]):
            # A first line of N may have been taken for the top of a column.
            above_rows = len(body) > 1 and body[0].text.strip() == str(len(body[1].text.strip()))
            _doubts.refuse_digit_rows(document, body[above_rows:])
        found = _numbers(document, body[0], typecodes, signs=signs)
        (rows, cols), flat = found.shape, found.flat
        # Not where the next row counts on from it, nor for two columns of zeros and ones.
        if not size and rows > 1 and flat[cols] != cols and (cols > 2 or max(flat[:100]) > 1):
            _doubts.warn_of_column_numbers(document, body[0])
    if size:
        _check_size(found, head[0], size, ambiguous=not _holds_letters(body[0]))
    return found


def _holds_letters(line: Line) -> bool:
    first = next(filter(None, line.cells), "")
    return first[:1].isalpha() and not any(map(looks_numeric, line.cells))


def _is_size_line(document: Document, head: list[Line], size: tuple[int, ...]) -> bool:
    """Tell one or two numbers on the first line from the first row of a narrow grid."""
    if len(head) > 1 and (
        _holds_letters(head[1]) or len(numbers_on(document, head[1])) != len(size)
    ):
        return True
    if len(head) > 1 and head[0].delimiter != head[1].delimiter:
        return True
    return not _is_csv(document, head[0]) and (len(head) == 1 or size[-1] == len(size))


def _check_size(found: Values, line: Line, size: tuple[int, ...], *, ambiguous: bool) -> None:
    document, (rows, cols) = found.document, found.shape
    promise = f"the size line promises {by((size[0], size[-1]))} cells"
    remedy = ""
    if ambiguous and len(size) == cols and "size" not in line.comment:
        remedy = (
            f"; if the first line is a row of the grid, put '{rows + 1} {cols} # size' above it"
        )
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


def _numbers(document: Document, first: Line, typecodes: str, *, signs: bool) -> Values:
    hints = {"negative": ", and weights cannot be"}
    if not first.is_numeric or not first.cells[0]:
        hints["not a number"] = _TITLE_HINT
        hints["empty cell"] = "; a grid has no header and no index column"
    # Any number will do here, since this only counts the cells.
    top = Scanner(document, first.start, first.delimiter, end=first.end, hints=hints)
    width = len(top.read("iqd").flat)
    if not width:
        raise document.error(first.start, "there is no grid in it")
    scanner = Scanner(document, first.start, first.delimiter, "n" * width, signs=signs, hints=hints)
    found = scanner.read(typecodes)
    check_cell_count(len(found.flat), document.name)
    _doubts.refuse_blank_mixups(document, first)
    return found


def _letters(document: Document, first: Line, *, digits: bool) -> Values:
    def scan(out: memoryview) -> tuple[int, int, tuple[str, int, int] | None]:
        return scan_letters(document.data, first.start, digits, out)

    def offset_of(index: int) -> int | None:
        fault = scan(zeros("B", index))[-1]
        return fault[1] if fault else None

    out = zeros("B", len(document.data) - first.start)
    count, width, fault = scan(out)
    if fault:
        message = complaint(document.data, fault, "", width, "digit" if digits else "letter")
        titled = fault[1] < first.end and re.search("[abe-z]{2}", first.text, re.IGNORECASE)
        raise document.error(fault[1], message + (_TITLE_HINT if titled else ""))
    check_cell_count(count, document.name)
    return Values(document, out[:count], (count // width, width), offset_of)
