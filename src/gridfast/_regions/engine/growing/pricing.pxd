"""Plans how much weight is to cross each border.

In the best diagram each region has a price, and a node on a border costs the same on both sides.
What no prices can explain is a gain to be had by passing weight round a ring of regions. The plan
takes a layer of that, and adds the flow that evens out the loads. Both come from a network with a
wire for each border, so a surplus reaches a shortage far away in one round.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from gridfast._core.containers cimport enlarged
from gridfast._regions.engine.growing.distances cimport Bearing
from gridfast._regions.engine.growing.market cimport (
    Deal, Market, asking, bearing_of, guide_in, steepness, would_pinch
)
from gridfast._regions.engine.growing.network cimport (
    GROUND, Network, add_wire, empty_network, end_terminal, solve
)
from gridfast._regions.engine.growing.terrain cimport width_of
from gridfast._regions.engine.moving.borders cimport update_borders
from gridfast._regions.engine.pyramid.graph cimport (
    Graph, cells_of, centre_of, is_grid, neighbours, weight_of
)
from gridfast._regions.engine.scratch cimport count_work
from gridfast._regions.engine.space.topology cimport Point
from gridfast._regions.engine.state cimport Border, Contact, Partition, Region
from gridfast._regions.engine.tuning cimport (
    COARSE_SAMPLING, DESERT_DIVISOR, GRID_SAMPLING, PINCHED_DIVISOR, PRICE_GAIN, SHORT_BORDER
)


cdef inline int plan_deals(Market* market) except -1 nogil:
    cdef Partition* state = market.state
    cdef Network* net = &market.net
    cdef const double* change = market.ledger + 2 * state.count
    cdef Py_ssize_t index, i
    cdef double gain, most
    wire_borders(market)
    for index in range(1, state.count):
        for i in range(net.terminal[index - 1].end, net.terminal[index].end):
            gain = market.bidder[index].price - market.bidder[net.wire[i].to].price
            market.deal[i].flow = net.wire[i].conductance * (market.deal[i].level + gain)
    find_changes(market, False)
    for index in range(1, state.count):
        market.bidder[index].price += change[index]
        for i in range(net.terminal[index - 1].end, net.terminal[index].end):
            most = market.deal[i].layer
            market.deal[i].flow = min(max(market.deal[i].flow, -most), most)
    return find_changes(market, True)


cdef inline int find_changes(Market* market, bint evens) except -1 nogil:
    """Add the currents by which the flows change no load, or else bring each to its target.

    The last third of the ledger gets their potentials.
    """
    cdef const Partition* state = market.state
    cdef const Network* net = &market.net
    cdef double* surplus = market.ledger
    cdef double* share = surplus + state.count
    cdef double* change = share + state.count
    cdef Py_ssize_t index, i
    cdef double drop
    memset(surplus, 0, 3 * state.count * sizeof(double))
    for index in range(1, state.count):
        share[index] = state.region[index].target + 1.0
        surplus[index] = state.region[index].load - state.region[index].target if evens else 0
        for i in range(net.terminal[index - 1].end, net.terminal[index].end):
            surplus[index] -= market.deal[i].flow
    solve(&market.net, market.scratch, surplus, share, change, PRICE_GAIN)
    for index in range(1, state.count):
        for i in range(net.terminal[index - 1].end, net.terminal[index].end):
            drop = change[index] - change[net.wire[i].to]
            market.deal[i].flow += net.wire[i].conductance * drop
    return 0


cdef inline int wire_borders(Market* market) except -1 nogil:
    cdef Partition* state = market.state
    cdef const Region* region
    cdef Py_ssize_t index, at, wires = 0
    update_borders(state, market.scratch)
    for index in range(1, state.count):
        wires += state.region[index].borders
    empty_network(&market.net, state.count, wires)
    market.deal = <Deal*>enlarged(market.deal, &market.deal_room, wires, sizeof(Deal))
    for index in range(1, state.count):
        region = &state.region[index]
        market.bidder[index].trickle = <float>((region.target + 1.0) / region.cells)
        market.bidder[index].trickle /= DESERT_DIVISOR
        for at in range(region.borders):
            wire_border(market, <int32_t>index, &region.border[at])
        end_terminal(&market.net)
        count_work(market.scratch, region.contacts)
    agree_both_ways(market)
    return 0


cdef inline int wire_border(Market* market, int32_t index, const Border* border) except -1 nogil:
    """A border conducts as much weight as a unit of price would move across it."""
    cdef const Graph* graph = market.state.graph
    cdef const Contact* contact = market.state.region[index].contact + border.last_contact
    cdef const Bearing* own
    cdef const Bearing* other
    cdef Py_ssize_t contacts = 0, samples = 0
    cdef Py_ssize_t skipped = (GRID_SAMPLING if is_grid(graph) else COARSE_SAMPLING) - 1
    cdef double conductance = 0, level = 0, judged = 0, steep = 0, layer = 0, weight, part
    cdef Point centre
    while True:
        if not contacts & skipped or border.length < SHORT_BORDER:
            samples += 1
            weight = weight_of(graph, contact.node)
            weight += market.bidder[index].trickle * cells_of(graph, contact.node)
            part, centre = weight / width_of(graph, contact.node), centre_of(graph, contact.node)
            own = bearing_of(market, contact.node)
            other = bearing_of(
                market, guide_in(market.state, neighbours(graph, contact.node), border.to)
            )
            if own == NULL or other == NULL:
                part /= 2 * market.bidder[index].slope
            else:
                part /= steepness(market, own) + steepness(market, other)
                if would_pinch(market, contact.node, own, centre):
                    part, weight = part / PINCHED_DIVISOR, weight / PINCHED_DIVISOR
                level += part * (asking(market, own, centre) - asking(market, other, centre))
                steep += part * (steepness(market, own) + steepness(market, other))
                judged += part
            conductance, layer = conductance + part, layer + weight
        contacts += 1
        if not contact.back:
            break
        contact -= contact.back
    market.deal[market.net.wires] = Deal(
        level / judged if judged else market.bidder[border.to].price - market.bidder[index].price,
        0, <float>(steep / judged if judged else 2 * market.bidder[index].slope),
        <float>(layer * contacts / samples),
    )
    return add_wire(&market.net, border.to, conductance * contacts / samples)


cdef inline void agree_both_ways(Market* market) noexcept nogil:
    """Each wire is looked up at its end with the fewer wires, since a region may have thousands."""
    cdef Network* net = &market.net
    cdef Deal* deal = market.deal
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
                net.wire[i].conductance = min(net.wire[i].conductance, net.wire[back].conductance)
                net.wire[back].conductance = net.wire[i].conductance
                deal[i].layer = deal[back].layer = min(deal[i].layer, deal[back].layer)
                deal[i].level = (deal[i].level - deal[back].level) / 2
                deal[back].level = -deal[i].level
