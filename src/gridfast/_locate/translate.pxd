"""Turns links between ids into links between rows, with UNKNOWN for a link to no piece."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from gridfast._core.common cimport prefetch_at, read_once
from gridfast._core.link_table cimport NONE, Table
from gridfast._locate.id_hash cimport AHEAD, UNKNOWN, Hash, Request, confirmed, likely_row, request
from gridfast._locate.scratch cimport poll_at


cdef enum:
    COPIED_AT_ONCE = 4096  # links


ctypedef fused id_t:
    int32_t
    int64_t


cdef inline int32_t row_or_none(bint known, int32_t row, int64_t link) noexcept nogil:
    cdef int32_t otherwise = UNKNOWN + (link == NONE)
    return otherwise ^ ((otherwise ^ row) & -<int32_t>known)


cdef inline int through_base(Table table, int32_t* translated) except -1 nogil:
    """Each block is copied first, so that a link is read once and the loop still vectorises."""
    cdef Py_ssize_t first = 0, last, entry, entries = 4 * table.pieces
    cdef uint32_t row, pieces = <uint32_t>table.pieces
    cdef int32_t link
    while first < entries:
        last = min(first + COPIED_AT_ONCE, entries)
        memcpy(translated + first, table.links + first, (last - first) * sizeof(int32_t))
        for entry in range(first, last):
            link = translated[entry]
            row = <uint32_t>link - <uint32_t>table.base
            translated[entry] = row_or_none(row < pieces, <int32_t>row, link)
        poll_at(last - 1)
        first = last
    return 0


cdef inline Py_ssize_t through_array(
    const id_t* ids, const id_t* links, Py_ssize_t pieces, int32_t* translated,
    int32_t* row_of_id, uint64_t least, uint64_t span,
) except -2 nogil:
    """`row_of_id` is -1 for `span` ids and a spare. Return the row of a repeated id, or -1."""
    cdef const id_t* later
    cdef Py_ssize_t i, side
    cdef uint64_t slot
    cdef id_t link
    for i in range(pieces):
        slot = min(<uint64_t>ids[i] - least, span)
        if row_of_id[slot] != NONE:
            return i
        row_of_id[slot] = <int32_t>i
        poll_at(i)
    for i in range(pieces):
        later = links + 4 * min(i + AHEAD, pieces - 1)
        for side in range(4):
            prefetch_at(row_of_id, <Py_ssize_t>(4 * (<uint64_t>later[side] - least)))
            link = links[4 * i + side]
            slot = min(<uint64_t>link - least, span)
            translated[4 * i + side] = row_or_none(row_of_id[slot] != NONE, row_of_id[slot], link)
        poll_at(i)
    return -1


cdef inline int through_hash(
    Hash hash, const int64_t* links, Py_ssize_t pieces, int32_t* translated
) except -1 nogil:
    cdef Py_ssize_t i, count = 4 * pieces
    cdef Request ring[AHEAD]
    cdef Request wanted
    for i in range(AHEAD):
        ring[i] = request(&hash, links[min(i, count - 1)])
    for i in range(count):
        wanted = ring[<size_t>i % AHEAD]
        ring[<size_t>i % AHEAD] = request(&hash, links[min(i + AHEAD, count - 1)])
        translated[i] = likely_row(&hash, wanted)
        poll_at(i)
    for i in range(count):
        prefetch_at(hash.ids, 8 * <Py_ssize_t>translated[min(i + AHEAD, count - 1)])
        translated[i] = confirmed(&hash, translated[i], links[i])
        poll_at(i)
    return 0
