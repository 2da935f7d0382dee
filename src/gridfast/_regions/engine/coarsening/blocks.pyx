"""The level above a lattice, made straight from the cells of each small block.

A block's cells are the bits of one word, in reading order; a spot is the number of one. Bands of
blocks are merged side by side, then numbered, and then joined by edges.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.arena cimport Arena, hold, rewind, take
from gridfast._core.common cimport CACHE_MISS, count_bits, lowest_bit, spend
from gridfast._core.containers cimport enlarged
from gridfast._core.team cimport MOST_SLICES, count_slices, run_slices
from gridfast._regions.engine.coarsening.building cimport (
    Nodes, add_nodes, join_slices, rows_of_slice
)
from gridfast._regions.engine.coarsening.grading cimport BLOCK, BLOCK_SHIFT, Grading, widest_at
from gridfast._regions.engine.graph.level cimport MAIN, Level, point_of, weight_of
from gridfast._regions.engine.state cimport State
from gridfast._space.edges cimport Neighbours, Rows, add_edge, end_row, merge_edge, neighbour
from gridfast._space.geometry cimport AXES, Point, dot, offset_between
from gridfast._space.lattice cimport (
    FACES, INSIDE, JUNCTION, Lattice, Position, axis_of, cell_at, cell_neighbours
)


cdef struct Blob:
    # Connected cells of one block, which make a node.
    uint64_t spots
    int64_t weight
    Position corner
    int32_t label
    bint has_junction


cdef struct Band:
    Blob* blob
    Py_ssize_t count, room
    Py_ssize_t before  # the nodes of earlier bands
    uint8_t padding[64]  # keeps two threads' counts off one cache line


cdef struct Blocks:
    const Level* fine
    const Lattice* lattice
    const Grading* grading
    int64_t limit
    uint64_t whole  # the spots of a full block
    Py_ssize_t offset[64]  # of each spot's cell from the corner's
    Band band[MOST_SLICES]
    Nodes* nodes


cdef int merge_blocks(State* state, const Grading* grading, int64_t limit) except -1 nogil:
    """No node of several cells weighs more than `limit`, or has two labels."""
    cdef const Lattice* lattice = state.levels[0].lattice
    cdef Arena* arena = &state.arena
    cdef Py_ssize_t held = arena.count, count = 1, at
    cdef Py_ssize_t lines = blocks_along(lattice, 0) * blocks_along(lattice, 1)
    cdef Py_ssize_t slices = count_slices(state.workers, lattice.cells)
    cdef Blocks* blocks = <Blocks*>take(arena, 1, sizeof(Blocks))
    blocks.fine, blocks.lattice, blocks.grading = state.levels, lattice, grading
    blocks.limit, blocks.whole = limit, ~<uint64_t>0 >> 16 * max(BLOCK - lattice.shape[0], 0)
    for at in range(64):
        blocks.offset[at] = (at >> 4) * lattice.stride[0] + (at >> 2 & 3) * lattice.stride[1]
        blocks.offset[at] += at % 4
    for at in range(slices):
        hold(arena, &blocks.band[at].blob)
    run_slices(state.workers, merge_band, blocks, lines, slices)
    for at in range(slices):
        blocks.band[at].before, count = count - 1, count + blocks.band[at].count
    blocks.nodes = add_nodes(state, count, slices)
    run_slices(state.workers, number_band, blocks, lines, slices)
    run_slices(state.workers, join_band, blocks, lines, slices)
    join_slices(state, blocks.nodes)
    rewind(arena, held)
    return 0


cdef inline Py_ssize_t blocks_along(const Lattice* lattice, int axis) noexcept nogil:
    return (lattice.shape[axis] + BLOCK - 1) // BLOCK


cdef inline Py_ssize_t side_of_block(
    const Lattice* lattice, Position corner, int axis
) noexcept nogil:
    return min(<Py_ssize_t>BLOCK, lattice.shape[axis] - corner.at[axis])


cdef Position corner_of_line(const Lattice* lattice, Py_ssize_t line) noexcept nogil:
    cdef Position corner
    corner.at[0] = <int32_t>(line // blocks_along(lattice, 1) * BLOCK)
    corner.at[1], corner.at[2] = <int32_t>(line % blocks_along(lattice, 1) * BLOCK), 0
    return corner


cdef inline int offset_along(int spot, int axis) noexcept nogil:
    return spot >> BLOCK_SHIFT * (AXES - 1 - axis) & BLOCK - 1


cdef inline uint64_t beside(uint64_t spots, int face) noexcept nogil:
    """The spots that lie through a face from these, within the block."""
    cdef int axis = axis_of(face), step = 16 >> 2 * axis
    cdef uint64_t inner = 0x7777777777777777ULL if axis == 2 else 0x0FFF0FFF0FFF0FFFULL
    inner = inner if axis else ~<uint64_t>0
    return spots >> step & inner if face < AXES else (spots & inner) << step


cdef inline uint64_t around_spots(uint64_t spots) noexcept nogil:
    cdef uint64_t found = 0
    cdef int face
    for face in range(FACES):
        found |= beside(spots, face)
    return found


cdef inline uint64_t cube_around(int spot, int shift) noexcept nogil:
    """The aligned one with a side of 2^shift."""
    if shift >= BLOCK_SHIFT:
        return ~<uint64_t>0
    return <uint64_t>0x330033 << (spot & 0b101010) if shift else <uint64_t>1 << spot


cdef int merge_band(void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn) except -1 nogil:
    """Until the bands are numbered, each counts its nodes from 1."""
    cdef Blocks* blocks = <Blocks*>job
    cdef Band* band = &blocks.band[turn]
    cdef Py_ssize_t across = blocks_along(blocks.lattice, 2), line, col, spent = 0
    cdef Position corner
    band.blob = <Blob*>enlarged(NULL, &band.room, (stop - first) * across // 8 * 9, sizeof(Blob))
    for line in range(first, stop):
        corner = corner_of_line(blocks.lattice, line)
        for col in range(across):
            corner.at[2] = <int32_t>(col * BLOCK)
            merge_block(blocks, band, corner)
            spend(&spent, CACHE_MISS)
    return 0


cdef inline int merge_block(Blocks* blocks, Band* band, Position corner) except -1 nogil:
    cdef const Lattice* lattice = blocks.lattice
    cdef Py_ssize_t first = cell_at(lattice, corner), cols = side_of_block(lattice, corner, 2)
    cdef Py_ssize_t layer, row
    cdef uint64_t waiting = 0, spots
    cdef uint32_t links, any_links = 0
    for layer in range(side_of_block(lattice, corner, 0)):
        for row in range(side_of_block(lattice, corner, 1)):
            links = links_of_row(lattice.links + first + blocks.offset[16 * layer + 4 * row], cols)
            any_links |= links
            # The product gathers each byte's INSIDE bit into four adjacent ones.
            spots = <uint64_t>(links // INSIDE & 0x01010101) * 0x01020408 >> 24 & 15
            waiting |= spots << 16 * layer + 4 * row
    cdef Blob blob
    blob.corner, blob.has_junction = corner, any_links & JUNCTION * 0x01010101U != 0
    cdef int widest = widest_at(blocks.grading, corner)
    while waiting:
        spots = waiting & cube_around(lowest_bit(waiting), widest)
        if spots != blocks.whole or not take_whole(blocks, &blob, first, band.count + 1):
            take_connected(blocks, &blob, first, spots, band.count + 1)
        band.blob = <Blob*>enlarged(band.blob, &band.room, band.count + 1, sizeof(Blob))
        band.blob[band.count] = blob
        band.count += 1
        waiting ^= blob.spots
    return 0


cdef inline uint32_t links_of_row(const uint8_t* links, Py_ssize_t count) noexcept nogil:
    cdef uint32_t word = 0
    cdef Py_ssize_t col
    if count == BLOCK:
        memcpy(&word, links, BLOCK)  # little-endian, as every platform is
        return word
    for col in range(count):
        word |= <uint32_t>links[col] << 8 * col
    return word


cdef inline bint take_whole(
    const Blocks* blocks, Blob* blob, Py_ssize_t first, Py_ssize_t node
) noexcept nogil:
    """The usual case, in a third of the time: a full block that makes one node. False if not."""
    cdef int32_t* label = blocks.fine.label + first
    cdef const int64_t* weights = blocks.fine.weight[MAIN]
    cdef Py_ssize_t rows = BLOCK * min(blocks.lattice.shape[0], <Py_ssize_t>BLOCK), row, col, start
    cdef int32_t own = label[0], differs = 0
    cdef int64_t weight = 0 if weights != NULL else BLOCK * rows
    for row in range(rows):
        start = blocks.offset[BLOCK * row]
        for col in range(BLOCK):
            differs |= label[start + col] ^ own
        for col in range(BLOCK if weights != NULL else 0):
            weight += weights[first + start + col]
    if differs or weight > blocks.limit:
        return False
    for row in range(rows):
        start = blocks.offset[BLOCK * row]
        for col in range(BLOCK):
            label[start + col] = <int32_t>node
    blob.spots, blob.weight, blob.label = blocks.whole, weight, own
    return True


cdef void take_connected(
    const Blocks* blocks, Blob* blob, Py_ssize_t first, uint64_t waiting, Py_ssize_t node
) noexcept nogil:
    """Flood from the first waiting spot, a ring at a time."""
    cdef int32_t* label = blocks.fine.label
    cdef uint64_t offered = waiting & -waiting, spots = 0, bit, ring
    cdef int32_t own = label[first + blocks.offset[lowest_bit(waiting)]]
    cdef int64_t weight = 0
    cdef Py_ssize_t cell
    while offered:
        waiting, ring = waiting ^ offered, 0
        while offered:
            bit, cell = offered & -offered, first + blocks.offset[lowest_bit(offered)]
            offered ^= bit
            if label[cell] == own and (
                weight + weight_of(blocks.fine, cell) <= blocks.limit or not spots
            ):
                weight += weight_of(blocks.fine, cell)
                label[cell], spots, ring = <int32_t>node, spots | bit, ring | bit
        offered = around_spots(ring) & waiting
    blob.spots, blob.weight, blob.label = spots, weight, own


cdef int number_band(void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn) except -1 nogil:
    cdef Blocks* blocks = <Blocks*>job
    cdef const Band* band = &blocks.band[turn]
    cdef const Lattice* lattice = blocks.lattice
    cdef int32_t before = <int32_t>band.before
    cdef Py_ssize_t at, layer, cell
    cdef Position corner
    cdef int32_t* parent
    for at in range(band.count):
        describe_node(blocks, &band.blob[at], before + 1 + at)
    for at in range(first, stop if before else first):
        corner = corner_of_line(lattice, at)
        for layer in range(side_of_block(lattice, corner, 0)):
            parent = blocks.fine.label + cell_at(lattice, corner) + layer * lattice.stride[0]
            for cell in range(side_of_block(lattice, corner, 1) * lattice.shape[2]):
                parent[cell] += before if parent[cell] else 0
    return 0


cdef inline void describe_node(Blocks* blocks, const Blob* blob, Py_ssize_t node) noexcept nogil:
    cdef Nodes* nodes = blocks.nodes
    cdef int cells = count_bits(blob.spots), axis, moment
    cdef uint64_t further
    nodes.label[node], nodes.weight[node], nodes.cells[node] = blob.label, blob.weight, cells
    for axis in range(blocks.lattice.first_axis, AXES):
        further, moment = beside(blob.spots, axis), 0
        if blob.spots == blocks.whole and (axis or cells == 64):
            further, moment = 0, 3 * cells // 2
        while further:
            further, moment = beside(further, axis), moment + count_bits(further)
        nodes.point[node].at[axis] = blob.corner.at[axis] + <float>moment / cells


cdef int join_band(void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn) except -1 nogil:
    cdef Blocks* blocks = <Blocks*>job
    cdef const Band* band = &blocks.band[turn]
    cdef Rows* rows = rows_of_slice(blocks.nodes, turn, band.count)
    cdef Py_ssize_t at, node, spent = 0
    cdef int face
    for at in range(band.count):
        node = band.before + 1 + at
        for face in range(blocks.lattice.first_axis, FACES - blocks.lattice.first_axis):
            join_face(blocks, &band.blob[at], node, face, rows, blocks.nodes.slot[turn])
        if band.blob[at].has_junction:
            join_junctions(blocks, &band.blob[at], node, rows, blocks.nodes.slot[turn])
        end_row(rows)
        spend(&spent, CACHE_MISS)
    return 0


cdef inline int join_face(
    Blocks* blocks, const Blob* blob, Py_ssize_t node, int face, Rows* rows, int32_t* slot
) except -1 nogil:
    """Find a node's edges and coast on one side, but for the edges of its junctions."""
    cdef const Lattice* lattice = blocks.lattice
    cdef const int32_t* parent = blocks.fine.label
    cdef const int32_t* cells = blocks.nodes.cells
    cdef Py_ssize_t first = cell_at(lattice, blob.corner), step = lattice.step[face], cell, ahead
    cdef uint64_t exposed = blob.spots & ~beside(blob.spots, FACES - 1 - face)
    cdef int axis = axis_of(face), spot = lowest_bit(exposed)
    cell = first + blocks.offset[spot]
    # Between two whole blocks, one cell tells all.
    if blob.spots == blocks.whole and not blob.has_junction and lattice.links[cell] >> face & 1:
        if cells[parent[cell + step]] == cells[node]:
            return add_edge(rows, parent[cell + step], cells[node] // BLOCK * lattice.face[axis])
    while exposed:
        spot, exposed = lowest_bit(exposed), exposed & exposed - 1
        cell = first + blocks.offset[spot]
        if not lattice.links[cell] >> face & 1:
            ahead = blob.corner.at[axis] + offset_along(spot, axis) + (-1 if face < AXES else 1)
            blocks.nodes.coast[node] += <int>(0 <= ahead < lattice.shape[axis])
        elif not lattice.links[cell] & JUNCTION:
            merge_edge(rows, slot, parent[cell + step], lattice.face[axis])
    return 0


cdef int join_junctions(
    const Blocks* blocks, const Blob* blob, Py_ssize_t node, Rows* rows, int32_t* slot
) except -1 nogil:
    """A bridge counts as endless coast, since a plane would shave a sliver off its far side."""
    cdef Py_ssize_t first = cell_at(blocks.lattice, blob.corner), cell, i
    cdef uint64_t spots = blob.spots
    cdef Point step
    cdef Neighbours around
    cdef int32_t other
    while spots:
        cell, spots = first + blocks.offset[lowest_bit(spots)], spots & spots - 1
        around = cell_neighbours(blocks.lattice, cell)
        for i in range(around.count if blocks.lattice.links[cell] & JUNCTION else 0):
            other = blocks.fine.label[neighbour(around, i)]
            if other != node:
                merge_edge(rows, slot, other, around.edge[i].length)
                step = offset_between(
                    blocks.fine.geometry, point_of(blocks.fine, cell),
                    point_of(blocks.fine, neighbour(around, i)),
                )
                if dot(step, step) > BLOCK * BLOCK:
                    blocks.nodes.coast[node] = INFINITY
    return 0
