from libc.stdint cimport int64_t

from gridfast._regions.engine.coarsening.grading cimport Grading
from gridfast._regions.engine.state cimport State


cdef int merge_blocks(State* state, const Grading* grading, int64_t limit) except -1 nogil
