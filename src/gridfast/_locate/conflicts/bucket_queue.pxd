"""A priority queue of few levels, first in and first out on each. All zeros is an empty one."""

from libc.stdint cimport int32_t
from libc.stdlib cimport free

from gridfast._core.containers cimport List, append


cdef enum:
    LEVELS = 384


cdef struct BucketQueue:
    List waiting[LEVELS]
    Py_ssize_t head[LEVELS]
    int top  # no level above it holds anything


cdef inline int enqueue(BucketQueue* queue, int level, int32_t item) except -1 nogil:
    queue.top = max(queue.top, level)
    return append(&queue.waiting[level], item)


cdef inline bint has_next(BucketQueue* queue) noexcept nogil:
    """Lower `top` to the highest level that holds anything, and say if there is one."""
    while queue.head[queue.top] == queue.waiting[queue.top].count:
        queue.head[queue.top] = queue.waiting[queue.top].count = 0
        if queue.top == 0:
            return False
        queue.top -= 1
    return True


cdef inline int32_t peek(const BucketQueue* queue, Py_ssize_t ahead) noexcept nogil:
    """An item of the top level: the one so far ahead, or else the last."""
    cdef const List* level = &queue.waiting[queue.top]
    return level.item[min(queue.head[queue.top] + ahead, level.count - 1)]


cdef inline int32_t dequeue(BucketQueue* queue) noexcept nogil:
    cdef int32_t item = peek(queue, 0)
    queue.head[queue.top] += 1
    return item


cdef inline void free_queue(BucketQueue* queue) noexcept nogil:
    cdef int level
    for level in range(LEVELS):
        free(queue.waiting[level].item)
