"""A space as a pyramid of graphs.

A node above the grid is a connected set of cells, with one label, in an aligned block whose side
doubles from level to level. So a connected set of nodes is a connected set of cells, and a strait
is as narrow on every level as it is on the grid.

Only the top level holds labels. Below it, `label` holds each node's parent.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.blocks cimport (
    add_edge, add_node, cells_in_block, merge_cells, reserve
)
from gridfast._regions.engine.graph cimport Graph, Node, neighbours
from gridfast._regions.engine.topology cimport AXES, Neighbours, Point, neighbour
from gridfast._regions.engine.tuning cimport BLOCK_SHIFT, HEAVY_NODE


cdef enum:
    MAX_LEVELS = 31


cdef struct Pyramid:
    Graph level[MAX_LEVELS]
    int top


cdef inline int coarsen(
    Pyramid* pyramid, Py_ssize_t enough, int64_t total, int64_t light
) except -1 nogil:
    """Add levels until one has `enough` nodes or fewer. Nodes up to `light` are never too heavy."""
    cdef Graph* fine = &pyramid.level[pyramid.top]
    cdef Py_ssize_t children
    cdef double limit
    while fine.count > enough and pyramid.top + 1 < MAX_LEVELS:
        children = 1 << (AXES - fine.grid.first_axis) if pyramid.top else cells_in_block(fine.grid)
        limit = <double>total / fine.count * HEAVY_NODE * children
        limit = min(max(limit, <double>light), <double>total)
        pyramid.top += 1
        fine[1].grid = fine.grid
        if pyramid.top == 1:
            merge_cells(fine, fine + 1, <int64_t>limit)
        else:
            merge_nodes(fine, fine + 1, <int64_t>limit, pyramid.top - 1 + BLOCK_SHIFT)
        fine += 1
    return 0


cdef inline void drop_top(Pyramid* pyramid) noexcept nogil:
    cdef Graph* graph = &pyramid.level[pyramid.top]
    free(graph.label)
    free(graph.nodes)
    free(graph.edges)
    memset(graph, 0, sizeof(Graph))
    pyramid.top -= 1


cdef inline int32_t top_node_of(const Pyramid* pyramid, int32_t cell) noexcept nogil:
    cdef int level
    for level in range(pyramid.top):
        cell = pyramid.level[level].label[cell]
    return cell


cdef inline int merge_nodes(Graph* fine, Graph* coarse, int64_t limit, int shift) except -1 nogil:
    cdef int32_t* members = <int32_t*>zeros(2 * fine.count, sizeof(int32_t))
    cdef int32_t* parent = members + fine.count
    cdef Py_ssize_t node, count = 0
    try:
        reserve(coarse, fine.count // 3)
        for node in range(1, fine.count):
            if not parent[node]:
                count += flood_node(fine, coarse, node, members + count, parent, limit, shift)
            if node & 0x3FFFF == 0:
                poll_signals()
        for node in range(fine.count):
            fine.label[node] = parent[node]
        join_nodes(fine, coarse, members, parent)
    finally:
        free(members)
    return 0


cdef inline bint share_block(const Point* a, const Point* b, int shift) noexcept nogil:
    return (a.at[0] ^ b.at[0] | a.at[1] ^ b.at[1] | a.at[2] ^ b.at[2]) >> shift == 0


cdef inline Py_ssize_t flood_node(
    const Graph* fine, Graph* coarse, Py_ssize_t first, int32_t* members, int32_t* parent,
    int64_t limit, int shift,
) except -1 nogil:
    """Make one node in a block of side 2^shift, list its `members`, and return their number."""
    cdef const Node* start = &fine.nodes[first]
    cdef const Node* node
    cdef int32_t index = add_node(coarse, fine.label[first]), other
    cdef int64_t weight = start.weight, cells = 0
    cdef int64_t moment[AXES]
    cdef Py_ssize_t count = 1, done = 0, at
    cdef int axis
    moment[0] = moment[1] = moment[2] = 0
    members[0], parent[first] = <int32_t>first, index
    while done < count:
        node = &fine.nodes[members[done]]
        done += 1
        cells += node.cells
        for axis in range(AXES):
            moment[axis] += <int64_t>node.centre.at[axis] * node.cells
        for at in range(node.first_edge, node.first_edge + node.degree):
            other = fine.edges[at].to
            if (
                not parent[other]
                and share_block(&fine.nodes[other].centre, &start.centre, shift)
                and fine.label[other] == fine.label[first]
                and weight + fine.nodes[other].weight <= limit
            ):
                weight += fine.nodes[other].weight
                members[count], parent[other] = other, index
                count += 1
    coarse.nodes[index].weight, coarse.nodes[index].cells = weight, <int32_t>cells
    for axis in range(fine.grid.first_axis, AXES):
        coarse.nodes[index].centre.at[axis] = <int32_t>(moment[axis] // cells)
    return count


cdef inline int join_nodes(
    const Graph* fine, Graph* coarse, const int32_t* members, int32_t* slot
) except -1 nogil:
    """Find a level's edges. `members` lists the finer nodes in the order of their parents."""
    cdef Py_ssize_t i, j
    cdef int32_t index, other, last = 0
    cdef Neighbours around
    for i in range(fine.count - 1):
        index = fine.label[members[i]]
        if index != last:
            coarse.nodes[index].first_edge, last = coarse.edge_count, index
        around = neighbours(fine, members[i])
        for j in range(around.count):
            other = fine.label[neighbour(around, j)]
            if other != index:
                add_edge(coarse, &coarse.nodes[index], other, around.edge[j].length, slot)
    return 0
