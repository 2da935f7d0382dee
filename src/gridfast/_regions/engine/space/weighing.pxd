"""A raster's weights as whole numbers, in two passes: their range, and then their values."""

from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t


ctypedef fused bits_t:
    uint8_t
    uint32_t
    uint64_t


ctypedef fused value_t:
    uint8_t
    uint32_t
    uint64_t
    float
    double


cdef struct Weighing:
    const void* values
    const uint8_t* inside
    Py_ssize_t size  # of a value, in bytes
    bint is_float
    double scale[2]  # two factors, since one may not fit; 0 to take integers as they are
    int64_t heaviest
    int64_t* whole


cdef inline void find_range(
    const Weighing* weighing, Py_ssize_t first, Py_ssize_t stop, uint64_t* extremes
) noexcept nogil:
    """The least and the most, as bits. Negative numbers and NaN then lie above all weights."""
    if weighing.size == 1:
        range_of(<const uint8_t*>weighing.values, weighing.inside, first, stop, extremes)
    elif weighing.size == 4:
        range_of(<const uint32_t*>weighing.values, weighing.inside, first, stop, extremes)
    else:
        range_of(<const uint64_t*>weighing.values, weighing.inside, first, stop, extremes)


cdef inline void range_of(
    const bits_t* values, const uint8_t* inside, Py_ssize_t first, Py_ssize_t stop,
    uint64_t* extremes,
) noexcept nogil:
    cdef bits_t most = 0, inverse_least = 0, counts, value, inverse
    cdef Py_ssize_t cell
    for cell in range(first, stop):
        counts = -<bits_t>inside[cell]
        value, inverse = values[cell] & counts, ~values[cell] & counts
        most, inverse_least = max(most, value), max(inverse_least, inverse)
    extremes[0], extremes[1] = <bits_t>~inverse_least, most


cdef inline int64_t make_whole(
    const Weighing* weighing, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """Returns their sum."""
    if weighing.is_float and weighing.size == 4:
        return convert(<const float*>weighing.values, weighing, first, stop)
    if weighing.is_float:
        return convert(<const double*>weighing.values, weighing, first, stop)
    if weighing.size == 1:
        return convert(<const uint8_t*>weighing.values, weighing, first, stop)
    if weighing.size == 4:
        return convert(<const uint32_t*>weighing.values, weighing, first, stop)
    return convert(<const uint64_t*>weighing.values, weighing, first, stop)


cdef inline int64_t convert(
    const value_t* values, const Weighing* weighing, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """Values are clamped, since outside cells hold anything and another thread may change them."""
    cdef const uint8_t* inside = weighing.inside
    cdef int64_t* whole = weighing.whole
    cdef uint64_t heaviest = weighing.heaviest
    cdef double scale = weighing.scale[0], rescale = weighing.scale[1], value, most = heaviest
    cdef int64_t total = 0
    cdef Py_ssize_t cell
    if not scale:
        for cell in range(first, stop):
            whole[cell] = min(<uint64_t>values[cell], heaviest) & -<uint64_t>inside[cell]
            total += whole[cell]
        return total
    for cell in range(first, stop):
        value = values[cell] * scale * rescale + 0.5
        value = value if value < most else most
        whole[cell] = <int64_t>(value if value > 0 else 0) & -<int64_t>inside[cell]
        total += whole[cell]
    return total
