"""Pyramids whose nodes stay small where regions need room: between seeds, and in crowded lanes."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.growing.terrain cimport level_shift, width_of
from gridfast._regions.engine.pyramid.coarsening cimport Pyramid, coarsen_once
from gridfast._regions.engine.pyramid.graph cimport Graph
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport AXES, Point, Topology
from gridfast._regions.engine.state cimport Partition
from gridfast._regions.engine.tuning cimport (
    BAD_JAM, BLOCK, BLOCK_SHIFT, CHEAP_DRAFT, JAM_PERCENT, NODES_PER_LANE
)


cdef struct Grading:
    const Topology* grid
    Py_ssize_t shape[AXES]  # in blocks of the first level
    uint8_t* ceiling  # for each: 1 more than the largest shift of its nodes, or 0 for no limit
    bint limited  # whether any block is


cdef inline int open_grading(Grading* grading, const Topology* grid, bint halves) except -1 nogil:
    """If `halves`, no node is wider than half a block."""
    cdef int axis
    grading.grid = grid
    for axis in range(AXES):
        grading.shape[axis] = (grid.shape[axis] + BLOCK - 1) // BLOCK
    cdef Py_ssize_t blocks = grading.shape[0] * grading.shape[1] * grading.shape[2]
    grading.ceiling, grading.limited = <uint8_t*>zeros(blocks, 1), halves
    if halves:
        memset(grading.ceiling, BLOCK_SHIFT, blocks)
    return 0


cdef inline Py_ssize_t block_index(const Grading* grading, Point point, int shift) noexcept nogil:
    """The first of the small blocks in the one of side 2^shift round a point."""
    cdef Py_ssize_t index = 0
    cdef int axis
    for axis in range(AXES):
        index = index * grading.shape[axis] + (point.at[axis] >> shift << (shift - BLOCK_SHIFT))
    return index


cdef inline void limit_around(
    Grading* grading, Point point, int64_t radius, int shift
) noexcept nogil:
    """Keep the nodes near a point to a side of 2^shift."""
    cdef Py_ssize_t start[AXES]
    cdef Py_ssize_t stop[AXES]
    cdef Py_ssize_t layer, row, col
    cdef uint8_t* line
    cdef int axis
    for axis in range(AXES):
        start[axis] = max(point.at[axis] - radius, 0) >> BLOCK_SHIFT
        stop[axis] = min(((point.at[axis] + radius) >> BLOCK_SHIFT) + 1, grading.shape[axis])
    for layer in range(start[0], stop[0]):
        for row in range(start[1], stop[1]):
            line = grading.ceiling + (layer * grading.shape[1] + row) * grading.shape[2]
            for col in range(start[2], stop[2]):
                line[col] = min(<uint8_t>(line[col] - 1), <uint8_t>shift) + 1
    grading.limited = True


cdef inline int separate_seeds(
    Grading* grading, const Point* seeds, Py_ssize_t count, int levels
) except -1 nogil:
    """Let no node hold two seeds."""
    cdef Py_ssize_t blocks = grading.shape[0] * grading.shape[1] * grading.shape[2], at, block
    cdef uint8_t* held = <uint8_t*>zeros(blocks, 1)
    cdef int64_t reach
    cdef int shift
    for shift in range(BLOCK_SHIFT, BLOCK_SHIFT + levels):
        # A node's limit is read at its centre, which may be anywhere in half such a block.
        reach = (<int64_t>1 << (shift - 1)) - 1 if shift > BLOCK_SHIFT + 1 else 0
        for at in range(count):
            block = block_index(grading, seeds[at], shift)
            held[block] = min(held[block] + 1, 2)
        for at in range(count):
            block = block_index(grading, seeds[at], shift)
            if held[block] > 1:
                limit_around(grading, seeds[at], reach, shift - 1 if shift > BLOCK_SHIFT else 0)
        for at in range(count):
            held[block_index(grading, seeds[at], shift)] = 0
    free(held)
    return 0


cdef inline Py_ssize_t make_way(
    Grading* grading, const Graph* graph, const float* traffic
) noexcept nogil:
    """Ask for smaller nodes where several regions pass through one.

    Returns the number of such jams. In a large graph, only bad ones count.
    """
    cdef Py_ssize_t node, jams = 0
    cdef float side
    cdef int shift
    for node in range(1, graph.count):
        if traffic[node] > (JAM_PERCENT / 100.0) and graph.nodes[node].cells > 1:
            side, shift = width_of(graph, <int32_t>node), 0
            while (2 << shift) * traffic[node] * NODES_PER_LANE <= side:
                shift += 1
            limit_around(grading, graph.nodes[node].centre, <int64_t>side, shift)
            jams += graph.count < CHEAP_DRAFT or traffic[node] > BAD_JAM
    return jams


cdef inline int coarsen_graded(
    Partition* state, Scratch* scratch, const Grading* grading, int levels, int64_t total,
    int64_t light,
) except -1 nogil:
    """Build the levels over a grid whose labels are all FREE, and leave them so on the top.

    Nodes with different labels are never merged, so labels stand in for the limits meanwhile.
    """
    cdef Pyramid* pyramid = &state.pyramid
    cdef Graph* graph = &pyramid.level[0]
    cdef Py_ssize_t node
    cdef int level
    for level in range(levels):
        if grading.limited and not level:
            chequer_cells(grading, graph)
        for node in range(1, graph.count if grading.limited and level else 0):
            if 0 < grading.ceiling[
                block_index(grading, graph.nodes[node].centre, BLOCK_SHIFT)
            ] <= level_shift(level + 1):
                graph.label[node] = <int32_t>node
        coarsen_once(pyramid, total, light)
        count_work(scratch, graph.count // 4)
        graph += 1
        memset(graph.label, 0, graph.count * sizeof(int32_t))
    return 0


cdef inline void chequer_cells(const Grading* grading, Graph* graph) noexcept nogil:
    cdef const Topology* grid = graph.grid
    cdef const uint8_t* ceiling
    cdef Py_ssize_t layer, row, block, col, line
    cdef int shift
    for layer in range(grid.shape[0]):
        for row in range(grid.shape[1]):
            line = (layer >> BLOCK_SHIFT) * grading.shape[1] + (row >> BLOCK_SHIFT)
            ceiling = grading.ceiling + line * grading.shape[2]
            line = layer * grid.stride[0] + row * grid.stride[1]
            for block in range(grading.shape[2]):
                shift = ceiling[block] - 1
                if not 0 <= shift < BLOCK_SHIFT:
                    continue
                for col in range(block * BLOCK, min((block + 1) * BLOCK, grid.shape[2])):
                    if grid.links[line + col]:
                        graph.label[line + col] = <int32_t>(
                            (layer % BLOCK >> shift) * BLOCK * BLOCK
                            + (row % BLOCK >> shift) * BLOCK + (col % BLOCK >> shift)
                        )
