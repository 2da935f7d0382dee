from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport State


cdef int32_t top_node_of(const State* state, int32_t cell) noexcept nogil
cdef void pin_seeds(State* state) noexcept nogil
cdef void drop_top(State* state) noexcept nogil
cdef int weigh_regions(State* state) except -1 nogil
cdef int list_boundaries(State* state) except -1 nogil
cdef int descend(State* state) except -1 nogil
