"""A group's weight and cells in each slab across each axis, and how its parts would best lie."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._core.containers cimport enlarged
from gridfast._regions.engine.graph.level cimport MAIN, Level
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.geometry cimport AXES, side_of
from gridfast._space.lattice cimport Lattice
from gridfast._space.runs cimport Run, Runs


cdef int take_profile(
    Profile* profile, const Level* level, Runs* runs, int32_t parts
) except -1 nogil:
    cdef const Lattice* lattice = level.lattice
    cdef int axis
    count_slabs(profile, runs)
    for axis in range(AXES):
        if lattice.wrap[axis] and unwrap(profile, lattice, runs, axis):
            count_slabs(profile, runs)
    weigh_slabs(profile, level, runs)
    count_tiles(profile, lattice, parts)
    cdef int64_t box = profile.count[0] * profile.count[1] * profile.count[2]
    profile.is_even_box = level.weight[MAIN] == NULL and profile.cells == box
    if profile.is_even_box:
        prefer_equal_boxes(profile, lattice, parts)
    return 0


cdef int count_slabs(Profile* profile, const Runs* runs) except -1 nogil:
    cdef Py_ssize_t high[AXES]
    cdef Py_ssize_t at, total = 1
    cdef const Run* run
    cdef Slab* column
    cdef int axis
    for axis in range(AXES):
        profile.low[axis] = high[axis] = runs.item[0].start.at[axis]
    for at in range(runs.count):
        run = &runs.item[at]
        for axis in range(AXES):
            profile.low[axis] = min(profile.low[axis], <Py_ssize_t>run.start.at[axis])
            high[axis] = max(
                high[axis], <Py_ssize_t>run.start.at[axis] + (run.length if axis == 2 else 1)
            )
    for axis in range(AXES):
        profile.count[axis] = high[axis] - profile.low[axis]
        total += profile.count[axis]
    profile.slab[0] = <Slab*>enlarged(profile.slab[0], &profile.slab_room, total, sizeof(Slab))
    memset(profile.slab[0], 0, total * sizeof(Slab))
    profile.cells = 0
    for axis in range(1, AXES):
        profile.slab[axis] = profile.slab[axis - 1] + profile.count[axis - 1]
    for at in range(runs.count):
        run = &runs.item[at]
        profile.cells += run.length
        for axis in range(AXES - 1):
            profile.slab[axis][run.start.at[axis] - profile.low[axis]].cells += run.length
        column = profile.slab[2] + (run.start.at[2] - profile.low[2])
        column.cells += 1
        column[run.length].cells -= 1
    for at in range(1, profile.count[2]):
        profile.slab[2][at].cells += profile.slab[2][at - 1].cells
    return 0


cdef bint unwrap(
    const Profile* profile, const Lattice* lattice, Runs* runs, int axis
) noexcept nogil:
    """If a group lies across a seam, make its coordinates run on through it, and say so."""
    cdef Py_ssize_t gap = 0, at
    if profile.count[axis] != lattice.shape[axis] or profile.low[axis]:
        return False
    while gap < profile.count[axis] and profile.slab[axis][gap].cells:
        gap += 1
    if gap == profile.count[axis]:
        return False
    for at in range(runs.count):
        if runs.item[at].start.at[axis] > gap:
            runs.item[at].start.at[axis] -= <int32_t>lattice.shape[axis]
    return True


cdef int weigh_slabs(
    Profile* profile, const Level* level, const Runs* runs
) except -1 nogil:
    cdef Py_ssize_t at, i, length
    cdef const Run* run
    cdef const int64_t* weight
    cdef int64_t* column
    cdef int64_t total
    cdef int axis
    profile.load = profile.cells
    if level.weight[MAIN] == NULL:
        for at in range(profile.count[0] + profile.count[1] + profile.count[2]):
            profile.slab[0][at].weight = profile.slab[0][at].cells
        return 0
    profile.columns = <int64_t*>enlarged(
        profile.columns, &profile.column_room, profile.count[2], sizeof(int64_t)
    )
    memset(profile.columns, 0, profile.count[2] * sizeof(int64_t))
    profile.load = 0
    for at in range(runs.count):
        run = &runs.item[at]
        weight, length, total = level.weight[MAIN] + run.cell, run.length, 0
        column = profile.columns + (run.start.at[2] - profile.low[2])
        for i in range(length):
            column[i] += weight[i]
            total += weight[i]
        for axis in range(AXES - 1):
            profile.slab[axis][run.start.at[axis] - profile.low[axis]].weight += total
        profile.load += total
    for at in range(profile.count[2]):
        profile.slab[2][at].weight = profile.columns[at]
    return 0


cdef double extent_of(const Slab* slab, Py_ssize_t count, bint by_weight) noexcept nogil:
    """The side of a box whose weight is as widely spread."""
    cdef double mass = 0, first = 0, second = 0, weight
    cdef Py_ssize_t at
    for at in range(count):
        weight = slab[at].weight if by_weight else slab[at].cells
        mass += weight
        first += weight * at
        second += weight * at * at
    first /= mass
    return sqrt(12 * max(second / mass - first * first, 0.0) + 1)


cdef void count_tiles(Profile* profile, const Lattice* lattice, int32_t parts) noexcept nogil:
    """As if the parts were cubes. Along a thin axis, there is one."""
    cdef double extent[AXES]
    cdef double volume, side = 0
    cdef int first_axis = lattice.first_axis, axis, axes
    for axis in range(first_axis, AXES):
        extent[axis] = extent_of(profile.slab[axis], profile.count[axis], profile.load > 0)
        if profile.count[axis] > 1 or lattice.face[axis] > 1:
            extent[axis] /= lattice.face[axis]
    for _ in range(first_axis, AXES):
        volume, axes = 1, 0
        for axis in range(first_axis, AXES):
            if extent[axis] >= side:
                volume, axes = volume * extent[axis], axes + 1
        side = side_of(volume / parts, axes)
    for axis in range(first_axis, AXES):
        profile.tiles[axis] = extent[axis] / side


cdef void prefer_equal_boxes(
    Profile* profile, const Lattice* lattice, int32_t parts
) noexcept nogil:
    """For a full box of equal cells: equal boxes, if some are nearly as good as cubes would be."""
    cdef const Py_ssize_t* sides = &profile.count[0]
    cdef const float* face = &lattice.face[0]
    cdef double* tiles = profile.tiles
    cdef int axes = AXES - lattice.first_axis
    cdef double side = side_of(<double>profile.cells / parts, axes), faces
    cdef Py_ssize_t layers, rows, cols
    # Faces across each axis, for each cell. Any other layout also has a step in every cut.
    cdef double least = (axes * tuning.equal_boxes + 1 / side) / side
    if profile.cells % parts:
        return
    for layers in range(1, min(sides[0], parts) + 1):
        if sides[0] % layers or parts % layers:
            continue
        for rows in range(1, min(sides[1], parts // layers) + 1):
            cols = parts // layers // rows
            if layers * rows * cols != parts or sides[1] % rows or sides[2] % cols:
                continue
            faces = <double>rows / sides[1] * face[1] + <double>cols / sides[2] * face[2]
            faces += 0 if lattice.first_axis else <double>layers / sides[0] * face[0]
            if faces < least:
                least, tiles[0], tiles[1], tiles[2] = faces, layers, rows, cols
