"""Two quick scanners. Each takes whole lines while it fully understands them, and then stops."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy

from gridfast.io.text.numeral cimport Numeral, is_digit, read_numeral, to_integer
from gridfast.io.text.scan_state cimport Scan, store
from gridfast.io.text.text cimport Text, ends_line, next_line, peek
from gridfast.io.text.usual_cell cimport past_number, past_padding


cdef extern from "io/text/scan.h" nogil:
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
        if read_numeral(&scan.text, start, &numeral) < 0 or to_integer(&numeral, &value) != NULL:
            return False
        if scan.typecode == c"i" and value != <int32_t>value:
            return False
        store(scan, first + i, value)
    return True


cdef inline void read_clean_lines(Scan* scan, char separator) noexcept nogil:
    """Move on over whole clean lines. Needs 8 bytes of text before scan.at."""
    cdef uint16_t ends[WINDOW_SLOTS]
    cdef int32_t values[WINDOW_SLOTS]
    cdef const uint8_t* text
    cdef Py_ssize_t window = scan.at, count = scan.count, blocks = WINDOW_BLOCKS
    cdef Py_ssize_t found, lines = 0, i, last, width = scan.width
    cdef bint too_long
    while blocks == WINDOW_BLOCKS:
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
        i = width - 1 - (count - scan.count)
        while i < found and text[ends[i]] != separator:
            last = i
            lines -= 1
            i += width
        if i < found or lines:
            return
        if last >= 0:
            scan.at = next_line(&scan.text, window + ends[last])
            scan.count = count + last + 1
            scan.rows = scan.count // width
        window += 64 * blocks
        count += found


cdef inline char separator_on(const Text* text, Py_ssize_t at) noexcept nogil:
    if text.delimiter:
        return text.delimiter
    while is_digit(peek(text, at)) or peek(text, at) == c"-":
        at += 1
    return c"\t" if peek(text, at) == c"\t" else c" "


cdef inline const uint8_t* past_usual_row(Scan* scan, const uint8_t* at) noexcept nogil:
    """Where the row at `at` ends, or NULL with the counts left as they were."""
    cdef uint8_t delimiter = scan.text.delimiter
    cdef Py_ssize_t column, count = scan.count, empty_cells = 0
    cdef const uint8_t* end
    cdef int64_t value = 0
    cdef char role
    for column in range(scan.width):
        role = scan.roles[column]
        if delimiter and column:
            if at[0] != delimiter:
                return NULL
            at = past_padding(at + 1, delimiter)
        if role == c"t" and delimiter and at[0] != c'"' and at[0] < 0x80:
            while at[0] != delimiter and at[0] != c"\n" and at[0] != c"\r":
                at += 1
            continue
        end = past_number(at, delimiter, &value)
        if end == NULL:
            if role != c"o" or not delimiter:
                return NULL
            value, empty_cells = -1, empty_cells + 1
        else:
            at = past_padding(end, delimiter)
            if role == c"t" or role == c"e" or (value < 0 and not scan.signs):
                return NULL
            if scan.typecode == c"i" and value != <int32_t>value:
                return NULL
            if not delimiter and at == end and not ends_line(at[0]):
                return NULL
        store(scan, count, value)
        count += 1
    while delimiter and at[0] == delimiter:
        at += 1
    if not ends_line(at[0]) or empty_cells == scan.kept:
        return NULL
    scan.count, scan.rows = count, scan.rows + 1
    scan.empty_cells += empty_cells
    return at


cdef inline void read_usual_lines(Scan* shared, Py_ssize_t stop) noexcept nogil:
    """Move on over lines that start before `stop`, which is no further than `last_safe_end`."""
    cdef Scan scan = shared[0]  # a copy that the stores cannot alias stays in registers
    cdef const uint8_t* data = scan.text.data
    cdef const uint8_t* at
    while scan.at < stop and scan.count + scan.kept <= scan.capacity:
        at = data + scan.at
        if not ends_line(at[0]):
            at = past_padding(at, scan.text.delimiter)
            if ends_line(at[0]):  # tabs alone may be a row of empty cells
                break
            at = past_usual_row(&scan, at)
            if at == NULL:
                break
        while at[0] != c"\n" and at[0] != c"\r":
            at += 1
        scan.at = at - data + 1 + (at[0] == c"\r" and at[1] == c"\n")
    shared[0] = scan


cdef inline Py_ssize_t last_safe_end(const Text* text) noexcept nogil:
    """The last line end with 8 bytes after it, or a position before the text."""
    cdef Py_ssize_t at = text.size - 9
    while at >= 0 and text.data[at] != c"\n" and text.data[at] != c"\r":
        at -= 1
    return at
