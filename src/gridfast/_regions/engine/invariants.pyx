"""What holds between steps, checked from scratch. It is slow, so only tests switch it on."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport rewind, take
from gridfast._core.containers cimport unite
from gridfast._regions.engine.graph.level cimport (
    Level, cells_of, is_inside, is_on_boundary, neighbours, weight_of
)
from gridfast._regions.engine.state cimport FREE, LISTED, Region, State
from gridfast._space.edges cimport Neighbours, neighbour


cdef struct Tally:
    int64_t load, cells, pieces


cdef int check_invariants(State* state, const char* step) except -1 nogil:
    cdef Py_ssize_t held = state.arena.count
    cdef const char* broken = broken_in_nodes(state)
    if not broken[0]:
        broken = broken_in_regions(state, tally_regions(state))
    rewind(&state.arena, held)
    if broken[0]:
        with gil:
            raise AssertionError(f"after {step.decode('ascii')}, {broken.decode('ascii')}")
    return 0


cdef const char* broken_in_nodes(State* state) except NULL nogil:
    cdef const Level* level = state.level
    cdef uint8_t* in_list = <uint8_t*>take(&state.arena, level.count, 1)
    cdef Py_ssize_t index, at, node
    for index in range(state.count):
        for at in range(state.region[index].boundary.count):
            node = state.region[index].boundary.item[at]
            in_list[node] |= level.label[node] == index
    for node in range(level.count):
        index = level.label[node]
        if not 0 <= index < (state.count if is_inside(level, node) else 1):
            return "a label is out of range"
        if state.flags[node] & ~LISTED:
            return "a node is still marked"
        if state.flags[node] and not in_list[node]:
            return "a node is flagged as listed, but is not"
        if is_on_boundary(level, node) and not state.flags[node]:
            return "a boundary node is not listed"
        if level.bearing != NULL and state.cost.bearing[level.bearing[node]].region != index:
            return "a node has another region's bearing"
    return ""


cdef Tally* tally_regions(State* state) except NULL nogil:
    cdef const Level* level = state.level
    cdef Tally* tallies = <Tally*>take(&state.arena, state.count, sizeof(Tally))
    cdef int32_t* parent = <int32_t*>take(&state.arena, level.count, sizeof(int32_t))
    cdef Neighbours around
    cdef Py_ssize_t node, other, i
    cdef Tally* tally
    for node in range(level.count):
        if not is_inside(level, node):
            continue
        tally, around = &tallies[level.label[node]], neighbours(level, node)
        tally.load += weight_of(level, node)
        tally.cells += cells_of(level, node)
        tally.pieces += 1
        parent[node] = <int32_t>node
        for i in range(around.count):
            other = neighbour(around, i)
            if other < node and level.label[other] == level.label[node]:
                tally.pieces -= unite(parent, node, other)
    return tallies


cdef const char* broken_in_regions(const State* state, const Tally* tally) noexcept nogil:
    cdef const Region* region
    cdef Py_ssize_t index
    for index in range(FREE + 1, state.count):
        region = &state.region[index]
        if region.load != tally[index].load or region.cells != tally[index].cells:
            return "a load is not that of the region's nodes"
        if tally[index].pieces > 1:
            return "a region is not connected"
        if region.cells < region.parts:
            return "a region has fewer cells than parts"
        if region.pin >= 0 and state.level.label[region.pin] != index:
            return "a region has lost its seed"
    return ""
