"""New loads for old regions: plan a flow, carry it across the borders, and smooth what has moved.

A small change is made on the grid, and touches only the borders. A large one starts on a level
whose nodes are about as wide as the borders must move, where refinement can undo a bad shape.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport Entry, Heap, pop, push, zeros
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.levels cimport descend, start_at_top
from gridfast._regions.engine.moving.balancing cimport balance, play_round
from gridfast._regions.engine.moving.borders cimport (
    find_candidates, recall_candidates, update_borders
)
from gridfast._regions.engine.moving.recutting cimport recut
from gridfast._regions.engine.moving.refinement cimport refine
from gridfast._regions.engine.moving.transfer cimport exchange, transfer
from gridfast._regions.engine.pyramid.coarsening cimport MAX_LEVELS, coarsen
from gridfast._regions.engine.pyramid.graph cimport Graph
from gridfast._regions.engine.rebalancing.fronts cimport Front, advance, close_front
from gridfast._regions.engine.rebalancing.mending cimport mend
from gridfast._regions.engine.rebalancing.roundness cimport (
    Disc, follow_moves, looks_round, remoteness_saved
)
from gridfast._regions.engine.rebalancing.routing cimport (
    Route, Routes, close_routes, depth_of_flow, flow_on, list_routes, open_routes, plan_flow,
    total_flow
)
from gridfast._regions.engine.rebalancing.straightening cimport straighten
from gridfast._regions.engine.scratch cimport Scratch, close_scratch, count_work
from gridfast._regions.engine.space.topology cimport AXES, Topology, side_of
from gridfast._regions.engine.state cimport (
    Partition, Region, close_partition, contact, excess, total_excess
)
from gridfast._regions.engine.tuning cimport (
    BOUNDARY_WORTH, COARSE_BASE_WORK, COARSE_PASSES, COAST_PERCENT, EDGE_GAIN,
    FLOW_PROGRESS_PERCENT, GRID_BASE_WORK, GRID_PASSES, GRID_WORK, LAND_TOLL_DIVISOR,
    LEAST_COARSENING, LONG_PATIENCE, MOST_RECUT_WORK, MOST_ROUND_TOLL_PERCENT, NODES_PER_DEPTH,
    NODES_PER_REGION, REGIONS_PER_LEFTOVER, ROUNDING_GRAINS, ROUND_TOLL_DIVISOR,
    SHALLOW_COAST_PERCENT, SHALLOW_PERCENT, TRANSFER_REACH
)


cdef struct RebalanceJob:
    Partition state
    Scratch scratch
    Routes routes
    const double* targets
    const double* allowed  # a hair more than `low` and `high` leave
    const int64_t* low
    const int64_t* high
    const int32_t* home  # each cell's former region
    int32_t* homes[MAX_LEVELS]  # each node's, above the grid
    bint climbed  # above the grid
    bint recuts  # whether regions that chains cannot balance are divided afresh, which moves much
    Front front
    Disc* discs
    Heap order  # of the routes
    double clock  # counts the nodes offered in one transfer
    double round_toll  # the remoteness that a cell must save to leave home


cdef inline void close_rebalance(RebalanceJob* job) noexcept nogil:
    cdef int level
    for level in range(MAX_LEVELS):
        free(job.homes[level])
    free(job.order.item)
    free(job.discs)
    close_front(&job.front)
    close_routes(&job.routes)
    close_scratch(&job.scratch)
    close_partition(&job.state)


cdef inline int rebalance_regions(RebalanceJob* job, Py_ssize_t inside) except -1 nogil:
    """Only mends if a region has no cell, or if that leaves every load within what is allowed."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef Py_ssize_t index
    mend(state, scratch, inside)
    for index in range(1, state.count):
        if not state.region[index].cells:
            return 0
        state.region[index].parts = state.region[index].settled = 1
    set_load_windows(job)
    if is_balanced(job):
        return 0
    state.home, state.saving, state.context = job.home, peeling_order, job
    open_routes(&job.routes, state.count)
    list_routes(state, scratch, &job.routes)
    job.discs = <Disc*>zeros(state.count, sizeof(Disc))
    if looks_round(state, scratch, job.discs):
        job.routes.discs = job.discs
        list_routes(state, scratch, &job.routes)
        state.saving = rounding_order
    set_tolls(job, total_excess(state))
    plan_flow(state, scratch, &job.routes)
    set_tolls(job, total_flow(&job.routes))
    job.climbed = job.routes.discs == NULL and climb(job)
    even_out(job, not job.climbed)
    while state.pyramid.top:
        descend(state, scratch)
        state.home = job.home
        if state.pyramid.top:
            state.home = job.homes[state.pyramid.top]
        even_out(job, False)
    return 0


cdef inline bint is_balanced(const RebalanceJob* job) noexcept nogil:
    cdef Py_ssize_t part
    for part in range(job.state.count - 1):
        if fabs(job.state.region[part + 1].load - job.targets[part]) > job.allowed[part]:
            return False
    return True


cdef inline int homing(
    const Partition* state, int32_t node, int32_t giver, int32_t taker
) noexcept nogil:
    return <int>(state.home[node] == taker) - <int>(state.home[node] == giver)


cdef inline double peeling_order(
    const void* context, const Graph* graph, int32_t node, int32_t giver, int32_t taker
) noexcept nogil:
    """The boundary saved, a return home, the longest wait: a border moves parallel to itself."""
    cdef RebalanceJob* job = <RebalanceJob*>context
    cdef int64_t gain
    contact(&job.state, node, taker, &gain)
    job.clock += 1.0 / 65536  # the least that a transfer tells apart
    return 128.0 * (2 * gain + homing(&job.state, node, giver, taker)) - job.clock


cdef inline double rounding_order(
    const void* context, const Graph* graph, int32_t node, int32_t giver, int32_t taker
) noexcept nogil:
    cdef const RebalanceJob* job = <const RebalanceJob*>context
    cdef double toll = job.round_toll * homing(&job.state, node, giver, taker)
    return 1024 * (remoteness_saved(graph.grid, job.routes.discs, node, giver, taker) + toll)


cdef inline void set_tolls(RebalanceJob* job, double flow) noexcept nogil:
    """The more must move anyway, the more a good shape is worth."""
    cdef Partition* state = &job.state
    cdef double total = 0, cells = 0
    cdef Py_ssize_t index
    for index in range(1, state.count):
        total += state.region[index].load
        cells += state.region[index].cells
    job.routes.edge_worth = BOUNDARY_WORTH * (1 + flow) / (1 + job.routes.length)
    state.weight_toll = EDGE_GAIN / job.routes.edge_worth
    state.cell_toll = state.weight_toll * total / cells / LAND_TOLL_DIVISOR
    job.round_toll = min(total / (1 + flow) / ROUND_TOLL_DIVISOR, MOST_ROUND_TOLL_PERCENT / 100.0)


cdef inline void set_load_windows(RebalanceJob* job) noexcept nogil:
    """The final windows, or above the grid wider ones where its nodes need that."""
    cdef Region* region
    cdef Py_ssize_t index
    cdef int64_t margin = 0
    for index in range(1, job.state.count):
        region = &job.state.region[index]
        if job.state.pyramid.top:
            margin = max(region.heaviest - (job.high[index - 1] - job.low[index - 1]) // 2, 0)
        region.low, region.high = job.low[index - 1] - margin, job.high[index - 1] + margin


cdef inline int climb(RebalanceJob* job) except -1 nogil:
    """Go up to the level that suits the planned flow. False if that is the grid."""
    cdef Partition* state = &job.state
    cdef const Topology* grid = state.graph.grid
    cdef double depth = depth_of_flow(state, &job.routes), side = depth / NODES_PER_DEPTH
    cdef double width = side_of(grid.inside / (state.count - 1.0), AXES - grid.first_axis)
    cdef double cells = side * side * (1 if grid.first_axis else side)
    cdef double nodes = max(state.graph.count / (1 + cells), <double>NODES_PER_REGION * state.count)
    cdef const Graph* fine
    cdef int64_t total = 0
    cdef Py_ssize_t node
    cdef int level
    cdef bint is_open = 100 * grid.coast < COAST_PERCENT * job.routes.length
    if 100 * depth < (SHALLOW_PERCENT if is_open else SHALLOW_COAST_PERCENT) * width:
        return False
    if LEAST_COARSENING * nodes > state.graph.count:
        return False
    for node in range(state.count):
        total += state.region[node].load
    coarsen(&state.pyramid, <Py_ssize_t>nodes, total, total // (NODES_PER_REGION * state.count))
    for level in range(1, state.pyramid.top + 1):
        fine = &state.pyramid.level[level - 1]
        job.homes[level] = <int32_t*>zeros(fine[1].count, sizeof(int32_t))
        for node in range(fine.count):
            job.homes[level][fine.label[node]] = state.home[node]
        state.home = job.homes[level]
        count_work(&job.scratch, fine.count // 8)
    start_at_top(state, &job.scratch)
    return True


cdef inline int even_out(RebalanceJob* job, bint planned) except -1 nogil:
    """One level. Flows move the bulk, and chains the odd nodes that are then left over."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef int64_t budget = GRID_WORK * state.graph.count + GRID_BASE_WORK, before, now
    cdef double grains = 0
    cdef Py_ssize_t index
    if not planned:
        list_routes(state, scratch, &job.routes)
        set_load_windows(job)
    for index in range(1, state.count):
        grains += job.routes.grain[index]
    now = total_excess(state)
    while planned or now > grains / REGIONS_PER_LEFTOVER:
        if not planned:
            plan_flow(state, scratch, &job.routes)
        carry_flow(job)
        if job.routes.discs != NULL and (planned or now > ROUNDING_GRAINS * grains):
            round_off(job)
        if not state.pyramid.top and count_amiss(state) <= 1 + state.count // REGIONS_PER_LEFTOVER:
            # Chains can do without fresh borders, which take longer to list than they do.
            aim_within_windows(job)
            scratch.journal.count = 0
            play_round(state, scratch, 0)
        before, now, planned = now, total_excess(state), False
        if now <= grains / REGIONS_PER_LEFTOVER or now > FLOW_PROGRESS_PERCENT / 100.0 * before:
            break
        list_routes(state, scratch, &job.routes)
    if now or job.climbed:
        update_borders(state, scratch)
    aim_within_windows(job)
    if state.pyramid.top:
        balance(state, scratch, 1, GRID_WORK * state.graph.count + COARSE_BASE_WORK)
    elif not balance(state, scratch, LONG_PATIENCE, budget) and job.recuts:
        recut(state, scratch, min(budget, MOST_RECUT_WORK * state.graph.grid.inside))
    if job.routes.discs != NULL:
        return 0
    aim_at_loads(state)
    if job.climbed:
        return refine(state, scratch, COARSE_PASSES if state.pyramid.top else GRID_PASSES)
    return straighten(state, scratch)


cdef inline Py_ssize_t count_amiss(const Partition* state) noexcept nogil:
    cdef Py_ssize_t index, count = 0
    for index in range(1, state.count):
        count += excess(&state.region[index]) > 0
    return count


cdef inline void aim_within_windows(RebalanceJob* job) noexcept nogil:
    """Chains bring a region only just inside its window, and fill others towards the middle."""
    cdef Region* region
    cdef Py_ssize_t index
    cdef int64_t margin
    for index in range(1, job.state.count):
        region = &job.state.region[index]
        margin = (region.high - region.low) // 2
        if excess(region):
            margin = min(margin, 2 * job.routes.grain[index])
        region.target = region.high - margin if region.load > region.high else region.low + margin


cdef inline void aim_at_loads(Partition* state) noexcept nogil:
    """So that refinement moves nothing for evenness, and takes no region further out than it is."""
    cdef Region* region
    cdef Py_ssize_t index
    for index in range(1, state.count):
        region = &state.region[index]
        region.target = region.load
        region.low, region.high = min(region.low, region.load), max(region.high, region.load)


cdef inline int carry_flow(RebalanceJob* job) except -1 nogil:
    """Flow goes up in price, so in that order a region has received everything before it gives."""
    cdef const Routes* routes = &job.routes
    cdef Py_ssize_t at, count = job.state.count
    cdef int32_t giver
    cdef Entry entry
    for at in range(routes.count):
        if flow_on(routes, at):
            giver = routes.route[at].tail if flow_on(routes, at) > 0 else routes.route[at].head
            push(&job.order, -routes.net.price[giver] * count - giver, <int32_t>at)
    while job.order.count:
        entry = pop(&job.order)
        carry_route(job, entry.node, not job.order.count or job.order.item[0].key != entry.key)
    return check_invariants(&job.state, &job.scratch, "carry_flow")


cdef inline int carry_route(RebalanceJob* job, Py_ssize_t at, bint is_last) except -1 nogil:
    """A region's last transfer makes up for what the others missed or overshot."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef const Route* route = &job.routes.route[at]
    cdef int64_t wanted = flow_on(&job.routes, at)
    cdef int64_t grain = route.layer[wanted < 0].weight // route.layer[wanted < 0].nodes
    cdef int32_t giver = route.tail, taker = route.head
    if wanted < 0:
        giver, taker, wanted = taker, giver, -wanted
    cdef const Region* region = &state.region[giver]
    wanted -= grain // 2  # a transfer rounds up
    if is_last:
        wanted = max(min(wanted, region.load - region.low - grain), region.load - region.high)
    # The plan holds only while the borders are roughly where they were.
    wanted = min(wanted, region.load // 2)
    if wanted <= 0:
        return 0
    find_candidates(state, scratch, route.tail, &state.region[route.tail].border[route.border])
    state.region[giver].settled = state.region[taker].settled = False
    cdef int64_t most = wanted + max(region.high - region.low, 2 * grain)
    job.clock = scratch.journal.count = 0
    if job.routes.discs == NULL and not state.pyramid.top:
        job.front.giver, job.front.taker = giver, taker
        return advance(state, scratch, &job.front, wanted, most)
    transfer(state, scratch, giver, taker, wanted, most, TRANSFER_REACH)
    if job.routes.discs != NULL:
        follow_moves(state, &scratch.journal, job.routes.discs, giver, taker)
    return 0


cdef inline int round_off(RebalanceJob* job) except -1 nogil:
    """Swap cells across each border, which removes the spikes that transfers leave at corners."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef const Region* region
    cdef int32_t a, b
    cdef Py_ssize_t at
    update_borders(state, scratch)
    for a in range(1, <int32_t>state.count):
        region = &state.region[a]
        for at in range(region.borders):
            b = region.border[at].to
            if b > a and not (region.settled and state.region[b].settled):
                recall_candidates(state, scratch, a, &region.border[at])
                scratch.journal.count = 0
                exchange(state, scratch, a, b, 0, max(region.heaviest, state.region[b].heaviest))
                follow_moves(state, &scratch.journal, job.routes.discs, a, b)
    return check_invariants(state, scratch, "round_off")
