"""Brings loads into their windows by passing weight along chains of adjacent regions.

A region that is too heavy pushes weight to the nearest one with room, and one that is too light
pulls from the nearest with some to spare. A border that fails to carry its share is blocked, so the
next chain goes another way. Where only large branches can move, regions are kicked.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from gridfast._core.common cimport prefetch_at
from gridfast._core.containers cimport List, append
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.moving.borders cimport AHEAD, find_candidates, update_borders
from gridfast._regions.engine.moving.moves cimport undo
from gridfast._regions.engine.moving.transfer cimport transfer
from gridfast._regions.engine.scratch cimport Scratch, Visit, count_work, random_below
from gridfast._regions.engine.state cimport Border, Partition, Region, excess
from gridfast._regions.engine.tuning cimport (
    CHAINS, FAR_CHAIN, KICKS, KICK_HORIZON, MENDED_CHAIN, PROGRESS_PERCENT, REACH_GROWTH,
    REPAIRS_PER_KICK, STALLS_BEFORE_KICKS, TRANSFER_REACH
)


cdef struct ChainSearch:
    int64_t stamp  # marks its blocked borders, and the regions from which no chain leads anywhere
    int sign  # 1 to push weight away from a region, -1 to pull it in
    Py_ssize_t reach  # in nodes, for a branch
    Py_ssize_t horizon  # in regions, for a chain
    bint to_the_brim  # whether to aim at the edges of the windows, not well inside them
    double added_strain


cdef inline double strain(const Region* region) noexcept nogil:
    """A square, so that many small misses are preferred to one large one."""
    return <double>excess(region) * <double>excess(region)


cdef inline double total_strain(const Partition* state) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(state.count):
        total += strain(&state.region[index])
    return total


cdef inline int balance(
    Partition* state, Scratch* scratch, int patience, int64_t budget
) except -1 nogil:
    """Work in rounds, from fresh borders, and end in the best state seen. True if balanced.

    Gives up after `patience` rounds in a row without progress, each bolder than the last, or
    after `budget` work.
    """
    cdef double best = total_strain(state), now
    cdef int stalls = 0
    scratch.deadline, scratch.journal.count = scratch.work + budget, 0
    while best and stalls < patience and scratch.work < scratch.deadline:
        play_round(state, scratch, stalls)
        now = total_strain(state)
        stalls = 0 if now < PROGRESS_PERCENT / 100.0 * best else stalls + 1
        if now < best:
            best, scratch.journal.count = now, 0
        update_borders(state, scratch)
    scratch.deadline = INT64_MAX
    if scratch.journal.count:
        undo(state, scratch, 0, True)
        update_borders(state, scratch)
    check_invariants(state, scratch, "balance")
    return best == 0


cdef inline int play_round(Partition* state, Scratch* scratch, int boldness) except -1 nogil:
    cdef Py_ssize_t reach = <Py_ssize_t>TRANSFER_REACH << min(REACH_GROWTH * boldness, 24)
    cdef Py_ssize_t first = random_below(scratch, state.count), turn
    cdef ChainSearch search = ChainSearch(0, 0, reach, state.count, boldness > 0, 0)
    cdef int sign
    for sign in range(1, -2, -2):
        restart_search(scratch, &search, sign)
        for turn in range(first, first + state.count):
            relieve(state, scratch, <int32_t>(turn % state.count), &search)
    if boldness >= STALLS_BEFORE_KICKS:
        search.horizon = KICK_HORIZON
        for turn in range(first, first + state.count):
            for _ in range(KICKS):
                kick(state, scratch, <int32_t>(turn % state.count), &search)
    return 0


cdef inline void restart_search(Scratch* scratch, ChainSearch* search, int sign) noexcept nogil:
    scratch.stamp += 1
    search.stamp, search.sign = scratch.stamp, sign


cdef inline int kick(
    Partition* state, Scratch* scratch, int32_t index, ChainSearch* search
) except -1 nogil:
    """Force a branch across a border, and relieve both sides. Undo it all if that is worse."""
    cdef Region* region = &state.region[index]
    cdef Py_ssize_t start = scratch.journal.count
    if not excess(region) or not region.borders or scratch.work >= scratch.deadline:
        return 0
    cdef const Border* border = &region.border[random_below(scratch, region.borders)]
    cdef int sign = 1 if region.load > region.high else -1
    cdef int32_t other = border.to
    search.sign, search.added_strain = sign, 0
    if not carry(state, scratch, index, border, excess(region), INT64_MAX, search):
        return 0
    for _ in range(REPAIRS_PER_KICK):
        restart_search(scratch, search, sign)
        relieve(state, scratch, other, search)
        restart_search(scratch, search, -sign)
        relieve(state, scratch, index, search)
    if search.added_strain > 0:
        undo(state, scratch, start, True)
    return 0


cdef inline int64_t beyond(const Region* region, int sign) noexcept nogil:
    """How far a region is past the edge of its window that a search works on."""
    return region.load - region.high if sign > 0 else region.low - region.load


cdef inline int64_t surplus(const Region* region, const ChainSearch* search) noexcept nogil:
    """What a region should pass on, or if negative, what it can absorb."""
    if search.to_the_brim:
        return beyond(region, search.sign)
    return (beyond(region, search.sign) + search.sign * (region.load - region.target)) // 2


cdef inline int relieve(
    Partition* state, Scratch* scratch, int32_t index, ChainSearch* search
) except -1 nogil:
    cdef const Region* region = &state.region[index]
    cdef Py_ssize_t chains = CHAINS + region.borders
    while (
        chains
        and beyond(region, search.sign) > 0
        and scratch.visit[index].stamp != search.stamp
        and scratch.work < scratch.deadline
        and find_chain(state, scratch, index, search, 0)
    ):
        pass_along(state, scratch, index, search)
        chains -= 1
    return 0


cdef inline int find_chain(
    Partition* state, Scratch* scratch, int32_t start, const ChainSearch* search, Py_ssize_t ahead
) except -1 nogil:
    """Search breadth-first for a region that can absorb, and list the way back in `chain`.

    The way may instead rejoin the first `ahead` regions of the chain that is there.
    """
    cdef List* queue = &scratch.queue
    cdef int64_t need = surplus(&state.region[start], search)
    cdef Region* region
    cdef Region* other
    cdef Visit* visit
    cdef Py_ssize_t done = 0, turn, first, at
    cdef int32_t end = -1
    cdef int64_t on_chain = scratch.stamp + 1
    scratch.stamp += 2
    for at in range(ahead):
        scratch.visit[scratch.chain.item[at]].stamp = on_chain
    scratch.visit[start].stamp = scratch.stamp
    queue.count = scratch.chain.count = 0
    append(queue, start)
    while done < min(queue.count, search.horizon) and end < 0:
        region = &state.region[queue.item[done]]
        prefetch_borders(&state.region[queue.item[min(done + AHEAD, queue.count - 1)]])
        first = random_below(scratch, region.borders)
        for turn in range(region.borders):
            at = (first + turn) % region.borders
            other = &state.region[region.border[at].to]
            visit = &scratch.visit[region.border[at].to]
            if region.border[at].blocked[search.sign > 0] == search.stamp:
                continue
            if visit.stamp == scratch.stamp or visit.stamp == search.stamp:
                continue
            visit.previous, visit.slot = queue.item[done], at
            if visit.stamp == on_chain:
                end = region.border[at].to
                while scratch.chain.item[scratch.chain.count] != end:
                    scratch.chain.count += 1
                break
            visit.stamp = scratch.stamp
            append(queue, region.border[at].to)
            if can_absorb(other, need, search) and (
                end < 0 or surplus(other, search) < surplus(&state.region[end], search)
            ):
                end = region.border[at].to
        done += 1
    count_work(scratch, queue.count + ahead)
    if end < 0:
        for at in range(queue.count):
            scratch.visit[queue.item[at]].stamp = search.stamp
        return False
    while end != start:
        append(&scratch.chain, end)
        end = scratch.visit[end].previous
    return True


cdef inline void prefetch_borders(const Region* region) noexcept nogil:
    cdef Py_ssize_t offset
    for offset in range(0, region.borders * <Py_ssize_t>sizeof(Border), 64):
        prefetch_at(region.border, offset)


cdef inline bint can_absorb(
    const Region* region, int64_t need, const ChainSearch* search
) noexcept nogil:
    """Whether a chain is worth ending here. A sliver of room is not, until progress stalls."""
    cdef int64_t room = -surplus(region, search)
    return room > 0 and (
        search.to_the_brim or room >= need or search.sign * (region.load - region.target) < 0
    )


cdef inline int pass_along(
    Partition* state, Scratch* scratch, int32_t here, ChainSearch* search
) except -1 nogil:
    """Hand weight down `chain`. Each region passes on what it got and cannot absorb.

    A long chain took a wide search, so it goes round a border that carries nothing.
    """
    cdef Region* region = &state.region[here]
    cdef int64_t wanted = surplus(region, search), most, moved
    cdef Border* border
    cdef Py_ssize_t ahead = scratch.chain.count
    if ahead < FAR_CHAIN:
        wanted = min(wanted, -surplus(&state.region[scratch.chain.item[0]], search))
    while ahead and wanted > 0:
        border = &region.border[scratch.visit[scratch.chain.item[ahead - 1]].slot]
        most = max(wanted, -beyond(region, -search.sign))
        moved = carry(state, scratch, here, border, wanted, most, search)
        if moved < wanted:
            border.blocked[search.sign > 0] = search.stamp
        if not moved and ahead >= MENDED_CHAIN and scratch.work < scratch.deadline:
            find_chain(state, scratch, here, search, ahead)
            ahead = scratch.chain.count
            continue
        here, region, ahead = border.to, &state.region[border.to], ahead - 1
        wanted = min(moved, surplus(region, search))
    return 0


cdef inline int64_t carry(
    Partition* state, Scratch* scratch, int32_t here, const Border* border, int64_t wanted,
    int64_t most, ChainSearch* search,
) except -1 nogil:
    """Push or pull weight across one of a region's borders, and keep count of the strain."""
    cdef int32_t giver = here if search.sign > 0 else border.to
    cdef int32_t taker = border.to if search.sign > 0 else here
    cdef double before = strain(&state.region[giver]) + strain(&state.region[taker])
    find_candidates(state, scratch, here, border)
    cdef int64_t moved = transfer(state, scratch, giver, taker, wanted, most, search.reach)
    search.added_strain += strain(&state.region[giver]) + strain(&state.region[taker]) - before
    return moved
