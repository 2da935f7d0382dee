"""Points, and the steps between them. Only square roots are used, which round alike everywhere."""

from libc.math cimport sqrt


cdef extern from "<math.h>" nogil:
    float sqrtf(float value)
    float fabsf(float value)


cdef enum:
    AXES = 3


cdef struct Point:
    float at[AXES]


cdef struct Geometry:
    int axes  # 2 for a plane or a surface, which is thinnest along the first coordinate
    bint is_periodic, is_scaled
    bint is_sketch  # whether the points only picture a graph, whose distances are in edges
    float period[AXES]  # 0 along an axis that does not wrap
    float scale[AXES]  # the distance that a unit of each coordinate stands for


cdef inline Point offset_between(const Geometry* geometry, Point start, Point end) noexcept nogil:
    """The shortest way, which may cross a seam, in coordinates."""
    cdef int axis
    for axis in range(AXES):
        end.at[axis] -= start.at[axis]
    for axis in range(AXES if geometry.is_periodic else 0):
        if 2 * fabsf(end.at[axis]) > geometry.period[axis]:
            end.at[axis] += geometry.period[axis] if end.at[axis] < 0 else -geometry.period[axis]
    return end


cdef inline Point scaled(const Geometry* geometry, Point offset) noexcept nogil:
    cdef int axis
    for axis in range(AXES if geometry.is_scaled else 0):
        offset.at[axis] *= geometry.scale[axis]
    return offset


cdef inline Point step_between(const Geometry* geometry, Point start, Point end) noexcept nogil:
    return scaled(geometry, offset_between(geometry, start, end))


cdef inline void move_towards(
    const Geometry* geometry, Point* point, Point end, float share
) noexcept nogil:
    cdef Point offset = offset_between(geometry, point[0], end)
    cdef int axis
    for axis in range(AXES):
        point.at[axis] += offset.at[axis] * share


cdef inline float dot(Point a, Point b) noexcept nogil:
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2]


cdef inline float length_of(Point step) noexcept nogil:
    return sqrtf(dot(step, step))


cdef inline double side_of(double volume, int axes) noexcept nogil:
    """Of a line, square or cube."""
    cdef double side = volume if axes == 1 else sqrt(volume)
    for _ in range(8 if axes == 3 else 0):
        side = sqrt(sqrt(side * volume))
    return side
