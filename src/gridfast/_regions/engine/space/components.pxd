"""The connected components of a space, by a union-find over the runs of each line."""

from libc.stdint cimport int32_t, uint64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr

from gridfast._core.common cimport lowest_bit, poll_signals
from gridfast._core.containers cimport List, append, find_root
from gridfast._regions.engine.space.topology cimport (
    Neighbours, Topology, cell_neighbours, neighbour
)


cdef struct LineRuns:
    List start, stop, parent
    List first  # each line's first run


cdef inline void close_line_runs(LineRuns* runs) noexcept nogil:
    free(runs.start.item)
    free(runs.stop.item)
    free(runs.parent.item)
    free(runs.first.item)


cdef inline bint unite(int32_t* parent, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """True if they were apart. The earlier root wins, so no parent comes after its child."""
    cdef int32_t first = find_root(parent, <int32_t>a), second = find_root(parent, <int32_t>b)
    parent[max(first, second)] = min(first, second)
    return first != second


cdef inline Py_ssize_t find_byte(
    const uint8_t* mask, int value, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(mask + start, value, stop - start)
    return stop if found == NULL else found - mask


cdef inline int32_t find_components(
    const Topology* grid, const uint8_t* mask, LineRuns* runs
) except -1 nogil:
    """Leave each run's component, from 1 in reading order, in `parent`, and return their number."""
    cdef Py_ssize_t rows = grid.shape[1], cols = grid.shape[2], line, start, stop, run
    cdef int32_t count = 0
    append(&runs.first, 0)
    for line in range(grid.shape[0] * rows):
        start = find_byte(mask, 1, line * cols, (line + 1) * cols)
        while start < (line + 1) * cols:
            stop = find_byte(mask, 0, start, (line + 1) * cols)
            append(&runs.start, <int32_t>start)
            append(&runs.stop, <int32_t>stop)
            append(&runs.parent, <int32_t>runs.parent.count)
            start = find_byte(mask, 1, stop, (line + 1) * cols)
            if runs.parent.count & 0xFFFFF == 0:
                poll_signals()
        append(&runs.first, <int32_t>runs.parent.count)
        if line % rows:
            join_lines(runs, line - 1, line, cols)
        if line >= rows:
            join_lines(runs, line - rows, line, grid.stride[0])
    if grid.junctions != NULL:
        join_junctions(grid, runs)
    for run in range(runs.parent.count):
        if runs.parent.item[run] == run:
            count += 1
            runs.parent.item[run] = count
        else:
            runs.parent.item[run] = runs.parent.item[runs.parent.item[run]]
    return count


cdef inline void join_lines(
    LineRuns* runs, Py_ssize_t earlier, Py_ssize_t later, Py_ssize_t step
) noexcept nogil:
    cdef Py_ssize_t a = runs.first.item[earlier], b = runs.first.item[later]
    cdef const int32_t* start = runs.start.item
    cdef const int32_t* stop = runs.stop.item
    while a < runs.first.item[earlier + 1] and b < runs.first.item[later + 1]:
        if start[a] + step < stop[b] and start[b] < stop[a] + step:
            unite(runs.parent.item, a, b)
        if stop[a] + step < stop[b]:
            a += 1
        else:
            b += 1


cdef inline Py_ssize_t run_with(
    const Topology* grid, const LineRuns* runs, int32_t cell
) noexcept nogil:
    cdef Py_ssize_t line = cell // <int32_t>grid.shape[2], middle
    cdef Py_ssize_t low = runs.first.item[line], high = runs.first.item[line + 1] - 1
    while low < high:
        middle = (low + high) // 2
        if runs.stop.item[middle] <= cell:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline int join_junctions(const Topology* grid, LineRuns* runs) except -1 nogil:
    cdef Py_ssize_t word, run, i
    cdef uint64_t bits
    cdef int32_t cell
    cdef Neighbours around
    for word in range(grid.cells // 64 + 1):
        bits = grid.junctions[word]
        while bits:
            cell = <int32_t>(64 * word + lowest_bit(bits))
            bits &= bits - 1
            run, around = run_with(grid, runs, cell), cell_neighbours(grid, cell)
            for i in range(around.count):
                if neighbour(around, i) < cell:
                    unite(runs.parent.item, run, run_with(grid, runs, neighbour(around, i)))
        if word & 0x3FFF == 0x3FFF:
            poll_signals()
    return 0


cdef inline void paint_components(
    const LineRuns* runs, int32_t* label, int32_t* sizes
) noexcept nogil:
    cdef Py_ssize_t run, cell
    cdef int32_t component
    for run in range(runs.parent.count):
        component = runs.parent.item[run]
        sizes[component] += runs.stop.item[run] - runs.start.item[run]
        for cell in range(runs.start.item[run], runs.stop.item[run]):
            label[cell] = component
