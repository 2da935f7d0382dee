"""Moves weight across one border, best nodes first."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport Entry, Heap, clear, newest_first, pop, push, rank_of
from gridfast._regions.engine.moving.connectivity cimport find_branch
from gridfast._regions.engine.moving.moves cimport list_moved, move
from gridfast._regions.engine.pyramid.graph cimport neighbours
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport MARKED, Partition, contact
from gridfast._regions.engine.tuning cimport TRANSFER_REACH


cdef inline int offer(
    Partition* state, Scratch* scratch, int32_t node, int32_t taker, Heap* heap
) except -1 nogil:
    """Queue a node by what moving it saves."""
    cdef int64_t gain
    cdef double saving
    if state.saving == NULL:
        contact(state, node, taker, &gain)
        return push(heap, newest_first(heap, gain), node)
    saving = state.saving(state.context, state.graph, node, state.label[node], taker)
    return push(heap, <int64_t>(saving * 65536), node)


cdef inline int offer_candidates(
    Partition* state, Scratch* scratch, int32_t a, int32_t b, bint both
) except -1 nogil:
    """Queue the candidates that `a` could give to `b` in the first heap; if `both`, the reverse."""
    cdef Py_ssize_t at
    cdef int32_t node
    clear(&scratch.heap[0])
    clear(&scratch.heap[1])
    for at in range(scratch.candidates.count):
        node = scratch.candidates.item[at]
        if state.label[node] == a:
            offer(state, scratch, node, b, &scratch.heap[0])
        elif both:
            offer(state, scratch, node, a, &scratch.heap[1])
    return 0


cdef inline int offer_around(
    Partition* state, Scratch* scratch, int32_t node, int32_t giver, int32_t taker, Heap* heap
) except -1 nogil:
    """Queue the nodes that a move has exposed."""
    cdef Neighbours around
    cdef int i
    around = neighbours(state.graph, node)
    for i in range(around.count):
        if state.label[neighbour(around, i)] == giver:
            offer(state, scratch, neighbour(around, i), taker, heap)
    return count_work(scratch, 4)


cdef inline int64_t transfer(
    Partition* state, Scratch* scratch, int32_t giver, int32_t taker, int64_t wanted, int64_t most,
    Py_ssize_t reach
) except -1 nogil:
    """Move `wanted` weight or more across `candidates`, best nodes first, but never over `most`.

    Returns the weight moved, which is less where the giver cannot spare it and stay connected.
    """
    cdef Py_ssize_t start = scratch.journal.count, at
    cdef int64_t moved = 0, weight, gain
    cdef Entry entry
    offer_candidates(state, scratch, giver, taker, False)
    while moved < wanted and scratch.heap[0].count and scratch.work < scratch.deadline:
        entry = pop(&scratch.heap[0])
        if state.label[entry.node] != giver:
            continue
        if state.saving == NULL:
            contact(state, entry.node, taker, &gain)
            if gain != rank_of(entry.key):
                continue
        weight = find_branch(state, scratch, entry.node, reach)
        if weight < 0 or weight > most - moved:
            continue
        moved += weight
        for at in range(scratch.branch.count):
            move(state, scratch, scratch.branch.item[at], taker)
        offer_around(state, scratch, entry.node, giver, taker, &scratch.heap[0])
    list_moved(state, scratch, start)
    return moved


cdef inline int64_t exchange(
    Partition* state, Scratch* scratch, int32_t a, int32_t b, int64_t owed, int64_t heaviest
) except? -1 nogil:
    """Move what is owed, and go on swapping nodes both ways for as long as that lowers the cost."""
    cdef Heap* heap = scratch.heap
    cdef int64_t due = owed, weight, unused
    cdef int32_t giver, taker, node
    cdef Py_ssize_t at
    cdef int side
    offer_candidates(state, scratch, a, b, True)
    while heap[due < 0].count and (
        2 * max(due, -due) > heaviest
        or heap[due >= 0].count and heap[0].item[0].key + heap[1].item[0].key > 0
    ):
        side = due < 0
        giver, taker = (b, a) if side else (a, b)
        node = pop(&heap[side]).node
        if state.label[node] != giver or state.flags[node] & MARKED:
            continue
        if not contact(state, node, taker, &unused):
            continue
        weight = find_branch(state, scratch, node, TRANSFER_REACH)
        if weight < 0 or weight > max(due, -due) + 2 * heaviest:
            continue
        due += weight if side else -weight
        for at in range(scratch.branch.count):
            move(state, scratch, scratch.branch.item[at], taker)
            state.flags[scratch.branch.item[at]] |= MARKED
        offer_around(state, scratch, node, giver, taker, &heap[side])
    for at in range(0, scratch.journal.count, 2):
        state.flags[scratch.journal.item[at]] &= ~MARKED
    list_moved(state, scratch, 0)
    return owed - due
