from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport Heap, List
from gridfast._regions.engine.graph.level cimport MOST_LOADS
from gridfast._regions.engine.state cimport Scratch, State


cdef struct Group:
    int32_t label, parts
    int64_t cells
    int64_t load[MOST_LOADS]
    int64_t heaviest[MOST_LOADS]
    double scale[MOST_LOADS]  # each load over its target
    double width  # the cut through a square or cube of as many cells
    bint component_first  # whether the component takes the first of the parts, or the last


cdef struct Component:
    double cut
    int32_t cells, root


cdef struct Bisector:
    State* state
    Scratch* scratch
    List members, order, best
    Heap dry[MOST_LOADS]  # the nodes that a sweep could flood next, by kind
    Component* component
    int64_t* weight  # the loads of each component
    Py_ssize_t component_room, weight_room


cdef int open_bisector(Bisector* bisector, State* state, Scratch* scratch) except -1 nogil
cdef int gather(Bisector* bisector, int32_t node) except -1 nogil
cdef int bisect(Bisector* bisector, int32_t label, int tries, bint along_axes) except -1 nogil
