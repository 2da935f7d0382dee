"""Gives each islet an anchor: the cell of a divided component that carries its weight.

It is the nearest one in a straight line, unless that already carries all that a cell should. Then
it is the nearest with room, which for an islet out at sea lies further along the coast.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport Heap, List, append, clear, pop, push, zeros
from gridfast._regions.engine.space.components cimport find_byte
from gridfast._regions.engine.space.nearest cimport squared_distance, squared_length
from gridfast._regions.engine.space.topology cimport (
    Neighbours, Point, Topology, cell_neighbours, neighbour, point_of
)
from gridfast._regions.engine.tuning cimport LONGEST_ANCHOR_SEARCH, NEAR_ANCHOR_SEARCH


cdef struct Shore:
    const Topology* grid
    int64_t capacity
    int32_t* slot  # for each cell, 1 more than the first islet anchored there, or 0
    # For those first islets:
    int64_t* carried
    int32_t* onward  # where the last search that passed found room
    int32_t* seen  # by which islet's search
    Heap heap
    List passed


cdef inline void find_anchors(
    const Topology* grid, const uint8_t* islets, const int32_t* component, const int32_t* nearest,
    int64_t* distance, int32_t* start, int32_t* anchor,
) noexcept nogil:
    """For each islet, the two ends of its shortest crossing and its squared length."""
    cdef Py_ssize_t cell = find_byte(islets, 1, 0, grid.cells)
    cdef int64_t length
    while cell < grid.cells:
        length = squared_length(grid, <int32_t>cell, nearest[cell])
        if not distance[component[cell]] or length < distance[component[cell]]:
            distance[component[cell]] = length
            start[component[cell]], anchor[component[cell]] = <int32_t>cell, nearest[cell]
        cell += 1
        if cell < grid.cells and not islets[cell]:
            cell = find_byte(islets, 1, cell, grid.cells)


cdef inline int spread_anchors(
    const Topology* grid, int64_t capacity, Py_ssize_t islets,
    const int64_t* weight, const int32_t* start, int32_t* anchor,
) except -1 nogil:
    """Earlier islets choose first."""
    cdef Shore shore
    cdef Py_ssize_t islet
    memset(&shore, 0, sizeof(Shore))
    shore.grid, shore.capacity = grid, capacity
    try:
        shore.slot = <int32_t*>zeros(grid.cells, sizeof(int32_t))
        shore.carried = <int64_t*>zeros(islets + 1, sizeof(int64_t))
        shore.onward = <int32_t*>zeros(islets + 1, sizeof(int32_t))
        shore.seen = <int32_t*>zeros(islets + 1, sizeof(int32_t))
        for islet in range(islets):
            if not has_room(&shore, anchor[islet], weight[islet]):
                anchor[islet] = find_room(
                    &shore, <int32_t>islet + 1, point_of(grid, start[islet]), anchor[islet],
                    weight[islet],
                )
            if not shore.slot[anchor[islet]]:
                shore.slot[anchor[islet]] = <int32_t>islet + 1
                shore.onward[islet + 1] = anchor[islet]
            shore.carried[shore.slot[anchor[islet]]] += weight[islet]
            if islet & 0xFFF == 0xFFF:
                poll_signals()
    finally:
        free(shore.slot)
        free(shore.carried)
        free(shore.onward)
        free(shore.seen)
        free(shore.heap.item)
        free(shore.passed.item)
    return 0


cdef inline bint has_room(const Shore* shore, int32_t cell, int64_t weight) noexcept nogil:
    cdef int64_t carried = shore.carried[shore.slot[cell]]
    return not carried or not weight or carried + weight <= shore.capacity


cdef inline int32_t find_room(
    Shore* shore, int32_t stamp, Point islet, int32_t first, int64_t weight
) except -1 nogil:
    """Search outwards from a full cell, nearest to the islet first.

    Deep in a full area it turns to the latest anchors, which lie on the area's edge. If it still
    finds no room, it takes the least full cell that it has seen.
    """
    cdef int32_t cell, other, best = first
    cdef Py_ssize_t i
    cdef Neighbours around
    cdef int64_t key
    clear(&shore.heap)
    shore.passed.count = 0
    push(&shore.heap, 0, first)
    while shore.heap.count and shore.passed.count < LONGEST_ANCHOR_SEARCH:
        cell = pop(&shore.heap).node
        if has_room(shore, cell, weight):
            best = cell
            break
        if shore.seen[shore.slot[cell]] == stamp:
            continue
        shore.seen[shore.slot[cell]] = stamp
        append(&shore.passed, shore.slot[cell])
        around = cell_neighbours(shore.grid, cell)
        for i in range(around.count + 1):
            other = neighbour(around, i) if i < around.count else shore.onward[shore.slot[cell]]
            if shore.carried[shore.slot[other]] < shore.carried[shore.slot[best]]:
                best = other
            if shore.seen[shore.slot[other]] == stamp:
                continue
            if shore.passed.count < NEAR_ANCHOR_SEARCH:
                key = -squared_distance(shore.grid, islet, point_of(shore.grid, other))
            else:
                key = shore.slot[other]
            push(&shore.heap, key, other)
        if shore.passed.count >= NEAR_ANCHOR_SEARCH and has_room(shore, best, weight):
            break
    for i in range(shore.passed.count):
        shore.onward[shore.passed.item[i]] = best
    return best
