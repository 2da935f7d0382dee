"""What each region's runs add up to. Tables have a row for each label, 0 included."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from gridfast._core.common cimport count_bits, lowest_bit, prefetch
from gridfast._inspect.faces cimport packed, poll_at
from gridfast._inspect.pieces cimport Runs
from gridfast._inspect.records cimport Records, put, reserve, sort_by


ctypedef fused weight_t:
    int32_t
    int64_t
    double


cdef enum:
    AHEAD = 48  # runs between the prefetch of a table's row and its use
    BLOCK = 1024  # runs that are marked without a branch


cdef struct Count:
    int32_t cells, pieces


cdef struct Totals:
    Py_ssize_t found
    int32_t* labels
    int64_t* cells
    int64_t* weights
    int64_t* pieces
    int64_t fewest, most, total  # of the cells


cdef struct Place:
    Py_ssize_t layer, row, row_start


cdef inline Py_ssize_t rank_labels(Runs* runs, Records* roots, int32_t* names) except -1 nogil:
    """Renumber the labels 1, 2, ... in order, list the old ones in `names`, and count them."""
    cdef Py_ssize_t run, i, rank = 0
    reserve(roots, runs.count)
    for run in range(runs.count):
        poll_at(run)
        if runs.parent[run] == run and runs.label[run]:
            put(roots, runs.label[run], <int32_t>run, 0)
    sort_by(roots, 0)
    names[0] = 0
    for i in range(roots.count):
        poll_at(i)
        if i + AHEAD < roots.count:
            prefetch(runs.label + roots.item[i + AHEAD].field[1])
        rank += <int32_t>roots.item[i].field[0] != names[rank]
        names[rank] = roots.item[i].field[0]
        runs.label[roots.item[i].field[1]] = <int32_t>rank
    for run in range(runs.count):
        runs.label[run] = runs.label[runs.parent[run]]
    return rank


cdef inline int mark_distinct(const Runs* runs, uint8_t* seen, Py_ssize_t words) except -1 nogil:
    """Set each label's byte, and return whether every region is one cell, as in a grid of ids."""
    cdef Py_ssize_t run, word, first = 0, end, repeats = 0
    cdef const int32_t* start = runs.start
    cdef const int32_t* label = runs.label
    cdef int32_t longer = 0, labelled
    while first < runs.count:
        poll_at(first + BLOCK - 1)
        end, labelled = min(first + BLOCK, runs.count), 0
        for run in range(first, end):
            labelled += label[run] != 0
            longer |= (label[run] != 0) & (start[run + 1] - start[run] > 1)
        if longer:
            return False
        for run in range(first, end):  # stores alone: setting bits would wait for each load
            seen[label[run]] = 1
        first, repeats = end, repeats + labelled
    seen[0] = 0
    for word in range(words):
        repeats -= count_bits(packed(seen + 64 * word))
    return repeats == 0


cdef inline Py_ssize_t list_marked(
    const uint8_t* seen, Py_ssize_t words, int32_t* labels
) except -1 nogil:
    cdef Py_ssize_t word, found = 0
    cdef uint64_t bits
    cdef int32_t i
    for word in range(words):
        poll_at(64 * word + 63)
        bits = packed(seen + 64 * word)
        if not ~bits:
            for i in range(64):
                labels[found + i] = <int32_t>(64 * word) + i
            bits, found = 0, found + 64
        while bits:
            labels[found] = <int32_t>(64 * word + lowest_bit(bits))
            bits, found = bits & (bits - 1), found + 1
    return found


cdef inline int count_runs(const Runs* runs, Count* counts) except -1 nogil:
    cdef Py_ssize_t run, total = runs.count
    cdef const int32_t* start = runs.start
    cdef const int32_t* label = runs.label
    cdef const int32_t* parent = runs.parent
    for run in range(total):
        poll_at(run)
        if run + AHEAD < total:
            prefetch(counts + label[run + AHEAD])
        counts[label[run]].cells += start[run + 1] - start[run]
        counts[label[run]].pieces += parent[run] == run
    return 0


cdef inline int list_present(Totals* totals, Py_ssize_t largest) except -1 nogil:
    """List the labels that occur. Their Counts lie in `pieces`, ahead of what is written there."""
    cdef Py_ssize_t label, found = 0
    cdef uint32_t below_fewest = ~0u, most = 0
    cdef int64_t total = 0
    cdef Count count
    for label in range(1, largest + 1):
        poll_at(label)
        memcpy(&count, totals.pieces + label, sizeof(Count))
        totals.labels[found], totals.pieces[found] = <int32_t>label, count.pieces
        totals.cells[found] = totals.weights[found] = count.cells
        below_fewest = min(below_fewest, <uint32_t>count.cells - 1)
        most, total = max(most, <uint32_t>count.cells), total + count.cells
        found += count.cells != 0
    totals.found, totals.fewest, totals.most, totals.total = found, below_fewest + 1, most, total
    return 0


cdef inline Py_ssize_t advance(
    Place* place, Py_ssize_t cell, const Py_ssize_t* shape
) noexcept nogil:
    """Follow the runs in order, and return the column of `cell`. Every row starts with a run."""
    if cell - place.row_start == shape[2]:
        place.row_start = cell
        place.row += 1
        if place.row == shape[1]:
            place.layer, place.row = place.layer + 1, 0
    return cell - place.row_start


cdef inline int weigh_runs(
    const Runs* runs, const Py_ssize_t* shape, const weight_t* weights, void* sums, double* moments
) except -1 nogil:
    """Add up each label's weight, as int64 or double, and its moments: 1, layer, row and column."""
    cdef Place place = Place(0, 0, 0)
    cdef Py_ssize_t run, cell, col, label
    cdef uint64_t whole
    cdef double weight, lag
    for run in range(runs.count):
        poll_at(run)
        if run + AHEAD < runs.count:
            prefetch(<double*>sums + runs.label[run + AHEAD])
            prefetch(moments + 4 * <Py_ssize_t>runs.label[run + AHEAD])
        col, label = advance(&place, runs.start[run], shape), runs.label[run]
        if not label:
            continue
        # The running totals add up to the moment about the run's end.
        whole, weight, lag = 0, 0, 0
        for cell in range(runs.start[run], runs.start[run + 1]):
            if weight_t is double:
                weight += weights[cell]
            else:
                whole += <uint64_t>weights[cell]
                weight = <double><int64_t>whole
            lag += weight
        if weight_t is double:
            (<double*>sums)[label] += weight
        else:
            (<uint64_t*>sums)[label] += whole
        col += runs.start[run + 1] - runs.start[run]
        moments[4 * label] += weight
        moments[4 * label + 1] += weight * place.layer
        moments[4 * label + 2] += weight * place.row
        moments[4 * label + 3] += weight * col - lag
    return 0


cdef inline int bound_runs(
    const Runs* runs, const Py_ssize_t* shape, int32_t* bounds, double* moments
) except -1 nogil:
    """Find each label's start and stop, from zeros, and add up its cells' coordinates."""
    cdef Place place = Place(0, 0, 0)
    cdef Py_ssize_t run, axis, label, length
    cdef Py_ssize_t corner[3]
    cdef int32_t* box
    cdef int32_t start
    for run in range(runs.count):
        poll_at(run)
        if run + AHEAD < runs.count:
            prefetch(bounds + 6 * <Py_ssize_t>runs.label[run + AHEAD])
            prefetch(moments + 3 * <Py_ssize_t>runs.label[run + AHEAD])
        corner[2] = advance(&place, runs.start[run], shape)
        corner[0], corner[1] = place.layer, place.row
        label, length = runs.label[run], runs.start[run + 1] - runs.start[run]
        box = bounds + 6 * label
        for axis in range(3):
            start = <int32_t>corner[axis]
            box[axis] = min(box[axis], start) if box[3 + axis] else start
            box[3 + axis] = max(box[3 + axis], start + <int32_t>(1 if axis < 2 else length))
            moments[3 * label + axis] += <double>length * corner[axis]
        moments[3 * label + 2] += <double>length * (length - 1) / 2
    return 0
