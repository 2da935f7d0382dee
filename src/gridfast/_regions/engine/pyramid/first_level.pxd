"""The first level of a pyramid: bands of blocks are merged side by side, and then joined."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from gridfast._core.common cimport CACHE_MISS, spend
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.pyramid.blocks cimport (
    AT_FACES, Block, block_around, blocks_along, cells_in_block, first_block, merge_line
)
from gridfast._regions.engine.pyramid.building cimport (
    Edges, add_edge, add_new_edge, free_level, join_level, reserve_nodes, start_level
)
from gridfast._regions.engine.pyramid.graph cimport Graph, Node
from gridfast._regions.engine.space.topology cimport (
    ALL_FACES, AXES, FACES, Neighbours, Topology, axis_of, cell_neighbours, neighbour
)
from gridfast._regions.engine.team cimport count_slices, run_slices
from gridfast._regions.engine.tuning cimport BLOCK, MOST_SLICES


cdef struct Bands:
    Graph* fine
    int64_t limit
    Graph* band  # the nodes of each, from 1; the first's go straight to the level
    Py_ssize_t before[MOST_SLICES]  # the nodes in the bands before each


cdef inline int merge_cells(Graph* fine, int64_t limit) except -1 nogil:
    cdef const Topology* grid = fine.grid
    cdef Py_ssize_t lines = blocks_along(grid, 0) * blocks_along(grid, 1), turn
    cdef Py_ssize_t slices = count_slices(&grid.team, grid.cells)
    cdef Graph* coarse = fine + 1
    cdef Bands bands
    bands.fine, bands.limit, bands.band = fine, limit, <Graph*>zeros(slices, sizeof(Graph))
    try:
        run_slices(&grid.team, merge_band, &bands, lines, slices)
        for turn in range(1, slices):
            bands.before[turn] = coarse.count - 1
            coarse.count += bands.band[turn].count - 1
        reserve_nodes(coarse, coarse.count)
        run_slices(&grid.team, renumber_band, &bands, lines, slices)
    finally:
        for turn in range(slices):
            free_level(&bands.band[turn])
        free(bands.band)
    return join_level(fine, join_block, NULL)


cdef inline int merge_band(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Bands* bands = <Bands*>job
    cdef const Topology* grid = bands.fine.grid
    cdef Graph* band = &bands.band[turn] if turn else bands.fine + 1
    cdef Py_ssize_t line, spent = 0, blocks = blocks_along(grid, 2)
    start_level(band, (stop - first) * blocks // 8 * 9)
    for line in range(first, stop):
        merge_line(bands.fine, band, line, bands.limit)
        spend(&spent, blocks * CACHE_MISS)
    return 0


cdef inline int renumber_band(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Bands* bands = <Bands*>job
    cdef const Topology* grid = bands.fine.grid
    cdef const Graph* band = &bands.band[turn]
    cdef Graph* coarse = bands.fine + 1
    cdef Py_ssize_t line, layer, cell
    cdef int32_t* parent
    cdef Block block
    if not turn:
        return 0
    cdef int32_t before = <int32_t>bands.before[turn]
    memcpy(coarse.nodes + before + 1, band.nodes + 1, (band.count - 1) * sizeof(Node))
    memcpy(coarse.label + before + 1, band.label + 1, (band.count - 1) * sizeof(int32_t))
    for line in range(first, stop):
        block = first_block(grid, line)
        for layer in range(block.side[0]):
            parent = bands.fine.label + block.first + layer * grid.stride[0]
            for cell in range(block.side[1] * grid.shape[2]):
                parent[cell] += before if parent[cell] else 0
    return 0


cdef inline int join_block(
    const Graph* fine, Node* node, const void* unused, Edges* edges
) except -1 nogil:
    """Find the edges and the coast of a node."""
    cdef const Topology* grid = fine.grid
    cdef int32_t index = <int32_t>(node - fine[1].nodes), other
    cdef Block block = block_around(grid, node.centre)
    cdef Py_ssize_t layer, row, col, cell, i
    cdef Neighbours around
    cdef int faces
    if node.degree == AT_FACES:
        return join_faces(fine, node, &block, edges)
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
                        add_edge(edges, other, around.edge[i].length)
    return 0


cdef inline int join_faces(
    const Graph* fine, Node* node, const Block* block, Edges* edges
) except -1 nogil:
    """Between two whole blocks, one cell tells all."""
    cdef const Topology* grid = fine.grid
    cdef const Node* nodes = fine[1].nodes
    cdef const int32_t* parent = fine.label + block.first
    cdef Py_ssize_t whole = cells_in_block(grid)
    cdef int32_t other
    cdef int face, axis
    for face in range(FACES):
        axis = axis_of(face)
        if face < AXES and block.corner.at[axis]:
            other = parent[-grid.stride[axis]]
        elif face >= AXES and block.corner.at[axis] < grid.shape[axis] - BLOCK:
            other = parent[BLOCK * grid.stride[axis]]
        else:
            continue
        if node.cells == whole == nodes[other].cells:
            add_new_edge(edges, other, <int32_t>(whole // BLOCK))
        else:
            join_face(fine, <int32_t>(node - nodes), block, axis, -1 if face < AXES else 1, edges)
    return 0


cdef inline int faces_within(
    const Topology* grid, const Block* block, int axis, Py_ssize_t offset
) noexcept nogil:
    """How many of a cell's two faces across an axis are not the grid's own edge."""
    offset += block.corner.at[axis]
    return <int>(offset > 0) + <int>(offset + 1 < grid.shape[axis])


cdef inline int join_face(
    const Graph* fine, int32_t index, const Block* block, int axis, int sign, Edges* edges
) except -1 nogil:
    """Add a node's edges through its block's first (-1) or last (1) face across an axis."""
    cdef const Topology* grid = fine.grid
    cdef Py_ssize_t step = sign * grid.stride[axis], i, j, cell, count = 0
    cdef const int32_t* parent = fine.label + block.first + (BLOCK - 1) * max(step, 0)
    cdef Node* nodes = fine[1].nodes
    cdef int outer = axis == 0, inner = 2 - (axis == 2)
    cdef int32_t other, faces = 0, differs = 0
    cdef int32_t beyond[BLOCK * BLOCK + 1]
    # Without branches, which a porous space would mispredict.
    for i in range(block.side[outer]):
        for j in range(block.side[inner]):
            cell = i * grid.stride[outer] + j * grid.stride[inner]
            beyond[count] = other = parent[cell + step]
            faces += parent[cell] == index
            count += (parent[cell] == index) & (other != 0)
    nodes[index].coast += faces - <int32_t>count
    for i in range(count):
        differs |= beyond[i] ^ beyond[0]
    if count and not differs:
        return add_edge(edges, beyond[0], <int32_t>count)
    for i in range(count):
        add_edge(edges, beyond[i], 1)
    return 0
