"""Decides when and how each group of parts is split in two.

A group with much coast for its number of parts is swept, on the first level that gives it enough
nodes, since the best cuts run through its straits. Any other waits for the grid, and is cut by
planes.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.common cimport allocate
from gridfast._core.containers cimport List, append, zeros
from gridfast._regions.engine.dividing.bisection cimport Bisector, bisect, close_bisector, gather
from gridfast._regions.engine.dividing.planes cimport (
    Cutter, Plane, close_cutter, find_plane, misses_window
)
from gridfast._regions.engine.dividing.profiles cimport Profile
from gridfast._regions.engine.dividing.quotas cimport Quota
from gridfast._regions.engine.pyramid.graph cimport Graph, Node
from gridfast._regions.engine.scratch cimport Scratch, count_work, join_scratch, scratch_of_slice
from gridfast._regions.engine.space.runs cimport (
    Run, RunList, add_run, end_of_run, find_runs, reserve_runs
)
from gridfast._regions.engine.space.topology cimport AXES, Topology, side_of
from gridfast._regions.engine.state cimport Partition, Region
from gridfast._regions.engine.team cimport Task, Team, count_slices, most_slices, run_slices
from gridfast._regions.engine.tuning cimport (
    CELLS_PER_TOP_NODE, CELLS_PER_TRY, COAST_PERCENT, FEWEST_NODES, FEWEST_TRIES, MOST_NODES,
    MOST_SWEPT_CELLS, MOST_TRIES, RAGGED_PERCENT, SMALL_PART, SWEEP_COST, UNEVEN_PERCENT
)


cdef struct Splitter:
    # One for each slice.
    Bisector bisector
    Cutter cutter


cdef struct Groups:
    Partition* state
    Scratch* scratch
    Py_ssize_t parts
    Quota* quotas
    Splitter* splitter
    Py_ssize_t splitters
    int32_t* place  # for the bisectors, each of which uses it for its own group's nodes
    bint is_uneven  # whether the weights may differ enough for sweeps to beat planes
    uint64_t seed
    int first_sweep  # which of the orders each bisection tries first
    List due  # the labels of the groups to split now
    int32_t most_parts  # that a group may be left with
    # By label:
    RunList* runs
    int32_t* member  # one of its nodes
    uint8_t* waits  # for the grid


cdef inline int open_groups(Groups* groups, Partition* state, Scratch* scratch) except -1 nogil:
    """Complete a struct that has its parts, quotas and seed."""
    cdef Py_ssize_t turn, count = most_slices(&state.graph.grid.team)
    cdef Bisector* bisector
    groups.state, groups.scratch = state, scratch
    groups.runs = <RunList*>zeros(groups.parts + 1, sizeof(RunList) + sizeof(int32_t) + 1)
    groups.member = <int32_t*>(groups.runs + groups.parts + 1)
    groups.waits = <uint8_t*>(groups.member + groups.parts + 1)
    groups.place = <int32_t*>allocate(state.graph.count * sizeof(int32_t))
    groups.splitter = <Splitter*>zeros(count, sizeof(Splitter))
    groups.splitters = count
    for turn in range(count):
        bisector = &groups.splitter[turn].bisector
        bisector.state, bisector.scratch = state, scratch_of_slice(scratch, turn)
        bisector.quotas, bisector.place = groups.quotas, groups.place
    return 0


cdef inline void close_groups(Groups* groups) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(groups.parts + 1 if groups.runs != NULL else 0):
        free(groups.runs[at].item)
    for at in range(groups.splitters):
        close_bisector(&groups.splitter[at].bisector)
        close_cutter(&groups.splitter[at].cutter)
    free(groups.splitter)
    free(groups.place)
    free(groups.due.item)
    free(groups.runs)
    free(groups.quotas)


cdef inline double boundary_to_come(
    const Topology* grid, int64_t cells, int64_t parts
) noexcept nogil:
    """The outline of all the parts together, if each were a square or a cube."""
    cdef int axes = AXES - grid.first_axis
    return 2 * axes * cells / side_of(<double>cells / parts, axes)


cdef inline bint is_coastal(
    const Topology* grid, int64_t coast, int64_t cells, int64_t parts
) noexcept nogil:
    parts = max(min(parts, cells // SMALL_PART), 1)
    return 100 * coast > COAST_PERCENT * boundary_to_come(grid, cells, parts)


cdef inline bint suits_sweeps(
    const Groups* groups, const Region* region, const List* members
) noexcept nogil:
    """Whether a group has much coast, or much of its area holds little of its weight."""
    cdef const Graph* graph = groups.state.graph
    cdef double density = <double>region.load / region.cells, spread = 0, surplus
    cdef const Node* node
    cdef int64_t coast = 0
    cdef Py_ssize_t at
    for at in range(members.count):
        node = &graph.nodes[members.item[at]]
        coast += node.coast
        surplus = node.weight - density * node.cells
        spread += max(surplus, -surplus)
    return is_coastal(graph.grid, coast, region.cells, region.parts) or (
        groups.is_uneven and 100 * spread > UNEVEN_PERCENT * <double>region.load
    )


cdef inline Py_ssize_t nodes_for_sweeps(const Topology* grid, double share) noexcept nogil:
    """For a group with this share of the parts. The first bisections shape all the rest."""
    cdef double most = min(<double>grid.inside / CELLS_PER_TOP_NODE, <double>MOST_NODES)
    return max(<Py_ssize_t>(share * most), <Py_ssize_t>FEWEST_NODES)


cdef inline int sweep_group(Groups* groups, Splitter* splitter, int32_t label) except -1 nogil:
    """Bisect the group in `members`, with more tries the more there is at stake."""
    cdef const Region* region = &groups.state.region[label]
    cdef double share = <double>region.parts / groups.parts
    cdef int64_t spare = min(groups.state.graph.grid.inside // CELLS_PER_TRY, MOST_TRIES)
    cdef int tries = FEWEST_TRIES + <int>(share * max(spare - FEWEST_TRIES, 0))
    splitter.bisector.scratch.random = groups.seed << 32 ^ <uint64_t>label * region.parts
    return bisect(&splitter.bisector, label, tries, groups.first_sweep)


cdef inline int split_groups(Groups* groups, Task task, int64_t cost) except -1 nogil:
    """Groups are apart, so the order in which they are split does not matter."""
    cdef const Team* team = &groups.state.graph.grid.team
    cdef uint64_t random = groups.scratch.random
    cdef Py_ssize_t label = 1
    groups.due.count = 0
    while label <= groups.parts:
        if groups.state.region[label].parts > groups.most_parts:
            append(&groups.due, <int32_t>label)
        label += groups.state.region[label].parts
    run_slices(team, task, groups, groups.due.count, count_slices(team, cost))
    join_scratch(groups.scratch)
    groups.scratch.random, groups.scratch.journal.count = random, 0
    return 0


cdef inline int split_coastal_groups(Groups* groups) except -1 nogil:
    """Split those that have enough nodes on this level, which is above the grid."""
    cdef const Graph* graph = groups.state.graph
    cdef Py_ssize_t at
    for at in range(graph.count):
        groups.member[graph.label[at]] = <int32_t>at
    groups.most_parts = 1
    return split_groups(groups, sweep_groups, SWEEP_COST * min(graph.count, 64 * groups.parts))


cdef inline int sweep_groups(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Groups* groups = <Groups*>job
    cdef Py_ssize_t at, label, end
    for at in range(first, stop):
        label = groups.due.item[at]
        end = label + groups.state.region[label].parts
        while label < end:
            if not sweep_if_ready(groups, &groups.splitter[turn], <int32_t>label):
                label += groups.state.region[label].parts
    return 0


cdef inline int sweep_if_ready(Groups* groups, Splitter* splitter, int32_t label) except -1 nogil:
    cdef const Graph* graph = groups.state.graph
    cdef const Region* region = &groups.state.region[label]
    cdef const List* members = &splitter.bisector.members
    cdef Py_ssize_t at
    if region.parts == 1 or groups.waits[label]:
        return False
    gather(&splitter.bisector, groups.member[label])
    groups.waits[label] = not suits_sweeps(groups, region, members)
    if groups.waits[label] or members.count < nodes_for_sweeps(
        graph.grid, <double>region.parts / groups.parts
    ):
        return False
    sweep_group(groups, splitter, label)
    for at in range(members.count):
        groups.member[graph.label[members.item[at]]] = members.item[at]
    return True


cdef inline int split_on_grid(Groups* groups, bint has_loads) except -1 nogil:
    """Split every group down to its parts. The boundary lists are left behind."""
    cdef const Topology* grid = groups.state.graph.grid
    cdef Py_ssize_t wanted = count_slices(&grid.team, grid.cells), made = 1
    if has_loads and count_groups(groups) == groups.parts:
        return 0
    find_runs(groups.state, groups.runs, not has_loads)
    # Threads need groups to share out, so the largest go first.
    while made < wanted:
        groups.most_parts = <int32_t>max(groups.parts // made // 3 * 2, 1)
        split_groups(groups, cut_groups, grid.cells)
        made *= 2
    groups.most_parts = 1
    return split_groups(groups, cut_groups, grid.cells)


cdef inline Py_ssize_t count_groups(const Groups* groups) noexcept nogil:
    cdef Py_ssize_t label = 1, count = 0
    while label <= groups.parts:
        label += groups.state.region[label].parts
        count += 1
    return count


cdef inline int cut_groups(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Groups* groups = <Groups*>job
    cdef const Region* region = groups.state.region
    cdef Py_ssize_t at, label, end
    for at in range(first, stop):
        label = groups.due.item[at]
        end = label + region[label].parts
        while label < end:
            if region[label].parts > groups.most_parts:
                split_runs(groups, &groups.splitter[turn], <int32_t>label)
            else:
                label += region[label].parts
    return 0


cdef inline int split_runs(Groups* groups, Splitter* splitter, int32_t label) except -1 nogil:
    cdef Partition* state = groups.state
    cdef Region* region = &state.region[label]
    cdef const Profile* profile = &splitter.cutter.profile
    cdef int32_t parts = region.parts, other
    cdef Plane plane = find_plane(
        &splitter.cutter, state.graph, groups.quotas, &groups.runs[label], label, parts
    )
    region.load, region.cells = profile.load, profile.cells
    count_work(splitter.bisector.scratch, groups.runs[label].count + region.cells // 64)
    if not plane.parts or needs_sweeps(state.graph.grid, region, &plane):
        sweep_runs(groups, splitter, label)
        other = label + region.parts
    else:
        other = label + plane.parts
        region.parts, state.region[other].parts = plane.parts, parts - plane.parts
        region.load, state.region[other].load = plane.load, profile.load - plane.load
        region.cells, state.region[other].cells = plane.cells, profile.cells - plane.cells
    return share_runs(groups, &splitter.cutter.best, label, other)


cdef inline bint needs_sweeps(
    const Topology* grid, const Region* region, const Plane* plane
) noexcept nogil:
    """Whether a group is too ragged for planes, and small enough to sweep cell by cell."""
    cdef int64_t outline = 2 * (AXES - grid.first_axis) * region.cells - 2 * plane.sides.inner
    return region.cells <= MOST_SWEPT_CELLS and (
        plane.strays != 0 and misses_window(plane)
        or 100 * outline > RAGGED_PERCENT * boundary_to_come(grid, region.cells, 1)
    )


cdef inline int sweep_runs(Groups* groups, Splitter* splitter, int32_t label) except -1 nogil:
    """Bisect a group by sweeps, and leave its runs in the cutter's `best` as a plane would."""
    cdef const RunList* runs = &groups.runs[label]
    cdef RunList* cut = &splitter.cutter.best
    cdef const int32_t* labels = groups.state.label
    cdef const Run* run
    cdef Py_ssize_t at, start, stop
    gather(&splitter.bisector, runs.item[0].cell)
    sweep_group(groups, splitter, label)
    cut.count = 0
    for at in range(runs.count):
        run, start = &runs.item[at], 0
        while start < run.length:
            stop = end_of_run(labels + run.cell, start, run.length)
            reserve_runs(cut, cut.count + 1)
            add_run(cut, run, <int32_t>start, <int32_t>stop, labels[run.cell + start] != label)
            start = stop
    return 0


cdef inline int share_runs(
    Groups* groups, const RunList* cut, int32_t label, int32_t other
) except -1 nogil:
    """Give the far side of a cut the `other` label, and each side that is to be split its runs."""
    cdef int32_t* labels = groups.state.label
    cdef RunList* kept[2]
    cdef const Run* run
    cdef Py_ssize_t at, cell, count = 0
    cdef int side
    for at in range(cut.count):
        run = &cut.item[at]
        count += run.side
        for cell in range(run.cell, run.cell + run.length * run.side):
            labels[cell] = other
    kept[0], kept[1] = &groups.runs[label], &groups.runs[other]
    for side in range(2):
        kept[side].count = 0
        if groups.state.region[other if side else label].parts > 1:
            reserve_runs(kept[side], count if side else cut.count - count)
        else:
            free(kept[side].item)
            kept[side].item, kept[side].room = NULL, 0
    for at in range(cut.count):
        run = &cut.item[at]
        if kept[run.side].item != NULL:
            add_run(kept[run.side], run, 0, run.length, 0)
    return 0
