"""The snake cut: one pass sums bands of rows, a cursor finds each end, constant fills do the rest.

A position is a count of cells along the snake. The cursor only moves forwards and skips whole
bands, so finding the ends reads no cell more than a few times, however many parts there are.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from gridfast._core cimport cpu
from gridfast._core.common cimport spend
from gridfast._exact.faults cimport Fault, Reason, fail


cdef extern from "_exact/cut.h" nogil:
    enum:
        GF_SUM_BYTES
        GF_PAINT_MIN
    uint64_t gf_sum_bool(const uint8_t* cells, Py_ssize_t count)
    uint64_t gf_sum_int32(const int32_t* cells, Py_ssize_t count, uint64_t* bits)
    uint64_t gf_sum_int64(const int64_t* cells, Py_ssize_t count, uint64_t* bits)
    void gf_paint(int32_t* cells, Py_ssize_t count, int32_t label)
    void gf_stream(int32_t* cells, Py_ssize_t count, int32_t label)


cdef enum:
    MIN_BAND_CELLS = 512  # enough to hide the cost of starting a sum
    MAX_BANDS = 256  # their sums fit on the stack
    MAX_STRIDE = 4096  # the cells that the cursor weighs at once, while far from an end
    MIN_STRIDE = 16  # from here it goes cell by cell
    UNCACHED_CELLS = 1 << 22  # labels that would not stay in cache are written past it,
    MIN_STREAM = 1 << 12  # in runs long enough to pay for the fence
    CELLS_AT_ONCE = 1 << 24  # between two chances for Ctrl-C
    PART_COST = 64  # nanoseconds to find and start a part


cdef struct Cut:
    const char* weights
    Py_ssize_t itemsize  # 1 for bool, 4 for int32, 8 for int64
    Py_ssize_t rows, cols, band_rows, bands, parts, stride
    Py_ssize_t spent
    bint streams
    const uint64_t* share_sums  # running sums of the shares; NULL for equal shares
    uint64_t band_sums[MAX_BANDS]  # running sums of the bands' weights


cdef struct Cursor:
    Py_ssize_t band, row, step
    uint64_t running


cdef inline int64_t weight_at(const Cut* cut, Py_ssize_t cell) noexcept nogil:
    if cut.itemsize == 1:
        return cut.weights[cell] != 0
    if cut.itemsize == 4:
        return (<const int32_t*>cut.weights)[cell]
    return (<const int64_t*>cut.weights)[cell]


cdef inline uint64_t weigh(
    const Cut* cut, Py_ssize_t start, Py_ssize_t count, uint64_t* bits
) noexcept nogil:
    """The weight of a run in memory order. Bits 31 and up of `bits` flag a weight out of range."""
    cdef const char* cells = cut.weights + start * cut.itemsize
    cdef Py_ssize_t i, done = 0
    cdef uint64_t total = 0, wide_bits = 0
    cdef uint32_t narrow_bits = 0, cities = 0
    if cut.itemsize == 1:
        if cpu.vectorised and count >= GF_SUM_BYTES:
            done = count & -<Py_ssize_t>GF_SUM_BYTES
            total = gf_sum_bool(<const uint8_t*>cells, done)
        for i in range(done, count):
            cities += cells[i] != 0
    elif cut.itemsize == 4:
        if cpu.vectorised and count >= GF_SUM_BYTES // 4:
            done = count & -<Py_ssize_t>(GF_SUM_BYTES // 4)
            total = gf_sum_int32(<const int32_t*>cells, done, bits)
        for i in range(done, count):
            narrow_bits |= (<const uint32_t*>cells)[i]
            total += (<const uint32_t*>cells)[i]
    else:
        if cpu.vectorised and count >= GF_SUM_BYTES // 8:
            done = count & -<Py_ssize_t>(GF_SUM_BYTES // 8)
            total = gf_sum_int64(<const int64_t*>cells, done, bits)
        for i in range(done, count):
            wide_bits |= (<const uint64_t*>cells)[i]
            total += (<const uint64_t*>cells)[i]
    bits[0] |= narrow_bits | wide_bits
    return total + cities


cdef inline int weigh_bands(Cut* cut, Fault* fault) except -1 nogil:
    cdef Py_ssize_t cells = cut.rows * cut.cols, band_cells = cut.band_rows * cut.cols
    cdef Py_ssize_t band, start, cell
    cdef uint64_t running = 0, bits = 0
    for band in range(cut.bands):
        start = band * band_cells
        running += weigh(cut, start, min(band_cells, cells - start), &bits)
        cut.band_sums[band] = running
        spend(&cut.spent, band_cells)
        if bits > INT32_MAX:
            for cell in range(start, cells):
                if <uint64_t>weight_at(cut, cell) > INT32_MAX:
                    return fail(fault, Reason.OUT_OF_RANGE, cell, weight_at(cut, cell))
            return fail(fault, Reason.CHANGED, 0, 0)
    return True


cdef inline uint64_t share_of(uint64_t total, uint64_t share, uint64_t whole) noexcept nogil:
    """ceil(total * share / whole), exactly, for share <= whole < 2^63."""
    cdef uint64_t rest = total % whole, quotient = 0, remainder = 0
    cdef int bit
    if whole >> 32 == 0:
        return total // whole * share + (rest * share + whole - 1) // whole
    # Long multiplication modulo `whole`, since MSVC has no 128-bit integer.
    for bit in range(62, -1, -1):
        quotient <<= 1
        remainder <<= 1
        if remainder >= whole:
            quotient += 1
            remainder -= whole
        if share >> bit & 1:
            remainder += rest
            if remainder >= whole:
                quotient += 1
                remainder -= whole
    return total // whole * share + quotient + (remainder != 0)


cdef inline void skip_rows(const Cut* cut, Cursor* cursor, uint64_t target) noexcept nogil:
    """Pass narrow rows that end short of `target`: most of a part's at first, then ever fewer."""
    cdef Py_ssize_t rows = <uint32_t>min(cut.stride, MIN_BAND_CELLS) // <uint32_t>cut.cols * 3 // 4
    cdef uint64_t weight, unused = 0
    while rows > 1:
        weight = target
        if cursor.row + rows <= cut.rows:
            weight = weigh(cut, cursor.row * cut.cols, rows * cut.cols, &unused)
        if cursor.running + weight < target:
            cursor.running += weight
            cursor.row += rows
        rows //= 2


cdef inline void advance(const Cut* cut, Cursor* cursor, uint64_t target) noexcept nogil:
    """Move on to just after the first cell at which the running weight reaches `target`."""
    cdef Py_ssize_t stride = cut.stride, count, cell, heading
    cdef bint narrow = 4 * cut.cols <= min(stride, MIN_BAND_CELLS)
    cdef uint64_t weight, unused = 0
    while cut.band_sums[cursor.band] < target:
        cursor.running = cut.band_sums[cursor.band]
        cursor.band += 1
        cursor.row = cursor.band * cut.band_rows
        cursor.step = 0
    # The test of the row matters only if another thread has lightened the grid.
    while cursor.running < target and cursor.row < cut.rows:
        if narrow and cursor.step == 0:
            skip_rows(cut, cursor, target)
            narrow = False
            continue
        count = min(stride, cut.cols - cursor.step)
        heading = -1 if cursor.row & 1 else 1
        cell = cursor.row * cut.cols + (cursor.step if heading > 0 else cut.cols - 1 - cursor.step)
        weight = target  # a short run is not worth weighing first
        if count >= MIN_STRIDE:
            weight = weigh(cut, cell if heading > 0 else cell - count + 1, count, &unused)
        if cursor.running + weight < target:
            cursor.running += weight
            cursor.step += count
        elif count > MIN_STRIDE:
            stride = max(count // 8, MIN_STRIDE)
        else:
            while count and cursor.running < target:
                cursor.running += <uint64_t>weight_at(cut, cell)
                cursor.step += 1
                cell += heading
                count -= 1
        if cursor.step == cut.cols:
            cursor.row += 1
            cursor.step = 0


cdef inline void paint_run(int32_t* cells, Py_ssize_t count, int32_t label) noexcept nogil:
    cdef Py_ssize_t i
    if cpu.vectorised and count >= GF_PAINT_MIN:
        gf_paint(cells, count, label)
    else:
        for i in range(count):
            cells[i] = label


cdef inline int paint(
    Cut* cut, int32_t* labels, Py_ssize_t start, Py_ssize_t end, int32_t label
) except -1 nogil:
    """Label the positions start..end: the rest of a row, whole rows, and the start of a row."""
    cdef Py_ssize_t cols = cut.cols, row = <uint32_t>start // <uint32_t>cols, rows, step, count
    while start < end:
        step = start - row * cols
        count = min(end - start, CELLS_AT_ONCE)
        if step == 0 and count >= cols:
            rows = <uint32_t>count // <uint32_t>cols
            count = rows * cols
            row += rows
            if cut.streams and count >= MIN_STREAM:
                gf_stream(labels + start, count, label)
            else:
                paint_run(labels + start, count, label)
        else:
            count = min(cols - step, count)
            paint_run(
                labels + (row * cols + cols - step - count if row & 1 else start), count, label
            )
            row += step + count == cols
        start += count
        spend(&cut.spent, PART_COST + count)
    return 0


cdef inline void plan_cut(
    Cut* cut, Py_ssize_t itemsize, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t parts
) noexcept nogil:
    """For equal shares. Divisions take 32 bits: in 64 they would outlast a small grid's sums."""
    cut.itemsize, cut.rows, cut.cols, cut.parts = itemsize, rows, cols, parts
    cut.band_rows, cut.bands = rows, 1
    if rows * cols > MIN_BAND_CELLS:
        cut.band_rows = max(<uint32_t>MIN_BAND_CELLS // <uint32_t>cols, rows // MAX_BANDS) + 1
        cut.bands = <uint32_t>(rows - 1) // <uint32_t>cut.band_rows + 1
    cut.stride = min(<uint32_t>(rows * cols) // <uint32_t>parts, <uint32_t>MAX_STRIDE)
    cut.streams = cpu.vectorised and rows * cols >= UNCACHED_CELLS
    cut.share_sums = NULL
    cut.spent = 0


cdef inline int cut_grid(
    Cut* cut, const void* weights, int32_t* labels, Fault* fault
) except -1 nogil:
    """Write the labels, or return 0 if a weight is out of range."""
    cdef Py_ssize_t cells = cut.rows * cut.cols, part, start = 0, end
    cdef uint64_t parts = cut.parts, total, quotient, remainder, target = 0, fraction = parts - 1
    cdef Cursor cursor = Cursor(0, 0, 0, 0)
    cut.weights = <const char*>weights
    if not weigh_bands(cut, fault):
        return False
    total = cut.band_sums[cut.bands - 1]
    quotient = total // parts if total >> 32 else <uint32_t>total // <uint32_t>parts
    remainder = total - quotient * parts
    for part in range(1, cut.parts):
        if cut.share_sums == NULL:
            # ceil(total * part / parts), stepped as in Bresenham's line to save a division.
            fraction += remainder
            target += quotient + (fraction >= parts)
            fraction -= parts if fraction >= parts else 0
        else:
            target = share_of(total, cut.share_sums[part - 1], cut.share_sums[cut.parts - 1])
        advance(cut, &cursor, target)
        end = min(max(cursor.row * cut.cols + cursor.step, start + 1), cells - (cut.parts - part))
        paint(cut, labels, start, end, <int32_t>part)
        start = end
    paint(cut, labels, start, cells, <int32_t>cut.parts)
    return True
