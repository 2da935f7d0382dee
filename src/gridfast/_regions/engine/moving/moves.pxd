"""Moving nodes between regions, taking moves back, and keeping the boundary lists up to date."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport append
from gridfast._regions.engine.pyramid.graph cimport cells_of, neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport LISTED, Partition, Region, is_on_boundary


cdef inline void relabel(Partition* state, int32_t node, int32_t to) noexcept nogil:
    cdef Region* giver = &state.region[state.label[node]]
    cdef int64_t weight = weight_of(state.graph, node), cells = cells_of(state.graph, node)
    giver.load -= weight
    giver.cells -= cells
    state.region[to].load += weight
    state.region[to].cells += cells
    giver.changed = state.region[to].changed = True
    state.label[node] = to


cdef inline int move(Partition* state, Scratch* scratch, int32_t node, int32_t to) except -1 nogil:
    """Move a node so that it can be undone. The boundary lists lag until `list_moved`."""
    append(&scratch.journal, node)
    append(&scratch.journal, state.label[node])
    relabel(state, node, to)
    return 0


cdef inline int list_node(Partition* state, int32_t node) except -1 nogil:
    """Put a node in its region's boundary list, if it belongs there."""
    if is_on_boundary(state, node):
        state.flags[node] |= LISTED
        return append(&state.region[state.label[node]].boundary, node)
    state.flags[node] &= ~LISTED
    return 0


cdef inline int list_moved(Partition* state, Scratch* scratch, Py_ssize_t since) except -1 nogil:
    """Bring the boundary lists up to date with the journal from `since` on."""
    cdef Neighbours around
    cdef Py_ssize_t at, i
    cdef int32_t node, other
    for at in range(since, scratch.journal.count, 2):
        node = scratch.journal.item[at]
        list_node(state, node)
        around = neighbours(state.graph, node)
        for i in range(around.count):
            other = neighbour(around, i)
            state.region[state.label[other]].changed = True
            if state.label[other] != state.label[node] and not state.flags[other] & LISTED:
                list_node(state, other)
    return 0


cdef inline int undo(
    Partition* state, Scratch* scratch, Py_ssize_t since, bint listed
) except -1 nogil:
    """Take back the moves from `since` on. `listed` says that the boundary lists know of them."""
    cdef Py_ssize_t at
    for at in range(scratch.journal.count - 2, since - 1, -2):
        relabel(state, scratch.journal.item[at], scratch.journal.item[at + 1])
    if listed:
        list_moved(state, scratch, since)
    scratch.journal.count = since
    return 0
