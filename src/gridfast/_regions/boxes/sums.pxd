"""Boxes, and summed-area tables that give any box's weight and inside cells in a few loads.

Grids are padded to three axes. A table has a row and a column of zeros in each layer, but no layer
of zeros, which would double a flat grid's.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from gridfast._core.common cimport poll_signals


ctypedef fused cell_t:
    uint8_t
    int32_t
    int64_t
    double


ctypedef fused sum_t:
    int32_t
    int64_t


cdef enum:
    POLL_EVERY = 1 << 17  # sums


cdef struct Box:
    int32_t start[3]
    int32_t stop[3]


cdef struct Sums:
    Box grid  # shrunk, once the tables are filled
    Py_ssize_t row, layer  # strides
    int64_t* weight
    int32_t* inside  # NULL if every cell is inside
    double outside  # the load of an outside cell
    int64_t work, next_poll  # in sums taken: a clock that runs alike on every machine


cdef inline int charge(Sums* sums, int64_t work) except -1 nogil:
    sums.work += work
    if sums.work >= sums.next_poll:
        sums.next_poll = sums.work + POLL_EVERY
        poll_signals()
    return 0


cdef inline int accumulate(
    Sums* sums, const cell_t* cells, double scale, double rescale, sum_t* table
) except -1 nogil:
    """Fill a table. Real weights become whole units by two factors, since one could overflow."""
    cdef Py_ssize_t layer, col, cols = sums.grid.stop[2]
    cdef sum_t total
    cdef sum_t* above
    cdef sum_t* here
    for layer in range(sums.grid.stop[0]):
        here = table + layer * sums.layer
        memset(here, 0, sums.row * sizeof(sum_t))
        for _ in range(sums.grid.stop[1]):
            charge(sums, cols // 8 + 1)
            above, here = here, here + sums.row
            here[0] = total = 0
            for col in range(cols):
                if cell_t is double:
                    total += <sum_t>(cells[col] * scale * rescale + 0.5)
                else:
                    total += <sum_t>cells[col]
                here[col + 1] = above[col + 1] + total
            cells += cols
        if layer:
            here = table + layer * sums.layer
            for col in range(sums.layer):
                here[col] += here[col - sums.layer]
    return 0


cdef inline int64_t total_in(Sums* sums, const sum_t* table, const Box* box) noexcept nogil:
    cdef Py_ssize_t left = box.start[2], right = box.stop[2]
    cdef Py_ssize_t down = (box.stop[1] - box.start[1]) * sums.row
    cdef const sum_t* top = table + (box.stop[0] - 1) * sums.layer + box.start[1] * sums.row
    cdef int64_t total = (top[down + right] - top[down + left]) - (top[right] - top[left])
    sums.work += 1
    if box.start[0]:
        top -= (box.stop[0] - box.start[0]) * sums.layer
        total -= (top[down + right] - top[down + left]) - (top[right] - top[left])
    return total


cdef inline int32_t side(const Box* box, int axis) noexcept nogil:
    return box.stop[axis] - box.start[axis]


cdef inline int64_t volume(const Box* box) noexcept nogil:
    return <int64_t>side(box, 0) * side(box, 1) * side(box, 2)


cdef inline int64_t face(const Box* box, int axis) noexcept nogil:
    return <int64_t>side(box, axis == 0) * side(box, 2 - (axis == 2))


cdef inline int longest_axis(const Box* box) noexcept nogil:
    cdef int axis = 0 if side(box, 0) >= side(box, 1) else 1
    return axis if side(box, axis) >= side(box, 2) else 2


cdef inline Box slab(const Box* box, int axis, int32_t start, int32_t stop) noexcept nogil:
    cdef Box part = box[0]
    part.start[axis], part.stop[axis] = start, stop
    return part


cdef inline Box before(const Box* box, int axis, int32_t cut) noexcept nogil:
    return slab(box, axis, box.start[axis], cut)


cdef inline Box after(const Box* box, int axis, int32_t cut) noexcept nogil:
    return slab(box, axis, cut, box.stop[axis])


cdef inline int64_t weight_of(Sums* sums, const Box* box) noexcept nogil:
    return total_in(sums, <const int64_t*>sums.weight, box)


cdef inline int64_t inside_of(Sums* sums, const Box* box) noexcept nogil:
    return volume(box) if sums.inside == NULL else total_in(sums, <const int32_t*>sums.inside, box)


cdef inline double load_of(Sums* sums, const Box* box) noexcept nogil:
    """The weight of the inside cells, and that which the outside cells add."""
    cdef double load = <double>weight_of(sums, box)
    return load + sums.outside * (volume(box) - inside_of(sums, box)) if sums.outside else load


cdef inline int32_t empty_depth(Sums* sums, const Box* box, int axis, bint far) noexcept nogil:
    """How many slices at one end of a box hold no inside cell. Some slice must hold one."""
    cdef int32_t empty = 0, occupied = side(box, axis), depth = 1
    cdef Box end
    while depth < occupied:
        end = box[0]
        if far:
            end.start[axis] = end.stop[axis] - depth
        else:
            end.stop[axis] = end.start[axis] + depth
        if inside_of(sums, &end):
            occupied = depth
        else:
            empty = depth
        depth = empty + max(1, (occupied - empty) // 2)
    return empty


cdef inline void shrink(Sums* sums, Box* box) noexcept nogil:
    """Shrink a box to its inside cells, of which it must hold one."""
    cdef int axis
    if inside_of(sums, box) < volume(box):
        for axis in range(3):
            box.start[axis] += empty_depth(sums, box, axis, False)
            box.stop[axis] -= empty_depth(sums, box, axis, True)


cdef inline double cut_size(Sums* sums, const Box* box, int axis, int32_t at) noexcept nogil:
    """The faces between inside cells that a cut crosses, or at a ragged coast a few more."""
    cdef Box one = slab(box, axis, at - 1, at), other = slab(box, axis, at, at + 1)
    return <double>min(inside_of(sums, &one), inside_of(sums, &other))


cdef inline double heaviest_of(Sums* sums, const Box* boxes, Py_ssize_t count) except -1 nogil:
    cdef double heaviest = 0
    cdef Py_ssize_t i
    for i in range(count):
        charge(sums, 0)
        heaviest = max(heaviest, load_of(sums, boxes + i))
    return heaviest
