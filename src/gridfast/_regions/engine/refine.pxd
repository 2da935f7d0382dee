from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.regions cimport Regions


cdef int refine(Regions* regions, int passes) except -1 nogil
cdef int trade(Regions* regions, int32_t a, int32_t b, int64_t* saved) except -1 nogil
