"""How loads stand against their bounds."""

from libc.stdint cimport int64_t

from gridfast._regions.engine.state cimport Load, Quota, Region, State, load_of
from gridfast._regions.engine.tuning cimport tuning


cdef inline Quota quota_of(
    const State* state, int which, Py_ssize_t first, Py_ssize_t parts
) noexcept nogil:
    """What so many consecutive regions are to weigh together."""
    cdef const Quota* before = &state.quotas[which][first - 1]
    cdef const Quota* last = &state.quotas[which][first + parts - 1]
    return Quota(
        last.target - before.target, last.slack - before.slack, last.low - before.low,
        last.high - before.high, last.least - before.least, last.most - before.most,
    )


cdef inline void bound_around(Load* load, int64_t target, int64_t slack) noexcept nogil:
    load.target, load.low, load.high = target, target - slack, target + slack


cdef inline int64_t beyond(const Load* load, int sign) noexcept nogil:
    """How far it is above its upper bound (1), or below its lower one (-1)."""
    return load.amount - load.high if sign > 0 else load.low - load.amount


cdef inline int64_t excess_of(const Load* load) noexcept nogil:
    return max(beyond(load, 1), beyond(load, -1), 0)


cdef inline int64_t excess(const Region* region) noexcept nogil:
    """Of its main load."""
    return excess_of(&region.load)


cdef inline double miss_of(const State* state, const Region* region) noexcept nogil:
    """The excess of all the loads whose bounds count."""
    cdef double miss = 0
    cdef int which
    for which in range(state.first_bound, state.loads):
        miss += state.scale[which] * excess_of(load_of(region, which))
    return miss


cdef inline bint any_miss(const State* state) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(1, state.count):
        if miss_of(state, &state.region[index]):
            return True
    return False


cdef inline double strain(const Region* region) noexcept nogil:
    """A square, so that many small misses are preferred to one large one."""
    return <double>excess(region) * <double>excess(region)


cdef inline double total_strain(const State* state) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(1, state.count):
        total += strain(&state.region[index])
    return total


cdef inline double total_excess(const State* state) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t index
    for index in range(1, state.count):
        total += excess(&state.region[index])
    return total


cdef inline int64_t must_pass(const Load* giver, const Load* taker) noexcept nogil:
    """The least weight that must cross from one region to another, or minus the most that may not.

    It never asks for so much that either would be further out than it is.
    """
    cdef int64_t needed = max(beyond(giver, 1), beyond(taker, -1))
    return min(needed, max(min(-beyond(giver, -1), -beyond(taker, 1)), 0))


cdef inline double trickle_of(const Region* region) noexcept nogil:
    """A little weight for each of its cells, so that borders in a desert still respond."""
    return tuning.trickle * (region.load.target + 1.0) / region.cells
