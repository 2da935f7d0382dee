"""Moves nodes at random, and ever less often at a loss.

This is the simulated annealing of Kirkpatrick, Gelatt and Vecchi, "Optimization by simulated
annealing" (1983). Loads may leave their bounds, against springs that grow stiffer. So weight passes
round rings of regions, heavy nodes swap, and several loads find a way in together.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport hold, rewind, take
from gridfast._core.containers cimport List, bits_of, enlarged
from gridfast._regions.engine.bounds cimport miss_of
from gridfast._regions.engine.cost.distance cimport guide_in, lead_of, worth_of_distance
from gridfast._regions.engine.graph.borders cimport update_borders
from gridfast._regions.engine.graph.hierarchy cimport list_boundaries
from gridfast._regions.engine.graph.level cimport (
    MOST_LOADS, Level, Ties, amount_of, neighbours, ties_of, width_of
)
from gridfast._regions.engine.graph.moves cimport AHEAD, move, prefetch_cell, relabel, undo
from gridfast._regions.engine.refinement.connectivity cimport find_branch
from gridfast._regions.engine.refinement.springs cimport (
    Spring, cost_of_adding, follow_load, open_spring, pull_of, tighten
)
from gridfast._regions.engine.state cimport (
    LISTED, MARKED, Region, Scratch, State, count_work, load_of, random_below
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport side_of


# A node is LISTED while it has an offer, and MARKED if it has moved since the best state.
cdef enum:
    CURRENT = 4  # its offer is its only one, and still holds. Most do, which halves the time.
    TICKS = 16  # to a unit of work


cdef struct Offer:
    int32_t node, giver, taker  # the regions are 0 in a new one
    float loss
    float bulk  # its weights together


cdef struct Offers:
    Offer* item
    Py_ssize_t count, room


cdef struct Standing:
    Py_ssize_t outside  # regions that miss their bounds
    double cost  # with a fine for those, and less a constant


cdef struct Stress:
    double miss
    float pull  # the most that its springs give for a unit of bulk


cdef struct Annealer:
    State* state
    Offers offers, next_offers
    Spring* spring  # for each region and load
    Stress* stress  # for each region
    int64_t weight[MOST_LOADS]  # of the offer in hand
    double usual_loss  # of a node that leaves a region from well inside it
    double fine  # on each unit of weight beyond the bounds, in comparing states
    float temperature
    int64_t ticks
    Standing now, best


cdef int anneal(State* state, int64_t work, float heat, bint may_stay) except -1 nogil:
    """Sweep over the boundary while cooling from `heat`, and end in the best state seen.

    Unless it `may_stay`, the first does not count: a refined one would beat all that are not.
    """
    cdef Scratch* scratch = state.scratch
    cdef Py_ssize_t held = state.arena.count, index
    cdef Annealer* job = open_annealer(state)
    cdef int64_t began = scratch.work
    cdef double progress = 0
    if not may_stay:
        job.best.outside = state.count
    while job.next_offers.count and progress < 1 + overtime(job):
        job.temperature = <float>(job.usual_loss * (heat + (tuning.cold - heat) * min(progress, 1)))
        sweep(job)
        for index in range(1, 1 if state.is_connected else state.count):
            if job.stress[index].miss and state.region[index].borders:
                start_piece(job, <int32_t>index)
        progress = (scratch.work - began) / (work + 1.0)
        tighten_springs(job, progress)
    undo(state, scratch, 0)
    rewind(&state.arena, held)
    list_boundaries(state)
    return update_borders(state)


cdef inline double overtime(const Annealer* job) noexcept nogil:
    """Several loads have no chains to finish with. The more regions are out, the less hope."""
    cdef const State* state = job.state
    cdef double inside = 1 - <double>job.best.outside / state.count
    if state.top or state.loads == 1 or not job.best.outside:
        return 0
    return tuning.overtime * inside * inside


cdef Annealer* open_annealer(State* state) except NULL nogil:
    cdef Annealer* job = <Annealer*>take(&state.arena, 1, sizeof(Annealer))
    cdef const Region* region
    cdef Py_ssize_t index, at
    cdef double grain = 0, regions = 0
    cdef int which
    hold(&state.arena, &job.offers.item)
    hold(&state.arena, &job.next_offers.item)
    job.state, job.stress = state, <Stress*>take(&state.arena, state.count, sizeof(Stress))
    job.spring = <Spring*>take(&state.arena, state.count * state.loads, sizeof(Spring))
    update_borders(state)
    for index in range(1, state.count):
        region = &state.region[index]
        grain, regions = grain + region.grain, regions + (region.parts > 0)
        for at in range(region.boundary.count):
            add_offer(job, Offer(region.boundary.item[at], 0, 0, 0, 0))
    job.usual_loss = usual_loss(state, &job.next_offers)
    grain = max(grain / regions, 1)
    cdef float force = <float>(job.usual_loss * most_force(state, regions))
    job.fine = tuning.fine * job.usual_loss / grain
    for index in range(1, state.count):
        region = &state.region[index]
        for which in range(state.first_bound, state.loads):
            open_spring(
                &springs_of(job, index)[which], load_of(region, which),
                max(region.grain, 1) / state.scale[which], stiffness_at(job, 0), force,
            )
        follow_region(job, index)
    job.best, state.scratch.journal.count = job.now, 0
    return job


cdef double most_force(const State* state, double regions) noexcept nogil:
    """Several loads may have no sensible way in, unless regions can be in pieces."""
    cdef double nodes = state.level.count if state.top else state.cells
    if state.loads == 1 or not state.is_connected:
        return INFINITY
    return tuning.most_force / side_of(nodes / regions, state.level.geometry.axes)


cdef double usual_loss(const State* state, const Offers* offers) noexcept nogil:
    cdef double pull = 0
    cdef Py_ssize_t at
    cdef int32_t node
    for at in range(offers.count if state.cost.distance else 0):
        node = offers.item[at].node
        pull += worth_of_distance(state, node) * width_of(state.level, node) / offers.count
    return state.level.outline + pull


cdef inline int add_offer(Annealer* job, Offer offer) except -1 nogil:
    cdef Offers* offers = &job.next_offers
    offers.item = <Offer*>enlarged(offers.item, &offers.room, offers.count + 1, sizeof(Offer))
    offers.item[offers.count] = offer
    offers.count += 1
    return 0


cdef inline Spring* springs_of(const Annealer* job, Py_ssize_t index) noexcept nogil:
    return job.spring + index * job.state.loads


cdef inline void follow_region(Annealer* job, Py_ssize_t index) noexcept nogil:
    """After its loads have changed, or its springs."""
    cdef const State* state = job.state
    cdef Spring* spring
    cdef Stress* stress = &job.stress[index]
    cdef double miss = miss_of(state, &state.region[index])
    cdef float pull = 0
    cdef int which
    for which in range(state.first_bound, state.loads):
        spring = &springs_of(job, index)[which]
        follow_load(spring, load_of(&state.region[index], which))
        pull = max(pull, pull_of(spring))
    job.now.outside += <int>(miss > 0) - <int>(stress.miss > 0)
    job.now.cost += job.fine * (miss - stress.miss)
    stress[0] = Stress(miss, pull / max(state.region[index].grain, 1))


cdef inline float stiffness_at(const Annealer* job, double progress) noexcept nogil:
    """A fourth power, since an exponential would round differently on other platforms."""
    cdef double first = tuning.stiffness if job.state.loads == 1 else tuning.stiffness_of_several
    cdef double root = 1 + tuning.stiffening * progress
    return <float>(job.usual_loss * first * root * root * root * root)


cdef void tighten_springs(Annealer* job, double progress) noexcept nogil:
    cdef const State* state = job.state
    cdef float stiffness = stiffness_at(job, progress)
    cdef Py_ssize_t index
    cdef int which
    for index in range(1, state.count):
        for which in range(state.first_bound, state.loads):
            tighten(&springs_of(job, index)[which], stiffness)
        follow_region(job, index)
    job.ticks += TICKS + 2 * state.count * state.loads


cdef int sweep(Annealer* job) except -1 nogil:
    """A new offer goes in beside that of the neighbour which moved, so both share the cache."""
    cdef State* state = job.state
    cdef Py_ssize_t at
    cdef Offer offer
    cdef float spare, pull
    job.offers, job.next_offers = job.next_offers, job.offers
    job.next_offers.count = 0
    cdef Py_ssize_t ahead = 0 if state.level.lattice == NULL else job.offers.count - AHEAD
    for at in range(job.offers.count):
        offer = job.offers.item[at]
        if at < ahead and not state.flags[job.offers.item[at + AHEAD].node] & CURRENT:
            prefetch_cell(state, job.offers.item[at + AHEAD].node)
        if state.flags[offer.node] & CURRENT or renew(job, &offer):
            add_offer(job, offer)
            spare = job.temperature * random_loss(state.scratch) - offer.loss
            pull = job.stress[offer.giver].pull + job.stress[offer.taker].pull
            if spare + pull * offer.bulk >= 0:  # most fail here, and are never weighed
                weigh_offer(job, offer.node)
                if penalty_of(job, &offer) <= spare:
                    take_offer(job, &offer, spare)
        job.ticks += 2
        if job.ticks > 16 * TICKS:
            count_work(state.scratch, job.ticks // TICKS)
            job.ticks = 0
    return 0


cdef inline bint renew(Annealer* job, Offer* offer) noexcept nogil:
    """For any of the other regions beside its node. False if there is none."""
    cdef State* state = job.state
    cdef const int32_t* label = state.level.label
    cdef Neighbours around = neighbours(state.level, offer.node)
    cdef Py_ssize_t at = random_below(state.scratch, around.count), i
    cdef int32_t giver = label[offer.node], taker = -1, other
    for i in range(around.count):
        other = label[neighbour(around, i)]
        taker = other if (other != giver) & ((i <= at) | (taker < 0)) else taker
    job.ticks += 2 + around.count
    if taker < 0:
        state.flags[offer.node] &= ~LISTED
        return False
    cdef Ties ties = ties_of(state.level, offer.node, taker)
    if not offer.giver:
        offer.bulk = weigh_offer(job, offer.node)
    offer.giver, offer.taker = giver, taker
    offer.loss = loss_of(job, offer.node, taker, ties)
    state.flags[offer.node] |= CURRENT * <int>(ties.own + ties.taker > 0.9999 * ties.total)
    return True


cdef inline float random_loss(Scratch* scratch) noexcept nogil:
    """Exponential, roughly. A float's bits stand for its logarithm, which no library may round."""
    cdef float share = (1 + random_below(scratch, 1 << 24)) / <float>(1 << 24)
    return (0x3F800000 - bits_of(share)) * <float>(0.693 / (1 << 23))


cdef inline float loss_of(Annealer* job, int32_t node, int32_t taker, Ties ties) noexcept nogil:
    cdef const State* state = job.state
    if not state.cost.distance:
        return ties.own - ties.taker
    cdef float nearer = lead_of(state, node, guide_in(state, node, taker)).amount
    job.ticks += TICKS // 2
    return ties.own - ties.taker - worth_of_distance(state, node) * nearer


cdef inline float weigh_offer(Annealer* job, int32_t node) noexcept nogil:
    """Returns its bulk."""
    cdef const State* state = job.state
    cdef double bulk = 0
    cdef int which
    for which in range(state.first_bound, state.loads):
        job.weight[which] = amount_of(state.level, node, which)
        bulk += job.weight[which] * state.scale[which]
    job.ticks += state.loads
    return <float>bulk


cdef inline float penalty_of(const Annealer* job, const Offer* offer) noexcept nogil:
    cdef const Spring* giver = springs_of(job, offer.giver)
    cdef const Spring* taker = springs_of(job, offer.taker)
    cdef float total = 0
    cdef int which
    for which in range(job.state.first_bound, job.state.loads):
        total += cost_of_adding(&giver[which], -job.weight[which])
        total += cost_of_adding(&taker[which], job.weight[which])
    return total


cdef int start_piece(Annealer* job, int32_t taker) except -1 nogil:
    """A region that is out may start a new piece, with the best of some nodes from further off.

    It walks to those from region to region, so it stays in its district.
    """
    cdef State* state = job.state
    cdef const Region* region = &state.region[taker]
    cdef float spare = job.temperature * random_loss(state.scratch), least = spare, loss
    cdef Offer offer, best
    cdef Ties ties
    for _ in range(tuning.founding_tries):
        region = &state.region[region.border[random_below(state.scratch, region.borders)].to]
        offer.node = node_in(state, region)
        offer.giver, offer.taker = state.level.label[offer.node], taker
        ties = ties_of(state.level, offer.node, taker)
        offer.loss = ties.own - ties.taker
        weigh_offer(job, offer.node)
        loss = offer.loss + penalty_of(job, &offer)
        if loss < least and offer.giver != taker:
            best, least = offer, loss
        job.ticks += TICKS
    if least >= spare:
        return 0
    if not state.flags[best.node] & LISTED:
        add_offer(job, Offer(best.node, 0, 0, 0, 0))
        state.flags[best.node] |= LISTED
    weigh_offer(job, best.node)
    return take_offer(job, &best, 0)


cdef inline int32_t node_in(State* state, const Region* region) noexcept nogil:
    """Or near it: any that lies a few steps from its boundary as it was."""
    cdef int32_t node = region.boundary.item[random_below(state.scratch, region.boundary.count)]
    cdef Neighbours around
    for _ in range(random_below(state.scratch, 4)):
        around = neighbours(state.level, node)
        node = neighbour(around, random_below(state.scratch, around.count))
    return node


cdef int take_offer(Annealer* job, Offer* offer, float spare) except -1 nogil:
    """Unless its branch's penalty is more than can be spared."""
    cdef State* state = job.state
    cdef const List* branch = &state.scratch.branch
    cdef Py_ssize_t at
    cdef int32_t node
    cdef int which
    job.ticks += TICKS
    if not find_branch(state, state.scratch, offer.node, tuning.branch_reach):
        return 0
    for at in range(1, branch.count):
        for which in range(state.first_bound, state.loads):
            job.weight[which] += amount_of(state.level, branch.item[at], which)
    if branch.count > 1 and penalty_of(job, offer) > spare:
        return 0
    for at in range(branch.count):
        node = branch.item[at]
        if at:
            offer.loss = loss_of(job, node, offer.taker, ties_of(state.level, node, offer.taker))
        job.now.cost += offer.loss
        move_node(job, node, offer.taker)
    follow_region(job, offer.giver)
    follow_region(job, offer.taker)
    # Fewer regions out, or as many at no higher cost.
    if (job.now.outside - job.best.outside or job.now.cost - job.best.cost) <= 0:
        keep_as_best(job)
    return 0


cdef inline int move_node(Annealer* job, int32_t node, int32_t taker) except -1 nogil:
    """Only its first move since the best state need be undone."""
    cdef State* state = job.state
    cdef Level* level = state.level
    cdef Neighbours around = neighbours(level, node)
    cdef int32_t guide = node if level.bearing == NULL else guide_in(state, node, taker), other
    cdef Py_ssize_t i
    if state.flags[node] & MARKED:
        relabel(state, node, taker)
    else:
        move(state, state.scratch, node, taker)
    state.flags[node] = LISTED | MARKED
    if level.bearing != NULL:
        level.bearing[node] = level.bearing[guide]
    for i in range(around.count):
        other = neighbour(around, i)
        if not state.flags[other] & LISTED:
            add_offer(job, Offer(other, 0, 0, 0, 0))
        state.flags[other] = state.flags[other] & MARKED | LISTED
    job.ticks += around.count
    return 0


cdef void keep_as_best(Annealer* job) noexcept nogil:
    cdef Scratch* scratch = job.state.scratch
    cdef Py_ssize_t at
    for at in range(scratch.journal.count):
        job.state.flags[scratch.journal.item[at].node] &= ~MARKED
    job.best, scratch.journal.count = job.now, 0
