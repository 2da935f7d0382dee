"""A table of links, and safe steps along them."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from gridfast._core.common cimport read_once


cdef enum:
    NORTH = 0
    SOUTH = 1
    WEST = 2
    EAST = 3
    NONE = -1


cdef struct Table:
    const int32_t* links
    Py_ssize_t pieces
    int32_t base


cdef inline bint is_piece(const Table* table, int32_t piece) noexcept nogil:
    return <uint32_t>piece - <uint32_t>table.base < <size_t>table.pieces


cdef inline int32_t link(const Table* table, int32_t piece, int side) noexcept nogil:
    """A piece's link as written. What is not a piece has no neighbours."""
    if not is_piece(table, piece):
        return NONE
    return read_once(table.links + 4 * <Py_ssize_t>(piece - table.base) + side)


cdef inline uint64_t origin() noexcept nogil:
    """A cell as row << 32 | column, far enough from both edges for any walk over the pieces."""
    return (<uint64_t>1) << 63 | (<uint64_t>1) << 31


cdef inline uint64_t step_towards(int side) noexcept nogil:
    cdef uint64_t step = (<uint64_t>1) << 32 if side < WEST else 1
    return step if side & 1 else 0 - step
