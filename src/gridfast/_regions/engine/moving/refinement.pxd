"""Shorter boundaries: Fiduccia-Mattheyses (FM) passes over each pair of adjacent regions.

A pass moves the node that saves most, even at a loss, and each node at most once. Then it goes
back to the best state that it saw: nearest to the windows, then shortest, then most even.
"""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport Entry, Heap, clear, newest_first, pop, push, rank_of
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.moving.borders cimport recall_candidates, update_borders
from gridfast._regions.engine.moving.connectivity cimport find_branch
from gridfast._regions.engine.moving.moves cimport list_moved, move, undo
from gridfast._regions.engine.pyramid.graph cimport is_grid, neighbours
from gridfast._regions.engine.scratch cimport (
    Scratch, Visit, count_work, join_scratch, scratch_of_slice
)
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport MARKED, Partition, Region, Shared, appraise, excess
from gridfast._regions.engine.team cimport run_slices, start_of_slice
from gridfast._regions.engine.tuning cimport (
    CELLS_PER_SLICE, EDGE_GAIN, FLAT_FM_LOSS, FM_LOSS_PERCENT, FM_PATIENCE, FM_REACH, FM_SLICES,
    NODE_COST
)


cdef struct Standing:
    int64_t excess, saved, tilt


cdef inline int refine(Partition* state, Scratch* scratch, int passes) except -1 nogil:
    """An FM pass across every border, and then again around the regions that changed.

    A pass touches only its own two regions, so the borders within each slice of the labels go
    first, side by side. The slices depend on the input alone, as the result must.
    """
    cdef int64_t nodes = 0
    cdef Py_ssize_t a, turn
    for a in range(state.count):
        scratch.visit[a].stamp = scratch.stamp
        nodes += state.region[a].boundary.count
    cdef Shared step = Shared(state, scratch)
    cdef Py_ssize_t slices = FM_SLICES if NODE_COST * nodes > CELLS_PER_SLICE else 1
    for turn in range(passes):
        if turn:
            update_borders(state, scratch)
        scratch.stamp += 1
        run_slices(&state.graph.grid.team, refine_within, &step, state.count, slices)
        join_scratch(scratch)
        for a in range(slices - 1):
            refine_borders(
                &step, scratch, start_of_slice(state.count, slices, a),
                start_of_slice(state.count, slices, a + 1), False,
            )
    scratch.journal.count = 0
    return check_invariants(state, scratch, "refine")


cdef inline int refine_within(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Shared* step = <Shared*>job
    return refine_borders(step, scratch_of_slice(step.scratch, turn), first, stop, True)


cdef inline int refine_borders(
    const Shared* step, Scratch* scratch, Py_ssize_t first, Py_ssize_t stop, bint within
) except -1 nogil:
    """Those within a slice of the labels, or else those from it to later ones."""
    cdef Partition* state = step.state
    cdef Visit* visit = step.scratch.visit
    cdef int64_t stamp = step.scratch.stamp, saved
    cdef Region* region
    cdef Py_ssize_t a, at
    cdef int32_t b
    for a in range(max(first, 1), stop):
        region = &state.region[a]
        for at in range(region.borders):
            b = region.border[at].to
            if b < a or (b < stop) != within or max(visit[a].stamp, visit[b].stamp) < stamp - 1:
                continue
            if region.settled and state.region[b].settled:
                continue
            recall_candidates(state, scratch, <int32_t>a, &region.border[at])
            scratch.journal.count = saved = 0
            fm_pass(state, scratch, <int32_t>a, b, &saved)
            list_moved(state, scratch, 0)
            if saved > 0:
                visit[a].stamp = visit[b].stamp = stamp
    return 0


cdef inline int64_t tilt(const Region* a, const Region* b) noexcept nogil:
    """Positive where `a` is the fuller of the two."""
    return (a.load - a.target) - (b.load - b.target)


cdef inline Standing standing(const Region* a, const Region* b, int64_t saved) noexcept nogil:
    return Standing(excess(a) + excess(b), saved, max(tilt(a, b), tilt(b, a)))


cdef inline bint beats(Standing new, Standing old) noexcept nogil:
    if new.excess != old.excess:
        return new.excess < old.excess
    return new.saved > old.saved or new.saved == old.saved and new.tilt < old.tilt


cdef inline int offer_to_pass(
    Partition* state, Scratch* scratch, int32_t node, const int32_t* pair
) except -1 nogil:
    """Queue a node that could move_and_lock between the pair."""
    cdef int side = state.label[node] == pair[1]
    cdef int64_t gain
    if state.label[node] == pair[side] and not state.flags[node] & MARKED:
        if appraise(state, node, pair[1 - side], &gain):
            push(&scratch.heap[side], newest_first(&scratch.heap[side], gain), node)
    return 0


cdef inline int choose_side(
    Scratch* scratch, const Region* a, const Region* b
) noexcept nogil:
    """Which of the pair gives next: the one with the better move, while both are in balance."""
    cdef const Heap* heap = scratch.heap
    cdef int fuller = tilt(a, b) < 0
    if excess(a) or excess(b) or not heap[1 - fuller].count:
        return fuller
    if not heap[fuller].count:
        return 1 - fuller
    return fuller ^ (rank_of(heap[1 - fuller].item[0].key) > rank_of(heap[fuller].item[0].key))


cdef inline int fm_pass(
    Partition* state, Scratch* scratch, int32_t a, int32_t b, int64_t* saved
) except -1 nogil:
    """One pass, from the nodes in `candidates`. Adds to `saved`."""
    cdef int32_t pair[2]
    pair[0], pair[1] = a, b
    cdef const Region* first = &state.region[a]
    cdef const Region* second = &state.region[b]
    cdef Standing best = standing(first, second, 0), now
    cdef Py_ssize_t start = scratch.journal.count, keep = start, at
    # Straightening a step takes a whole row of moves that save nothing.
    cdef Py_ssize_t patience = FM_PATIENCE + scratch.candidates.count // 2, idle = 0
    cdef int64_t total = 0, gain
    cdef Entry entry
    cdef int side
    cdef int64_t deepest = FM_LOSS_PERCENT * state.graph.outline // 100
    if state.graph.grid.first_axis and not is_grid(state.graph):
        deepest *= FLAT_FM_LOSS
    deepest *= 1 if state.home == NULL else EDGE_GAIN
    clear(&scratch.heap[0])
    clear(&scratch.heap[1])
    for at in range(scratch.candidates.count):
        offer_to_pass(state, scratch, scratch.candidates.item[at], pair)
    while idle < patience and (best.excess or best.saved - total <= deepest):
        side = choose_side(scratch, first, second)
        if not scratch.heap[side].count:
            break
        entry = pop(&scratch.heap[side])
        if (
            state.flags[entry.node] & MARKED
            or not appraise(state, entry.node, pair[1 - side], &gain)
            or gain != rank_of(entry.key)
            or find_branch(state, scratch, entry.node, FM_REACH) < 0
        ):
            continue
        total += move_and_lock(state, scratch, pair, pair[1 - side])
        now = standing(first, second, total)
        idle += 1
        if beats(now, best):
            best, keep, idle = now, scratch.journal.count, 0
    for at in range(start, scratch.journal.count, 2):
        state.flags[scratch.journal.item[at]] &= ~MARKED
    undo(state, scratch, keep, False)
    saved[0] += best.saved
    return 0


cdef inline int64_t move_and_lock(
    Partition* state, Scratch* scratch, const int32_t* pair, int32_t to
) except? -1 nogil:
    """Move `branch` for the rest of the pass, and return the boundary saved."""
    cdef int64_t total = 0, gain
    cdef Neighbours around
    cdef Py_ssize_t at
    cdef int32_t node
    cdef int i
    for at in range(scratch.branch.count):
        node = scratch.branch.item[at]
        appraise(state, node, to, &gain)
        total += gain
        move(state, scratch, node, to)
        state.flags[node] |= MARKED
    for at in range(scratch.branch.count):
        around = neighbours(state.graph, scratch.branch.item[at])
        for i in range(around.count):
            offer_to_pass(state, scratch, neighbour(around, i), pair)
    count_work(scratch, 4 * scratch.branch.count)
    return total
