"""Plans the least flow across the borders that meets the bounds: a minimum-cost flow.

After Ou and Ranka, "Parallel incremental graph partitioning" (1997). A region's arc to the hub
carries its load, which is free within its bounds and dear outside them. Crossing a border costs the
weight that crosses, and a little more or less by what that does to the boundary.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport rewind, take
from gridfast._core.containers cimport List, append, clear, pop, push, truncate
from gridfast._regions.engine.bounds cimport beyond, excess
from gridfast._regions.engine.graph.borders cimport pair_borders
from gridfast._regions.engine.graph.level cimport Level, mass_of, neighbours
from gridfast._regions.engine.planning.simplex cimport HUB, SLOPES, Arc, solve_flow
from gridfast._regions.engine.state cimport (
    LISTED, MARKED, Border, Load, Region, State, Visit, count_work
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour


cdef enum:
    CROSSING = 1 << 6  # the plain cost of a unit of weight that crosses a border
    MISSING = 1 << 26  # of one outside the bounds: more than that of any route
    TOTAL_BITS = 60  # of the whole weight, at most


cdef Routing plan_by_routes(State* state, int32_t* turns) except * nogil:
    """From fresh borders. In the order of `turns`, a region has received all before it gives."""
    cdef Py_ssize_t held = state.arena.count, count = state.count - 1, index, at
    cdef int64_t* price = <int64_t*>take(&state.arena, state.count, sizeof(int64_t))
    cdef Region* region
    for index in range(1, state.count):
        count += state.region[index].borders
    cdef Arc* arcs = <Arc*>take(&state.arena, (count + state.count) // 2, sizeof(Arc))
    pair_borders(state)
    count = state.count - 1
    for index in range(1, state.count):
        region = &state.region[index]
        price_load(&arcs[index - 1], <int32_t>index, region)
        for at in range(region.borders):
            if region.border[at].to > index:
                price_crossing(state, &arcs[count], <int32_t>index, &region.border[at])
                count += 1
    cdef int64_t budget = tuning.routing_work * state.cells + tuning.base_work
    cdef bint is_done = solve_flow(
        arcs, count, price, state.count, &state.arena, state.scratch, budget
    )
    cdef Routing routing = read_flows(state, arcs + state.count - 1)
    clear(&state.scratch.heap)
    for index in range(1, state.count):
        push(&state.scratch.heap, -price[index] * state.count - index, <int32_t>index)
    for index in range(1, state.count):
        turns[index] = pop(&state.scratch.heap).node
    rewind(&state.arena, held)
    return routing if is_done else Routing(INFINITY, routing.depth)


cdef double least_flow(State* state, int sign) except -1 nogil:
    """A quick bound: what is too much (1) or too little (-1) fills the nearest room at best."""
    cdef List* queue = &state.scratch.queue
    cdef Visit* visit = state.scratch.visit
    cdef Py_ssize_t done = 0, index, at
    cdef const Region* region
    cdef double flow = 0, left = 0, absorbed
    state.stamp += 1
    truncate(queue, 0)
    for index in range(1, state.count):
        if beyond(&state.region[index].load, sign) > 0:
            visit[index] = Visit(state.stamp, 0, 0)
            append(queue, <int32_t>index)
    while done < queue.count:
        index, done = queue.item[done], done + 1
        region = &state.region[index]
        absorbed = min(-beyond(&region.load, sign), left)  # negative in a region that is out
        flow, left = flow + visit[index].slot * absorbed, left - absorbed
        for at in range(region.borders):
            if visit[region.border[at].to].stamp != state.stamp:
                visit[region.border[at].to] = Visit(state.stamp, visit[index].slot + 1, 0)
                append(queue, region.border[at].to)
    return flow


cdef void price_load(Arc* arc, int32_t index, const Region* region) noexcept nogil:
    """Shifts are only right to a node, so a region is sent to its very bound only at need."""
    cdef const Load* load = &region.load
    cdef int64_t low = max(load.low, 0), high = min(load.high, <int64_t>1 << TOTAL_BITS)
    cdef int64_t margin = min(region.grain, (high - low) // 4), endless = <int64_t>4 << TOTAL_BITS
    arc.tail, arc.head, arc.flow = index, HUB, load.amount
    arc.bend = [-endless, low, low + margin, high - margin, high, endless]
    arc.slope = [-MISSING, -MISSING // 2, 0, MISSING // 2, MISSING]
    if not excess(region):
        arc.bend[2], arc.bend[3] = min(arc.bend[2], load.amount), max(arc.bend[3], load.amount)


cdef int price_crossing(State* state, Arc* arc, int32_t index, Border* border) except -1 nogil:
    cdef int64_t endless = <int64_t>4 << TOTAL_BITS
    cdef int at
    arc.tail, arc.head, arc.bend[0] = index, border.to, -endless
    for at in range(2, SLOPES + 1):
        arc.bend[at] = endless
    arc.slope[0] = -cost_of_crossing(state, border.to, &state.region[border.to].border[border.twin])
    arc.slope[1] = cost_of_crossing(state, index, border)
    return count_work(state.scratch, 2 * border.contacts)


cdef int32_t cost_of_crossing(State* state, int32_t index, Border* border) noexcept nogil:
    """Measure the layer on one side. Its edges to the rest of its region would become boundary."""
    cdef const Level* level = state.level
    cdef const int32_t* contact = state.region[index].contact + border.first
    cdef double lengthening = -border.length, mass = 0
    cdef Neighbours around
    cdef Py_ssize_t at, i
    cdef int32_t other
    for at in range(border.contacts):
        mass += mass_of(level, contact[at], state.cost.mass_per_cell)
        around = neighbours(level, contact[at])
        for i in range(around.count):
            other = neighbour(around, i)
            # An edge between two contacts counts for neither, and was added from its first end.
            lengthening += around.edge[i].length * (
                <int>(level.label[other] == index) - 2 * <int>(state.flags[other] & MARKED != 0)
            )
        state.flags[contact[at]] |= MARKED
    for at in range(border.contacts):
        state.flags[contact[at]] = LISTED
    border.layer = <float>mass
    cdef double fare = state.cost.migration or tuning.fresh_fare * state.cells / state.total
    cdef double markup = tuning.length_markup * lengthening / (fare * mass)
    # No crossing is free, so that flow never circles.
    return <int32_t>(CROSSING * (1 + min(max(markup, -0.5), tuning.most_length_markup)))


cdef Routing read_flows(State* state, const Arc* arc) noexcept nogil:
    cdef Routing routing = Routing(0, 0)
    cdef const Region* giver
    cdef Py_ssize_t index, at
    cdef Border* border
    cdef Border* twin
    cdef double flow, cells
    for index in range(1, state.count):
        for at in range(state.region[index].borders):
            border = &state.region[index].border[at]
            if border.to < index:
                continue
            twin, flow, arc = &state.region[border.to].border[border.twin], arc.flow, arc + 1
            border.flow, twin.flow = flow, -flow
            giver = &state.region[index if flow > 0 else border.to]
            cells = max(flow, -flow) * giver.cells / (giver.load.amount + 1.0)
            routing.flow += max(flow, -flow)
            routing.depth += max(flow, -flow) * cells / border.length
    routing.depth /= 1 + routing.flow
    return routing
