"""Moves borders towards those of a Voronoi diagram in which each region has a price.

Each pair of regions hands over the weight that is planned, and swaps nodes for as long as that
pays, best nodes first. A node pays by the distance that it saves and by how it shortens the border.
No move may pinch a region to a strand.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._core.containers cimport Entry, Heap, clear, newest_first, pop, push, rank_of
from gridfast._regions.engine.growing.distances cimport Bearing
from gridfast._regions.engine.growing.market cimport (
    DEEPEST, DEPTH_SHIFT, Deal, Market, asking, bearing_of, guide_in, would_pinch
)
from gridfast._regions.engine.growing.pricing cimport plan_deals
from gridfast._regions.engine.growing.terrain cimport width_of
from gridfast._regions.engine.moving.borders cimport recall_candidates
from gridfast._regions.engine.moving.connectivity cimport find_branch
from gridfast._regions.engine.moving.moves cimport list_moved, move
from gridfast._regions.engine.pyramid.graph cimport (
    Graph, cells_of, centre_of, is_grid, neighbours, weight_of
)
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport JUNCTION, Neighbours, Point, neighbour
from gridfast._regions.engine.state cimport FREE, LISTED, MARKED, Partition, Region
from gridfast._regions.engine.tuning cimport (
    DRAW_PERCENT, FM_REACH, FREE_TENSION_DIVISOR, SMALL_BRANCH, SWAPS_PER_CONTACT,
    WIDE_TENSION_NODES
)


cdef enum:
    NO_GAIN = -(1 << 30)
    GAIN_PER_CELL = 256


cdef struct Trade:
    Market* market
    int32_t region[2]
    double level  # the mean saving from the first region to the second
    double flatness  # the cells over which a saving changes by 1
    double due  # from the first to the second
    double trickle


cdef inline int relax(Market* market) except -1 nogil:
    """One round over all borders, which it leaves stale.

    On the grid, what a region could not hand over is carried to its next border, as in dithering.
    Otherwise a flow of less than a cell for each border would never move.
    """
    cdef const Region* region
    cdef const Deal* deal
    cdef double* arrears = market.ledger
    cdef double carried = 0
    cdef Py_ssize_t index, at
    cdef Trade trade
    plan_deals(market)
    memset(arrears, 0, market.state.count * sizeof(double))
    trade.market = market
    for index in range(1, market.state.count):
        region = &market.state.region[index]
        trade.region[0], trade.trickle = <int32_t>index, market.bidder[index].trickle
        for at in range(region.borders):
            trade.region[1] = region.border[at].to
            if FREE < trade.region[1] < index:
                continue
            deal = &market.deal[market.net.terminal[index - 1].end + at]
            if is_grid(market.state.graph):
                carried = min(max(arrears[index], -deal.layer), deal.layer)
            trade.level, trade.due = deal.level, deal.flow + carried
            trade.flatness = 1 / <double>deal.steepness
            recall_candidates(market.state, market.scratch, <int32_t>index, &region.border[at])
            make_trade(&trade)
            arrears[index] += trade.due - carried
            arrears[trade.region[1]] -= trade.due - carried
    return 0


cdef inline int make_trade(Trade* trade) except -1 nogil:
    cdef Partition* state = trade.market.state
    cdef Scratch* scratch = trade.market.scratch
    cdef Heap* heap = scratch.heap
    cdef Py_ssize_t swaps = SWAPS_PER_CONTACT * scratch.candidates.count, at
    cdef double weight
    cdef int32_t node
    cdef int64_t gain
    cdef Entry entry
    cdef int side
    trade.due = min(trade.due, state.region[trade.region[0]].load / 2.0)
    if trade.region[1] != FREE:
        trade.due = max(trade.due, -state.region[trade.region[1]].load / 2.0)
    scratch.journal.count = 0
    clear(&heap[0])
    clear(&heap[1])
    for at in range(scratch.candidates.count):
        if not state.flags[scratch.candidates.item[at]] & MARKED:  # some are listed twice
            state.flags[scratch.candidates.item[at]] |= MARKED
            offer_in_trade(trade, scratch.candidates.item[at])
    for at in range(scratch.candidates.count):
        state.flags[scratch.candidates.item[at]] &= LISTED
    while heap[trade.due < 0].count:
        side = trade.due < 0
        entry = heap[side].item[0]
        node = entry.node
        if state.label[node] != trade.region[side] or state.flags[node] & MARKED:
            pop(&heap[side])
            continue
        weight = worth_in_trade(trade, node)
        if 2 * fabs(trade.due) <= weight:
            if not swaps or not heap[1 - side].count:
                break
            if rank_of(entry.key) + rank_of(heap[1 - side].item[0].key) <= 0:
                break
            swaps -= 1
        pop(&heap[side])
        gain = gain_of(trade, node, side)
        if gain == rank_of(entry.key):
            hand_over(trade, node, side)
        elif gain != NO_GAIN:
            push(&heap[side], newest_first(&heap[side], gain), node)
    for at in range(0, scratch.journal.count, 2):
        state.flags[scratch.journal.item[at]] &= LISTED
    list_moved(state, scratch, 0)
    scratch.journal.count = 0
    return count_work(scratch, 2 * scratch.candidates.count)


cdef inline double worth_in_trade(const Trade* trade, int32_t node) noexcept nogil:
    cdef const Graph* graph = trade.market.state.graph
    return weight_of(graph, node) + trade.trickle * cells_of(graph, node)


cdef inline int offer_in_trade(Trade* trade, int32_t node) except -1 nogil:
    cdef int side = trade.market.state.label[node] != trade.region[0]
    cdef Heap* heap = &trade.market.scratch.heap[side]
    cdef int64_t gain = gain_of(trade, node, side)
    return 0 if gain == NO_GAIN else push(heap, newest_first(heap, gain), node)


cdef inline int64_t gain_of(const Trade* trade, int32_t node, int side) noexcept nogil:
    """About how far a node lies beyond where the border belongs, plus the pull of its tension."""
    cdef const Market* market = trade.market
    cdef const Partition* state = market.state
    cdef Neighbours around = neighbours(state.graph, node)
    cdef const Bearing* own = bearing_of(market, node)
    cdef int32_t guide = guide_in(state, around, trade.region[1 - side])
    if guide < 0:
        return NO_GAIN
    cdef const Bearing* other = bearing_of(market, guide)
    if own == NULL or other == NULL or node == state.region[own.region].pin:
        return NO_GAIN
    cdef Point centre = centre_of(state.graph, node)
    cdef double gain = asking(market, own, centre) - asking(market, other, centre)
    cdef double width = width_of(state.graph, node), pull = market.tension * width
    gain += trade.level if side else -trade.level
    gain *= trade.flatness
    if trade.region[1] == FREE:
        pull /= FREE_TENSION_DIVISOR
    elif market.noise == NULL and not market.squared:
        # However far a seed is, it must not draw a region out to a needle.
        gain /= 1 + fabs(gain) / (pull * (DRAW_PERCENT / 100.0))
    gain += pull * surrounding(state, node, around, other.region, market.squared)
    gain -= market.depth_toll * width * (state.flags[guide] >> DEPTH_SHIFT)
    return <int64_t>min(max(gain * GAIN_PER_CELL, NO_GAIN + 1), -NO_GAIN)


cdef inline float surrounding(
    const Partition* state, int32_t node, Neighbours around, int32_t taker, bint is_hasty
) noexcept nogil:
    """From -1 if a node's own region has all that is round it, to 1 if the taker has.

    A straight border gives about -1/4. Corners count too, or borders would follow the axes.
    """
    cdef const Graph* graph = state.graph
    cdef const int32_t* label = state.label
    cdef int32_t own = label[node], other
    cdef int64_t net = 0, total = 0, length
    cdef Py_ssize_t i, j
    cdef Neighbours beyond
    for i in range(around.count):
        other = label[neighbour(around, i)]
        net += around.edge[i].length * (<int>(other == taker) - <int>(other == own))
        total += around.edge[i].length
    if is_grid(graph) and not graph.grid.links[node] & JUNCTION:
        for i in range(around.count):
            for j in range(i):
                if around.edge[i].to + <Py_ssize_t>around.edge[j].to:
                    other = label[neighbour(around, i) + around.edge[j].to]
                    net += <int>(other == taker) - <int>(other == own)
                    total += other != FREE or taker == FREE or own == FREE
        return <float>net / total
    if is_grid(graph) or graph.count > WIDE_TENSION_NODES or is_hasty:
        return <float>net / (2 * total)
    net, total = 2 * net, 2 * total
    for i in range(around.count):
        beyond = neighbours(graph, neighbour(around, i))
        for j in range(beyond.count):
            if neighbour(beyond, j) != node:
                other = label[neighbour(beyond, j)]
                length = min(around.edge[i].length, beyond.edge[j].length)
                net += length * (<int>(other == taker) - <int>(other == own))
                total += length
    return <float>net / total


cdef inline int hand_over(Trade* trade, int32_t node, int side) except -1 nogil:
    """Move a node if it can be spared. It takes the bearing of a neighbour."""
    cdef Market* market = trade.market
    cdef Partition* state = market.state
    cdef Scratch* scratch = market.scratch
    cdef Neighbours around = neighbours(state.graph, node)
    cdef int32_t taker = trade.region[1 - side], other
    cdef Py_ssize_t at, i
    cdef double weight = 0
    if would_pinch(market, node, bearing_of(market, node), centre_of(state.graph, node)):
        return 0
    if find_branch(state, scratch, node, FM_REACH) < 0:
        return 0
    for at in range(scratch.branch.count):
        weight += worth_in_trade(trade, scratch.branch.item[at])
    if scratch.branch.count > SMALL_BRANCH and weight > fabs(trade.due):
        return 0
    trade.due += weight if side else -weight
    cdef int32_t guide = guide_in(state, around, taker)
    cdef int depth = min((state.flags[guide] >> DEPTH_SHIFT) + 1, DEEPEST)
    for at in range(scratch.branch.count):
        move(state, scratch, scratch.branch.item[at], taker)
        state.flags[scratch.branch.item[at]] |= MARKED | depth << DEPTH_SHIFT
        if market.distances.index != NULL:
            market.distances.index[scratch.branch.item[at]] = market.distances.index[guide]
    for i in range(around.count):
        other = neighbour(around, i)
        if state.label[other] == trade.region[side] and not state.flags[other] & MARKED:
            offer_in_trade(trade, other)
    return count_work(scratch, 8)
