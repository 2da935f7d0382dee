"""The potentials at which a graph of conductances carries given currents.

Conjugate gradients, preconditioned by a multigrid cycle over ever larger pairs of nodes, so the
time is linear in the size: Notay, "An aggregation-based algebraic multigrid method" (2010). Node 0
is the ground. Every edge is listed from both of its ends, but for those to the ground.
"""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from gridfast._core.arena cimport Arena, release, rewind, take
from gridfast._regions.engine.state cimport Scratch, count_work
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport (
    Edge, Neighbours, Rows, add_edge, end_row, merge_edges, open_rows, row_of
)


cdef struct Tier:
    Rows rows
    Tier* coarser
    int32_t* parent  # GROUND for a node that is joined to no other
    double* resistance  # of all a node's edges side by side; 0 if it has none
    double* potential
    double* current


cdef int solve_laplacian(
    const Rows* rows, Arena* arena, Scratch* scratch, double* current, const double* share,
    double* potential, double accuracy,
) except -1 nogil:
    """Improve `potential` until the error in the currents is `accuracy` times their size.

    `current` flows into each node, and is overwritten. Where it cannot reach the ground and does
    not add up to nothing, the rest is taken from the nodes by their positive `share`.
    """
    cdef Py_ssize_t held = arena.count, at
    cdef Tier finest
    finest.rows, finest.current = rows[0], current
    finest.potential = <double*>take(arena, rows.count, sizeof(double))
    build_tiers(&finest, arena, scratch)
    memcpy(finest.potential, share, rows.count * sizeof(double))
    find_leftovers(&finest)
    for at in range(1, rows.count):
        current[at] -= share[at] * finest.potential[at]
    current[GROUND] = finest.potential[GROUND] = 0
    descend_gradients(&finest, arena, scratch, potential, accuracy)
    rewind(arena, held)
    return 0


cdef int descend_gradients(
    Tier* tier, Arena* arena, Scratch* scratch, double* potential, double accuracy
) except -1 nogil:
    """The residual is in `tier.current`, and a cycle leaves its correction in `tier.potential`."""
    cdef Py_ssize_t count = tier.rows.count, at
    cdef double* direction = <double*>take(arena, count, sizeof(double))
    cdef double* outflow = <double*>take(arena, count, sizeof(double))
    cdef double* residual = tier.current
    cdef double enough = inner(residual, residual, count) * accuracy * accuracy
    cdef double slope = 1, before, step
    for at in range(1, count):
        residual[at] -= outflow_at(&tier.rows, at, potential)
    for _ in range(tuning.most_cycles):
        if inner(residual, residual, count) <= enough:
            break
        run_cycle(tier, scratch, True)
        before, slope = slope, inner(residual, tier.potential, count)
        if slope <= 0:
            break
        step = slope / before
        for at in range(1, count):
            direction[at] = tier.potential[at] + step * direction[at]
        for at in range(1, count):
            outflow[at] = outflow_at(&tier.rows, at, direction)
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
    const Rows* rows, Py_ssize_t at, const double* potential
) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(rows.first[at], rows.first[at + 1]):
        total += rows.edge[i].length * (potential[at] - potential[rows.edge[i].to])
    return total


cdef inline void relax_node(Tier* tier, Py_ssize_t at) noexcept nogil:
    """A Gauss-Seidel step."""
    cdef double total = tier.current[at]
    cdef Py_ssize_t i
    for i in range(tier.rows.first[at], tier.rows.first[at + 1]):
        total += tier.rows.edge[i].length * tier.potential[tier.rows.edge[i].to]
    tier.potential[at] = total * tier.resistance[at]


cdef int run_cycle(Tier* tier, Scratch* scratch, bint smooths) except -1 nogil:
    """Estimate the potentials. Only every second tier smooths, which is nearly as good."""
    cdef Tier* coarse = tier.coarser
    cdef double boost = 1 if smooths else tuning.overcorrection
    cdef Py_ssize_t count = tier.rows.count, at
    memset(tier.potential, 0, count * sizeof(double))
    for at in range(1, count):
        if smooths or tier.parent[at] == GROUND:
            relax_node(tier, at)
    count_work(scratch, count // 4)
    if coarse == NULL:
        return 0
    memset(coarse.current, 0, coarse.rows.count * sizeof(double))
    for at in range(1, count):
        coarse.current[tier.parent[at]] += tier.current[at] - (
            outflow_at(&tier.rows, at, tier.potential) if smooths else 0
        )
    run_cycle(coarse, scratch, not smooths)
    for at in range(1, count):
        tier.potential[at] += boost * coarse.potential[tier.parent[at]]
    for at in range(count - 1 if smooths else 0, 0, -1):
        relax_node(tier, at)
    return 0


cdef void find_leftovers(Tier* tier) noexcept nogil:
    """Replace the shares in `potential` by the leftover current for a unit of share."""
    cdef Tier* coarse = tier.coarser
    cdef Py_ssize_t at
    if coarse != NULL:
        for at in range(1, tier.rows.count):
            coarse.current[tier.parent[at]] += tier.current[at]
            coarse.potential[tier.parent[at]] += tier.potential[at]
        find_leftovers(coarse)
    for at in range(1, tier.rows.count):
        if tier.parent[at] != GROUND:
            tier.potential[at] = coarse.potential[tier.parent[at]]
        else:
            tier.potential[at] = 0 if tier.resistance[at] else tier.current[at] / tier.potential[at]


cdef int build_tiers(Tier* tier, Arena* arena, Scratch* scratch) except -1 nogil:
    tier.parent = <int32_t*>take(arena, tier.rows.count, sizeof(int32_t))
    tier.resistance = <double*>take(arena, tier.rows.count, sizeof(double))
    cdef Py_ssize_t count = pair_up(tier)
    count_work(scratch, tier.rows.count)
    tier.coarser = NULL
    if count == 1:
        return 0
    tier.coarser = <Tier*>take(arena, 1, sizeof(Tier))
    tier.coarser.potential = <double*>take(arena, count, sizeof(double))
    tier.coarser.current = <double*>take(arena, count, sizeof(double))
    join_pairs(tier, arena, count)
    return build_tiers(tier.coarser, arena, scratch)


cdef Py_ssize_t pair_up(Tier* tier) noexcept nogil:
    """Pair each node along a strong edge, or else add it to a pair. Returns the coarser count."""
    cdef Py_ssize_t at, i
    cdef int32_t count = 1
    cdef Neighbours around
    cdef Edge edge, strongest, unpaired
    cdef double total
    for at in range(1, tier.rows.count):
        strongest = unpaired = Edge(GROUND, 0)
        around, total = row_of(&tier.rows, at), 0
        for i in range(around.count):
            edge = around.edge[i]
            total += edge.length
            if edge.to != GROUND and edge.length > strongest.length:
                strongest = edge
            if edge.to > at and edge.length > unpaired.length and not tier.parent[edge.to]:
                unpaired = edge
        tier.resistance[at] = 1 / total if total else 0
        if tier.parent[at] or strongest.to == GROUND:
            continue
        if unpaired.length >= tuning.weak_edge * strongest.length:
            tier.parent[at] = tier.parent[unpaired.to] = count
            count += 1
        else:
            tier.parent[at] = tier.parent[strongest.to]
    return count


cdef int join_pairs(Tier* tier, Arena* arena, Py_ssize_t count) except -1 nogil:
    cdef Rows* rows = &tier.coarser.rows
    open_rows(arena, rows, count, tier.rows.edges * 5 // 8)
    cdef Py_ssize_t held = arena.count, pair, at
    cdef int32_t* first = <int32_t*>take(arena, count, sizeof(int32_t))
    cdef int32_t* following = <int32_t*>take(arena, tier.rows.count, sizeof(int32_t))
    cdef int32_t* slot = <int32_t*>take(arena, count, sizeof(int32_t))
    for at in range(tier.rows.count - 1, 0, -1):
        following[at], first[tier.parent[at]] = first[tier.parent[at]], <int32_t>at
    end_row(rows)
    for pair in range(1, count):
        at = first[pair]
        while at:
            merge_edges(rows, slot, row_of(&tier.rows, at), tier.parent, <int32_t>pair)
            at = following[at]
        end_row(rows)
    rewind(arena, held)
    return 0


def potentials(
    const int64_t[::1] first, const int32_t[::1] ends, const float[::1] conductances,
    double[::1] currents, const double[::1] shares, double accuracy, double[::1] found,
):
    """`solve_laplacian` by itself, for tests."""
    cdef Scratch scratch
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Rows rows
    cdef Py_ssize_t node, at
    memset(&scratch, 0, sizeof(Scratch))
    memset(&rows, 0, sizeof(Rows))
    try:
        open_rows(&arena, &rows, 0, 0)
        for node in range(first.shape[0] - 1):
            for at in range(first[node], first[node + 1]):
                add_edge(&rows, ends[at], conductances[at])
            end_row(&rows)
        solve_laplacian(
            &rows, &arena, &scratch, &currents[0], &shares[0], &found[0], accuracy
        )
    finally:
        release(&arena)
