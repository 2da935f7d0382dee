"""Splits a group of parts into two connected groups.

A group is a region that stands for a run of parts, and has the label of the first. A sweep floods
it in some order, as in the graph growing of Karypis and Kumar, "A fast and high quality multilevel
scheme for partitioning irregular graphs" (1998). At any moment each component of what is still dry
is connected, and so is all the rest, since every other component touches the flood. Running the
sweep backwards with a union-find gives the weight and the boundary of every such component, and the
best is the sweep's cut.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from gridfast._core.arena cimport hold
from gridfast._core.containers cimport (
    Heap, List, append, clear, enlarged, oldest_first, pop, push, truncate
)
from gridfast._regions.engine.bounds cimport bound_around, quota_of
from gridfast._regions.engine.graph.level cimport (
    HUB_DEGREE, Level, cells_of, has_points, neighbours, point_of, ties_of, weight_of
)
from gridfast._regions.engine.graph.moves cimport list_node, move, relabel, undo
from gridfast._regions.engine.refinement.shifting cimport Order, order_within_bounds, shift_border
from gridfast._regions.engine.state cimport (
    MARKED, Quota, Region, Scratch, State, count_work, random_below
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES, side_of


# The orders of a sweep: forwards along each axis, then backwards, and then these.
cdef enum:
    GREEDY = 2 * AXES
    BREADTH_FIRST


# A node's place, until it is flooded.
cdef enum:
    DRY = -1
    OFFERED = -2


cdef struct Group:
    int32_t label, parts
    int64_t load, cells, heaviest
    double scale  # its load over its target
    double width  # the cut through a square or cube of as many cells
    bint component_first  # whether the component takes the first of the parts, or the last


cdef struct Cut:
    double score, length
    int32_t start  # where the component begins in `order`
    int32_t parts  # how many the component stands for


cdef int open_bisector(Bisector* bisector, State* state, Scratch* scratch) except -1 nogil:
    bisector.state, bisector.scratch = state, scratch
    hold(&state.arena, &bisector.members.item)
    hold(&state.arena, &bisector.order.item)
    hold(&state.arena, &bisector.best.item)
    return hold(&state.arena, &bisector.component)


cdef int gather(Bisector* bisector, int32_t node) except -1 nogil:
    """List the nodes of a node's group in `members`."""
    cdef State* state = bisector.state
    cdef List* members = &bisector.members
    cdef int32_t group = state.level.label[node]
    cdef Py_ssize_t done = 0, i
    cdef Neighbours around
    truncate(members, 0)
    append(members, node)
    state.flags[node] |= MARKED
    while done < members.count:
        around, done = neighbours(state.level, members.item[done]), done + 1
        for i in range(around.count):
            node = neighbour(around, i)
            if state.level.label[node] == group and not state.flags[node] & MARKED:
                state.flags[node] |= MARKED
                append(members, node)
    for done in range(members.count):
        state.flags[members.item[done]] &= ~MARKED
    return count_work(bisector.scratch, members.count)


cdef int bisect(Bisector* bisector, int32_t label, int tries, bint along_axes) except -1 nogil:
    """Split the group in `members`, of two nodes or more, by the best of some sweeps."""
    cdef State* state = bisector.state
    cdef Group group = describe_group(bisector, label)
    cdef int axes = state.level.geometry.axes * (along_axes and has_points(state.level)), turn
    cdef int greedy_until = (2 * axes + tries + 2) // 2  # half of those that are left
    cdef double best_score = INFINITY, best_sweep = INFINITY
    cdef int32_t other, best_other = 0
    cdef Cut cut
    for turn in range(tries):
        if turn < 2 * axes:
            group.component_first = turn >= axes
            sweep(bisector, label, AXES - axes + turn % axes + AXES * (turn >= axes))
        else:
            group.component_first = random_below(bisector.scratch, 2)
            sweep(bisector, label, GREEDY if turn < greedy_until else BREADTH_FIRST)
        cut = best_cut(bisector, &group)
        if cut.score > tuning.hopeless_sweep * best_sweep:
            continue
        best_sweep, bisector.scratch.journal.count = min(best_sweep, cut.score), 0
        other = try_cut(bisector, &group, &cut)
        if cut.score < best_score or not best_other:
            best_score, best_other = cut.score, other
            remember_side(bisector, other)
        undo(state, bisector.scratch, 0)
        state.region[other].parts = 0
        bound_around(&state.region[other], 0, 0)
    return make_cut(bisector, &group, best_other)


cdef Group describe_group(Bisector* bisector, int32_t label) except * nogil:
    cdef const State* state = bisector.state
    cdef const Region* region = &state.region[label]
    cdef double width = region.cells / side_of(<double>region.cells, state.level.geometry.axes)
    cdef double scale = region.load / max(quota_of(state, label, region.parts).target, 1e-30)
    cdef int64_t heaviest = 0
    cdef Py_ssize_t at
    if state.levels[0].lattice == NULL:  # its cuts may be far longer than those of a square
        width *= state.levels[0].outline
    for at in range(bisector.members.count):
        heaviest = max(heaviest, weight_of(state.level, bisector.members.item[at]))
    bisector.component = <Component*>enlarged(
        bisector.component, &bisector.component_room, bisector.members.count, sizeof(Component)
    )
    return Group(label, region.parts, region.load, region.cells, heaviest, scale, width, True)


cdef int remember_side(Bisector* bisector, int32_t label) except -1 nogil:
    cdef Py_ssize_t at
    truncate(&bisector.best, 0)
    for at in range(bisector.members.count):
        if bisector.state.level.label[bisector.members.item[at]] == label:
            append(&bisector.best, bisector.members.item[at])
    return 0


cdef int make_cut(Bisector* bisector, const Group* group, int32_t other) except -1 nogil:
    cdef State* state = bisector.state
    cdef Region* first = &state.region[group.label]
    cdef Py_ssize_t at
    for at in range(bisector.best.count):
        relabel(state, bisector.best.item[at], other)
    first.parts, state.region[other].parts = other - group.label, group.label + group.parts - other
    first.changed = state.region[other].changed = True
    first.unsettled = state.region[other].unsettled = 2 if state.top else 0
    bisector.scratch.journal.count = 0
    truncate(&first.boundary, 0)
    for at in range(bisector.members.count if state.top else 0):
        list_node(state, bisector.members.item[at])
    return 0


cdef inline int64_t ordered(float value) noexcept nogil:
    """An integer that sorts as the float does."""
    cdef int32_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits if bits >= 0 else -(bits & 0x7FFFFFFF)


cdef inline int64_t along_axis(const Level* level, int32_t node, int order) noexcept nogil:
    cdef int64_t key = ordered(point_of(level, node).at[order % AXES]) * (<int64_t>1 << 31) + node
    return key if order >= AXES else -key


cdef int32_t sweep_start(Bisector* bisector, int order) noexcept nogil:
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


cdef int sweep(Bisector* bisector, int32_t group, int order) except -1 nogil:
    """Flood the group, and record the sequence in `order` and `place`."""
    cdef const Level* level = bisector.state.level
    cdef Heap* heap = &bisector.scratch.heap
    cdef int32_t* place = bisector.state.place
    cdef int32_t node, other
    cdef Neighbours around
    cdef Py_ssize_t i
    for i in range(bisector.members.count):
        place[bisector.members.item[i]] = DRY
    clear(heap)
    truncate(&bisector.order, 0)
    push(heap, 0, sweep_start(bisector, order))
    while heap.count:
        node = pop(heap).node
        if place[node] >= 0:
            continue
        place[node], around = <int32_t>bisector.order.count, neighbours(level, node)
        append(&bisector.order, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if level.label[other] != group or place[other] >= 0:
                continue
            if order == GREEDY:
                push(heap, oldest_first(heap, ordered(flooding_gain(level, place, other))), other)
            elif place[other] == DRY and order == BREADTH_FIRST:
                push(heap, oldest_first(heap, 0), other)
            elif place[other] == DRY:
                push(heap, along_axis(level, other, order), other)
            place[other] = OFFERED
        count_work(bisector.scratch, around.count)
    return 0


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


cdef inline Component* root_of(Component* component, int32_t at) noexcept nogil:
    while component[at].root != at:
        component[at].root = component[component[at].root].root
        at = component[at].root
    return &component[at]


cdef Cut best_cut(Bisector* bisector, const Group* group) noexcept nogil:
    cdef const State* state = bisector.state
    cdef const Level* level = state.level
    cdef Cut best = Cut(INFINITY, 0, 0, 0)
    cdef Component* component
    cdef Component* other
    cdef Neighbours around
    cdef int32_t at, node, parts, i
    cdef double value
    for at in range(<int32_t>bisector.order.count - 1, 0, -1):
        node, component = bisector.order.item[at], &bisector.component[at]
        component[0] = Component(weight_of(level, node), 0, cells_of(level, node), at)
        around = neighbours(level, node)
        for i in range(around.count):
            node = neighbour(around, i)
            if level.label[node] != group.label:
                continue
            if state.place[node] < at:
                component.cut += around.edge[i].length
                continue
            component.cut -= around.edge[i].length
            other = root_of(bisector.component, state.place[node])
            if other != component:
                other.root = at
                component.weight += other.weight
                component.cells += other.cells
                component.cut += other.cut
        if component.cut < best.score:  # no score is less than its cut
            parts = parts_for(state, group, component)
            value = score(state, group, component.weight, component.cut, parts)
            if value < best.score or not best.start:
                best = Cut(value, component.cut, at, parts)
    return best


cdef inline Quota quota_for(const State* state, const Group* group, int32_t parts) noexcept nogil:
    """That of the parts that a component would stand for."""
    cdef int32_t before = 0 if group.component_first else group.parts - parts
    return quota_of(state, group.label + before, parts)


cdef int32_t parts_for(
    const State* state, const Group* group, const Component* component
) noexcept nogil:
    """The number of parts that suits a component's weight, and leaves every part a cell."""
    # Peeling off a few parts at a time would take quadratic time.
    cdef int32_t low = max(1, group.parts // 4), high = group.parts - low, middle
    while low < high:
        middle = low + (high - low) // 2
        if group.scale * (
            quota_for(state, group, middle).target + quota_for(state, group, middle + 1).target
        ) < 2.0 * component.weight:
            low = middle + 1
        else:
            high = middle
    return <int32_t>max(min(low, component.cells), group.parts - (group.cells - component.cells))


cdef inline double leeway(const State* state, const Group* group, int32_t parts) noexcept nogil:
    """How far from its target a component may be for now."""
    cdef double own = quota_for(state, group, parts).slack
    cdef double slack = min(own, quota_of(state, group.label, group.parts).slack - own)
    return max(slack, <double>group.heaviest) / 2


cdef double score(
    const State* state, const Group* group, int64_t weight, double length, int32_t parts
) noexcept nogil:
    """A cut's length, marked up for an uneven split of the parts and for a missed target."""
    cdef double target = group.scale * quota_for(state, group, parts).target
    cdef double lighter = max(min(target, group.load - target), 1.0)
    cdef double miss = max(fabs(weight - target) - leeway(state, group, parts), 0.0) / lighter
    cdef double share = <double>parts / group.parts
    cdef double markup = tuning.miss_penalty * miss * (length + group.width)
    return (length + markup) / (4 * share * (1 - share))


cdef int32_t try_cut(Bisector* bisector, const Group* group, Cut* cut) except -1 nogil:
    """Make a cut, refine it and score it again. Returns the new label."""
    cdef State* state = bisector.state
    cdef int32_t a = group.label
    cdef int32_t b = a + (cut.parts if group.component_first else group.parts - cut.parts)
    cdef Region* component = &state.region[a if group.component_first else b]
    cdef Region* rest = &state.region[b if group.component_first else a]
    cdef int64_t target = <int64_t>(group.scale * quota_for(state, group, cut.parts).target + 0.5)
    cdef int64_t slack = <int64_t>leeway(state, group, cut.parts)
    cdef Order order
    component.parts, rest.parts = cut.parts, group.parts - cut.parts
    bound_around(component, target, slack)
    bound_around(rest, group.load - target, slack)
    separate(bisector, group, cut.start, b)
    for _ in range(tuning.cut_passes):
        order = order_within_bounds(state, a, b)
        list_candidates(bisector, a, b)
        shift_border(state, bisector.scratch, &order)
        cut.length -= order.saved
        if order.saved <= state.level.outline * 1e-4:  # lengths are rounded
            break
    cut.score = score(state, group, component.load, cut.length, cut.parts)
    return b


cdef int separate(
    Bisector* bisector, const Group* group, int32_t start, int32_t label
) except -1 nogil:
    """Give `label` to the component at `start`, or to the rest if the component comes first."""
    cdef State* state = bisector.state
    cdef List* queue = &bisector.scratch.queue
    cdef int32_t node = bisector.order.item[start]
    cdef Py_ssize_t done = 0, i
    cdef Neighbours around
    truncate(queue, 0)
    append(queue, node)
    state.place[node] = DRY
    while done < queue.count:
        around, done = neighbours(state.level, queue.item[done]), done + 1
        for i in range(around.count):
            node = neighbour(around, i)
            if state.level.label[node] == group.label and state.place[node] > start:
                state.place[node] = DRY
                append(queue, node)
    for i in range(bisector.members.count):
        node = bisector.members.item[i]
        if (state.place[node] == DRY) != (group.component_first != 0):
            move(state, bisector.scratch, node, label)
    return 0


cdef int list_candidates(Bisector* bisector, int32_t a, int32_t b) except -1 nogil:
    cdef const Level* level = bisector.state.level
    cdef Py_ssize_t at
    cdef int32_t node
    truncate(&bisector.scratch.candidates, 0)
    for at in range(bisector.members.count):
        node = bisector.members.item[at]
        if ties_of(level, node, b if level.label[node] == a else a).taker:
            append(&bisector.scratch.candidates, node)
    return count_work(bisector.scratch, bisector.members.count)
