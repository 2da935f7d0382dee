"""A problem and its labelling so far, and what a thread needs to work on it.

Steps that work on different regions touch different parts of it, so they can run side by side.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._core.containers cimport Heap, List
from gridfast._core.team cimport poll_team
from gridfast._regions.engine.graph.level cimport MOST_LOADS, Level
from gridfast._space.geometry cimport Point


cdef enum:
    FREE = 0  # the region of unclaimed cells, which has no bounds and need not be connected
    MOST_LEVELS = 31
    UNSETTLED = 2  # a region that changes is refined in this pass and the next
    POLL_WORK = 1 << 19  # between looks for Ctrl-C: a few hundredths of a second


# A node's flags. A step may use the bits above these while it runs.
cdef enum:
    LISTED = 1  # it is in its region's boundary list
    MARKED = 2  # for the step that is working on its region, and cleared after it


cdef struct Quota:
    # What a region is to weigh: `low` to `high` if it can, and `least` to `most` in any case.
    double target, slack
    int64_t low, high, least, most


cdef struct Border:
    # An edge of the quotient graph, seen from one side.
    int32_t to
    int32_t first, contacts  # its nodes on this side, among the region's contacts
    float length
    int32_t blocked[2]  # the last chain search that failed to pull (0) or push (1) weight across
    # For planning:
    int32_t twin  # its place among the other side's borders
    float layer  # the mass of its contacts
    double flow  # the mass that is to cross


cdef struct Load:
    # What a region holds of one weight.
    int64_t amount
    int64_t target, low, high  # its bounds on this level
    int64_t heaviest  # of the nodes on its boundary


cdef struct Region:
    Load load  # the main one
    Load* further
    int64_t cells
    int32_t parts  # how many final regions it stands for, and so its fewest cells
    int32_t pin  # the node that holds its seed, or -1
    int32_t unsettled  # refinement passes it by once this has counted down to 0
    bint changed  # since `update_borders`, which found the following
    List boundary  # every node of it that touches another region, and perhaps stale entries
    Border* border
    int32_t* contact  # the boundary's nodes, border by border
    Py_ssize_t borders, border_room, contact_room
    int64_t grain  # the mean weight of a node on the boundary
    float cell_area  # the mean
    double price, premium  # its weight in a power diagram; and the part that its bounds call for


cdef struct Bearing:
    # Where a region's site seems to lie, as seen from `origin` and from anywhere near it.
    Point origin
    Point offset  # from there to `origin`
    float rate  # what a unit of distance counts for
    int32_t region


cdef struct Cost:
    # What counts beside the boundary, in units of its length.
    float distance  # for each cell that a node lies nearer to another region's site
    double migration  # for each unit of mass that leaves home
    double mass_per_cell  # what each cell adds to a node's weight, so that empty land counts
    # Of distance:
    bint is_straight  # whether it is that of a straight line, or else of a walk
    float reluctance  # to leave home, in radii of a region
    float most_pull  # for each unit of a node's outline
    float staleness  # what each layer costs that a border moves on old bearings
    float lobe  # the share of a region that may go along with one node, while smoothing
    Bearing* bearing  # by label, or by `level.bearing[node]` where the level has that
    const float* noise  # a square tile whose side is a power of two, or NULL
    Py_ssize_t noise_side
    const int32_t* noise_shift  # two for each region


cdef struct Move:
    int32_t node, label, bearing  # as they were before it


cdef struct Journal:
    Move* item
    Py_ssize_t count, room


cdef struct Visit:
    # For the steps that walk over regions.
    int32_t stamp  # of the walk that last reached it
    int32_t slot  # its place among the borders of the region before, or its depth in `least_flow`
    int32_t previous  # on its chain


cdef struct Scratch:
    Journal journal
    List branch  # a node and all that must move with it
    List candidates  # the nodes along one border
    List queue, notes, offers
    Heap heap
    Visit* visit  # for each region
    int64_t work, next_poll
    int64_t deadline  # the work at which a shift gives up
    uint64_t random
    uint8_t padding[64]  # keeps the scratch of two threads off one cache line


cdef struct State:
    Arena arena
    Level levels[MOST_LEVELS]
    Level* level  # the top one
    int top
    uint8_t* flags  # for each of its nodes
    int32_t* place  # for each node: where a search has put it in a list, or else anything
    Region* region
    Py_ssize_t count  # regions, with FREE
    int loads  # of each region
    int first_bound  # of those whose bounds count, which a blend's do not
    double scale[MOST_LOADS]  # what a unit of each counts for, in the main one
    const Quota* quotas[MOST_LOADS]  # running sums: entry r is for regions 1 to r
    bint is_connected  # whether each region must be
    const int32_t* seed  # each region's cell, or NULL
    Cost cost
    int64_t cells, total  # inside, and their weight
    uint64_t attempt  # 0 makes the likeliest choices, and any other makes some at random
    int64_t most_work  # for any one try at the bounds
    Py_ssize_t workers
    Scratch* scratch  # the first of one for each slice of a step
    Py_ssize_t scratches
    int32_t stamp  # the last one given to visits
    bint checked  # whether to check the invariants after every step


cdef inline Load* load_of(const Region* region, int which) noexcept nogil:
    return region.further + (which - 1) if which else <Load*>&region.load


cdef inline Scratch* scratch_of_slice(const State* state, Py_ssize_t turn) noexcept nogil:
    """Slices share one only on one thread: two workers have at least `passes.SLICES`."""
    return state.scratch + min(turn, state.scratches - 1)


cdef inline void gather_work(State* state) noexcept nogil:
    """Count the work of a step's slices as if one thread had done it."""
    cdef Py_ssize_t turn
    for turn in range(1, state.scratches):
        state.scratch.work += state.scratch[turn].work
        state.scratch[turn].work = state.scratch[turn].next_poll = 0


cdef inline int count_work(Scratch* scratch, int64_t work) except -1 nogil:
    """Work, roughly in nodes visited, is the clock for giving up and for Ctrl-C."""
    scratch.work += work
    if scratch.work > scratch.next_poll:
        scratch.next_poll = scratch.work + POLL_WORK
        poll_team()
    return 0


cdef inline void seed_for_group(Scratch* scratch, const State* state, int32_t label) noexcept nogil:
    """So that its choices do not depend on which thread makes them, or when."""
    scratch.random = state.attempt << 32 ^ <uint64_t>label * state.region[label].parts


cdef inline Py_ssize_t random_below(Scratch* scratch, Py_ssize_t count) noexcept nogil:
    """From a fixed sequence: Knuth's 64-bit congruential one."""
    scratch.random = scratch.random * 6364136223846793005ULL + 1442695040888963407ULL
    return <Py_ssize_t>((scratch.random >> 32) * <uint64_t>count >> 32)
