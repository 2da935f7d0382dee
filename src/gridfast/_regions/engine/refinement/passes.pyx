"""Lowers the cost within the bounds, by a search across each border of the unsettled regions.

A search touches only its own two regions, so the borders within each slice of the labels go first,
side by side. The slices depend on the input alone, as the result must.
"""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.team cimport count_slices, run_slices, start_of_slice
from gridfast._regions.engine.graph.borders cimport recall_candidates, update_borders
from gridfast._regions.engine.graph.moves cimport list_moved
from gridfast._regions.engine.refinement.shifting cimport Order, order_within_bounds, shift_border
from gridfast._regions.engine.state cimport (
    UNSETTLED, Border, Region, Scratch, State, gather_work, scratch_of_slice
)
from gridfast._regions.engine.tuning cimport NODE_COST


cdef enum:
    SLICES = 8  # borders between slices wait for one thread, so more would be slower


cdef int refine(State* state, int passes) except -1 nogil:
    """True if the last pass left something to try again."""
    cdef Py_ssize_t index, slices, turn
    cdef int64_t nodes
    for _ in range(passes):
        update_borders(state)
        nodes = 0
        for index in range(state.count):
            state.region[index].unsettled = max(state.region[index].unsettled - 1, 0)
            nodes += state.region[index].boundary.count
        # As if for 2 workers, however many there are.
        slices = SLICES if count_slices(2, 2 * NODE_COST * nodes) > 1 else 1
        run_slices(state.workers, refine_slice, state, state.count, slices)
        gather_work(state)
        for turn in range(slices - 1):
            refine_borders(
                state, state.scratch, start_of_slice(state.count, slices, turn),
                start_of_slice(state.count, slices, turn + 1), False,
            )
    for index in range(state.count):
        if state.region[index].unsettled == UNSETTLED:
            return True
    return False


cdef int refine_slice(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    return refine_borders(<State*>job, scratch_of_slice(<State*>job, turn), first, stop, True)


cdef int refine_borders(
    State* state, Scratch* scratch, Py_ssize_t first, Py_ssize_t stop, bint within
) except -1 nogil:
    """Those within a slice of the labels, or else those from it to later ones."""
    cdef const Region* region
    cdef Py_ssize_t index, at
    cdef int32_t other
    cdef Order order
    for index in range(max(first, 1), stop):
        region = &state.region[index]
        for at in range(region.borders):
            other = region.border[at].to
            if other < index or (other < stop) != within:
                continue
            if is_worth_searching(state, region, &region.border[at]):
                order, scratch.journal.count = order_within_bounds(state, <int32_t>index, other), 0
                recall_candidates(state, scratch, <int32_t>index, &region.border[at])
                shift_border(state, scratch, &order)
                list_moved(state, scratch, 0)
    return 0


cdef inline bint is_worth_searching(
    const State* state, const Region* region, const Border* border
) noexcept nogil:
    """Where moves cost migration, a straight border with one step or bump cannot be bettered."""
    cdef bint is_straight = state.level.lattice != NULL and border.length <= border.contacts + 2
    if state.cost.migration and is_straight and not state.level.geometry.is_scaled:
        return False
    return region.unsettled or state.region[border.to].unsettled
