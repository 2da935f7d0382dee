"""What the scanners share: the ends of lines, blanks and comments in UTF-8 text."""

from libc.stdint cimport uint8_t


cdef struct Text:
    const uint8_t* data
    Py_ssize_t size
    uint8_t delimiter  # 0 where blanks separate the cells
    bint decimal_commas


cdef inline uint8_t peek(const Text* text, Py_ssize_t at) noexcept nogil:
    """The byte at `at`. Past the end the text reads as line feeds, so that scans stop there."""
    return text.data[at] if at < text.size else c"\n"


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline bint is_break(uint8_t byte) noexcept nogil:
    return byte == c"\n" or byte == c"\r"


cdef inline bint ends_line(uint8_t byte) noexcept nogil:
    return is_break(byte) or byte == c"#"


cdef inline Py_ssize_t wide_blank(const Text* text, Py_ssize_t at) noexcept nogil:
    """The length of the no-break, thin or other Unicode space at `at`, or 0."""
    cdef uint8_t first = peek(text, at), second = peek(text, at + 1), third = peek(text, at + 2)
    if first == 0xA0:  # a no-break space in the Windows code pages; UTF-8 starts nothing with it
        return 1
    if first == 0xC2 and second == 0xA0:
        return 2
    if first == 0xE2 and second == 0x80 and (0x80 <= third <= 0x8A or third == 0xAF):
        return 3
    return 3 if first == 0xE3 and second == 0x80 and third == 0x80 else 0


cdef inline Py_ssize_t skip_blanks(const Text* text, Py_ssize_t at) noexcept nogil:
    """Where blanks separate the cells, quotes have nothing to protect and count as blanks."""
    cdef uint8_t byte
    cdef Py_ssize_t length
    while True:
        byte = peek(text, at)
        if c'"' < byte < 0xA0:
            return at
        if byte == c" " or (byte == c"\t" and text.delimiter != c"\t"):
            length = 1
        else:
            length = wide_blank(text, at) if byte >= 0xA0 else byte == c'"' and not text.delimiter
        if not length:
            return at
        at += length


cdef inline Py_ssize_t next_line(const Text* text, Py_ssize_t at) noexcept nogil:
    while not is_break(peek(text, at)):
        at += 1
    return at + 1 + (peek(text, at) == c"\r" and peek(text, at + 1) == c"\n")


cdef inline bint is_empty_row(const Text* text, Py_ssize_t at) noexcept nogil:
    """Whether only blanks, separators and quotes stand before the end of the line."""
    cdef uint8_t byte
    while True:
        at = skip_blanks(text, at)
        byte = peek(text, at)
        if byte != c"," and byte != c";" and byte != c"\t" and byte != c'"':
            return ends_line(byte)
        at += 1
