from libc.stdint cimport int32_t, uint8_t

from gridfast._core.containers cimport List
from gridfast._regions.engine.initial.bisection cimport Bisector
from gridfast._regions.engine.initial.planes cimport Cutter
from gridfast._regions.engine.state cimport State
from gridfast._space.runs cimport Runs


cdef struct Groups:
    State* state
    bint is_uneven  # whether the weights may differ enough for sweeps to beat planes
    List due  # the labels of the groups to split now
    int32_t most_parts  # that a group may be left with
    # For each slice:
    Bisector* bisector
    Cutter* cutter
    # By label:
    Runs* runs
    int32_t* member  # one of its nodes; in pieces, `place` links that to the rest, and ends in -1
    uint8_t* waits  # for the planes


cdef Groups* open_groups(State* state, bint is_uneven) except NULL nogil
cdef int split_ready_groups(Groups* groups) except -1 nogil
cdef int split_remaining_groups(Groups* groups) except -1 nogil


cdef inline bint has_planes(const State* state) noexcept nogil:
    """They cut lattices, and go by one weight."""
    return state.levels[0].lattice != NULL and state.loads == 1
