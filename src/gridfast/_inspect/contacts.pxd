"""Which regions touch, and through which cells."""

from libc.stdint cimport int32_t, uint64_t

from gridfast._core.common cimport lowest_bit
from gridfast._inspect.faces cimport (
    Faces, Labels, all_faces, between_labelled, between_unlike, next_faces, poll_at
)
from gridfast._inspect.records cimport Record, Records, put, reserve, sort_by


cdef enum:
    FIRST_MERGE = 1 << 16  # records


cdef enum Wanted:
    LENGTHS  # (lower label, higher label, 1) for each face of the boundary
    CELLS  # (label, the label across, cell) for the cell on each side of it


cdef inline bint same_pair(const Record* one, const Record* other) noexcept nogil:
    return (one.field[0] == other.field[0]) & (one.field[1] == other.field[1])


cdef inline void note_contact(
    Records* found, Wanted wanted, const int32_t* labels, Py_ssize_t one, Py_ssize_t other
) noexcept nogil:
    cdef int32_t a = labels[one], b = labels[other]
    if wanted == LENGTHS:
        put(found, min(a, b), max(a, b), 1)
    else:
        put(found, a, b, <int32_t>one)
        put(found, b, a, <int32_t>other)


cdef inline int merge_lengths(Records* found) except -1 nogil:
    """Sort by pair, and add up the lengths of each for as long as they fit in a record."""
    cdef Py_ssize_t i, last = 0
    cdef Record* item
    sort_by(found, 1)
    sort_by(found, 0)
    item = found.item
    for i in range(1, found.count):
        if same_pair(item + i, item + last) and item[last].field[2] <= ~item[i].field[2]:
            item[last].field[2] += item[i].field[2]
        else:
            last += 1
            item[last] = item[i]
    found.count = min(found.count, last + 1)
    return 0


cdef inline int list_contacts(const Labels* labels, Wanted wanted, Records* found) except -1 nogil:
    cdef Faces faces = all_faces(along_rows=True)
    cdef Py_ssize_t cell, other, bridge, merge_at = FIRST_MERGE
    cdef uint64_t boundary
    while next_faces(&faces, labels):
        boundary = between_labelled(&faces, labels)
        if boundary:
            boundary &= between_unlike(&faces, labels)
        reserve(found, 128)
        while boundary:
            cell = faces.first + lowest_bit(boundary)
            boundary &= boundary - 1
            note_contact(found, wanted, labels.cell, cell - faces.offset, cell)
        if wanted == LENGTHS and found.count > merge_at:  # so that memory follows the pairs
            merge_lengths(found)
            merge_at = max(merge_at, 4 * found.count)
    reserve(found, 2 * labels.bridges)
    for bridge in range(labels.bridges):
        poll_at(bridge)
        cell, other = labels.bridge_ends[2 * bridge], labels.bridge_ends[2 * bridge + 1]
        if labels.cell[cell] != labels.cell[other]:
            note_contact(found, wanted, labels.cell, cell, other)
    return 0
