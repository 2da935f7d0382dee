"""int64 to int32 with the range check in the same pass, which NumPy needs three for."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from gridfast._core.common cimport borrow_pair, release_pair, require


cdef bint narrow_all(const int64_t* wide, int32_t* out, Py_ssize_t count) noexcept nogil:
    # Adding 2^31 maps exactly the int32 range below 2^32. Compilers vectorise this form.
    cdef uint64_t seen = 0, half = (<uint64_t>1) << 31
    cdef Py_ssize_t i
    for i in range(count):
        seen |= <uint64_t>wide[i] + half
        out[i] = <int32_t>wide[i]
    return seen >> 32 == 0


def narrow(wide, out):
    """Copy `wide` into `out`. False if some value does not fit."""
    cdef Py_buffer source, target
    cdef bint fits
    borrow_pair(wide, &source, out, &target)
    try:
        require(source.itemsize == 8 and source.len == 2 * target.len)
        with nogil:
            fits = narrow_all(<const int64_t*>source.buf, <int32_t*>target.buf, target.len // 4)
        return fits
    finally:
        release_pair(&source, &target)
