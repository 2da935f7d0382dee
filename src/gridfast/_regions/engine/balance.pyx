"""Brings loads into their windows by passing weight along chains of adjacent regions.

A region that is too heavy pushes weight to the nearest one with room, and one that is too light
pulls from the nearest with some to spare. A border that fails to carry its share is shut, so the
next chain goes another way. Where only large branches can move, regions are shaken.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from gridfast._regions.engine.borders cimport find_front, survey
from gridfast._core.containers cimport List, append
from gridfast._regions.engine.regions cimport Border, Region, Regions, draw, excess, spend, undo
from gridfast._regions.engine.transfer cimport FIRST_REACH, transfer


cdef enum:
    CHAINS = 16  # for one region in one search, beyond one for each of its borders
    SHAKES = 8  # for one region in one round
    SHAKE_HORIZON = 32
    SETTLINGS = 2  # after one shake


cdef struct Search:
    int64_t stamp  # marks its shut borders, and the regions from which no chain leads anywhere
    int sign  # 1 to push weight away from a region, -1 to pull it in
    Py_ssize_t reach  # in nodes, for a branch
    Py_ssize_t horizon  # in regions, for a chain
    bint to_the_brim  # whether to aim at the edges of the windows, not well inside them
    double added_strain


cdef int64_t total_excess(const Regions* regions) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t index
    for index in range(regions.count):
        total += excess(&regions.region[index])
    return total


cdef inline double strain(const Region* region) noexcept nogil:
    """A square, so that many small misses are preferred to one large one."""
    return <double>excess(region) * <double>excess(region)


cdef double total_strain(const Regions* regions) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(regions.count):
        total += strain(&regions.region[index])
    return total


cdef int balance(Regions* regions, int patience, int64_t budget) except -1 nogil:
    """Work in rounds, from a fresh survey, and end in the best state seen. True if balanced.

    Gives up after `patience` rounds in a row without progress, each bolder than the last, or
    after `budget` work.
    """
    cdef double best = total_strain(regions), now
    cdef int stalls = 0
    regions.deadline, regions.journal.count = regions.work + budget, 0
    while best and stalls < patience and regions.work < regions.deadline:
        play_round(regions, stalls)
        now = total_strain(regions)
        stalls = 0 if now < 0.9 * best else stalls + 1
        if now < best:
            best, regions.journal.count = now, 0
        survey(regions)
    regions.deadline = INT64_MAX
    if regions.journal.count:
        undo(regions, 0, True)
        survey(regions)
    return best == 0


cdef int play_round(Regions* regions, int boldness) except -1 nogil:
    cdef Py_ssize_t reach = <Py_ssize_t>FIRST_REACH << min(3 * boldness, 24)
    cdef Py_ssize_t first = draw(regions, regions.count), turn
    cdef Search search = Search(0, 0, reach, regions.count, boldness > 0, 0)
    cdef int sign
    for sign in range(1, -2, -2):
        restart(regions, &search, sign)
        for turn in range(first, first + regions.count):
            settle(regions, <int32_t>(turn % regions.count), &search)
    if boldness >= 2:
        search.horizon = SHAKE_HORIZON
        for turn in range(first, first + regions.count):
            for _ in range(SHAKES):
                shake(regions, <int32_t>(turn % regions.count), &search)
    return 0


cdef inline void restart(Regions* regions, Search* search, int sign) noexcept nogil:
    regions.visits += 1
    search.stamp, search.sign = regions.visits, sign


cdef int shake(Regions* regions, int32_t index, Search* search) except -1 nogil:
    """Force a branch across a border, and settle both sides. Undo it all if that is worse."""
    cdef Region* region = &regions.region[index]
    cdef Py_ssize_t start = regions.journal.count
    if not excess(region) or not region.borders or regions.work >= regions.deadline:
        return 0
    cdef const Border* border = &region.border[draw(regions, region.borders)]
    cdef int sign = 1 if region.load > region.high else -1
    cdef int32_t other = border.to
    search.sign, search.added_strain = sign, 0
    if not carry(regions, index, border, excess(region), INT64_MAX, search):
        return 0
    for _ in range(SETTLINGS):
        restart(regions, search, sign)
        settle(regions, other, search)
        restart(regions, search, -sign)
        settle(regions, index, search)
    if search.added_strain > 0:
        undo(regions, start, True)
    return 0


cdef inline int64_t beyond(const Region* region, int sign) noexcept nogil:
    """How far a region is past the edge of its window that a search works on."""
    return region.load - region.high if sign > 0 else region.low - region.load


cdef inline int64_t surplus(const Region* region, const Search* search) noexcept nogil:
    """What a region should pass on, or if negative, what it can absorb."""
    if search.to_the_brim:
        return beyond(region, search.sign)
    return (beyond(region, search.sign) + search.sign * (region.load - region.target)) // 2


cdef int settle(Regions* regions, int32_t index, Search* search) except -1 nogil:
    cdef const Region* region = &regions.region[index]
    cdef Py_ssize_t chains = CHAINS + region.borders
    while (
        chains
        and beyond(region, search.sign) > 0
        and region.visit != search.stamp
        and regions.work < regions.deadline
        and find_chain(regions, index, search)
    ):
        pass_along(regions, index, search)
        chains -= 1
    return 0


cdef int find_chain(Regions* regions, int32_t start, const Search* search) except -1 nogil:
    """Search breadth-first for a region that can absorb, and list the way back in `chain`."""
    cdef List* queue = &regions.queue
    cdef int64_t need = surplus(&regions.region[start], search)
    cdef Region* region
    cdef Region* other
    cdef Py_ssize_t done = 0, turn, first, at
    cdef int32_t end = -1
    regions.visits += 1
    regions.region[start].visit = regions.visits
    queue.count = regions.chain.count = 0
    append(queue, start)
    while done < min(queue.count, search.horizon) and end < 0:
        region = &regions.region[queue.item[done]]
        first = draw(regions, region.borders)
        for turn in range(region.borders):
            at = (first + turn) % region.borders
            other = &regions.region[region.border[at].to]
            if region.border[at].shut[search.sign > 0] == search.stamp:
                continue
            if other.visit == regions.visits or other.visit == search.stamp:
                continue
            other.visit, other.previous, other.slot = regions.visits, queue.item[done], at
            append(queue, region.border[at].to)
            if can_absorb(other, need, search) and (
                end < 0 or surplus(other, search) < surplus(&regions.region[end], search)
            ):
                end = region.border[at].to
        done += 1
    spend(regions, queue.count)
    if end < 0:
        for at in range(queue.count):
            regions.region[queue.item[at]].visit = search.stamp
        return False
    while end != start:
        append(&regions.chain, end)
        end = regions.region[end].previous
    return True


cdef inline bint can_absorb(
    const Region* region, int64_t need, const Search* search
) noexcept nogil:
    """Whether a chain is worth ending here. A sliver of room is not, until progress stalls."""
    cdef int64_t room = -surplus(region, search)
    return room > 0 and (
        search.to_the_brim or room >= need or search.sign * (region.load - region.target) < 0
    )


cdef int pass_along(Regions* regions, int32_t here, Search* search) except -1 nogil:
    """Hand weight down `chain`. Each region passes on what it got and cannot absorb."""
    cdef Region* region = &regions.region[here]
    cdef int64_t wanted = min(
        surplus(region, search), -surplus(&regions.region[regions.chain.item[0]], search)
    )
    cdef int64_t most, moved
    cdef Border* border
    cdef Py_ssize_t step
    for step in range(regions.chain.count - 1, -1, -1):
        border = &region.border[regions.region[regions.chain.item[step]].slot]
        most = max(wanted, -beyond(region, -search.sign))
        moved = carry(regions, here, border, wanted, most, search)
        if moved < wanted:
            border.shut[search.sign > 0] = search.stamp
        here, region = border.to, &regions.region[border.to]
        wanted = min(moved, surplus(region, search))
        if wanted <= 0:
            break
    return 0


cdef int64_t carry(
    Regions* regions, int32_t here, const Border* border, int64_t wanted, int64_t most,
    Search* search,
) except -1 nogil:
    """Push or pull weight across one of a region's borders, and keep count of the strain."""
    cdef int32_t giver = here if search.sign > 0 else border.to
    cdef int32_t taker = border.to if search.sign > 0 else here
    cdef double before = strain(&regions.region[giver]) + strain(&regions.region[taker])
    find_front(regions, here, border)
    cdef int64_t moved = transfer(regions, giver, taker, wanted, most, search.reach)
    search.added_strain += strain(&regions.region[giver]) + strain(&regions.region[taker]) - before
    return moved
