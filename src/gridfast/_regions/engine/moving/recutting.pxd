"""Balances thin masks, where almost any move takes a whole branch along.

A region that misses its window is pooled with its neighbours, and the pool is divided afresh. Its
regions may change places. Pools grow for as long as the miss remains.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport lowest_bit
from gridfast._core.containers cimport List, append, clear, enlarged, pop, push, zeros
from gridfast._regions.engine.moving.balancing cimport strain
from gridfast._regions.engine.moving.borders cimport update_borders, update_region
from gridfast._regions.engine.moving.moves cimport list_moved, move
from gridfast._regions.engine.moving.peeling cimport (
    UNPEELED, Peeler, Share, Step, Vertex, close_peeler, peel_all
)
from gridfast._regions.engine.pyramid.graph cimport neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch, count_work, random_below
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport Partition, Region, excess, total_excess
from gridfast._regions.engine.tuning cimport DESCENTS_PER_POOL, POOL_BASE_WORK


cdef struct Recutter:
    Peeler peeler
    List pool
    int32_t* vertex_of  # for each node of the pool


cdef inline int recut(Partition* state, Scratch* scratch, int64_t budget) except -1 nogil:
    """From fresh borders, and updates them. True if every region is then in its window."""
    cdef int64_t deadline = scratch.work + budget
    cdef Py_ssize_t turn = 0, index, size
    cdef Recutter recutter
    memset(&recutter, 0, sizeof(Recutter))
    try:
        recutter.vertex_of = <int32_t*>zeros(state.graph.count, sizeof(int32_t))
        while total_excess(state) and scratch.work < deadline:
            # Small pools often and large ones seldom, so that each size gets a share of the work.
            turn += 1
            size = 2 << lowest_bit(turn)
            for index in range(1, state.count):
                if excess(&state.region[index]) and scratch.work < deadline:
                    pool_around(state, scratch, &recutter.pool, <int32_t>index, size)
                    recut_pool(state, scratch, &recutter, deadline)
            count_work(scratch, state.count // 8 + 1)
    finally:
        close_peeler(&recutter.peeler)
        free(recutter.pool.item)
        free(recutter.vertex_of)
    update_borders(state, scratch)
    return not total_excess(state)


cdef inline int pool_around(
    Partition* state, Scratch* scratch, List* pool, int32_t first, Py_ssize_t size
) except -1 nogil:
    """Between `size` and twice as many connected regions, if there are so many."""
    cdef List* beside = &scratch.chain
    cdef const Region* region
    cdef Py_ssize_t at
    cdef int32_t index
    size += random_below(scratch, size)
    scratch.stamp += 1
    scratch.visit[first].stamp, pool.count, beside.count = scratch.stamp, 0, 0
    append(beside, first)
    while beside.count and pool.count < size:
        at = random_below(scratch, beside.count)
        beside.count -= 1
        index, beside.item[at] = beside.item[at], beside.item[beside.count]
        append(pool, index)
        region = &state.region[index]
        if region.changed:
            update_region(state, scratch, index)
        for at in range(region.borders):
            if scratch.visit[region.border[at].to].stamp != scratch.stamp:
                scratch.visit[region.border[at].to].stamp = scratch.stamp
                append(beside, region.border[at].to)
    scratch.stamp += 1
    for at in range(pool.count):
        scratch.visit[pool.item[at]].stamp = scratch.stamp
    return 0


cdef inline int recut_pool(
    Partition* state, Scratch* scratch, Recutter* recutter, int64_t deadline
) except -1 nogil:
    cdef Peeler* peeler = &recutter.peeler
    cdef const List* pool = &recutter.pool
    cdef const Vertex* vertex
    cdef double before = 0
    cdef int64_t cells = 0, descent
    cdef Py_ssize_t at
    cdef int32_t to
    for at in range(pool.count):
        before += strain(&state.region[pool.item[at]])
        cells += state.region[pool.item[at]].cells
    descent = min(cells, state.graph.count) * (pool.count // 2)
    if pool.count < 2 or descent > deadline - scratch.work:
        return count_work(scratch, POOL_BASE_WORK + pool.count)
    copy_pool(state, scratch, recutter)
    sort_shares(state, scratch, peeler, pool)
    deadline = min(deadline, scratch.work + DESCENTS_PER_POOL * descent + POOL_BASE_WORK)
    if peel_all(peeler, scratch, before, deadline):
        scratch.journal.count = 0
        for at in range(peeler.vertices):
            vertex = &peeler.vertex[at]
            to = peeler.step[vertex.best_depth].best_region
            if state.label[vertex.node] != to:
                move(state, scratch, vertex.node, to)
        list_moved(state, scratch, 0)
    return 0


cdef inline int copy_pool(Partition* state, Scratch* scratch, Recutter* recutter) except -1 nogil:
    """Give the peeler the pool's nodes and edges. Its regions have the latest stamp."""
    cdef Peeler* peeler = &recutter.peeler
    cdef List* nodes = &peeler.left
    cdef Py_ssize_t done = 0, i, hint
    cdef int64_t load = 0
    cdef Neighbours around
    cdef Vertex* vertex
    cdef int32_t node = state.region[recutter.pool.item[0]].boundary.item[0]
    nodes.count = peeler.edges.count = recutter.vertex_of[node] = 0
    append(nodes, node)
    while done < nodes.count:
        peeler.vertex = <Vertex*>enlarged(
            peeler.vertex, &peeler.vertex_room, done + 2, sizeof(Vertex)
        )
        vertex = &peeler.vertex[done]
        vertex.node, vertex.weight = nodes.item[done], weight_of(state.graph, nodes.item[done])
        vertex.first_edge, vertex.seen, vertex.depth = peeler.edges.count, 0, UNPEELED
        load += vertex.weight
        around = neighbours(state.graph, vertex.node)
        for i in range(around.count):
            node = neighbour(around, i)
            if scratch.visit[state.label[node]].stamp != scratch.stamp:
                continue
            hint = recutter.vertex_of[node]
            if hint >= nodes.count or nodes.item[hint] != node:
                recutter.vertex_of[node] = <int32_t>nodes.count
                append(nodes, node)
            append(&peeler.edges, recutter.vertex_of[node])
        done += 1
    peeler.vertex[done].first_edge = peeler.edges.count
    peeler.vertices, peeler.left.count, peeler.trees = done, 0, 0
    peeler.order.item = <int32_t*>enlarged(peeler.order.item, &peeler.order.room, done, 4)
    peeler.stack.item = <int32_t*>enlarged(peeler.stack.item, &peeler.stack.room, done, 4)
    peeler.step = <Step*>enlarged(peeler.step, &peeler.step_room, recutter.pool.count, sizeof(Step))
    peeler.step[0] = Step(load, <int32_t>done, 0, 0)
    return count_work(scratch, done)


cdef inline int sort_shares(
    const Partition* state, Scratch* scratch, Peeler* peeler, const List* pool
) except -1 nogil:
    cdef const Region* region
    cdef Py_ssize_t at
    cdef int32_t index
    peeler.shares = pool.count
    peeler.share = <Share*>enlarged(peeler.share, &peeler.share_room, pool.count, sizeof(Share))
    peeler.open.item = <int32_t*>enlarged(peeler.open.item, &peeler.open.room, pool.count, 4)
    clear(&scratch.heap[0])
    for at in range(pool.count):
        push(&scratch.heap[0], -state.region[pool.item[at]].low, pool.item[at])
    for at in range(pool.count):
        index = pop(&scratch.heap[0]).node
        region = &state.region[index]
        peeler.share[at] = Share(region.low, region.high, index, UNPEELED)
    return 0
