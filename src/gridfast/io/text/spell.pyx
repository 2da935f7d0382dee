"""Integers as text, four digits at a time from a table."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from gridfast._core.common cimport require


cdef enum:
    ROOM = 24  # for any one cell, its separator, and the spare bytes of a 4-byte store

CELL_BYTES = ROOM


cdef struct Style:
    Py_ssize_t itemsize
    char separator
    const char* alphabet  # one character for each value, or NULL to write numbers
    uint32_t letters


cdef char FOUR_DIGITS[4 * 10000 + 4]
cdef uint8_t LEADING_ZEROS[10000]


cdef void make_tables() noexcept:
    cdef int value
    for value in range(10000):
        FOUR_DIGITS[4 * value] = c"0" + value // 1000
        FOUR_DIGITS[4 * value + 1] = c"0" + value // 100 % 10
        FOUR_DIGITS[4 * value + 2] = c"0" + value // 10 % 10
        FOUR_DIGITS[4 * value + 3] = c"0" + value % 10
        LEADING_ZEROS[value] = (value < 1000) + (value < 100) + (value < 10)


make_tables()


cdef inline char* spell_short(char* text, uint32_t value) noexcept nogil:
    """Write a value below 10^8, and return the end."""
    cdef uint32_t high = value // 10000
    cdef uint32_t lead = high if high else value
    cdef Py_ssize_t zeros = LEADING_ZEROS[lead]
    memcpy(text, FOUR_DIGITS + 4 * lead + zeros, 4)
    text += 4 - zeros
    if high:
        memcpy(text, FOUR_DIGITS + 4 * (value - 10000 * high), 4)
        text += 4
    return text


cdef char* spell_long(char* text, uint64_t value) noexcept nogil:
    if value < 100_000_000:
        return spell_short(text, <uint32_t>value)
    text = spell_long(text, value // 10000)
    memcpy(text, FOUR_DIGITS + 4 * (value % 10000), 4)
    return text + 4


cdef inline char* spell_number(char* text, int64_t value) noexcept nogil:
    if <uint64_t>value < 100_000_000:
        return spell_short(text, <uint32_t>value)
    if value > 0:
        return spell_long(text, value)
    text[0] = c"-"
    return spell_long(text + 1, 0 - <uint64_t>value)


cdef char* spell_run(char* text, const char* cells, Py_ssize_t count, Style style) noexcept nogil:
    """Write cells of one row, each followed by the separator if there is one."""
    cdef Py_ssize_t i
    if style.alphabet != NULL:
        for i in range(count):
            text[0] = style.alphabet[min((<const uint32_t*>cells)[i], style.letters - 1)]
            text[1] = style.separator
            text += 1 + (style.separator != 0)
    elif style.itemsize == 4:
        for i in range(count):
            text = spell_number(text, (<const int32_t*>cells)[i])
            text[0] = style.separator
            text += 1
    else:
        for i in range(count):
            text = spell_number(text, (<const int64_t*>cells)[i])
            text[0] = style.separator
            text += 1
    return text


def spell(
    grid, Py_ssize_t first, Py_ssize_t last, char separator, bytes alphabet, bint triangle, out
):
    """Write cells first..last of a 2-D grid as lines of text, and return the bytes written.

    `out` needs CELL_BYTES for each cell. `triangle` leaves out the cells above the diagonal.
    """
    cdef Py_buffer source, target
    cdef Style style
    cdef Py_ssize_t cols, row, end, stop
    cdef char* text
    style.separator, style.alphabet, style.letters = separator, NULL, 0
    if alphabet:
        style.alphabet, style.letters = alphabet, len(alphabet)
    PyObject_GetBuffer(grid, &source, PyBUF_C_CONTIGUOUS)
    memset(&target, 0, sizeof(target))
    try:
        PyObject_GetBuffer(out, &target, PyBUF_WRITABLE)
        style.itemsize = source.itemsize
        require(source.ndim == 2 and <size_t>source.buf % source.itemsize == 0)
        require(source.itemsize == 4 if alphabet else separator and source.itemsize in (4, 8))
        require(0 <= first < last <= source.len // source.itemsize)
        require(last - first <= target.len // ROOM)
        cols = source.shape[1]
        text = <char*>target.buf
        with nogil:
            while first < last:
                row = first // cols
                end = row * cols + (min(row + 1, cols) if triangle else cols)
                stop = min(end, last)
                if first < stop:
                    text = spell_run(
                        text, <const char*>source.buf + first * style.itemsize, stop - first, style
                    )
                    if stop == end:
                        text += separator == 0
                        (text - 1)[0] = c"\n"
                first = (row + 1) * cols
        return text - <char*>target.buf
    finally:
        PyBuffer_Release(&source)
        PyBuffer_Release(&target)
