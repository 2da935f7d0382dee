"""Passes that give cells new numbers. Rasters come flat, and outputs are private to the facade."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.common cimport require, spend
from gridfast._space.runs cimport end_of_run


cdef enum:
    CHUNK = 4096  # cells, whose labels stay in the cache from one pass to the next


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


def number_units(
    int32_t[::1] ids not None, const uint8_t[::1] mask not None, int32_t[::1] table not None
):
    """Give each unit, and each inside cell that has none, a node from 1. Returns their number.

    Nodes replace the `ids`, in order of first cell. `table` is a 0 for each id.
    """
    cdef Py_ssize_t cells = ids.shape[0], cell = 0, stop, at, spent = 0
    cdef int32_t count = 0, unit
    require(mask.shape[0] == cells > 0)
    with nogil:
        while cell < cells:
            unit, stop = ids[cell], end_of_run(&ids[0], cell, min(cell + CHUNK, cells))
            if 0 < unit < table.shape[0]:
                if not table[unit]:
                    count += 1
                    table[unit] = count
                unit = table[unit]
                for at in range(cell, stop):
                    ids[at] = unit
            else:
                for at in range(cell, stop):
                    count += mask[at]
                    ids[at] = count * mask[at]
            spend(&spent, stop - cell)
            cell = stop
    return count


def sum_by_node(
    const int32_t[::1] nodes not None, const int64_t[::1] values, int64_t[::1] sums not None
):
    """Add each cell's value, or 1 if `values` is None, to the sum of its node."""
    cdef Py_ssize_t cells = nodes.shape[0], cell = 0, stop, at, spent = 0
    cdef uint32_t last = <uint32_t>sums.shape[0] - 1
    cdef bint counts = values is None
    cdef int64_t total
    require((counts or values.shape[0] == cells) and sums.shape[0] > 0)
    with nogil:
        while cell < cells:
            stop = end_of_run(&nodes[0], cell, min(cell + CHUNK, cells))
            total = stop - cell if counts else 0
            for at in range(stop if counts else cell, stop):
                total += values[at]
            sums[min(<uint32_t>nodes[cell], last)] += total
            spend(&spent, stop - cell)
            cell = stop
