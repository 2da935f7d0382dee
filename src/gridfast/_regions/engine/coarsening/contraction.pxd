from gridfast._regions.engine.coarsening.grading cimport Grading
from gridfast._regions.engine.state cimport State


cdef int coarsen(State* state, double enough) except -1 nogil
cdef int coarsen_graded(State* state, const Grading* grading) except -1 nogil
