"""What holds between steps, checked from scratch. It is slow, so only tests switch it on."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.pyramid.graph cimport cells_of, is_inside, neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport FREE, LISTED, MARKED, Partition, Region, is_on_boundary


cdef struct Tally:
    int64_t load, cells, components


cdef enum:
    IN_LIST = 1
    FLOODED = 2


cdef inline int check_invariants(
    const Partition* state, const Scratch* scratch, const char* step
) except -1 nogil:
    if not state.checked:
        return 0
    cdef Py_ssize_t nodes = state.graph.count
    cdef Tally* tally = <Tally*>zeros(state.count * sizeof(Tally) + 5 * nodes, 1)
    cdef int32_t* queue = <int32_t*>(tally + state.count)
    cdef uint8_t* seen = <uint8_t*>(queue + nodes)
    cdef const char* broken = broken_in_nodes(state, scratch, seen)
    if broken == NULL:
        broken = broken_in_regions(state, tally, queue, seen)
    if broken == NULL:
        broken = broken_in_journal(state, scratch)
    free(tally)
    if broken != NULL:
        with gil:
            raise AssertionError(f"after {step.decode('ascii')}, {broken.decode('ascii')}")
    return 0


cdef inline const char* broken_in_nodes(
    const Partition* state, const Scratch* scratch, uint8_t* seen
) noexcept nogil:
    cdef Py_ssize_t index, at, node
    for index in range(state.count):
        for at in range(state.region[index].boundary.count):
            node = state.region[index].boundary.item[at]
            seen[node] |= IN_LIST * (state.label[node] == index)
    for node in range(state.graph.count):
        if not 0 <= state.label[node] < (state.count if is_inside(state.graph, node) else 1):
            return "a label is out of range"
        if state.flags[node] & MARKED or scratch.side[node]:
            return "a node is still marked"
        if state.flags[node] & LISTED and not seen[node]:
            return "a node is flagged as listed, but is not"
        if is_on_boundary(state, <int32_t>node) and not state.flags[node] & LISTED:
            return "a boundary node is not listed"
    return NULL


cdef inline const char* broken_in_regions(
    const Partition* state, Tally* tally, int32_t* queue, uint8_t* seen
) noexcept nogil:
    cdef const Region* region
    cdef Py_ssize_t index, node
    for node in range(state.graph.count):
        if is_inside(state.graph, node) and not seen[node] & FLOODED:
            tally_component(state, <int32_t>node, &tally[state.label[node]], queue, seen)
    for index in range(state.count):
        region = &state.region[index]
        if region.load != tally[index].load or region.cells != tally[index].cells:
            return "a load is not that of the region's nodes"
        if index == FREE:
            continue
        if tally[index].components > 1:
            return "a region is not connected"
        if region.cells < region.parts:
            return "a region has fewer cells than parts"
        if region.pin >= 0 and state.label[region.pin] != index:
            return "a region has lost its pin"
    return NULL


cdef inline void tally_component(
    const Partition* state, int32_t first, Tally* tally, int32_t* queue, uint8_t* seen
) noexcept nogil:
    cdef Py_ssize_t done = 0, count = 1, i
    cdef Neighbours around
    cdef int32_t other
    tally.components += 1
    queue[0] = first
    seen[first] |= FLOODED
    while done < count:
        tally.load += weight_of(state.graph, queue[done])
        tally.cells += cells_of(state.graph, queue[done])
        around = neighbours(state.graph, queue[done])
        done += 1
        for i in range(around.count):
            other = neighbour(around, i)
            if state.label[other] == state.label[first] and not seen[other] & FLOODED:
                seen[other] |= FLOODED
                queue[count] = other
                count += 1


cdef inline const char* broken_in_journal(
    const Partition* state, const Scratch* scratch
) noexcept nogil:
    """Undoing it must be safe, and change a label at every move."""
    cdef const int32_t* entry = scratch.journal.item
    cdef Py_ssize_t count = scratch.journal.count, at
    if count % 2:
        return "the journal ends in half a move"
    for at in range(0, count, 2):
        if not (0 <= entry[at] < state.graph.count and 0 <= entry[at + 1] < state.count):
            return "the journal is of another level"
    if count and state.label[entry[count - 2]] == entry[count - 1]:
        return "the journal's last move was not made"
    return NULL
