"""Tables whose columns may be named by a header, in any order."""

from __future__ import annotations

import re

from gridfast._core.columns import Spellings, column_named
from gridfast.io import _doubts
from gridfast.io._head import Line, delimiter_in, lines, looks_numeric, split
from gridfast.io._values import Scanner, Values, size_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast.io._document import Document

_MOST_TITLE_LINES = 30
_INDEX = "unnamed index"


class Layout:
    """What stands above a table's rows: a title, a header and a size line, each optional.

    `plain` lists the columns of a table that has no header.
    """

    def __init__(
        self,
        document: Document,
        spellings: Spellings,
        plain: tuple[str, ...],
        *,
        size_line: bool = True,
    ) -> None:
        self.document, self._spellings, self._may_have_size = document, spellings, size_line
        self.header: Line | None = None
        self.size_line: Line | None = None
        self.size: tuple[int, ...] = ()
        self.first_row = self._read_head(plain)
        self.names, self.delimiter = list(plain), self.first_row.delimiter
        self.roles = "o" * len(plain)
        if self.header:
            self._read_header(self.header)

    @property
    def has_index(self) -> bool:
        """Whether the first column is pandas' row counter."""
        return self.names[0] == _INDEX

    def read(self, typecodes: str, required: tuple[str, ...] = ()) -> tuple[Values, Scanner]:
        """The named columns, in the order of `names`. An empty cell reads as -1 unless required."""
        kept = iter(self.names)
        roles = "".join(
            ("n" if next(kept) in (*required, _INDEX) else "o") if role == "o" else role
            for role in self.roles
        )
        hints = {}
        if not self.header:
            header = f"a header that names the columns ({', '.join(self._spellings)})"
            hints["extra cell"] = hints["short row"] = f"; other layouts need {header}"
            if not self.first_row.is_numeric:
                hints["not a number"] = f"; a title must start with # or stand above {header}"
            _doubts.warn_of_column_numbers(self.document, self.first_row)
        start = max([line.end for line in (self.header, self.size_line) if line] or [self._top])
        if roles[0] == "t":
            _doubts.warn_of_hash_rows(self.document, start, self.delimiter, len(roles))
        scanner = Scanner(self.document, start, self.delimiter, roles, hints=hints)
        table = scanner.read(typecodes)
        if not table.flat:
            raise self.document.error(None, "there are no rows in it")
        if self.has_index:
            _check_counter(table)
        return table, scanner

    def _read_head(self, plain: tuple[str, ...]) -> Line:
        above: list[Line] = []
        self._top = most_named = 0
        for line in lines(self.document, comments=True):
            names = [column_named(cell, self._spellings) for cell in _header_cells(line)]
            named = len(set(names) - {None})
            if line.is_empty:  # a comment is a header only if it holds nothing but names
                if named == len(names) >= 2 and not self.header:
                    self.header = line
            elif named > max(most_named, 1):  # a title may use a few of the names too
                self.header, most_named = line, named
                above = [each for each in above if self._is_size(each, plain) or _is_row(each)]
            else:
                above.append(line)
                numeric = line.is_numeric and sum(map(bool, line.cells)) > 2
                after_header = self.header and not self.header.is_empty
                if numeric or len(above) > (1 if after_header else _MOST_TITLE_LINES):
                    break
        if above and self._is_size(above[0], plain):
            self.size_line = above.pop(0)
            self.size = size_on(self.document, self.size_line)
        if not above:
            promise = "the size line promises rows, but " if self.size else ""
            raise self.document.error(None, f"{promise}there are no rows in it")
        last_above = self.header or self.size_line
        if last_above and above[0].start < last_above.start:
            raise self.document.error(above[0].start, "this line stands above the header")
        if not last_above:
            sep = re.match(rb'\s*"?sep=.[^\r\n]*', self.document.data)
            self._top = sep.end() if sep else 0
        return above[0]

    def _is_size(self, line: Line, plain: tuple[str, ...]) -> bool:
        if not self._may_have_size:
            return False
        if self.header and not self.header.is_empty and line.start < self.header.start:
            return bool(size_on(self.document, line))
        width = len(_header_cells(self.header) if self.header else plain)
        cells = line.text.count("\t") + 1 if line.text.count("\t") > 2 else len(line.cells)
        return width > 3 and cells <= 2 and bool(size_on(self.document, line))

    def _read_header(self, header: Line) -> None:
        cells = _header_cells(header)
        names = [column_named(cell, self._spellings) for cell in cells]
        delimiter = delimiter_in(_header_text(header))
        if delimiter in self.first_row.whole and (delimiter != "\t" or None in names):
            self.delimiter = delimiter
        keyed = "id" in names
        if not keyed and not cells[0] and self.first_row.cells[0]:
            names[0] = _INDEX
        for column, name in enumerate(names):
            if name and name in names[:column]:
                raise self.document.error(header.start, f"two columns are named {name}")
        unknown = [cell for cell, name in zip(cells, names, strict=True) if cell and not name]
        if unknown:
            listed = ", ".join(f"{cell!r:.40}" for cell in unknown)
            known = f"the known ones are {', '.join(self._spellings)}"
            # Without an id column, an unknown column could be the ids under another name.
            if not keyed and "id" in self._spellings:
                raise self.document.error(header.start, f"unknown column {listed}; {known}")
            self.document.warn(header.start, f"skipping the column {listed}; {known}")
        self.names = [name for name in names if name]
        self.roles = "".join(
            "o" if name else "t" if cell or (keyed and column == 0) else "e"
            for column, (cell, name) in enumerate(zip(cells, names, strict=True))
        )


def _is_row(line: Line) -> bool:
    cells = list(filter(None, line.cells))
    return len(cells) > 1 and all(re.fullmatch(r"-?\d+(\.0*)?", cell) for cell in cells)


def _header_text(line: Line) -> str:
    return line.comment if line.is_empty else line.text


def _header_cells(line: Line) -> list[str]:
    text = _header_text(line)
    delimiter = delimiter_in(text)
    cells = split(text, delimiter)
    if delimiter == "\t" and "\t\t" in text.rstrip():
        cells = list(filter(None, cells))  # tabs as padding
    while cells and not cells[-1]:
        cells.pop()
    return [] if any(map(looks_numeric, cells)) else cells


def _check_counter(table: Values) -> None:
    """An unnamed first column is pandas' row counter, and is dropped, only if it just counts."""
    rows, width = table.shape
    first = table.flat[0] if table.flat[0] in (0, 1) else 0
    column = table.flat[::width].tolist()
    if column != list(range(first, first + rows)):
        row = next(row for row, value in enumerate(column) if value != first + row)
        raise table.error(
            row * width, "the first column has no name and does not count the rows; name it"
        )
