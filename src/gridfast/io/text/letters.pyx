"""Grids of one character a cell: C and D for cities, or the digits of a cut."""

from libc.stdint cimport uint8_t

from gridfast._core.common cimport Fault, fail, require
from gridfast.io.text.text cimport Text, ends_line, is_empty_row, next_line, peek, skip_blanks


cdef struct Scan:
    Text text
    bint digits
    uint8_t* out
    Py_ssize_t capacity, at, count, width
    Fault fault


cdef inline uint8_t value_of(uint8_t byte, bint digits) noexcept nogil:
    """1 for C and 0 for D in either case, or the digit. Anything else gives more than `most`."""
    return <uint8_t>(byte - c"0") if digits else <uint8_t>(c"d" - (byte | 0x20))


cdef inline uint8_t most(bint digits) noexcept nogil:
    return 9 if digits else 1


cdef bint read_clean_row(Scan* scan) noexcept nogil:
    """Take a row that is exactly `width` letters, in a loop that compilers vectorise."""
    cdef Py_ssize_t i, width = scan.width
    cdef const uint8_t* row = scan.text.data + scan.at
    cdef uint8_t* out = scan.out + scan.count
    cdef uint8_t largest = 0, value
    cdef bint digits = scan.digits
    if not 0 < width <= min(scan.text.size - scan.at, scan.capacity - scan.count):
        return False
    if not ends_line(peek(&scan.text, scan.at + width)):
        return False
    for i in range(width):
        value = value_of(row[i], digits)
        out[i] = value
        largest = max(largest, value)
    if largest > most(digits):
        return False
    scan.at += width
    scan.count += width
    return True


cdef bint read_row(Scan* scan) noexcept nogil:
    cdef const Text* text = &scan.text
    cdef Py_ssize_t first = scan.count
    cdef bint in_cell = False
    cdef uint8_t byte
    while True:
        scan.at = skip_blanks(text, scan.at)
        byte = peek(text, scan.at)
        if ends_line(byte):
            break
        if byte == c"," or byte == c";":
            if scan.count > first and not in_cell:
                if is_empty_row(text, scan.at):
                    break
                return fail(&scan.fault, "empty cell", scan.at, 0, 0, 0)
            in_cell = False
        elif value_of(byte, scan.digits) > most(scan.digits):
            return fail(&scan.fault, "not a letter", scan.at, 0, 0, 0)
        elif scan.width and scan.count - first == scan.width:
            return fail(&scan.fault, "extra cell", scan.at, 0, 0, 0)
        elif scan.count == scan.capacity:
            return fail(&scan.fault, "full", scan.at, 0, 0, 0)
        else:
            scan.out[scan.count] = value_of(byte, scan.digits)
            scan.count += 1
            in_cell = True
        scan.at += 1
    scan.width = scan.width or scan.count - first
    if scan.count - first < scan.width:
        return fail(&scan.fault, "short row", scan.at, scan.count - first, 0, 0)
    return True


def scan_letters(
    const uint8_t[::1] text not None, Py_ssize_t start, bint digits, uint8_t[::1] out not None
):
    """Read rows from `start` on. Return the cells, the width and a fault, like `scan_numbers`."""
    cdef Scan scan
    cdef bint valid = True
    cdef uint8_t nowhere
    require(0 <= start < text.shape[0])
    scan.text = Text(&text[0], text.shape[0], 0)
    scan.digits, scan.capacity = digits, out.shape[0]
    scan.out = &out[0] if scan.capacity else &nowhere
    scan.at, scan.count, scan.width = start, 0, 0
    with nogil:
        while valid and scan.at < scan.text.size:
            valid = is_empty_row(&scan.text, scan.at) or read_clean_row(&scan) or read_row(&scan)
            scan.at = next_line(&scan.text, scan.at)
    fault = None if valid else (scan.fault.name.decode("ascii"), scan.fault.a, scan.fault.b)
    return scan.count, scan.width, fault
