"""Joins crowded seeds to regions that were grown loose, without regard to staying connected.

Each region keeps only its core: the largest piece of its interior, away from all seeds. Lanes then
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
from gridfast._regions.engine.graph cimport Around, look
from gridfast._regions.engine.regions cimport FREE, Regions, on_rim, spend


# What a cell is.
cdef enum:
    UNKNOWN, OPEN, INTERIOR, CORE, LANE


# Tolls, where a plain step costs 1.
cdef enum:
    TRESPASS = 4
    FOREIGN_CORE = 50


cdef struct Spot:
    int32_t before, after  # its neighbours on its lane; a seed comes before itself
    int32_t parent  # where the search came from
    uint8_t kind, seen


cdef struct Core:
    int32_t first, cells
    int32_t feeder  # the last cell of the lane that leads to it, or -1
    int32_t owner


cdef struct Map:
    Regions* regions
    Spot* spot
    Core* core  # for each region


cdef int lay_lanes(Regions* regions, Py_ssize_t clearance) except -1 nogil:
    """Relabel the grid so that each region is its pin, a lane and a core, and the rest is FREE.

    Cores stay `clearance` steps from the pins.
    """
    cdef Map plan = Map(regions, NULL, NULL)
    cdef int64_t deadline = regions.work + 16 * regions.graph.count + 1_000_000
    cdef Py_ssize_t index
    try:
        plan.spot = <Spot*>zeros(regions.graph.count, sizeof(Spot))
        plan.core = <Core*>zeros(regions.count, sizeof(Core))
        clear_around_pins(&plan, clearance)
        find_cores(&plan)
        for index in range(1, regions.count):
            if plan.core[index].cells and regions.work < deadline:
                add_lane(&plan, <int32_t>index)
        label_lanes(&plan)
    finally:
        free(plan.spot)
        free(plan.core)
    return 0


cdef int clear_around_pins(Map* plan, Py_ssize_t clearance) except -1 nogil:
    """Start the lanes, and open the cells near them: about a quarter of those claimed at most."""
    cdef Regions* regions = plan.regions
    cdef List* queue = &regions.queue
    cdef Py_ssize_t done = 0, claimed = 0, shell, index
    cdef int32_t pin
    cdef Around around
    cdef int i
    queue.count = 0
    for index in range(1, regions.count):
        pin = regions.region[index].pin
        plan.spot[pin] = Spot(pin, pin, 0, LANE, False)
        claimed += regions.region[index].load
        append(queue, pin)
    while clearance and done < queue.count < claimed // 4:
        shell = queue.count - done
        for index in range(done, done + shell):
            look(regions.graph, queue.item[index], &around)
            for i in range(around.count):
                if plan.spot[around.edge[i].to].kind == UNKNOWN:
                    plan.spot[around.edge[i].to].kind = OPEN
                    append(queue, around.edge[i].to)
        spend(regions, shell)
        done += shell
        clearance -= 1
    return 0


cdef int find_cores(Map* plan) except -1 nogil:
    cdef Regions* regions = plan.regions
    cdef Py_ssize_t cell, cells, index
    cdef Core* core
    for cell in range(regions.graph.count):
        if plan.spot[cell].kind == UNKNOWN and regions.label[cell] != FREE:
            cells = mark_interior(plan, <int32_t>cell, UNKNOWN, INTERIOR)
            core = &plan.core[regions.label[cell]]
            if cells > core.cells:
                core[0] = Core(<int32_t>cell, <int32_t>cells, -1, FREE)
    for index in range(1, regions.count):
        if plan.core[index].cells:
            mark_interior(plan, plan.core[index].first, INTERIOR, CORE)
    return 0


cdef Py_ssize_t mark_interior(Map* plan, int32_t first, uint8_t old, uint8_t new) except -1 nogil:
    """Change the kind of a piece of some region's interior, and return its size."""
    cdef Regions* regions = plan.regions
    cdef List* queue = &regions.queue
    cdef Py_ssize_t done = 0
    cdef int32_t cell
    cdef Around around
    cdef int i
    if on_rim(regions, first):
        return 0
    queue.count, plan.spot[first].kind = 0, new
    append(queue, first)
    while done < queue.count:
        look(regions.graph, queue.item[done], &around)
        done += 1
        for i in range(around.count):
            cell = around.edge[i].to
            if plan.spot[cell].kind == old and not on_rim(regions, cell):
                plan.spot[cell].kind = new
                append(queue, cell)
        spend(regions, 1)
    return done


cdef inline int64_t toll(const Map* plan, int32_t cell, int32_t region) noexcept nogil:
    """The cost of a step. A lane keeps to its own region, and apart from others, where it can."""
    cdef Around around
    cdef int64_t total = 1 if plan.regions.label[cell] == region else TRESPASS
    cdef int i
    look(plan.regions.graph, cell, &around)
    for i in range(around.count):
        total += plan.spot[around.edge[i].to].kind == LANE
    return total


cdef int add_lane(Map* plan, int32_t region) except -1 nogil:
    """Search for the nearest free core, over the cells from which some lane must go on."""
    cdef Regions* regions = plan.regions
    cdef int32_t seed = regions.region[region].pin
    cdef Around around
    cdef Entry entry
    cdef Py_ssize_t at
    cdef int i
    clear(&regions.heap[0])
    regions.queue.count = 0
    reach(plan, seed, seed, 0)
    while regions.heap[0].count:
        entry = pop(&regions.heap[0])
        if plan.spot[entry.node].kind == CORE:
            reroute(plan, seed, entry.node)
            break
        look(regions.graph, entry.node, &around)
        for i in range(around.count):
            enter(plan, entry.node, around.edge[i].to, region, -rank_of(entry.key))
        if plan.spot[entry.node].kind == LANE:
            enter(plan, entry.node, entry.node, region, -rank_of(entry.key))
        spend(regions, 4)
    for at in range(regions.queue.count):
        plan.spot[regions.queue.item[at]].seen = False
    return 0


cdef inline int enter(
    Map* plan, int32_t here, int32_t cell, int32_t region, int64_t spent
) except -1 nogil:
    """Step into a cell. If a lane has it, then the cell before it on that lane must go on."""
    cdef const Spot* spot = &plan.spot[cell]
    cdef int32_t onward = cell
    if spot.kind == LANE:
        onward = spot.before if spot.before != cell else -1
    elif spot.kind == CORE and plan.core[plan.regions.label[cell]].feeder >= 0:
        onward = plan.core[plan.regions.label[cell]].feeder
    if onward >= 0 and not plan.spot[onward].seen:
        if spot.kind == CORE and plan.regions.label[cell] != region:
            spent += FOREIGN_CORE
        reach(plan, here, onward, spent + toll(plan, cell, region))
    return 0


cdef inline int reach(Map* plan, int32_t parent, int32_t cell, int64_t spent) except -1 nogil:
    plan.spot[cell].seen, plan.spot[cell].parent = True, parent
    append(&plan.regions.queue, cell)
    return push(&plan.regions.heap[0], oldest_first(&plan.regions.heap[0], -spent), cell)


cdef void reroute(Map* plan, int32_t seed, int32_t end) noexcept nogil:
    """Lay the path that the search found, from its end back to the seed."""
    cdef Spot* spot = plan.spot
    cdef int32_t cell = end, entered = end, parent, given_up
    while cell != seed:
        parent = spot[cell].parent
        given_up = spot[parent].after if spot[parent].kind == LANE else parent
        if spot[entered].kind == CORE:
            plan.core[plan.regions.label[entered]].feeder = parent
        else:
            spot[entered].kind = OPEN if entered == parent else LANE
            spot[entered].before = parent
        spot[parent].after = entered
        cell, entered = parent, given_up


cdef void label_lanes(Map* plan) noexcept nogil:
    cdef Regions* regions = plan.regions
    cdef const Spot* spot = plan.spot
    cdef int32_t* label = regions.label
    cdef Py_ssize_t index, cell
    for cell in range(regions.graph.count):
        label[cell] = label[cell] if spot[cell].kind == CORE else FREE
    for index in range(1, regions.count):
        cell = regions.region[index].pin
        while spot[cell].kind == LANE and not label[cell]:
            label[cell] = <int32_t>index
            cell = spot[cell].after
        if spot[cell].kind == CORE:
            plan.core[label[cell]].owner = <int32_t>index
    for index in range(regions.count):
        regions.region[index].load = 0
    for cell in range(regions.graph.count):
        if spot[cell].kind == CORE:
            label[cell] = plan.core[label[cell]].owner
        regions.region[label[cell]].load += 1
