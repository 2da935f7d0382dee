"""A table of links whose ids are text, such as file names."""

import csv
import io
import re
from collections.abc import Iterator

import numpy as np

from gridfast._core.errors import counted
from gridfast._core.types import Array
from gridfast.io._document import Values
from gridfast.io.text.decode import as_str
from gridfast.io.text.dialect import cells_at
from gridfast.io.text.tables import Table

_NUMBER = r"(?i)[-+\u2212]?[\d.,\s']*(e[-+]?\d+)?|nan?"
_COMMENT = r"(?<![^\r\n])[ \t]*#[^\r\n]*"
_NO_NEIGHBOUR = {"NA", "NaN", "nan", "-1"}


def has_names(layout: Table) -> bool:
    """By the first row. Below a number, a word is more likely a slip than a name."""
    if "id" not in layout.positions or not layout.first_row:
        return False
    cells = cells_at(layout.document, layout.first_row.start, layout.delimiter)
    return not re.fullmatch(_NUMBER, "".join(cells[layout.positions["id"] :][:1]))


def named_table(layout: Table) -> tuple[Array, Values]:
    """The cells of the known columns, with "" for no neighbour, and where their rows stand."""
    assert layout.header
    numbers: list[int] = []  # of the line above each row
    least, most = 1 + max(layout.positions.values()), layout.header.width
    width, cells = len(layout.positions), list[str]()

    def offset_of(index: int) -> int:
        text = bytes(layout.document.data[layout.start :])
        return layout.start + sum(map(len, text.splitlines(True)[: numbers[index // width]]))

    places = Values(layout.document, memoryview(b""), (0, width), offset_of)
    try:
        for row in _rows(layout, numbers):
            if len(row) < least or any(row[most:]):
                complaint = f"this row has {counted(len(row), 'cell')}, but the header has {most:,}"
                raise places.error(len(cells), complaint)
            cells += map(row.__getitem__, layout.positions.values())
    except csv.Error as error:
        raise places.error(len(cells), f"this row's quotes do not pair: {error}") from None
    table = np.fromiter(map(str.strip, cells), object, len(cells)).reshape(-1, width)
    for word in _NO_NEIGHBOUR.intersection(table.flat).difference(
        table[:, [*layout.positions].index("id")]
    ):
        table[table == word] = ""
    return table, places


def _rows(layout: Table, numbers: list[int]) -> Iterator[list[str]]:
    text = as_str(layout.document.data[layout.start :])
    text = text.replace("\t", " ") if layout.delimiter == " " else text
    lines = io.StringIO(re.sub(_COMMENT, "", text) if "#" in text else text, newline="")
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    numbers.append(0)
    for row in reader:
        if any(row):
            yield row
            numbers.append(0)
        numbers[-1] = reader.line_num
