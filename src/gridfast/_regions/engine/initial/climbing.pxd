from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport State


cdef int climb_to_round(State* state, int widest) except -1 nogil
cdef int climb_to_march(State* state) except -1 nogil
cdef double climb_to_suit_flow(State* state, int32_t* turns, double most_flow) except -1 nogil
