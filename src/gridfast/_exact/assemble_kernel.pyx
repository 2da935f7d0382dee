"""The jigsaw, breadth-first with the output as the queue: row r + 1 is the south links of row r.

Every link of every placed piece is compared with the picture. That also rules out repeats: a
piece's own links then fix its distance from the north and west edges, and so its place.
"""

from libc.math cimport sqrt
from libc.stdint cimport INT32_MAX, int32_t, uint32_t

from gridfast._core cimport cpu
from gridfast._core.common cimport (
    Fault, borrow_pair, fail, prefetch_at, read_once, release_pair, report, require
)
from gridfast._exact.link_faults cimport diagnose
from gridfast._core.link_table cimport EAST, NONE, NORTH, SOUTH, WEST, Table, is_piece, link


cdef extern from "_exact/assemble.h" nogil:
    enum: GF_PLACE_MIN
    bint gf_place_run(
        const int32_t* links, size_t pieces, uint32_t base, int32_t* row,
        Py_ssize_t count, Py_ssize_t cols, Py_ssize_t ahead,
    )


cdef enum:
    LOOK_AHEAD = 64  # how many pieces' links are on their way from memory at once


cdef int32_t find_corner(const Table* table) noexcept nogil:
    """The piece with no north or west link, or NONE."""
    cdef int32_t piece = table.base
    cdef Py_ssize_t row, steps = 4 * <Py_ssize_t>sqrt(<double>table.pieces)
    cdef int side
    # A squarish grid has its corner a short walk away; in a thin one, a scan is quicker.
    while steps:
        side = NORTH if link(table, piece, NORTH) != NONE else WEST
        if link(table, piece, side) == NONE:
            return piece
        piece = link(table, piece, side)
        steps -= 1
    for row in range(table.pieces):
        if table.links[4 * row + NORTH] & table.links[4 * row + WEST] == NONE:
            return <int32_t>(row + table.base)
    return NONE


cdef Py_ssize_t walk_row(
    const Table* shared, int32_t piece, int32_t* row, Py_ssize_t most
) noexcept nogil:
    """Write the pieces from `piece` eastwards, and count them."""
    cdef Table table = shared[0]  # a copy that the stores cannot alias stays in registers
    cdef Py_ssize_t count = 0
    while count < most and is_piece(&table, piece):
        row[count] = piece
        piece = link(&table, piece, EAST)
        count += 1
    return count


cdef Py_ssize_t place_top_row(const Table* table, int32_t* grid) noexcept nogil:
    """The number of columns, or 0 if no rectangle has this top row."""
    cdef Py_ssize_t cols = walk_row(table, find_corner(table), grid, table.pieces)
    return cols if cols and table.pieces % cols == 0 else 0


cdef inline bint place_pieces(
    const Table* table, int32_t* row, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t cols,
    bint top, bint bottom, bint extend,
) noexcept nogil:
    """Check columns start..stop of a row. `extend` writes the row below; otherwise it is there."""
    cdef Py_ssize_t c
    cdef int32_t piece, wrong = 0
    cdef const int32_t* links
    for c in range(start, stop):
        piece = read_once(row + c)
        if not is_piece(table, piece):
            return False
        links = table.links + 4 * <Py_ssize_t>(piece - table.base)
        if c + LOOK_AHEAD < stop:
            prefetch_at(table.links, 16 * (<Py_ssize_t>row[c + LOOK_AHEAD] - table.base))
        wrong |= links[NORTH] ^ (<int32_t>NONE if top else row[c - cols])
        wrong |= links[WEST] ^ (row[c - 1] if c else <int32_t>NONE)
        wrong |= links[EAST] ^ (row[c + 1] if c + 1 < cols else <int32_t>NONE)
        if extend:
            row[c + cols] = links[SOUTH]
        else:
            wrong |= links[SOUTH] ^ (<int32_t>NONE if bottom else row[c + cols])
    return wrong == 0


cdef bint place_rows(
    const Table* shared, int32_t* grid, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Place and check rows first..last, given row `first` and the two rows at each inner seam."""
    cdef Table table = shared[0]
    cdef Py_ssize_t rows = table.pieces // cols, r
    cdef Py_ssize_t extended = last - 1 if last == rows else last - 2
    cdef Py_ssize_t ahead = min(<Py_ssize_t>LOOK_AHEAD, cols // 2)
    cdef bint vectorised = cpu.vectorised and cols - 2 >= GF_PLACE_MIN, valid
    cdef int32_t* row
    for r in range(first, last):
        row = grid + r * cols
        if not 0 < r < extended:
            valid = place_pieces(&table, row, 0, cols, cols, r == 0, r == rows - 1, r < extended)
        elif vectorised:
            valid = (
                place_pieces(&table, row, 0, 1, cols, False, False, True)
                and gf_place_run(
                    table.links, table.pieces, table.base, row + 1, cols - 2, cols, ahead
                )
                and place_pieces(&table, row, cols - 1, cols, cols, False, False, True)
            )
        else:
            valid = place_pieces(&table, row, 0, cols, cols, False, False, True)
        if not valid:
            return False
    return True


cdef bint place_seams(
    const Table* table, int32_t* grid, Py_ssize_t cols, Py_ssize_t band_rows
) noexcept nogil:
    """Place each band's first row and the row above it, so that no two bands write one cell."""
    cdef int32_t piece = grid[0]
    cdef int32_t* row
    cdef Py_ssize_t r, c
    for r in range(1, table.pieces // cols):
        piece = link(table, piece, SOUTH)
        if r % band_rows == 0:
            row = grid + r * cols
            if walk_row(table, piece, row, cols) != cols:
                return False
            for c in range(cols):
                row[c - cols] = link(table, row[c], NORTH)
    return True


cdef Table first_table(Py_buffer* source, Py_buffer* target, int base) except *:
    require(source.ndim >= 2 and source.itemsize == 4 and source.len == 4 * target.len > 0)
    cdef Py_ssize_t pieces = source.shape[source.ndim - 2]
    require(source.shape[source.ndim - 1] == 4 and pieces <= INT32_MAX and base in (0, 1))
    return Table(<const int32_t*>source.buf, pieces, base)


def assemble(links, out, int base, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last):
    """Assemble items first..last, each `cols` wide, or as wide as the first if `cols` is 0.

    Return the width, or a fault.
    """
    cdef Py_buffer source, target
    cdef Table table
    cdef Fault fault
    cdef Py_ssize_t item, found
    cdef int32_t* grid
    cdef bint valid
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        require(0 <= first < last <= target.len // (4 * table.pieces))
        with nogil:
            for item in range(first, last):
                table.links = <const int32_t*>source.buf + 4 * item * table.pieces
                grid = <int32_t*>target.buf + item * table.pieces
                found = place_top_row(&table, grid)
                valid = found and place_rows(&table, grid, found, 0, table.pieces // found)
                cols = cols or found
                if not valid or found != cols:
                    break
        if not valid:
            diagnose(&table, &fault)
        elif found != cols:
            fail(&fault, "other shape", found, cols, 0, 0)
        else:
            return cols
        return report(item, &fault)
    finally:
        release_pair(&source, &target)


def frame(links, out, int base, Py_ssize_t bands):
    """Start the first item for `bands` workers. Return its width (0 if bad) and band height."""
    cdef Py_buffer source, target
    cdef Table table
    cdef Py_ssize_t cols, band_rows = 0
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        require(bands > 0)
        with nogil:
            cols = place_top_row(&table, <int32_t*>target.buf)
            if cols:
                band_rows = table.pieces // cols
                # The seams are walked link by link, which pays only where they are few.
                if bands > 1 and cols >= LOOK_AHEAD and band_rows // bands >= LOOK_AHEAD:
                    band_rows = (band_rows - 1) // bands + 1
                    if not place_seams(&table, <int32_t*>target.buf, cols, band_rows):
                        cols = 0
        return cols, band_rows
    finally:
        release_pair(&source, &target)


def place_band(links, out, int base, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last):
    """Place rows first..last of a framed grid, and say whether all their links agree."""
    cdef Py_buffer source, target
    cdef Table table
    cdef bint valid
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        require(cols > 0 and 0 <= first < last <= table.pieces // cols)
        with nogil:
            valid = place_rows(&table, <int32_t*>target.buf, cols, first, last)
        return valid
    finally:
        release_pair(&source, &target)
