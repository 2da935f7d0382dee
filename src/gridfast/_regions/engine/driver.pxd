from libc.stdint cimport int64_t

from gridfast._regions.engine.state cimport State


cdef enum Origin:
    BISECTION  # of the groups in the labels
    DRAFT  # from the seeds
    LABELS  # of connected regions, which have been weighed
    ANNEALING  # of such labels


cdef struct Start:
    Origin origin
    int widest  # the top level's nodes have a side of up to 2 to this power, where that is chosen
    bint is_uneven  # the weights
    const double* cover  # for each seed, the share of its component that is to be claimed
    bint trims  # a region that stays too heavy
    double most_flow  # beyond which old labels are not worth shifting
    # For annealing:
    double nodes  # on the top level
    int64_t work
    float heat


cdef int solve(State* state, const Start* start) except -1 nogil
cdef void set_bounds(State* state) noexcept nogil
