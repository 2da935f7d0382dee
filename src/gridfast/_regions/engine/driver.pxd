from libc.stdint cimport uint64_t

from gridfast._regions.engine.state cimport State


cdef enum Origin:
    BISECTION  # of the groups in the labels
    DRAFT  # from the seeds
    LABELS  # of connected regions, which have been weighed


cdef struct Start:
    Origin origin
    uint64_t attempt
    int widest  # the top level's nodes have a side of up to 2 to this power, where that is chosen
    bint is_uneven  # the weights
    const double* cover  # for each seed, the share of its component that is to be claimed
    bint trims  # a region that stays too heavy
    double most_flow  # beyond which old labels are not worth shifting


cdef int solve(State* state, const Start* start) except -1 nogil
cdef void set_bounds(State* state) noexcept nogil
