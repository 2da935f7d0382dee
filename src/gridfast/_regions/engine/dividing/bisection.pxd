"""Splits a group of parts into two connected groups.

A group is a region that stands for a run of parts, and has the label of the first. A sweep floods
it in some order. At any moment each component of what is still dry is connected, and so is all the
rest, since every other component touches the flood. Running the sweep backwards with a union-find
gives the weight and the boundary of every such component, and the best is the sweep's cut.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport (
    Heap, List, append, clear, enlarged, newest_first, oldest_first, pop, push
)
from gridfast._regions.engine.dividing.quotas cimport Quota, quota_of
from gridfast._regions.engine.moving.moves cimport list_node, move, relabel, undo
from gridfast._regions.engine.moving.refinement cimport fm_pass
from gridfast._regions.engine.pyramid.graph cimport (
    Graph, cells_of, centre_of, is_grid, neighbours, weight_of
)
from gridfast._regions.engine.scratch cimport Scratch, count_work, random_below
from gridfast._regions.engine.space.topology cimport (
    AXES, Neighbours, Point, cell_at, neighbour, side_of
)
from gridfast._regions.engine.state cimport MARKED, Partition, Region, contact, set_window
from gridfast._regions.engine.tuning cimport HOPELESS_PERCENT, MISS_PENALTY


# The orders of a sweep: forwards along each axis, then backwards, and then these.
cdef enum:
    GREEDY = 2 * AXES
    BY_ROWS, BREADTH_FIRST


cdef struct Component:
    int64_t weight, cut
    int32_t cells, root


cdef struct Bisector:
    Partition* state
    Scratch* scratch
    const Quota* quotas
    int32_t* place  # each node's position in `order`
    List members, order, best
    Component* component
    Py_ssize_t component_room


cdef struct Group:
    int32_t label, parts
    int64_t load, cells, heaviest
    double scale  # its load over its target
    double width  # the cut through a square or cube of as many cells
    bint component_first  # whether the component takes the first of the parts, or the last


cdef struct Cut:
    double score
    int64_t length
    int32_t start  # where the component begins in `order`
    int32_t parts  # how many the component stands for


cdef inline void close_bisector(Bisector* bisector) noexcept nogil:
    free(bisector.members.item)
    free(bisector.order.item)
    free(bisector.best.item)
    free(bisector.component)


cdef inline Py_ssize_t gather(Bisector* bisector, int32_t node) except -1 nogil:
    """List the nodes of a node's group in `members`, and return their number."""
    cdef Partition* state = bisector.state
    cdef Scratch* scratch = bisector.scratch
    cdef List* members = &bisector.members
    cdef Py_ssize_t done = 0
    cdef int32_t group = state.label[node]
    cdef Neighbours around
    cdef int i
    members.count = 0
    append(members, node)
    state.flags[node] |= MARKED
    while done < members.count:
        around = neighbours(state.graph, members.item[done])
        done += 1
        for i in range(around.count):
            node = neighbour(around, i)
            if state.label[node] == group and not state.flags[node] & MARKED:
                state.flags[node] |= MARKED
                append(members, node)
    for done in range(members.count):
        state.flags[members.item[done]] &= ~MARKED
    count_work(scratch, members.count)
    return members.count


cdef inline int bisect(Bisector* bisector, int32_t label, int tries, int first_try) except -1 nogil:
    """Split the group in `members`, of two nodes or more."""
    cdef Partition* state = bisector.state
    cdef Scratch* scratch = bisector.scratch
    cdef List* members = &bisector.members
    cdef Region* region = &state.region[label]
    cdef int axes = AXES - state.graph.grid.first_axis
    cdef double width = region.cells / side_of(<double>region.cells, axes)
    cdef Group group = Group(label, region.parts, region.load, region.cells, 0, 0, width, True)
    cdef double best_score = INFINITY, best_sweep = INFINITY
    cdef int32_t other, best_other = 0
    cdef Py_ssize_t at
    cdef int turn
    cdef Cut cut
    group.scale = group.load / max(quota_of(bisector.quotas, label, group.parts).target, 1e-30)
    for at in range(members.count):
        group.heaviest = max(group.heaviest, weight_of(state.graph, members.item[at]))
    bisector.component = <Component*>enlarged(
        bisector.component, &bisector.component_room, members.count, sizeof(Component)
    )
    scratch.journal.count = 0
    for turn in range(first_try, first_try + tries):
        if turn < 2 * axes:
            group.component_first = turn >= axes
            sweep(bisector, label, AXES - axes + turn % axes + AXES * (turn >= axes))
        else:
            group.component_first = random_below(scratch, 2)
            sweep(bisector, label, GREEDY + (turn - 2 * axes) % 3)
        cut = best_cut(bisector, &group)
        if cut.score > HOPELESS_PERCENT / 100.0 * best_sweep:
            continue
        best_sweep = min(best_sweep, cut.score)
        other = try_cut(bisector, &group, &cut)
        if cut.score < best_score or not best_other:
            best_score, best_other, bisector.best.count = cut.score, other, 0
            for at in range(members.count):
                if state.label[members.item[at]] == other:
                    append(&bisector.best, members.item[at])
        undo(state, scratch, 0, False)
        state.region[other].parts = 0
        set_window(&state.region[other], 0, 0)
    for at in range(bisector.best.count):
        relabel(state, bisector.best.item[at], best_other)
    region.parts = best_other - label
    state.region[best_other].parts = group.parts - region.parts
    region.boundary.count = 0
    for at in range(0 if is_grid(state.graph) else members.count):
        list_node(state, members.item[at])
    return 0


cdef inline int64_t along_axis(const Graph* graph, int32_t node, int order) noexcept nogil:
    cdef Point centre = centre_of(graph, node)
    cdef int64_t key = <int64_t>centre.at[order % AXES] << 31 | cell_at(graph.grid, centre)
    return key if order >= AXES else -key


cdef inline int32_t sweep_start(Bisector* bisector, int order) noexcept nogil:
    cdef const Graph* graph = bisector.state.graph
    cdef const List* members = &bisector.members
    cdef int32_t start = members.item[0]
    cdef Py_ssize_t at
    if order >= GREEDY:
        return members.item[random_below(bisector.scratch, members.count)]
    for at in range(members.count):
        if along_axis(graph, members.item[at], order) > along_axis(graph, start, order):
            start = members.item[at]
    return start


cdef inline int sweep(Bisector* bisector, int32_t group, int order) except -1 nogil:
    """Flood the group, and record the sequence in `order` and `place`."""
    cdef Partition* state = bisector.state
    cdef Scratch* scratch = bisector.scratch
    cdef Heap* heap = &scratch.heap[0]
    cdef int32_t* place = bisector.place
    cdef int32_t node, other
    cdef int64_t flooded
    cdef Py_ssize_t at
    cdef Neighbours around
    cdef int i
    # Until a node is flooded, its place is -1 less the length of its border with the flood.
    for at in range(bisector.members.count):
        place[bisector.members.item[at]] = -1
    clear(heap)
    bisector.order.count = 0
    push(heap, 0, sweep_start(bisector, order))
    while heap.count:
        node = pop(heap).node
        if place[node] >= 0:
            continue
        place[node] = <int32_t>bisector.order.count
        append(&bisector.order, node)
        around = neighbours(state.graph, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if state.label[other] != group or place[other] >= 0:
                continue
            if order in (GREEDY, BY_ROWS):
                flooded = around.edge[i].length - 1 - place[other]
                push(heap, greedy_key(state, scratch, other, flooded, order), other)
            elif place[other] == -1 and order == BREADTH_FIRST:
                push(heap, oldest_first(heap, 0), other)
            elif place[other] == -1:
                push(heap, along_axis(state.graph, other, order), other)
            place[other] -= around.edge[i].length
        count_work(scratch, 4)
    return 0


cdef inline int64_t greedy_key(
    Partition* state, Scratch* scratch, int32_t node, int64_t flooded, int order
) noexcept nogil:
    """Ranks a node by the boundary that flooding it saves."""
    cdef int64_t unused
    cdef int64_t gain = 2 * flooded - contact(state, node, state.label[node], &unused)
    if order == GREEDY:
        return oldest_first(&scratch.heap[0], gain)
    return newest_first(&scratch.heap[0], gain)


cdef inline int32_t component_root(Component* component, int32_t at) noexcept nogil:
    while component[at].root != at:
        component[at].root = component[component[at].root].root
        at = component[at].root
    return at


cdef inline Cut best_cut(Bisector* bisector, const Group* group) noexcept nogil:
    cdef const Partition* state = bisector.state
    cdef Cut best = Cut(INFINITY, 0, 0, 0)
    cdef Component* component
    cdef Component* other
    cdef Neighbours around
    cdef int32_t at, node, parts
    cdef double value
    cdef int i
    for at in range(<int32_t>bisector.order.count - 1, 0, -1):
        node, component = bisector.order.item[at], &bisector.component[at]
        component[0] = Component(weight_of(state.graph, node), 0, cells_of(state.graph, node), at)
        around = neighbours(state.graph, node)
        for i in range(around.count):
            node = neighbour(around, i)
            if state.label[node] != group.label:
                continue
            if bisector.place[node] < at:
                component.cut += around.edge[i].length
                continue
            component.cut -= around.edge[i].length
            other = &bisector.component[component_root(bisector.component, bisector.place[node])]
            if other != component:
                other.root = at
                component.weight += other.weight
                component.cells += other.cells
                component.cut += other.cut
        if component.cut < best.score:  # no score is less than its cut
            parts = parts_for(bisector, group, component)
            value = score(bisector, group, component.weight, component.cut, parts)
            if value < best.score or not best.start:
                best = Cut(value, component.cut, at, parts)
    return best


cdef inline Quota quota_for(
    const Bisector* bisector, const Group* group, int32_t parts
) noexcept nogil:
    """That of the parts that a component would stand for."""
    cdef int32_t first = group.label + (0 if group.component_first else group.parts - parts)
    return quota_of(bisector.quotas, first, parts)


cdef inline int32_t parts_for(
    const Bisector* bisector, const Group* group, const Component* component
) noexcept nogil:
    """The number of parts that suits a component's weight, and leaves every part a cell."""
    # Peeling off a few parts at a time would take quadratic time.
    cdef int32_t low = max(1, group.parts // 4), high = group.parts - low, middle
    while low < high:
        middle = low + (high - low) // 2
        if group.scale * (
            quota_for(bisector, group, middle).target
            + quota_for(bisector, group, middle + 1).target
        ) < 2.0 * component.weight:
            low = middle + 1
        else:
            high = middle
    return <int32_t>max(min(low, component.cells), group.parts - (group.cells - component.cells))


cdef inline double leeway(
    const Bisector* bisector, const Group* group, int32_t parts
) noexcept nogil:
    """How far from its target a component may be for now."""
    cdef double own = quota_for(bisector, group, parts).slack
    cdef double slack = min(own, quota_of(bisector.quotas, group.label, group.parts).slack - own)
    return max(slack, <double>group.heaviest) / 2


cdef inline double score(
    const Bisector* bisector, const Group* group, int64_t weight, int64_t length, int32_t parts
) noexcept nogil:
    """A cut's length, marked up for an uneven split of the parts and for a missed target."""
    cdef double target = group.scale * quota_for(bisector, group, parts).target
    cdef double miss = max(weight - target, target - weight) - leeway(bisector, group, parts)
    cdef double share = <double>parts / group.parts
    cdef double lighter = max(min(target, group.load - target), 1.0)
    cdef double evenness = 4 * share * (1 - share)
    miss = max(miss, 0.0) / lighter
    return (length + MISS_PENALTY * miss * (length + group.width)) / evenness


cdef inline int32_t try_cut(Bisector* bisector, const Group* group, Cut* cut) except -1 nogil:
    """Make a cut, refine it and score it again. Returns the new label."""
    cdef Partition* state = bisector.state
    cdef Scratch* scratch = bisector.scratch
    cdef int32_t a = group.label
    cdef int32_t b = a + (cut.parts if group.component_first else group.parts - cut.parts)
    cdef int32_t component = a if group.component_first else b, rest = a + b - <int64_t>component
    cdef Quota quota = quota_for(bisector, group, cut.parts)
    cdef int64_t target = <int64_t>(group.scale * quota.target + 0.5)
    cdef int64_t slack = <int64_t>leeway(bisector, group, cut.parts), saved = 0, before = -1
    state.region[component].parts = cut.parts
    state.region[rest].parts = group.parts - cut.parts
    set_window(&state.region[component], target, slack)
    set_window(&state.region[rest], group.load - target, slack)
    separate(bisector, group, cut.start, b)
    while saved > before:
        before = saved
        candidates_among_members(bisector, a, b)
        fm_pass(state, scratch, a, b, &saved)
    cut.score = score(bisector, group, state.region[component].load, cut.length - saved, cut.parts)
    return b


cdef inline int separate(
    Bisector* bisector, const Group* group, int32_t start, int32_t label
) except -1 nogil:
    """Give `label` to the component at `start`, or to the rest if the component comes first."""
    cdef Partition* state = bisector.state
    cdef Scratch* scratch = bisector.scratch
    cdef List* queue = &scratch.queue
    cdef int32_t* place = bisector.place
    cdef Py_ssize_t done = 0, at
    cdef Neighbours around
    cdef int32_t node = bisector.order.item[start]
    cdef int i
    queue.count, place[node] = 0, -1
    append(queue, node)
    while done < queue.count:
        around = neighbours(state.graph, queue.item[done])
        done += 1
        for i in range(around.count):
            node = neighbour(around, i)
            if state.label[node] == group.label and place[node] > start:
                place[node] = -1
                append(queue, node)
    for at in range(bisector.members.count):
        node = bisector.members.item[at]
        if (place[node] < 0) != (group.component_first != 0):
            move(state, scratch, node, label)
    return 0


cdef inline int candidates_among_members(Bisector* bisector, int32_t a, int32_t b) except -1 nogil:
    cdef Partition* state = bisector.state
    cdef Scratch* scratch = bisector.scratch
    cdef Py_ssize_t at
    cdef int32_t node
    cdef int64_t gain
    scratch.candidates.count = 0
    for at in range(bisector.members.count):
        node = bisector.members.item[at]
        if contact(state, node, b if state.label[node] == a else a, &gain):
            append(&scratch.candidates, node)
    return count_work(scratch, bisector.members.count)
