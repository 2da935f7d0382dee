"""Recognises the usual call of a facade: one plain int32 or int64 array, and one worker.

The door's checks in Python take ten times as long as a small grid's kernel. These raise nothing:
whatever they do not take goes through the door, which alone words the errors.
"""

from cpython.buffer cimport (
    PyBUF_FORMAT, PyBUF_ND, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from cpython.exc cimport PyErr_Clear
from cpython.long cimport PyLong_AsLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX


cdef extern from "Python.h":
    # Unlike Cython's declaration, this leaves the error for the caller to clear.
    int try_buffer "PyObject_GetBuffer"(object owner, Py_buffer* view, int flags)
    # Under the limited API, Cython's own calls build a tuple.
    object PyObject_CallFunctionObjArgs(object function, ...)


cdef enum:
    NOT_PLAIN = -2


cdef inline long plain_int(value) noexcept:
    """The value of a true int from -1 to 2^31 - 1, or else NOT_PLAIN."""
    cdef int overflow = 0
    cdef long number = NOT_PLAIN
    if PyLong_CheckExact(value):
        number = PyLong_AsLongAndOverflow(value, &overflow)
    return number if -1 <= number <= INT32_MAX and not overflow else NOT_PLAIN


cdef inline bint borrow_plain(array, ndarray, Py_buffer* view, int ndim, int flags) noexcept:
    """Borrow a C-ordered, aligned array of booleans, int32 or int64, of `ndim` axes, not empty."""
    cdef char code
    if type(array) is not ndarray:
        return False
    if try_buffer(array, view, PyBUF_ND | PyBUF_FORMAT | flags) < 0:
        PyErr_Clear()
        return False
    # NumPy starts the format of an unaligned or byte-swapped array with another letter.
    code = view.format[0]
    if view.ndim == ndim and view.len > 0 and (code == b"?" or code in b"ilq"):
        return True
    PyBuffer_Release(view)
    return False


cdef inline bint borrow_out(
    out, ndarray, Py_buffer* view, Py_ssize_t rows, Py_ssize_t cols, const Py_buffer* source
) noexcept:
    """Borrow a writable int32 grid of this shape that lies apart from `source`."""
    if not borrow_plain(out, ndarray, view, 2, PyBUF_WRITABLE):
        return False
    if view.itemsize == 4 and view.shape[0] == rows and view.shape[1] == cols and (
        <size_t>view.buf >= <size_t>source.buf + source.len
        or <size_t>source.buf >= <size_t>view.buf + view.len
    ):
        return True
    PyBuffer_Release(view)
    return False


cdef inline object new_grid(empty, int32, Py_buffer* view, Py_ssize_t rows, Py_ssize_t cols):
    """A new array, borrowed."""
    shape = rows, cols
    grid = PyObject_CallFunctionObjArgs(empty, <PyObject*>shape, <PyObject*>int32, NULL)
    PyObject_GetBuffer(grid, view, PyBUF_WRITABLE)
    return grid
