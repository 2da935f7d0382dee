from gridfast._regions.engine.state cimport State


cdef int refine(State* state, int passes) except -1 nogil
