"""The triangle, row by row.

Diagonal d is the permutation without the values 1..d. So it copies the diagonal before it from
above until it passes the place of d, at row turn[d], and from the right after that.
"""

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core cimport cpu
from gridfast._core.common cimport allocate, count_bits, read_once, spend
from gridfast._exact.faults cimport Fault, Reason, fail


cdef extern from "_exact/fill.h" nogil:
    enum: GF_FILL_MIN
    bint is_tiny "GF_TINY_SIDES"(Py_ssize_t side)
    bint gf_fill_tiny(const int32_t* diagonal, int32_t* board, Py_ssize_t side)
    void gf_fill_prepare()
    void gf_fill_row(
        int32_t* row, int32_t* zeros, const int32_t* turn, Py_ssize_t r, Py_ssize_t side
    )


cdef enum:
    MAX_SIDE = 46340
    STACK_WORDS = 256  # holds the plan of a small board, which a malloc would slow down


cdef struct Plan:
    Py_ssize_t side
    uint64_t* seen  # a bit for each value met so far
    int32_t* values  # a checked copy of the permutation
    int32_t* turn  # turn[side - d] belongs to diagonal d, so that a row reads it forwards
    uint16_t* larger  # for each word of `seen`, the bits set in the words after it


cdef inline bint make_plan(Plan* plan, const int32_t* diagonal, Fault* fault) noexcept nogil:
    cdef Py_ssize_t side = plan.side, entry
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
            return fail(fault, Reason.OUT_OF_RANGE, entry, value)
        word = <uint16_t>(value >> 6)
        from_value = plan.seen[word] >> (value & 63)
        if from_value & 1:
            fail(fault, Reason.REPEATED, entry, value)
            while plan.values[fault.earlier_entry] != value:
                fault.earlier_entry += 1
            return False
        plan.values[entry] = value
        plan.turn[side - value] = value + larger[word] + count_bits(from_value)
        plan.seen[word] |= (<uint64_t>1) << (value & 63)
        # A loop of fixed length vectorises and never mispredicts, which beats a Fenwick tree.
        if words > 1:
            for other in range(words):
                larger[other] += <uint16_t>other < word
    return True


cdef inline void start_row(Plan* plan, int32_t* row, Py_ssize_t r) noexcept nogil:
    """Row r from the plan alone, so that a band of rows can begin anywhere."""
    cdef const int32_t* turn = plan.turn + plan.side - r
    cdef Py_ssize_t j, entry = r
    for j in range(r - 1, -1, -1):
        if r < turn[j]:
            entry -= 1
            while plan.values[entry] <= r - j:
                entry -= 1
        row[j] = plan.values[entry]


cdef inline void next_row(Plan* plan, int32_t* row, int32_t* zeros, Py_ssize_t r) noexcept nogil:
    cdef const int32_t* turn = plan.turn + plan.side - r
    cdef const int32_t* above = row - plan.side
    cdef int32_t value = row[r], keep
    cdef Py_ssize_t j
    for j in range(r - 1, -1, -1):
        keep = -<int32_t>(r >= turn[j])  # a mask: as a branch it would mispredict
        value = (value & keep) | (above[j] & ~keep)
        row[j] = value
        zeros[j] = 0


cdef inline int write_rows(
    Plan* plan, int32_t* board, Py_ssize_t top, Py_ssize_t bottom
) except -1 nogil:
    """With each row r go the r zeros of its mirror, the row r from the bottom."""
    cdef Py_ssize_t side = plan.side, r, spent = 0
    cdef int32_t* row
    cdef int32_t* zeros
    for r in range(top, bottom):
        spend(&spent, 8 * r)  # 2 r cells, whose pages may have to be mapped
        row = board + r * side
        zeros = board + (side - r) * side - r
        row[r] = plan.values[r]
        if r == top:
            start_row(plan, row, r)
            memset(zeros, 0, r * sizeof(int32_t))
        elif cpu.vectorised and r >= GF_FILL_MIN:
            gf_fill_row(row, zeros, plan.turn + side - r, r, side)
        else:
            next_row(plan, row, zeros, r)
    return 0


cdef inline int fill_board(
    const int32_t* diagonal, int32_t* board, Py_ssize_t side, Py_ssize_t top, Py_ssize_t bottom,
    Fault* fault,
) except -1 nogil:
    """Write rows top..bottom, or return 0 if the diagonal is no permutation."""
    cdef uint64_t stack[STACK_WORDS]
    cdef Py_ssize_t words = side // 64 + 1, size = 10 * words + 8 * side
    cdef Plan plan
    if cpu.vectorised and is_tiny(side) and bottom - top == side:
        if gf_fill_tiny(diagonal, board, side):
            return True
    plan.side = side
    plan.seen = &stack[0] if size <= 8 * STACK_WORDS else <uint64_t*>allocate(size)
    plan.values = <int32_t*>(plan.seen + words)
    plan.turn = plan.values + side
    plan.larger = <uint16_t*>(plan.turn + side)
    try:
        if not make_plan(&plan, diagonal, fault):
            return False
        write_rows(&plan, board, top, bottom)
        return True
    finally:
        if plan.seen != &stack[0]:
            free(plan.seen)
