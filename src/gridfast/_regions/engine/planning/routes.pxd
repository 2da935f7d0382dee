from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport State


cdef struct Routing:
    double flow  # in all; infinite if there was so much that planning gave up
    double depth  # in cells, by which the borders must move for the average unit of flow


cdef Routing plan_by_routes(State* state, int32_t* turns) except * nogil
cdef double least_flow(State* state, int sign) except -1 nogil
