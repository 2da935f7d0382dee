from gridfast._regions.engine.state cimport State


cdef int draft(State* state, int widest, const double* cover) except -1 nogil
cdef int trim(State* state) except -1 nogil
