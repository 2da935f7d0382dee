"""Large changes of size that keep regions in shape, for regions that have a cost.

Chains would push all the weight through a few borders. Here every border carries a share, as
currents do in a network of resistors, which is how the cells of a weighted Voronoi diagram respond.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._kernels.balance cimport FIRST_REACH, offer_around, offer_front, transfer
from gridfast._kernels.containers cimport Heap, pop, push, zeros
from gridfast._kernels.regions cimport (
    FREE, MARKED, Border, Region, Regions, contact, enlist_moved, find_branch, move, spend, survey
)


cdef enum:
    MAX_STEPS = 300


cdef int diffuse(Regions* regions) except -1 nogil:
    """Move weight down the pressure gradient once, from a fresh survey, and survey again."""
    cdef double* pressure = <double*>zeros(4 * regions.count, sizeof(double))
    cdef Heap order = Heap(NULL, 0, 0, 0)
    cdef double highest = 1e-30
    cdef Py_ssize_t index
    try:
        solve_pressures(regions, pressure)
        for index in range(regions.count):
            highest = max(highest, pressure[index], -pressure[index])
        # Highest first, so that a region has received everything before it gives.
        for index in range(regions.count):
            push(&order, <int64_t>(pressure[index] / highest * 1e15), <int32_t>index)
        while order.count:
            drain(regions, pop(&order).node, pressure)
    finally:
        free(pressure)
        free(order.item)
    return survey(regions)


cdef int solve_pressures(Regions* regions, double* pressure) except -1 nogil:
    """Conjugate gradients for the pressures whose flows cancel every surplus. FREE is at zero."""
    cdef Py_ssize_t count = regions.count, index
    cdef double* residual = pressure + count
    cdef double* direction = residual + count
    cdef double* outflow = direction + count
    cdef double norm, enough, step, previous
    for index in range(1, count):
        residual[index] = regions.region[index].load - regions.region[index].target
        direction[index] = residual[index]
    norm = dot(residual, residual, count)
    enough = norm * 1e-4
    for _ in range(MAX_STEPS):
        if norm <= enough:
            break
        for index in range(1, count):
            outflow[index] = net_flow(regions, index, direction)
        step = norm / dot(direction, outflow, count)
        for index in range(1, count):
            pressure[index] += step * direction[index]
            residual[index] -= step * outflow[index]
        previous, norm = norm, dot(residual, residual, count)
        for index in range(1, count):
            direction[index] = residual[index] + norm / previous * direction[index]
        spend(regions, count // 2)
    return 0


cdef inline double dot(const double* a, const double* b, Py_ssize_t count) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(count):
        total += a[index] * b[index]
    return total


cdef inline double net_flow(
    const Regions* regions, Py_ssize_t index, const double* pressure
) noexcept nogil:
    cdef const Region* region = &regions.region[index]
    cdef double total = 1e-4 * pressure[index]  # a leak, so that there always is a solution
    cdef Py_ssize_t at
    for at in range(region.first_border, region.first_border + region.borders):
        total += regions.border[at].length * (pressure[index] - pressure[regions.border[at].to])
    return total


cdef int drain(Regions* regions, int32_t index, const double* pressure) except -1 nogil:
    """Send a region's surplus to its neighbours at lower pressure, in proportion to the flows."""
    cdef const Region* region = &regions.region[index]
    cdef const Border* border = regions.border + region.first_border
    cdef double total = 0, owed = 0, scale = (<double>1)
    cdef Py_ssize_t at
    for at in range(region.borders):
        total += border[at].length * max(pressure[index] - pressure[border[at].to], 0.0)
    if total <= 0:
        return 0
    if index != FREE:
        # The flows hold only while the borders are roughly where they were.
        scale = min(scale, min(region.load - region.target, <int64_t>(region.load * (<double>0.5))) / total)
    for at in range(region.borders):
        if pressure[border[at].to] >= pressure[index]:
            continue
        owed += scale * border[at].length * (pressure[index] - pressure[border[at].to])
        if owed >= 0.5 * region.grain:
            regions.journal.count = 0
            transfer(
                regions, index, border[at].to, max(<int64_t>(owed - 0.5 * region.grain), 1),
                <int64_t>(owed + region.grain), FIRST_REACH
            ) 
            owed = 0
    return 0


cdef int smooth(Regions* regions) except -1 nogil:
    """Swap nodes across every border while that lowers the cost. Needs a survey, and makes one."""
    cdef const Region* region
    cdef Py_ssize_t index, at
    for index in range(regions.count if regions.cost != NULL else 0):
        region = &regions.region[index]
        for at in range(region.first_border, region.first_border + region.borders):
            if regions.border[at].to > index:
                swap(regions, <int32_t>index, regions.border[at].to)
    return survey(regions)


cdef int swap(Regions* regions, int32_t a, int32_t b) except -1 nogil:
    cdef Heap* heap = regions.heap
    cdef int64_t gained = 0, weight, grain = max(regions.region[a].grain, regions.region[b].grain)
    cdef int64_t debt = 0
    cdef int32_t giver, taker, node
    cdef Py_ssize_t at, steps = 0
    cdef int side
    regions.journal.count = 0
    offer_front(regions, a, b, True)
    # A fixed price: nodes that are worth more than it go one way, and the rest the other.
    while heap[0].count and heap[1].count and heap[0].item[0].key + heap[1].item[0].key > 0:
        side = gained > 0
        giver, taker = (b, a) if side else (a, b)
        node = pop(&heap[side]).node
        if regions.label[node] != giver or not contact(regions, node, taker, &debt):
            continue
        if regions.flags[node] & MARKED:
            continue
        weight = find_branch(regions, node, FIRST_REACH)
        if weight < 0 or weight > 2 * grain:
            continue
        gained += -weight if side else weight
        for at in range(regions.branch.count):
            move(regions, regions.branch.item[at], taker)
            regions.flags[regions.branch.item[at]] |= MARKED
        offer_around(regions, node, giver, taker, &heap[side])
        spend(regions, 4)
    for at in range(0, regions.journal.count, 2):
        regions.flags[regions.journal.item[at]] &= ~MARKED
    return enlist_moved(regions, 0)
