"""Working memory that Python owns, so that Ctrl-C can leave any loop without a leak."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_FromStringAndSize
from cpython.module cimport PyImport_ImportModule
from libc.string cimport memset

from gridfast._core.common cimport poll_signals


cdef enum:
    POLL_STEPS = 1 << 18  # not often, since taking the GIL can cost milliseconds
    HUGE_PAGE = 1 << 21  # bytes


cdef inline void* reserve(list scratch, Py_ssize_t count, size_t size) except NULL nogil:
    """Memory that lasts as long as `scratch`. Pages that are never touched cost nothing."""
    cdef Py_buffer view
    cdef Py_ssize_t words = count * size // 8 + 1
    with gil:
        if 8 * words < HUGE_PAGE:
            scratch.append(PyByteArray_FromStringAndSize(NULL, 8 * words))
        else:  # NumPy asks for huge pages, and nearly every access here is random
            scratch.append(PyImport_ImportModule("numpy").empty(words, "u8"))
        PyObject_GetBuffer(scratch[len(scratch) - 1], &view, PyBUF_WRITABLE)
        PyBuffer_Release(&view)
    return view.buf


cdef inline void* reserve_filled(
    list scratch, Py_ssize_t count, size_t size, int byte
) except NULL nogil:
    cdef void* memory = reserve(scratch, count, size)
    fill_bytes(memory, count * size, byte)
    return memory


cdef inline int fill_bytes(void* memory, size_t size, int byte) except -1 nogil:
    cdef size_t done = 0, chunk = 1 << 24
    while size - done > chunk:
        memset(<char*>memory + done, byte, chunk)
        done += chunk
        poll_signals()
    memset(<char*>memory + done, byte, size - done)
    return 0


cdef inline int poll_at(size_t step) except -1 nogil:
    """Let Ctrl-C through now and then in a loop."""
    if (step + 1) % POLL_STEPS == 0:
        poll_signals()
    return 0
