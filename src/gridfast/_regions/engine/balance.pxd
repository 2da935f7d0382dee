from libc.stdint cimport int64_t

from gridfast._regions.engine.regions cimport Regions


cdef int64_t total_excess(const Regions* regions) noexcept nogil
cdef int balance(Regions* regions, int patience, int64_t budget) except -1 nogil
