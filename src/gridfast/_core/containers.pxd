"""Growable lists, a heap and union-find. All zeros is an empty one; its owner frees `item`."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, realloc
from libc.string cimport memcpy

from gridfast._core.common cimport forbid, out_of_memory, permit


cdef struct List:
    int32_t* item
    Py_ssize_t count, room


cdef struct Entry:
    int64_t key
    int32_t node


cdef struct Heap:
    Entry* item
    Py_ssize_t count, room
    uint32_t clock


cdef inline int32_t bits_of(float value) noexcept nogil:
    """Floats that are not negative sort as their bits do, so those can be keys."""
    cdef int32_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline void* zeros(Py_ssize_t count, size_t size) except NULL nogil:
    cdef void* memory = calloc(count + 1, size)
    if memory == NULL:
        out_of_memory(count * size)
    return memory


cdef inline void* enlarged(
    void* items, Py_ssize_t* room, Py_ssize_t count, size_t size
) except NULL nogil:
    """`items` with room for `count` or more. On failure the old block is still the caller's."""
    if count <= room[0] and items != NULL:
        return items
    count = max(count, room[0] + room[0] // 2 + 4)
    items = realloc(items, count * size)
    if items == NULL:
        out_of_memory(count * size)
    room[0] = count
    return items


cdef inline int append(List* items, int32_t value) except -1 nogil:
    if items.count == items.room:
        items.item = <int32_t*>enlarged(items.item, &items.room, items.count + 1, sizeof(int32_t))
        forbid(items.item + items.count, (items.room - items.count) * sizeof(int32_t))
    permit(items.item + items.count, sizeof(int32_t))
    items.item[items.count] = value
    items.count += 1
    return 0


cdef inline void truncate(List* items, Py_ssize_t count) noexcept nogil:
    if count < items.count:
        forbid(items.item + count, (items.count - count) * sizeof(int32_t))
        items.count = count


cdef inline int push(Heap* heap, int64_t key, int32_t node) except -1 nogil:
    cdef Py_ssize_t at = heap.count
    if at == heap.room:
        heap.item = <Entry*>enlarged(heap.item, &heap.room, at + 1, sizeof(Entry))
    heap.count += 1
    while at > 0 and heap.item[(at - 1) >> 1].key < key:
        heap.item[at] = heap.item[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap.item[at].key = key
    heap.item[at].node = node
    return 0


cdef inline Entry pop(Heap* heap) noexcept nogil:
    """Remove the entry with the largest key. The heap must not be empty."""
    cdef Entry* item = heap.item
    cdef Entry top = item[0], last = item[heap.count - 1]
    cdef Py_ssize_t at = 0, child = 1, count = heap.count - 1
    heap.count = count
    while child < count:
        child += item[child + 1].key > item[child].key  # at worst this reads `last`
        if item[child].key <= last.key:
            break
        item[at] = item[child]
        at = child
        child = 2 * at + 1
    item[at] = last
    return top


cdef inline int64_t oldest_first(Heap* heap, int64_t rank) noexcept nogil:
    """A key that orders by `rank`, and then puts earlier entries ahead."""
    heap.clock -= 1
    return <int64_t>(<uint64_t>rank << 32 | heap.clock)


cdef inline int64_t rank_of(int64_t key) noexcept nogil:
    return key >> 32


cdef inline void clear(Heap* heap) noexcept nogil:
    heap.count = 0
    heap.clock = 0


cdef inline int32_t find_root(int32_t* parent, int32_t item) noexcept nogil:
    """In a union-find, halving the path on the way."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


cdef inline bint unite(int32_t* parent, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """True if they were apart. The earlier root wins, so no parent comes after its child."""
    cdef int32_t first = find_root(parent, <int32_t>a), second = find_root(parent, <int32_t>b)
    parent[max(first, second)] = min(first, second)
    return first != second
