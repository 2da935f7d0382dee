"""A space as the kernels see it. Rasters come flat, and every array is private to the facade."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from gridfast._core.arena cimport Arena, hold, release, take, take_unset
from gridfast._core.common cimport require
from gridfast._core.containers cimport List, append
from gridfast._space.crossings cimport choose_bridges
from gridfast._space.edges cimport Neighbours, neighbour
from gridfast._space.geometry cimport AXES
from gridfast._space.lattice cimport Lattice, open_lattice
from gridfast._space.runs cimport Run, Runs, find_inside_runs, find_label_runs, join_runs


cdef struct Piece:
    int32_t size, first


cdef class Adjacency:
    def __dealloc__(self):
        release(&self.arena)

    def beside(self, const int32_t[::1] cells not None):
        """Pairs of a place in `cells` and a neighbour of that cell, as int32 bytes."""
        cdef Arena arena = Arena(NULL, 0, 0)
        cdef List pairs = List(NULL, 0, 0)
        cdef Neighbours around
        cdef Py_ssize_t at, i
        try:
            hold(&arena, &pairs.item)
            for at in range(cells.shape[0]):
                require(0 <= cells[at] < self.count)
                around = edges_of(self, cells[at])
                for i in range(around.count):
                    append(&pairs, <int32_t>at)
                    append(&pairs, neighbour(around, i))
            return (<char*>pairs.item)[:pairs.count * sizeof(int32_t)] if pairs.count else b""
        finally:
            release(&arena)


@cython.final
cdef class GridAdjacency(Adjacency):
    def __cinit__(
        self, const uint8_t[::1] mask not None, tuple shape, tuple wrap, tuple spacing,
        const int64_t[::1] bridges not None, const int32_t[::1] districts, Py_ssize_t workers,
    ):
        """The product of `spacing` is 1. `districts` may be None, and is 0 in outside cells."""
        cdef const int64_t* bridge = &bridges[0] if bridges.shape[0] else NULL
        cdef int axis
        require(len(shape) == len(wrap) == len(spacing) == AXES and workers > 0)
        require(mask.shape[0] == shape[0] * shape[1] * shape[2] > 0)
        require(districts is None or districts.shape[0] == mask.shape[0])
        self.mask, self.districts, self.count = mask, districts, mask.shape[0]
        self.lattice = <Lattice*>take(&self.arena, 1, sizeof(Lattice))
        if districts is not None:
            self.lattice.district = &districts[0]
        for axis in range(AXES):
            self.lattice.shape[axis], self.lattice.wrap[axis] = shape[axis], wrap[axis]
            self.geometry.period[axis] = shape[axis] * wrap[axis]
            self.geometry.scale[axis], self.lattice.face[axis] = spacing[axis], 1 / spacing[axis]
        with nogil:
            open_lattice(self.lattice, &self.arena, &mask[0], bridge, bridges.shape[0], workers)
        self.inside, self.geometry.is_periodic = self.lattice.inside, any(wrap)
        self.geometry.axes = AXES - self.lattice.first_axis
        self.geometry.is_scaled, self.mean_area = spacing != (1, 1, 1), 1
        for axis in range(self.lattice.first_axis, AXES):
            self.outline += 2 * self.lattice.face[axis]

    def components(self, int32_t[::1] labels not None):
        """Number the components in `labels`, which is all 0; return a `Piece` for each, as bytes.

        With fewer than two, return None and leave `labels` alone.
        """
        cdef Arena arena = Arena(NULL, 0, 0)
        cdef Runs runs = Runs(NULL, 0, 0)
        cdef Py_ssize_t count
        cdef int32_t* piece
        cdef Piece* found
        require(labels.shape[0] == self.count)
        try:
            with nogil:
                hold(&arena, &runs.item)
                if self.lattice.district == NULL:
                    find_inside_runs(self.lattice, &self.mask[0], &runs)
                else:
                    find_label_runs(self.lattice, self.lattice.district, &runs)
                piece = <int32_t*>take_unset(&arena, runs.count, sizeof(int32_t))
                count = join_runs(self.lattice, &runs, piece).pieces
                found = <Piece*>take(&arena, count + 1, sizeof(Piece))
                if count > 1:
                    paint_pieces(&runs, piece, &labels[0], found)
            return (<char*>found)[:(count + 1) * sizeof(Piece)] if count > 1 else None
        finally:
            release(&arena)

    def bridges(self, const int32_t[::1] components not None, const int64_t[::1] sizes not None):
        """The two cells of each bridge that would join the components, as int32 bytes."""
        cdef Arena arena = Arena(NULL, 0, 0)
        cdef int32_t count = <int32_t>(sizes.shape[0] - 1)
        cdef const List* found
        require(components.shape[0] == self.count and count > 1)
        try:
            with nogil:
                found = choose_bridges(
                    self.lattice, &arena, &self.mask[0], &components[0], &sizes[0], count
                )
            return (<char*>found.item)[:found.count * sizeof(int32_t)]
        finally:
            release(&arena)


cdef void paint_pieces(
    const Runs* runs, int32_t* piece, int32_t* label, Piece* found
) noexcept nogil:
    """They are numbered from 1 in reading order."""
    cdef Py_ssize_t at, cell
    cdef int32_t count = 0, number
    cdef Run run
    for at in range(runs.count):
        count += piece[at] == at
        run, number = runs.item[at], count if piece[at] == at else piece[piece[at]]
        piece[at] = number
        if not found[number].size:
            found[number].first = run.cell
        found[number].size += run.length
        for cell in range(run.cell, <Py_ssize_t>run.cell + run.length):
            label[cell] = number
