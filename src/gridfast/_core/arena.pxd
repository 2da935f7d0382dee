"""The one owner of a job's working memory. All zeros is an empty arena.

A step takes what it needs and frees nothing. It may rewind the arena when it is done, and if it
fails, whoever made the arena releases all of it. Only one thread uses an arena at a time.
"""

from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from gridfast._core.common cimport allocate
from gridfast._core.containers cimport enlarged, zeros


cdef struct Holding:
    void* block
    void* field  # or the pointer to a block that may move


cdef struct Arena:
    Holding* held
    Py_ssize_t count, room


cdef inline int hold(Arena* arena, void* field) except -1 nogil:
    """Own whichever block a pointer has in the end. The pointer must outlast the holding."""
    arena.held = <Holding*>enlarged(arena.held, &arena.room, arena.count + 1, sizeof(Holding))
    arena.held[arena.count] = Holding(NULL, field)
    arena.count += 1
    return 0


cdef inline void* take(Arena* arena, Py_ssize_t count, size_t size) except NULL nogil:
    """An array of zeros."""
    hold(arena, NULL)
    arena.held[arena.count - 1].block = zeros(count, size)
    return arena.held[arena.count - 1].block


cdef inline void* take_unset(Arena* arena, Py_ssize_t count, size_t size) except NULL nogil:
    hold(arena, NULL)
    arena.held[arena.count - 1].block = allocate(count * size)
    return arena.held[arena.count - 1].block


cdef inline void discard(void* field) noexcept nogil:
    """Free a held pointer's block now, and leave the pointer NULL."""
    cdef void* block
    memcpy(&block, field, sizeof(block))
    memset(field, 0, sizeof(block))
    free(block)


cdef inline void rewind(Arena* arena, Py_ssize_t count) noexcept nogil:
    """Free all that came after the first `count` holdings, the latest first."""
    cdef Holding* last
    while arena.count > count:
        arena.count -= 1
        last = &arena.held[arena.count]
        discard(&last.block if last.field == NULL else last.field)


cdef inline void release(Arena* arena) noexcept nogil:
    rewind(arena, 0)
    discard(&arena.held)
    arena.room = 0
