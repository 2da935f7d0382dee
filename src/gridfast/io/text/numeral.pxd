"""One number in text, read exactly: 3, -3, 3.0 and 3e+00 are whole; 3.0000000000000001 is not."""

from libc.stdint cimport INT32_MAX, INT64_MAX, int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport strtod
from libc.string cimport memcpy

from gridfast._core.common cimport lowest_bit
from gridfast.io.text.faults cimport Reason
from gridfast.io.text.lines cimport Text, is_digit, peek
from gridfast.io.text.state cimport Scan, refuse


cdef enum:
    EXACT_DIGITS = 19  # as many as always fit in 64 bits
    KEPT_DIGITS = 96


cdef struct Numeral:
    uint64_t mantissa  # the digits as one integer, if they are EXACT_DIGITS or fewer
    Py_ssize_t start, digits, decimals, power  # the value is the digits * 10^(power - decimals)
    uint8_t mark  # the decimal mark, or 0
    bint negative, has_power


cdef inline Py_ssize_t read_sign(const Text* text, Py_ssize_t at, bint* negative) noexcept nogil:
    cdef uint8_t byte = peek(text, at)
    negative[0] = byte == c"-"
    if byte == 0xE2 and (
        (peek(text, at + 1) == 0x88 and peek(text, at + 2) == 0x92)  # the minus sign
        or (peek(text, at + 1) == 0x80 and peek(text, at + 2) == 0x93)  # the en dash
    ):
        negative[0] = True
        return at + 3
    return at + (byte == c"-" or byte == c"+")


cdef inline Py_ssize_t read_digits(const Text* text, Py_ssize_t at, uint64_t* value) noexcept nogil:
    """Append digits to `value`, wrapping round."""
    while is_digit(peek(text, at)):
        value[0] = 10 * value[0] + (text.data[at] - c"0")
        at += 1
    return at


cdef inline Py_ssize_t read_word(const uint8_t* digits, uint64_t* value) noexcept nogil:
    """Up to 8 digits, as one little-endian word. A branch on how many would be mispredicted."""
    cdef uint64_t word, others
    cdef int count
    memcpy(&word, digits, 8)
    word ^= 0x3030303030303030ULL
    others = (word | (word & 0x7F7F7F7F7F7F7F7FULL) + 0x7676767676767676ULL) & 0x8080808080808080ULL
    count = lowest_bit(others) >> 3 if others else 8
    word <<= 64 - 8 * count
    word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFULL
    word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFULL
    value[0] = word * ((<uint64_t>10000) << 32 | 1) >> 32
    return count


cdef inline Py_ssize_t read_numeral(const Text* text, Py_ssize_t at, Numeral* n) noexcept nogil:
    """Where the numeral at `at` ends, or -1 if there is none."""
    cdef uint8_t byte
    cdef bint negative
    n.mantissa = n.decimals = n.power = n.mark = n.negative = n.has_power = 0
    if not is_digit(peek(text, at)):  # a branch keeps the sign out of the chain from cell to cell
        at = read_sign(text, at, &n.negative)
    n.start = at
    if at + 8 <= text.size and is_digit(text.data[at]):
        at += read_word(text.data + at, &n.mantissa)
    at = read_digits(text, at, &n.mantissa)
    n.digits = at - n.start
    byte = peek(text, at)
    if byte == c"." or (byte == c"," and text.decimal_commas):
        n.mark, n.decimals = byte, read_digits(text, at + 1, &n.mantissa) - at - 1
        n.digits += n.decimals
        at += n.decimals + 1
    if peek(text, at) | 0x20 == c"e":
        n.has_power, at = True, read_sign(text, at + 1, &negative)
        if not is_digit(peek(text, at)):
            return -1
        while is_digit(peek(text, at)):
            n.power = min(10 * n.power + (peek(text, at) - c"0"), 100_000_000)
            at += 1
        n.power = -n.power if negative else n.power
    return at if n.digits else -1


cdef inline Py_ssize_t significand(
    const Text* text, const Numeral* n, char* digits, Py_ssize_t* exponent
) noexcept nogil:
    """Copy the digits between the zeros at either end, KEPT_DIGITS at most, and count them."""
    cdef Py_ssize_t at, seen = 0, length = 0
    for at in range(n.start, n.start + n.digits + (n.mark != 0)):
        if is_digit(text.data[at]) and (seen or text.data[at] != c"0"):
            digits[min(seen, <Py_ssize_t>KEPT_DIGITS - 1)] = text.data[at]
            seen += 1
            length = length if text.data[at] == c"0" else min(seen, <Py_ssize_t>KEPT_DIGITS)
    exponent[0] = n.power - n.decimals + seen - length if length else 0
    return length


cdef inline bint to_integer(
    Scan* scan, const Numeral* n, Py_ssize_t at, int64_t* value
) noexcept nogil:
    cdef char digits[KEPT_DIGITS]
    cdef uint64_t size = n.mantissa, most = INT64_MAX
    cdef Py_ssize_t exponent = n.power - n.decimals, length, i
    if n.digits > EXACT_DIGITS:
        length, size = significand(&scan.text, n, digits, &exponent), 0
        if length > EXACT_DIGITS:
            return refuse(scan, Reason.FRACTION if exponent < 0 else Reason.TOO_LARGE, at)
        for i in range(length):
            size = 10 * size + (digits[i] - c"0")
    while exponent < 0 and size:
        if size % 10:
            return refuse(scan, Reason.FRACTION, at)
        size, exponent = size // 10, exponent + 1
    while exponent > 0 and size:
        if size > most // 10:
            return refuse(scan, Reason.TOO_LARGE, at)
        size, exponent = size * 10, exponent - 1
    if size > (<uint64_t>INT32_MAX + n.negative if scan.typecode == c"i" else most):
        return refuse(scan, Reason.TOO_LARGE, at)
    # Spreadsheets round numbers of 12 digits and more as they write them this way.
    if n.power > n.decimals and size >= 100_000_000_000ULL:
        return refuse(scan, Reason.ABRIDGED, at)
    value[0] = -<int64_t>size if n.negative else <int64_t>size
    return True


cdef inline double to_real(const Text* text, const Numeral* n) noexcept nogil:
    """The nearest double."""
    cdef char digits[KEPT_DIGITS + 24]
    cdef double size = 0, scale = 1
    cdef Py_ssize_t exponent = n.power - n.decimals, length
    cdef uint64_t mantissa = n.mantissa
    while mantissa >> 53 and mantissa % 10 == 0:
        mantissa, exponent = mantissa // 10, exponent + 1
    if n.digits <= EXACT_DIGITS and not mantissa >> 53 and -22 <= exponent <= 22:
        # Both factors are exact doubles, so one rounding gives the nearest.
        for _ in range(exponent if exponent > 0 else -exponent):
            scale *= 10
        size = mantissa * scale if exponent > 0 else mantissa / scale
    else:
        # With no decimal mark, so that the locale does not matter to strtod.
        length = significand(text, n, digits, &exponent)
        snprintf(digits + length, 24, "e%lld", <long long>exponent)
        size = strtod(digits, NULL)
    return -size if n.negative else size
