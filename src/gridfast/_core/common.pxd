"""What every kernel shares: borrowed buffers, scratch memory and portable intrinsics."""

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport malloc


cdef extern from "_core/platform.h" nogil:
    void prefetch "gf_prefetch"(const void* address)
    void prefetch_at "gf_prefetch_at"(const void* base, Py_ssize_t offset)
    int count_bits "gf_count_bits"(uint64_t bits)
    int lowest_bit "gf_lowest_bit"(uint64_t bits)
    void forbid "gf_forbid"(const void* address, size_t size)
    void permit "gf_permit"(const void* address, size_t size)
    # A value that another thread may change is read once, so that what was checked is what is used.
    int32_t read_once "gf_read_once"(const int32_t* address)


cdef enum:  # rough costs for `spend`, in nanoseconds
    CACHE_MISS = 128
    OVERLAPPED_MISS = 8  # one of many that are in flight together
    # Each poll may wait 5 ms for a busy thread's GIL, so polls are no closer than Ctrl-C needs.
    POLL_INTERVAL = 1 << 25


cdef inline int borrow_pair(
    source, Py_buffer* source_view, target, Py_buffer* target_view
) except -1:
    """Borrow an input and an int32 output, at a third of the cost of two typed memoryviews."""
    PyObject_GetBuffer(source, source_view, PyBUF_C_CONTIGUOUS)
    try:
        PyObject_GetBuffer(target, target_view, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE)
    except BaseException:
        PyBuffer_Release(source_view)
        raise
    if (
        target_view.itemsize != 4
        or <size_t>target_view.buf % 4
        or <size_t>source_view.buf % source_view.itemsize
    ):
        release_pair(source_view, target_view)
        raise ValueError("a kernel needs aligned buffers and an int32 output")
    return 0


cdef inline void release_pair(Py_buffer* source_view, Py_buffer* target_view) noexcept:
    PyBuffer_Release(source_view)
    PyBuffer_Release(target_view)


cdef inline int require(bint condition) except -1:
    """Guard a kernel's entry against a facade that passes sizes which do not agree."""
    if not condition:
        raise ValueError("a kernel was given buffers that do not fit its arguments")
    return 0


cdef inline int out_of_memory(size_t size) except -1 nogil:
    with gil:
        raise MemoryError(f"could not allocate {size} bytes of working memory")


cdef inline void* allocate(size_t size) except NULL nogil:
    cdef void* memory = malloc(size if size else 1)
    if memory == NULL:
        out_of_memory(size)
    return memory


cdef inline int poll_signals() except -1 nogil:
    """Let Ctrl-C through from a long loop."""
    with gil:
        PyErr_CheckSignals()
    return 0


cdef inline int spend(Py_ssize_t* spent, Py_ssize_t nanoseconds) except -1 nogil:
    """Add an estimate of some work to `spent`, and poll for Ctrl-C whenever enough has gathered."""
    spent[0] += nanoseconds
    if spent[0] >= POLL_INTERVAL:
        spent[0] = 0
        poll_signals()
    return 0
