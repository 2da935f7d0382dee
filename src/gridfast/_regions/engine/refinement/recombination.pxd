from gridfast._regions.engine.state cimport State


cdef int recombine(State* state) except -1 nogil
