"""A quick look at a cell in one of its usual untidy forms: padded, quoted, or 3.0 for 3.

Nothing here tests for the end of the text. The caller makes sure that a line end, and 8 bytes
after it, lie ahead.
"""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from gridfast._core.common cimport lowest_bit
from gridfast.io.text.numeral cimport is_digit


cdef inline const uint8_t* past_padding(const uint8_t* at, uint8_t delimiter) noexcept nogil:
    while True:
        if at[0] == c" " or (at[0] == c"\t" and delimiter != c"\t"):
            at += 1
        elif at[0] == 0xC2 and at[1] == 0xA0:
            at += 2
        else:
            return at


cdef inline const uint8_t* past_digits(const uint8_t* at, uint64_t* size) noexcept nogil:
    """Read up to 18 digits, the first 8 as one little-endian word, with no branch on how many."""
    cdef uint64_t word, others
    cdef int count
    memcpy(&word, at, 8)
    word ^= 0x3030303030303030ULL
    others = (word | (word & 0x7F7F7F7F7F7F7F7FULL) + 0x7676767676767676ULL) & 0x8080808080808080ULL
    count = lowest_bit(others) >> 3 if others else 8
    word <<= 64 - 8 * count
    word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFULL
    word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFULL
    word = word * ((<uint64_t>10000) << 32 | 1) >> 32
    while others == 0 and count < 18 and is_digit(at[count]):
        word = 10 * word + (at[count] - c"0")
        count += 1
    size[0] = word
    return at + count


cdef inline const uint8_t* past_number(
    const uint8_t* at, uint8_t delimiter, int64_t* value
) noexcept nogil:
    """Where a whole number and its quotes end, or NULL. The caller judges what follows."""
    cdef bint quoted = False, negative = False
    cdef const uint8_t* point
    cdef uint64_t size
    if not is_digit(at[0]):  # a branch keeps these loads out of the chain from cell to cell
        quoted = at[0] == c'"'
        negative = at[quoted] == c"-"
        at += quoted + negative
        if not is_digit(at[0]):
            return NULL
    at = past_digits(at, &size)
    value[0] = -<int64_t>size if negative else <int64_t>size
    if at[0] == c"." or (at[0] == c"," and delimiter == c";"):
        point = at
        at += 1
        while at[0] == c"0":
            at += 1
        if at - point == 4 and delimiter == c";":  # 1.000 may be a thousand
            return NULL
    if quoted and at[0] != c'"':
        return NULL
    return at + quoted
