"""The same search where links are ids, each of which costs a visit to a large hash table.

A link claims a position for an id. A piece's four neighbours all make the same claim within a
short time, so a small table of recent claims, indexed by position, spares three look-ups in four.
"""

from libc.stdint cimport int32_t, int64_t, uint16_t

from gridfast._core.common cimport prefetch_at
from gridfast._core.link_table cimport NONE
from gridfast._locate.id_hash cimport Hash, Request, confirmed, likely_row, request
from gridfast._locate.patches cimport (
    UNSEEN, Patches, Position, make_room, start_patch, step_towards, unite, widen, with_room
)
from gridfast._locate.scratch cimport poll_at, reserve, reserve_filled
from gridfast._locate.search cimport Starts, next_candidate, wants_patch


cdef enum:
    STAGE = 16  # claims between asking for a slot, for the piece's links, and use
    IN_FLIGHT = 2 * STAGE
    MOST_RECENT = 1 << 15
    WAITING_PER_RECENT = 2


cdef struct Claim:
    int64_t id
    Position position


cdef struct Claims:
    const int64_t* links
    Hash hash
    Claim* recent
    Claim* waiting  # a ring
    size_t recent_mask, waiting_mask
    size_t head, found, requested, tail  # how far along the ring each step has come
    Request* requests  # this and `pieces` are rings of IN_FLIGHT
    int32_t* pieces


cdef inline size_t recent_index(Position position) noexcept nogil:
    """A patch's front crosses a row once on each side of its start, and is three cells thick."""
    return (position >> 32) * 0x9E3779B1U + (
        <size_t><uint16_t>(position >> 16) << 3 | (position >> 15 & 1) << 2 | position & 3
    )


cdef inline bint stake_claims(Claims* claims, size_t piece, Position here) noexcept nogil:
    """Queue what is new in a piece's links. False if the ring is full."""
    cdef Claim* recent
    cdef Claim claim
    cdef int side
    for side in range(4):
        claim = Claim(claims.links[4 * piece + side], here + step_towards(side))
        recent = claims.recent + (recent_index(claim.position) & claims.recent_mask)
        claims.waiting[claims.tail & claims.waiting_mask] = claim
        claims.tail += (claim.id != NONE) & (
            (recent.id ^ claim.id | recent.position ^ claim.position) != 0
        )
        recent[0] = claim
    return claims.tail - claims.head + 4 <= claims.waiting_mask


cdef inline int32_t next_claim(
    Claims* claims, const Position* position, Position* wanted
) noexcept nogil:
    """The piece at the head, negative for an unknown id, and where it is wanted.

    Later claims move on one at a time, since a burst of prefetches takes twice as long.
    """
    cdef Py_ssize_t piece
    cdef int64_t id
    while claims.requested < min(claims.head + 2 * STAGE, claims.tail):
        id = claims.waiting[claims.requested & claims.waiting_mask].id
        claims.requests[claims.requested % IN_FLIGHT] = request(&claims.hash, id)
        claims.requested += 1
    while claims.found < min(claims.head + STAGE, claims.tail):
        piece = likely_row(&claims.hash, claims.requests[claims.found % IN_FLIGHT])
        claims.pieces[claims.found % IN_FLIGHT] = <int32_t>piece
        prefetch_at(claims.links, 32 * piece)
        prefetch_at(claims.links, 32 * piece + 24)
        prefetch_at(claims.hash.ids, 8 * piece)
        prefetch_at(position, 8 * piece)
        claims.found += 1
    cdef Claim claim = claims.waiting[claims.head & claims.waiting_mask]
    wanted[0] = claim.position
    claims.head += 1
    return confirmed(&claims.hash, claims.pieces[(claims.head - 1) % IN_FLIGHT], claim.id)


cdef inline bint search_by_id(
    const int64_t* links, size_t pieces, Hash hash, Patches* result, list scratch
) except -1 nogil:
    """Say if all links hold. False may also mean that too many claims were waiting."""
    cdef Patches patches = result[0]
    cdef Request requests[IN_FLIGHT]
    cdef int32_t rows[IN_FLIGHT]
    cdef size_t recent = 64, start
    cdef Starts starts = Starts(0, 0)
    while recent < min(pieces, <size_t>MOST_RECENT):
        recent *= 2
    cdef Claims claims = Claims(
        links, hash,
        <Claim*>reserve_filled(scratch, recent, sizeof(Claim), 0),
        <Claim*>reserve(scratch, WAITING_PER_RECENT * recent, sizeof(Claim)),
        recent - 1, WAITING_PER_RECENT * recent - 1, 0, 0, 0, 0, &requests[0], &rows[0],
    )
    cdef const int64_t* own
    cdef Position wanted = UNSEEN
    cdef int32_t piece
    cdef int side
    while starts.next < pieces or claims.head < claims.tail:
        make_room(&patches, 1, scratch)
        if starts.next < pieces and wants_patch(claims.head, claims.tail, True):
            start = next_candidate(&starts, pieces)
            own = links + 4 * start
            if patches.position[start] == UNSEEN and own[0] & own[1] & own[2] & own[3] != NONE:
                stake_claims(&claims, start, start_patch(&patches, start))
            poll_at(start)
            continue
        poll_at(claims.head)
        piece = next_claim(&claims, patches.position, &wanted)
        if piece < 0:
            return False
        if patches.position[piece] == UNSEEN:
            patches.position[piece] = wanted
            for side in range(4):
                widen(&patches.patch[wanted >> 32].box, wanted, side)
            if not stake_claims(&claims, piece, with_room(&patches, piece, wanted)):
                return False
        elif not (
            patches.position[piece] == wanted
            or unite(patches.patch, patches.position[piece], wanted)
        ):
            return False
    result[0] = patches
    return True
