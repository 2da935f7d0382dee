"""Puts disjoint boxes in order along a Hilbert curve, so that consecutive ones lie together.

A set of boxes is halved at the mean of its centres along each of its long axes. The curve visits
those two, four or eight sectors in the order of a Gray code, and leaves each beside the corner at
which it enters the next. A corner is a bit for each axis, set for the far end.
"""

from libc.stdint cimport INT64_MAX, int64_t

from gridfast._core.common cimport spend
from gridfast._regions.boxes.sums cimport Box


cdef enum:
    BOX_COST = 8  # nanoseconds, to survey a box and to move it to its sector


cdef struct Spread:  # of the centres, along each axis
    int64_t mean[3]
    int64_t extent[3]
    int longest


cdef inline int64_t centre(const Box* box, int axis) noexcept nogil:
    """In half cells. No two disjoint boxes share all three, so halving always makes progress."""
    return <int64_t>box.start[axis] + box.stop[axis]


cdef inline Spread spread_of(const Box* boxes, Py_ssize_t count) noexcept nogil:
    cdef Spread spread
    cdef int64_t low, high, total, at
    cdef Py_ssize_t i
    cdef int axis
    spread.longest = 0
    for axis in range(3):
        low, high, total = INT64_MAX, 0, 0
        for i in range(count):
            at = centre(boxes + i, axis)
            low, high, total = min(low, at), max(high, at), total + at
        spread.mean[axis], spread.extent[axis] = total // count, high - low
        if high - low > spread.extent[spread.longest]:
            spread.longest = axis
    return spread


cdef inline int axes_to_halve(const Spread* spread, int heading, int* axes) noexcept nogil:
    """List those that halving brings nearer to a cube's, and last the heading. Return how many."""
    cdef int count = 0, turn, axis
    for turn in range(1, 4):
        axis = (heading + turn) % 3
        # 7 / 5 stands for the square root of 2.
        if axis == heading or 7 * spread.extent[axis] > 5 * spread.extent[spread.longest]:
            axes[count] = axis
            count += 1
    return count


cdef inline Py_ssize_t halve(
    Box* boxes, Py_ssize_t count, int axis, int64_t middle, bint far_first
) noexcept nogil:
    """Move the boxes on one side of the middle to the front, and return how many they are."""
    cdef Py_ssize_t i, front = 0
    cdef Box box
    for i in range(count):
        box = boxes[i]
        if (centre(&box, axis) > middle) == far_first:
            boxes[i] = boxes[front]
            boxes[front] = box
            front += 1
    return front


cdef inline int gray(int number) noexcept nogil:
    return number ^ number >> 1


cdef inline int sector_entry(int sector, const int* axes, int halved, int entry) noexcept nogil:
    """The corner at which the curve enters a sector, given that at which it enters them all."""
    cdef int flips = gray((sector - 1) & ~1) if sector else 0, bit
    for bit in range(halved):
        entry ^= (flips >> bit & 1) << axes[bit]
    return entry


cdef inline int sector_heading(int sector, const int* axes, int halved) noexcept nogil:
    """The axis along which the curve's way out of a sector lies from its way in."""
    cdef int odd = (sector - 1) | 1 if sector else 0, bit = 0
    while odd >> bit & 1:
        bit += 1
    return axes[bit % halved]


cdef inline int follow_curve(
    Box* boxes, Py_ssize_t count, int entry, int heading, Py_ssize_t* spent
) except -1 nogil:
    """Order boxes from the corner `entry` to the next corner along the axis `heading`."""
    cdef Spread spread = spread_of(boxes, count)
    cdef int axes[3]
    cdef Py_ssize_t ends[9]  # sector s has the boxes from ends[s] to ends[s + 1]
    cdef int halved = axes_to_halve(&spread, heading, axes), bit, pair, sector, step, axis
    spend(spent, BOX_COST * count)
    ends[0], ends[1 << halved] = 0, count
    for bit in range(halved - 1, -1, -1):
        axis, step = axes[bit], 1 << bit
        for pair in range(1 << (halved - 1 - bit)):
            sector = 2 * step * pair
            ends[sector + step] = ends[sector] + halve(
                boxes + ends[sector], ends[sector + 2 * step] - ends[sector], axis,
                spread.mean[axis], (entry >> axis ^ pair) & 1,
            )
    for sector in range(1 << halved):
        if ends[sector + 1] - ends[sector] > 1:
            follow_curve(
                boxes + ends[sector], ends[sector + 1] - ends[sector],
                sector_entry(sector, axes, halved, entry), sector_heading(sector, axes, halved),
                spent,
            )
    return 0
