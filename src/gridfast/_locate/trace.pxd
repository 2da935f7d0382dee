"""Finds the links behind a contradiction, in a private table of rows."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

from gridfast._core.common cimport prefetch_at
from gridfast._core.link_table cimport NONE
from gridfast._locate.cells cimport Cell, origin, shift_towards
from gridfast._locate.faults cimport CONTESTED_SIDE, OWN_NEIGHBOUR, UNKNOWN_PIECE, Fault
from gridfast._locate.id_hash cimport AHEAD, UNKNOWN
from gridfast._locate.scratch cimport poll_at, reserve, reserve_filled


cdef inline bint add_opposites(int32_t* links, Py_ssize_t pieces, Fault* fault) except -1 nogil:
    """Give every link its opposite, or find the first link that cannot have one."""
    cdef Py_ssize_t entry, count = 4 * pieces
    cdef int32_t piece, neighbour
    cdef int32_t* opposite
    cdef int side
    # An unknown piece comes first, since the wrong base makes every other link look wrong.
    for entry in range(count):
        if links[entry] == UNKNOWN:
            fault[0] = Fault(UNKNOWN_PIECE, <int32_t>(entry >> 2), entry & 3, NONE)
            return False
    for entry in range(count):
        poll_at(entry)
        prefetch_at(links, 16 * <Py_ssize_t>links[min(entry + 2 * AHEAD, count - 1)])
        piece, side, neighbour = <int32_t>(entry >> 2), entry & 3, links[entry]
        if neighbour == NONE:
            continue
        opposite = links + 4 * <Py_ssize_t>neighbour + (side ^ 1)
        if neighbour == piece or (opposite[0] != NONE and opposite[0] != piece):
            fault[0] = Fault(
                OWN_NEIGHBOUR if neighbour == piece else CONTESTED_SIDE, piece, side, NONE
            )
            return False
        opposite[0] = piece
    return True


cdef inline Py_ssize_t trace_from(
    const int32_t* links, Py_ssize_t pieces, Py_ssize_t start, Py_ssize_t goal,
    int8_t* way_back, list scratch,
) except -2 nogil:
    """Search breadth-first, noting each piece's side that leads back to `start`.

    Stop at `goal` and return -1. With no goal, return the first entry (4 x piece + side) that
    leads to a piece which is already elsewhere.
    """
    cdef Cell* cell = <Cell*>reserve_filled(scratch, pieces, sizeof(Cell), 0)
    cdef uint32_t* queue = <uint32_t*>reserve(scratch, pieces, sizeof(uint32_t))
    cdef Py_ssize_t head = 0, tail = 1, piece, neighbour
    cdef int side
    queue[0], cell[start], way_back[start] = <uint32_t>start, origin(), NONE
    while head < tail and queue[head] != goal:
        piece = queue[head]
        for side in range(4):
            neighbour = links[4 * piece + side]
            if neighbour == NONE:
                continue
            if cell[neighbour] == 0:
                cell[neighbour], way_back[neighbour] = cell[piece] + shift_towards(side), side ^ 1
                queue[tail] = <uint32_t>neighbour
                tail += 1
            elif goal < 0 and cell[neighbour] != cell[piece] + shift_towards(side):
                return 4 * piece + side
        poll_at(head)
        head += 1
    return -1


cdef inline Py_ssize_t walk_back(
    const int32_t* links, const int8_t* way_back, Py_ssize_t piece, int64_t* entries
) except -1 nogil:
    """List the entries that lead from a piece to the start, and return how many there are."""
    cdef Py_ssize_t count = 0
    while way_back[piece] != NONE:
        entries[count] = 4 * piece + way_back[piece]
        piece = links[entries[count]]
        poll_at(count)
        count += 1
    return count
