"""A group's weight and cells in each slab across each axis."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport enlarged
from gridfast._regions.engine.pyramid.graph cimport Graph
from gridfast._regions.engine.space.runs cimport Run, RunList
from gridfast._regions.engine.space.topology cimport AXES, Topology


cdef struct Slab:
    int64_t weight, cells


cdef struct Profile:
    Slab* slab[AXES]
    Py_ssize_t low[AXES]  # the coordinate of the first slab
    Py_ssize_t count[AXES]
    double extent[AXES]  # of a box whose weight is as widely spread
    int64_t load, cells
    Slab* memory
    int64_t* columns
    Py_ssize_t room, column_room


cdef inline void close_profile(Profile* profile) noexcept nogil:
    free(profile.memory)
    free(profile.columns)


cdef inline int take_profile(Profile* profile, const Graph* graph, RunList* runs) except -1 nogil:
    cdef int axis
    count_slabs(profile, graph.grid, runs)
    for axis in range(AXES):
        if graph.grid.wrap[axis] and unwrap(profile, graph.grid, runs, axis):
            count_slabs(profile, graph.grid, runs)
    weigh_slabs(profile, graph, runs)
    for axis in range(graph.grid.first_axis, AXES):
        profile.extent[axis] = extent_of(profile.slab[axis], profile.count[axis], profile.load > 0)
    return 0


cdef inline int count_slabs(
    Profile* profile, const Topology* grid, const RunList* runs
) except -1 nogil:
    cdef Py_ssize_t high[AXES]
    cdef Py_ssize_t at, total = 1
    cdef const Run* run
    cdef Slab* column
    cdef int axis
    for axis in range(AXES):
        profile.low[axis] = high[axis] = runs.item[0].corner.at[axis]
    for at in range(runs.count):
        run = &runs.item[at]
        for axis in range(AXES):
            profile.low[axis] = min(profile.low[axis], <Py_ssize_t>run.corner.at[axis])
            high[axis] = max(
                high[axis], <Py_ssize_t>run.corner.at[axis] + (run.length if axis == 2 else 1)
            )
    for axis in range(AXES):
        profile.count[axis] = high[axis] - profile.low[axis]
        total += profile.count[axis]
    profile.memory = <Slab*>enlarged(profile.memory, &profile.room, total, sizeof(Slab))
    memset(profile.memory, 0, total * sizeof(Slab))
    profile.slab[0], profile.cells = profile.memory, 0
    for axis in range(1, AXES):
        profile.slab[axis] = profile.slab[axis - 1] + profile.count[axis - 1]
    for at in range(runs.count):
        run = &runs.item[at]
        profile.cells += run.length
        for axis in range(AXES - 1):
            profile.slab[axis][run.corner.at[axis] - profile.low[axis]].cells += run.length
        column = profile.slab[2] + (run.corner.at[2] - profile.low[2])
        column.cells += 1
        column[run.length].cells -= 1
    for at in range(1, profile.count[2]):
        profile.slab[2][at].cells += profile.slab[2][at - 1].cells
    return 0


cdef inline bint unwrap(
    const Profile* profile, const Topology* grid, RunList* runs, int axis
) noexcept nogil:
    """If a group lies across a seam, make its coordinates run on through it, and say so."""
    cdef Py_ssize_t gap = 0, at
    if profile.count[axis] != grid.shape[axis] or profile.low[axis]:
        return False
    while gap < profile.count[axis] and profile.slab[axis][gap].cells:
        gap += 1
    if gap == profile.count[axis]:
        return False
    for at in range(runs.count):
        if runs.item[at].corner.at[axis] > gap:
            runs.item[at].corner.at[axis] -= <int32_t>grid.shape[axis]
    return True


cdef inline int weigh_slabs(
    Profile* profile, const Graph* graph, const RunList* runs
) except -1 nogil:
    cdef Py_ssize_t at, i, length
    cdef const Run* run
    cdef const int64_t* weight
    cdef int64_t* column
    cdef int64_t total
    cdef int axis
    profile.load = profile.cells
    if graph.weight == NULL:
        for at in range(profile.count[0] + profile.count[1] + profile.count[2]):
            profile.memory[at].weight = profile.memory[at].cells
        return 0
    profile.columns = <int64_t*>enlarged(
        profile.columns, &profile.column_room, profile.count[2], sizeof(int64_t)
    )
    memset(profile.columns, 0, profile.count[2] * sizeof(int64_t))
    profile.load = 0
    for at in range(runs.count):
        run = &runs.item[at]
        weight, length, total = graph.weight + run.cell, run.length, 0
        column = profile.columns + (run.corner.at[2] - profile.low[2])
        for i in range(length):
            column[i] += weight[i]
            total += weight[i]
        for axis in range(AXES - 1):
            profile.slab[axis][run.corner.at[axis] - profile.low[axis]].weight += total
        profile.load += total
    for at in range(profile.count[2]):
        profile.slab[2][at].weight = profile.columns[at]
    return 0


cdef inline double extent_of(const Slab* slab, Py_ssize_t count, bint by_weight) noexcept nogil:
    cdef double mass = 0, first = 0, second = 0, weight
    cdef Py_ssize_t at
    for at in range(count):
        weight = slab[at].weight if by_weight else slab[at].cells
        mass += weight
        first += weight * at
        second += weight * at * at
    first /= mass
    return sqrt(12 * max(second / mass - first * first, 0.0) + 1)
