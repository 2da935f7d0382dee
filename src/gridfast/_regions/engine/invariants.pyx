"""What holds between steps, checked from scratch. It is slow, so only tests switch it on."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport rewind, take
from gridfast._core.containers cimport unite
from gridfast._regions.engine.graph.level cimport (
    MOST_LOADS, Level, amount_of, cells_of, is_inside, is_on_boundary, neighbours
)
from gridfast._regions.engine.state cimport FREE, LISTED, Region, State, load_of
from gridfast._space.edges cimport Neighbours, neighbour


cdef struct Tally:
    int64_t load[MOST_LOADS]
    int64_t cells, pieces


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
    cdef int which
    for node in range(level.count):
        if not is_inside(level, node):
            continue
        tally, around = &tallies[level.label[node]], neighbours(level, node)
        for which in range(state.loads):
            tally.load[which] += amount_of(level, node, which)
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
    cdef int which
    for index in range(FREE + 1, state.count):
        region = &state.region[index]
        for which in range(state.loads):
            if load_of(region, which).amount != tally[index].load[which]:
                return "a load is not that of the region's nodes"
        if region.cells != tally[index].cells:
            return "a region's cells are not those of its nodes"
        if state.is_connected and tally[index].pieces > 1:
            return "a region is not connected"
        if region.cells < region.parts:
            return "a region has fewer cells than parts"
        if region.pin >= 0 and state.level.label[region.pin] != index:
            return "a region has lost its seed"
    return ""
