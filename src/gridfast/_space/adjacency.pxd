from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._space.edges cimport Neighbours, Rows, row_of
from gridfast._space.geometry cimport Geometry, Point
from gridfast._space.lattice cimport Lattice, cell_neighbours, point_of_cell


cdef class Adjacency:
    cdef Arena arena
    cdef Geometry geometry
    cdef Py_ssize_t count
    cdef const uint8_t[::1] mask
    cdef int64_t inside
    cdef float outline  # the length of a usual cell's edges
    cdef readonly float mean_area
    cdef Lattice* lattice  # or NULL, and then:
    cdef Rows rows
    cdef Point* point  # NULL if the cells have none
    cdef float* area  # NULL if all are 1


cdef class GridAdjacency(Adjacency):
    cdef const int32_t[::1] districts


cdef inline Neighbours edges_of(Adjacency space, Py_ssize_t cell) noexcept nogil:
    if space.lattice == NULL:
        return row_of(&space.rows, cell)
    return cell_neighbours(space.lattice, cell)


cdef inline Point place_of(Adjacency space, Py_ssize_t cell) noexcept nogil:
    return space.point[cell] if space.lattice == NULL else point_of_cell(space.lattice, cell)
