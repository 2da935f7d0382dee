"""Claiming FREE nodes and giving them up, breadth-first. Boundary lists are left stale."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport List, append
from gridfast._regions.engine.pyramid.graph cimport cells_of, neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport FREE, Partition, Region


cdef inline int flood(
    Partition* state, Scratch* scratch, const int32_t* draft, Py_ssize_t lag
) except -1 nogil:
    """Spread from `candidates` until each region has `high`.

    With a draft, spread over all that it has claimed instead, and quickest over one's own part. So
    a region keeps its body, and loses its long thin arms to the regions beside them.
    """
    cdef List* reached = &scratch.candidates
    cdef List* waves = &scratch.queue  # where each starts in `reached`
    cdef Py_ssize_t wave = 0
    waves.count = 0
    append(waves, 0)
    while wave <= lag or waves.item[wave - lag] < reached.count:
        append(waves, <int32_t>reached.count)
        spread(state, scratch, waves.item[wave], waves.item[wave + 1], draft, False)
        if lag and wave >= lag:
            spread(state, scratch, waves.item[wave - lag], waves.item[wave - lag + 1], draft, True)
        wave += 1
    return 0


cdef inline int spread(
    Partition* state, Scratch* scratch, Py_ssize_t start, Py_ssize_t stop, const int32_t* draft,
    bint trespasses,
) except -1 nogil:
    """Claim the neighbours of some `candidates`, and add them to those."""
    cdef int32_t* label = state.label
    cdef Region* region
    cdef Neighbours around
    cdef Py_ssize_t at, i
    cdef int32_t node, other
    for at in range(start, stop):
        node = scratch.candidates.item[at]
        region = &state.region[label[node]]
        around = neighbours(state.graph, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if label[other] == FREE and (
                region.load < region.high if draft == NULL
                else draft[other] != FREE if trespasses else draft[other] == label[node]
            ):
                label[other] = label[node]
                region.load += weight_of(state.graph, other)
                region.cells += cells_of(state.graph, other)
                append(&scratch.candidates, other)
        count_work(scratch, 1)
    return 0


cdef inline int flood_on(
    Partition* state, Scratch* scratch, const int32_t* draft, Py_ssize_t lag
) except -1 nogil:
    """Take the loads from the labels, and let the regions spread from all of their nodes."""
    cdef Py_ssize_t node
    cdef Region* region
    for node in range(1, state.count):
        state.region[node].load = state.region[node].cells = 0
    scratch.candidates.count = 0
    for node in range(state.graph.count):
        if state.label[node] != FREE:
            region = &state.region[state.label[node]]
            region.load += weight_of(state.graph, node)
            region.cells += cells_of(state.graph, node)
            append(&scratch.candidates, <int32_t>node)
    count_work(scratch, state.graph.count // 8)
    return flood(state, scratch, draft, lag)


cdef inline int cut_back(
    Partition* state, Scratch* scratch, int32_t index, int64_t most
) except -1 nogil:
    """Free all of a region but what a search from its pin reaches first, up to `most` weight."""
    cdef Region* region = &state.region[index]
    cdef List* queue = &scratch.queue
    cdef Py_ssize_t done = 0, i
    cdef Neighbours around
    queue.count, state.label[region.pin] = 0, FREE
    append(queue, region.pin)
    while done < queue.count:
        around = neighbours(state.graph, queue.item[done])
        done += 1
        for i in range(around.count):
            if state.label[neighbour(around, i)] == index:
                state.label[neighbour(around, i)] = FREE
                append(queue, neighbour(around, i))
        count_work(scratch, 1)
    region.load = done = 0
    while done < queue.count and (
        not done or region.load + weight_of(state.graph, queue.item[done]) <= most
    ):
        state.label[queue.item[done]] = index
        region.load += weight_of(state.graph, queue.item[done])
        done += 1
    return 0
