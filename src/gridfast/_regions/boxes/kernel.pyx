"""The steps of `box_cut`. Boxes are int32 arrays of shape (k, 2, 3): start and stop, on 3 axes."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.common cimport require
from gridfast._core.containers cimport Heap
from gridfast._regions.boxes.curve cimport follow_curve, spread_of
from gridfast._regions.boxes.exhaustive cimport Plan, follow_plans
from gridfast._regions.boxes.lattice cimport Edges, Lanes, even_out, lowest_cap, tabulate
from gridfast._regions.boxes.plain cimport Boxes, bisect, divide_evenly, split_heaviest
from gridfast._regions.boxes.search cimport Node, Search, Tuning, descend
from gridfast._regions.boxes.shapes cimport least_boundary
from gridfast._regions.boxes.strips cimport NO_FIT, Packing, choose_strips, pack_strips
from gridfast._regions.boxes.sums cimport (
    Box, Sums, accumulate, heaviest_of, inside_of, shrink, charge, volume, weight_of
)


cdef void* address(array) except NULL:
    """The start of a C-ordered array that the caller keeps alive."""
    cdef const uint8_t[::1] raw = array.reshape(-1).view(np.uint8)
    require(array.flags.c_contiguous and raw.shape[0] > 0)
    return <void*>&raw[0]


cdef new_boxes(Py_ssize_t room, Boxes* boxes):
    array = np.empty((room, 2, 3), np.int32)
    boxes[0] = Boxes(<Box*>address(array), 0, 0)
    return array


cdef class Tables:
    """The summed-area tables of one grid, and the ways to cut it."""

    cdef Sums sums
    cdef object arrays

    def __init__(self, weights, inside, double scale, double rescale, double outside):
        # `weights` is 0 outside. `inside` is None if every cell is.
        cdef Sums* sums = &self.sums
        cdef bint real = weights.dtype == np.float64, wide = weights.dtype == np.int64
        require((real or wide or weights.dtype == np.int32) and weights.ndim == 3)
        require(inside is None or inside.shape == weights.shape and inside.itemsize == 1)
        sums.grid = Box((0, 0, 0), weights.shape)
        sums.row, sums.outside = weights.shape[2] + 1, outside
        sums.layer = sums.row * (weights.shape[1] + 1)
        size = sums.layer * weights.shape[0]
        self.arrays = np.empty(size, np.int64), None if inside is None else np.empty(size, np.int32)
        sums.weight = <int64_t*>address(self.arrays[0])
        sums.inside = NULL if inside is None else <int32_t*>address(self.arrays[1])
        cdef void* cells = address(weights)
        cdef uint8_t* flags = NULL if inside is None else <uint8_t*>address(inside)
        with nogil:
            if real:
                accumulate(sums, <const double*>cells, scale, rescale, sums.weight)
            elif wide:
                accumulate(sums, <const int64_t*>cells, 1, 1, sums.weight)
            else:
                accumulate(sums, <const int32_t*>cells, 1, 1, sums.weight)
            if flags != NULL:
                accumulate(sums, <const uint8_t*>flags, 1, 1, sums.inside)
            shrink(sums, &sums.grid)
        sums.work = sums.next_poll = 0

    @property
    def work(self):
        return self.sums.work

    @property
    def bounds(self):
        """The start and stop of the inside cells."""
        return self.sums.grid.start, self.sums.grid.stop

    @property
    def totals(self):
        """The weight and the number of the inside cells."""
        return weight_of(&self.sums, &self.sums.grid), inside_of(&self.sums, &self.sums.grid)

    def contents(self, const int32_t[:, :, ::1] boxes not None):
        """The weight and the number of the inside cells in each box."""
        cdef int64_t[:, ::1] found = np.empty((2, boxes.shape[0]), np.int64)
        cdef Py_ssize_t i
        with nogil:
            for i in range(boxes.shape[0]):
                charge(&self.sums, 0)
                found[0, i] = weight_of(&self.sums, <const Box*>&boxes[i, 0, 0])
                found[1, i] = inside_of(&self.sums, <const Box*>&boxes[i, 0, 0])
        return found.base

    def heaviest(self, const int32_t[:, :, ::1] boxes not None):
        cdef double heaviest
        with nogil:
            heaviest = heaviest_of(&self.sums, <const Box*>&boxes[0, 0, 0], boxes.shape[0])
        return heaviest

    def least_boundary(self, double parts):
        return least_boundary(&self.sums.grid, parts, inside_of(&self.sums, &self.sums.grid))

    def divide_evenly(self, Py_ssize_t parts):
        """Boxes of one shape, or None if the sides do not divide so."""
        cdef Boxes boxes
        array = new_boxes(parts, &boxes)
        return array if divide_evenly(&self.sums.grid, parts, &boxes) else None

    def bisect(self, shape, Py_ssize_t parts):
        """The boxes of plain bisection that hold an inside cell, and their boundary."""
        cdef Boxes boxes
        cdef Box whole = Box((0, 0, 0), shape)
        array = new_boxes(parts, &boxes)
        with nogil:
            bisect(&self.sums, whole, parts, &boxes)
        return array[: boxes.count], boxes.boundary

    def split_heaviest(self, given, Py_ssize_t parts):
        cdef Boxes boxes
        cdef Heap heap = Heap(NULL, 0, 0, 0)
        require(parts <= inside_of(&self.sums, &self.sums.grid))
        array = new_boxes(parts, &boxes)
        boxes.count, array[: len(given)] = len(given), given
        try:
            with nogil:
                split_heaviest(&self.sums, &heap, &boxes, parts)
        finally:
            free(heap.item)
        return array

    def search(self, int32_t parts, double cap, double least, tuning):
        """The lightest boxes that one descent from `cap` finds, or None."""
        cdef Boxes boxes
        array, nodes = new_boxes(parts, &boxes), np.empty((2 * <int64_t>parts, sizeof(Node)), "u1")
        cdef Search search
        search.sums, search.nodes, search.cap = &self.sums, <Node*>address(nodes), cap
        search.tuning = Tuning(
            tuning.window, tuning.most_boundary, tuning.optimism, tuning.unevenness, tuning.sliver,
            tuning.short_axis, tuning.step, tuning.patience, tuning.deadline,
        )
        with nogil:
            descend(&search, parts, least, &boxes)
        return array if boxes.count else None

    def search_all(self, int32_t parts):
        """The lightest boxes that guillotine cuts can make. For tiny grids only."""
        cdef Boxes boxes
        cdef Py_ssize_t places = volume(&self.sums.grid) * volume(&self.sums.grid)
        array, plans = new_boxes(parts, &boxes), np.zeros((parts * places, sizeof(Plan)), "u1")
        follow_plans(&self.sums, <Plan*>address(plans), places, self.sums.grid, parts, &boxes)
        return array

    cdef Packing packing(self, layout, double cap, int64_t most) except *:
        across, along, deep, layers, sliver = layout
        most = min(most, NO_FIT)
        return Packing(&self.sums, across, along, deep, layers, cap, sliver, most, NULL)

    def choose_strips(self, layout, double cap, Py_ssize_t parts, int beam):
        """The cuts between strips that need few boxes under `cap`, or None if none were found."""
        cdef Packing packing = self.packing(layout, cap, 2 * parts)
        cdef int32_t start = self.sums.grid.start[packing.across]
        cdef int32_t stop = self.sums.grid.stop[packing.across]
        cdef int32_t[:, ::1] table = np.empty((2, <int64_t>stop + 1), np.int32)
        cdef double rate = parts / (weight_of(&self.sums, &self.sums.grid) + 1.0)
        with nogil:
            choose_strips(&packing, rate, beam, &table[0, 0], &table[1, 0])
        if table[0, stop] == NO_FIT:
            return None
        cuts = [stop]
        while stop > start:
            stop = table[1, stop]
            cuts.append(stop)
        return np.array(cuts[::-1], np.int32)

    def count_strips(self, layout, double cap, const int32_t[::1] cuts not None, int64_t most):
        """The boxes that these strips need under `cap`, or some number above `most`."""
        cdef Packing packing = self.packing(layout, cap, most)
        with nogil:
            most = pack_strips(&packing, &cuts[0], cuts.shape[0] - 1)
        return most

    def pack_strips(self, layout, double cap, const int32_t[::1] cuts not None):
        """Those boxes. The strips must fit."""
        cdef Packing packing = self.packing(layout, cap, NO_FIT)
        cdef Boxes boxes
        cdef int64_t count = self.count_strips(layout, cap, cuts, NO_FIT)
        require(count < NO_FIT)
        array, packing.boxes = new_boxes(count, &boxes), &boxes
        with nogil:
            pack_strips(&packing, &cuts[0], cuts.shape[0] - 1)
        return array

    def cut_lanes(self, boxes, int axis, Py_ssize_t parts, double cap, double least, double rough):
        """The heaviest tile, the tiles and the best cuts across these lanes; None if over `cap`."""
        cdef const Box* box = <const Box*>address(boxes)
        cdef Lanes lanes
        lanes.sums, lanes.count, lanes.parts = &self.sums, len(boxes), parts
        lanes.length = box.stop[axis] - box.start[axis]
        size = lanes.length + 1, lanes.count
        load, onset = np.empty(size), np.empty(size, np.int32)
        cdef int32_t[:, ::1] by_tiles = np.empty((2, parts + 1), np.int32)
        cdef int32_t[:, ::1] by_slice = np.zeros((2, lanes.length + 1), np.int32)
        cdef int64_t[::1] edges = np.empty(lanes.count * sizeof(Edges) // 8 + 1, np.int64)
        lanes.load, lanes.onset = <double*>address(load), <int32_t*>address(onset)
        lanes.furthest, lanes.origin = &by_tiles[0, 0], &by_tiles[1, 0]
        lanes.onsets, lanes.cuts = &by_slice[0, 0], &by_slice[1, 0]
        with nogil:
            tabulate(&lanes, box, axis, <Edges*>&edges[0])
            cap = lowest_cap(&lanes, cap, least, rough)
            if cap < INFINITY:
                even_out(&lanes)
        if cap == INFINITY:
            return None
        return cap, lanes.tiles, by_slice.base[1, lanes.strips :: -1] + box.start[axis]


def add_up(const double[:, :, ::1] weights not None, const int32_t[:, :, ::1] boxes not None):
    """Each box's weight from its own cells, where the tables hold it only rounded."""
    cdef double[::1] totals = np.zeros(boxes.shape[0])
    cdef Py_ssize_t i, layer, row, col
    cdef double total
    with nogil:
        for i in range(boxes.shape[0]):
            for layer in range(boxes[i, 0, 0], boxes[i, 1, 0]):
                for row in range(boxes[i, 0, 1], boxes[i, 1, 1]):
                    total = 0
                    for col in range(boxes[i, 0, 2], boxes[i, 1, 2]):
                        total += weights[layer, row, col]
                    totals[i] += total
    return totals.base


def along_curve(int32_t[:, :, ::1] boxes not None):
    """Reorder disjoint boxes in place so that consecutive ones lie together, and return them."""
    cdef Box* first = <Box*>&boxes[0, 0, 0]
    cdef Py_ssize_t count = boxes.shape[0], spent = 0
    with nogil:
        follow_curve(first, count, 0, spread_of(first, count).longest, &spent)
    return boxes.base
