"""Says why a table is not a rectangle's. It runs only after the fast pass has refused the table.

Each search returns 1 if it finds nothing, and 0 once it has recorded a fault.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport CACHE_MISS, allocate, spend
from gridfast._core.link_table cimport EAST, NONE, NORTH, SOUTH, WEST, Table, is_piece, link
from gridfast._exact.faults cimport Fault, Reason, fail


cdef struct Diagnosis:
    const Table* table
    Fault* fault
    uint8_t* placed
    Py_ssize_t spent


cdef inline bint blame(Diagnosis* search, Reason reason, int32_t piece, int side) noexcept nogil:
    cdef Py_ssize_t entry = 4 * (<Py_ssize_t>piece - search.table.base) + side
    if not is_piece(search.table, piece):
        return fail(search.fault, Reason.CHANGED, 0, 0)
    return fail(search.fault, reason, entry, link(search.table, piece, side))


cdef inline Py_ssize_t first_unknown(Diagnosis* search, int32_t base) except -2 nogil:
    """The first entry that names no piece if ids count from `base`, or -1."""
    cdef Table table = Table(search.table.links, search.table.pieces, base)
    cdef Py_ssize_t entry
    for entry in range(4 * table.pieces):
        if table.links[entry] != NONE and not is_piece(&table, table.links[entry]):
            return entry
        spend(&search.spent, 1)
    return -1


cdef inline int links_in_range(Diagnosis* search) except -1 nogil:
    cdef int32_t base = search.table.base
    cdef Py_ssize_t entry = first_unknown(search, base)
    if entry < 0:
        return True
    if first_unknown(search, 1 - base) < 0:
        return blame(search, Reason.OTHER_BASE, <int32_t>(entry // 4 + base), entry % 4)
    return blame(search, Reason.OUT_OF_RANGE, <int32_t>(entry // 4 + base), entry % 4)


cdef inline int links_mutual(Diagnosis* search) except -1 nogil:
    cdef const Table* table = search.table
    cdef Py_ssize_t row
    cdef int32_t piece, neighbour, back
    cdef int side
    for row in range(table.pieces):
        piece = <int32_t>(row + table.base)
        for side in range(4):
            neighbour = link(table, piece, side)
            back = link(table, neighbour, side ^ 1)
            if neighbour == piece:
                return blame(search, Reason.OWN_NEIGHBOUR, piece, side)
            if neighbour != NONE and back != piece:
                blame(search, Reason.NOT_MUTUAL, piece, side)
                search.fault.other_piece = back
                return False
        spend(&search.spent, CACHE_MISS)
    return True


cdef inline int reach_edge(Diagnosis* search, int32_t* piece, int side) except -1 nogil:
    for _ in range(search.table.pieces):
        if link(search.table, piece[0], side) == NONE:
            return True
        piece[0] = link(search.table, piece[0], side)
        spend(&search.spent, CACHE_MISS)
    return blame(search, Reason.CYCLE, piece[0], side)


cdef inline int row_fits(Diagnosis* search, int32_t piece, int32_t above) except -1 nogil:
    """Whether the row that starts at `piece` lies exactly under the one that starts at `above`."""
    cdef const Table* table = search.table
    cdef bint top = above == NONE
    cdef int32_t first = piece, east
    if link(table, piece, WEST) != NONE:
        return blame(search, Reason.OVERHANG, piece, WEST)
    while is_piece(table, piece) and not search.placed[piece - table.base]:
        spend(&search.spent, CACHE_MISS)
        search.placed[piece - table.base] = True
        east = link(table, piece, EAST)
        if link(table, piece, SOUTH) != NONE and link(table, first, SOUTH) == NONE:
            return blame(search, Reason.HOLE, first, SOUTH)
        if top:
            if link(table, piece, NORTH) != NONE:
                return blame(search, Reason.OVERHANG, piece, NORTH)
        elif link(table, above, SOUTH) == NONE:
            return blame(search, Reason.HOLE, above, SOUTH)
        elif link(table, above, SOUTH) != piece:
            blame(search, Reason.MISPLACED, above, SOUTH)
            search.fault.other_piece = piece
            return False
        elif (east == NONE) != (link(table, above, EAST) == NONE):
            return blame(search, Reason.HOLE if east == NONE else Reason.OVERHANG, piece, EAST)
        if east == NONE:
            return True
        piece = east
        above = link(table, above, EAST)
    return fail(search.fault, Reason.CHANGED, 0, 0)


cdef inline int forms_rectangle(Diagnosis* search) except -1 nogil:
    cdef const Table* table = search.table
    cdef int32_t first = table.base, above = NONE
    cdef Py_ssize_t row, joined = 0
    if not (reach_edge(search, &first, NORTH) and reach_edge(search, &first, WEST)):
        return False
    memset(search.placed, 0, table.pieces)
    while first != NONE:
        if not row_fits(search, first, above):
            return False
        above = first
        first = link(table, first, SOUTH)
    for row in range(table.pieces):
        joined += search.placed[row]
    for row in range(table.pieces):
        if not search.placed[row]:
            blame(search, Reason.STRAY, <int32_t>(row + table.base), NORTH)
            search.fault.joined = joined
            return False
    return True


cdef inline int diagnose(const Table* table, Fault* fault) except -1 nogil:
    cdef Diagnosis search = Diagnosis(table, fault, <uint8_t*>allocate(table.pieces), 0)
    try:
        if links_in_range(&search) and links_mutual(&search) and forms_rectangle(&search):
            fail(fault, Reason.CHANGED, 0, 0)
    finally:
        free(search.placed)
    return 0
