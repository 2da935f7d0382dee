"""The first level of a pyramid, made straight from the cells of each small block."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport lowest_bit, poll_signals
from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.graph cimport Graph, Node, weight_of
from gridfast._regions.engine.topology cimport (
    AXES, INSIDE, JUNCTION, Edge, Neighbours, Point, Topology, cell_at, cell_neighbours, neighbour
)
from gridfast._regions.engine.tuning cimport BLOCK, BLOCK_SHIFT


cdef struct Block:
    Point corner
    Py_ssize_t first  # the corner's cell
    Py_ssize_t side[AXES]


cdef inline Py_ssize_t block_layers(const Topology* grid) noexcept nogil:
    return min(grid.shape[0], <Py_ssize_t>BLOCK)


cdef inline Py_ssize_t cells_in_block(const Topology* grid) noexcept nogil:
    return block_layers(grid) * BLOCK * BLOCK


cdef inline Block block_around(const Topology* grid, Point point) noexcept nogil:
    cdef Block block
    cdef int axis
    for axis in range(AXES):
        block.corner.at[axis] = point.at[axis] & -BLOCK
        block.side[axis] = min(<Py_ssize_t>BLOCK, grid.shape[axis] - block.corner.at[axis])
    block.first = cell_at(grid, block.corner)
    return block


cdef inline int32_t add_node(Graph* graph, int32_t label) except -1 nogil:
    cdef Py_ssize_t room = graph.node_room, node = graph.count
    if node == room:
        graph.label = <int32_t*>enlarged(graph.label, &room, node + 1, sizeof(int32_t))
        graph.nodes = <Node*>enlarged(graph.nodes, &graph.node_room, node + 1, sizeof(Node))
    graph.label[node] = label
    memset(&graph.nodes[node], 0, sizeof(Node))
    graph.count += 1
    return <int32_t>node


cdef inline int reserve(Graph* graph, Py_ssize_t nodes) except -1 nogil:
    """Start a level with its node 0, and with room for about `nodes` more."""
    cdef Py_ssize_t room = 0, degree = 2 * (AXES - graph.grid.first_axis)
    graph.label = <int32_t*>enlarged(NULL, &room, nodes + 16, sizeof(int32_t))
    graph.nodes = <Node*>enlarged(NULL, &graph.node_room, nodes + 16, sizeof(Node))
    graph.edges = <Edge*>enlarged(NULL, &graph.edge_room, degree * nodes, sizeof(Edge))
    return add_node(graph, 0)


cdef inline int add_edge(
    Graph* graph, Node* node, int32_t to, int32_t length, int32_t* slot
) except -1 nogil:
    """Add to the last node's edges. `slot` has a hint for each node, which is checked."""
    cdef Py_ssize_t at = node.first_edge + slot[to]
    if at < graph.edge_count and graph.edges[at].to == to:
        graph.edges[at].length += length
        return 0
    at = graph.edge_count
    if at == graph.edge_room:
        graph.edges = <Edge*>enlarged(graph.edges, &graph.edge_room, at + 1, sizeof(Edge))
    graph.edges[at], slot[to] = Edge(to, length), node.degree
    graph.edge_count += 1
    node.degree += 1
    return 0


cdef inline int merge_cells(Graph* fine, Graph* coarse, int64_t limit) except -1 nogil:
    cdef const Topology* grid = fine.grid
    cdef Py_ssize_t layer, row, col, node, blocks = 0
    cdef int32_t* slot = NULL
    cdef Point point
    cdef Block block
    reserve(coarse, fine.count // cells_in_block(grid) * 9 // 8)
    for layer in range((grid.shape[0] + BLOCK - 1) // BLOCK):
        for row in range((grid.shape[1] + BLOCK - 1) // BLOCK):
            for col in range((grid.shape[2] + BLOCK - 1) // BLOCK):
                point.at[0], point.at[1] = <int32_t>(layer * BLOCK), <int32_t>(row * BLOCK)
                point.at[2] = <int32_t>(col * BLOCK)
                block = block_around(grid, point)
                if not merge_plain_block(fine, coarse, &block, limit):
                    merge_broken_block(fine, coarse, &block, limit)
                blocks += 1
                if blocks & 0xFFFF == 0:
                    poll_signals()
    try:
        slot = <int32_t*>zeros(coarse.count, sizeof(int32_t))
        for node in range(1, coarse.count):
            join_block(fine, coarse, <int32_t>node, slot)
            if node & 0xFFFF == 0:
                poll_signals()
    finally:
        free(slot)
    return 0


cdef inline int merge_plain_block(
    Graph* fine, Graph* coarse, const Block* block, int64_t limit
) except -1 nogil:
    """Deal with a block that is all outside or all one node, as most are. False for any other."""
    if block.side[1] < BLOCK or block.side[2] < BLOCK:
        return False
    cdef Py_ssize_t cols = fine.grid.stride[1], area = fine.grid.stride[0], layer, row, col, cell
    cdef const uint8_t* links = fine.grid.links
    cdef int32_t* label = fine.label
    cdef int32_t differs = 0, own = label[block.first], index
    cdef uint8_t every = INSIDE, some = 0
    cdef int64_t cells = block.side[0] * BLOCK * BLOCK, weight = cells
    for layer in range(block.side[0]):
        for row in range(BLOCK):
            cell = block.first + layer * area + row * cols
            for col in range(BLOCK):
                every &= links[cell + col]
                some |= links[cell + col]
                differs |= label[cell + col] ^ own
    if not every or differs:
        return not some
    if fine.weight != NULL:
        weight = 0
        for layer in range(block.side[0]):
            for row in range(BLOCK):
                for col in range(BLOCK):
                    weight += fine.weight[block.first + layer * area + row * cols + col]
    if weight > limit:
        return False
    index = add_node(coarse, own)
    cdef Node* node = &coarse.nodes[index]
    node.weight, node.cells = weight, <int32_t>cells
    for row in range(AXES):
        node.centre.at[row] = <int32_t>(block.corner.at[row] + block.side[row] // 2)
    for layer in range(block.side[0]):
        for row in range(BLOCK):
            for col in range(BLOCK):
                label[block.first + layer * area + row * cols + col] = index
    return True


cdef inline int offset_in_block(int spot, int axis) noexcept nogil:
    """A spot is a cell's place in its block, in reading order."""
    return spot >> BLOCK_SHIFT * (AXES - 1 - axis) & BLOCK - 1


cdef inline Py_ssize_t cell_of_spot(
    const Topology* grid, const Block* block, int spot
) noexcept nogil:
    return (
        block.first + offset_in_block(spot, 0) * grid.stride[0]
        + offset_in_block(spot, 1) * grid.stride[1] + offset_in_block(spot, 2)
    )


cdef inline int merge_broken_block(
    Graph* fine, Graph* coarse, const Block* block, int64_t limit
) except -1 nogil:
    """Flood one node after another, until the block has no cell left."""
    cdef const Topology* grid = fine.grid
    cdef int queue[BLOCK * BLOCK * BLOCK]
    cdef int moment[AXES]
    cdef uint64_t waiting = 0
    cdef int layer, row, col, spot, count, done, axis, sign, offset
    cdef Py_ssize_t cell
    cdef int32_t index
    cdef int64_t weight
    for layer in range(<int>block.side[0]):
        for row in range(<int>block.side[1]):
            spot = (layer * BLOCK + row) * BLOCK
            cell = cell_of_spot(grid, block, spot)
            for col in range(<int>block.side[2]):
                waiting |= <uint64_t>(grid.links[cell + col] != 0) << spot + col
    while waiting:
        queue[0], count, done = lowest_bit(waiting), 1, 0
        waiting &= waiting - 1
        cell = cell_of_spot(grid, block, queue[0])
        index = add_node(coarse, fine.label[cell])
        weight, fine.label[cell] = weight_of(fine, cell), index
        moment[0] = moment[1] = moment[2] = 0
        while done < count:
            for axis in range(grid.first_axis, AXES):
                offset = offset_in_block(queue[done], axis)
                moment[axis] += offset
                for sign in range(-1, 2, 2):
                    spot = queue[done] + sign * (1 << BLOCK_SHIFT * (AXES - 1 - axis))
                    if not 0 <= offset + sign < BLOCK or not waiting >> spot & 1:
                        continue
                    cell = cell_of_spot(grid, block, spot)
                    if fine.label[cell] == coarse.label[index] and (
                        weight + weight_of(fine, cell) <= limit
                    ):
                        waiting ^= <uint64_t>1 << spot
                        weight += weight_of(fine, cell)
                        fine.label[cell], queue[count] = index, spot
                        count += 1
            done += 1
        coarse.nodes[index].weight, coarse.nodes[index].cells = weight, count
        for axis in range(AXES):
            coarse.nodes[index].centre.at[axis] = (
                block.corner.at[axis] + (2 * moment[axis] + count) // (2 * count)
            )
    return 0


cdef inline int join_block(
    const Graph* fine, Graph* coarse, int32_t index, int32_t* slot
) except -1 nogil:
    """Find the edges of a node."""
    cdef const Topology* grid = fine.grid
    cdef Node* node = &coarse.nodes[index]
    cdef Block block = block_around(grid, node.centre)
    cdef Py_ssize_t layer, row, cell, first, i
    cdef Neighbours around
    cdef int32_t other
    cdef int axis
    node.first_edge = coarse.edge_count
    if node.cells == cells_in_block(grid) and is_inland(grid, &block):
        for axis in range(grid.first_axis, AXES):
            join_face(fine, coarse, node, &block, axis, -1, slot)
        for axis in range(AXES - 1, grid.first_axis - 1, -1):
            join_face(fine, coarse, node, &block, axis, BLOCK, slot)
        return 0
    for layer in range(block.side[0]):
        for row in range(block.side[1]):
            first = block.first + layer * grid.stride[0] + row * grid.stride[1]
            for cell in range(first, first + block.side[2]):
                if fine.label[cell] != index:
                    continue
                around = cell_neighbours(grid, <int32_t>cell)
                for i in range(around.count):
                    other = fine.label[neighbour(around, i)]
                    if other != index:
                        add_edge(coarse, node, other, around.edge[i].length, slot)
    return 0


cdef inline bint is_inland(const Topology* grid, const Block* block) noexcept nogil:
    """Whether a whole block touches other cells through its faces alone."""
    cdef Py_ssize_t layer, row, col
    cdef uint8_t some = 0
    for row in range(grid.first_axis, AXES):
        if not block.corner.at[row] or block.corner.at[row] >= grid.shape[row] - BLOCK:
            return False
    if grid.junctions != NULL:
        for layer in range(block.side[0]):
            for row in range(BLOCK):
                for col in range(BLOCK):
                    some |= grid.links[
                        block.first + layer * grid.stride[0] + row * grid.stride[1] + col
                    ]
    return not some & JUNCTION


cdef inline int join_face(
    const Graph* fine, Graph* coarse, Node* node, const Block* block, int axis, Py_ssize_t offset,
    int32_t* slot,
) except -1 nogil:
    """Add the edges to the cells at `offset` from a whole block's corner along an axis."""
    cdef const Topology* grid = fine.grid
    cdef const int32_t* parent = fine.label + block.first + offset * grid.stride[axis]
    cdef int outer = axis == 0, inner = 2 - (axis == 2)
    cdef Py_ssize_t i, j
    cdef int32_t other
    if coarse.nodes[parent[0]].cells == node.cells:
        return add_edge(coarse, node, parent[0], <int32_t>(block.side[outer] * BLOCK), slot)
    for i in range(block.side[outer]):
        for j in range(BLOCK):
            other = parent[i * grid.stride[outer] + j * grid.stride[inner]]
            if other:
                add_edge(coarse, node, other, 1, slot)
    return 0
