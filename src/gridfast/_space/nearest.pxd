from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._space.lattice cimport Lattice


cdef int64_t squared_distance(const Lattice* lattice, int32_t a, int32_t b) noexcept nogil
cdef int find_nearest(
    const Lattice* lattice, Arena* arena, const uint8_t* sources, const uint8_t* wanted,
    int32_t* nearest,
) except -1 nogil
