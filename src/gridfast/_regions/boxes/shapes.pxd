"""How much boundary a box needs for a number of parts, were its weight spread evenly."""

from libc.math cimport sqrt

from gridfast._regions.boxes.sums cimport Box, face, side, volume


cdef inline double in_rows(double narrow, double wide, double parts) noexcept nogil:
    """The boundary in a rectangle with the best whole number of rows."""
    cdef double rows = max(1, <int>sqrt(parts * narrow / wide))
    cdef double length = (rows - 1) * wide + (parts / rows - 1) * narrow
    if rows + 1 > min(narrow, parts):
        return length
    return min(length, rows * wide + (parts / (rows + 1) - 1) * narrow)


cdef inline double least_boundary(const Box* box, double parts, double inside) noexcept nogil:
    """The boundary of near-cubes in the best whole number of layers, less for outside cells."""
    cdef double a = side(box, 0), b = side(box, 1), c = side(box, 2), layers = 1, area
    if parts == 1:
        return 0
    a, b = min(a, b), max(a, b)
    b, c = min(b, c), max(b, c)
    a, b = min(a, b), max(a, b)
    # No cube root: libraries round it differently, and results must not depend on them.
    while (layers + 1) * (layers + 1) * (layers + 1) * b * c <= parts * a * a:
        layers += 1
    area = (layers - 1) * b * c + a * in_rows(b, c, parts / layers)
    if layers + 1 <= min(a, parts):
        area = min(area, layers * b * c + a * in_rows(b, c, parts / (layers + 1)))
    return area if inside == volume(box) else area * sqrt(inside / volume(box))


cdef inline double half_surface(const Box* box, const Box* grid) noexcept nogil:
    """One face for each axis along which the grid can be cut."""
    cdef double area = 0
    cdef int axis
    for axis in range(3):
        if side(grid, axis) > 1:
            area += face(box, axis)
    return area


cdef inline bint forces_slivers(
    const Box* box, const Box* shrunk, double parts, double most, const Box* grid
) noexcept nogil:
    """Whether some part must be over `most` times as long as it is thick.

    Thinness that comes from the grid's own shape, or from shrinking, is not held against a box.
    """
    cdef double length, one, other
    cdef int axis
    for axis in range(3):
        if side(box, axis) < side(grid, axis):
            length = most * side(box, axis)
            one, other = side(shrunk, axis == 0), side(shrunk, 2 - (axis == 2))
            if max(one, length) * max(other, length) > parts * length * length:
                return True
    return False
