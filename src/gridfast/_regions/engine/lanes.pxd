from gridfast._regions.engine.regions cimport Regions


cdef int lay_lanes(Regions* regions, Py_ssize_t clearance) except -1 nogil
