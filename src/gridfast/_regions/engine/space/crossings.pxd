"""The shortest crossings between neighbouring components.

Two components are neighbours where the outside cells nearest to each of them meet. A pair has one
crossing, but a pair of large ones has one from each stretch of the smaller one's coast.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.common cimport OVERLAPPED_MISS, allocate, poll_signals, spend
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.space.nearest cimport find_nearest, squared_length
from gridfast._regions.engine.space.topology cimport (
    AXES, Point, Topology, cell_at, point_of, side_of
)
from gridfast._regions.engine.tuning cimport LARGE_COMPONENT, SMALL_PART, STRETCHES_PER_SIDE


cdef struct Crossing:
    uint64_t pair  # of components; 0 in an empty slot
    int64_t length  # squared
    int32_t start, end
    int32_t stretch


cdef struct Crossings:
    const Topology* grid
    const int32_t* component
    const int64_t* sizes
    int32_t components
    Crossing* slot  # a hash table, at most half full
    Py_ssize_t count
    int bits


cdef inline int find_crossings(Crossings* found, const uint8_t* mask) except -1 nogil:
    """Complete a struct that has its grid and components. The caller frees `slot`."""
    cdef Py_ssize_t cells = found.grid.cells, at, count = 0
    cdef int32_t* nearest = <int32_t*>allocate(cells * (sizeof(int32_t) + 1))
    cdef uint8_t* large = <uint8_t*>(nearest + cells)
    cdef int64_t least = least_large(found.grid)
    cdef int bits = 4
    while 1 << bits < min(found.components, 1 << 24) * 8:
        bits += 1
    for at in range(1, found.components + 1):
        count += found.sizes[at] >= least
    try:
        resize_crossings(found, bits)
        cross_between(found, mask, nearest)
        # Large components are also neighbours past any islets between them.
        if 1 < count < found.components:
            for at in range(cells):
                large[at] = found.sizes[found.component[at]] >= least
            cross_between(found, large, nearest)
    finally:
        free(nearest)
    return 0


cdef inline int cross_between(
    Crossings* found, const uint8_t* mask, int32_t* nearest
) except -1 nogil:
    cdef const Topology* grid = found.grid
    cdef Py_ssize_t line, spent = 0
    find_nearest(grid, mask, NULL, nearest)
    for line in range(grid.shape[0] * grid.shape[1]):
        cross_from_line(found, line, nearest)
        spend(&spent, grid.shape[2] * OVERLAPPED_MISS)
    return 0


cdef inline int64_t least_large(const Topology* grid) noexcept nogil:
    return max(grid.inside // LARGE_COMPONENT, <int64_t>SMALL_PART)


cdef inline double span_of(const Crossings* found, uint64_t pair) noexcept nogil:
    """The side of a square as large as the smaller of a pair, or 0 unless both are large."""
    cdef int64_t cells = min(found.sizes[pair >> 32], found.sizes[pair & 0x7FFFFFFF])
    if cells < least_large(found.grid):
        return 0
    return side_of(<double>cells, AXES - found.grid.first_axis)


cdef inline int cross_from_line(
    Crossings* found, Py_ssize_t line, const int32_t* nearest
) except -1 nogil:
    """Compare each cell with the next along every axis."""
    cdef const Topology* grid = found.grid
    cdef const int32_t* component = found.component
    cdef Py_ssize_t cols = grid.shape[2], first = line * cols, cell
    cdef Point corner = point_of(grid, <int32_t>first)
    cdef Py_ssize_t ahead[AXES]
    cdef int32_t own = component[nearest[first]], later
    cdef int axis
    for axis in range(AXES):
        ahead[axis] = grid.stride[axis]
        if axis == 2 or corner.at[axis] == grid.shape[axis] - 1:
            ahead[axis] *= (1 - grid.shape[axis]) * grid.wrap[axis]
    for cell in range(first, first + cols):
        for axis in range(grid.first_axis, AXES - 1):
            if component[nearest[cell + ahead[axis]]] != own:
                add_crossing(found, nearest[cell], nearest[cell + ahead[axis]])
        later = nearest[cell + (1 if cell + 1 < first + cols else ahead[2])]
        if component[later] != own:
            add_crossing(found, nearest[cell], later)
            own = component[later]
    return 0


cdef inline Crossing* slot_of(
    const Crossings* found, uint64_t pair, int32_t stretch
) noexcept nogil:
    cdef size_t at = (pair + (<uint64_t>stretch << 16)) * 0x9E3779B97F4A7C15ULL >> (64 - found.bits)
    while found.slot[at].pair and (
        found.slot[at].pair != pair or found.slot[at].stretch != stretch
    ):
        at = (at + 1) & ((<size_t>1 << found.bits) - 1)
    return &found.slot[at]


cdef inline int resize_crossings(Crossings* found, int bits) except -1 nogil:
    cdef Crossing* old = found.slot
    cdef Py_ssize_t slots = <Py_ssize_t>(old != NULL) << found.bits, at
    found.slot = <Crossing*>zeros(<Py_ssize_t>1 << bits, sizeof(Crossing))
    found.bits = bits
    for at in range(slots):
        if old[at].pair:
            slot_of(found, old[at].pair, old[at].stretch)[0] = old[at]
    free(old)
    return 0


cdef inline int32_t stretch_of(const Topology* grid, int32_t cell, double span) noexcept nogil:
    """The corner of the small block that holds a cell."""
    cdef int32_t side = <int32_t>(span / STRETCHES_PER_SIDE) + 1
    cdef Point point = point_of(grid, cell)
    cdef int axis
    for axis in range(AXES):
        point.at[axis] -= point.at[axis] % side
    return cell_at(grid, point)


cdef inline int add_crossing(Crossings* found, int32_t start, int32_t end) except -1 nogil:
    cdef const int32_t* component = found.component
    if component[start] > component[end]:
        start, end = end, start
    cdef uint64_t pair = <uint64_t>component[start] << 32 | component[end]
    cdef Crossing new = Crossing(pair, squared_length(found.grid, start, end), start, end, 0)
    cdef double span = span_of(found, pair)
    if span:
        if found.sizes[component[end]] < found.sizes[component[start]]:
            start = end
        new.stretch = stretch_of(found.grid, start, span)
    cdef Crossing* slot = slot_of(found, pair, new.stretch)
    if slot.pair:
        if new.length < slot.length:
            slot[0] = new
        return 0
    slot[0] = new
    found.count += 1
    if found.count & 0xFFFF == 0:
        poll_signals()
    return resize_crossings(found, found.bits + 1) if found.count >> (found.bits - 1) else 0
