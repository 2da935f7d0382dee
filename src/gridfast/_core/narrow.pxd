"""int64 to int32 with the range check in the same pass, which NumPy needs three for."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from gridfast._core.common cimport prefetch_at, spend


cdef enum:
    STREAMS = 4  # one core reads memory a quarter faster from several places than from one
    LINE = 16  # values in a cache line of the output
    AHEAD = 256  # values


cdef inline uint64_t narrow_run(const int64_t* wide, int32_t* out, Py_ssize_t count) noexcept nogil:
    """Bits 32 and up of the result flag a value that does not fit."""
    # Adding 2^31 maps exactly the int32 range below 2^32. Compilers vectorise this form.
    cdef uint64_t seen = 0, half = (<uint64_t>1) << 31
    cdef Py_ssize_t i
    for i in range(count):
        seen |= <uint64_t>wide[i] + half
        out[i] = <int32_t>wide[i]
    return seen


cdef inline int narrow_all(const int64_t* wide, int32_t* out, Py_ssize_t count) except -1 nogil:
    """Copy the values, and say whether all of them fit."""
    cdef Py_ssize_t lines = count // (STREAMS * LINE), line, stream, at, spent = 0
    cdef uint64_t seen = 0
    for line in range(lines):
        for stream in range(STREAMS):
            at = (stream * lines + line) * LINE
            prefetch_at(wide + at, 8 * AHEAD)
            prefetch_at(wide + at, 8 * AHEAD + 64)
            prefetch_at(out + at, 4 * AHEAD)
            seen |= narrow_run(wide + at, out + at, LINE)
        spend(&spent, 4 * STREAMS * LINE)  # the pages of `out` may have to be mapped
    at = lines * STREAMS * LINE
    return (seen | narrow_run(wide + at, out + at, count - at)) >> 32 == 0
