"""Why a scan stopped. faults.py has an enum of the same names, and the words."""

cpdef enum Reason:
    FULL
    SHORT_ROW
    EXTRA_CELL
    EMPTY_CELL
    OPEN_QUOTE
    NOT_A_NUMBER
    NOT_A_LETTER
    NAN_CELL
    NEGATIVE
    FRACTION
    TOO_LARGE
    ABRIDGED


cdef struct Fault:
    Reason reason
    Py_ssize_t offset
    Py_ssize_t values  # read so far in its row
