# cython: binding=False
"""The entry points of `locate`'s kernels. `out` is always 3 x N: rows, columns and groups.

A translated table is a private one whose links are indices of pieces, from 0, or NONE or UNKNOWN.
"""

import os

import numpy as np

from libc.stdint cimport INT32_MAX, int8_t, int32_t, int64_t, uint64_t

from gridfast._core.common cimport require
from gridfast._core.link_table cimport Table
from gridfast._locate cimport trace, translate
from gridfast._locate.conflicts.outvote cimport outvote
from gridfast._locate.conflicts.squares cimport Link
from gridfast._locate.faults cimport Fault
from gridfast._locate.groups cimport Places
from gridfast._locate.id_hash cimport Hash, fill_hash
from gridfast._locate.placing cimport place_by_id, place_by_index
from gridfast._locate.scratch cimport poll_at, reserve, reserve_filled
from gridfast._locate.translate cimport id_t


# Of every hash table, so that no input is slow on purpose. No result depends on it.
cdef uint64_t SEED = int.from_bytes(os.urandom(8))


cdef Table table_of(const int32_t[:, ::1] links, int base) except *:
    require(0 < links.shape[0] <= INT32_MAX and links.shape[1] == 4 and base in (0, 1))
    return Table(&links[0, 0], links.shape[0], base)


cdef Places places_in(int32_t[:, ::1] out, Py_ssize_t pieces) except *:
    require(out.shape[0] == 3 and out.shape[1] == pieces)
    return Places(&out[0, 0], &out[1, 0], &out[2, 0], pieces)


cdef object report(Fault fault):
    from gridfast._locate.faults import Fault as Report
    return Report(**<object>fault)


def place(const int32_t[:, ::1] links not None, int base, int32_t[:, ::1] out not None):
    """Return None, or a fault. Any link that fails is an OPEN_LOOP; `add_opposites` knows more."""
    cdef Table table = table_of(links, base)
    cdef Fault fault
    if not place_by_index(table, places_in(out, table.pieces), SEED, &fault):
        return report(fault)


def place_by_vote(int32_t[:, ::1] translated not None, int32_t[:, ::1] out not None):
    """Use up a translated table. Return the row and side of each link that does not hold."""
    cdef Py_ssize_t pieces = table_of(translated, 0).pieces, count, i
    cdef list scratch = []
    cdef Link* links = <Link*>reserve(scratch, 4 * pieces + 1, sizeof(Link))
    count = outvote(&translated[0, 0], places_in(out, pieces), SEED, links, scratch)
    dropped = np.empty((count, 2), np.int32)
    cdef int32_t[:, ::1] pairs = dropped
    with nogil:
        for i in range(count):
            pairs[i, 0], pairs[i, 1] = links[i].piece, links[i].side
            poll_at(i)
    return dropped


cdef class IdHash:
    """The rows of ids that lie far apart. `repeated` is the first row whose id is, or -1."""

    cdef readonly Py_ssize_t repeated
    cdef const int64_t[::1] ids
    cdef list scratch
    cdef Hash hash

    def __cinit__(self, const int64_t[::1] ids not None):
        require(0 < ids.shape[0] <= INT32_MAX)
        cdef list scratch = []
        self.ids, self.scratch = ids, scratch
        with nogil:
            self.repeated = fill_hash(&self.hash, &ids[0], ids.shape[0], SEED, scratch)

    def place(self, const int64_t[:, ::1] links not None, int32_t[:, ::1] out not None):
        """Try to place the pieces without translating every link, and say if that worked."""
        require(links.shape[0] == self.ids.shape[0] and links.shape[1] == 4)
        return place_by_id(&links[0, 0], self.hash, places_in(out, links.shape[0]))

    def translate(
        self, const int64_t[:, ::1] links not None, int32_t[:, ::1] translated not None
    ):
        require(links.shape[0] == table_of(translated, 0).pieces and links.shape[1] == 4)
        with nogil:
            translate.through_hash(self.hash, &links[0, 0], links.shape[0], &translated[0, 0])


def translate_close_ids(
    const id_t[::1] ids not None,
    const id_t[:, ::1] links not None,
    int32_t[:, ::1] translated not None,
    int64_t least,
    Py_ssize_t span,
):
    """For ids among `span` numbers from `least`. Return the row of a repeated id, or -1."""
    cdef Py_ssize_t pieces = ids.shape[0], repeated
    require(pieces == links.shape[0] == table_of(translated, 0).pieces)
    require(links.shape[1] == 4 and span > 0)
    cdef list scratch = []
    with nogil:
        repeated = translate.through_array(
            &ids[0], &links[0, 0], pieces, &translated[0, 0],
            <int32_t*>reserve_filled(scratch, span + 1, sizeof(int32_t), 0xFF), least, span,
        )
    return repeated


def translate_from_base(
    const int32_t[:, ::1] links not None, int base, int32_t[:, ::1] translated not None
):
    cdef Table table = table_of(links, base)
    require(translated.shape[0] == table.pieces and translated.shape[1] == 4)
    with nogil:
        translate.through_base(table, &translated[0, 0])


def add_opposites(int32_t[:, ::1] translated not None):
    """Complete a translated table in place. Return None, or a fault."""
    cdef Py_ssize_t pieces = table_of(translated, 0).pieces
    cdef Fault fault
    cdef bint complete
    with nogil:
        complete = trace.add_opposites(&translated[0, 0], pieces, &fault)
    return None if complete else report(fault)


def trace_from(
    const int32_t[:, ::1] translated not None, Py_ssize_t start, Py_ssize_t goal,
    int8_t[::1] way_back not None,
):
    """See trace.pxd. The table must have been completed."""
    cdef Table table = table_of(translated, 0)
    cdef Py_ssize_t entry
    cdef list scratch = []
    require(0 <= start < table.pieces == way_back.shape[0])
    with nogil:
        entry = trace.trace_from(table.links, table.pieces, start, goal, &way_back[0], scratch)
    return entry


def walk_back(
    const int32_t[:, ::1] translated not None, const int8_t[::1] way_back not None,
    Py_ssize_t piece, int64_t[::1] entries not None,
):
    """See trace.pxd. `trace_from` must have reached the piece."""
    cdef Table table = table_of(translated, 0)
    cdef Py_ssize_t count
    require(0 <= piece < table.pieces == way_back.shape[0] == entries.shape[0])
    with nogil:
        count = trace.walk_back(table.links, &way_back[0], piece, &entries[0])
    return count


def sort_by_group(
    const int32_t[::1] group not None, int32_t[::1] order not None, int32_t[::1] bounds not None
):
    """A counting sort. `bounds` goes from zeros to where each group starts in `order`."""
    cdef size_t pieces = group.shape[0], last = bounds.shape[0] - 1, i, own
    require(order.shape[0] == group.shape[0] <= INT32_MAX and bounds.shape[0] > 0)
    with nogil:
        for i in range(pieces):
            bounds[min(<size_t>group[i], last)] += 1
            poll_at(i)
        for i in range(last):
            bounds[i + 1] += bounds[i]
        for i in reversed(range(pieces)):
            own = min(<size_t>group[i], last)
            bounds[own] = max(bounds[own] - 1, 0)  # the caller's array may have changed meanwhile
            order[bounds[own]] = <int32_t>i
            poll_at(i)
