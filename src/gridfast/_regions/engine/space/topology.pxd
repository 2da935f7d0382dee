"""How cells touch: through faces, across the seams of periodic axes, and by bridges.

Every grid has three axes here; a flat one has a single layer. A byte for each cell says which of
its faces lead to an inside cell, which stands in for a padded border whose indices would not fit
in int32. A junction is a cell on a seam or at the end of a bridge, and has its edges listed.
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from gridfast._core.common cimport count_bits, lowest_bit, poll_signals
from gridfast._core.containers cimport enlarged, zeros
from gridfast._regions.engine.team cimport Team, count_slices, run_slices
from gridfast._regions.engine.tuning cimport MOST_SLICES


# Faces, in the order of the cells behind them. Bit f of a cell's links is for face f.
cdef enum:
    UP, NORTH, WEST, EAST, SOUTH, DOWN, FACES


cdef enum:
    AXES = 3
    ALL_FACES = (1 << FACES) - 1
    INSIDE = 64
    JUNCTION = 128
    STRETCH = 32  # cells whose links are tested at once, as four words
    LONGEST_STRETCH = 4096  # whose labels stay in the cache from one pass to the next


cdef struct Edge:
    int32_t to
    int32_t length  # pairs of adjacent cells


cdef struct Neighbours:
    const Edge* edge
    int32_t count
    int32_t origin  # what `to` counts from


cdef struct Point:
    int32_t at[AXES]


cdef struct Topology:
    Py_ssize_t cells
    Py_ssize_t shape[AXES]
    Py_ssize_t stride[AXES]
    bint wrap[AXES]
    int first_axis  # 1 if the grid is flat
    Team team
    uint8_t* links
    int64_t inside, coast  # cells, and faces between an inside and an outside one
    int32_t step[FACES]
    # For each set of faces, the steps through them.
    Edge steps[ALL_FACES + 1][FACES]
    uint8_t degree[ALL_FACES + 1]
    # A bit for each junction, and the number of junctions before each word of bits.
    uint64_t* junctions
    int32_t* junctions_before
    Py_ssize_t* first_edge
    Edge* edges
    Py_ssize_t edge_count, edge_room


cdef struct Linking:
    const Topology* grid
    const uint8_t* mask
    int64_t inside[MOST_SLICES]
    int64_t coast[MOST_SLICES]


cdef inline int axis_of(int face) noexcept nogil:
    return face if face < AXES else FACES - 1 - face


cdef inline double side_of(double volume, int axes) noexcept nogil:
    """Of a line, square or cube. From square roots alone, which round alike on every platform."""
    cdef double side = volume if axes == 1 else sqrt(volume)
    for _ in range(8 if axes == 3 else 0):
        side = sqrt(sqrt(side * volume))
    return side


cdef inline Point point_of(const Topology* grid, int32_t cell) noexcept nogil:
    cdef Point point
    cdef uint32_t line = <uint32_t>cell // <uint32_t>grid.shape[2]
    point.at[2] = <int32_t>(cell - line * grid.shape[2])
    point.at[0] = 0 if grid.first_axis else line // <uint32_t>grid.shape[1]
    point.at[1] = <int32_t>(line - point.at[0] * grid.shape[1])
    return point


cdef inline int32_t cell_at(const Topology* grid, Point point) noexcept nogil:
    return <int32_t>(point.at[0] * grid.stride[0] + point.at[1] * grid.stride[1] + point.at[2])


cdef inline Neighbours edge_list(const Edge* edge, int32_t count, int32_t origin) noexcept nogil:
    # Not Neighbours(...): Cython's constructor leaves out a field that points to const.
    cdef Neighbours around
    around.edge, around.count, around.origin = edge, count, origin
    return around


cdef inline Neighbours cell_neighbours(const Topology* grid, int32_t cell) noexcept nogil:
    cdef uint8_t links = grid.links[cell]
    if not links & JUNCTION:
        return edge_list(grid.steps[links & ALL_FACES], grid.degree[links & ALL_FACES], cell)
    cdef const Py_ssize_t* first = grid.first_edge + grid.junctions_before[cell >> 6] + count_bits(
        grid.junctions[cell >> 6] & ((<uint64_t>1 << (cell & 63)) - 1)
    )
    return edge_list(grid.edges + first[0], <int32_t>(first[1] - first[0]), 0)


cdef inline int32_t neighbour(Neighbours around, Py_ssize_t i) noexcept nogil:
    return around.origin + around.edge[i].to


cdef inline bint is_simple(const Topology* grid, const int32_t* label, int32_t cell) noexcept nogil:
    """Whether a cell's neighbours in its region are joined by the cells diagonally beside it."""
    cdef uint8_t links = grid.links[cell]
    if links & JUNCTION:
        return False
    if not grid.first_axis:
        return is_simple_in_volume(grid, label + cell, links)
    cdef const int32_t* at = label + cell
    cdef Py_ssize_t cols = grid.shape[2]
    cdef bint north = links >> NORTH & 1 and at[-cols] == at[0]
    cdef bint south = links >> SOUTH & 1 and at[cols] == at[0]
    cdef bint west = links >> WEST & 1 and label[cell - 1] == at[0]
    cdef bint east = links >> EAST & 1 and at[1] == at[0]
    cdef int corners = (
        <int>(north and west and at[-cols - 1] == at[0])
        + <int>(north and east and at[-cols + 1] == at[0])
        + <int>(south and west and at[cols - 1] == at[0])
        + <int>(south and east and at[cols + 1] == at[0])
    )
    return <int>north + <int>south + <int>west + <int>east - corners <= 1


cdef inline bint is_simple_in_volume(
    const Topology* grid, const int32_t* at, uint8_t links
) noexcept nogil:
    cdef int unreached = 0, waiting, face, other, untried
    for face in range(FACES):
        if links >> face & 1:
            unreached |= (at[grid.step[face]] == at[0]) << face
    waiting = unreached & -unreached
    unreached ^= waiting
    while waiting and unreached:
        face = lowest_bit(waiting)
        waiting &= waiting - 1
        untried = unreached & ~(1 << (FACES - 1 - face))
        while untried:
            other = lowest_bit(untried)
            untried &= untried - 1
            if at[<Py_ssize_t>grid.step[face] + grid.step[other]] == at[0]:
                waiting |= 1 << other
                unreached ^= 1 << other
    return not unreached


cdef inline bint has_inside(const uint8_t* links) noexcept nogil:
    cdef uint64_t words[4]
    memcpy(words, links, sizeof(words))
    return words[0] | words[1] | words[2] | words[3] != 0


cdef inline Py_ssize_t next_stretch(
    const Topology* grid, Py_ssize_t* first, Py_ssize_t stop
) noexcept nogil:
    """Move `first` past outside cells, and return the end of the few thousand cells after them."""
    cdef Py_ssize_t start = first[0], end
    while start + STRETCH <= stop and not has_inside(grid.links + start):
        start += STRETCH
    first[0], end = start, start + STRETCH
    while end + STRETCH <= min(stop, start + LONGEST_STRETCH) and has_inside(grid.links + end):
        end += STRETCH
    return min(end, stop)


cdef inline int open_topology(
    Topology* grid, const uint8_t* mask, const int64_t* bridges, Py_ssize_t count
) except -1 nogil:
    """Complete a struct that has only `shape`, `wrap` and `team`. `mask` holds zeros and ones.

    `bridges` has each bridge both ways, as start << 32 | end, in ascending order.
    """
    cdef Py_ssize_t cols = grid.shape[2], at
    cdef int faces, face, axis
    cdef Linking linking
    grid.stride[0], grid.stride[1], grid.stride[2] = grid.shape[1] * cols, cols, 1
    grid.cells, grid.first_axis = grid.shape[0] * grid.stride[0], grid.shape[0] == 1
    for face in range(FACES):
        grid.step[face] = <int32_t>(grid.stride[axis_of(face)] * (-1 if face < AXES else 1))
    for faces in range(ALL_FACES + 1):
        for face in range(FACES):
            if faces >> face & 1:
                grid.steps[faces][grid.degree[faces]] = Edge(grid.step[face], 1)
                grid.degree[faces] += 1
    grid.links = <uint8_t*>zeros(grid.cells, 1)
    linking.grid, linking.mask = grid, mask
    cdef Py_ssize_t slices = count_slices(&grid.team, grid.cells)
    run_slices(&grid.team, link_lines, &linking, grid.shape[0] * grid.shape[1], slices)
    for at in range(slices):
        grid.inside += linking.inside[at]
        grid.coast += linking.coast[at]
    if not (count or grid.wrap[0] or grid.wrap[1] or grid.wrap[2]):
        return 0
    grid.junctions = <uint64_t*>zeros(grid.cells // 64, sizeof(uint64_t))
    for axis in range(AXES):
        if grid.wrap[axis]:
            mark_seam(grid, axis)
    for at in range(count):
        mark_junction(grid, bridges[at] >> 32)
    return list_junction_edges(grid, bridges, bridges + count)


cdef inline void close_topology(Topology* grid) noexcept nogil:
    free(grid.links)
    free(grid.junctions)
    free(grid.junctions_before)
    free(grid.first_edge)
    free(grid.edges)


cdef inline int link_lines(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Linking* linking = <Linking*>job
    cdef Py_ssize_t cols = linking.grid.shape[2], line, col
    cdef int64_t inside = 0, coast = 0
    cdef const uint8_t* mask
    cdef uint8_t* links
    cdef int32_t found
    for line in range(first, stop):
        mask, links, found = linking.mask + line * cols, linking.grid.links + line * cols, 0
        for col in range(cols):
            links[col] = -mask[col] & INSIDE
            found += mask[col]
        inside += found
        coast += link_line(linking.grid, links, mask, line) if found else 0
        if line * cols >> 22 != (line + 1) * cols >> 22:
            poll_signals()
    linking.inside[turn], linking.coast[turn] = inside, coast
    return 0


cdef inline int64_t link_line(
    const Topology* grid, uint8_t* links, const uint8_t* mask, Py_ssize_t line
) noexcept nogil:
    """Returns its coast. The loops have no branches, so compilers vectorise them."""
    cdef Py_ssize_t cols = grid.shape[2]
    cdef Py_ssize_t layer = 0 if grid.first_axis else line // grid.shape[1]
    cdef int64_t coast = link_face(links + 1, mask + 1, cols - 1, -1, WEST)
    coast += link_face(links, mask, cols - 1, 1, EAST)
    if line > layer * grid.shape[1]:
        coast += link_face(links, mask, cols, -cols, NORTH)
    if line + 1 < (layer + 1) * grid.shape[1]:
        coast += link_face(links, mask, cols, cols, SOUTH)
    if layer:
        coast += link_face(links, mask, cols, -grid.stride[0], UP)
    if layer + 1 < grid.shape[0]:
        coast += link_face(links, mask, cols, grid.stride[0], DOWN)
    return coast


cdef inline int32_t link_face(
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


cdef inline void mark_junction(Topology* grid, Py_ssize_t cell) noexcept nogil:
    grid.links[cell] |= JUNCTION
    grid.junctions[cell >> 6] |= <uint64_t>1 << (cell & 63)


cdef inline void mark_seam(Topology* grid, int axis) noexcept nogil:
    cdef Py_ssize_t stride = grid.stride[axis], period = stride * grid.shape[axis], slab, cell
    for slab in range(grid.cells // period):
        for cell in range(slab * period, slab * period + stride):
            if grid.links[cell] and grid.links[cell + period - stride]:
                mark_junction(grid, cell)
                mark_junction(grid, cell + period - stride)


cdef inline int list_junction_edges(
    Topology* grid, const int64_t* bridge, const int64_t* end
) except -1 nogil:
    cdef Py_ssize_t words = grid.cells // 64 + 1, word, count = 0
    cdef uint64_t bits
    cdef int32_t cell
    grid.junctions_before = <int32_t*>zeros(words, sizeof(int32_t))
    for word in range(words):
        grid.junctions_before[word] = <int32_t>count
        count += count_bits(grid.junctions[word])
    grid.first_edge = <Py_ssize_t*>zeros(count + 1, sizeof(Py_ssize_t))
    count = 0
    for word in range(words):
        bits = grid.junctions[word]
        while bits:
            cell = <int32_t>(64 * word + lowest_bit(bits))
            bits &= bits - 1
            list_faces(grid, cell)
            while bridge != end and bridge[0] >> 32 == cell:
                list_bridge(grid, grid.first_edge[count], <int32_t>(bridge[0] & 0x7FFFFFFF))
                bridge += 1
            count += 1
            grid.first_edge[count] = grid.edge_count
            if count & 0xFFFFF == 0:
                poll_signals()
    return 0


cdef inline int list_edge(Topology* grid, Py_ssize_t to) except -1 nogil:
    grid.edges = <Edge*>enlarged(grid.edges, &grid.edge_room, grid.edge_count + 1, sizeof(Edge))
    grid.edges[grid.edge_count] = Edge(<int32_t>to, 1)
    grid.edge_count += 1
    return 0


cdef inline int list_faces(Topology* grid, int32_t cell) except -1 nogil:
    cdef Point point = point_of(grid, cell)
    cdef Py_ssize_t last, across
    cdef int face, axis
    for face in range(FACES):
        axis = axis_of(face)
        last = grid.shape[axis] - 1
        if grid.links[cell] >> face & 1:
            list_edge(grid, cell + grid.step[face])
        elif grid.wrap[axis] and point.at[axis] == (0 if face < AXES else last):
            across = cell - last * grid.step[face]
            if grid.links[across]:
                list_edge(grid, across)
    return 0


cdef inline int list_bridge(Topology* grid, Py_ssize_t first, int32_t to) except -1 nogil:
    """Cells that already touch, through a face or by the bridge before, get a longer edge."""
    cdef Py_ssize_t at = first
    while at < grid.edge_count:
        if grid.edges[at].to == to:
            grid.edges[at].length += 1
            return 0
        at = at + 1 if at - first < FACES else max(at + 1, grid.edge_count - 1)
    return list_edge(grid, to)
