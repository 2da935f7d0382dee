# cython: binding=False
"""The entries to the exact kernels, for buffers.py: each returns a fault, or None.

The facades' own entries are in quick.pxd.
"""

from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, int32_t, uint64_t
from libc.stdlib cimport free

from gridfast._core.common cimport allocate, borrow_pair, release_pair, require
from gridfast._core.link_table cimport Table
from gridfast._exact.assemble_kernel cimport (
    Outline, find_outline, place_grid, place_rows, start_bands
)
from gridfast._exact.batches cimport assemble_many, cut_many, fill_many
from gridfast._exact.cut_kernel cimport Cut, cut_grid, plan_cut, weigh
from gridfast._exact.faults cimport Fault, Reason, fail
from gridfast._exact.fill_kernel cimport MAX_SIDE, fill_board, gf_fill_prepare
from gridfast._exact.link_faults cimport diagnose
from gridfast._exact.quick cimport (
    CUT_CELLS_PER_WORKER, FILL_CELLS_PER_WORKER, PIECES_PER_WORKER, NumPy, quick_assemble,
    quick_cut, quick_fill
)


cdef extern from "Python.h":
    enum: METH_FASTCALL
    ctypedef void* PyCFunction
    ctypedef struct PyMethodDef:
        const char* ml_name
        PyCFunction ml_meth
        int ml_flags
        const char* ml_doc
    object PyCFunction_NewEx(PyMethodDef* method, object self, PyObject* module)


cdef NumPy numpy
# Made by hand, since under the limited API of 3.11 a `def` takes its arguments in a new tuple.
cdef PyMethodDef[3] quick_methods = [
    PyMethodDef("fill", <PyCFunction>call_fill, METH_FASTCALL, NULL),
    PyMethodDef("cut", <PyCFunction>call_cut, METH_FASTCALL, NULL),
    PyMethodDef("assemble", <PyCFunction>call_assemble, METH_FASTCALL, NULL),
]

CELLS_PER_WORKER = {
    "fill": FILL_CELLS_PER_WORKER, "cut": CUT_CELLS_PER_WORKER, "assemble": PIECES_PER_WORKER
}

gf_fill_prepare()


cdef call_fill(PyObject* _, PyObject** arguments, Py_ssize_t count):
    require(count == 3)
    return quick_fill(&numpy, arguments)


cdef call_cut(PyObject* _, PyObject** arguments, Py_ssize_t count):
    require(count == 4)
    return quick_cut(&numpy, arguments)


cdef call_assemble(PyObject* _, PyObject** arguments, Py_ssize_t count):
    require(count == 4)
    return quick_assemble(&numpy, arguments)


def quick_entry(str job):
    """A job's function from quick.pxd. Only this imports NumPy, which the commands do without."""
    global numpy
    import numpy as np
    ndarray, empty = np.ndarray, np.empty
    int32, int64, boolean = np.dtype(np.int32), np.dtype(np.int64), np.dtype(np.bool_)
    numpy = NumPy(
        <PyObject*>ndarray, <PyObject*>empty, <PyObject*>int32, <PyObject*>int64, <PyObject*>boolean
    )
    cdef Py_ssize_t number = ("fill", "cut", "assemble").index(job)
    # The function's `self` keeps those objects alive.
    return PyCFunction_NewEx(&quick_methods[number], (ndarray, empty, int32, int64, boolean), NULL)


cdef object report(Fault* fault, Py_ssize_t item):
    from gridfast._exact.faults import Fault as Report
    fault.item = item
    return Report(**<object>fault[0])


def fill(diagonals, out, Py_ssize_t side, Py_ssize_t first, Py_ssize_t last):
    """Write rows first..last of the boards, counted through the batch."""
    cdef Py_buffer source, target
    cdef Fault fault
    cdef Py_ssize_t item = 0, start
    cdef bint valid = True
    borrow_pair(diagonals, &source, out, &target)
    try:
        require(source.itemsize == 4 and 0 < side <= MAX_SIDE and target.len == source.len * side)
        require(0 <= first < last <= source.len // 4 and source.len % (4 * side) == 0)
        with nogil:
            start = first // side
            start += fill_many(
                <const int32_t*>source.buf + first, <int32_t*>target.buf + first * side,
                (last - first) // side if first % side == 0 else 0, side,
            )
            for item in range(start, (last - 1) // side + 1):
                valid = fill_board(
                    <const int32_t*>source.buf + item * side,
                    <int32_t*>target.buf + item * side * side,
                    side, max(first - item * side, 0), min(last - item * side, side), &fault,
                )
                if not valid:
                    break
        return None if valid else report(&fault, item)
    finally:
        release_pair(&source, &target)


cdef int sum_shares(list shares, uint64_t* sums, Py_ssize_t parts) except -1:
    cdef uint64_t running = 0, share
    cdef Py_ssize_t part
    require(len(shares) == parts)
    for part in range(parts):
        share = shares[part]
        running += share
        require(share > 0 and (share | running) >> 63 == 0)
        sums[part] = running
    return 0


def cut(weights, out, Py_ssize_t parts, list shares, Py_ssize_t first, Py_ssize_t last):
    """Cut items first..last of bool, int32 or int64 `weights`."""
    cdef Py_buffer source, target
    cdef Cut plan
    cdef Fault fault
    cdef Py_ssize_t item, rows, cols
    cdef uint64_t* share_sums = NULL
    cdef bint valid = True
    borrow_pair(weights, &source, out, &target)
    try:
        require(source.ndim >= 2 and source.itemsize in (1, 4, 8))
        rows, cols = source.shape[source.ndim - 2], source.shape[source.ndim - 1]
        require(0 < parts <= rows * cols <= INT32_MAX)
        require(source.len * 4 == target.len * source.itemsize)
        require(0 <= first < last <= target.len // (4 * rows * cols))
        plan_cut(&plan, source.itemsize, rows, cols, parts)
        if shares is not None:
            plan.share_sums = share_sums = <uint64_t*>allocate(parts * sizeof(uint64_t))
            sum_shares(shares, share_sums, parts)
        with nogil:
            first += cut_many(
                &plan, <const char*>source.buf + first * rows * cols * source.itemsize,
                <int32_t*>target.buf + first * rows * cols, last - first,
            )
            for item in range(first, last):
                valid = cut_grid(
                    &plan,
                    <const char*>source.buf + item * rows * cols * source.itemsize,
                    <int32_t*>target.buf + item * rows * cols,
                    &fault,
                )
                if not valid:
                    break
        return None if valid else report(&fault, item)
    finally:
        free(share_sums)
        release_pair(&source, &target)


def weigh_parts(weights, labels, Py_ssize_t parts):
    """The weight of each part of a cut that has been made."""
    cdef Py_buffer source, target
    cdef Cut plan
    cdef const int32_t* label
    cdef Py_ssize_t cells, start = 0, end
    cdef uint64_t unused = 0
    cdef list sums = [0] * parts
    borrow_pair(weights, &source, labels, &target)
    try:
        plan.weights, plan.itemsize = <const char*>source.buf, source.itemsize
        label, cells = <const int32_t*>target.buf, target.len // 4
        require(plan.itemsize in (1, 4, 8) and source.len == cells * plan.itemsize)
        while start < cells:
            end = start + 1
            while end < cells and label[end] == label[start]:
                end += 1
            require(0 < label[start] <= parts)
            sums[label[start] - 1] += weigh(&plan, start, end - start, &unused)
            start = end
        return sums
    finally:
        release_pair(&source, &target)


cdef Table first_table(Py_buffer* source, Py_buffer* target, int base) except *:
    require(source.ndim >= 2 and source.itemsize == 4 and source.len == 4 * target.len > 0)
    cdef Py_ssize_t pieces = source.shape[source.ndim - 2]
    require(source.shape[source.ndim - 1] == 4 and pieces <= INT32_MAX and base in (0, 1))
    return Table(<const int32_t*>source.buf, pieces, base)


def assemble(links, out, int base, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last):
    """Assemble items first..last, which must be `cols` wide."""
    cdef Py_buffer source, target
    cdef Table table
    cdef Outline outline
    cdef Fault fault
    cdef Py_ssize_t item
    cdef int32_t* grid
    cdef bint valid = True
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        require(0 <= first < last <= target.len // (4 * table.pieces) and cols > 0)
        with nogil:
            table.links += 4 * first * table.pieces
            grid = <int32_t*>target.buf + first * table.pieces
            first += assemble_many(table, grid, last - first, cols)
            for item in range(first, last):
                table.links = <const int32_t*>source.buf + 4 * item * table.pieces
                grid = <int32_t*>target.buf + item * table.pieces
                valid = find_outline(&table, &outline) and place_grid(&table, &outline, grid)
                if not valid:
                    diagnose(&table, &fault)
                elif outline.cols != cols:
                    valid = fail(&fault, Reason.OTHER_SHAPE, 0, 0)
                    fault.cols = outline.cols
                if not valid:
                    break
        return None if valid else report(&fault, item)
    finally:
        release_pair(&source, &target)


def frame(links, out, int base, Py_ssize_t bands):
    """The first item's width, and the rows in each of the `bands` that this starts, or 0 for none.

    The width of a table that will be refused is 1, or any other.
    """
    cdef Py_buffer source, target
    cdef Table table
    cdef Outline outline
    cdef Py_ssize_t cols = 1, band_rows = 0
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        with nogil:
            if find_outline(&table, &outline):
                cols = outline.cols
                if bands > 1:
                    band_rows = start_bands(&table, &outline, <int32_t*>target.buf, bands)
        return cols, band_rows
    finally:
        release_pair(&source, &target)


def place_band(links, out, int base, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last):
    """Place rows first..last of a framed grid, and say whether all their links agree."""
    cdef Py_buffer source, target
    cdef Table table
    cdef Py_ssize_t rows
    cdef bint valid
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        rows = table.pieces // max(cols, 1)
        require(rows * cols == table.pieces and 0 <= first < last <= rows)
        with nogil:
            valid = place_rows(&table, <int32_t*>target.buf, rows, cols, first, last)
        return valid
    finally:
        release_pair(&source, &target)
