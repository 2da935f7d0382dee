"""Vertex-disjoint paths, or lanes, from the pins to the far ends of a draft that may be in pieces.

They are a flow with room for one in each node, and a new lane is an augmenting path of Ford and
Fulkerson, "Maximal flow through a network" (1956): it may take over the rest of an older one, which
then goes on another way. So a pin can end up at another region's far end. It goes without one
if there is no room for one more lane, or if its search runs out of work.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from gridfast._core.arena cimport rewind, take
from gridfast._core.containers cimport (
    Entry, List, append, clear, oldest_first, pop, push, rank_of, truncate
)
from gridfast._regions.engine.graph.level cimport neighbours, point_of, step_to, width_of
from gridfast._regions.engine.state cimport FREE, Scratch, State, count_work
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport Point, length_of


cdef enum:
    OPEN, LANE, END


cdef struct Spot:
    int32_t before, after  # its neighbours on its lane; a pin comes before itself
    int32_t parent  # where the search came from
    uint8_t kind, seen
    uint8_t strangers  # neighbours in other regions of the draft


cdef struct FarEnd:
    double worth  # of the body that it lies in
    int32_t node
    int32_t feeder  # the last node of the lane that leads to it, or -1
    int32_t owner


cdef struct Lanes:
    State* state
    Spot* spot
    FarEnd* end  # for each region
    Point goal  # the far end of the region in hand
    float haste  # what each cell of distance from that adds to a node's place in the search


cdef int lay_lanes(State* state, const float* worth, int32_t* draft) except -1 nogil:
    """Move the labels to `draft`, and leave each region only its pin and its lane.

    The draft takes the labels of the lanes that reach its far ends.
    """
    cdef Py_ssize_t held = state.arena.count, index
    cdef int64_t budget = tuning.lane_work * state.level.count + 2 * tuning.base_work
    cdef int64_t deadline = state.scratch.work + budget, waiting = 0, share
    cdef Lanes lanes
    cdef int32_t pin
    lanes.state, lanes.spot = state, <Spot*>take(&state.arena, state.level.count, sizeof(Spot))
    lanes.end = <FarEnd*>take(&state.arena, state.count, sizeof(FarEnd))
    for index in range(1, state.count):
        pin = state.region[index].pin
        lanes.spot[pin] = Spot(pin, pin, 0, LANE, False, 0)
    find_far_ends(&lanes, worth)
    # A pin that has a lane keeps one, so those that need no room from others go first.
    for index in range(1, state.count):
        if needs_lane(&lanes, index):
            add_lane(&lanes, <int32_t>index, 0)
            waiting += needs_lane(&lanes, index)
    for index in range(1, state.count):
        if needs_lane(&lanes, index):
            share, waiting = (deadline - state.scratch.work) // max(waiting, 1), waiting - 1
            add_lane(&lanes, <int32_t>index, state.scratch.work + min(share, tuning.longest_lane))
    label_lanes(&lanes, draft)
    rewind(&state.arena, held)
    return 0


cdef inline bint needs_lane(const Lanes* lanes, Py_ssize_t index) noexcept nogil:
    cdef int32_t pin = lanes.state.region[index].pin
    return lanes.end[index].worth != 0 and lanes.spot[pin].after == pin


cdef int find_far_ends(Lanes* lanes, const float* worth) except -1 nogil:
    """A region's far end is the best node of its best body: a component of its interior."""
    cdef State* state = lanes.state
    cdef List* queue = &lanes.state.scratch.queue
    cdef Py_ssize_t node, at, strangers
    cdef Neighbours around
    cdef int32_t* bodies = <int32_t*>take(&state.arena, state.level.count, sizeof(int32_t))
    cdef FarEnd found
    cdef float best
    for node in range(state.level.count):
        around, strangers = neighbours(state.level, node), 0
        for at in range(around.count):
            strangers += state.level.label[neighbour(around, at)] != state.level.label[node]
        lanes.spot[node].strangers = <uint8_t>min(strangers, tuning.trespass_cost - 1)
        bodies[node] = FREE if strangers else -state.level.label[node]
        count_work(lanes.state.scratch, 1)
    for node in range(state.level.count):
        if state.level.label[node] == FREE or bodies[node] > 0:
            continue
        list_body(lanes, <int32_t>node, bodies)
        found, best = FarEnd(0, -1, -1, FREE), 0
        for at in range(queue.count):
            found.worth += worth[queue.item[at]]
            if worth[queue.item[at]] > best and lanes.spot[queue.item[at]].kind == OPEN:
                best, found.node = worth[queue.item[at]], queue.item[at]
        if best and found.worth > lanes.end[state.level.label[node]].worth:
            lanes.end[state.level.label[node]] = found
    for at in range(1, state.count):
        if lanes.end[at].worth:
            lanes.spot[lanes.end[at].node].kind = END
    return 0


cdef int list_body(Lanes* lanes, int32_t first, int32_t* bodies) except -1 nogil:
    """Fill `queue`, and turn the body's negative labels positive. A boundary node stands alone."""
    cdef List* queue = &lanes.state.scratch.queue
    cdef Py_ssize_t done = 0, i
    cdef Neighbours around
    bodies[first] = -bodies[first]
    truncate(queue, 0)
    append(queue, first)
    while bodies[first] and done < queue.count:
        around = neighbours(lanes.state.level, queue.item[done])
        done += 1
        for i in range(around.count):
            if bodies[neighbour(around, i)] < 0:
                bodies[neighbour(around, i)] = bodies[first]
                append(queue, neighbour(around, i))
        count_work(lanes.state.scratch, 1)
    return 0


cdef int64_t cost_of_step(const Lanes* lanes, int32_t node, int32_t region) noexcept nogil:
    """A lane keeps to its own region, and apart from others, where it can."""
    if lanes.state.level.label[node] != region:
        return tuning.trespass_cost
    return 1 + lanes.spot[node].strangers


cdef int add_lane(Lanes* lanes, int32_t region, int64_t deadline) except -1 nogil:
    """Search for a free end, over the nodes from which some lane must go on.

    After the deadline, the search keeps to the region's own draft.
    """
    cdef State* state = lanes.state
    cdef Scratch* scratch = lanes.state.scratch
    cdef int32_t pin = state.region[region].pin
    cdef Neighbours around
    cdef Entry entry
    cdef int64_t spent
    cdef Py_ssize_t at
    clear(&scratch.heap)
    truncate(&scratch.queue, 0)
    lanes.goal = point_of(state.level, lanes.end[region].node)
    lanes.haste = tuning.trespass_cost / width_of(state.level, lanes.end[region].node)
    visit_node(lanes, pin, pin, 0)
    while scratch.heap.count:
        entry = pop(&scratch.heap)
        if lanes.spot[entry.node].kind == END:
            reroute(lanes, pin, entry.node)
            break
        around = neighbours(state.level, entry.node)
        spent = -rank_of(entry.key) - outlook_from(lanes, entry.node)
        for at in range(around.count):
            if scratch.work < deadline or state.level.label[neighbour(around, at)] == region:
                enter(lanes, entry.node, neighbour(around, at), region, spent)
        if lanes.spot[entry.node].kind == LANE:
            enter(lanes, entry.node, entry.node, region, spent)
        count_work(scratch, 4)
    for at in range(scratch.queue.count):
        lanes.spot[scratch.queue.item[at]].seen = False
    return 0


cdef inline int64_t outlook_from(const Lanes* lanes, int32_t node) noexcept nogil:
    """A guess at the cost to go, so that the search heads for its own end, as A* does."""
    return <int64_t>min(lanes.haste * length_of(step_to(lanes.state.level, lanes.goal, node)), 1e9)


cdef inline bint is_awaited(const Lanes* lanes, int32_t owner, int32_t region) noexcept nogil:
    """Whether a later search will want that end. Taking it passes the want on, ever further."""
    return owner > region and needs_lane(lanes, owner)


cdef int enter(
    Lanes* lanes, int32_t here, int32_t node, int32_t region, int64_t spent
) except -1 nogil:
    """Step into a node. If a lane has it, then the node before it on that lane must go on."""
    cdef const Spot* spot = &lanes.spot[node]
    cdef int32_t onward = node
    if spot.kind == LANE:
        onward = spot.before if spot.before != node else -1
    elif spot.kind == END and lanes.end[lanes.state.level.label[node]].feeder >= 0:
        onward = lanes.end[lanes.state.level.label[node]].feeder
    if onward < 0 or lanes.spot[onward].seen:
        return 0
    if onward != node:
        spent += tuning.trespass_cost
    elif spot.kind == END and is_awaited(lanes, lanes.state.level.label[node], region):
        spent += tuning.foreign_end_cost
    spent += cost_of_step(lanes, node, region)
    return visit_node(lanes, here, onward, spent)


cdef int visit_node(
    Lanes* lanes, int32_t parent, int32_t node, int64_t spent
) except -1 nogil:
    lanes.spot[node].seen, lanes.spot[node].parent = True, parent
    append(&lanes.state.scratch.queue, node)
    spent = min(spent + outlook_from(lanes, node), INT32_MAX)
    return push(&lanes.state.scratch.heap, oldest_first(&lanes.state.scratch.heap, -spent), node)


cdef void reroute(Lanes* lanes, int32_t pin, int32_t end) noexcept nogil:
    """Lay the path that the search found, from its end back to the pin."""
    cdef Spot* spot = lanes.spot
    cdef int32_t node = end, entered = end, parent, given_up
    while node != pin:
        parent = spot[node].parent
        given_up = spot[parent].after if spot[parent].kind == LANE else parent
        if spot[entered].kind == END:
            lanes.end[lanes.state.level.label[entered]].feeder = parent
        else:
            spot[entered].kind = OPEN if entered == parent else LANE
            spot[entered].before = parent
        spot[parent].after = entered
        node, entered = parent, given_up


cdef void label_lanes(Lanes* lanes, int32_t* draft) noexcept nogil:
    cdef State* state = lanes.state
    cdef const Spot* spot = lanes.spot
    cdef Py_ssize_t index, node
    memcpy(draft, state.level.label, state.level.count * sizeof(int32_t))
    memset(state.level.label, 0, state.level.count * sizeof(int32_t))
    for index in range(1, state.count):
        node = state.region[index].pin
        while spot[node].kind == LANE and not state.level.label[node]:
            state.level.label[node] = <int32_t>index
            node = spot[node].after
        if spot[node].kind == END:
            lanes.end[draft[node]].owner = state.level.label[node] = <int32_t>index
    for node in range(state.level.count):
        if lanes.end[draft[node]].owner:
            draft[node] = lanes.end[draft[node]].owner
