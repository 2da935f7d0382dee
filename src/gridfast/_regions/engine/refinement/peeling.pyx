"""Divides a small graph by cutting one part after another off random spanning trees.

Either side of any tree edge is connected, so each tree offers two parts for each node. The largest
share that one of them fits goes first, since small shares fit almost anywhere.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._regions.engine.state cimport Scratch, count_work, random_below
from gridfast._regions.engine.tuning cimport tuning


cdef struct Peel:
    double strain, least_strain  # its own, and with what it forces on the rest
    int32_t vertex, share
    bint is_subtree  # or all the rest of the tree


cdef inline double squared_miss(int64_t load, int64_t low, int64_t high) noexcept nogil:
    cdef double miss = max(load - high, low - load, 0)
    return miss * miss


cdef int peel_all(
    Peeler* peeler, Scratch* scratch, double strain, int64_t deadline
) except -1 nogil:
    """Search for an answer with no more `strain`, backing up at dead ends. True if one is found."""
    cdef Py_ssize_t last = peeler.shares - 1, depth = 0, at
    cdef bint found = False
    cdef const Share* share
    cdef Step* step
    cdef double total
    cdef Peel peel
    while scratch.work < deadline:
        step = &peeler.step[depth]
        back_up_to(peeler, <int32_t>depth)
        if depth < last:
            peel = best_peel(peeler, scratch, step)
            if step.strain + peel.least_strain <= strain:
                take_peel(peeler, &peel, <int32_t>depth)
                depth += 1
                continue
        else:
            share = &peeler.share[peeler.open[0]]
            total = step.strain + squared_miss(step.load, share.low, share.high)
            if total <= strain:
                found, strain = True, total
                for at in range(peeler.vertices):
                    peeler.vertex[at].best_depth = min(peeler.vertex[at].depth, <int32_t>last)
                for at in range(peeler.shares):
                    share = &peeler.share[at]
                    peeler.step[min(<Py_ssize_t>share.depth, last)].best_region = share.region
                if not strain:
                    break
        # Mostly a short way, since the last steps are the cheapest to try again.
        at = 1
        while at < depth and random_below(scratch, 2):
            at *= 2
        depth = max(depth - at, 0)
        count_work(scratch, peeler.vertices // 8 + 1)
    return found


cdef void back_up_to(Peeler* peeler, int32_t depth) noexcept nogil:
    """List the vertices and the shares that are left at a depth."""
    cdef Py_ssize_t at, kept = 0
    cdef int32_t vertex
    if peeler.lefts < peeler.step[depth].vertices:
        peeler.lefts = peeler.vertices
        for at in range(peeler.vertices):
            peeler.left[at] = <int32_t>at
    for at in range(peeler.lefts):
        vertex = peeler.left[at]
        if peeler.vertex[vertex].depth >= depth:
            peeler.vertex[vertex].depth, peeler.left[kept] = UNPEELED, vertex
            kept += 1
    peeler.lefts, peeler.opens = kept, 0
    for at in range(peeler.shares):
        if peeler.share[at].depth >= depth:
            peeler.share[at].depth, peeler.open[peeler.opens] = UNPEELED, <int32_t>at
            peeler.opens += 1


cdef void grow_tree(Peeler* peeler, Scratch* scratch) noexcept nogil:
    """List what is left in `order`, parents first. Mostly depth first, for subtrees of any size."""
    cdef Vertex* vertex = peeler.vertex
    cdef int32_t* stack = peeler.stack
    cdef Py_ssize_t waiting = 1, count = 0, at, pick
    cdef int32_t here, other
    peeler.trees += 1
    stack[0] = peeler.left[random_below(scratch, peeler.lefts)]
    vertex[stack[0]].seen = peeler.trees
    cdef Py_ssize_t wander = 2 << random_below(scratch, 4)
    while waiting:
        pick = waiting - 1 - random_below(scratch, min(waiting, wander))
        waiting -= 1
        here, stack[pick] = stack[pick], stack[waiting]
        peeler.order[count] = here
        count += 1
        vertex[here].below, vertex[here].size = vertex[here].weight, 1
        for at in range(peeler.rows.first[here], peeler.rows.first[here + 1]):
            other = peeler.rows.edge[at].to
            if vertex[other].seen != peeler.trees and vertex[other].depth == UNPEELED:
                vertex[other].seen, vertex[other].parent = peeler.trees, here
                stack[waiting] = other
                waiting += 1
    for at in range(count - 1, 0, -1):
        here = peeler.order[at]
        vertex[vertex[here].parent].below += vertex[here].below
        vertex[vertex[here].parent].size += vertex[here].size


cdef Peel best_peel(Peeler* peeler, Scratch* scratch, const Step* step) except * nogil:
    """The first tree with a part that fits gives it. The last gives its nearest miss."""
    cdef int64_t low = 0, high = 0, weight
    cdef const Vertex* vertex
    cdef Py_ssize_t at, ties = 0
    cdef Peel best, peel
    cdef int side
    memset(&best, 0, sizeof(Peel))
    for at in range(peeler.opens):
        low += peeler.share[peeler.open[at]].low
        high += peeler.share[peeler.open[at]].high
    for _ in range(tuning.trees_per_peel):
        grow_tree(peeler, scratch)
        count_work(scratch, step.vertices + peeler.shares // 4)
        best.least_strain = INFINITY
        for at in range(1, step.vertices):
            vertex = &peeler.vertex[peeler.order[at]]
            for side in range(2):
                if (step.vertices - vertex.size if side else vertex.size) < peeler.opens - 1:
                    continue
                weight = vertex.below if side else step.load - vertex.below
                peel = fit(peeler, weight, step, low, high)
                if peel.least_strain > best.least_strain:
                    continue
                if peel.least_strain < best.least_strain or is_larger(
                    peeler, peel.share, best.share
                ):
                    ties = 0
                elif is_larger(peeler, best.share, peel.share):
                    continue
                ties += 1
                if not random_below(scratch, ties):
                    best = peel
                    best.vertex, best.is_subtree = peeler.order[at], side
        if not best.least_strain:
            break
    return best


cdef inline bint is_larger(const Peeler* peeler, int32_t a, int32_t b) noexcept nogil:
    return peeler.share[a].high > peeler.share[b].high


cdef inline Peel fit(
    const Peeler* peeler, int64_t weight, const Step* step, int64_t low, int64_t high
) noexcept nogil:
    """The open share that suits a weight. `low` and `high` are the sums of all that are open."""
    cdef const int32_t* open = peeler.open
    cdef Py_ssize_t at = 0, count = peeler.opens, half
    cdef const Share* share
    cdef Peel peel
    while count > 1:
        half = count // 2
        at += half if peeler.share[open[at + half]].low <= weight else 0
        count -= half
    if at + 1 < peeler.opens and (
        peeler.share[open[at + 1]].low - weight < weight - peeler.share[open[at]].high
    ):
        at += 1
    peel.share, share = open[at], &peeler.share[open[at]]
    peel.strain = squared_miss(weight, share.low, share.high)
    cdef double rest = squared_miss(step.load - weight, low - share.low, high - share.high)
    peel.least_strain = peel.strain + (rest / (peeler.opens - 1) if rest else 0)
    return peel


cdef void take_peel(Peeler* peeler, const Peel* peel, int32_t depth) noexcept nogil:
    cdef Step* step = &peeler.step[depth]
    cdef Step* after = step + 1
    cdef Vertex* vertex
    cdef Py_ssize_t at
    after.load, after.vertices, after.strain = step.load, step.vertices, step.strain + peel.strain
    peeler.share[peel.share].depth = depth
    for at in range(step.vertices):
        vertex = &peeler.vertex[peeler.order[at]]
        vertex.taken = at and (
            peeler.order[at] == peel.vertex or peeler.vertex[vertex.parent].taken
        )
        if (vertex.taken != 0) == peel.is_subtree:
            vertex.depth = depth
            after.load -= vertex.weight
            after.vertices -= 1
