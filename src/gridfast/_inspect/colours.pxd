"""Colours for regions such that neighbours differ.

Regions with the fewest neighbours are set aside first and coloured last. Connected regions form a
planar graph, where each then meets at most five coloured neighbours.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from gridfast._inspect.faces cimport poll_at
from gridfast._inspect.records cimport Records, put, reserve, sort_by


cdef enum:
    UNCOLOURED = 255


cdef struct Graph:
    int32_t regions
    int32_t* starts  # region r's neighbours are neighbours[starts[r] : starts[r] + degrees[r]]
    int32_t* degrees
    int32_t* neighbours
    int32_t* marks
    int32_t* order


cdef inline Py_ssize_t rank_ids(
    const int64_t* ids, Py_ssize_t count, Records* order, int32_t* ranks, int64_t* names
) except -1 nogil:
    """List the distinct ids in order, give each id its place among them, and count them."""
    cdef Py_ssize_t i, place, last = 0
    cdef uint64_t offset
    names[0] = ids[0]
    for i in range(count):
        names[0] = min(names[0], ids[i])
    reserve(order, count)
    for i in range(count):
        poll_at(i)
        offset = <uint64_t>ids[i] - <uint64_t>names[0]
        put(order, <int32_t>offset, <int32_t>(offset >> 32), <int32_t>i)
    sort_by(order, 0)
    sort_by(order, 1)
    for i in range(count):
        poll_at(i)
        place = order.item[i].field[2]
        last += ids[place] != names[last]
        names[last], ranks[place] = ids[place], <int32_t>last
    return last + 1


cdef inline void touch(Graph* graph, int32_t one, int32_t other) noexcept nogil:
    if one != other:
        if graph.neighbours != NULL:
            graph.neighbours[graph.starts[one] + graph.degrees[one]] = other
            graph.neighbours[graph.starts[other] + graph.degrees[other]] = one
        graph.degrees[one] += 1
        graph.degrees[other] += 1


cdef inline int touch_all(
    Graph* graph, const int32_t* grid, Py_ssize_t rows, Py_ssize_t cols
) except -1 nogil:
    """Count each region's contacts, and list them once there is room."""
    cdef Py_ssize_t r, c
    memset(graph.degrees, 0, graph.regions * sizeof(int32_t))
    for r in range(rows):
        for c in range(cols):
            poll_at(r * cols + c)
            if c:
                touch(graph, grid[r * cols + c], grid[r * cols + c - 1])
            if r:
                touch(graph, grid[r * cols + c], grid[(r - 1) * cols + c])
    return 0


cdef inline int drop_repeats(Graph* graph) except -1 nogil:
    cdef int32_t region, i, kept
    cdef int32_t* neighbours
    memset(graph.marks, -1, graph.regions * sizeof(int32_t))
    for region in range(graph.regions):
        poll_at(region)
        neighbours = graph.neighbours + graph.starts[region]
        kept = 0
        for i in range(graph.degrees[region]):
            if graph.marks[neighbours[i]] != region:
                graph.marks[neighbours[i]] = region
                neighbours[kept] = neighbours[i]
                kept += 1
        graph.degrees[region] = kept
    return 0


cdef inline int set_aside(Graph* graph, int32_t most) except -1 nogil:
    """Order the regions so that each has few neighbours after it: `most`, wherever possible."""
    cdef int32_t* left = graph.marks  # neighbours not yet set aside; negative once queued
    cdef int32_t region, other, i, head = 0, tail = 0
    for region in range(graph.regions):
        left[region] = graph.degrees[region]
    while tail < graph.regions:
        for region in range(graph.regions):
            if 0 <= left[region] <= most:
                left[region], graph.order[tail] = -1, region
                tail += 1
        while head < tail:
            poll_at(head)
            region = graph.order[head]
            head += 1
            for i in range(graph.degrees[region]):
                other = graph.neighbours[graph.starts[region] + i]
                left[other] -= 1
                if 0 <= left[other] <= most:
                    left[other], graph.order[tail] = -1, other
                    tail += 1
        most *= 2  # only scattered regions get this far
    return 0


cdef inline int colour(const Graph* graph, int count, uint8_t* colours) except -1 nogil:
    cdef int32_t place, region, i
    cdef uint32_t taken
    cdef int choice
    for place in range(graph.regions - 1, -1, -1):
        poll_at(place)
        region = graph.order[place]
        if colours[region] == UNCOLOURED:
            taken = 0
            for i in range(graph.degrees[region]):
                taken |= 1u << min(colours[graph.neighbours[graph.starts[region] + i]], 31)
            # Each region tries its own colour first, so that a few regions all differ.
            choice = (region + count - 1) % count + 1
            for _ in range(count):
                if not taken >> choice & 1:
                    break
                choice = choice % count + 1
            colours[region] = choice
    return 0
