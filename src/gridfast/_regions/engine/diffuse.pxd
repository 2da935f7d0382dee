from gridfast._regions.engine.regions cimport Regions


cdef int diffuse(Regions* regions) except -1 nogil
