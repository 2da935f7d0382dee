"""Claiming FREE nodes and giving them up, breadth-first. Boundary lists are left stale."""

from libc.stdint cimport int32_t, int64_t, uint32_t

from gridfast._core.common cimport spend
from gridfast._core.containers cimport List, append, truncate
from gridfast._regions.engine.graph.level cimport Level, is_inside, neighbours, weight_of
from gridfast._regions.engine.graph.moves cimport relabel
from gridfast._regions.engine.state cimport FREE, Region, State, count_work
from gridfast._space.edges cimport Neighbours, neighbour


cdef int flood(State* state, const int32_t* draft, bint is_capped) except -1 nogil:
    """Spread the regions, if `is_capped` only until each has its upper bound.

    With a draft, spread over all that it has claimed, a wave ahead over one's own part. So a region
    keeps its body, and loses its long thin arms to the regions beside them.
    """
    cdef const List* reached = &state.scratch.queue
    cdef Py_ssize_t earlier = 0, start = 0, stop
    list_shores(state)
    while earlier < reached.count:
        stop = reached.count
        spread(state, start, stop, draft, False, is_capped)
        if draft != NULL:
            spread(state, earlier, start, draft, True, False)
        earlier, start = start, stop
    return 0


cdef int list_shores(State* state) except -1 nogil:
    """Queue the claimed nodes that touch free ones."""
    cdef const Level* level = state.level
    cdef List* queue = &state.scratch.queue
    cdef Py_ssize_t node, i, place, spent = 0
    cdef Neighbours around
    cdef int32_t other
    truncate(queue, 0)
    for node in range(level.count):
        if level.label[node] != FREE or not is_inside(level, node):
            continue
        around = neighbours(level, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if level.label[other] == FREE:
                continue
            place = <uint32_t>state.place[other]
            if place >= queue.count or queue.item[place] != other:
                state.place[other] = <int32_t>queue.count
                append(queue, other)
        spend(&spent, around.count)
    return count_work(state.scratch, level.count // 8)


cdef int spread(
    State* state, Py_ssize_t start, Py_ssize_t stop, const int32_t* draft, bint trespasses,
    bint is_capped,
) except -1 nogil:
    """Claim the neighbours of some nodes in the queue, and add them to it."""
    cdef List* queue = &state.scratch.queue
    cdef const int32_t* label = state.level.label
    cdef const Region* region
    cdef Neighbours around
    cdef Py_ssize_t at, i
    cdef int32_t own, other
    for at in range(start, stop):
        own, around = label[queue.item[at]], neighbours(state.level, queue.item[at])
        region = &state.region[own]
        for i in range(around.count):
            other = neighbour(around, i)
            if label[other] != FREE or is_capped and region.load.amount >= region.load.high:
                continue
            if draft == NULL or draft[other] == own or trespasses and draft[other] != FREE:
                relabel(state, other, own)
                append(queue, other)
        count_work(state.scratch, 1 + around.count // 8)
    return 0


cdef int cut_back(State* state, int32_t index, int64_t most) except -1 nogil:
    """Free all of a region but what a search from its pin reaches first, up to `most` weight."""
    cdef const Region* region = &state.region[index]
    cdef List* queue = &state.scratch.queue
    cdef Py_ssize_t done = 0, i
    cdef Neighbours around
    truncate(queue, 0)
    append(queue, region.pin)
    relabel(state, region.pin, FREE)
    while done < queue.count:
        around, done = neighbours(state.level, queue.item[done]), done + 1
        for i in range(around.count):
            if state.level.label[neighbour(around, i)] == index:
                relabel(state, neighbour(around, i), FREE)
                append(queue, neighbour(around, i))
        count_work(state.scratch, 1)
    for i in range(queue.count):
        if i and region.load.amount + weight_of(state.level, queue.item[i]) > most:
            break
        relabel(state, queue.item[i], index)
    return 0
