"""The lightest guillotine cuts of a tiny grid, by dynamic programming over all its boxes."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from gridfast._regions.boxes.plain cimport Boxes
from gridfast._regions.boxes.sums cimport (
    Box, Sums, after, before, cut_size, inside_of, load_of, shrink, side
)


cdef struct Plan:
    double heaviest, boundary
    int32_t axis, at
    int32_t parts  # before the cut; 0 until the plan is made


cdef inline Py_ssize_t place_of(const Sums* sums, const Box* box) noexcept nogil:
    """A number for each box, below the square of the grid's cells."""
    cdef Py_ssize_t place = 0, length
    cdef int axis
    for axis in range(3):
        length = side(&sums.grid, axis)
        place = (place * length + box.start[axis] - sums.grid.start[axis]) * length
        place += side(box, axis) - 1
    return place


cdef inline Plan* plan_for(
    Sums* sums, Plan* plans, Py_ssize_t boxes, Box box, int32_t parts
) noexcept nogil:
    """`plans` starts as zeros, with room for `boxes` for each number of parts."""
    cdef Plan* plan
    cdef Plan* one
    cdef Plan* other
    cdef Plan offer
    cdef Box first, second
    cdef int32_t axis, at, share, fewest, most
    shrink(sums, &box)
    plan = plans + (parts - 1) * boxes + place_of(sums, &box)
    if plan.parts:
        return plan
    plan[0] = Plan(load_of(sums, &box) if parts == 1 else INFINITY, 0, 0, 0, 1)
    for axis in range(3):
        for at in range(box.start[axis] + 1, box.start[axis] + side(&box, axis)):
            first, second = before(&box, axis, at), after(&box, axis, at)
            fewest = <int32_t>max(1, parts - inside_of(sums, &second))
            most = <int32_t>min(parts - 1, inside_of(sums, &first))
            for share in range(fewest, most + 1):
                one = plan_for(sums, plans, boxes, first, share)
                if one.heaviest > plan.heaviest:
                    continue
                other = plan_for(sums, plans, boxes, second, parts - share)
                offer = Plan(max(one.heaviest, other.heaviest), 0, axis, at, share)
                offer.boundary = cut_size(sums, &box, axis, at) + one.boundary + other.boundary
                if offer.heaviest < plan.heaviest or (
                    offer.heaviest == plan.heaviest and offer.boundary < plan.boundary
                ):
                    plan[0] = offer
    return plan


cdef inline void follow_plans(
    Sums* sums, Plan* plans, Py_ssize_t boxes, Box box, int32_t parts, Boxes* found
) noexcept nogil:
    cdef Plan* plan = plan_for(sums, plans, boxes, box, parts)
    shrink(sums, &box)
    if parts == 1:
        found.item[found.count] = box
        found.count += 1
    else:
        follow_plans(sums, plans, boxes, before(&box, plan.axis, plan.at), plan.parts, found)
        follow_plans(sums, plans, boxes, after(&box, plan.axis, plan.at), parts - plan.parts, found)
