"""The test that keeps regions connected.

A node moves only to a region that it touches, and takes along its branch: whatever its old region
could reach only through it. So both regions stay connected, whatever the moves are for.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.containers cimport List, append
from gridfast._regions.engine.pyramid.graph cimport cells_of, is_grid, neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport Neighbours, is_simple, neighbour
from gridfast._regions.engine.state cimport FREE, Partition, Region


cdef enum:
    MAX_SIDES = 255


cdef inline int64_t find_branch(
    Partition* state, Scratch* scratch, int32_t node, Py_ssize_t reach
) except -2 nogil:
    """Fill `branch` with a node and all that must leave with it, and return their weight.

    -1 if the node cannot leave, or if a search of `reach` nodes does not decide what goes along.
    """
    cdef int32_t own = state.label[node]
    cdef const Region* region = &state.region[own]
    cdef int64_t weight = 0, cells = 0
    cdef Py_ssize_t at
    if node == region.pin:
        return -1
    scratch.branch.count = 0
    append(&scratch.branch, node)
    if own != FREE and not (
        is_grid(state.graph) and is_simple(state.graph.grid, state.label, node)
        or search_sides(state, scratch, node, reach)
    ):
        return -1
    for at in range(scratch.branch.count):
        weight += weight_of(state.graph, scratch.branch.item[at])
        cells += cells_of(state.graph, scratch.branch.item[at])
    return weight if region.cells - cells >= region.parts else -1


cdef inline int joined_side(const uint8_t* joined, int side) noexcept nogil:
    while joined[side] != side:
        side = joined[side]
    return side


cdef inline int search_sides(
    Partition* state, Scratch* scratch, int32_t node, Py_ssize_t reach
) except -1 nogil:
    """Search the region from all sides of a node at once, joining the searches that meet.

    The side that holds the pin stays, or else the last one still open, which is so never searched
    to its end. The rest are added to `branch`. False if that takes more than `reach` nodes.
    """
    cdef uint8_t joined[MAX_SIDES + 1]
    cdef Py_ssize_t waiting[MAX_SIDES + 1]
    cdef uint8_t* side = scratch.side
    cdef List* queue = &scratch.queue
    cdef int32_t own = state.label[node], pin = state.region[own].pin, other
    cdef int sides = 0, stays = 0, here, there, i
    cdef Py_ssize_t done = 0, at
    cdef Neighbours around
    around = neighbours(state.graph, node)
    if around.count > MAX_SIDES:
        return False
    queue.count = 0
    for i in range(around.count):
        other = neighbour(around, i)
        if state.label[other] == own:
            sides += 1
            side[other] = joined[sides] = sides
            waiting[sides] = 1
            append(queue, other)
    while sides > (0 if stays else 1) and done < reach:
        here = joined_side(joined, side[queue.item[done]])
        around = neighbours(state.graph, queue.item[done])
        done += 1
        for i in range(around.count):
            other = neighbour(around, i)
            if state.label[other] != own or other == node:
                continue
            if not side[other]:
                side[other] = here
                waiting[here] += 1
                append(queue, other)
                continue
            there = joined_side(joined, side[other])
            if there != here:
                joined[there] = here
                waiting[here] += waiting[there]
                sides -= 1
        waiting[here] -= 1
        if not waiting[here]:
            sides -= 1
            if not sides and not stays or pin >= 0 and side[pin] and (
                joined_side(joined, side[pin]) == here
            ):
                stays = here
    cdef bint decided = sides <= (0 if stays else 1)
    if decided and not stays and sides:
        at = done
        stays = joined_side(joined, side[queue.item[at]])
    for at in range(queue.count):
        if decided and joined_side(joined, side[queue.item[at]]) != stays:
            append(&scratch.branch, queue.item[at])
        side[queue.item[at]] = 0
    count_work(scratch, done)
    return decided
