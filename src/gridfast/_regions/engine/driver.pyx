"""Up the hierarchy to a first labelling, and down again, improving it on every level.

This is the multilevel scheme of Hendrickson and Leland, "A multilevel algorithm for partitioning
graphs" (1995). A job is a start and a cost. Those decide which stages have anything to do.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport discard, take
from gridfast._regions.engine.bounds cimport (
    any_miss, bound_around, excess_of, quota_of, total_excess
)
from gridfast._regions.engine.coarsening.contraction cimport coarsen
from gridfast._regions.engine.cost.sites cimport move_centres, shake_centres, take_bearings
from gridfast._regions.engine.graph.borders cimport update_borders
from gridfast._regions.engine.graph.hierarchy cimport descend, list_boundaries
from gridfast._regions.engine.initial.climbing cimport (
    climb_to_march, climb_to_round, climb_to_suit_flow
)
from gridfast._regions.engine.initial.dividing cimport (
    Groups, has_planes, open_groups, split_ready_groups, split_remaining_groups
)
from gridfast._regions.engine.initial.drafting cimport draft, trim
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.planning.carrying cimport carry
from gridfast._regions.engine.planning.prices cimport plan_by_prices
from gridfast._regions.engine.planning.routes cimport plan_by_routes
from gridfast._regions.engine.refinement.annealing cimport anneal
from gridfast._regions.engine.refinement.balancing cimport balance
from gridfast._regions.engine.refinement.passes cimport refine
from gridfast._regions.engine.refinement.recombination cimport recombine
from gridfast._regions.engine.state cimport FREE, Load, Quota, State, load_of
from gridfast._regions.engine.tuning cimport count_stage, tuning


cdef struct Job:
    State* state
    Start start
    Groups* groups  # NULL unless regions stand for several parts
    int32_t* turns  # the order in which regions carry a routed flow, or NULL
    bint has_plan
    int summit  # the level of the first labelling
    int64_t counted  # the work of the stages so far


cdef int solve(State* state, const Start* start) except -1 nogil:
    """False if old labels would need too much flow. They are then left as they were."""
    cdef Job job = Job(state, start[0], NULL, NULL, False, 0, state.scratch.work)
    if not make_start(&job):
        return False
    job.summit = state.top
    while state.top:
        if job.groups != NULL:
            end_stage(&job, "sweeps", split_ready_groups(job.groups))
        improve_level(&job)
        descend(state)
    if job.summit or job.groups == NULL:
        improve_level(&job)
    if job.groups != NULL and split_remaining_groups(job.groups):
        finish_division(&job)
    keep_promise(&job)
    if start.trims and total_excess(state):
        trim(state)
        end_stage(&job, "trimming", not total_excess(state))
    return True


cdef inline bint is_routed(const Job* job) noexcept nogil:
    """Whether plans seek the least flow, as opposed to the least distance."""
    return job.turns != NULL


cdef int end_stage(Job* job, const char* name, bint improved) except -1 nogil:
    count_stage(name, improved, job.state.scratch.work - job.counted)
    job.counted = job.state.scratch.work
    return check_invariants(job.state, name) if job.state.checked else 0


cdef int make_start(Job* job) except -1 nogil:
    cdef State* state = job.state
    cdef const Start* start = &job.start
    if start.origin == BISECTION:
        job.groups = open_groups(state, start.is_uneven)
        job.turns = <int32_t*>take(&state.arena, state.count, sizeof(int32_t))
        return True
    if start.origin == ANNEALING:
        coarsen(state, start.nodes)
        list_boundaries(state)
        if not state.cost.distance:
            job.turns = <int32_t*>take(&state.arena, state.count, sizeof(int32_t))
        elif state.top:  # the finest level's borders could not follow a shake
            move_centres(state)
            shake_centres(state)
    elif start.origin == DRAFT:
        draft(state, start.widest, start.cover)
    elif state.level.home == NULL:
        climb_to_round(state, start.widest)
    else:
        job.turns = <int32_t*>take(&state.arena, state.count, sizeof(int32_t))
        if state.seed != NULL and not state.cost.is_straight:
            climb_to_march(state)
        update_borders(state)
        set_bounds(state)
        if climb_to_suit_flow(state, job.turns, start.most_flow) > start.most_flow:
            return False
        job.has_plan = not state.top
    end_stage(job, "draft" if start.origin == DRAFT else "climbing", True)
    return True


cdef int finish_division(Job* job) except -1 nogil:
    """Planes are nearly always exact, and then no boundary need ever be listed."""
    cdef State* state = job.state
    set_bounds(state)
    cdef bint is_unfinished = total_excess(state) or not has_planes(state)
    cdef int64_t work = state.scratch.work
    if is_unfinished or state.checked:
        list_boundaries(state)
    if not is_unfinished:  # checks must not move the clock
        state.scratch.work = work
    end_stage(job, "last splits", True)
    return improve_level(job) if is_unfinished else 0


cdef int improve_level(Job* job) except -1 nogil:
    """Plans move the bulk, chains the odd nodes that are left over, and searches the shapes."""
    cdef State* state = job.state
    cdef double miss = INFINITY, before
    cdef Py_ssize_t moves
    cdef int passes = tuning.passes if state.level.lattice == NULL else 1, turn
    update_borders(state)
    set_bounds(state)
    for turn in range(count_rounds(job)):
        before, miss = miss, total_excess(state)
        if is_routed(job) and not job.has_plan and not is_worth_routing(state, miss, before):
            break
        update_borders(state)
        follow_sites(job, turn)
        if not is_routed(job):
            plan_by_prices(state)
        elif not job.has_plan:
            plan_by_routes(state, job.turns)
        job.has_plan = False
        end_stage(job, "planning", True)
        moves = carry(state, job.turns)
        end_stage(job, "carrying", total_excess(state) < miss)
        if state.seed != NULL and moves <= tuning.settled * count_boundary(state):
            break
    if state.cost.distance and (state.cost.bearing == NULL or state.loads > 1):
        follow_sites(job, 0)
    anneal_level(job, False)
    meet_bounds(job, tuning.patience)
    if not state.cost.distance or state.loads > 1:
        end_stage(job, "refining", refine(state, passes))
    return 0


cdef int anneal_level(Job* job, bint may_stay) except -1 nogil:
    """Each level gets an equal share of `effort`. Without it, only several loads are annealed."""
    cdef State* state = job.state
    cdef int64_t work = job.start.work // (job.summit + 1)
    cdef Py_ssize_t index
    if not job.start.work:
        if state.loads == 1 or not (any_miss(state) or state.cost.distance):
            return 0
        for index in range(1, state.count):
            work += tuning.work_per_region * (state.region[index].parts > 0)
            work += tuning.work_per_contact * state.region[index].boundary.count
        work = min(work, tuning.annealing_work * state.cells + tuning.base_work)
    anneal(state, work, job.start.heat or tuning.heat, may_stay)
    return end_stage(job, "annealing", True)


cdef int meet_bounds(Job* job, int patience) except -1 nogil:
    """Chains carry one load."""
    if job.state.loads > 1 or not total_excess(job.state):
        return 0
    if job.state.cost.migration:
        aim_just_inside(job.state)
    return end_stage(job, "balancing", balance(job.state, patience))


cdef int keep_promise(Job* job) except -1 nogil:
    """Where the closer bounds were missed, try harder for those that are promised."""
    cdef State* state = job.state
    cdef Py_ssize_t index
    cdef Quota quota
    cdef Load* load
    cdef int which
    for index in range(1, state.count):
        for which in range(state.loads):
            quota, load = quota_of(state, which, index, 1), load_of(&state.region[index], which)
            load.low, load.high = quota.least, quota.most
    if not any_miss(state):
        return 0
    update_borders(state)
    meet_bounds(job, tuning.last_patience)
    if total_excess(state) and state.seed == NULL and suits_recombining(state):
        discard(&state.level.bearing)
        discard(&state.cost.bearing)  # since regions may change places
        end_stage(job, "recombining", recombine(state))
    if any_miss(state) and (job.start.work or state.loads > 1):
        # Chains spread a miss, and annealing gathers it. Several loads have had no chains.
        follow_sites(job, 0)
        anneal_level(job, True)
    return 0 if state.cost.distance else end_stage(job, "refining", refine(state, 1))


cdef bint suits_recombining(const State* state) noexcept nogil:
    """It would leave large, solid regions in shapes that no refinement mends."""
    if state.loads > 1 or not state.is_connected:
        return False
    if state.cells < tuning.large_region * (state.count - 1):
        return True
    return state.level.lattice == NULL or state.level.lattice.coast > state.cells


cdef void set_bounds(State* state) noexcept nogil:
    cdef Py_ssize_t index = 1
    cdef int which
    bound_around(&state.region[FREE].load, state.region[FREE].load.amount, state.total)
    while index < state.count:
        for which in range(state.loads):
            bound_load(state, index, which)
        index += state.region[index].parts


cdef inline void bound_load(State* state, Py_ssize_t index, int which) noexcept nogil:
    """The quota for a part on the finest level. Other bounds are wide enough for their nodes."""
    cdef int32_t parts = state.region[index].parts
    cdef Load* load = load_of(&state.region[index], which)
    cdef Quota quota = quota_of(state, which, index, parts)
    cdef int64_t target = <int64_t>(state.quotas[which][index + parts - 1].target + 0.5)
    target -= <int64_t>(state.quotas[which][index - 1].target + 0.5)
    # A group keeps half of its slack for the splits to come.
    cdef double slack = quota.slack / 2 if parts > 1 else 0
    slack = max(slack, load.heaviest, tuning.coarse_slack * target)
    bound_around(load, target, <int64_t>slack)
    if parts == 1:
        load.low = min(quota.low, load.low) if state.top else quota.low
        load.high = max(quota.high, load.high) if state.top else quota.high


cdef void aim_just_inside(State* state) noexcept nogil:
    """So that chains move little: they fill other regions towards the middle."""
    cdef Py_ssize_t index
    cdef Load* load
    cdef int64_t margin
    for index in range(1, state.count):
        load = &state.region[index].load
        margin = (load.high - load.low) // 2
        if excess_of(load):
            margin = min(margin, 2 * state.region[index].grain)
        load.target = load.high - margin if load.amount > load.high else load.low + margin


cdef int count_rounds(const Job* job) noexcept nogil:
    """Of planning and carrying. Long boundaries get fewer: small regions settle sooner."""
    cdef const State* state = job.state
    cdef double budget = tuning.offers_per_cell * state.cells + tuning.base_work / 20
    if is_routed(job):
        return tuning.top_rounds
    if state.loads > 1:  # prices for the blend would unbalance what is in it
        return 0
    if state.seed == NULL:
        return tuning.centring_rounds if state.top == job.summit else 2
    cdef double boundary = count_boundary(state)
    if state.top == job.summit:
        return <int>min(max(budget / boundary, tuning.rounds_per_march), tuning.top_rounds)
    return 2 if budget >= 2 * boundary else 1


cdef double count_boundary(const State* state) noexcept nogil:
    """Its nodes, and one more."""
    cdef double nodes = 1
    cdef Py_ssize_t index
    for index in range(state.count):
        nodes += state.region[index].boundary.count
    return nodes


cdef bint is_worth_routing(const State* state, double miss, double before) noexcept nogil:
    """Chains are quicker for what little is left, or once the plans are blocked."""
    cdef double grains = 0
    cdef Py_ssize_t index
    for index in range(1, state.count):
        grains += state.region[index].grain
    return tuning.leftover * grains < miss < tuning.progress * before


cdef int follow_sites(const Job* job, int turn) except -1 nogil:
    cdef State* state = job.state
    if not state.cost.distance or state.cost.bearing != NULL and not are_sites_stale(job, turn):
        return 0
    return move_centres(state) if state.seed == NULL else take_bearings(state)


cdef bint are_sites_stale(const Job* job, int turn) noexcept nogil:
    """Bearings from a march stay good for some rounds, and on the finer levels."""
    cdef const State* state = job.state
    cdef bint is_summit = state.top == job.summit
    if is_routed(job):
        return False
    if state.loads > 1:  # there are no rounds, so this is once on each level
        return True
    if state.seed != NULL:
        if state.cost.is_straight or turn % tuning.rounds_per_march:
            return False
        return is_summit or state.top and state.level.count < tuning.cheap_level
    # Shaken centres wait for the borders, which follow by a layer a round.
    return turn >= tuning.rounds_per_march if is_summit else state.top > 0
