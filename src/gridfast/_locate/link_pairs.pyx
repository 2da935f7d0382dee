"""Gives every link its opposite, and traces the links behind a contradiction."""

from libc.stdint cimport int8_t, int32_t, uint32_t, uint64_t

from gridfast._core.common cimport prefetch_at, read_once, require
from gridfast._core.link_table cimport NONE, Table, is_piece, link, origin, step_towards


cdef enum:
    SAMPLES = 256
    LOOK_AHEAD = 16


def seems_mutual(const int32_t[:, ::1] links not None, int base):
    """Whether the links of a spread of pieces all have their opposites."""
    require(links.shape[0] > 0 and links.shape[1] == 4)
    cdef Table table = Table(&links[0, 0], links.shape[0], base)
    cdef Py_ssize_t sample, samples = min(table.pieces, <Py_ssize_t>SAMPLES)
    cdef int32_t piece, neighbour
    cdef int side
    for sample in range(samples):
        piece = <int32_t>(sample * table.pieces // samples + base)
        for side in range(4):
            neighbour = link(&table, piece, side)
            if neighbour != NONE and link(&table, neighbour, side ^ 1) != piece:
                return False
    return True


def add_opposites(int32_t[:, ::1] links not None, int base):
    """Complete a private table in place.

    Return None, or the first entry (4 x row + side) that is no piece, is the piece itself, or whose
    opposite is already another piece.
    """
    require(links.shape[0] > 0 and links.shape[1] == 4)
    cdef int32_t* entries = &links[0, 0]
    cdef Table table = Table(entries, links.shape[0], base)
    cdef Py_ssize_t row, later, bad = -1
    cdef int32_t piece, neighbour, claimed, nowhere
    cdef int32_t* opposite
    cdef int side
    cdef bint linked
    with nogil:
        for row in range(table.pieces):
            piece = <int32_t>(row + base)
            later = min(row + LOOK_AHEAD, table.pieces - 1)
            for side in range(4):
                prefetch_at(entries, 16 * (<Py_ssize_t>entries[4 * later + side] - base))
                neighbour = entries[4 * row + side]
                # Links are missing at random, so a choice of address beats a branch.
                linked = is_piece(&table, neighbour)
                nowhere = NONE if neighbour == NONE else -2
                opposite = choose(linked, entries, neighbour - <Py_ssize_t>base, side, &nowhere)
                claimed = opposite[0]
                if ((claimed != NONE) & (claimed != piece)) | (neighbour == piece):
                    bad = 4 * row + side
                    break
                opposite[0] = piece
            if bad >= 0:
                break
    return None if bad < 0 else bad


cdef inline int32_t* choose(
    bint linked, int32_t* entries, Py_ssize_t row, int side, int32_t* otherwise
) noexcept nogil:
    cdef size_t mask = 0 - <size_t>linked
    cdef size_t address = <size_t>entries + 16 * <size_t>row + 4 * (side ^ 1)
    return <int32_t*>((address & mask) | (<size_t>otherwise & ~mask))


def trace(
    const int32_t[:, ::1] links not None,
    int base,
    Py_ssize_t start,
    Py_ssize_t goal,
    int8_t[::1] way_back not None,
    uint64_t[::1] cell not None,
    uint32_t[::1] queue not None,
):
    """Search a private, completed table from row `start`, noting each piece's side that leads back.

    Stop at row `goal` and return -1, or return the first entry whose link leads to a piece that is
    already elsewhere. `cell` starts as zeros.
    """
    cdef Py_ssize_t pieces = links.shape[0], head = 0, tail = 1, row, neighbour
    require(0 <= start < pieces == way_back.shape[0] == cell.shape[0] == queue.shape[0])
    cdef Table table = Table(&links[0, 0], pieces, base)
    cdef int32_t target
    cdef int side
    queue[0], cell[start], way_back[start] = <uint32_t>start, origin(), NONE
    while head < tail and queue[head] != goal:
        row = queue[head]
        head += 1
        for side in range(4):
            target = read_once(table.links + 4 * row + side)
            if not is_piece(&table, target):
                continue
            neighbour = target - base
            if cell[neighbour] == 0:
                cell[neighbour], way_back[neighbour] = cell[row] + step_towards(side), side ^ 1
                queue[tail] = <uint32_t>neighbour
                tail += 1
            elif goal < 0 and cell[neighbour] != cell[row] + step_towards(side):
                return 4 * row + side
    return -1
