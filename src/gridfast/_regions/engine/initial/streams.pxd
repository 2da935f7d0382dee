from gridfast._regions.engine.state cimport State


cdef int follow_streams(State* state, float* traffic, float* worth) except -1 nogil
