"""A draft of regions round their pins, from one flow of current.

Each pin is a source as strong as its region's target, and each node drains its own weight. So the
nodes that one pin's current reaches weigh just its target: the allocation of Nazarov, Sodin and
Volberg, "Transportation to random zeroes by the gradient flow" (2007). Streams go round walls,
share a door side by side, and fan out from a cluster, and one linear system gives them all. FREE
nodes are the ground, so a region that is walled in finds its way to them.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t

from gridfast._core.arena cimport rewind, take
from gridfast._regions.engine.graph.level cimport (
    Level, mass_of, neighbours, point_of, slowness_of, step_to
)
from gridfast._regions.engine.initial.tracing cimport Flow, trace_streams
from gridfast._regions.engine.planning.laplacian cimport solve_laplacian
from gridfast._regions.engine.state cimport FREE, State, count_work
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, add_edge, end_row, neighbour, open_rows
from gridfast._space.geometry cimport Point, length_of


cdef int follow_streams(State* state, float* traffic, float* worth) except -1 nogil:
    """Relabel the claimed nodes. Regions may come out in pieces, and their loads are left stale.

    `worth` is high for the heavy nodes that are far downstream.
    """
    cdef Py_ssize_t held = state.arena.count
    cdef Flow* flow = open_flow(state)
    set_sources(flow)
    find_potentials(flow)
    trace_streams(flow, traffic)
    rate_nodes(flow, worth)
    rewind(&state.arena, held)
    return 0


cdef Flow* open_flow(State* state) except NULL nogil:
    cdef const Level* level = state.level
    cdef Flow* flow = <Flow*>take(&state.arena, 1, sizeof(Flow))
    cdef Py_ssize_t count = 1, at
    flow.state, flow.terminal = state, <int32_t*>take(&state.arena, level.count, sizeof(int32_t))
    flow.node = <int32_t*>take(&state.arena, level.count + 1, sizeof(int32_t))
    for at in range(level.count):
        if level.label[at] != FREE:
            flow.terminal[at], flow.node[count], count = <int32_t>count, <int32_t>at, count + 1
    open_rows(&state.arena, &flow.rows, count, 2 * level.geometry.axes * count)
    end_row(&flow.rows)
    for at in range(1, count):
        add_conductances(flow, flow.node[at])
    flow.potential = <double*>take(&state.arena, count, sizeof(double))
    flow.drained = <double*>take(&state.arena, count, sizeof(double))
    flow.fed = <double*>take(&state.arena, state.count, sizeof(double))
    return flow


cdef int add_conductances(Flow* flow, int32_t node) except -1 nogil:
    cdef const Level* level = flow.state.level
    cdef Neighbours around = neighbours(level, node)
    cdef Point point = point_of(level, node)
    cdef float resistance
    cdef int32_t other, i
    for i in range(around.count):
        other = neighbour(around, i)
        resistance = max(length_of(step_to(level, point, other)), <float>1)
        resistance *= slowness_of(level, node) + slowness_of(level, other)
        add_edge(&flow.rows, flow.terminal[other], around.edge[i].length / resistance)
    count_work(flow.state.scratch, 1)
    return end_row(&flow.rows)


cdef void set_sources(Flow* flow) noexcept nogil:
    """Every cell drains a trickle beyond its weight, or no stream would enter a desert."""
    cdef const State* state = flow.state
    cdef double load = 1, cells = 0
    cdef Py_ssize_t at
    for at in range(1, state.count):
        load, cells = load + state.region[at].load.amount, cells + state.region[at].cells
        flow.fed[at] = max(state.region[at].load.target, 1) * (1 + tuning.trickle)
    for at in range(1, flow.rows.count):
        flow.drained[at] = mass_of(state.level, flow.node[at], tuning.trickle * load / cells)


cdef int find_potentials(Flow* flow) except -1 nogil:
    cdef State* state = flow.state
    cdef double* current = <double*>take(&state.arena, flow.rows.count, sizeof(double))
    cdef Py_ssize_t at
    for at in range(1, flow.rows.count):
        current[at] = -flow.drained[at]
    for at in range(1, state.count):
        current[flow.terminal[state.region[at].pin]] += flow.fed[at]
    return solve_laplacian(
        &flow.rows, &state.arena, state.scratch, current, flow.drained, flow.potential,
        tuning.stream_accuracy,
    )


cdef void rate_nodes(const Flow* flow, float* worth) noexcept nogil:
    cdef const State* state = flow.state
    cdef double drop, highest = 0
    cdef Py_ssize_t at
    cdef int32_t pin
    for at in range(1, flow.rows.count):
        highest = max(highest, fabs(flow.potential[at]))
    for at in range(1, flow.rows.count if highest else 0):
        pin = state.region[state.level.label[flow.node[at]]].pin
        drop = max((flow.potential[flow.terminal[pin]] - flow.potential[at]) / highest, 1e-9)
        worth[flow.node[at]] = <float>(flow.drained[at] * drop * drop)
