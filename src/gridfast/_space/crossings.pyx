"""Chooses bridges among the shortest crossings between neighbouring components.

Two components are neighbours where the outside cells nearest to each of them meet. A minimum
spanning tree of the crossings comes first. Only one region can cross a bridge, so large components
get several side by side. Then come other crossings that are not much longer than the tree's.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t

from gridfast._core.arena cimport Arena, hold, take, take_unset
from gridfast._core.common cimport OVERLAPPED_MISS, poll_signals, spend
from gridfast._core.containers cimport Heap, List, append, pop, push, unite
from gridfast._space.geometry cimport AXES, side_of
from gridfast._space.lattice cimport Lattice, Position, cell_at, position_of
from gridfast._space.nearest cimport find_nearest, squared_distance


cdef enum:
    BRIDGES_PER_COMPONENT = 3  # what a flat map can have without crossings
    DETOUR_BRIDGE = 3  # a spare bridge may be this many times as long as a needed one beside it
    LARGE_COMPONENT = 200  # one with this part of all the cells may have to be shared by regions
    LEAST_LARGE = 256  # cells; a smaller one has no room for that
    BRIDGES_PER_PAIR = 12  # of large ones, so that as many regions can cross
    STRETCHES_PER_SIDE = 48  # of the smaller one, with one bridge at most from each


cdef struct Crossing:
    uint64_t pair  # of components; 0 in an empty slot
    int64_t length  # squared
    int32_t start, end
    int32_t stretch


cdef struct Crossings:
    const Lattice* lattice
    Arena* arena
    const int32_t* component
    const int64_t* sizes
    int32_t components
    Crossing* slot  # a hash table, at most half full
    Py_ssize_t count
    int bits
    Heap order
    List bridges, spare, wide


cdef struct Tree:
    int32_t* parent
    int64_t* needed  # its longest crossing at each component


cdef List* choose_bridges(
    const Lattice* lattice, Arena* arena, const uint8_t* mask, const int32_t* component,
    const int64_t* sizes, int32_t components,
) except NULL nogil:
    """The two cells of each bridge."""
    cdef Crossings* found = <Crossings*>take(arena, 1, sizeof(Crossings))
    cdef Tree of_all = plant_tree(arena, components), of_large = plant_tree(arena, components)
    cdef Py_ssize_t most = 2 * BRIDGES_PER_COMPONENT * <Py_ssize_t>components, at
    cdef const Crossing* crossing
    cdef double span
    found.lattice, found.arena, found.component = lattice, arena, component
    found.sizes, found.components = sizes, components
    hold(arena, &found.order.item)
    hold(arena, &found.bridges.item)
    hold(arena, &found.spare.item)
    hold(arena, &found.wide.item)
    find_crossings(found, mask)
    span_trees(found, of_all, of_large)
    for at in range(found.spare.count):
        crossing = &found.slot[found.spare.item[at]]
        span = span_of(found, crossing.pair)
        if span and found.bridges.count < most and has_room_beside(found, crossing) and (
            is_short(crossing, of_large) or 2.0 * crossing.length <= span * span
        ):
            add_bridge(&found.bridges, crossing)
            append(&found.wide, found.spare.item[at])
    for at in range(found.spare.count):
        crossing = &found.slot[found.spare.item[at]]
        if found.bridges.count < most and is_short(crossing, of_all):
            if not span_of(found, crossing.pair):
                add_bridge(&found.bridges, crossing)
    return &found.bridges


cdef int find_crossings(Crossings* found, const uint8_t* mask) except -1 nogil:
    """A pair has one, but a pair of large ones has one from each stretch of the smaller's coast."""
    cdef Py_ssize_t cells = found.lattice.cells, at, count = 0
    cdef int32_t* nearest = <int32_t*>take_unset(found.arena, cells, sizeof(int32_t))
    cdef uint8_t* large = <uint8_t*>take_unset(found.arena, cells, 1)
    cdef int64_t least = least_large(found.lattice)
    cdef int bits = 4
    while 1 << bits < min(found.components, 1 << 24) * 8:
        bits += 1
    for at in range(1, found.components + 1):
        count += found.sizes[at] >= least
    resize_crossings(found, bits)
    cross_between(found, mask, nearest)
    # Large components are also neighbours past any islets between them.
    if 1 < count < found.components:
        for at in range(cells):
            large[at] = found.sizes[found.component[at]] >= least
        cross_between(found, large, nearest)
    return 0


cdef int cross_between(
    Crossings* found, const uint8_t* mask, int32_t* nearest
) except -1 nogil:
    cdef const Lattice* lattice = found.lattice
    cdef Py_ssize_t line, spent = 0
    find_nearest(lattice, found.arena, mask, NULL, nearest)
    for line in range(lattice.shape[0] * lattice.shape[1]):
        cross_from_line(found, line, nearest)
        spend(&spent, lattice.shape[2] * OVERLAPPED_MISS)
    return 0


cdef int64_t least_large(const Lattice* lattice) noexcept nogil:
    return max(lattice.inside // LARGE_COMPONENT, <int64_t>LEAST_LARGE)


cdef double span_of(const Crossings* found, uint64_t pair) noexcept nogil:
    """The side of a square as large as the smaller of a pair, or 0 unless both are large."""
    cdef int64_t cells = min(found.sizes[pair >> 32], found.sizes[pair & 0x7FFFFFFF])
    if cells < least_large(found.lattice):
        return 0
    return side_of(<double>cells, AXES - found.lattice.first_axis)


cdef int cross_from_line(
    Crossings* found, Py_ssize_t line, const int32_t* nearest
) except -1 nogil:
    """Compare each cell with the next along every axis."""
    cdef const Lattice* lattice = found.lattice
    cdef const int32_t* component = found.component
    cdef Py_ssize_t cols = lattice.shape[2], first = line * cols, cell
    cdef Position corner = position_of(lattice, <int32_t>first)
    cdef Py_ssize_t ahead[AXES]
    cdef int32_t own = component[nearest[first]], later
    cdef int axis
    for axis in range(AXES):
        ahead[axis] = lattice.stride[axis]
        if axis == 2 or corner.at[axis] == lattice.shape[axis] - 1:
            ahead[axis] *= (1 - lattice.shape[axis]) * lattice.wrap[axis]
    for cell in range(first, first + cols):
        for axis in range(lattice.first_axis, AXES - 1):
            if component[nearest[cell + ahead[axis]]] != own:
                add_crossing(found, nearest[cell], nearest[cell + ahead[axis]])
        later = nearest[cell + (1 if cell + 1 < first + cols else ahead[2])]
        if component[later] != own:
            add_crossing(found, nearest[cell], later)
            own = component[later]
    return 0


cdef Crossing* slot_of(
    const Crossings* found, uint64_t pair, int32_t stretch
) noexcept nogil:
    cdef size_t at = (pair + (<uint64_t>stretch << 16)) * 0x9E3779B97F4A7C15ULL >> (64 - found.bits)
    while found.slot[at].pair and (
        found.slot[at].pair != pair or found.slot[at].stretch != stretch
    ):
        at = (at + 1) & ((<size_t>1 << found.bits) - 1)
    return &found.slot[at]


cdef int resize_crossings(Crossings* found, int bits) except -1 nogil:
    cdef Crossing* old = found.slot
    cdef Py_ssize_t slots = <Py_ssize_t>(old != NULL) << found.bits, at
    found.slot = <Crossing*>take(found.arena, <Py_ssize_t>1 << bits, sizeof(Crossing))
    found.bits = bits
    for at in range(slots):
        if old[at].pair:
            slot_of(found, old[at].pair, old[at].stretch)[0] = old[at]
    return 0


cdef int32_t stretch_of(const Lattice* lattice, int32_t cell, double span) noexcept nogil:
    """The corner of the small block that holds a cell."""
    cdef int32_t side = <int32_t>(span / STRETCHES_PER_SIDE) + 1
    cdef Position position = position_of(lattice, cell)
    cdef int axis
    for axis in range(AXES):
        position.at[axis] -= position.at[axis] % side
    return cell_at(lattice, position)


cdef int add_crossing(Crossings* found, int32_t start, int32_t end) except -1 nogil:
    cdef const int32_t* component = found.component
    if component[start] > component[end]:
        start, end = end, start
    cdef uint64_t pair = <uint64_t>component[start] << 32 | component[end]
    cdef Crossing new = Crossing(pair, squared_distance(found.lattice, start, end), start, end, 0)
    cdef double span = span_of(found, pair)
    if span:
        if found.sizes[component[end]] < found.sizes[component[start]]:
            start = end
        new.stretch = stretch_of(found.lattice, start, span)
    cdef Crossing* slot = slot_of(found, pair, new.stretch)
    if slot.pair:
        if new.length < slot.length:
            slot[0] = new
        return 0
    slot[0] = new
    found.count += 1
    if found.count & 0xFFFF == 0:
        poll_signals()
    return resize_crossings(found, found.bits + 1) if found.count >> (found.bits - 1) else 0


cdef int add_bridge(List* bridges, const Crossing* crossing) except -1 nogil:
    append(bridges, crossing.start)
    return append(bridges, crossing.end)


cdef bint is_short(const Crossing* crossing, Tree tree) noexcept nogil:
    cdef Py_ssize_t a = crossing.pair >> 32, b = crossing.pair & 0x7FFFFFFF
    return crossing.length // (DETOUR_BRIDGE * DETOUR_BRIDGE) <= min(tree.needed[a], tree.needed[b])


cdef bint extends(Tree tree, const Crossing* crossing) noexcept nogil:
    cdef Py_ssize_t a = crossing.pair >> 32, b = crossing.pair & 0x7FFFFFFF
    if not unite(tree.parent, a, b):
        return False
    tree.needed[a] = tree.needed[b] = crossing.length
    return True


cdef bint has_room_beside(const Crossings* found, const Crossing* crossing) noexcept nogil:
    """`wide` has the bridges between large components, which are few."""
    cdef const Crossing* other
    cdef Py_ssize_t at, count = 0
    for at in range(found.wide.count):
        other = &found.slot[found.wide.item[at]]
        if other.pair == crossing.pair:
            count += 1
            if count == BRIDGES_PER_PAIR or other.start == crossing.start or (
                other.end == crossing.end
            ):
                return False
    return True


cdef Tree plant_tree(Arena* arena, int32_t components) except * nogil:
    cdef Py_ssize_t count = <Py_ssize_t>components + 1, at
    cdef Tree tree = Tree(
        <int32_t*>take(arena, count, sizeof(int32_t)), <int64_t*>take(arena, count, sizeof(int64_t))
    )
    for at in range(count):
        tree.parent[at] = <int32_t>at
    return tree


cdef int span_trees(Crossings* found, Tree of_all, Tree of_large) except -1 nogil:
    """Kruskal's algorithm. The other crossings go to `spare`, shortest first."""
    cdef Py_ssize_t at, count = 0
    cdef const Crossing* crossing
    for at in range(<Py_ssize_t>1 << found.bits):
        if found.slot[at].pair:
            found.slot[count] = found.slot[at]
            push(&found.order, -found.slot[count].length, <int32_t>count)
            count += 1
        if at & 0xFFFFF == 0xFFFFF:
            poll_signals()
    while found.order.count:
        at = pop(&found.order).node
        crossing = &found.slot[at]
        if span_of(found, crossing.pair):
            extends(of_large, crossing)
        if extends(of_all, crossing):
            add_bridge(&found.bridges, crossing)
            if span_of(found, crossing.pair):
                append(&found.wide, <int32_t>at)
        else:
            append(&found.spare, <int32_t>at)
        if found.order.count & 0x1FFFF == 0:
            poll_signals()
    return 0
