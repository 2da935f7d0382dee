"""A raster's weights as whole numbers, in two passes: their range, and then their values."""

from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t

from gridfast._core.common cimport require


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
    Py_ssize_t cells
    Py_ssize_t size  # of a value, in bytes
    bint is_float
    double scale[2]  # two factors, since one may not fit; 0 to take integers as they are
    int64_t heaviest
    int64_t* whole


def weight_range(const uint8_t[::1] values not None, const uint8_t[::1] inside not None):
    """The bits of the least and the most of the inside values, which come as bytes."""
    cdef Weighing weighing = weighing_of(values, inside)
    cdef uint64_t extremes[2]
    with nogil:
        find_range(&weighing, extremes)
    return extremes[0], extremes[1]


def whole_weights(
    const uint8_t[::1] values not None, const uint8_t[::1] inside not None, bint is_float,
    double scale, double rescale, int64_t heaviest, int64_t[::1] whole not None,
):
    """Fill `whole`, with 0 in outside cells, and return the sum."""
    cdef Weighing weighing = weighing_of(values, inside)
    cdef int64_t total
    require(whole.shape[0] == inside.shape[0] and (scale != 0 or not is_float))
    weighing.is_float, weighing.scale[0], weighing.scale[1] = is_float, scale, rescale
    weighing.heaviest, weighing.whole = heaviest, &whole[0]
    with nogil:
        total = make_whole(&weighing)
    return total


cdef Weighing weighing_of(const uint8_t[::1] values, const uint8_t[::1] inside) except *:
    cdef Weighing weighing
    require(inside.shape[0] > 0)
    weighing.values, weighing.inside, weighing.cells = &values[0], &inside[0], inside.shape[0]
    weighing.size = values.shape[0] // inside.shape[0]
    require(weighing.size in (1, 4, 8))
    return weighing


cdef void find_range(const Weighing* weighing, uint64_t* extremes) noexcept nogil:
    """The least and the most, as bits. Negative numbers and NaN then lie above all weights."""
    if weighing.size == 1:
        range_of(<const uint8_t*>weighing.values, weighing.inside, weighing.cells, extremes)
    elif weighing.size == 4:
        range_of(<const uint32_t*>weighing.values, weighing.inside, weighing.cells, extremes)
    else:
        range_of(<const uint64_t*>weighing.values, weighing.inside, weighing.cells, extremes)


cdef void range_of(
    const bits_t* values, const uint8_t* inside, Py_ssize_t cells, uint64_t* extremes
) noexcept nogil:
    cdef bits_t most = 0, inverse_least = 0, counts, value, inverse
    cdef Py_ssize_t cell
    for cell in range(cells):
        counts = -<bits_t>inside[cell]
        value, inverse = values[cell] & counts, ~values[cell] & counts
        most, inverse_least = max(most, value), max(inverse_least, inverse)
    extremes[0], extremes[1] = <bits_t>~inverse_least, most


cdef int64_t make_whole(const Weighing* weighing) noexcept nogil:
    """Returns their sum."""
    if weighing.is_float and weighing.size == 4:
        return convert(<const float*>weighing.values, weighing)
    if weighing.is_float:
        return convert(<const double*>weighing.values, weighing)
    if weighing.size == 1:
        return convert(<const uint8_t*>weighing.values, weighing)
    if weighing.size == 4:
        return convert(<const uint32_t*>weighing.values, weighing)
    return convert(<const uint64_t*>weighing.values, weighing)


cdef int64_t convert(const value_t* values, const Weighing* weighing) noexcept nogil:
    """Values are clamped, since outside cells hold anything and another thread may change them."""
    cdef const uint8_t* inside = weighing.inside
    cdef int64_t* whole = weighing.whole
    cdef uint64_t heaviest = weighing.heaviest
    cdef double scale = weighing.scale[0], rescale = weighing.scale[1], value, most = heaviest
    cdef int64_t total = 0
    cdef Py_ssize_t cells = weighing.cells, cell
    if not scale:
        for cell in range(cells):
            whole[cell] = min(<uint64_t>values[cell], heaviest) & -<uint64_t>inside[cell]
            total += whole[cell]
        return total
    for cell in range(cells):
        value = values[cell] * scale * rescale + 0.5
        value = value if value < most else most
        whole[cell] = <int64_t>(value if value > 0 else 0) & -<int64_t>inside[cell]
        total += whole[cell]
    return total
