"""Shorter boundaries: Fiduccia-Mattheyses passes over each pair of adjacent regions.

A pass moves the node that saves most, even at a loss, and each node at most once. Then it goes
back to the best state that it saw: nearest to the windows, then shortest, then most even.
"""

from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.borders cimport recall_front, survey
from gridfast._core.containers cimport Entry, Heap, clear, newest_first, pop, push, rank_of
from gridfast._regions.engine.graph cimport Around, look
from gridfast._regions.engine.regions cimport (
    MARKED, Region, Regions, contact, enlist_moved, excess, find_branch, move, spend, undo
)


cdef enum:
    REACH = 24  # enough to take an inlet along, or to see round an islet


cdef struct Standing:
    int64_t excess, saved, tilt


cdef int refine(Regions* regions, int passes) except -1 nogil:
    """Trade across every border, and then again around the regions that changed."""
    cdef Region* region
    cdef Py_ssize_t a, at
    cdef int32_t b
    cdef int64_t saved
    cdef int turn
    for a in range(regions.count):
        regions.region[a].visit = regions.visits
    for turn in range(passes):
        if turn:
            survey(regions)
        regions.visits += 1
        for a in range(1, regions.count):
            region = &regions.region[a]
            for at in range(region.borders):
                b = region.border[at].to
                if b < a or max(region.visit, regions.region[b].visit) < regions.visits - 1:
                    continue
                recall_front(regions, <int32_t>a, &region.border[at])
                regions.journal.count = saved = 0
                trade(regions, <int32_t>a, b, &saved)
                enlist_moved(regions, 0)
                if saved > 0:
                    region.visit = regions.region[b].visit = regions.visits
    return 0


cdef inline int64_t tilt(const Region* a, const Region* b) noexcept nogil:
    """Positive where `a` is the fuller of the two."""
    return (a.load - a.target) - (b.load - b.target)


cdef inline Standing standing(const Region* a, const Region* b, int64_t saved) noexcept nogil:
    return Standing(excess(a) + excess(b), saved, max(tilt(a, b), tilt(b, a)))


cdef inline bint beats(Standing new, Standing old) noexcept nogil:
    if new.excess != old.excess:
        return new.excess < old.excess
    return new.saved > old.saved or new.saved == old.saved and new.tilt < old.tilt


cdef inline int offer(Regions* regions, int32_t node, const int32_t* pair) except -1 nogil:
    """Queue a node that could cross between the pair."""
    cdef int side = regions.label[node] == pair[1]
    cdef int64_t gain
    if regions.label[node] == pair[side] and not regions.flags[node] & MARKED:
        if contact(regions, node, pair[1 - side], &gain):
            push(&regions.heap[side], newest_first(&regions.heap[side], gain), node)
    return 0


cdef inline int choose_side(Regions* regions, const Region* a, const Region* b) noexcept nogil:
    """Which of the pair gives next: the one with the better move, while both are in balance."""
    cdef const Heap* heap = regions.heap
    cdef int fuller = tilt(a, b) < 0
    if excess(a) or excess(b) or not heap[1 - fuller].count:
        return fuller
    if not heap[fuller].count:
        return 1 - fuller
    return fuller ^ (rank_of(heap[1 - fuller].item[0].key) > rank_of(heap[fuller].item[0].key))


cdef int trade(Regions* regions, int32_t a, int32_t b, int64_t* saved) except -1 nogil:
    """One pass, from the nodes in `front`. Adds to `saved`."""
    cdef int32_t pair[2]
    pair[0], pair[1] = a, b
    cdef const Region* first = &regions.region[a]
    cdef const Region* second = &regions.region[b]
    cdef Standing best = standing(first, second, 0), now
    cdef Py_ssize_t start = regions.journal.count, keep = start, at
    # Straightening a step takes a whole row of moves that save nothing.
    cdef Py_ssize_t patience = 8 + regions.front.count // 2, idle = 0
    cdef int64_t total = 0, gain
    cdef Entry entry
    cdef int side
    clear(&regions.heap[0])
    clear(&regions.heap[1])
    for at in range(regions.front.count):
        offer(regions, regions.front.item[at], pair)
    while idle < patience:
        side = choose_side(regions, first, second)
        if not regions.heap[side].count:
            break
        entry = pop(&regions.heap[side])
        if (
            regions.flags[entry.node] & MARKED
            or not contact(regions, entry.node, pair[1 - side], &gain)
            or gain != rank_of(entry.key)
            or find_branch(regions, entry.node, REACH) < 0
        ):
            continue
        total += cross(regions, pair, pair[1 - side])
        now = standing(first, second, total)
        idle += 1
        if beats(now, best):
            best, keep, idle = now, regions.journal.count, 0
    for at in range(start, regions.journal.count, 2):
        regions.flags[regions.journal.item[at]] &= ~MARKED
    undo(regions, keep, False)
    saved[0] += best.saved
    return 0


cdef inline int64_t cross(Regions* regions, const int32_t* pair, int32_t to) except? -1 nogil:
    """Move `branch` for the rest of the pass, and return the boundary saved."""
    cdef int64_t total = 0, gain
    cdef Around around
    cdef Py_ssize_t at
    cdef int32_t node
    cdef int i
    for at in range(regions.branch.count):
        node = regions.branch.item[at]
        contact(regions, node, to, &gain)
        total += gain
        move(regions, node, to)
        regions.flags[node] |= MARKED
    for at in range(regions.branch.count):
        look(regions.graph, regions.branch.item[at], &around)
        for i in range(around.count):
            offer(regions, around.edge[i].to, pair)
    spend(regions, 4 * regions.branch.count)
    return total
