"""Splits a group of parts into two connected groups.

A group is a region that stands for a run of parts, and has the label of the first. A sweep floods
it in some order. At any moment each component of what is still dry is connected, and so is all the
rest, since every other component touches the flood. Running the sweep backwards with a union-find
gives the weight and the boundary of every such component, and the best is the sweep's cut. Where
parts may be in pieces, all that is dry counts as one component.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport hold
from gridfast._core.containers cimport List, append, enlarged, truncate
from gridfast._regions.engine.bounds cimport bound_around, quota_of
from gridfast._regions.engine.graph.level cimport (
    MAIN, MOST_LOADS, Level, amount_of, cells_of, has_points, heaviest_of, neighbours, ties_of
)
from gridfast._regions.engine.graph.moves cimport list_node, move, relabel, undo
from gridfast._regions.engine.initial.sweeping cimport BREADTH_FIRST, DRY, GREEDY, sweep
from gridfast._regions.engine.refinement.shifting cimport Order, order_within_bounds, shift_border
from gridfast._regions.engine.state cimport (
    MARKED, UNSETTLED, Quota, Region, Scratch, State, count_work, load_of, random_below
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES, side_of


cdef struct Cut:
    double score, length
    int32_t start  # where the component begins in `order`
    int32_t parts  # how many the component stands for


cdef int open_bisector(Bisector* bisector, State* state, Scratch* scratch) except -1 nogil:
    cdef int kind
    bisector.state, bisector.scratch = state, scratch
    for kind in range(state.loads):
        hold(&state.arena, &bisector.dry[kind].item)
    hold(&state.arena, &bisector.weight)
    hold(&state.arena, &bisector.members.item)
    hold(&state.arena, &bisector.order.item)
    hold(&state.arena, &bisector.best.item)
    return hold(&state.arena, &bisector.component)


cdef int gather(Bisector* bisector, int32_t node) except -1 nogil:
    """List the nodes of a node's group in `members`. `place` leads on to any other pieces."""
    cdef State* state = bisector.state
    cdef List* members = &bisector.members
    cdef Py_ssize_t at
    truncate(members, 0)
    while node >= 0:
        if not state.flags[node] & MARKED:
            gather_piece(state, members, node)
        node = -1 if state.is_connected else state.place[node]
    for at in range(members.count):
        state.flags[members.item[at]] &= ~MARKED
    return count_work(bisector.scratch, members.count)


cdef inline int gather_piece(State* state, List* members, int32_t node) except -1 nogil:
    cdef int32_t group = state.level.label[node]
    cdef Py_ssize_t done = members.count, i
    cdef Neighbours around
    append(members, node)
    state.flags[node] |= MARKED
    while done < members.count:
        around, done = neighbours(state.level, members.item[done]), done + 1
        for i in range(around.count):
            node = neighbour(around, i)
            if state.level.label[node] == group and not state.flags[node] & MARKED:
                state.flags[node] |= MARKED
                append(members, node)
    return 0


cdef int bisect(Bisector* bisector, int32_t label, int tries, bint along_axes) except -1 nogil:
    """Split the group in `members`, of two nodes or more, by the best of some sweeps."""
    cdef State* state = bisector.state
    cdef Group group
    describe_group(bisector, label, &group)
    cdef int axes = state.level.geometry.axes * (along_axes and has_points(state.level)), turn
    cdef int greedy_until = (2 * axes + tries + 2) // 2  # half of those that are left
    cdef double best_score = INFINITY, best_sweep = INFINITY
    cdef int32_t other, best_other = 0
    cdef Cut cut
    cdef int which
    for turn in range(tries):
        if turn < 2 * axes:
            group.component_first = turn >= axes
            sweep(bisector, &group, AXES - axes + turn % axes + AXES * (turn >= axes))
        else:
            group.component_first = random_below(bisector.scratch, 2)
            sweep(bisector, &group, GREEDY if turn < greedy_until else BREADTH_FIRST)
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
        for which in range(state.loads):
            bound_around(load_of(&state.region[other], which), 0, 0)
    return make_cut(bisector, &group, best_other)


cdef int describe_group(Bisector* bisector, int32_t label, Group* group) except -1 nogil:
    cdef const State* state = bisector.state
    cdef const Region* region = &state.region[label]
    cdef const List* members = &bisector.members
    cdef int which
    group.label, group.parts, group.cells = label, region.parts, region.cells
    group.width = region.cells / side_of(<double>region.cells, state.level.geometry.axes)
    if state.levels[0].lattice == NULL:  # its cuts may be far longer than those of a square
        group.width *= state.levels[0].outline
    for which in range(state.loads):
        group.load[which] = load_of(region, which).amount
        group.heaviest[which] = heaviest_of(state.level, members, which)
        group.scale[which] = group.load[which] / max(
            quota_of(state, which, label, region.parts).target, 1e-30
        )
    bisector.component = <Component*>enlarged(
        bisector.component, &bisector.component_room, members.count, sizeof(Component)
    )
    bisector.weight = <int64_t*>enlarged(
        bisector.weight, &bisector.weight_room, members.count * state.loads, sizeof(int64_t)
    )
    return 0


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
    first.unsettled = state.region[other].unsettled = UNSETTLED if state.top else 0
    bisector.scratch.journal.count = 0
    truncate(&first.boundary, 0)
    for at in range(bisector.members.count if state.top else 0):
        list_node(state, bisector.members.item[at])
    return 0


cdef inline void join(Bisector* bisector, int32_t root, int32_t at) noexcept nogil:
    """Let a component take over that of the node at a later place."""
    cdef Component* component = bisector.component
    cdef Py_ssize_t loads = bisector.state.loads, which
    while component[at].root != at:
        component[at].root = component[component[at].root].root
        at = component[at].root
    if at != root:
        component[at].root = root
        component[root].cells += component[at].cells
        component[root].cut += component[at].cut
        for which in range(loads):
            bisector.weight[root * loads + which] += bisector.weight[at * loads + which]


cdef Cut best_cut(Bisector* bisector, const Group* group) noexcept nogil:
    cdef const State* state = bisector.state
    cdef const Level* level = state.level
    cdef Cut best = Cut(INFINITY, 0, 0, 0)
    cdef Component* component
    cdef int64_t* weight
    cdef Neighbours around
    cdef int32_t at, node, parts, i
    cdef double value
    for at in range(<int32_t>bisector.order.count - 1, 0, -1):
        node, component = bisector.order.item[at], &bisector.component[at]
        component[0] = Component(0, cells_of(level, node), at)
        weight = bisector.weight + <Py_ssize_t>at * state.loads
        for i in range(state.loads):
            weight[i] = amount_of(level, node, i)
        if not state.is_connected and at + 1 < bisector.order.count:
            join(bisector, at, at + 1)
        around = neighbours(level, node)
        for i in range(around.count):
            node = neighbour(around, i)
            if level.label[node] != group.label:
                continue
            if state.place[node] < at:
                component.cut += around.edge[i].length
                continue
            component.cut -= around.edge[i].length
            join(bisector, at, state.place[node])
        if component.cut < best.score:  # no score is less than its cut
            parts = parts_for(state, group, weight[MAIN], component.cells)
            value = score(state, group, weight, component.cut, parts)
            if value < best.score or not best.start:
                best = Cut(value, component.cut, at, parts)
    return best


cdef inline Quota quota_for(
    const State* state, const Group* group, int which, int32_t parts
) noexcept nogil:
    """That of the parts that a component would stand for."""
    cdef int32_t before = 0 if group.component_first else group.parts - parts
    return quota_of(state, which, group.label + before, parts)


cdef inline double target_for(
    const State* state, const Group* group, int which, int32_t parts
) noexcept nogil:
    return group.scale[which] * quota_for(state, group, which, parts).target


cdef int32_t parts_for(
    const State* state, const Group* group, int64_t weight, int32_t cells
) noexcept nogil:
    """The number of parts that suits a component's weight, and leaves every part a cell."""
    # Peeling off a few parts at a time would take quadratic time.
    cdef int32_t low = max(1, group.parts // 4), high = group.parts - low, middle
    # With equal shares the answer lies beside this, so the search looks there first.
    cdef int32_t guess = <int32_t>(group.parts * (weight / (group.load[MAIN] + 1.0)))
    guess = min(max(guess, low), high)
    while low < high:
        middle = low + (high - low) // 2
        if low <= guess + 1 and guess <= high:
            middle = min(max(guess, low), high - 1)
        if group.scale[MAIN] * (
            quota_for(state, group, MAIN, middle).target
            + quota_for(state, group, MAIN, middle + 1).target
        ) < 2.0 * weight:
            low = middle + 1
        else:
            high = middle
    return <int32_t>max(min(low, cells), group.parts - (group.cells - cells))


cdef inline double leeway(
    const State* state, const Group* group, int which, int32_t parts
) noexcept nogil:
    """How far from its target a component may be for now."""
    cdef double own = quota_for(state, group, which, parts).slack
    cdef double slack = min(own, quota_of(state, which, group.label, group.parts).slack - own)
    return max(slack, <double>group.heaviest[which]) / 2


cdef double score(
    const State* state, const Group* group, const int64_t* weight, double length, int32_t parts
) noexcept nogil:
    """A cut's length, marked up for an uneven split of the parts and for missed targets."""
    cdef double share = <double>parts / group.parts, miss = 0, target, off
    cdef int which
    for which in range(state.first_bound, state.loads):
        target = target_for(state, group, which, parts)
        off = max(fabs(weight[which] - target) - leeway(state, group, which, parts), 0.0)
        miss += off / max(min(target, group.load[which] - target), 1.0)
    cdef double markup = tuning.miss_penalty * miss * (length + group.width)
    return (length + markup) / (4 * share * (1 - share))


cdef int32_t try_cut(Bisector* bisector, const Group* group, Cut* cut) except -1 nogil:
    """Make a cut, refine it and score it again. Returns the new label."""
    cdef State* state = bisector.state
    cdef int32_t a = group.label
    cdef int32_t b = a + (cut.parts if group.component_first else group.parts - cut.parts)
    cdef Region* component = &state.region[a if group.component_first else b]
    cdef Region* rest = &state.region[b if group.component_first else a]
    cdef int64_t weight[MOST_LOADS]
    cdef int64_t target, slack
    cdef Order order
    cdef int which
    component.parts, rest.parts = cut.parts, group.parts - cut.parts
    for which in range(state.loads):
        target = <int64_t>(target_for(state, group, which, cut.parts) + 0.5)
        slack = <int64_t>leeway(state, group, which, cut.parts)
        bound_around(load_of(component, which), target, slack)
        bound_around(load_of(rest, which), group.load[which] - target, slack)
    separate(bisector, group, cut.start, b)
    for _ in range(tuning.cut_passes):
        order = order_within_bounds(state, a, b)
        list_candidates(bisector, a, b)
        shift_border(state, bisector.scratch, &order)
        cut.length -= order.saved
        if order.saved <= state.level.outline * 1e-4:  # lengths are rounded
            break
    for which in range(state.loads):
        weight[which] = load_of(component, which).amount
    cut.score = score(state, group, weight, cut.length, cut.parts)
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
    for i in range(start, 0 if state.is_connected else bisector.order.count):
        state.place[bisector.order.item[i]] = DRY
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
