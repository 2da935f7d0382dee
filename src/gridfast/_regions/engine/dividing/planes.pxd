"""Splits a group of parts on the grid by a plane across one axis, with a step to make it exact.

Cells that the plane would cut off from their side go to the other. The parts are shared out so
that they can end as squares or cubes: nine go three and six, not four and five.
"""

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport List, enlarged
from gridfast._regions.engine.dividing.profiles cimport Profile, Slab, close_profile, take_profile
from gridfast._regions.engine.dividing.quotas cimport Quota, quota_of
from gridfast._regions.engine.dividing.tiles cimport count_tiles, parts_before, prefer_lattice
from gridfast._regions.engine.pyramid.graph cimport Graph, weight_of
from gridfast._regions.engine.space.runs cimport (
    Run, RunList, Sides, add_run, join_sides, reserve_runs, weight_of_cells
)
from gridfast._regions.engine.space.topology cimport AXES
from gridfast._regions.engine.tuning cimport AIMS, BOX_PERCENT, MISS_PENALTY, RIVAL_AXIS


cdef struct Plane:
    int axis
    int32_t parts  # before it
    int64_t target, low, high  # for the weight before it
    int64_t load, cells  # before it, once it is cut
    int64_t strays  # the weight that it gains from cells that change sides
    Sides sides


cdef struct Cutter:
    Profile profile
    RunList trial, best
    List parent


cdef inline void close_cutter(Cutter* cutter) noexcept nogil:
    close_profile(&cutter.profile)
    free(cutter.trial.item)
    free(cutter.best.item)
    free(cutter.parent.item)


cdef inline Plane find_plane(
    Cutter* cutter, const Graph* graph, const Quota* quotas, RunList* runs, int32_t label,
    int32_t parts,
) except * nogil:
    """Leave the runs in `best`, each with its side. The plane has no parts if none would do."""
    cdef const Profile* profile = &cutter.profile
    cdef double slabs[AXES]
    cdef double most = 0, box = 1, score, best_score = INFINITY
    cdef Plane plane, best
    cdef int32_t suited
    cdef int axis
    memset(&best, 0, sizeof(Plane))
    take_profile(&cutter.profile, graph, runs)
    count_tiles(profile, graph.grid.first_axis, parts, slabs)
    for axis in range(graph.grid.first_axis, AXES):
        box *= profile.count[axis]
    if profile.cells == box and graph.weight == NULL:
        prefer_lattice(profile, graph.grid, parts, slabs)
    for axis in range(graph.grid.first_axis, AXES):
        most = max(most, slabs[axis])
    cdef bint is_box = 100 * profile.cells >= BOX_PERCENT * box
    for axis in range(graph.grid.first_axis, AXES):
        if slabs[axis] * (1 if is_box else RIVAL_AXIS) < most:
            continue
        plane.axis, plane.strays = axis, 0
        aim_plane(&plane, profile, quotas, label, parts, parts_before(parts, slabs[axis]))
        cut_near(cutter, graph, runs, &plane, parts)
        if misses_window(&plane):
            # A peninsula changes sides just there, so take as many parts as suit what is cut.
            suited = <int32_t>(<double>parts * plane.load / max(profile.load, 1) + 0.5)
            if suited != plane.parts and parts // 4 < suited < parts - parts // 4:
                aim_plane(&plane, profile, quotas, label, parts, suited)
                cut_near(cutter, graph, runs, &plane, parts)
        score = score_plane(profile, &plane, parts)
        if score < best_score:
            best, best_score = plane, score
            cutter.best, cutter.trial = cutter.trial, cutter.best
            if is_box:
                break
    return best


cdef inline bint misses_window(const Plane* plane) noexcept nogil:
    return not plane.low <= plane.load <= plane.high


cdef inline void aim_plane(
    Plane* plane, const Profile* profile, const Quota* quotas, int32_t label, int32_t parts,
    int32_t first_parts,
) noexcept nogil:
    plane.parts = first_parts
    cdef Quota before = for_now(quota_of(quotas, label, plane.parts), plane.parts)
    cdef Quota after = for_now(
        quota_of(quotas, label + plane.parts, parts - plane.parts), parts - plane.parts
    )
    plane.target = <int64_t>(
        profile.load * (before.target / max(before.target + after.target, 1e-300)) + 0.5
    )
    plane.low = min(max(before.low, profile.load - after.high), plane.target)
    plane.high = max(min(before.high, profile.load - after.low), plane.target)


cdef inline Quota for_now(Quota quota, int32_t parts) noexcept nogil:
    """Several parts may use half of their slack. The rest is for the cuts to come."""
    if parts > 1:
        quota.low = <int64_t>(quota.target - quota.slack / 2) + 1
        quota.high = <int64_t>(quota.target + quota.slack / 2)
    return quota


cdef inline double score_plane(
    const Profile* profile, const Plane* plane, int32_t parts
) noexcept nogil:
    """Its length, marked up for a missed target. Infinite if it leaves a part no cell."""
    if (
        plane.sides.components[0] != 1 or plane.sides.components[1] != 1
        or plane.cells < plane.parts or profile.cells - plane.cells < parts - plane.parts
    ):
        return INFINITY
    cdef double miss = max(plane.low - plane.load, plane.load - plane.high, 0)
    miss /= max(min(plane.target, profile.load - plane.target), 1)
    cdef double length = plane.sides.length
    return length + MISS_PENALTY * miss * (length + profile.count[plane.axis])


cdef inline int cut_near(
    Cutter* cutter, const Graph* graph, const RunList* runs, Plane* plane, int32_t parts
) except -1 nogil:
    """Cut into `trial`, and aim again to make up for the cells that had to change sides."""
    cdef int64_t aim = plane.target - plane.strays, best_aim = aim, least = INT64_MAX, miss
    cdef int turn, side
    reserve_runs(&cutter.trial, 2 * runs.count + 1)
    cutter.parent.item = <int32_t*>enlarged(
        cutter.parent.item, &cutter.parent.room, 4 * runs.count + 2, sizeof(int32_t)
    )
    for turn in range(AIMS + 1):
        cut_runs(cutter, graph, runs, plane, parts, aim, aim == plane.target and not turn)
        plane.sides, plane.strays = join_sides(graph.grid, &cutter.trial, cutter.parent.item), 0
        for side in range(2):
            if plane.sides.components[side] > 1:
                return_strays(cutter, graph, plane, side)
        if not misses_window(plane) or aim == plane.target - plane.strays:
            break
        miss = max(plane.load - plane.target, plane.target - plane.load)
        if miss < least:
            least, best_aim = miss, aim
        aim = best_aim if turn == AIMS - 1 else plane.target - plane.strays
    return 0


cdef inline void cut_runs(
    Cutter* cutter, const Graph* graph, const RunList* runs, Plane* plane, int32_t parts,
    int64_t aim, bint may_round,
) noexcept nogil:
    """Put the weight `aim` before the plane, or whole slabs if those are near enough."""
    cdef const Profile* profile = &cutter.profile
    cdef const Slab* slab = profile.slab[plane.axis]
    cdef int64_t fewest = plane.parts, most = profile.cells - (parts - plane.parts)
    cdef int64_t load = 0, cells = 0, weight
    cdef Py_ssize_t at = 0, position
    cdef const Run* run
    cdef int32_t before, stop
    while cells + slab[at].cells <= most and (
        load + slab[at].weight <= aim or cells + slab[at].cells <= fewest
    ):
        load, cells, at = load + slab[at].weight, cells + slab[at].cells, at + 1
    if may_round and load >= plane.low and 2 * (aim - load) <= slab[at].weight:
        aim = load
    elif may_round and load + slab[at].weight <= plane.high:
        aim = load + slab[at].weight
    elif may_round and load >= plane.low:
        aim = load
    position, cutter.trial.count = profile.low[plane.axis] + at, 0
    for at in range(runs.count):
        run = &runs.item[at]
        # The cells from `before` to `stop` lie in the slab that is shared.
        if plane.axis == 2:
            before = <int32_t>min(max(position - run.corner.at[2], 0), <Py_ssize_t>run.length)
            stop = <int32_t>min(position + 1 - run.corner.at[2], <Py_ssize_t>run.length)
        else:
            before = run.length if run.corner.at[plane.axis] < position else 0
            stop = run.length if run.corner.at[plane.axis] == position else 0
        while before < stop and most:
            weight = weight_of(graph, run.cell + before)
            if cells == most or cells >= fewest and 2 * load + weight >= 2 * aim:
                most = 0
                break
            load, cells, before = load + weight, cells + 1, before + 1
        add_run(&cutter.trial, run, 0, before, 0)
        add_run(&cutter.trial, run, before, run.length, 1)
    plane.load, plane.cells = load, cells


cdef inline void return_strays(
    Cutter* cutter, const Graph* graph, Plane* plane, int side
) noexcept nogil:
    """Give all of a side but its largest component to the other."""
    cdef RunList* runs = &cutter.trial
    cdef int32_t* parent = cutter.parent.item
    cdef int32_t* cells = parent + runs.count
    cdef Py_ssize_t at, largest = -1
    cdef int64_t sign = 1 if side else -1, weight = 0
    cdef Run* run
    for at in range(runs.count):
        parent[at], cells[at] = parent[parent[at]], 0
        if runs.item[at].side == side:
            cells[parent[at]] += runs.item[at].length
            if largest < 0 or cells[parent[at]] > cells[largest]:
                largest = parent[at]
    for at in range(runs.count):
        run = &runs.item[at]
        if run.side == side and parent[at] != largest:
            run.side = 1 - side
            plane.cells += sign * run.length
            weight += sign * weight_of_cells(graph, run.cell, run.length)
    plane.load += weight
    plane.strays += weight
    plane.sides = join_sides(graph.grid, runs, parent)
