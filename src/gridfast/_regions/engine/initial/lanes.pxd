from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport State


cdef int lay_lanes(State* state, const float* worth, int32_t* draft) except -1 nogil
