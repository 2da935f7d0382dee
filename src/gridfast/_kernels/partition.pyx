"""Connected, balanced, compact parts: split, balance and refine, from the top of a pyramid down.

A group of parts is split as soon as a level gives it enough nodes, so every split is a small
problem, and each finer level only has boundaries to adjust.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._kernels.balance cimport balance
from gridfast._kernels.bisect cimport Splitter, bisect, close_splitter, gather, span
from gridfast._kernels.common cimport require
from gridfast._kernels.containers cimport zeros
from gridfast._kernels.graph cimport Graph, coarsen, lay_grid
from gridfast._kernels.refine cimport refine
from gridfast._kernels.regions cimport (
    Region, Regions, close_regions, descend, open_regions, set_window, start_at_top, survey
)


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
            # The first few splits shape all the rest, so they get finer graphs and more tries.
            share = <double>regions.region[label].parts / job.parts
            nodes = gather(&job.splitter, <int32_t>label)
            if regions.pyramid.top == 0 or nodes >= max((<double>32), (<double>500) * share):
                tries = <int>((<double>4) + (<double>8) * share)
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
        slack *= (<double>0.5) if region.parts > 1 else (<double>1)
        set_window(region, target, <int64_t>max(slack, (<double>1) * region.grain))
        if job.regions.pyramid.top == 0:
            region.low, region.high = job.low[label - 1], job.high[label - 1]
        label += region.parts


cdef int divide(Job* job, const uint8_t* mask) except -1 nogil:
    cdef Regions* regions = &job.regions
    cdef Graph* grid = &regions.pyramid.level[0]
    cdef int32_t* label = grid.label
    cdef int64_t total = <int64_t>job.splitter.targets[job.parts]
    cdef Py_ssize_t cell, cells = grid.count
    for cell in range(cells):
        label[cell] = mask[cell]
    coarsen(&regions.pyramid, <Py_ssize_t>(4 * (<double>500)), total, total // (16 * job.parts))
    start_at_top(regions)
    regions.region[1].parts = <int32_t>job.parts
    while True:
        split_groups(job)
        survey(regions)
        set_windows(job)
        if regions.pyramid.top == 0:
            break
        balance(regions, <int>(<double>2), 64 * regions.graph.count + 100_000)
        refine(regions, <int>(<double>2))
        descend(regions)
    balance(regions, 12, 32 * cells + 1_000_000)
    refine(regions, <int>(<double>1))
    return 0


def partition(
    const int64_t[:, ::1] weights not None,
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
    """Fill `labels` and `loads`, and return the work done. See the stub for the arguments."""
    cdef Py_ssize_t rows = mask.shape[0], cols = mask.shape[1], parts = loads.shape[0], part
    cdef Job job
    require(weights.shape[0] == labels.shape[0] == rows > 0)
    require(weights.shape[1] == labels.shape[1] == cols > 0)
    require(low.shape[0] == high.shape[0] == parts > 0)
    require(targets.shape[0] == slacks.shape[0] == parts + 1)
    memset(&job, 0, sizeof(job))
    job.parts, job.low, job.high, job.attempt = parts, &low[0], &high[0], attempt
    job.splitter.regions = &job.regions
    job.splitter.targets, job.splitter.slacks = &targets[0], &slacks[0]
    job.regions.random = attempt + <int>(<double>0)
    try:
        with nogil:
            lay_grid(
                &job.regions.pyramid, &mask[0, 0], rows, cols, wrap, &weights[0, 0], &labels[0, 0]
            )
            open_regions(&job.regions, parts)
            divide(&job, &mask[0, 0])
            for part in range(parts):
                loads[part] = job.regions.region[part + 1].load
        return job.regions.work
    finally:
        close_splitter(&job.splitter)
        close_regions(&job.regions)
