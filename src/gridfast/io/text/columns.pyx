"""Link tables as they come from a file: columns and rows in any order."""

from libc.stdint cimport int32_t, uint8_t, uint32_t

from gridfast._core.common cimport require


def order_links(
    const int32_t[:, ::1] table not None,
    tuple columns,
    Py_ssize_t id_column,
    int base,
    int32_t[:, ::1] out not None,
    uint8_t[::1] seen not None,
):
    """Copy the north, south, west and east `columns` of each row to the row that its id names.

    Without an `id_column` (-1) rows keep their order. `seen` starts as zeros. Return the first row
    whose id is repeated or out of range, or -1.
    """
    cdef Py_ssize_t rows = table.shape[0], row, place, bad = -1
    cdef Py_ssize_t[4] source = columns
    cdef int side
    require(out.shape[0] == seen.shape[0] == rows and out.shape[1] == 4)
    require(0 <= min(columns) and max(*columns, id_column) < table.shape[1])
    with nogil:
        for row in range(rows):
            place = row if id_column < 0 else <uint32_t>table[row, id_column] - <uint32_t>base
            if place >= rows or seen[place]:
                bad = row
                break
            seen[place] = True
            for side in range(4):
                out[place, side] = table[row, source[side]]
    return bad


def count_edges(const int32_t[:, ::1] links not None):
    """How many pieces have no west link, and how many no north link: a rectangle's shape."""
    cdef Py_ssize_t row, rows = 0, cols = 0
    require(links.shape[1] == 4)
    with nogil:
        for row in range(links.shape[0]):
            rows += links[row, 2] == -1
            cols += links[row, 0] == -1
    return rows, cols
