"""A table of links, and safe steps along them."""

from libc.stdint cimport int32_t, uint32_t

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
