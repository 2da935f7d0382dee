"""Rows of numbers in text.

This plain scanner takes every form that the formats allow, and finds every fault. On a vector
path, those of scan_ahead.pxd run before it and hand back whatever they do not fully understand.
"""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, NAN
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

from gridfast._core cimport cpu
from gridfast._core.common cimport Fault, fail, require
from gridfast.io.text.numeral cimport Numeral, is_digit, read_numeral, to_integer, to_real
from gridfast.io.text.scan_ahead cimport (
    last_safe_end, read_clean_lines, read_usual_lines, separator_on
)
from gridfast.io.text.scan_state cimport Scan, store
from gridfast.io.text.text cimport Text, ends_line, is_empty_row, next_line, peek, skip_blanks


cdef enum:
    UNTIDY_STRETCH = 1 << 15  # bytes to wait before trying clean lines again, when they gain little


cdef inline bint refuse(Scan* scan, const char* name, Py_ssize_t at) noexcept nogil:
    return fail(&scan.fault, name, at, 0, 0, 0)


cdef inline bint keep_number(Scan* scan, const Numeral* numeral, Py_ssize_t at) noexcept nogil:
    cdef const char* fault
    cdef int64_t value = 0
    cdef double real
    if scan.count == scan.capacity:
        return refuse(scan, "full", at)
    if numeral.grouped:
        return refuse(scan, "grouped", at)
    if numeral.negative and numeral.mantissa and not scan.signs:
        return refuse(scan, "negative", at)
    if scan.typecode == c"d":
        real = to_real(&scan.text, numeral)
        if real == INFINITY or real == -INFINITY:
            return refuse(scan, "too large", at)
        (<double*>scan.out)[scan.count] = real
    else:
        fault = to_integer(numeral, &value)
        if fault != NULL:
            return refuse(scan, fault, at)
        if scan.typecode == c"i" and value != <int32_t>value:
            return refuse(scan, "too large", at)
        store(scan, scan.count, value)
    scan.count += 1
    return True


cdef bint keep_empty(Scan* scan, char role, Py_ssize_t at) noexcept nogil:
    if role == c"n":
        return refuse(scan, "empty cell", at)
    if role == c"o" or role == c"f":
        if scan.count == scan.capacity:
            return refuse(scan, "full", at)
        if role == c"f":
            (<double*>scan.out)[scan.count] = NAN
        else:
            store(scan, scan.count, -1)
        scan.count += 1
        scan.empty_cells += 1
    return True


cdef inline bint ends_cell(const Text* text, uint8_t byte) noexcept nogil:
    return ends_line(byte) or (text.delimiter and byte == text.delimiter)


cdef bint skip_text(Scan* scan) noexcept nogil:
    cdef const Text* text = &scan.text
    cdef Py_ssize_t at = scan.at
    cdef uint8_t byte
    while peek(text, at) == c'"':  # again after a doubled quote
        at += 1
        while peek(text, at) != c'"':
            # Such a cell could as well be a stray quote that swallows the rows after it.
            if peek(text, at) == c"\n" or peek(text, at) == c"\r":
                return refuse(scan, "open quote", scan.at)
            at += 1
        at += 1
    while True:
        byte = peek(text, at)
        if byte != c"#" and ends_cell(text, byte):
            break
        if not text.delimiter and (byte == c" " or byte == c"\t"):
            break
        at += 1
    scan.at = skip_blanks(text, at)
    return True


cdef inline bint read_cell(Scan* scan, char role) noexcept nogil:
    """Read the cell at scan.at, and stop at the delimiter, the next cell or the line's end."""
    cdef const Text* text = &scan.text
    cdef Py_ssize_t start = scan.at, end, after
    cdef bint quoted = peek(text, start) == c'"', empty
    cdef Numeral numeral = Numeral(0, 0, 0, 0, False, False, False, False)
    if role == c"t":
        return skip_text(scan)
    if quoted:
        start = skip_blanks(text, start + 1)
    empty = peek(text, start) == c'"' if quoted else ends_cell(text, peek(text, start))
    if role == c"e" and not empty:
        return refuse(scan, "extra cell", start)
    end = start if empty else read_numeral(text, start, &numeral)
    if end < 0:
        return refuse(scan, "not a number", start)
    after = skip_blanks(text, end)
    if quoted:
        if peek(text, after) != c'"':
            return refuse(scan, "not a number", scan.at)
        after = skip_blanks(text, after + 1)
    if not ends_cell(text, peek(text, after)) and (text.delimiter or after == end):
        return refuse(scan, "not a number", scan.at)
    scan.at = after
    return keep_empty(scan, role, start) if empty else keep_number(scan, &numeral, start)


cdef bint read_row(Scan* scan) noexcept nogil:
    cdef const Text* text = &scan.text
    cdef Py_ssize_t column = 0, first = scan.count
    cdef char role
    while True:
        scan.at = skip_blanks(text, scan.at)
        if scan.width:
            role = scan.roles[column] if column < scan.width else c"e"
        else:
            role = c"e" if text.delimiter and is_empty_row(text, scan.at) else c"n"
        if not read_cell(scan, role):
            return False
        column += 1
        if ends_line(peek(text, scan.at)):
            break
        scan.at += text.delimiter != 0
    if scan.width and scan.count - first < scan.kept:
        return fail(&scan.fault, "short row", scan.at, scan.count - first, 0, 0)
    if scan.lengths != NULL and scan.rows < scan.row_capacity:
        scan.lengths[scan.rows] = <int32_t>min(scan.count - first, <Py_ssize_t>INT32_MAX)
    scan.rows += 1
    return True


cdef bint has_tab_for_each_column(const Scan* scan, Py_ssize_t at) noexcept nogil:
    cdef Py_ssize_t tabs = 0
    while not ends_line(peek(&scan.text, at)):
        tabs += peek(&scan.text, at) == c"\t"
        at += 1
    return tabs > 0 and tabs == scan.width - 1


cdef bint holds_no_row(const Scan* scan, Py_ssize_t at) noexcept nogil:
    if is_digit(peek(&scan.text, at)) or not is_empty_row(&scan.text, at):
        return False
    if scan.roles[0] == c"f":  # a row of empty cells is a row of NaN
        return ends_line(peek(&scan.text, skip_blanks(&scan.text, at)))
    if scan.kept == scan.width or peek(&scan.text, skip_blanks(&scan.text, at)) == c"#":
        return True
    # After a delimiter, a # may start a cell of text and not a comment.
    while not ends_line(peek(&scan.text, at)):
        at += 1
    return peek(&scan.text, at) != c"#"


cdef bint read_line(Scan* scan) noexcept nogil:
    cdef Py_ssize_t start = scan.at, count = scan.count
    cdef Fault first_fault
    cdef bint valid
    if holds_no_row(scan, start):
        if scan.first_gap < 0 and (
            has_tab_for_each_column(scan, start)
            or not ends_line(peek(&scan.text, skip_blanks(&scan.text, start)))
        ):
            scan.first_gap, scan.rows_before_gap = start, scan.rows
    elif not read_row(scan):
        if scan.text.delimiter or not has_tab_for_each_column(scan, start):
            return False
        # Tabs are padding, unless only reading them as delimiters makes the row whole.
        first_fault = scan.fault
        scan.at, scan.count, scan.text.delimiter = start, count, c"\t"
        valid = read_row(scan)
        scan.text.delimiter = 0
        if not valid:
            scan.fault = first_fault
            return False
    scan.at = next_line(&scan.text, scan.at)
    return True


cdef bint read_lines(Scan* scan) noexcept nogil:
    cdef bint quick = cpu.vectorised and scan.kept > 0 and scan.typecode != c"d"
    cdef Py_ssize_t safe_end = last_safe_end(&scan.text) if quick else 0, before
    cdef Py_ssize_t retry_at = 8 if quick and scan.kept == scan.width else scan.text.size
    while scan.at < scan.text.size:
        if scan.at >= retry_at:
            before = scan.at
            read_clean_lines(scan, separator_on(&scan.text, scan.at))
            retry_at = scan.at + (128 if scan.at - before > 4096 else <Py_ssize_t>UNTIDY_STRETCH)
        if scan.at < safe_end:
            read_usual_lines(scan, min(retry_at, safe_end))
        if scan.at < min(retry_at, scan.text.size) and not read_line(scan):
            return False
    return True


def count_lines(const uint8_t[::1] text not None):
    """The number of lines, or up to two more."""
    cdef Py_ssize_t size = text.shape[0], start, i, lines = 2
    cdef const uint8_t* data = &text[0] if size else NULL
    cdef uint8_t ends
    with nogil:
        # Byte-wide sums of short runs let the compiler count a whole vector at a time.
        for start in range(0, size - 1, 240):
            ends = 0
            for i in range(start, min(start + 240, size - 1)):
                ends += (data[i] == c"\n") | ((data[i] == c"\r") & (data[i + 1] != c"\n"))
            lines += ends
    return lines


def scan_numbers(
    const uint8_t[::1] text not None,
    Py_ssize_t start,
    uint8_t delimiter,
    bytes roles not None,
    bint signs,
    out,
    int32_t[::1] lengths,
):
    """Read rows from `start` on into `out`, a memoryview of int32, int64 or float64.

    Empty `roles` mean rows of any length; `lengths`, if given, takes those lengths. Return the
    counts of numbers, rows and empty cells; where the first row of empty cells stands if rows
    follow it, else -1; and a fault (name, position, numbers in a short row) or None.
    """
    cdef Scan scan
    cdef Py_buffer target
    cdef bint valid
    require(0 <= start < text.shape[0] and out.format in ("i", "q", "d"))
    scan.text = Text(&text[0], text.shape[0], delimiter)
    require(out.format == "d" or b"f" not in roles)
    scan.roles, scan.width, scan.kept = roles, len(roles), sum(map(roles.count, b"nof"))
    scan.signs, scan.typecode = signs, ord(out.format)
    scan.row_capacity = 0 if lengths is None else lengths.shape[0]
    scan.lengths = &lengths[0] if scan.row_capacity else NULL
    scan.at, scan.first_gap = start, -1
    scan.count = scan.rows = scan.empty_cells = scan.rows_before_gap = 0
    PyObject_GetBuffer(out, &target, PyBUF_WRITABLE)
    scan.out, scan.capacity = target.buf, target.len // target.itemsize
    with nogil:
        valid = read_lines(&scan)
    PyBuffer_Release(&target)
    return (
        scan.count,
        scan.rows,
        scan.empty_cells,
        scan.first_gap if scan.rows > scan.rows_before_gap else -1,
        None if valid else (scan.fault.name.decode("ascii"), scan.fault.a, scan.fault.b),
    )
