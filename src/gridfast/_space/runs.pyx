"""Cells as runs along the last axis, in reading order, and the connected pieces that they make.

What is done to runs costs as much as their outline, where a flood would cost their area.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.string cimport memchr

from gridfast._core.common cimport CACHE_MISS, lowest_bit, poll_signals, spend
from gridfast._core.containers cimport unite
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES
from gridfast._space.lattice cimport WEST, Lattice, Position, cell_neighbours, position_of


cdef int find_inside_runs(const Lattice* lattice, const uint8_t* mask, Runs* runs) except -1 nogil:
    cdef Py_ssize_t cols = lattice.shape[2], line, start, stop
    cdef Position position
    for line in range(lattice.cells // cols):
        position = position_of(lattice, line * cols)
        start = find_byte(mask + line * cols, 1, 0, cols)
        while start < cols:
            stop = find_byte(mask + line * cols, 0, start, cols)
            append_run(runs, line * cols, position, start, stop, 1)
            start = find_byte(mask + line * cols, 1, stop, cols)
    return 0


cdef int find_label_runs(const Lattice* lattice, const int32_t* label, Runs* runs) except -1 nogil:
    """Those of every label but 0."""
    cdef Py_ssize_t cols = lattice.shape[2], line, start, stop, spent = 0
    cdef Position position
    for line in range(lattice.cells // cols):
        position, stop = position_of(lattice, line * cols), 0
        while stop < cols:
            start, stop = stop, end_of_run(label + line * cols, stop, cols)
            if label[line * cols + start]:
                append_run(runs, line * cols, position, start, stop, label[line * cols + start])
        spend(&spent, cols)
    return 0


cdef inline Py_ssize_t find_byte(
    const uint8_t* mask, int value, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(mask + start, value, stop - start)
    return stop if found == NULL else found - mask


cdef inline int append_run(
    Runs* runs, Py_ssize_t line_start, Position position, Py_ssize_t start, Py_ssize_t stop,
    int32_t label,
) except -1 nogil:
    reserve_runs(runs, runs.count + 1)
    cdef Run* run = &runs.item[runs.count]
    run.cell, run.length, run.label = <int32_t>(line_start + start), <int32_t>(stop - start), label
    run.start = position
    run.start.at[2] = <int32_t>start
    runs.count += 1
    return poll_signals() if runs.count & 0xFFFFF == 0 else 0


cdef Joined join_runs(const Lattice* lattice, const Runs* runs, int32_t* piece) except * nogil:
    """Unite the runs that touch and have one label. `piece` gets the first run of each one's."""
    cdef const Run* run = runs.item
    cdef Joined joined = Joined(runs.count, 0, 0)
    cdef Py_ssize_t at, spent = 0
    cdef int axis
    for at in range(runs.count):
        piece[at] = <int32_t>at
        joined.touching += run[at].length - 1
        if at and run[at - 1].cell + run[at - 1].length == run[at].cell:
            if lattice.links[run[at].cell] >> WEST & 1:
                touch(&joined, run, piece, at - 1, at, 1, lattice.face[AXES - 1])
    for axis in range(lattice.first_axis, AXES - 1):
        join_across(lattice, runs, axis, piece, &joined)
    for at in range(runs.count if lattice.junctions != NULL else 0):
        spend(&spent, CACHE_MISS * join_junctions(lattice, runs, at, piece, &joined))
    for at in range(runs.count):
        piece[at] = piece[piece[at]]
    return joined


cdef inline void touch(
    Joined* joined, const Run* run, int32_t* piece, Py_ssize_t a, Py_ssize_t b, int64_t edges,
    float length,
) noexcept nogil:
    joined.touching += edges
    if run[a].label != run[b].label:
        joined.cut += <double>length * edges
    else:
        joined.pieces -= unite(piece, a, b)


cdef int join_across(
    const Lattice* lattice, const Runs* runs, int axis, int32_t* piece, Joined* joined
) except -1 nogil:
    """Merge the list with itself, shifted by one step along an axis."""
    cdef const Run* run = runs.item
    cdef Py_ssize_t before = 0, at = 0, step = lattice.stride[axis], first, stop, own_stop
    while at < runs.count:
        own_stop = <Py_ssize_t>run[at].cell + run[at].length
        first = max(run[before].cell + step, <Py_ssize_t>run[at].cell)
        stop = min(run[before].cell + step + run[before].length, own_stop)
        if first < stop and lattice.links[first] >> axis & 1:
            touch(joined, run, piece, before, at, stop - first, lattice.face[axis])
        if stop < own_stop:
            before += 1
            continue
        at += 1
        if at & 0xFFFFF == 0:
            poll_signals()
    return 0


cdef Py_ssize_t join_junctions(
    const Lattice* lattice, const Runs* runs, Py_ssize_t at, int32_t* piece, Joined* joined
) noexcept nogil:
    """Follow a run's seams and bridges to earlier cells, and return how many edges it looked at."""
    cdef Py_ssize_t cell = runs.item[at].cell, stop = cell + runs.item[at].length
    cdef Py_ssize_t i, other, edges = 0
    cdef float length
    cdef Neighbours around
    cdef uint64_t bits
    cdef int face
    while cell < stop:
        bits = lattice.junctions[cell >> 6] >> (cell & 63)
        if not bits & 1:
            cell += lowest_bit(bits) if bits else 64 - (cell & 63)
            continue
        around = cell_neighbours(lattice, cell)
        for i in range(around.count):
            other, length = neighbour(around, i), around.edge[i].length
            for face in range(AXES):  # those through faces are counted already
                if other == cell + lattice.step[face] and lattice.links[cell] >> face & 1:
                    length -= lattice.face[face]
            if other < cell and length:
                other = run_holding(runs.item, at + 1, other)
                if other >= 0:
                    touch(joined, runs.item, piece, other, at, 1, length)
        cell, edges = cell + 1, edges + around.count
    return edges


cdef inline Py_ssize_t run_holding(
    const Run* run, Py_ssize_t count, Py_ssize_t cell
) noexcept nogil:
    """-1 if none does."""
    cdef Py_ssize_t low = 0, half
    while count > 1:
        half = count // 2
        low += half if run[low + half].cell <= cell else 0
        count -= half
    return low if run[low].cell <= cell < run[low].cell + run[low].length else -1
