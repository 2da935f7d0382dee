"""A draft of regions round their pins, from one flow of current.

Each pin is a source as strong as its region's target, and each node drains its own weight. The
stream from one pin then waters a basin of just the right weight. Streams go round walls, share a
door side by side, and fan out from a cluster, and one linear system gives them all. FREE nodes are
the ground, so a region that is walled in finds its way to them.
"""

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport List, append, enlarged, zeros
from gridfast._regions.engine.growing.network cimport (
    GROUND, Network, Wire, add_wire, close_network, empty_network, end_terminal, solve
)
from gridfast._regions.engine.growing.terrain cimport Vector, cost_at, length_of, step_between
from gridfast._regions.engine.pyramid.graph cimport (
    Graph, cells_of, centre_of, neighbours, weight_of
)
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.topology cimport AXES, Neighbours, Point, neighbour
from gridfast._regions.engine.state cimport FREE, Partition
from gridfast._regions.engine.tuning cimport (
    FAINT_STREAM, MOST_STREAMS, ROUGH_STREAM_GAIN, SHALLOWEST_PERCENT, STREAM_GAIN, TRICKLE_DIVISOR
)


cdef struct Stream:
    int32_t region
    float current


cdef struct Outlet:
    # A wire at a terminal, placed across the flow there.
    float across
    float down, right  # its direction
    Py_ssize_t wire


cdef struct Flow:
    Partition* state
    Scratch* scratch
    Network net
    int32_t* terminal  # of each node
    int32_t* node  # of each terminal
    double* potential
    double* drained  # by each terminal
    double* fed  # into each region's pin
    # While tracing. A terminal's streams lie in order across the flow, and each wire that leaves
    # it takes a slice of them.
    Stream* stream
    Py_ssize_t streams, stream_room
    Py_ssize_t* first_stream  # of each terminal; they end with an empty one
    float* slice_start  # of each wire, as a current; negative for a share of every stream
    float* outflow  # of each terminal, through its wires with slices
    int32_t* waiting  # wires that have yet to bring current to each terminal
    Outlet* outlet
    Py_ssize_t outlet_room


cdef inline int draft_regions(
    Partition* state, Scratch* scratch, const float* cost, int deepenings, int ambition,
    float* traffic, float* worth,
) except -1 nogil:
    """Relabel the claimed nodes. Regions may come out in pieces, and their loads are left stale.

    `traffic` gets the number of regions' worth of current that passes through each node unseen.
    `worth` is high for the heavy nodes that are far downstream: to the power of `ambition`.
    """
    cdef Flow flow
    memset(&flow, 0, sizeof(Flow))
    flow.state, flow.scratch = state, scratch
    try:
        wire_nodes(&flow, cost)
        for _ in range(deepenings):
            find_potentials(&flow, ROUGH_STREAM_GAIN)
            deepen_channels(&flow)
        find_potentials(&flow, STREAM_GAIN)
        trace_streams(&flow, traffic)
        rate_nodes(&flow, ambition, worth)
    finally:
        close_network(&flow.net)
        free(flow.terminal)
        free(flow.node)
        free(flow.potential)
        free(flow.fed)
        free(flow.stream)
        free(flow.first_stream)
        free(flow.slice_start)
        free(flow.waiting)
        free(flow.outlet)
    return 0


cdef inline int wire_nodes(Flow* flow, const float* cost) except -1 nogil:
    """A terminal for each claimed node, with a wire for each of its edges."""
    cdef const Graph* graph = flow.state.graph
    cdef Py_ssize_t count = 1, at, i
    cdef int32_t node, other
    cdef Neighbours around
    cdef Point centre
    cdef float length
    flow.terminal = <int32_t*>zeros(graph.count, sizeof(int32_t))
    flow.node = <int32_t*>zeros(graph.count + 1, sizeof(int32_t))
    for at in range(graph.count):
        if graph.label[at] != FREE:
            flow.terminal[at], flow.node[count] = <int32_t>count, <int32_t>at
            count += 1
    empty_network(&flow.net, count, 2 * (AXES - graph.grid.first_axis) * count)
    for at in range(1, count):
        node = flow.node[at]
        around, centre = neighbours(graph, node), centre_of(graph, node)
        for i in range(around.count):
            other = neighbour(around, i)
            length = length_of(step_between(graph.grid, centre, centre_of(graph, other)))
            length = max(length, <float>1) * (cost_at(cost, node) + cost_at(cost, other))
            add_wire(&flow.net, flow.terminal[other], around.edge[i].length / length)
        end_terminal(&flow.net)
        count_work(flow.scratch, 1)
    flow.potential = <double*>zeros(3 * count, sizeof(double))
    flow.drained = flow.potential + count
    flow.fed = <double*>zeros(flow.state.count, sizeof(double))
    return 0


cdef inline int find_potentials(Flow* flow, double gain) except -1 nogil:
    """Every cell drains a trickle beyond its weight, or no stream would enter a desert."""
    cdef const Partition* state = flow.state
    cdef Py_ssize_t count = flow.net.count, at
    cdef double* current = flow.drained + count
    cdef double load = 1, cells = 0, trickle
    for at in range(1, state.count):
        load += state.region[at].load
        cells += state.region[at].cells
    trickle = load / cells / TRICKLE_DIVISOR
    for at in range(1, count):
        flow.drained[at] = weight_of(state.graph, flow.node[at])
        flow.drained[at] += trickle * cells_of(state.graph, flow.node[at])
        current[at] = -flow.drained[at]
    for at in range(1, state.count):
        flow.fed[at] = max(state.region[at].target, 1) * (1 + 1.0 / TRICKLE_DIVISOR)
        current[flow.terminal[state.region[at].pin]] += flow.fed[at]
    return solve(&flow.net, flow.scratch, current, flow.drained, flow.potential, gain)


cdef inline int deepen_channels(Flow* flow) except -1 nogil:
    """Raise the conductance where the current is strong, which draws streams to the short ways."""
    cdef const Graph* graph = flow.state.graph
    cdef Network* net = &flow.net
    cdef double* depth = flow.drained + net.count
    cdef Py_ssize_t at, i
    cdef Neighbours around
    cdef double current, total, mean = 0
    cdef Wire* wire
    for at in range(1, net.count):
        around, wire = neighbours(graph, flow.node[at]), net.wire + net.terminal[at - 1].end
        total = 0
        for i in range(around.count):
            current = wire[i].conductance * (flow.potential[at] - flow.potential[wire[i].to])
            current /= around.edge[i].length
            total += current * current
        depth[at] = sqrt(sqrt(total))
        mean += depth[at] / net.count
    for at in range(1, net.count):
        depth[at] = depth[at] / mean + (SHALLOWEST_PERCENT / 100.0) if mean else 1
    for at in range(1, net.count):
        for i in range(net.terminal[at - 1].end, net.terminal[at].end):
            depth[GROUND] = depth[at]
            net.wire[i].conductance *= <float>((depth[at] + depth[net.wire[i].to]) / 2)
    return count_work(flow.scratch, net.count)


cdef inline int trace_streams(Flow* flow, float* traffic) except -1 nogil:
    """Visit each terminal after all that feed it."""
    cdef Network* net = &flow.net
    cdef List* queue = &flow.scratch.queue
    cdef Py_ssize_t done = 0, at, i
    cdef int32_t to
    flow.first_stream = <Py_ssize_t*>zeros(net.count, sizeof(Py_ssize_t))
    flow.slice_start = <float*>zeros(net.wires + net.count, sizeof(float))
    flow.outflow = flow.slice_start + net.wires
    flow.waiting = <int32_t*>zeros(net.count, sizeof(int32_t))
    queue.count = 0
    for at in range(1, net.count):
        for i in range(net.terminal[at - 1].end, net.terminal[at].end):
            to = net.wire[i].to
            flow.waiting[at] += to != GROUND and flow.potential[to] > flow.potential[at]
        if not flow.waiting[at]:
            append(queue, <int32_t>at)
    while done < queue.count:
        at = queue.item[done]
        done += 1
        pass_streams(flow, at, &traffic[flow.node[at]])
        for i in range(net.terminal[at - 1].end, net.terminal[at].end):
            to = net.wire[i].to
            if to != GROUND and flow.potential[to] < flow.potential[at]:
                flow.waiting[to] -= 1
                if not flow.waiting[to]:
                    append(queue, to)
        count_work(flow.scratch, 4)
    return 0


cdef inline void rate_nodes(const Flow* flow, int ambition, float* worth) noexcept nogil:
    cdef const Partition* state = flow.state
    cdef Py_ssize_t at
    cdef double drop, highest = 0
    for at in range(1, flow.net.count):
        highest = max(highest, fabs(flow.potential[at]))
    for at in range(1, flow.net.count if highest else 0):
        drop = flow.potential[flow.terminal[state.region[state.label[flow.node[at]]].pin]]
        drop = (drop - flow.potential[at]) / highest
        worth[flow.node[at]] = <float>flow.drained[at]
        for _ in range(ambition):
            worth[flow.node[at]] *= <float>max(drop, 1e-9)


cdef inline float current_in(const Flow* flow, Py_ssize_t at, Py_ssize_t wire) noexcept nogil:
    """What leaves a terminal by one of its wires."""
    return <float>(
        flow.net.wire[wire].conductance
        * (flow.potential[at] - flow.potential[flow.net.wire[wire].to])
    )


cdef inline Py_ssize_t sort_outlets(Flow* flow, Py_ssize_t at) except -1 nogil:
    """List a terminal's wires from one side of the flow to the other, and return their number.

    A wire between layers has no side, and takes a share of every stream.
    """
    cdef const Graph* graph = flow.state.graph
    cdef Neighbours around = neighbours(graph, flow.node[at])
    cdef Point centre = centre_of(graph, flow.node[at])
    cdef Py_ssize_t first = flow.net.terminal[at - 1].end, i, place
    cdef float down = 0, right = 0, reach, current
    cdef Vector step
    cdef Outlet outlet
    flow.outlet = <Outlet*>enlarged(flow.outlet, &flow.outlet_room, around.count, sizeof(Outlet))
    for i in range(around.count):
        step = step_between(graph.grid, centre, centre_of(graph, neighbour(around, i)))
        reach = <float>(fabs(step.along[1]) + fabs(step.along[2]))
        flow.slice_start[first + i] = -(reach <= fabs(step.along[0]))
        reach, current = 1 / max(reach, <float>1), current_in(flow, at, first + i)
        outlet = Outlet(0, step.along[1] * reach, step.along[2] * reach, first + i)
        down, right = down + current * outlet.down, right + current * outlet.right
        flow.outlet[i] = outlet
    for i in range(around.count):
        outlet, place = flow.outlet[i], i
        outlet.across = down * outlet.right - right * outlet.down
        while place > max(i - MOST_STREAMS, 0) and flow.outlet[place - 1].across > outlet.across:
            flow.outlet[place] = flow.outlet[place - 1]
            place -= 1
        flow.outlet[place] = outlet
    return around.count


cdef inline int32_t sole_stream(const Flow* flow, Py_ssize_t at) noexcept nogil:
    """The region of all that enters a terminal, which then needs no slices; or FREE."""
    cdef const Stream* given
    cdef int32_t region = FREE, to
    cdef Py_ssize_t i
    for i in range(flow.net.terminal[at - 1].end, flow.net.terminal[at].end):
        to = flow.net.wire[i].to
        if to != GROUND and flow.potential[to] > flow.potential[at]:
            given = flow.stream + flow.first_stream[to]
            if given.region == FREE or given[1].region != FREE or FREE != region != given.region:
                return FREE
            region = given.region
    return region


cdef inline int pass_streams(Flow* flow, Py_ssize_t at, float* traffic) except -1 nogil:
    """Gather the streams that enter a terminal, label it by the strongest, and slice them up."""
    cdef Partition* state = flow.state
    cdef int32_t node = flow.node[at], own = state.label[node]
    cdef int32_t sole = FREE if node == state.region[own].pin else sole_stream(flow, at)
    cdef Py_ssize_t outlets = 0 if sole else sort_outlets(flow, at), i, wire
    cdef float current, total = 0, strongest = 0
    cdef Stream* stream
    flow.stream = <Stream*>enlarged(
        flow.stream, &flow.stream_room, flow.streams + MOST_STREAMS + 2, sizeof(Stream)
    )
    flow.first_stream[at] = flow.streams
    stream = flow.stream + flow.streams
    stream[0], stream[1].region = Stream(sole, 1), FREE
    for i in range(outlets):
        wire = flow.outlet[i].wire
        current = current_in(flow, at, wire)
        if current < 0 and flow.net.wire[wire].to != GROUND:
            take_slice(flow, at, flow.net.wire[wire].to, -current, stream)
        elif current > 0 and flow.slice_start[wire] == 0:
            flow.slice_start[wire] = flow.outflow[at]
            flow.outflow[at] += current
    traffic[0] = i = 0
    while stream[i].region != FREE:
        total += stream[i].current
        if stream[i].current > strongest and node != state.region[own].pin:
            strongest, state.label[node] = stream[i].current, stream[i].region
        i += 1
    for wire in range(i):
        if stream[wire].region != state.label[node]:
            traffic[0] += <float>(stream[wire].current / flow.fed[stream[wire].region])
    if node == state.region[own].pin:
        add_source(stream, i, total, Stream(own, <float>flow.fed[own]))
        total += <float>flow.fed[own]
        i += 1
    flow.streams += i + 1
    for wire in range(i):
        stream[wire].current /= total
    return 0


cdef inline void add_source(
    Stream* stream, Py_ssize_t count, float total, Stream source
) noexcept nogil:
    """Between the two passing streams that are nearest to the middle."""
    cdef float beyond = 0
    stream[count + 1] = stream[count]
    while count and 2 * beyond + stream[count - 1].current < total:
        count -= 1
        beyond += stream[count].current
        stream[count + 1] = stream[count]
    stream[count] = source


cdef inline void take_slice(
    const Flow* flow, Py_ssize_t at, Py_ssize_t giver, float current, Stream* taken
) noexcept nogil:
    """Add what comes from one terminal. Its streams are by now fractions of its whole."""
    cdef const Stream* given = flow.stream + flow.first_stream[giver]
    cdef Py_ssize_t wire = flow.net.terminal[giver - 1].end, i
    cdef float start = 0, width = 1, part
    if given.region != FREE and given[1].region != FREE:
        while flow.net.wire[wire].to != at:
            wire += 1
        if flow.slice_start[wire] >= 0:
            start = flow.slice_start[wire] / flow.outflow[giver]
            width = current / flow.outflow[giver]
    while given.region != FREE:
        part = min(given.current, start + width) - max(start, <float>0)
        if part * FAINT_STREAM > width:
            i = 0
            while taken[i].region != FREE and taken[i].region != given.region:
                i += 1
            if taken[i].region != FREE:
                taken[i].current += current * (part / width)
            elif i < MOST_STREAMS and current * (part / width) > 0:
                taken[i], taken[i + 1].region = Stream(given.region, current * (part / width)), FREE
        start -= given.current
        given += 1
