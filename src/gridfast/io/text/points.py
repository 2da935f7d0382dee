"""Tables about cells: seeds, the ends of bridges, and a number for each cell of a graph."""

from gridfast._core.columns import Columns
from gridfast.io._document import Document, Values
from gridfast.io.text.dialect import Header, head
from gridfast.io.text.scan import Scanner
from gridfast.io.text.tables import Table


def column(document: Document, title: str, usual: str) -> Values:
    """A table's column with that title, or else the `usual` one if it has that.

    Otherwise all the numbers, on any number of lines and perhaps below a title.
    """
    if stored := document.stored("column", "d"):
        if title:
            raise document.error(None, f"a .npy file has no column {title!r}")
        return stored
    lines, wanted = head(document, 2, records=True), (title or usual).lower()
    if wanted and lines and ((header := Header(lines[0])).delimiter != " " or title):
        roles = "".join("n" if each.lower() == wanted else "t" for each in header.titles)
        if "n" in roles:
            return Scanner(document, header.line.end, header.delimiter, roles).read("iqd")
    if title:
        raise document.error(None, f"it has no column {title!r}")
    if not (rows := [line for line in lines if line.is_numeric]):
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
