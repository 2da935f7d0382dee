"""Advances a border over the grid, layer by layer: `transfer` for many cells at a time.

A cell's gain is a small whole number, so queues by gain stand in for a heap. Within one the longest
wait goes first, which finishes a row before the next begins and so keeps a border straight.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport List, append
from gridfast._regions.engine.moving.connectivity cimport find_branch
from gridfast._regions.engine.pyramid.graph cimport weight_of
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport (
    EAST, FACES, INSIDE, NORTH, SOUTH, WEST, Neighbours, Topology, cell_neighbours, neighbour
)
from gridfast._regions.engine.state cimport LISTED, Partition
from gridfast._regions.engine.tuning cimport TRANSFER_REACH


cdef enum:
    STUCK = 0  # the queue of cells that could not move
    NO_GAIN = FACES + 1
    RANKS = 2 * NO_GAIN
    OPEN = INSIDE | 1 << NORTH | 1 << WEST | 1 << EAST | 1 << SOUTH  # links with no coast or seam


cdef struct Front:
    List queue[RANKS]  # the giver's cells that touch the taker, some of them twice
    Py_ssize_t done[RANKS]
    int best  # no queue above it has a cell waiting
    int32_t giver, taker
    int64_t moved


cdef inline void close_front(Front* front) noexcept nogil:
    cdef int rank
    for rank in range(RANKS):
        free(front.queue[rank].item)


cdef inline int advance(
    Partition* state, Scratch* scratch, Front* front, int64_t wanted, int64_t most
) except -1 nogil:
    """Move `wanted` weight or more across `candidates`, but never over `most`. There is no undo."""
    cdef Py_ssize_t at
    cdef int32_t cell
    front.moved = 0
    for at in range(scratch.candidates.count):
        if state.label[scratch.candidates.item[at]] == front.giver:
            enqueue(state, front, scratch.candidates.item[at])
    while front.moved < wanted and front.best != STUCK:
        if front.done[front.best] == front.queue[front.best].count:
            front.best -= 1
            continue
        cell = front.queue[front.best].item[front.done[front.best]]
        front.done[front.best] += 1
        if state.label[cell] != front.giver:
            continue
        if take_row(state, scratch, front, cell, wanted - front.moved):
            continue
        if 0 <= find_branch(state, scratch, cell, TRANSFER_REACH) <= most - front.moved:
            for at in range(scratch.branch.count):
                take(state, front, scratch.branch.item[at])
        else:
            append(&front.queue[STUCK], cell)
        count_work(scratch, 2)
    return list_front(state, front)


cdef inline int enqueue(const Partition* state, Front* front, int32_t cell) except -1 nogil:
    cdef Neighbours around = cell_neighbours(state.graph.grid, cell)
    cdef int32_t label
    cdef int gain = 0, i
    for i in range(around.count):
        label = state.label[neighbour(around, i)]
        gain += <int>(label == front.taker) - <int>(label == front.giver)
    gain = min(max(gain, -FACES), <int>FACES)
    front.best = max(front.best, NO_GAIN + gain)
    return append(&front.queue[NO_GAIN + gain], cell)


cdef inline int take(Partition* state, Front* front, int32_t cell) except -1 nogil:
    """Move a cell and queue those behind it. It is listed at once only beside a third region."""
    cdef Neighbours around = cell_neighbours(state.graph.grid, cell)
    cdef int32_t label
    cdef uint8_t flags = 0
    cdef int i
    state.label[cell] = front.taker
    hand_over(state, front, weight_of(state.graph, cell), 1)
    for i in range(around.count):
        label = state.label[neighbour(around, i)]
        if label == front.giver:
            enqueue(state, front, neighbour(around, i))
        elif label != front.taker:
            state.region[label].changed, flags = True, LISTED
    state.flags[cell] = flags
    return append(&state.region[front.taker].boundary, cell) if flags else 0


cdef inline int take_row(
    Partition* state, Scratch* scratch, Front* front, int32_t first, int64_t wanted
) except -1 nogil:
    """From a step in a straight border, move the row ahead, up to `wanted`. False if none.

    Most cells move so, and need no search of their neighbours. Only on a flat grid.
    """
    cdef const Topology* grid = state.graph.grid
    cdef int32_t* label = state.label
    cdef int32_t giver = front.giver, taker = front.taker, cell = first, cols = grid.step[SOUTH]
    if grid.links[cell] != OPEN or not grid.first_axis:
        return 0
    cdef int32_t along = 1 if label[cell - 1] == taker else -1
    cdef int32_t inwards = cols if label[cell - cols] == taker else -cols
    if not label[cell - along] == label[cell - inwards] == taker:
        return 0
    if label[cell + along - inwards] != taker:
        along, inwards = inwards, along
    cdef int64_t moved = 0, weight, cells = 0
    while (
        grid.links[cell] == OPEN
        and label[cell - inwards] == taker
        and label[cell + inwards] == label[cell + along] == label[cell + along + inwards] == giver
    ):
        weight = weight_of(state.graph, cell)
        if moved + weight > wanted:
            break
        label[cell], state.flags[cell] = taker, 0
        append(&front.queue[NO_GAIN - 2], cell + inwards)
        moved, cells, cell = moved + weight, cells + 1, cell + along
    if cells:
        hand_over(state, front, moved, cells)
        enqueue(state, front, first + inwards)
        enqueue(state, front, cell)
        front.best = max(front.best, NO_GAIN - 2)
        count_work(scratch, cells // 2)
    return cells > 0


cdef inline void hand_over(
    Partition* state, Front* front, int64_t weight, int64_t cells
) noexcept nogil:
    front.moved += weight
    state.region[front.giver].load -= weight
    state.region[front.giver].cells -= cells
    state.region[front.taker].load += weight
    state.region[front.taker].cells += cells


cdef inline int list_front(Partition* state, Front* front) except -1 nogil:
    """Empty the queues. What is left in them is the new border, so only that need be listed."""
    cdef Neighbours around
    cdef Py_ssize_t at
    cdef int32_t cell
    cdef int rank, i
    for rank in range(RANKS):
        for at in range(front.done[rank], front.queue[rank].count):
            cell = front.queue[rank].item[at]
            if state.label[cell] != front.giver:
                continue
            list_cell(state, cell)
            around = cell_neighbours(state.graph.grid, cell)
            for i in range(around.count):
                if state.label[neighbour(around, i)] == front.taker:
                    list_cell(state, neighbour(around, i))
        front.queue[rank].count = front.done[rank] = 0
    front.best = STUCK
    state.region[front.giver].changed = state.region[front.taker].changed = True
    return 0


cdef inline int list_cell(Partition* state, int32_t cell) except -1 nogil:
    """List a cell that is known to be on a boundary."""
    if state.flags[cell]:
        return 0
    state.flags[cell] = LISTED
    return append(&state.region[state.label[cell]].boundary, cell)
