"""What a step needs while it runs. Each thread has its own."""

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.common cimport poll_signals
from gridfast._core.containers cimport Heap, List, zeros
from gridfast._regions.engine.team cimport Team, most_slices
from gridfast._regions.engine.tuning cimport FM_SLICES, POLL_WORK


cdef struct Visit:
    # For the steps that walk over regions.
    int64_t stamp
    Py_ssize_t slot
    int32_t previous


cdef struct Scratch:
    List journal  # (node, former region) for each move since it was last emptied
    List branch  # a node and all that must move with it
    List candidates  # the nodes along one border
    List queue, chain
    Heap heap[2]
    uint8_t* side  # for each node; all zero between searches for a branch
    Visit* visit  # for each region
    int64_t stamp  # the last one given to visits
    int64_t work, next_poll
    int64_t deadline  # the work at which a transfer gives up
    uint64_t random
    uint8_t padding[64]  # keeps neighbouring forks off one cache line
    Scratch* forks  # for the slices of a step; NULL without threads
    Py_ssize_t fork_count


cdef inline int open_scratch(
    Scratch* scratch, Py_ssize_t cells, Py_ssize_t regions, uint64_t seed
) except -1 nogil:
    """Set up a zeroed struct."""
    scratch.side = <uint8_t*>zeros(cells + 1, 1)
    scratch.visit = <Visit*>zeros(regions + 1, sizeof(Visit))
    scratch.deadline, scratch.random = INT64_MAX, seed
    return 0


cdef inline void close_scratch(Scratch* scratch) noexcept nogil:
    cdef Py_ssize_t turn
    for turn in range(scratch.fork_count):
        free_lists(&scratch.forks[turn])
    free_lists(scratch)
    free(scratch.forks)
    free(scratch.side)


cdef inline void free_lists(Scratch* scratch) noexcept nogil:
    free(scratch.journal.item)
    free(scratch.branch.item)
    free(scratch.candidates.item)
    free(scratch.queue.item)
    free(scratch.chain.item)
    free(scratch.heap[0].item)
    free(scratch.heap[1].item)
    free(scratch.visit)


cdef inline int fork_scratch(
    Scratch* scratch, const Team* team, Py_ssize_t regions
) except -1 nogil:
    """Prepare for threads. They share `side`, since each works on its own regions' nodes."""
    cdef Py_ssize_t turn, count = max(most_slices(team), <Py_ssize_t>FM_SLICES)
    if team.workers == 1:
        return 0
    scratch.forks = <Scratch*>zeros(count, sizeof(Scratch))
    scratch.fork_count = count
    for turn in range(count):
        scratch.forks[turn].side, scratch.forks[turn].deadline = scratch.side, INT64_MAX
        scratch.forks[turn].visit = <Visit*>zeros(regions + 1, sizeof(Visit))
    return 0


cdef inline Scratch* scratch_of_slice(Scratch* scratch, Py_ssize_t turn) noexcept nogil:
    return scratch if scratch.forks == NULL else &scratch.forks[turn]


cdef inline void join_scratch(Scratch* scratch) noexcept nogil:
    """Count the work of a step's slices as if one thread had done it."""
    cdef Py_ssize_t turn
    for turn in range(scratch.fork_count):
        scratch.work += scratch.forks[turn].work
        scratch.forks[turn].work = scratch.forks[turn].next_poll = 0


cdef inline int count_work(Scratch* scratch, int64_t work) except -1 nogil:
    """Work, roughly in nodes visited, is the clock for giving up and for Ctrl-C."""
    scratch.work += work
    if scratch.work > scratch.next_poll:
        scratch.next_poll = scratch.work + POLL_WORK
        poll_signals()
    return 0


cdef inline Py_ssize_t random_below(Scratch* scratch, Py_ssize_t count) noexcept nogil:
    """From a fixed sequence: Knuth's 64-bit congruential one."""
    scratch.random = scratch.random * 6364136223846793005ULL + 1442695040888963407ULL
    return <Py_ssize_t>((scratch.random >> 32) * <uint64_t>count >> 32)
