"""Joins crowded seeds to regions that were grown loose, without regard to staying connected.

Each region keeps only its core: its interior's largest component, away from all seeds. Lanes then
lead from the seeds to the cores. They share no cell, so they are a flow with room for one in each
cell, and a new lane is an augmenting path: it may take over the rest of an older one, which then
goes on another way. So a seed can end up with another's core, but it goes without one only if
there is no room for one more lane, however the others are laid.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport (
    Entry, List, append, clear, oldest_first, pop, push, rank_of, zeros
)
from gridfast._regions.engine.graph cimport neighbours
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport FREE, Partition, is_on_boundary
from gridfast._regions.engine.topology cimport Neighbours, neighbour
from gridfast._regions.engine.tuning cimport (
    CLEARED_SHARE, FOREIGN_CORE_TOLL, LANE_BASE_WORK, LANE_WORK, TRESPASS_TOLL
)


# What a cell is.
cdef enum:
    UNKNOWN, OPEN, INTERIOR, CORE, LANE


cdef struct LaneCell:
    int32_t before, after  # its neighbours on its lane; a seed comes before itself
    int32_t parent  # where the search came from
    uint8_t kind, seen


cdef struct Core:
    int32_t first, cells
    int32_t feeder  # the last cell of the lane that leads to it, or -1
    int32_t owner


cdef struct Lanes:
    Partition* state
    Scratch* scratch
    LaneCell* spot
    Core* core  # for each region


cdef inline int lay_lanes(Partition* state, Scratch* scratch, Py_ssize_t clearance) except -1 nogil:
    """Relabel the grid so that each region is its pin, a lane and a core, and the rest is FREE.

    Cores stay `clearance` steps from the pins.
    """
    cdef Lanes lanes = Lanes(state, scratch, NULL, NULL)
    cdef int64_t deadline = scratch.work + LANE_WORK * state.graph.count + LANE_BASE_WORK
    cdef Py_ssize_t index
    try:
        lanes.spot = <LaneCell*>zeros(state.graph.count, sizeof(LaneCell))
        lanes.core = <Core*>zeros(state.count, sizeof(Core))
        clear_around_pins(&lanes, clearance)
        find_cores(&lanes)
        for index in range(1, state.count):
            if lanes.core[index].cells and scratch.work < deadline:
                add_lane(&lanes, <int32_t>index)
        label_lanes(&lanes)
    finally:
        free(lanes.spot)
        free(lanes.core)
    return 0


cdef inline int clear_around_pins(Lanes* lanes, Py_ssize_t clearance) except -1 nogil:
    """Start the lanes, and open the cells near them."""
    cdef Partition* state = lanes.state
    cdef Scratch* scratch = lanes.scratch
    cdef List* queue = &scratch.queue
    cdef Py_ssize_t done = 0, claimed = 0, shell, index
    cdef int32_t pin
    cdef Neighbours around
    cdef int i
    queue.count = 0
    for index in range(1, state.count):
        pin = state.region[index].pin
        lanes.spot[pin] = LaneCell(pin, pin, 0, LANE, False)
        claimed += state.region[index].load
        append(queue, pin)
    while clearance and done < queue.count < claimed // CLEARED_SHARE:
        shell = queue.count - done
        for index in range(done, done + shell):
            around = neighbours(state.graph, queue.item[index])
            for i in range(around.count):
                if lanes.spot[neighbour(around, i)].kind == UNKNOWN:
                    lanes.spot[neighbour(around, i)].kind = OPEN
                    append(queue, neighbour(around, i))
        count_work(scratch, shell)
        done += shell
        clearance -= 1
    return 0


cdef inline int find_cores(Lanes* lanes) except -1 nogil:
    cdef Partition* state = lanes.state
    cdef Py_ssize_t cell, cells, index
    cdef Core* core
    for cell in range(state.graph.count):
        if lanes.spot[cell].kind == UNKNOWN and state.label[cell] != FREE:
            cells = mark_interior(lanes, <int32_t>cell, UNKNOWN, INTERIOR)
            core = &lanes.core[state.label[cell]]
            if cells > core.cells:
                core[0] = Core(<int32_t>cell, <int32_t>cells, -1, FREE)
    for index in range(1, state.count):
        if lanes.core[index].cells:
            mark_interior(lanes, lanes.core[index].first, INTERIOR, CORE)
    return 0


cdef inline Py_ssize_t mark_interior(
    Lanes* lanes, int32_t first, uint8_t old, uint8_t new
) except -1 nogil:
    """Change the kind of a component of some region's interior, and return its size."""
    cdef Partition* state = lanes.state
    cdef Scratch* scratch = lanes.scratch
    cdef List* queue = &scratch.queue
    cdef Py_ssize_t done = 0
    cdef int32_t cell
    cdef Neighbours around
    cdef int i
    if is_on_boundary(state, first):
        return 0
    queue.count, lanes.spot[first].kind = 0, new
    append(queue, first)
    while done < queue.count:
        around = neighbours(state.graph, queue.item[done])
        done += 1
        for i in range(around.count):
            cell = neighbour(around, i)
            if lanes.spot[cell].kind == old and not is_on_boundary(state, cell):
                lanes.spot[cell].kind = new
                append(queue, cell)
        count_work(scratch, 1)
    return done


cdef inline int64_t toll(const Lanes* lanes, int32_t cell, int32_t region) noexcept nogil:
    """The cost of a step. A lane keeps to its own region, and apart from others, where it can."""
    cdef Neighbours around
    cdef int64_t total = 1 if lanes.state.label[cell] == region else TRESPASS_TOLL
    cdef int i
    around = neighbours(lanes.state.graph, cell)
    for i in range(around.count):
        total += lanes.spot[neighbour(around, i)].kind == LANE
    return total


cdef inline int add_lane(Lanes* lanes, int32_t region) except -1 nogil:
    """Search for the nearest free core, over the cells from which some lane must go on."""
    cdef Partition* state = lanes.state
    cdef Scratch* scratch = lanes.scratch
    cdef int32_t seed = state.region[region].pin
    cdef Neighbours around
    cdef Entry entry
    cdef Py_ssize_t at
    cdef int i
    clear(&scratch.heap[0])
    scratch.queue.count = 0
    visit_cell(lanes, seed, seed, 0)
    while scratch.heap[0].count:
        entry = pop(&scratch.heap[0])
        if lanes.spot[entry.node].kind == CORE:
            reroute(lanes, seed, entry.node)
            break
        around = neighbours(state.graph, entry.node)
        for i in range(around.count):
            enter(lanes, entry.node, neighbour(around, i), region, -rank_of(entry.key))
        if lanes.spot[entry.node].kind == LANE:
            enter(lanes, entry.node, entry.node, region, -rank_of(entry.key))
        count_work(scratch, 4)
    for at in range(scratch.queue.count):
        lanes.spot[scratch.queue.item[at]].seen = False
    return 0


cdef inline int enter(
    Lanes* lanes, int32_t here, int32_t cell, int32_t region, int64_t spent
) except -1 nogil:
    """Step into a cell. If a lane has it, then the cell before it on that lane must go on."""
    cdef const LaneCell* spot = &lanes.spot[cell]
    cdef int32_t onward = cell
    if spot.kind == LANE:
        onward = spot.before if spot.before != cell else -1
    elif spot.kind == CORE and lanes.core[lanes.state.label[cell]].feeder >= 0:
        onward = lanes.core[lanes.state.label[cell]].feeder
    if onward >= 0 and not lanes.spot[onward].seen:
        if spot.kind == CORE and lanes.state.label[cell] != region:
            spent += FOREIGN_CORE_TOLL
        visit_cell(lanes, here, onward, spent + toll(lanes, cell, region))
    return 0


cdef inline int visit_cell(
    Lanes* lanes, int32_t parent, int32_t cell, int64_t spent
) except -1 nogil:
    lanes.spot[cell].seen, lanes.spot[cell].parent = True, parent
    append(&lanes.scratch.queue, cell)
    return push(&lanes.scratch.heap[0], oldest_first(&lanes.scratch.heap[0], -spent), cell)


cdef inline void reroute(Lanes* lanes, int32_t seed, int32_t end) noexcept nogil:
    """Lay the path that the search found, from its end back to the seed."""
    cdef LaneCell* spot = lanes.spot
    cdef int32_t cell = end, entered = end, parent, given_up
    while cell != seed:
        parent = spot[cell].parent
        given_up = spot[parent].after if spot[parent].kind == LANE else parent
        if spot[entered].kind == CORE:
            lanes.core[lanes.state.label[entered]].feeder = parent
        else:
            spot[entered].kind = OPEN if entered == parent else LANE
            spot[entered].before = parent
        spot[parent].after = entered
        cell, entered = parent, given_up


cdef inline void label_lanes(Lanes* lanes) noexcept nogil:
    cdef Partition* state = lanes.state
    cdef const LaneCell* spot = lanes.spot
    cdef int32_t* label = state.label
    cdef Py_ssize_t index, cell
    for cell in range(state.graph.count):
        label[cell] = label[cell] if spot[cell].kind == CORE else FREE
    for index in range(1, state.count):
        cell = state.region[index].pin
        while spot[cell].kind == LANE and not label[cell]:
            label[cell] = <int32_t>index
            cell = spot[cell].after
        if spot[cell].kind == CORE:
            lanes.core[label[cell]].owner = <int32_t>index
    for index in range(state.count):
        state.region[index].load = 0
    for cell in range(state.graph.count):
        if spot[cell].kind == CORE:
            label[cell] = lanes.core[label[cell]].owner
        state.region[label[cell]].load += 1
