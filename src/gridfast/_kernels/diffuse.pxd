from gridfast._kernels.regions cimport Regions


cdef int diffuse(Regions* regions) except -1 nogil
