from gridfast._regions.engine.state cimport State


cdef int unfold_regions(State* state) except -1 nogil
