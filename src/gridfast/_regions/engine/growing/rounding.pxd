"""Gathers the parts of a partition round their centres: k-means that keeps their loads."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._core.containers cimport zeros
from gridfast._regions.engine.growing.distances cimport Bearing
from gridfast._regions.engine.growing.market cimport Market
from gridfast._regions.engine.growing.relaxation cimport relax
from gridfast._regions.engine.growing.terrain cimport Vector, sqrtf, step_between
from gridfast._regions.engine.levels cimport descend, start_at_top
from gridfast._regions.engine.moving.balancing cimport balance
from gridfast._regions.engine.moving.borders cimport update_borders
from gridfast._regions.engine.pyramid.coarsening cimport coarsen_once
from gridfast._regions.engine.pyramid.graph cimport Graph, cells_of, centre_of
from gridfast._regions.engine.scratch cimport Scratch, count_work, random_below
from gridfast._regions.engine.space.topology cimport AXES, Topology
from gridfast._regions.engine.state cimport FREE, Partition, set_window
from gridfast._regions.engine.tuning cimport (
    CENTRING_ROUNDS, GRID_BASE_WORK, GRID_WORK, GROW_BASE_WORK, GROW_PATIENCE, LIGHT_NODES,
    LONG_PATIENCE, MOMENTUM_PERCENT, SHAKEN_ROUNDS, SHAKE_PERCENT
)


cdef struct RoundJob:
    Partition state
    Scratch scratch
    Market market
    const int64_t* low
    const int64_t* high
    int levels


cdef inline int round_parts(RoundJob* job) except -1 nogil:
    """The grid's labels are connected parts. True if they end up within their windows."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef Py_ssize_t parts = state.count - 1, index
    cdef int64_t total = 0, budget
    cdef int rounds = CENTRING_ROUNDS, turn
    for index in range(parts):
        state.region[index + 1].parts = 1
        total += job.high[index]
    for _ in range(job.levels):
        coarsen_once(&state.pyramid, total, total // (parts * LIGHT_NODES))
    start_at_top(state, scratch)
    place_centres(job)
    shake_centres(job)
    while True:
        update_borders(state, scratch)
        for index in range(parts):
            set_window(
                &state.region[index + 1], job.low[index] + (job.high[index] - job.low[index]) // 2,
                max((job.high[index] - job.low[index]) // 2, state.region[index + 1].heaviest),
            )
        for turn in range(rounds):
            if turn >= SHAKEN_ROUNDS or 0 < state.pyramid.top < job.levels:
                move_centres(job)
            relax(&job.market)
        if not state.pyramid.top:
            break
        update_borders(state, scratch)
        balance(state, scratch, GROW_PATIENCE, state.graph.count + GROW_BASE_WORK)
        descend(state, scratch)
        rounds = 1
    for index in range(parts):
        state.region[index + 1].low, state.region[index + 1].high = job.low[index], job.high[index]
    update_borders(state, scratch)
    budget = GRID_WORK * state.graph.count + GRID_BASE_WORK
    return balance(state, scratch, LONG_PATIENCE, budget)


cdef inline int place_centres(RoundJob* job) except -1 nogil:
    """Any node of a part will do to start from, and tells on which side of a seam it lies."""
    cdef const Graph* graph = job.state.graph
    cdef Bearing* bearing = <Bearing*>zeros(job.state.count, sizeof(Bearing))
    cdef Py_ssize_t node
    job.market.distances.bearing = bearing
    for node in range(graph.count):
        if bearing[graph.label[node]].region != graph.label[node]:
            bearing[graph.label[node]].origin = centre_of(graph, <int32_t>node)
            bearing[graph.label[node]].region = graph.label[node]
            job.market.bidder[graph.label[node]].slope = 1
    return move_centres(job)


cdef inline void shake_centres(RoundJob* job) noexcept nogil:
    """A lattice of squares is at rest, but with its rows staggered it becomes a honeycomb."""
    cdef const Topology* grid = job.state.graph.grid
    cdef Bearing* bearing
    cdef Py_ssize_t index, row
    cdef float radius, width
    cdef int axis
    for index in range(1, job.state.count):
        bearing = &job.market.distances.bearing[index]
        radius = radius_of(grid, job.state.region[index].cells)
        width = radius * sqrtf(3)
        row = <Py_ssize_t>(bearing.origin.at[1] / width)
        bearing.offset.along[2] += width / (4 if row % 2 else -4)
        for axis in range(grid.first_axis, AXES):
            bearing.offset.along[axis] += (
                radius * SHAKE_PERCENT * (random_below(&job.scratch, 201) - 100) / 10_000
            )


cdef inline int move_centres(RoundJob* job) except -1 nogil:
    cdef const Graph* graph = job.state.graph
    cdef double* moment = job.market.ledger
    cdef Bearing* bearing
    cdef Py_ssize_t node, index
    cdef Vector step
    cdef double mean
    cdef int64_t whole, side
    cdef int axis
    memset(moment, 0, AXES * job.state.count * sizeof(double))
    for node in range(graph.count):
        index = graph.label[node]
        if index != FREE:
            bearing = &job.market.distances.bearing[index]
            step = step_between(graph.grid, bearing.origin, centre_of(graph, <int32_t>node))
            for axis in range(AXES):
                moment[AXES * index + axis] += <double>step.along[axis] * cells_of(graph, node)
        count_work(&job.scratch, 1)
    for index in range(1, job.state.count):
        bearing = &job.market.distances.bearing[index]
        for axis in range(AXES):
            mean = moment[AXES * index + axis] / job.state.region[index].cells
            if job.state.pyramid.top == job.levels and job.market.bidder[index].trickle:
                mean += (mean + bearing.offset.along[axis]) * (MOMENTUM_PERCENT / 100.0)
            whole, side = <int64_t>mean, graph.grid.shape[axis]
            whole = min(max(whole, -side // 2), side // 2)
            if not graph.grid.wrap[axis]:
                whole = max(whole, -bearing.origin.at[axis])
                whole = min(whole, side - 1 - bearing.origin.at[axis])
            bearing.offset.along[axis] = <float>(whole - mean)
            bearing.origin.at[axis] = <int32_t>((bearing.origin.at[axis] + whole + side) % side)
        # So that what a part asks rises by about 1 a cell at its edge, whatever its size.
        bearing.cost = <float>0.5 / radius_of(graph.grid, job.state.region[index].cells)
    return 0


cdef inline float radius_of(const Topology* grid, int64_t cells) noexcept nogil:
    """Of a ball of so many cells, roughly."""
    cdef float radius = sqrtf(<float>cells / 3)
    while not grid.first_axis and radius * radius * radius * 4 > cells:
        radius *= <float>0.9
    return radius
