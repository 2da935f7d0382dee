"""Connected, balanced, compact parts: split, balance and refine, from the top of a pyramid down.

A coastal group is split as soon as a level gives it enough nodes, so every sweep is a small
problem, and each finer level only has boundaries to adjust. Open ground needs no pyramid.
"""

from libc.stdint cimport int64_t, uint8_t

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.dividing.quotas cimport Quota, quota_of
from gridfast._regions.engine.dividing.splitting cimport (
    Groups, count_groups, is_coastal, nodes_for_sweeps, split_coastal_groups, split_on_grid
)
from gridfast._regions.engine.levels cimport descend, list_boundaries, start_at_top
from gridfast._regions.engine.moving.balancing cimport balance
from gridfast._regions.engine.moving.borders cimport update_borders
from gridfast._regions.engine.moving.diffusion cimport diffuse
from gridfast._regions.engine.moving.recutting cimport recut
from gridfast._regions.engine.moving.refinement cimport refine
from gridfast._regions.engine.pyramid.coarsening cimport coarsen
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.space.topology cimport AXES, Topology, side_of
from gridfast._regions.engine.state cimport Partition, Region, set_window, total_excess
from gridfast._regions.engine.tuning cimport (
    COARSE_BASE_WORK, COARSE_PASSES, COARSE_WORK, FEW_PARTS, GRID_BASE_WORK, GRID_PASSES, GRID_WORK,
    LARGE_PART, LONG_CHAIN, LONG_PATIENCE, MOST_RECUT_WORK, NODES_PER_PART, PARTITION_PATIENCE,
    POROUS_PERCENT, PROGRESS_PERCENT, RECUT_BASE_WORK, RECUT_WORK, SMALLEST_COARSENED,
    SQUEEZE_BASE_WORK, SQUEEZE_FACTOR, SQUEEZE_WORK
)


cdef struct PartitionJob:
    Partition state
    Scratch scratch
    Groups groups
    Py_ssize_t parts
    bint diffuses  # even with few groups
    bint insists  # on the windows; not where they are closer than was asked for


cdef inline void set_part_windows(PartitionJob* job) noexcept nogil:
    """The final windows for parts on the grid. Others are wide enough for that level's nodes."""
    cdef const Quota* quotas = job.groups.quotas
    cdef Py_ssize_t label = 1
    cdef Region* region
    cdef int64_t target
    cdef Quota quota
    while label <= job.parts:
        region = &job.state.region[label]
        quota = quota_of(quotas, label, region.parts)
        target = <int64_t>(quotas[label + region.parts - 1].target + 0.5)
        target -= <int64_t>(quotas[label - 1].target + 0.5)
        if region.parts > 1:
            quota.slack /= 2  # the rest is for the splits to come
        set_window(region, target, max(<int64_t>quota.slack, region.heaviest))
        if job.state.pyramid.top == 0 and region.parts == 1:
            region.low, region.high = quota.low, quota.high
        label += region.parts


cdef inline double worst_miss(const PartitionJob* job) noexcept nogil:
    """The factor by which the final windows must widen to hold every part."""
    cdef double worst = 1, half
    cdef Py_ssize_t part
    cdef int64_t load
    cdef Quota quota
    for part in range(1, job.parts + 1):
        load, quota = job.state.region[part].load, quota_of(job.groups.quotas, part, 1)
        half = max((quota.high - quota.low) / 2.0, 0.5)
        worst = max(worst, 1 + max(load - quota.high, quota.low - load) / half)
    return worst


cdef inline void widen_windows(PartitionJob* job, double factor) noexcept nogil:
    cdef double total = job.groups.quotas[job.parts].target
    cdef Py_ssize_t part
    cdef int64_t margin
    cdef Quota quota
    for part in range(1, job.parts + 1):
        quota = quota_of(job.groups.quotas, part, 1)
        margin = <int64_t>min((factor - 1) * (quota.high - quota.low) / 2, total)
        job.state.region[part].low = quota.low - margin
        job.state.region[part].high = quota.high + margin


cdef inline int squeeze(PartitionJob* job) except -1 nogil:
    """Balance an awkward mask by closing the windows in on the worst parts, a step at a time.

    Wide windows leave room for the large branches that such a mask moves in.
    """
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef int64_t deadline = scratch.work + SQUEEZE_WORK * state.graph.count + SQUEEZE_BASE_WORK
    cdef double best = worst_miss(job), now = best
    cdef int failures = 0
    cdef Py_ssize_t index
    cdef Region* region
    while now > 1 and failures < PARTITION_PATIENCE and scratch.work < deadline:
        widen_windows(job, max(now / SQUEEZE_FACTOR, 1.0))
        balance(state, scratch, LONG_PATIENCE, deadline - scratch.work)
        now = worst_miss(job)
        failures += now > PROGRESS_PERCENT / 100.0 * best
        best = min(best, now)
    # Shortening the boundary must not take any part further out than it is.
    widen_windows(job, 1)
    for index in range(1, state.count):
        region = &state.region[index]
        region.low, region.high = min(region.low, region.load), max(region.high, region.load)
    return 0


cdef inline int adjust_borders(PartitionJob* job) except -1 nogil:
    """Balance and refine the groups that there are on this level."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef int64_t budget = COARSE_WORK * state.graph.count + COARSE_BASE_WORK
    cdef int axes = AXES - state.graph.grid.first_axis
    if not state.pyramid.top:
        budget = GRID_WORK * state.graph.count + GRID_BASE_WORK
    update_borders(state, scratch)
    set_part_windows(job)
    if side_of(count_groups(&job.groups), axes) >= LONG_CHAIN or job.diffuses:
        diffuse(state, scratch)
    balance(state, scratch, PARTITION_PATIENCE, budget)
    return refine(state, scratch, COARSE_PASSES if state.pyramid.top else GRID_PASSES)


cdef inline int mend_balance(PartitionJob* job) except -1 nogil:
    """By chains if they will do. Recutting suits small or thin parts, and squeezing the rest."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef const Topology* grid = state.graph.grid
    cdef int64_t budget = RECUT_WORK * grid.inside + RECUT_BASE_WORK
    update_borders(state, scratch)
    if balance(state, scratch, PARTITION_PATIENCE, GRID_WORK * grid.inside + GRID_BASE_WORK):
        return 0
    if job.insists and (grid.inside < LARGE_PART * job.parts or grid.coast > grid.inside):
        recut(state, scratch, min(budget, MOST_RECUT_WORK * grid.inside))
    squeeze(job)
    return refine(state, scratch, GRID_PASSES)


cdef inline int divide(PartitionJob* job) except -1 nogil:
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef const Topology* grid = state.graph.grid
    cdef int64_t total = <int64_t>job.groups.quotas[job.parts].target
    # One more level would be too coarse for the first bisection.
    cdef Py_ssize_t top_nodes = max(4 * nodes_for_sweeps(grid, 1), <Py_ssize_t>SMALLEST_COARSENED)
    state.pyramid.follows_edges = 100 * grid.coast > POROUS_PERCENT * grid.inside
    job.groups.is_uneven &= grid.inside > LARGE_PART * job.parts or job.parts <= FEW_PARTS
    if job.groups.is_uneven or is_coastal(grid, grid.coast, grid.inside, job.parts):
        coarsen(&state.pyramid, top_nodes, total, total // (NODES_PER_PART * job.parts))
    cdef bint has_levels = state.pyramid.top > 0
    if has_levels:
        start_at_top(state, scratch)
        while state.pyramid.top:
            split_coastal_groups(&job.groups)
            adjust_borders(job)
            descend(state, scratch)
        adjust_borders(job)
    else:
        state.flags = <uint8_t*>zeros(grid.cells, 1)
    split_on_grid(&job.groups, has_levels)
    set_part_windows(job)
    if total_excess(state) or state.checked:
        list_boundaries(state, scratch)
    return mend_balance(job) if total_excess(state) else 0
