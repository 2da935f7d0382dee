"""Joins, each a way to lay two groups together, and the votes of the links that ask for them.

No two open joins have the same groups and shift: as groups grow, such twins pool their votes.
"""

from libc.stdint cimport INT32_MAX, int32_t, uint32_t, uint64_t

from gridfast._core.link_table cimport NONE
from gridfast._locate.cells cimport Shift
from gridfast._locate.id_hash cimport scatter
from gridfast._locate.scratch cimport reserve, reserve_filled


ctypedef uint32_t End  # 2 x a join + which of its two groups; all ones for none


cdef struct Join:
    Shift shift  # from the second group's coordinates to the first's
    int32_t group[2]
    End next_end[2]  # in each group's list of joins
    uint32_t votes  # 0 once it is closed
    int32_t level  # in the queue
    int32_t link  # one of those that vote for it
    int32_t next_in_bucket


cdef struct Ballot:
    Join* join
    int32_t joins
    End* first_end  # of each group
    int32_t* bucket  # chains of open joins, by groups and shift
    uint64_t buckets, seed


cdef inline int open_ballot(
    Ballot* ballot, Py_ssize_t links, Py_ssize_t groups, uint64_t seed, list scratch
) except -1 nogil:
    ballot.join = <Join*>reserve(scratch, links, sizeof(Join))
    ballot.first_end = <End*>reserve_filled(scratch, groups + 1, sizeof(End), 0xFF)
    ballot.bucket = <int32_t*>reserve_filled(scratch, links + 1, sizeof(int32_t), 0xFF)
    ballot.joins, ballot.buckets, ballot.seed = 0, links + 1, seed
    return 0


cdef inline int32_t* bucket_of(const Ballot* ballot, const Join* join) noexcept nogil:
    """The same whichever group comes first."""
    cdef uint64_t low = min(join.group[0], join.group[1]), high = max(join.group[0], join.group[1])
    cdef Shift shift = join.shift if join.group[0] < join.group[1] else 0 - join.shift
    cdef uint64_t hash = scatter(shift, scatter(high << 32 | low, ballot.seed))
    return ballot.bucket + ((hash >> 32) * ballot.buckets >> 32)


cdef inline bint are_twins(const Join* one, const Join* other) noexcept nogil:
    if one.group[0] == other.group[0]:
        return one.group[1] == other.group[1] and one.shift == other.shift
    return (
        one.group[0] == other.group[1] and one.group[1] == other.group[0]
        and one.shift + other.shift == 0
    )


cdef inline int32_t enter(Ballot* ballot, int32_t index) noexcept nogil:
    """Put a join in its bucket, or else give its votes to its twin. Return the one that is open."""
    cdef Join* join = ballot.join + index
    cdef int32_t* bucket = bucket_of(ballot, join)
    cdef int32_t twin = bucket[0]
    while twin != NONE and not are_twins(join, ballot.join + twin):
        twin = ballot.join[twin].next_in_bucket
    if twin == NONE:
        join.next_in_bucket = bucket[0]
        bucket[0] = index
        return index
    ballot.join[twin].votes = min(ballot.join[twin].votes + join.votes, <uint32_t>INT32_MAX)
    join.votes = 0
    return twin


cdef inline void withdraw(Ballot* ballot, int32_t index) noexcept nogil:
    """Take an open join out of its bucket."""
    cdef int32_t* at = bucket_of(ballot, ballot.join + index)
    while at[0] != index:
        at = &ballot.join[at[0]].next_in_bucket
    at[0] = ballot.join[index].next_in_bucket


cdef inline void list_end(Ballot* ballot, End end) noexcept nogil:
    cdef Join* join = ballot.join + (end >> 1)
    join.next_end[end & 1] = ballot.first_end[join.group[end & 1]]
    ballot.first_end[join.group[end & 1]] = end


cdef inline void cast_votes(Ballot* ballot, const Join* asked) noexcept nogil:
    ballot.join[ballot.joins] = asked[0]
    if enter(ballot, ballot.joins) == ballot.joins:
        list_end(ballot, 2 * <End>ballot.joins)
        list_end(ballot, 2 * <End>ballot.joins + 1)
        ballot.joins += 1
