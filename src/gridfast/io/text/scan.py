"""Runs the scanners over a document."""

from __future__ import annotations

from gridfast._core.errors import GridError, check_cell_count
from gridfast.io._document import Document, Values
from gridfast.io._memory import zeros
from gridfast.io.text.dialect import Line
from gridfast.io.text.scan_kernel import count_lines, scan_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NEEDS_WIDER_TYPE = "TOO_LARGE", "FRACTION", "ABRIDGED", "NAN_CELL"
_GROUPED = (
    "this may be thousands or a fraction, as 1.500 may be 1500; write thousands with no mark, "
    "or a fraction with a fourth decimal"
)


class Scanner:
    """Reads rows from `start` on. `found` then holds what state.pxd lists as Found.

    `roles` has a letter for each column: n(umber), o(ptional number, -1 if empty), f(loat, NaN if
    empty), t(ext) or e(mpty); if none takes a value, rows may go on to any length. Rows of letters
    have the one role c, and rows of digits d. `hints` adds to the words for the faults it names.

    Before reading, a caller may clear `signs` to refuse negative numbers, and give `lengths` or
    `starts` room to receive each row's count of values or its offset.
    """

    def __init__(
        self, document: Document, start: int, delimiter: str, roles: str = "", **hints: str
    ) -> None:
        self.document, self.start, self.delimiter, self.roles = document, start, delimiter, roles
        # Any run of tabs is one separator, unless a cell that is empty or holds blanks is expected.
        self.padded = delimiter == " " or (delimiter == "\t" and not set(roles) & set("tef"))
        self.text, self.hints, self.signs = document.data, hints, True
        self.lengths = zeros("i", 0)
        self.starts: memoryview | None = None

    def read(self, typecodes: str = "i") -> Values:
        """As the first given of bytes (B), int32 (i), int64 (q) and float64 (d) that holds them."""
        room, width = len(self.text) - self.start + 1, sum(map(self.roles.count, "nof"))
        room = min(room, count_lines(self.text[self.start :]) * width) if width else room
        for typecode in typecodes:
            self.found, fault = self._scan(out := zeros(typecode, room))
            if not fault or fault["reason"].name not in _NEEDS_WIDER_TYPE:
                break
        self._judge_thousands(fault)
        if fault:
            raise self.document.error(fault["offset"], self._describe(fault, typecode))
        check_cell_count(self.found["rows" if "o" in self.roles else "count"], self.document.name)

        def offset_of(index: int) -> int | None:
            """With room for only the values before it, a scan stops at this one."""
            full = self._scan(zeros(typecode, index))[1]
            return full["offset"] if full else None

        shape = self.found["rows"], self.found["width"]
        return Values(self.document, out[: self.found["count"]], shape, offset_of)

    def _scan(self, out: memoryview) -> tuple[dict[str, int], dict[str, Any] | None]:
        separator, roles = self.delimiter.encode(), self.roles.encode()
        outputs = out, self.lengths, self.starts
        return scan_rows(self.text, self.start, separator, self.padded, roles, self.signs, *outputs)

    def _judge_thousands(self, fault: dict[str, Any] | None) -> None:
        """Where a comma is no delimiter, it may be the decimal mark, and the point then groups."""
        at = self.found["grouped"]
        is_whole = self.text is self.document.data and (not fault or fault["offset"] == at)
        if at >= 0 and is_whole and self.delimiter != ",":
            if fault or self.delimiter == ";" or b"," in bytes(self.text[at : at + 6]):
                raise self.document.error(at, _GROUPED)
            self.document.warn(at, f"{_GROUPED}; it is read as a fraction")

    def _describe(self, fault: dict[str, Any], typecode: str) -> str:
        from gridfast.io.text.faults import describe

        reason, rest = fault["reason"], self.text[fault["offset"] :]
        ends = r"\s" if self.padded else self.delimiter
        kind = "a digit" if self.roles == "d" else typecode
        message = describe(reason, rest, ends, fault["values"], self.found["width"], kind)
        return message + self.hints.get(reason.name.lower(), "")


def numbers_on(document: Document, line: Line, roles: str = "", **hints: str) -> memoryview[Any]:
    scanner = Scanner(document, line.start, line.delimiter, roles, **hints)
    scanner.text = document.data[: line.end]
    return scanner.read("iqd").flat


def size_on(document: Document, line: Line) -> tuple[int, ...]:
    """The numbers of a line that could be a size line: one or two, whole and positive."""
    if not line.cells[0] or line.filled > 2 or not line.is_numeric:
        return ()
    try:
        numbers = tuple(numbers_on(document, line))
    except GridError:  # it is met again, with more to go on, when the line is read as a row
        return ()
    return numbers if len(numbers) <= 2 and all(type(n) is int and n > 0 for n in numbers) else ()
