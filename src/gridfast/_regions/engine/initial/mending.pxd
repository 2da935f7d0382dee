from gridfast._regions.engine.state cimport State


cdef int mend(State* state) except -1 nogil
