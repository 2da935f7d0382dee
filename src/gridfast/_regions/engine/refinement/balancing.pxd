from gridfast._regions.engine.state cimport State


cdef int balance(State* state, int patience) except -1 nogil
