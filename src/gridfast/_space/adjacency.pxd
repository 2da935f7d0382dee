from libc.stdint cimport int64_t, uint8_t

from gridfast._core.arena cimport Arena
from gridfast._space.edges cimport Rows
from gridfast._space.geometry cimport Geometry, Point
from gridfast._space.lattice cimport Lattice


cdef class Adjacency:
    cdef Arena arena
    cdef Geometry geometry
    cdef Py_ssize_t count, workers
    cdef int64_t inside
    cdef float outline  # the length of a usual cell's edges
    cdef Lattice* lattice  # or NULL, and then:
    cdef Rows rows
    cdef Point* point  # NULL if the cells have none


cdef class GridAdjacency(Adjacency):
    cdef const uint8_t[::1] mask
