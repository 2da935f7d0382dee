"""Gives each islet an anchor: the cell of a divided component that carries its weight.

It is the nearest one in a straight line, unless that already carries all that a cell should. Then
it is the nearest with room, which for an islet out at sea lies further along the coast.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t

from gridfast._core.arena cimport Arena, hold, release, take, take_unset
from gridfast._core.common cimport poll_signals, require
from gridfast._core.containers cimport Heap, List, append, clear, pop, push, truncate
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.adjacency cimport Adjacency, GridAdjacency, edges_of, place_of
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport Point, dot, step_between
from gridfast._space.nearest cimport find_nearest, squared_distance
from gridfast._space.runs cimport Runs, end_of_run, find_inside_runs


cdef enum:
    CHOICES = 64  # cells that are tried at one step, since a hub may offer millions
    LONGEST_RUN = 16  # of cells that one stands for in a sample


cdef struct Shore:
    int64_t capacity
    const int32_t* labels  # an anchor keeps its own
    int32_t* slot  # for each cell, 1 more than the first islet anchored there, or 0
    # For those first islets:
    int64_t* carried
    int32_t* onward  # where the last search that passed found room
    int32_t* seen  # by which islet's search
    Heap heap
    List passed


def find_anchors(
    GridAdjacency land not None, const uint8_t[::1] islets not None,
    const int32_t[::1] components not None, int64_t[::1] distances not None,
    int32_t[:, ::1] ends not None,
):
    """Fill in, by component, each islet's shortest crossing to the land, and its squared length."""
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Runs runs = Runs(NULL, 0, 0)
    cdef Py_ssize_t at
    cdef int32_t cell, islet
    cdef int64_t length
    require(islets.shape[0] == components.shape[0] == land.count)
    require(ends.shape[0] == 2 and ends.shape[1] == distances.shape[0] > 0)
    try:
        with nogil:
            nearest = <int32_t*>take_unset(&arena, land.count, sizeof(int32_t))
            find_nearest(land.lattice, &arena, &land.mask[0], &islets[0], nearest)
            hold(&arena, &runs.item)
            find_inside_runs(land.lattice, &islets[0], &runs)
            for at in range(runs.count):
                islet = components[runs.item[at].cell]
                for cell in range(runs.item[at].cell, runs.item[at].cell + runs.item[at].length):
                    length = squared_distance(land.lattice, cell, nearest[cell])
                    if not distances[islet] or length < distances[islet]:
                        distances[islet] = length
                        ends[0, islet], ends[1, islet] = cell, nearest[cell]
    finally:
        release(&arena)


def find_keyed_anchors(
    Adjacency space not None, const int32_t[::1] keys not None, const int32_t[::1] wanted not None,
    int64_t[::1] distances not None, int32_t[:, ::1] ends not None,
):
    """Set the second of each islet's `ends` to a cell near the first, that has the key it wants.

    That is the nearest of a sample, moved closer for as long as an edge leads closer. An islet that
    wants 0, or a key that no cell has, is left alone. `distances` gets their squares.
    """
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Py_ssize_t count = wanted.shape[0], most = 0, at
    cdef List* samples
    require(keys.shape[0] == space.count and ends.shape[0] == 2)
    require(ends.shape[1] == distances.shape[0] == count)
    try:
        with nogil:
            for at in range(count):
                most = max(most, wanted[at])
            samples = sample_keys(&arena, &keys[0], space.count, most)
            for at in range(count):
                if wanted[at] > 0 and samples[wanted[at]].count:
                    ends[1, at] = approach(space, &keys[0], &samples[wanted[at]], ends[0, at], at)
                    distances[at] = squared_gap(space, ends[0, at], ends[1, at])
                if at & 0xFFF == 0xFFF:
                    poll_signals()
    finally:
        release(&arena)


cdef List* sample_keys(
    Arena* arena, const int32_t* keys, Py_ssize_t cells, Py_ssize_t most
) except NULL nogil:
    """For each key up to `most`, the first cell of each of its runs."""
    cdef List* samples = <List*>take(arena, most + 1, sizeof(List))
    cdef Py_ssize_t cell
    for cell in range(most + 1):
        hold(arena, &samples[cell].item)
    cell = 0
    while cell < cells:
        if 0 < keys[cell] <= most:
            append(&samples[keys[cell]], <int32_t>cell)
        cell = end_of_run(keys, cell, min(cell + LONGEST_RUN, cells))
    return samples


cdef int32_t approach(
    Adjacency space, const int32_t* keys, const List* sample, int32_t islet, int64_t number
) noexcept nogil:
    """A prime scatters the choices. Many islets still end on one cell, until they are spread."""
    cdef int32_t best = -1, cell
    cdef int64_t least = INT64_MAX, gap
    cdef Neighbours around
    cdef Py_ssize_t i
    for i in range(min(CHOICES, sample.count)):
        cell = sample.item[(number * CHOICES + i) * 1_000_003 % sample.count]
        gap = squared_gap(space, islet, cell)
        if gap < least:
            best, least = cell, gap
    cell = -1
    while best != cell:
        cell, around = best, edges_of(space, best)
        for i in range(min(around.count, CHOICES)):
            gap = squared_gap(space, islet, neighbour(around, i))
            if gap < least and keys[neighbour(around, i)] == keys[cell]:
                best, least = neighbour(around, i), gap
    return best


cdef inline int64_t squared_gap(Adjacency space, int32_t a, int32_t b) noexcept nogil:
    """0 in a graph without points."""
    if space.lattice == NULL and space.point == NULL or space.geometry.is_sketch:
        return 0
    cdef Point step = step_between(&space.geometry, place_of(space, a), place_of(space, b))
    return <int64_t>min(<double>dot(step, step), 4e18)


def spread_anchors(
    Adjacency land not None, const int32_t[::1] labels not None, int64_t capacity,
    const int64_t[::1] weights not None, int32_t[:, ::1] ends not None,
):
    """Move the second of each islet's `ends` along the coast. Earlier islets choose first."""
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Py_ssize_t count = weights.shape[0], at
    require(ends.shape[0] == 2 and ends.shape[1] == count > 0 and labels.shape[0] == land.count)
    try:
        with nogil:
            shore = open_shore(&arena, land.count, capacity, count)
            shore.labels = &labels[0]
            for at in range(count):
                ends[1, at] = anchor(
                    land, shore, <int32_t>at + 1, ends[0, at], ends[1, at], weights[at]
                )
    finally:
        release(&arena)


cdef Shore* open_shore(
    Arena* arena, Py_ssize_t cells, int64_t capacity, Py_ssize_t islets
) except NULL nogil:
    cdef Shore* shore = <Shore*>take(arena, 1, sizeof(Shore))
    shore.capacity = capacity
    shore.slot = <int32_t*>take(arena, cells, sizeof(int32_t))
    shore.carried = <int64_t*>take(arena, islets + 1, sizeof(int64_t))
    shore.onward = <int32_t*>take(arena, islets + 1, sizeof(int32_t))
    shore.seen = <int32_t*>take(arena, islets + 1, sizeof(int32_t))
    hold(arena, &shore.heap.item)
    hold(arena, &shore.passed.item)
    return shore


cdef int32_t anchor(
    Adjacency land, Shore* shore, int32_t number, int32_t islet, int32_t cell, int64_t weight
) except -1 nogil:
    if not has_room(shore, cell, weight):
        cell = find_room(land, shore, number, islet, cell, weight)
    if not shore.slot[cell]:
        shore.slot[cell], shore.onward[number] = number, cell
    shore.carried[shore.slot[cell]] += weight
    if number & 0xFFF == 0:
        poll_signals()
    return cell


cdef inline bint has_room(const Shore* shore, int32_t cell, int64_t weight) noexcept nogil:
    cdef int64_t carried = shore.carried[shore.slot[cell]]
    return not carried or not weight or carried + weight <= shore.capacity


cdef int32_t find_room(
    Adjacency land, Shore* shore, int32_t stamp, int32_t islet, int32_t first, int64_t weight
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
    truncate(&shore.passed, 0)
    push(&shore.heap, 0, first)
    while shore.heap.count and shore.passed.count < tuning.longest_anchor_search:
        cell = pop(&shore.heap).node
        if has_room(shore, cell, weight):
            best = cell
            break
        if shore.seen[shore.slot[cell]] == stamp:
            continue
        shore.seen[shore.slot[cell]] = stamp
        append(&shore.passed, shore.slot[cell])
        around = edges_of(land, cell)
        around.count = min(around.count, CHOICES)
        for i in range(around.count + 1):
            other = neighbour(around, i) if i < around.count else shore.onward[shore.slot[cell]]
            if shore.labels[other] != shore.labels[first]:
                continue
            if shore.carried[shore.slot[other]] < shore.carried[shore.slot[best]]:
                best = other
            if shore.seen[shore.slot[other]] == stamp:
                continue
            if shore.passed.count < tuning.near_anchor_search:
                key = -squared_gap(land, islet, other)
            else:
                key = shore.slot[other]
            push(&shore.heap, key, other)
        if shore.passed.count >= tuning.near_anchor_search and has_room(shore, best, weight):
            break
    for i in range(shore.passed.count):
        shore.onward[shore.passed.item[i]] = best
    return best
