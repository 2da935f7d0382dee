"""Why a kernel refused its input. faults.py has the same names, and puts them into words."""

from libc.stdint cimport int64_t


# Cython turns these into the members of faults.Reason by name.
cpdef enum Reason:
    CHANGED
    OUT_OF_RANGE
    REPEATED
    OTHER_BASE
    OTHER_SHAPE
    OWN_NEIGHBOUR
    NOT_MUTUAL
    CYCLE
    HOLE
    OVERHANG
    MISPLACED
    STRAY


cdef struct Fault:
    Reason reason
    Py_ssize_t item  # of the batch
    Py_ssize_t entry  # the flat position within that item
    int64_t value  # what stands there
    Py_ssize_t earlier_entry  # REPEATED: where the value stood first
    Py_ssize_t other_piece  # NOT_MUTUAL: the link back; MISPLACED: what other links put there
    Py_ssize_t joined  # STRAY: the pieces of the rectangle that was found
    Py_ssize_t cols  # OTHER_SHAPE: the width that was found


cdef inline bint fail(Fault* fault, Reason reason, Py_ssize_t entry, int64_t value) noexcept nogil:
    """Record a fault, and return False for the caller to pass on."""
    fault.reason, fault.entry, fault.value = reason, entry, value
    fault.earlier_entry = fault.other_piece = fault.joined = fault.cols = 0
    return False
