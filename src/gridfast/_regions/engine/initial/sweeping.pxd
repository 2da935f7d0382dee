"""The orders in which a bisection floods its group.

This is the graph growing of Karypis and Kumar, "A fast and high quality multilevel scheme for
partitioning irregular graphs" (1998). With several loads, the flood keeps them in step.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from gridfast._core.containers cimport (
    Heap, List, append, bits_of, clear, oldest_first, pop, push, truncate
)
from gridfast._regions.engine.graph.level cimport (
    HUB_DEGREE, MAIN, MOST_LOADS, Level, amount_of, neighbours, point_of
)
from gridfast._regions.engine.initial.bisection cimport Bisector, Group
from gridfast._regions.engine.state cimport State, count_work, random_below
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES, fabsf


# The orders of a sweep: forwards along each axis, then backwards, and then these.
cdef enum:
    GREEDY = 2 * AXES
    BREADTH_FIRST


# A node's place, until it is flooded.
cdef enum:
    DRY = -1
    OFFERED = -2


cdef inline int64_t ordered(float value) noexcept nogil:
    """An integer that sorts as the float does."""
    return bits_of(fabsf(value)) * (1 if value >= 0 else -1)


cdef inline int64_t along_axis(const Level* level, int32_t node, int order) noexcept nogil:
    cdef int64_t key = ordered(point_of(level, node).at[order % AXES]) * (<int64_t>1 << 31) + node
    return key if order >= AXES else -key


cdef inline int32_t sweep_start(Bisector* bisector, int order) noexcept nogil:
    cdef const Level* level = bisector.state.level
    cdef const List* members = &bisector.members
    cdef int32_t start = members.item[0]
    cdef Py_ssize_t at
    if order >= GREEDY:
        return members.item[random_below(bisector.scratch, members.count)]
    for at in range(members.count):
        if along_axis(level, members.item[at], order) > along_axis(level, start, order):
            start = members.item[at]
    return start


cdef inline int sweep(Bisector* bisector, const Group* group, int order) except -1 nogil:
    """Flood the group, and record the sequence in `order` and `place`."""
    cdef const State* state = bisector.state
    cdef const Level* level = state.level
    cdef int32_t* place = state.place
    cdef int64_t flooded[MOST_LOADS]
    cdef int32_t node, other
    cdef Neighbours around
    cdef Py_ssize_t i
    cdef int which
    for which in range(state.loads):
        flooded[which] = 0
    open_sweep(bisector, order)
    while bisector.order.count < bisector.members.count:
        node = pop(next_to_flood(bisector, group, flooded)).node
        if place[node] >= 0:
            continue
        place[node], around = <int32_t>bisector.order.count, neighbours(level, node)
        append(&bisector.order, node)
        for which in range(state.loads):
            flooded[which] += amount_of(level, node, which)
        for i in range(around.count):
            other = neighbour(around, i)
            if level.label[other] == group.label and place[other] < 0:
                offer(bisector, other, order)
        count_work(bisector.scratch, around.count)
    return 0


cdef inline int open_sweep(Bisector* bisector, int order) except -1 nogil:
    """A flood that need not be connected can jump to any node: as a last resort, to a corner."""
    cdef const State* state = bisector.state
    cdef Heap* dry = bisector.dry
    cdef Py_ssize_t at
    cdef int32_t node
    cdef float gain
    for at in range(bisector.members.count):
        state.place[bisector.members.item[at]] = DRY
    for at in range(state.loads):
        clear(&dry[at])
    truncate(&bisector.order, 0)
    for at in range(0 if state.is_connected else bisector.members.count):
        node = bisector.members.item[at]
        if order < GREEDY:
            offer(bisector, node, order)
        else:
            # Scaled so that a jump ranks below every node that touches the flood.
            gain = flooding_gain(state.level, state.place, node) - 1
            push(&dry[kind_of(state, node)], oldest_first(dry, ordered(gain * 1e9)), node)
        count_work(bisector.scratch, at % 8 == 0)
    return push(dry, INT64_MAX, sweep_start(bisector, order))


cdef inline int kind_of(const State* state, Py_ssize_t node) noexcept nogil:
    """The load that a node holds the largest share of."""
    cdef double share, most = 0
    cdef int which, kind = MAIN
    for which in range(1, state.loads):
        share = state.scale[which] * amount_of(state.level, node, which)
        kind, most = which if share > most else kind, max(share, most)
    return kind


cdef inline int offer(Bisector* bisector, int32_t node, int order) except -1 nogil:
    cdef const State* state = bisector.state
    cdef int64_t key
    if order == GREEDY:
        key = oldest_first(bisector.dry, ordered(flooding_gain(state.level, state.place, node)))
    elif state.place[node] == OFFERED:
        return 0
    elif order == BREADTH_FIRST:
        key = oldest_first(bisector.dry, 0)
    else:
        key = along_axis(state.level, node, order)
    state.place[node] = OFFERED
    return push(&bisector.dry[kind_of(state, node)], key, node)


cdef inline Heap* next_to_flood(
    Bisector* bisector, const Group* group, const int64_t* flooded
) noexcept nogil:
    """The kind of node whose load lags most behind the others, or else that of the best node."""
    cdef const State* state = bisector.state
    cdef Heap* dry = bisector.dry
    cdef Heap* best = dry
    cdef Heap* lagging = NULL
    cdef double lag, most = 0
    cdef int kind
    for kind in range(1, state.loads):
        if not dry[kind].count:
            continue
        if not best.count or dry[kind].item.key > best.item.key:
            best = &dry[kind]
        lag = flooded[MAIN] / (group.load[MAIN] + 1.0)
        lag -= (flooded[kind] + group.heaviest[kind] / 2.0 + 1) / (group.load[kind] + 1.0)
        if lag > most:
            lagging, most = &dry[kind], lag
    return best if lagging == NULL else lagging


cdef inline float flooding_gain(
    const Level* level, const int32_t* place, int32_t node
) noexcept nogil:
    """The boundary that flooding a node saves."""
    cdef Neighbours around = neighbours(level, node)
    cdef float gain = 0
    cdef Py_ssize_t i
    for i in range(min(around.count, HUB_DEGREE)):
        if level.label[neighbour(around, i)] == level.label[node]:
            gain += around.edge[i].length * (1 if place[neighbour(around, i)] >= 0 else -1)
    return gain
