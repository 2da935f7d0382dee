"""The tables of links that `locate` takes, whose ids may be text, such as file names."""

import csv
import io
import re
from collections.abc import Iterator

import numpy as np

from gridfast._core.columns import LINK_COLUMNS, ROW_COUNTER
from gridfast._core.errors import counted
from gridfast._core.links import DIRECTIONS
from gridfast._core.types import Array
from gridfast.io._document import Document, Values
from gridfast.io.text.decode import as_str
from gridfast.io.text.dialect import cells_at, head
from gridfast.io.text.links import numbered_table
from gridfast.io.text.tables import Table

_NUMBER = r"(?i)[-+\u2212]?[\d.,\s']*(e[-+]?\d+)?|nan?"
_COMMENT = r"(?<![^\r\n])[ \t]*#(?!\d)[^\r\n]*"
_DOUBTFUL_COMMENT = re.compile(rb"[\r\n][ \t]*(#)[^\s#]")
_NO_NEIGHBOUR = {"NA", "NaN", "nan", "-1"}


def pieces(document: Document, base: int) -> tuple[Array, Values, list[str]]:
    """The table in the file's order, of integers or text; its places; and its columns' names."""
    if stored := document.stored("links", "q"):
        return np.asarray(stored.array), stored, list(DIRECTIONS)
    if _has_names(layout := Table(document, LINK_COLUMNS, sized=True)):
        return *_named_table(layout), layout.names
    table = numbered_table(layout, "iq", base, complete=False)
    if layout.names[0] == ROW_COUNTER and table.flat[0] != base:
        _warn_unless_base_shows(table, base)
    return np.asarray(table.array), table, layout.names


def links_and_ids(table: Array, names: list[str]) -> tuple[Array, Array | None]:
    if names == list(DIRECTIONS):
        return table, None
    sides = np.full((len(table), 4), "" if table.dtype == object else -1, table.dtype)
    for side, name in enumerate(DIRECTIONS):
        if name in names:
            sides[:, side] = table[:, names.index(name)]
    return sides, table[:, names.index("id")].copy() if "id" in names else None


def _warn_unless_base_shows(table: Values, base: int) -> None:
    """Only a link to piece N, or to piece 0, shows that the row counter is not the id."""
    count, width = table.shape
    proof = count if base else 0
    if not any(proof in table.flat[column::width].tolist() for column in range(1, width)):
        table.document.warn(
            table.offset_of(0),
            f"this row is numbered {table.flat[0]}, but is taken as piece {base}; "
            "if the first column holds the ids, name it id",
        )


def _has_names(layout: Table) -> bool:
    """By the first rows. Among many numbers, a word is more likely a slip than a name."""
    if "id" not in layout.positions:
        return False
    starts = [line.start for line in head(layout.document, 64) if line.start >= layout.start]
    rows = (cells_at(layout.document, start, layout.delimiter) for start in starts)
    ids = ["".join(cells[layout.positions["id"] :][:1]) for cells in rows]
    words = [not re.fullmatch(_NUMBER, each) for each in ids]
    return all(words[:1]) or sum(words) >= len(words) / 2


def _named_table(layout: Table) -> tuple[Array, Values]:
    """The cells of the known columns, with "" for no neighbour, and where their rows stand."""
    assert layout.header
    numbers: list[int] = []  # of the line above each row
    least, most = 1 + max(layout.positions.values()), layout.header.width
    width, cells = len(layout.positions), list[str]()

    def offset_of(index: int) -> int:
        text = bytes(layout.document.data[layout.start :])
        return layout.start + sum(map(len, text.splitlines(True)[: numbers[index // width]]))

    places = Values(layout.document, memoryview(b""), (0, width), offset_of)
    if doubtful := _DOUBTFUL_COMMENT.search(layout.document.data, layout.start - 1):
        layout.warn_of_hash(doubtful.start(1))
    try:
        for row in _rows(layout, numbers):
            if len(row) < least or any(row[most:]):
                complaint = f"this row has {counted(len(row), 'cell')}, but the header has {most:,}"
                raise places.error(len(cells), complaint)
            cells += map(row.__getitem__, layout.positions.values())
    except csv.Error as error:
        raise places.error(len(cells), f"this row's quotes do not pair: {error}") from None
    if not cells:
        raise layout.document.error(None, "there are no rows in it")
    table = np.fromiter(map(str.strip, cells), object, len(cells)).reshape(-1, width)
    ids = table[:, layout.names.index("id")]
    for word in _NO_NEIGHBOUR.intersection(table.flat).difference(ids):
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
