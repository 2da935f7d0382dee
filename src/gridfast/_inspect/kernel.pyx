"""The kernels of `measure`, `halos` and `plot`. Grids of labels come padded to three axes."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport allocate, poll_signals, require
from gridfast._core.containers cimport List, zeros
from gridfast._inspect.colours cimport Graph, colour, drop_repeats, rank_ids, set_aside, touch_all
from gridfast._inspect.contacts cimport (
    CELLS, LENGTHS, group_cells, insertion_sort_cells, list_contacts, merge_lengths, same_pair,
    sort_by_pair
)
from gridfast._inspect.faces cimport Labels, mark_labelled, poll_at
from gridfast._inspect.flood cimport Flood, flood_halos
from gridfast._inspect.pieces cimport Runs, join_runs, list_runs, mark_heads
from gridfast._inspect.records cimport Records, no_records, release, sort_by
from gridfast._inspect.tally cimport (
    Count, Totals, bound_runs, count_runs, list_marked, list_present, mark_distinct, rank_labels,
    weigh_runs
)


cdef enum:
    CLEARED_AT_ONCE = 1 << 23  # bytes
    COPIED_PAIRS = 1 << 20


cdef void* address(array) except NULL:
    """The start of a C-ordered array that the caller keeps alive."""
    cdef const uint8_t[::1] raw = array.reshape(-1).view(np.uint8)
    require(array.flags.c_contiguous and raw.shape[0] > 0)
    return <void*>&raw[0]


cdef int clear(void* table, size_t size) except -1 nogil:
    """Zero a table in order: touched at random, its pages would all fault between two polls."""
    cdef size_t done = 0, step
    while done < size:
        step = min(size - done, <size_t>CLEARED_AT_ONCE)
        memset(<char*>table + done, 0, step)
        done += step
        if done < size:
            poll_signals()
    return 0


cdef cleared(shape, dtype):
    table = np.empty(shape, dtype)
    cdef void* start = address(table)
    cdef size_t size = table.nbytes
    with nogil:
        clear(start, size)
    return table


cdef int open_labels(
    Labels* labels, const int32_t[:, :, ::1] grid, wrap, const int32_t[:, ::1] bridges
) except -1:
    """The caller frees `labelled`, which has room for two more planes behind it."""
    cdef int axis
    labels.count = grid.shape[0] * grid.shape[1] * grid.shape[2]
    require(0 < labels.count < 2**31 and bridges.shape[1] == 2)
    for axis in range(3):
        labels.shape[axis], labels.wrap[axis] = grid.shape[axis], wrap[axis]
    labels.cell, labels.bridges = &grid[0, 0, 0], bridges.shape[0]
    labels.bridge_ends = &bridges[0, 0] if labels.bridges else NULL
    labels.labelled = <uint64_t*>zeros(3 * plane_words(labels), 8)
    with nogil:
        mark_labelled(labels)
    return 0


cdef inline Py_ssize_t plane_words(const Labels* labels) noexcept nogil:
    return (labels.count >> 6) + 2


cdef Runs view_runs(const int32_t[::1] starts, const int32_t[::1] labels) except *:
    cdef Runs runs = Runs(labels.shape[0], NULL, NULL, NULL, NULL, NULL, 0, 0, [0, 0, 0, 0])
    require(starts.shape[0] == runs.count + 1 > 1)
    runs.start, runs.label = <int32_t*>&starts[0], <int32_t*>&labels[0]
    return runs


def find_runs(grid, wrap, bridges):
    """The runs' starts, labels and parents, the least and the largest label, and the boundary.

    The starts and the parents have one more entry than there are runs. The boundary is four
    counts: the faces across each axis, and the bridges.
    """
    cdef Labels labels
    cdef Runs runs = Runs(0, NULL, NULL, NULL, NULL, NULL, 0, 0, [0, 0, 0, 0])
    labels.labelled = NULL
    try:
        open_labels(&labels, grid, wrap, bridges)
        runs.heads = labels.labelled + plane_words(&labels)
        runs.before = <int32_t*>(runs.heads + plane_words(&labels))
        with nogil:
            mark_heads(&runs, &labels)
        starts, copies, parents = np.empty((3, runs.count + 1), np.int32)  # see count_regions
        runs.start, runs.label = <int32_t*>address(starts), <int32_t*>address(copies)
        runs.parent = <int32_t*>address(parents)
        with nogil:
            list_runs(&runs, &labels)
            join_runs(&runs, &labels)
    finally:
        free(labels.labelled)
    return starts, copies[: runs.count], parents, runs.least, runs.largest, runs.cut


def rank_runs(starts, labels, parents):
    """Renumber the runs' labels 1, 2, ... in place, and return the old ones in order."""
    cdef Runs runs = view_runs(starts, labels)
    cdef Records roots = no_records()
    cdef Py_ssize_t count
    cdef int32_t[::1] names = np.empty(runs.count + 1, np.int32)
    runs.parent = <int32_t*>address(parents)
    try:
        with nogil:
            count = rank_labels(&runs, &roots, &names[0])
    finally:
        release(&roots)
    return np.array(names[1 : count + 1])


def list_distinct(starts, labels, parents, Py_ssize_t largest):
    """The labels that occur, written over `parents`, if each has one cell. Otherwise None.

    A byte for each label stays in the cache, where the table of `count_regions` would not.
    """
    cdef Runs runs = view_runs(starts, labels)
    cdef Py_ssize_t words = (largest >> 6) + 1
    cdef uint8_t[::1] seen = np.zeros(64 * words, np.uint8)
    cdef int32_t[::1] present = parents
    cdef Py_ssize_t found = 0
    require(present.shape[0] > runs.count)
    with nogil:
        if mark_distinct(&runs, &seen[0], words):
            found = list_marked(&seen[0], words, &present[0])
    return parents[:found] if found else None


def count_regions(starts, labels, parents, Py_ssize_t largest):
    """The labels that occur; their cells, twice, and pieces; and the fewest, most and all cells.

    With a label for each cell, fresh pages are most of the cost. So `parents` is used up, and the
    rest is one block, which is large enough for NumPy to ask for huge pages.
    """
    cdef Runs runs = view_runs(starts, labels)
    cdef Py_ssize_t room = min(largest, runs.count) + 1
    cdef Totals totals
    require(len(parents) >= room)
    block = np.empty(2 * room + largest + 1, np.int64)
    totals.labels = runs.parent = <int32_t*>address(parents)
    totals.cells = <int64_t*>address(block)
    totals.weights, totals.pieces = totals.cells + room, totals.cells + 2 * room
    with nogil:
        clear(totals.pieces, (largest + 1) * sizeof(Count))
        count_runs(&runs, <Count*>totals.pieces)
        list_present(&totals, largest)
    lists = [parents[: totals.found], *(block[i * room :][: totals.found] for i in range(3))]
    if 2 * totals.found < largest:
        lists = [values.copy() for values in lists]
    return lists, (totals.fewest, totals.most, totals.total)


def weigh_regions(starts, labels, weights, Py_ssize_t largest):
    """The weight of each label up to `largest`, and its moments."""
    cdef Runs runs = view_runs(starts, labels)
    cdef Py_ssize_t[3] shape = weights.shape
    cdef bint real = weights.dtype == np.float64, wide = weights.dtype == np.int64
    require(weights.size == runs.start[runs.count] and (real or wide or weights.dtype == np.int32))
    tables = cleared(largest + 1, float if real else np.int64), cleared((largest + 1, 4), float)
    cdef void* values = address(weights)
    cdef void* sums = address(tables[0])
    cdef double* moments = <double*>address(tables[1])
    with nogil:
        if real:
            weigh_runs(&runs, shape, <const double*>values, sums, moments)
        elif wide:
            weigh_runs(&runs, shape, <const int64_t*>values, sums, moments)
        else:
            weigh_runs(&runs, shape, <const int32_t*>values, sums, moments)
    return tables


def bound_regions(starts, labels, grid_shape, Py_ssize_t largest):
    """The start and stop of each label up to `largest`, and the sums of its cells' coordinates."""
    cdef Runs runs = view_runs(starts, labels)
    cdef Py_ssize_t[3] shape = grid_shape
    tables = cleared((largest + 1, 2, 3), np.int32), cleared((largest + 1, 3), float)
    cdef int32_t* bounds = <int32_t*>address(tables[0])
    cdef double* moments = <double*>address(tables[1])
    with nogil:
        bound_runs(&runs, shape, bounds, moments)
    return tables


def list_neighbours(grid, wrap, bridges, int axis=-1):
    """A row (a, b, length) for each pair of touching regions, sorted. `axis` picks the faces."""
    cdef Labels labels
    cdef Records found = no_records()
    cdef Py_ssize_t i, row = -1
    cdef int64_t[:, ::1] rows
    labels.labelled = NULL
    try:
        open_labels(&labels, grid, wrap, bridges)
        with nogil:
            list_contacts(&labels, LENGTHS, axis, &found)
            merge_lengths(&found)
        rows = table = np.zeros((found.count, 3), np.int64)
        with nogil:
            for i in range(found.count):
                poll_at(i)
                row += i == 0 or not same_pair(found.item + i, found.item + i - 1)
                rows[row, 0], rows[row, 1] = found.item[i].field[0], found.item[i].field[1]
                rows[row, 2] += found.item[i].field[2]
    finally:
        free(labels.labelled)
        release(&found)
    return table[: row + 1]


cdef tuple by_pair(const Records* found):
    cdef int64_t[::1] cells = np.empty(found.count + 1, np.int64)
    cdef int64_t[::1] keys = np.empty(found.count + 1, np.int64)
    cdef int64_t[::1] bounds = np.empty(found.count + 1, np.int64)
    cdef Py_ssize_t pairs
    with nogil:
        pairs = group_cells(found, &keys[0], &bounds[0], &cells[0])
    lists = keys.base[:pairs], bounds.base[: pairs + 1]
    # Pages that were never written cost nothing, but a long copy would keep Ctrl-C waiting.
    if pairs < COPIED_PAIRS:
        lists = [values.copy() for values in lists]
    return *lists, cells.base[: bounds[pairs]]


def list_halos(grid, wrap, bridges, Py_ssize_t width, bint corners):
    """Sorted keys of owner << 32 | receiver, the bounds of each key's cells, and those cells."""
    cdef Labels labels
    cdef Records found = no_records()
    cdef bint in_order = False
    cdef Flood flood = Flood(
        &labels, corners, 0, NULL, List(NULL, 0, 0), no_records(), no_records(), 0
    )
    labels.labelled = NULL
    try:
        open_labels(&labels, grid, wrap, bridges)
        flood.seen = labels.labelled + plane_words(&labels)
        with nogil:
            if width == 1 and not corners:
                list_contacts(&labels, CELLS, -1, &found)
                sort_by_pair(&found)
                in_order = insertion_sort_cells(&found)
            else:
                flood_halos(&flood, width, &found)
            if not in_order:
                sort_by(&found, 2)
                sort_by_pair(&found)
        return by_pair(&found)
    finally:
        free(labels.labelled)
        free(flood.queue.item)
        release(&flood.edge)
        release(&flood.crossings)
        release(&found)


def unique_ids(const int64_t[::1] ids not None):
    """`np.unique` with its inverse, for a private array, but quicker and open to Ctrl-C."""
    cdef Py_ssize_t count = ids.shape[0]
    cdef Records order = no_records()
    cdef int32_t[::1] ranks = np.empty(count, np.int32)
    cdef int64_t[::1] names = np.empty(count, np.int64)
    require(0 < count < 2**31)
    try:
        with nogil:
            count = rank_ids(&ids[0], count, &order, &ranks[0], &names[0])
    finally:
        release(&order)
    return names.base[:count], ranks.base


def colour_regions(const int32_t[:, ::1] grid not None, int count, uint8_t[::1] colours not None):
    """Replace each 255 in `colours` by one of 1..count. `grid` is private and indexes `colours`."""
    cdef Graph graph
    cdef int32_t region, contacts = 0
    require(0 < count < 31 and 0 < grid.shape[0] * grid.shape[1] < 2**28 and colours.shape[0] > 0)
    graph.regions = <int32_t>colours.shape[0]
    graph.neighbours = NULL
    graph.starts = <int32_t*>allocate(4 * sizeof(int32_t) * graph.regions)
    graph.degrees = graph.starts + graph.regions
    graph.marks = graph.degrees + graph.regions
    graph.order = graph.marks + graph.regions
    try:
        with nogil:
            touch_all(&graph, &grid[0, 0], grid.shape[0], grid.shape[1])
            for region in range(graph.regions):
                graph.starts[region] = contacts
                contacts += graph.degrees[region]
        graph.neighbours = <int32_t*>allocate(contacts * sizeof(int32_t))
        with nogil:
            touch_all(&graph, &grid[0, 0], grid.shape[0], grid.shape[1])
            drop_repeats(&graph)
            set_aside(&graph, count - 1)
            colour(&graph, count, &colours[0])
    finally:
        free(graph.starts)
        free(graph.neighbours)
