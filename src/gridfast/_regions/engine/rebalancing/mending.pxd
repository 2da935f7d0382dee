"""Takes over labels from anywhere, and leaves each region in one piece.

It goes by runs of equal labels, so each cell costs only one comparison and one sum.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from gridfast._core.common cimport lowest_bit, poll_signals, spend
from gridfast._core.containers cimport List, append, enlarged, zeros
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.levels cimport switch_to_top
from gridfast._regions.engine.pyramid.graph cimport Graph
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.components cimport LineRuns, close_line_runs, run_with, unite
from gridfast._regions.engine.space.runs cimport end_of_run, weight_of_cells
from gridfast._regions.engine.space.topology cimport (
    Neighbours, Topology, cell_neighbours, neighbour
)
from gridfast._regions.engine.state cimport FREE, LISTED, Partition


cdef enum:
    CHUNK = 4096  # cells, whose labels stay in the cache from one pass to the next


cdef struct Survey:
    LineRuns runs  # `parent` ends as the first run of each run's piece
    int64_t* weight  # of the piece that each run starts
    Py_ssize_t weight_room
    Py_ssize_t pieces, cells


cdef inline void close_survey(Survey* survey) noexcept nogil:
    close_line_runs(&survey.runs)
    free(survey.weight)


cdef inline int adopt(
    const int32_t* given, uint8_t* inside, bint narrows, int32_t* label, Py_ssize_t cells,
    uint8_t* present, int32_t* extremes,
) except -1 nogil:
    """Copy the labels of the inside cells. If `narrows`, a cell with none is no longer inside.

    `present` gets a flag for each label up to `cells`, and `extremes` the lowest and the highest.
    """
    cdef Py_ssize_t chunk, first, stop, cell, spent = 0
    cdef uint8_t stays = not narrows
    cdef int32_t own
    for chunk in range((cells + CHUNK - 1) // CHUNK):
        first, stop = chunk * CHUNK, min((chunk + 1) * CHUNK, cells)
        memcpy(label + first, given + first, (stop - first) * sizeof(int32_t))
        cell = first
        while cell < stop:
            own, cell = label[cell], end_of_run(label, cell, stop)
            extremes[0], extremes[1] = min(extremes[0], own), max(extremes[1], own)
            present[own if 0 < own <= cells else 0] = True
        for cell in range(first, stop):
            inside[cell] &= <uint8_t>(label[cell] > 0) | stays
            label[cell] = max(label[cell], 0) & -<int32_t>inside[cell]
        spend(&spent, CHUNK)
    return 0


cdef inline int mend(Partition* state, Scratch* scratch, Py_ssize_t inside) except -1 nogil:
    """Set up the grid level from its labels, of which `inside` cells should have one.

    A region keeps its heaviest piece. Its other cells, and those with no label, go to the nearest
    region that can reach them.
    """
    cdef Survey survey
    memset(&survey, 0, sizeof(Survey))
    try:
        take_survey(state, scratch, &survey)
        if free_fragments(state, &survey) or survey.cells < inside:
            give_out(state, scratch)
            take_survey(state, scratch, &survey)
    finally:
        close_survey(&survey)
    return check_invariants(state, scratch, "mend")


cdef inline int take_survey(Partition* state, Scratch* scratch, Survey* survey) except -1 nogil:
    """Find the pieces, and each region's load, cells and boundary."""
    cdef const Topology* grid = state.graph.grid
    cdef LineRuns* runs = &survey.runs
    cdef Py_ssize_t rows = grid.shape[1], line, run
    cdef int32_t root
    switch_to_top(state, scratch, <uint8_t*>zeros(grid.cells, 1))
    for run in range(state.count):
        state.region[run].load = state.region[run].cells = 0
    runs.start.count = runs.stop.count = runs.parent.count = runs.first.count = survey.cells = 0
    append(&runs.first, 0)
    for line in range(grid.shape[0] * rows):
        read_line(state, scratch, survey, line)
        if line % rows:
            compare_lines(state, runs, line - 1, line, grid.stride[1])
        if line >= rows:
            compare_lines(state, runs, line - rows, line, grid.stride[0])
    if grid.junctions != NULL:
        compare_junctions(state, scratch, runs)
    survey.pieces = 0
    for run in range(runs.parent.count):
        root = runs.parent.item[run] = runs.parent.item[runs.parent.item[run]]
        if root == run:
            survey.pieces += 1
        else:
            survey.weight[root] += survey.weight[run]
    return 0


cdef inline int read_line(
    Partition* state, Scratch* scratch, Survey* survey, Py_ssize_t line
) except -1 nogil:
    cdef const Graph* graph = state.graph
    cdef LineRuns* runs = &survey.runs
    cdef Py_ssize_t first = line * graph.grid.shape[2], end = first + graph.grid.shape[2]
    cdef Py_ssize_t start, stop = first, run
    cdef int64_t weight
    while stop < end:
        start, stop = stop, end_of_run(state.label, stop, end)
        count_work(scratch, 2 + (stop - start) // 32)
        if state.label[start] == FREE:
            continue
        weight, run = weight_of_cells(graph, start, stop - start), runs.start.count
        if start > first and state.label[start - 1] != FREE:
            list_cells(state, start - 1, start + 1)
        append(&runs.start, <int32_t>start)
        append(&runs.stop, <int32_t>stop)
        append(&runs.parent, <int32_t>run)
        survey.weight = <int64_t*>enlarged(
            survey.weight, &survey.weight_room, run + 1, sizeof(int64_t)
        )
        survey.weight[run] = weight
        survey.cells += stop - start
        state.region[state.label[start]].load += weight
        state.region[state.label[start]].cells += stop - start
    return append(&runs.first, <int32_t>runs.start.count)


cdef inline int list_cells(Partition* state, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    """List cells that are known to be on a boundary."""
    cdef Py_ssize_t cell
    for cell in range(start, stop):
        if not state.flags[cell]:
            state.flags[cell] = LISTED
            append(&state.region[state.label[cell]].boundary, <int32_t>cell)
    return 0


cdef inline int compare_lines(
    Partition* state, LineRuns* runs, Py_ssize_t earlier, Py_ssize_t later, Py_ssize_t step
) except -1 nogil:
    """Runs that lie side by side are either one piece, or meet at a boundary."""
    cdef Py_ssize_t a = runs.first.item[earlier], b = runs.first.item[later], low, high
    cdef const int32_t* start = runs.start.item
    cdef const int32_t* stop = runs.stop.item
    while a < runs.first.item[earlier + 1] and b < runs.first.item[later + 1]:
        low, high = max(start[a] + step, start[b]), min(stop[a] + step, stop[b])
        if low < high and state.label[start[a]] == state.label[start[b]]:
            unite(runs.parent.item, a, b)
        elif low < high:
            list_cells(state, low - step, high - step)
            list_cells(state, low, high)
        if stop[a] + step < stop[b]:
            a += 1
        else:
            b += 1
    return 0


cdef inline int compare_junctions(
    Partition* state, Scratch* scratch, LineRuns* runs
) except -1 nogil:
    cdef const Topology* grid = state.graph.grid
    cdef Py_ssize_t word, i
    cdef uint64_t bits
    cdef int32_t cell, other
    cdef Neighbours around
    for word in range(grid.cells // 64 + 1):
        bits = grid.junctions[word]
        while bits:
            cell = <int32_t>(64 * word + lowest_bit(bits))
            bits &= bits - 1
            around = cell_neighbours(grid, cell)
            for i in range(around.count):
                other = neighbour(around, i)
                if state.label[other] != state.label[cell]:
                    list_cells(state, cell, cell + 1)
                elif other < cell and state.label[cell] != FREE:
                    unite(
                        runs.parent.item, run_with(grid, runs, cell), run_with(grid, runs, other)
                    )
            count_work(scratch, around.count)
    return 0


cdef inline int free_fragments(Partition* state, Survey* survey) except -1 nogil:
    """Free all but the heaviest piece of each region. True if there were any others."""
    cdef const LineRuns* runs = &survey.runs
    cdef Py_ssize_t regions = 0, run, cell
    cdef int32_t own
    for run in range(state.count):
        regions += state.region[run].cells > 0
    if survey.pieces == regions:
        return False
    cdef int32_t* kept = <int32_t*>zeros(state.count, sizeof(int32_t))  # 1 more than the run
    for run in range(runs.parent.count):
        own = state.label[runs.start.item[run]]
        if runs.parent.item[run] == run and (
            not kept[own] or survey.weight[run] > survey.weight[kept[own] - 1]
        ):
            kept[own] = <int32_t>run + 1
    for run in range(runs.parent.count):
        if runs.parent.item[run] != kept[state.label[runs.start.item[run]]] - 1:
            for cell in range(runs.start.item[run], runs.stop.item[run]):
                state.label[cell] = FREE
    free(kept)
    return True


cdef inline int give_out(Partition* state, Scratch* scratch) except -1 nogil:
    """Spread the regions breadth-first over the free cells."""
    cdef const Topology* grid = state.graph.grid
    cdef int32_t* label = state.label
    cdef List* queue = &scratch.queue
    cdef Py_ssize_t cell, done = 0, i
    cdef Neighbours around
    queue.count = 0
    for cell in range(grid.cells):
        if label[cell] == FREE and grid.links[cell]:
            around = cell_neighbours(grid, <int32_t>cell)
            for i in range(around.count):
                if label[neighbour(around, i)] != FREE:
                    append(queue, neighbour(around, i))
        if cell & 0xFFFFF == 0xFFFFF:
            poll_signals()
    while done < queue.count:
        around = cell_neighbours(grid, queue.item[done])
        for i in range(around.count):
            if label[neighbour(around, i)] == FREE:
                label[neighbour(around, i)] = label[queue.item[done]]
                append(queue, neighbour(around, i))
        done += 1
        count_work(scratch, 1)
    return 0
