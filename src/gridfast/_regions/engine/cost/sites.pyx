"""The sites that distances are taken from: seeds, or else the regions' own centres.

Moving each site to its region's centre, round after round, is the iteration of Lloyd, "Least
squares quantization in PCM" (1982).
"""

from libc.stdint cimport int32_t

from gridfast._core.arena cimport discard, rewind, take
from gridfast._core.containers cimport zeros
from gridfast._regions.engine.cost.distance cimport radius_of
from gridfast._regions.engine.cost.marching cimport march_regions
from gridfast._regions.engine.cost.unfolding cimport unfold_regions
from gridfast._regions.engine.graph.level cimport Level, cells_of, point_of, step_to
from gridfast._regions.engine.state cimport FREE, Bearing, State, count_work, random_below
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.geometry cimport AXES, Geometry, Point, sqrtf
from gridfast._space.runs cimport end_of_run


cdef int move_centres(State* state) except -1 nogil:
    cdef Py_ssize_t held = state.arena.count, index
    cdef double* moment = <double*>take(&state.arena, AXES * state.count, sizeof(double))
    cdef Geometry geometry = state.level.geometry[0]
    cdef float period
    cdef float* at
    cdef int axis
    if state.cost.bearing == NULL:
        state.cost.bearing = <Bearing*>zeros(state.count, sizeof(Bearing))
    sum_moments(state, moment)
    for index in range(1, state.count):
        at = state.cost.bearing[index].origin.at
        for axis in range(AXES):
            at[axis] += moment[AXES * index + axis] / state.region[index].cells
            period = geometry.period[axis]
            at[axis] += period * (<int>(at[axis] < 0) - <int>(at[axis] > period))
        # So that remoteness rises by about 1 a cell at its rim, whatever its size.
        state.cost.bearing[index].rate = <float>(0.5 / radius_of(state, index))
    rewind(&state.arena, held)
    discard(&state.level.bearing)
    return 0 if state.cost.is_straight else unfold_regions(state)


cdef int sum_moments(State* state, double* moment) except -1 nogil:
    """About each old centre. At first any node will do, and tells on which side of a seam it is."""
    cdef const Level* level = state.level
    cdef Py_ssize_t line = 1 if level.lattice == NULL else level.lattice.shape[2]
    cdef Py_ssize_t node = 0, stop = 0, end = 0, index
    cdef double cells
    cdef Bearing* bearing
    cdef Point step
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
        step = step_to(level, bearing.origin, (node + stop - 1) // 2)
        step.at[AXES - 1] += (stop - node - 1) % 2 / 2.0
        cells = cells_of(level, node) * (stop - node)
        for axis in range(AXES):
            moment[AXES * index + axis] += step.at[axis] * cells
    return 0


cdef void shake_centres(State* state) noexcept nogil:
    """A lattice of squares is at rest, but with its rows staggered it becomes a honeycomb."""
    cdef Py_ssize_t index
    cdef double radius, width
    cdef float* at
    cdef int axis
    for index in range(1, state.count):
        at, radius = state.cost.bearing[index].origin.at, radius_of(state, index)
        width = radius * sqrtf(3)
        at[2] += width / (4 if <Py_ssize_t>(at[1] / width) % 2 else -4)
        for axis in range(AXES - state.level.geometry.axes, AXES):
            at[axis] += tuning.shake * radius * (random_below(state.scratch, 201) - 100) / 100


cdef int take_bearings(State* state) except -1 nogil:
    """Of the seeds."""
    cdef Py_ssize_t held = state.arena.count, index
    cdef Bearing* seeds = <Bearing*>take(&state.arena, state.count, sizeof(Bearing))
    for index in range(1, state.count):
        seeds[index].origin = point_of(state.levels, state.seed[index])
        seeds[index].rate, seeds[index].region = 1, <int32_t>index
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
