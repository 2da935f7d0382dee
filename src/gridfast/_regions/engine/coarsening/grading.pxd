from libc.stdint cimport int32_t, uint8_t

from gridfast._regions.engine.state cimport State
from gridfast._space.geometry cimport AXES, Point
from gridfast._space.lattice cimport Position


cdef enum:
    BLOCK_SHIFT = 2  # blocks have a side of 4, so that a cube's cells are the bits of a word
    BLOCK = 1 << BLOCK_SHIFT


cdef struct Grading:
    # Nodes have a side of 2^shift, for a shift up to:
    int widest
    uint8_t* ceiling  # or up to this in each block of a lattice, unless it is NULL
    Py_ssize_t shape[AXES]  # in blocks


cdef int separate_seeds(State* state, Grading* grading) except -1 nogil
cdef int make_way(State* state, Grading* grading, const float* traffic) except -1 nogil


cdef inline Grading grading_up_to(int widest) noexcept nogil:
    cdef Grading grading
    grading.widest, grading.ceiling, grading.shape = widest, NULL, [0, 0, 0]
    return grading


cdef inline Position position_at(Point point) noexcept nogil:
    cdef Position position
    cdef int axis
    for axis in range(AXES):
        position.at[axis] = <int32_t>min(<double>point.at[axis], 0x7FFFFFFF)
    return position


cdef inline Py_ssize_t block_at(
    const Grading* grading, Position position, int shift
) noexcept nogil:
    """The first of the blocks in the aligned cube of side 2^shift round a position."""
    cdef Py_ssize_t index = 0, along
    cdef int axis
    for axis in range(AXES):
        along = position.at[axis] >> shift << (shift - BLOCK_SHIFT)
        index = index * grading.shape[axis] + min(along, grading.shape[axis] - 1)
    return index


cdef inline int widest_at(const Grading* grading, Position position) noexcept nogil:
    if grading.ceiling == NULL:
        return grading.widest
    return grading.ceiling[block_at(grading, position, BLOCK_SHIFT)]
