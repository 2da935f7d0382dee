"""Moving nodes between regions, taking moves back, and keeping the boundary lists up to date."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.common cimport prefetch, prefetch_at
from gridfast._core.containers cimport append, enlarged
from gridfast._regions.engine.graph.level cimport (
    MAIN, Level, amount_of, cells_of, is_on_boundary, neighbours, weight_of
)
from gridfast._regions.engine.state cimport LISTED, Journal, Move, Region, Scratch, State
from gridfast._space.edges cimport Neighbours, neighbour


cdef enum:
    AHEAD = 12  # cells of a boundary, whose waits for memory then overlap


cdef inline void prefetch_cell(const State* state, Py_ssize_t cell) noexcept nogil:
    """A border that runs down a lattice has each cell in other cache lines than the last."""
    cdef const Level* level = state.level
    prefetch(state.flags + cell)
    prefetch(level.lattice.links + cell)
    prefetch(level.label + cell)
    prefetch_at(level.label + cell, 4 * level.lattice.stride[1])
    prefetch_at(level.label + cell, -4 * level.lattice.stride[1])
    prefetch_at(level.weight[MAIN], 8 * cell)


cdef inline void relabel(State* state, int32_t node, int32_t to) noexcept nogil:
    cdef Level* level = state.level
    cdef Region* giver = &state.region[level.label[node]]
    cdef Region* taker = &state.region[to]
    cdef int64_t weight = weight_of(level, node), cells = cells_of(level, node)
    cdef int which
    giver.load.amount -= weight
    giver.cells -= cells
    taker.load.amount += weight
    taker.cells += cells
    level.label[node] = to
    for which in range(1, state.loads):
        weight = amount_of(level, node, which)
        giver.further[which - 1].amount -= weight
        taker.further[which - 1].amount += weight


cdef inline int move(State* state, Scratch* scratch, int32_t node, int32_t to) except -1 nogil:
    """Move a node so that it can be undone. The boundary lists lag until `list_moved`."""
    cdef Journal* journal = &scratch.journal
    cdef const int32_t* bearing = state.level.bearing
    journal.item = <Move*>enlarged(journal.item, &journal.room, journal.count + 1, sizeof(Move))
    journal.item[journal.count] = Move(
        node, state.level.label[node], 0 if bearing == NULL else bearing[node]
    )
    journal.count += 1
    relabel(state, node, to)
    return 0


cdef inline void undo(State* state, Scratch* scratch, Py_ssize_t since) noexcept nogil:
    """Take back the moves from `since` on, and leave them in the journal."""
    cdef Py_ssize_t at
    cdef Move past
    for at in range(scratch.journal.count - 1, since - 1, -1):
        past = scratch.journal.item[at]
        relabel(state, past.node, past.label)
        if state.level.bearing != NULL:
            state.level.bearing[past.node] = past.bearing


cdef inline int list_node(State* state, int32_t node) except -1 nogil:
    """Put a node in its region's boundary list, if it belongs there."""
    if is_on_boundary(state.level, node):
        state.flags[node] |= LISTED
        return append(&state.region[state.level.label[node]].boundary, node)
    state.flags[node] &= ~LISTED
    return 0


cdef inline int list_moved(State* state, Scratch* scratch, Py_ssize_t since) except -1 nogil:
    """Bring the boundary lists up to date with the journal from `since` on."""
    cdef const int32_t* label = state.level.label
    cdef Neighbours around
    cdef Py_ssize_t at, i
    cdef int32_t node, other
    cdef bint is_listed
    for at in range(since, scratch.journal.count):
        node = scratch.journal.item[at].node
        state.region[label[node]].changed = True
        state.region[scratch.journal.item[at].label].changed = True
        around, is_listed = neighbours(state.level, node), False
        for i in range(around.count):
            other = neighbour(around, i)
            if label[other] == label[node]:
                continue
            state.region[label[other]].changed = is_listed = True
            if not state.flags[other] & LISTED:
                state.flags[other] = LISTED
                append(&state.region[label[other]].boundary, other)
        # Never cleared on the way, or another slice's thread might list it in this one's region.
        state.flags[node] = LISTED if is_listed else 0
        if is_listed:
            append(&state.region[label[node]].boundary, node)
    return 0
