"""Connected, balanced, compact parts: split, balance and refine, from the top of a pyramid down.

A group of parts is split as soon as a level gives it enough nodes, so every split is a small
problem, and each finer level only has boundaries to adjust.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._regions.engine.balance cimport balance
from gridfast._regions.engine.bisect cimport Splitter, bisect, close_splitter, gather, span
from gridfast._regions.engine.borders cimport survey
from gridfast._core.common cimport require
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.diffuse cimport diffuse
from gridfast._regions.engine.graph cimport Graph, coarsen, lay_grid
from gridfast._regions.engine.refine cimport refine
from gridfast._regions.engine.regions cimport (
    Region, Regions, close_regions, descend, open_regions, set_window, start_at_top
)


cdef enum:
    # The first few splits shape all the rest, so they get finer graphs and more tries. These are
    # for the group of all parts, and for the smallest groups.
    MOST_NODES = 500
    FEWEST_NODES = 32
    MOST_TRIES = 12
    FEWEST_TRIES = 4
    # Rounds without progress before balancing stops.
    PATIENCE = 3
    LONG_PATIENCE = 12
    # From here on chains grow so long that it pays to diffuse first.
    MANY_PARTS = 512


cdef struct Job:
    Regions regions
    Splitter splitter
    Py_ssize_t parts
    const int64_t* low
    const int64_t* high
    int attempt


cdef int split_groups(Job* job) except -1 nogil:
    """Split each group that has enough nodes on this level. On the grid, that is every group."""
    cdef Regions* regions = &job.regions
    cdef Py_ssize_t label = 1, nodes
    cdef double share
    cdef int tries
    free(job.splitter.place)
    job.splitter.place = NULL
    job.splitter.place = <int32_t*>zeros(regions.graph.count, sizeof(int32_t))
    while label <= job.parts:
        if regions.region[label].parts > 1:
            share = <double>regions.region[label].parts / job.parts
            nodes = gather(&job.splitter, <int32_t>label)
            if regions.pyramid.top == 0 or nodes >= FEWEST_NODES and nodes >= share * MOST_NODES:
                tries = FEWEST_TRIES + <int>(share * (MOST_TRIES - FEWEST_TRIES))
                bisect(&job.splitter, <int32_t>label, tries, 7 * job.attempt)
                continue
        label += regions.region[label].parts
    return 0


cdef void set_windows(Job* job) noexcept nogil:
    """The final windows on the grid. Above it, windows wide enough for that level's nodes."""
    cdef const double* targets = job.splitter.targets
    cdef Py_ssize_t label = 1
    cdef Region* region
    cdef int64_t target
    cdef double slack
    while label <= job.parts:
        region = &job.regions.region[label]
        target = <int64_t>(targets[label + region.parts - 1] + 0.5)
        target -= <int64_t>(targets[label - 1] + 0.5)
        slack = span(job.splitter.slacks, label, region.parts)
        if region.parts > 1:
            slack /= 2  # the rest is for the splits to come
        set_window(region, target, max(<int64_t>slack, region.grain))
        if job.regions.pyramid.top == 0:
            region.low, region.high = job.low[label - 1], job.high[label - 1]
        label += region.parts


cdef double worst_miss(const Job* job) noexcept nogil:
    """The factor by which the final windows must widen to hold every part."""
    cdef double worst = 1, half
    cdef Py_ssize_t part
    cdef int64_t load
    for part in range(job.parts):
        load = job.regions.region[part + 1].load
        half = max((job.high[part] - job.low[part]) / 2.0, 0.5)
        worst = max(worst, 1 + max(load - job.high[part], job.low[part] - load) / half)
    return worst


cdef void widen_windows(Job* job, double factor) noexcept nogil:
    cdef double total = job.splitter.targets[job.parts]
    cdef Py_ssize_t part
    cdef int64_t margin
    for part in range(job.parts):
        margin = <int64_t>min((factor - 1) * (job.high[part] - job.low[part]) / 2, total)
        job.regions.region[part + 1].low = job.low[part] - margin
        job.regions.region[part + 1].high = job.high[part] + margin


cdef int squeeze(Job* job) except -1 nogil:
    """Balance an awkward mask by closing the windows in on the worst parts, a step at a time.

    Wide windows leave room for the large branches that such a mask moves in.
    """
    cdef Regions* regions = &job.regions
    cdef int64_t deadline = regions.work + 16 * regions.graph.count + 2_000_000
    cdef double best = worst_miss(job), now = best
    cdef int failures = 0
    cdef Py_ssize_t index
    cdef Region* region
    while now > 1 and failures < PATIENCE and regions.work < deadline:
        widen_windows(job, max(now / 4, 1.0))
        balance(regions, LONG_PATIENCE, deadline - regions.work)
        now = worst_miss(job)
        failures += now > 0.9 * best
        best = min(best, now)
    # Shortening the boundary must not take any part further out than it is.
    widen_windows(job, 1)
    for index in range(1, regions.count):
        region = &regions.region[index]
        region.low, region.high = min(region.low, region.load), max(region.high, region.load)
    return 0


cdef int divide(Job* job, const uint8_t* mask) except -1 nogil:
    cdef Regions* regions = &job.regions
    cdef Graph* grid = &regions.pyramid.level[0]
    cdef int32_t* label = grid.label
    cdef int64_t total = <int64_t>job.splitter.targets[job.parts]
    cdef Py_ssize_t cell, cells = grid.count
    for cell in range(cells):
        label[cell] = mask[cell]
    coarsen(&regions.pyramid, 4 * MOST_NODES, total, total // (16 * job.parts))
    start_at_top(regions)
    regions.region[1].parts = <int32_t>job.parts
    while True:
        split_groups(job)
        survey(regions)
        set_windows(job)
        if job.parts >= MANY_PARTS or job.attempt:
            diffuse(regions)
        if regions.pyramid.top == 0:
            break
        balance(regions, PATIENCE, 64 * regions.graph.count + 100_000)
        refine(regions, 2)
        descend(regions)
    if not balance(regions, PATIENCE, 4 * cells + 1_000_000):
        squeeze(job)
    refine(regions, 1)
    return 0


def partition(
    const int64_t[:, ::1] weights,
    const uint8_t[:, ::1] mask not None,
    bint wrap,
    const double[::1] targets not None,
    const double[::1] slacks not None,
    const int64_t[::1] low not None,
    const int64_t[::1] high not None,
    int attempt,
    int32_t[:, ::1] labels not None,
    int64_t[::1] loads not None,
):
    """Fill `labels` and `loads`, and return the work done. Each `attempt` gives another answer.

    `mask` is zeros and ones, in one piece with a cell for each part. `weights` is None for all 1.
    `targets` and `slacks` are running sums from 0; `low` and `high` bound each part's load.
    """
    cdef Py_ssize_t rows = mask.shape[0], cols = mask.shape[1], parts = loads.shape[0], part
    cdef Job job
    cdef const int64_t* weight = NULL
    require(labels.shape[0] == rows > 0 and labels.shape[1] == cols > 0)
    if weights is not None:
        require(weights.shape[0] == rows and weights.shape[1] == cols)
        weight = &weights[0, 0]
    require(low.shape[0] == high.shape[0] == parts > 0)
    require(targets.shape[0] == slacks.shape[0] == parts + 1)
    memset(&job, 0, sizeof(job))
    job.parts, job.low, job.high, job.attempt = parts, &low[0], &high[0], attempt
    job.splitter.regions = &job.regions
    job.splitter.targets, job.splitter.slacks = &targets[0], &slacks[0]
    job.regions.random = attempt
    try:
        with nogil:
            lay_grid(&job.regions.pyramid, &mask[0, 0], rows, cols, wrap, weight, &labels[0, 0])
            open_regions(&job.regions, parts)
            divide(&job, &mask[0, 0])
            for part in range(parts):
                loads[part] = job.regions.region[part + 1].load
        return job.regions.work
    finally:
        close_splitter(&job.splitter)
        close_regions(&job.regions)
