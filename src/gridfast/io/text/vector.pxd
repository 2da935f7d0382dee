"""The vector scanner. It takes whole lines of plain integers, and stops at any other line."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy

from gridfast.io.text.lines cimport is_digit, next_line
from gridfast.io.text.numeral cimport Numeral, read_numeral, to_integer
from gridfast.io.text.state cimport Scan, store


cdef extern from "io/text/vector.h" nogil:
    Py_ssize_t gf_find_ends(
        const uint8_t* text, Py_ssize_t* blocks, char separator, bint signs,
        uint16_t* ends, Py_ssize_t* lines,
    )
    bint gf_convert_all(const uint8_t* text, const uint16_t* ends, Py_ssize_t count, int32_t* out)


cdef enum:
    WINDOW_BLOCKS = 64  # of 64 bytes
    WINDOW_SLOTS = WINDOW_BLOCKS * 32 + 8


cdef inline bint reread_long(
    Scan* scan, Py_ssize_t window, const uint16_t* ends, Py_ssize_t count, Py_ssize_t first
) noexcept nogil:
    """Read again the numbers that the vector step, which sees 8 bytes, may have cut short."""
    cdef const uint8_t* data = scan.text.data
    cdef Py_ssize_t i, start
    cdef Numeral numeral
    cdef int64_t value = 0
    for i in range(count):
        start = window + ends[i]
        if i and ends[i] - ends[i - 1] <= 8:
            continue
        while start and (is_digit(data[start - 1]) or data[start - 1] == c"-"):
            start -= 1
        read_numeral(&scan.text, start, &numeral)
        if not to_integer(scan, &numeral, start, &value):
            return False
        store(scan, first + i, value)
    return True


cdef inline void read_clean_lines(Scan* scan, char separator, Py_ssize_t stop) noexcept nogil:
    """Move on over clean lines, until past `stop`. Needs 8 bytes of text before scan.at."""
    cdef uint16_t ends[WINDOW_SLOTS]
    cdef int32_t values[WINDOW_SLOTS]
    cdef const uint8_t* text
    cdef Py_ssize_t window = scan.at, count = scan.found.count, blocks = WINDOW_BLOCKS
    cdef Py_ssize_t found, lines = 0, i, last, width = scan.columns
    cdef bint too_long
    while blocks == WINDOW_BLOCKS and scan.at < stop:
        text = scan.text.data + window
        blocks = min((scan.text.size - window) // 64, <Py_ssize_t>WINDOW_BLOCKS)
        found = gf_find_ends(text, &blocks, separator, scan.signs, ends, &lines)
        if found == 0 or count + found > scan.capacity:
            return
        ends[found] = ends[found + 1] = ends[found + 2] = ends[0]
        too_long = gf_convert_all(text, ends, found, values)
        if scan.typecode == c"i":
            memcpy(<int32_t*>scan.out + count, values, found * sizeof(int32_t))
        else:
            for i in range(found):
                (<int64_t*>scan.out)[count + i] = values[i]
        if too_long and not reread_long(scan, window, ends, found, count):
            return
        # Every row's last number must end a line, and no other number may.
        last = -1
        i = width - 1 - (count - scan.found.count)
        while i < found and text[ends[i]] != separator:
            last = i
            lines -= 1
            i += width
        if i < found or lines:
            return
        if last >= 0:
            scan.at = next_line(&scan.text, window + ends[last])
            scan.found.count = count + last + 1
            scan.found.rows = scan.found.count // width
        window += 64 * blocks
        count += found
