"""Which regions touch, and through which cells."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._core.common cimport lowest_bit
from gridfast._inspect.faces cimport (
    Faces, Labels, all_faces, between_labelled, between_unlike, next_faces, poll_at
)
from gridfast._inspect.records cimport Record, Records, put, reserve, sort_by


cdef enum:
    FIRST_MERGE = 1 << 16  # records
    FIRST_ROOM = 1 << 18  # spares most grids the copies of a growing list
    MOVES_PER_CELL = 4
    SPARE_MOVES = 1 << 14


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


cdef inline int sort_by_pair(Records* found) except -1 nogil:
    sort_by(found, 1)
    return sort_by(found, 0)


cdef inline int insertion_sort_cells(Records* found) except -1 nogil:
    """Sort the cells of each pair, or give up and return 0 once a radix sort would be quicker.

    Along the short boundaries of many compact regions, few cells are listed out of order.
    """
    cdef Record* item = found.item
    cdef Py_ssize_t i, at, moves = 0
    cdef uint32_t cell
    for i in range(1, found.count):
        poll_at(i)
        at, cell = i, item[i].field[2]
        while at and (item[at - 1].field[2] > cell) & same_pair(item + at - 1, item + i):
            item[at].field[2] = item[at - 1].field[2]
            at -= 1
        item[at].field[2] = cell
        moves += i - at
        if moves > MOVES_PER_CELL * i + SPARE_MOVES:
            return 0
    return 1


cdef inline int merge_lengths(Records* found) except -1 nogil:
    """Sort by pair, and add up the lengths of each for as long as they fit in a record."""
    cdef Py_ssize_t i, last = 0
    cdef Record* item
    sort_by_pair(found)
    item = found.item
    for i in range(1, found.count):
        poll_at(i)
        if same_pair(item + i, item + last) and item[last].field[2] <= ~item[i].field[2]:
            item[last].field[2] += item[i].field[2]
        else:
            last += 1
            item[last] = item[i]
    found.count = min(found.count, last + 1)
    return 0


cdef inline int list_contacts(
    const Labels* labels, Wanted wanted, int axis, Records* found
) except -1 nogil:
    """Through the bridges, and the faces across `axis`, or across all if that is negative."""
    cdef Faces faces = all_faces(along_rows=True)
    cdef Py_ssize_t cell, other, bridge, merge_at = FIRST_MERGE
    cdef uint64_t boundary
    reserve(found, min(labels.count // 4, FIRST_ROOM))
    while next_faces(&faces, labels):
        if 0 <= axis != faces.kind >> 1:
            continue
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


cdef inline Py_ssize_t group_cells(
    const Records* found, int64_t* keys, int64_t* bounds, int64_t* cells
) except -1 nogil:
    """List the cells of sorted records without repeats, pair by pair, and count the pairs."""
    cdef Py_ssize_t i, pairs = 0, count = 0
    cdef int64_t key, last_key = -1, last_cell = -1
    cdef const uint32_t* field
    for i in range(found.count):
        poll_at(i)
        field = found.item[i].field
        key = <int64_t>(<uint64_t>field[0] << 32 | field[1])
        keys[pairs], bounds[pairs], cells[count] = key, count, field[2]
        pairs += key != last_key
        count += (key != last_key) | (field[2] != last_cell)
        last_key, last_cell = key, field[2]
    bounds[pairs] = count
    return pairs
