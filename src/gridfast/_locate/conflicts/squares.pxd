"""The evidence for each link: whether its opposite agrees, and which squares of links it closes."""

from libc.stdint cimport int32_t, uint8_t, uint32_t

from gridfast._core.common cimport prefetch
from gridfast._core.link_table cimport NONE, WEST
from gridfast._locate.scratch cimport poll_at, reserve


cdef enum:
    BLOCK = 512  # pieces whose second tries at a square are made together
    PIECES_AHEAD = 40
    # A link's support is 2 for each square, and 1 if it is mutual.
    MUTUAL_WITH_A_SQUARE = 3
    TWO_SQUARES = 4
    MORE_THAN_ANY = 6


cdef struct Evidence:
    Py_ssize_t pieces
    # The links, and opposites on the sides that had none. Row NONE exists, and has no links.
    int32_t* near
    uint8_t* written  # a bit for each side with a link to another piece; above, to anything else
    uint8_t* marks  # a bit for each side that is mutual; above, for each corner with a square


cdef struct Link:
    int32_t piece, neighbour  # the neighbour is NONE if the link can never hold
    int32_t side


cdef struct Retry:  # a corner where the two ways round reach different pieces
    int32_t over_upright, over_beside
    int32_t corner  # 4 x the piece's place in its block + which corner


cdef inline int corners_at(int side) noexcept nogil:
    """The marks of a side's two corners, which run north-west, north-east, south-west..."""
    return (0xA5C3 >> 4 * side & 15) << 4


cdef inline int squares_at(int marks, int side) noexcept nogil:
    return (marks & corners_at(side) != 0) + (marks & corners_at(side) == corners_at(side))


cdef inline int copy_links(Evidence evidence, const int32_t* translated) except -1 nogil:
    cdef Py_ssize_t piece
    cdef int32_t link
    cdef int side, written, usable
    for side in range(4):
        evidence.near[4 * NONE + side] = NONE
    for piece in range(evidence.pieces):
        written = 0
        for side in range(4):
            link = translated[4 * piece + side]
            usable = (<uint32_t>link < <size_t>evidence.pieces) & (link != piece)
            written |= (usable | ((link != NONE) & (not usable)) << 4) << side
            evidence.near[4 * piece + side] = link | (usable - 1)
        evidence.written[piece] = written
        poll_at(piece)
    return 0


cdef inline int fill_opposites(Evidence evidence) except -1 nogil:
    """A side with no link takes the last piece that claims it, so one-sided links close squares."""
    cdef Py_ssize_t entries[4 * BLOCK + 1]
    cdef int32_t claimants[4 * BLOCK + 1]
    cdef Py_ssize_t block, piece, later, neighbour, count, i
    cdef int side, own
    for block in range((evidence.pieces + BLOCK - 1) // BLOCK):
        count = 0
        for piece in range(block * BLOCK, min((block + 1) * BLOCK, evidence.pieces)):
            own, later = evidence.written[piece], min(piece + PIECES_AHEAD, evidence.pieces - 1)
            for side in range(4):
                prefetch(evidence.written + evidence.near[4 * later + side])
                neighbour = evidence.near[4 * piece + side]
                entries[count], claimants[count] = 4 * neighbour + (side ^ 1), <int32_t>piece
                count += own >> side & ~evidence.written[neighbour] >> (side ^ 1) & 1
        for i in range(count):
            prefetch(evidence.near + entries[min(i + 2 * PIECES_AHEAD, count - 1)])
            evidence.near[entries[i]] = claimants[i]
        poll_at((block + 1) * BLOCK - 1)
    return 0


cdef inline Retry* mark_piece(Evidence evidence, Py_ssize_t piece, Retry* retry) noexcept nogil:
    """A corner has a square if both ways round it reach the same piece.

    If they differ, one of the far links may be wrong while its opposite is right. That takes a
    visit to another row, which is noted in `retry`.
    """
    cdef const int32_t* near = evidence.near
    cdef Py_ssize_t upright, beside, over_upright, over_beside
    cdef int marks = 0, side, corner, vertical, horizontal
    cdef bint both, same
    cdef int32_t first_corner = 4 * (<size_t>piece % BLOCK)
    for side in range(4):
        marks |= (near[4 * <Py_ssize_t>near[4 * piece + side] + (side ^ 1)] == piece) << side
    for corner in range(4):
        vertical, horizontal = corner >> 1, WEST + (corner & 1)
        upright, beside = near[4 * piece + vertical], near[4 * piece + horizontal]
        over_upright, over_beside = near[4 * upright + horizontal], near[4 * beside + vertical]
        both, same = upright | beside >= 0, over_upright == over_beside
        marks |= (same & (over_upright >= 0)) << 4 << corner
        retry[0] = Retry(<int32_t>over_upright, <int32_t>over_beside, first_corner + corner)
        retry += both & (not same)
    evidence.marks[piece] = marks
    return retry


cdef inline void retry_corner(Evidence evidence, Py_ssize_t first, Retry retry) noexcept nogil:
    """The square is there if either piece that was reached links back along the other way."""
    cdef Py_ssize_t piece = first + (retry.corner >> 2)
    cdef int corner = retry.corner & 3, vertical = corner >> 1, horizontal = WEST + (corner & 1)
    cdef const int32_t* own = evidence.near + 4 * piece
    cdef const int32_t* one = evidence.near + 4 * <Py_ssize_t>retry.over_upright
    cdef const int32_t* other = evidence.near + 4 * <Py_ssize_t>retry.over_beside
    evidence.marks[piece] |= (
        (one[vertical ^ 1] == own[horizontal]) | (other[horizontal ^ 1] == own[vertical])
    ) << 4 << corner


cdef inline int mark_squares(Evidence evidence) except -1 nogil:
    cdef Retry retries[4 * BLOCK]
    cdef Retry* end
    cdef Py_ssize_t block, piece, later, count, i
    cdef int side
    for block in range((evidence.pieces + BLOCK - 1) // BLOCK):
        end = &retries[0]
        for piece in range(block * BLOCK, min((block + 1) * BLOCK, evidence.pieces)):
            later = min(piece + PIECES_AHEAD, evidence.pieces - 1)
            for side in range(4):
                prefetch(evidence.near + 4 * <Py_ssize_t>evidence.near[4 * later + side])
            end = mark_piece(evidence, piece, end)
        count = end - &retries[0]
        for i in range(count):
            later = min(i + PIECES_AHEAD, count - 1)
            prefetch(evidence.near + 4 * <Py_ssize_t>retries[later].over_upright)
            prefetch(evidence.near + 4 * <Py_ssize_t>retries[later].over_beside)
            retry_corner(evidence, block * BLOCK, retries[i])
        poll_at((block + 1) * BLOCK - 1)
    return 0


cdef inline int gather_evidence(
    Evidence* evidence, const int32_t* translated, Py_ssize_t pieces, list scratch
) except -1 nogil:
    evidence.pieces = pieces
    evidence.near = <int32_t*>reserve(scratch, pieces + 1, 4 * sizeof(int32_t)) + 4
    evidence.written = <uint8_t*>reserve(scratch, pieces + 1, 1) + 1
    evidence.marks = <uint8_t*>reserve(scratch, pieces + 1, 1) + 1
    evidence.written[NONE] = evidence.marks[NONE] = 0
    copy_links(evidence[0], translated)
    fill_opposites(evidence[0])
    return mark_squares(evidence[0])


cdef inline int trust_links(Evidence evidence, int least_support, int32_t* trusted) except -1 nogil:
    """Write a table of the links that have so much support."""
    cdef uint8_t supported[256]
    cdef Py_ssize_t piece
    cdef int32_t neighbour, rival
    cdef int marks, side, trust
    for marks in range(256):
        supported[marks] = 0
        for side in range(4):
            trust = 2 * squares_at(marks, side) + (marks >> side & 1) >= least_support
            supported[marks] |= trust << side
    for piece in range(evidence.pieces):
        marks = evidence.marks[piece]
        for side in range(4):
            neighbour, trust = evidence.near[4 * piece + side], supported[marks] >> side & 1
            # Two pieces that both close squares with a third, as copies of a tile do, go to a vote.
            rival = neighbour | ((trust & ~marks >> side & 1) - 1)
            trust &= evidence.marks[rival] & corners_at(side ^ 1) == 0
            trusted[4 * piece + side] = neighbour | (trust - 1)
        poll_at(piece)
    return 0


cdef inline int trust_all_but(
    Evidence evidence, const Link* broken, Py_ssize_t count, int32_t* trusted
) except -1 nogil:
    """Write a table of the user's links without the broken ones."""
    cdef Py_ssize_t i
    for i in range(4 * evidence.pieces):
        trusted[i] = evidence.near[i] if evidence.written[i >> 2] >> (i & 3) & 1 else NONE
        poll_at(i)
    for i in range(count):
        trusted[4 * <Py_ssize_t>broken[i].piece + broken[i].side] = NONE
        poll_at(i)
    return 0


cdef inline Py_ssize_t list_untrusted(
    Evidence evidence, const int32_t* trusted, Link* links
) except -1 nogil:
    """List the user's links that are not in `trusted`, and return their number."""
    cdef Py_ssize_t piece, count = 0
    cdef int32_t neighbour
    cdef int side, written, untrusted
    for piece in range(evidence.pieces):
        written = evidence.written[piece]
        for side in range(4):
            neighbour = evidence.near[4 * piece + side]
            links[count] = Link(<int32_t>piece, neighbour | ((written >> side & 1) - 1), side)
            untrusted = trusted[4 * piece + side] != neighbour
            count += (written >> side & untrusted | written >> 4 >> side) & 1
        poll_at(piece)
    return count
