"""Starts a partition on the top level of its pyramid, and hands it down a level at a time."""

from libc.stdint cimport int32_t, uint64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from gridfast._core.common cimport lowest_bit, poll_signals, spend
from gridfast._core.containers cimport append, zeros
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.moving.moves cimport list_node
from gridfast._regions.engine.pyramid.coarsening cimport drop_top
from gridfast._regions.engine.pyramid.graph cimport Graph, cells_of, is_grid, is_inside, weight_of
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport FACES, JUNCTION, Topology, next_stretch
from gridfast._regions.engine.state cimport LISTED, Partition, Region, is_on_boundary
from gridfast._regions.engine.team cimport Team, count_slices, run_slices


cdef inline void switch_to_top(Partition* state, Scratch* scratch, uint8_t* flags) noexcept nogil:
    cdef Py_ssize_t i
    state.graph = &state.pyramid.level[state.pyramid.top]
    state.label = state.graph.label
    free(state.flags)
    state.flags = flags
    scratch.journal.count = 0
    for i in range(state.count):
        state.region[i].boundary.count = 0
        state.region[i].changed = True
        state.region[i].pin = -1


cdef inline int start_at_top(Partition* state, Scratch* scratch) except -1 nogil:
    """Take the loads and boundaries from the top level's labels. No region has a pin yet."""
    cdef Graph* graph = &state.pyramid.level[state.pyramid.top]
    cdef Region* region
    cdef Py_ssize_t i
    switch_to_top(state, scratch, <uint8_t*>zeros(graph.count, 1))
    for i in range(state.count):
        state.region[i].load = state.region[i].cells = 0
    for i in range(graph.count):
        if is_inside(graph, i):
            region = &state.region[graph.label[i]]
            region.load += weight_of(graph, i)
            region.cells += cells_of(graph, i)
            list_node(state, <int32_t>i)
        count_work(scratch, 1)
    return check_invariants(state, scratch, "start_at_top")


cdef inline int list_boundaries(Partition* state, Scratch* scratch) except -1 nogil:
    """List every boundary on the grid afresh, after labels were written without moves."""
    cdef const Topology* grid = state.graph.grid
    cdef Py_ssize_t word, cell
    cdef uint64_t flags
    switch_to_top(state, scratch, <uint8_t*>zeros(grid.cells + 8, 1))
    run_slices(&grid.team, flag_boundaries, state, grid.cells, count_slices(&grid.team, grid.cells))
    for word in range((grid.cells + 7) // 8):
        memcpy(&flags, state.flags + 8 * word, 8)
        while flags:
            cell = 8 * word + lowest_bit(flags) // 8  # little-endian, as every platform is
            append(&state.region[state.label[cell]].boundary, <int32_t>cell)
            flags &= flags - 1
        if word & 0xFFFF == 0xFFFF:
            poll_signals()
    count_work(scratch, grid.cells // 8)
    return check_invariants(state, scratch, "list_boundaries")


cdef inline int flag_boundaries(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Partition* state = <Partition*>job
    cdef const Topology* grid = state.graph.grid
    cdef uint8_t* flags = state.flags
    cdef Py_ssize_t end, cell, spent = 0
    cdef int face
    while first < stop:
        end = next_stretch(grid, &first, stop)
        for face in range(grid.first_axis, FACES - grid.first_axis):
            flag_changes(
                flags, grid.links, state.label, max(first, <Py_ssize_t>-grid.step[face]),
                min(end, grid.cells - grid.step[face]), grid.step[face], 1 << face,
            )
        for cell in range(first, end):
            flags[cell] = LISTED if flags[cell] else 0
        for cell in range(first, end if grid.junctions != NULL else 0):
            if grid.links[cell] & JUNCTION and is_on_boundary(state, <int32_t>cell):
                flags[cell] = LISTED
        spend(&spent, end - first)
        first = end
    return 0


cdef inline void flag_changes(
    uint8_t* flags, const uint8_t* links, const int32_t* label, Py_ssize_t first, Py_ssize_t stop,
    Py_ssize_t step, uint8_t bit,
) noexcept nogil:
    cdef Py_ssize_t cell
    for cell in range(first, stop):
        flags[cell] |= links[cell] & bit & -<uint8_t>(label[cell] != label[cell + step])


cdef inline int label_cells(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef const Graph* fine = <const Graph*>job
    cdef const int32_t* coarse_label = fine[1].label
    cdef int32_t* label = fine.label
    cdef Py_ssize_t end, cell, spent = 0
    while first < stop:
        end = next_stretch(fine.grid, &first, stop)
        for cell in range(first, end):
            label[cell] = coarse_label[label[cell]]
        spend(&spent, end - first)
        first = end
    return 0


cdef inline int descend(Partition* state, Scratch* scratch) except -1 nogil:
    """Hand the labels down one level. The caller renews the pins."""
    cdef Graph* fine = state.graph - 1
    cdef const Team* team = &fine.grid.team
    if is_grid(fine):
        run_slices(team, label_cells, fine, fine.count, count_slices(team, fine.count))
        drop_top(&state.pyramid)
        state.graph = fine
        return list_boundaries(state, scratch)
    cdef const int32_t* coarse_label = state.label
    cdef int32_t* label = fine.label
    cdef uint8_t* flags = <uint8_t*>zeros(fine.count, 1)
    cdef const uint8_t* coarse_flags = state.flags
    cdef Py_ssize_t node, count = fine.count
    for node in range(count):
        flags[node] = coarse_flags[label[node]]
        label[node] = coarse_label[label[node]]
    drop_top(&state.pyramid)
    switch_to_top(state, scratch, flags)
    # Only the children of a boundary node can be on a boundary.
    for node in range(count):
        if flags[node]:
            list_node(state, <int32_t>node)
    count_work(scratch, count // 8)
    return check_invariants(state, scratch, "descend")
