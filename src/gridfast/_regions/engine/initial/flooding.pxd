from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.state cimport State


cdef int flood(State* state, const int32_t* draft, bint is_capped) except -1 nogil
cdef int cut_back(State* state, int32_t index, int64_t most) except -1 nogil
