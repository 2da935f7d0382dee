"""What a region asks for a node, and which nodes it cannot spare."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.growing.distances cimport (
    Bearing, Distances, bearing_index, close_distances, ray_to
)
from gridfast._regions.engine.growing.network cimport Network, close_network
from gridfast._regions.engine.growing.terrain cimport Vector, product, sqrtf, step_between
from gridfast._regions.engine.pyramid.graph cimport centre_of, is_grid, neighbours
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.space.topology cimport FACES, Neighbours, Point, Topology, neighbour
from gridfast._regions.engine.state cimport FREE, LISTED, Partition
from gridfast._regions.engine.tuning cimport NARROWEST, SMALLEST_PINCHED


cdef enum:
    DEPTH_SHIFT = 2
    DEEPEST = 63


cdef struct Bidder:
    double price
    float slope  # what a unit of distance counts for
    float trickle  # a little weight for each cell, so that borders in a desert still respond
    int32_t noise_shift[2]  # of its view of the noise


cdef struct Deal:
    # For one border, seen from one side.
    double level  # the mean saving of handing a node across
    double flow  # the weight that is to cross
    float steepness  # how fast the saving changes from cell to cell
    float layer  # the weight of the nodes along it


cdef struct Market:
    Partition* state
    Scratch* scratch
    Distances distances
    Bidder* bidder  # for each region
    bint squared  # whether the square of the distance counts, which needs no guard on strands
    # In widths of a node:
    float tension
    float depth_toll  # for each layer that a border moves in one round, since bearings go stale
    const float* noise  # a square tile whose side is a power of two, or NULL
    Py_ssize_t noise_side
    Network net  # with a wire for each border, in their order
    Deal* deal  # for each wire
    Py_ssize_t deal_room
    double* ledger  # three numbers for each region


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
    free(market.deal)


cdef inline const Bearing* bearing_of(const Market* market, int32_t node) noexcept nogil:
    """NULL if another step has moved the node since it got its bearing."""
    cdef const Bearing* bearing = (
        market.distances.bearing + bearing_index(&market.distances, market.state, node)
    )
    if market.state.label[node] == FREE:
        return market.distances.bearing
    return bearing if bearing.region == market.state.label[node] else NULL


cdef inline double asking(const Market* market, const Bearing* bearing, Point point) noexcept nogil:
    """What the bearing's region asks for a node at a point, before its price."""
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
    return bidder.slope * distance


cdef inline float steepness(const Market* market, const Bearing* bearing) noexcept nogil:
    """About how fast what a region asks rises from cell to cell."""
    return market.bidder[bearing.region].slope * (1 if market.squared else bearing.cost)


cdef inline int32_t guide_in(
    const Partition* state, Neighbours around, int32_t region
) noexcept nogil:
    """The neighbour in a region that has been in it longest, or -1."""
    cdef int32_t guide = -1, other
    cdef Py_ssize_t i
    for i in range(around.count):
        other = neighbour(around, i)
        if state.label[other] == region and (guide < 0 or state.flags[other] < state.flags[guide]):
            guide = other
    return guide


cdef inline bint would_pinch(
    const Market* market, int32_t node, const Bearing* own, Point centre
) noexcept nogil:
    """Whether a node is part of a narrow way to more of its region. A dead end may shrink."""
    cdef const Partition* state = market.state
    if market.squared or own.region == FREE or state.region[own.region].cells < SMALLEST_PINCHED:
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
