"""Keeps a lattice's nodes small where regions need room: between seeds, and in crowded lanes."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from gridfast._core.arena cimport take
from gridfast._regions.engine.graph.level cimport Level, width_of
from gridfast._regions.engine.state cimport State
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.geometry cimport AXES
from gridfast._space.lattice cimport Lattice, Position, position_of


cdef int separate_seeds(State* state, Grading* grading) except -1 nogil:
    """Set up the ceiling so that no node holds two."""
    cdef const Lattice* lattice = state.levels[0].lattice
    cdef Py_ssize_t blocks = 1, index
    cdef int axis, shift
    for axis in range(AXES):
        grading.shape[axis] = (lattice.shape[axis] + BLOCK - 1) // BLOCK
        blocks *= grading.shape[axis]
    grading.ceiling = <uint8_t*>take(&state.arena, blocks, 1)
    memset(grading.ceiling, grading.widest, blocks)
    cdef Position* seeds = <Position*>take(&state.arena, state.count, sizeof(Position))
    cdef uint8_t* held = <uint8_t*>take(&state.arena, blocks, 1)
    for index in range(1, state.count):
        seeds[index] = position_of(lattice, state.seed[index])
    for shift in range(BLOCK_SHIFT, max(grading.widest, BLOCK_SHIFT) + 1):
        separate_in_cubes(grading, seeds + 1, state.count - 1, shift, held)
    return 0


cdef void separate_in_cubes(
    Grading* grading, const Position* seeds, Py_ssize_t count, int shift, uint8_t* held
) noexcept nogil:
    # A node's ceiling is read at its centre, which may be anywhere in half such a cube.
    cdef int64_t reach = (<int64_t>1 << (shift - 1)) - 1 if shift > BLOCK_SHIFT + 1 else 0
    cdef Py_ssize_t at, block
    for at in range(count):
        block = block_at(grading, seeds[at], shift)
        held[block] = min(held[block] + 1, 2)
    for at in range(count):
        if held[block_at(grading, seeds[at], shift)] > 1:
            lower_ceiling(grading, seeds[at], reach, shift - 1 if shift > BLOCK_SHIFT else 0)
    for at in range(count):
        held[block_at(grading, seeds[at], shift)] = 0


cdef void lower_ceiling(Grading* grading, Position middle, int64_t reach, int shift) noexcept nogil:
    cdef Py_ssize_t start[AXES]
    cdef Py_ssize_t stop[AXES]
    cdef Py_ssize_t layer, row, col
    cdef uint8_t* line
    cdef int axis
    for axis in range(AXES):
        start[axis] = max(middle.at[axis] - reach, 0) >> BLOCK_SHIFT
        stop[axis] = min(((middle.at[axis] + reach) >> BLOCK_SHIFT) + 1, grading.shape[axis])
    for layer in range(start[0], stop[0]):
        for row in range(start[1], stop[1]):
            line = grading.ceiling + (layer * grading.shape[1] + row) * grading.shape[2]
            for col in range(start[2], stop[2]):
                line[col] = min(line[col], <uint8_t>shift)


cdef int make_way(State* state, Grading* grading, const float* traffic) except -1 nogil:
    """Ask for smaller nodes where several regions pass through one. True if that is worth it.

    A large draft is made again only for many bad jams. The lanes see to the rest.
    """
    cdef const Level* level = state.level
    cdef bint is_cheap = level.count < tuning.cheap_level
    cdef Py_ssize_t node, jams = 0
    cdef float side
    cdef int shift
    for node in range(1, level.count):
        if traffic[node] > tuning.jam and level.cells[node] > 1:
            side, shift = width_of(level, node), 0
            while (2 << shift) * traffic[node] * tuning.nodes_per_lane <= side:
                shift += 1
            lower_ceiling(grading, position_at(level.point[node]), <int64_t>side, shift)
            jams += is_cheap or traffic[node] > tuning.bad_jam
    return jams > (0 if is_cheap else state.count // tuning.nodes_per_lane)
