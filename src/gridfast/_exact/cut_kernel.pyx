"""The snake cut: one pass sums bands of rows, a cursor finds each end, constant fills do the rest.

A position is a count of cells along the snake. The cursor only moves forwards and skips whole
bands, so finding the ends reads no cell more than a few times, however many parts there are.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from gridfast._core cimport cpu
from gridfast._core.common cimport (
    Fault, allocate, borrow_pair, fail, release_pair, report, require
)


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
    MIN_BAND_CELLS = 512
    MAX_BANDS = 256
    MAX_STRIDE = 4096
    MIN_STRIDE = 16
    UNCACHED_CELLS = 1 << 22
    MIN_STREAM = 1 << 12


cdef struct Job:
    const char* weights
    Py_ssize_t itemsize  # 1 for bool, 4 for int32, 8 for int64
    Py_ssize_t rows, cols, band_rows, bands, parts, stride
    bint streams
    uint64_t* share_sums  # running sums of the shares; NULL for equal shares
    uint64_t band_sums[MAX_BANDS]  # running sums of the bands' weights


cdef struct Cursor:
    Py_ssize_t band, row, step
    uint64_t running


cdef inline int64_t weight_at(const Job* job, Py_ssize_t cell) noexcept nogil:
    if job.itemsize == 1:
        return job.weights[cell] != 0
    if job.itemsize == 4:
        return (<const int32_t*>job.weights)[cell]
    return (<const int64_t*>job.weights)[cell]


cdef inline uint64_t weigh(
    const Job* job, Py_ssize_t start, Py_ssize_t count, uint64_t* bits
) noexcept nogil:
    """The weight of a run in memory order. Bits 31 and up of `bits` flag a weight out of range."""
    cdef const char* cells = job.weights + start * job.itemsize
    cdef Py_ssize_t i, done = 0
    cdef uint64_t total = 0, wide_bits = 0
    cdef uint32_t narrow_bits = 0, cities = 0
    if job.itemsize == 1:
        if cpu.vectorised and count >= GF_SUM_BYTES:
            done = count & -<Py_ssize_t>GF_SUM_BYTES
            total = gf_sum_bool(<const uint8_t*>cells, done)
        for i in range(done, count):
            cities += cells[i] != 0
    elif job.itemsize == 4:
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


cdef bint weigh_bands(Job* job, Fault* fault) noexcept nogil:
    cdef Py_ssize_t cells = job.rows * job.cols, band_cells = job.band_rows * job.cols
    cdef Py_ssize_t band, start, cell
    cdef uint64_t running = 0, bits = 0
    for band in range(job.bands):
        start = band * band_cells
        running += weigh(job, start, min(band_cells, cells - start), &bits)
        job.band_sums[band] = running
        if bits > INT32_MAX:
            for cell in range(start, cells):
                if <uint64_t>weight_at(job, cell) > INT32_MAX:
                    return fail(fault, "out of range", cell, weight_at(job, cell), 0, 0)
            return fail(fault, "changed", 0, 0, 0, 0)
    return True


cdef uint64_t share_of(uint64_t total, uint64_t share, uint64_t whole) noexcept nogil:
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


cdef void advance(const Job* job, Cursor* cursor, uint64_t target) noexcept nogil:
    """Move on to just after the first cell at which the running weight reaches `target`."""
    cdef Py_ssize_t stride = job.stride, count, cell, heading
    cdef uint64_t weight, unused = 0
    while job.band_sums[cursor.band] < target:
        cursor.running = job.band_sums[cursor.band]
        cursor.band += 1
        cursor.row = cursor.band * job.band_rows
        cursor.step = 0
    # The test of the row matters only if another thread has lightened the grid.
    while cursor.running < target and cursor.row < job.rows:
        count = min(stride, job.cols - cursor.step)
        heading = -1 if cursor.row & 1 else 1
        cell = cursor.row * job.cols + (cursor.step if heading > 0 else job.cols - 1 - cursor.step)
        weight = weigh(job, cell if heading > 0 else cell - count + 1, count, &unused)
        if cursor.running + weight < target:
            cursor.running += weight
            cursor.step += count
        elif count > MIN_STRIDE:
            stride = max(count // 8, MIN_STRIDE)
        else:
            while count and cursor.running < target:
                cursor.running += <uint64_t>weight_at(job, cell)
                cursor.step += 1
                cell += heading
                count -= 1
        if cursor.step == job.cols:
            cursor.row += 1
            cursor.step = 0


cdef inline void paint_run(int32_t* cells, Py_ssize_t count, int32_t label) noexcept nogil:
    cdef Py_ssize_t i
    if cpu.vectorised and count >= GF_PAINT_MIN:
        gf_paint(cells, count, label)
    else:
        for i in range(count):
            cells[i] = label


cdef void paint(
    const Job* job, int32_t* labels, Py_ssize_t start, Py_ssize_t end, int32_t label
) noexcept nogil:
    """Label the positions start..end: the rest of a row, whole rows, and the start of a row."""
    cdef Py_ssize_t cols = job.cols, row, step, count
    while start < end:
        row = <uint32_t>start // <uint32_t>cols
        step = start - row * cols
        if step == 0 and end - start >= cols:
            count = end - start - <uint32_t>(end - start) % <uint32_t>cols
            if job.streams and count >= MIN_STREAM:
                gf_stream(labels + start, count, label)
            else:
                paint_run(labels + start, count, label)
        else:
            count = min(cols - step, end - start)
            paint_run(
                labels + (row * cols + cols - step - count if row & 1 else start), count, label
            )
        start += count


cdef void cut_grid(const Job* job, int32_t* labels) noexcept nogil:
    cdef Py_ssize_t cells = job.rows * job.cols, part, start = 0, end
    cdef uint64_t total = job.band_sums[job.bands - 1], target
    cdef Cursor cursor = Cursor(0, 0, 0, 0)
    for part in range(1, job.parts):
        if job.share_sums == NULL:
            target = share_of(total, part, job.parts)
        else:
            target = share_of(total, job.share_sums[part - 1], job.share_sums[job.parts - 1])
        advance(job, &cursor, target)
        end = min(max(cursor.row * job.cols + cursor.step, start + 1), cells - (job.parts - part))
        paint(job, labels, start, end, <int32_t>part)
        start = end
    paint(job, labels, start, cells, <int32_t>job.parts)


cdef int sum_shares(Job* job, list shares) except -1:
    cdef uint64_t running = 0, share
    cdef Py_ssize_t part
    require(len(shares) == job.parts)
    job.share_sums = <uint64_t*>allocate(job.parts * sizeof(uint64_t))
    for part in range(job.parts):
        share = shares[part]
        running += share
        require(share > 0 and (share | running) >> 63 == 0)
        job.share_sums[part] = running
    return 0


def cut(weights, out, Py_ssize_t parts, list shares, Py_ssize_t first, Py_ssize_t last):
    """Cut items first..last of bool, int32 or int64 `weights`. Return a fault or None."""
    cdef Py_buffer source, target
    cdef Job job
    cdef Fault fault
    cdef Py_ssize_t item, cells
    cdef bint valid = True
    job.share_sums = NULL
    borrow_pair(weights, &source, out, &target)
    try:
        job.itemsize = source.itemsize
        require(source.ndim >= 2 and job.itemsize in (1, 4, 8))
        job.rows = source.shape[source.ndim - 2]
        job.cols = source.shape[source.ndim - 1]
        job.parts = parts
        cells = job.rows * job.cols
        require(0 < parts <= cells <= INT32_MAX and source.len * 4 == target.len * job.itemsize)
        require(0 <= first < last <= target.len // (4 * cells))
        if shares is not None:
            sum_shares(&job, shares)
        job.band_rows = max(MIN_BAND_CELLS // job.cols, job.rows // MAX_BANDS) + 1
        job.bands = (job.rows - 1) // job.band_rows + 1
        job.stride = min(cells // parts, MAX_STRIDE)
        job.streams = cpu.vectorised and cells >= UNCACHED_CELLS
        with nogil:
            for item in range(first, last):
                job.weights = <const char*>source.buf + item * cells * job.itemsize
                valid = weigh_bands(&job, &fault)
                if not valid:
                    break
                cut_grid(&job, <int32_t*>target.buf + item * cells)
        return None if valid else report(item, &fault)
    finally:
        free(job.share_sums)
        release_pair(&source, &target)


def weigh_parts(weights, labels, int64_t[::1] sums not None):
    """Add each cell's weight to its label's entry in `sums`, for a cut that has been made."""
    cdef Py_buffer source, target
    cdef Job job
    cdef const int32_t* label
    cdef Py_ssize_t cells, start = 0, end
    cdef uint64_t unused = 0
    borrow_pair(weights, &source, labels, &target)
    try:
        job.weights, job.itemsize = <const char*>source.buf, source.itemsize
        label, cells = <const int32_t*>target.buf, target.len // 4
        require(job.itemsize in (1, 4, 8) and source.len == cells * job.itemsize)
        while start < cells:
            end = start + 1
            while end < cells and label[end] == label[start]:
                end += 1
            require(0 < label[start] <= sums.shape[0])
            sums[label[start] - 1] += <int64_t>weigh(&job, start, end - start, &unused)
            start = end
    finally:
        release_pair(&source, &target)
