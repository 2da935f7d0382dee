"""The entry points that read a user's weights and labels, before there is a space."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from gridfast._core.common cimport require
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.rebalancing.mending cimport adopt
from gridfast._regions.engine.space.weighing cimport Weighing, find_range, make_whole


def weight_range(const uint8_t[::1] values not None, const uint8_t[::1] inside not None):
    """The bits of the least and the most of the inside values, which come as bytes."""
    cdef Weighing weighing = weighing_of(values, inside)
    cdef uint64_t extremes[2]
    with nogil:
        find_range(&weighing, 0, inside.shape[0], extremes)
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
        total = make_whole(&weighing, 0, inside.shape[0])
    return total


cdef Weighing weighing_of(const uint8_t[::1] values, const uint8_t[::1] inside) except *:
    cdef Weighing weighing
    require(inside.shape[0] > 0)
    weighing.values, weighing.inside = &values[0], &inside[0]
    weighing.size = values.shape[0] // inside.shape[0]
    require(weighing.size in (1, 4, 8))
    return weighing


def adopt_labels(
    const int32_t[::1] given not None, uint8_t[::1] inside not None, bint narrows,
    int32_t[::1] labels not None,
):
    """Copy the inside labels. Return the lowest of all, the highest, and the first one unused."""
    cdef Py_ssize_t cells = given.shape[0], missing = 1
    cdef int32_t extremes[2]
    require(inside.shape[0] == labels.shape[0] == cells > 0)
    cdef uint8_t* present = <uint8_t*>zeros(cells + 2, 1)
    extremes[0] = extremes[1] = 0
    try:
        with nogil:
            adopt(&given[0], &inside[0], narrows, &labels[0], cells, present, extremes)
            while present[missing]:
                missing += 1
    finally:
        free(present)
    return extremes[0], extremes[1], missing
