"""How much weight should cross each border: a minimum-cost flow over the regions.

A region's arc to the hub carries its load, which is free within its window and dear outside it.
Crossing a border costs the weight that crosses. It costs a little more where that spoils the
shapes, and the more the deeper it cuts, so that among equally short routes the gentlest wins.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.moving.borders cimport update_region
from gridfast._regions.engine.pyramid.graph cimport cells_of, neighbours, weight_of
from gridfast._regions.engine.rebalancing.flow cimport (
    HUB, SLOPES, Arc, Simplex, add_arc, close_simplex, open_simplex, solve_flow
)
from gridfast._regions.engine.rebalancing.roundness cimport Disc, remoteness_saved
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport AXES, Neighbours, neighbour, side_of
from gridfast._regions.engine.state cimport Border, Contact, Partition, Region, excess
from gridfast._regions.engine.tuning cimport (
    DEPTH_GROWTH_PERCENT, DEPTH_MARKUP, FIRST_DEPTH_PERCENT, FLOW_BASE_WORK, FLOW_WORK,
    LENGTH_MARKUP, LENGTH_REBATE, MOST_LENGTH_MARKUP, MOST_ROUND_MARKUP, ROUND_MARKUP, ROUND_REBATE
)


cdef enum:
    CROSSING = 1 << 6  # the plain cost of a unit of weight that crosses a border
    MISSING = 1 << 26  # of one outside a window: more than that of any route
    TOTAL_BITS = 60  # of the whole weight, at most
    ENDLESS_BITS = 62  # of a bend that no flow reaches
    SIDE_SLOPES = SLOPES // 2


cdef struct Layer:
    # The nodes on one side of a border.
    int64_t weight, cells, nodes
    int64_t lengthening  # of the boundary, if they all cross
    double straying  # the mean remoteness that crossing adds, if the regions are round


cdef struct Route:
    Layer layer[2]  # the tail's, and the head's
    int32_t tail, head
    int32_t border  # its place among the tail's
    int32_t earlier  # 1 more than the last route before it with the same head, or 0


cdef struct Routes:
    Simplex net
    Route* route
    Py_ssize_t count, room
    int32_t* last  # for each region, 1 more than the last route that it is the head of
    int64_t* grain  # for each region, the mean weight of a node on its boundary
    int64_t length  # of the whole boundary
    double edge_worth  # the weight that is worth moving to save one edge of boundary
    Disc* discs  # NULL unless the regions are round


cdef inline int open_routes(Routes* routes, Py_ssize_t regions) except -1 nogil:
    routes.last = <int32_t*>zeros(regions, sizeof(int32_t))
    routes.grain = <int64_t*>zeros(regions, sizeof(int64_t))
    return open_simplex(&routes.net, regions)


cdef inline void close_routes(Routes* routes) noexcept nogil:
    close_simplex(&routes.net)
    free(routes.route)
    free(routes.last)
    free(routes.grain)


cdef inline int64_t flow_on(const Routes* routes, Py_ssize_t route) noexcept nogil:
    return routes.net.arc[routes.net.nodes - 1 + route].flow


cdef inline int list_routes(Partition* state, Scratch* scratch, Routes* routes) except -1 nogil:
    """Update the borders, and measure each region's while its nodes are still in the cache."""
    cdef Py_ssize_t index
    routes.count = routes.length = 0
    memset(routes.last, 0, state.count * sizeof(int32_t))
    for index in range(1, state.count):
        if state.region[index].changed:
            update_region(state, scratch, <int32_t>index)
        measure_region(state, scratch, routes, <int32_t>index)
    return 0


cdef inline int measure_region(
    Partition* state, Scratch* scratch, Routes* routes, int32_t index
) except -1 nogil:
    cdef const Region* region = &state.region[index]
    cdef const Border* border
    cdef Route* route
    cdef Layer* layer
    cdef Py_ssize_t at = routes.last[index]
    cdef double weight = 0
    while at:
        scratch.visit[routes.route[at - 1].tail].slot = at - 1
        at = routes.route[at - 1].earlier
    for at in range(region.borders):
        border = &region.border[at]
        if border.to < index:
            layer = &routes.route[scratch.visit[border.to].slot].layer[1]
        else:
            routes.route = <Route*>enlarged(
                routes.route, &routes.room, routes.count + 1, sizeof(Route)
            )
            route = &routes.route[routes.count]
            route.tail, route.head, route.border = index, border.to, <int32_t>at
            routes.count += 1
            route.earlier, routes.last[border.to] = routes.last[border.to], <int32_t>routes.count
            routes.length += border.length
            layer = &route.layer[0]
        layer[0] = measure_layer(state, scratch.side, index, border)
        weight += layer.weight
        if routes.discs != NULL:
            layer.straying = total_straying(state, routes.discs, index, border) / layer.nodes
    routes.grain[index] = <int64_t>(weight / max(region.contacts, 1) + 0.5)
    return count_work(scratch, region.contacts + 1)


cdef inline Layer measure_layer(
    const Partition* state, uint8_t* seen, int32_t index, const Border* border
) noexcept nogil:
    """Its edges to the rest of its region would become boundary, in place of the border."""
    cdef const Contact* last = state.region[index].contact + border.last_contact
    cdef const Contact* contact = last
    cdef Layer layer = Layer(0, 0, 0, -border.length, 0)
    cdef Neighbours around
    cdef Py_ssize_t i
    cdef int32_t other
    while True:
        layer.weight += weight_of(state.graph, contact.node)
        layer.cells += cells_of(state.graph, contact.node)
        layer.nodes += 1
        around = neighbours(state.graph, contact.node)
        for i in range(around.count):
            other = neighbour(around, i)
            layer.lengthening += around.edge[i].length * (
                <int>(state.label[other] == index) - 2 * seen[other]
            )
        seen[contact.node] = 1
        if not contact.back:
            break
        contact -= contact.back
    while True:
        seen[last.node] = 0
        if not last.back:
            return layer
        last -= last.back


cdef inline double total_straying(
    const Partition* state, const Disc* discs, int32_t index, const Border* border
) noexcept nogil:
    cdef const Contact* contact = state.region[index].contact + border.last_contact
    cdef double total = 0
    while True:
        total -= remoteness_saved(state.graph.grid, discs, contact.node, index, border.to)
        if not contact.back:
            return total
        contact -= contact.back


cdef inline int plan_flow(Partition* state, Scratch* scratch, Routes* routes) except -1 nogil:
    cdef Simplex* net = &routes.net
    cdef const Route* route
    cdef Arc* arc
    cdef Py_ssize_t at
    net.arcs = 0
    for at in range(1, state.count):
        price_load(add_arc(net, <int32_t>at, HUB), &state.region[at], routes.grain[at])
    for at in range(routes.count):
        route = &routes.route[at]
        arc = add_arc(net, route.tail, route.head)
        arc.flow = arc.bend[SIDE_SLOPES] = 0
        price_crossing(state, routes, arc, 1, &state.region[route.tail], &route.layer[0])
        price_crossing(state, routes, arc, -1, &state.region[route.head], &route.layer[1])
    return solve_flow(net, scratch, FLOW_WORK * net.arcs + FLOW_BASE_WORK)


cdef inline void price_load(Arc* arc, const Region* region, int64_t grain) noexcept nogil:
    """Transfers are only right to a node, so a region is sent to its window's edge only at need."""
    cdef int64_t low = max(region.low, 0), high = min(region.high, <int64_t>1 << TOTAL_BITS)
    cdef int64_t margin = min(grain, (high - low) // 4)
    cdef int at
    arc.flow = region.load
    arc.bend[0], arc.bend[6] = -(<int64_t>1 << ENDLESS_BITS), <int64_t>1 << ENDLESS_BITS
    arc.bend[1], arc.bend[5] = low, high
    arc.bend[2], arc.bend[4] = low + margin, high - margin
    if not excess(region):
        arc.bend[2], arc.bend[4] = min(arc.bend[2], region.load), max(arc.bend[4], region.load)
    arc.bend[3] = low + (high - low) // 2
    arc.slope[3], arc.slope[4], arc.slope[5] = 0, MISSING // 2, MISSING
    for at in range(SIDE_SLOPES):
        arc.slope[at] = -arc.slope[SLOPES - 1 - at]


cdef inline void price_crossing(
    const Partition* state, const Routes* routes, Arc* arc, int sign, const Region* giver,
    const Layer* layer,
) noexcept nogil:
    """The bends and slopes on one side of zero."""
    cdef double width = side_of(giver.cells, AXES - state.graph.grid.first_axis)
    # Even an empty layer has weight somewhere behind it.
    cdef double weight = 1 + layer.weight + <double>giver.load / giver.cells * layer.cells / 8
    # The weight that crosses if the border moves right through the region.
    cdef double through = weight * min(<double>giver.cells / layer.cells, width)
    cdef double depth = FIRST_DEPTH_PERCENT / 100.0, percent
    cdef int at
    if routes.discs == NULL:
        percent = LENGTH_MARKUP * routes.edge_worth * layer.lengthening / weight
        percent = min(max(percent, -<double>LENGTH_REBATE), <double>MOST_LENGTH_MARKUP)
    else:
        percent = ROUND_MARKUP * layer.straying
        percent = min(max(percent, -<double>ROUND_REBATE), <double>MOST_ROUND_MARKUP)
    for at in range(SIDE_SLOPES):
        arc.slope[SIDE_SLOPES + at if sign > 0 else SIDE_SLOPES - 1 - at] = sign * <int32_t>(
            CROSSING * (1 + (percent + DEPTH_MARKUP * ((1 << at) - 1)) / 100)
        )
        arc.bend[SIDE_SLOPES + sign * (at + 1)] = sign * (<int64_t>min(depth * through, 1e18) + 1)
        depth *= DEPTH_GROWTH_PERCENT / 100.0
    arc.bend[SIDE_SLOPES + sign * SIDE_SLOPES] = sign * (<int64_t>1 << ENDLESS_BITS)


cdef inline double total_flow(const Routes* routes) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t at
    for at in range(routes.count):
        total += max(flow_on(routes, at), -flow_on(routes, at))
    return total


cdef inline double depth_of_flow(const Partition* state, const Routes* routes) noexcept nogil:
    """How many cells the borders must move, for the average unit of flow."""
    cdef const Route* route
    cdef const Region* giver
    cdef double moment = 0, flow
    cdef Py_ssize_t at
    for at in range(routes.count):
        route, flow = &routes.route[at], flow_on(routes, at)
        giver = &state.region[route.tail if flow > 0 else route.head]
        moment += flow * flow * giver.cells / (giver.load + 1.0) / route.layer[flow < 0].cells
    return moment / (1 + total_flow(routes))
