"""Builds a level of a pyramid: its nodes first, and then their edges."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.pyramid.graph cimport Graph, Node
from gridfast._regions.engine.space.topology cimport AXES, Edge
from gridfast._regions.engine.team cimport Team, count_slices, run_slices
from gridfast._regions.engine.tuning cimport MOST_SLICES, NODE_COST


cdef struct Edges:
    # Those of a slice of the nodes, in the nodes' order.
    Edge* item
    Py_ssize_t count, room
    Py_ssize_t first  # of the node in hand
    int32_t* slot  # for each node, a hint of which of those leads to it


# Adds the edges of a node. Until then its `degree` is free to hold a note of where to look.
ctypedef int (*Joiner)(const Graph* fine, Node* node, const void* job, Edges*) except -1 nogil


cdef struct Joining:
    Graph* fine
    Joiner joiner
    const void* job
    int64_t length[MOST_SLICES]


cdef inline int reserve_nodes(Graph* graph, Py_ssize_t count) except -1 nogil:
    cdef Py_ssize_t room = graph.node_room
    graph.label = <int32_t*>enlarged(graph.label, &room, count, sizeof(int32_t))
    graph.nodes = <Node*>enlarged(graph.nodes, &graph.node_room, count, sizeof(Node))
    return 0


cdef inline int32_t add_node(Graph* graph, int32_t label) except -1 nogil:
    cdef Py_ssize_t node = graph.count
    if node == graph.node_room:
        reserve_nodes(graph, node + 1)
    graph.label[node] = label
    memset(&graph.nodes[node], 0, sizeof(Node))
    graph.count += 1
    return <int32_t>node


cdef inline int start_level(Graph* graph, Py_ssize_t nodes) except -1 nogil:
    """With its node 0, and with room for about `nodes` more."""
    reserve_nodes(graph, nodes + 16)
    return add_node(graph, 0)


cdef inline void free_level(Graph* graph) noexcept nogil:
    cdef Py_ssize_t turn
    free(graph.label)
    free(graph.nodes)
    for turn in range(MOST_SLICES):
        free(graph.edges[turn])
    memset(graph, 0, sizeof(Graph))


cdef inline int add_edge(Edges* edges, int32_t to, int32_t length) except -1 nogil:
    cdef Py_ssize_t at = edges.first + edges.slot[to]
    if at < edges.count and edges.item[at].to == to:
        edges.item[at].length += length
        return 0
    edges.slot[to] = <int32_t>(edges.count - edges.first)
    return add_new_edge(edges, to, length)


cdef inline int add_new_edge(Edges* edges, int32_t to, int32_t length) except -1 nogil:
    """To a node that no other edge of this one will lead to."""
    if edges.count == edges.room:
        edges.item = <Edge*>enlarged(edges.item, &edges.room, edges.count + 1, sizeof(Edge))
    edges.item[edges.count] = Edge(to, length)
    edges.count += 1
    return 0


cdef inline int join_level(Graph* fine, Joiner joiner, const void* job) except -1 nogil:
    """Find the edges of the level above `fine`, and its usual outline."""
    cdef const Team* team = &fine.grid.team
    cdef Graph* coarse = fine + 1
    cdef Py_ssize_t slices = count_slices(team, NODE_COST * <int64_t>coarse.count), turn
    cdef int64_t length = 0
    cdef Joining joining
    joining.fine, joining.joiner, joining.job = fine, joiner, job
    run_slices(team, join_slice, &joining, coarse.count, slices)
    for turn in range(slices):
        length += joining.length[turn]
    coarse.outline = max(length // coarse.count, fine.outline)
    return 0


cdef inline int join_slice(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Joining* joining = <Joining*>job
    cdef Graph* coarse = joining.fine + 1
    cdef Py_ssize_t node, at = 0, degree = 2 * (AXES - coarse.grid.first_axis)
    cdef int64_t length = 0
    cdef Edges edges = Edges(NULL, 0, 0, 0, <int32_t*>zeros(coarse.count, sizeof(int32_t)))
    try:
        edges.item = <Edge*>enlarged(NULL, &edges.room, degree * (stop - first), sizeof(Edge))
        for node in range(max(first, 1), stop):
            edges.first = edges.count
            joining.joiner(joining.fine, &coarse.nodes[node], joining.job, &edges)
            coarse.nodes[node].degree = <int32_t>(edges.count - edges.first)
            if node & 0xFFFF == 0:
                poll_signals()
    finally:
        coarse.edges[turn] = edges.item
        free(edges.slot)
    for node in range(first, stop):
        coarse.nodes[node].edges = edges.item + at
        at += coarse.nodes[node].degree
    for at in range(edges.count):
        length += edges.item[at].length
    joining.length[turn] = length
    return 0
