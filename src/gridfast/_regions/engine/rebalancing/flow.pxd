"""A minimum-cost flow with convex, piecewise linear costs, by the network simplex method.

Node 0 is the hub. Every other node has an arc to it, and those arcs are the first spanning tree.
An arc outside the tree rests on a bend of its cost. The flow is valid after every pivot.
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.scratch cimport Scratch, count_work


cdef enum:
    HUB = 0
    SLOPES = 6  # of an arc's cost
    CLOSED = 1 << 30  # the cost of going beyond an arc's first or last bend


cdef struct Arc:
    int64_t flow  # from tail to head, and negative the other way
    int64_t bend[SLOPES + 1]  # rising; slope s holds from bend s to bend s + 1
    int32_t slope[SLOPES]
    int32_t on  # in the tree, the slope that it is on; outside it, the bend


cdef struct Quote:
    # All that the search for a pivot reads of an arc, kept apart so that it stays in the cache.
    int32_t tail, head
    int32_t more, less  # the cost of one more unit, and of one less


cdef struct Fork:
    # A node's place in the tree.
    int64_t up, down  # how much more its arc to its parent can carry each way, on the same slope
    int32_t parent, arc, depth
    int32_t child, sibling, elder  # its first child, and the next and previous of its parent's


cdef struct Simplex:
    Arc* arc
    Quote* quote
    Fork* fork
    int64_t* price  # for each node: flow in the tree goes up in price by just what it costs
    Py_ssize_t nodes, arcs, arc_room, quote_room


cdef inline int open_simplex(Simplex* net, Py_ssize_t nodes) except -1 nogil:
    """Set up a zeroed struct. Its first arcs must lead to the hub from nodes 1, 2 and so on."""
    net.fork = <Fork*>zeros(nodes, sizeof(Fork))
    net.price = <int64_t*>zeros(nodes, sizeof(int64_t))
    net.nodes = nodes
    return 0


cdef inline void close_simplex(Simplex* net) noexcept nogil:
    free(net.arc)
    free(net.quote)
    free(net.fork)
    free(net.price)


cdef inline Arc* add_arc(Simplex* net, int32_t tail, int32_t head) except NULL nogil:
    """The caller fills in its flow, which is 0 or else leads to the hub, its bends and slopes."""
    net.arc = <Arc*>enlarged(net.arc, &net.arc_room, net.arcs + 1, sizeof(Arc))
    net.quote = <Quote*>enlarged(net.quote, &net.quote_room, net.arcs + 1, sizeof(Quote))
    net.quote[net.arcs].tail, net.quote[net.arcs].head = tail, head
    net.arcs += 1
    return &net.arc[net.arcs - 1]


cdef inline int solve_flow(Simplex* net, Scratch* scratch, int64_t budget) except -1 nogil:
    """Pivot on the best arc of each block of arcs, until no arc helps or `budget` work is done."""
    cdef Py_ssize_t block = 1 + <Py_ssize_t>sqrt(<double>net.arcs)
    cdef Py_ssize_t first = 0, stop, idle = 0, at, best
    cdef int64_t deadline = scratch.work + budget, rise, saving, most
    cdef const Quote* quote = net.quote
    plant_tree(net)
    while idle < net.arcs and scratch.work < deadline:
        stop, most, best = min(first + block, net.arcs), 0, -1
        for at in range(first, stop):
            rise = net.price[quote[at].head] - net.price[quote[at].tail]
            saving = max(rise - quote[at].more, -rise - quote[at].less)
            if saving > most:
                most, best = saving, at
        idle += stop - first
        first = stop if stop < net.arcs else 0
        if best >= 0:
            count_work(scratch, 1 + (idle + pivot(net, <int32_t>best)) // 16)
            idle = 0
    for at in range(1, net.nodes):
        read_flow(net, <int32_t>at)
    return 0


cdef inline void plant_tree(Simplex* net) noexcept nogil:
    cdef Py_ssize_t at
    cdef Arc* arc
    net.fork[HUB].child = 0
    for at in range(net.arcs):
        arc = &net.arc[at]
        arc.on = 0
        while arc.bend[arc.on + 1] <= arc.flow:
            arc.on += 1
        if net.quote[at].head != HUB:
            rest(net, at, arc.on)
            continue
        net.quote[at].more = net.quote[at].less = CLOSED
        net.fork[at + 1].child, net.fork[at + 1].depth = 0, 1
        net.fork[at + 1].up = arc.bend[arc.on + 1] - arc.flow
        net.fork[at + 1].down = arc.flow - arc.bend[arc.on]
        net.price[at + 1] = -arc.slope[arc.on]
        attach(net.fork, <int32_t>at + 1, HUB, <int32_t>at)


cdef inline void rest(Simplex* net, Py_ssize_t at, int bend) noexcept nogil:
    cdef Arc* arc = &net.arc[at]
    arc.on, arc.flow = bend, arc.bend[bend]
    net.quote[at].more = arc.slope[bend] if bend < SLOPES else CLOSED
    net.quote[at].less = -arc.slope[bend - 1] if bend else CLOSED


cdef inline void attach(Fork* fork, int32_t node, int32_t parent, int32_t arc) noexcept nogil:
    """The hub is no node's child, so 0 ends a list, and its own `elder` is never read."""
    fork[node].parent, fork[node].arc = parent, arc
    fork[node].sibling, fork[node].elder = fork[parent].child, 0
    fork[fork[parent].child].elder = node
    fork[parent].child = node


cdef inline void detach(Fork* fork, int32_t node) noexcept nogil:
    if fork[node].elder:
        fork[fork[node].elder].sibling = fork[node].sibling
    else:
        fork[fork[node].parent].child = fork[node].sibling
    fork[fork[node].sibling].elder = fork[node].elder


cdef inline void read_flow(Simplex* net, int32_t node) noexcept nogil:
    """While an arc is in the tree, only its node's `up` and `down` follow its flow."""
    cdef const Fork* fork = &net.fork[node]
    cdef Arc* arc = &net.arc[fork.arc]
    arc.flow = arc.bend[arc.on] + (fork.down if leads_up(net, node) else fork.up)


cdef inline bint leads_up(const Simplex* net, int32_t node) noexcept nogil:
    return net.quote[net.fork[node].arc].tail == node


cdef inline Py_ssize_t pivot(Simplex* net, int32_t entering) noexcept nogil:
    """Send flow round the cycle that an arc closes, and return the nodes whose prices changed.

    Of the arcs that fill up first, the last one after the cycle's apex leaves the tree. So every
    node can always send something towards the hub, and pivots that move nothing never cycle.
    """
    cdef Fork* fork = net.fork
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
        if fork[a].depth > fork[b].depth:
            room = fork[a].down
            if room < amount:
                amount, leaving, after = room, a, False
            a = fork[a].parent
        else:
            room = fork[b].up
            if room <= amount:
                amount, leaving, after = room, b, True
            b = fork[b].parent
    if amount:
        send_up(fork, source, a, -amount)
        send_up(fork, sink, a, amount)
    if leaving == HUB:
        rest(net, entering, arc.on + forwards)
        return 0
    quote.more = quote.less = CLOSED
    arc = &net.arc[fork[leaving].arc]
    rest(net, fork[leaving].arc, arc.on + (leads_up(net, leaving) == after))
    cdef Fork link = Fork(width - amount, amount, sink, entering, 0, 0, 0, 0)
    if not after:
        return regraft(net, source, leaving, link, saving)
    link.up, link.down, link.parent = link.down, link.up, source
    return regraft(net, sink, leaving, link, -saving)


cdef inline void send_up(Fork* fork, int32_t node, int32_t apex, int64_t amount) noexcept nogil:
    while node != apex:
        fork[node].up -= amount
        fork[node].down += amount
        node = fork[node].parent


cdef inline Py_ssize_t regraft(
    Simplex* net, int32_t root, int32_t old_root, Fork link, int64_t markup
) noexcept nogil:
    """Hang the subtree of `old_root` from `link` by its node `root`, and return its size."""
    cdef Fork* fork = net.fork
    cdef int32_t node = root
    cdef Py_ssize_t size = 0
    cdef Fork before
    while link.parent != old_root:
        before = fork[node]
        detach(fork, node)
        attach(fork, node, link.parent, link.arc)
        fork[node].up, fork[node].down = link.up, link.down
        link.up, link.down, link.parent, link.arc = before.down, before.up, node, before.arc
        node = before.parent
    node = root
    while True:
        fork[node].depth = fork[fork[node].parent].depth + 1
        net.price[node] += markup
        size += 1
        if fork[node].child:
            node = fork[node].child
            continue
        while node != root and not fork[node].sibling:
            node = fork[node].parent
        if node == root:
            return size
        node = fork[node].sibling
