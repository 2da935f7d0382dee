"""The quotient graph: which regions touch, and where."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._core.containers cimport List, append, enlarged, truncate
from gridfast._core.team cimport count_slices, run_slices
from gridfast._regions.engine.graph.level cimport Level, heaviest_of, neighbours, weight_of
from gridfast._regions.engine.graph.moves cimport AHEAD, prefetch_cell
from gridfast._regions.engine.state cimport (
    LISTED, MARKED, Border, Region, Scratch, State, count_work, gather_work, scratch_of_slice
)
from gridfast._regions.engine.tuning cimport NODE_COST
from gridfast._space.edges cimport Neighbours, neighbour


cdef int update_borders(State* state) except -1 nogil:
    cdef Py_ssize_t index
    cdef int64_t nodes = 0
    for index in range(state.count if state.workers > 1 else 0):
        nodes += state.region[index].boundary.count if state.region[index].changed else 0
    cdef Py_ssize_t slices = count_slices(state.workers, NODE_COST * nodes)
    run_slices(state.workers, update_regions, state, state.count, slices)
    gather_work(state)
    return count_work(state.scratch, state.count)


cdef int update_regions(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef State* state = <State*>job
    cdef Py_ssize_t index
    for index in range(first, stop):
        if state.region[index].changed:
            update_region(state, scratch_of_slice(state, turn), <int32_t>index)
    return 0


cdef int update_region(State* state, Scratch* scratch, int32_t index) except -1 nogil:
    """List a region's borders, and clear its boundary of stale and repeated entries."""
    cdef const Level* level = state.level
    cdef Region* region = &state.region[index]
    cdef List* boundary = &region.boundary
    cdef Py_ssize_t at, kept = 0
    cdef int64_t weight = 0
    cdef int32_t node
    cdef int which
    region.borders = region.load.heaviest = region.changed = 0
    truncate(&scratch.notes, 0)
    for at in range(boundary.count):
        node = boundary.item[at]
        if level.lattice != NULL and at + AHEAD < boundary.count:
            prefetch_cell(state, boundary.item[at + AHEAD])
        if level.label[node] != index or state.flags[node] & MARKED:
            continue
        state.flags[node] = 0
        if note_contacts(level, scratch, region, node):
            state.flags[node], boundary.item[kept] = MARKED, node
            region.load.heaviest = max(region.load.heaviest, weight_of(level, node))
            weight, kept = weight + weight_of(level, node), kept + 1
    count_work(scratch, boundary.count)
    truncate(boundary, kept)
    for at in range(kept):
        state.flags[boundary.item[at]] = LISTED
    region.grain = (weight + kept // 2) // max(kept, 1)
    for which in range(1, state.loads):
        region.further[which - 1].heaviest = heaviest_of(level, boundary, which)
    return sort_contacts(region, &scratch.notes)


cdef inline int note_contacts(
    const Level* level, Scratch* scratch, Region* region, int32_t node
) except -1 nogil:
    """Note the node once with each border that it lies on. False if there is none.

    Meanwhile a border's `first` is its latest node.
    """
    cdef Neighbours around = neighbours(level, node)
    cdef Py_ssize_t before = scratch.notes.count, i
    cdef int32_t own = level.label[node], other
    cdef Border* border
    for i in range(around.count):
        other = level.label[neighbour(around, i)]
        if other == own:
            continue
        border = border_with(region, &scratch.visit[other].slot, other)
        border.length += around.edge[i].length
        if border.first != node:
            border.first, border.contacts = node, border.contacts + 1
            append(&scratch.notes, node)
            append(&scratch.notes, scratch.visit[other].slot)
    return scratch.notes.count > before


cdef inline Border* border_with(Region* region, int32_t* hint, int32_t to) except NULL nogil:
    if hint[0] < region.borders and region.border[hint[0]].to == to:
        return &region.border[hint[0]]
    hint[0], region.borders = <int32_t>region.borders, region.borders + 1
    region.border = <Border*>enlarged(
        region.border, &region.border_room, region.borders + 3, sizeof(Border)
    )
    cdef Border* border = &region.border[hint[0]]
    memset(border, 0, sizeof(Border))
    border.to, border.first = to, -1
    return border


cdef int sort_contacts(Region* region, const List* notes) except -1 nogil:
    cdef Py_ssize_t at
    cdef int32_t count = 0
    cdef Border* border
    for at in range(region.borders):
        count += region.border[at].contacts
        region.border[at].first = count
    region.contact = <int32_t*>enlarged(
        region.contact, &region.contact_room, count, sizeof(int32_t)
    )
    for at in range(0, notes.count, 2):
        border = &region.border[notes.item[at + 1]]
        border.first -= 1
        region.contact[border.first] = notes.item[at]
    return 0


cdef void pair_borders(State* state) noexcept nogil:
    """Find each fresh border's twin, from the side with more, since a region may have thousands."""
    cdef Region* region
    cdef Region* other
    cdef Py_ssize_t index, at
    cdef int32_t twin
    for index in range(state.count):
        region = &state.region[index]
        for at in range(region.borders):
            other, twin = &state.region[region.border[at].to], 0
            if other.borders < region.borders or other.borders == region.borders and other < region:
                while other.border[twin].to != index:
                    twin += 1
                region.border[at].twin, other.border[twin].twin = twin, <int32_t>at


cdef double boundary_length(const State* state) noexcept nogil:
    """By the borders as last listed."""
    cdef double total = 0
    cdef Py_ssize_t index, at
    for index in range(state.count):
        for at in range(state.region[index].borders):
            total += state.region[index].border[at].length
    return total / 2


cdef inline int add_candidates(
    const Level* level, List* candidates, int32_t node, int32_t across
) except -1 nogil:
    cdef Neighbours around = neighbours(level, node)
    cdef Py_ssize_t before = candidates.count, i
    for i in range(around.count):
        if level.label[neighbour(around, i)] == across:
            append(candidates, neighbour(around, i))
    return append(candidates, node) if candidates.count > before else 0


cdef int recall_candidates(
    State* state, Scratch* scratch, int32_t index, const Border* border
) except -1 nogil:
    """As `find_candidates`, but only where the border ran at the last update: far quicker."""
    cdef const int32_t* contact = state.region[index].contact + border.first
    cdef Py_ssize_t at
    truncate(&scratch.candidates, 0)
    for at in range(border.contacts):
        if state.level.label[contact[at]] == index:
            add_candidates(state.level, &scratch.candidates, contact[at], border.to)
    return count_work(scratch, scratch.candidates.count + 1)


cdef int find_candidates(
    State* state, Scratch* scratch, int32_t index, const Border* border
) except -1 nogil:
    """Fill `candidates` with the nodes on either side of a region's border, some of them twice."""
    if not state.region[index].changed:
        return recall_candidates(state, scratch, index, border)
    cdef int32_t near = index, across = border.to
    if state.region[across].boundary.count < state.region[near].boundary.count:
        near, across = across, near
    cdef List* boundary = &state.region[near].boundary
    cdef Py_ssize_t at, kept = 0
    truncate(&scratch.candidates, 0)
    for at in range(boundary.count):
        if state.level.label[boundary.item[at]] == near:
            add_candidates(state.level, &scratch.candidates, boundary.item[at], across)
            boundary.item[kept] = boundary.item[at]
            kept += 1
    truncate(boundary, kept)
    return count_work(scratch, kept // 2 + 1)
