"""How the cells of a grid touch: through faces, across the seams of periodic axes, and by bridges.

Every lattice has three axes; a flat one has a single layer. A byte for each cell says which of its
faces lead to an inside cell. Only a junction, which is a cell on a seam or at the end of a bridge,
has its edges listed.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._core.common cimport count_bits
from gridfast._space.edges cimport Edge, Neighbours, Rows, edge_list, row_of
from gridfast._space.geometry cimport AXES, Point


# Faces, in the order of the cells behind them. Bit f of a cell's links is for face f.
cdef enum:
    UP, NORTH, WEST, EAST, SOUTH, DOWN, FACES


cdef enum:
    ALL_FACES = (1 << FACES) - 1
    INSIDE = 64
    JUNCTION = 128


cdef struct Position:
    int32_t at[AXES]


cdef struct Lattice:
    Py_ssize_t cells
    Py_ssize_t shape[AXES]
    Py_ssize_t stride[AXES]
    bint wrap[AXES]
    float face[AXES]  # the area of a face across each axis, which is its edge's `length`
    const int32_t* district  # no edge joins cells that differ in this, unless it is NULL
    int first_axis  # 1 if it is flat
    uint8_t* links
    int64_t inside, coast  # cells, and faces between an inside and an outside one
    bint has_bridges
    int32_t step[FACES]
    # For each set of faces, the steps through them.
    Edge steps[ALL_FACES + 1][FACES]
    uint8_t degree[ALL_FACES + 1]
    # A bit for each junction, and the number of junctions before each word of bits.
    uint64_t* junctions
    int32_t* junctions_before
    Rows junction_edges


cdef int open_lattice(
    Lattice* lattice, Arena* arena, const uint8_t* mask, const int64_t* bridges, Py_ssize_t count,
    Py_ssize_t workers,
) except -1 nogil
cdef int flag_rims(
    const Lattice* lattice, const int32_t* label, uint8_t* flags, Py_ssize_t first, Py_ssize_t stop
) except -1 nogil
cdef Py_ssize_t next_stretch(
    const Lattice* lattice, Py_ssize_t* first, Py_ssize_t stop
) noexcept nogil


cdef inline int axis_of(int face) noexcept nogil:
    return face if face < AXES else FACES - 1 - face


cdef inline Position position_of(const Lattice* lattice, Py_ssize_t cell) noexcept nogil:
    cdef Position position
    cdef uint32_t line = <uint32_t>cell // <uint32_t>lattice.shape[2]
    position.at[2] = <int32_t>(cell - line * lattice.shape[2])
    position.at[0] = 0 if lattice.first_axis else line // <uint32_t>lattice.shape[1]
    position.at[1] = <int32_t>(line - position.at[0] * lattice.shape[1])
    return position


cdef inline Point point_of_cell(const Lattice* lattice, Py_ssize_t cell) noexcept nogil:
    cdef Position position = position_of(lattice, cell)
    cdef Point point
    cdef int axis
    for axis in range(AXES):
        point.at[axis] = position.at[axis]
    return point


cdef inline int32_t cell_at(const Lattice* lattice, Position position) noexcept nogil:
    cdef const int32_t* at = position.at
    return <int32_t>(at[0] * lattice.stride[0] + at[1] * lattice.stride[1] + at[2])


cdef inline Neighbours cell_neighbours(const Lattice* lattice, Py_ssize_t cell) noexcept nogil:
    cdef uint8_t faces = lattice.links[cell] & ALL_FACES
    if not lattice.links[cell] & JUNCTION:
        return edge_list(lattice.steps[faces], lattice.degree[faces], <int32_t>cell)
    cdef uint64_t earlier = lattice.junctions[cell >> 6] & ((<uint64_t>1 << (cell & 63)) - 1)
    return row_of(
        &lattice.junction_edges, lattice.junctions_before[cell >> 6] + count_bits(earlier)
    )
