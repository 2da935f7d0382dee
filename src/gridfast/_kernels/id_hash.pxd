"""A hash table from ids to rows.

Its seed is random, so that no pattern of ids is slow. A bucket is one cache line, and is searched
without a branch.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._kernels.common cimport lowest_bit, prefetch, require


cdef enum:
    SLOTS = 5
    UNKNOWN = -2


cdef struct Bucket:
    uint64_t keys[SLOTS]  # id + 1, so that zeroed memory is empty and the link -1 finds row -1
    uint32_t rows[SLOTS]  # row + 1
    uint32_t count


cdef struct Hash:
    Bucket* buckets
    uint64_t size, seed


cdef struct Request:
    uint64_t key
    Bucket* bucket


cdef inline Hash hash_in(uint64_t[::1] words, Py_ssize_t ids) except *:
    """The first word is the seed. The rest have room to spare, so every search ends."""
    require(2 * ids + 24 <= words.shape[0] and words.shape[0] >> 34 == 0)
    return Hash(<Bucket*>((<size_t>&words[1] + 63) // 64 * 64), words.shape[0] // 8 - 1, words[0])


cdef inline void request(const Hash* table, Request* wanted, int64_t id) noexcept nogil:
    """Send for an id's bucket, to be searched once it has come from memory."""
    cdef uint64_t key = <uint64_t>id + 1, mixed = (key ^ table.seed) * 0x9E3779B97F4A7C15ULL
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    wanted.key, wanted.bucket = key, table.buckets + ((mixed >> 32) * table.size >> 32)
    prefetch(wanted.bucket)


cdef inline int32_t row_of(const Hash* table, Request* wanted) noexcept nogil:
    """The id's row; or UNKNOWN, with `wanted` left at the bucket that has room for it."""
    cdef int slot, matches
    while True:
        matches = 0
        for slot in range(SLOTS - 1, -1, -1):
            matches = 2 * matches + (wanted.bucket.keys[slot] == wanted.key)
        if matches:
            return <int32_t>(wanted.bucket.rows[lowest_bit(matches)] - 1)
        if wanted.bucket.count < SLOTS:
            return UNKNOWN
        wanted.bucket += 1
        if wanted.bucket == table.buckets + table.size:
            wanted.bucket = table.buckets
