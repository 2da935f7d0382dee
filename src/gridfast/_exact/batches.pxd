"""The first items of a batch of small ones, by ways that suit many of one shape.

Each returns how many it has done. It words no fault: the rest, from any that it does not take or
that is wrong, go one by one.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core cimport cpu
from gridfast._core.common cimport allocate, prefetch_at
from gridfast._core.link_table cimport EAST, NONE, NORTH, SOUTH, WEST, Table, link
from gridfast._core.narrow cimport narrow_run
from gridfast._exact.assemble_kernel cimport CACHED_PIECES, Outline, Walk, place_grid
from gridfast._exact.cut_kernel cimport Cut


cdef extern from "_exact/fill_batch.h" nogil:
    enum:
        GF_BYTE_LANES
        GF_FILL_LANES_SIDE
    Py_ssize_t scratch_for_side "GF_FILL_SCRATCH"(Py_ssize_t side)
    Py_ssize_t gf_fill_boards(
        const int32_t* diagonals, int32_t* boards, Py_ssize_t count, Py_ssize_t side, uint8_t* zeros
    )


cdef extern from "_exact/cut_batch.h" nogil:
    enum:
        GF_LANES
        GF_CUT_LANES_SIDE
        GF_CUT_LANES_PARTS
    ctypedef struct gf_cuts:
        Py_ssize_t rows, cols, parts
        double* share_sums
        int32_t* positions
    Py_ssize_t gf_cut_grids(
        const gf_cuts* cuts, const int32_t* weights, int32_t* labels, Py_ssize_t count
    )


cdef enum:
    TILE_CELLS = 1 << 12  # of weights that are converted to int32 at once, at the least
    NARROW = 16  # from this width, vectors along the rows are quicker
    SMALL_PIECES = 1024
    AHEAD = 128  # pieces beyond the next table, which are fetched while this one is placed


cdef inline Py_ssize_t fill_many(
    const int32_t* diagonals, int32_t* boards, Py_ssize_t count, Py_ssize_t side
) except -1 nogil:
    if not cpu.vectorised or side > GF_FILL_LANES_SIDE or count < GF_BYTE_LANES:
        return 0
    cdef uint8_t* zeros = <uint8_t*>allocate(scratch_for_side(side))
    memset(zeros, 0, scratch_for_side(side))
    count = gf_fill_boards(diagonals, boards, count, side, zeros)
    free(zeros)
    return count


cdef inline Py_ssize_t cut_many(
    const Cut* cut, const char* weights, int32_t* labels, Py_ssize_t count
) except -1 nogil:
    cdef gf_cuts cuts
    cdef Py_ssize_t part, row, col, cols = cut.cols
    if not cpu.vectorised or max(cut.rows, cols) > GF_CUT_LANES_SIDE or count <= GF_LANES:
        return 0
    if not 2 <= cut.parts <= GF_CUT_LANES_PARTS:
        return 0
    cuts.rows, cuts.cols, cuts.parts = cut.rows, cols, cut.parts
    for part in range(cut.parts):
        cuts.share_sums[part] = part + 1 if cut.share_sums == NULL else cut.share_sums[part]
    if cuts.share_sums[cut.parts - 1] >= 1 << 20:
        return 0
    for row in range(cut.rows + 1 + GF_LANES // cols):
        for col in range(cols):
            cuts.positions[row * cols + col] = row * cols + (cols - 1 - col if row & 1 else col)
    if cut.itemsize == 4:
        return gf_cut_grids(&cuts, <const int32_t*>weights, labels, count)
    return cut_converted(&cuts, weights, cut.itemsize, labels, count)


cdef inline Py_ssize_t cut_converted(
    const gf_cuts* cuts, const char* weights, Py_ssize_t itemsize, int32_t* labels, Py_ssize_t count
) except -1 nogil:
    """Booleans or int64, by way of a tile that stays in cache."""
    cdef Py_ssize_t size = cuts.rows * cuts.cols, done = 0, more = 1, cells, at
    cdef Py_ssize_t spare = (cuts.cols + GF_LANES) // size + 1
    cdef Py_ssize_t most = (TILE_CELLS // size // GF_LANES + 1) * GF_LANES + spare
    cdef int32_t* tile = <int32_t*>allocate(most * size * sizeof(int32_t))
    while more:
        cells = min(most, count - done) * size
        if itemsize == 1:
            for at in range(cells):
                tile[at] = weights[done * size + at] != 0
        elif narrow_run(<const int64_t*>weights + done * size, tile, cells) >> 32:
            break
        more = gf_cut_grids(cuts, tile, labels + done * size, cells // size)
        done += more
    free(tile)
    return done


cdef inline Py_ssize_t assemble_many(
    Table table, int32_t* grids, Py_ssize_t count, Py_ssize_t cols
) except -1 nogil:
    cdef Outline outline
    cdef Py_ssize_t item, at
    cdef bint is_small = cols < NARROW and table.pieces <= SMALL_PIECES
    cdef int32_t framed[SMALL_PIECES + 2 * NARROW]
    cdef int32_t row_starts[SMALL_PIECES + 1]
    if count < 2 or table.pieces > CACHED_PIECES or table.pieces % cols:
        return 0
    for at in range(table.pieces + 1 if is_small else 0):
        framed[at], row_starts[at] = NONE, NONE if at % cols == 0 else 0
    outline.rows, outline.cols = table.pieces // cols, cols
    for item in range(count):
        outline.north = outline.west = Walk(corner_of(&table), 0)
        if is_small:
            framed[cols] = outline.north.piece
            if not place_small(table, &framed[cols], row_starts, cols, grids):
                return item
        elif not place_grid(&table, &outline, grids):
            return item
        table.links, grids = table.links + 4 * table.pieces, grids + table.pieces
    return count


cdef inline int32_t corner_of(const Table* table) noexcept nogil:
    """Unlike a walk, this takes no branch, and it brings the table into cache in order."""
    cdef const int32_t* links = table.links
    cdef int32_t row, corner = 0
    for row in range(<int32_t>table.pieces):
        corner |= row & -<int32_t>(links[NORTH] & links[WEST] == NONE)
        links += 4
    return corner + table.base


cdef inline bint place_small(
    Table table, int32_t* framed, const int32_t* row_starts, Py_ssize_t cols, int32_t* grid
) noexcept nogil:
    """As `place_grid`, in one loop. `framed` has the corner, and a row of NONE above it."""
    cdef const int32_t* links
    cdef uint32_t row, last = <uint32_t>table.pieces - 1
    cdef int32_t wrong = 0, piece = framed[0]
    cdef Py_ssize_t at
    for at in range(1, cols):
        framed[at] = piece = link(&table, piece, EAST)
    for at in range(table.pieces):
        grid[at] = piece = framed[at]
        row = <uint32_t>piece - <uint32_t>table.base
        if row > last:
            return False
        links = table.links + 4 * <size_t>row
        prefetch_at(table.links, 16 * (at + table.pieces + AHEAD))
        framed[at + cols] = links[SOUTH]
        wrong |= links[NORTH] ^ framed[at - cols]
        wrong |= links[WEST] ^ (framed[at - 1] | row_starts[at])
        wrong |= links[EAST] ^ (framed[at + 1] | row_starts[at + 1])
    for at in range(cols):
        wrong |= framed[table.pieces + at] ^ NONE
    return wrong == 0
