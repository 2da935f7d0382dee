"""A space as the kernels see it. Rasters come flat, and every array is private to the facade."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.arena cimport Arena, hold, release, take, take_unset
from gridfast._core.common cimport require, spend
from gridfast._core.containers cimport List
from gridfast._space.crossings cimport choose_bridges
from gridfast._space.edges cimport add_edge, end_row, open_rows
from gridfast._space.geometry cimport AXES, Point
from gridfast._space.lattice cimport Lattice, open_lattice
from gridfast._space.runs cimport Run, Runs, end_of_run, find_inside_runs, join_runs


cdef enum:
    CHUNK = 4096  # cells, whose labels stay in the cache from one pass to the next


cdef class Adjacency:
    def __dealloc__(self):
        release(&self.arena)


@cython.final
cdef class GraphAdjacency(Adjacency):
    """Compressed rows that list each edge from both ends, and perhaps a point for each cell."""

    def __cinit__(
        self, const int64_t[::1] first not None, const int32_t[::1] ends not None,
        const float[::1] lengths not None, const float[:, ::1] points, int axes,
    ):
        cdef Py_ssize_t node, at
        cdef double total = 0
        self.inside = self.count = first.shape[0] - 1
        self.workers, self.geometry.axes = 1, axes
        require(self.count > 0 and first[self.count] == ends.shape[0] == lengths.shape[0])
        open_rows(&self.arena, &self.rows, self.count, ends.shape[0])
        for node in range(self.count):
            for at in range(first[node], first[node + 1]):
                add_edge(&self.rows, ends[at], lengths[at])
                total += lengths[at]
            end_row(&self.rows)
        self.outline = total / self.count if total else 1
        if points is not None:
            require(points.shape[0] == self.count and points.shape[1] == AXES)
            self.point = <Point*>take_unset(&self.arena, self.count, sizeof(Point))
            memcpy(self.point, &points[0, 0], self.count * sizeof(Point))


@cython.final
cdef class GridAdjacency(Adjacency):
    def __cinit__(
        self, const uint8_t[::1] mask not None, tuple shape, tuple wrap,
        const int64_t[::1] bridges not None, Py_ssize_t workers,
    ):
        cdef const int64_t* bridge = &bridges[0] if bridges.shape[0] else NULL
        cdef int axis
        require(len(shape) == len(wrap) == AXES and workers > 0)
        require(mask.shape[0] == shape[0] * shape[1] * shape[2] > 0)
        self.mask, self.count, self.workers = mask, mask.shape[0], workers
        self.lattice = <Lattice*>take(&self.arena, 1, sizeof(Lattice))
        for axis in range(AXES):
            self.lattice.shape[axis], self.lattice.wrap[axis] = shape[axis], wrap[axis]
            self.geometry.period[axis] = shape[axis] * wrap[axis]
        with nogil:
            open_lattice(self.lattice, &self.arena, &mask[0], bridge, bridges.shape[0], workers)
        self.inside, self.geometry.is_periodic = self.lattice.inside, any(wrap)
        self.geometry.axes = AXES - self.lattice.first_axis
        self.outline = 2 * self.geometry.axes

    def components(self, int32_t[::1] labels not None):
        """Number the components in `labels`, which is all 0; return their sizes as int32 bytes.

        With fewer than two, return None and leave `labels` alone.
        """
        cdef Arena arena = Arena(NULL, 0, 0)
        cdef Runs runs = Runs(NULL, 0, 0)
        cdef Py_ssize_t count
        cdef int32_t* piece
        cdef int32_t* sizes
        require(labels.shape[0] == self.count)
        try:
            with nogil:
                hold(&arena, &runs.item)
                find_inside_runs(self.lattice, &self.mask[0], &runs)
                piece = <int32_t*>take_unset(&arena, runs.count, sizeof(int32_t))
                count = join_runs(self.lattice, &runs, piece).pieces
                sizes = <int32_t*>take(&arena, count + 1, sizeof(int32_t))
                if count > 1:
                    paint_pieces(&runs, piece, &labels[0], sizes)
            return (<char*>sizes)[:(count + 1) * sizeof(int32_t)] if count > 1 else None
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
    const Runs* runs, int32_t* piece, int32_t* label, int32_t* sizes
) noexcept nogil:
    """They are numbered from 1 in reading order."""
    cdef Py_ssize_t at, cell
    cdef int32_t count = 0, number
    cdef Run run
    for at in range(runs.count):
        count += piece[at] == at
        run, number = runs.item[at], count if piece[at] == at else piece[piece[at]]
        piece[at] = number
        sizes[number] += run.length
        for cell in range(run.cell, <Py_ssize_t>run.cell + run.length):
            label[cell] = number


def adopt_labels(
    const int32_t[::1] given not None, uint8_t[::1] mask not None, bint narrows,
    int32_t[::1] copy not None, uint8_t[::1] present not None,
):
    """Copy the inside labels, and return the lowest and the highest of all.

    If `narrows`, a cell with none is no longer inside. `present` gets a flag for each label.
    """
    cdef Py_ssize_t cells = given.shape[0], chunk, first, stop, cell, spent = 0
    require(mask.shape[0] == copy.shape[0] == cells > 0 and present.shape[0] > cells)
    cdef int32_t lowest = 0, highest = 0, own
    cdef uint8_t stays = not narrows
    cdef int32_t* label = &copy[0]
    cdef uint8_t* inside = &mask[0]
    with nogil:
        for chunk in range((cells + CHUNK - 1) // CHUNK):
            first, stop = chunk * CHUNK, min((chunk + 1) * CHUNK, cells)
            memcpy(label + first, &given[first], (stop - first) * sizeof(int32_t))
            cell = first
            while cell < stop:
                own, cell = label[cell], end_of_run(label, cell, stop)
                lowest, highest = min(lowest, own), max(highest, own)
                present[own if 0 < own <= cells else 0] = True
            for cell in range(first, stop):
                inside[cell] &= <uint8_t>(label[cell] > 0) | stays
                label[cell] = max(label[cell], 0) & -<int32_t>inside[cell]
            spend(&spent, CHUNK)
    return lowest, highest


def look_up(
    const int32_t[::1] labels not None, const int32_t[::1] table not None,
    int32_t[::1] found not None
):
    """`found[:] = table[labels]`, perhaps in place. NumPy would first widen all the labels."""
    cdef Py_ssize_t cells = labels.shape[0], chunk, cell, spent = 0
    cdef uint32_t last = <uint32_t>table.shape[0] - 1
    require(found.shape[0] == cells and table.shape[0] > 0)
    with nogil:
        for chunk in range((cells + CHUNK - 1) // CHUNK):
            for cell in range(chunk * CHUNK, min((chunk + 1) * CHUNK, cells)):
                found[cell] = table[min(<uint32_t>labels[cell], last)]
            spend(&spent, CHUNK)
