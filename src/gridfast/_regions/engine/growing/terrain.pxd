"""The geometry of a level: how far apart its nodes are, and how slow each is to cross."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.pyramid.coarsening cimport MAX_LEVELS, Pyramid
from gridfast._regions.engine.pyramid.graph cimport Graph, cells_of
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport AXES, Point, Topology
from gridfast._regions.engine.tuning cimport BLOCK_SHIFT


cdef extern from "<math.h>" nogil:
    float sqrtf(float value)


cdef struct Vector:
    float along[AXES]


cdef struct Terrain:
    const float* cost  # of each cell; NULL if all cost 1
    float* mean_cost[MAX_LEVELS]  # of each node above the grid


cdef inline Vector step_between(const Topology* grid, Point start, Point end) noexcept nogil:
    """The shortest way, which may cross a seam."""
    cdef Vector step
    cdef int64_t gap
    cdef int axis
    for axis in range(AXES):
        gap = end.at[axis] - start.at[axis]
        if grid.wrap[axis] and 2 * max(gap, -gap) > grid.shape[axis]:
            gap += grid.shape[axis] if gap < 0 else -grid.shape[axis]
        step.along[axis] = gap
    return step


cdef inline float product(Vector a, Vector b) noexcept nogil:
    return a.along[0] * b.along[0] + a.along[1] * b.along[1] + a.along[2] * b.along[2]


cdef inline float length_of(Vector step) noexcept nogil:
    return sqrtf(product(step, step))


cdef inline int main_axis(Vector step) noexcept nogil:
    cdef int axis = 1 if fabs(step.along[1]) > fabs(step.along[2]) else 2
    return 0 if fabs(step.along[0]) > fabs(step.along[axis]) else axis


cdef inline int level_shift(int level) noexcept nogil:
    """The blocks of a level have a side of 2 to this power."""
    return level - 1 + BLOCK_SHIFT if level else 0


cdef inline float width_of(const Graph* graph, int32_t node) noexcept nogil:
    """About the width of a node."""
    cdef int64_t cells = cells_of(graph, node), side = 1
    if cells == 1:
        return 1
    if graph.grid.first_axis:
        return sqrtf(cells)
    while 2 * side * side * side < cells:
        side *= 2
    return side


cdef inline const float* costs_on_top(
    const Terrain* terrain, const Pyramid* pyramid
) noexcept nogil:
    if pyramid.top:
        return terrain.mean_cost[pyramid.top]
    return terrain.cost


cdef inline float cost_at(const float* cost, int32_t node) noexcept nogil:
    return 1 if cost == NULL else cost[node]


cdef inline int average_costs(
    Terrain* terrain, const Pyramid* pyramid, Scratch* scratch
) except -1 nogil:
    cdef const float* cost = terrain.cost
    cdef const Graph* fine
    cdef float* mean
    cdef Py_ssize_t node
    cdef int level
    close_terrain(terrain)
    for level in range(pyramid.top if cost != NULL else 0):
        fine = &pyramid.level[level]
        mean = terrain.mean_cost[level + 1] = <float*>zeros(fine[1].count, sizeof(float))
        for node in range(fine.count):
            mean[fine.label[node]] += cost[node] * cells_of(fine, node)
        for node in range(1, fine[1].count):
            mean[node] /= fine[1].nodes[node].cells
        cost = mean
        count_work(scratch, fine.count // 8)
    return 0


cdef inline void close_terrain(Terrain* terrain) noexcept nogil:
    cdef int level
    for level in range(MAX_LEVELS):
        free(terrain.mean_cost[level])
        terrain.mean_cost[level] = NULL
