"""Recursive bisection: when and how each group of parts is split in two.

A group is swept on the first level that gives it enough nodes, so every sweep is a small problem,
as in Gottesbüren and others, "Deep multilevel graph partitioning" (2021). On a lattice, a group
with little coast has no straits to find. It waits for the finest level, and is cut by planes.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t

from gridfast._core.arena cimport discard, hold, take
from gridfast._core.containers cimport List, append, truncate, zeros
from gridfast._core.team cimport Task, count_slices, run_slices
from gridfast._regions.engine.coarsening.contraction cimport coarsen
from gridfast._regions.engine.graph.hierarchy cimport list_boundaries, weigh_regions
from gridfast._regions.engine.graph.level cimport MAIN, Level, weight_of_run
from gridfast._regions.engine.initial.bisection cimport Bisector, bisect, gather, open_bisector
from gridfast._regions.engine.initial.planes cimport Cutter, Plane, add_run, find_plane, open_cutter
from gridfast._regions.engine.state cimport (
    Region, State, count_work, gather_work, random_below, seed_for_group
)
from gridfast._regions.engine.tuning cimport NODE_COST, tuning
from gridfast._space.geometry cimport side_of
from gridfast._space.lattice cimport Lattice
from gridfast._space.runs cimport Run, Runs, end_of_run, find_label_runs, reserve_runs


cdef Groups* open_groups(State* state, bint is_uneven) except NULL nogil:
    """The labels are connected groups. Coarsen, unless planes will do for all of them."""
    cdef Groups* groups = <Groups*>take(&state.arena, 1, sizeof(Groups))
    cdef const Lattice* lattice = state.level.lattice
    cdef Py_ssize_t parts = state.count - 1, turn
    groups.state = state
    groups.is_uneven = is_uneven and state.cells + tuning.cheap_level > tuning.large_region * parts
    groups.member = <int32_t*>take(&state.arena, state.count, sizeof(int32_t))
    groups.waits = <uint8_t*>take(&state.arena, state.count, 1)
    groups.bisector = <Bisector*>take(&state.arena, state.scratches, sizeof(Bisector))
    groups.cutter = <Cutter*>take(&state.arena, state.scratches, sizeof(Cutter))
    hold(&state.arena, &groups.due.item)
    for turn in range(state.scratches):
        open_bisector(&groups.bisector[turn], state, &state.scratch[turn])
        open_cutter(&groups.cutter[turn], state, &state.scratch[turn])
    cdef double coast = lattice.coast if has_planes(state) and not lattice.has_bridges else INFINITY
    if groups.is_uneven or is_coastal(state, coast, state.cells, parts):
        # One more level would be too coarse for the first bisection.
        coarsen(state, max(4 * nodes_for_sweeps(state, parts), top_nodes(state)))
    if state.top or not has_planes(state):
        weigh_regions(state)
        list_boundaries(state)
    else:
        state.flags = <uint8_t*>zeros(state.level.count, 1)
    return groups


cdef double outline_to_come(const State* state, int64_t cells, int64_t parts) noexcept nogil:
    """That of all the parts together, if each were a square or a cube."""
    cdef int axes = state.level.geometry.axes
    return 2 * axes * cells / side_of(<double>cells / parts, axes)


cdef bint is_coastal(const State* state, double coast, int64_t cells, int64_t parts) noexcept nogil:
    """Tiny parts count as small ones, since peninsulas upset any plane."""
    parts = max(min(parts, cells // tuning.small_region), 1)
    return coast > tuning.coastal * outline_to_come(state, cells, parts)


cdef bint suits_planes(
    const Groups* groups, const Region* region, const List* members
) noexcept nogil:
    """Whether a group has little coast, and no wide areas that hold little of its weight."""
    cdef const Level* level = groups.state.level
    cdef double density = <double>region.load.amount / region.cells, spread = 0, coast = 0
    cdef Py_ssize_t at, node
    if not has_planes(groups.state):
        return False
    for at in range(members.count):
        node = members.item[at]
        coast += level.coast[node]
        spread += fabs(level.weight[MAIN][node] - density * level.cells[node])
    if groups.is_uneven and spread > tuning.uneven * region.load.amount:
        return False
    return not is_coastal(groups.state, coast, region.cells, region.parts)


cdef inline double top_nodes(const State* state) noexcept nogil:
    """Few will do where clusters end at necks, or annealing follows. More levels then refine."""
    return tuning.top_nodes if has_planes(state) else 2 * tuning.nodes_per_region


cdef double nodes_for_sweeps(const State* state, Py_ssize_t parts) noexcept nogil:
    """The first bisections shape all the rest, so they get finer graphs."""
    cdef double most = min(state.cells / 64.0, top_nodes(state))
    return max(most * parts / (state.count - 1), tuning.nodes_per_region)


cdef int sweep_group(Groups* groups, Bisector* bisector, int32_t label) except -1 nogil:
    """Bisect the group in `members`, with more tries the more there is at stake."""
    cdef const State* state = groups.state
    cdef int64_t parts = state.region[label].parts
    cdef int64_t most = min(state.cells // tuning.cells_per_sweep, tuning.most_sweeps)
    if state.levels[0].lattice == NULL:  # it may have no axes to sweep along
        most = tuning.most_sweeps
    cdef int64_t more = max(most - tuning.fewest_sweeps, 0) * parts // (state.count - 1)
    # A graph that will not coarsen, such as a star, is swept whole.
    cdef int64_t affordable = 1 + tuning.cheap_level // bisector.members.count
    cdef int64_t tries = min(tuning.fewest_sweeps + more, affordable)
    seed_for_group(bisector.scratch, state, label)
    if state.attempt:  # the best of many sweeps would be much the same every time
        tries = 1 + random_below(bisector.scratch, 1 + random_below(bisector.scratch, tries))
    return bisect(bisector, label, <int>tries, not state.attempt)


cdef int split_groups(Groups* groups, Task task, int64_t cost) except -1 nogil:
    """Groups are apart, so the order in which they are split does not matter."""
    cdef State* state = groups.state
    cdef uint64_t random = state.scratch.random
    cdef Py_ssize_t label = 1
    truncate(&groups.due, 0)
    while label < state.count:
        if state.region[label].parts > groups.most_parts:
            append(&groups.due, <int32_t>label)
        label += state.region[label].parts
    run_slices(state.workers, task, groups, groups.due.count, count_slices(state.workers, cost))
    gather_work(state)
    state.scratch.random = random
    return groups.due.count > 0


cdef int split_ready_groups(Groups* groups) except -1 nogil:
    """Sweep those that this level gives enough nodes."""
    cdef const Level* level = groups.state.level
    cdef Py_ssize_t nodes = min(level.count, 2 * tuning.nodes_per_region * groups.state.count), at
    if is_divided(groups.state):
        return False
    for at in range(groups.state.count):
        groups.member[at] = -1
    for at in range(level.count):
        link_member(groups, <int32_t>at)
    groups.most_parts = 1
    return split_groups(groups, sweep_groups, <int64_t>NODE_COST * tuning.nodes_per_region * nodes)


cdef inline void link_member(Groups* groups, int32_t node) noexcept nogil:
    cdef int32_t* first = &groups.member[groups.state.level.label[node]]
    if not groups.state.is_connected:
        groups.state.place[node] = first[0]
    first[0] = node


cdef int sweep_groups(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Groups* groups = <Groups*>job
    cdef const Region* region = groups.state.region
    cdef Py_ssize_t at, label, end
    for at in range(first, stop):
        label = groups.due.item[at]
        end = label + region[label].parts
        while label < end:
            if not sweep_if_ready(groups, &groups.bisector[turn], <int32_t>label):
                label += region[label].parts
    return 0


cdef int sweep_if_ready(Groups* groups, Bisector* bisector, int32_t label) except -1 nogil:
    cdef const State* state = groups.state
    cdef const Region* region = &state.region[label]
    cdef const List* members = &bisector.members
    cdef Py_ssize_t at
    if region.parts == 1 or groups.waits[label]:
        return False
    gather(bisector, groups.member[label])
    groups.waits[label] = suits_planes(groups, region, members)
    if groups.waits[label] or state.top and members.count < nodes_for_sweeps(state, region.parts):
        return False
    sweep_group(groups, bisector, label)
    groups.member[label] = -1
    for at in range(members.count):
        link_member(groups, members.item[at])
    return True


cdef int split_remaining_groups(Groups* groups) except -1 nogil:
    """On the finest level, down to their parts. The boundary lists are left behind."""
    cdef State* state = groups.state
    cdef Py_ssize_t wanted = count_slices(state.workers, state.level.count), made = 1
    if not has_planes(state):
        return split_ready_groups(groups)
    if is_divided(state):
        return False
    share_out_runs(groups)
    # Threads need groups to share out, so the largest go first.
    while made < wanted:
        groups.most_parts = <int32_t>max((state.count - 1) // made // 3 * 2, 1)
        split_groups(groups, cut_groups, state.level.count)
        made *= 2
    groups.most_parts = 1
    split_groups(groups, cut_groups, state.level.count)
    return True


cdef bint is_divided(const State* state) noexcept nogil:
    cdef Py_ssize_t label
    for label in range(1, state.count):
        if not state.region[label].cells:
            return False
    return True


cdef int share_out_runs(Groups* groups) except -1 nogil:
    """Give each group its runs. A part that has not been weighed is so now."""
    cdef State* state = groups.state
    cdef bint weighs = not state.region[1].cells
    cdef Py_ssize_t at
    cdef const Run* run
    cdef Region* region
    cdef Runs* own
    groups.runs = <Runs*>take(&state.arena, state.count, sizeof(Runs))
    for at in range(state.count):
        hold(&state.arena, &groups.runs[at].item)
    find_label_runs(state.level.lattice, state.level.label, groups.runs)
    for at in range(groups.runs.count):
        run = &groups.runs.item[at]
        region, own = &state.region[run.label], &groups.runs[run.label]
        if region.parts > 1:
            reserve_runs(own, own.count + 1)
            own.item[own.count], own.count = run[0], own.count + 1
        elif weighs:
            region.cells += run.length
            region.load.amount += weight_of_run(state.level, run.cell, run.length)
    discard(&groups.runs.item)
    return 0


cdef int cut_groups(void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn) except -1 nogil:
    cdef Groups* groups = <Groups*>job
    cdef const Region* region = groups.state.region
    cdef Py_ssize_t at, label, end
    for at in range(first, stop):
        label = groups.due.item[at]
        end = label + region[label].parts
        while label < end:
            if region[label].parts > groups.most_parts:
                cut_group(groups, turn, <int32_t>label)
            else:
                label += region[label].parts
    return 0


cdef int cut_group(Groups* groups, Py_ssize_t turn, int32_t label) except -1 nogil:
    cdef State* state = groups.state
    cdef Cutter* cutter = &groups.cutter[turn]
    cdef Region* region = &state.region[label]
    cdef Plane plane = find_plane(cutter, state, &groups.runs[label], label)
    cdef Region* other = region + plane.parts
    region.load.amount, region.cells = cutter.profile.load, cutter.profile.cells
    count_work(&state.scratch[turn], groups.runs[label].count + region.cells // 64)
    if not plane.parts or needs_sweeps(state, region, &plane):
        sweep_runs(groups, turn, label)
    else:
        other.parts, other.load.amount = region.parts - plane.parts, region.load.amount - plane.load
        other.cells = region.cells - plane.cells
        region.parts, region.load.amount, region.cells = plane.parts, plane.load, plane.cells
    return share_runs(groups, &cutter.best, label, label + region.parts)


cdef bint needs_sweeps(const State* state, const Region* region, const Plane* plane) noexcept nogil:
    """Whether a group is too ragged for planes, and small enough to sweep cell by cell."""
    cdef int64_t outline = 2 * state.level.geometry.axes * region.cells - 2 * plane.joined.touching
    return region.cells <= 2 * tuning.large_region and (
        plane.strays != 0 and not plane.low <= plane.load <= plane.high
        or outline > tuning.ragged * outline_to_come(state, region.cells, 1)
    )


cdef int sweep_runs(Groups* groups, Py_ssize_t turn, int32_t label) except -1 nogil:
    """Bisect a group by sweeps, and leave its runs in the cutter's `best` as a plane would."""
    cdef const Runs* runs = &groups.runs[label]
    cdef Runs* cut = &groups.cutter[turn].best
    cdef const int32_t* labels = groups.state.level.label
    cdef const Run* run
    cdef Py_ssize_t at, start, stop
    groups.member[label] = -1
    for at in range(runs.count - 1, -1, -1):
        link_member(groups, runs.item[at].cell)
    gather(&groups.bisector[turn], groups.member[label])
    sweep_group(groups, &groups.bisector[turn], label)
    cut.count = 0
    for at in range(runs.count):
        run, stop = &runs.item[at], 0
        while stop < run.length:
            start, stop = stop, end_of_run(labels + run.cell, stop, run.length)
            reserve_runs(cut, cut.count + 1)
            add_run(cut, run, <int32_t>start, <int32_t>stop, labels[run.cell + start] != label)
    return 0


cdef int share_runs(Groups* groups, const Runs* cut, int32_t label, int32_t other) except -1 nogil:
    """Give the far side of a cut the `other` label, and each side that is to be split its runs."""
    cdef int32_t* labels = groups.state.level.label
    cdef Runs* kept[2]
    cdef const Run* run
    cdef Py_ssize_t at, cell, count = 0
    cdef int side
    for at in range(cut.count):
        run = &cut.item[at]
        count += run.label
        for cell in range(run.cell, <Py_ssize_t>run.cell + run.length * run.label):
            labels[cell] = other
    kept[0], kept[1] = &groups.runs[label], &groups.runs[other]
    for side in range(2):
        kept[side].count = 0
        if groups.state.region[other if side else label].parts > 1:
            reserve_runs(kept[side], count if side else cut.count - count)
        else:
            discard(&kept[side].item)
    for at in range(cut.count):
        run = &cut.item[at]
        if kept[run.label].item != NULL:
            add_run(kept[run.label], run, 0, run.length, 0)
    return 0
