"""A minimum-cost flow with convex, piecewise linear costs, by the network simplex method.

See Ahuja, Magnanti and Orlin, "Network flows" (1993), chapters 11 and 14. Every node has an arc to
the hub, and those arcs are the first spanning tree. An arc outside the tree rests on a bend of its
cost. The flow is valid after every pivot.
"""

from libc.math cimport sqrt
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memset

from gridfast._core.arena cimport Arena, release, take
from gridfast._regions.engine.state cimport Scratch, count_work


cdef enum:
    CLOSED = 1 << 30  # the cost of going beyond an arc's first or last bend


cdef struct Quote:
    # All that the search for a pivot reads of an arc, kept apart so that it stays in the cache.
    int32_t tail, head
    int32_t more, less  # the cost of one more unit, and of one less


cdef struct Place:
    # A node's, in the tree.
    int64_t up, down  # how much more its arc to its parent can carry each way, on the same slope
    int32_t parent, arc, depth
    int32_t child, sibling, elder  # its first child, and the next and previous of its parent's


cdef struct Simplex:
    Arc* arc
    Quote* quote
    Place* place
    int64_t* price


cdef int solve_flow(
    Arc* arcs, Py_ssize_t count, int64_t* price, Py_ssize_t nodes, Arena* arena, Scratch* scratch,
    int64_t budget,
) except -1 nogil:
    """Pivot on the best arc of each block, until none helps. False if `budget` work is too little.

    The first arcs lead to the hub from nodes 1, 2 and so on, and only they start with a flow. Flow
    then goes up in `price`, which starts as zeros.
    """
    cdef Py_ssize_t block = 1 + <Py_ssize_t>sqrt(<double>count)
    cdef Py_ssize_t first = 0, stop, idle = 0, at, best
    cdef int64_t start = scratch.work, rise, saving, most
    cdef Quote* quote = <Quote*>take(arena, count, sizeof(Quote))
    cdef Simplex net = Simplex(arcs, quote, <Place*>take(arena, nodes, sizeof(Place)), price)
    plant_tree(&net, count)
    while idle < count and scratch.work - start < budget:
        stop, most, best = min(first + block, count), 0, -1
        for at in range(first, stop):
            rise = price[quote[at].head] - price[quote[at].tail]
            saving = max(rise - quote[at].more, -rise - quote[at].less)
            if saving > most:
                most, best = saving, at
        idle += stop - first
        first = stop if stop < count else 0
        if best >= 0:
            count_work(scratch, 1 + (idle + pivot(&net, <int32_t>best)) // 16)
            idle = 0
    for at in range(1, nodes):
        read_flow(&net, <int32_t>at)
    return idle >= count


cdef void plant_tree(Simplex* net, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t at
    cdef Arc* arc
    for at in range(count):
        arc = &net.arc[at]
        arc.on, net.quote[at] = 0, Quote(arc.tail, arc.head, CLOSED, CLOSED)
        while arc.bend[arc.on + 1] <= arc.flow:
            arc.on += 1
        if arc.head != HUB:
            rest(net, at, arc.on)
            continue
        net.place[arc.tail].depth, net.price[arc.tail] = 1, -arc.slope[arc.on]
        net.place[arc.tail].up = arc.bend[arc.on + 1] - arc.flow
        net.place[arc.tail].down = arc.flow - arc.bend[arc.on]
        attach(net.place, arc.tail, HUB, <int32_t>at)


cdef inline void rest(Simplex* net, Py_ssize_t at, int bend) noexcept nogil:
    cdef Arc* arc = &net.arc[at]
    arc.on, arc.flow = bend, arc.bend[bend]
    net.quote[at].more = arc.slope[bend] if bend < SLOPES else CLOSED
    net.quote[at].less = -arc.slope[bend - 1] if bend else CLOSED


cdef inline void attach(Place* place, int32_t node, int32_t parent, int32_t arc) noexcept nogil:
    """The hub is no node's child, so 0 ends a list, and its own `elder` is never read."""
    place[node].parent, place[node].arc = parent, arc
    place[node].sibling, place[node].elder = place[parent].child, 0
    place[place[parent].child].elder = node
    place[parent].child = node


cdef inline void detach(Place* place, int32_t node) noexcept nogil:
    if place[node].elder:
        place[place[node].elder].sibling = place[node].sibling
    else:
        place[place[node].parent].child = place[node].sibling
    place[place[node].sibling].elder = place[node].elder


cdef inline void read_flow(Simplex* net, int32_t node) noexcept nogil:
    """While an arc is in the tree, only its node's `up` and `down` follow its flow."""
    cdef const Place* place = &net.place[node]
    cdef Arc* arc = &net.arc[place.arc]
    arc.flow = arc.bend[arc.on] + (place.down if leads_up(net, node) else place.up)


cdef inline bint leads_up(const Simplex* net, int32_t node) noexcept nogil:
    return net.quote[net.place[node].arc].tail == node


cdef Py_ssize_t pivot(Simplex* net, int32_t entering) noexcept nogil:
    """Send flow round the cycle that an arc closes, and return the nodes whose prices changed.

    Of the arcs that fill up first, the last one after the cycle's apex leaves the tree. So every
    node can always send something towards the hub, and pivots that move nothing never cycle.
    """
    cdef Place* place = net.place
    cdef Arc* arc = &net.arc[entering]
    cdef Quote* quote = &net.quote[entering]
    cdef bint forwards = net.price[quote.head] - net.price[quote.tail] > quote.more
    cdef int32_t source = quote.tail if forwards else quote.head
    cdef int32_t sink = quote.head if forwards else quote.tail
    cdef int64_t saving = net.price[sink] - net.price[source]
    cdef int32_t a = source, b = sink, leaving = HUB
    cdef bint after = False  # whether `leaving` is on the sink's side
    saving -= quote.more if forwards else quote.less
    arc.on -= not forwards
    cdef int64_t width = arc.bend[arc.on + 1] - arc.bend[arc.on], amount = width, room
    while a != b:
        if place[a].depth > place[b].depth:
            room = place[a].down
            if room < amount:
                amount, leaving, after = room, a, False
            a = place[a].parent
        else:
            room = place[b].up
            if room <= amount:
                amount, leaving, after = room, b, True
            b = place[b].parent
    if amount:
        send_up(place, source, a, -amount)
        send_up(place, sink, a, amount)
    if leaving == HUB:
        rest(net, entering, arc.on + forwards)
        return 0
    quote.more = quote.less = CLOSED
    arc = &net.arc[place[leaving].arc]
    rest(net, place[leaving].arc, arc.on + (leads_up(net, leaving) == after))
    cdef Place link = Place(width - amount, amount, sink, entering, 0, 0, 0, 0)
    if not after:
        return regraft(net, source, leaving, link, saving)
    link.up, link.down, link.parent = link.down, link.up, source
    return regraft(net, sink, leaving, link, -saving)


cdef inline void send_up(Place* place, int32_t node, int32_t apex, int64_t amount) noexcept nogil:
    while node != apex:
        place[node].up -= amount
        place[node].down += amount
        node = place[node].parent


cdef Py_ssize_t regraft(
    Simplex* net, int32_t root, int32_t old_root, Place link, int64_t markup
) noexcept nogil:
    """Hang the subtree of `old_root` from `link` by its node `root`, and return its size."""
    cdef Place* place = net.place
    cdef int32_t node = root
    cdef Py_ssize_t size = 0
    cdef Place before
    while link.parent != old_root:
        before = place[node]
        detach(place, node)
        attach(place, node, link.parent, link.arc)
        place[node].up, place[node].down = link.up, link.down
        link.up, link.down, link.parent, link.arc = before.down, before.up, node, before.arc
        node = before.parent
    node = root
    while True:
        place[node].depth = place[place[node].parent].depth + 1
        net.price[node] += markup
        size += 1
        if place[node].child:
            node = place[node].child
            continue
        while node != root and not place[node].sibling:
            node = place[node].parent
        if node == root:
            return size
        node = place[node].sibling


def cheapest_flow(list given, Py_ssize_t nodes):
    """`solve_flow` by itself, for tests. Each arc is a dict of its fields."""
    cdef Scratch scratch
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Arc* arcs
    cdef Py_ssize_t at
    memset(&scratch, 0, sizeof(Scratch))
    try:
        arcs = <Arc*>take(&arena, len(given), sizeof(Arc))
        for at in range(len(given)):
            arcs[at] = given[at]
        price = <int64_t*>take(&arena, nodes, sizeof(int64_t))
        solve_flow(arcs, len(given), price, nodes, &arena, &scratch, INT64_MAX)
        return [arcs[at].flow for at in range(len(given))]
    finally:
        release(&arena)
