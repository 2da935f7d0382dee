from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.state cimport Scratch
from gridfast._space.edges cimport Rows


cdef enum:
    UNPEELED = 0x7FFFFFFF


cdef struct Vertex:
    int64_t weight
    int64_t below  # the weight of its subtree
    int32_t node, size  # in the whole graph; and the vertices of its subtree
    int32_t parent, seen
    int32_t depth, best_depth  # when it was peeled off
    bint taken


cdef struct Share:
    int64_t low, high
    int32_t region, depth


cdef struct Step:
    # What is left before a part is peeled off.
    int64_t load
    int32_t vertices
    double strain  # of the parts so far
    int32_t best_region  # which takes this part in the best answer


cdef struct Peeler:
    Rows rows
    Vertex* vertex
    Share* share  # by ascending bounds
    Step* step
    int32_t* left  # vertices
    int32_t* open  # shares
    int32_t* order
    int32_t* stack
    Py_ssize_t vertices, shares, lefts, opens
    int32_t trees


cdef int peel_all(Peeler* peeler, Scratch* scratch, double strain, int64_t deadline) except -1 nogil
