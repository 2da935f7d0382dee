"""Tells round regions from brickwork, and follows their centres so that they can stay round."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport List
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.space.runs cimport end_of_run
from gridfast._regions.engine.space.topology cimport AXES, Point, Topology, point_of, side_of
from gridfast._regions.engine.state cimport Border, Contact, Partition, Region
from gridfast._regions.engine.tuning cimport FEWEST_STAIRS_PERCENT, MOST_STAIRS_PERCENT


cdef struct Disc:
    Point origin  # one of its region's cells, from which offsets are taken the short way round
    double moment[AXES]  # the sum of its cells' offsets
    double centre[AXES]  # their mean
    double inverse_area  # of a cut through the middle


cdef inline double share_of_stairs(const Partition* state) noexcept nogil:
    """Slanting borders are stairs, whose cells touch the other side through more than one face."""
    cdef int64_t faces = 0, cells = 0
    cdef Py_ssize_t index
    for index in range(1, state.count):
        cells += state.region[index].contacts
        faces += faces_of(&state.region[index])
    return (faces - cells) / (1.0 + faces)


cdef inline int64_t faces_of(const Region* region) noexcept nogil:
    cdef int64_t faces = 0
    cdef Py_ssize_t at
    for at in range(region.borders):
        faces += region.border[at].length
    return faces


cdef inline int looks_round(const Partition* state, Scratch* scratch, Disc* discs) except -1 nogil:
    """Brickwork gathers stairs as it is rebalanced, but its borders stay askew to the centres.

    Fills in the zeroed `discs`, if the answer is yes.
    """
    cdef double stairs = share_of_stairs(state), askew = 0, length = 0
    cdef const Border* border
    cdef Py_ssize_t index, at
    if 100 * stairs < FEWEST_STAIRS_PERCENT:
        return False
    find_discs(state, scratch, discs)
    for index in range(1, state.count):
        for at in range(state.region[index].borders):
            border = &state.region[index].border[at]
            if border.to > index:
                askew += border.length * skew_of(state, discs, <int32_t>index, border)
                length += border.length
        count_work(scratch, state.region[index].contacts // 2)
    # A border in a volume can slant two ways.
    askew *= AXES - 1 - state.graph.grid.first_axis
    return 100 * stairs > MOST_STAIRS_PERCENT or stairs * length > askew


cdef inline double skew_of(
    const Partition* state, const Disc* discs, int32_t index, const Border* border
) noexcept nogil:
    """How far a border spreads along the line between the two centres, over its whole spread."""
    cdef const Topology* grid = state.graph.grid
    cdef const Contact* contact = state.region[index].contact + border.last_contact
    cdef const Disc* own = discs + index
    cdef const Disc* other = discs + border.to
    cdef double towards[AXES]
    cdef double total[AXES]
    cdef double cells = 0, whole = 0, along = 0, distance = 1e-9, offset, ahead
    cdef Point point
    cdef int axis
    for axis in range(AXES):
        offset = other.origin.at[axis] + other.centre[axis] - own.centre[axis]
        towards[axis], total[axis] = offset_from(grid, own, offset, axis), 0
        distance += towards[axis] * towards[axis]
    while True:
        point, ahead = point_of(grid, contact.node), 0
        for axis in range(AXES):
            offset = offset_from(grid, own, point.at[axis], axis)
            total[axis] += offset
            whole += offset * offset
            ahead += offset * towards[axis]
        along += ahead * ahead
        cells += 1
        if not contact.back:
            break
        contact -= contact.back
    ahead = 0
    for axis in range(AXES):
        whole -= total[axis] * total[axis] / cells
        ahead += total[axis] * towards[axis]
    # Stairs alone spread by an eighth of a cell squared.
    along = (along - ahead * ahead / cells) / distance - cells / 8
    return sqrt(max(along, 0) / max(whole, 1))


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
