"""A network of resistors, and the potentials at which it carries given currents.

Conjugate gradients, preconditioned by a multigrid cycle over ever larger pairs of terminals, so the
time is linear in the size. Terminal 0 is the ground. Every wire is listed from both of its ends,
but for those to the ground.
"""

from libc.stdint cimport int32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.tuning cimport MOST_CYCLES, OVERCORRECTION_PERCENT, WEAK_WIRE


cdef enum:
    GROUND = 0


cdef struct Wire:
    int32_t to
    float conductance


cdef struct Terminal:
    Py_ssize_t end  # of its wires, which start where those of the terminal before it end
    double resistance  # of all its wires side by side; 0 if it has none


cdef struct Network:
    Terminal* terminal
    Wire* wire
    Py_ssize_t count, wires, terminal_room, wire_room
    # While solving:
    Network* coarser
    int32_t* parent  # GROUND for a terminal that is wired to no other
    double* potential
    double* current


cdef inline int add_wire(Network* net, int32_t to, double conductance) except -1 nogil:
    if net.wires == net.wire_room:
        net.wire = <Wire*>enlarged(net.wire, &net.wire_room, net.wires + 1, sizeof(Wire))
    net.wire[net.wires] = Wire(to, <float>conductance)
    net.wires += 1
    return 0


cdef inline int end_terminal(Network* net) except -1 nogil:
    """Add a terminal with the wires that came since the last."""
    net.terminal = <Terminal*>enlarged(
        net.terminal, &net.terminal_room, net.count + 1, sizeof(Terminal)
    )
    net.terminal[net.count].end = net.wires
    net.count += 1
    return 0


cdef inline int empty_network(Network* net, Py_ssize_t terminals, Py_ssize_t wires) except -1 nogil:
    """Leave only the ground, and room for about so much more."""
    net.count = net.wires = 0
    net.terminal = <Terminal*>enlarged(
        net.terminal, &net.terminal_room, terminals + 1, sizeof(Terminal)
    )
    net.wire = <Wire*>enlarged(net.wire, &net.wire_room, wires, sizeof(Wire))
    return end_terminal(net)


cdef inline void close_network(Network* net) noexcept nogil:
    drop_coarser(net)
    free(net.terminal)
    free(net.wire)
    memset(net, 0, sizeof(Network))


cdef inline void drop_coarser(Network* net) noexcept nogil:
    if net.coarser != NULL:
        free(net.coarser.potential)
        close_network(net.coarser)
    free(net.coarser)
    free(net.parent)
    net.coarser, net.parent = NULL, NULL


cdef inline int solve(
    Network* net, Scratch* scratch, double* current, const double* share, double* potential,
    double gain,
) except -1 nogil:
    """Improve `potential` until the squared error in the currents is `gain` times below theirs.

    `current` flows into each terminal, and is overwritten. Where it cannot reach the ground and
    does not add up to nothing, the rest is taken from the terminals by their positive `share`.
    """
    cdef Py_ssize_t at
    cdef double* vectors = <double*>zeros(3 * net.count, sizeof(double))
    try:
        build_coarser(net, scratch)
        net.current, net.potential = current, vectors
        memcpy(net.potential, share, net.count * sizeof(double))
        find_leftovers(net)
        for at in range(1, net.count):
            current[at] -= share[at] * net.potential[at]
        current[GROUND] = net.potential[GROUND] = 0
        descend_gradients(net, scratch, potential, vectors + net.count, gain)
    finally:
        drop_coarser(net)
        free(vectors)
    return 0


cdef inline int descend_gradients(
    Network* net, Scratch* scratch, double* potential, double* direction, double gain
) except -1 nogil:
    """The residual is in `net.current`, and a cycle leaves its correction in `net.potential`."""
    cdef Py_ssize_t count = net.count, at
    cdef double* outflow = direction + count
    cdef double* residual = net.current
    cdef double enough = inner(residual, residual, count) / gain, slope = 1, before, step
    for at in range(1, count):
        residual[at] -= outflow_at(net, at, potential)
    for _ in range(MOST_CYCLES):
        if inner(residual, residual, count) <= enough:
            break
        run_cycle(net, scratch, True)
        before, slope = slope, inner(residual, net.potential, count)
        if slope <= 0:
            break
        step = slope / before
        for at in range(1, count):
            direction[at] = net.potential[at] + step * direction[at]
        for at in range(1, count):
            outflow[at] = outflow_at(net, at, direction)
        step = inner(direction, outflow, count)
        if step <= 0:
            break
        step = slope / step
        for at in range(1, count):
            potential[at] += step * direction[at]
            residual[at] -= step * outflow[at]
        count_work(scratch, count // 4)
    return 0


cdef inline double inner(const double* a, const double* b, Py_ssize_t count) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t at
    for at in range(1, count):
        total += a[at] * b[at]
    return total


cdef inline double outflow_at(
    const Network* net, Py_ssize_t at, const double* potential
) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(net.terminal[at - 1].end, net.terminal[at].end):
        total += net.wire[i].conductance * (potential[at] - potential[net.wire[i].to])
    return total


cdef inline void level_with_neighbours(Network* net, Py_ssize_t at) noexcept nogil:
    """A Gauss-Seidel step."""
    cdef double total = net.current[at]
    cdef Py_ssize_t i
    for i in range(net.terminal[at - 1].end, net.terminal[at].end):
        total += net.wire[i].conductance * net.potential[net.wire[i].to]
    net.potential[at] = total * net.terminal[at].resistance


cdef inline int run_cycle(Network* net, Scratch* scratch, bint smooths) except -1 nogil:
    """Estimate the potentials. Only every second level smooths, which is nearly as good."""
    cdef Network* coarse = net.coarser
    cdef double boost = 1 if smooths else OVERCORRECTION_PERCENT / 100.0
    cdef Py_ssize_t at
    memset(net.potential, 0, net.count * sizeof(double))
    for at in range(1, net.count):
        if smooths or net.parent[at] == GROUND:
            level_with_neighbours(net, at)
    count_work(scratch, net.count // 4)
    if coarse == NULL:
        return 0
    memset(coarse.current, 0, coarse.count * sizeof(double))
    for at in range(1, net.count):
        coarse.current[net.parent[at]] += net.current[at] - (
            outflow_at(net, at, net.potential) if smooths else 0
        )
    run_cycle(coarse, scratch, not smooths)
    for at in range(1, net.count):
        net.potential[at] += boost * coarse.potential[net.parent[at]]
    for at in range(net.count - 1 if smooths else 0, 0, -1):
        level_with_neighbours(net, at)
    return 0


cdef inline void find_leftovers(Network* net) noexcept nogil:
    """Replace the shares in `potential` by the leftover current for a unit of share."""
    cdef Network* coarse = net.coarser
    cdef Py_ssize_t at
    if coarse != NULL:
        for at in range(1, net.count):
            coarse.current[net.parent[at]] += net.current[at]
            coarse.potential[net.parent[at]] += net.potential[at]
        find_leftovers(coarse)
    for at in range(1, net.count):
        if net.parent[at] != GROUND:
            net.potential[at] = coarse.potential[net.parent[at]]
        elif net.terminal[at].resistance:
            net.potential[at] = 0
        else:
            net.potential[at] = net.current[at] / net.potential[at]


cdef inline int build_coarser(Network* net, Scratch* scratch) except -1 nogil:
    net.parent = <int32_t*>zeros(net.count, sizeof(int32_t))
    cdef Py_ssize_t groups = pair_up(net)
    count_work(scratch, net.count // 2)
    if not groups:
        return 0
    net.coarser = <Network*>zeros(1, sizeof(Network))
    net.coarser.potential = <double*>zeros(2 * (groups + 1), sizeof(double))
    net.coarser.current = net.coarser.potential + groups + 1
    wire_groups(net, scratch, groups)
    return build_coarser(net.coarser, scratch)


cdef inline Py_ssize_t pair_up(Network* net) noexcept nogil:
    """Pair each terminal along a strong wire, or else add it to a pair. Sets resistances too."""
    cdef Py_ssize_t at, i
    cdef int32_t groups = 0
    cdef double total
    cdef Wire wire, strongest, unpaired
    for at in range(1, net.count):
        strongest = unpaired = Wire(GROUND, 0)
        total = 0
        for i in range(net.terminal[at - 1].end, net.terminal[at].end):
            wire = net.wire[i]
            total += wire.conductance
            if wire.to != GROUND and wire.conductance > strongest.conductance:
                strongest = wire
            if wire.to > at and wire.conductance > unpaired.conductance and not net.parent[wire.to]:
                unpaired = wire
        net.terminal[at].resistance = 1 / total if total else 0
        if net.parent[at] or strongest.to == GROUND:
            continue
        if WEAK_WIRE * unpaired.conductance >= strongest.conductance:
            groups += 1
            net.parent[at] = net.parent[unpaired.to] = groups
        else:
            net.parent[at] = net.parent[strongest.to]
    return groups


cdef inline int wire_groups(Network* net, Scratch* scratch, Py_ssize_t groups) except -1 nogil:
    cdef Network* coarse = net.coarser
    cdef int32_t* first = <int32_t*>zeros(2 * (groups + 1) + net.count, sizeof(int32_t))
    cdef int32_t* slot = first + groups + 1  # a hint for each group, which is checked
    cdef int32_t* following = slot + groups + 1
    cdef Py_ssize_t group, at, i, start
    cdef int32_t to
    try:
        for at in range(net.count - 1, 0, -1):
            following[at], first[net.parent[at]] = first[net.parent[at]], <int32_t>at
        empty_network(coarse, groups, net.wires * 5 // 8)
        for group in range(1, groups + 1):
            at, start = first[group], coarse.wires
            while at:
                for i in range(net.terminal[at - 1].end, net.terminal[at].end):
                    to = net.parent[net.wire[i].to]
                    if start + slot[to] < coarse.wires and coarse.wire[start + slot[to]].to == to:
                        coarse.wire[start + slot[to]].conductance += net.wire[i].conductance
                    elif to != group:
                        slot[to] = <int32_t>(coarse.wires - start)
                        add_wire(coarse, to, net.wire[i].conductance)
                at = following[at]
            end_terminal(coarse)
            count_work(scratch, 1)
    finally:
        free(first)
    return 0
