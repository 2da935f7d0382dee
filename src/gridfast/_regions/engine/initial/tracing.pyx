"""Follows each pin's stream down a field of potentials, and labels each node by the strongest.

A terminal's streams lie in order across the flow, and each edge that leaves it takes a slice of
them. So streams that share a door stay side by side.
"""

from libc.stdint cimport int32_t

from gridfast._core.arena cimport Arena, hold, take
from gridfast._core.containers cimport List, append, enlarged, truncate
from gridfast._regions.engine.graph.level cimport HUB_DEGREE, Level, neighbours, point_of, step_to
from gridfast._regions.engine.planning.laplacian cimport GROUND
from gridfast._regions.engine.state cimport FREE, State, count_work
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport Point, fabsf


cdef enum:
    MOST_STREAMS = 12  # through one node


cdef int trace_streams(Flow* flow, float* traffic) except -1 nogil:
    """Visit each terminal after all that feed it.

    `traffic` gets the number of regions' worth of current that passes through each node unseen.
    """
    cdef Arena* arena = &flow.state.arena
    cdef List* queue = &flow.state.scratch.queue
    cdef Py_ssize_t count = flow.rows.count, done = 0, at, i
    cdef int32_t* waiting = <int32_t*>take(arena, count, sizeof(int32_t))
    cdef int32_t to
    flow.first_stream = <Py_ssize_t*>take(arena, count, sizeof(Py_ssize_t))
    flow.slice_start = <float*>take(arena, flow.rows.edges, sizeof(float))
    flow.outflow = <float*>take(arena, count, sizeof(float))
    hold(arena, &flow.stream)
    hold(arena, &flow.outlet)
    truncate(queue, 0)
    for at in range(1, count):
        for i in range(flow.rows.first[at], flow.rows.first[at + 1]):
            to = flow.rows.edge[i].to
            waiting[at] += to != GROUND and flow.potential[to] > flow.potential[at]
        if not waiting[at]:
            append(queue, <int32_t>at)
    while done < queue.count:
        at, done = queue.item[done], done + 1
        pass_streams(flow, at, &traffic[flow.node[at]])
        for i in range(flow.rows.first[at], flow.rows.first[at + 1]):
            to = flow.rows.edge[i].to
            if to != GROUND and flow.potential[to] < flow.potential[at]:
                waiting[to] -= 1
                if not waiting[to]:
                    append(queue, to)
        count_work(flow.state.scratch, 4)
    return 0


cdef inline float current_in(const Flow* flow, Py_ssize_t at, Py_ssize_t edge) noexcept nogil:
    """What leaves a terminal by one of its edges."""
    return <float>(
        flow.rows.edge[edge].length
        * (flow.potential[at] - flow.potential[flow.rows.edge[edge].to])
    )


cdef Py_ssize_t sort_outlets(Flow* flow, Py_ssize_t at) except -1 nogil:
    """List a terminal's edges from one side of the flow to the other, and return their number.

    An edge between layers has no side, and takes a share of every stream.
    """
    cdef const Level* level = flow.state.level
    cdef Neighbours around = neighbours(level, flow.node[at])
    cdef Point centre = point_of(level, flow.node[at])
    cdef Py_ssize_t first = flow.rows.first[at], i, place
    cdef float down = 0, right = 0, reach, current
    cdef Point step
    cdef Outlet outlet
    flow.outlet = <Outlet*>enlarged(flow.outlet, &flow.outlet_room, around.count, sizeof(Outlet))
    for i in range(around.count):
        step = step_to(level, centre, neighbour(around, i))
        reach = <float>(fabsf(step.at[1]) + fabsf(step.at[2]))
        flow.slice_start[first + i] = -(reach <= fabsf(step.at[0]))
        reach, current = 1 / max(reach, <float>1), current_in(flow, at, first + i)
        outlet = Outlet(0, step.at[1] * reach, step.at[2] * reach, first + i)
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
    for i in range(flow.rows.first[at], flow.rows.first[at + 1]):
        to = flow.rows.edge[i].to
        if to != GROUND and flow.potential[to] > flow.potential[at]:
            given = flow.stream + flow.first_stream[to]
            if given.region == FREE or given[1].region != FREE or FREE != region != given.region:
                return FREE
            region = given.region
    return region


cdef int pass_streams(Flow* flow, Py_ssize_t at, float* traffic) except -1 nogil:
    """Gather the streams that enter a terminal, label it by the strongest, and slice them up."""
    cdef State* state = flow.state
    cdef int32_t node = flow.node[at], own = state.level.label[node]
    cdef int32_t sole = FREE if node == state.region[own].pin else sole_stream(flow, at)
    cdef Py_ssize_t outlets = 0 if sole else sort_outlets(flow, at), i, edge
    cdef float current, total = 0, strongest = 0
    cdef Stream* stream
    flow.stream = <Stream*>enlarged(
        flow.stream, &flow.stream_room, flow.streams + MOST_STREAMS + 2, sizeof(Stream)
    )
    flow.first_stream[at] = flow.streams
    stream = flow.stream + flow.streams
    stream[0], stream[1].region = Stream(sole, 1), FREE
    for i in range(outlets):
        edge = flow.outlet[i].edge
        current = current_in(flow, at, edge)
        if current < 0 and flow.rows.edge[edge].to != GROUND:
            take_slice(flow, at, flow.rows.edge[edge].to, -current, stream)
        elif current > 0 and flow.slice_start[edge] == 0:
            flow.slice_start[edge] = flow.outflow[at]
            flow.outflow[at] += current
    traffic[0] = i = 0
    while stream[i].region != FREE:
        total += stream[i].current
        if stream[i].current > strongest and node != state.region[own].pin:
            strongest, state.level.label[node] = stream[i].current, stream[i].region
        i += 1
    for edge in range(i):
        if stream[edge].region != state.level.label[node]:
            traffic[0] += <float>(stream[edge].current / flow.fed[stream[edge].region])
    if node == state.region[own].pin:
        add_source(stream, i, total, Stream(own, <float>flow.fed[own]))
        total += <float>flow.fed[own]
        i += 1
    flow.streams += i + 1
    for edge in range(i):
        stream[edge].current /= total
    return 0


cdef void add_source(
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


cdef void take_slice(
    const Flow* flow, Py_ssize_t at, Py_ssize_t giver, float current, Stream* taken
) noexcept nogil:
    """Add what comes from one terminal. Its streams are by now fractions of its whole."""
    cdef const Stream* given = flow.stream + flow.first_stream[giver]
    cdef Py_ssize_t edge = flow.rows.first[giver], i
    cdef float start = 0, width = 1, part
    cdef bint has_sides = flow.rows.first[giver + 1] - edge <= HUB_DEGREE
    if given.region != FREE and given[1].region != FREE and has_sides:
        while flow.rows.edge[edge].to != at:
            edge += 1
        if flow.slice_start[edge] >= 0:
            start = flow.slice_start[edge] / flow.outflow[giver]
            width = current / flow.outflow[giver]
    while given.region != FREE:
        part = min(given.current, start + width) - max(start, <float>0)
        if part > tuning.faint_stream * width:
            i = 0
            while taken[i].region != FREE and taken[i].region != given.region:
                i += 1
            if taken[i].region != FREE:
                taken[i].current += current * (part / width)
            elif i < MOST_STREAMS and current * (part / width) > 0:
                taken[i], taken[i + 1].region = Stream(given.region, current * (part / width)), FREE
        start -= given.current
        given += 1
