"""One level of the hierarchy, behind one view of a node's edges.

The finest level is the space itself: a lattice, or any graph. Above it a node is a connected set of
cells, so a connected set of nodes is one too, and a strait is as narrow on every level.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._core.containers cimport List
from gridfast._space.edges cimport Neighbours, Rows, meets_other_label, neighbour, row_of
from gridfast._space.geometry cimport Geometry, Point, sqrtf, step_between
from gridfast._space.lattice cimport Lattice, cell_neighbours, point_of_cell


cdef enum:
    HUB_DEGREE = 64  # steps that cost the square of a node's degree pass over a node with more
    MOST_LOADS = 17
    # Plans, planes and clusters go by one weight. Of several it is a blend, and they come after it.
    MAIN = 0


cdef struct Level:
    Py_ssize_t count
    Py_ssize_t first  # 1 above the finest level, where node 0 stands for all the outside cells
    const Lattice* lattice  # or NULL, and then:
    Rows rows
    const Geometry* geometry
    float outline  # of a usual node
    int32_t* label  # on the top level; below it, each node's parent
    # For each node, or NULL for all 1:
    const uint8_t* inside  # an outside node has no edges
    const int64_t* weight[MOST_LOADS]
    const int32_t* cells
    const float* slowness
    const float* area  # NULL where it is the number of cells
    # For each node, or NULL for none:
    const Point* point
    const float* coast  # its faces towards outside cells
    const int32_t* home  # its former region
    int32_t* bearing  # its index in `cost.bearing`
    Arena arena


cdef struct Ties:
    # The length of a node's edges: to the region that would take it, to its own, and in all.
    float taker, own, total


cdef inline bint is_inside(const Level* level, Py_ssize_t node) noexcept nogil:
    return node >= level.first if level.inside == NULL else level.inside[node]


cdef inline Neighbours neighbours(const Level* level, Py_ssize_t node) noexcept nogil:
    if level.lattice == NULL:
        return row_of(&level.rows, node)
    return cell_neighbours(level.lattice, node)


cdef inline int64_t amount_of(const Level* level, Py_ssize_t node, int which) noexcept nogil:
    return 1 if level.weight[which] == NULL else level.weight[which][node]


cdef inline int64_t weight_of(const Level* level, Py_ssize_t node) noexcept nogil:
    return amount_of(level, node, MAIN)


cdef inline int64_t heaviest_of(const Level* level, const List* nodes, int which) noexcept nogil:
    cdef int64_t heaviest = 0
    cdef Py_ssize_t at
    for at in range(nodes.count):
        heaviest = max(heaviest, amount_of(level, nodes.item[at], which))
    return heaviest


cdef inline int32_t cells_of(const Level* level, Py_ssize_t node) noexcept nogil:
    return 1 if level.cells == NULL else level.cells[node]


cdef inline double mass_of(const Level* level, Py_ssize_t node, double per_cell) noexcept nogil:
    """Its weight and a little for each cell, so that empty land counts too."""
    return weight_of(level, node) + per_cell * cells_of(level, node)


cdef inline int64_t weight_of_run(
    const Level* level, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t node
    if level.weight[MAIN] == NULL:
        return count
    for node in range(first, first + count):
        total += level.weight[MAIN][node]
    return total


cdef inline float slowness_of(const Level* level, Py_ssize_t node) noexcept nogil:
    return 1 if level.slowness == NULL else level.slowness[node]


cdef inline bint has_points(const Level* level) noexcept nogil:
    return level.lattice != NULL or level.point != NULL


cdef inline Point point_of(const Level* level, Py_ssize_t node) noexcept nogil:
    return level.point[node] if level.lattice == NULL else point_of_cell(level.lattice, node)


cdef inline Point step_to(const Level* level, Point start, Py_ssize_t node) noexcept nogil:
    return step_between(level.geometry, start, point_of(level, node))


cdef inline float area_of(const Level* level, Py_ssize_t node) noexcept nogil:
    return cells_of(level, node) if level.area == NULL else level.area[node]


cdef inline float width_of(const Level* level, Py_ssize_t node) noexcept nogil:
    """Roughly. The finest nodes are 1 wide."""
    cdef float area = area_of(level, node), side = 1
    if area != 1 and level.geometry.axes == 2:
        return sqrtf(area)
    while 2 * side * side * side < area:
        side *= 2
    return side


cdef inline Ties ties_of(const Level* level, int32_t node, int32_t taker) noexcept nogil:
    cdef Neighbours around = neighbours(level, node)
    cdef int32_t own = level.label[node], label
    cdef Ties ties = Ties(0, 0, 0)
    cdef Py_ssize_t i
    for i in range(around.count):
        label = level.label[neighbour(around, i)]
        ties.taker += around.edge[i].length * <int>(label == taker)
        ties.own += around.edge[i].length * <int>(label == own)
        ties.total += around.edge[i].length
    return ties


cdef inline bint is_on_boundary(const Level* level, Py_ssize_t node) noexcept nogil:
    return meets_other_label(neighbours(level, node), level.label, level.label[node])
