"""One pass over rows of cells: what it looks for, where it is, and what it has found."""

from libc.stdint cimport int32_t, int64_t

from gridfast.io.text.faults cimport Fault, Reason
from gridfast.io.text.lines cimport Text


cdef struct Found:
    Py_ssize_t count, rows, empty_cells
    Py_ssize_t width  # the values in a row, or 0 for any number of them
    # Where the first of each kind stands, or -1.
    Py_ssize_t empty_row, rows_above_empty
    Py_ssize_t hash_row  # a line that starts with # and has a row's cells
    Py_ssize_t grouped  # a number such as 1.000, if no other shows what its mark means


cdef struct Scan:
    Text text
    const char* roles  # by column: n(umber), o(ptional number), f(loat or NaN), t(ext), e(mpty)
    Py_ssize_t columns
    bint signs
    char typecode
    void* out
    Py_ssize_t capacity, at, row_start
    Py_ssize_t grouped[2]  # as in Found, for the point and the comma
    bint decimal[2]  # whether that mark has been seen where it cannot group thousands
    Found found
    Fault fault


cdef inline bint refuse(Scan* scan, Reason reason, Py_ssize_t offset) noexcept nogil:
    scan.fault = Fault(reason, offset, scan.found.count - scan.row_start)
    return False


cdef inline void store(Scan* scan, Py_ssize_t index, int64_t value) noexcept nogil:
    if scan.typecode == c"i":
        (<int32_t*>scan.out)[index] = <int32_t>value
    else:
        (<int64_t*>scan.out)[index] = value
