"""Moves weight across one border, best nodes first."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport Entry, Heap, clear, newest_first, pop, push, rank_of
from gridfast._regions.engine.graph cimport Around, look
from gridfast._regions.engine.regions cimport (
    MARKED, Regions, contact, enlist_moved, find_branch, move, spend
)


cdef inline int offer(Regions* regions, int32_t node, int32_t taker, Heap* heap) except -1 nogil:
    """Queue a node by what moving it saves."""
    cdef int64_t gain
    cdef double saving
    if regions.cost == NULL:
        contact(regions, node, taker, &gain)
        return push(heap, newest_first(heap, gain), node)
    saving = regions.cost(regions.context, regions.graph, node, regions.label[node], taker)
    return push(heap, <int64_t>(saving * 65536), node)


cdef inline int offer_front(Regions* regions, int32_t a, int32_t b, bint both) except -1 nogil:
    """Queue what `a` could give to `b` from `front` in the first heap; if `both`, the reverse."""
    cdef Py_ssize_t at
    cdef int32_t node
    clear(&regions.heap[0])
    clear(&regions.heap[1])
    for at in range(regions.front.count):
        node = regions.front.item[at]
        if regions.label[node] == a:
            offer(regions, node, b, &regions.heap[0])
        elif both:
            offer(regions, node, a, &regions.heap[1])
    return 0


cdef inline int offer_around(
    Regions* regions, int32_t node, int32_t giver, int32_t taker, Heap* heap
) except -1 nogil:
    """Queue the nodes that a move has exposed."""
    cdef Around around
    cdef int i
    look(regions.graph, node, &around)
    for i in range(around.count):
        if regions.label[around.edge[i].to] == giver:
            offer(regions, around.edge[i].to, taker, heap)
    return spend(regions, 4)


cdef int64_t transfer(
    Regions* regions, int32_t giver, int32_t taker, int64_t wanted, int64_t most, Py_ssize_t reach
) except -1 nogil:
    """Move `wanted` weight or more across `front`, best nodes first, but never over `most`.

    Returns the weight moved, which is less where the giver cannot spare it and stay connected.
    """
    cdef Py_ssize_t start = regions.journal.count, at
    cdef int64_t moved = 0, weight, gain
    cdef Entry entry
    offer_front(regions, giver, taker, False)
    while moved < wanted and regions.heap[0].count and regions.work < regions.deadline:
        entry = pop(&regions.heap[0])
        if regions.label[entry.node] != giver:
            continue
        if regions.cost == NULL:
            contact(regions, entry.node, taker, &gain)
            if gain != rank_of(entry.key):
                continue
        weight = find_branch(regions, entry.node, reach)
        if weight < 0 or weight > most - moved:
            continue
        moved += weight
        for at in range(regions.branch.count):
            move(regions, regions.branch.item[at], taker)
        offer_around(regions, entry.node, giver, taker, &regions.heap[0])
    enlist_moved(regions, start)
    return moved


cdef int64_t exchange(
    Regions* regions, int32_t a, int32_t b, int64_t owed, int64_t grain
) except? -1 nogil:
    """Settle the debt, and go on swapping nodes both ways for as long as that lowers the cost."""
    cdef Heap* heap = regions.heap
    cdef int64_t due = owed, weight, unused
    cdef int32_t giver, taker, node
    cdef Py_ssize_t at
    cdef int side
    offer_front(regions, a, b, True)
    while heap[due < 0].count and (
        2 * max(due, -due) > grain
        or heap[due >= 0].count and heap[0].item[0].key + heap[1].item[0].key > 0
    ):
        side = due < 0
        giver, taker = (b, a) if side else (a, b)
        node = pop(&heap[side]).node
        if regions.label[node] != giver or regions.flags[node] & MARKED:
            continue
        if not contact(regions, node, taker, &unused):
            continue
        weight = find_branch(regions, node, FIRST_REACH)
        if weight < 0 or weight > max(due, -due) + 2 * grain:
            continue
        due += weight if side else -weight
        for at in range(regions.branch.count):
            move(regions, regions.branch.item[at], taker)
            regions.flags[regions.branch.item[at]] |= MARKED
        offer_around(regions, node, giver, taker, &heap[side])
    for at in range(0, regions.journal.count, 2):
        regions.flags[regions.journal.item[at]] &= ~MARKED
    enlist_moved(regions, 0)
    return owed - due
