"""The test that keeps regions connected.

A node moves only to a region that it touches, and takes along its branch: whatever its old region
could reach only through it. So both regions stay connected, whatever the moves are for.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t

from gridfast._core.containers cimport List, append, truncate
from gridfast._regions.engine.graph.level cimport Level, cells_of, neighbours
from gridfast._regions.engine.graph.surroundings cimport is_plain_cell, is_simple
from gridfast._regions.engine.state cimport FREE, Region, Scratch, State, count_work
from gridfast._space.edges cimport Neighbours, neighbour


cdef struct Reached:
    int32_t node
    int32_t side  # a union-find over the places of the first nodes, one for each side
    int32_t waiting  # in its side's search, if it stands for that


cdef inline int find_branch(
    State* state, Scratch* scratch, int32_t node, Py_ssize_t reach
) except -1 nogil:
    """Fill `branch` with a node and all that must leave with it.

    False if the node cannot leave, or if a search of `reach` nodes does not decide what goes along.
    """
    cdef const Level* level = state.level
    cdef const Region* region = &state.region[level.label[node]]
    cdef int64_t cells = 0
    cdef Py_ssize_t at
    if node == region.pin:
        return False
    truncate(&scratch.branch, 0)
    append(&scratch.branch, node)
    cdef bint stays_whole = state.is_connected and level.label[node] != FREE
    if stays_whole and not (is_plain_cell(level, node) and is_simple(level, node)):
        if not search_sides(state, scratch, node, reach):
            return False
    for at in range(scratch.branch.count):
        cells += cells_of(level, scratch.branch.item[at])
    return region.cells - cells >= region.parts


cdef inline Reached* reached(const List* queue) noexcept nogil:
    return <Reached*>queue.item


cdef inline int32_t side_at(const List* queue, Py_ssize_t place) noexcept nogil:
    while reached(queue)[place].side != place:
        place = reached(queue)[place].side
    return <int32_t>place


cdef inline int32_t side_of_node(
    const State* state, const List* queue, int32_t node
) noexcept nogil:
    """-1 if the search has not reached it."""
    cdef Py_ssize_t place = <uint32_t>state.place[node]
    if 3 * place >= queue.count or reached(queue)[place].node != node:
        return -1
    return side_at(queue, place)


cdef inline int reach_node(State* state, List* queue, int32_t node, int32_t side) except -1 nogil:
    state.place[node] = <int32_t>(queue.count // 3)
    append(queue, node)
    append(queue, side)
    append(queue, 0)
    reached(queue)[side].waiting += 1
    return 0


cdef inline int search_sides(
    State* state, Scratch* scratch, int32_t node, Py_ssize_t reach
) except -1 nogil:
    """Search the region from all sides of a node at once, joining the searches that meet.

    The side that holds the pin stays, or else the last one still open, which is so never searched
    to its end. The rest are added to `branch`.
    """
    cdef const Level* level = state.level
    cdef List* queue = &scratch.queue
    cdef Neighbours around = neighbours(level, node)
    cdef int32_t own = level.label[node], pin = state.region[own].pin
    cdef int32_t sides = 0, stays = -1, here, there, other
    cdef Py_ssize_t done = 0, hub = -1, i
    truncate(queue, 0)
    for i in range(around.count):
        if level.label[neighbour(around, i)] == own:
            reach_node(state, queue, neighbour(around, i), sides)
            sides += 1
    reach = max(reach, 2 * sides)
    while sides > (stays < 0) and done < reach and 3 * done < queue.count:
        here, around = side_at(queue, done), neighbours(level, reached(queue)[done].node)
        if around.count // 16 > reach:  # a hub is left open, for the other sides to find
            hub, done = done, done + 1
            continue
        done, reach = done + 1, reach - around.count // 16
        for i in range(around.count):
            other = neighbour(around, i)
            if level.label[other] != own or other == node:
                continue
            there = side_of_node(state, queue, other)
            if there < 0:
                reach_node(state, queue, other, here)
            elif there != here:
                reached(queue)[there].side, sides = here, sides - 1
                reached(queue)[here].waiting += reached(queue)[there].waiting
        reached(queue)[here].waiting -= 1
        if not reached(queue)[here].waiting:
            sides -= 1
            if not sides and stays < 0 or pin >= 0 and side_of_node(state, queue, pin) == here:
                stays = here
    count_work(scratch, queue.count // 4)
    if sides > (stays < 0):
        return False
    if stays < 0 and sides:
        stays = side_at(queue, done if hub < 0 else hub)
    for i in range(queue.count // 3):
        if side_at(queue, i) != stays:
            append(&scratch.branch, reached(queue)[i].node)
    return True
