# cython: binding=False
"""The entries to the exact kernels. Each job has two.

One takes any buffers and a range of a batch, for buffers.py, and returns a fault or None. The
other, `quick_`, takes a facade's arguments as they came, and returns the result or else None.
"""

from cpython.buffer cimport PyBuffer_Release
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.stdlib cimport free

from gridfast._core.common cimport allocate, borrow_pair, release_pair, require
from gridfast._core.link_table cimport Table
from gridfast._core.narrow cimport narrow_all
from gridfast._exact.assemble_kernel cimport (
    Outline, find_outline, place_grid, place_rows, start_bands
)
from gridfast._exact.cut_kernel cimport Cut, cut_grid, plan_cut, weigh
from gridfast._exact.faults cimport Fault, Reason, fail
from gridfast._exact.fill_kernel cimport MAX_SIDE, fill_board, gf_fill_prepare
from gridfast._exact.link_faults cimport diagnose
from gridfast._exact.quick cimport borrow_out, borrow_plain, new_grid, plain_int


cdef enum:
    # A smaller grid keeps the GIL: it is done in microseconds, and taking the GIL back from a busy
    # thread takes milliseconds.
    MIN_UNLOCKED_CELLS = 1 << 12
    # More workers would not split a smaller grid, and malloc has its narrowed copy at hand.
    SMALL_CELLS = 1 << 17


cdef object ndarray = None, empty = None, int32 = None

gf_fill_prepare()


def use_numpy():
    """Make the quick entries ready. The commands on text never call this, nor import NumPy."""
    global ndarray, empty, int32
    import numpy
    if ndarray is None:
        empty, int32 = numpy.empty, numpy.dtype(numpy.int32)
        ndarray = numpy.ndarray


cdef object report(Fault* fault, Py_ssize_t item):
    from gridfast._exact.faults import Fault as Report
    fault.item = item
    return Report(**<object>fault[0])


cdef inline bint runs_alone(workers, Py_ssize_t cells) noexcept:
    cdef long count = plain_int(workers)
    return count == 1 or ((count > 1 or count == -1) and cells <= SMALL_CELLS)


cdef borrow_result(out, Py_buffer* view, Py_ssize_t rows, Py_ssize_t cols, Py_buffer* source):
    """`out` or a new array, borrowed; or None if `out` is for the door."""
    if out is None:
        return new_grid(empty, int32, view, rows, cols)
    return out if borrow_out(out, ndarray, view, rows, cols, source) else None


cdef int32_t* as_int32(const Py_buffer* source) except? NULL:
    """The source's own memory, or a copy for `release_int32`. NULL is for the door."""
    cdef int32_t* values = <int32_t*>source.buf
    if source.itemsize == 4:
        return values
    if source.itemsize != 8 or source.len > 32 * SMALL_CELLS:
        return NULL
    values = <int32_t*>allocate(source.len // 2)
    if not narrow_all(<const int64_t*>source.buf, values, source.len // 8):
        free(values)
        return NULL
    return values


cdef inline void release_int32(Py_buffer* source, const int32_t* values) noexcept:
    if <void*>values != source.buf:
        free(<void*>values)
    PyBuffer_Release(source)


def fill(diagonals, out, Py_ssize_t side, Py_ssize_t first, Py_ssize_t last):
    """Write rows first..last of the boards, counted through the batch."""
    cdef Py_buffer source, target
    cdef Fault fault
    cdef Py_ssize_t item
    cdef bint valid = True
    borrow_pair(diagonals, &source, out, &target)
    try:
        require(source.itemsize == 4 and 0 < side <= MAX_SIDE and target.len == source.len * side)
        require(0 <= first < last <= source.len // 4 and source.len % (4 * side) == 0)
        with nogil:
            for item in range(first // side, (last - 1) // side + 1):
                valid = fill_board(
                    <const int32_t*>source.buf + item * side,
                    <int32_t*>target.buf + item * side * side,
                    side, max(first - item * side, 0), min(last - item * side, side), &fault,
                )
                if not valid:
                    break
        return None if valid else report(&fault, item)
    finally:
        release_pair(&source, &target)


def quick_fill(diagonal, out, workers, /):
    cdef Py_buffer source, target
    cdef Fault fault
    cdef const int32_t* values = NULL
    cdef Py_ssize_t side
    cdef bint valid
    if not borrow_plain(diagonal, ndarray, &source, 1, 0):
        return None
    try:
        side = source.shape[0]
        if side > MAX_SIDE or not runs_alone(workers, side * side):
            return None
        values = as_int32(&source)
        if values == NULL or (out := borrow_result(out, &target, side, side, &source)) is None:
            return None
        try:
            if side * side < MIN_UNLOCKED_CELLS:
                valid = fill_board(values, <int32_t*>target.buf, side, 0, side, &fault)
            else:
                with nogil:
                    valid = fill_board(values, <int32_t*>target.buf, side, 0, side, &fault)
        finally:
            PyBuffer_Release(&target)
        return out if valid else None
    finally:
        release_int32(&source, values)


cdef int sum_shares(list shares, uint64_t* sums, Py_ssize_t parts) except -1:
    cdef uint64_t running = 0, share
    cdef Py_ssize_t part
    require(len(shares) == parts)
    for part in range(parts):
        share = shares[part]
        running += share
        require(share > 0 and (share | running) >> 63 == 0)
        sums[part] = running
    return 0


def cut(weights, out, Py_ssize_t parts, list shares, Py_ssize_t first, Py_ssize_t last):
    """Cut items first..last of bool, int32 or int64 `weights`."""
    cdef Py_buffer source, target
    cdef Cut plan
    cdef Fault fault
    cdef Py_ssize_t item, rows, cols
    cdef uint64_t* share_sums = NULL
    cdef bint valid = True
    borrow_pair(weights, &source, out, &target)
    try:
        require(source.ndim >= 2 and source.itemsize in (1, 4, 8))
        rows, cols = source.shape[source.ndim - 2], source.shape[source.ndim - 1]
        require(0 < parts <= rows * cols <= INT32_MAX)
        require(source.len * 4 == target.len * source.itemsize)
        require(0 <= first < last <= target.len // (4 * rows * cols))
        plan_cut(&plan, source.itemsize, rows, cols, parts)
        if shares is not None:
            plan.share_sums = share_sums = <uint64_t*>allocate(parts * sizeof(uint64_t))
            sum_shares(shares, share_sums, parts)
        with nogil:
            for item in range(first, last):
                valid = cut_grid(
                    &plan,
                    <const char*>source.buf + item * rows * cols * source.itemsize,
                    <int32_t*>target.buf + item * rows * cols,
                    &fault,
                )
                if not valid:
                    break
        return None if valid else report(&fault, item)
    finally:
        free(share_sums)
        release_pair(&source, &target)


def quick_cut(weights, parts, out, workers, /):
    cdef Py_buffer source, target
    cdef Cut plan
    cdef Fault fault
    cdef Py_ssize_t rows, cols, count = plain_int(parts)
    cdef bint valid
    if not borrow_plain(weights, ndarray, &source, 2, 0):
        return None
    try:
        rows, cols = source.shape[0], source.shape[1]
        if not (0 < count <= rows * cols <= INT32_MAX and runs_alone(workers, rows * cols)):
            return None
        if (out := borrow_result(out, &target, rows, cols, &source)) is None:
            return None
        try:
            plan_cut(&plan, source.itemsize, rows, cols, count)
            if rows * cols < MIN_UNLOCKED_CELLS:
                valid = cut_grid(&plan, source.buf, <int32_t*>target.buf, &fault)
            else:
                with nogil:
                    valid = cut_grid(&plan, source.buf, <int32_t*>target.buf, &fault)
        finally:
            PyBuffer_Release(&target)
        return out if valid else None
    finally:
        PyBuffer_Release(&source)


def weigh_parts(weights, labels, Py_ssize_t parts):
    """The weight of each part of a cut that has been made."""
    cdef Py_buffer source, target
    cdef Cut plan
    cdef const int32_t* label
    cdef Py_ssize_t cells, start = 0, end
    cdef uint64_t unused = 0
    cdef list sums = [0] * parts
    borrow_pair(weights, &source, labels, &target)
    try:
        plan.weights, plan.itemsize = <const char*>source.buf, source.itemsize
        label, cells = <const int32_t*>target.buf, target.len // 4
        require(plan.itemsize in (1, 4, 8) and source.len == cells * plan.itemsize)
        while start < cells:
            end = start + 1
            while end < cells and label[end] == label[start]:
                end += 1
            require(0 < label[start] <= parts)
            sums[label[start] - 1] += weigh(&plan, start, end - start, &unused)
            start = end
        return sums
    finally:
        release_pair(&source, &target)


cdef Table first_table(Py_buffer* source, Py_buffer* target, int base) except *:
    require(source.ndim >= 2 and source.itemsize == 4 and source.len == 4 * target.len > 0)
    cdef Py_ssize_t pieces = source.shape[source.ndim - 2]
    require(source.shape[source.ndim - 1] == 4 and pieces <= INT32_MAX and base in (0, 1))
    return Table(<const int32_t*>source.buf, pieces, base)


def assemble(links, out, int base, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last):
    """Assemble items first..last, which must be `cols` wide."""
    cdef Py_buffer source, target
    cdef Table table
    cdef Outline outline
    cdef Fault fault
    cdef Py_ssize_t item
    cdef int32_t* grid
    cdef bint valid = True
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        require(0 <= first < last <= target.len // (4 * table.pieces))
        with nogil:
            for item in range(first, last):
                table.links = <const int32_t*>source.buf + 4 * item * table.pieces
                grid = <int32_t*>target.buf + item * table.pieces
                valid = find_outline(&table, &outline) and place_grid(&table, &outline, grid)
                if not valid:
                    diagnose(&table, &fault)
                elif outline.cols != cols:
                    valid = fail(&fault, Reason.OTHER_SHAPE, 0, 0)
                    fault.cols = outline.cols
                if not valid:
                    break
        return None if valid else report(&fault, item)
    finally:
        release_pair(&source, &target)


def frame(links, out, int base, Py_ssize_t bands):
    """The first item's width, and the rows in each of the `bands` that this starts, or 0 for none.

    The width of a table that will be refused is 1, or any other.
    """
    cdef Py_buffer source, target
    cdef Table table
    cdef Outline outline
    cdef Py_ssize_t cols = 1, band_rows = 0
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        with nogil:
            if find_outline(&table, &outline):
                cols = outline.cols
                if bands > 1:
                    band_rows = start_bands(&table, &outline, <int32_t*>target.buf, bands)
        return cols, band_rows
    finally:
        release_pair(&source, &target)


def place_band(links, out, int base, Py_ssize_t cols, Py_ssize_t first, Py_ssize_t last):
    """Place rows first..last of a framed grid, and say whether all their links agree."""
    cdef Py_buffer source, target
    cdef Table table
    cdef Py_ssize_t rows
    cdef bint valid
    borrow_pair(links, &source, out, &target)
    try:
        table = first_table(&source, &target, base)
        rows = table.pieces // max(cols, 1)
        require(rows * cols == table.pieces and 0 <= first < last <= rows)
        with nogil:
            valid = place_rows(&table, <int32_t*>target.buf, rows, cols, first, last)
        return valid
    finally:
        release_pair(&source, &target)


def quick_assemble(links, base, out, workers, /):
    cdef Py_buffer source, target
    cdef Table table = Table(NULL, 0, <int32_t>plain_int(base))
    cdef Outline outline
    cdef bint valid
    if table.base not in (0, 1) or not borrow_plain(links, ndarray, &source, 2, 0):
        return None
    try:
        table.pieces = source.shape[0]
        if source.shape[1] == 4 and table.pieces <= INT32_MAX and runs_alone(workers, table.pieces):
            table.links = as_int32(&source)
        if table.links == NULL or not find_outline(&table, &outline):
            return None
        if (out := borrow_result(out, &target, outline.rows, outline.cols, &source)) is None:
            return None
        try:
            if table.pieces < MIN_UNLOCKED_CELLS:
                valid = place_grid(&table, &outline, <int32_t*>target.buf)
            else:
                with nogil:
                    valid = place_grid(&table, &outline, <int32_t*>target.buf)
        finally:
            PyBuffer_Release(&target)
        return out if valid else None
    finally:
        release_int32(&source, table.links)
