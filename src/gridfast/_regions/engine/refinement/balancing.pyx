"""Brings loads within their bounds by passing weight along chains of adjacent regions.

A region that is too heavy pushes weight to the nearest one with room, and one that is too light
pulls from the nearest with some to spare: the paths of Sanders and Schulz, "Think locally, act
globally" (2013). A border that fails to carry its share is blocked, so the next chain goes round.
"""

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from gridfast._core.containers cimport List, append, truncate
from gridfast._regions.engine.bounds cimport beyond, excess, strain, total_strain
from gridfast._regions.engine.graph.borders cimport find_candidates, update_borders, update_region
from gridfast._regions.engine.graph.moves cimport list_moved, undo
from gridfast._regions.engine.refinement.shifting cimport (
    ONE_WAY, SEARCHING, Order, order_for, shift_border
)
from gridfast._regions.engine.state cimport (
    Border, Load, Region, Scratch, State, Visit, count_work, random_below
)
from gridfast._regions.engine.tuning cimport tuning


cdef struct Search:
    int32_t stamp  # marks its blocked borders, and the regions from which no chain leads anywhere
    int sign  # 1 to push weight away from a region, -1 to pull it in
    int boldness  # the rounds since the last progress
    Py_ssize_t horizon  # in regions, for a chain
    double relief  # the strain that its moves have taken away


cdef int balance(State* state, int patience) except -1 nogil:
    """Work in rounds, and end in the best state seen. True if that is better than the first.

    It gives up after `patience` rounds in a row without progress, each bolder than the last, or
    once a budget of work has brought none. The first round makes do with the borders as listed.
    """
    cdef Scratch* scratch = state.scratch
    cdef double first = total_strain(state), best = first, now
    cdef int64_t budget = min(
        tuning.coarse_balancing_work * state.level.count + tuning.base_work // 10,
        tuning.balancing_work * state.cells + tuning.base_work,
        state.most_work,
    )
    cdef int stalls = 0
    scratch.deadline, scratch.journal.count = scratch.work + budget, 0
    while best and stalls < patience and scratch.work < scratch.deadline:
        play_round(state, stalls)
        now, stalls = total_strain(state), stalls + 1
        if now < tuning.progress * best:
            stalls, scratch.deadline = 0, scratch.work + budget
        if now < best:
            best, scratch.journal.count = now, 0
        if best:
            update_borders(state)
    undo(state, scratch, 0)
    list_moved(state, scratch, 0)
    scratch.deadline, scratch.journal.count = INT64_MAX, 0
    return best < first


cdef int play_round(State* state, int boldness) except -1 nogil:
    cdef Py_ssize_t first = random_below(state.scratch, state.count), turn
    cdef Search search
    cdef int sign
    for sign in range(1, -2, -2):
        state.stamp += 1
        search = Search(state.stamp, sign, boldness, state.count, 0)
        for turn in range(first, first + state.count):
            relieve(state, <int32_t>(turn % state.count), &search)
    for turn in range(first, first + state.count if boldness > 1 else 0):
        for _ in range(tuning.kicks):
            kick(state, <int32_t>(turn % state.count), boldness)
    return 0


cdef int kick(State* state, int32_t index, int boldness) except -1 nogil:
    """Force a branch of any size across a border, and relieve both sides. Undo it if that is worse.

    Nothing less frees a region that the thin arms of others wall in.
    """
    cdef Scratch* scratch = state.scratch
    cdef const Region* region = &state.region[index]
    if not excess(region) or not region.borders or scratch.work >= scratch.deadline:
        return 0
    cdef Py_ssize_t start = scratch.journal.count
    cdef const Border* border = &region.border[random_below(scratch, region.borders)]
    cdef int sign = 1 if beyond(&region.load, 1) > 0 else -1
    cdef Search search = Search(0, sign, boldness, tuning.horizon, 0)
    cdef int32_t sides[2]
    cdef int turn
    sides[0], sides[1] = border.to, index
    if not hand_over(state, index, border, excess(region), &search, True):
        return 0
    for turn in range(2 * tuning.repairs):
        update_region(state, scratch, sides[turn % 2])
        state.stamp += 1
        search.stamp = state.stamp
        relieve(state, sides[turn % 2], &search)
        search.sign = -search.sign
    if search.relief < 0:
        undo(state, scratch, start)
        list_moved(state, scratch, start)
        scratch.journal.count = start
    return update_region(state, scratch, index)


cdef int relieve(State* state, int32_t index, Search* search) except -1 nogil:
    """Once it is within bounds, a bold search goes on from where its last chain was blocked."""
    cdef Scratch* scratch = state.scratch
    cdef Py_ssize_t chains = tuning.chains + state.region[index].borders
    cdef int32_t last
    while (
        chains
        and beyond(&state.region[index].load, search.sign) > 0
        and scratch.visit[index].stamp != search.stamp
        and scratch.work < scratch.deadline
        and find_chain(state, index, search)
    ):
        last, chains = pass_along(state, index, search), chains - 1
        if search.boldness and beyond(&state.region[index].load, search.sign) <= 0:
            index = last
    return 0


cdef inline int64_t surplus(const Load* load, const Search* search) noexcept nogil:
    """What a region should pass on, or if negative, what it can absorb.

    That is half way from its bound to its target, until progress stalls.
    """
    if search.boldness:
        return beyond(load, search.sign)
    return (beyond(load, search.sign) + search.sign * (load.amount - load.target)) // 2


cdef inline bint can_absorb(const Load* load, int64_t need, const Search* search) noexcept nogil:
    """Whether a chain is worth ending here. A sliver of room is not, until progress stalls."""
    cdef int64_t room = -surplus(load, search)
    return room > 0 and (
        search.boldness or room >= need or search.sign * (load.amount - load.target) < 0
    )


cdef int find_chain(State* state, int32_t start, const Search* search) except -1 nogil:
    """Search breadth-first for a region that can absorb, and list the way back in `notes`."""
    cdef Scratch* scratch = state.scratch
    cdef List* queue = &scratch.queue
    cdef int64_t need = surplus(&state.region[start].load, search), room = 0
    cdef const Region* region
    cdef const Border* border
    cdef Visit* visit
    cdef Py_ssize_t done = 0, at
    cdef int32_t end = -1
    state.stamp += 1
    scratch.visit[start].stamp = state.stamp
    truncate(queue, 0)
    append(queue, start)
    while done < min(queue.count, search.horizon) and end < 0:
        region = &state.region[queue.item[done]]
        at = random_below(scratch, region.borders)
        for _ in range(region.borders):
            at = at + 1 if at + 1 < region.borders else 0
            border, visit = &region.border[at], &scratch.visit[region.border[at].to]
            if border.blocked[search.sign > 0] == search.stamp:
                continue
            if visit.stamp == state.stamp or visit.stamp == search.stamp:
                continue
            visit[0] = Visit(state.stamp, <int32_t>at, queue.item[done])
            append(queue, border.to)
            if can_absorb(&state.region[border.to].load, need, search):
                if -surplus(&state.region[border.to].load, search) > room:
                    end, room = border.to, -surplus(&state.region[border.to].load, search)
        done += 1
    count_work(scratch, queue.count)
    if end < 0:
        for at in range(queue.count):
            scratch.visit[queue.item[at]].stamp = search.stamp
        return False
    truncate(&scratch.notes, 0)
    while end != start:
        append(&scratch.notes, end)
        end = scratch.visit[end].previous
    return True


cdef int pass_along(State* state, int32_t here, Search* search) except -1 nogil:
    """Hand weight down the chain. Each region passes on what it got and cannot absorb.

    Returns the last that got any.
    """
    cdef Scratch* scratch = state.scratch
    cdef const List* chain = &scratch.notes
    cdef Py_ssize_t ahead = chain.count
    cdef int64_t wanted = -surplus(&state.region[chain.item[0]].load, search), moved
    cdef Border* border
    while ahead:
        wanted, ahead = min(wanted, surplus(&state.region[here].load, search)), ahead - 1
        if wanted <= 0:
            break
        border = &state.region[here].border[scratch.visit[chain.item[ahead]].slot]
        moved = hand_over(state, here, border, wanted, search, False)
        if moved < wanted:
            border.blocked[search.sign > 0] = search.stamp
        here, wanted = border.to if moved > 0 else here, moved
    return here


cdef int64_t hand_over(
    State* state, int32_t here, const Border* border, int64_t wanted, Search* search,
    bint is_forced,
) except? -1 nogil:
    """Push or pull weight across a border, without taking `here` past its other bound.

    Where only large branches can move, a bold round lets small nodes come back.
    """
    cdef Scratch* scratch = state.scratch
    cdef Py_ssize_t start = scratch.journal.count
    cdef const Load* load = &state.region[here].load
    cdef int64_t before = load.amount
    cdef bint is_both_ways = search.boldness > 1 and not is_forced
    cdef Order order = order_for(SEARCHING if is_both_ways else ONE_WAY, here, border.to)
    if search.sign < 0:
        order.region[0], order.region[1] = border.to, here
    order.least = order.aim = wanted
    order.most = INFINITY if is_forced else max(wanted, -beyond(load, -search.sign))
    order.reach <<= min(tuning.reach_doublings * search.boldness, 24)
    find_candidates(state, scratch, here, border)
    if search.boldness:
        shuffle(scratch, &scratch.candidates)
    search.relief += strain(&state.region[here]) + strain(&state.region[border.to])
    shift_border(state, scratch, &order)
    search.relief -= strain(&state.region[here]) + strain(&state.region[border.to])
    list_moved(state, scratch, start)
    return search.sign * (before - load.amount)


cdef void shuffle(Scratch* scratch, List* nodes) noexcept nogil:
    """So that a round which stalled is not played again move for move."""
    cdef Py_ssize_t at, other
    for at in range(1, nodes.count):
        other = random_below(scratch, at + 1)
        nodes.item[at], nodes.item[other] = nodes.item[other], nodes.item[at]
