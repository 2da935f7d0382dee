"""Regions of given loads round seeds, near to them by walking distance.

The least walking for given loads is a transport problem, whose answer is a Voronoi diagram with a
price for each seed. Streams draft it on the top level of a pyramid, which settles who passes whom.
The draft is made connected, and then its borders relax on each level down to the grid.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.growing.distances cimport (
    Bearing, Distances, inherit_bearings, measure_walks, ray_to
)
from gridfast._regions.engine.growing.drafting cimport (
    connect_draft, draft_afresh, draft_on_new_pyramid, leave_some_free
)
from gridfast._regions.engine.growing.flooding cimport cut_back, flood_on
from gridfast._regions.engine.growing.grading cimport make_way, open_grading, separate_seeds
from gridfast._regions.engine.growing.job cimport Demand, GrowJob, pin_seeds
from gridfast._regions.engine.growing.market cimport Bidder, bearing_of
from gridfast._regions.engine.growing.relaxation cimport relax
from gridfast._regions.engine.growing.terrain cimport costs_on_top, length_of
from gridfast._regions.engine.levels cimport descend, start_at_top
from gridfast._regions.engine.moving.balancing cimport balance
from gridfast._regions.engine.moving.borders cimport update_borders
from gridfast._regions.engine.pyramid.graph cimport centre_of, weight_of
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.space.topology cimport Point, point_of
from gridfast._regions.engine.state cimport FREE, Partition, Region, set_window, total_excess
from gridfast._regions.engine.tuning cimport (
    BASE_OFFERS, CALM_DIVISOR, CELLS_PER_OFFER, CHEAP_DRAFT, CHEAP_MARCH, COARSE_SLACK,
    FEWEST_TOP_ROUNDS, GRID_ROUNDS, GROW_BASE_WORK, GROW_PATIENCE, LAST_GROW_BASE_WORK,
    LONG_PATIENCE, MIDDLE_ROUNDS, MISS_BLEMISH, MOST_GROW_WORK, MOST_TOP_ROUNDS, MOST_TRIALS,
    REDRAFTS, RENEWAL_PERCENT, ROUNDS_PER_MARCH, SEEDS_PER_JAM, TRIAL_NODES, WORK_PER_SEED
)


cdef inline int grow_regions(GrowJob* job) except -1 nogil:
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef Py_ssize_t index
    job.seed = <Point*>zeros(state.count, sizeof(Point))
    for index in range(1, state.count):
        job.seed[index] = point_of(state.graph.grid, <int32_t>job.demand[index - 1].cell)
        state.region[index].parts = 1
    open_grading(&job.grading, state.graph.grid, job.halves)
    separate_seeds(&job.grading, job.seed + 1, state.count - 1, job.levels)
    draft_on_new_pyramid(job)
    for _ in range(REDRAFTS if job.levels else 0):
        if make_way(&job.grading, state.graph, job.traffic) <= (
            0 if state.graph.count < CHEAP_DRAFT else state.count // SEEDS_PER_JAM
        ):
            break
        draft_on_new_pyramid(job)
    keep_best_draft(job)
    while state.pyramid.top:
        inherit_bearings(&job.market.distances, &state.pyramid)
        descend(state, scratch)
        relax_level(job)
    if not meet_demands(job) and job.trims:
        trim(job)
    return give_labels(job)


cdef inline int give_labels(GrowJob* job) except -1 nogil:
    cdef int32_t* label = job.state.label
    cdef int32_t* final = <int32_t*>zeros(job.state.count, sizeof(int32_t))
    cdef Py_ssize_t at
    for at in range(1, job.state.count):
        final[at] = <int32_t>job.demand[at - 1].label
    for at in range(job.state.graph.count):
        label[at] = final[label[at]]
    free(final)
    return 0


cdef inline int keep_best_draft(GrowJob* job) except -1 nogil:
    """Where connecting a draft upsets its loads, and the top level is small, try others too."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef size_t labels = state.graph.count * sizeof(int32_t)
    cdef size_t bidders = state.count * sizeof(Bidder)
    cdef double least = INFINITY, blemish
    cdef int trial
    for trial in range(1, MOST_TRIALS + 1):
        connect_draft(job)
        leave_some_free(job)
        start_at_top(state, scratch)
        if relax_top(job) and trial == 1 or 2 * state.graph.count > TRIAL_NODES:
            return 0
        if job.best == NULL:
            job.best = <char*>zeros(bidders + labels, 1)
        blemish = blemish_of(job)
        if blemish < least or trial == 1:
            least = blemish
            memcpy(job.best, job.market.bidder, bidders)
            memcpy(job.best + bidders, state.label, labels)
        if trial == MOST_TRIALS or (trial + 1) * state.graph.count > TRIAL_NODES:
            break
        job.trial += 1
        draft_afresh(job)
    memcpy(job.market.bidder, job.best, bidders)
    memcpy(state.label, job.best + bidders, labels)
    start_at_top(state, scratch)
    enter_level(job)
    renew_bearings(job)
    return 0


cdef inline double blemish_of(GrowJob* job) except -1 nogil:
    """Long walks count most, and then long borders. A missed load outweighs both."""
    cdef const Partition* state = &job.state
    cdef const Bearing* bearing
    cdef double walk = 1, boundary = 1, total = 1
    cdef Py_ssize_t node, index, at
    renew_bearings(job)
    for node in range(state.graph.count):
        if state.label[node] != FREE:
            bearing = bearing_of(&job.market, <int32_t>node)
            walk += <double>weight_of(state.graph, node) * bearing.cost * length_of(
                ray_to(state.graph.grid, bearing, centre_of(state.graph, <int32_t>node))
            )
    for index in range(1, state.count):
        total += state.region[index].target
        for at in range(state.region[index].borders):
            boundary += state.region[index].border[at].length
    return walk * sqrt(boundary) * (1 + MISS_BLEMISH * (total_excess(state) / total))


cdef inline int enter_level(GrowJob* job) except -1 nogil:
    """Set the pins, and windows that are wide enough for this level's nodes."""
    cdef Partition* state = &job.state
    cdef Region* region
    cdef Py_ssize_t index
    pin_seeds(job)
    update_borders(state, &job.scratch)
    set_window(&state.region[FREE], state.region[FREE].load, job.total)
    for index in range(1, state.count):
        region = &state.region[index]
        set_window(
            region, job.demand[index - 1].target,
            max(region.heaviest, job.demand[index - 1].slack, region.target // COARSE_SLACK),
        )
    return 0


cdef inline int64_t budget_of(const GrowJob* job) noexcept nogil:
    cdef int64_t nodes = job.state.graph.count
    return min(<int64_t>WORK_PER_SEED * job.state.count, MOST_GROW_WORK * nodes) + nodes // 2


cdef inline int even_out(GrowJob* job) except -1 nogil:
    """Get the loads near enough to their targets for prices to do the rest."""
    update_borders(&job.state, &job.scratch)
    return balance(&job.state, &job.scratch, GROW_PATIENCE, budget_of(job) + GROW_BASE_WORK)


cdef inline int renew_bearings(GrowJob* job) except -1 nogil:
    cdef Distances* distances = &job.market.distances
    cdef Py_ssize_t index
    if not job.open:
        return measure_walks(
            distances, &job.state, &job.scratch, costs_on_top(&job.terrain, &job.state.pyramid),
            job.seed,
        )
    if distances.bearing == NULL:
        distances.bearing = <Bearing*>zeros(job.state.count, sizeof(Bearing))
        for index in range(1, job.state.count):
            distances.bearing[index].origin, distances.bearing[index].cost = job.seed[index], 1
            distances.bearing[index].region = <int32_t>index
    return 0


cdef inline int rounds_for(const GrowJob* job, int fewest, int most) noexcept nogil:
    """Long boundaries get fewer rounds: they belong to small regions, which settle sooner."""
    cdef int64_t budget = job.state.pyramid.level[0].count // CELLS_PER_OFFER + BASE_OFFERS
    cdef int64_t boundary = 1
    cdef Py_ssize_t index
    for index in range(job.state.count):
        boundary += job.state.region[index].boundary.count
    return <int>min(max(budget // boundary, fewest), most)


cdef inline int relax_top(GrowJob* job) except -1 nogil:
    """True if the loads were about right from the start, and still are."""
    cdef Partition* state = &job.state
    cdef Bidder* bidder
    cdef Py_ssize_t index
    cdef int turn, rounds
    enter_level(job)
    cdef bint is_calm = total_excess(state) <= job.total // CALM_DIVISOR
    rounds = rounds_for(job, FEWEST_TOP_ROUNDS, MOST_TOP_ROUNDS)
    # Distance counts for more in a small region, or a large one would squeeze it to a line.
    for index in range(1, state.count):
        bidder = &job.market.bidder[index]
        bidder.price = 0
        bidder.slope = <float>(1 / sqrt(sqrt(sqrt(state.region[index].target + 1.0))))
    for turn in range(rounds):
        if turn % ROUNDS_PER_MARCH == 0 and turn + 1 < rounds:
            renew_bearings(job)
        relax(&job.market)
    return even_out(job) and is_calm


cdef inline int relax_level(GrowJob* job) except -1 nogil:
    cdef bint is_last = job.state.pyramid.top == 0
    cdef int rounds = rounds_for(job, 1, GRID_ROUNDS if is_last else MIDDLE_ROUNDS)
    pin_seeds(job)
    if not is_last:
        enter_level(job)
        if job.state.graph.count < CHEAP_MARCH:
            renew_bearings(job)
    for _ in range(rounds):
        relax(&job.market)
    return 0 if is_last else even_out(job)


cdef inline int meet_demands(GrowJob* job) except -1 nogil:
    """Try for the tolerance first, also where a heavy cell allows more. True if all are met."""
    cdef Partition* state = &job.state
    cdef Py_ssize_t index
    cdef const Demand* demand
    cdef bint lenient = False
    update_borders(state, &job.scratch)
    for index in range(1, state.count):
        demand = &job.demand[index - 1]
        set_window(&state.region[index], demand.target, demand.slack)
        lenient |= demand.high - demand.low > 4 * demand.slack
    if lenient:
        even_out(job)
    for index in range(1, state.count):
        state.region[index].low = job.demand[index - 1].low
        state.region[index].high = job.demand[index - 1].high
    cdef int64_t miss = total_excess(state), before
    while not balance(state, &job.scratch, LONG_PATIENCE, budget_of(job) + LAST_GROW_BASE_WORK):
        before, miss = miss, total_excess(state)
        if miss >= RENEWAL_PERCENT / 100.0 * before:
            return False
    return True


cdef inline int trim(GrowJob* job) except -1 nogil:
    """Cut back the regions that are too heavy, and let those that are short take what is freed."""
    cdef Region* region
    cdef Py_ssize_t index
    for index in range(1, job.state.count):
        region = &job.state.region[index]
        if region.load > region.high:
            cut_back(&job.state, &job.scratch, <int32_t>index, region.high)
        region.high = region.target
    return flood_on(&job.state, &job.scratch, NULL, 0)
