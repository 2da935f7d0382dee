from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.containers cimport enlarged
from gridfast._space.lattice cimport Lattice, Position


cdef struct Run:
    int32_t cell, length
    Position start  # below 0 where a group lies across a seam
    int32_t label


cdef struct Runs:
    Run* item
    Py_ssize_t count, room


cdef struct Joined:
    Py_ssize_t pieces
    int64_t touching  # pairs of adjacent cells
    double cut  # the length of those with different labels


cdef int find_inside_runs(const Lattice* lattice, const uint8_t* mask, Runs* runs) except -1 nogil
cdef int find_label_runs(const Lattice* lattice, const int32_t* label, Runs* runs) except -1 nogil
cdef Joined join_runs(const Lattice* lattice, const Runs* runs, int32_t* piece) except * nogil


cdef inline int reserve_runs(Runs* runs, Py_ssize_t count) except -1 nogil:
    runs.item = <Run*>enlarged(runs.item, &runs.room, count, sizeof(Run))
    return 0


cdef inline Py_ssize_t end_of_run(
    const int32_t* label, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef int32_t own = label[start], differs
    cdef Py_ssize_t i
    start += 1
    # Sixteen at a time, which compilers vectorise.
    while start + 16 <= stop and label[start] == own:
        differs = 0
        for i in range(16):
            differs |= label[start + i] ^ own
        if differs:
            break
        start += 16
    while start < stop and label[start] == own:
        start += 1
    return start
