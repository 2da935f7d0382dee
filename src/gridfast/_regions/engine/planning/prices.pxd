from gridfast._regions.engine.state cimport State


cdef int plan_by_prices(State* state) except -1 nogil
