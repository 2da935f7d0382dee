"""Tables whose columns may be named by a header, in any order."""

from __future__ import annotations

import re

from gridfast._core.columns import ROW_COUNTER, Columns
from gridfast._core.errors import GridError
from gridfast.io._document import Document, Values
from gridfast.io._memory import zeros
from gridfast.io.text.ambiguities import warn_of_counters
from gridfast.io.text.dialect import Header, Line, cells_at, comments, head, looks_numeric, top
from gridfast.io.text.scan import Scanner, size_on
from gridfast.io.text.scan_kernel import count_lines

_MOST_TITLE_LINES = 32


class Table:
    """What stands above a table's rows: a title, a header and a size line, each optional."""

    def __init__(self, document: Document, columns: Columns, *, sized: bool = False) -> None:
        self.document, self.columns, self.names = document, columns, list(columns.plain)
        lines = head(document, _MOST_TITLE_LINES, records=True)
        rows = (at for at, line in enumerate(lines) if line.is_numeric and line.filled > 2)
        lines = lines[: next(rows, len(lines)) + 1]
        self.header = header = self._find_header(lines)
        above = [line for line in lines if header and line.start < header.line.start]
        below = [line for line in lines[len(above) :] if not header or line is not header.line]
        # Below the header, a line is the size only where it is too short for a row.
        wide = len(header.titles if header else self.names) > 3
        short = [s for s in below[:1] if wide and len(s.cells) <= 2 and s.text.count("\t") <= 2]
        self.size_line = next((s for s in above + short if sized and size_on(document, s)), None)
        self.size = size_on(document, self.size_line) if self.size_line else ()
        for line in above:
            is_row = all(re.fullmatch(r"-?\d+(\.0*)?|", cell) for cell in line.cells)
            if is_row and line.filled > 1 and line is not self.size_line:
                raise document.error(line.start, "this line stands above the header")
        ends = [line.end for line in (header and header.line, self.size_line) if line]
        self.start = max(ends, default=top(document))
        self.first_row = next((line for line in below if line is not self.size_line), None)
        self.delimiter = self.first_row.delimiter if self.first_row else " "
        titles = [title.lower() for title in header.titles] if header else []
        self._text_column = titles.index(columns.text) if columns.text in titles else None
        self.positions: dict[str, int] = {}  # of the columns that a header names
        self._roles = self._read_header(header) if header else ""

    def read(self, typecodes: str, required: tuple[str, ...]) -> tuple[Values, dict[str, int]]:
        """The columns in `names`, where an empty cell is -1 unless required, and what was found."""
        roles = ["n" if name in (*required, ROW_COUNTER) else "o" for name in self.names]
        roles_text = self._roles.format(*roles) or "".join(roles)
        scanner = Scanner(self.document, self.start, self.delimiter, roles_text)
        if self._text_column is not None:
            scanner.starts = zeros("q", count_lines(self.document.data))
        bare_row = None if self.header else self.first_row
        if bare_row:
            header = f"a header that names the columns ({', '.join(self.columns.known)})"
            hints = scanner.hints
            hints["extra_cell"] = hints["short_row"] = f"; other layouts need {header}"
            if not bare_row.is_numeric:
                hints["not_a_number"] = f"; a title must start with # or stand above {header}"
        if not (bare_row or self.header) or not (table := scanner.read(typecodes)).flat:
            promise = "the size line promises rows, but " if self.size else ""
            raise self.document.error(None, f"{promise}there are no rows in it")
        if scanner.found["hash_row"] >= 0:
            self.warn_of_hash(scanner.found["hash_row"])
        if bare_row:
            warn_of_counters(table, bare_row, index="size" in self.names)
        if self.names[0] == ROW_COUNTER:
            _check_counter(table)
        self._starts = scanner.starts[: table.shape[0]] if scanner.starts else ()
        return table, scanner.found

    def warn_of_hash(self, offset: int) -> None:
        self.document.warn(
            offset,
            "a line that starts with # is skipped as a comment, unless a digit follows; "
            "quote the first cell of a row, and put a space after the # of a comment",
        )

    def texts(self) -> list[str] | None:
        """The column of text, once the table is read. None if it has none."""
        if (column := self._text_column) is None:
            return None
        rows = (cells_at(self.document, start, self.delimiter) for start in self._starts)
        return [cells[column] if column < len(cells) else "" for cells in rows]

    def _find_header(self, lines: list[Line]) -> Header | None:
        """The line that names most columns, since a title may use a few of the names too."""

        def named(header: Header) -> int:
            return len(set(map(self.columns.name_of, header.titles)) - {None})

        found, least = [], 1 if self.columns.plain[0] == "cell" else 2
        for line, row in zip(lines, lines[1:] + lines[-1:], strict=True):
            if not line.is_numeric:
                # A # is part of a title, as in "Piece #", where more columns follow it.
                cut, whole = Header(line, comment=False), Header(line)
                more = named(whole) + (row.filled > len(cut.titles)) > named(cut)
                more &= whole.delimiter != " "
                found += [header for header in [whole if more else cut] if named(header) >= least]
        if found or not lines:
            return max(
                found[::-1],
                key=lambda h: (not any(map(looks_numeric, h.titles)), named(h)),
                default=None,
            )
        # A comment is a header if it holds names alone, or puts them above other columns.
        row = lines[:2][-1]
        for header in map(Header, comments(self.document, row.start)):
            marks = len(header.titles) - 1
            fits = header.delimiter != " " and row.text.count(header.delimiter) == marks
            if fits and named(header) >= 2 and not self.columns.are_in_place(header.titles):
                return header
            header.titles = header.titles[not header.titles[0].strip("#") :]
            if named(header) == len(header.titles) >= 2:
                return header
        return None

    def _read_header(self, header: Header) -> str:
        """Settle the names and the delimiter. Return the roles, with {} for each named column."""
        try:
            names, note = self.columns.resolve(header.titles)
        except GridError as error:
            raise self.document.error(header.line.start, str(error)) from None
        if note:
            self.document.warn(header.line.start, note)
        row = self.first_row
        if header.delimiter != " " and (not row or ord(header.delimiter) in row.raw):
            self.delimiter = header.delimiter
        elif self.delimiter == "\t":
            self.delimiter = " "
        roles = [
            "{}" if name else "t" if t else "e"
            for t, name in zip(header.titles, names, strict=True)
        ]
        if names[0] == ROW_COUNTER and row and not row.cells[0]:
            names[0], roles[0] = None, "e"
        elif roles[0] == "e":
            roles[0] = "t"
        self.positions = {name: at for at, name in enumerate(names) if name}
        self.names = list(self.positions)
        return "".join(roles)


def _check_counter(table: Values) -> None:
    """An unnamed first column is dropped only if it just counts the rows."""
    rows, width = table.shape
    first = table.flat[0] if table.flat[0] in (0, 1) else 0
    column = table.flat[::width].tolist()
    if column != list(range(first, first + rows)):
        row = next(row for row, value in enumerate(column) if value != first + row)
        raise table.error(
            row * width, "the first column has no name and does not count the rows; name it"
        )
