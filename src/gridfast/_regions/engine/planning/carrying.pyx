"""Carries a plan across the borders.

Where distance counts, what could not cross one border is tried at the region's next, as in
dithering. Otherwise a flow of less than a node for each border would never move.
"""

from libc.stdint cimport int32_t, uint8_t

from gridfast._core.arena cimport rewind, take
from gridfast._regions.engine.bounds cimport trickle_of
from gridfast._regions.engine.graph.borders cimport recall_candidates
from gridfast._regions.engine.graph.moves cimport list_moved
from gridfast._regions.engine.refinement.shifting cimport (
    ONE_WAY, SMOOTHING, Order, order_for, shift_border
)
from gridfast._regions.engine.state cimport FREE, Border, Region, State


cdef Py_ssize_t carry(State* state, const int32_t* turns) except -1 nogil:
    """Regions take their turns in that order, or by number if it is NULL. Returns the moves."""
    cdef Py_ssize_t held = state.arena.count, turn, at, moves = 0
    cdef double* arrears = <double*>take(&state.arena, state.count, sizeof(double))
    cdef uint8_t* is_done = <uint8_t*>take(&state.arena, state.count, 1)
    cdef const Border* border
    cdef bint dithers = state.cost.distance != 0 and not state.top
    cdef bint smooths_all = state.cost.distance != 0 and state.cost.migration == 0
    cdef double carried, left
    cdef int32_t index
    for turn in range(1, state.count):
        index = <int32_t>turn if turns == NULL else turns[turn]
        is_done[index] = True
        for at in range(state.region[index].borders):
            border = &state.region[index].border[at]
            if is_done[border.to] or not (border.flow or smooths_all):
                continue
            carried = min(max(arrears[index], -border.layer), border.layer)
            carried *= dithers and border.flow != 0
            left = border.flow - carry_across(state, index, border, border.flow + carried)
            moves += state.scratch.journal.count
            arrears[index] += left
            arrears[border.to] -= left
    rewind(&state.arena, held)
    return moves


cdef double carry_across(
    State* state, int32_t index, const Border* border, double flow
) except? -1 nogil:
    """Returns the mass that did cross."""
    cdef const Region* region = &state.region[index]
    cdef Order order = order_for(SMOOTHING if state.cost.distance else ONE_WAY, index, border.to)
    state.scratch.journal.count = 0
    # A plan holds only while the borders are roughly where they were.
    flow = min(flow, region.load.amount / 2.0)
    if border.to != FREE:
        flow = max(flow, -state.region[border.to].load.amount / 2.0)
    order.least = order.most = order.aim = flow
    if order.manner == SMOOTHING:
        order.mass_per_cell = trickle_of(region)
    else:
        order.least -= region.grain / 2.0
        order.most += max(region.load.high - region.load.low, 2 * region.grain)
        if order.least <= 0:
            return 0
    recall_candidates(state, state.scratch, index, border)
    shift_border(state, state.scratch, &order)
    list_moved(state, state.scratch, 0)
    return order.moved
