"""Strips, each packed greedily with boxes up to a cap.

Where outside cells weigh, the load of a region is not known until it is cut, which misleads a
search from the top down. Counts of full boxes do add up.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t

from gridfast._regions.boxes.plain cimport Boxes
from gridfast._regions.boxes.sums cimport (
    Box, Sums, after, before, empty_depth, inside_of, load_of, shrink, side, slab, charge,
    weight_of
)


cdef enum:
    NO_FIT = 0x7FFFFFFF  # as a count of boxes
    THINNEST = 62  # strips, in percent of the thickness that makes square boxes
    THICKEST = 170


cdef struct Packing:
    Sums* sums
    int across, along, deep  # strips are stacked across, packed along, and split evenly in depth
    int32_t layers
    double cap, sliver
    int64_t most  # boxes, beyond which nothing is worth counting
    Boxes* boxes  # NULL to count only


cdef inline int32_t longest_fit(
    Packing* packing, const Box* rest, int64_t fits, int64_t most, int64_t guess, bint shrunk
) noexcept nogil:
    """The greatest length from `fits` to `most` at which the start of `rest` is within the cap."""
    cdef int64_t step = 1
    cdef Box box
    while fits < most:
        guess = max(fits + 1, min(guess, most))
        box = before(rest, packing.along, rest.start[packing.along] + <int32_t>guess)
        if shrunk:
            shrink(packing.sums, &box)
        if load_of(packing.sums, &box) <= packing.cap:
            fits = guess
            guess += min(step, (most - fits + 1) // 2)
        else:
            most = guess - 1
            guess -= min(step, (most - fits + 2) // 2)
        step = min(4 * step, most)
    return <int32_t>fits


cdef inline int64_t pack_line(Packing* packing, Box rest) except -1 nogil:
    """Cover one layer of a strip with the fewest boxes, and count them."""
    cdef Sums* sums = packing.sums
    cdef int along = packing.along
    cdef int32_t thickness = side(&rest, packing.across), length = thickness, most
    cdef int64_t count = 0
    cdef Box box
    while side(&rest, along) and inside_of(sums, &rest):
        charge(sums, 0)
        rest.start[along] += empty_depth(sums, &rest, along, False)
        most = <int32_t>min(<double>side(&rest, along), packing.sliver * thickness)
        length = longest_fit(packing, &rest, 0, most, length, False)
        box = before(&rest, along, rest.start[along] + max(length, 1))
        shrink(sums, &box)
        if side(&box, packing.across) < thickness or (
            side(&box, packing.deep) < side(&rest, packing.deep)
        ):
            length = longest_fit(packing, &rest, length, most, length + 1, True)
            box = before(&rest, along, rest.start[along] + max(length, 1))
            shrink(sums, &box)
        if count == packing.most or length == 0:
            return NO_FIT
        if length < most and packing.sliver * length < side(&box, packing.across):
            return NO_FIT
        if packing.boxes != NULL:
            packing.boxes.item[packing.boxes.count] = box
            packing.boxes.count += 1
        rest.start[along] += length
        count += 1
    return count


cdef inline int64_t pack_strip(Packing* packing, int32_t start, int32_t stop) except -1 nogil:
    cdef Box strip = slab(&packing.sums.grid, packing.across, start, stop)
    cdef int64_t layer, count = 0, first = strip.start[packing.deep]
    cdef int64_t depth = side(&strip, packing.deep)
    for layer in range(packing.layers):
        strip.start[packing.deep] = <int32_t>(first + depth * layer // packing.layers)
        strip.stop[packing.deep] = <int32_t>(first + depth * (layer + 1) // packing.layers)
        count += pack_line(packing, strip)
    return min(count, NO_FIT)


cdef inline double square_side(Packing* packing, int32_t start, double guess) noexcept nogil:
    """The thickness at which the full boxes of a strip are square."""
    cdef Sums* sums = packing.sums
    cdef Box strip = after(&sums.grid, packing.across, start)
    cdef double depth = <double>side(&strip, packing.deep) / packing.layers, density
    guess = max(1.0, min(guess, <double>side(&strip, packing.across)))
    strip.stop[packing.across] = start + <int32_t>guess
    density = (weight_of(sums, &strip) + 1.0) / max(1, inside_of(sums, &strip))
    return max(1.0, sqrt(packing.cap / (density * depth)))


cdef inline int choose_strips(
    Packing* packing, double boxes_per_weight, int beam, int32_t* fewest, int32_t* previous
) except -1 nogil:
    """A beam search for the strips that need the fewest boxes. Tables have a row for each cut.

    Of the cuts within a `beam`th of a box's side, only that with the fewest boxes for the weight
    behind it goes on, to strips of about 4 x `beam` thicknesses.
    """
    cdef Sums* sums = packing.sums
    cdef int across = packing.across
    cdef int32_t at = sums.grid.start[across], end = sums.grid.stop[across], start, cut, stop
    cdef int64_t count
    cdef double square = 1, waste, least, thickness
    cdef Box part
    for cut in range(at, end):
        fewest[cut + 1] = NO_FIT
    fewest[at] = 0
    while at < end:
        stop, start, least = <int32_t>min(<double>end, at + 1 + square / beam), -1, INFINITY
        for cut in range(at, stop):
            if fewest[cut] < NO_FIT:
                part = before(&sums.grid, across, cut)
                waste = fewest[cut]
                waste -= boxes_per_weight * weight_of(sums, &part) if side(&part, across) else 0
                if waste < least:
                    start, least = cut, waste
        at = stop
        if start < 0:
            continue
        part = after(&sums.grid, across, start)
        cut = start + empty_depth(sums, &part, across, False)
        if cut > start and fewest[start] <= fewest[cut]:  # an empty strip costs nothing
            fewest[cut], previous[cut], start = fewest[start], start, cut
        square = square_side(packing, start, square_side(packing, start, square))
        thickness = THINNEST * square / 100
        while thickness < THICKEST * square / 100 and cut < end:
            cut = <int32_t>min(<double>end, start + max(1.0, thickness))
            count = fewest[start] + pack_strip(packing, start, cut)
            if count < fewest[cut] and count <= packing.most:
                fewest[cut], previous[cut] = <int32_t>count, start
            thickness += max(1.0, square / (4 * beam))
        # The next group must not pass over the thinnest of these strips.
        at = <int32_t>max(start + 1.0, min(<double>at, start + THINNEST * square / 100))
    return 0


cdef inline int64_t pack_strips(
    Packing* packing, const int32_t* cuts, Py_ssize_t strips
) except -1 nogil:
    """Count the boxes of all strips, but stop once there are too many."""
    cdef int64_t count = 0
    cdef Py_ssize_t strip
    for strip in range(strips):
        if count <= packing.most:
            count += pack_strip(packing, cuts[strip], cuts[strip + 1])
    return count
