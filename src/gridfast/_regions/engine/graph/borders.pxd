from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport Border, Scratch, State


cdef int update_borders(State* state) except -1 nogil
cdef int update_region(State* state, Scratch* scratch, int32_t index) except -1 nogil
cdef void pair_borders(State* state) noexcept nogil
cdef double boundary_length(const State* state) noexcept nogil
cdef int recall_candidates(
    State* state, Scratch* scratch, int32_t index, const Border* border
) except -1 nogil
cdef int find_candidates(
    State* state, Scratch* scratch, int32_t index, const Border* border
) except -1 nogil
