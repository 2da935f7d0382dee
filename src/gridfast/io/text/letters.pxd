"""Rows of one character a cell: C and D for cities, or the digits of a cut."""

from libc.stdint cimport uint8_t

from gridfast.io.text.faults cimport Reason
from gridfast.io.text.lines cimport ends_line, is_empty_row, peek, skip_blanks
from gridfast.io.text.state cimport Scan, refuse


cdef inline uint8_t value_of(uint8_t byte, bint digits) noexcept nogil:
    """1 for C and 0 for D in either case, or the digit. Anything else gives more."""
    return <uint8_t>(byte - c"0") if digits else <uint8_t>(c"d" - (byte | 0x20))


cdef inline bint read_letters(Scan* scan, bint digits) noexcept nogil:
    """Read one row. The first sets the width."""
    cdef const uint8_t* row = scan.text.data + scan.at
    cdef uint8_t* out = <uint8_t*>scan.out + scan.found.count
    cdef Py_ssize_t i, width = scan.found.width, room = scan.capacity - scan.found.count
    cdef uint8_t byte, largest = 0, most = 9 if digits else 1
    cdef bint in_cell = False
    if 0 < width <= min(scan.text.size - scan.at, room):
        for i in range(width):  # a row of nothing but letters, in a loop that compilers vectorise
            byte = value_of(row[i], digits)
            out[i], largest = byte, max(largest, byte)
        if largest <= most and ends_line(peek(&scan.text, scan.at + width)):
            scan.at, scan.found.count = scan.at + width, scan.found.count + width
            return True
    i = 0
    while True:
        scan.at = skip_blanks(&scan.text, scan.at)
        byte = peek(&scan.text, scan.at)
        if ends_line(byte):
            break
        if byte == c"," or byte == c";":
            if i and not in_cell:
                if is_empty_row(&scan.text, scan.at):
                    break
                return refuse(scan, Reason.EMPTY_CELL, scan.at)
        elif value_of(byte, digits) > most:
            return refuse(scan, Reason.NOT_A_LETTER, scan.at)
        elif i == room or i == width > 0:
            return refuse(scan, Reason.FULL if i == room else Reason.EXTRA_CELL, scan.at)
        else:
            out[i] = value_of(byte, digits)
            i, scan.found.count = i + 1, scan.found.count + 1
        in_cell = byte != c"," and byte != c";"
        scan.at += 1
    scan.found.width = width or i
    return i >= width or refuse(scan, Reason.SHORT_ROW, scan.at)
