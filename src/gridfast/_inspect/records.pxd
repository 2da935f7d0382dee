"""Lists of three numbers a record, sorted in linear time. The owner frees `item` and `spare`."""

from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.containers cimport enlarged
from gridfast._inspect.faces cimport poll_at


cdef enum:
    DIGIT_BITS = 11  # as many as leave the ends of all buckets in the second-level cache
    PAGE_RECORDS = 256  # no more than fill a page


cdef struct Record:
    uint32_t field[3]


cdef struct Records:
    Record* item
    Record* spare
    Py_ssize_t count, room, spare_room


cdef inline Records no_records() noexcept nogil:
    return Records(NULL, NULL, 0, 0, 0)


cdef inline void release(Records* records) noexcept nogil:
    free(records.item)
    free(records.spare)


cdef inline int reserve(Records* records, Py_ssize_t more) except -1 nogil:
    records.item = <Record*>enlarged(
        records.item, &records.room, records.count + more, sizeof(Record)
    )
    return 0


cdef inline void put(Records* records, int32_t a, int32_t b, int32_t c) noexcept nogil:
    """Add a record for which room has been reserved."""
    cdef uint32_t* field = records.item[records.count].field
    field[0], field[1], field[2] = a, b, c
    records.count += 1


cdef inline int sort_by_digit(Records* records, int field, int shift, int bits) except -1 nogil:
    cdef Py_ssize_t places[1 << DIGIT_BITS]
    cdef Py_ssize_t i, digit, total = 0, count = records.count, mask = (1 << bits) - 1
    cdef Record* source = records.item
    cdef Record* target = records.spare
    memset(places, 0, (mask + 1) * sizeof(Py_ssize_t))
    for i in range(count):
        poll_at(i)
        places[source[i].field[field] >> shift & mask] += 1
    for digit in range(mask + 1):
        places[digit], total = total, total + places[digit]
    for i in range(count):
        poll_at(i)
        digit = source[i].field[field] >> shift & mask
        target[places[digit]] = source[i]
        places[digit] += 1
    records.item, records.spare = target, source
    records.room, records.spare_room = records.spare_room, records.room
    return 0


cdef inline int sort_by(Records* records, int field) except -1 nogil:
    """A stable radix sort, over the bits that the field uses."""
    cdef uint32_t used = 0
    cdef Py_ssize_t i
    cdef int bits = 0, passes, done
    for i in range(records.count):
        poll_at(i)
        used |= records.item[i].field[field]
    while used:
        bits, used = bits + 1, used >> 1
    records.spare = <Record*>enlarged(
        records.spare, &records.spare_room, records.count, sizeof(Record)
    )
    # Touched first by the sort, all pages would fault between two polls.
    for i in range(records.count // PAGE_RECORDS):
        poll_at((i + 1) * PAGE_RECORDS - 1)
        records.spare[i * PAGE_RECORDS].field[0] = 0
    passes = (bits + DIGIT_BITS - 1) // DIGIT_BITS
    for done in range(passes):
        i = (bits + passes - 1) // passes
        sort_by_digit(records, field, done * <int>i, <int>i)
    return 0
