"""Finds the centre of a region that crosses bridges, as if they had no length.

Its plain centre would lie out at sea, and draw it into threads along both coasts. So each piece is
moved up to those that its bridges lead to, and gets a bearing of its own on the common centre.
"""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from gridfast._core.common cimport allocate
from gridfast._core.containers cimport List, append, enlarged, truncate
from gridfast._regions.engine.cost.distance cimport bearing_of, is_bridge, ray_to
from gridfast._regions.engine.graph.level cimport Level, area_of, neighbours, point_of, step_to
from gridfast._regions.engine.graph.surroundings cimport is_plain_cell
from gridfast._regions.engine.state cimport FREE, Bearing, State, count_work
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES, Point


cdef struct Unfolding:
    State* state
    Py_ssize_t bearings, room
    double moment[AXES]  # of the region in hand


cdef int unfold_regions(State* state) except -1 nogil:
    """Each region has one bearing so far. A piece that has none of its own yet points to that."""
    cdef Level* level = state.level
    cdef Py_ssize_t node
    cdef Unfolding job
    job.state, job.bearings, job.room = state, state.count, state.count
    for node in range(level.count):
        if is_plain_cell(level, <int32_t>node) or level.label[node] == FREE:
            continue
        if level.bearing != NULL and level.bearing[node] != level.label[node]:
            continue
        if crosses_bridge(state, <int32_t>node):
            if level.bearing == NULL:
                level.bearing = <int32_t*>allocate(level.count * sizeof(int32_t))
                memcpy(level.bearing, level.label, level.count * sizeof(int32_t))
            unfold_region(&job, <int32_t>node)
    return count_work(state.scratch, level.count // 8)


cdef bint crosses_bridge(const State* state, int32_t node) noexcept nogil:
    cdef Neighbours around = neighbours(state.level, node)
    cdef Point point = point_of(state.level, node)
    cdef Py_ssize_t i
    for i in range(around.count):
        if state.level.label[neighbour(around, i)] == state.level.label[node]:
            if is_bridge(state, node, point, neighbour(around, i)):
                return True
    return False


cdef int unfold_region(Unfolding* job, int32_t start) except -1 nogil:
    cdef State* state = job.state
    cdef List* landings = &state.scratch.notes
    cdef int32_t region = state.level.label[start]
    cdef Py_ssize_t first = job.bearings, done = 0, at
    cdef double area = state.region[region].cells * <double>state.region[region].cell_area
    cdef int axis
    job.moment = [0, 0, 0]
    truncate(landings, 0)
    append(landings, start)
    while done < landings.count:
        if state.level.bearing[landings.item[done]] == region:
            place_piece(job, landings.item[done])
        done += 1
    for at in range(first, job.bearings):
        for axis in range(AXES):
            state.cost.bearing[at].offset.at[axis] -= job.moment[axis] / area
    return 0


cdef int place_piece(Unfolding* job, int32_t landing) except -1 nogil:
    """Flood it, and note where its bridges land. Those to earlier pieces tell where it lies."""
    cdef State* state = job.state
    cdef Level* level = state.level
    cdef List* queue = &state.scratch.queue
    cdef int32_t region = level.label[landing], own = <int32_t>job.bearings, node, other
    cdef Py_ssize_t done = 0, i
    cdef double area = 0, links = 0
    cdef Neighbours around
    cdef Point point, step, there
    cdef float length
    cdef int axis
    job.bearings += 1
    state.cost.bearing = <Bearing*>enlarged(
        state.cost.bearing, &job.room, job.bearings, sizeof(Bearing)
    )
    cdef Bearing* bearing = &state.cost.bearing[own]
    bearing[0], level.bearing[landing] = state.cost.bearing[region], own
    bearing.origin = point_of(level, landing)
    truncate(queue, 0)
    append(queue, landing)
    while done < queue.count:
        node, done = queue.item[done], done + 1
        around, point = neighbours(level, node), point_of(level, node)
        step, area = step_to(level, bearing.origin, node), area + area_of(level, node)
        for axis in range(AXES):
            job.moment[axis] += <double>step.at[axis] * area_of(level, node)
        for i in range(around.count):
            other = neighbour(around, i)
            if level.label[other] != region or level.bearing[other] == own:
                continue
            if level.bearing[other] != region:
                there = ray_to(state, bearing_of(state, other), point_of(level, other))
                length = around.edge[i].length
                links += length
                for axis in range(AXES):
                    bearing.offset.at[axis] += length * (there.at[axis] - step.at[axis])
            elif not is_plain_cell(level, node) and is_bridge(state, node, point, other):
                append(&state.scratch.notes, other)
            else:
                level.bearing[other] = own
                append(queue, other)
        count_work(state.scratch, 1)
    for axis in range(AXES if links else 0):
        bearing.offset.at[axis] /= links
        job.moment[axis] += area * bearing.offset.at[axis]
    return 0
