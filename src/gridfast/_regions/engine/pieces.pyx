"""The connected pieces of a mask, and the way from each to the largest."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr, memset

from gridfast._core.common cimport poll_signals, require
from gridfast._core.containers cimport List, append, zeros


cdef inline int32_t root_of(int32_t* parent, int32_t run) noexcept nogil:
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


cdef inline void join(int32_t* parent, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """The earlier root wins, so a run's parent never comes after it."""
    cdef int32_t first = root_of(parent, <int32_t>a), second = root_of(parent, <int32_t>b)
    parent[max(first, second)] = min(first, second)


cdef inline Py_ssize_t find(
    const uint8_t* mask, int value, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(mask + start, value, stop - start)
    return stop if found == NULL else found - mask


cdef int join_runs(
    const uint8_t* mask, Py_ssize_t rows, Py_ssize_t cols, bint wrap, List* starts, List* stops,
    List* parent,
) except -1 nogil:
    """List each row's runs of cells, and join those that touch."""
    cdef Py_ssize_t row, start, stop, end, first, run, above = 0
    for row in range(rows):
        first, end = parent.count, (row + 1) * cols
        start = find(mask, 1, row * cols, end)
        while start < end:
            stop, run = find(mask, 0, start, end), parent.count
            append(starts, <int32_t>start)
            append(stops, <int32_t>stop)
            append(parent, <int32_t>run)
            while above < first and starts.item[above] + cols < stop:
                if stops.item[above] + cols > start:
                    join(parent.item, above, run)
                if stops.item[above] + cols > stop:
                    break
                above += 1
            start = find(mask, 1, stop, end)
            if run & 0xFFFFF == 0:
                poll_signals()
        if wrap and mask[row * cols] and mask[end - 1]:
            join(parent.item, first, parent.count - 1)
        above = first
    return 0


def label_pieces(const uint8_t[:, ::1] mask not None, bint wrap, int32_t[:, ::1] out not None):
    """Number the pieces in `out`, which must be all zero, and return their sizes as int32 bytes.

    With fewer than two pieces, return None and leave `out` alone.
    """
    cdef List starts = List(NULL, 0, 0), stops = starts, parent = starts
    cdef Py_ssize_t run, cell
    cdef int32_t count = 0
    cdef int32_t* sizes = NULL
    require(out.shape[0] == mask.shape[0] > 0 and out.shape[1] == mask.shape[1] > 0)
    cdef int32_t* label = &out[0, 0]
    try:
        with nogil:
            join_runs(&mask[0, 0], mask.shape[0], mask.shape[1], wrap, &starts, &stops, &parent)
            for run in range(parent.count):
                if parent.item[run] == run:
                    count += 1
                    parent.item[run] = count
                else:
                    parent.item[run] = parent.item[parent.item[run]]
            if count > 1:
                sizes = <int32_t*>zeros(count + 1, sizeof(int32_t))
                for run in range(parent.count):
                    sizes[parent.item[run]] += stops.item[run] - starts.item[run]
                    for cell in range(starts.item[run], stops.item[run]):
                        label[cell] = parent.item[run]
        return (<char*>sizes)[:(count + 1) * sizeof(int32_t)] if count > 1 else None
    finally:
        free(starts.item)
        free(stops.item)
        free(parent.item)
        free(sizes)


cdef struct Shore:
    # The mainland cell that is nearest within one column, as a parabola over a row.
    double col, height
    double start  # from where on it is the lowest so far
    int32_t cell


cdef struct Search:
    const int32_t* piece
    Py_ssize_t rows, cols
    int32_t mainland
    bint wrap
    int32_t* above  # for each column, the last mainland row so far, or -1
    int32_t* below  # and the next one, or `rows`
    Shore* shore
    double* distance  # for each piece, squared
    int64_t* anchor


cdef Py_ssize_t lower_envelope(Search* search, Py_ssize_t row) noexcept nogil:
    """The shores that are nearest to some point of a row (Felzenszwalb and Huttenlocher)."""
    cdef Py_ssize_t cols = search.cols, margin = cols // 2 + 1 if search.wrap else 0
    cdef Py_ssize_t count = 0, at, col, near, above
    cdef double rise
    cdef Shore new
    cdef const Shore* last
    for at in range(-margin, cols + margin):
        col = (at + cols) % cols
        near = search.below[col]
        above = search.above[col]
        if above >= 0 and (near == search.rows or row - above <= near - row):
            near = above
        if near == search.rows:
            continue
        rise = near - row
        new = Shore(at, rise * rise, -INFINITY, <int32_t>(near * cols + col))
        while count:
            last = &search.shore[count - 1]
            new.start = ((new.height - last.height) / (new.col - last.col) + new.col + last.col) / 2
            if new.start > last.start:
                break
            count -= 1
        search.shore[count] = new
        count += 1
    return count


cdef void advance(Search* search, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t col, cols = search.cols
    cdef int32_t* below = search.below
    for col in range(cols):
        if search.piece[row * cols + col] == search.mainland:
            search.above[col] = <int32_t>row
        while below[col] < search.rows and (
            below[col] < row or search.piece[below[col] * cols + col] != search.mainland
        ):
            below[col] += 1


cdef void measure_row(Search* search, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t col, count = 0, at = 0
    cdef const Shore* shore = search.shore
    cdef int32_t piece
    cdef double distance
    for col in range(search.cols):
        piece = search.piece[row * search.cols + col]
        if piece == 0 or piece == search.mainland:
            continue
        if not count:
            count = lower_envelope(search, row)
        while at + 1 < count and shore[at + 1].start < col:
            at += 1
        distance = shore[at].height + (shore[at].col - col) * (shore[at].col - col)
        if not search.distance[piece] or distance < search.distance[piece]:
            search.distance[piece], search.anchor[piece] = distance, shore[at].cell


def find_anchors(
    const int32_t[:, ::1] pieces not None, int32_t mainland, bint wrap, int64_t[::1] out not None
):
    """Set out[p], for each other piece p, to the mainland cell nearest to it in a straight line."""
    cdef Py_ssize_t cols = pieces.shape[1], row
    cdef Search search
    require(pieces.shape[0] > 0 and cols > 0 and 0 < mainland < out.shape[0])
    memset(&search, 0, sizeof(search))
    search.piece, search.rows, search.cols = &pieces[0, 0], pieces.shape[0], cols
    search.mainland, search.wrap, search.anchor = mainland, wrap, &out[0]
    try:
        with nogil:
            search.above = <int32_t*>zeros(cols, sizeof(int32_t))
            search.below = <int32_t*>zeros(cols, sizeof(int32_t))
            search.shore = <Shore*>zeros(2 * cols + 2, sizeof(Shore))
            search.distance = <double*>zeros(out.shape[0], sizeof(double))
            memset(search.above, -1, cols * sizeof(int32_t))
            for row in range(search.rows):
                advance(&search, row)
                measure_row(&search, row)
                if (row * cols) >> 22 != ((row + 1) * cols) >> 22:
                    poll_signals()
    finally:
        free(search.above)
        free(search.below)
        free(search.shore)
        free(search.distance)
