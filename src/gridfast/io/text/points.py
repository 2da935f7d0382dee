"""Tables of places: the seeds of `grow`, perhaps with sizes, and the ends of bridges."""

from gridfast._core.columns import Columns
from gridfast.io._document import Document, Values
from gridfast.io.text.tables import Table


def table(document: Document, columns: Columns) -> tuple[Values, list[str]]:
    """The numbers, and the names of their columns."""
    names = list(columns.plain)
    least = len(names) - names.count("size")
    if stored := document.stored("table", "d"):
        width = len(stored.flat) // stored.shape[0]
        if width not in (least, len(names)):
            raise document.error(
                None, f"its rows must hold {', '.join(names)}, not {width} numbers"
            )
        return stored.after(0, stored.shape[0], width), names[:width]
    found = Table(document, columns)
    if not found.header and found.first_row and found.first_row.filled == least:
        found.names = names[:least]
    return found.read("id", required=tuple(found.names))[0], found.names
