"""Connected, balanced, compact parts: split, balance and refine, from the top of a pyramid down.

A group of parts is split as soon as a level gives it enough nodes, so every split is a small
problem, and each finer level only has boundaries to adjust.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.balancing cimport balance
from gridfast._regions.engine.bisection cimport Bisector, bisect, gather, span
from gridfast._regions.engine.borders cimport update_borders
from gridfast._regions.engine.coarsening cimport coarsen
from gridfast._regions.engine.diffusion cimport diffuse
from gridfast._regions.engine.levels cimport descend, start_at_top
from gridfast._regions.engine.refinement cimport refine
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.state cimport Partition, Region, set_window
from gridfast._regions.engine.tuning cimport (
    COARSE_BASE_WORK, COARSE_PASSES, COARSE_WORK, FEWEST_NODES, FEWEST_TRIES, GRID_BASE_WORK,
    GRID_PASSES, GRID_WORK, LONG_PATIENCE, MANY_PARTS, MOST_NODES, MOST_TRIES, NODES_PER_PART,
    PARTITION_PATIENCE, PROGRESS_PERCENT, SQUEEZE_BASE_WORK, SQUEEZE_FACTOR, SQUEEZE_WORK, TOP_NODES
)


cdef struct PartitionJob:
    Partition state
    Scratch scratch
    Bisector bisector
    Py_ssize_t parts
    const int64_t* low
    const int64_t* high
    int first_sweep  # which of the orders each bisection tries first
    bint diffuses  # even with few parts


cdef inline int split_groups(PartitionJob* job) except -1 nogil:
    """Split each group that has enough nodes on this level. On the grid, that is every group."""
    cdef Partition* state = &job.state
    cdef Py_ssize_t label = 1, nodes
    cdef double share
    cdef int tries
    free(job.bisector.place)
    job.bisector.place = NULL
    job.bisector.place = <int32_t*>zeros(state.graph.count, sizeof(int32_t))
    while label <= job.parts:
        if state.region[label].parts > 1:
            share = <double>state.region[label].parts / job.parts
            nodes = gather(&job.bisector, <int32_t>label)
            if state.pyramid.top == 0 or nodes >= FEWEST_NODES and nodes >= share * MOST_NODES:
                tries = FEWEST_TRIES + <int>(share * (MOST_TRIES - FEWEST_TRIES))
                bisect(&job.bisector, <int32_t>label, tries, job.first_sweep)
                continue
        label += state.region[label].parts
    return 0


cdef inline void set_part_windows(PartitionJob* job) noexcept nogil:
    """The final windows on the grid. Above it, windows wide enough for that level's nodes."""
    cdef const double* targets = job.bisector.targets
    cdef Py_ssize_t label = 1
    cdef Region* region
    cdef int64_t target
    cdef double slack
    while label <= job.parts:
        region = &job.state.region[label]
        target = <int64_t>(targets[label + region.parts - 1] + 0.5)
        target -= <int64_t>(targets[label - 1] + 0.5)
        slack = span(job.bisector.slacks, label, region.parts)
        if region.parts > 1:
            slack /= 2  # the rest is for the splits to come
        set_window(region, target, max(<int64_t>slack, region.heaviest))
        if job.state.pyramid.top == 0:
            region.low, region.high = job.low[label - 1], job.high[label - 1]
        label += region.parts


cdef inline double worst_miss(const PartitionJob* job) noexcept nogil:
    """The factor by which the final windows must widen to hold every part."""
    cdef double worst = 1, half
    cdef Py_ssize_t part
    cdef int64_t load
    for part in range(job.parts):
        load = job.state.region[part + 1].load
        half = max((job.high[part] - job.low[part]) / 2.0, 0.5)
        worst = max(worst, 1 + max(load - job.high[part], job.low[part] - load) / half)
    return worst


cdef inline void widen_windows(PartitionJob* job, double factor) noexcept nogil:
    cdef double total = job.bisector.targets[job.parts]
    cdef Py_ssize_t part
    cdef int64_t margin
    for part in range(job.parts):
        margin = <int64_t>min((factor - 1) * (job.high[part] - job.low[part]) / 2, total)
        job.state.region[part + 1].low = job.low[part] - margin
        job.state.region[part + 1].high = job.high[part] + margin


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


cdef inline int divide(PartitionJob* job) except -1 nogil:
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef int64_t total = <int64_t>job.bisector.targets[job.parts], budget
    cdef Py_ssize_t cells = state.graph.count
    coarsen(&state.pyramid, TOP_NODES, total, total // (NODES_PER_PART * job.parts))
    start_at_top(state, scratch)
    while True:
        split_groups(job)
        update_borders(state, scratch)
        set_part_windows(job)
        if job.parts >= MANY_PARTS or job.diffuses:
            diffuse(state, scratch)
        if state.pyramid.top == 0:
            break
        budget = COARSE_WORK * state.graph.count + COARSE_BASE_WORK
        balance(state, scratch, PARTITION_PATIENCE, budget)
        refine(state, scratch, COARSE_PASSES)
        descend(state, scratch)
    if not balance(state, scratch, PARTITION_PATIENCE, GRID_WORK * cells + GRID_BASE_WORK):
        squeeze(job)
    refine(state, scratch, GRID_PASSES)
    return 0
