"""A look at a few pieces of a table, which decides how to search it. No result depends on it."""

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from gridfast._core.common cimport prefetch, read_once
from gridfast._core.link_table cimport EAST, NONE, NORTH, SOUTH, WEST, Table, link
from gridfast._locate.scratch cimport poll_at


cdef enum:
    MOST_SAMPLES = 128
    PIECES_PER_SAMPLE = 64
    CACHED_PIECES = 1 << 17  # up to here, no link is a long wait
    NEARBY = 64  # rows; the CPU itself prefetches a walk with such steps
    BLOCK = 512  # pieces whose claims are listed together, so that missing links cost no branch
    AHEAD = 64  # claims


cdef struct Traits:
    bint scattered  # following a link means waiting for memory
    bint one_sided  # many links lack their opposites, and they lead in opposite directions
    int32_t contradicted  # a row with a link whose opposite names another piece, or NONE


cdef inline Traits sample_traits(const Table* table) noexcept nogil:
    cdef size_t samples = min(table.pieces // PIECES_PER_SAMPLE, MOST_SAMPLES), sample, row
    cdef int links = 0, far = 0, own, near, side
    cdef int lone[4]
    cdef int32_t piece, neighbour, opposite, contradicted = NONE
    lone[NORTH] = lone[SOUTH] = lone[WEST] = lone[EAST] = 0
    for sample in range(samples):
        # Steps of the golden ratio keep in step with no grid's width.
        row = <uint32_t>(sample * 0x9E3779B9U) * <uint64_t>table.pieces >> 32
        piece, own, near = <int32_t>row + table.base, 0, False
        for side in range(4):
            neighbour = link(table, piece, side)
            own += neighbour != NONE
            near |= <uint32_t>neighbour - <uint32_t>piece + NEARBY <= 2 * NEARBY
            opposite = link(table, neighbour, side ^ 1)
            lone[side] += (neighbour != NONE) & (opposite == NONE)
            if (opposite != NONE) & (opposite != piece):
                contradicted = <int32_t>row
        links += own
        far += 0 if near else own
    return Traits(
        table.pieces > CACHED_PIECES and 16 * far >= links,
        8 * (min(lone[NORTH], lone[SOUTH]) + min(lone[WEST], lone[EAST])) > links,
        contradicted,
    )


cdef inline int copy_with_opposites(Table table, int32_t* copy) except -1 nogil:
    """A side with no link takes a piece that claims it. The search still sees every given link."""
    cdef size_t entries[4 * BLOCK + AHEAD]
    cdef int32_t claimants[4 * BLOCK]
    cdef size_t pieces = table.pieces, blocks = (pieces - 1) // BLOCK + 1
    cdef size_t block, row, neighbour, count, i
    cdef int side
    for block in range(blocks):
        row = block * BLOCK
        memcpy(copy + 4 * row, table.links + 4 * row, 16 * min(pieces - row, <size_t>BLOCK))
        poll_at(row + BLOCK - 1)
    for block in range(blocks):
        count = 0
        for row in range(block * BLOCK, min((block + 1) * BLOCK, pieces)):
            for side in range(4):
                neighbour = <uint32_t>read_once(table.links + 4 * row + side) - <uint32_t>table.base
                entries[count] = 4 * neighbour + (side ^ 1)
                claimants[count] = <int32_t>row + table.base
                count += neighbour < pieces
        memset(entries + count, 0, AHEAD * sizeof(size_t))
        for i in range(count):
            prefetch(copy + entries[i + AHEAD])
            copy[entries[i]] &= claimants[i] | -<int32_t>(copy[entries[i]] != NONE)
        poll_at((block + 1) * BLOCK - 1)
    return 0
