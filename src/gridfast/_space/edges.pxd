"""A node's edges, and the compressed rows that list those of a whole graph."""

from libc.stdint cimport int32_t

from gridfast._core.arena cimport Arena, hold
from gridfast._core.containers cimport enlarged


cdef struct Edge:
    int32_t to
    float length  # of the border that the two nodes share; not a distance


cdef struct Neighbours:
    const Edge* edge
    int32_t count
    int32_t origin  # what `to` counts from


cdef struct Rows:
    Py_ssize_t* first  # each row's first edge, and then that of the row in hand
    Edge* edge
    Py_ssize_t count, edges, row_room, edge_room


cdef inline int32_t neighbour(Neighbours around, Py_ssize_t i) noexcept nogil:
    return around.origin + around.edge[i].to


cdef inline bint meets_other_label(
    Neighbours around, const int32_t* label, int32_t own
) noexcept nogil:
    cdef int32_t differs = 0
    cdef Py_ssize_t i
    for i in range(around.count):
        differs |= label[neighbour(around, i)] ^ own
    return differs != 0


cdef inline Neighbours edge_list(const Edge* edge, Py_ssize_t count, int32_t origin) noexcept nogil:
    # Not Neighbours(...): Cython's constructor leaves out a field that points to const.
    cdef Neighbours around
    around.edge, around.count, around.origin = edge, <int32_t>count, origin
    return around


cdef inline Neighbours row_of(const Rows* rows, Py_ssize_t row) noexcept nogil:
    return edge_list(rows.edge + rows.first[row], rows.first[row + 1] - rows.first[row], 0)


cdef inline int open_rows(
    Arena* arena, Rows* rows, Py_ssize_t count, Py_ssize_t edges
) except -1 nogil:
    """Set up a zeroed struct, with room for about so many rows and edges."""
    hold(arena, &rows.first)
    hold(arena, &rows.edge)
    reserve_rows(rows, count, edges)
    rows.first[0] = 0
    return 0


cdef inline int reserve_rows(Rows* rows, Py_ssize_t count, Py_ssize_t edges) except -1 nogil:
    rows.first = <Py_ssize_t*>enlarged(rows.first, &rows.row_room, count + 1, sizeof(Py_ssize_t))
    rows.edge = <Edge*>enlarged(rows.edge, &rows.edge_room, edges, sizeof(Edge))
    return 0


cdef inline int add_edge(Rows* rows, int32_t to, float length) except -1 nogil:
    if rows.edges == rows.edge_room:
        reserve_rows(rows, 0, rows.edges + 1)
    rows.edge[rows.edges] = Edge(to, length)
    rows.edges += 1
    return 0


cdef inline int merge_edge(Rows* rows, int32_t* slot, int32_t to, float length) except -1 nogil:
    """Add an edge, or lengthen the one that the row has. `slot` keeps a hint for each node."""
    cdef Py_ssize_t first = rows.first[rows.count], at = first + slot[to]
    if at < rows.edges and rows.edge[at].to == to:
        rows.edge[at].length += length
        return 0
    slot[to] = <int32_t>(rows.edges - first)
    return add_edge(rows, to, length)


cdef inline int merge_edges(
    Rows* rows, int32_t* slot, Neighbours around, const int32_t* parent, int32_t own
) except -1 nogil:
    """As `merge_edge`, to the parent of each neighbour but for the row's own.

    Whether an edge is new cannot be predicted, so this has no branches, which halves its time.
    """
    if rows.edges + around.count >= rows.edge_room:
        reserve_rows(rows, 0, rows.edges + around.count + 1)
    cdef Edge* edge = rows.edge + rows.first[rows.count]
    cdef Py_ssize_t count = rows.edges - rows.first[rows.count], at, i
    cdef int32_t to
    for i in range(around.count):
        to = parent[neighbour(around, i)]
        edge[count], at = Edge(to, 0), min(slot[to], count)
        at += (count - at) & -<Py_ssize_t>(edge[at].to != to)
        edge[at].length += around.edge[i].length
        slot[to] = <int32_t>at
        count += (at == count) & (to != own)
    rows.edges = rows.first[rows.count] + count
    return 0


cdef inline int end_row(Rows* rows) except -1 nogil:
    rows.count += 1
    if rows.count == rows.row_room:
        reserve_rows(rows, rows.count, 0)
    rows.first[rows.count] = rows.edges
    return 0
