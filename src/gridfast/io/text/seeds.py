"""The seeds of `grow`: a place and perhaps a size for each."""

from gridfast._core.columns import Columns
from gridfast.io._document import Document, Values
from gridfast.io.text.tables import Table


def seeds(document: Document, columns: Columns) -> tuple[Values, list[str]]:
    """The table and the names of its columns."""
    names = list(columns.plain)
    if stored := document.stored("seeds", "d"):
        if stored.shape[1] not in (len(names) - 1, len(names)):
            wanted = f"{len(names) - 1} or {len(names)} columns"
            raise document.error(None, f"seeds must have {wanted}, not {stored.shape[1]}")
        return stored, names[: stored.shape[1]]
    table = Table(document, columns)
    if not table.header and table.first_row and table.first_row.filled == len(names) - 1:
        table.names.remove("size")
    return table.read("id", required=tuple(table.names))[0], table.names
