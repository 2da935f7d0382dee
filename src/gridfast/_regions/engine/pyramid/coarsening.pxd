"""A space as a pyramid of graphs.

A node above the grid is a connected set of cells, with one label, in an aligned block whose side
doubles from level to level. So a connected set of nodes is a connected set of cells, and a strait
is as narrow on every level as it is on the grid.

Only the top level holds labels. Below it, `label` holds each node's parent.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.pyramid.blocks cimport cells_in_block
from gridfast._regions.engine.pyramid.building cimport (
    Edges, add_edge, add_node, free_level, join_level, start_level
)
from gridfast._regions.engine.pyramid.clustering cimport cluster_nodes
from gridfast._regions.engine.pyramid.first_level cimport merge_cells
from gridfast._regions.engine.pyramid.graph cimport Graph, Node, neighbours
from gridfast._regions.engine.space.topology cimport AXES, Neighbours, Point, neighbour
from gridfast._regions.engine.tuning cimport BLOCK_SHIFT, HEAVY_NODE


cdef enum:
    MAX_LEVELS = 31


cdef struct Pyramid:
    Graph level[MAX_LEVELS]
    int top
    bint follows_edges  # above the first level, in place of blocks


cdef inline int coarsen(
    Pyramid* pyramid, Py_ssize_t enough, int64_t total, int64_t light
) except -1 nogil:
    """Add levels until one has `enough` nodes or fewer. Nodes up to `light` are never too heavy."""
    cdef const Graph* top = &pyramid.level[pyramid.top]
    while top.count > enough and pyramid.top + 1 < MAX_LEVELS:
        coarsen_once(pyramid, total, light)
        top += 1
        if pyramid.follows_edges and 8 * top.count > 7 * (top - 1).count:
            break  # the rest are too heavy, or apart
    return 0


cdef inline int coarsen_once(Pyramid* pyramid, int64_t total, int64_t light) except -1 nogil:
    cdef Graph* fine = &pyramid.level[pyramid.top]
    cdef Py_ssize_t children = 1 << (AXES - fine.grid.first_axis)
    cdef int shift = 0 if pyramid.follows_edges else pyramid.top + BLOCK_SHIFT
    if not pyramid.top:
        children = cells_in_block(fine.grid)
    cdef double limit = <double>total / fine.count * HEAVY_NODE * children
    limit = min(max(limit, <double>light), <double>total)
    pyramid.top += 1
    fine[1].grid = fine.grid
    if pyramid.top == 1:
        merge_cells(fine, <int64_t>limit)
    else:
        merge_nodes(fine, fine + 1, <int64_t>limit, shift)
    return 0


cdef inline void drop_top(Pyramid* pyramid) noexcept nogil:
    free_level(&pyramid.level[pyramid.top])
    pyramid.top -= 1


cdef inline int32_t top_node_of(const Pyramid* pyramid, int32_t cell) noexcept nogil:
    cdef int level
    for level in range(pyramid.top):
        cell = pyramid.level[level].label[cell]
    return cell


cdef inline int merge_nodes(Graph* fine, Graph* coarse, int64_t limit, int shift) except -1 nogil:
    """Within blocks of side 2^shift, or by edges if `shift` is 0."""
    cdef int32_t* members = <int32_t*>zeros(2 * fine.count, sizeof(int32_t))
    cdef int32_t* parent = members + fine.count
    cdef Py_ssize_t node
    try:
        start_level(coarse, fine.count // 3)
        if shift:
            flood_blocks(fine, limit, shift, parent, members)
        else:
            cluster_nodes(fine, limit, parent, members)
        sum_nodes(fine, coarse, parent, members)
        for node in range(fine.count):
            fine.label[node] = parent[node]
        join_level(fine, join_members, members)
    finally:
        free(members)
    return 0


cdef inline bint share_block(const Point* a, const Point* b, int shift) noexcept nogil:
    return (a.at[0] ^ b.at[0] | a.at[1] ^ b.at[1] | a.at[2] ^ b.at[2]) >> shift == 0


cdef inline int flood_blocks(
    const Graph* fine, int64_t limit, int shift, int32_t* parent, int32_t* members
) except -1 nogil:
    """Give each node a parent from 1 up, and list the nodes in the order of their parents."""
    cdef const Node* start
    cdef Py_ssize_t first, count = 0, done = 0, i
    cdef int32_t index = 0, other
    cdef Neighbours around
    cdef int64_t weight
    for first in range(1, fine.count):
        if first & 0x3FFFF == 0:
            poll_signals()
        if parent[first]:
            continue
        index, start = index + 1, &fine.nodes[first]
        members[count], parent[first], weight = <int32_t>first, index, start.weight
        count += 1
        while done < count:
            around = neighbours(fine, members[done])
            done += 1
            for i in range(around.count):
                other = neighbour(around, i)
                if (
                    not parent[other]
                    and share_block(&fine.nodes[other].centre, &start.centre, shift)
                    and fine.label[other] == fine.label[first]
                    and weight + fine.nodes[other].weight <= limit
                ):
                    weight += fine.nodes[other].weight
                    members[count], parent[other] = other, index
                    count += 1
    return 0


cdef inline int sum_nodes(
    const Graph* fine, Graph* coarse, const int32_t* parent, const int32_t* members
) except -1 nogil:
    cdef const Node* child
    cdef Node* node
    cdef int64_t moment[AXES]
    cdef Py_ssize_t at = 0
    cdef int32_t index
    cdef int64_t coast
    cdef int axis
    while at < fine.count - 1:
        index = add_node(coarse, fine.label[members[at]])
        node = &coarse.nodes[index]
        node.degree = <int32_t>at
        moment[0] = moment[1] = moment[2] = coast = 0
        while at < fine.count - 1 and parent[members[at]] == index:
            child = &fine.nodes[members[at]]
            node.weight += child.weight
            node.cells += child.cells
            coast += child.coast
            for axis in range(AXES):
                moment[axis] += <int64_t>child.centre.at[axis] * child.cells
            at += 1
        node.coast = <int32_t>min(coast, <int64_t>INT32_MAX)
        for axis in range(AXES):
            node.centre.at[axis] = <int32_t>(moment[axis] // node.cells if moment[axis] else 0)
    return 0


cdef inline int join_members(
    const Graph* fine, Node* node, const void* job, Edges* edges
) except -1 nogil:
    """`job` lists the finer nodes in the order of their parents, this one's from `degree` on."""
    cdef const int32_t* member = <const int32_t*>job + node.degree
    cdef int32_t index = fine.label[member[0]], other
    cdef Neighbours around
    cdef Py_ssize_t i
    while fine.label[member[0]] == index:  # the list ends in node 0
        around = neighbours(fine, member[0])
        for i in range(around.count):
            other = fine.label[neighbour(around, i)]
            if other != index:
                add_edge(edges, other, around.edge[i].length)
        member += 1
    return 0
