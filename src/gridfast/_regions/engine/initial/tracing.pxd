from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport State
from gridfast._space.edges cimport Rows


cdef struct Stream:
    int32_t region
    float current


cdef struct Outlet:
    # An edge of a terminal, placed across the flow there.
    float across
    float down, right  # its direction
    Py_ssize_t edge


cdef struct Flow:
    # Each claimed node is a terminal, and each of its edges has a conductance.
    State* state
    Rows rows
    int32_t* terminal  # of each node
    int32_t* node  # of each terminal
    double* potential
    double* drained  # by each terminal
    double* fed  # into each region's pin
    # While tracing:
    Stream* stream
    Py_ssize_t* first_stream  # of each terminal; they end with an empty one
    float* slice_start  # of each edge, as a current; negative for a share of every stream
    float* outflow  # of each terminal, through its edges with slices
    Outlet* outlet
    Py_ssize_t streams, stream_room, outlet_room


cdef int trace_streams(Flow* flow, float* traffic) except -1 nogil
