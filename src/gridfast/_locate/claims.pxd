"""The queue of a search whose links are ids, each of which costs a visit to a large hash table.

A link claims a cell for an id. A piece's four neighbours all make the same claim within a short
time, so a small table of recent claims, indexed by cell, spares three look-ups in four.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free

from gridfast._core.common cimport prefetch_at
from gridfast._core.containers cimport zeros
from gridfast._locate.id_hash cimport Hash, Request, confirmed, likely_row, request
from gridfast._core.link_table cimport NONE, step_towards


cdef enum:
    STAGE = 16  # claims between asking for a slot, for the piece's links, and use
    AHEAD = 2 * STAGE
    MOST_RECENT = 1 << 15
    WAITING_PER_RECENT = 2


cdef struct Recent:
    int64_t id
    uint64_t cell
    int32_t group


cdef struct Claim:
    int64_t id
    uint64_t cell


cdef struct ById:
    const int64_t* links
    Hash hash
    Recent* recent
    Claim* waiting  # a ring
    size_t recent_mask, waiting_mask
    size_t head, found, requested, tail  # how far along the ring each step has come
    Request* requests  # this and `pieces` are rings of AHEAD
    int32_t* pieces


cdef inline int open_claims(
    ById* source, const int64_t* links, Py_ssize_t pieces, Hash hash
) except -1:
    cdef size_t recent = 64, waiting
    while recent < min(<size_t>pieces, <size_t>MOST_RECENT):
        recent *= 2
    waiting = WAITING_PER_RECENT * recent
    cdef Py_ssize_t size = recent * sizeof(Recent) + waiting * sizeof(Claim)
    source.recent = <Recent*>zeros(size + AHEAD * (sizeof(Request) + sizeof(int32_t)), 1)
    source.waiting = <Claim*>(source.recent + recent)
    source.requests = <Request*>(source.waiting + waiting)
    source.pieces = <int32_t*>(source.requests + AHEAD)
    source.links, source.hash = links, hash
    source.recent_mask, source.waiting_mask = recent - 1, waiting - 1
    source.head = source.found = source.requested = source.tail = 0
    return 0


cdef inline void close_claims(ById* source) noexcept:
    free(source.recent)


cdef inline size_t recent_index(uint64_t cell) noexcept nogil:
    """A search's front crosses a row once on each side of its start, and is three cells thick."""
    return <size_t>(cell >> 32) << 3 | (<uint32_t>cell >> 31) << 2 | cell & 3


cdef inline bint stake_claims(
    ById* source, size_t piece, uint64_t here, int32_t group
) noexcept nogil:
    """Queue what is new in a piece's links. False if the ring is full."""
    cdef Recent* recent
    cdef uint64_t cell
    cdef int64_t id
    cdef int side
    for side in range(4):
        id, cell = source.links[4 * piece + side], here + step_towards(side)
        recent = source.recent + (recent_index(cell) & source.recent_mask)
        source.waiting[source.tail & source.waiting_mask] = Claim(id, cell)
        source.tail += (id != NONE) & (
            (recent.id ^ id | recent.cell ^ cell | recent.group ^ group) != 0
        )
        recent.id, recent.cell, recent.group = id, cell, group
    return source.tail - source.head + 4 <= source.waiting_mask


cdef inline int32_t next_claim(ById* source, const uint64_t* cells, uint64_t* cell) noexcept nogil:
    """The piece at the head, negative for an unknown id, and its cell.

    Later claims move on one at a time, since a burst of prefetches takes twice as long.
    """
    cdef Py_ssize_t piece
    cdef int64_t id
    while source.requested < min(source.head + 2 * STAGE, source.tail):
        id = source.waiting[source.requested & source.waiting_mask].id
        source.requests[source.requested % AHEAD] = request(&source.hash, id)
        source.requested += 1
    while source.found < min(source.head + STAGE, source.tail):
        piece = likely_row(&source.hash, source.requests[source.found % AHEAD])
        source.pieces[source.found % AHEAD] = <int32_t>piece
        prefetch_at(source.links, 32 * piece)
        prefetch_at(source.links, 32 * piece + 24)
        prefetch_at(source.hash.ids, 8 * piece)
        prefetch_at(cells, 8 * piece)
        source.found += 1
    cdef Claim claim = source.waiting[source.head & source.waiting_mask]
    cell[0] = claim.cell
    source.head += 1
    return confirmed(&source.hash, source.pieces[(source.head - 1) % AHEAD], claim.id)
