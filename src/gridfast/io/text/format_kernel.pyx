"""Integers as text, four digits at a time from a table."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from gridfast._core.common cimport require


cdef enum:
    CELL_BYTES = 24  # for any one cell, its separator, and the spare bytes of a 4-byte store


cdef struct Style:
    Py_ssize_t itemsize
    char separator
    const char* alphabet  # one character for each value
    uint32_t letters  # 0 to write numbers


cdef char FOUR_DIGITS[4 * 10000 + 4]
cdef uint8_t LEADING_ZEROS[10000]
cdef int entry
for entry in range(10000):
    FOUR_DIGITS[4 * entry] = c"0" + entry // 1000
    FOUR_DIGITS[4 * entry + 1] = c"0" + entry // 100 % 10
    FOUR_DIGITS[4 * entry + 2] = c"0" + entry // 10 % 10
    FOUR_DIGITS[4 * entry + 3] = c"0" + entry % 10
    LEADING_ZEROS[entry] = (entry < 1000) + (entry < 100) + (entry < 10)


cdef inline char* put_short(char* text, uint32_t value) noexcept nogil:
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


cdef char* put_long(char* text, uint64_t value) noexcept nogil:
    if value < 100_000_000:
        return put_short(text, <uint32_t>value)
    text = put_long(text, value // 10000)
    memcpy(text, FOUR_DIGITS + 4 * (value % 10000), 4)
    return text + 4


cdef inline char* put_number(char* text, int64_t value) noexcept nogil:
    if <uint64_t>value < 100_000_000:
        return put_short(text, <uint32_t>value)
    if value > 0:
        return put_long(text, value)
    text[0] = c"-"
    return put_long(text + 1, 0 - <uint64_t>value)


cdef char* put_cells(char* text, const void* cells, Py_ssize_t count, Style style) noexcept nogil:
    """Write cells of one row, each followed by the separator if there is one."""
    cdef Py_ssize_t i
    if style.letters:
        for i in range(count):
            text[0] = style.alphabet[min((<const uint32_t*>cells)[i], style.letters - 1)]
            text[1] = style.separator
            text += 1 + (style.separator != 0)
    elif style.itemsize == 4:
        for i in range(count):
            text = put_number(text, (<const int32_t*>cells)[i])
            text[0] = style.separator
            text += 1
    else:
        for i in range(count):
            text = put_number(text, (<const int64_t*>cells)[i])
            text[0] = style.separator
            text += 1
    return text


def format_cells(
    const uint8_t[::1] cells not None, Py_ssize_t itemsize, Py_ssize_t cols, Py_ssize_t first,
    char separator, bytes alphabet not None, bint triangle, uint8_t[::1] out not None,
):
    """Write as many cells from `first` on as `out` surely has room for, as lines of text.

    Return the next cell and the bytes written. `triangle` leaves out what is above the diagonal.
    """
    cdef Style style = Style(itemsize, separator, alphabet, len(alphabet))
    cdef Py_ssize_t row, end, stop, last
    cdef char* text = <char*>&out[0]
    require(itemsize == 4 if alphabet else separator and itemsize in (4, 8))
    last = min(first + out.shape[0] // CELL_BYTES, cells.shape[0] // itemsize)
    require(0 <= first < last and cols > 0 and <size_t>&cells[0] % itemsize == 0)
    with nogil:
        while first < last:
            row = first // cols
            end = row * cols + (min(row + 1, cols) if triangle else cols)
            stop = min(end, last)
            if first < stop:
                text = put_cells(text, &cells[first * itemsize], stop - first, style)
                if stop == end:
                    text += separator == 0
                    (text - 1)[0] = c"\n"
            first = (row + 1) * cols
    return last, text - <char*>&out[0]
