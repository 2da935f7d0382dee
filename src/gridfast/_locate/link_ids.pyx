"""Turns links between the user's own ids into links between rows of the table."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from gridfast._core.common cimport prefetch_at, require
from gridfast._locate.id_hash cimport (
    UNKNOWN, Hash, Request, confirmed, hash_in, likely_row, request, search
)


ctypedef fused id_t:
    int32_t
    int64_t


cdef enum:
    AHEAD = 32  # ids whose rows are on their way from memory at once


def fill_hash(const int64_t[::1] ids not None, uint32_t[::1] words not None):
    """Enter the ids. Return the first row whose id is repeated, or -1."""
    cdef Py_ssize_t count = ids.shape[0], i, repeated = -1
    cdef Hash table = hash_in(ids, words)
    cdef Request ring[AHEAD]
    cdef Request new
    with nogil:
        memset(table.slots, 0, table.size * sizeof(uint32_t))
        for i in range(AHEAD):
            ring[i] = request(&table, ids[min(i, count - 1)])
        for i in range(count):
            new = ring[<size_t>i % AHEAD]
            ring[<size_t>i % AHEAD] = request(&table, ids[min(i + AHEAD, count - 1)])
            if search(&table, &new, ids[i]) >= 0:
                repeated = i
                break
            table.slots[new.slot] = new.mark | <uint32_t>(i + 1)
    return repeated


def through_hash(
    const int64_t[::1] ids not None,
    const int64_t[::1] links not None,
    int32_t[::1] out not None,
    uint32_t[::1] words not None,
):
    """Write the row of each link. Return the first link that is neither -1 nor an id, or -1."""
    cdef Py_ssize_t count = links.shape[0], i, unknown = -1
    cdef Hash table = hash_in(ids, words)
    cdef Request ring[AHEAD]
    cdef Request wanted
    require(0 < count == out.shape[0])
    with nogil:
        for i in range(AHEAD):
            ring[i] = request(&table, links[min(i, count - 1)])
        for i in range(count):
            wanted = ring[<size_t>i % AHEAD]
            ring[<size_t>i % AHEAD] = request(&table, links[min(i + AHEAD, count - 1)])
            out[i] = likely_row(&table, wanted)
        for i in range(count):
            prefetch_at(table.ids, 8 * <Py_ssize_t>out[min(i + AHEAD, count - 1)])
            out[i] = confirmed(&table, out[i], links[i])
            if out[i] == UNKNOWN:
                unknown = i
                break
    return unknown


def through_array(
    const id_t[::1] ids not None,
    const id_t[::1] links not None,
    int32_t[::1] out not None,
    uint32_t[::1] rows not None,
    int64_t least,
):
    """Both steps, for ids close together. `rows` is a zero for each from `least`, and a spare."""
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
            place = <uint64_t>links[min(i + AHEAD, count - 1)] - <uint64_t>least
            prefetch_at(&rows[0], <Py_ssize_t>(4 * place))
            target = links[i]
            out[i] = <int32_t>(rows[min(<uint64_t>target - <uint64_t>least, spare)] - 1)
            if (out[i] == -1) != (target == -1):
                unknown = i
                break
    return repeated, unknown
