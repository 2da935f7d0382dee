"""Starts from regions that exist: goes up to the level on which they can best change."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from gridfast._regions.engine.bounds cimport total_excess
from gridfast._regions.engine.coarsening.contraction cimport coarsen, coarsen_graded
from gridfast._regions.engine.coarsening.grading cimport Grading, grading_up_to
from gridfast._regions.engine.cost.sites cimport move_centres, shake_centres, take_bearings
from gridfast._regions.engine.graph.borders cimport boundary_length
from gridfast._regions.engine.graph.hierarchy cimport descend, list_boundaries
from gridfast._regions.engine.planning.routes cimport Routing, least_flow, plan_by_routes
from gridfast._regions.engine.state cimport State
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.geometry cimport side_of


cdef int climb_to_round(State* state, int widest) except -1 nogil:
    cdef Grading grading = grading_up_to(widest)
    coarsen_graded(state, &grading)
    list_boundaries(state)
    move_centres(state)
    shake_centres(state)
    return 0


cdef int climb_to_march(State* state) except -1 nogil:
    """Take the seeds' bearings on a level where that is cheap, and bring them down."""
    coarsen(state, max(tuning.cheap_level, 2 * tuning.nodes_per_region * state.count))
    list_boundaries(state)
    take_bearings(state)
    while state.top:
        descend(state)
    return 0


cdef double climb_to_suit_flow(State* state, int32_t* turns, double most_flow) except -1 nogil:
    """Plan on the finest level, and return the flow. If that is over `most_flow`, do no more.

    A small change is made there, by that plan. A large one starts on a level whose nodes are about
    as wide as the borders must move, where refinement can undo a bad shape.
    """
    if max(least_flow(state, 1), least_flow(state, -1)) > most_flow:
        return INFINITY
    price_migration(state, total_excess(state))
    cdef Routing routing = plan_by_routes(state, turns)
    if routing.flow > most_flow:
        return routing.flow
    price_migration(state, routing.flow)
    cdef double nodes = nodes_for_depth(state, routing.depth)
    if 4 * nodes <= state.level.count:
        coarsen(state, nodes)
        list_boundaries(state)
    return routing.flow


cdef void price_migration(State* state, double flow) noexcept nogil:
    """A good shape is worth more, the more must move anyway and the more worn the borders are."""
    cdef double wear = 0 if state.cost.distance else stairs_of(state) / tuning.new_stairs
    cdef double worth = tuning.shape_worth * min(max(wear * max(wear, 0), 1), tuning.worn_worth)
    state.cost.migration = (1 + boundary_length(state)) / (worth * (1 + flow))
    state.cost.reluctance = <float>min(
        tuning.reluctance * state.total / (1 + flow), tuning.most_reluctance
    )


cdef double stairs_of(const State* state) noexcept nogil:
    """The share of the boundary that is in stairs. Each shift leaves a few more."""
    cdef double contacts = 0
    cdef Py_ssize_t index, at
    for index in range(1, state.count):
        for at in range(state.region[index].borders):
            contacts += state.region[index].border[at].contacts
    return 1 - (1 + contacts / 2) / (1 + boundary_length(state))


cdef double nodes_for_depth(const State* state, double depth) noexcept nogil:
    """A border can move far before it leaves a strand on open ground, or where distance counts."""
    cdef int axes = state.level.geometry.axes
    cdef double width = side_of(state.cells / (state.count - 1.0), axes)
    cdef double side = depth / tuning.nodes_per_depth
    cdef bint is_open = state.level.lattice != NULL and (
        state.level.lattice.coast < tuning.coastal * boundary_length(state)
    )
    cdef double shallow = width * (tuning.shallow if is_open else tuning.shallow_on_coast)
    if state.cost.distance or depth < shallow:
        return state.level.count
    cdef double cells = side * side * (side if axes == 3 else 1)
    return max(state.level.count / (1 + cells), 2.0 * tuning.nodes_per_region * state.count)
