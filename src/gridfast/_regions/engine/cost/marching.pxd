from gridfast._regions.engine.state cimport Bearing, State


cdef int march_regions(State* state, const Bearing* seeds) except -1 nogil
