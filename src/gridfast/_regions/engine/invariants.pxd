from gridfast._regions.engine.state cimport State


cdef int check_invariants(State* state, const char* step) except -1 nogil
