"""Tables of links whose ids are numbers."""

from gridfast._core.columns import LINK_COLUMNS
from gridfast._core.errors import GridError, by, counted
from gridfast._core.links import DIRECTIONS
from gridfast._exact.buffers import assemble
from gridfast.io._document import Document, Values
from gridfast.io._memory import shaped, zeros
from gridfast.io.text.scan import size_on
from gridfast.io.text.scan_kernel import count_edges, order_links
from gridfast.io.text.tables import Table


def links(document: Document, base: int) -> Values:
    """N x 4 int32, with row i for piece i + base."""
    if stored := document.stored("links"):
        return stored
    layout = Table(document, LINK_COLUMNS, sized=True)
    table = numbered_table(layout, "i", base, complete=True)
    if layout.names != list(DIRECTIONS):
        table = _in_order(layout, table, base)
    rows, cols = count_edges(table.array) if layout.size else (0, 0)
    # A table whose edges fit no rectangle gets a better message from `assemble`.
    if layout.size_line and rows * cols == table.shape[0] and not _fits(layout.size, rows, cols):
        promised = by((layout.size[0], layout.size[-1]))
        raise document.error(
            layout.size_line.start,
            f"the size line promises {promised} pieces, but the links form {by((rows, cols))}",
        )
    return table


def numbered_table(layout: Table, typecodes: str, base: int, *, complete: bool) -> Values:
    """In the file's order. A `complete` one, as `assemble` takes, has all four sides."""
    document = layout.document
    missing = [side for side in DIRECTIONS if side not in layout.names]
    if layout.header and missing and complete:
        raise document.error(
            layout.header.line.start,
            f"no column is named {' or '.join(missing)}; locate places pieces from fewer sides",
        )
    table, found = layout.read(typecodes, required=("id",))
    if not (layout.header or layout.size):
        table = _without_padded_size(layout, table, found["empty_cells"], base)
    gap = found["empty_row"] >= 0 and found["rows_above_empty"] < found["rows"]
    if gap and found["empty_cells"] and not complete and "id" not in layout.names:
        raise document.error(
            found["empty_row"],
            "this row may be a gap or a piece with no neighbours; remove it or write -1 in it",
        )
    if layout.size_line:
        _check_count(table, layout.size, layout.size_line.start)
    return table


def _without_padded_size(layout: Table, table: Values, empty_cells: int, base: int) -> Values:
    """A spreadsheet saves the size line 2 as "2,,,", which could also be a piece's links."""
    size = size_on(table.document, layout.first_row) if layout.first_row else ()
    count = table.shape[0] - 1
    if not size or not count or count not in _counts(size) or table.flat.format != "i":
        return table
    rest = table.after(4, count, 4)
    if empty_cells != 4 - len(size):
        try:
            assemble(rest.array, zeros("i", count), base)
        except GridError:
            return table
    layout.size, layout.size_line = size, layout.first_row
    return rest


def _counts(size: tuple[int, ...]) -> tuple[int, ...]:
    """The numbers of pieces that a size line can mean."""
    return (size[0] * size[-1], size[0]) if len(size) == 1 else (size[0] * size[-1],)


def _fits(size: tuple[int, ...], rows: int, cols: int) -> bool:
    return size in ((rows * cols,), (rows, cols)) or (rows == cols and size == (rows,))


def _check_count(table: Values, size: tuple[int, ...], offset: int) -> None:
    count, width = table.shape
    if count in _counts(size):
        return
    most = size[0] * size[-1]
    promise = f"the size line promises {by((size[0], size[-1]))} = {counted(most, 'piece')}"
    if len(size) == 1 and most > 1:
        promise += f" (or {size[0]:,}, as a count)"
    if count > most:
        raise table.error(most * width, f"extra data after the end: {promise}")
    raise table.document.error(offset, f"{promise}, but the file ends after {count:,}")


def _in_order(layout: Table, table: Values, base: int) -> Values:
    count, width = table.shape
    columns = tuple(map(layout.names.index, DIRECTIONS))
    id_column = layout.names.index("id") if "id" in layout.names else -1
    out = zeros("i", count * 4)
    bad = order_links(
        table.array, columns, id_column, base, shaped(out, "i", count, 4), zeros("B", count)
    )
    if bad >= 0:
        raise _bad_id(table, bad, id_column, base)

    def offset_of(index: int) -> int | None:
        row, side = divmod(index, 4)
        if id_column >= 0:
            row = table.flat[id_column::width].tolist().index(row + base)
        return table.offset_of(row * width + columns[side])

    return Values(table.document, out, (count, 4), offset_of)


def _bad_id(table: Values, row: int, id_column: int, base: int) -> GridError:
    count, width = table.shape
    ids = table.flat[id_column::width].tolist()
    if ids.index(ids[row]) < row:
        line = table.document.place(table.offset_of(ids.index(ids[row]) * width) or 0)[0]
        message = f"the id {ids[row]} is repeated from line {line}"
    else:
        message = f"the id is {ids[row]}, but the ids of {counted(count, 'piece')} run from {base} "
        message += f"to {base + count - 1}; "
        if (min(ids), max(ids)) == (1 - base, count - base):
            message += f"the table looks {1 - base}-based, so set base to {1 - base}"
        else:
            message += "locate takes ids of your own"
    return table.placed(row * width + id_column, GridError(message, pieces=(ids[row],)))
