from gridfast._core.arena cimport Arena
from gridfast._regions.engine.state cimport Scratch
from gridfast._space.edges cimport Rows


cdef enum:
    GROUND = 0


cdef int solve_laplacian(
    const Rows* rows, Arena* arena, Scratch* scratch, double* current, const double* share,
    double* potential, double accuracy,
) except -1 nogil
