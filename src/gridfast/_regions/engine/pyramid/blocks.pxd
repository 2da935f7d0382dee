"""The nodes of a pyramid's first level, made straight from the cells of each small block.

A block's cells are bits of one word, in reading order; a spot is the number of one.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.common cimport count_bits, lowest_bit, poll_signals
from gridfast._regions.engine.pyramid.building cimport add_node
from gridfast._regions.engine.pyramid.graph cimport Graph, Node, weight_of
from gridfast._regions.engine.space.topology cimport (
    AXES, INSIDE, JUNCTION, Point, Topology, cell_at
)
from gridfast._regions.engine.tuning cimport BLOCK, BLOCK_SHIFT


# Until a node's edges are found, `degree` says where to look for them.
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


cdef inline Py_ssize_t blocks_along(const Topology* grid, int axis) noexcept nogil:
    return (grid.shape[axis] + BLOCK - 1) // BLOCK


cdef inline Block first_block(const Topology* grid, Py_ssize_t line) noexcept nogil:
    """Of a line of blocks."""
    cdef Point point
    point.at[0] = <int32_t>(line // blocks_along(grid, 1) * BLOCK if not grid.first_axis else 0)
    point.at[1] = <int32_t>(line * BLOCK - point.at[0] * blocks_along(grid, 1))
    point.at[2] = 0
    return block_around(grid, point)


cdef inline int merge_line(
    Graph* fine, Graph* coarse, Py_ssize_t line, int64_t limit
) except -1 nogil:
    cdef Block block = first_block(fine.grid, line)
    cdef Py_ssize_t col, cols = fine.grid.shape[2], first = block.first
    cdef bint is_thick = block.side[0] == block_layers(fine.grid) and block.side[1] == BLOCK
    for col in range(blocks_along(fine.grid, 2)):
        block.corner.at[2], block.first = <int32_t>(col * BLOCK), first + col * BLOCK
        block.side[2] = min(<Py_ssize_t>BLOCK, cols - col * BLOCK)
        if not (is_thick and block.side[2] == BLOCK and merge_whole(fine, coarse, &block, limit)):
            merge_block(fine, coarse, &block, limit)
        if col & 0xFFFF == 0xFFFF:
            poll_signals()
    return 0


cdef inline int merge_whole(
    Graph* fine, Graph* coarse, const Block* block, int64_t limit
) except -1 nogil:
    """The usual case, in a third of the time: a full block that makes one node. False if not."""
    cdef const Topology* grid = fine.grid
    cdef Py_ssize_t cols = grid.shape[2], layer, row, col, cell = block.first
    cdef int32_t* label = fine.label
    cdef const int64_t* weights = fine.weight
    cdef int32_t own = label[cell], differs = 0, index
    cdef uint32_t odd = 0, links
    cdef int64_t weight = 0
    cdef int axis
    if not grid.links[cell]:
        return False
    for layer in range(block.side[0]):
        for row in range(BLOCK):
            cell = block.first + layer * grid.stride[0] + row * cols
            memcpy(&links, grid.links + cell, BLOCK)
            odd |= links ^ INSIDE * 0x01010101U
            for col in range(BLOCK):
                differs |= label[cell + col] ^ own
        if differs or odd & (INSIDE | JUNCTION) * 0x01010101U:
            return False
        if weights == NULL:
            weight += BLOCK * BLOCK
            continue
        for row in range(BLOCK):
            for col in range(BLOCK):
                weight += weights[block.first + layer * grid.stride[0] + row * cols + col]
    if weight > limit:
        return False
    index = add_node(coarse, own)
    for layer in range(block.side[0]):
        for row in range(BLOCK):
            for col in range(BLOCK):
                label[block.first + layer * grid.stride[0] + row * cols + col] = index
    cdef Node* node = &coarse.nodes[index]
    node.weight, node.cells, node.degree = weight, <int32_t>cells_in_block(grid), AT_FACES
    for axis in range(AXES):
        node.centre.at[axis] = <int32_t>(block.corner.at[axis] + (block.side[axis] >> 1))
    return True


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
    cdef Py_ssize_t cell, col
    cdef int32_t row
    while left:
        row = take_row(grid, block, &left, &cell)
        for col in range(block.side[2]):
            differs |= (label[cell + col] ^ own) & -(row >> col & 1)
        for col in range(block.side[2] if fine.weight != NULL else 0):
            weight += fine.weight[cell + col] & -<int64_t>(row >> col & 1)
    if differs or weight > limit and cells > 1:
        return False
    index, left = add_node(coarse, own), spots
    while left:
        row = take_row(grid, block, &left, &cell)
        for col in range(block.side[2]):
            label[cell + col] ^= (index ^ own) & -(row >> col & 1)
    describe_node(&coarse.nodes[index], grid, block, spots, weight)
    coarse.nodes[index].degree = ANYWHERE if junctions else AT_FACES
    return True


cdef inline int32_t take_row(
    const Topology* grid, const Block* block, uint64_t* spots, Py_ssize_t* cell
) noexcept nogil:
    """Take the first row that has spots, as four bits, and find where it starts."""
    cdef int start = lowest_bit(spots[0]) & -BLOCK
    cdef uint64_t row = spots[0] >> start & 15
    spots[0] ^= row << start
    cell[0] = cell_of_spot(grid, block, start)
    return <int32_t>row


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
        coarse.nodes[index].degree = ANYWHERE
    return 0
