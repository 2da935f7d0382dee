"""Coarsens a porous space by its edges, where blocks would hide its necks.

Each node joins the neighbouring cluster that it is most firmly tied to, so that clusters fill the
thick parts and meet at the thin ones.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.pyramid.graph cimport Graph, neighbours
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.tuning cimport CLUSTER_GROWTH


cdef struct Cluster:
    int64_t weight, cells
    int64_t tie  # to the node in hand
    int32_t size, end  # in nodes; and in the list of members


cdef inline int cluster_nodes(
    const Graph* fine, int64_t limit, int32_t* parent, int32_t* members
) except -1 nogil:
    """Give each node a parent from 1 up, and list the nodes in the order of their parents."""
    cdef Cluster* cluster = <Cluster*>zeros(fine.count, sizeof(Cluster))
    cdef int64_t roomiest = CLUSTER_GROWTH * fine.grid.inside // fine.count + 1
    cdef Py_ssize_t node, count = 0
    cdef int32_t partner, clusters = 0
    for node in range(1, fine.count):
        if parent[node]:
            continue
        partner = firmest_tie(fine, cluster, parent, node, limit, roomiest)
        if not parent[partner]:
            clusters += 1
            enter_cluster(fine, cluster, parent, partner, clusters)
        if partner != node:
            enter_cluster(fine, cluster, parent, node, parent[partner])
    for node in range(1, clusters + 1):
        cluster[node].end = <int32_t>count
        count += cluster[node].size
    for node in range(1, fine.count):
        members[cluster[parent[node]].end] = <int32_t>node
        cluster[parent[node]].end += 1
    free(cluster)
    return poll_signals()


cdef inline void enter_cluster(
    const Graph* fine, Cluster* cluster, int32_t* parent, Py_ssize_t node, int32_t index
) noexcept nogil:
    parent[node] = index
    cluster[index].weight += fine.nodes[node].weight
    cluster[index].cells += fine.nodes[node].cells
    cluster[index].size += 1


cdef inline int32_t firmest_tie(
    const Graph* fine, Cluster* cluster, const int32_t* parent, Py_ssize_t node, int64_t limit,
    int64_t roomiest,
) noexcept nogil:
    """The neighbour whose cluster has room and most contact for its size, or else the node."""
    cdef Neighbours around = neighbours(fine, node)
    cdef int32_t other, best = <int32_t>node
    cdef double firmness, most = 0
    cdef Cluster joined
    cdef Py_ssize_t i
    for i in range(around.count):
        cluster[parent[neighbour(around, i)]].tie += around.edge[i].length
    for i in range(around.count):
        other = neighbour(around, i)
        joined = cluster[parent[other]]
        if not parent[other]:
            joined.weight, joined.cells = fine.nodes[other].weight, fine.nodes[other].cells
            joined.tie = around.edge[i].length
        firmness = <double>joined.tie * joined.tie / joined.cells
        if (
            firmness > most and fine.label[other] == fine.label[node]
            and joined.weight + fine.nodes[node].weight <= limit
            and joined.cells + fine.nodes[node].cells <= roomiest
        ):
            best, most = other, firmness
    for i in range(around.count):
        cluster[parent[neighbour(around, i)]].tie = 0
    return best
