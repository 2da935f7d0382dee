"""Lanes from the pins to the far ends of a draft, whose regions need not be connected.

Lanes share no node, so they are a flow with room for one in each node, and a new lane is an
augmenting path: it may take over the rest of an older one, which then goes on another way. So a pin
can end up at another region's far end, but it goes without one only if there is no room for one
more lane, however the others are laid.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from gridfast._core.containers cimport (
    Entry, List, append, clear, oldest_first, pop, push, rank_of, zeros
)
from gridfast._regions.engine.pyramid.graph cimport neighbours
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport FREE, Partition
from gridfast._regions.engine.tuning cimport (
    FOREIGN_END_TOLL, LANE_ALLOWANCE, LANE_BASE_WORK, LANE_WORK, TAKEOVER_TOLL, TRESPASS_TOLL
)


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
    Partition* state
    Scratch* scratch
    Spot* spot
    FarEnd* end  # for each region


cdef inline int lay_lanes(
    Partition* state, Scratch* scratch, const float* worth, int32_t* draft, int32_t* bodies
) except -1 nogil:
    """Move the labels to `draft`, and leave each region only its pin and its lane.

    `bodies` gets the draft without its boundaries. Both take the labels of the lanes that reach
    their far ends.
    """
    cdef Lanes lanes = Lanes(state, scratch, NULL, NULL)
    cdef int64_t deadline = scratch.work + LANE_WORK * state.graph.count + LANE_BASE_WORK
    cdef int64_t allowance = (LANE_ALLOWANCE * state.graph.count + LANE_BASE_WORK) // state.count
    cdef Py_ssize_t index
    cdef int32_t pin
    try:
        lanes.spot = <Spot*>zeros(state.graph.count, sizeof(Spot))
        lanes.end = <FarEnd*>zeros(state.count, sizeof(FarEnd))
        for index in range(1, state.count):
            pin = state.region[index].pin
            lanes.spot[pin] = Spot(pin, pin, 0, LANE, False, 0)
        find_far_ends(&lanes, worth, bodies)
        # A pin that has a lane keeps one, so those that need no room from others go first.
        for index in range(1, state.count):
            if lanes.end[index].worth:
                add_lane(&lanes, <int32_t>index, 0)
        for index in range(1, state.count):
            pin = state.region[index].pin
            if lanes.end[index].worth and lanes.spot[pin].after == pin:
                add_lane(&lanes, <int32_t>index, min(deadline, scratch.work + allowance))
        label_lanes(&lanes, draft, bodies)
    finally:
        free(lanes.spot)
        free(lanes.end)
    return 0


cdef inline int find_far_ends(Lanes* lanes, const float* worth, int32_t* bodies) except -1 nogil:
    """A region's far end is the best node of its best body: a component of its interior."""
    cdef Partition* state = lanes.state
    cdef List* queue = &lanes.scratch.queue
    cdef Py_ssize_t node, at, strangers
    cdef Neighbours around
    cdef FarEnd found
    cdef float best
    for node in range(state.graph.count):
        around, strangers = neighbours(state.graph, node), 0
        for at in range(around.count):
            strangers += state.label[neighbour(around, at)] != state.label[node]
        lanes.spot[node].strangers = <uint8_t>min(strangers, TRESPASS_TOLL - 1)
        bodies[node] = FREE if strangers else -state.label[node]
        count_work(lanes.scratch, 1)
    for node in range(state.graph.count):
        if state.label[node] == FREE or bodies[node] > 0:
            continue
        list_body(lanes, <int32_t>node, bodies)
        found, best = FarEnd(0, -1, -1, FREE), 0
        for at in range(queue.count):
            found.worth += worth[queue.item[at]]
            if worth[queue.item[at]] > best and lanes.spot[queue.item[at]].kind == OPEN:
                best, found.node = worth[queue.item[at]], queue.item[at]
        if best and found.worth > lanes.end[state.label[node]].worth:
            lanes.end[state.label[node]] = found
    for at in range(1, state.count):
        if lanes.end[at].worth:
            lanes.spot[lanes.end[at].node].kind = END
    return 0


cdef inline int list_body(Lanes* lanes, int32_t first, int32_t* bodies) except -1 nogil:
    """Fill `queue`, and turn the body's negative labels positive. A boundary node stands alone."""
    cdef List* queue = &lanes.scratch.queue
    cdef Py_ssize_t done = 0, i
    cdef Neighbours around
    queue.count, bodies[first] = 0, -bodies[first]
    append(queue, first)
    while bodies[first] and done < queue.count:
        around = neighbours(lanes.state.graph, queue.item[done])
        done += 1
        for i in range(around.count):
            if bodies[neighbour(around, i)] < 0:
                bodies[neighbour(around, i)] = bodies[first]
                append(queue, neighbour(around, i))
        count_work(lanes.scratch, 1)
    return 0


cdef inline int64_t toll(const Lanes* lanes, int32_t node, int32_t region) noexcept nogil:
    """The cost of a step. A lane keeps to its own region, and apart from others, where it can."""
    return 1 + lanes.spot[node].strangers if lanes.state.label[node] == region else TRESPASS_TOLL


cdef inline int add_lane(Lanes* lanes, int32_t region, int64_t deadline) except -1 nogil:
    """Search for a free end, over the nodes from which some lane must go on.

    After the deadline, the search keeps to the region's own draft.
    """
    cdef Partition* state = lanes.state
    cdef Scratch* scratch = lanes.scratch
    cdef int32_t pin = state.region[region].pin
    cdef Neighbours around
    cdef Entry entry
    cdef Py_ssize_t at
    clear(&scratch.heap[0])
    scratch.queue.count = 0
    visit_node(lanes, pin, pin, 0)
    while scratch.heap[0].count:
        entry = pop(&scratch.heap[0])
        if lanes.spot[entry.node].kind == END:
            reroute(lanes, pin, entry.node)
            break
        around = neighbours(state.graph, entry.node)
        for at in range(around.count):
            if scratch.work < deadline or state.label[neighbour(around, at)] == region:
                enter(lanes, entry.node, neighbour(around, at), region, -rank_of(entry.key))
        if lanes.spot[entry.node].kind == LANE:
            enter(lanes, entry.node, entry.node, region, -rank_of(entry.key))
        count_work(scratch, 4)
    for at in range(scratch.queue.count):
        lanes.spot[scratch.queue.item[at]].seen = False
    return 0


cdef inline int enter(
    Lanes* lanes, int32_t here, int32_t node, int32_t region, int64_t spent
) except -1 nogil:
    """Step into a node. If a lane has it, then the node before it on that lane must go on."""
    cdef const Spot* spot = &lanes.spot[node]
    cdef int32_t onward = node
    if spot.kind == LANE:
        onward = spot.before if spot.before != node else -1
    elif spot.kind == END and lanes.end[lanes.state.label[node]].feeder >= 0:
        onward = lanes.end[lanes.state.label[node]].feeder
    if onward < 0 or lanes.spot[onward].seen:
        return 0
    if onward != node:
        spent += TAKEOVER_TOLL
    elif spot.kind == END and lanes.state.label[node] != region:
        spent += FOREIGN_END_TOLL
    return visit_node(lanes, here, onward, min(spent + toll(lanes, node, region), INT32_MAX))


cdef inline int visit_node(
    Lanes* lanes, int32_t parent, int32_t node, int64_t spent
) except -1 nogil:
    lanes.spot[node].seen, lanes.spot[node].parent = True, parent
    append(&lanes.scratch.queue, node)
    return push(&lanes.scratch.heap[0], oldest_first(&lanes.scratch.heap[0], -spent), node)


cdef inline void reroute(Lanes* lanes, int32_t pin, int32_t end) noexcept nogil:
    """Lay the path that the search found, from its end back to the pin."""
    cdef Spot* spot = lanes.spot
    cdef int32_t node = end, entered = end, parent, given_up
    while node != pin:
        parent = spot[node].parent
        given_up = spot[parent].after if spot[parent].kind == LANE else parent
        if spot[entered].kind == END:
            lanes.end[lanes.state.label[entered]].feeder = parent
        else:
            spot[entered].kind = OPEN if entered == parent else LANE
            spot[entered].before = parent
        spot[parent].after = entered
        node, entered = parent, given_up


cdef inline void label_lanes(Lanes* lanes, int32_t* draft, int32_t* bodies) noexcept nogil:
    cdef Partition* state = lanes.state
    cdef const Spot* spot = lanes.spot
    cdef Py_ssize_t index, node
    memcpy(draft, state.label, state.graph.count * sizeof(int32_t))
    memset(state.label, 0, state.graph.count * sizeof(int32_t))
    for index in range(1, state.count):
        node = state.region[index].pin
        while spot[node].kind == LANE and not state.label[node]:
            state.label[node] = <int32_t>index
            node = spot[node].after
        if spot[node].kind == END:
            lanes.end[draft[node]].owner = state.label[node] = <int32_t>index
    for node in range(state.graph.count):
        if lanes.end[draft[node]].owner:
            draft[node] = lanes.end[draft[node]].owner
            bodies[node] = draft[node] if bodies[node] else FREE
