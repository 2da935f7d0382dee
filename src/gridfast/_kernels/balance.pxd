from libc.stdint cimport int32_t, int64_t

from gridfast._kernels.containers cimport Heap
from gridfast._kernels.regions cimport Regions


cdef enum:
    FIRST_REACH = 32  # for the search for a node's branch, until progress stalls


cdef int offer_front(Regions* regions, int32_t a, int32_t b, bint both) except -1 nogil
cdef int offer_around(
    Regions* regions, int32_t node, int32_t giver, int32_t taker, Heap* heap
) except -1 nogil
cdef int64_t transfer(
    Regions* regions, int32_t giver, int32_t taker, int64_t wanted, int64_t most, Py_ssize_t reach
) except -1 nogil
cdef int64_t total_excess(const Regions* regions) noexcept nogil
cdef int balance(Regions* regions, int patience, int64_t budget) except -1 nogil
