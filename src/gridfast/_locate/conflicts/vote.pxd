"""Joins groups, from the join with the most votes down, and refuses any that shares a cell.

The smaller group always moves, so a piece or a join moves at most log2(N) times. A refusal is
final, since groups only grow.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t

from gridfast._core.common cimport prefetch, spend
from gridfast._core.link_table cimport NONE
from gridfast._locate.cells cimport Shift, shift_towards
from gridfast._locate.conflicts.ballot cimport (
    Ballot, End, Join, bucket_of, cast_votes, enter, list_end, withdraw
)
from gridfast._locate.conflicts.layout cimport (
    STEP, Layout, Piece, fits, is_blocked, move_group, sticks_out
)
from gridfast._locate.conflicts.bucket_queue cimport BucketQueue, dequeue, enqueue, has_next, peek
from gridfast._locate.conflicts.squares cimport Evidence, Link, squares_at
from gridfast._locate.scratch cimport poll_at


cdef enum:
    # Votes are counted for each pair of adjacent cells. Two such pairs close a loop, and so they
    # outvote one pair that agrees from both ends.
    ONE_SIDED = 4
    MUTUAL = 6
    EACH_SQUARE = 4
    SMALL_GROUP = 4  # trying all of its pieces is as quick as any short cut
    # Steps a piece that a group may waste on joins that do not fit. Past them, it is moved no
    # more, which keeps the time near linear on any table.
    MOST_WASTE = 64
    GUESS_LEVELS = 128
    JOINS_AHEAD = 32
    BLOCK = 128


cdef inline uint32_t votes_of(const Evidence* evidence, Link link) noexcept nogil:
    cdef int marks = evidence.marks[link.piece]
    cdef uint32_t squares = EACH_SQUARE * squares_at(marks, link.side)
    cdef int mutual = marks >> link.side & evidence.written[link.neighbour] >> (link.side ^ 1) & 1
    # A mutual link's opposite casts the other half.
    return (ONE_SIDED + mutual * (MUTUAL - ONE_SIDED) + squares) >> mutual


cdef inline int floor_log2(uint32_t value) noexcept nogil:
    cdef int log = 0, power
    for power in range(4, -1, -1):
        log += (value >> log >> (1 << power) != 0) << power
    return log


cdef inline int level_of(const Layout* layout, const Join* join) noexcept nogil:
    """Joins that close a loop go by their votes, in eight levels to each doubling.

    The rest are guesses, on odd levels. Mutual ones go first, and then those of the largest group,
    because it has the most cells with which to refuse a wrong one.
    """
    cdef int log
    if join.votes > MUTUAL:
        log = floor_log2(join.votes >> 3)
        return GUESS_LEVELS + 8 * log + <int>(join.votes >> log) - 8
    log = floor_log2(max(layout.group[join.group[0]].size, layout.group[join.group[1]].size))
    return 64 * (join.votes == MUTUAL) + 2 * log + 1


cdef inline int promote(
    const Layout* layout, Ballot* ballot, BucketQueue* queue, int32_t index
) except -1 nogil:
    cdef int level = level_of(layout, ballot.join + index)
    if level > ballot.join[index].level:
        ballot.join[index].level = level
        enqueue(queue, level, index)
    return 0


cdef inline int tally(
    Layout* layout, Ballot* ballot, const Evidence* evidence, const Link* links, Py_ssize_t count
) except -1 nogil:
    """Cast the votes of the links between groups, which `keep_broken` has left their neighbours.

    A block of links goes through each step together, so that their cache misses overlap.
    """
    cdef Join asked[BLOCK]
    cdef Join* join
    cdef Piece near, far
    cdef Link link
    cdef Py_ssize_t first = 0, crossing, i
    while first < count:
        crossing = 0
        while first < count and crossing < BLOCK:
            prefetch(layout.piece + max(links[first].neighbour, 0))
            prefetch(evidence.written + links[first].neighbour)
            asked[crossing].link = <int32_t>first
            crossing += links[first].neighbour != NONE
            poll_at(first)
            first += 1
        for i in range(crossing):
            join, link = &asked[i], links[asked[i].link]
            near, far = layout.piece[link.piece], layout.piece[link.neighbour]
            join.group[0], join.group[1] = near.group, far.group
            join.shift = near.cell + shift_towards(link.side) - far.cell
            join.votes, join.level = votes_of(evidence, link), NONE
            prefetch(bucket_of(ballot, join))
            prefetch(ballot.first_end + far.group)
        for i in range(crossing):
            prefetch(ballot.join + max(bucket_of(ballot, &asked[i])[0], 0))
        for i in range(crossing):
            cast_votes(ballot, &asked[i])
        spend(&layout.spent, crossing * STEP)
    return 0


cdef inline int hand_over_joins(
    Layout* layout, Ballot* ballot, BucketQueue* queue, int32_t guest, int32_t host, Shift shift
) except -1 nogil:
    """Give the host the open joins of a group that has moved into it."""
    cdef End end, following = ballot.first_end[guest]
    cdef Join* join
    cdef int32_t index, survivor
    while following != <End>NONE:
        spend(&layout.spent, STEP)
        end, index = following, following >> 1
        join = ballot.join + index
        following = join.next_end[end & 1]
        if join.votes == 0:
            continue
        withdraw(ballot, index)
        if join.group[~end & 1] == host:
            join.votes = 0
            continue
        join.group[end & 1] = host
        join.shift += 0 - shift if end & 1 else shift
        survivor = enter(ballot, index)
        if survivor == index:
            list_end(ballot, end)
        promote(layout, ballot, queue, survivor)
    return 0


cdef inline int try_join(
    Layout* layout, Ballot* ballot, BucketQueue* queue, const Link* links, int32_t index
) except -1 nogil:
    """Return the size of the smaller group if it was refused although it closes a loop, or 0."""
    cdef Join* join = ballot.join + index
    cdef int moved = layout.group[join.group[1]].size <= layout.group[join.group[0]].size
    cdef int32_t guest = join.group[moved], host = join.group[1 - moved]
    cdef int64_t size = layout.group[guest].size
    cdef Shift shift = join.shift if moved else 0 - join.shift
    cdef int stranded = <int>size if join.votes > MUTUAL else 0
    # Matching gives the rim of a picture wrong links, so a guess that fills a gap goes first.
    if (
        join.level < GUESS_LEVELS and join.level & 1 and layout.group[host].size > SMALL_GROUP
        and sticks_out(layout, links[join.link], host)
    ):
        join.level -= 1
        return enqueue(queue, join.level, index)
    withdraw(ballot, index)
    join.votes = 0
    if size > SMALL_GROUP and (
        layout.group[guest].wasted > MOST_WASTE * size or is_blocked(layout, links[join.link])
    ):
        return stranded
    if not fits(layout, guest, host, shift):
        return stranded
    move_group(layout, guest, host, shift)
    return hand_over_joins(layout, ballot, queue, guest, host, shift)


cdef inline int64_t join_groups(
    Layout* layout, Ballot* ballot, BucketQueue* queue, const Link* links
) except -1 nogil:
    """Return the sizes of the groups that were stranded, as `try_join` gives them, in all."""
    cdef int64_t stranded = 0
    cdef int32_t index
    for index in range(ballot.joins):
        spend(&layout.spent, STEP)
        promote(layout, ballot, queue, index)
    while has_next(queue):
        spend(&layout.spent, STEP)
        prefetch(ballot.join + peek(queue, JOINS_AHEAD))
        index = dequeue(queue)
        if ballot.join[index].votes:  # else it was closed, perhaps from a higher level
            stranded += try_join(layout, ballot, queue, links, index)
    return stranded
