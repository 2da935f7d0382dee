from libc.stdint cimport int32_t

from gridfast._regions.engine.regions cimport Border, Regions


cdef int survey(Regions* regions) except -1 nogil
cdef int recall_front(Regions* regions, int32_t index, const Border* border) except -1 nogil
cdef int find_front(Regions* regions, int32_t index, const Border* border) except -1 nogil
