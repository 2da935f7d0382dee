"""How a group's parts would best lie in rows, columns and layers."""

from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.dividing.profiles cimport Profile
from gridfast._regions.engine.space.topology cimport AXES, Topology, side_of
from gridfast._regions.engine.tuning cimport LATTICE_PERCENT


cdef inline void count_tiles(
    const Profile* profile, int first_axis, int32_t parts, double* tiles
) noexcept nogil:
    """How many parts would lie along each axis if they were cubes. Along a thin axis, one."""
    cdef double volume, side = 0
    cdef int axis, axes
    for _ in range(first_axis, AXES):
        volume, axes = 1, 0
        for axis in range(first_axis, AXES):
            if profile.extent[axis] >= side:
                volume *= profile.extent[axis]
                axes += 1
        side = side_of(volume / parts, axes)
    for axis in range(first_axis, AXES):
        tiles[axis] = profile.extent[axis] / side


cdef inline int32_t parts_before(int32_t parts, double tiles) noexcept nogil:
    """Those in the first half of a whole number of layers of parts."""
    cdef int64_t layers = <int64_t>min(max(tiles + 0.5, 2.0), <double>parts)
    return <int32_t>((2 * (layers // 2) * parts + layers) // (2 * layers))


cdef inline void prefer_lattice(
    const Profile* profile, const Topology* grid, int32_t parts, double* tiles
) noexcept nogil:
    """For a full box of equal cells: equal boxes, if some are nearly as good as cubes would be."""
    cdef const Py_ssize_t* sides = &profile.count[0]
    cdef int axes = AXES - grid.first_axis
    cdef double side = side_of(<double>profile.cells / parts, axes), faces
    cdef Py_ssize_t layers, rows, cols
    # Faces across each axis, for each cell. Any other layout also has a step in every cut.
    cdef double least = (axes * LATTICE_PERCENT / 100.0 + 1 / side) / side
    if profile.cells % parts:
        return
    for layers in range(1, min(sides[0], parts) + 1):
        if sides[0] % layers or parts % layers:
            continue
        for rows in range(1, min(sides[1], parts // layers) + 1):
            cols = parts // layers // rows
            if layers * rows * cols != parts or sides[1] % rows or sides[2] % cols:
                continue
            faces = <double>rows / sides[1] + <double>cols / sides[2]
            faces += 0 if grid.first_axis else <double>layers / sides[0]
            if faces < least:
                least, tiles[0], tiles[1], tiles[2] = faces, layers, rows, cols
