"""Brings loads into their windows by passing weight along chains of adjacent regions.

A region that is too heavy pushes weight to the nearest one with room, and one that is too light
pulls from the nearest with some to spare. A border that fails to carry its share is shut for the
round, so the next chain goes another way.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from gridfast._kernels.borders cimport find_front, survey
from gridfast._kernels.containers cimport (
    Entry, Heap, List, append, clear, newest_first, pop, push, rank_of
)
from gridfast._kernels.graph cimport Around, look
from gridfast._kernels.regions cimport (
    Border, Region, Regions, contact, draw, enlist_moved, excess, find_branch, move, spend, undo
)


cdef enum:
    CHAINS = 16  # for one region in one round, beyond one for each of its borders


cdef struct Round:
    int sign  # 1 to push weight away from a region, -1 to pull it in
    Py_ssize_t reach
    bint to_the_brim  # whether to aim at the edges of the windows, not well inside them
    bint force  # whether a branch may move even though it is too heavy
    int64_t dead_end  # the `visit` of regions from which no chain leads anywhere


cdef inline int offer(Regions* regions, int32_t node, int32_t taker, Heap* heap) except -1 nogil:
    """Queue a node by what moving it saves."""
    cdef int64_t gain
    cdef double saving
    if regions.cost == NULL:
        contact(regions, node, taker, &gain)
        return push(heap, newest_first(heap, gain), node)
    saving = regions.cost(regions.context, regions.graph, node, regions.label[node], taker)
    return push(heap, <int64_t>(saving * 65536), node)


cdef int offer_front(Regions* regions, int32_t a, int32_t b, bint both) except -1 nogil:
    """Queue what `a` could give to `b` from `front` in the first heap; if `both`, the reverse."""
    cdef Py_ssize_t at
    cdef int32_t node
    clear(&regions.heap[0])
    clear(&regions.heap[1])
    for at in range(regions.front.count):
        node = regions.front.item[at]
        if regions.label[node] == a:
            offer(regions, node, b, &regions.heap[0])
        elif both:
            offer(regions, node, a, &regions.heap[1])
    return 0


cdef int offer_around(
    Regions* regions, int32_t node, int32_t giver, int32_t taker, Heap* heap
) except -1 nogil:
    """Queue the nodes that a move has exposed."""
    cdef Around around
    cdef int i
    look(regions.graph, node, &around)
    for i in range(around.count):
        if regions.label[around.edge[i].to] == giver:
            offer(regions, around.edge[i].to, taker, heap)
    return spend(regions, 4)


cdef int64_t transfer(
    Regions* regions, int32_t giver, int32_t taker, int64_t wanted, int64_t most, Py_ssize_t reach
) except -1 nogil:
    """Move `wanted` weight or more across `front`, best nodes first, but never over `most`.

    Returns the weight moved, which is less where the giver cannot spare it and stay connected.
    """
    cdef Py_ssize_t start = regions.journal.count, at
    cdef int64_t moved = 0, weight, gain
    cdef Entry entry
    offer_front(regions, giver, taker, False)
    while moved < wanted and regions.heap[0].count:
        entry = pop(&regions.heap[0])
        if regions.label[entry.node] != giver:
            continue
        if regions.cost == NULL:
            contact(regions, entry.node, taker, &gain)
            if gain != rank_of(entry.key):
                continue
        weight = find_branch(regions, entry.node, reach)
        if weight < 0 or weight > most - moved:
            continue
        moved += weight
        for at in range(regions.branch.count):
            move(regions, regions.branch.item[at], taker)
        offer_around(regions, entry.node, giver, taker, &regions.heap[0])
    enlist_moved(regions, start)
    return moved


cdef int64_t total_excess(const Regions* regions) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t index
    for index in range(regions.count):
        total += excess(&regions.region[index])
    return total


cdef double strain(const Regions* regions) noexcept nogil:
    """Squares, so that many small misses are preferred to one large one."""
    cdef double total = 0, miss
    cdef Py_ssize_t index
    for index in range(regions.count):
        miss = <double>excess(&regions.region[index])
        total += miss * miss
    return total


cdef int balance(Regions* regions, int patience, int64_t budget) except -1 nogil:
    """Work in rounds, from a fresh survey, and end in the best state seen. True if balanced.

    Gives up after `patience` rounds in a row without progress, each bolder than the last, or
    after `budget` work.
    """
    cdef int64_t deadline = regions.work + budget
    cdef double best = strain(regions), now
    cdef int stalls = 0
    cdef Py_ssize_t index, first
    cdef Round plan
    regions.journal.count = 0
    while best and stalls < patience and regions.work < deadline:
        plan.reach = <Py_ssize_t>FIRST_REACH << min(3 * stalls, 24)
        plan.to_the_brim = stalls > 0
        plan.force = stalls % 3 == 2
        first = draw(regions, regions.count)
        for plan.sign in range(1, -2, -2):
            regions.visits += 1
            plan.dead_end = regions.visits
            for index in range(first, first + regions.count):
                settle(regions, <int32_t>(index % regions.count), &plan, deadline)
        now = strain(regions)
        stalls = 0 if now < best * 0.9 else stalls + 1
        if now < best:
            best, regions.journal.count = now, 0
        survey(regions)
    if regions.journal.count:
        undo(regions, 0, True)
        survey(regions)
    return best == 0


cdef inline int64_t beyond(const Region* region, int sign) noexcept nogil:
    """How far a region is past the edge of its window that a round works on."""
    return region.load - region.high if sign > 0 else region.low - region.load


cdef inline int64_t surplus(const Region* region, const Round* plan) noexcept nogil:
    """What a region should pass on, or if negative, what it can absorb."""
    if plan.to_the_brim:
        return beyond(region, plan.sign)
    return (beyond(region, plan.sign) + plan.sign * (region.load - region.target)) // 2


cdef int settle(
    Regions* regions, int32_t index, const Round* plan, int64_t deadline
) except -1 nogil:
    cdef const Region* region = &regions.region[index]
    cdef Py_ssize_t chains = CHAINS + region.borders
    while (
        chains
        and beyond(region, plan.sign) > 0
        and region.visit != plan.dead_end
        and regions.work < deadline
        and find_chain(regions, index, plan)
    ):
        pass_along(regions, index, plan)
        chains -= 1
    return 0


cdef int find_chain(Regions* regions, int32_t start, const Round* plan) except -1 nogil:
    """Search breadth-first for a region that can absorb, and list the way back in `chain`."""
    cdef List* queue = &regions.queue
    cdef int64_t need = surplus(&regions.region[start], plan)
    cdef Region* region
    cdef Region* other
    cdef Py_ssize_t done = 0, turn, first, at
    cdef int32_t end = -1
    regions.visits += 1
    regions.region[start].visit = regions.visits
    queue.count = regions.chain.count = 0
    append(queue, start)
    while done < queue.count and end < 0:
        region = &regions.region[queue.item[done]]
        first = draw(regions, region.borders)
        for turn in range(region.borders):
            at = (first + turn) % region.borders
            other = &regions.region[region.border[at].to]
            if region.border[at].shut[plan.sign > 0] or other.visit in (
                regions.visits, plan.dead_end
            ):
                continue
            other.visit, other.previous, other.slot = regions.visits, queue.item[done], at
            append(queue, region.border[at].to)
            if can_absorb(other, need, plan) and (
                end < 0 or surplus(other, plan) < surplus(&regions.region[end], plan)
            ):
                end = region.border[at].to
        done += 1
    spend(regions, queue.count)
    if end < 0:
        for at in range(queue.count):
            regions.region[queue.item[at]].visit = plan.dead_end
        return False
    while end != start:
        append(&regions.chain, end)
        end = regions.region[end].previous
    return True


cdef inline bint can_absorb(const Region* region, int64_t need, const Round* plan) noexcept nogil:
    """Whether a chain is worth ending here. A sliver of room is not, until progress stalls."""
    cdef int64_t room = -surplus(region, plan)
    return room > 0 and (
        plan.to_the_brim or room >= need or plan.sign * (region.load - region.target) < 0
    )


cdef int pass_along(Regions* regions, int32_t here, const Round* plan) except -1 nogil:
    """Hand weight down `chain`. Each region passes on what it got and cannot absorb."""
    cdef Region* region = &regions.region[here]
    cdef int64_t wanted = min(
        surplus(region, plan), -surplus(&regions.region[regions.chain.item[0]], plan)
    )
    cdef int64_t most, moved
    cdef int32_t there, giver, taker
    cdef Border* border
    cdef Py_ssize_t step
    for step in range(regions.chain.count - 1, -1, -1):
        there = regions.chain.item[step]
        border = &region.border[regions.region[there].slot]
        giver, taker = (here, there) if plan.sign > 0 else (there, here)
        most = max(wanted, -beyond(region, -plan.sign))
        find_front(regions, here, border)
        moved = transfer(regions, giver, taker, wanted, most, plan.reach)
        if moved < wanted:
            border.shut[plan.sign > 0] = True
            if plan.force and not moved:
                moved = transfer(regions, giver, taker, wanted, INT64_MAX, plan.reach)
        here, region = there, &regions.region[there]
        wanted = min(moved, surplus(region, plan))
        if wanted <= 0:
            break
    return 0
