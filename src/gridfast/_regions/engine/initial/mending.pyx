"""Takes over labels from anywhere, and leaves each region in one piece."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport hold, rewind, take, take_unset
from gridfast._core.containers cimport unite
from gridfast._regions.engine.graph.hierarchy cimport list_boundaries, weigh_regions
from gridfast._regions.engine.graph.level cimport Level, neighbours, weight_of_run
from gridfast._regions.engine.initial.flooding cimport flood
from gridfast._regions.engine.state cimport FREE, Region, State, count_work
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.runs cimport Run, Runs, find_label_runs, join_runs, reserve_runs


cdef int mend(State* state) except -1 nogil:
    """A region that must be connected keeps the piece with its seed, or else its heaviest.

    Its other cells, and those with no label, go to the nearest region that can reach them.
    """
    cdef Py_ssize_t held = state.arena.count
    cdef Runs* runs = <Runs*>take(&state.arena, 1, sizeof(Runs))
    hold(&state.arena, &runs.item)
    cdef bint has_gaps = False
    if state.is_connected:
        has_gaps = keep_best_pieces(state, runs, find_pieces(state, runs)) < state.cells
    rewind(&state.arena, held)
    if state.loads > 1 or not state.is_connected:
        weigh_regions(state)
        has_gaps = state.region[FREE].cells > 0
    if has_gaps:
        flood(state, NULL, False)
    return list_boundaries(state)


cdef int32_t* find_pieces(State* state, Runs* runs) except NULL nogil:
    """For each run, the first of its piece. In a graph, each node is a run."""
    cdef const Level* level = state.level
    cdef Neighbours around
    cdef Py_ssize_t node, other, i
    cdef int32_t* piece
    if level.lattice != NULL:
        find_label_runs(level.lattice, level.label, runs)
        piece = <int32_t*>take_unset(&state.arena, runs.count, sizeof(int32_t))
        join_runs(level.lattice, runs, piece)
        return piece
    reserve_runs(runs, level.count)
    piece, runs.count = <int32_t*>take(&state.arena, level.count, sizeof(int32_t)), level.count
    for node in range(level.count):
        runs.item[node].cell = piece[node] = <int32_t>node
        runs.item[node].length, runs.item[node].label = 1, level.label[node]
        around = neighbours(level, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if other < node and level.label[other] == level.label[node]:
                unite(piece, node, other)
        count_work(state.scratch, 1)
    for node in range(level.count):
        piece[node] = piece[piece[node]]
    return piece


cdef int64_t keep_best_pieces(State* state, const Runs* runs, const int32_t* piece) except -1 nogil:
    """Free the others, weigh the regions, and return how many cells they have."""
    cdef int64_t* weight = <int64_t*>take(&state.arena, runs.count, sizeof(int64_t))
    cdef int32_t* kept = <int32_t*>take(&state.arena, state.count, sizeof(int32_t))
    cdef int64_t cells = 0
    cdef Py_ssize_t at, cell
    cdef const Run* run
    cdef Region* region
    for at in range(runs.count):
        weight[piece[at]] += weight_of_run(state.level, runs.item[at].cell, runs.item[at].length)
        count_work(state.scratch, 1 + runs.item[at].length // 32)
    for at in range(state.count):
        state.region[at].load.amount, state.region[at].cells, kept[at] = 0, 0, -1
    for at in range(runs.count):
        run = &runs.item[at]
        if state.seed != NULL:
            if 0 <= state.seed[run.label] - run.cell < run.length:
                kept[run.label] = piece[at]
        elif kept[run.label] < 0 or weight[piece[at]] > weight[kept[run.label]]:
            kept[run.label] = piece[at]
    for at in range(runs.count):
        run, region = &runs.item[at], &state.region[runs.item[at].label]
        if piece[at] == kept[run.label] and run.label != FREE:
            region.load.amount, region.cells = weight[piece[at]], region.cells + run.length
            cells += run.length
        else:
            for cell in range(run.cell, <Py_ssize_t>run.cell + run.length):
                state.level.label[cell] = FREE
    return cells
