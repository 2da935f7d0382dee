from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport List
from gridfast._regions.engine.regions cimport Regions


cdef struct Piece:
    int64_t weight, cut
    int32_t cells, root


cdef struct Splitter:
    Regions* regions
    # Running sums: entry p is for parts 1 to p.
    const double* targets
    const double* slacks
    int32_t* place  # each node's position in `order`
    List members, order, best
    Piece* piece
    Py_ssize_t piece_room


cdef Py_ssize_t gather(Splitter* splitter, int32_t group) except -1 nogil
cdef int bisect(Splitter* splitter, int32_t group, int tries, int first_try) except -1 nogil
cdef void close_splitter(Splitter* splitter) noexcept nogil


cdef inline double span(const double* sums, Py_ssize_t first, Py_ssize_t parts) noexcept nogil:
    return sums[first + parts - 1] - sums[first - 1]
