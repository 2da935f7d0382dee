"""How far a node is from a region's seed, by walking.

Fast marching measures that over each region and a margin round it. A node then keeps a bearing:
where the seed seems to lie, as seen from there. A bearing also gives the distance of any point
nearby, so it stays good when its node is split on a finer level, and for the nodes across a border.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from gridfast._core.common cimport lowest_bit
from gridfast._core.containers cimport Heap, append, clear, pop, push, zeros
from gridfast._regions.engine.growing.terrain cimport (
    Vector, cost_at, length_of, main_axis, product, step_between
)
from gridfast._regions.engine.pyramid.coarsening cimport Pyramid
from gridfast._regions.engine.pyramid.graph cimport Graph, centre_of, neighbours
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport AXES, Neighbours, Point, Topology, neighbour
from gridfast._regions.engine.state cimport Partition
from gridfast._regions.engine.tuning cimport MARGIN, STRAIGHT_ENOUGH


cdef struct Bearing:
    Point origin
    Vector offset  # from where the seed seems to lie to `origin`
    float cost  # of a step there
    int32_t region


cdef struct Distances:
    Bearing* bearing
    int32_t* index  # each node's bearing; NULL if each region has one for all its nodes


cdef struct Mark:
    float walk, straight  # from the seed
    int32_t region  # whose march has reached it; negated once `walk` is final
    int32_t depth  # in the margin


cdef struct March:
    const Partition* state
    Scratch* scratch
    const float* cost
    Mark* mark
    int32_t region
    Point seed
    float seed_cost


cdef inline void close_distances(Distances* distances) noexcept nogil:
    free(distances.bearing)
    free(distances.index)
    distances.bearing, distances.index = NULL, NULL


cdef inline int32_t bearing_index(
    const Distances* distances, const Partition* state, int32_t node
) noexcept nogil:
    return state.label[node] if distances.index == NULL else distances.index[node]


cdef inline Vector ray_to(const Topology* grid, const Bearing* bearing, Point point) noexcept nogil:
    """From where the seed seems to lie to a point."""
    cdef Vector ray = step_between(grid, bearing.origin, point)
    cdef int axis
    for axis in range(AXES):
        ray.along[axis] += bearing.offset.along[axis]
    return ray


cdef inline int inherit_bearings(Distances* distances, const Pyramid* pyramid) except -1 nogil:
    """Call this before descending a level."""
    if distances.index == NULL:
        return 0
    cdef const Graph* fine = &pyramid.level[pyramid.top - 1]
    cdef int32_t* index = <int32_t*>zeros(fine.count, sizeof(int32_t))
    cdef Py_ssize_t node
    for node in range(fine.count):
        index[node] = distances.index[fine.label[node]]
    free(distances.index)
    distances.index = index
    return 0


cdef inline int measure_walks(
    Distances* distances, const Partition* state, Scratch* scratch, const float* cost,
    const Point* seeds,
) except -1 nogil:
    """Give a bearing to each node of each region. `seeds[j]` is in the pin of region j."""
    cdef March march
    cdef Py_ssize_t index, at
    cdef int32_t node
    march.state, march.scratch, march.cost = state, scratch, cost
    close_distances(distances)
    distances.bearing = <Bearing*>zeros(state.graph.count + 1, sizeof(Bearing))
    distances.index = <int32_t*>zeros(state.graph.count, sizeof(int32_t))
    march.mark = <Mark*>zeros(state.graph.count, sizeof(Mark))
    try:
        for index in range(1, state.count):
            march.region, march.seed = <int32_t>index, seeds[index]
            march_region(&march)
            for at in range(scratch.queue.count):
                node = scratch.queue.item[at]
                distances.bearing[node + 1] = take_bearing(&march, node)
                distances.index[node] = node + 1
            count_work(scratch, scratch.queue.count)
    finally:
        free(march.mark)
    return 0


cdef inline int64_t nearest_first(float walk) noexcept nogil:
    """Floats that are not negative sort as their bits do."""
    cdef int32_t bits
    memcpy(&bits, &walk, sizeof(float))
    return -bits


cdef inline int march_region(March* march) except -1 nogil:
    """List the region's nodes in `queue`, with their marks."""
    cdef const Graph* graph = march.state.graph
    cdef Heap* heap = &march.scratch.heap[0]
    cdef int32_t region = march.region, node = march.state.region[region].pin, other, depth
    cdef float walk = length_of(step_between(graph.grid, march.seed, centre_of(graph, node)))
    cdef Mark* mark = march.mark
    cdef Neighbours around
    cdef Py_ssize_t i
    march.seed_cost = cost_at(march.cost, node)
    mark[node] = Mark(walk * march.seed_cost, walk, region, 0)
    march.scratch.queue.count = 0
    clear(heap)
    push(heap, 0, node)
    while heap.count:
        node = pop(heap).node
        if mark[node].region < 0:
            continue
        mark[node].region = -region
        if not mark[node].depth:
            append(&march.scratch.queue, node)
        around = neighbours(graph, node)
        for i in range(around.count):
            other = neighbour(around, i)
            depth = 0 if graph.label[other] == region else mark[node].depth + 1
            if mark[other].region == -region or depth > MARGIN and mark[other].region != region:
                continue
            if mark[other].region != region:
                mark[other] = Mark(INFINITY, 0, region, depth)
            mark[other].depth = min(mark[other].depth, depth)
            walk = arrival(march, other)
            if walk < mark[other].walk:
                mark[other].walk = walk
                push(heap, nearest_first(walk), other)
        count_work(march.scratch, 4)
    return 0


cdef inline float arrival(March* march, int32_t node) noexcept nogil:
    """When the front reaches a node, from the best finished neighbour along each axis.

    The front's curve round the seed is allowed for, so the result is exact on open ground.
    """
    cdef const Graph* graph = march.state.graph
    cdef Neighbours around = neighbours(graph, node)
    cdef Point centre = centre_of(graph, node)
    cdef Vector ray = step_between(graph.grid, march.seed, centre), step
    cdef float straight = length_of(ray), cost = cost_at(march.cost, node), best = INFINITY
    cdef float inverse = 1 / max(straight, <float>0.5), start, length, span
    cdef float time[AXES]
    cdef float gap[AXES]
    cdef const Mark* before
    cdef Py_ssize_t i
    cdef int axis, axes = 0
    march.mark[node].straight = straight
    for i in range(around.count):
        before = &march.mark[neighbour(around, i)]
        if before.region != -march.region:
            continue
        step = step_between(graph.grid, centre_of(graph, neighbour(around, i)), centre)
        axis, length = main_axis(step), max(length_of(step), <float>0.5)
        span = length * (cost + cost_at(march.cost, neighbour(around, i))) / 2
        best = min(best, before.walk + span)
        start = before.straight - straight + product(ray, step) * inverse
        start = before.walk - min(max(start, <float>0), length / 2) * min(cost, march.seed_cost)
        if not axes >> axis & 1 or start + span < time[axis] + gap[axis]:
            time[axis], gap[axis] = start, span
            axes |= 1 << axis
    return max(min(best, meet_fronts(time, gap, axes)), <float>0) if axes & (axes - 1) else best


cdef inline float meet_fronts(const float* time, const float* gap, int axes) noexcept nogil:
    """The t at which ((t - time) / gap)^2 sums to 1 over those of `axes` that are earlier."""
    cdef double a = 0, b = 0, c = -1, weight, lead, base = 0, found = INFINITY
    cdef int axis, first
    while axes:
        first = lowest_bit(axes)
        for axis in range(first + 1, AXES):
            if axes >> axis & 1 and time[axis] < time[first]:
                first = axis
        axes ^= 1 << first
        if time[first] >= found:
            break
        if not a:
            base = time[first]
        weight, lead = 1 / (<double>gap[first] * gap[first]), time[first] - base
        a, b, c = a + weight, b + weight * lead, c + weight * lead * lead
        found = base + (b + sqrt(max(b * b - a * c, 0.0))) / a if b else base + sqrt(1 / a)
    return <float>found


cdef inline Bearing take_bearing(const March* march, int32_t node) noexcept nogil:
    """The direction is the straight one, plus the slope of what the walk adds to that."""
    cdef const Graph* graph = march.state.graph
    cdef const Mark* here = &march.mark[node]
    cdef const Mark* there
    cdef Neighbours around = neighbours(graph, node)
    cdef Bearing bearing
    cdef Vector step, slope, squares
    cdef float rise, scale
    cdef Py_ssize_t i
    cdef int axis
    bearing.origin, bearing.region = centre_of(graph, node), march.region
    bearing.cost = cost_at(march.cost, node)
    bearing.offset = step_between(graph.grid, march.seed, bearing.origin)
    if fabs(here.walk - here.straight * bearing.cost) * STRAIGHT_ENOUGH <= here.walk:
        return bearing
    for axis in range(AXES):
        slope.along[axis] = squares.along[axis] = 0
    for i in range(around.count):
        there = &march.mark[neighbour(around, i)]
        if there.region == -march.region:
            step = step_between(graph.grid, bearing.origin, centre_of(graph, neighbour(around, i)))
            rise = there.walk - here.walk - (there.straight - here.straight) * bearing.cost
            scale, axis = 1 / max(product(step, step), <float>1), main_axis(step)
            slope.along[axis] += rise * step.along[axis] * scale
            squares.along[axis] += step.along[axis] * step.along[axis] * scale
    scale = bearing.cost / max(here.straight, <float>0.5)
    for axis in range(AXES):
        if squares.along[axis]:
            slope.along[axis] /= squares.along[axis]
            slope.along[axis] += bearing.offset.along[axis] * scale
    if not length_of(slope):
        slope.along[AXES - 1] = 1
    scale = here.walk / bearing.cost / length_of(slope)
    for axis in range(AXES):
        bearing.offset.along[axis] = slope.along[axis] * scale
    return bearing
