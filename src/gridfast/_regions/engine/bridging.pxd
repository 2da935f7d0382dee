"""Short crossings between the components of a space.

Two components are neighbours where the outside cells nearest to each of them meet. Of each pair's
shortest crossings, a minimum spanning tree is kept, and then those that are not much longer.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.common cimport OVERLAPPED_MISS, poll_signals, spend
from gridfast._core.containers cimport Heap, List, append, pop, push, zeros
from gridfast._regions.engine.components cimport unite
from gridfast._regions.engine.nearest cimport find_nearest, squared_length
from gridfast._regions.engine.topology cimport AXES, Point, Topology, point_of
from gridfast._regions.engine.tuning cimport BRIDGES_PER_COMPONENT, DETOUR_BRIDGE


cdef struct Crossing:
    uint64_t pair  # of components; 0 in an empty slot
    int64_t length  # squared
    int32_t start, end


cdef struct Crossings:
    Crossing* slot  # a hash table, at most half full
    Py_ssize_t count
    int bits


cdef inline int find_bridges(
    const Topology* grid, const uint8_t* mask, const int32_t* component, int32_t components,
    List* bridges,
) except -1 nogil:
    """List the two cells of each bridge, shortest first."""
    cdef int32_t* nearest = <int32_t*>zeros(grid.cells, sizeof(int32_t))
    cdef Crossings found = Crossings(NULL, 0, 0)
    cdef Py_ssize_t line, spent = 0
    cdef int bits = 4
    while 1 << bits < min(components, 1 << 24) * 8:
        bits += 1
    try:
        resize_crossings(&found, bits)
        find_nearest(grid, mask, NULL, nearest)
        for line in range(grid.shape[0] * grid.shape[1]):
            cross_from_line(grid, line, component, nearest, &found)
            spend(&spent, grid.shape[2] * OVERLAPPED_MISS)
        choose_bridges(&found, components, bridges)
    finally:
        free(nearest)
        free(found.slot)
    return 0


cdef inline int cross_from_line(
    const Topology* grid, Py_ssize_t line, const int32_t* component, const int32_t* nearest,
    Crossings* found,
) except -1 nogil:
    """Compare each cell with the next along every axis."""
    cdef Py_ssize_t cols = grid.shape[2], first = line * cols, cell
    cdef Point corner = point_of(grid, <int32_t>first)
    cdef Py_ssize_t ahead[AXES]
    cdef int32_t own = component[nearest[first]], later
    cdef int axis
    for axis in range(AXES):
        ahead[axis] = grid.stride[axis]
        if axis == 2 or corner.at[axis] == grid.shape[axis] - 1:
            ahead[axis] *= (1 - grid.shape[axis]) * grid.wrap[axis]
    for cell in range(first, first + cols):
        for axis in range(grid.first_axis, AXES - 1):
            if component[nearest[cell + ahead[axis]]] != own:
                add_crossing(found, grid, component, nearest[cell], nearest[cell + ahead[axis]])
        later = nearest[cell + (1 if cell + 1 < first + cols else ahead[2])]
        if component[later] != own:
            add_crossing(found, grid, component, nearest[cell], later)
            own = component[later]
    return 0


cdef inline Crossing* slot_of(const Crossings* found, uint64_t pair) noexcept nogil:
    cdef size_t at = pair * 0x9E3779B97F4A7C15ULL >> (64 - found.bits)
    while found.slot[at].pair and found.slot[at].pair != pair:
        at = (at + 1) & ((<size_t>1 << found.bits) - 1)
    return &found.slot[at]


cdef inline int resize_crossings(Crossings* found, int bits) except -1 nogil:
    cdef Crossing* old = found.slot
    cdef Py_ssize_t slots = <Py_ssize_t>(old != NULL) << found.bits, at
    found.slot = <Crossing*>zeros(<Py_ssize_t>1 << bits, sizeof(Crossing))
    found.bits = bits
    for at in range(slots):
        if old[at].pair:
            slot_of(found, old[at].pair)[0] = old[at]
    free(old)
    return 0


cdef inline int add_crossing(
    Crossings* found, const Topology* grid, const int32_t* component, int32_t start, int32_t end
) except -1 nogil:
    if component[start] > component[end]:
        start, end = end, start
    cdef uint64_t pair = <uint64_t>component[start] << 32 | component[end]
    cdef int64_t length = squared_length(grid, start, end)
    cdef Crossing* slot = slot_of(found, pair)
    if slot.pair:
        if length < slot.length:
            slot[0] = Crossing(pair, length, start, end)
        return 0
    slot[0] = Crossing(pair, length, start, end)
    found.count += 1
    if found.count & 0xFFFF == 0:
        poll_signals()
    return resize_crossings(found, found.bits + 1) if found.count >> (found.bits - 1) else 0


cdef inline int choose_bridges(Crossings* found, int32_t components, List* bridges) except -1 nogil:
    """Kruskal's algorithm. `needed` is the longest crossing that the tree has at each component."""
    cdef int64_t* needed = <int64_t*>zeros(components + 1, sizeof(int64_t) + sizeof(int32_t))
    cdef int32_t* parent = <int32_t*>(needed + components + 1)
    cdef Heap order = Heap(NULL, 0, 0, 0)
    cdef List spare = List(NULL, 0, 0)
    cdef Py_ssize_t at, a, b, count = 0
    cdef const Crossing* crossing
    try:
        for at in range(components + 1):
            parent[at] = <int32_t>at
        for at in range(<Py_ssize_t>1 << found.bits):
            if found.slot[at].pair:
                found.slot[count] = found.slot[at]
                push(&order, -found.slot[count].length, <int32_t>count)
                count += 1
        while order.count:
            at = pop(&order).node
            crossing = &found.slot[at]
            a, b = crossing.pair >> 32, crossing.pair & 0x7FFFFFFF
            if unite(parent, a, b):
                needed[a] = needed[b] = crossing.length
                append(bridges, crossing.start)
                append(bridges, crossing.end)
            else:
                append(&spare, <int32_t>at)
            if order.count & 0x3FFFF == 0:
                poll_signals()
        for at in range(spare.count):
            crossing = &found.slot[spare.item[at]]
            a, b = crossing.pair >> 32, crossing.pair & 0x7FFFFFFF
            if bridges.count < 2 * BRIDGES_PER_COMPONENT * <Py_ssize_t>components and (
                crossing.length // (DETOUR_BRIDGE * DETOUR_BRIDGE) <= min(needed[a], needed[b])
            ):
                append(bridges, crossing.start)
                append(bridges, crossing.end)
    finally:
        free(needed)
        free(order.item)
        free(spare.item)
    return 0
