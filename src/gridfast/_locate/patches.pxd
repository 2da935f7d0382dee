"""Patches: the pieces that a search reached from one start, each with coordinates of its own.

Patches that meet are united in a union-find, which keeps the shift between their coordinates. A
root is always the earliest of its patches, and at the end stands for a group.
"""

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from gridfast._core.link_table cimport NORTH, SOUTH, WEST
from gridfast._locate.cells cimport Cell, Shift, cell_at
from gridfast._locate.scratch cimport fill_bytes, poll_at, reserve


# Patch << 32 | row << 16 | column. One comparison then checks a link within a patch.
ctypedef uint64_t Position


cdef enum:
    UNSEEN = 0  # not a position, since no piece reaches a patch's corner
    MIDDLE = 1 << 15


cdef struct Box:
    uint32_t top, left, bottom, right


cdef struct Patch:
    uint32_t parent
    int32_t group  # of a root; 0 until it is numbered
    Shift shift  # from this patch's coordinates to its parent's
    Box box
    uint64_t first_cell  # of a root: its box's place when all boxes are laid end to end


cdef struct Patches:
    Patch* patch
    size_t count, room
    Position* position  # of each piece


cdef inline Position step_towards(int side) noexcept nogil:
    cdef Position step = 1 << 16 if side < WEST else 1
    return step if side & 1 else 0 - step


cdef inline Cell local_cell(Position position) noexcept nogil:
    return cell_at(<uint16_t>(position >> 16), <uint16_t>position)


cdef inline void* open_patches(
    Patches* patches, size_t pieces, size_t spare, list scratch
) except NULL nogil:
    """Return `spare` more bytes: malloc keeps one large block between calls, but not three."""
    patches.count, patches.room = 0, pieces // 8 + 256
    cdef char* block = <char*>reserve(
        scratch, 1, spare + pieces * sizeof(Position) + patches.room * sizeof(Patch)
    )
    patches.position = <Position*>(block + spare)
    patches.patch = <Patch*>(patches.position + pieces)
    fill_bytes(patches.position, pieces * sizeof(Position), UNSEEN)
    return block


cdef inline int make_room(Patches* patches, size_t more, list scratch) except -1 nogil:
    """For up to 256 more patches. There is at most one a piece, so they move at most once."""
    cdef const Patch* old = patches.patch
    cdef size_t i
    if patches.count + more > patches.room:
        patches.room *= 8
        patches.patch = <Patch*>reserve(scratch, patches.room, sizeof(Patch))
        for i in range(patches.count):
            patches.patch[i] = old[i]
            poll_at(i)
    return 0


cdef inline Position start_patch(Patches* patches, size_t piece) noexcept nogil:
    cdef uint32_t new = <uint32_t>patches.count
    patches.count += 1
    patches.patch[new] = Patch(new, 0, 0, Box(MIDDLE, MIDDLE, MIDDLE, MIDDLE), 0)
    patches.position[piece] = <Position>new << 32 | <Position>MIDDLE << 16 | MIDDLE
    return patches.position[piece]


cdef inline uint32_t find_root(Patch* patch, Position position, Cell* cell) noexcept nogil:
    """The root of a position's patch, and the cell in the root's coordinates. Halves the path."""
    cdef uint32_t at = <uint32_t>(position >> 32), parent
    cell[0] = local_cell(position)
    while patch[at].parent != at:
        parent = patch[at].parent
        patch[at].shift += patch[parent].shift
        patch[at].parent = patch[parent].parent
        cell[0] += patch[at].shift
        at = patch[at].parent
    return at


cdef inline bint unite(Patch* patch, Position one, Position other) noexcept nogil:
    """Make two positions the same cell. False if they are already known to differ."""
    cdef Cell cell, other_cell
    cdef uint32_t root = find_root(patch, one, &cell)
    cdef uint32_t other_root = find_root(patch, other, &other_cell)
    if root == other_root:
        return cell == other_cell
    if root < other_root:
        patch[other_root].parent, patch[other_root].shift = root, cell - other_cell
    else:
        patch[root].parent, patch[root].shift = other_root, other_cell - cell
    return True


cdef inline void widen(Box* box, Position position, int side) noexcept nogil:
    """Move one side of a box out as far as a position."""
    cdef uint32_t row = <uint16_t>(position >> 16), col = <uint16_t>position
    if side == NORTH:
        box.top = min(box.top, row)
    elif side == SOUTH:
        box.bottom = max(box.bottom, row)
    elif side == WEST:
        box.left = min(box.left, col)
    else:
        box.right = max(box.right, col)


cdef inline Position with_room(Patches* patches, size_t piece, Position here) noexcept nogil:
    """A piece at the end of 16 bits moves to a new patch, which is united with its old one."""
    if <uint16_t>((here >> 16) + 1) > 1 and <uint16_t>(here + 1) > 1:
        return here
    cdef Position start = start_patch(patches, piece)
    patches.patch[start >> 32].parent = <uint32_t>(here >> 32)
    patches.patch[start >> 32].shift = local_cell(here) - local_cell(start)
    return start
