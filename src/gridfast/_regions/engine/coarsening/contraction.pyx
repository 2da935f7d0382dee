"""Adds levels to the hierarchy. A new node is a connected set of finer ones with one label.

Over a solid lattice it lies in an aligned block, whose side doubles from level to level. Blocks
would hide the necks of a porous one, so there, as in any graph, nodes cluster by their edges:
after Meyerhenke, Sanders and Schulz, "Partitioning complex networks via size-constrained
clustering" (2014).
"""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from gridfast._core.arena cimport rewind, take, take_unset
from gridfast._core.common cimport CACHE_MISS, poll_signals, spend
from gridfast._core.team cimport count_slices, run_slices
from gridfast._regions.engine.coarsening.blocks cimport merge_blocks
from gridfast._regions.engine.coarsening.building cimport (
    Nodes, add_nodes, join_slices, rows_of_slice
)
from gridfast._regions.engine.coarsening.grading cimport (
    BLOCK, BLOCK_SHIFT, Grading, grading_up_to, position_at, widest_at
)
from gridfast._regions.engine.cost.distance cimport is_bridge
from gridfast._regions.engine.graph.level cimport (
    MAIN, Level, amount_of, area_of, cells_of, is_inside, neighbours, point_of, weight_of
)
from gridfast._regions.engine.state cimport MOST_LEVELS, State, count_work, random_below
from gridfast._regions.engine.tuning cimport NODE_COST, tuning
from gridfast._space.edges cimport Neighbours, Rows, end_row, merge_edges, neighbour
from gridfast._space.geometry cimport AXES, Point
from gridfast._space.lattice cimport Lattice


cdef struct Contraction:
    const Level* fine
    int64_t limit
    int32_t* parent  # from 1 up
    int32_t* member  # the finer nodes, in the order of their parents
    int32_t* end  # of each parent's members
    Py_ssize_t count  # parents, with node 0
    Nodes* nodes


cdef struct Cluster:
    int64_t weight
    int32_t cells
    float tie  # to the node in hand


cdef int coarsen(State* state, double enough) except -1 nogil:
    """Add levels until one has `enough` nodes or fewer."""
    cdef Grading even = grading_up_to(MOST_LEVELS)
    while state.level.count > enough and state.top + 1 < MOST_LEVELS:
        coarsen_once(state, &even)
        if state.top > 1 and 8 * state.level.count > 7 * (state.level - 1).count:
            break  # the rest are too heavy, or apart
    return 0


cdef int coarsen_graded(State* state, const Grading* grading) except -1 nogil:
    """Add levels until nodes are as wide as it lets them be."""
    cdef bint skips_one = state.level.lattice != NULL and grading.widest >= BLOCK_SHIFT
    for _ in range(min(grading.widest - skips_one, MOST_LEVELS - 1)):
        coarsen_once(state, grading)
    return 0


cdef inline int64_t nodes_of(const State* state) noexcept nogil:
    """Those of the top level, without the outside nodes of a graph."""
    return state.level.count if state.top or state.level.lattice != NULL else state.cells


cdef int64_t next_growth(const State* state) noexcept nogil:
    """How many of the top level's nodes would make one of the next."""
    if state.level.lattice == NULL:
        return 1 << state.level.geometry.axes
    return min(state.level.lattice.shape[0], <Py_ssize_t>BLOCK) * BLOCK * BLOCK


cdef bint follows_edges(const State* state) noexcept nogil:
    cdef const Lattice* lattice = state.levels[0].lattice
    if lattice == NULL:
        return True
    return not state.cost.distance and lattice.coast > tuning.porous_coast * lattice.inside


cdef int coarsen_once(State* state, const Grading* grading) except -1 nogil:
    """Dense areas stay finely cut, but a small share of a region is never too heavy."""
    cdef const Level* fine = state.level
    cdef double mean = <double>state.total / nodes_of(state) * next_growth(state)
    cdef double usual_target = state.quotas[MAIN][state.count - 1].target / (state.count - 1)
    cdef double heaviest = max(tuning.heavy_node * mean, usual_target / tuning.light_nodes)
    cdef int64_t limit = <int64_t>min(heaviest, state.total)
    if fine.lattice != NULL:
        merge_blocks(state, grading, limit)
    else:
        contract(state, grading, limit)
    inherit(fine, state.level, state.loads)
    return count_work(state.scratch, fine.count // 4)


cdef int contract(State* state, const Grading* grading, int64_t limit) except -1 nogil:
    cdef Level* fine = state.level
    cdef Py_ssize_t held = state.arena.count, slices
    cdef Contraction job
    job.fine, job.limit, job.count = fine, limit, 1
    job.parent = <int32_t*>take(&state.arena, fine.count, sizeof(int32_t))
    job.member = <int32_t*>take(&state.arena, fine.count, sizeof(int32_t))
    job.end = <int32_t*>take(&state.arena, fine.count + 1, sizeof(int32_t))
    if follows_edges(state):
        cluster_nodes(state, &job)
    else:
        flood_blocks(state, grading, &job)
    slices = count_slices(state.workers, NODE_COST * <int64_t>job.count)
    job.nodes = add_nodes(state, job.count, slices)
    run_slices(state.workers, build_nodes, &job, job.count - 1, slices)
    join_slices(state, job.nodes)
    memcpy(fine.label, job.parent, fine.count * sizeof(int32_t))
    rewind(&state.arena, held)
    return 0


cdef inline bint share_block(Point a, Point b, int shift) noexcept nogil:
    cdef int64_t differs = 0
    cdef int axis
    for axis in range(AXES):
        differs |= <int64_t>a.at[axis] ^ <int64_t>b.at[axis]
    return differs >> shift == 0


cdef int flood_blocks(State* state, const Grading* grading, Contraction* job) except -1 nogil:
    cdef const Level* fine = job.fine
    cdef Py_ssize_t first, count = 0, done = 0, i
    cdef int shift = state.top + BLOCK_SHIFT
    cdef Neighbours around
    cdef int64_t weight
    cdef int32_t other
    for first in range(fine.first, fine.count):
        if job.parent[first]:
            continue
        job.member[count], job.parent[first] = <int32_t>first, <int32_t>job.count
        weight, count = fine.weight[MAIN][first], count + 1
        if widest_at(grading, position_at(fine.point[first])) < shift:
            done = count
        while done < count:
            around, done = neighbours(fine, job.member[done]), done + 1
            for i in range(around.count):
                other = neighbour(around, i)
                if (
                    not job.parent[other]
                    and share_block(fine.point[other], fine.point[first], shift)
                    and widest_at(grading, position_at(fine.point[other])) >= shift
                    and fine.label[other] == fine.label[first]
                    and weight + fine.weight[MAIN][other] <= job.limit
                ):
                    job.member[count], job.parent[other] = other, <int32_t>job.count
                    weight, count = weight + fine.weight[MAIN][other], count + 1
        job.end[job.count], job.count = <int32_t>count, job.count + 1
        count_work(state.scratch, 1)
    return 0


cdef int cluster_nodes(State* state, Contraction* job) except -1 nogil:
    """Each node joins the cluster that it is most firmly tied to, so clusters meet at necks.

    Meanwhile a cluster goes by its first member, and each other node stands for one of its own.
    """
    cdef const Level* fine = job.fine
    cdef Cluster* cluster = <Cluster*>take_unset(&state.arena, fine.count, sizeof(Cluster))
    cdef int64_t roomiest = <int64_t>(tuning.cluster_growth * state.cells / nodes_of(state)) + 1
    cdef int32_t* leader = job.member
    cdef Py_ssize_t first = random_below(state.scratch, fine.count) if state.attempt else 0, turn
    cdef int32_t node, partner
    for node in range(<int32_t>fine.count):
        cluster[node], leader[node] = Cluster(weight_of(fine, node), cells_of(fine, node), 0), node
    for turn in range(first, first + fine.count):
        node = <int32_t>(turn if turn < fine.count else turn - fine.count)
        if job.parent[node] or not is_inside(fine, node):
            continue
        partner = firmest_tie(state, job, cluster, node, roomiest)
        if not job.parent[partner]:
            job.parent[partner], job.count = <int32_t>job.count, job.count + 1
        job.parent[node], leader[node] = job.parent[partner], partner
        if partner != node:
            cluster[partner].weight += cluster[node].weight
            cluster[partner].cells += cluster[node].cells
        count_work(state.scratch, 1)
    list_members(job)
    return 0


cdef void list_members(Contraction* job) noexcept nogil:
    cdef Py_ssize_t node
    cdef int32_t count = 0
    for node in range(job.fine.count):
        job.end[job.parent[node]] += job.parent[node] > 0
    for node in range(1, job.count):
        job.end[node], count = count, count + job.end[node]
    for node in range(job.fine.count):
        if job.parent[node]:
            job.member[job.end[job.parent[node]]] = <int32_t>node
            job.end[job.parent[node]] += 1


cdef int32_t firmest_tie(
    const State* state, const Contraction* job, Cluster* cluster, int32_t node, int64_t roomiest
) noexcept nogil:
    """The cluster beside a node that has room and most contact for its size, or else its own."""
    cdef const Level* fine = job.fine
    cdef const int32_t* leader = job.member
    cdef Neighbours around = neighbours(fine, node)
    cdef int64_t weight = job.limit - cluster[node].weight, cells = roomiest - cluster[node].cells
    cdef int32_t other, best = node
    cdef float firmness, most = 0
    cdef Cluster* joined
    cdef Py_ssize_t i
    for i in range(around.count):
        other = neighbour(around, i)
        if not (state.cost.distance and is_bridge(state, node, point_of(fine, node), other)):
            cluster[leader[other]].tie += around.edge[i].length
    for i in range(around.count):
        other = leader[neighbour(around, i)]
        joined = &cluster[other]
        firmness, joined.tie = joined.tie * joined.tie / joined.cells, 0
        # Without branches, since these cannot be predicted.
        firmness *= (
            <int>(fine.label[other] == fine.label[node])
            & <int>(joined.weight <= weight) & <int>(joined.cells <= cells)
        )
        best, most = best + ((other - best) & -<int32_t>(firmness > most)), max(most, firmness)
    return best


cdef int build_nodes(
    void* task, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Contraction* job = <Contraction*>task
    cdef Rows* rows = rows_of_slice(job.nodes, turn, stop - first)
    cdef Py_ssize_t node, at, spent = 0
    cdef Neighbours around
    for node in range(first + 1, stop + 1):
        sum_members(job, node)
        for at in range(job.end[node - 1], job.end[node]):
            around = neighbours(job.fine, job.member[at])
            merge_edges(rows, job.nodes.slot[turn], around, job.parent, <int32_t>node)
        end_row(rows)
        spend(&spent, CACHE_MISS)
    return 0


cdef inline void sum_members(Contraction* job, Py_ssize_t node) noexcept nogil:
    cdef const Level* fine = job.fine
    cdef Nodes* nodes = job.nodes
    cdef int32_t child
    cdef Py_ssize_t at
    cdef float area = 0, share
    cdef Point* point
    cdef int axis
    nodes.label[node] = fine.label[job.member[job.end[node - 1]]]
    for at in range(job.end[node - 1], job.end[node]):
        child = job.member[at]
        nodes.weight[node] += weight_of(fine, child)
        nodes.cells[node] += cells_of(fine, child)
        nodes.coast[node] += 0 if fine.coast == NULL else fine.coast[child]
        area += area_of(fine, child)
        if fine.point != NULL:
            point, share = &nodes.point[node], area_of(fine, child) / area
            for axis in range(AXES):
                point.at[axis] += (fine.point[child].at[axis] - point.at[axis]) * share
    if fine.area != NULL:
        nodes.area[node] = area


cdef int inherit(const Level* fine, Level* coarse, int loads) except -1 nogil:
    """A node has the further weights of its cells, their mean slowness, and the home of one."""
    cdef const int32_t* parent = fine.label
    cdef Py_ssize_t node
    cdef float* slowness
    cdef int32_t* home
    cdef int64_t* weight
    cdef int which
    for which in range(1, loads):
        coarse.weight[which] = weight = <int64_t*>take(&coarse.arena, coarse.count, sizeof(int64_t))
        for node in range(fine.count):
            weight[parent[node]] += amount_of(fine, node, which)
        poll_signals()
    if fine.slowness != NULL:
        coarse.slowness = slowness = <float*>take(&coarse.arena, coarse.count, sizeof(float))
        for node in range(fine.count):
            slowness[parent[node]] += fine.slowness[node] * cells_of(fine, node)
        for node in range(1, coarse.count):
            slowness[node] /= coarse.cells[node]
    if fine.home != NULL:
        coarse.home = home = <int32_t*>take(&coarse.arena, coarse.count, sizeof(int32_t))
        for node in range(fine.count):
            home[parent[node]] = fine.home[node]
    return 0
