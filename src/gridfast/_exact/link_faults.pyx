"""Says why a table is not a rectangle's. It runs only after the fast pass has refused the table.

Each search returns True if it finds nothing. A fault holds a piece, a side, that link and a
fourth number.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport Fault, allocate, fail
from gridfast._core.link_table cimport EAST, NONE, NORTH, SOUTH, WEST, Table, is_piece, link


cdef bint blame(
    const Table* table, Fault* fault, const char* name, int32_t piece, int side, Py_ssize_t other
) noexcept nogil:
    return fail(fault, name, piece, side, link(table, piece, side), other)


cdef bint fits_other_base(const Table* table) noexcept nogil:
    cdef Table other = Table(table.links, table.pieces, 1 - table.base)
    cdef Py_ssize_t entry
    for entry in range(4 * table.pieces):
        if table.links[entry] != NONE and not is_piece(&other, table.links[entry]):
            return False
    return True


cdef bint links_in_range(const Table* table, Fault* fault) noexcept nogil:
    cdef Py_ssize_t entry
    cdef const char* name = "out of range"
    for entry in range(4 * table.pieces):
        if table.links[entry] != NONE and not is_piece(table, table.links[entry]):
            if fits_other_base(table):
                name = "other base"
            return blame(table, fault, name, <int32_t>(entry // 4 + table.base), entry % 4, 0)
    return True


cdef bint links_mutual(const Table* table, Fault* fault) noexcept nogil:
    cdef Py_ssize_t row
    cdef int32_t piece, neighbour, back
    cdef int side
    for row in range(table.pieces):
        piece = <int32_t>(row + table.base)
        for side in range(4):
            neighbour = link(table, piece, side)
            back = link(table, neighbour, side ^ 1)
            if neighbour == piece:
                return blame(table, fault, "own neighbour", piece, side, 0)
            if neighbour != NONE and back != piece:
                return blame(table, fault, "not mutual", piece, side, back)
    return True


cdef bint reach_edge(const Table* table, int32_t* piece, int side, Fault* fault) noexcept nogil:
    for _ in range(table.pieces):
        if link(table, piece[0], side) == NONE:
            return True
        piece[0] = link(table, piece[0], side)
    return blame(table, fault, "cycle", piece[0], side, 0)


cdef bint row_fits(
    const Table* table, int32_t piece, int32_t above, uint8_t* placed, Fault* fault
) noexcept nogil:
    """Whether the row that starts at `piece` lies exactly under the one that starts at `above`."""
    cdef bint top = above == NONE
    cdef int32_t first = piece, east
    if link(table, piece, WEST) != NONE:
        return blame(table, fault, "overhang", piece, WEST, 0)
    while is_piece(table, piece) and not placed[piece - table.base]:
        placed[piece - table.base] = True
        east = link(table, piece, EAST)
        if link(table, piece, SOUTH) != NONE and link(table, first, SOUTH) == NONE:
            return blame(table, fault, "hole", first, SOUTH, 0)
        if top:
            if link(table, piece, NORTH) != NONE:
                return blame(table, fault, "overhang", piece, NORTH, 0)
        elif link(table, above, SOUTH) == NONE:
            return blame(table, fault, "hole", above, SOUTH, 0)
        elif link(table, above, SOUTH) != piece:
            return blame(table, fault, "misplaced", above, SOUTH, piece)
        elif (east == NONE) != (link(table, above, EAST) == NONE):
            if east == NONE:
                return blame(table, fault, "hole", piece, EAST, 0)
            return blame(table, fault, "overhang", piece, EAST, 0)
        if east == NONE:
            return True
        piece = east
        above = link(table, above, EAST)
    return fail(fault, "changed", 0, 0, 0, 0)


cdef bint forms_rectangle(const Table* table, uint8_t* placed, Fault* fault) noexcept nogil:
    cdef int32_t first = table.base, above = NONE
    cdef Py_ssize_t row, joined = 0
    if not (reach_edge(table, &first, NORTH, fault) and reach_edge(table, &first, WEST, fault)):
        return False
    memset(placed, 0, table.pieces)
    while first != NONE:
        if not row_fits(table, first, above, placed, fault):
            return False
        above = first
        first = link(table, first, SOUTH)
    for row in range(table.pieces):
        joined += placed[row]
    for row in range(table.pieces):
        if not placed[row]:
            return blame(table, fault, "stray", <int32_t>(row + table.base), NORTH, joined)
    return True


cdef int diagnose(const Table* table, Fault* fault) except -1:
    cdef uint8_t* placed = <uint8_t*>allocate(table.pieces)
    with nogil:
        if (
            links_in_range(table, fault)
            and links_mutual(table, fault)
            and forms_rectangle(table, placed, fault)
        ):
            fail(fault, "changed", 0, 0, 0, 0)
    free(placed)
    return 0
