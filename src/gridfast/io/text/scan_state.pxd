"""One pass over rows of numbers: what it looks for, where it is, and what it has found."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.common cimport Fault
from gridfast.io.text.text cimport Text


cdef struct Scan:
    Text text
    const char* roles  # by column: n(umber), o(ptional number), f(loat or NaN), t(ext), e(mpty)
    Py_ssize_t width  # 0 for rows of any length
    Py_ssize_t kept  # the columns that hold numbers
    bint signs
    char typecode
    void* out
    int32_t* lengths
    Py_ssize_t capacity, row_capacity
    Py_ssize_t at, count, rows, empty_cells
    Py_ssize_t first_gap, rows_before_gap  # the first row of empty cells
    Fault fault


cdef inline void store(Scan* scan, Py_ssize_t index, int64_t value) noexcept nogil:
    if scan.typecode == c"i":
        (<int32_t*>scan.out)[index] = <int32_t>value
    elif scan.typecode == c"q":
        (<int64_t*>scan.out)[index] = value
    else:
        (<double*>scan.out)[index] = <double>value
