"""Starts a partition on the top level of its pyramid, and hands it down a level at a time."""

from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport append, zeros
from gridfast._regions.engine.coarsening cimport drop_top
from gridfast._regions.engine.graph cimport Graph, cells_of, is_inside, weight_of
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.moves cimport list_node
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport LISTED, Partition, Region
from gridfast._regions.engine.topology cimport FACES, JUNCTION, Topology


cdef enum:
    CHUNK = 4096  # cells, whose labels stay in the cache from one face to the next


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
    cdef uint8_t* flags = <uint8_t*>zeros(grid.cells, 1)
    cdef Py_ssize_t chunk, first, stop, cell
    cdef int face
    switch_to_top(state, scratch, flags)
    for chunk in range((grid.cells + CHUNK - 1) // CHUNK):
        first, stop = chunk * CHUNK, min((chunk + 1) * CHUNK, grid.cells)
        for face in range(grid.first_axis, FACES - grid.first_axis):
            flag_changes(
                flags, grid.links, state.label, max(first, <Py_ssize_t>-grid.step[face]),
                min(stop, grid.cells - grid.step[face]), grid.step[face], 1 << face,
            )
        for cell in range(first, stop):
            if grid.links[cell] & JUNCTION:
                flags[cell] = 0
                list_node(state, <int32_t>cell)
            elif flags[cell]:
                flags[cell] = LISTED
                append(&state.region[state.label[cell]].boundary, <int32_t>cell)
        count_work(scratch, CHUNK // 8)
    return check_invariants(state, scratch, "list_boundaries")


cdef inline void flag_changes(
    uint8_t* flags, const uint8_t* links, const int32_t* label, Py_ssize_t first, Py_ssize_t stop,
    Py_ssize_t step, uint8_t bit,
) noexcept nogil:
    cdef Py_ssize_t cell
    for cell in range(first, stop):
        flags[cell] |= links[cell] & bit & -<uint8_t>(label[cell] != label[cell + step])


cdef inline int descend(Partition* state, Scratch* scratch) except -1 nogil:
    """Hand the labels down one level. The caller renews the pins."""
    cdef Graph* fine = state.graph - 1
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
