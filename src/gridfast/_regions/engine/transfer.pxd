from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.regions cimport Regions


cdef enum:
    FIRST_REACH = 32  # for the search for a node's branch, until progress stalls


cdef int64_t transfer(
    Regions* regions, int32_t giver, int32_t taker, int64_t wanted, int64_t most, Py_ssize_t reach
) except -1 nogil
cdef int64_t exchange(
    Regions* regions, int32_t a, int32_t b, int64_t owed, int64_t grain
) except? -1 nogil
