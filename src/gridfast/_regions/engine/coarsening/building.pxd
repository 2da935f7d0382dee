"""A new level while it is built: its nodes first, and then their edges, a slice at a time."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.arena cimport Arena, take
from gridfast._core.team cimport MOST_SLICES
from gridfast._regions.engine.graph.level cimport MAIN, Level, has_points
from gridfast._regions.engine.state cimport State
from gridfast._space.edges cimport Edge, Rows, end_row, open_rows, reserve_rows
from gridfast._space.geometry cimport Point


cdef struct Slice:
    Rows rows
    uint8_t padding[64]  # keeps two threads' counts off one cache line


cdef struct Nodes:
    Level* level
    int32_t* label
    int64_t* weight
    int32_t* cells
    float* coast
    float* area
    Point* point
    Py_ssize_t slices
    Slice slice[MOST_SLICES]  # the first writes straight to the level
    int32_t* slot[MOST_SLICES]  # for `merge_edge`


cdef inline Nodes* add_nodes(State* state, Py_ssize_t count, Py_ssize_t slices) except NULL nogil:
    """Put a level of so many blank nodes on top."""
    cdef Nodes* nodes = <Nodes*>take(&state.arena, 1, sizeof(Nodes))
    cdef const Level* fine = state.level
    cdef Level* level = state.level + 1
    cdef Arena* arena = &level.arena
    cdef Py_ssize_t turn
    state.top, state.level, nodes.level, nodes.slices = state.top + 1, level, level, slices
    level.count, level.first, level.geometry = count, 1, fine.geometry
    level.label = nodes.label = <int32_t*>take(arena, count, sizeof(int32_t))
    level.weight[MAIN] = nodes.weight = <int64_t*>take(arena, count, sizeof(int64_t))
    level.cells = nodes.cells = <int32_t*>take(arena, count, sizeof(int32_t))
    level.coast = nodes.coast = <float*>take(arena, count, sizeof(float))
    if has_points(fine):
        level.point = nodes.point = <Point*>take(arena, count, sizeof(Point))
    if fine.area != NULL:
        level.area = nodes.area = <float*>take(arena, count, sizeof(float))
    open_rows(arena, &level.rows, count, 2 * fine.geometry.axes * count)
    end_row(&level.rows)
    for turn in range(slices):
        nodes.slot[turn] = <int32_t*>take(&state.arena, count, sizeof(int32_t))
        if turn:
            open_rows(&state.arena, &nodes.slice[turn].rows, 0, 0)
    return nodes


cdef inline Rows* rows_of_slice(Nodes* nodes, Py_ssize_t turn, Py_ssize_t count) except NULL nogil:
    cdef Rows* rows = &nodes.slice[turn].rows if turn else &nodes.level.rows
    reserve_rows(rows, count, 2 * nodes.level.geometry.axes * count)
    return rows


cdef inline int join_slices(State* state, Nodes* nodes) except -1 nogil:
    cdef Rows* rows = &state.level.rows
    cdef const Rows* part
    cdef Py_ssize_t turn, at
    cdef double length = 0
    for turn in range(1, nodes.slices):
        part = &nodes.slice[turn].rows
        reserve_rows(rows, rows.count + part.count, rows.edges + part.edges)
        memcpy(rows.edge + rows.edges, part.edge, part.edges * sizeof(Edge))
        for at in range(1, part.count + 1):
            rows.first[rows.count + at] = rows.edges + part.first[at]
        rows.count, rows.edges = rows.count + part.count, rows.edges + part.edges
    for at in range(rows.edges):
        length += rows.edge[at].length
    state.level.outline = max(<float>(length / rows.count), (state.level - 1).outline)
    return 0
