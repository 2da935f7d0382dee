"""A masked grid as a pyramid of graphs.

A node above the grid is a connected piece, with one label, of an aligned square block: 4 x 4 cells
on the first level and twice as wide on each next one. So a connected set of nodes is a connected
set of cells, and a strait is as narrow on every level as it is on the grid.

Only the top level holds labels. Below it, `label` holds each node's parent.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport enlarged, zeros


cdef enum:
    SIDE = 4
    # A node may be this many times as heavy as its level's mean, so dense areas stay finely cut.
    HEAVY = 4


cdef int lay_grid(
    Pyramid* pyramid, const uint8_t* mask, Py_ssize_t rows, Py_ssize_t cols, bint wrap,
    const int64_t* weight, int32_t* label,
) except -1 nogil:
    """Make the grid the only level of a zeroed pyramid. `mask` holds zeros and ones."""
    cdef Graph* grid = &pyramid.level[0]
    cdef Py_ssize_t row
    grid.count, grid.rows, grid.cols = rows * cols, rows, cols
    grid.weight, grid.label = weight, label
    grid.links = <uint8_t*>zeros(grid.count, 1)
    for row in range(rows):
        # With one or two columns the seam joins nothing new.
        link_row(
            grid.links + row * cols, mask + row * cols, cols, row > 0, row + 1 < rows,
            wrap and cols > 2,
        )
    return 0


cdef void link_row(
    uint8_t* links, const uint8_t* mask, Py_ssize_t cols, bint north, bint south, bint wrap
) noexcept nogil:
    cdef const uint8_t* above = mask - cols if north else mask
    cdef const uint8_t* below = mask + cols if south else mask
    cdef uint8_t up = NORTH if north else 0, down = SOUTH if south else 0
    cdef Py_ssize_t col
    # Three loops without branches, which compilers vectorise.
    for col in range(cols):
        links[col] = -mask[col] & (INSIDE | -above[col] & up | -below[col] & down)
    for col in range(1, cols):
        links[col] |= -(mask[col] & mask[col - 1]) & WEST
    for col in range(cols - 1):
        links[col] |= -(mask[col] & mask[col + 1]) & EAST
    if wrap and mask[0] and mask[cols - 1]:
        links[0] |= WEST_SEAM
        links[cols - 1] |= EAST_SEAM


cdef int coarsen(Pyramid* pyramid, Py_ssize_t enough, int64_t total, int64_t light) except -1 nogil:
    """Add levels until one has `enough` nodes or fewer. Nodes up to `light` are never too heavy."""
    cdef Graph* fine = &pyramid.level[0]
    cdef double limit
    while fine.count > enough and pyramid.top + 1 < MAX_LEVELS:
        pyramid.top += 1
        limit = <double>total / fine.count * HEAVY * (SIDE * SIDE if pyramid.top == 1 else 4)
        limit = min(max(limit, <double>light), <double>total)
        if pyramid.top == 1:
            merge_cells(fine, fine + 1, <int64_t>limit)
        else:
            merge_nodes(fine, fine + 1, <int64_t>limit, pyramid.top + 1)
        fine += 1
    return 0


cdef void drop_top(Pyramid* pyramid) noexcept nogil:
    cdef Graph* graph = &pyramid.level[pyramid.top]
    free(graph.label)
    free(graph.nodes)
    free(graph.edges)
    memset(graph, 0, sizeof(Graph))
    pyramid.top -= 1


cdef void free_pyramid(Pyramid* pyramid) noexcept nogil:
    while pyramid.top > 0:
        drop_top(pyramid)
    free(pyramid.level[0].links)


cdef inline int32_t add_node(
    Graph* graph, int32_t label, Py_ssize_t row, Py_ssize_t col
) except -1 nogil:
    cdef Py_ssize_t room = graph.node_room, node = graph.count
    if node == room:
        graph.label = <int32_t*>enlarged(graph.label, &room, node + 1, sizeof(int32_t))
        graph.nodes = <Node*>enlarged(graph.nodes, &graph.node_room, node + 1, sizeof(Node))
    graph.label[node] = label
    graph.nodes[node] = Node(0, 0, 0, 0, <int32_t>row, <int32_t>col)
    graph.count += 1
    return <int32_t>node


cdef int reserve(Graph* graph, Py_ssize_t nodes) except -1 nogil:
    """Start a level with its node 0, and with room for about `nodes` more."""
    cdef Py_ssize_t room = 0
    graph.label = <int32_t*>enlarged(NULL, &room, nodes + 16, sizeof(int32_t))
    graph.nodes = <Node*>enlarged(NULL, &graph.node_room, nodes + 16, sizeof(Node))
    graph.edges = <Edge*>enlarged(NULL, &graph.edge_room, 4 * nodes, sizeof(Edge))
    return add_node(graph, 0, 0, 0)


cdef inline int add_edge(Graph* graph, Node* node, int32_t to, int32_t length) except -1 nogil:
    """Add to the last node's edges."""
    cdef Py_ssize_t at
    for at in range(node.first_edge, graph.edge_count):
        if graph.edges[at].to == to:
            graph.edges[at].length += length
            return 0
    at = graph.edge_count
    if at == graph.edge_room:
        graph.edges = <Edge*>enlarged(graph.edges, &graph.edge_room, at + 1, sizeof(Edge))
    graph.edges[at] = Edge(to, length)
    graph.edge_count += 1
    node.degree += 1
    return 0


cdef int merge_cells(Graph* grid, Graph* coarse, int64_t limit) except -1 nogil:
    cdef Py_ssize_t down, across, node, blocks = 0
    reserve(coarse, grid.count // (SIDE * SIDE) * 9 // 8)
    for down in range((grid.rows + SIDE - 1) // SIDE):
        for across in range((grid.cols + SIDE - 1) // SIDE):
            if not merge_plain_block(grid, coarse, down * SIDE, across * SIDE, limit):
                merge_pieces(grid, coarse, down * SIDE, across * SIDE, limit)
            blocks += 1
            if blocks & 0x3FFFF == 0:
                poll_signals()
    for node in range(1, coarse.count):
        join_block(grid, coarse, <int32_t>node)
        if node & 0x3FFFF == 0:
            poll_signals()
    return 0


cdef inline int merge_plain_block(
    Graph* grid, Graph* coarse, Py_ssize_t top, Py_ssize_t left, int64_t limit
) except -1 nogil:
    """Deal with a block that is all outside or all one node, as most are. False for any other."""
    if top + SIDE > grid.rows or left + SIDE > grid.cols:
        return False
    cdef Py_ssize_t cols = grid.cols, corner = top * cols + left, row, col
    cdef int32_t* label = grid.label + corner
    cdef int32_t differs = 0, node
    cdef uint8_t every = INSIDE, some = 0
    cdef int64_t weight = SIDE * SIDE
    for row in range(SIDE):
        for col in range(SIDE):
            every &= grid.links[corner + row * cols + col]
            some |= grid.links[corner + row * cols + col]
            differs |= label[row * cols + col] ^ label[0]
    if not every or differs:
        return not some
    if grid.weight != NULL:
        weight = 0
        for row in range(SIDE):
            for col in range(SIDE):
                weight += grid.weight[corner + row * cols + col]
    if weight > limit:
        return False
    node = add_node(coarse, label[0], top + SIDE // 2, left + SIDE // 2)
    coarse.nodes[node].weight, coarse.nodes[node].cells = weight, SIDE * SIDE
    for row in range(SIDE):
        for col in range(SIDE):
            label[row * cols + col] = node
    return True


cdef int merge_pieces(
    Graph* grid, Graph* coarse, Py_ssize_t top, Py_ssize_t left, int64_t limit
) except -1 nogil:
    """Flood each piece of one block. A spot is a cell's place in its block, row by row."""
    cdef Py_ssize_t corner = top * grid.cols + left, cell
    cdef int queue[SIDE * SIDE]
    cdef int waiting = 0, first, spot, count, done, side, rows, cols
    cdef int32_t node
    cdef int64_t weight
    for rows in range(min(<Py_ssize_t>SIDE, grid.rows - top)):
        for cols in range(min(<Py_ssize_t>SIDE, grid.cols - left)):
            if grid.links[corner + rows * grid.cols + cols]:
                waiting |= 1 << (rows * SIDE + cols)
    for first in range(SIDE * SIDE):
        if not waiting >> first & 1:
            continue
        waiting ^= 1 << first
        cell = corner + first // SIDE * grid.cols + first % SIDE
        node = add_node(coarse, grid.label[cell], top, left)
        weight, grid.label[cell] = weight_of(grid, cell), node
        queue[0], count, done, rows, cols = first, 1, 0, 0, 0
        while done < count:
            rows += queue[done] // SIDE
            cols += queue[done] % SIDE
            for side in range(4):
                spot = beside(queue[done], side)
                if not waiting >> spot & 1:
                    continue
                cell = corner + spot // SIDE * grid.cols + spot % SIDE
                if grid.label[cell] == coarse.label[node] and (
                    weight + weight_of(grid, cell) <= limit
                ):
                    waiting ^= 1 << spot
                    weight += weight_of(grid, cell)
                    grid.label[cell], queue[count] = node, spot
                    count += 1
            done += 1
        coarse.nodes[node].weight, coarse.nodes[node].cells = weight, count
        coarse.nodes[node].row += (2 * rows + count) // (2 * count)
        coarse.nodes[node].col += (2 * cols + count) // (2 * count)
    return 0


cdef inline int beside(int spot, int side) noexcept nogil:
    """The next spot on that side, or the same one at the block's edge."""
    if side == 0:
        return spot - SIDE if spot >= SIDE else spot
    if side == 1:
        return spot + SIDE if spot < SIDE * (SIDE - 1) else spot
    if side == 2:
        return spot - 1 if spot % SIDE > 0 else spot
    return spot + 1 if spot % SIDE < SIDE - 1 else spot


cdef inline int join_block(const Graph* grid, Graph* coarse, int32_t index) except -1 nogil:
    """Find the edges of a node of the first level."""
    cdef Node* node = &coarse.nodes[index]
    cdef Py_ssize_t top = node.row & -SIDE, left = node.col & -SIDE, cols = grid.cols
    cdef Py_ssize_t corner = top * cols + left, row, col
    cdef Around around
    cdef int i
    node.first_edge = coarse.edge_count
    if node.cells == SIDE * SIDE and top and left and top + SIDE < grid.rows and left + SIDE < cols:
        join_side(coarse, node, grid.label + corner - cols, 1)
        join_side(coarse, node, grid.label + corner - 1, cols)
        join_side(coarse, node, grid.label + corner + SIDE, cols)
        return join_side(coarse, node, grid.label + corner + SIDE * cols, 1)
    for row in range(top, min(top + SIDE, grid.rows)):
        for col in range(left, min(left + SIDE, cols)):
            if grid.label[row * cols + col] == index:
                look(grid, row * cols + col, &around)
                for i in range(around.count):
                    if grid.label[around.edge[i].to] != index:
                        add_edge(coarse, node, grid.label[around.edge[i].to], 1)
    return 0


cdef inline int join_side(
    Graph* coarse, Node* node, const int32_t* parent, Py_ssize_t stride
) except -1 nogil:
    cdef int i
    if coarse.nodes[parent[0]].cells == SIDE * SIDE:
        return add_edge(coarse, node, parent[0], SIDE)
    for i in range(SIDE):
        if parent[i * stride]:
            add_edge(coarse, node, parent[i * stride], 1)
    return 0


cdef int merge_nodes(Graph* fine, Graph* coarse, int64_t limit, int shift) except -1 nogil:
    cdef int32_t* members = <int32_t*>zeros(2 * fine.count, sizeof(int32_t))
    cdef int32_t* parent = members + fine.count
    cdef Py_ssize_t node, count = 0
    try:
        reserve(coarse, fine.count // 3)
        for node in range(1, fine.count):
            if not parent[node]:
                count += merge_piece(fine, coarse, node, members + count, parent, limit, shift)
            if node & 0x3FFFF == 0:
                poll_signals()
        for node in range(fine.count):
            fine.label[node] = parent[node]
        join_nodes(fine, coarse, members)
    finally:
        free(members)
    return 0


cdef inline Py_ssize_t merge_piece(
    const Graph* fine, Graph* coarse, Py_ssize_t first, int32_t* members, int32_t* parent,
    int64_t limit, int shift,
) except -1 nogil:
    """Flood one piece of a block of side 2^shift into `members`, and return their number."""
    cdef const Node* start = &fine.nodes[first]
    cdef const Node* node
    cdef int32_t index = add_node(coarse, fine.label[first], 0, 0), other
    cdef int64_t weight = start.weight, rows = 0, cols = 0, cells = 0
    cdef Py_ssize_t count = 1, done = 0, at
    members[0], parent[first] = <int32_t>first, index
    while done < count:
        node = &fine.nodes[members[done]]
        done += 1
        cells += node.cells
        rows += <int64_t>node.row * node.cells
        cols += <int64_t>node.col * node.cells
        for at in range(node.first_edge, node.first_edge + node.degree):
            other = fine.edges[at].to
            if (
                not parent[other]
                and (fine.nodes[other].row ^ start.row | fine.nodes[other].col ^ start.col) >> shift
                == 0
                and fine.label[other] == fine.label[first]
                and weight + fine.nodes[other].weight <= limit
            ):
                weight += fine.nodes[other].weight
                members[count], parent[other] = other, index
                count += 1
    coarse.nodes[index] = Node(
        weight, 0, 0, <int32_t>cells, <int32_t>(rows // cells), <int32_t>(cols // cells)
    )
    return count


cdef int join_nodes(const Graph* fine, Graph* coarse, const int32_t* members) except -1 nogil:
    """Find a level's edges. `members` lists the finer nodes in the order of their parents."""
    cdef Py_ssize_t i
    cdef int32_t index, last = 0
    cdef Around around
    cdef int j
    for i in range(fine.count - 1):
        index = fine.label[members[i]]
        if index != last:
            coarse.nodes[index].first_edge, last = coarse.edge_count, index
        look(fine, members[i], &around)
        for j in range(around.count):
            if fine.label[around.edge[j].to] != index:
                add_edge(
                    coarse, &coarse.nodes[index], fine.label[around.edge[j].to],
                    around.edge[j].length,
                )
    return 0
