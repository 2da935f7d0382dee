"""Values scanned from a document, which remember where each of them stands."""

from __future__ import annotations

from gridfast._core.errors import GridError, check_cell_count
from gridfast.io._complaints import complaint
from gridfast.io._memory import shaped, zeros
from gridfast.io.text.scan import count_lines, scan_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gridfast.io._document import Document
    from gridfast.io._head import Line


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
        """A kernel's error, with the place in the file put before its message."""
        offset = None if index is None else self.offset_of(index)
        error.args = (self.document.say(offset, str(error)),)
        return error

    def after(self, skipped: int, *shape: int) -> Values:
        """All but the first values."""
        return Values(
            self.document, self.flat[skipped:], shape, lambda i: self.offset_of(i + skipped)
        )


class Scanner:
    """Reads rows of numbers from `start` to the end.

    `roles` has a letter for each column: n(umber), o(ptional number, -1 if empty), f(loat, NaN if
    empty), t(ext) or e(mpty). Without roles, rows may have any length. `hints` adds to the
    complaints about the faults that it names.
    """

    def __init__(
        self,
        document: Document,
        start: int,
        delimiter: str,
        roles: str = "",
        *,
        end: int | None = None,
        signs: bool = True,
        hints: dict[str, str] | None = None,
    ) -> None:
        self.document, self.text, self.start = document, document.data[:end], start
        self.delimiter, self.roles, self.signs, self.hints = delimiter, roles, signs, hints or {}
        self.width = sum(map(roles.count, "nof"))
        self.empty_cells, self.first_gap = 0, -1

    def read(self, typecodes: str = "i", lengths: memoryview | None = None) -> Values:
        """Read as the first of int32 (i), int64 (q) and float64 (d) given that holds them all."""
        room = len(self.text) - self.start
        if room <= 0:
            return Values(self.document, zeros(typecodes[0], 0), (0, self.width))
        if self.width:
            capacity = min(count_lines(self.text[self.start :]) * self.width, room + 1)
        else:
            capacity = room // 2 + 1
        for typecode in typecodes:
            out = zeros(typecode, capacity)
            count, rows, self.empty_cells, self.first_gap, fault = self._scan(out, lengths)
            if fault is None or fault[0] not in ("too large", "fraction", "abridged"):
                break
        if fault:
            message = complaint(self.text, fault, self.delimiter, self.width, typecode)
            raise self.document.error(fault[1], message + self.hints.get(fault[0], ""))
        check_cell_count(rows, self.document.name)
        return Values(
            self.document,
            out[:count],
            (rows, self.width),
            lambda index: self._offset_of(index, typecode),
        )

    def _offset_of(self, index: int, typecode: str) -> int | None:
        fault = self._scan(zeros(typecode, index), None)[-1]
        return fault[1] if fault else None

    def _scan(
        self, out: memoryview, lengths: memoryview | None
    ) -> tuple[int, int, int, int, tuple[str, int, int] | None]:
        delimiter = ord(self.delimiter or "\0")
        roles = self.roles.encode()
        return scan_numbers(self.text, self.start, delimiter, roles, self.signs, out, lengths)


def numbers_on(document: Document, line: Line) -> memoryview[Any]:
    return Scanner(document, line.start, line.delimiter, end=line.end).read("iqd").flat


def size_on(document: Document, line: Line) -> tuple[int, ...]:
    """The numbers of a line that could be a size line: one or two, whole and positive."""
    if not line.is_numeric or not 1 <= sum(map(bool, line.cells)) <= 2 or not line.cells[0]:
        return ()
    try:
        numbers = tuple(numbers_on(document, line))
    except GridError:  # it is met again, with more to go on, when the line is read as a row
        return ()
    whole = len(numbers) <= 2 and all(type(n) is int and n > 0 for n in numbers)
    return numbers if whole else ()
