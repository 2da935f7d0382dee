"""Builds a lattice from a mask, its periodic axes and its bridges."""

from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.arena cimport Arena, take
from gridfast._core.common cimport count_bits, lowest_bit, poll_signals, spend
from gridfast._core.team cimport MOST_SLICES, count_slices, run_slices
from gridfast._space.edges cimport Edge, Rows, add_edge, end_row, meets_other_label, open_rows
from gridfast._space.geometry cimport AXES


cdef enum:
    STRETCH = 32  # cells whose links are tested at once, as four words
    LONGEST_STRETCH = 4096  # whose labels stay in the cache from one pass to the next


cdef struct Linking:
    const Lattice* lattice
    const uint8_t* mask
    int64_t inside[MOST_SLICES]
    int64_t coast[MOST_SLICES]


cdef int open_lattice(
    Lattice* lattice, Arena* arena, const uint8_t* mask, const int64_t* bridges, Py_ssize_t count,
    Py_ssize_t workers,
) except -1 nogil:
    """Complete a struct that has `shape`, `wrap`, `face` and `district`. `mask` holds 0 and 1.

    `bridges` has each bridge both ways, as start << 32 | end, in ascending order.
    """
    cdef Linking linking
    cdef Py_ssize_t at
    cdef int axis
    list_steps(lattice)
    lattice.has_bridges = count > 0
    lattice.links = <uint8_t*>take(arena, lattice.cells, 1)
    linking.lattice, linking.mask = lattice, mask
    cdef Py_ssize_t slices = count_slices(workers, lattice.cells)
    run_slices(workers, link_lines, &linking, lattice.shape[0] * lattice.shape[1], slices)
    for at in range(slices):
        lattice.inside += linking.inside[at]
        lattice.coast += linking.coast[at]
    if not (count or lattice.wrap[0] or lattice.wrap[1] or lattice.wrap[2]):
        return 0
    lattice.junctions = <uint64_t*>take(arena, lattice.cells // 64 + 1, sizeof(uint64_t))
    for axis in range(AXES):
        if lattice.wrap[axis]:
            mark_seam(lattice, axis)
    for at in range(count):
        mark_junction(lattice, bridges[at] >> 32)
    return list_junction_edges(lattice, arena, bridges, bridges + count)


cdef void list_steps(Lattice* lattice) noexcept nogil:
    cdef Py_ssize_t* stride = lattice.stride
    cdef int faces, face
    stride[0], stride[1], stride[2] = lattice.shape[1] * lattice.shape[2], lattice.shape[2], 1
    lattice.cells, lattice.first_axis = lattice.shape[0] * stride[0], lattice.shape[0] == 1
    for face in range(FACES):
        lattice.step[face] = <int32_t>(stride[axis_of(face)] * (-1 if face < AXES else 1))
    for faces in range(ALL_FACES + 1):
        for face in range(FACES):
            if faces >> face & 1:
                lattice.steps[faces][lattice.degree[faces]] = Edge(
                    lattice.step[face], lattice.face[axis_of(face)]
                )
                lattice.degree[faces] += 1


cdef int link_lines(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Linking* linking = <Linking*>job
    cdef Py_ssize_t cols = linking.lattice.shape[2], line, col
    cdef int64_t inside = 0, coast = 0
    cdef const uint8_t* mask
    cdef uint8_t* links
    cdef int32_t found
    for line in range(first, stop):
        mask, links, found = linking.mask + line * cols, linking.lattice.links + line * cols, 0
        for col in range(cols):
            links[col] = -mask[col] & INSIDE
            found += mask[col]
        inside += found
        coast += link_line(linking.lattice, links, mask, line) if found else 0
        if found and linking.lattice.district != NULL:
            part_districts(linking.lattice, line * cols, line * cols + cols)
        if line * cols >> 22 != (line + 1) * cols >> 22:
            poll_signals()
    linking.inside[turn], linking.coast[turn] = inside, coast
    return 0


cdef int64_t link_line(
    const Lattice* lattice, uint8_t* links, const uint8_t* mask, Py_ssize_t line
) noexcept nogil:
    """Returns its coast. The loops have no branches, so compilers vectorise them."""
    cdef Py_ssize_t cols = lattice.shape[2]
    cdef Py_ssize_t layer = 0 if lattice.first_axis else line // lattice.shape[1]
    cdef int64_t coast = link_face(links + 1, mask + 1, cols - 1, -1, WEST)
    coast += link_face(links, mask, cols - 1, 1, EAST)
    if line > layer * lattice.shape[1]:
        coast += link_face(links, mask, cols, -cols, NORTH)
    if line + 1 < (layer + 1) * lattice.shape[1]:
        coast += link_face(links, mask, cols, cols, SOUTH)
    if layer:
        coast += link_face(links, mask, cols, -lattice.stride[0], UP)
    if layer + 1 < lattice.shape[0]:
        coast += link_face(links, mask, cols, lattice.stride[0], DOWN)
    return coast


cdef int32_t link_face(
    uint8_t* links, const uint8_t* mask, Py_ssize_t count, Py_ssize_t step, int face
) noexcept nogil:
    """Returns the coast on that face."""
    cdef uint8_t bit = 1 << face, coast
    cdef int32_t total = 0
    cdef Py_ssize_t chunk, i
    # Counting in a byte keeps every lane of a vector in use.
    for chunk in range((count + 239) // 240):
        coast = 0
        for i in range(240 * chunk, min(240 * chunk + 240, count)):
            links[i] |= -(mask[i] & mask[i + step]) & bit
            coast += mask[i] & ~mask[i + step]
        total += coast
    return total


cdef void part_districts(const Lattice* lattice, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef const int32_t* district = lattice.district
    cdef uint8_t* links = lattice.links
    cdef Py_ssize_t cell, step
    cdef uint8_t bit
    cdef int face
    for face in range(lattice.first_axis, FACES - lattice.first_axis):
        step, bit = lattice.step[face], 1 << face
        for cell in range(max(first, -step), min(stop, lattice.cells - step)):
            links[cell] &= ~(bit & -<uint8_t>(district[cell] != district[cell + step]))


cdef void mark_junction(Lattice* lattice, Py_ssize_t cell) noexcept nogil:
    lattice.links[cell] |= JUNCTION
    lattice.junctions[cell >> 6] |= <uint64_t>1 << (cell & 63)


cdef void mark_seam(Lattice* lattice, int axis) noexcept nogil:
    cdef Py_ssize_t stride = lattice.stride[axis], period = stride * lattice.shape[axis], slab, cell
    for slab in range(lattice.cells // period):
        for cell in range(slab * period, slab * period + stride):
            if lattice.links[cell] and lattice.links[cell + period - stride]:
                mark_junction(lattice, cell)
                mark_junction(lattice, cell + period - stride)


cdef int list_junction_edges(
    Lattice* lattice, Arena* arena, const int64_t* bridge, const int64_t* end
) except -1 nogil:
    cdef Py_ssize_t words = lattice.cells // 64 + 1, word, count = 0
    cdef Rows* rows = &lattice.junction_edges
    cdef uint64_t bits
    cdef int32_t cell
    lattice.junctions_before = <int32_t*>take(arena, words, sizeof(int32_t))
    for word in range(words):
        lattice.junctions_before[word] = <int32_t>count
        count += count_bits(lattice.junctions[word])
    open_rows(arena, rows, count, end - bridge)
    for word in range(words):
        bits = lattice.junctions[word]
        while bits:
            cell = <int32_t>(64 * word + lowest_bit(bits))
            bits &= bits - 1
            list_faces(lattice, cell)
            while bridge != end and bridge[0] >> 32 == cell:
                list_bridge(rows, <int32_t>(bridge[0] & 0x7FFFFFFF))
                bridge += 1
            end_row(rows)
            if rows.count & 0xFFFFF == 0:
                poll_signals()
    return 0


cdef int list_faces(Lattice* lattice, int32_t cell) except -1 nogil:
    cdef Position position = position_of(lattice, cell)
    cdef Py_ssize_t last, across
    cdef int face, axis
    for face in range(FACES):
        axis = axis_of(face)
        last = lattice.shape[axis] - 1
        if lattice.links[cell] >> face & 1:
            add_edge(&lattice.junction_edges, cell + lattice.step[face], lattice.face[axis])
        elif lattice.wrap[axis] and position.at[axis] == (0 if face < AXES else last):
            across = cell - last * lattice.step[face]
            if lattice.district != NULL and lattice.district[across] != lattice.district[cell]:
                continue
            if lattice.links[across]:
                add_edge(&lattice.junction_edges, <int32_t>across, lattice.face[axis])
    return 0


cdef int list_bridge(Rows* rows, int32_t to) except -1 nogil:
    """Cells that already touch, through a face or by the bridge before, get a longer edge."""
    cdef Py_ssize_t first = rows.first[rows.count], at = first
    while at < rows.edges:
        if rows.edge[at].to == to:
            rows.edge[at].length += 1
            return 0
        at = at + 1 if at - first < FACES else max(at + 1, rows.edges - 1)
    return add_edge(rows, to, 1)


cdef bint has_inside(const uint8_t* links) noexcept nogil:
    cdef uint64_t words[4]
    memcpy(words, links, sizeof(words))
    return words[0] | words[1] | words[2] | words[3] != 0


cdef Py_ssize_t next_stretch(
    const Lattice* lattice, Py_ssize_t* first, Py_ssize_t stop
) noexcept nogil:
    """Move `first` past outside cells, and return the end of the few thousand cells after them."""
    cdef Py_ssize_t start = first[0], end
    while start + STRETCH <= stop and not has_inside(lattice.links + start):
        start += STRETCH
    first[0], end = start, start + STRETCH
    while end + STRETCH <= min(stop, start + LONGEST_STRETCH) and has_inside(lattice.links + end):
        end += STRETCH
    return min(end, stop)


cdef int flag_rims(
    const Lattice* lattice, const int32_t* label, uint8_t* flags, Py_ssize_t first, Py_ssize_t stop
) except -1 nogil:
    """Set the flag, from 0 to 1, of each cell that has an edge to another label."""
    cdef Py_ssize_t end, cell, step, spent = 0
    cdef int face
    while first < stop:
        end = next_stretch(lattice, &first, stop)
        for face in range(lattice.first_axis, FACES - lattice.first_axis):
            step = lattice.step[face]
            flag_changes(
                flags, lattice.links, label, max(first, -step), min(end, lattice.cells - step),
                step, 1 << face,
            )
        for cell in range(first, end):
            flags[cell] = flags[cell] != 0
        for cell in range(first, end if lattice.junctions != NULL else 0):
            if lattice.links[cell] & JUNCTION:
                flags[cell] = meets_other_label(cell_neighbours(lattice, cell), label, label[cell])
        spend(&spent, end - first)
        first = end
    return 0


cdef inline void flag_changes(
    uint8_t* flags, const uint8_t* links, const int32_t* label, Py_ssize_t first, Py_ssize_t stop,
    Py_ssize_t step, uint8_t bit,
) noexcept nogil:
    """Without branches, so that compilers vectorise it."""
    cdef Py_ssize_t cell
    for cell in range(first, stop):
        flags[cell] |= links[cell] & bit & -<uint8_t>(label[cell] != label[cell + step])
