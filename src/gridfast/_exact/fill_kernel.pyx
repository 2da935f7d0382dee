"""The triangle, row by row.

Diagonal d is the permutation without the values 1..d. So it copies the diagonal before it from
above until it passes the place of d, at row turn[d], and from the right after that.
"""

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core cimport cpu
from gridfast._core.common cimport (
    Fault, allocate, borrow_pair, count_bits, fail, read_once, release_pair, report, require
)


cdef extern from "_exact/fill.h" nogil:
    enum: GF_FILL_MIN
    void gf_fill_prepare()
    void gf_fill_row(
        int32_t* row, int32_t* zeros, const int32_t* turn, Py_ssize_t r, Py_ssize_t side
    )


cdef enum:
    MAX_SIDE = 46340


cdef struct Plan:
    Py_ssize_t side
    uint64_t* seen  # a bit for each value met so far
    int32_t* values  # a checked copy of the permutation
    int32_t* turn  # turn[side - d] belongs to diagonal d, so that a row reads it forwards
    uint16_t* larger  # for each word of `seen`, the bits set in the words after it


gf_fill_prepare()


cdef bint make_plan(Plan* plan, const int32_t* diagonal, Fault* fault) noexcept nogil:
    cdef Py_ssize_t side = plan.side, entry, earlier
    cdef int32_t value
    cdef uint16_t* larger = plan.larger
    cdef int other, words = <int>(side // 64 + 1)
    cdef uint16_t word
    cdef uint64_t from_value
    memset(plan.seen, 0, words * sizeof(uint64_t))
    memset(larger, 0, words * sizeof(uint16_t))
    for entry in range(side):
        value = read_once(diagonal + entry)
        if value < 1 or value > side:
            return fail(fault, "out of range", entry, value, 0, 0)
        word = <uint16_t>(value >> 6)
        from_value = plan.seen[word] >> (value & 63)
        if from_value & 1:
            earlier = 0
            while plan.values[earlier] != value:
                earlier += 1
            return fail(fault, "repeated", entry, value, earlier, 0)
        plan.values[entry] = value
        plan.turn[side - value] = value + larger[word] + count_bits(from_value)
        plan.seen[word] |= (<uint64_t>1) << (value & 63)
        # A loop of fixed length vectorises and never mispredicts, which beats a Fenwick tree.
        for other in range(words):
            larger[other] += <uint16_t>other < word
    return True


cdef void start_row(Plan* plan, int32_t* row, Py_ssize_t r) noexcept nogil:
    """Row r from the plan alone, so that a band of rows can begin anywhere."""
    cdef const int32_t* turn = plan.turn + plan.side - r
    cdef Py_ssize_t j, entry = r
    for j in range(r - 1, -1, -1):
        if r < turn[j]:
            entry -= 1
            while plan.values[entry] <= r - j:
                entry -= 1
        row[j] = plan.values[entry]


cdef void next_row(Plan* plan, int32_t* row, Py_ssize_t r) noexcept nogil:
    cdef const int32_t* turn = plan.turn + plan.side - r
    cdef const int32_t* above = row - plan.side
    cdef int32_t value = row[r], keep
    cdef Py_ssize_t j
    for j in range(r - 1, -1, -1):
        keep = -<int32_t>(r >= turn[j])  # a mask: as a branch it would mispredict
        value = (value & keep) | (above[j] & ~keep)
        row[j] = value


cdef void write_rows(Plan* plan, int32_t* board, Py_ssize_t top, Py_ssize_t bottom) noexcept nogil:
    """With each row r go the r zeros of its mirror, the row r from the bottom."""
    cdef Py_ssize_t side = plan.side, r
    cdef int32_t* row
    cdef int32_t* zeros
    for r in range(top, bottom):
        row = board + r * side
        zeros = board + (side - r) * side - r
        row[r] = plan.values[r]
        if r == top:
            start_row(plan, row, r)
        elif cpu.vectorised and r >= GF_FILL_MIN:
            gf_fill_row(row, zeros, plan.turn + side - r, r, side)
            continue
        else:
            next_row(plan, row, r)
        memset(zeros, 0, r * sizeof(int32_t))


def fill(diagonals, out, Py_ssize_t side, Py_ssize_t first, Py_ssize_t last):
    """Write rows first..last of the boards, counted through the batch. Return a fault or None."""
    cdef Py_buffer source, target
    cdef Plan plan
    cdef Fault fault
    cdef Py_ssize_t item, words = side // 64 + 1
    cdef bint valid = True
    plan.seen = NULL
    borrow_pair(diagonals, &source, out, &target)
    try:
        require(source.itemsize == 4 and 0 < side <= MAX_SIDE and target.len == source.len * side)
        require(0 <= first < last <= source.len // 4 and source.len % (4 * side) == 0)
        plan.side = side
        plan.seen = <uint64_t*>allocate(10 * words + 8 * side)
        plan.values = <int32_t*>(plan.seen + words)
        plan.turn = plan.values + side
        plan.larger = <uint16_t*>(plan.turn + side)
        with nogil:
            for item in range(first // side, (last - 1) // side + 1):
                valid = make_plan(&plan, <const int32_t*>source.buf + item * side, &fault)
                if not valid:
                    break
                write_rows(
                    &plan,
                    <int32_t*>target.buf + item * side * side,
                    max(first - item * side, 0),
                    min(last - item * side, side),
                )
        return None if valid else report(item, &fault)
    finally:
        free(plan.seen)
        release_pair(&source, &target)
