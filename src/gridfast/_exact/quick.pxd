"""The usual call of a facade, straight into its kernel: one plain array, and one worker.

The door's checks in Python take several times as long as a small grid's kernel. An entry here
takes the facade's arguments as they came, and returns the result or None. It words no error:
whatever it does not take or its kernel refuses goes through the door.
"""

from cpython.buffer cimport PyBUF_ND, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_Clear
from cpython.long cimport PyLong_AsLongAndOverflow, PyLong_CheckExact
from cpython.object cimport Py_TYPE, PyObject
from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.common cimport allocate
from gridfast._core.link_table cimport Table
from gridfast._core.narrow cimport narrow_all
from gridfast._exact.assemble_kernel cimport Outline, find_outline, place_grid
from gridfast._exact.cut_kernel cimport Cut, cut_grid, plan_cut
from gridfast._exact.faults cimport Fault
from gridfast._exact.fill_kernel cimport MAX_SIDE, fill_board


cdef extern from "Python.h":
    # Under the limited API, Cython's own calls build a tuple.
    object PyObject_CallFunctionObjArgs(PyObject* function, ...)
    # Unlike Cython's declaration, this leaves the error for the caller to clear.
    int try_buffer "PyObject_GetBuffer"(object owner, Py_buffer* view, int flags)


cdef struct NumPy:  # what is needed of it, as Python objects
    PyObject* ndarray
    PyObject* empty
    PyObject* int32
    PyObject* int64
    PyObject* boolean


cdef enum:
    NOT_PLAIN = -2
    # A smaller grid keeps the GIL: it is done in microseconds, and taking the GIL back from a busy
    # thread takes milliseconds.
    MIN_UNLOCKED_CELLS = 1 << 12
    SMALL_CELLS = 1 << 17  # for a copy of which malloc has room at hand
    # With less than this for each, starting a thread costs more than it saves.
    FILL_CELLS_PER_WORKER = 1 << 21
    CUT_CELLS_PER_WORKER = 1 << 20
    PIECES_PER_WORKER = 1 << 18


cdef inline long plain_int(PyObject* value) noexcept:
    """The value of a true int from -1 to 2^31 - 1, or else NOT_PLAIN."""
    cdef int overflow = 0
    cdef long number = NOT_PLAIN
    if PyLong_CheckExact(<object>value):
        number = PyLong_AsLongAndOverflow(<object>value, &overflow)
    return number if -1 <= number <= INT32_MAX and not overflow else NOT_PLAIN


cdef inline bint runs_alone(PyObject* workers, Py_ssize_t shares) noexcept:
    cdef long count = plain_int(workers)
    return count == 1 or ((count > 1 or count == -1) and shares < 2)


cdef inline bint is_plain(const NumPy* numpy, dtype) except -1:
    """Asking for a buffer's format would cost more: NumPy spells it anew each time."""
    if <PyObject*>dtype in (numpy.int32, numpy.int64, numpy.boolean):
        return True
    return dtype in (<object>numpy.int32, <object>numpy.int64, <object>numpy.boolean)  # unpickled


cdef inline bint borrow_plain(
    const NumPy* numpy, PyObject* array, Py_buffer* view, int ndim, int flags
) except -1:
    """Borrow a C-ordered, aligned array of booleans, int32 or int64, of `ndim` axes, not empty."""
    if <PyObject*>Py_TYPE(<object>array) != numpy.ndarray:
        return False
    if not is_plain(numpy, (<object>array).dtype):
        return False
    if try_buffer(<object>array, view, PyBUF_ND | flags) < 0:
        PyErr_Clear()
        return False
    if view.ndim == ndim and view.len > 0 and <size_t>view.buf & (view.itemsize - 1) == 0:
        return True
    PyBuffer_Release(view)
    return False


cdef inline object borrow_result(
    const NumPy* numpy, PyObject* out, Py_buffer* view, Py_ssize_t rows, Py_ssize_t cols,
    const Py_buffer* source,
):
    """`out` or a new array, borrowed. None unless `out` fits and lies apart from `source`."""
    if <object>out is None:
        shape = rows, cols
        grid = PyObject_CallFunctionObjArgs(numpy.empty, <PyObject*>shape, numpy.int32, NULL)
        PyObject_GetBuffer(grid, view, PyBUF_WRITABLE)
        return grid
    if not borrow_plain(numpy, out, view, 2, PyBUF_WRITABLE):
        return None
    if view.itemsize == 4 and view.shape[0] == rows and view.shape[1] == cols and (
        <size_t>view.buf >= <size_t>source.buf + source.len
        or <size_t>source.buf >= <size_t>view.buf + view.len
    ):
        return <object>out
    PyBuffer_Release(view)
    return None


cdef inline int32_t* as_int32(const Py_buffer* source) except? NULL:
    """The source's own memory, or a copy for `release_int32`. NULL is for the door."""
    cdef int32_t* values = <int32_t*>source.buf
    if source.itemsize == 4:
        return values
    if source.itemsize != 8 or source.len > 32 * SMALL_CELLS:
        return NULL
    values = <int32_t*>allocate(source.len // 2)
    if not narrow_all(<const int64_t*>source.buf, values, source.len // 8):
        free(values)
        return NULL
    return values


cdef inline void release_int32(Py_buffer* source, const int32_t* values) noexcept:
    if <void*>values != source.buf:
        free(<void*>values)
    PyBuffer_Release(source)


cdef inline object quick_fill(const NumPy* numpy, PyObject** arguments):
    """(diagonal, out, workers)"""
    cdef Py_buffer source, target
    cdef Fault fault
    cdef const int32_t* values = NULL
    cdef Py_ssize_t side
    cdef bint valid
    if not borrow_plain(numpy, arguments[0], &source, 1, 0):
        return None
    try:
        side = source.shape[0]
        if side <= MAX_SIDE and runs_alone(arguments[2], side * side // FILL_CELLS_PER_WORKER):
            values = as_int32(&source)
        if values == NULL:
            return None
        board = borrow_result(numpy, arguments[1], &target, side, side, &source)
        if board is None:
            return None
        try:
            if side * side < MIN_UNLOCKED_CELLS:
                valid = fill_board(values, <int32_t*>target.buf, side, 0, side, &fault)
            else:
                with nogil:
                    valid = fill_board(values, <int32_t*>target.buf, side, 0, side, &fault)
        finally:
            PyBuffer_Release(&target)
    finally:
        release_int32(&source, values)
    return board if valid else None


cdef inline object quick_cut(const NumPy* numpy, PyObject** arguments):
    """(weights, parts, out, workers)"""
    cdef Py_buffer source, target
    cdef Cut cut
    cdef Fault fault
    cdef Py_ssize_t rows, cols, parts
    cdef bint valid
    if not borrow_plain(numpy, arguments[0], &source, 2, 0):
        return None
    try:
        rows, cols, parts = source.shape[0], source.shape[1], plain_int(arguments[1])
        if not (0 < parts <= rows * cols <= INT32_MAX and runs_alone(arguments[3], 1)):
            return None
        labels = borrow_result(numpy, arguments[2], &target, rows, cols, &source)
        if labels is None:
            return None
        try:
            plan_cut(&cut, source.itemsize, rows, cols, parts)
            if rows * cols < MIN_UNLOCKED_CELLS:
                valid = cut_grid(&cut, source.buf, <int32_t*>target.buf, &fault)
            else:
                with nogil:
                    valid = cut_grid(&cut, source.buf, <int32_t*>target.buf, &fault)
        finally:
            PyBuffer_Release(&target)
    finally:
        PyBuffer_Release(&source)
    return labels if valid else None


cdef inline object quick_assemble(const NumPy* numpy, PyObject** arguments):
    """(links, base, out, workers)"""
    cdef Py_buffer source, target
    cdef Table table
    cdef Outline outline
    cdef bint valid
    table.links, table.base = NULL, <int32_t>plain_int(arguments[1])
    if table.base not in (0, 1) or not borrow_plain(numpy, arguments[0], &source, 2, 0):
        return None
    try:
        table.pieces = source.shape[0]
        if source.shape[1] == 4 and table.pieces <= INT32_MAX:
            if runs_alone(arguments[3], table.pieces // PIECES_PER_WORKER):
                table.links = as_int32(&source)
        if table.links == NULL or not find_outline(&table, &outline):
            return None
        grid = borrow_result(numpy, arguments[2], &target, outline.rows, outline.cols, &source)
        if grid is None:
            return None
        try:
            if table.pieces < MIN_UNLOCKED_CELLS:
                valid = place_grid(&table, &outline, <int32_t*>target.buf)
            else:
                with nogil:
                    valid = place_grid(&table, &outline, <int32_t*>target.buf)
        finally:
            PyBuffer_Release(&target)
    finally:
        release_int32(&source, table.links)
    return grid if valid else None
