"""A cell as one number, row << 32 | column, so that a step or a shift is one addition."""

from libc.stdint cimport uint32_t, uint64_t

from gridfast._core.link_table cimport WEST


ctypedef uint64_t Cell
ctypedef uint64_t Shift  # the difference of two cells, which wraps round


cdef inline Cell cell_at(uint32_t row, uint32_t col) noexcept nogil:
    return <Cell>row << 32 | col


cdef inline Cell origin() noexcept nogil:
    """Far enough from both edges for any walk over the pieces."""
    return cell_at(<uint32_t>1 << 31, <uint32_t>1 << 31)


cdef inline uint32_t row_of(Cell cell) noexcept nogil:
    return <uint32_t>(cell >> 32)


cdef inline uint32_t col_of(Cell cell) noexcept nogil:
    return <uint32_t>cell


cdef inline Shift shift_towards(int side) noexcept nogil:
    cdef Shift shift = cell_at(1, 0) if side < WEST else 1
    return shift if side & 1 else 0 - shift
