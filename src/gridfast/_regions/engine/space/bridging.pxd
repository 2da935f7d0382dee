"""Chooses bridges among the crossings between components.

A minimum spanning tree comes first. Only one region can cross a bridge, so large components get
several side by side. Then come other crossings that are not much longer than the tree's.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport Heap, List, append, pop, push, zeros
from gridfast._regions.engine.space.components cimport unite
from gridfast._regions.engine.space.crossings cimport Crossing, Crossings, find_crossings, span_of
from gridfast._regions.engine.tuning cimport (
    BRIDGES_PER_COMPONENT, BRIDGES_PER_PAIR, DETOUR_BRIDGE, WIDE_DETOUR
)


cdef struct Tree:
    int32_t* parent
    int64_t* needed  # its longest crossing at each component


cdef inline int find_bridges(Crossings* found, const uint8_t* mask, List* bridges) except -1 nogil:
    """List the two cells of each bridge."""
    cdef Py_ssize_t count = <Py_ssize_t>found.components + 1, at
    cdef Py_ssize_t most = 2 * BRIDGES_PER_COMPONENT * (count - 1)
    cdef int64_t* memory = <int64_t*>zeros(3 * count, sizeof(int64_t))
    cdef Tree of_all = Tree(<int32_t*>(memory + 2 * count), memory)
    cdef Tree of_large = Tree(of_all.parent + count, memory + count)
    cdef List spare = List(NULL, 0, 0), wide = List(NULL, 0, 0)
    cdef const Crossing* crossing
    cdef double span
    try:
        find_crossings(found, mask)
        span_trees(found, of_all, of_large, bridges, &spare, &wide)
        for at in range(spare.count):
            crossing = &found.slot[spare.item[at]]
            span = span_of(found, crossing.pair)
            if span and bridges.count < most and has_room_beside(found, crossing, &wide) and (
                is_short(crossing, of_large) or crossing.length <= span * span / WIDE_DETOUR
            ):
                add_bridge(bridges, crossing)
                append(&wide, spare.item[at])
        for at in range(spare.count):
            crossing = &found.slot[spare.item[at]]
            if bridges.count < most and is_short(crossing, of_all):
                if not span_of(found, crossing.pair):
                    add_bridge(bridges, crossing)
    finally:
        free(memory)
        free(spare.item)
        free(wide.item)
        free(found.slot)
    return 0


cdef inline int add_bridge(List* bridges, const Crossing* crossing) except -1 nogil:
    append(bridges, crossing.start)
    return append(bridges, crossing.end)


cdef inline bint is_short(const Crossing* crossing, Tree tree) noexcept nogil:
    cdef Py_ssize_t a = crossing.pair >> 32, b = crossing.pair & 0x7FFFFFFF
    return crossing.length // (DETOUR_BRIDGE * DETOUR_BRIDGE) <= min(tree.needed[a], tree.needed[b])


cdef inline bint extends(Tree tree, const Crossing* crossing) noexcept nogil:
    cdef Py_ssize_t a = crossing.pair >> 32, b = crossing.pair & 0x7FFFFFFF
    if not unite(tree.parent, a, b):
        return False
    tree.needed[a] = tree.needed[b] = crossing.length
    return True


cdef inline bint has_room_beside(
    const Crossings* found, const Crossing* crossing, const List* wide
) noexcept nogil:
    """`wide` has the bridges between large components, which are few."""
    cdef const Crossing* other
    cdef Py_ssize_t at, count = 0
    for at in range(wide.count):
        other = &found.slot[wide.item[at]]
        if other.pair == crossing.pair:
            count += 1
            if count == BRIDGES_PER_PAIR or other.start == crossing.start or (
                other.end == crossing.end
            ):
                return False
    return True


cdef inline int span_trees(
    Crossings* found, Tree of_all, Tree of_large, List* bridges, List* spare, List* wide
) except -1 nogil:
    """Kruskal's algorithm. The other crossings go to `spare`, shortest first."""
    cdef Heap order = Heap(NULL, 0, 0, 0)
    cdef Py_ssize_t at, count = 0
    cdef const Crossing* crossing
    try:
        for at in range(found.components + 1):
            of_all.parent[at] = of_large.parent[at] = <int32_t>at
        for at in range(<Py_ssize_t>1 << found.bits):
            if found.slot[at].pair:
                found.slot[count] = found.slot[at]
                push(&order, -found.slot[count].length, <int32_t>count)
                count += 1
            if at & 0xFFFFF == 0xFFFFF:
                poll_signals()
        while order.count:
            at = pop(&order).node
            crossing = &found.slot[at]
            if span_of(found, crossing.pair):
                extends(of_large, crossing)
            if extends(of_all, crossing):
                add_bridge(bridges, crossing)
                if span_of(found, crossing.pair):
                    append(wide, <int32_t>at)
            else:
                append(spare, <int32_t>at)
            if order.count & 0x1FFFF == 0:
                poll_signals()
    finally:
        free(order.item)
    return 0
