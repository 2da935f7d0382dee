"""Halos of any width: a breadth-first search outwards from each region's edge in turn."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from gridfast._core.common cimport lowest_bit
from gridfast._core.containers cimport List, append
from gridfast._inspect.faces cimport (
    Faces, Labels, all_faces, between_unlike, bit_at, next_faces, poll_at, set_bit
)
from gridfast._inspect.records cimport Record, Records, put, reserve, sort_by


cdef struct Flood:
    const Labels* labels
    bint corners  # steps are a king's moves, and pass through cells of no region too
    int32_t receiver
    uint64_t* seen  # the plane of the cells in the queue; all zeros between searches
    List queue
    Records edge  # (label, cell, 0) for the cells that have a neighbour of another label
    Records crossings  # (cell, the cell across, 0) for both ends of each bridge, sorted
    Py_ssize_t steps


cdef inline int list_edges(Flood* flood) except -1 nogil:
    cdef const Labels* labels = flood.labels
    cdef Faces faces = all_faces(along_rows=True)
    cdef Py_ssize_t cell, word, end
    cdef uint64_t bits
    while next_faces(&faces, labels):
        bits = between_unlike(&faces, labels)
        while bits:
            cell = faces.first + lowest_bit(bits)
            bits &= bits - 1
            set_bit(flood.seen, cell)
            set_bit(flood.seen, cell - faces.offset)
    reserve(&flood.crossings, 2 * labels.bridges)
    for end in range(2 * labels.bridges):
        poll_at(end)
        set_bit(flood.seen, labels.bridge_ends[end])
        put(&flood.crossings, labels.bridge_ends[end], labels.bridge_ends[end ^ 1], 0)
    sort_by(&flood.crossings, 0)
    for word in range((labels.count + 63) >> 6):
        poll_at(64 * word + 63)
        bits, flood.seen[word] = flood.seen[word] & labels.labelled[word], 0
        reserve(&flood.edge, 64)
        while bits:
            cell = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            put(&flood.edge, labels.cell[cell], <int32_t>cell, 0)
    return sort_by(&flood.edge, 0)


cdef inline int visit(Flood* flood, Py_ssize_t cell) except -1 nogil:
    cdef int32_t label = flood.labels.cell[cell]
    if (label != flood.receiver) & (flood.corners | (label > 0)) & (not bit_at(flood.seen, cell)):
        set_bit(flood.seen, cell)
        append(&flood.queue, <int32_t>cell)
    return 0


cdef inline int moves_along(
    Py_ssize_t* moves, Py_ssize_t at, Py_ssize_t length, Py_ssize_t stride, bint wrap
) noexcept nogil:
    """List the offsets to the neighbours on one axis, after a 0 for staying, and count them all."""
    cdef int count = 1
    moves[0] = 0
    if at > 0 or wrap:
        moves[count] = -stride if at > 0 else stride * (length - 1)
        count += 1
    if at < length - 1 or wrap:
        moves[count] = stride if at < length - 1 else -stride * (length - 1)
        count += 1
    return count


cdef inline int cross_bridges(Flood* flood, uint32_t cell) except -1 nogil:
    cdef const Record* item = flood.crossings.item
    cdef Py_ssize_t low = 0, high = flood.crossings.count, middle
    while low < high:
        middle = (low + high) >> 1
        if item[middle].field[0] < cell:
            low = middle + 1
        else:
            high = middle
    while low < flood.crossings.count and item[low].field[0] == cell:
        visit(flood, item[low].field[1])
        low += 1
    return 0


cdef inline int step_from(Flood* flood, uint32_t cell) except -1 nogil:
    cdef const Py_ssize_t* shape = &flood.labels.shape[0]
    cdef const bint* wrap = &flood.labels.wrap[0]
    cdef Py_ssize_t moves[3][3]
    cdef int counts[3]
    cdef uint32_t line = cell // <uint32_t>shape[2], layer = line // <uint32_t>shape[1]
    cdef int axis, i, j, k
    flood.steps += 4
    poll_at(flood.steps - 1)
    counts[0] = moves_along(moves[0], layer, shape[0], shape[1] * shape[2], wrap[0])
    counts[1] = moves_along(moves[1], line - layer * shape[1], shape[1], shape[2], wrap[1])
    counts[2] = moves_along(moves[2], cell - line * shape[2], shape[2], 1, wrap[2])
    if flood.corners:
        for i in range(counts[0]):
            for j in range(counts[1]):
                for k in range(counts[2]):
                    visit(flood, cell + moves[0][i] + moves[1][j] + moves[2][k])
    else:
        for axis in range(3):
            for i in range(1, counts[axis]):
                visit(flood, cell + moves[axis][i])
    return cross_bridges(flood, cell)


cdef inline int flood_halos(Flood* flood, Py_ssize_t width, Records* found) except -1 nogil:
    """List (owner, receiver, cell) for every cell within `width` steps of a region not its own."""
    cdef Py_ssize_t at = 0, head, level_end, i
    cdef int32_t cell
    cdef const Record* edge
    list_edges(flood)
    edge = flood.edge.item
    while at < flood.edge.count:
        flood.receiver = edge[at].field[0]
        flood.queue.count = head = 0
        while at < flood.edge.count and <int32_t>edge[at].field[0] == flood.receiver:
            step_from(flood, edge[at].field[1])
            at += 1
        for _ in range(width - 1):
            level_end = flood.queue.count
            if head == level_end:
                break
            for i in range(head, level_end):
                step_from(flood, flood.queue.item[i])
            head = level_end
        reserve(found, flood.queue.count)
        for i in range(flood.queue.count):
            poll_at(i)
            cell = flood.queue.item[i]
            flood.seen[cell >> 6] = 0
            if bit_at(flood.labels.labelled, cell):
                put(found, flood.labels.cell[cell], flood.receiver, cell)
    return 0
