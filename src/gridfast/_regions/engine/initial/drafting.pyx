"""Connected regions round seeds, on the top level of a hierarchy made for them.

Streams settle who passes whom. A lane then leads from each seed to the far end of its stream, and
the rest is flooded from the lanes.
"""

from libc.math cimport ceil
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memcpy, memset

from gridfast._core.arena cimport discard, rewind, take
from gridfast._regions.engine.bounds cimport quota_of
from gridfast._regions.engine.coarsening.contraction cimport coarsen_graded
from gridfast._regions.engine.coarsening.grading cimport (
    Grading, grading_up_to, make_way, separate_seeds
)
from gridfast._regions.engine.graph.hierarchy cimport (
    drop_top, list_boundaries, pin_seeds, weigh_regions
)
from gridfast._regions.engine.graph.level cimport MAIN, Level
from gridfast._regions.engine.initial.flooding cimport cut_back, flood
from gridfast._regions.engine.initial.lanes cimport lay_lanes
from gridfast._regions.engine.initial.streams cimport follow_streams
from gridfast._regions.engine.state cimport Quota, Region, State
from gridfast._regions.engine.tuning cimport tuning


cdef struct Draft:
    State* state
    const double* cover  # for each region, the share of its component that is to be claimed
    # For each node of the top level:
    float* traffic
    float* worth


cdef int draft(State* state, int widest, const double* cover) except -1 nogil:
    """Nodes have a side of at most 2^widest."""
    cdef Py_ssize_t held = state.arena.count, index
    cdef Grading grading = grading_up_to(widest)
    cdef bint is_graded = widest > 0 and state.level.lattice != NULL
    cdef Draft job
    job.state, job.cover = state, cover
    if is_graded:
        separate_seeds(state, &grading)
    draft_on_new_levels(&job, &grading)
    for _ in range(tuning.redrafts if is_graded else 0):
        if not make_way(state, &grading, job.traffic):
            break
        draft_on_new_levels(&job, &grading)
    connect(&job)
    for index in range(1, state.count):
        leave_some_free(state, <int32_t>index, cover[index])
    rewind(&state.arena, held)
    return list_boundaries(state)


cdef int draft_on_new_levels(Draft* job, const Grading* grading) except -1 nogil:
    cdef State* state = job.state
    while state.top:
        drop_top(state)
    label_what_stays_apart(state)
    coarsen_graded(state, grading)
    memset(state.level.label, 0, state.level.count * sizeof(int32_t))
    job.traffic = <float*>take(&state.arena, state.level.count, sizeof(float))
    job.worth = <float*>take(&state.arena, state.level.count, sizeof(float))
    flood_from_pins(job)
    for _ in range(tuning.outbreaks):
        if not is_walled_in(job):
            break
        follow_streams(state, job.traffic, job.worth)
        weigh_regions(state)
        flood(state, NULL, True)
    return follow_streams(state, job.traffic, job.worth)


cdef void label_what_stays_apart(State* state) noexcept nogil:
    """A graph's seeds, or a lattice's districts: its seeds are kept apart by the grading."""
    cdef const Level* level = state.level
    cdef Py_ssize_t index
    if level.lattice != NULL and level.lattice.district != NULL:
        memcpy(level.label, level.lattice.district, level.count * sizeof(int32_t))
        return
    memset(level.label, 0, level.count * sizeof(int32_t))
    for index in range(1, state.count if level.lattice == NULL else 0):
        level.label[state.seed[index]] = <int32_t>index


cdef int flood_from_pins(Draft* job) except -1 nogil:
    """Where a component is to be filled, a region's target is what it gets, as its slack allows.

    If it is to be filled or nearly, the floods then go on, which leaves no pockets.
    """
    cdef State* state = job.state
    cdef Py_ssize_t index
    cdef Region* region
    cdef Quota quota
    pin_seeds(state)
    for index in range(1, state.count):
        region, quota = &state.region[index], quota_of(state, MAIN, index, 1)
        state.level.label[region.pin] = <int32_t>index
        region.load.high = <int64_t>(quota.target + quota.slack * (job.cover[index] >= 1) + 0.5)
    weigh_regions(state)
    flood(state, NULL, True)
    for index in range(1, state.count):
        region, quota = &state.region[index], quota_of(state, MAIN, index, 1)
        region.load.target = region.load.high
        if job.cover[index] >= 1:
            region.load.target = max(region.load.amount, <int64_t>(quota.target - quota.slack))
            region.load.target = min(region.load.target, region.load.high)
        if job.cover[index] >= tuning.nearly_full:
            region.load.high = INT64_MAX
    return flood(state, NULL, True)


cdef bint is_walled_in(const Draft* job) noexcept nogil:
    """Whether the floods that stop at their targets have left out much of those."""
    cdef const Region* region
    cdef double wanted = 0, missing = 0
    cdef Py_ssize_t index
    for index in range(1, job.state.count):
        region = &job.state.region[index]
        if job.cover[index] < tuning.nearly_full:
            wanted += region.load.target
            missing += max(region.load.target - region.load.amount, 0)
    return missing > (1 - tuning.nearly_full) * wanted


cdef int connect(Draft* job) except -1 nogil:
    cdef State* state = job.state
    cdef int32_t* drafted = <int32_t*>take(&state.arena, state.level.count, sizeof(int32_t))
    lay_lanes(state, job.worth, drafted)
    weigh_regions(state)
    flood(state, drafted, False)
    return flood(state, NULL, True)


cdef int leave_some_free(State* state, int32_t index, double cover) except -1 nogil:
    """In a component that was drafted full, give up a share of what is to stay free.

    That is at least a node, so that the region touches FREE.
    """
    cdef const Region* region = &state.region[index]
    if not tuning.nearly_full <= cover < 1:
        return 0
    cdef int64_t spare = <int64_t>ceil(region.load.target * (1 / cover - 1))
    return cut_back(state, index, region.load.amount - spare)


cdef int trim(State* state) except -1 nogil:
    """Cut back the regions that are too heavy, and let those that are short take what is freed."""
    cdef Py_ssize_t index
    discard(&state.level.bearing)
    cut_to_promise(state)
    for index in range(1, state.count):
        state.region[index].load.high = <int64_t>(quota_of(state, MAIN, index, 1).target + 0.5)
    flood(state, NULL, True)
    cut_to_promise(state)  # since the last cell that one takes may break a strict bound
    return list_boundaries(state)


cdef int cut_to_promise(State* state) except -1 nogil:
    cdef Py_ssize_t index
    for index in range(1, state.count):
        if state.region[index].load.amount > quota_of(state, MAIN, index, 1).most:
            cut_back(state, <int32_t>index, quota_of(state, MAIN, index, 1).most)
    return 0
