"""The faces between cells, 64 at a time, as bits of a word.

A plane has a bit for each cell in C order, and a spare word at its end.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from gridfast._core.common cimport poll_signals


cdef enum:
    POLL_EVERY = 1 << 18  # cheap steps between looks for Ctrl-C


cdef struct Labels:
    const int32_t* cell  # the user's: compare them, but never index by them
    Py_ssize_t count
    Py_ssize_t shape[3]
    bint wrap[3]
    const int32_t* bridge_ends  # private, two for each bridge
    Py_ssize_t bridges
    uint64_t* labelled  # the plane of the cells that lie in a region


cdef struct Faces:
    # Each of the `count` cells from `first` on touches the cell `offset` before it.
    Py_ssize_t first, count, offset
    Py_ssize_t end, next_block, steps
    int kind  # twice the axis, plus 1 for its seam
    bint along_rows


cdef inline int poll_at(Py_ssize_t step) except -1 nogil:
    if (step + 1) & (POLL_EVERY - 1) == 0:
        poll_signals()
    return 0


cdef inline uint64_t packed(const uint8_t* flags) noexcept nogil:
    """64 bytes of 0 or 1 as bits. One product gathers eight in its top byte."""
    cdef uint64_t bits = 0
    cdef const uint8_t* f
    cdef int i
    for i in range(8):
        f = flags + 8 * i
        bits |= (
            <uint64_t>f[0] | <uint64_t>f[1] << 8 | <uint64_t>f[2] << 16 | <uint64_t>f[3] << 24
            | <uint64_t>f[4] << 32 | <uint64_t>f[5] << 40 | <uint64_t>f[6] << 48
            | <uint64_t>f[7] << 56
        ) * <uint64_t>0x0102040810204080ULL >> 56 << 8 * i
    return bits


cdef inline uint64_t differing(
    const int32_t* one, const int32_t* other, Py_ssize_t count
) noexcept nogil:
    """A bit for each of up to 64 places where the labels differ."""
    cdef uint8_t flags[64]
    cdef uint64_t bits = 0
    cdef Py_ssize_t i
    if count < 64:
        for i in range(count):
            bits |= <uint64_t>(one[i] != other[i]) << i
        return bits
    for i in range(64):  # compilers turn this into vector compares on every CPU
        flags[i] = one[i] != other[i]
    return packed(flags)


cdef inline uint64_t positive(const int32_t* labels, Py_ssize_t count) noexcept nogil:
    cdef uint8_t flags[64]
    cdef Py_ssize_t i
    for i in range(count):
        flags[i] = labels[i] > 0
    for i in range(count, 64):
        flags[i] = 0
    return packed(flags)


cdef inline uint64_t bits_from(const uint64_t* plane, Py_ssize_t cell) noexcept nogil:
    cdef int shift = cell & 63
    return plane[cell >> 6] >> shift | plane[(cell >> 6) + 1] << 1 << (63 - shift)


cdef inline bint bit_at(const uint64_t* plane, Py_ssize_t cell) noexcept nogil:
    return plane[cell >> 6] >> (cell & 63) & 1


cdef inline void set_bit(uint64_t* plane, Py_ssize_t cell) noexcept nogil:
    plane[cell >> 6] |= <uint64_t>1 << (cell & 63)


cdef inline int mark_labelled(Labels* labels) except -1 nogil:
    cdef Py_ssize_t word, whole = labels.count >> 6
    for word in range(whole):
        poll_at(word)
        labels.labelled[word] = positive(labels.cell + 64 * word, 64)
    labels.labelled[whole] = positive(labels.cell + 64 * whole, labels.count & 63)
    return 0


cdef inline Faces all_faces(bint along_rows) noexcept nogil:
    """A walk for `next_faces`. Without `along_rows`, the last axis gives only its seam."""
    return Faces(0, 0, 0, 0, 0, 0, 0, along_rows)


cdef inline bint next_block(Faces* faces, const Labels* labels) noexcept nogil:
    """Move to the next stretch of cells that all have a neighbour at one offset."""
    cdef Py_ssize_t stride, length
    cdef int axis
    cdef bint seam, wanted
    while faces.kind < 6:
        axis, seam = faces.kind >> 1, faces.kind & 1
        length = labels.shape[axis]
        wanted = labels.wrap[axis] if seam else axis < 2 or faces.along_rows
        if wanted and length > 1 and faces.next_block < labels.count:
            stride = (labels.shape[1] if axis < 1 else 1) * (labels.shape[2] if axis < 2 else 1)
            faces.offset = stride * (length - 1) if seam else stride
            faces.first = faces.next_block + faces.offset
            faces.end = faces.next_block = faces.next_block + stride * length
            return True
        faces.kind += 1
        faces.next_block = 0
    return False


cdef inline int next_faces(Faces* faces, const Labels* labels) except -1 nogil:
    """Move to the next 64 faces or fewer, and return whether there are any."""
    faces.steps += 64
    poll_at(faces.steps - 1)
    faces.first += faces.count
    if faces.first == faces.end and not next_block(faces, labels):
        return 0
    faces.count = min(64, faces.end - faces.first)
    return 1


cdef inline uint64_t between_labelled(const Faces* faces, const Labels* labels) noexcept nogil:
    """Which of the current faces have a region on both sides."""
    return (
        bits_from(labels.labelled, faces.first)
        & bits_from(labels.labelled, faces.first - faces.offset)
        & ~<uint64_t>0 >> (64 - faces.count)
    )


cdef inline uint64_t between_unlike(const Faces* faces, const Labels* labels) noexcept nogil:
    cdef const int32_t* here = labels.cell + faces.first
    return differing(here, here - faces.offset, faces.count)
