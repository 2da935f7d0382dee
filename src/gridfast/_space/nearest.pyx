"""For each cell, the nearest of a set of cells in a straight line: an exact feature transform.

Axes are taken one at a time, as in Felzenszwalb and Huttenlocher, "Distance transforms of sampled
functions" (2012). After each, a cell holds the nearest source that differs from it only along the
axes so far, as an index over those axes alone, or -1.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libc.string cimport memchr

from gridfast._core.arena cimport Arena, take
from gridfast._core.common cimport poll_signals
from gridfast._space.geometry cimport AXES
from gridfast._space.lattice cimport Lattice, Position, position_of


cdef struct Parabola:
    # A source's squared distance along a line: x^2 - 2 x position + lift.
    double position, lift
    int32_t source


cdef inline int64_t gap_along(
    const Lattice* lattice, int axis, int64_t a, int64_t b
) noexcept nogil:
    cdef int64_t gap = max(a - b, b - a)
    return min(gap, lattice.shape[axis] - gap) if lattice.wrap[axis] else gap


cdef int64_t squared_distance(const Lattice* lattice, int32_t a, int32_t b) noexcept nogil:
    cdef Position start = position_of(lattice, a), end = position_of(lattice, b)
    cdef int64_t total = 0, gap
    cdef int axis
    for axis in range(lattice.first_axis, AXES):
        gap = gap_along(lattice, axis, start.at[axis], end.at[axis])
        total += gap * gap
    return total


cdef int find_nearest(
    const Lattice* lattice, Arena* arena, const uint8_t* sources, const uint8_t* wanted,
    int32_t* nearest,
) except -1 nogil:
    """Fill `nearest` for the cells that are `wanted`, or for all if that is NULL."""
    cdef Py_ssize_t rows = lattice.shape[1], cols = lattice.shape[2], layer, col, line
    cdef Py_ssize_t longest = cols if lattice.first_axis else max(rows, cols)
    cdef Parabola* hull = <Parabola*>take(arena, 2 * longest + 2, sizeof(Parabola))
    sweep_first_axis(lattice, sources, nearest)
    for layer in range(0 if lattice.first_axis else lattice.shape[0]):
        for col in range(cols):
            spread_along(lattice, 1, nearest + layer * lattice.stride[0] + col, layer, hull)
        poll_signals()
    for line in range(lattice.shape[0] * rows):
        if wanted == NULL or memchr(wanted + line * cols, 1, cols) != NULL:
            spread_along(lattice, 2, nearest + line * cols, line, hull)
        if line * cols >> 21 != (line + 1) * cols >> 21:
            poll_signals()
    return 0


cdef void sweep_first_axis(
    const Lattice* lattice, const uint8_t* sources, int32_t* nearest
) noexcept nogil:
    """Forwards and then back, a whole slab at a time. A periodic axis takes two laps."""
    cdef int axis = lattice.first_axis
    cdef Py_ssize_t length = lattice.shape[axis], width = lattice.stride[axis], turn, i
    cdef Py_ssize_t turns = length * (1 + lattice.wrap[axis])
    cdef uint32_t period = <uint32_t>length if lattice.wrap[axis] else 0
    cdef int32_t at
    cdef int32_t* here
    cdef const int32_t* last
    cdef const uint8_t* source
    for i in range(width):
        nearest[i] = sources[i] - 1
    for turn in range(1, turns):
        at = <int32_t>(turn % length)
        here, last = nearest + at * width, nearest + (turn - 1) % length * width
        source = sources + at * width
        for i in range(width):
            here[i] = last[i] + ((at - last[i]) & -<int32_t>source[i])
    for turn in range(turns - 2, -1, -1):
        at = <int32_t>(turn % length)
        here, last = nearest + at * width, nearest + (turn + 1) % length * width
        for i in range(width):
            here[i] += (last[i] - here[i]) & -<int32_t>(
                steps_to(last[i], at, period) < steps_to(here[i], at, period)
            )


cdef inline uint32_t steps_to(int32_t source, int32_t at, uint32_t period) noexcept nogil:
    """All ones where there is no source. A period of 0 wraps to a gap that is never the less."""
    cdef uint32_t gap = <uint32_t>max(source - at, at - source)
    return min(gap, period - gap) | -<uint32_t>(source < 0)


cdef void spread_along(
    const Lattice* lattice, int axis, int32_t* nearest, Py_ssize_t own, Parabola* hull
) noexcept nogil:
    """The lower envelope of one line's parabolas. `own` is the line, as sources are counted."""
    cdef Py_ssize_t length = lattice.shape[axis], stride = lattice.stride[axis], count = 0, x, at
    cdef Py_ssize_t margin = length // 2 + 1 if lattice.wrap[axis] else 0
    cdef int32_t source, rows = <int32_t>lattice.shape[1]
    cdef bint has_two_axes = axis - lattice.first_axis == 2
    cdef Py_ssize_t own_layer = own // rows, own_row = own % rows
    cdef double gap, other_gap = 0, lift
    cdef const Parabola* last
    cdef const Parabola* before
    for x in range(-margin, length + margin):
        at = x + length if x < 0 else x - length if x >= length else x
        source = nearest[at * stride]
        if source < 0 or source == own and 0 < at < length - 1 and (
            nearest[(at - 1) * stride] == own == nearest[(at + 1) * stride]
        ):
            continue  # a source between two others is nearest to itself alone
        if has_two_axes:
            gap = gap_along(lattice, 0, source // rows, own_layer)
            other_gap = gap_along(lattice, 1, source % rows, own_row)
        else:
            gap = gap_along(lattice, axis - 1, source, own)
        lift = gap * gap + other_gap * other_gap + <double>x * x
        while count > 1:
            last, before = hull + count - 1, hull + count - 2
            if (lift - last.lift) * (last.position - before.position) > (
                (last.lift - before.lift) * (x - last.position)
            ):
                break
            count -= 1
        hull[count] = Parabola(x, lift, <int32_t>(source * length + at))
        count += 1
    at = 0
    for x in range(length if count else 0):
        if nearest[x * stride] == own:
            nearest[x * stride] = <int32_t>(own * length + x)
            continue
        while at + 1 < count and (
            hull[at + 1].lift - hull[at].lift < 2 * x * (hull[at + 1].position - hull[at].position)
        ):
            at += 1
        nearest[x * stride] = hull[at].source
