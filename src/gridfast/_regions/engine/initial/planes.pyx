"""Splits a group of parts on a lattice by a plane across one axis, with a step to make it exact.

This is the coordinate bisection of Berger and Bokhari, "A partitioning strategy for nonuniform
problems on multiprocessors" (1987). Cells that the plane would cut off from their side go to the
other. The parts are shared out so that they can end as squares: nine go three and six.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._core.arena cimport hold
from gridfast._core.containers cimport enlarged
from gridfast._regions.engine.bounds cimport quota_of
from gridfast._regions.engine.graph.level cimport MAIN, Level, weight_of, weight_of_run
from gridfast._regions.engine.initial.profiles cimport Profile, Slab, take_profile
from gridfast._regions.engine.state cimport Quota, Scratch, State, random_below, seed_for_group
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.geometry cimport AXES
from gridfast._space.runs cimport Run, Runs, join_runs, reserve_runs


cdef int open_cutter(Cutter* cutter, State* state, Scratch* scratch) except -1 nogil:
    cutter.scratch = scratch
    hold(&state.arena, &cutter.profile.slab[0])
    hold(&state.arena, &cutter.profile.columns)
    hold(&state.arena, &cutter.trial.item)
    hold(&state.arena, &cutter.best.item)
    return hold(&state.arena, &cutter.piece)


cdef Plane find_plane(Cutter* cutter, const State* state, Runs* runs, int32_t label) except * nogil:
    """Leave the runs in `best`, each with its side."""
    cdef const Profile* profile = &cutter.profile
    cdef int32_t parts = state.region[label].parts
    cdef double most = 0, box = 1, score, best_score = INFINITY
    cdef int first_axis = state.level.lattice.first_axis, axis
    cdef Plane plane, best
    memset(&best, 0, sizeof(Plane))
    seed_for_group(cutter.scratch, state, label)
    take_profile(&cutter.profile, state.level, runs, parts)
    for axis in range(first_axis, AXES):
        box, most = box * profile.count[axis], max(most, profile.tiles[axis])
    cdef bint is_box = profile.cells >= tuning.box_fullness * box
    for axis in range(first_axis, AXES):
        if profile.tiles[axis] * (1 if is_box else tuning.rival_axis) < most:
            continue
        plane = cut_across(cutter, state, runs, label, axis)
        if state.is_connected and plane.joined.pieces != 2:
            continue
        score = score_plane(profile, &plane, parts)
        if score < best_score:
            best, best_score = plane, score
            cutter.best, cutter.trial = cutter.trial, cutter.best
            if is_box:
                break
    return best


cdef Plane cut_across(
    Cutter* cutter, const State* state, const Runs* runs, int32_t label, int axis
) except * nogil:
    """Before the plane go the first half of a whole number of layers of parts.

    If a peninsula changes sides just there, it cuts again for as many parts as suit what it got.
    """
    cdef const Profile* profile = &cutter.profile
    cdef int32_t parts = state.region[label].parts
    cdef int64_t layers = <int64_t>min(max(profile.tiles[axis] + 0.5, 2.0), <double>parts)
    cdef Plane plane
    memset(&plane, 0, sizeof(Plane))
    plane.axis, plane.parts = axis, <int32_t>((2 * (layers // 2) * parts + layers) // (2 * layers))
    if state.attempt and not profile.is_even_box and random_below(cutter.scratch, 2):
        plane.parts = parts_before_neck(profile, axis, parts, random_below(cutter.scratch, 50) + 25)
    aim_plane(state, profile, label, &plane)
    cut_runs(cutter, state, runs, &plane, parts)
    if plane.strays and not plane.low <= plane.load <= plane.high:
        plane.parts = <int32_t>(<double>parts * plane.load / profile.load + 0.5)
        plane.parts = min(max(plane.parts, (parts + 3) // 4), parts - (parts + 3) // 4)
        aim_plane(state, profile, label, &plane)
        cut_runs(cutter, state, runs, &plane, parts)
    return plane


cdef int32_t parts_before_neck(
    const Profile* profile, int axis, int32_t parts, double percent
) noexcept nogil:
    """For a plane where the group is narrow, with about that much of its weight before."""
    cdef const Slab* slab = profile.slab[axis]
    cdef double before = 0, best = 0.5, least = INFINITY, off, length
    cdef Py_ssize_t at
    for at in range(1, profile.count[axis]):
        before += slab[at - 1].weight / (profile.load + 1.0)
        off = before - percent / 100
        length = min(slab[at - 1].cells, slab[at].cells) * (1 + 8 * off * off)
        if length < least and 0.25 <= before <= 0.75:
            best, least = before, length
    return min(max(<int32_t>(parts * best + 0.5), 1), parts - 1)


cdef void aim_plane(
    const State* state, const Profile* profile, int32_t label, Plane* plane
) noexcept nogil:
    cdef int32_t parts = state.region[label].parts
    cdef Quota before = quota_for_now(state, label, plane.parts)
    cdef Quota after = quota_for_now(state, label + plane.parts, parts - plane.parts)
    cdef double share = before.target / max(before.target + after.target, 1e-300)
    plane.target = <int64_t>(profile.load * share + 0.5)
    plane.low = min(max(before.low, profile.load - after.high), plane.target)
    plane.high = max(min(before.high, profile.load - after.low), plane.target)


cdef inline Quota quota_for_now(const State* state, int32_t label, int32_t parts) noexcept nogil:
    """Several parts may use half of their slack. The rest is for the cuts to come."""
    cdef Quota quota = quota_of(state, MAIN, label, parts)
    if parts > 1:
        quota.low = <int64_t>(quota.target - quota.slack / 2) + 1
        quota.high = <int64_t>(quota.target + quota.slack / 2)
    return quota


cdef double score_plane(const Profile* profile, const Plane* plane, int32_t parts) noexcept nogil:
    """Its length, marked up for a missed target. Infinite if it leaves a part no cell."""
    cdef int64_t most_cells = profile.cells - (parts - plane.parts)
    if not plane.parts <= plane.cells <= most_cells:
        return INFINITY
    cdef double miss = max(plane.low - plane.load, plane.load - plane.high, 0)
    miss /= max(min(plane.target, profile.load - plane.target), 1)
    cdef double length = plane.joined.cut
    return length + tuning.miss_penalty * miss * (length + profile.count[plane.axis])


cdef int cut_runs(
    Cutter* cutter, const State* state, const Runs* runs, Plane* plane, int32_t parts
) except -1 nogil:
    """Into `trial`."""
    cdef const Level* level = state.level
    cdef int side
    reserve_runs(&cutter.trial, 2 * runs.count + 1)
    cutter.piece = <int32_t*>enlarged(
        cutter.piece, &cutter.piece_room, 4 * runs.count + 2, sizeof(int32_t)
    )
    divide_runs(cutter, level, runs, plane, parts)
    plane.joined, plane.strays = join_runs(level.lattice, &cutter.trial, cutter.piece), -plane.load
    for side in range(2 * state.is_connected):
        if plane.joined.pieces > 2 and return_strays(cutter, level, plane, side):
            plane.joined = join_runs(level.lattice, &cutter.trial, cutter.piece)
    plane.strays += plane.load
    return 0


cdef void divide_runs(
    Cutter* cutter, const Level* level, const Runs* runs, Plane* plane, int32_t parts
) noexcept nogil:
    """Put the target's weight before the plane, or whole slabs if those are near enough."""
    cdef const Profile* profile = &cutter.profile
    cdef const Slab* slab = profile.slab[plane.axis]
    cdef int64_t fewest = plane.parts, most = profile.cells - (parts - plane.parts)
    cdef int64_t aim = plane.target - plane.strays, load = 0, cells = 0, weight
    cdef Py_ssize_t at = 0, position
    cdef const Run* run
    cdef int32_t before, stop
    while cells + slab[at].cells <= most and (
        load + slab[at].weight <= aim or cells + slab[at].cells <= fewest
    ):
        load, cells, at = load + slab[at].weight, cells + slab[at].cells, at + 1
    cdef bint next_fits = load + slab[at].weight + plane.strays <= plane.high
    if load + plane.strays >= plane.low and (2 * (aim - load) <= slab[at].weight or not next_fits):
        aim = load
    elif next_fits:
        aim = load + slab[at].weight
    position, cutter.trial.count = profile.low[plane.axis] + at, 0
    for at in range(runs.count):
        run = &runs.item[at]
        # The cells from `before` to `stop` lie in the slab that is shared.
        if plane.axis == 2:
            before = <int32_t>min(max(position - run.start.at[2], 0), <Py_ssize_t>run.length)
            stop = <int32_t>min(position + 1 - run.start.at[2], <Py_ssize_t>run.length)
        else:
            before = run.length if run.start.at[plane.axis] < position else 0
            stop = run.length if run.start.at[plane.axis] == position else 0
        while before < stop and most:
            weight = weight_of(level, run.cell + before)
            if cells == most or cells >= fewest and 2 * load + weight >= 2 * aim:
                most = 0
                break
            load, cells, before = load + weight, cells + 1, before + 1
        add_run(&cutter.trial, run, 0, before, 0)
        add_run(&cutter.trial, run, before, run.length, 1)
    plane.load, plane.cells = load, cells


cdef bint return_strays(Cutter* cutter, const Level* level, Plane* plane, int side) noexcept nogil:
    """Give all of a side but its largest piece to the other. False if it has only that."""
    cdef Runs* runs = &cutter.trial
    cdef const int32_t* piece = cutter.piece
    cdef int32_t* cells = cutter.piece + runs.count
    cdef int64_t sign = 1 if side else -1, before = plane.cells
    cdef Py_ssize_t at, largest = -1
    cdef Run* run
    for at in range(runs.count):
        cells[at] = 0
        if runs.item[at].label == side:
            cells[piece[at]] += runs.item[at].length
            if largest < 0 or cells[piece[at]] > cells[largest]:
                largest = piece[at]
    for at in range(runs.count):
        run = &runs.item[at]
        if run.label == side and piece[at] != largest:
            run.label = 1 - side
            plane.cells += sign * run.length
            plane.load += sign * weight_of_run(level, run.cell, run.length)
    return plane.cells != before
