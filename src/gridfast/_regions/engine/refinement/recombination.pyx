"""Balances thin spaces, where almost any move takes a whole branch along.

A region that misses its bounds is pooled with its neighbours, and the pool is divided afresh along
spanning trees: DeFord, Duchin and Solomon, "Recombination: a family of Markov chains for
redistricting" (2021). Its regions may change places. Pools grow for as long as the miss remains.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport abs

from gridfast._core.arena cimport Arena, hold, rewind, take, take_unset
from gridfast._core.common cimport lowest_bit
from gridfast._core.containers cimport List, append, clear, pop, push, truncate
from gridfast._regions.engine.bounds cimport excess, strain, total_strain
from gridfast._regions.engine.graph.borders cimport update_borders, update_region
from gridfast._regions.engine.graph.level cimport neighbours, weight_of
from gridfast._regions.engine.graph.moves cimport list_moved, move
from gridfast._regions.engine.refinement.peeling cimport (
    UNPEELED, Peeler, Share, Step, Vertex, peel_all
)
from gridfast._regions.engine.state cimport (
    UNSETTLED, Region, Scratch, State, count_work, random_below
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, add_edge, end_row, neighbour, open_rows
from gridfast._space.lattice cimport Lattice


cdef int recombine(State* state) except -1 nogil:
    """On the finest level. True if the loads end nearer to their bounds."""
    cdef Scratch* scratch = state.scratch
    cdef double before = total_strain(state)
    cdef int64_t deadline = scratch.work + min(
        tuning.balancing_work * (state.cells + tuning.base_work),
        tuning.recombining_work * state.cells,
        state.most_work,
    )
    cdef Py_ssize_t held = state.arena.count, turn = 0, index
    cdef List* pool = <List*>take(&state.arena, 1, sizeof(List))
    hold(&state.arena, &pool.item)
    update_borders(state)
    while total_strain(state) and scratch.work < deadline:
        # Small pools often and large ones seldom, so that each size gets a share of the work.
        turn += 1
        for index in range(1, state.count):
            if excess(&state.region[index]) and scratch.work < deadline:
                pool_around(state, pool, <int32_t>index, 2 << lowest_bit(turn))
                divide_pool(state, pool, deadline)
        count_work(scratch, state.count // 8 + 1)
    rewind(&state.arena, held)
    return total_strain(state) < before


cdef int pool_around(State* state, List* pool, int32_t first, Py_ssize_t size) except -1 nogil:
    """Between `size` and twice as many connected regions. They get the latest stamp."""
    cdef Scratch* scratch = state.scratch
    cdef List* beside = &scratch.queue
    cdef const Region* region
    cdef Py_ssize_t at
    cdef int32_t index
    size, state.stamp = size + random_below(scratch, size), state.stamp + 1
    scratch.visit[first].stamp = state.stamp
    truncate(pool, 0)
    truncate(beside, 0)
    append(beside, first)
    while beside.count and pool.count < size:
        at = random_below(scratch, beside.count)
        index, beside.item[at] = beside.item[at], beside.item[beside.count - 1]
        truncate(beside, beside.count - 1)
        region = &state.region[index]
        if would_look_ragged(state, region):
            scratch.visit[index].stamp = -state.stamp
            continue
        append(pool, index)
        if region.changed:
            update_region(state, scratch, index)
        for at in range(region.borders):
            if abs(scratch.visit[region.border[at].to].stamp) != state.stamp:
                scratch.visit[region.border[at].to].stamp = state.stamp
                append(beside, region.border[at].to)
    for at in range(beside.count):
        scratch.visit[beside.item[at]].stamp = 0
    return 0


cdef inline bint would_look_ragged(const State* state, const Region* region) noexcept nogil:
    """Nothing smooths a round region afterwards, which shows in one that is solid and not small."""
    cdef const Lattice* lattice = state.level.lattice
    cdef bint is_solid = lattice != NULL and lattice.coast <= state.cells
    return state.cost.distance and is_solid and region.cells > tuning.small_region


cdef int divide_pool(State* state, const List* pool, int64_t deadline) except -1 nogil:
    cdef Scratch* scratch = state.scratch
    cdef Py_ssize_t held = state.arena.count, cells = 0, at
    cdef double before = 0
    cdef int32_t to
    for at in range(pool.count):
        before += strain(&state.region[pool.item[at]])
        cells += state.region[pool.item[at]].cells
    cdef int64_t descent = <int64_t>cells * (pool.count // 2)  # from the first part to the last
    if pool.count < 2 or descent > deadline - scratch.work:
        return count_work(scratch, tuning.pool_work + pool.count)
    cdef Peeler* peeler = open_peeler(&state.arena, cells, pool.count)
    copy_pool(state, peeler, state.region[pool.item[0]].boundary.item[0])
    sort_shares(state, peeler, pool)
    deadline = min(deadline, scratch.work + tuning.descents_per_pool * descent + tuning.pool_work)
    if peel_all(peeler, scratch, before, deadline):
        scratch.journal.count = 0
        for at in range(cells):
            to = peeler.step[peeler.vertex[at].best_depth].best_region
            if state.level.label[peeler.vertex[at].node] != to:
                move(state, scratch, peeler.vertex[at].node, to)
                state.region[to].unsettled = UNSETTLED
        list_moved(state, scratch, 0)
    rewind(&state.arena, held)
    return 0


cdef Peeler* open_peeler(Arena* arena, Py_ssize_t vertices, Py_ssize_t shares) except NULL nogil:
    cdef Peeler* peeler = <Peeler*>take(arena, 1, sizeof(Peeler))
    peeler.vertices, peeler.shares = vertices, shares
    peeler.vertex = <Vertex*>take(arena, vertices, sizeof(Vertex))
    peeler.left = <int32_t*>take_unset(arena, vertices, sizeof(int32_t))
    peeler.order = <int32_t*>take_unset(arena, vertices, sizeof(int32_t))
    peeler.stack = <int32_t*>take_unset(arena, vertices, sizeof(int32_t))
    peeler.share = <Share*>take_unset(arena, shares, sizeof(Share))
    peeler.open = <int32_t*>take_unset(arena, shares, sizeof(int32_t))
    peeler.step = <Step*>take(arena, shares, sizeof(Step))
    open_rows(arena, &peeler.rows, vertices, 4 * vertices)
    return peeler


cdef int copy_pool(State* state, Peeler* peeler, int32_t node) except -1 nogil:
    """Give the peeler the pool's nodes and edges, from any one of them."""
    cdef Vertex* vertex = peeler.vertex
    cdef Py_ssize_t count = 1, done, i, place
    cdef Neighbours around
    vertex[0].node, state.place[node] = node, 0
    for done in range(peeler.vertices):
        vertex[done].weight = weight_of(state.level, vertex[done].node)
        vertex[done].depth = UNPEELED
        peeler.step.load += vertex[done].weight
        around = neighbours(state.level, vertex[done].node)
        for i in range(around.count):
            node = neighbour(around, i)
            if state.scratch.visit[state.level.label[node]].stamp != state.stamp:
                continue
            place = <uint32_t>state.place[node]
            if place >= count or vertex[place].node != node:
                vertex[count].node, state.place[node], count = node, <int32_t>count, count + 1
            add_edge(&peeler.rows, state.place[node], around.edge[i].length)
        end_row(&peeler.rows)
    peeler.step.vertices = <int32_t>count
    return count_work(state.scratch, count)


cdef int sort_shares(State* state, Peeler* peeler, const List* pool) except -1 nogil:
    cdef const Region* region
    cdef Py_ssize_t at
    cdef int32_t index
    clear(&state.scratch.heap)
    for at in range(pool.count):
        push(&state.scratch.heap, -state.region[pool.item[at]].load.low, pool.item[at])
    for at in range(pool.count):
        index = pop(&state.scratch.heap).node
        region = &state.region[index]
        peeler.share[at] = Share(region.load.low, region.load.high, index, UNPEELED)
    return 0
