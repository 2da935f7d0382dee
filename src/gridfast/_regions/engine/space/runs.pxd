"""A group of cells as runs along the last axis, in reading order.

What is done to runs costs as much as the group's outline, where a flood would cost its area.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from gridfast._core.common cimport lowest_bit, poll_signals
from gridfast._core.containers cimport enlarged
from gridfast._regions.engine.pyramid.graph cimport Graph
from gridfast._regions.engine.space.components cimport unite
from gridfast._regions.engine.space.topology cimport (
    AXES, WEST, Neighbours, Point, Topology, cell_neighbours, neighbour
)
from gridfast._regions.engine.state cimport Partition


cdef struct Run:
    int32_t cell, length
    Point corner  # of its first cell; below 0 where the group lies across a seam
    int32_t side  # of a cut


cdef struct RunList:
    Run* item
    Py_ssize_t count, room


cdef struct Sides:
    # What a cut makes of a group.
    int64_t length
    int64_t inner  # pairs of adjacent cells in the group, on whichever sides
    int32_t components[2]


cdef inline int reserve_runs(RunList* runs, Py_ssize_t count) except -1 nogil:
    runs.item = <Run*>enlarged(runs.item, &runs.room, count, sizeof(Run))
    return 0


cdef inline void add_run(
    RunList* runs, const Run* whole, int32_t start, int32_t stop, int32_t side
) noexcept nogil:
    """Add some cells of a run to a list that has room, joined to the last if they continue it."""
    cdef Run* run = runs.item + runs.count
    if start == stop:
        return
    if runs.count and (run - 1).side == side and continues(run - 1, whole, start):
        (run - 1).length += stop - start
        return
    run[0] = whole[0]
    run.cell, run.length, run.side = whole.cell + start, stop - start, side
    run.corner.at[2] += start
    runs.count += 1


cdef inline bint continues(const Run* before, const Run* run, int32_t start) noexcept nogil:
    return (
        before.cell + before.length == run.cell + start
        and before.corner.at[2] + before.length == run.corner.at[2] + start
        and before.corner.at[1] == run.corner.at[1] and before.corner.at[0] == run.corner.at[0]
    )


cdef inline int find_runs(Partition* state, RunList* runs, bint weighs) except -1 nogil:
    """List the runs of each group that has several parts, under its label.

    If it `weighs`, the other regions get their loads.
    """
    cdef const Topology* grid = state.graph.grid
    cdef const int32_t* label = state.label
    cdef Py_ssize_t cols = grid.shape[2], layer, row, col, stop, first = 0
    cdef RunList* own
    cdef Run run
    run.side = 0
    for layer in range(grid.shape[0]):
        for row in range(grid.shape[1]):
            col = 0
            while col < cols:
                stop = end_of_run(label + first, col, cols)
                if state.region[label[first + col]].parts > 1:
                    own = &runs[label[first + col]]
                    reserve_runs(own, own.count + 1)
                    run.cell, run.length = <int32_t>(first + col), <int32_t>(stop - col)
                    run.corner.at[0], run.corner.at[1] = <int32_t>layer, <int32_t>row
                    run.corner.at[2] = <int32_t>col
                    own.item[own.count] = run
                    own.count += 1
                elif weighs and label[first + col]:
                    state.region[label[first + col]].cells += stop - col
                    state.region[label[first + col]].load += weight_of_cells(
                        state.graph, first + col, stop - col
                    )
                col = stop
            first += cols
            if first >> 22 != (first - cols) >> 22:
                poll_signals()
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


cdef inline int64_t weight_of_cells(
    const Graph* graph, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t cell
    if graph.weight == NULL:
        return count
    for cell in range(first, first + count):
        total += graph.weight[cell]
    return total


cdef inline Sides join_sides(
    const Topology* grid, const RunList* runs, int32_t* parent
) noexcept nogil:
    """Unite the runs that touch on the same side of a cut."""
    cdef const Run* run = runs.item
    cdef Py_ssize_t at, before, first, overlap, shift
    cdef int axis
    cdef Sides sides
    memset(&sides, 0, sizeof(Sides))
    for at in range(runs.count):
        parent[at] = <int32_t>at
        sides.components[run[at].side] += 1
        sides.inner += run[at].length - 1
        if at and run[at - 1].cell + run[at - 1].length == run[at].cell and (
            grid.links[run[at].cell] >> WEST & 1
        ):
            touch(&sides, run, parent, at - 1, at, 1)
    for axis in range(grid.first_axis, AXES - 1):
        before, at, shift = 0, 0, grid.stride[axis]
        while at < runs.count:
            first = max(run[before].cell + shift, <Py_ssize_t>run[at].cell)
            overlap = min(
                run[before].cell + shift + run[before].length,
                <Py_ssize_t>run[at].cell + run[at].length,
            ) - first
            if overlap > 0 and grid.links[first] >> axis & 1:
                touch(&sides, run, parent, before, at, overlap)
            if first + overlap == run[at].cell + run[at].length:
                at += 1
            else:
                before += 1
    if grid.junctions != NULL:
        for at in range(runs.count):
            touch_by_junctions(grid, runs, at, parent, &sides)
    return sides


cdef inline void touch(
    Sides* sides, const Run* run, int32_t* parent, Py_ssize_t a, Py_ssize_t b, int64_t length
) noexcept nogil:
    sides.inner += length
    if run[a].side != run[b].side:
        sides.length += length
    else:
        sides.components[run[a].side] -= unite(parent, a, b)


cdef inline void touch_by_junctions(
    const Topology* grid, const RunList* runs, Py_ssize_t at, int32_t* parent, Sides* sides
) noexcept nogil:
    cdef Py_ssize_t cell = runs.item[at].cell, stop = cell + runs.item[at].length, i, other, length
    cdef Neighbours around
    cdef uint64_t bits
    cdef int face
    while cell < stop:
        bits = grid.junctions[cell >> 6] >> (cell & 63)
        if not bits & 1:
            cell += lowest_bit(bits) if bits else 64 - (cell & 63)
            continue
        around = cell_neighbours(grid, <int32_t>cell)
        for i in range(around.count):
            other, length = neighbour(around, i), around.edge[i].length
            for face in range(AXES):  # those through faces are counted already
                length -= (other == cell + grid.step[face]) & (grid.links[cell] >> face)
            if other < cell and length:
                other = run_holding(runs.item, at + 1, other)
                if other >= 0:
                    touch(sides, runs.item, parent, other, at, length)
        cell += 1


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
