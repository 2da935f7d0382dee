"""Why a table cannot be placed. faults.py has the same names, and the wording."""

from libc.stdint cimport int32_t


cpdef enum Reason:
    UNKNOWN_PIECE
    OWN_NEIGHBOUR
    CONTESTED_SIDE
    OPEN_LOOP
    SHARED_CELL


cdef struct Fault:
    Reason reason
    int32_t piece  # pieces are rows of the table, from 0
    int side  # where the fault is one link
    int32_t other  # the second piece in a shared cell
