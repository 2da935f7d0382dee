"""Turns links between the user's own ids into links between rows of the table.

Ids close together index a plain array. Others go into a hash table with a random seed, so that no
pattern of ids is slow; its buckets are one cache line each, and are compared without a branch.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._kernels.common cimport prefetch, prefetch_at, require


ctypedef fused id_t:
    int32_t
    int64_t


cdef enum:
    SLOTS = 5
    BLOCK = 64  # keys whose buckets are on their way from memory at once


cdef struct Bucket:
    uint64_t keys[SLOTS]  # id + 1, so that zeroed memory is empty and the link -1 finds row -1
    uint32_t rows[SLOTS]  # row + 1
    uint32_t count


cdef struct Hash:
    Bucket* buckets
    uint64_t size, seed


cdef inline Bucket* home(const Hash* table, uint64_t key) noexcept nogil:
    cdef uint64_t mixed = (key ^ table.seed) * 0x9E3779B97F4A7C15ULL
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    return table.buckets + ((mixed >> 32) * table.size >> 32)


cdef inline Bucket* after(const Hash* table, Bucket* bucket) noexcept nogil:
    return bucket + 1 if bucket + 1 < table.buckets + table.size else table.buckets


cdef inline uint32_t row_in(const Bucket* bucket, uint64_t key) noexcept nogil:
    cdef uint32_t found = 0
    cdef int slot
    for slot in range(SLOTS):
        found |= bucket.rows[slot] & (0 - <uint32_t>(bucket.keys[slot] == key))
    return found


cdef inline void request(
    const Hash* table, const id_t* ids, Py_ssize_t count, uint64_t* keys, Bucket** homes
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        keys[i] = <uint64_t>ids[i] + 1
        homes[i] = home(table, keys[i])
        prefetch(homes[i])


cdef Py_ssize_t insert_all(Hash table, const id_t* ids, Py_ssize_t count) noexcept nogil:
    """The first row whose id is already there, or -1."""
    cdef uint64_t keys[BLOCK]
    cdef Bucket* homes[BLOCK]
    cdef Bucket* bucket
    cdef Py_ssize_t start = 0, i, size
    while start < count:
        size = min(count - start, <Py_ssize_t>BLOCK)
        request(&table, ids + start, size, keys, homes)
        for i in range(size):
            bucket = homes[i]
            while True:
                if row_in(bucket, keys[i]):
                    return start + i
                if bucket.count < SLOTS:
                    break
                bucket = after(&table, bucket)
            bucket.keys[bucket.count] = keys[i]
            bucket.rows[bucket.count] = <uint32_t>(start + i + 1)
            bucket.count += 1
        start += size
    return -1


cdef Py_ssize_t find_all(
    Hash table, const id_t* links, Py_ssize_t count, int32_t* out
) noexcept nogil:
    """The first entry that is neither -1 nor an id, or -1."""
    cdef uint64_t keys[BLOCK]
    cdef Bucket* homes[BLOCK]
    cdef Bucket* bucket
    cdef Py_ssize_t i, slot
    cdef uint32_t found
    cdef uint64_t key
    request(&table, links, min(count, <Py_ssize_t>BLOCK), keys, homes)
    for i in range(count):
        slot = i & (BLOCK - 1)
        key, bucket = keys[slot], homes[slot]
        if i + BLOCK < count:
            request(&table, links + i + BLOCK, 1, keys + slot, homes + slot)
        found = row_in(bucket, key)
        while (found == 0) & (key != 0):
            if bucket.count < SLOTS:
                return i
            bucket = after(&table, bucket)
            found = row_in(bucket, key)
        out[i] = <int32_t>(found - 1)
    return -1


def through_hash(
    const id_t[::1] ids not None,
    const id_t[::1] links not None,
    int32_t[::1] out not None,
    uint64_t[::1] work not None,
    uint64_t seed,
):
    """Write the row of each link to `out`. `work` is zeros: 16 words, and at least 2 for each id.

    Return the first row with a repeated id and the first unknown link; -1 for none.
    """
    cdef Py_ssize_t repeated, unknown = -1
    cdef Hash table
    require(0 < 4 * ids.shape[0] == links.shape[0] == out.shape[0])
    require(2 * ids.shape[0] + 16 <= work.shape[0] and work.shape[0] >> 34 == 0)
    table.buckets = <Bucket*>((<size_t>&work[0] + 63) // 64 * 64)
    table.size, table.seed = work.shape[0] // 8 - 1, seed
    with nogil:
        repeated = insert_all(table, &ids[0], ids.shape[0])
        if repeated < 0:
            unknown = find_all(table, &links[0], links.shape[0], &out[0])
    return repeated, unknown


def through_array(
    const id_t[::1] ids not None,
    const id_t[::1] links not None,
    int32_t[::1] out not None,
    uint32_t[::1] rows not None,
    int64_t least,
):
    """As `through_hash`. `rows` is zeros: one for each id from `least` on, and one to spare."""
    cdef Py_ssize_t i, count = links.shape[0], repeated = -1, unknown = -1
    cdef uint64_t spare = rows.shape[0] - 1, place
    cdef id_t target
    require(0 < 4 * ids.shape[0] == count == out.shape[0] and rows.shape[0] > 0)
    with nogil:
        for i in range(ids.shape[0]):
            place = min(<uint64_t>ids[i] - <uint64_t>least, spare)
            if rows[place]:
                repeated = i
                break
            rows[place] = <uint32_t>(i + 1)
        for i in range(count if repeated < 0 else 0):
            place = <uint64_t>links[min(i + BLOCK, count - 1)] - <uint64_t>least
            prefetch_at(&rows[0], <Py_ssize_t>(4 * place))
            target = links[i]
            out[i] = <int32_t>(rows[min(<uint64_t>target - <uint64_t>least, spare)] - 1)
            if (out[i] == -1) != (target == -1):
                unknown = i
                break
    return repeated, unknown
