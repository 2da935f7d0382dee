"""Tables about cells: seeds, the ends of bridges, and a number for each cell of a graph."""

from gridfast._core.columns import Columns
from gridfast.io._document import Document, Values
from gridfast.io.text.dialect import head
from gridfast.io.text.scan import Scanner
from gridfast.io.text.tables import Table


def column(document: Document) -> Values:
    """The numbers, on any number of lines and perhaps below a title."""
    if stored := document.stored("column", "d"):
        return stored
    if not (rows := [line for line in head(document, 2) if line.is_numeric]):
        raise document.error(None, "there are no numbers in it")
    return Scanner(document, rows[0].start, rows[0].delimiter).read("iqd")


def table(document: Document, columns: Columns) -> tuple[Values, list[str], list[str] | None]:
    """The numbers, the names of their columns, and any column of text."""
    names = list(columns.plain)
    least = len(names) - names.count("size")
    if stored := document.stored("table", "d"):
        width = len(stored.flat) // stored.shape[0]
        if width not in (least, len(names)):
            raise document.error(
                None, f"its rows must hold {', '.join(names)}, not {width} numbers"
            )
        return stored.after(0, stored.shape[0], width), names[:width], None
    found = Table(document, columns)
    if not found.header and found.first_row and found.first_row.filled == least:
        found.names = names[:least]
    numbers = found.read("id", required=tuple(found.names))[0]
    texts = found.texts()
    sound = texts and [text.encode(errors="replace").decode() for text in texts]
    if sound != texts:
        document.warn(None, "some names are not UTF-8, and have ? for a letter; save it as UTF-8")
    return numbers, found.names, sound
