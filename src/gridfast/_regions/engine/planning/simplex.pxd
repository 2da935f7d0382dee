from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport Arena
from gridfast._regions.engine.state cimport Scratch


cdef enum:
    HUB = 0
    SLOPES = 5  # of an arc's cost


cdef struct Arc:
    int32_t tail, head
    int64_t flow  # from tail to head, and negative the other way
    int64_t bend[SLOPES + 1]  # rising; slope s holds from bend s to bend s + 1
    int32_t slope[SLOPES]
    int32_t on  # in the tree, the slope that it is on; outside it, the bend


cdef int solve_flow(
    Arc* arcs, Py_ssize_t count, int64_t* price, Py_ssize_t nodes, Arena* arena, Scratch* scratch,
    int64_t budget,
) except -1 nogil
