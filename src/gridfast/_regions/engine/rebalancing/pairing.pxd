"""Finds pairs of regions whose border is so long that it may pay to divide them afresh."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._regions.engine.space.topology cimport AXES, side_of
from gridfast._regions.engine.state cimport Border, Partition, Region
from gridfast._regions.engine.tuning cimport (
    LEAST_SAVED_PERCENT, LONG_BORDER_PERCENT, REDIVIDED_PERCENT, SHORT_BORDER_PERCENT
)


cdef inline void find_partners(
    const Partition* state, double edge_worth, int32_t* partners
) noexcept nogil:
    """By the borders as last listed. If most of the boundary is so, it is meant, as in ribbons."""
    cdef int axes = AXES - state.graph.grid.first_axis
    cdef const Region* region
    cdef const Border* border
    cdef int64_t length = 0, too_long = 0
    cdef double cells, across, saved, all_saved = 0
    cdef Py_ssize_t index, at
    for index in range(1, state.count):
        region = &state.region[index]
        for at in range(region.borders):
            border = &region.border[at]
            cells = region.cells + state.region[border.to].cells
            across = cells / side_of(cells, axes)
            length += border.length
            if 100 * border.length < LONG_BORDER_PERCENT * across:
                continue
            too_long += border.length
            saved = border.length - SHORT_BORDER_PERCENT / 100.0 * across
            if saved * edge_worth > REDIVIDED_PERCENT / 100.0 * region.load and not (
                partners[index] or partners[border.to]
            ):
                partners[index], partners[border.to] = border.to, <int32_t>index
                all_saved += 2 * saved  # `length` counts each border from both sides
    if 2 * too_long > length or 100 * all_saved < LEAST_SAVED_PERCENT * length:
        memset(partners, 0, state.count * sizeof(int32_t))


cdef inline int64_t length_between(const Partition* state, int32_t a, int32_t b) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(state.region[a].borders):
        if state.region[a].border[at].to == b:
            return state.region[a].border[at].length
    return 0
