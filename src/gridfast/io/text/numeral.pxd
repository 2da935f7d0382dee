"""One number in text, read exactly: 3, -3, 3.0 and 3e+00 are whole; 3.0000000000000001 is not."""

from libc.math cimport NAN
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport strtod

from gridfast.io.text.text cimport Text, peek


cdef enum:
    EXACT_DIGITS = 19  # as many as always fit in 64 bits
    KEPT_DIGITS = 96


cdef struct Numeral:
    # The value is mantissa * 10^exponent. The mantissa has no leading zeros, and no trailing ones
    # where the exponent is negative.
    uint64_t mantissa  # valid if length <= EXACT_DIGITS
    Py_ssize_t length, exponent
    Py_ssize_t digits_at  # where its first digit stands in the text
    bint negative, nan
    bint grouped  # 1.000 or 1,000 in a file whose decimal mark may be either
    bint abridged  # 1.2E+11: the exponent stands for digits that are not written


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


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


cdef inline Py_ssize_t read_numeral(const Text* text, Py_ssize_t at, Numeral* n) noexcept nogil:
    """Where the numeral at `at` ends, or -1 if there is none."""
    cdef Py_ssize_t start = read_sign(text, at, &n.negative)
    cdef uint64_t mantissa = 0
    cdef uint8_t byte = peek(text, start)
    at = start
    while is_digit(byte):
        mantissa = 10 * mantissa + (byte - c"0")
        at += 1
        byte = peek(text, at)
    n.nan = n.grouped = n.abridged = False
    if not 0 < at - start <= EXACT_DIGITS or is_point(text, byte) or byte | 0x20 == c"e":
        return read_decimal(text, start, n)
    n.mantissa, n.length, n.exponent, n.digits_at = mantissa, at - start, 0, start
    return at


cdef inline bint is_point(const Text* text, uint8_t byte) noexcept nogil:
    return byte == c"." or (byte == c"," and text.delimiter == c";")


cdef inline Py_ssize_t read_decimal(const Text* text, Py_ssize_t start, Numeral* n) noexcept nogil:
    cdef Py_ssize_t at = start, point = -1, zeros = 0, decimals, power = 0
    cdef uint8_t byte = peek(text, at)
    cdef bint negative
    n.mantissa = n.length = n.exponent = 0
    if byte | 0x20 == c"n" == peek(text, at + 2) | 0x20 and peek(text, at + 1) | 0x20 == c"a":
        n.nan = True
        return at + 3
    while is_digit(byte) or (point < 0 and is_point(text, byte)):
        if not is_digit(byte):
            point = at
        elif byte == c"0":
            zeros += n.length > 0
        else:
            if n.length == 0:
                n.digits_at = at
            n.length += zeros + 1
            for _ in range(min(zeros + 1, <Py_ssize_t>EXACT_DIGITS)):
                n.mantissa *= 10
            n.mantissa += byte - c"0"
            zeros = 0
        at += 1
        byte = peek(text, at)
    if at - start == (point >= 0):
        return -1
    decimals = at - point - 1 if point >= 0 else 0
    if byte | 0x20 == c"e":
        at = read_sign(text, at + 1, &negative)
        if not is_digit(peek(text, at)):
            return -1
        while is_digit(peek(text, at)):
            power = min(10 * power + (peek(text, at) - c"0"), 100_000_000)
            at += 1
        power = -power if negative else power
        n.abridged = power > decimals
    elif text.delimiter == c";" and decimals == 3:
        n.grouped = 0 < point - start <= 3 and peek(text, start) != c"0"
    if n.length:
        n.exponent = zeros + power - decimals
    return at


cdef inline const char* to_integer(const Numeral* n, int64_t* value) noexcept nogil:
    """NULL, or the name of the fault."""
    cdef uint64_t size = n.mantissa
    if n.nan or n.exponent < 0:
        return "fraction"
    if n.length + n.exponent > EXACT_DIGITS:
        return "too large"
    for _ in range(n.exponent):
        size *= 10
    if size > <uint64_t>INT64_MAX:
        return "too large"
    # Spreadsheets round numbers of 12 digits and more as they write them this way.
    if n.abridged and n.length + n.exponent >= 12:
        return "abridged"
    value[0] = -<int64_t>size if n.negative else <int64_t>size
    return NULL


cdef inline double to_real(const Text* text, const Numeral* n) noexcept nogil:
    """The nearest double."""
    cdef char spelled[KEPT_DIGITS + 24]
    cdef double size, scale = 1
    cdef Py_ssize_t at = n.digits_at, kept = 0
    if n.nan:
        return NAN
    if n.length <= 15 and -22 <= n.exponent <= 22:
        # Both factors are exact doubles, so one rounding gives the nearest.
        for _ in range(n.exponent if n.exponent > 0 else -n.exponent):
            scale *= 10
        size = n.mantissa * scale if n.exponent > 0 else n.mantissa / scale
    else:
        # Spelled without a decimal mark, so that the locale does not matter to strtod.
        while kept < min(n.length, <Py_ssize_t>KEPT_DIGITS) and at < text.size:
            spelled[kept] = text.data[at]
            kept += is_digit(text.data[at])
            at += 1
        snprintf(spelled + kept, 24, "e%lld", <long long>(n.exponent + n.length - kept))
        size = strtod(spelled, NULL)
    return -size if n.negative else size
