"""The distance term of the cost: how much nearer a node is to another region's site."""

from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.graph.level cimport Level, area_of, neighbours, point_of, width_of
from gridfast._regions.engine.state cimport FREE, Bearing, Cost, Region, State
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES, Point, dot, offset_between, side_of, sqrtf, step_between


cdef struct Lead:
    float amount  # by which a node is further from its own site than from the other's
    float slope  # about how fast that changes from cell to cell


cdef inline float radius_of(const State* state, Py_ssize_t index) noexcept nogil:
    """Of a ball as large as a region, roughly."""
    cdef const Region* region = &state.region[index]
    cdef int axes = state.level.geometry.axes
    return <float>side_of(region.cells * (region.cell_area / (axes + 1.0)), axes)


cdef inline const Bearing* bearing_of(const State* state, int32_t node) noexcept nogil:
    cdef const Level* level = state.level
    return &state.cost.bearing[level.label[node] if level.bearing == NULL else level.bearing[node]]


cdef inline Point ray_to(const State* state, const Bearing* bearing, Point point) noexcept nogil:
    """From where the site seems to lie."""
    cdef Point ray = step_between(state.level.geometry, bearing.origin, point)
    cdef int axis
    for axis in range(AXES):
        ray.at[axis] += bearing.offset.at[axis]
    return ray


cdef inline float remoteness(
    const State* state, const Bearing* bearing, Point point
) noexcept nogil:
    """The distance from a seed, or the squared distance from a centre, at the bearing's rate."""
    if bearing.region == FREE:
        return 0
    cdef Point ray = ray_to(state, bearing, point)
    cdef float noise = noise_at(&state.cost, bearing.region, point)
    if state.seed == NULL:
        return dot(ray, ray) * bearing.rate + noise
    return (sqrtf(dot(ray, ray)) + noise) * bearing.rate


cdef inline float worth_of_distance(const State* state, int32_t node) noexcept nogil:
    """The boundary that a unit of a node's remoteness costs as much as."""
    return state.cost.distance / 2 * state.levels[0].outline * area_of(state.level, node)


cdef inline float noise_at(const Cost* cost, int32_t region, Point point) noexcept nogil:
    """Each layer sees the tile from a little further along."""
    if cost.noise == NULL:
        return 0
    cdef const int32_t* shift = cost.noise_shift + 2 * <Py_ssize_t>(region - 1)
    cdef int64_t layer = <int64_t>point.at[0], last = cost.noise_side - 1
    cdef int64_t row = (<int64_t>point.at[1] + layer + shift[0]) & last
    cdef int64_t col = (<int64_t>point.at[2] + layer // 2 + shift[1]) & last
    return cost.noise[row * cost.noise_side + col]


cdef inline bint is_bridge(
    const State* state, int32_t node, Point start, int32_t end
) noexcept nogil:
    """Whether an edge from a node spans more than two of this level's blocks, or of both nodes."""
    cdef const Level* level = state.level
    cdef Point step = offset_between(level.geometry, start, point_of(level, end))
    cdef float reach = <int64_t>4 << state.top
    if state.levels[0].lattice == NULL:
        reach = 2 * (width_of(level, node) + width_of(level, end))
    return dot(step, step) > reach * reach and not level.geometry.is_sketch


cdef inline int32_t guide_in(const State* state, int32_t node, int32_t region) noexcept nogil:
    """The neighbour in a region that has been in it longest, or -1.

    The upper bits of a node's flags are the depth of its move in this pass.
    """
    cdef Neighbours around = neighbours(state.level, node)
    cdef int32_t guide = -1, other
    cdef Py_ssize_t i
    for i in range(around.count):
        other = neighbour(around, i)
        if state.level.label[other] == region:
            if guide < 0 or state.flags[other] < state.flags[guide]:
                guide = other
    return guide


cdef inline Lead lead_of(const State* state, int32_t node, int32_t guide) noexcept nogil:
    """A node takes the other region's bearing from its guide."""
    cdef const Bearing* own = bearing_of(state, node)
    cdef const Bearing* other = bearing_of(state, guide)
    cdef Point point = point_of(state.level, node)
    cdef float amount = remoteness(state, own, point)
    if state.seed != NULL:
        return Lead(amount - remoteness(state, other, point), own.rate + other.rate)
    if not state.cost.is_straight and is_bridge(state, node, point, guide):
        point = point_of(state.level, guide)
    return Lead(amount - remoteness(state, other, point), 2)
