"""Runs the slices of a step side by side. No result depends on the number of workers."""

from libc.stdint cimport int64_t

from gridfast._regions.engine.tuning cimport CELLS_PER_SLICE, MOST_WORKERS, SLICES_PER_WORKER


ctypedef int (*Task)(void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn) except -1 nogil


cdef struct Team:
    Py_ssize_t workers
    # Threads are Python's, so that Ctrl-C and errors reach the caller as they do elsewhere.
    int (*on_threads)(Task, void*, Py_ssize_t, Py_ssize_t, Py_ssize_t) except -1 nogil


cdef inline Py_ssize_t most_slices(const Team* team) noexcept nogil:
    return 1 if team.workers == 1 else SLICES_PER_WORKER * min(team.workers, MOST_WORKERS)


cdef inline Py_ssize_t count_slices(const Team* team, int64_t cost) noexcept nogil:
    """For a step that takes as long as a pass over `cost` cells."""
    return <Py_ssize_t>max(min(cost // CELLS_PER_SLICE, most_slices(team)), 1)


cdef inline Py_ssize_t start_of_slice(
    Py_ssize_t count, Py_ssize_t slices, Py_ssize_t turn
) noexcept nogil:
    return <Py_ssize_t>(<int64_t>count * turn // slices)


cdef inline int run_slice(
    Task task, void* job, Py_ssize_t count, Py_ssize_t slices, Py_ssize_t turn
) except -1 nogil:
    cdef Py_ssize_t first = start_of_slice(count, slices, turn)
    return task(job, first, start_of_slice(count, slices, turn + 1), turn)


cdef inline int run_slices(
    const Team* team, Task task, void* job, Py_ssize_t count, Py_ssize_t slices
) except -1 nogil:
    """Call `task` on each of so many slices of 0 to `count`. Some may be empty."""
    cdef Py_ssize_t turn
    if min(team.workers, slices, count) > 1:
        return team.on_threads(task, job, count, slices, team.workers)
    for turn in range(slices):
        run_slice(task, job, count, slices, turn)
    return 0
