"""The sites that distances are taken from: seeds, or else the regions' own centres.

Moving each site to its region's centre, round after round, is the iteration of Lloyd, "Least
squares quantization in PCM" (1982).
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t

from gridfast._core.arena cimport discard, rewind, take
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.bounds cimport quota_of
from gridfast._regions.engine.cost.distance cimport (
    bearing_of, radius_of, remoteness, worth_of_distance
)
from gridfast._regions.engine.cost.marching cimport march_regions
from gridfast._regions.engine.cost.unfolding cimport unfold_regions
from gridfast._regions.engine.graph.level cimport MAIN, Level, area_of, point_of, step_to
from gridfast._regions.engine.state cimport (
    FREE, Bearing, Quota, Region, State, count_work, random_below
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.geometry cimport (
    AXES, Geometry, Point, length_of, offset_between, scaled, sqrtf
)
from gridfast._space.runs cimport end_of_run


cdef int move_centres(State* state) except -1 nogil:
    cdef Py_ssize_t held = state.arena.count, index
    cdef double* moment = <double*>take(&state.arena, AXES * state.count, sizeof(double))
    cdef double* area = <double*>take(&state.arena, state.count, sizeof(double))
    cdef Geometry geometry = state.level.geometry[0]
    cdef float period
    cdef float* at
    cdef int axis
    if geometry.is_sketch:
        discard(&state.cost.bearing)
    if state.cost.bearing == NULL:
        state.cost.bearing = <Bearing*>zeros(state.count, sizeof(Bearing))
    sum_moments(state, moment, area)
    for index in range(1, state.count):
        at = state.cost.bearing[index].origin.at
        state.region[index].cell_area = <float>(area[index] / state.region[index].cells)
        for axis in range(AXES):
            at[axis] += moment[AXES * index + axis] / area[index]
            period = geometry.period[axis]
            at[axis] += period * (<int>(at[axis] < 0) - <int>(at[axis] > period))
        # So that remoteness rises by about 1 a cell at its rim, whatever its size.
        state.cost.bearing[index].rate = <float>(0.5 / radius_of(state, index))
    discard(&state.level.bearing)
    if geometry.is_sketch:
        march_from_centres(state)
    elif not state.cost.is_straight:
        unfold_regions(state)
    rewind(&state.arena, held)
    return 0


cdef int march_from_centres(State* state) except -1 nogil:
    """A sketch may be stretched anywhere. That leaves centres where they are, but not distances."""
    cdef const Level* level = state.level
    cdef Bearing* sites = <Bearing*>take(&state.arena, state.count, sizeof(Bearing))
    cdef Py_ssize_t node, index
    cdef Region* region
    cdef Point centre
    cdef float gap
    for node in range(level.first, level.count):
        index = level.label[node]
        region, centre = &state.region[index], state.cost.bearing[index].origin
        if index == FREE:
            continue
        gap = length_of(step_to(level, centre, node))
        if region.pin < 0 or gap < length_of(step_to(level, centre, region.pin)):
            region.pin, sites[index].origin = <int32_t>node, point_of(level, node)
            sites[index].region, sites[index].rate = <int32_t>index, state.cost.bearing[index].rate
    discard(&state.cost.bearing)
    march_regions(state, sites)
    for index in range(1, state.count):
        state.region[index].pin = -1
    return 0


cdef int sum_moments(State* state, double* moment, double* area) except -1 nogil:
    """About each old centre. At first any node will do, and tells on which side of a seam it is."""
    cdef const Level* level = state.level
    cdef Py_ssize_t line = 1 if level.lattice == NULL else level.lattice.shape[2]
    cdef Py_ssize_t node = 0, stop = 0, end = 0, index
    cdef double run
    cdef Bearing* bearing
    cdef Point middle, step
    cdef int axis
    while stop < level.count:
        end += line if stop == end else 0
        node, stop = stop, end_of_run(level.label, stop, end)
        index, bearing = level.label[node], &state.cost.bearing[level.label[node]]
        count_work(state.scratch, 1 + (stop - node) // 32)
        if index == FREE:
            continue
        if bearing.region != index:
            bearing.origin, bearing.region = point_of(level, node), <int32_t>index
        middle = point_of(level, (node + stop - 1) // 2)
        step = offset_between(level.geometry, bearing.origin, middle)
        step.at[AXES - 1] += (stop - node - 1) % 2 / 2.0
        run = <double>area_of(level, node) * (stop - node)
        area[index] += run
        for axis in range(AXES):
            moment[AXES * index + axis] += step.at[axis] * run
    return 0


cdef int add_distances(State* state, double* costs) except -1 nogil:
    """For each region, from 1, what the remoteness of its nodes from its centre costs."""
    cdef const Level* level = state.level
    cdef int32_t node
    move_centres(state)
    for node in range(<int32_t>level.count):
        if level.label[node] != FREE:
            costs[level.label[node] - 1] += worth_of_distance(state, node) * remoteness(
                state, bearing_of(state, node), point_of(level, node)
            )
            count_work(state.scratch, node % 8 == 0)
    discard(&state.level.bearing)
    discard(&state.cost.bearing)
    return 0


cdef void shake_centres(State* state) noexcept nogil:
    """A lattice of squares is at rest, but with its rows staggered it becomes a honeycomb."""
    cdef const Geometry* geometry = state.level.geometry
    cdef Py_ssize_t index
    cdef double radius, width, stagger, shift
    cdef Point* centre
    cdef int axis
    for index in range(1, 0 if geometry.is_sketch else state.count):
        centre, radius = &state.cost.bearing[index].origin, radius_of(state, index)
        width = radius * sqrtf(3)
        stagger = width / (4 if <Py_ssize_t>(scaled(geometry, centre[0]).at[1] / width) % 2 else -4)
        for axis in range(AXES - geometry.axes, AXES):
            shift = tuning.shake * radius * (random_below(state.scratch, 201) - 100) / 100
            shift += stagger if axis == AXES - 1 else 0
            centre.at[axis] += shift / geometry.scale[axis] if geometry.is_scaled else shift


cdef float rate_of_walk(const State* state, Py_ssize_t index) noexcept nogil:
    """More in a small region, or it would be drawn out to a needle in the lee of a large one."""
    cdef Quota quota = quota_of(state, MAIN, index, 1)
    cdef double usual = state.quotas[MAIN][state.count - 1].target / (state.count - 1)
    cdef double size = min(max(usual, quota.target - quota.slack), quota.target + quota.slack)
    return <float>sqrt(sqrt(sqrt((usual + 1) / (size + 1))))


cdef int take_bearings(State* state) except -1 nogil:
    """Of the seeds."""
    cdef Py_ssize_t held = state.arena.count, index
    cdef Bearing* seeds = <Bearing*>take(&state.arena, state.count, sizeof(Bearing))
    for index in range(1, state.count):
        seeds[index].origin = point_of(state.levels, state.seed[index])
        seeds[index].rate, seeds[index].region = rate_of_walk(state, index), <int32_t>index
    discard(&state.cost.bearing)
    discard(&state.level.bearing)
    if state.cost.is_straight:
        state.cost.bearing = <Bearing*>zeros(state.count, sizeof(Bearing))
        for index in range(state.count):
            state.cost.bearing[index] = seeds[index]
    else:
        march_regions(state, seeds)
    rewind(&state.arena, held)
    return 0
