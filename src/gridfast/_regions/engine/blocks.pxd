"""The first level of a pyramid, made straight from the cells of each small block.

A block's cells are bits of one word, in reading order; a spot is the number of one.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport count_bits, lowest_bit, poll_signals
from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.graph cimport Graph, Node, weight_of
from gridfast._regions.engine.topology cimport (
    ALL_FACES, AXES, INSIDE, JUNCTION, Edge, Neighbours, Point, Topology, cell_at, cell_neighbours,
    neighbour
)
from gridfast._regions.engine.tuning cimport BLOCK, BLOCK_SHIFT


# Until a node's edges are found, `first_edge` says where to look for them.
cdef enum:
    AT_FACES  # of its block: it touches no other node inside that, and has no junction
    ANYWHERE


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
                merge_block(fine, coarse, &block, limit)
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


cdef inline int merge_block(
    Graph* fine, Graph* coarse, const Block* block, int64_t limit
) except -1 nogil:
    """A node for each component, unless labels or weights part it further."""
    cdef const Topology* grid = fine.grid
    cdef uint64_t waiting = 0, component, row_links, some = 0
    cdef Py_ssize_t layer, row, cell
    for layer in range(block.side[0]):
        for row in range(block.side[1]):
            cell = block.first + layer * grid.stride[0] + row * grid.stride[1]
            row_links = links_of_row(grid.links + cell, block.side[2])
            some |= row_links
            # The product gathers each byte's INSIDE bit into four adjacent ones.
            waiting |= (
                (row_links // INSIDE & 0x01010101) * 0x01020408 >> 24 & 15
            ) << (layer * BLOCK + row) * BLOCK
    some &= JUNCTION * 0x01010101U
    while waiting:
        component = flood_spots(waiting & -waiting, waiting)
        if not merge_component(fine, coarse, block, component, limit, some):
            merge_parts(fine, coarse, block, component, limit)
        waiting ^= component
    return 0


cdef inline uint64_t links_of_row(const uint8_t* links, Py_ssize_t count) noexcept nogil:
    cdef uint32_t word = 0
    cdef Py_ssize_t col
    if count == BLOCK:
        word = links[0] | <uint32_t>links[1] << 8
        return word | <uint32_t>links[2] << 16 | <uint32_t>links[3] << 24
    for col in range(count):
        word |= <uint32_t>links[col] << 8 * col
    return word


cdef inline uint64_t spots_ahead(uint64_t spots, int axis) noexcept nogil:
    """The next spots along an axis, within the block."""
    if axis == 0:
        return spots << 16
    if axis == 1:
        return (spots & 0x0FFF0FFF0FFF0FFFULL) << 4
    return (spots & 0x7777777777777777ULL) << 1


cdef inline uint64_t spots_behind(uint64_t spots, int axis) noexcept nogil:
    if axis == 0:
        return spots >> 16
    return spots >> 4 & 0x0FFF0FFF0FFF0FFFULL if axis == 1 else spots >> 1 & 0x7777777777777777ULL


cdef inline uint64_t flood_spots(uint64_t reached, uint64_t within) noexcept nogil:
    cdef uint64_t before = 0
    cdef int axis
    if within == 0xFFFF or not ~within:
        return within
    while reached != before:
        before = reached
        for axis in range(AXES):
            reached |= (spots_ahead(reached, axis) | spots_behind(reached, axis)) & within
    return reached


cdef inline int merge_component(
    Graph* fine, Graph* coarse, const Block* block, uint64_t spots, int64_t limit,
    uint64_t junctions,
) except -1 nogil:
    """Make one node of some connected spots. False if they differ in label or are too heavy."""
    cdef const Topology* grid = fine.grid
    cdef int32_t* label = fine.label
    cdef int32_t own = label[cell_of_spot(grid, block, lowest_bit(spots))], differs = 0, index
    cdef int32_t cells = count_bits(spots)
    cdef int64_t weight = cells if fine.weight == NULL else 0
    cdef uint64_t left = spots
    cdef Py_ssize_t cell, col, width
    while left:
        cell = take_spots(grid, block, &left, &width)
        if width == BLOCK:
            for col in range(BLOCK):
                differs |= label[cell + col] ^ own
        differs |= label[cell] ^ own
        for col in range(width if fine.weight != NULL else 0):
            weight += fine.weight[cell + col]
    if differs or weight > limit and cells > 1:
        return False
    index, left = add_node(coarse, own), spots
    while left:
        cell = take_spots(grid, block, &left, &width)
        label[cell] = index
        if width == BLOCK:
            for col in range(BLOCK):
                label[cell + col] = index
    describe_node(&coarse.nodes[index], grid, block, spots, weight)
    coarse.nodes[index].first_edge = ANYWHERE if junctions else AT_FACES
    return True


cdef inline Py_ssize_t take_spots(
    const Topology* grid, const Block* block, uint64_t* spots, Py_ssize_t* width
) noexcept nogil:
    """Take the first spot, or its whole row if that is there, and return the cell."""
    cdef int spot = lowest_bit(spots[0])
    cdef bint is_row = spot % BLOCK == 0 and spots[0] >> spot & 15 == 15
    width[0] = BLOCK if is_row else 1
    spots[0] ^= <uint64_t>(15 if is_row else 1) << spot
    return cell_of_spot(grid, block, spot)


cdef inline void describe_node(
    Node* node, const Topology* grid, const Block* block, uint64_t spots, int64_t weight
) noexcept nogil:
    """Its coast is that within the block so far."""
    cdef int cells = count_bits(spots), axis, moment
    cdef uint64_t outside, later
    node.weight, node.cells = weight, cells
    if cells == block.side[0] * block.side[1] * block.side[2]:
        for axis in range(AXES):
            node.centre.at[axis] = <int32_t>(block.corner.at[axis] + block.side[axis] // 2)
        return
    outside = ~spots & spots_of_block(block)
    for axis in range(grid.first_axis, AXES):
        later, moment = spots_behind(spots, axis), 0
        node.coast += count_bits(later & outside) + count_bits(spots_ahead(spots, axis) & outside)
        while later:
            moment += count_bits(later)
            later = spots_behind(later, axis)
        node.centre.at[axis] = block.corner.at[axis] + (2 * moment + cells) // (2 * cells)


cdef inline uint64_t spots_of_block(const Block* block) noexcept nogil:
    cdef uint64_t spots = 1
    cdef int axis
    for axis in range(AXES):
        for _ in range(1, block.side[axis]):
            spots |= spots_ahead(spots, axis)
    return spots


cdef inline int offset_in_block(int spot, int axis) noexcept nogil:
    return spot >> BLOCK_SHIFT * (AXES - 1 - axis) & BLOCK - 1


cdef inline Py_ssize_t cell_of_spot(
    const Topology* grid, const Block* block, int spot
) noexcept nogil:
    return (
        block.first + offset_in_block(spot, 0) * grid.stride[0]
        + offset_in_block(spot, 1) * grid.stride[1] + offset_in_block(spot, 2)
    )


cdef inline int merge_parts(
    Graph* fine, Graph* coarse, const Block* block, uint64_t waiting, int64_t limit
) except -1 nogil:
    """Flood one node after another, a cell at a time, until no spot is left."""
    cdef const Topology* grid = fine.grid
    cdef uint64_t spots, offered, ring, bit
    cdef Py_ssize_t cell
    cdef int32_t index
    cdef int64_t weight
    cdef int axis
    while waiting:
        offered, spots, weight = waiting & -waiting, 0, 0
        index = add_node(coarse, fine.label[cell_of_spot(grid, block, lowest_bit(waiting))])
        while offered:
            ring = 0
            while offered:
                bit, cell = offered & -offered, cell_of_spot(grid, block, lowest_bit(offered))
                offered ^= bit
                if fine.label[cell] == coarse.label[index] and (
                    not spots or weight + weight_of(fine, cell) <= limit
                ):
                    weight += weight_of(fine, cell)
                    fine.label[cell], spots, ring = index, spots | bit, ring | bit
            waiting ^= ring
            for axis in range(AXES):
                offered |= (spots_ahead(ring, axis) | spots_behind(ring, axis)) & waiting
        describe_node(&coarse.nodes[index], grid, block, spots, weight)
        coarse.nodes[index].first_edge = ANYWHERE
    return 0


cdef inline int join_block(
    const Graph* fine, Graph* coarse, int32_t index, int32_t* slot
) except -1 nogil:
    """Find the edges and the coast of a node."""
    cdef const Topology* grid = fine.grid
    cdef Node* node = &coarse.nodes[index]
    cdef Block block = block_around(grid, node.centre)
    cdef Py_ssize_t layer, row, col, cell, i
    cdef Neighbours around
    cdef int32_t other
    cdef int axis, faces
    cdef bint at_faces = node.first_edge == AT_FACES
    node.first_edge = coarse.edge_count
    if at_faces:
        for axis in range(grid.first_axis, AXES):
            if block.corner.at[axis]:
                join_face(fine, coarse, index, &block, axis, -1, slot)
        for axis in range(AXES - 1, grid.first_axis - 1, -1):
            if block.corner.at[axis] < grid.shape[axis] - BLOCK:
                join_face(fine, coarse, index, &block, axis, 1, slot)
        return 0
    node.coast = 0
    for layer in range(block.side[0]):
        for row in range(block.side[1]):
            faces = faces_within(grid, &block, 0, layer) + faces_within(grid, &block, 1, row)
            for col in range(block.side[2]):
                cell = block.first + layer * grid.stride[0] + row * grid.stride[1] + col
                if fine.label[cell] != index:
                    continue
                node.coast += faces + faces_within(grid, &block, 2, col)
                node.coast -= grid.degree[grid.links[cell] & ALL_FACES]
                around = cell_neighbours(grid, <int32_t>cell)
                for i in range(around.count):
                    other = fine.label[neighbour(around, i)]
                    if other != index:
                        add_edge(coarse, node, other, around.edge[i].length, slot)
    return 0


cdef inline int faces_within(
    const Topology* grid, const Block* block, int axis, Py_ssize_t offset
) noexcept nogil:
    """How many of a cell's two faces across an axis are not the grid's own edge."""
    offset += block.corner.at[axis]
    return <int>(offset > 0) + <int>(offset + 1 < grid.shape[axis])


cdef inline int join_face(
    const Graph* fine, Graph* coarse, int32_t index, const Block* block, int axis, int sign,
    int32_t* slot,
) except -1 nogil:
    """Add a node's edges through its block's first (-1) or last (1) face across an axis."""
    cdef const Topology* grid = fine.grid
    cdef Py_ssize_t step = sign * grid.stride[axis], i, j, cell
    cdef const int32_t* parent = fine.label + block.first + (BLOCK - 1) * max(step, 0)
    cdef Node* node = &coarse.nodes[index]
    cdef int outer = axis == 0, inner = 2 - (axis == 2)
    cdef int32_t other = parent[step]
    if node.cells == cells_in_block(grid) == coarse.nodes[other].cells:
        return add_edge(coarse, node, other, <int32_t>(block.side[outer] * BLOCK), slot)
    for i in range(block.side[outer]):
        for j in range(block.side[inner]):
            cell = i * grid.stride[outer] + j * grid.stride[inner]
            if parent[cell] == index:
                node.coast += parent[cell + step] == 0
                if parent[cell + step]:
                    add_edge(coarse, node, parent[cell + step], 1, slot)
    return 0
