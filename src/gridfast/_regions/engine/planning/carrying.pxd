from libc.stdint cimport int32_t

from gridfast._regions.engine.state cimport State


cdef Py_ssize_t carry(State* state, const int32_t* turns) except -1 nogil
