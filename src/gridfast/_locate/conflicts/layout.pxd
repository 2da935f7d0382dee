"""Groups as they grow: each one's pieces, and which of its cells are taken."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._core.common cimport CACHE_MISS, prefetch, spend
from gridfast._core.link_table cimport NONE
from gridfast._locate.cells cimport Cell, Shift, cell_at, col_of, origin, row_of, shift_towards
from gridfast._locate.conflicts.squares cimport Link
from gridfast._locate.groups cimport Places
from gridfast._locate.id_hash cimport AHEAD, scatter
from gridfast._locate.scratch cimport fill_bytes, poll_at, reserve, reserve_filled


cdef enum:
    STEP = 3 * CACHE_MISS  # the time for one piece or one join, in the vote


cdef struct Piece:  # as large as a row of links
    Cell cell
    int32_t group
    int32_t next_in_bucket


cdef struct Group:
    int32_t size, member
    int64_t wasted  # steps spent on finding that it does not fit


cdef struct Layout:
    Piece* piece
    int32_t* next_member  # a ring for each group
    Group* group  # from 1
    int32_t groups
    int32_t* bucket  # chains of pieces, by group and cell
    uint64_t buckets, seed
    Py_ssize_t spent


cdef struct TopLeft:
    uint32_t top, left
    int32_t number


cdef inline int32_t* bucket_of(const Layout* layout, int32_t group, Cell cell) noexcept nogil:
    cdef uint64_t hash = scatter(cell, layout.seed * <uint64_t>group)
    return layout.bucket + ((hash >> 32) * layout.buckets >> 32)


cdef inline bint is_taken(const Layout* layout, int32_t group, Cell cell) noexcept nogil:
    cdef int32_t piece = bucket_of(layout, group, cell)[0]
    while piece != NONE:
        if layout.piece[piece].cell == cell and layout.piece[piece].group == group:
            return True
        piece = layout.piece[piece].next_in_bucket
    return False


cdef inline void put_down(Layout* layout, int32_t piece, int32_t group, Cell cell) noexcept nogil:
    cdef int32_t* bucket = bucket_of(layout, group, cell)
    layout.piece[piece] = Piece(cell, group, bucket[0])
    bucket[0] = piece


cdef inline void pick_up(Layout* layout, int32_t piece) noexcept nogil:
    cdef int32_t* at = bucket_of(layout, layout.piece[piece].group, layout.piece[piece].cell)
    while at[0] != piece:
        at = &layout.piece[at[0]].next_in_bucket
    at[0] = layout.piece[piece].next_in_bucket


cdef inline Cell cell_in(const Places* places, Py_ssize_t piece) noexcept nogil:
    return origin() + cell_at(places.row[piece], places.col[piece])


cdef inline int open_layout(
    Layout* result, Places places, Piece* room, uint64_t seed, list scratch
) except -1 nogil:
    """Fresh pages are dear, so it lives in `room` and, until `write_layout`, in `places`."""
    cdef Layout layout
    cdef Group* group
    cdef Py_ssize_t pieces = places.pieces, piece
    cdef Piece later
    cdef int32_t number
    layout.piece, layout.next_member, layout.bucket = room, places.group, places.row
    layout.group = <Group*>reserve(scratch, pieces + 1, sizeof(Group))
    layout.buckets, layout.seed, layout.groups, layout.spent = 2 * pieces, seed | 1, 0, 0
    for piece in range(pieces):
        number = places.group[piece]
        room[piece] = Piece(cell_in(&places, piece), number, NONE)
        group = layout.group + number
        if number > layout.groups:
            layout.groups += 1
            group[0] = Group(1, <int32_t>piece, 0)
            layout.next_member[piece] = <int32_t>piece
        else:
            group.size += 1
            layout.next_member[piece] = layout.next_member[group.member]
            layout.next_member[group.member] = <int32_t>piece
        poll_at(piece)
    fill_bytes(layout.bucket, layout.buckets * sizeof(int32_t), 0xFF)
    for piece in range(pieces):
        later = room[min(piece + 2 * AHEAD, pieces - 1)]
        prefetch(bucket_of(&layout, later.group, later.cell))
        put_down(&layout, <int32_t>piece, room[piece].group, room[piece].cell)
        poll_at(piece)
    result[0] = layout
    return 0


cdef inline Py_ssize_t keep_broken(
    const Layout* layout, Link* links, Py_ssize_t count, Py_ssize_t* between
) except -1 nogil:
    """Keep the links that do not hold, and return their number. Count those `between` groups.

    The others can never hold, and lose their neighbour, which spares later visits to it.
    """
    cdef const Piece* piece = layout.piece
    cdef const Piece* far
    cdef Py_ssize_t kept = 0, crossing = 0, i
    cdef Link link
    cdef bint apart
    for i in range(count):
        prefetch(piece + max(links[min(i + 4 * AHEAD, count - 1)].neighbour, 0))
        link = links[i]
        far = piece + (link.piece if link.neighbour == NONE else link.neighbour)
        apart = far.group != piece[link.piece].group
        link.neighbour |= <int32_t>apart - 1
        links[kept] = link
        kept += apart | (far.cell != piece[link.piece].cell + shift_towards(link.side))
        crossing += apart
        poll_at(i)
    between[0] = crossing
    return kept


cdef inline bint is_blocked(const Layout* layout, Link link) noexcept nogil:
    """Whether a link between two groups leads into a taken cell, from either end."""
    cdef Piece near = layout.piece[link.piece], far = layout.piece[link.neighbour]
    cdef Shift step = shift_towards(link.side)
    return is_taken(layout, near.group, near.cell + step) or is_taken(
        layout, far.group, far.cell - step
    )


cdef inline bint sticks_out(const Layout* layout, Link link, int32_t host) noexcept nogil:
    """Whether a link between two groups leads to a cell that the host touches on no other side."""
    cdef bint outwards = layout.piece[link.piece].group == host
    cdef int side = link.side ^ (not outwards), onward
    cdef Cell cell = layout.piece[link.piece if outwards else link.neighbour].cell
    cell += shift_towards(side)
    for onward in range(4):
        if onward != side ^ 1 and is_taken(layout, host, cell + shift_towards(onward)):
            return False
    return True


cdef inline bint fits(Layout* layout, int32_t guest, int32_t host, Shift shift) except -1 nogil:
    """Whether one group, shifted, covers only free cells of another."""
    cdef Group* group = layout.group + guest
    cdef int32_t piece = group.member, tried
    for tried in range(group.size):
        spend(&layout.spent, STEP)
        if is_taken(layout, host, layout.piece[piece].cell + shift):
            group.member = piece  # the next try is likely to fail here too
            group.wasted += tried
            return False
        piece = layout.next_member[piece]
    return True


cdef inline int move_group(
    Layout* layout, int32_t guest, int32_t host, Shift shift
) except -1 nogil:
    cdef int32_t* following = layout.next_member
    cdef int32_t piece = layout.group[guest].member, other = layout.group[host].member, _
    for _ in range(layout.group[guest].size):
        spend(&layout.spent, STEP)
        pick_up(layout, piece)
        put_down(layout, piece, host, layout.piece[piece].cell + shift)
        piece = following[piece]
    following[piece], following[other] = following[other], following[piece]
    layout.group[host].size += layout.group[guest].size
    return 0


cdef inline int write_layout(const Layout* layout, Places places, list scratch) except -1 nogil:
    """Number the groups by their first pieces, and shift each to its corner."""
    cdef TopLeft* corners = <TopLeft*>reserve_filled(
        scratch, layout.groups + 1, sizeof(TopLeft), 0xFF
    )
    cdef TopLeft* corner
    cdef Piece piece
    cdef int32_t groups = 0
    cdef Py_ssize_t i
    for i in range(places.pieces):
        piece = layout.piece[i]
        corner = corners + piece.group
        if row_of(piece.cell) < corner.top or col_of(piece.cell) < corner.left:
            corner.top = min(corner.top, row_of(piece.cell))
            corner.left = min(corner.left, col_of(piece.cell))
        if corner.number == NONE:
            groups += 1
            corner.number = groups
        poll_at(i)
    for i in range(places.pieces):
        piece = layout.piece[i]
        corner = corners + piece.group
        places.row[i] = <int32_t>(row_of(piece.cell) - corner.top)
        places.col[i] = <int32_t>(col_of(piece.cell) - corner.left)
        places.group[i] = corner.number
        poll_at(i)
    return 0
