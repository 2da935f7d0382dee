"""From patches to groups: numbers them, shifts each to its corner, and looks for shared cells."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from gridfast._core.common cimport prefetch
from gridfast._core.link_table cimport NONE
from gridfast._locate.cells cimport Cell, Shift, cell_at, col_of, origin, row_of
from gridfast._locate.faults cimport SHARED_CELL, Fault
from gridfast._locate.id_hash cimport AHEAD, Hash, confirmed, fill_hash
from gridfast._locate.patches cimport (
    MIDDLE, UNSEEN, Box, Patch, Patches, Position, local_cell
)
from gridfast._locate.scratch cimport POLL_STEPS, poll_at, reserve_filled


cdef enum:
    MOST_BITS_A_PIECE = 64  # in a bitmap of the boxes; thinner shapes go into a hash table


cdef struct Frame:  # what turns a patch's coordinates into its group's, and those into numbers
    Shift shift
    uint64_t first_cell, width


cdef struct Places:  # the rows of one 3 x N array
    int32_t* row
    int32_t* col
    int32_t* group
    Py_ssize_t pieces


cdef inline int unite_boxes(Patches* patches) except -1 nogil:
    """Point each patch at its root, and widen the root's box. Parents come before their children.

    All shifts and boxes then put the root's start at the origin.
    """
    cdef Patch* patch
    cdef Patch* root
    cdef Cell first, last
    cdef size_t i
    for i in range(patches.count):
        patch = patches.patch + i
        if patch.parent == i:
            patch.shift = origin() - cell_at(MIDDLE, MIDDLE)
        else:
            patch.shift += patches.patch[patch.parent].shift
            patch.parent = patches.patch[patch.parent].parent
        first = cell_at(patch.box.top, patch.box.left) + patch.shift
        last = cell_at(patch.box.bottom, patch.box.right) + patch.shift
        patch.box = Box(row_of(first), col_of(first), row_of(last), col_of(last))
        root = patches.patch + patch.parent
        root.box = Box(
            min(root.box.top, patch.box.top), min(root.box.left, patch.box.left),
            max(root.box.bottom, patch.box.bottom), max(root.box.right, patch.box.right),
        )
        poll_at(i)
    return 0


cdef inline uint64_t width_of(const Box* box) noexcept nogil:
    return <uint64_t>(box.right - box.left) + 1


cdef inline int64_t lay_out_boxes(Patches* patches) except -1 nogil:
    """Shift each group to its corner, and lay the boxes end to end. Return their whole area."""
    cdef Patch* patch
    cdef Box* box
    cdef int64_t area = 0
    cdef size_t i
    for i in range(patches.count):
        patch = patches.patch + i
        box = &patches.patch[patch.parent].box
        patch.shift -= cell_at(box.top, box.left)
        if patch.parent == i:
            patch.first_cell = area
            area += width_of(box) * (box.bottom - box.top + 1)
        poll_at(i)
    return area


cdef inline Frame frame_of(const Patch* patch, size_t index) noexcept nogil:
    cdef const Patch* root = patch + patch[index].parent
    return Frame(patch[index].shift, root.first_cell, width_of(&root.box))


cdef inline uint64_t cell_number(const Frame* frame, Cell cell) noexcept nogil:
    return frame.first_cell + row_of(cell) * frame.width + col_of(cell)


cdef inline bint write_places(
    Patches patches, Places places, size_t first, size_t last, int32_t* numbered, uint64_t* taken
) noexcept nogil:
    """Write some of the result. Say if the bitmap `taken`, if any, shows a shared cell."""
    cdef Patch* root
    cdef Frame frame = Frame(0, 0, 0)
    cdef Position position
    cdef Cell cell
    cdef uint64_t number, bit, twice = 0, current = <uint64_t>-1
    cdef int32_t groups = numbered[0], group = 0
    cdef size_t piece
    for piece in range(first, last):
        position = patches.position[piece]
        if position == UNSEEN:
            groups += 1
            places.row[piece], places.col[piece], places.group[piece] = 0, 0, groups
            continue
        if position >> 32 != current:
            prefetch(patches.patch + (patches.position[min(piece + AHEAD, last - 1)] >> 32))
            current = position >> 32
            root = patches.patch + patches.patch[current].parent
            group = root.group
            groups += group == 0
            root.group = group = group | groups & -<int32_t>(group == 0)
            frame = frame_of(patches.patch, current)
        cell = local_cell(position) + frame.shift
        places.row[piece], places.col[piece] = <int32_t>row_of(cell), <int32_t>col_of(cell)
        places.group[piece] = group
        if taken != NULL:
            number = cell_number(&frame, cell)
            bit = <uint64_t>1 << (number & 63)
            twice |= taken[number >> 6] & bit
            taken[number >> 6] |= bit
    numbered[0] = groups
    return twice != 0


cdef inline int number_cells(Patches patches, size_t pieces, uint64_t area) except -1 nogil:
    """Replace each position by a number that two pieces share only if they share a cell."""
    cdef Position* position = patches.position
    cdef Frame frame
    cdef size_t piece
    for piece in range(pieces):
        poll_at(piece)
        if position[piece] == UNSEEN:
            position[piece] = area + piece
        else:
            frame = frame_of(patches.patch, position[piece] >> 32)
            position[piece] = cell_number(&frame, local_cell(position[piece]) + frame.shift)
    return 0


cdef inline bint form_groups(
    Patches* patches, Places places, uint64_t seed, list scratch, Fault* fault
) except -1 nogil:
    """Write the result, and say if every piece has a cell to itself."""
    unite_boxes(patches)
    cdef int64_t area = lay_out_boxes(patches)
    cdef uint64_t* taken = NULL
    if area <= MOST_BITS_A_PIECE * <int64_t>places.pieces:
        taken = <uint64_t*>reserve_filled(scratch, area // 64 + 1, 8, 0)
    cdef Py_ssize_t first = 0, last
    cdef int32_t groups = 0
    cdef bint shared = False
    while first < places.pieces:
        last = min(first + POLL_STEPS, places.pieces)
        shared |= write_places(patches[0], places, first, last, &groups, taken)
        poll_at(last - 1)
        first = last
    if taken != NULL and not shared:
        return True
    number_cells(patches[0], places.pieces, area)
    cdef const int64_t* cells = <const int64_t*>patches.position
    cdef Hash hash
    cdef Py_ssize_t second = fill_hash(&hash, cells, places.pieces, seed, scratch)
    if second >= 0:
        fault[0] = Fault(SHARED_CELL, confirmed(&hash, NONE, cells[second]), NONE, <int32_t>second)
    return second < 0
