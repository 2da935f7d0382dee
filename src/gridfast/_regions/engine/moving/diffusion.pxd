"""Large changes of size that keep regions in shape.

Chains would push all the weight through a few borders. Here every border carries a share, as
currents do in a network of resistors, which is how the cells of a weighted Voronoi diagram respond.
"""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport Heap, pop, push, zeros
from gridfast._regions.engine.moving.borders cimport find_candidates, update_borders
from gridfast._regions.engine.moving.transfer cimport exchange, transfer
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport FREE, Border, Partition, Region
from gridfast._regions.engine.tuning cimport (
    GRADIENT_GAIN, GRADIENT_STEPS, LEAK_DIVISOR, TRANSFER_REACH
)


cdef inline int diffuse(Partition* state, Scratch* scratch) except -1 nogil:
    """Move weight down the pressure gradient once, from fresh borders, and update them."""
    cdef double* pressure = <double*>zeros(4 * state.count, sizeof(double))
    cdef Heap order = Heap(NULL, 0, 0, 0)
    cdef double highest = 1e-30
    cdef Py_ssize_t index
    try:
        solve_pressures(state, scratch, pressure)
        for index in range(state.count):
            highest = max(highest, pressure[index], -pressure[index])
        # Highest first, so that a region has received everything before it gives.
        for index in range(state.count):
            push(&order, <int64_t>(pressure[index] / highest * 1e15), <int32_t>index)
        while order.count:
            drain(state, scratch, pop(&order).node, pressure)
    finally:
        free(pressure)
        free(order.item)
    return update_borders(state, scratch)


cdef inline int solve_pressures(
    Partition* state, Scratch* scratch, double* pressure
) except -1 nogil:
    """Conjugate gradients for the pressures whose flows cancel every surplus. FREE is at zero."""
    cdef Py_ssize_t count = state.count, index
    cdef double* residual = pressure + count
    cdef double* direction = residual + count
    cdef double* outflow = direction + count
    cdef double norm, enough, step, previous
    for index in range(1, count):
        residual[index] = state.region[index].load - state.region[index].target
        direction[index] = residual[index]
    norm = dot(residual, residual, count)
    enough = norm * (1.0 / GRADIENT_GAIN)
    for _ in range(GRADIENT_STEPS):
        if norm <= enough:
            break
        for index in range(1, count):
            outflow[index] = net_flow(state, index, direction)
        step = norm / dot(direction, outflow, count)
        for index in range(1, count):
            pressure[index] += step * direction[index]
            residual[index] -= step * outflow[index]
        previous, norm = norm, dot(residual, residual, count)
        for index in range(1, count):
            direction[index] = residual[index] + norm / previous * direction[index]
        count_work(scratch, count // 2)
    return 0


cdef inline double dot(const double* a, const double* b, Py_ssize_t count) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(count):
        total += a[index] * b[index]
    return total


cdef inline double net_flow(
    const Partition* state, Py_ssize_t index, const double* pressure
) noexcept nogil:
    cdef const Region* region = &state.region[index]
    cdef double total = 1.0 / LEAK_DIVISOR * pressure[index]
    cdef Py_ssize_t at
    for at in range(region.borders):
        total += region.border[at].length * (pressure[index] - pressure[region.border[at].to])
    return total


cdef inline bint is_downhill(const double* pressure, int32_t index, int32_t other) noexcept nogil:
    """True for just one of the two ways across a border."""
    return pressure[index] > pressure[other] or pressure[index] == pressure[other] and index < other


cdef inline int drain(
    Partition* state, Scratch* scratch, int32_t index, const double* pressure
) except -1 nogil:
    """Send a region's surplus to its neighbours at lower pressure, in proportion to the flows."""
    cdef const Region* region = &state.region[index]
    cdef const Border* border = region.border
    cdef double total = 0, owed = 0, scale = 1
    cdef int64_t surplus, given
    cdef Py_ssize_t at
    for at in range(region.borders):
        total += border[at].length * max(pressure[index] - pressure[border[at].to], 0.0)
    # Half at most, since the flows hold only while the borders are roughly where they were.
    surplus = max(min(region.load - region.target, region.load // 2), 0)
    if index != FREE and surplus < total:
        scale = surplus / total
    for at in range(region.borders):
        if not is_downhill(pressure, index, border[at].to):
            continue
        owed += scale * border[at].length * (pressure[index] - pressure[border[at].to])
        scratch.journal.count = 0
        find_candidates(state, scratch, index, &border[at])
        given = give(state, scratch, index, border[at].to, <int64_t>(owed + 0.5))
        # What is too little for a node here is carried over. What was blocked is not.
        owed = owed - given if -region.heaviest < owed - given < region.heaviest else 0
    return 0


cdef inline int64_t give(
    Partition* state, Scratch* scratch, int32_t a, int32_t b, int64_t owed
) except? -1 nogil:
    """Move about `owed` weight from `a` to `b` across `candidates`, and return what did move."""
    cdef int64_t heaviest = max(state.region[a].heaviest, state.region[b].heaviest)
    if state.saving != NULL:
        return exchange(state, scratch, a, b, owed, heaviest)
    if owed <= heaviest // 2:
        return 0
    return transfer(state, scratch, a, b, owed - heaviest // 2, owed + heaviest, TRANSFER_REACH)
