"""Rows of numbers or letters in text, and two passes over a table of links once it is read."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t

from gridfast._core cimport cpu
from gridfast._core.common cimport poll_signals, require
from gridfast.io.text.cells cimport read_row
from gridfast.io.text.faults cimport Fault
from gridfast.io.text.graph_lines cimport Listing, gather_edges, match_edges, read_whole
from gridfast.io.text.letters cimport read_letters
from gridfast.io.text.lines cimport (
    Text, ends_line, is_break, is_digit, is_empty_row, next_line, peek, skip_blanks
)
from gridfast.io.text.state cimport Found, Scan
from gridfast.io.text.vector cimport read_clean_lines


cdef enum:
    POLL_BYTES = 1 << 23
    POLL_ROWS = 1 << 19
    UNTIDY_STRETCH = 1 << 15  # bytes to wait before trying clean lines again, when they gain little


cdef Py_ssize_t count_on_line(const Text* text, Py_ssize_t at, uint8_t byte) noexcept nogil:
    cdef Py_ssize_t count = 0
    while not ends_line(peek(text, at)):
        count += text.data[at] == byte
        at += 1
    return count


cdef bint has_tab_for_each_column(const Scan* scan, Py_ssize_t at) noexcept nogil:
    return 0 < count_on_line(&scan.text, at, c"\t") == scan.columns - 1


cdef bint holds_row(Scan* scan, Py_ssize_t at) noexcept nogil:
    """Whether the line is more than a comment or an empty row. Notes those that leave doubt."""
    cdef const Text* text = &scan.text
    cdef uint8_t first = peek(text, skip_blanks(text, at)), second = peek(text, at + 1)
    cdef Py_ssize_t end = at
    if not is_empty_row(text, at):
        return True
    if first == c"#":
        if scan.roles[0] != c"t" or peek(text, at) != c"#" or second == c" " or is_break(second):
            return False
        if count_on_line(text, at + 1, text.delimiter or c" ") < scan.columns - 1:
            return False
        if scan.found.hash_row < 0:
            scan.found.hash_row = at
        return text.delimiter and is_digit(second)  # a number sign, as in #1 Main St
    if not is_break(first) and scan.roles[0] == c"f":
        return True  # a row of NaN
    while not ends_line(peek(text, end)):
        end += 1
    if 0 < scan.found.width < scan.columns and peek(text, end) == c"#":
        return True  # after a delimiter, a # may start a cell of text
    if scan.found.empty_row < 0 and (not is_break(first) or has_tab_for_each_column(scan, at)):
        scan.found.empty_row, scan.found.rows_above_empty = at, scan.found.rows
    return False


cdef bint read_numbers(Scan* scan) noexcept nogil:
    cdef Py_ssize_t start = scan.at
    cdef uint8_t delimiter = scan.text.delimiter
    cdef Fault first_fault
    while not read_row(scan):
        if scan.text.delimiter != delimiter:
            scan.fault = first_fault
        if scan.text.delimiter or not has_tab_for_each_column(scan, start):
            return False
        # Tabs are padding, unless only reading them as delimiters makes the row whole.
        first_fault = scan.fault
        scan.at, scan.found.count, scan.text.delimiter = start, scan.row_start, c"\t"
    scan.text.delimiter = delimiter
    return True


cdef int read_lines(
    Scan* scan, char separator, int32_t[::1] lengths, int64_t[::1] starts
) except -1 nogil:
    cdef bint letters = scan.typecode == c"B"
    cdef bint plain_integers = scan.typecode in b"iq" and scan.found.width == scan.columns > 0
    cdef Py_ssize_t retry_at = 8 if cpu.vectorised and plain_integers else scan.text.size
    cdef Py_ssize_t poll_at = scan.at + POLL_BYTES, before
    while scan.at < scan.text.size:
        if scan.at >= poll_at:
            poll_signals()
            poll_at = scan.at + POLL_BYTES
        if scan.at >= retry_at:
            before = scan.at
            read_clean_lines(scan, separator, poll_at)
            retry_at = scan.at + (128 if scan.at - before > 4096 else <Py_ssize_t>UNTIDY_STRETCH)
        scan.row_start = scan.found.count
        if is_digit(peek(&scan.text, scan.at)) or holds_row(scan, scan.at):
            if starts is not None and scan.found.rows < starts.shape[0]:
                starts[scan.found.rows] = scan.at
            if not (read_letters(scan, scan.roles[0] == c"d") if letters else read_numbers(scan)):
                return False
            if scan.found.rows < lengths.shape[0]:
                lengths[scan.found.rows] = min(scan.found.count - scan.row_start, INT32_MAX)
            scan.found.rows += 1
        scan.at = next_line(&scan.text, scan.at)
    return True


def scan_rows(
    const uint8_t[::1] text not None, Py_ssize_t start, bytes separator not None, bint padded,
    bytes roles not None, bint signs, out, int32_t[::1] lengths not None,
    int64_t[::1] starts=None,
):
    """Read rows from `start` on into `out`, and return what was found, and a fault or None.

    `out` holds int32, int64 or float64, or bytes for letters, whose role is c or d(igit). If
    `padded`, any run of blanks separates. Where no role takes a value, rows may have any number of
    them, and `lengths` takes those numbers. Where a role is text, `starts` takes each row's offset.
    """
    cdef uint8_t[::1] raw = out.cast("B") if len(out) else bytearray(1)
    cdef Py_ssize_t width = sum(map(roles.count, b"nof"))
    cdef char mark = ord(separator)
    cdef bint valid
    cdef Scan scan
    require(0 <= start <= text.shape[0] > 0 and out.format in ("B", "i", "q", "d"))
    scan.text = Text(&text[0], text.shape[0], 0 if padded else mark, mark in b";\t")
    scan.roles, scan.columns, scan.signs, scan.at = roles, len(roles), signs, start
    scan.out, scan.capacity, scan.typecode = &raw[0], len(out), ord(out.format)
    scan.grouped, scan.decimal = [-1, -1], [False, False]
    scan.found = Found(0, 0, 0, width, -1, 0, -1, -1)
    with nogil:
        valid = read_lines(&scan, mark, lengths, starts)
    scan.found.grouped = max([-1 if scan.decimal[i] else scan.grouped[i] for i in range(2)])
    return scan.found, None if valid else <object>scan.fault


def skip_empty_lines(const uint8_t[::1] data not None, Py_ssize_t at):
    """Where the next line starts that is not blank, a comment or a row of empty cells."""
    if not 0 <= at < data.shape[0]:
        return at
    cdef Text text = Text(&data[0], data.shape[0], 0, False)
    with nogil:
        while at < text.size and is_empty_row(&text, at):
            at = next_line(&text, at)
    return at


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


def scan_lines(
    const uint8_t[::1] data not None, int64_t[::1] values not None, int64_t[::1] firsts not None,
    int64_t[::1] offsets not None,
):
    """Read lines of any number of whole numbers, or of none. A line that starts with % is skipped.

    `firsts` takes the count of `values` before each line and after the last, and `offsets` where
    each starts. Returns the number of lines, and where a stray word starts or else the text ends.
    """
    if not data.shape[0]:
        return 0, 0
    cdef Text text = Text(&data[0], data.shape[0], 0, False)
    cdef Py_ssize_t at = 0, lines = 0, count = 0, poll_at = POLL_BYTES, start
    require(2 * values.shape[0] > text.size and firsts.shape[0] == offsets.shape[0] > 0)
    with nogil:
        while at < text.size and lines + 1 < firsts.shape[0]:
            if at >= poll_at:
                poll_signals()
                poll_at = at + POLL_BYTES
            offsets[lines] = at
            at = start = skip_blanks(&text, at)
            while read_whole(&text, &at, &values[count]):
                count += 1
            if not is_break(peek(&text, at)) and peek(&text, at) != c"%":
                break
            if at > start or peek(&text, at) != c"%":
                lines += 1
                firsts[lines] = count
            at = next_line(&text, at)
    return lines, at


def pair_edges(
    const int64_t[::1] values not None, const int64_t[::1] firsts not None, Py_ssize_t lead,
    Py_ssize_t stride, int64_t[:, ::1] zeros not None, int32_t[:, ::1] edges not None,
    int64_t[::1] lengths not None,
):
    """Each line has `lead` values, then `stride` for each neighbour. `edges` has room for them all.

    Returns None once they are sorted, or else a vertex and a neighbour that it wrongly lists.
    """
    require(zeros.shape[0] == edges.shape[1] == 2 and zeros.shape[1] == firsts.shape[0])
    require(edges.shape[0] == lengths.shape[0] >= values.shape[0] // stride)
    if not edges.shape[0]:
        return None
    cdef Listing graph = Listing(
        firsts.shape[0] - 1, &values[0], &firsts[0], lead, stride, &zeros[0, 0], &zeros[1, 0],
        &edges[0, 0], &lengths[0], 0, 0,
    )
    cdef bint is_sound
    with nogil:
        is_sound = gather_edges(&graph) and match_edges(&graph)
    return None if is_sound else (graph.vertex, graph.other)


def order_links(
    const int32_t[:, ::1] table not None, tuple columns, Py_ssize_t id_column, int base,
    int32_t[:, ::1] out not None, uint8_t[::1] seen not None,
):
    """Copy the north, south, west and east `columns` of each row to the row that its id names.

    Without an `id_column` (-1) rows keep their order. `seen` starts as zeros. Return the first row
    whose id is repeated or out of range, or -1.
    """
    cdef Py_ssize_t rows = table.shape[0], row, place, side, bad = -1
    cdef Py_ssize_t[4] source = columns
    require(out.shape[0] == seen.shape[0] == rows and out.shape[1] == 4)
    require(0 <= min(columns) and max(*columns, id_column) < table.shape[1])
    with nogil:
        for row in range(rows):
            if row % POLL_ROWS == 0:
                poll_signals()
            place = row if id_column < 0 else <uint32_t>table[row, id_column] - <uint32_t>base
            if place >= rows or seen[place]:
                bad = row
                break
            seen[place] = True
            for side in range(4):
                out[place, side] = table[row, source[side]]
    return bad


def count_edges(const int32_t[:, ::1] links not None):
    """How many pieces have no west link, and how many no north link: a rectangle's shape."""
    cdef Py_ssize_t row, rows = 0, cols = 0
    require(links.shape[1] == 4)
    with nogil:
        for row in range(links.shape[0]):
            rows += links[row, 2] == -1
            cols += links[row, 0] == -1
    return rows, cols
