"""The plain scanner: a row's cells in every form that the formats allow, and every fault."""

from libc.math cimport NAN, isinf
from libc.stdint cimport int64_t, uint8_t, uint64_t

from gridfast.io.text.faults cimport Reason
from gridfast.io.text.lines cimport (
    Text, ends_line, is_break, is_digit, is_empty_row, peek, skip_blanks
)
from gridfast.io.text.numeral cimport Numeral, read_numeral, read_word, to_integer, to_real
from gridfast.io.text.state cimport Scan, refuse, store


cdef inline bint keep_number(Scan* scan, const Numeral* n, Py_ssize_t at) noexcept nogil:
    cdef int64_t value = 0
    cdef double real
    if n.mark:
        if n.decimals != 3 or n.digits > 6 or n.mantissa < 1000 or n.has_power:
            scan.decimal[n.mark == c","] = True
        elif scan.grouped[n.mark == c","] < 0:
            scan.grouped[n.mark == c","] = at
    if n.negative and n.mantissa and not scan.signs:
        return refuse(scan, Reason.NEGATIVE, at)
    if scan.typecode == c"d":
        (<double*>scan.out)[scan.found.count] = real = to_real(&scan.text, n)
        return not isinf(real) or refuse(scan, Reason.TOO_LARGE, at)
    if not to_integer(scan, n, at, &value):
        return False
    store(scan, scan.found.count, value)
    return True


cdef inline bint keep_missing(Scan* scan, char role, bint empty, Py_ssize_t at) noexcept nogil:
    """For a cell that is empty, NA or NaN."""
    if role == c"n" and (empty or scan.typecode != c"d"):
        return refuse(scan, Reason.EMPTY_CELL if empty else Reason.NAN_CELL, at)
    if scan.typecode == c"d":
        (<double*>scan.out)[scan.found.count] = NAN
    else:
        store(scan, scan.found.count, -1)
    scan.found.empty_cells += empty
    return True


cdef inline bint ends_cell(const Text* text, uint8_t byte) noexcept nogil:
    return (text.delimiter and byte == text.delimiter) or ends_line(byte)


cdef inline bint skip_text(Scan* scan) noexcept nogil:
    cdef const Text* text = &scan.text
    cdef Py_ssize_t at = scan.at, delimiters = 0
    cdef bint broken = False, numbers = False
    while peek(text, at) == c'"':  # again after a doubled quote
        at += 1
        while at < text.size and text.data[at] != c'"':
            broken |= is_break(text.data[at])
            if text.data[at] == text.delimiter:
                delimiters += 1
                numbers |= is_digit(peek(text, skip_blanks(text, at + 1)))
            at += 1
        # A cell may hold line breaks, but not what looks like a row between two stray quotes.
        if at == text.size or (broken and numbers and delimiters >= scan.columns - 1):
            return refuse(scan, Reason.OPEN_QUOTE, scan.at)
        at += 1
    if broken and not ends_cell(text, peek(text, skip_blanks(text, at))):
        return refuse(scan, Reason.OPEN_QUOTE, scan.at)
    while peek(text, at) == c"#" or not ends_cell(text, peek(text, at)):
        if not text.delimiter and (text.data[at] == c" " or text.data[at] == c"\t"):
            break
        at += 1
    scan.at = skip_blanks(text, at)
    return True


cdef inline bint read_cell(Scan* scan, char role) noexcept nogil:
    """Read the cell at scan.at, and stop at the delimiter, the next cell or the line's end."""
    cdef const Text* text = &scan.text
    cdef Py_ssize_t start = scan.at, end, after
    cdef bint quoted = peek(text, start) == c'"', missing, empty, kept
    cdef Numeral numeral
    if quoted:
        start = skip_blanks(text, start + 1)
    end = read_numeral(text, start, &numeral)
    missing = end < 0
    if missing:
        end = numeral.start
        if peek(text, end) | 0x20 == c"n" and peek(text, end + 1) | 0x20 == c"a":
            end += 2 + (peek(text, end + 2) | 0x20 == c"n")
        elif end > start:
            return refuse(scan, Reason.NOT_A_NUMBER, start)
    empty, after = end == start, skip_blanks(text, end)
    if quoted:
        if peek(text, after) != c'"':
            return refuse(scan, Reason.NOT_A_NUMBER, scan.at)
        after = skip_blanks(text, after + 1)
    if not ends_cell(text, peek(text, after)) and (text.delimiter or after == end):
        return refuse(scan, Reason.EXTRA_CELL if role == c"e" else Reason.NOT_A_NUMBER, scan.at)
    scan.at = after
    if role == c"e":
        return empty or refuse(scan, Reason.EXTRA_CELL, start)
    if scan.found.count == scan.capacity:
        return refuse(scan, Reason.FULL, start)
    kept = keep_missing(scan, role, empty, start) if missing else keep_number(scan, &numeral, start)
    scan.found.count += kept
    return kept


cdef inline bint read_short_cell(Scan* scan, const Text* text) noexcept nogil:
    """A short cut for most cells: up to 8 digits, perhaps quoted, padded or with .0 after them."""
    cdef const uint8_t* at = text.data + scan.at
    cdef uint64_t value
    cdef bint quoted, point
    if scan.at + 16 > text.size or scan.typecode == c"d" or scan.found.count == scan.capacity:
        return False
    quoted = at[0] == c'"'
    if not is_digit(at[quoted]):
        return False
    at += quoted + read_word(at + quoted, &value)
    point = at[0] == c"." and at[1] == c"0"
    at += 2 * point
    if quoted and at[0] != c'"':
        return False
    at += quoted
    if text.delimiter and at[0] == c" ":
        at += 1
    if not (is_break(at[0]) or at[0] == (text.delimiter or c" ")):
        return False
    store(scan, scan.found.count, value)
    scan.decimal[0] |= point
    scan.at, scan.found.count = at - text.data, scan.found.count + 1
    if not text.delimiter:
        scan.at = skip_blanks(text, scan.at)
    return True


cdef inline bint read_row(Scan* scan) noexcept nogil:
    cdef Text text = scan.text  # a copy that the stores cannot alias stays in registers
    cdef Py_ssize_t column = 0
    cdef char role = 0
    while True:
        scan.at = skip_blanks(&text, scan.at)
        if column < scan.columns:
            role = scan.roles[column]
        elif role != c"e":
            role = c"e" if scan.found.width or is_empty_row(&text, scan.at) else c"n"
        if role == c"t":
            if not skip_text(scan):
                return False
        elif (role == c"e" or not read_short_cell(scan, &text)) and not read_cell(scan, role):
            return False
        column += 1
        if ends_line(peek(&text, scan.at)):
            break
        scan.at += text.delimiter != 0
    if scan.found.count - scan.row_start < scan.found.width:
        return refuse(scan, Reason.SHORT_ROW, scan.at)
    return True
