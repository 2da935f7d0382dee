from libc.stdint cimport int32_t, int64_t, uint8_t


# A cell's links. They stand in for a padded border, whose indices would not fit in int32.
cdef enum:
    NORTH = 1
    SOUTH = 2
    WEST = 4
    EAST = 8
    WEST_SEAM = 16
    EAST_SEAM = 32
    INSIDE = 64


cdef enum:
    MAX_LEVELS = 31


cdef struct Edge:
    int32_t to
    int32_t length  # pairs of adjacent cells


cdef struct Node:
    int64_t weight
    Py_ssize_t first_edge
    int32_t degree, cells, row, col


cdef struct Graph:
    Py_ssize_t count  # node ids are below this
    int32_t* label
    # The finest graph is the grid itself, and has these.
    Py_ssize_t rows, cols
    uint8_t* links
    const int64_t* weight  # NULL if every cell weighs 1
    # A coarser one has these. Its node 0 stands for all the cells outside the mask.
    Node* nodes
    Edge* edges
    Py_ssize_t node_room, edge_count, edge_room


cdef struct Pyramid:
    Graph level[MAX_LEVELS]
    int top


cdef struct Around:
    const Edge* edge
    int count
    Edge spare[4]


cdef int lay_grid(
    Pyramid* pyramid, const uint8_t* mask, Py_ssize_t rows, Py_ssize_t cols, bint wrap,
    const int64_t* weight, int32_t* label,
) except -1 nogil
cdef int coarsen(Pyramid* pyramid, Py_ssize_t enough, int64_t total, int64_t light) except -1 nogil
cdef void drop_top(Pyramid* pyramid) noexcept nogil
cdef void free_pyramid(Pyramid* pyramid) noexcept nogil


cdef inline void add_step(Around* around, Py_ssize_t cell) noexcept nogil:
    around.spare[around.count].to = <int32_t>cell
    around.spare[around.count].length = 1
    around.count += 1


cdef inline void look(const Graph* graph, Py_ssize_t node, Around* around) noexcept nogil:
    """Find a node's edges."""
    if graph.links == NULL:
        around.edge = graph.edges + graph.nodes[node].first_edge
        around.count = graph.nodes[node].degree
        return
    cdef uint8_t links = graph.links[node]
    around.edge = around.spare
    around.count = 0
    if links & NORTH:
        add_step(around, node - graph.cols)
    if links & (WEST | WEST_SEAM):
        add_step(around, node - 1 if links & WEST else node + graph.cols - 1)
    if links & (EAST | EAST_SEAM):
        add_step(around, node + 1 if links & EAST else node - graph.cols + 1)
    if links & SOUTH:
        add_step(around, node + graph.cols)


cdef inline int64_t weight_of(const Graph* graph, Py_ssize_t node) noexcept nogil:
    if graph.links == NULL:
        return graph.nodes[node].weight
    return 1 if graph.weight == NULL else graph.weight[node]


cdef inline int32_t cells_of(const Graph* graph, Py_ssize_t node) noexcept nogil:
    return graph.nodes[node].cells if graph.links == NULL else 1


cdef inline int32_t row_of(const Graph* graph, int32_t node) noexcept nogil:
    return graph.nodes[node].row if graph.links == NULL else node // <int32_t>graph.cols


cdef inline int32_t col_of(const Graph* graph, int32_t node) noexcept nogil:
    return graph.nodes[node].col if graph.links == NULL else node % <int32_t>graph.cols
