"""Tells round regions from brickwork, and follows their centres so that they can stay round."""

from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport List
from gridfast._regions.engine.runs cimport end_of_run
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport Partition
from gridfast._regions.engine.topology cimport AXES, Point, Topology, point_of, side_of
from gridfast._regions.engine.tuning cimport STAIRS_PERCENT


cdef struct Disc:
    Point origin  # one of its region's cells, from which offsets are taken the short way round
    double moment[AXES]  # the sum of its cells' offsets
    double centre[AXES]  # their mean
    double inverse_area  # of a cut through the middle


cdef inline bint looks_round(const Partition* state) noexcept nogil:
    """Slanting borders are stairs, whose cells touch the other side through more than one face."""
    cdef int64_t faces = 0, cells = 0
    cdef Py_ssize_t index, at
    for index in range(1, state.count):
        cells += state.region[index].contacts
        for at in range(state.region[index].borders):
            faces += state.region[index].border[at].length
    return 100 * (faces - cells) > STAIRS_PERCENT * faces


cdef inline double offset_from(
    const Topology* grid, const Disc* disc, double at, int axis
) noexcept nogil:
    cdef double offset = at - disc.origin.at[axis], side = grid.shape[axis]
    if grid.wrap[axis]:
        offset += side * (<int>(2 * offset < -side) - <int>(2 * offset > side))
    return offset


cdef inline void add_to_disc(
    const Topology* grid, Disc* disc, int32_t first, Py_ssize_t length, int sign
) noexcept nogil:
    cdef Point point = point_of(grid, first)
    cdef double middle
    cdef int axis
    for axis in range(AXES):
        middle = point.at[axis] + (length - 1) / 2.0 * (axis == AXES - 1)
        disc.moment[axis] += sign * length * offset_from(grid, disc, middle, axis)


cdef inline void centre_disc(const Partition* state, Disc* discs, int32_t index) noexcept nogil:
    cdef double cells = state.region[index].cells
    cdef int axis
    for axis in range(AXES):
        discs[index].centre[axis] = discs[index].moment[axis] / cells
    if not state.graph.grid.first_axis:
        cells /= side_of(cells, AXES)
    discs[index].inverse_area = 1 / cells


cdef inline int find_discs(const Partition* state, Scratch* scratch, Disc* discs) except -1 nogil:
    """On the grid, into zeroed structs."""
    cdef const Topology* grid = state.graph.grid
    cdef Py_ssize_t cols = grid.shape[2], line, start, stop
    cdef Disc* disc
    for line in range(grid.cells // cols):
        stop = line * cols
        while stop < (line + 1) * cols:
            start, stop = stop, end_of_run(state.label, stop, (line + 1) * cols)
            disc = &discs[state.label[start]]
            if not disc.inverse_area:
                disc.origin, disc.inverse_area = point_of(grid, <int32_t>start), 1
            add_to_disc(grid, disc, <int32_t>start, stop - start, 1)
            count_work(scratch, 2 + (stop - start) // 32)
    for start in range(1, state.count):
        centre_disc(state, discs, <int32_t>start)
    return 0


cdef inline void follow_moves(
    const Partition* state, const List* journal, Disc* discs, int32_t giver, int32_t taker
) noexcept nogil:
    """After cells have crossed between two regions, either way."""
    cdef Py_ssize_t at
    cdef int sign
    for at in range(0, journal.count, 2):
        sign = 1 if journal.item[at + 1] == giver else -1
        add_to_disc(state.graph.grid, &discs[giver], journal.item[at], 1, -sign)
        add_to_disc(state.graph.grid, &discs[taker], journal.item[at], 1, sign)
    centre_disc(state, discs, giver)
    centre_disc(state, discs, taker)


cdef inline double remoteness(const Topology* grid, const Disc* disc, Point point) noexcept nogil:
    """The squared distance from a region's centre, for its size: about 1/3 on the rim of a disc."""
    cdef double total = 0, offset
    cdef int axis
    for axis in range(grid.first_axis, AXES):
        offset = offset_from(grid, disc, point.at[axis] - disc.centre[axis], axis)
        total += offset * offset
    return min(total * disc.inverse_area, 1e9)  # a bridge may lead anywhere


cdef inline double remoteness_saved(
    const Topology* grid, const Disc* discs, int32_t cell, int32_t giver, int32_t taker
) noexcept nogil:
    cdef Point point = point_of(grid, cell)
    return remoteness(grid, discs + giver, point) - remoteness(grid, discs + taker, point)
