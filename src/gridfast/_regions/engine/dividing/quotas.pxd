"""What any consecutive parts are to weigh together."""

from libc.stdint cimport int64_t

from gridfast._core.containers cimport zeros


cdef struct Quota:
    double target, slack
    int64_t low, high


cdef inline Quota* sum_quotas(
    const double* targets, const double* slacks, const int64_t* low, const int64_t* high,
    Py_ssize_t parts,
) except NULL nogil:
    """Running sums: entry p is for parts 1 to p."""
    cdef Quota* sums = <Quota*>zeros(parts + 1, sizeof(Quota))
    cdef Py_ssize_t at
    for at in range(parts):
        sums[at + 1] = Quota(
            sums[at].target + targets[at], sums[at].slack + slacks[at], sums[at].low + low[at],
            sums[at].high + high[at],
        )
    return sums


cdef inline Quota quota_of(const Quota* sums, Py_ssize_t first, Py_ssize_t parts) noexcept nogil:
    cdef const Quota* before = &sums[first - 1]
    cdef const Quota* last = &sums[first + parts - 1]
    return Quota(
        last.target - before.target, last.slack - before.slack, last.low - before.low,
        last.high - before.high,
    )
