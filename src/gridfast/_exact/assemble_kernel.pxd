"""The jigsaw, breadth-first with the output as the queue: row r + 1 is the south links of row r.

Every link of every placed piece is compared with the picture. That also rules out repeats: a
piece's own links then fix its distance from the north and west edges, and so its place.
"""

from libc.stdint cimport int32_t, uint32_t

from gridfast._core cimport cpu
from gridfast._core.common cimport CACHE_MISS, OVERLAPPED_MISS, prefetch_at, read_once, spend
from gridfast._core.link_table cimport EAST, NONE, NORTH, SOUTH, WEST, Table, is_piece, link
from gridfast._exact.list_ranking cimport Edge, rank_edge


cdef extern from "_exact/assemble.h" nogil:
    enum:
        GF_PLACE_MIN
        GF_OUTER_ROWS
    bint gf_place_rows(
        const int32_t* links, size_t pieces, uint32_t base, int32_t* row,
        Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t ahead,
    )
    bint gf_place_outer_row(
        const int32_t* links, size_t pieces, uint32_t base, int32_t* row,
        bint top, Py_ssize_t cols, Py_ssize_t ahead,
    )


cdef enum:
    LOOK_AHEAD = 160  # how many pieces' links are on their way from memory at once
    CACHED_PIECES = 1 << 17  # up to here the table stays near the core, and prefetches only cost
    THIN_SIDE = 80  # in a wider grid, walking the long edge is a small part of the work
    THIN_RATIO = 1024  # and so it is in a shorter one, which stays in cache
    LONG_SIDE = 12_000  # from here ranking pays, whatever the ratio
    MIN_BAND_SIDE = 64  # the seams of bands are walked link by link, which pays if they are few
    PIECES_AT_ONCE = 1 << 20  # between two chances for Ctrl-C


cdef struct Walk:  # in one direction from the table's first piece
    int32_t piece
    Py_ssize_t steps


cdef struct Outline:
    Py_ssize_t rows, cols
    Walk north, west  # as far as finding the shape took them: to the edge, along the short side


cdef inline bint step(const Table* table, Walk* walk, int side) noexcept nogil:
    cdef int32_t beyond = read_once(table.links + 4 * <Py_ssize_t>(walk.piece - table.base) + side)
    if not is_piece(table, beyond):
        return False
    walk.piece = beyond
    walk.steps += 1
    return True


cdef inline bint find_outline(const Table* table, Outline* outline) noexcept nogil:
    """Walk four ways at once until one side is measured, which takes at most sqrt(N) steps."""
    cdef Walk north = Walk(table.base, 0)
    cdef Walk south = north, west = north, east = north
    cdef Py_ssize_t rows = 1, cols = 1
    cdef bint taller = True, wider = True
    while taller and wider and rows * cols <= table.pieces:
        taller = step(table, &north, NORTH) | step(table, &south, SOUTH)
        wider = step(table, &west, WEST) | step(table, &east, EAST)
        rows, cols = north.steps + 1 + south.steps, west.steps + 1 + east.steps
    if taller:
        rows = <uint32_t>table.pieces // <uint32_t>cols
    else:
        cols = <uint32_t>table.pieces // <uint32_t>rows
    outline.rows, outline.cols, outline.north, outline.west = rows, cols, north, west
    return rows * cols == table.pieces and not (taller and wider)


cdef inline int walk_top_row(
    const Table* shared, const Outline* outline, int32_t* row
) except -1 nogil:
    """Write the top row, or return 0. Walks go in pairs, so that their cache misses overlap."""
    cdef Table table = shared[0]  # a copy that the stores cannot alias stays in registers
    cdef Walk north = outline.north, west = outline.west
    cdef Py_ssize_t cols = outline.cols, left, right, spent = 0
    cdef int32_t left_piece, right_piece
    while step(&table, &north, NORTH) | step(&table, &west, WEST):
        if north.steps >= outline.rows or west.steps >= cols:
            return False
        spend(&spent, CACHE_MISS)
    if west.steps >= cols:
        return False
    left = right = west.steps
    row[left] = left_piece = right_piece = north.piece
    while left > 0 or right + 1 < cols:
        if left > 0:
            left -= 1
            row[left] = left_piece = link(&table, left_piece, WEST)
        if right + 1 < cols:
            right += 1
            row[right] = right_piece = link(&table, right_piece, EAST)
        spend(&spent, CACHE_MISS)
    return True


cdef inline Py_ssize_t prefetch_distance(const Table* table, Py_ssize_t cols) noexcept nogil:
    """0 for none. Past a row's end lies the next, of which half has been written by then."""
    return min(LOOK_AHEAD, cols // 2) if table.pieces > CACHED_PIECES else 0


cdef inline bint place_row(
    const Table* table, int32_t* row, Py_ssize_t cols, bint top, bint bottom, bint extend
) noexcept nogil:
    """Check a row's links. `extend` writes the row below; otherwise that is there, if any."""
    cdef Py_ssize_t c, ahead = prefetch_distance(table, cols)
    cdef Py_ssize_t prefetched = (cols if extend else cols - ahead) if ahead else 0
    cdef int32_t piece, west = NONE, east = read_once(row), wrong = 0
    cdef const int32_t* links
    for c in range(cols):
        piece = east
        east = read_once(row + c + 1) if c + 1 < cols else <int32_t>NONE
        if not is_piece(table, piece):
            return False
        links = table.links + 4 * <Py_ssize_t>(piece - table.base)
        if c < prefetched:
            prefetch_at(table.links, 16 * (<Py_ssize_t>row[c + ahead] - table.base))
        wrong |= links[NORTH] ^ (<int32_t>NONE if top else row[c - cols])
        wrong |= (links[WEST] ^ west) | (links[EAST] ^ east)
        if extend:
            row[c + cols] = links[SOUTH]
        else:
            wrong |= links[SOUTH] ^ (<int32_t>NONE if bottom else row[c + cols])
        west = piece
    return wrong == 0


cdef inline int place_rows(
    const Table* shared, int32_t* grid, Py_ssize_t rows, Py_ssize_t cols,
    Py_ssize_t first, Py_ssize_t last,
) except -1 nogil:
    """Place and check rows first..last, given row `first` and the two rows at each inner seam."""
    cdef Table table = shared[0]
    cdef Py_ssize_t r = first, count, spent = 0
    cdef Py_ssize_t extended = last - 1 if last == rows else last - 2
    cdef Py_ssize_t ahead = prefetch_distance(&table, cols)
    cdef int32_t* row
    cdef bint vectorised = cpu.vectorised and cols >= GF_PLACE_MIN and extended > 0, valid
    while r < last:
        row, count = grid + r * cols, 1
        if GF_OUTER_ROWS and vectorised and r in (0, rows - 1):
            valid = gf_place_outer_row(
                table.links, table.pieces, table.base, row, r == 0, cols, ahead
            )
        elif not 0 < r < extended:
            valid = place_row(&table, row, cols, r == 0, r == rows - 1, r < extended)
        elif vectorised:
            count = extended - r
            if count * cols > PIECES_AT_ONCE:
                count = max(PIECES_AT_ONCE // cols, 1)
            valid = gf_place_rows(table.links, table.pieces, table.base, row, count, cols, ahead)
        else:
            valid = place_row(&table, row, cols, False, False, True)
        if not valid:
            return False
        r += count
        spend(&spent, count * cols * OVERLAPPED_MISS)
    return True


cdef inline int32_t place_strip(
    const Table* table, int32_t* cell, Py_ssize_t count, Py_ssize_t cols, Py_ssize_t c,
    bint top, bint bottom, Py_ssize_t next_strip,
) noexcept nogil:
    """Check `count` cells of column c and write their east links. Nonzero if a link disagrees.

    The last column has nothing to write, and prefetches for column 1, `next_strip` cells on.
    """
    cdef const int32_t* links
    cdef int32_t piece = <int32_t>NONE if top else cell[-cols], below = read_once(cell)
    cdef int32_t above, upcoming, wrong = 0
    for _ in range(count):
        above, piece = piece, below
        below = <int32_t>NONE if bottom else read_once(cell + cols)
        if not is_piece(table, piece):
            return 1
        links = table.links + 4 * <size_t>(<uint32_t>piece - <uint32_t>table.base)
        wrong |= (links[NORTH] ^ above) | (links[SOUTH] ^ below)
        wrong |= links[WEST] ^ (cell - 1)[0]
        if c + 1 < cols:
            cell[1] = upcoming = links[EAST]
        else:
            wrong |= links[EAST] ^ NONE
            upcoming = cell[next_strip]
        prefetch_at(table.links, 16 * (<Py_ssize_t>upcoming - table.base))
        cell += cols
    return wrong


cdef inline int place_columns(
    const Table* shared, int32_t* grid, Py_ssize_t rows, Py_ssize_t cols
) except -1 nogil:
    """Place and check a tall grid from column 1: column c + 1 is the east links of column c.

    Columns advance LOOK_AHEAD rows at a time, each a row behind the last, so that a piece's south
    neighbour is in place when it is checked.
    """
    cdef Table table = shared[0]
    cdef Py_ssize_t front = 0, r, c, first, last, next_strip, spent = 0
    cdef int32_t wrong = 0
    while front < rows + cols and not wrong:
        next_strip = (LOOK_AHEAD + cols - 3) * cols + 2 if front + 2 * LOOK_AHEAD <= rows else 0
        for c in range(1, cols):
            first, last = max(front - c, 0), min(front - c + LOOK_AHEAD, rows)
            if 0 < first and last < rows:
                wrong |= place_strip(
                    &table, grid + first * cols + c, last - first, cols, c, False, False, next_strip
                )
                continue
            for r in range(first, last):
                wrong |= place_strip(
                    &table, grid + r * cols + c, 1, cols, c, r == 0, r == rows - 1, 0
                )
        front += LOOK_AHEAD
        spend(&spent, LOOK_AHEAD * cols * OVERLAPPED_MISS)
    return wrong == 0


cdef inline bint is_thin(Py_ssize_t width, Py_ssize_t length) noexcept nogil:
    return width <= THIN_SIDE and length >= min(THIN_RATIO * (width + 1), LONG_SIDE)


cdef inline bint seems_sorted(const Table* table, Py_ssize_t cols) noexcept nogil:
    """Whether the first piece's column goes on nearby in the table, so that walking it is cheap."""
    cdef int32_t beyond = max(link(table, table.base, NORTH), link(table, table.base, SOUTH))
    return beyond <= table.base + cols


cdef inline int place_grid(
    const Table* table, const Outline* outline, int32_t* grid
) except -1 nogil:
    """Write the picture, and say whether all the links agree with it."""
    cdef Py_ssize_t rows = outline.rows, cols = outline.cols
    cdef Edge edge
    if is_thin(cols, rows) and not (cols >= GF_PLACE_MIN and seems_sorted(table, cols)):
        edge = Edge(table, rows, SOUTH, WEST, grid, cols, cols > 1)
        return rank_edge(&edge, outline.west.piece) and (
            cols == 1 or place_columns(table, grid, rows, cols)
        )
    if is_thin(rows, cols):
        edge = Edge(table, cols, EAST, NORTH, grid, 1, cols if rows > 1 else 0)
        return rank_edge(&edge, outline.north.piece) and (
            rows == 1 or place_rows(table, grid, rows, cols, 1, rows)
        )
    return walk_top_row(table, outline, grid) and place_rows(table, grid, rows, cols, 0, rows)


cdef inline Py_ssize_t start_bands(
    const Table* table, const Outline* outline, int32_t* grid, Py_ssize_t bands
) except -1 nogil:
    """Place each band's first row and the row above it, so that no two bands write one cell.

    Return the rows in a band, or 0 if this table should not be split.
    """
    cdef Py_ssize_t cols = outline.cols, band_rows = (outline.rows - 1) // bands + 1
    cdef Py_ssize_t r, c, spent = 0
    cdef int32_t first, piece
    if min(cols, band_rows) < MIN_BAND_SIDE or not walk_top_row(table, outline, grid):
        return 0
    first = grid[0]
    for r in range(1, (outline.rows - 1) // band_rows * band_rows + 1):
        piece = first = link(table, first, SOUTH)
        spend(&spent, CACHE_MISS)
        for c in range(cols if r % band_rows == 0 else 0):
            grid[r * cols + c] = piece
            grid[(r - 1) * cols + c] = link(table, piece, NORTH)
            piece = link(table, piece, EAST)
            spend(&spent, CACHE_MISS)
    return band_rows
