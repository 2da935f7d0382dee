"""The state of a partition: labelled nodes on the top level of a pyramid, and each region's load.

Steps that work on different regions touch different parts of it, so they can run side by side.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport List, zeros
from gridfast._regions.engine.pyramid.coarsening cimport Pyramid, drop_top
from gridfast._regions.engine.pyramid.graph cimport Graph, cells_of, neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.space.topology cimport AXES, Neighbours, Topology, neighbour
from gridfast._regions.engine.tuning cimport EDGE_GAIN


cdef enum:
    FREE = 0  # the region of unclaimed cells, which need not be connected


# A node's flags.
cdef enum:
    LISTED = 1  # it is in its region's boundary list
    MARKED = 2  # for the step that is working on its region, and cleared after it


cdef struct Border:
    int32_t to
    int64_t length
    int64_t blocked[2]  # the last chain search that failed to pull (0) or push (1) weight across
    Py_ssize_t last_contact


cdef struct Contact:
    int32_t node
    uint32_t back  # how far before it the same border's previous contact is, or 0


cdef struct Region:
    int64_t load, cells
    int64_t target, low, high  # `low` to `high` is its window
    int32_t parts  # how many final regions it stands for, and so its fewest cells
    int32_t pin  # a node that it must keep, or -1
    List boundary  # every node of it that touches another region, and perhaps stale entries
    bint settled  # refinement leaves a border between two such regions alone
    bint changed  # since `update_borders`, which found the following
    Border* border
    Contact* contact  # the boundary's nodes, chained by border
    Py_ssize_t borders, contacts, border_room, contact_room
    int64_t heaviest  # node on the boundary


# What moving a node from one region to another saves. Without one, boundary length decides.
ctypedef double (*Saving)(const void*, const Graph*, int32_t, int32_t, int32_t) noexcept nogil


cdef struct Partition:
    Pyramid pyramid
    Graph* graph  # its top level
    int32_t* label
    uint8_t* flags
    Region* region
    Py_ssize_t count  # regions, with FREE
    Saving saving
    const void* context  # for `saving`
    # Each node's former region, or NULL. Leaving it costs a toll for each unit of weight and cell.
    const int32_t* home
    double weight_toll, cell_toll
    bint checked  # whether to check the invariants after every step


cdef struct Shared:
    # What the slices of a step share.
    Partition* state
    Scratch* scratch


cdef inline int open_partition(
    Partition* state, const Topology* grid, const int64_t* weight, int32_t* label,
    Py_ssize_t regions,
) except -1 nogil:
    """Set up a zeroed struct, with the grid as the only level. `label` is 0 in outside cells."""
    state.graph = &state.pyramid.level[0]
    state.graph.count, state.graph.grid, state.graph.weight = grid.cells, grid, weight
    state.graph.outline = 2 * (AXES - grid.first_axis)
    state.label = state.graph.label = label
    state.region = <Region*>zeros(regions + 1, sizeof(Region))
    state.count = regions + 1
    return 0


cdef inline void close_partition(Partition* state) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(state.count):
        free(state.region[i].boundary.item)
        free(state.region[i].border)
        free(state.region[i].contact)
    free(state.region)
    free(state.flags)
    while state.pyramid.top > 0:
        drop_top(&state.pyramid)


cdef inline bint is_on_boundary(const Partition* state, int32_t node) noexcept nogil:
    cdef Neighbours around = neighbours(state.graph, node)
    cdef int32_t differs = 0
    cdef Py_ssize_t i
    for i in range(around.count):
        differs |= state.label[neighbour(around, i)] ^ state.label[node]
    return differs != 0


cdef inline int64_t contact(
    const Partition* state, int32_t node, int32_t to, int64_t* gain
) noexcept nogil:
    """The length of a node's border with `to`, and how much boundary moving it there saves."""
    cdef Neighbours around = neighbours(state.graph, node)
    cdef int32_t own = state.label[node], label
    cdef int64_t shared = 0, kept = 0
    cdef Py_ssize_t i
    for i in range(around.count):
        label = state.label[neighbour(around, i)]
        shared += around.edge[i].length * (label == to)
        kept += around.edge[i].length * (label == own)
    gain[0] = shared - kept
    return shared


cdef inline int64_t appraise(
    const Partition* state, int32_t node, int32_t to, int64_t* gain
) noexcept nogil:
    """As `contact`. Where nodes have homes, an edge gains EDGE_GAIN, and the toll counts too."""
    cdef int64_t shared = contact(state, node, to, gain)
    if state.home == NULL:
        return shared
    cdef int leaves = <int>(state.home[node] == state.label[node]) - <int>(state.home[node] == to)
    cdef double toll = (
        state.weight_toll * weight_of(state.graph, node)
        + state.cell_toll * cells_of(state.graph, node)
    )
    # A heap's rank has 32 bits.
    gain[0] = min(max(EDGE_GAIN * gain[0], -(1 << 29)), 1 << 29)
    gain[0] -= leaves * <int64_t>min(toll + 1, 1 << 30)
    return shared


cdef inline int64_t excess(const Region* region) noexcept nogil:
    """How far a region's load is outside its window."""
    return max(region.load - region.high, region.low - region.load, 0)


cdef inline int64_t total_excess(const Partition* state) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t index
    for index in range(state.count):
        total += excess(&state.region[index])
    return total


cdef inline void set_window(Region* region, int64_t target, int64_t slack) noexcept nogil:
    region.target, region.low, region.high = target, target - slack, target + slack
