"""A breadth-first search that gives each linked piece a position, and checks every link.

Its speed comes from asking memory for pieces long before their turn, which takes a long queue.
Where the queue stays short, as on a chain, further patches are started to fill it.
"""

from libc.stdint cimport int32_t, uint32_t

from gridfast._core.common cimport poll_signals, prefetch, prefetch_at, read_once
from gridfast._core.link_table cimport NONE, Table
from gridfast._locate.faults cimport OPEN_LOOP, Fault
from gridfast._locate.patches cimport (
    UNSEEN, Patch, Patches, Position, make_room, start_patch, step_towards, unite, widen, with_room
)
from gridfast._locate.scratch cimport POLL_STEPS, poll_at


cdef enum:
    LOOK_AHEAD = 40  # pieces between asking for their links, their neighbours' positions, and use
    FEW_PIECES = 1 << 14  # these lie in the cache already
    BATCH = 32  # pieces between looks at the queue's length
    FULL_QUEUE = 2 * LOOK_AHEAD + BATCH + 8
    # A wide shape fills the queue by itself within this many pieces, and its one front then stays
    # in the cache, as many would not.
    WARM_UP = FEW_PIECES
    # Starts are first tried this far apart, since in a sorted table the next row is a neighbour.
    # A power of two would put the fronts of a sorted chain in one cache set.
    STRIDE = 251


cdef struct Starts:
    size_t spaced, next  # two cursors in the table


cdef struct Queue:
    uint32_t* piece  # room for every piece
    size_t head, tail


cdef struct Meeting:  # a link to a piece whose position is not the one wanted
    Position found, wanted
    size_t piece


cdef inline bint wants_patch(size_t head, size_t tail, bint scattered) noexcept nogil:
    return head == tail or (scattered and tail - head < FULL_QUEUE and head > WARM_UP)


cdef inline size_t next_candidate(Starts* starts, size_t pieces) noexcept nogil:
    """Every row has come up once `starts.next` reaches `pieces`."""
    if starts.spaced < pieces:
        starts.spaced += STRIDE
        return starts.spaced - STRIDE
    starts.next += 1
    return starts.next - 1


cdef inline bint can_start(
    const Table* table, const Position* position, size_t piece
) noexcept nogil:
    cdef const int32_t* links = table.links + 4 * piece
    return position[piece] == UNSEEN and links[0] & links[1] & links[2] & links[3] != NONE


cdef inline Py_ssize_t find_start(
    const Table* table, const Position* position, Starts* starts
) except -2 nogil:
    """A piece that is unseen and has a link, or NONE."""
    cdef size_t pieces = table.pieces, piece, last
    while starts.spaced < pieces:
        piece = next_candidate(starts, pieces)
        if can_start(table, position, piece):
            return piece
    while starts.next < pieces:
        last = min(starts.next | (POLL_STEPS - 1), pieces - 1)
        for piece in range(starts.next, last + 1):
            if can_start(table, position, piece):
                starts.next = piece + 1
                return piece
        starts.next = last + 1
        poll_at(last)
    return NONE


cdef inline size_t take_piece(
    const Table* table, const Position* position, Queue* queue
) noexcept nogil:
    """The piece at the head, having sent for what later pieces will need."""
    cdef const int32_t* later
    cdef size_t head = queue.head
    cdef int side
    if head + 2 * LOOK_AHEAD >= queue.tail:
        prefetch(table.links + 4 * <size_t>queue.piece[queue.tail - 1])
    elif table.pieces > FEW_PIECES:
        prefetch(table.links + 4 * <size_t>queue.piece[head + 2 * LOOK_AHEAD])
        later = table.links + 4 * <size_t>queue.piece[head + LOOK_AHEAD]
        for side in range(4):
            prefetch_at(position, 8 * (<Py_ssize_t>later[side] - table.base))
    queue.head += 1
    return queue.piece[head]


cdef inline Py_ssize_t spread(
    Table table, Patches* patches, Queue* shared, Meeting* meetings
) noexcept nogil:
    """Follow the links of a batch of pieces. Return how many meetings were noted.

    A link to no piece is noted as a meeting that no union can reconcile.
    """
    cdef Queue queue = shared[0]  # copies that stores cannot alias stay in registers
    cdef Position* position = patches.position
    cdef Patch* patch = patches.patch
    cdef Meeting* meeting = meetings
    cdef size_t last = queue.head + BATCH, piece, neighbour
    cdef Position here, wanted
    cdef int32_t link
    cdef int side
    while queue.head < min(last, queue.tail):
        piece = take_piece(&table, position, &queue)
        here = with_room(patches, piece, position[piece])
        for side in range(4):
            link = read_once(table.links + 4 * piece + side)
            neighbour = <uint32_t>link - <uint32_t>table.base
            wanted = here + step_towards(side)
            if neighbour >= <size_t>table.pieces:
                if link != NONE:
                    meeting[0] = Meeting(here, wanted, piece)
                    meeting += 1
            elif position[neighbour] == wanted:
                pass
            elif position[neighbour] == UNSEEN:
                position[neighbour] = wanted
                widen(&patch[here >> 32].box, wanted, side)
                queue.piece[queue.tail] = <uint32_t>neighbour
                queue.tail += 1
            else:
                prefetch(patch + (position[neighbour] >> 32))
                meeting[0] = Meeting(position[neighbour], wanted, piece)
                meeting += 1
    shared[0] = queue
    return meeting - meetings


cdef inline bint search_by_index(
    Table table, bint scattered, Patches* patches, uint32_t* room, list scratch, Fault* fault
) except -1 nogil:
    """Say if all links hold. `room` is for a queue of every piece."""
    cdef Queue queue = Queue(room, 0, 0)
    cdef Starts starts = Starts(0, 0)
    cdef Meeting meetings[4 * BATCH]
    cdef Py_ssize_t start, i
    cdef size_t polled = 0
    while True:
        make_room(patches, FULL_QUEUE + BATCH, scratch)
        while queue.tail < <size_t>table.pieces and wants_patch(queue.head, queue.tail, scattered):
            start = find_start(&table, patches.position, &starts)
            if start == NONE:
                break
            start_patch(patches, start)
            queue.piece[queue.tail] = <uint32_t>start
            queue.tail += 1
        if queue.head == queue.tail:
            return True
        for i in range(spread(table, patches, &queue, &meetings[0])):
            if not unite(patches.patch, meetings[i].found, meetings[i].wanted):
                fault[0] = Fault(OPEN_LOOP, <int32_t>meetings[i].piece, 0, NONE)
                return False
        if queue.head - polled > POLL_STEPS:
            polled = queue.head
            poll_signals()
