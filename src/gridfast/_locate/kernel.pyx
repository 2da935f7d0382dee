"""Places pieces breadth-first, one group at a time, and checks every link on the way.

The search follows links forwards only. That is the whole answer unless a link leads into a group
that is already finished; the facade then adds the opposite of every link and searches again.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from gridfast._core.common cimport prefetch, prefetch_at, read_once, require
from gridfast._locate.claims cimport ById, close_claims, next_claim, open_claims, stake_claims
from gridfast._locate.id_hash cimport hash_in
from gridfast._core.link_table cimport NONE, Table, origin, step_towards


cdef enum:
    # No cell has row 0, so these two are never positions.
    UNSEEN = 0
    FINISHED = 1
    LOOK_AHEAD = 24  # pieces between asking for their links, their neighbours' cells, and use
    SWEEP_SHARE = 8  # a group with this part of all pieces is quicker to finish in table order


ctypedef fused Source:
    Table
    ById


cdef struct Search:
    Table table  # it has no links where they are ids
    uint64_t* cell  # of each piece: its row << 32 | its column
    uint32_t* queue
    uint64_t* scratch
    int32_t* row
    int32_t* col
    int32_t* group
    Py_ssize_t at_fault, also_at_fault


cdef struct Group:
    Py_ssize_t size
    int32_t number
    uint32_t top, left, bottom, right


cdef inline bint follow(
    const Table* table, uint64_t* cell, uint32_t* queue, Py_ssize_t* tail,
    int32_t link, uint64_t wanted,
) noexcept nogil:
    """Place a neighbour if it is new, and say if it then lies where it should."""
    cdef size_t neighbour = <uint32_t>link - <uint32_t>table.base
    if neighbour >= <size_t>table.pieces:
        return link == NONE
    if cell[neighbour] != UNSEEN:
        return cell[neighbour] == wanted
    cell[neighbour] = wanted
    queue[tail[0]] = <uint32_t>neighbour
    tail[0] += 1
    return True


cdef inline const int32_t* links_by_row(
    const Table* table, const uint64_t* cell, const uint32_t* queue,
    Py_ssize_t head, Py_ssize_t tail,
) noexcept nogil:
    """The links of the piece at the head, having sent for what later pieces will need."""
    cdef const int32_t* later
    cdef int side
    prefetch(table.links + 4 * <size_t>queue[min(head + 2 * LOOK_AHEAD, tail - 1)])
    if head + 2 * LOOK_AHEAD < tail:
        later = table.links + 4 * <size_t>queue[head + LOOK_AHEAD]
        for side in range(4):
            prefetch_at(cell, 8 * (<Py_ssize_t>later[side] - table.base))
    return table.links + 4 * <size_t>queue[head]


cdef inline void enclose(Group* group, uint64_t here) noexcept nogil:
    cdef uint32_t row = <uint32_t>(here >> 32), col = <uint32_t>here
    group.top, group.bottom = min(group.top, row), max(group.bottom, row)
    group.left, group.right = min(group.left, col), max(group.right, col)


cdef bint spread(Search* search, Group* found) noexcept nogil:
    """Give a cell to every piece that the one in the queue leads to."""
    cdef Table table = search.table  # copies that the stores cannot alias stay in registers
    cdef Group group = found[0]
    cdef uint64_t* cell = search.cell
    cdef uint32_t* queue = search.queue
    cdef Py_ssize_t head = 0, tail = 1
    cdef uint64_t here
    cdef const int32_t* links
    cdef int side
    while head < tail:
        links = links_by_row(&table, cell, queue, head, tail)
        here = cell[queue[head]]
        enclose(&group, here)
        for side in range(4):
            if not follow(
                &table, cell, queue, &tail, read_once(links + side), here + step_towards(side)
            ):
                search.at_fault = queue[head]
                return False
        head += 1
    group.size = tail
    found[0] = group
    return True


cdef bint spread_by_id(Search* search, const ById* shared, Group* found) noexcept nogil:
    """As `spread`, but a piece is placed when its claim is looked up, and no fault is named."""
    cdef ById source = shared[0]
    cdef Group group = found[0]
    cdef uint64_t* cell = search.cell
    cdef uint64_t here = 0
    cdef int32_t piece
    stake_claims(&source, search.queue[0], origin(), group.number)
    while source.head < source.tail:
        piece = next_claim(&source, cell, &here)
        if piece < 0 or (cell[piece] != UNSEEN and cell[piece] != here):
            return False
        if cell[piece] == UNSEEN:
            cell[piece] = here
            search.queue[group.size] = piece
            group.size += 1
            enclose(&group, here)
            if not stake_claims(&source, piece, here, group.number):
                return False
    found[0] = group
    return True


cdef inline bint settle(
    const Search* search, const Group* group, size_t piece, uint64_t* taken, uint64_t width
) noexcept nogil:
    """Write out a piece's place. With a map of `taken` cells, say if its cell was already taken."""
    cdef uint64_t here = search.cell[piece], bit, was
    cdef uint32_t row = <uint32_t>(here >> 32) - group.top, col = <uint32_t>here - group.left
    search.cell[piece] = FINISHED
    search.row[piece], search.col[piece] = <int32_t>row, <int32_t>col
    search.group[piece] = group.number
    if taken == NULL:
        return False
    bit = row * width + col
    was = taken[bit >> 6]
    taken[bit >> 6] = was | (<uint64_t>1) << (bit & 63)
    return was >> (bit & 63) & 1


cdef bint finish(Search* shared, Group group) noexcept nogil:
    """Shift a group to the origin, and make sure that no two of its pieces share a cell."""
    cdef Search search = shared[0]
    cdef uint64_t width = group.right - group.left + 1
    cdef uint64_t words = (width * (group.bottom - group.top + 1) + 63) // 64
    cdef uint64_t* taken = NULL
    cdef Py_ssize_t i, later
    cdef bint crowded = False
    if words <= <uint64_t>group.size:
        taken = search.scratch
        memset(taken, 0, 8 * words)
    if group.size >= search.table.pieces // SWEEP_SHARE:
        for i in range(search.table.pieces):
            if search.cell[i] > FINISHED:
                crowded |= settle(&search, &group, i, taken, width)
    else:
        for i in range(group.size):
            later = search.queue[min(i + LOOK_AHEAD, group.size - 1)]
            prefetch(search.cell + later)
            prefetch(search.row + later)
            prefetch(search.col + later)
            prefetch(search.group + later)
            crowded |= settle(&search, &group, search.queue[i], taken, width)
    return (taken != NULL and not crowded) or cells_differ(shared, &group)


cdef bint cells_differ(Search* search, const Group* group) noexcept nogil:
    """Chain the pieces of each row, then mark their columns: linear however large the outline."""
    cdef Py_ssize_t rows = group.bottom - group.top + 1, cols = group.right - group.left + 1, i, row
    cdef int32_t* last_in_row = <int32_t*>search.scratch
    cdef int32_t* holder = last_in_row + rows  # for each column, the piece last seen in it
    cdef int32_t* earlier = holder + cols
    cdef int32_t link, piece, other
    memset(last_in_row, 0xFF, 4 * (rows + cols))
    for i in range(group.size):
        row = search.row[search.queue[i]]
        earlier[i] = last_in_row[row]
        last_in_row[row] = <int32_t>i
    for row in range(rows):
        link = last_in_row[row]
        while link != NONE:
            piece = search.queue[link]
            other = holder[search.col[piece]]
            if other != NONE and search.row[other] == row:
                search.at_fault, search.also_at_fault = min(piece, other), max(piece, other)
                return False
            holder[search.col[piece]] = piece
            link = earlier[link]
    return True


cdef bint place_groups(Search* search, Source* source) noexcept nogil:
    cdef Py_ssize_t first, pieces = search.table.pieces
    cdef uint32_t middle = <uint32_t>origin()
    cdef int32_t number = 0
    cdef Group group
    cdef bint valid
    memset(search.cell, UNSEEN, 8 * pieces)
    for first in range(pieces):
        if search.cell[first] != UNSEEN:
            continue
        number += 1
        if (
            source.links[4 * first] & source.links[4 * first + 1]
            & source.links[4 * first + 2] & source.links[4 * first + 3]
        ) == NONE:
            search.cell[first] = FINISHED
            search.row[first], search.col[first], search.group[first] = 0, 0, number
            continue
        search.queue[0], search.cell[first] = <uint32_t>first, origin()
        group = Group(1, number, middle, middle, middle, middle)
        if Source is Table:
            valid = spread(search, &group)
        else:
            valid = spread_by_id(search, source, &group)
        if not (valid and finish(search, group)):
            return False
    return True


cdef Search new_search(Table table, int32_t[:, ::1] out, uint64_t[::1] work) except *:
    cdef Py_ssize_t pieces = table.pieces
    require(pieces <= INT32_MAX and table.base in (0, 1) and work.shape[0] >= 3 * pieces + 4)
    require(out.shape[0] == 3 and out.shape[1] == pieces)
    cdef uint64_t* queue = &work[pieces]
    return Search(
        table, &work[0], <uint32_t*>queue, queue + pieces // 2 + 1,
        &out[0, 0], &out[1, 0], &out[2, 0], -1, -1,
    )


def place(
    const int32_t[:, ::1] links not None,
    int base,
    int32_t[:, ::1] out not None,
    uint64_t[::1] work not None,
):
    """Write each piece's row, column and group to `out`. `work` is 3N + 4 words.

    Return None; or (piece, -1) where a link of that piece cannot be followed; or two pieces that
    share a cell. Pieces count from 0.
    """
    require(links.shape[0] > 0 and links.shape[1] == 4)
    cdef Search search = new_search(Table(&links[0, 0], links.shape[0], base), out, work)
    cdef bint valid
    with nogil:
        valid = place_groups(&search, &search.table)
    return None if valid else (search.at_fault, search.also_at_fault)


def place_by_id(
    const int64_t[::1] ids not None,
    const int64_t[:, ::1] links not None,
    uint32_t[::1] hash_words not None,
    int32_t[:, ::1] out not None,
    uint64_t[::1] work not None,
):
    """As `place`, through a hash table of exactly these pieces. Return only whether it worked."""
    require(links.shape[0] == ids.shape[0] > 0 and links.shape[1] == 4)
    cdef Search search = new_search(Table(NULL, links.shape[0], 0), out, work)
    cdef ById source
    cdef bint valid
    open_claims(&source, &links[0, 0], links.shape[0], hash_in(ids, hash_words))
    with nogil:
        valid = place_groups(&search, &source)
    close_claims(&source)
    return valid
