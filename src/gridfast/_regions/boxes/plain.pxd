"""Ways to cut that need no search: even spacing, plain bisection, and splitting the heaviest."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from gridfast._core.containers cimport Heap, pop, push
from gridfast._regions.boxes.sums cimport (
    Box, Sums, after, before, charge, cut_size, inside_of, load_of, longest_axis, shrink, side,
    slab, volume
)


cdef enum:
    SLIVER = 5  # an even division is refused if a box would be more than this times its width


cdef struct Boxes:
    Box* item
    Py_ssize_t count
    double boundary


cdef inline bint is_sliver(const Box* box, const Box* grid) noexcept nogil:
    cdef int64_t longest = side(box, longest_axis(box))
    cdef int axis
    for axis in range(3):
        if side(box, axis) < side(grid, axis) and SLIVER * <int64_t>side(box, axis) < longest:
            return True
    return False


cdef inline bint divide_evenly(const Box* grid, int64_t parts, Boxes* boxes) noexcept nogil:
    """Boxes of one shape with the least boundary, if the sides divide so."""
    cdef int64_t layers, rows, cols, i
    cdef int64_t place[3]
    cdef int axis
    cdef double boundary
    cdef Box box = grid[0], best = grid[0]
    boxes.boundary = INFINITY
    for layers in range(1, min(parts, side(grid, 0)) + 1):
        if parts % layers or side(grid, 0) % layers:
            continue
        for rows in range(1, min(parts // layers, side(grid, 1)) + 1):
            cols = parts // layers // rows
            if layers * rows * cols != parts or side(grid, 1) % rows or side(grid, 2) % cols:
                continue
            place[0], place[1], place[2], boundary = layers, rows, cols, 0
            for axis in range(3):
                box.stop[axis] = box.start[axis] + <int32_t>(side(grid, axis) // place[axis])
                boundary += (place[axis] - 1) * (volume(grid) // side(grid, axis))
            if boundary < boxes.boundary and not is_sliver(&box, grid):
                best, boxes.boundary = box, boundary
    if boxes.boundary == INFINITY:
        return False
    box, boxes.count = best, parts
    for i in range(parts):
        boxes.item[i] = box
        for axis in range(2, -1, -1):
            if box.stop[axis] < grid.stop[axis]:
                box = slab(&box, axis, box.stop[axis], box.stop[axis] + side(&best, axis))
                break
            box = slab(&box, axis, best.start[axis], best.stop[axis])
    return True


cdef inline int32_t first_reaching(
    Sums* sums, const Box* box, int axis, double load
) noexcept nogil:
    """The first cut with at least this load before it, or else the last cut."""
    cdef int32_t low = box.start[axis] + 1, high = box.stop[axis] - 1, at
    cdef Box part
    while low < high:
        at = low + (high - low) // 2
        part = before(box, axis, at)
        if load_of(sums, &part) >= load:
            high = at
        else:
            low = at + 1
    return low


cdef inline int32_t fairest_cut(
    Sums* sums, const Box* box, int axis, double first, double second
) noexcept nogil:
    """The first cut at which the heavier side, for its number of parts, is lightest."""
    cdef double total = load_of(sums, box), less, more
    cdef int32_t at = first_reaching(sums, box, axis, total * first / (first + second))
    cdef Box part = before(box, axis, at)
    more = load_of(sums, &part)
    part.stop[axis] -= 1
    less = load_of(sums, &part) if side(&part, axis) else 0
    if side(&part, axis) and (total - less) / second <= max(more / first, (total - more) / second):
        return first_reaching(sums, box, axis, less)
    return at if more / first >= (total - more) / second else first_reaching(sums, box, axis, more)


cdef inline int bisect(Sums* sums, Box box, Py_ssize_t parts, Boxes* boxes) except -1 nogil:
    """Recursive coordinate bisection. Boxes with no inside cell are left out."""
    cdef int axis = longest_axis(&box)
    cdef int32_t at
    charge(sums, 0)
    if not inside_of(sums, &box):
        return 0
    if parts == 1 or volume(&box) == 1:
        shrink(sums, &box)
        boxes.item[boxes.count] = box
        boxes.count += 1
        return 0
    at = fairest_cut(sums, &box, axis, parts // 2, parts - parts // 2)
    boxes.boundary += cut_size(sums, &box, axis, at)
    bisect(sums, before(&box, axis, at), parts // 2, boxes)
    return bisect(sums, after(&box, axis, at), parts - parts // 2, boxes)


cdef inline int offer(Sums* sums, Heap* heap, const Boxes* boxes, Py_ssize_t i) except -1 nogil:
    cdef double load = load_of(sums, boxes.item + i) + 1e-9 * volume(boxes.item + i)
    cdef int64_t key
    charge(sums, 0)
    memcpy(&key, &load, 8)  # positive doubles are in the order of their bits
    return push(heap, key, <int32_t>i) if volume(boxes.item + i) > 1 else 0


cdef inline int split_heaviest(
    Sums* sums, Heap* heap, Boxes* boxes, Py_ssize_t parts
) except -1 nogil:
    """Halve shrunk boxes until there are `parts`, which is at most the inside cells."""
    cdef Py_ssize_t i
    cdef Box box
    cdef int axis
    cdef int32_t at
    heap.count = 0
    for i in range(boxes.count if boxes.count < parts else 0):
        offer(sums, heap, boxes, i)
    while boxes.count < parts:
        i = pop(heap).node
        box = boxes.item[i]
        axis = longest_axis(&box)
        if load_of(sums, &box):
            at = fairest_cut(sums, &box, axis, 1, 1)
        else:
            at = box.start[axis] + side(&box, axis) // 2
        boxes.item[i] = before(&box, axis, at)
        boxes.item[boxes.count] = after(&box, axis, at)
        shrink(sums, boxes.item + i)
        shrink(sums, boxes.item + boxes.count)
        offer(sums, heap, boxes, i)
        offer(sums, heap, boxes, boxes.count)
        boxes.count += 1
    return 0
