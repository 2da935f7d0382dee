from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._core.containers cimport List
from gridfast._space.lattice cimport Lattice


cdef List* choose_bridges(
    const Lattice* lattice, Arena* arena, const uint8_t* mask, const int32_t* component,
    const int64_t* sizes, int32_t components,
) except NULL nogil
