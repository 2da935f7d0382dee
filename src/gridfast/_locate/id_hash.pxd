"""A hash table from ids to rows: linear probing, with a random seed so that no ids are slow.

A slot is 32 bits, so that the table stays in the cache: a row + 1, under as many bits of the id's
hash as fit. Those give the likely row, and the ids themselves confirm it.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._core.common cimport prefetch
from gridfast._locate.scratch cimport poll_at, reserve_filled


cdef enum:
    UNKNOWN = -2  # a link to no piece
    SLOTS_PER_ID = 3
    AHEAD = 32  # ids whose rows are on their way from memory at once


cdef struct Hash:
    const int64_t* ids
    uint32_t* slots
    uint64_t size, seed
    uint32_t row_mask


cdef struct Request:
    uint32_t slot, mark


cdef inline uint64_t scatter(uint64_t key, uint64_t seed) noexcept nogil:
    cdef uint64_t mixed = (key ^ seed) * 0x9E3779B97F4A7C15ULL
    return (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL


cdef inline Request request(const Hash* table, int64_t id) noexcept nogil:
    """Send for an id's slot, to be searched once it has come from memory."""
    cdef uint64_t mixed = scatter(id, table.seed)
    cdef uint32_t slot = <uint32_t>((mixed >> 32) * (table.size - 1) >> 32)
    prefetch(table.slots + slot)
    return Request(slot, <uint32_t>mixed & ~table.row_mask)


cdef inline int32_t probe(const Hash* table, Request* wanted) noexcept nogil:
    """Move on to a slot with the request's mark and give its row, or to an empty one and -1."""
    cdef uint32_t word = table.slots[wanted.slot]
    while word and (word ^ wanted.mark) > table.row_mask:
        next_slot(table, wanted)
        word = table.slots[wanted.slot]
    return <int32_t>(word & table.row_mask) - 1


cdef inline void next_slot(const Hash* table, Request* wanted) noexcept nogil:
    wanted.slot = wanted.slot + 1 if wanted.slot + 1 < table.size else 0


cdef inline int32_t likely_row(const Hash* table, Request wanted) noexcept nogil:
    """A row that `confirmed` must see before use."""
    # One step with no branch finds nearly all the ids that are not in their own slot.
    wanted.slot += (table.slots[wanted.slot] ^ wanted.mark) > table.row_mask
    return probe(table, &wanted)


cdef inline int32_t find_row(const Hash* table, Request* wanted, int64_t id) noexcept nogil:
    """The id's row, or else -1 with the request at the empty slot where it belongs."""
    cdef int32_t row = probe(table, wanted)
    while row >= 0 and table.ids[row] != id:
        next_slot(table, wanted)
        row = probe(table, wanted)
    return row


cdef inline int32_t confirmed(const Hash* table, int32_t row, int64_t id) noexcept nogil:
    """The id's row, given a likely one. It is -1 for the link -1, and UNKNOWN for no such id."""
    cdef Request wanted
    if id == -1:
        return -1
    if row < 0 or table.ids[row] != id:
        wanted = request(table, id)
        row = find_row(table, &wanted, id)
    return row if row >= 0 else <int32_t>UNKNOWN


cdef inline Py_ssize_t fill_hash(
    Hash* table, const int64_t* ids, Py_ssize_t count, uint64_t seed, list scratch
) except -2 nogil:
    """Enter the ids. Return the first row whose id is repeated, or -1."""
    # Slots to spare, so that every probe ends.
    cdef uint64_t size = min(<uint64_t>(SLOTS_PER_ID * count), <uint64_t>0xFFFFFFFFULL)
    cdef Hash hash = Hash(ids, <uint32_t*>reserve_filled(scratch, size, 4, 0), size, seed, 1)
    cdef Request ring[AHEAD]
    cdef Request new
    cdef Py_ssize_t i
    while hash.row_mask < <uint64_t>count:
        hash.row_mask = 2 * hash.row_mask + 1
    table[0] = hash
    for i in range(AHEAD):
        ring[i] = request(&hash, ids[min(i, count - 1)])
    for i in range(count):
        new = ring[<size_t>i % AHEAD]
        ring[<size_t>i % AHEAD] = request(&hash, ids[min(i + AHEAD, count - 1)])
        if find_row(&hash, &new, ids[i]) >= 0:
            return i
        hash.slots[new.slot] = new.mark | <uint32_t>(i + 1)
        poll_at(i)
    return -1
