"""The seeds of `grow`: a row, a column and perhaps a size for each."""

from gridfast._core.columns import SEED_COLUMNS
from gridfast.io._document import Document
from gridfast.io._header import Layout
from gridfast.io._values import Values


def seeds(document: Document) -> tuple[Values, list[str]]:
    """The table and the names of its columns."""
    names = list(SEED_COLUMNS)
    if document.is_npy:
        from gridfast._core.arrays import Form
        from gridfast.io._npy import read_integers

        table = read_integers(document, Form("seeds"))
        if table.shape[1] not in (2, 3):
            raise document.error(None, f"seeds must have 2 or 3 columns, not {table.shape[1]}")
        return table, names[: table.shape[1]]
    layout = Layout(document, SEED_COLUMNS, ("row", "col", "size"), size_line=False)
    if layout.header is None and sum(map(bool, layout.first_row.cells)) == 2:
        layout = Layout(document, SEED_COLUMNS, ("row", "col"), size_line=False)
    if layout.header and not {"row", "col"} <= set(layout.names):
        raise document.error(layout.header.start, "seeds need the columns row and col")
    return layout.read("i", required=tuple(names))[0], layout.names
