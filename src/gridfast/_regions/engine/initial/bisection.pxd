from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport List
from gridfast._regions.engine.state cimport Scratch, State


cdef struct Component:
    int64_t weight
    double cut
    int32_t cells, root


cdef struct Bisector:
    State* state
    Scratch* scratch
    List members, order, best
    Component* component
    Py_ssize_t component_room


cdef int open_bisector(Bisector* bisector, State* state, Scratch* scratch) except -1 nogil
cdef int gather(Bisector* bisector, int32_t node) except -1 nogil
cdef int bisect(Bisector* bisector, int32_t label, int tries, bint along_axes) except -1 nogil
