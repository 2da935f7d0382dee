"""Nodes by gain, in the buckets of Fiduccia and Mattheyses.

Gains are real numbers, so buckets widen with the gain, as floats do. Rank 0 is the best.
"""

from libc.stdint cimport int32_t, uint64_t

from gridfast._core.common cimport lowest_bit
from gridfast._core.containers cimport List, append, bits_of
from gridfast._space.geometry cimport fabsf


cdef enum:
    RANKS = 256
    NO_GAIN = RANKS // 2 - 1  # the rank of 0
    RANK_WORDS = RANKS // 64


cdef struct Buckets:
    uint64_t filled[RANK_WORDS]
    int32_t head[RANKS]
    int32_t tail[RANKS]
    List* links  # a node, and where the next in its bucket is
    int32_t vacant  # the first link that is free again, or -1


cdef inline int rank_of_gain(float gain) noexcept nogil:
    """Eight ranks for each doubling of 1 + |gain|."""
    cdef int steps = min((bits_of(1 + fabsf(gain)) >> 20) - 127 * 8, NO_GAIN)
    return NO_GAIN - steps if gain > 0 else NO_GAIN + steps


cdef inline void open_buckets(Buckets* buckets, List* links) noexcept nogil:
    cdef int word
    for word in range(RANK_WORDS):
        buckets.filled[word] = 0
    buckets.links, buckets.vacant = links, -1


cdef inline int best_rank(const Buckets* buckets) noexcept nogil:
    """RANKS if all are empty."""
    cdef int word
    for word in range(RANK_WORDS):
        if buckets.filled[word]:
            return 64 * word + lowest_bit(buckets.filled[word])
    return RANKS


cdef inline int add_to_bucket(Buckets* buckets, int rank, int32_t node, bint last) except -1 nogil:
    cdef int32_t at = buckets.vacant
    if at < 0:
        at = <int32_t>buckets.links.count
        append(buckets.links, node)
        append(buckets.links, -1)
    cdef int32_t* link = buckets.links.item
    buckets.vacant, link[at], link[at + 1] = link[at + 1], node, -1
    if not buckets.filled[rank >> 6] >> (rank & 63) & 1:
        buckets.filled[rank >> 6] |= <uint64_t>1 << (rank & 63)
        buckets.head[rank] = buckets.tail[rank] = at
    elif last:
        link[buckets.tail[rank] + 1] = at
        buckets.tail[rank] = at
    else:
        link[at + 1], buckets.head[rank] = buckets.head[rank], at
    return 0


cdef inline int32_t take_from_bucket(Buckets* buckets, int rank) noexcept nogil:
    cdef int32_t* link = buckets.links.item
    cdef int32_t at = buckets.head[rank]
    buckets.head[rank] = link[at + 1]
    buckets.filled[rank >> 6] ^= <uint64_t>(link[at + 1] < 0) << (rank & 63)
    link[at + 1], buckets.vacant = buckets.vacant, at
    return link[at]
