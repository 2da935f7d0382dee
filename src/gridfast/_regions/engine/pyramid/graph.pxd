"""One level of a pyramid: the grid itself, or a graph of connected sets of its cells."""

from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.space.topology cimport (
    Edge, Neighbours, Point, Topology, cell_neighbours, edge_list, point_of
)
from gridfast._regions.engine.tuning cimport MOST_SLICES


cdef struct Node:
    int64_t weight
    const Edge* edges
    int32_t degree, cells
    Point centre
    int32_t coast  # faces towards outside cells


cdef struct Graph:
    Py_ssize_t count  # node ids are below this
    int32_t* label
    int64_t outline  # of a usual node
    const Topology* grid
    const int64_t* weight  # of each cell; NULL if all weigh 1
    # NULL on the grid. Above it, node 0 stands for all the outside cells.
    Node* nodes
    Py_ssize_t node_room
    Edge* edges[MOST_SLICES]  # of each slice of the nodes


cdef inline bint is_grid(const Graph* graph) noexcept nogil:
    return graph.nodes == NULL


cdef inline bint is_inside(const Graph* graph, Py_ssize_t node) noexcept nogil:
    return graph.grid.links[node] != 0 if is_grid(graph) else node != 0


cdef inline Neighbours neighbours(const Graph* graph, Py_ssize_t node) noexcept nogil:
    if is_grid(graph):
        return cell_neighbours(graph.grid, <int32_t>node)
    return edge_list(graph.nodes[node].edges, graph.nodes[node].degree, 0)


cdef inline int64_t weight_of(const Graph* graph, Py_ssize_t node) noexcept nogil:
    if not is_grid(graph):
        return graph.nodes[node].weight
    return 1 if graph.weight == NULL else graph.weight[node]


cdef inline int32_t cells_of(const Graph* graph, Py_ssize_t node) noexcept nogil:
    return 1 if is_grid(graph) else graph.nodes[node].cells


cdef inline Point centre_of(const Graph* graph, int32_t node) noexcept nogil:
    return point_of(graph.grid, node) if is_grid(graph) else graph.nodes[node].centre
