"""How far each node is from its region's seed, by walking.

The method is Sethian's, "A fast marching level set method for monotonically advancing fronts"
(1996), over each region and a margin round it. A node then keeps a bearing: where the seed seems to
lie, as seen from there. That also gives the distance of any point nearby, so it stays good when its
node is split on a finer level, and for the nodes across a border.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

from gridfast._core.arena cimport take
from gridfast._core.common cimport lowest_bit
from gridfast._core.containers cimport (
    Heap, List, append, bits_of, clear, pop, push, truncate, zeros
)
from gridfast._regions.engine.graph.level cimport (
    HUB_DEGREE, Level, neighbours, point_of, slowness_of, step_to, width_of
)
from gridfast._regions.engine.state cimport Bearing, State, count_work
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Edge, Neighbours, edge_list, neighbour
from gridfast._space.geometry cimport AXES, Point, dot, fabsf, length_of, step_between


cdef struct Mark:
    float walk, straight  # from the seed
    int32_t region  # whose march has reached it; negated once `walk` is final
    int32_t depth  # in the margin


cdef struct March:
    State* state
    const Level* level
    Mark* mark
    Bearing seed
    float seed_slowness


cdef int march_regions(State* state, const Bearing* seeds) except -1 nogil:
    """Give the top level its bearings."""
    cdef Level* level = state.level
    cdef const List* reached = &state.scratch.queue
    cdef Py_ssize_t index, at, count = 1
    cdef March march
    march.state, march.level = state, level
    march.mark = <Mark*>take(&state.arena, level.count, sizeof(Mark))
    state.cost.bearing = <Bearing*>zeros(level.count + 1, sizeof(Bearing))
    level.bearing = <int32_t*>zeros(level.count, sizeof(int32_t))
    for index in range(1, state.count):
        march.seed = seeds[index]
        march_region(&march)
        for at in range(reached.count):
            state.cost.bearing[count] = bearing_at(&march, reached.item[at])
            level.bearing[reached.item[at]], count = <int32_t>count, count + 1
        count_work(state.scratch, reached.count)
    return 0


cdef int march_region(March* march) except -1 nogil:
    """List the region's nodes in `queue`, with their marks."""
    cdef const Level* level = march.level
    cdef Heap* heap = &march.state.scratch.heap
    cdef int32_t region = march.seed.region, node = march.state.region[region].pin, other, depth
    cdef float walk = length_of(step_to(level, march.seed.origin, node))
    cdef Mark* mark = march.mark
    cdef Neighbours around
    cdef Py_ssize_t i
    march.seed_slowness = slowness_of(level, node)
    mark[node] = Mark(walk * march.seed_slowness, walk, region, 0)
    truncate(&march.state.scratch.queue, 0)
    clear(heap)
    push(heap, 0, node)
    while heap.count:
        node = pop(heap).node
        if mark[node].region < 0:
            continue
        mark[node].region = -region
        around = neighbours(level, node)
        if level.label[node] == region:
            append(&march.state.scratch.queue, node)
        elif around.count > HUB_DEGREE:
            continue  # or every region would have all that it leads to in its margin
        for i in range(around.count):
            other = neighbour(around, i)
            depth = 0 if level.label[other] == region else mark[node].depth + 1
            if mark[other].region != region:
                if mark[other].region == -region or depth > tuning.march_margin:
                    continue
                mark[other] = Mark(INFINITY, 0, region, depth)
            mark[other].depth = min(mark[other].depth, depth)
            walk = arrival(march, other, node)
            if walk < mark[other].walk:
                mark[other].walk = walk
                push(heap, -bits_of(walk), other)
        count_work(march.state.scratch, around.count * (1 + min(around.count, HUB_DEGREE) // 8))
    return 0


cdef inline int main_axis(Point step) noexcept nogil:
    cdef int axis = 1 if fabsf(step.at[1]) > fabsf(step.at[2]) else 2
    return 0 if fabsf(step.at[0]) > fabsf(step.at[axis]) else axis


cdef inline float arrival(March* march, int32_t node, int32_t latest) noexcept nogil:
    """When the front reaches a node, from the best finished neighbour along each axis.

    The front's curve round the seed is allowed for, so the result is exact on open ground.
    """
    cdef const Level* level = march.level
    cdef Neighbours around = neighbours(level, node)
    cdef Point point = point_of(level, node), step
    cdef Point ray = step_between(level.geometry, march.seed.origin, point)
    cdef float straight = length_of(ray), slowness = slowness_of(level, node), best = INFINITY
    cdef float inverse = 1 / max(straight, <float>0.5), start, length, span
    cdef float time[AXES]
    cdef float gap[AXES]
    cdef Edge only = Edge(latest, 1)
    cdef const Mark* before
    cdef Py_ssize_t i
    cdef int axis, axes = 0
    march.mark[node].straight = straight
    if around.count > HUB_DEGREE:
        around = edge_list(&only, 1, 0)
    for i in range(around.count):
        before = &march.mark[neighbour(around, i)]
        if before.region != -march.seed.region:
            continue
        step = step_to(level, point, neighbour(around, i))
        axis, length = main_axis(step), max(length_of(step), <float>0.5)
        if level.geometry.is_sketch:
            length = (width_of(level, node) + width_of(level, neighbour(around, i))) / 2
        span = length * (slowness + slowness_of(level, neighbour(around, i))) / 2
        best = min(best, before.walk + span)
        start = min(max(before.straight - straight - dot(ray, step) * inverse, 0), length / 2)
        start = before.walk - start * min(slowness, march.seed_slowness)
        if not axes >> axis & 1 or start + span < time[axis] + gap[axis]:
            time[axis], gap[axis] = start, span
            axes |= 1 << axis
    if level.geometry.is_sketch or not axes & (axes - 1):
        return best
    return max(min(best, meet_fronts(time, gap, axes)), <float>0)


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


cdef inline Bearing bearing_at(const March* march, int32_t node) noexcept nogil:
    """The direction is the straight one, plus the slope of what the walk adds to that."""
    cdef const Level* level = march.level
    cdef const Mark* here = &march.mark[node]
    cdef float slowness = slowness_of(level, node), scale
    cdef Bearing bearing = march.seed
    cdef int axis
    bearing.origin, bearing.rate = point_of(level, node), march.seed.rate * slowness
    bearing.offset = step_between(level.geometry, march.seed.origin, bearing.origin)
    if fabsf(here.walk - here.straight * slowness) <= tuning.straight_enough * here.walk:
        return bearing
    cdef Point slope = slope_at(march, node, &bearing)
    if not length_of(slope):
        slope.at[AXES - 1] = 1
    scale = here.walk / slowness / length_of(slope)
    for axis in range(AXES):
        bearing.offset.at[axis] = slope.at[axis] * scale
    return bearing


cdef Point slope_at(const March* march, int32_t node, const Bearing* straight) noexcept nogil:
    """By least squares along each axis."""
    cdef const Mark* here = &march.mark[node]
    cdef const Mark* there
    cdef Neighbours around = neighbours(march.level, node)
    cdef float slowness = slowness_of(march.level, node), rise, scale
    cdef Point step, slope, squares
    cdef Py_ssize_t i
    cdef int axis
    for axis in range(AXES):
        slope.at[axis] = squares.at[axis] = 0
    for i in range(around.count):
        there = &march.mark[neighbour(around, i)]
        if there.region == -march.seed.region:
            step = step_to(march.level, straight.origin, neighbour(around, i))
            rise = there.walk - here.walk - (there.straight - here.straight) * slowness
            scale, axis = 1 / max(dot(step, step), <float>1), main_axis(step)
            slope.at[axis] += rise * step.at[axis] * scale
            squares.at[axis] += step.at[axis] * step.at[axis] * scale
    scale = slowness / max(here.straight, <float>0.5)
    for axis in range(AXES):
        if squares.at[axis]:
            slope.at[axis] = slope.at[axis] / squares.at[axis] + straight.offset.at[axis] * scale
    return slope
