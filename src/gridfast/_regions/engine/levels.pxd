"""Starts a partition on the top level of its pyramid, and hands it down a level at a time."""

from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.coarsening cimport drop_top
from gridfast._regions.engine.graph cimport Graph, cells_of, is_inside, weight_of
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.moves cimport list_node
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport Partition, Region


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
