from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport Heap, List, append
from gridfast._regions.engine.graph cimport Around, Graph, Pyramid, cells_of, look, weight_of


cdef enum:
    FREE = 0  # the region of unclaimed cells, which need not be connected


# A node's flags.
cdef enum:
    LISTED = 1  # it is in its region's rim
    MARKED = 2  # for one step's own use, and cleared after it


cdef struct Border:
    int32_t to
    int64_t length
    int64_t shut[2]  # the last search in which pulling (0) or pushing (1) weight across it failed
    Py_ssize_t last_contact


cdef struct Contact:
    int32_t node
    uint32_t back  # how far before it the same border's previous contact is, or 0


cdef struct Region:
    int64_t load, cells
    int64_t target, low, high
    int32_t parts  # how many final regions it stands for, and so its fewest cells
    int32_t pin  # a node that it must keep, or -1
    List rim  # every node of it that touches another region, and perhaps stale entries
    bint changed  # since the last survey, which found the following
    Border* border
    Contact* contact  # the rim's nodes, chained by border
    Py_ssize_t borders, contacts, border_room, contact_room
    int64_t grain  # the weight of the heaviest node on the rim
    # Scratch for the steps that walk over regions.
    Py_ssize_t slot
    int64_t visit
    int32_t previous


# What moving a node from one region to another saves. Without one, boundary length decides.
ctypedef double (*Cost)(const void*, const Graph*, int32_t, int32_t, int32_t) noexcept nogil


cdef struct Regions:
    Pyramid pyramid
    Graph* graph  # its top level
    int32_t* label
    Region* region
    Py_ssize_t count  # regions, with FREE
    Cost cost
    const void* context
    bint loose  # whether regions may fall apart and leave their pins, as a draft
    uint8_t* flags
    uint8_t* side  # all zero between calls of find_branch
    List journal  # (node, former region) for each move since it was last emptied
    List branch, front, queue, chain
    Heap heap[2]
    int64_t visits, work, next_poll
    int64_t deadline  # the work at which a transfer gives up
    uint64_t random


cdef int open_regions(Regions* regions, Py_ssize_t count) except -1 nogil
cdef void close_regions(Regions* regions) noexcept nogil
cdef int start_at_top(Regions* regions) except -1 nogil
cdef int descend(Regions* regions) except -1 nogil
cdef int64_t find_branch(Regions* regions, int32_t node, Py_ssize_t reach) except -2 nogil
cdef int enlist(Regions* regions, int32_t node) except -1 nogil
cdef int enlist_moved(Regions* regions, Py_ssize_t since) except -1 nogil
cdef int undo(Regions* regions, Py_ssize_t since, bint enlisted) except -1 nogil


cdef inline int spend(Regions* regions, int64_t work) except -1 nogil:
    """Count work, roughly in nodes visited: the clock for giving up, and for Ctrl-C."""
    regions.work += work
    if regions.work > regions.next_poll:
        regions.next_poll = regions.work + (1 << 19)
        poll_signals()
    return 0


cdef inline Py_ssize_t draw(Regions* regions, Py_ssize_t count) noexcept nogil:
    """A number below `count`, from a fixed sequence (Knuth's 64-bit congruential one)."""
    regions.random = regions.random * 6364136223846793005ULL + 1442695040888963407ULL
    return <Py_ssize_t>((regions.random >> 32) * <uint64_t>count >> 32)


cdef inline void relabel(Regions* regions, int32_t node, int32_t to) noexcept nogil:
    cdef Region* giver = &regions.region[regions.label[node]]
    cdef int64_t weight = weight_of(regions.graph, node), cells = cells_of(regions.graph, node)
    giver.load -= weight
    giver.cells -= cells
    regions.region[to].load += weight
    regions.region[to].cells += cells
    giver.changed = regions.region[to].changed = True
    regions.label[node] = to


cdef inline int move(Regions* regions, int32_t node, int32_t to) except -1 nogil:
    """Move a node so that it can be undone. The rims lag until `enlist_moved`."""
    append(&regions.journal, node)
    append(&regions.journal, regions.label[node])
    relabel(regions, node, to)
    return 0


cdef inline bint on_rim(const Regions* regions, int32_t node) noexcept nogil:
    cdef Around around
    cdef int32_t differs = 0
    cdef int i
    look(regions.graph, node, &around)
    for i in range(around.count):
        differs |= regions.label[around.edge[i].to] ^ regions.label[node]
    return differs != 0


cdef inline int64_t contact(
    const Regions* regions, int32_t node, int32_t to, int64_t* gain
) noexcept nogil:
    """The length of a node's border with `to`, and how much boundary moving it there saves."""
    cdef Around around
    cdef int32_t own = regions.label[node], label
    cdef int64_t shared = 0, kept = 0
    cdef int i
    look(regions.graph, node, &around)
    for i in range(around.count):
        label = regions.label[around.edge[i].to]
        shared += around.edge[i].length * (label == to)
        kept += around.edge[i].length * (label == own)
    gain[0] = shared - kept
    return shared


cdef inline int64_t excess(const Region* region) noexcept nogil:
    """How far a region's load is outside its window."""
    return max(region.load - region.high, region.low - region.load, 0)


cdef inline void set_window(Region* region, int64_t target, int64_t slack) noexcept nogil:
    region.target, region.low, region.high = target, target - slack, target + slack
