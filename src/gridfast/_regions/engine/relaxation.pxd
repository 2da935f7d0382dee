"""Moves borders towards those of a Voronoi diagram in which each region has a price.

A node goes to the neighbouring region that asks least for it: a distance, plus the region's price.
Tension along the borders keeps them smooth, and no move may pinch a region to a strand. Prices rise
where regions are too heavy. They are set for all regions at once, as the potentials of a network
with a wire for each border, so a surplus reaches a shortage far away in one round.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport List, append, zeros
from gridfast._regions.engine.borders cimport update_borders
from gridfast._regions.engine.connectivity cimport find_branch
from gridfast._regions.engine.distances cimport (
    Bearing, Distances, bearing_index, close_distances, ray_to
)
from gridfast._regions.engine.graph cimport cells_of, centre_of, is_grid, neighbours, weight_of
from gridfast._regions.engine.moves cimport list_moved, move
from gridfast._regions.engine.network cimport (
    GROUND, Network, add_wire, close_network, empty_network, end_terminal, solve
)
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport FREE, LISTED, MARKED, Border, Contact, Partition, Region
from gridfast._regions.engine.terrain cimport Vector, product, sqrtf, step_between, width_of
from gridfast._regions.engine.topology cimport (
    FACES, JUNCTION, Neighbours, Point, Topology, neighbour
)
from gridfast._regions.engine.tuning cimport (
    DESERT_DIVISOR, FEW_NODES, FM_REACH, HOLD_PERCENT, NARROWEST, PRICE_GAIN, PRICE_STEP_PERCENT,
    PUSH_PERCENT, SMALLEST_PINCHED, SMALL_BRANCH, STIFFNESS_PERCENT, STRETCH, TURNS
)


cdef struct Bidder:
    double price
    double stiffness  # how the price follows the load within a round
    float slope  # what a unit of distance counts for
    float density  # a little weight for each cell, so that borders in a desert still conduct
    int32_t noise_shift[2]  # of its view of the noise


cdef struct Market:
    Partition* state
    Scratch* scratch
    Distances distances
    Bidder* bidder  # for each region
    bint squared  # whether the square of the distance counts, which needs no guard on strands
    float tension
    bint is_gentle
    const float* noise  # a square tile whose side is a power of two, or NULL
    Py_ssize_t noise_side
    Network net
    double* ledger  # three numbers for each region
    List front, moved


cdef inline int open_market(
    Market* market, Partition* state, Scratch* scratch, const int32_t* noise_shifts
) except -1 nogil:
    """Set up a struct that is zero but for its options."""
    cdef Py_ssize_t index
    market.state, market.scratch = state, scratch
    market.bidder = <Bidder*>zeros(state.count, sizeof(Bidder))
    market.ledger = <double*>zeros(3 * state.count, sizeof(double))
    for index in range(1, state.count if market.noise != NULL else 0):
        market.bidder[index].noise_shift[0] = noise_shifts[2 * index - 2]
        market.bidder[index].noise_shift[1] = noise_shifts[2 * index - 1]
    return 0


cdef inline void close_market(Market* market) noexcept nogil:
    close_distances(&market.distances)
    close_network(&market.net)
    free(market.bidder)
    free(market.ledger)
    free(market.front.item)
    free(market.moved.item)


cdef inline const Bearing* bearing_of(const Market* market, int32_t node) noexcept nogil:
    """NULL if another step has moved the node since it got its bearing."""
    cdef const Bearing* bearing = (
        market.distances.bearing + bearing_index(&market.distances, market.state, node)
    )
    if market.state.label[node] == FREE:
        return market.distances.bearing
    return bearing if bearing.region == market.state.label[node] else NULL


cdef inline double asking(const Market* market, const Bearing* bearing, Point point) noexcept nogil:
    """What the bearing's region asks for a node at a point."""
    if bearing.region == FREE:
        return 0
    cdef const Bidder* bidder = &market.bidder[bearing.region]
    cdef Vector ray = ray_to(market.state.graph.grid, bearing, point)
    cdef float distance = product(ray, ray)
    cdef int64_t row, col, last = market.noise_side - 1
    distance = distance * bearing.cost if market.squared else sqrtf(distance) * bearing.cost
    if market.noise != NULL:
        # Each layer sees the tile from a little further along.
        row = (<int64_t>point.at[1] + point.at[0] + bidder.noise_shift[0]) & last
        col = (<int64_t>point.at[2] + point.at[0] // 2 + bidder.noise_shift[1]) & last
        distance += market.noise[row * (last + 1) + col] * (1 if market.squared else bearing.cost)
    return bidder.price + bidder.slope * distance


cdef inline float steepness(const Market* market, const Bearing* bearing) noexcept nogil:
    """About how fast what a region asks rises from cell to cell."""
    return market.bidder[bearing.region].slope * (1 if market.squared else bearing.cost)


cdef inline int wire_borders(Market* market, bint fits) except -1 nogil:
    """A border conducts as much weight as a unit of price would move across it.

    If `fits`, the ledger gets the weight that would leave each region at today's prices.
    """
    cdef const Partition* state = market.state
    cdef Network* net = &market.net
    cdef const Region* region
    cdef const Border* border
    cdef const Contact* contact
    cdef const Bearing* own
    cdef Py_ssize_t index, at
    cdef double total, part, outflow
    empty_network(net, state.count, 6 * state.count)
    for index in range(1, state.count):
        region = &state.region[index]
        for at in range(region.borders):
            border = &region.border[at]
            contact = region.contact + border.last_contact
            total = outflow = 0
            while True:
                own = bearing_of(market, contact.node)
                part = weight_of(state.graph, contact.node)
                part += market.bidder[index].density * cells_of(state.graph, contact.node)
                part /= width_of(state.graph, contact.node)
                part /= market.bidder[index].slope if own == NULL else steepness(market, own)
                total += part
                if fits and own != NULL:
                    outflow += part * saving_at(market, contact.node, own, border.to)
                if not contact.back:
                    break
                contact -= contact.back
            add_wire(net, border.to, total if border.to == FREE else total / 2)
            outflow *= 1 if border.to == FREE else 0.25
            market.ledger[index] -= outflow
            market.ledger[border.to] += outflow
        end_terminal(net)
        count_work(market.scratch, region.contacts)
    average_both_ways(net)
    return 0


cdef inline void average_both_ways(Network* net) noexcept nogil:
    """Each wire is looked up at its end with the fewer wires, since a region may have thousands."""
    cdef Py_ssize_t at, i, back, degree, other_degree
    cdef int32_t to
    for at in range(1, net.count):
        degree = net.terminal[at].end - net.terminal[at - 1].end
        for i in range(net.terminal[at - 1].end, net.terminal[at].end):
            to = net.wire[i].to
            if to == GROUND:
                continue
            back = net.terminal[to - 1].end
            other_degree = net.terminal[to].end - back
            if other_degree < degree or other_degree == degree and to < at:
                while net.wire[back].to != at:
                    back += 1
                net.wire[i].conductance = (net.wire[i].conductance + net.wire[back].conductance) / 2
                net.wire[back].conductance = net.wire[i].conductance


cdef inline double saving_at(
    const Market* market, int32_t node, const Bearing* own, int32_t taker
) noexcept nogil:
    cdef Neighbours around = neighbours(market.state.graph, node)
    cdef Point centre = centre_of(market.state.graph, node)
    cdef const Bearing* other
    cdef Py_ssize_t i
    for i in range(around.count):
        if market.state.label[neighbour(around, i)] == taker:
            other = bearing_of(market, neighbour(around, i))
            if other != NULL:
                return asking(market, own, centre) - asking(market, other, centre)
    return 0


cdef inline int set_prices(Market* market, bint fits) except -1 nogil:
    """Change the prices by what should even out the loads. The borders must be fresh.

    If `fits`, also by what would keep the borders about where they are.
    """
    cdef const Partition* state = market.state
    cdef Py_ssize_t count = state.count, index, i
    cdef double* surplus = market.ledger
    cdef double* conductance = surplus + count
    cdef double* change = conductance + count
    cdef const Region* region
    update_borders(market.state, market.scratch)
    memset(surplus, 0, 3 * count * sizeof(double))
    for index in range(1, count):
        region = &state.region[index]
        market.bidder[index].density = <float>(
            (region.target + 1.0) / region.cells / DESERT_DIVISOR
        )
    wire_borders(market, fits)
    for index in range(1, count):
        region = &state.region[index]
        for i in range(market.net.terminal[index - 1].end, market.net.terminal[index].end):
            conductance[index] += market.net.wire[i].conductance
        if not conductance[index]:
            conductance[index] = 1
        market.bidder[index].stiffness = (STIFFNESS_PERCENT / 100.0) / conductance[index]
        surplus[index] += (PRICE_STEP_PERCENT / 100.0) * (region.load - region.target)
    solve(&market.net, market.scratch, surplus, conductance, change, PRICE_GAIN)
    for index in range(1, count):
        market.bidder[index].price += change[index]
    return 0


cdef inline int relax(Market* market, int waves) except -1 nogil:
    """Offer every boundary node, and then, in further waves, those beside the ones that moved.

    Leaves the borders stale.
    """
    cdef Partition* state = market.state
    cdef const List* boundary
    cdef Py_ssize_t index, at
    market.front.count = 0
    for index in range(state.count):
        boundary = &state.region[index].boundary
        for at in range(boundary.count):
            append(&market.front, boundary.item[at])
    while waves and market.front.count:
        offer_front(market)
        waves -= 1
        if waves:
            advance_front(market)
    market.scratch.journal.count = 0
    return 0


cdef inline int offer_front(Market* market) except -1 nogil:
    """In turns, so that no region has given all before it takes any. A stretch stays in cache."""
    cdef Py_ssize_t start = 0, stop, at
    cdef int turn
    market.moved.count = 0
    while start < market.front.count:
        stop = min(start + STRETCH, market.front.count)
        for turn in range(TURNS):
            at = start + turn
            while at < stop:
                offer_node(market, market.front.item[at])
                at += TURNS
        count_work(market.scratch, 2 * (stop - start))
        start = stop
    return 0


cdef inline int advance_front(Market* market) except -1 nogil:
    cdef Partition* state = market.state
    cdef Neighbours around
    cdef Py_ssize_t at, i
    cdef int32_t node, other
    market.front.count = 0
    for at in range(market.moved.count):
        node = market.moved.item[at]
        around = neighbours(state.graph, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if state.label[other] != state.label[node] and not state.flags[other] & MARKED:
                state.flags[other] |= MARKED
                append(&market.front, other)
    for at in range(market.front.count):
        state.flags[market.front.item[at]] &= ~MARKED
    return 0


cdef inline double pressure_of(const Market* market, int32_t index, double change) noexcept nogil:
    """What a region's load adds to its price, halfway through a change."""
    cdef const Region* region = &market.state.region[index]
    return market.bidder[index].stiffness * ((region.load - region.target) + change / 2)


cdef inline int offer_node(Market* market, int32_t node) except -1 nogil:
    """Move a node to the neighbour that saves most, if any does."""
    cdef Partition* state = market.state
    cdef const Bearing* own = bearing_of(market, node)
    if own == NULL:
        return 0
    cdef Neighbours around = neighbours(state.graph, node)
    cdef Point centre = centre_of(state.graph, node)
    cdef double weight = weight_of(state.graph, node), best = 0, saving, pull
    cdef double asked = asking(market, own, centre) + pressure_of(market, own.region, -weight)
    cdef int32_t other, taker, last = own.region, guide = -1
    cdef const Bearing* bearing
    cdef Py_ssize_t i
    for i in range(around.count):
        other = neighbour(around, i)
        taker = state.label[other]
        if taker == own.region or taker == last:
            continue
        last, bearing = taker, bearing_of(market, other)
        if bearing == NULL:
            continue
        saving = asked - asking(market, bearing, centre) - pressure_of(market, taker, weight)
        pull = steepness(market, own) + steepness(market, bearing)
        pull *= width_of(state.graph, node)
        if market.is_gentle and state.region[taker].cells // FEW_NODES > cells_of(state.graph, node):
            saving = min(saving, pull * market.tension * (PUSH_PERCENT / 100.0))
            saving = max(saving, -pull * market.tension * (HOLD_PERCENT / 100.0))
        pull *= market.tension
        if saving + pull > best:
            saving += pull * surrounding(state, node, around, taker)
            if saving > best:
                best, guide = saving, other
    if guide >= 0 and (market.squared or not would_pinch(market, node, own, centre)):
        return hand_over(market, node, guide)
    return 0


cdef inline float surrounding(
    const Partition* state, int32_t node, Neighbours around, int32_t taker
) noexcept nogil:
    """From -1 if a node's own region has all that is round it, to 1 if the taker has.

    A straight border gives -1/4. On the grid, corners count too, or borders would follow the axes.
    """
    cdef const int32_t* label = state.label
    cdef int32_t own = label[node], other
    cdef int64_t net = 0, total = 0
    cdef Py_ssize_t i, j, count = around.count
    for i in range(count):
        other = label[neighbour(around, i)]
        net += around.edge[i].length * (<int>(other == taker) - <int>(other == own))
        total += around.edge[i].length
    if not is_grid(state.graph) or state.graph.grid.links[node] & JUNCTION:
        return <float>net / (2 * total)
    for i in range(count):
        for j in range(i):
            if around.edge[i].to + <Py_ssize_t>around.edge[j].to:
                other = label[neighbour(around, i) + around.edge[j].to]
                net += <int>(other == taker) - <int>(other == own)
                total += other != FREE or own == FREE or taker == FREE
    return <float>net / total


cdef inline bint would_pinch(
    const Market* market, int32_t node, const Bearing* own, Point centre
) noexcept nogil:
    """Whether a node is part of a narrow way to more of its region. A dead end may shrink."""
    cdef const Partition* state = market.state
    if own.region == FREE or state.region[own.region].cells < SMALLEST_PINCHED:
        return False
    if is_thick_cell(state, node) if is_grid(state.graph) else is_thick_node(state, node):
        return False
    cdef const Topology* grid = state.graph.grid
    cdef Neighbours around = neighbours(state.graph, node)
    cdef Vector ray = ray_to(grid, own, centre), step
    cdef float onward
    cdef Py_ssize_t i, fellows = 0
    cdef bint leads_on = False
    for i in range(around.count):
        if state.label[neighbour(around, i)] == own.region:
            step = step_between(grid, centre, centre_of(state.graph, neighbour(around, i)))
            onward = product(ray, step)
            fellows += 1
            leads_on |= onward > 0 and 8 * onward * onward > product(ray, ray) * product(step, step)
    return leads_on and fellows > 1


cdef inline bint is_thick_cell(const Partition* state, int32_t cell) noexcept nogil:
    """Whether the region goes on for its narrowest width behind each face of the border."""
    cdef const Topology* grid = state.graph.grid
    cdef int32_t own = state.label[cell], at
    cdef int face, back
    for face in range(FACES):
        if grid.links[cell] >> face & 1 and state.label[cell + grid.step[face]] != own:
            at, back = cell, FACES - 1 - face
            for _ in range(NARROWEST):
                if not grid.links[at] >> back & 1 or state.label[at + grid.step[back]] != own:
                    return False
                at += grid.step[back]
    return True


cdef inline bint is_thick_node(const Partition* state, int32_t node) noexcept nogil:
    """Whether the region has a node within two steps that touches neither a border nor a wall."""
    cdef Neighbours around = neighbours(state.graph, node), beyond
    cdef int32_t own = state.label[node], other
    cdef Py_ssize_t i, j
    for i in range(around.count):
        if state.label[neighbour(around, i)] == own:
            beyond = neighbours(state.graph, neighbour(around, i))
            for j in range(beyond.count):
                other = neighbour(beyond, j)
                if state.label[other] == own and not state.flags[other] & LISTED:
                    if not state.graph.nodes[other].coast:
                        return True
    return False


cdef inline int hand_over(Market* market, int32_t node, int32_t guide) except -1 nogil:
    """Move a node to the region of its neighbour `guide`, whose bearing it takes."""
    cdef Partition* state = market.state
    cdef Scratch* scratch = market.scratch
    cdef int32_t* index = market.distances.index
    cdef Py_ssize_t at
    if find_branch(state, scratch, node, FM_REACH) < 0 or scratch.branch.count > SMALL_BRANCH:
        return 0
    scratch.journal.count = 0
    for at in range(scratch.branch.count):
        move(state, scratch, scratch.branch.item[at], state.label[guide])
        append(&market.moved, scratch.branch.item[at])
        if index != NULL:
            index[scratch.branch.item[at]] = index[guide]
    return list_moved(state, scratch, 0)
