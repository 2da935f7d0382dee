from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport Scratch, State


cdef enum Manner:
    ONE_WAY  # the first region gives until `least` has crossed, but never over `most`
    SEARCHING  # both give, even at a loss, and the best state that was seen is kept
    SMOOTHING  # `aim` crosses, to the nearest node, and nodes are swapped for as long as that pays


cdef struct Order:
    # Amounts are the net mass that crosses from the first region to the second.
    Manner manner
    int32_t region[2]
    double least, most, aim
    double mass_per_cell
    Py_ssize_t reach  # of the search for a node's branch
    # What came of it:
    double moved, saved


cdef Order order_for(Manner manner, int32_t first, int32_t second) noexcept nogil
cdef Order order_within_bounds(const State* state, int32_t first, int32_t second) noexcept nogil
cdef int shift_border(State* state, Scratch* scratch, Order* order) except -1 nogil
