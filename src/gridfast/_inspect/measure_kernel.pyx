"""Sizes, weights and connected pieces of every region, in one pass over the runs of each row.

Each run is a node of a union-find whose roots are always the earliest run of their piece.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport free

from gridfast._core.common cimport allocate, prefetch_at, read_once, require


ctypedef fused weight_t:
    int32_t
    int64_t
    double


cdef struct Run:
    int32_t parent, start, label


cdef struct Region:
    int32_t cells, pieces
    int32_t first, second  # the first cells of its first two pieces


cdef inline int32_t find_root(Run* runs, int32_t run) noexcept nogil:
    while runs[run].parent != run:
        runs[run].parent = runs[runs[run].parent].parent
        run = runs[run].parent
    return run


cdef inline void join(Run* runs, int32_t one, int32_t other) noexcept nogil:
    one, other = find_root(runs, one), find_root(runs, other)
    runs[max(one, other)].parent = min(one, other)


cdef inline void join_if_alike(Run* runs, int32_t above, int32_t below) noexcept nogil:
    """Most contacts are a run's first, which need no search and so no branch to mispredict."""
    cdef int32_t parent = runs[below].parent, offered = runs[above].parent
    cdef int32_t alike = (runs[above].label == runs[below].label) & (runs[below].label != 0)
    parent += (offered - parent) & -(alike & (parent == below))
    runs[below].parent = parent
    if alike & (parent != offered):
        join(runs, above, below)


cdef int32_t split_row(
    const int32_t* row, int32_t offset, int32_t cols, Run* runs, int32_t first, int32_t* run_at
) noexcept nogil:
    """List a row's runs from index `first` on, note each cell's run, and return the next index."""
    cdef int32_t c, label, previous = read_once(row), run = first
    runs[run] = Run(run, offset, previous)
    run_at[0] = run
    for c in range(1, cols):
        label = read_once(row + c)
        runs[run + 1].start = offset + c
        runs[run + 1].label = label
        run += label != previous
        run_at[c] = run
        previous = label
    runs[run + 1].start = offset + cols
    for c in range(first, run + 1):
        runs[c].parent = c
    return run + 1


cdef int32_t count_borders(const int32_t* one, const int32_t* other, int32_t count) noexcept nogil:
    cdef int32_t borders = 0
    cdef Py_ssize_t i
    for i in range(count):
        borders += (one[i] != other[i]) & (one[i] != 0) & (other[i] != 0)
    return borders


cdef int64_t connect(
    const int32_t[:, ::1] labels, bint wrap, Run* runs, int32_t* two_rows, int32_t* total
) noexcept nogil:
    """Find and join all runs, and return the boundary length."""
    cdef int32_t cols = <int32_t>labels.shape[1], r, run, above = 0, first, last = 0
    cdef int32_t* run_above = two_rows
    cdef int32_t* run_below = two_rows + cols
    cdef const int32_t* row
    cdef int64_t boundary = 0
    for r in range(<int32_t>labels.shape[0]):
        row = &labels[r, 0]
        first = last
        last = split_row(row, r * cols, cols, runs, first, run_below)
        boundary += count_borders(row, row + 1, cols - 1)
        if r:
            boundary += count_borders(row, row - cols, cols)
            # Where two runs overlap, one of them starts.
            for run in range(first, last):
                join_if_alike(runs, run_above[runs[run].start - r * cols], run)
            for run in range(above, first):
                join_if_alike(runs, run, run_below[runs[run].start - (r - 1) * cols])
        if wrap and cols > 2:  # two columns already touch
            boundary += count_borders(row, row + cols - 1, 1)
            if runs[first].label == runs[last - 1].label:
                join(runs, first, last - 1)
        above = first
        run_above, run_below = run_below, run_above
    total[0] = last
    return boundary


cdef void tally(const Run* runs, int32_t total, Region* regions, uint32_t count) noexcept nogil:
    cdef int32_t run
    cdef Region* region
    for run in range(total):
        if run + 16 < total:
            prefetch_at(regions, <Py_ssize_t>sizeof(Region) * <Py_ssize_t>runs[run + 16].label)
        # The bound matters only if another thread has changed the labels.
        region = regions + min(<uint32_t>runs[run].label, count - 1)
        region.cells += runs[run + 1].start - runs[run].start
        # In noise, whether a run starts a piece is a branch that cannot be predicted.
        if region.pieces == 0:
            region.first = runs[run].start
        elif region.pieces == 1:
            region.second = runs[run].start  # until a run that starts the second piece stays
        region.pieces += runs[run].parent == run


cdef void weigh(
    const Run* runs, int32_t total, const weight_t* weights, void* sums, uint32_t count
) noexcept nogil:
    cdef int32_t run, cell
    cdef uint32_t label
    cdef unsigned long long whole
    cdef double real
    for run in range(total):
        label = min(<uint32_t>runs[run].label, count - 1)
        whole, real = 0, 0
        for cell in range(runs[run].start, runs[run + 1].start):
            if weight_t is double:
                real += weights[cell]
            else:
                whole += <unsigned long long>weights[cell]
        if weight_t is double:
            (<double*>sums)[label] += real
        else:
            (<unsigned long long*>sums)[label] += whole


def survey(
    const int32_t[:, ::1] labels not None,
    bint wrap,
    int32_t[:, ::1] regions not None,
    const unsigned char[::1] weights,
    str typecode,
    unsigned char[::1] sums,
):
    """Add up each label's cells, pieces and first cells in `regions`; return the boundary length.

    `weights`, if given, are the bytes of int32 ("i"), int64 ("q") or float64 ("d") cells. `sums`
    are then the bytes of an int64 or float64 for each label.
    """
    cdef Py_ssize_t cells = labels.shape[0] * labels.shape[1]
    cdef uint32_t count = <uint32_t>regions.shape[0]
    cdef char kind = 0 if weights is None else ord(typecode)
    cdef int32_t total = 0
    cdef int64_t boundary
    require(0 < cells < 2**31 and 0 < regions.shape[0] <= 2**31 and regions.shape[1] == 4)
    if kind:
        require(weights.shape[0] == cells * (4 if kind == c"i" else 8))
        require(sums is not None and sums.shape[0] == 8 * regions.shape[0])
    cdef Run* runs = <Run*>allocate((cells + 1) * sizeof(Run) + 8 * labels.shape[1])
    with nogil:
        boundary = connect(labels, wrap, runs, <int32_t*>(runs + cells + 1), &total)
        tally(runs, total, <Region*>&regions[0, 0], count)
        if kind == c"i":
            weigh(runs, total, <const int32_t*>&weights[0], &sums[0], count)
        elif kind == c"q":
            weigh(runs, total, <const int64_t*>&weights[0], &sums[0], count)
        elif kind:
            weigh(runs, total, <const double*>&weights[0], &sums[0], count)
    free(runs)
    return boundary
