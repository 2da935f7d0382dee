"""A hash table from ids to rows: linear probing, with a random seed so that no ids are slow.

A slot is 32 bits, so that the table stays in the cache: a row + 1, under as many bits of the id's
hash as fit. Those give the likely row, and the ids themselves confirm it.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._core.common cimport prefetch, require


cdef enum:
    UNKNOWN = -2


cdef struct Hash:
    const int64_t* ids
    uint32_t* slots
    uint64_t size, seed
    uint32_t row_mask


cdef struct Request:
    uint32_t slot, mark


cdef inline Hash hash_in(const int64_t[::1] ids, uint32_t[::1] words) except *:
    """The first two words are the seed. The rest have room to spare, so every search ends."""
    cdef uint64_t count = ids.shape[0], row_mask = 1
    cdef uint64_t size = min(<uint64_t>(words.shape[0] - 2), <uint64_t>0xFFFFFFFFULL)
    require(words.shape[0] > 2 and size > count > 0)
    while row_mask < count:
        row_mask = 2 * row_mask + 1
    return Hash(&ids[0], &words[2], size, <uint64_t>words[0] << 32 | words[1], <uint32_t>row_mask)


cdef inline Request request(const Hash* table, int64_t id) noexcept nogil:
    """Send for an id's slot, to be searched once it has come from memory."""
    cdef uint64_t mixed = (<uint64_t>id ^ table.seed) * 0x9E3779B97F4A7C15ULL
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    cdef uint32_t slot = <uint32_t>((mixed >> 32) * (table.size - 1) >> 32)
    prefetch(table.slots + slot)
    return Request(slot, <uint32_t>mixed & ~table.row_mask)


cdef inline int32_t probe(const Hash* table, Request* wanted) noexcept nogil:
    """Move on to a slot with the request's mark and give its row, or to an empty one and -1."""
    cdef uint32_t word = table.slots[wanted.slot]
    while word and (word ^ wanted.mark) > table.row_mask:
        step(table, wanted)
        word = table.slots[wanted.slot]
    return <int32_t>(word & table.row_mask) - 1


cdef inline void step(const Hash* table, Request* wanted) noexcept nogil:
    wanted.slot = wanted.slot + 1 if wanted.slot + 1 < table.size else 0


cdef inline int32_t likely_row(const Hash* table, Request wanted) noexcept nogil:
    """A row that `confirmed` must see before use."""
    # One step with no branch finds nearly all the ids that are not in their own slot.
    wanted.slot += (table.slots[wanted.slot] ^ wanted.mark) > table.row_mask
    return probe(table, &wanted)


cdef inline int32_t search(const Hash* table, Request* wanted, int64_t id) noexcept nogil:
    """The id's row, or else -1 with the request at the empty slot where it belongs."""
    cdef int32_t row = probe(table, wanted)
    while row >= 0 and table.ids[row] != id:
        step(table, wanted)
        row = probe(table, wanted)
    return row


cdef inline int32_t confirmed(const Hash* table, int32_t row, int64_t id) noexcept nogil:
    """The id's row, given a likely one. It is -1 for the link -1, and UNKNOWN for no such id."""
    cdef Request wanted
    if id == -1:
        return -1
    if row < 0 or table.ids[row] != id:
        wanted = request(table, id)
        row = search(table, &wanted, id)
    return row if row >= 0 else <int32_t>UNKNOWN
