"""Drafts regions on the top level of a pyramid made for their seeds, and connects the draft."""

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.growing.flooding cimport cut_back, flood_on
from gridfast._regions.engine.growing.grading cimport coarsen_graded
from gridfast._regions.engine.growing.job cimport Demand, GrowJob, pin_seeds
from gridfast._regions.engine.growing.lanes cimport lay_lanes
from gridfast._regions.engine.growing.streams cimport draft_regions
from gridfast._regions.engine.growing.terrain cimport average_costs, costs_on_top
from gridfast._regions.engine.levels cimport switch_to_top
from gridfast._regions.engine.pyramid.coarsening cimport drop_top
from gridfast._regions.engine.state cimport FREE, Partition, Region
from gridfast._regions.engine.tuning cimport (
    CHEAP_DRAFT, DEEPENINGS, LIGHT_NODES, OUTBREAKS, TRESPASS_LAG, WALLED_IN
)


cdef inline int draft_on_new_pyramid(GrowJob* job) except -1 nogil:
    cdef Partition* state = &job.state
    cdef int64_t light = 0
    cdef Py_ssize_t index
    if state.pyramid.top:
        while state.pyramid.top:
            drop_top(&state.pyramid)
        memset(state.pyramid.level[0].label, 0, state.pyramid.level[0].count * sizeof(int32_t))
    for index in range(state.count - 1):
        light += job.demand[index].target
    light //= (state.count - 1) * LIGHT_NODES
    coarsen_graded(state, &job.scratch, &job.grading, job.levels, job.total, light)
    average_costs(&job.terrain, &state.pyramid, &job.scratch)
    switch_to_top(state, &job.scratch, NULL)
    free(job.traffic)
    job.traffic = NULL
    job.traffic = <float*>zeros(4 * state.graph.count, sizeof(float))
    job.worth = job.traffic + state.graph.count
    job.draft = <int32_t*>(job.worth + state.graph.count)
    return draft_afresh(job)


cdef inline int draft_afresh(GrowJob* job) except -1 nogil:
    cdef Partition* state = &job.state
    cdef Py_ssize_t index
    memset(state.label, 0, state.graph.count * sizeof(int32_t))
    pin_seeds(job)
    cap_floods(job)
    for index in range(1, state.count):
        state.label[state.region[index].pin] = <int32_t>index
    flood_on(state, &job.scratch, NULL, 0)
    for _ in range(OUTBREAKS):
        if not is_walled_in(job):
            break
        make_draft(job)
        flood_on(state, &job.scratch, NULL, 0)
    return make_draft(job)


cdef inline int make_draft(GrowJob* job) except -1 nogil:
    """Each trial has a mix of its own."""
    cdef const float* cost = costs_on_top(&job.terrain, &job.state.pyramid)
    cdef int deepenings = DEEPENINGS, ambition = 2 - job.trial % 2
    if job.trial % 3:
        deepenings = 2 * DEEPENINGS if job.trial % 3 == 1 else DEEPENINGS // 2
    if job.trial % 4 == 3:
        ambition = 4
    if job.open:
        deepenings = 0
    elif job.state.graph.count > CHEAP_DRAFT:
        deepenings //= DEEPENINGS
    return draft_regions(
        &job.state, &job.scratch, cost, deepenings, ambition, job.traffic, job.worth
    )


cdef inline void cap_floods(GrowJob* job) noexcept nogil:
    """Where a component is to be filled, floods need not stop, which leaves no pockets."""
    cdef Py_ssize_t index
    cdef const Demand* demand
    for index in range(1, job.state.count):
        demand = &job.demand[index - 1]
        job.state.region[index].target = demand.target
        job.state.region[index].high = INT64_MAX if demand.fills else demand.target


cdef inline int connect_draft(GrowJob* job) except -1 nogil:
    """Lead a lane from each seed to the far end of its stream, and flood the rest from those."""
    cdef Partition* state = &job.state
    cdef int32_t* bodies = job.draft + state.graph.count
    lay_lanes(state, &job.scratch, job.worth, job.draft, bodies)
    flood_on(state, &job.scratch, bodies, 0)
    flood_on(state, &job.scratch, job.draft, TRESPASS_LAG)
    return flood_on(state, &job.scratch, NULL, 0)


cdef inline int leave_some_free(GrowJob* job) except -1 nogil:
    """A component that is nearly to be filled was drafted full. Free the far ends of its regions.

    Each gives up its share of what is to stay free, and at least a node, so that it touches FREE.
    """
    cdef Region* region
    cdef Py_ssize_t index
    for index in range(1, job.state.count):
        region = &job.state.region[index]
        if job.demand[index - 1].spare:
            cut_back(
                &job.state, &job.scratch, <int32_t>index, region.load - job.demand[index - 1].spare
            )
    return 0


cdef inline bint is_walled_in(const GrowJob* job) noexcept nogil:
    """Whether the floods that stop at their targets have left out much of those."""
    cdef const Region* region
    cdef int64_t wanted = 0, missing = 0
    cdef Py_ssize_t index
    for index in range(1, job.state.count):
        region = &job.state.region[index]
        if not job.demand[index - 1].fills:
            wanted += region.target
            missing += max(region.target - region.load, 0)
    return missing > wanted // WALLED_IN
