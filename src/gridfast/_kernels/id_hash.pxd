"""A hash table from ids to rows: linear probing, with a random seed so that no ids are slow."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._kernels.common cimport prefetch, prefetch_at, require


cdef enum:
    UNKNOWN = -2


cdef packed struct Slot:
    uint64_t key  # id + 1, so that zeroed memory is empty and the link -1 finds row -1
    uint32_t row  # row + 1


cdef struct Hash:
    Slot* slots
    uint64_t size, seed


cdef struct Request:
    uint64_t key
    Slot* slot


cdef inline Hash hash_in(uint64_t[::1] words, Py_ssize_t ids) except *:
    """The first word is the seed. The rest have room to spare, so every search ends."""
    cdef uint64_t size = min(<uint64_t>(words.shape[0] - 1) * 8 // sizeof(Slot), 0xFFFFFFFFULL)
    require(words.shape[0] > 1 and size > <uint64_t>ids)
    return Hash(<Slot*>&words[1], size, words[0])


cdef inline void request(const Hash* table, Request* wanted, int64_t id) noexcept nogil:
    """Send for an id's slot and the next two, to be searched once they have come from memory."""
    cdef uint64_t key = <uint64_t>id + 1, mixed = (key ^ table.seed) * 0x9E3779B97F4A7C15ULL
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    cdef Slot* slot = table.slots + ((mixed >> 32) * (table.size - 1) >> 32)
    prefetch(slot)
    prefetch_at(slot, 2 * sizeof(Slot))
    wanted.key, wanted.slot = key, slot


cdef inline Slot* slot_of(const Hash* table, Request wanted) noexcept nogil:
    """The slot that holds the id, or else the empty one where it belongs."""
    cdef Slot* slot = wanted.slot
    while slot.key != wanted.key and slot.key != 0:
        slot += 1
        if slot == table.slots + table.size:
            slot = table.slots
    return slot


cdef inline int32_t row_of(const Hash* table, Request wanted) noexcept nogil:
    # One step with no branch finds nearly all the ids that are not in their own slot.
    wanted.slot += wanted.slot.key != wanted.key
    cdef Slot* slot = slot_of(table, wanted)
    return <int32_t>(slot.row - 1) if slot.key == wanted.key else <int32_t>UNKNOWN
