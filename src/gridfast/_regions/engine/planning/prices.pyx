"""Plans the flow across each border where distance is what counts.

The least distance for given loads is that of a power diagram: Aurenhammer, Hoffmann and Aronov,
"Minkowski-type theorems and least-squares clustering" (1998). Each region has a price, and a node
on a border costs the same on both sides. What no prices can explain is a gain to be had by passing
weight round a ring of regions. The plan takes a layer of that, and adds the flow that brings the
loads to their targets. Both come from the Laplacian of the quotient graph, so a surplus reaches a
shortage far away in one round.
"""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.arena cimport rewind, take
from gridfast._regions.engine.bounds cimport quota_of, trickle_of
from gridfast._regions.engine.cost.distance cimport Lead, guide_in, lead_of
from gridfast._regions.engine.graph.borders cimport pair_borders
from gridfast._regions.engine.graph.level cimport MAIN, mass_of, width_of
from gridfast._regions.engine.planning.laplacian cimport solve_laplacian
from gridfast._regions.engine.state cimport FREE, Border, Quota, Region, State, count_work
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.edges cimport Edge, Rows, add_edge, end_row, open_rows


cdef struct Pricing:
    State* state
    Rows rows  # an edge for each border: the weight that a unit of price would move across it
    float* lead  # for each edge, the mean along its border
    double* surplus
    double* share
    double* change  # of each price


cdef int plan_by_prices(State* state) except -1 nogil:
    """From fresh borders."""
    cdef Py_ssize_t held = state.arena.count, index, at
    cdef Pricing* pricing = open_pricing(state)
    cdef Region* region
    cdef Border* border
    cdef double lead
    if state.seed != NULL and not state.region[FREE].borders:
        choose_targets(pricing)
    for index in range(1, state.count):
        region = &state.region[index]
        for at in range(pricing.rows.first[index], pricing.rows.first[index + 1]):
            border = &region.border[at - pricing.rows.first[index]]
            lead = pricing.lead[at] + region.price - state.region[border.to].price
            border.flow = pricing.rows.edge[at].length * lead
    add_currents(pricing, False)
    for index in range(1, state.count):
        region = &state.region[index]
        region.price += pricing.change[index]
        for at in range(region.borders):
            border = &region.border[at]
            border.flow = min(max(border.flow, -border.layer), border.layer)
    add_currents(pricing, True)
    rewind(&state.arena, held)
    return 0


cdef Pricing* open_pricing(State* state) except NULL nogil:
    cdef Pricing* pricing = <Pricing*>take(&state.arena, 1, sizeof(Pricing))
    cdef Py_ssize_t index, at, borders = 0
    for index in range(1, state.count):
        borders += state.region[index].borders
    pricing.state, pricing.lead = state, <float*>take(&state.arena, borders, sizeof(float))
    pricing.surplus = <double*>take(&state.arena, state.count, sizeof(double))
    pricing.share = <double*>take(&state.arena, state.count, sizeof(double))
    pricing.change = <double*>take(&state.arena, state.count, sizeof(double))
    open_rows(&state.arena, &pricing.rows, state.count, borders)
    end_row(&pricing.rows)
    for index in range(1, state.count):
        for at in range(state.region[index].borders):
            measure_border(pricing, &state.region[index], &state.region[index].border[at])
        end_row(&pricing.rows)
    agree_both_ways(pricing)
    return pricing


cdef int measure_border(Pricing* pricing, const Region* region, Border* border) except -1 nogil:
    """From a sample of its nodes."""
    cdef const State* state = pricing.state
    cdef Py_ssize_t step = 1, at = 0, samples = 0
    cdef double conductance = 0, total_lead = 0, layer = 0, trickle = trickle_of(region), mass, part
    cdef int32_t node
    cdef Lead lead
    if border.length >= tuning.short_border:
        step = tuning.sampling * (1 if state.top else 2)
    while at < border.contacts:
        node, at, samples = region.contact[border.first + at], at + step, samples + 1
        mass = mass_of(state.level, node, trickle)
        lead = lead_of(state, node, guide_in(state, node, border.to))
        part = mass / (width_of(state.level, node) * lead.slope)
        conductance, layer = conductance + part, layer + mass
        total_lead += part * lead.amount
    border.layer = <float>(layer * border.contacts / samples)
    pricing.lead[pricing.rows.edges] = <float>(total_lead / conductance)
    add_edge(&pricing.rows, border.to, <float>(conductance * border.contacts / samples))
    return count_work(state.scratch, samples)


cdef void agree_both_ways(Pricing* pricing) noexcept nogil:
    cdef State* state = pricing.state
    cdef Edge* edge = pricing.rows.edge
    cdef Py_ssize_t index, at, here, there
    cdef Border* border
    cdef Border* twin
    pair_borders(state)
    for index in range(1, state.count):
        for at in range(state.region[index].borders):
            border = &state.region[index].border[at]
            if border.to < index:
                continue
            twin = &state.region[border.to].border[border.twin]
            here = pricing.rows.first[index] + at
            there = pricing.rows.first[border.to] + border.twin
            edge[here].length = edge[there].length = min(edge[here].length, edge[there].length)
            border.layer = twin.layer = min(border.layer, twin.layer)
            pricing.lead[here] = (pricing.lead[here] - pricing.lead[there]) / 2
            pricing.lead[there] = -pricing.lead[here]


cdef int choose_targets(Pricing* pricing) except -1 nogil:
    """Spend the slack on shorter walks, by projected Gauss-Seidel steps.

    A region pays a premium only if it would otherwise end outside its slack.
    """
    cdef State* state = pricing.state
    cdef Py_ssize_t index
    for _ in range(tuning.premium_sweeps):
        for index in range(1, state.count):
            choose_target(pricing, index)
        count_work(state.scratch, state.count)
    return 0


cdef void choose_target(Pricing* pricing, Py_ssize_t index) noexcept nogil:
    """No border is trusted to move by more than a layer."""
    cdef const State* state = pricing.state
    cdef Region* region = &state.region[index]
    cdef Quota quota = quota_of(state, MAIN, index, 1)
    cdef const Edge* edge = pricing.rows.edge + pricing.rows.first[index]
    cdef const float* lead = pricing.lead + pricing.rows.first[index]
    cdef double slack = max(quota.slack - region.grain, 0)
    cdef double load = region.load.amount, conductance = 0, flow
    cdef Py_ssize_t at
    for at in range(region.borders):
        flow = edge[at].length * (lead[at] + region.premium - state.region[edge[at].to].premium)
        load -= min(max(flow, -region.border[at].layer), region.border[at].layer)
        conductance += edge[at].length
    load += conductance * region.premium
    region.load.target = <int64_t>(min(max(load, quota.target - slack), quota.target + slack) + 0.5)
    region.premium = (load - region.load.target) / conductance if conductance else 0


cdef int add_currents(Pricing* pricing, bint to_targets) except -1 nogil:
    """Add those by which the flows change no load, or else bring each to its target."""
    cdef State* state = pricing.state
    cdef const Edge* edge
    cdef Region* region
    cdef Py_ssize_t index, at
    for index in range(1, state.count):
        region = &state.region[index]
        pricing.share[index], pricing.change[index] = region.load.target + 1.0, 0
        pricing.surplus[index] = region.load.amount - region.load.target if to_targets else 0
        for at in range(region.borders):
            pricing.surplus[index] -= region.border[at].flow
    solve_laplacian(
        &pricing.rows, &state.arena, state.scratch, pricing.surplus, pricing.share, pricing.change,
        tuning.price_accuracy,
    )
    for index in range(1, state.count):
        region, edge = &state.region[index], pricing.rows.edge + pricing.rows.first[index]
        for at in range(region.borders):
            region.border[at].flow += edge[at].length * (
                pricing.change[index] - pricing.change[edge[at].to]
            )
    return 0
