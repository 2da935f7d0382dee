"""The one kernel that shifts a border, for plans, chains and searches alike.

It is a pass of Fiduccia and Mattheyses, "A linear-time heuristic for improving network partitions"
(1982), over two regions: the node that lowers the cost most goes first, and each moves at most
once. An order says how much is to cross. The boundary lists lag until `list_moved`.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t

from gridfast._core.containers cimport List, truncate
from gridfast._regions.engine.bounds cimport miss_of, must_pass
from gridfast._regions.engine.cost.distance cimport Lead, guide_in, lead_of, radius_of
from gridfast._regions.engine.graph.level cimport (
    HUB_DEGREE, Level, Ties, mass_of, neighbours, ties_of, width_of
)
from gridfast._regions.engine.graph.moves cimport move, undo
from gridfast._regions.engine.graph.surroundings cimport (
    is_plain_cell, saved_with_corners, saved_within_two_steps
)
from gridfast._regions.engine.refinement.connectivity cimport find_branch
from gridfast._regions.engine.refinement.ranking cimport (
    NO_GAIN, RANKS, Buckets, add_to_bucket, best_rank, open_buckets, rank_of_gain, take_from_bucket
)
from gridfast._regions.engine.state cimport (
    FREE, LISTED, MARKED, UNSETTLED, Cost, Load, Region, Scratch, State, count_work
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport fabsf


cdef enum:
    # During a pass, the upper bits of a moved node's flags count the layers that it lay behind.
    DEPTH_SHIFT = 2
    DEEPEST = 63
    RANKS_PER_OUTLINE = 32  # the scale of gains: the finest rank is then 1/256 of an outline


cdef struct Pass:
    State* state
    Scratch* scratch
    const Level* level
    Order* order
    Buckets offers[2]  # of each region's nodes
    int last_rank[2]  # of each region's moves
    float scale  # of gains, for ranking them
    Lead usual  # along the border, from the first region to the second
    float reluctance  # the cells by which a node must come nearer to a site, to leave home
    double first_miss  # of the pair, where a search minds several loads; or else -1
    bint is_owing  # whether too little or too much has crossed so far


cdef struct Standing:
    double miss, saved, tilt


cdef Order order_for(Manner manner, int32_t first, int32_t second) noexcept nogil:
    """One that asks for nothing to cross."""
    cdef Order order
    order.manner, order.region[0], order.region[1] = manner, first, second
    order.least = order.most = order.aim = order.mass_per_cell = order.moved = order.saved = 0
    order.reach = tuning.lobe_reach if manner == SMOOTHING else tuning.branch_reach
    return order


cdef Order order_within_bounds(const State* state, int32_t first, int32_t second) noexcept nogil:
    """A search that puts the bounds first, the cost second, and even loads last."""
    cdef const Load* a = &state.region[first].load
    cdef const Load* b = &state.region[second].load
    cdef Order order = order_for(SEARCHING, first, second)
    order.least, order.most = must_pass(a, b), -must_pass(b, a)
    if order.least > order.most:
        order.least = order.most = order.least if order.least > 0 else order.most
    if not state.cost.migration:
        order.aim = ((a.amount - a.target) - (b.amount - b.target)) / 2.0
    return order


cdef int shift_border(State* state, Scratch* scratch, Order* order) except -1 nogil:
    """Carry out an order, starting from the nodes in `candidates`. Moves join the journal."""
    cdef Pass job
    cdef Py_ssize_t start = scratch.journal.count, keep = start, idle = 0
    cdef double kept_moved = 0
    cdef int side
    job.state, job.scratch, job.level, job.order = state, scratch, state.level, order
    job.first_miss = miss_of_pair(&job) if state.loads > 1 and order.manner == SEARCHING else -1
    cdef Standing best = standing_of(&job), now
    # Straightening a step takes a whole row of moves that save nothing.
    cdef Py_ssize_t patience = tuning.fm_patience + offer_candidates(&job) // 2
    cdef double deepest = state.level.outline  # a pass that has lost more seldom recovers
    while scratch.work < scratch.deadline:
        side = choose_side(&job)
        if side < 0 or not try_best_offer(&job, side):
            break
        if scratch.journal.count == keep + idle:  # the offer was stale, or refused
            continue
        now, idle = standing_of(&job), scratch.journal.count - keep
        job.is_owing &= order.moved < order.least if order.least > 0 else order.moved > order.most
        if order.manner == SMOOTHING or beats(now, best):
            best, kept_moved, keep, idle = now, order.moved, scratch.journal.count, 0
        elif not job.is_owing:
            if idle >= patience or not best.miss and best.saved - now.saved > deepest:
                break
    order.moved, order.saved = kept_moved, best.saved
    return roll_back(&job, start, keep)


cdef inline double miss_of_pair(const Pass* job) noexcept nogil:
    cdef const Region* region = job.state.region
    cdef const int32_t* pair = job.order.region
    return miss_of(job.state, &region[pair[0]]) + miss_of(job.state, &region[pair[1]])


cdef inline Standing standing_of(const Pass* job) noexcept nogil:
    """Several loads need only get no further out: one border can seldom bring them all in."""
    cdef const Order* order = job.order
    cdef double miss = max(order.least - order.moved, order.moved - order.most, 0.0)
    if job.first_miss >= 0:
        miss = max(miss_of_pair(job) - job.first_miss, 0.0)
    return Standing(miss, order.saved, fabs(order.moved - order.aim))


cdef inline bint beats(Standing new, Standing old) noexcept nogil:
    if new.miss != old.miss:
        return new.miss < old.miss
    return new.saved > old.saved or new.saved == old.saved and new.tilt < old.tilt


cdef int roll_back(Pass* job, Py_ssize_t start, Py_ssize_t keep) except -1 nogil:
    cdef State* state = job.state
    cdef Scratch* scratch = job.scratch
    cdef const Order* order = job.order
    cdef Py_ssize_t at
    for at in range(start, scratch.journal.count):
        state.flags[scratch.journal.item[at].node] &= LISTED
    undo(state, scratch, keep)
    scratch.journal.count = keep
    if keep > start and order.saved:
        for at in range(2):
            state.region[order.region[at]].unsettled = UNSETTLED
    return 0


cdef Py_ssize_t offer_candidates(Pass* job) except -1 nogil:
    """Returns their number."""
    cdef State* state = job.state
    cdef const Order* order = job.order
    cdef List* candidates = &job.scratch.candidates
    cdef Py_ssize_t at, count = 0
    cdef int32_t node
    cdef int side
    truncate(&job.scratch.offers, 0)
    open_buckets(&job.offers[0], &job.scratch.offers)
    open_buckets(&job.offers[1], &job.scratch.offers)
    job.last_rank = [0, 0]
    job.scale = RANKS_PER_OUTLINE / job.level.outline
    job.is_owing = order.least > 0 or order.most < 0
    if state.cost.distance:
        job.usual = usual_lead(job)
        job.reluctance = state.cost.reluctance
        if job.reluctance:
            job.reluctance *= radius_of(state, order.region[0])
    for at in range(candidates.count):
        node = candidates.item[at]
        side = job.level.label[node] != order.region[0]
        if not state.flags[node] & MARKED and not (side and order.manner == ONE_WAY):
            offer(job, node, side)
            state.flags[node] |= MARKED
            candidates.item[count], count = node, count + 1
    for at in range(count):
        state.flags[candidates.item[at]] &= LISTED
    count_work(job.scratch, count)
    return count


cdef Lead usual_lead(const Pass* job) noexcept nogil:
    """The mean along the border. The order fixes what crosses, so only the differences count."""
    cdef const List* candidates = &job.scratch.candidates
    cdef const int32_t* region = job.order.region
    cdef double total = 0, amount = 0, slope = 0, mass
    cdef Py_ssize_t at = 0, step = 1 + 2 * min(candidates.count // 16, 2)
    cdef int32_t node
    cdef Lead lead
    cdef int side
    while at < candidates.count:
        node, at = candidates.item[at], at + step
        if neighbours(job.level, node).count > HUB_DEGREE:
            continue
        side = job.level.label[node] != region[0]
        lead = lead_of(job.state, node, guide_in(job.state, node, region[1 - side]))
        mass = mass_of(job.level, node, job.state.cost.mass_per_cell) / width_of(job.level, node)
        total, slope = total + mass, slope + mass * lead.slope
        amount += mass * (-lead.amount if side else lead.amount)
    return Lead(<float>(amount / total), <float>(slope / total)) if total else Lead(0, 1)


cdef inline bint appraise(const Pass* job, int32_t node, int side, float* gain) noexcept nogil:
    """Find by how much a node's crossing lowers the cost. False if it is not at the border."""
    cdef const Level* level = job.level
    cdef const Cost* cost = &job.state.cost
    cdef int32_t giver = job.order.region[side], taker = job.order.region[1 - side]
    cdef Ties ties = ties_of(level, node, taker)
    cdef int homing
    if not ties.taker:
        return False
    gain[0] = gain_with_distance(job, node, side, ties) if cost.distance else ties.taker - ties.own
    if cost.migration:
        homing = <int>(level.home[node] == taker) - <int>(level.home[node] == giver)
        # What must cross anyway has its migration paid for.
        homing += job.is_owing and side == (job.order.most < 0)
        gain[0] += homing * migration_of(job, node, ties) if homing else 0
    return True


cdef inline float migration_of(const Pass* job, int32_t node, Ties ties) noexcept nogil:
    """Distance is measured by the cell, and so migration must be beside it, or it bends borders."""
    cdef const Cost* cost = &job.state.cost
    if cost.distance:
        return cost.distance * job.reluctance * ties.total / width_of(job.level, node)
    return <float>(cost.migration * mass_of(job.level, node, cost.mass_per_cell))


cdef float gain_with_distance(const Pass* job, int32_t node, int side, Ties ties) noexcept nogil:
    cdef const State* state = job.state
    cdef const Level* level = job.level
    cdef const Cost* cost = &state.cost
    cdef int32_t taker = job.order.region[1 - side], guide = guide_in(state, node, taker)
    cdef float saved = ties.taker - ties.own, pull = lead_of(state, node, guide).amount
    if is_plain_cell(level, node):
        saved = saved_with_corners(level, node, taker, ties)
    elif cost.staleness and level.count < tuning.cheap_level:
        saved = saved_within_two_steps(level, node, taker, ties)
    pull += job.usual.amount if side else -job.usual.amount
    pull *= cost.distance / (job.usual.slope * width_of(level, node))
    if job.order.region[0] == FREE or job.order.region[1] == FREE:
        saved *= <float>tuning.free_boundary
    else:
        pull /= 1 + fabsf(pull) / cost.most_pull
    pull -= cost.distance * cost.staleness * (state.flags[guide] >> DEPTH_SHIFT)
    return saved + pull * ties.total


cdef inline int offer(Pass* job, int32_t node, int side) except -1 nogil:
    """While weight is owed the longest wait goes first, so that a border moves layer by layer."""
    cdef float gain
    if appraise(job, node, side, &gain):
        add_to_bucket(&job.offers[side], rank_of_gain(gain * job.scale), node, job.is_owing)
    return 0


cdef inline int choose_side(const Pass* job) noexcept nogil:
    """Which region gives next, or -1 if the order is done."""
    cdef const Order* order = job.order
    cdef int fuller = order.moved > order.aim
    if order.manner == SMOOTHING:
        return fuller
    if order.moved < order.least:
        return 0
    if order.manner == ONE_WAY:
        return -1
    if order.moved > order.most:
        return 1
    return fuller ^ (best_rank(&job.offers[1 - fuller]) < best_rank(&job.offers[fuller]))


cdef inline int try_best_offer(Pass* job, int side) except -1 nogil:
    """Move a side's best node, unless its offer is stale or it cannot go. False to stop."""
    cdef int rank = best_rank(&job.offers[side])
    cdef const Order* order = job.order
    cdef float gain
    if rank == RANKS:
        return False
    cdef int32_t node = take_from_bucket(&job.offers[side], rank)
    if job.state.flags[node] & MARKED:
        return True
    if order.manner == SMOOTHING and not is_worth_smoothing(job, node, side, rank):
        return False
    if not appraise(job, node, side, &gain):
        return True
    if rank_of_gain(gain * job.scale) > rank:
        add_to_bucket(&job.offers[side], rank_of_gain(gain * job.scale), node, False)
        return True
    if may_move(job, node):
        job.last_rank[side] = rank
        move_branch(job, side, gain)
    return True


cdef inline bint is_worth_smoothing(Pass* job, int32_t node, int side, int rank) noexcept nogil:
    """Once nothing is owed, a move must pay together with its answer, or with what it answers.

    So light nodes that make up for a heavy one never sweep past it, and strand it.
    """
    cdef const Order* order = job.order
    if 2 * fabs(order.aim - order.moved) <= mass_of(job.level, node, order.mass_per_cell):
        job.is_owing = False
        return rank + best_rank(&job.offers[1 - side]) < 2 * NO_GAIN
    return job.is_owing or rank + job.last_rank[1 - side] <= 2 * NO_GAIN


cdef inline int may_move(Pass* job, int32_t node) except -1 nogil:
    """Find its branch, and judge that by the order."""
    cdef const Order* order = job.order
    cdef const List* branch = &job.scratch.branch
    cdef double mass = 0
    cdef Py_ssize_t at
    if not find_branch(job.state, job.scratch, node, order.reach):
        return False
    if order.manner == SEARCHING:
        return True
    for at in range(branch.count):
        mass += mass_of(job.level, branch.item[at], order.mass_per_cell)
    if order.manner == ONE_WAY:
        return order.moved + mass <= order.most
    # A lobe that hangs by a neck is better handed over whole, and made up for in the next round.
    cdef double lobe = job.state.cost.lobe * job.state.region[job.level.label[node]].load.amount
    return branch.count == 1 or mass <= fabs(order.aim - order.moved) + lobe


cdef int move_branch(Pass* job, int side, float gain) except -1 nogil:
    """Move `branch` for the rest of the pass, and offer the nodes behind it."""
    cdef State* state = job.state
    cdef Level* level = state.level
    cdef Order* order = job.order
    cdef const List* branch = &job.scratch.branch
    cdef int32_t taker = order.region[1 - side], node, guide = 0
    cdef int depth = 0
    cdef Py_ssize_t at, i
    for at in range(branch.count):
        node = branch.item[at]
        if at:
            appraise(job, node, side, &gain)
        if state.cost.distance:
            guide = guide_in(state, node, taker)
            depth = min((state.flags[guide] >> DEPTH_SHIFT) + 1, DEEPEST)
        move(state, job.scratch, node, taker)
        if level.bearing != NULL:
            level.bearing[node] = level.bearing[guide]
        state.flags[node] = state.flags[node] & LISTED | MARKED | depth << DEPTH_SHIFT
        order.saved += gain
        order.moved += (1 - 2 * side) * mass_of(level, node, order.mass_per_cell)
    cdef Neighbours around = neighbours(level, branch.item[0])
    for i in range(around.count):
        node = neighbour(around, i)
        if level.label[node] == order.region[side] and not state.flags[node] & MARKED:
            if neighbours(level, node).count <= HUB_DEGREE:
                offer(job, node, side)
    return count_work(job.scratch, 4 * branch.count)
