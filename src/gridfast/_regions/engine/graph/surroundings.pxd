"""What lies two steps round a node. A lattice knows that without a search."""

from libc.stdint cimport int32_t, uint8_t

from gridfast._core.common cimport lowest_bit
from gridfast._regions.engine.graph.level cimport HUB_DEGREE, Level, Ties, neighbours
from gridfast._regions.engine.state cimport FREE
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.lattice cimport EAST, FACES, JUNCTION, NORTH, SOUTH, WEST, Lattice


cdef inline bint is_plain_cell(const Level* level, int32_t node) noexcept nogil:
    return level.lattice != NULL and not level.lattice.links[node] & JUNCTION


cdef inline bint is_simple(const Level* level, int32_t cell) noexcept nogil:
    """Whether a plain cell's neighbours in its region are joined by the cells at its corners."""
    cdef uint8_t links = level.lattice.links[cell]
    cdef const int32_t* at = level.label + cell
    if not level.lattice.first_axis:
        return is_simple_in_volume(level.lattice, at, links)
    cdef Py_ssize_t cols = level.lattice.shape[2]
    cdef bint north = links >> NORTH & 1 and at[-cols] == at[0]
    cdef bint south = links >> SOUTH & 1 and at[cols] == at[0]
    cdef bint west = links >> WEST & 1 and level.label[cell - 1] == at[0]
    cdef bint east = links >> EAST & 1 and at[1] == at[0]
    cdef int corners = (
        <int>(north and west and at[-cols - 1] == at[0])
        + <int>(north and east and at[-cols + 1] == at[0])
        + <int>(south and west and at[cols - 1] == at[0])
        + <int>(south and east and at[cols + 1] == at[0])
    )
    return <int>north + <int>south + <int>west + <int>east - corners <= 1


cdef inline bint is_simple_in_volume(
    const Lattice* lattice, const int32_t* at, uint8_t links
) noexcept nogil:
    cdef int unreached = 0, waiting, face, other, untried
    for face in range(FACES):
        if links >> face & 1:
            unreached |= (at[lattice.step[face]] == at[0]) << face
    waiting = unreached & -unreached
    unreached ^= waiting
    while waiting and unreached:
        face = lowest_bit(waiting)
        waiting &= waiting - 1
        untried = unreached & ~(1 << (FACES - 1 - face))
        while untried:
            other = lowest_bit(untried)
            untried &= untried - 1
            if at[<Py_ssize_t>lattice.step[face] + lattice.step[other]] == at[0]:
                waiting |= 1 << other
                unreached ^= 1 << other
    return not unreached


cdef inline float saved_with_corners(
    const Level* level, int32_t cell, int32_t taker, Ties ties
) noexcept nogil:
    """The boundary that moving a plain cell saves, measured so that it favours no axis."""
    cdef Neighbours around = neighbours(level, cell)
    cdef int32_t own = level.label[cell], other
    cdef int net = 0, corners = 0, i, j
    for i in range(around.count):
        for j in range(i):
            if around.edge[i].to + <Py_ssize_t>around.edge[j].to:
                other = level.label[neighbour(around, i) + around.edge[j].to]
                net += <int>(other == taker) - <int>(other == own)
                corners += other != FREE or taker == FREE or own == FREE
    return 2 * ties.total * (ties.taker - ties.own + net) / (ties.total + corners)


cdef inline float saved_within_two_steps(
    const Level* level, int32_t node, int32_t taker, Ties ties
) noexcept nogil:
    """The same for any node."""
    cdef Neighbours around = neighbours(level, node), beyond
    cdef int32_t own = level.label[node], other
    cdef float net = 2 * (ties.taker - ties.own), total = 2 * ties.total, length
    cdef Py_ssize_t i, j
    for i in range(around.count):
        beyond = neighbours(level, neighbour(around, i))
        for j in range(beyond.count if beyond.count <= HUB_DEGREE else 0):
            if neighbour(beyond, j) != node:
                other = level.label[neighbour(beyond, j)]
                length = min(around.edge[i].length, beyond.edge[j].length)
                net += length * (<int>(other == taker) - <int>(other == own))
                total += length
    return 2 * ties.total * net / total
