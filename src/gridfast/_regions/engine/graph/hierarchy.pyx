"""Sets the regions up on the top level, and hands them down a level at a time."""

from libc.stdint cimport int32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from gridfast._core.arena cimport discard, release
from gridfast._core.common cimport allocate, lowest_bit, poll_signals, spend
from gridfast._core.containers cimport append, truncate, zeros
from gridfast._core.team cimport count_slices, run_slices
from gridfast._regions.engine.graph.level cimport Level, amount_of, cells_of, is_inside
from gridfast._regions.engine.graph.moves cimport list_node
from gridfast._regions.engine.state cimport UNSETTLED, Region, State, count_work, load_of
from gridfast._space.lattice cimport flag_rims, next_stretch


cdef int32_t top_node_of(const State* state, int32_t cell) noexcept nogil:
    cdef int level
    for level in range(state.top):
        cell = state.levels[level].label[cell]
    return cell


cdef void pin_seeds(State* state) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(1, state.count if state.seed != NULL else 0):
        state.region[index].pin = top_node_of(state, state.seed[index])


cdef void drop_top(State* state) noexcept nogil:
    discard(&state.level.bearing)
    release(&state.level.arena)
    memset(state.level, 0, sizeof(Level))
    state.top -= 1
    state.level -= 1


cdef int weigh_regions(State* state) except -1 nogil:
    """Take the loads from the labels."""
    cdef const Level* level = state.level
    cdef Region* region
    cdef Py_ssize_t at
    cdef int which
    for at in range(state.count):
        state.region[at].cells = 0
        for which in range(state.loads):
            load_of(&state.region[at], which).amount = 0
    for at in range(level.count):
        if is_inside(level, at):
            region = &state.region[level.label[at]]
            region.cells += cells_of(level, at)
            for which in range(state.loads):
                load_of(region, which).amount += amount_of(level, at, which)
    return count_work(state.scratch, level.count // 8)


cdef int empty_boundaries(State* state) except -1 nogil:
    cdef Py_ssize_t index
    discard(&state.flags)
    state.flags = <uint8_t*>zeros(state.level.count + 8, 1)
    state.scratch.journal.count = 0
    for index in range(state.count):
        truncate(&state.region[index].boundary, 0)
        state.region[index].changed = True
    pin_seeds(state)
    return 0


cdef int list_boundaries(State* state) except -1 nogil:
    """List every boundary afresh, after labels were written without moves."""
    cdef Py_ssize_t count = state.level.count, word, node
    cdef uint64_t flags
    empty_boundaries(state)
    if state.level.lattice == NULL:
        for node in range(state.level.first, count):
            list_node(state, <int32_t>node)
            count_work(state.scratch, 1)
        return 0
    run_slices(state.workers, flag_boundaries, state, count, count_slices(state.workers, count))
    for word in range((count + 7) // 8):
        memcpy(&flags, state.flags + 8 * word, 8)
        while flags:
            node = 8 * word + lowest_bit(flags) // 8  # little-endian, as every platform is
            append(&state.region[state.level.label[node]].boundary, <int32_t>node)
            flags &= flags - 1
        if word & 0xFFFF == 0xFFFF:
            poll_signals()
    return count_work(state.scratch, count // 8)


cdef int flag_boundaries(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef State* state = <State*>job
    return flag_rims(state.level.lattice, state.level.label, state.flags, first, stop)


cdef int descend(State* state) except -1 nogil:
    cdef const Level* coarse = state.level
    cdef Level* fine = state.level - 1
    cdef Py_ssize_t count = fine.count, node
    if coarse.bearing != NULL:
        fine.bearing = <int32_t*>allocate(count * sizeof(int32_t))
        for node in range(count):
            fine.bearing[node] = coarse.bearing[fine.label[node]]
    for node in range(state.count):
        state.region[node].unsettled = UNSETTLED
    if fine.lattice != NULL:
        run_slices(state.workers, label_cells, fine, count, count_slices(state.workers, count))
        drop_top(state)
        return list_boundaries(state)
    # Only the children of a boundary node can be on a boundary.
    truncate(&state.scratch.queue, 0)
    for node in range(count):
        if state.flags[fine.label[node]]:
            append(&state.scratch.queue, <int32_t>node)
        fine.label[node] = coarse.label[fine.label[node]]
    drop_top(state)
    empty_boundaries(state)
    for node in range(state.scratch.queue.count):
        list_node(state, state.scratch.queue.item[node])
    return count_work(state.scratch, count // 8)


cdef int label_cells(void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn) except -1 nogil:
    cdef const Level* fine = <const Level*>job
    cdef const int32_t* coarse_label = fine[1].label
    cdef int32_t* label = fine.label
    cdef Py_ssize_t end, cell, spent = 0
    while first < stop:
        end = next_stretch(fine.lattice, &first, stop)
        for cell in range(first, end):
            label[cell] = coarse_label[label[cell]]
        spend(&spent, end - first)
        first = end
    return 0
