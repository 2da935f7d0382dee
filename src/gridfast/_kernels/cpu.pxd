cdef bint vectorised
