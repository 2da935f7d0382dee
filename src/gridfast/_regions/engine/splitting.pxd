"""Decides when and how each group of parts is split in two.

A group with much coast for its number of parts is swept, on the first level that gives it enough
nodes, since the best cuts run through its straits. Any other waits for the grid, and is cut by
planes.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport List, zeros
from gridfast._regions.engine.bisection cimport Bisector, bisect, close_bisector, gather
from gridfast._regions.engine.graph cimport Graph, Node
from gridfast._regions.engine.planes cimport Cutter, Plane, close_cutter, find_plane, misses_window
from gridfast._regions.engine.profiles cimport Profile
from gridfast._regions.engine.quotas cimport Quota
from gridfast._regions.engine.runs cimport (
    Run, RunList, add_run, end_of_run, find_runs, reserve_runs
)
from gridfast._regions.engine.scratch cimport Scratch, close_scratch, count_work, open_scratch
from gridfast._regions.engine.state cimport Partition, Region
from gridfast._regions.engine.topology cimport AXES, Topology, side_of
from gridfast._regions.engine.tuning cimport (
    COAST_PERCENT, FEWEST_NODES, FEWEST_TRIES, MOST_NODES, MOST_SWEPT_CELLS, MOST_TRIES,
    RAGGED_PERCENT, SMALL_PART, UNEVEN_PERCENT
)


cdef struct Splitter:
    # One for each thread.
    Scratch scratch
    Bisector bisector
    Cutter cutter


cdef struct Groups:
    Partition* state
    Py_ssize_t parts
    Quota* quotas
    Splitter* splitter
    bint is_uneven  # whether the weights may differ enough for sweeps to beat planes
    uint64_t seed
    int first_sweep  # which of the orders each bisection tries first
    # By label:
    RunList* runs
    int32_t* member  # one of its nodes
    uint8_t* waits  # for the grid


cdef inline int open_groups(Groups* groups, Partition* state) except -1 nogil:
    """Complete a struct that has its parts, quotas and seed."""
    cdef Splitter* splitter
    groups.state = state
    groups.runs = <RunList*>zeros(groups.parts + 1, sizeof(RunList) + sizeof(int32_t) + 1)
    groups.member = <int32_t*>(groups.runs + groups.parts + 1)
    groups.waits = <uint8_t*>(groups.member + groups.parts + 1)
    splitter = groups.splitter = <Splitter*>zeros(1, sizeof(Splitter))
    splitter.bisector.state, splitter.bisector.scratch = state, &splitter.scratch
    splitter.bisector.quotas = groups.quotas
    return open_scratch(&splitter.scratch, state.graph.count, 0, 0)


cdef inline void close_groups(Groups* groups) noexcept nogil:
    cdef Py_ssize_t label
    for label in range(groups.parts + 1 if groups.runs != NULL else 0):
        free(groups.runs[label].item)
    if groups.splitter != NULL:
        close_scratch(&groups.splitter.scratch)
        close_bisector(&groups.splitter.bisector)
        close_cutter(&groups.splitter.cutter)
    free(groups.splitter)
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


cdef inline int sweep_group(Groups* groups, Splitter* splitter, int32_t label) except -1 nogil:
    """Bisect the group in `members`. The first bisections shape the rest, and get most tries."""
    cdef const Region* region = &groups.state.region[label]
    cdef double share = <double>region.parts / groups.parts
    cdef int tries = FEWEST_TRIES + <int>(share * (MOST_TRIES - FEWEST_TRIES))
    splitter.scratch.random = groups.seed << 32 ^ <uint64_t>label * region.parts
    return bisect(&splitter.bisector, label, tries, groups.first_sweep)


cdef inline int split_coastal_groups(Groups* groups) except -1 nogil:
    """Split those that have enough nodes on this level, which is above the grid."""
    cdef Partition* state = groups.state
    cdef Splitter* splitter = groups.splitter
    cdef const List* members = &splitter.bisector.members
    cdef const Region* region
    cdef Py_ssize_t label = 1, at
    for at in range(state.graph.count):
        groups.member[state.label[at]] = <int32_t>at
    while label <= groups.parts:
        region = &state.region[label]
        if region.parts > 1 and not groups.waits[label]:
            gather(&splitter.bisector, groups.member[label])
            groups.waits[label] = not suits_sweeps(groups, region, members)
            if not groups.waits[label] and members.count >= max(
                <double>FEWEST_NODES, <double>region.parts / groups.parts * MOST_NODES
            ):
                sweep_group(groups, splitter, <int32_t>label)
                for at in range(members.count):
                    groups.member[state.label[members.item[at]]] = members.item[at]
                continue
        label += region.parts
    return 0


cdef inline int split_on_grid(Groups* groups, bint has_loads) except -1 nogil:
    """Split every group down to its parts. The boundary lists are left behind."""
    cdef Py_ssize_t label = 1
    find_runs(groups.state, groups.runs, not has_loads)
    while label <= groups.parts:
        if groups.state.region[label].parts > 1:
            split_runs(groups, groups.splitter, <int32_t>label)
        else:
            label += 1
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
    count_work(&splitter.scratch, groups.runs[label].count + region.cells // 64)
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
