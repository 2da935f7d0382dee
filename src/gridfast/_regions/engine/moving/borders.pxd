"""Which regions touch, and where."""

from libc.stdint cimport int32_t, int64_t, uint32_t

from gridfast._core.common cimport prefetch, prefetch_at
from gridfast._core.containers cimport List, append, enlarged
from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.pyramid.graph cimport is_grid, neighbours, weight_of
from gridfast._regions.engine.scratch cimport Scratch, count_work, join_scratch, scratch_of_slice
from gridfast._regions.engine.space.topology cimport Neighbours, neighbour
from gridfast._regions.engine.state cimport (
    LISTED, MARKED, Border, Contact, Partition, Region, Shared
)
from gridfast._regions.engine.team cimport Team, count_slices, run_slices
from gridfast._regions.engine.tuning cimport NODE_COST


cdef inline int update_borders(Partition* state, Scratch* scratch) except -1 nogil:
    """Bring every region's borders up to date."""
    cdef const Team* team = &state.graph.grid.team
    cdef Shared step = Shared(state, scratch)
    cdef Py_ssize_t index
    cdef int64_t nodes = 0
    for index in range(state.count if team.workers > 1 else 0):
        nodes += state.region[index].boundary.count if state.region[index].changed else 0
    run_slices(team, update_regions, &step, state.count, count_slices(team, NODE_COST * nodes))
    join_scratch(scratch)
    count_work(scratch, state.count)
    return check_invariants(state, scratch, "update_borders")


cdef inline int update_regions(
    void* job, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t turn
) except -1 nogil:
    cdef Shared* step = <Shared*>job
    cdef Py_ssize_t index
    for index in range(first, stop):
        if step.state.region[index].changed:
            update_region(step.state, scratch_of_slice(step.scratch, turn), <int32_t>index)
    return 0


cdef inline int update_region(Partition* state, Scratch* scratch, int32_t index) except -1 nogil:
    """List a region's borders, and clear its boundary of stale and repeated entries."""
    cdef Region* region = &state.region[index]
    cdef Neighbours around
    cdef Py_ssize_t at, before, kept = 0
    cdef int32_t node
    cdef int i
    region.borders = region.contacts = region.heaviest = region.changed = 0
    for at in range(region.boundary.count):
        node = region.boundary.item[at]
        if is_grid(state.graph) and at + AHEAD < region.boundary.count:
            prefetch_cell(state, region.boundary.item[at + AHEAD])
        if state.label[node] != index or state.flags[node] & MARKED:
            continue
        before = region.contacts
        around = neighbours(state.graph, node)
        for i in range(around.count):
            if state.label[neighbour(around, i)] != index:
                add_contact(state, scratch, region, node, around, i)
        state.flags[node] = 0
        if region.contacts > before:
            state.flags[node] = MARKED
            region.heaviest = max(region.heaviest, weight_of(state.graph, node))
            region.boundary.item[kept] = node
            kept += 1
    count_work(scratch, region.boundary.count)
    region.boundary.count = kept
    for at in range(kept):
        state.flags[region.boundary.item[at]] = LISTED
    return 0


cdef enum:
    AHEAD = 12  # cells of a boundary, whose waits for memory then overlap


cdef inline void prefetch_cell(const Partition* state, Py_ssize_t cell) noexcept nogil:
    """A border that runs down the grid has each cell in other cache lines than the last."""
    prefetch(state.flags + cell)
    prefetch(state.graph.grid.links + cell)
    prefetch(state.label + cell)
    prefetch_at(state.label + cell, 4 * state.graph.grid.stride[1])
    prefetch_at(state.label + cell, -4 * state.graph.grid.stride[1])
    prefetch_at(state.graph.weight, 8 * cell)


cdef inline int add_contact(
    Partition* state, Scratch* scratch, Region* region, int32_t node, Neighbours around, int i
) except -1 nogil:
    cdef Border* border = border_with(state, scratch, region, state.label[neighbour(around, i)])
    cdef Py_ssize_t at = region.contacts
    border.length += around.edge[i].length
    if border.last_contact < at and region.contact[border.last_contact].node == node:
        return 0
    region.contact = <Contact*>enlarged(
        region.contact, &region.contact_room, at + 1, sizeof(Contact)
    )
    region.contact[at] = Contact(node, <uint32_t>(at - border.last_contact))
    border.last_contact = at
    region.contacts += 1
    return 0


cdef inline Border* border_with(
    Partition* state, Scratch* scratch, Region* region, int32_t to
) except NULL nogil:
    """Find or add a border. The neighbour's slot is a hint, which is checked."""
    cdef Py_ssize_t slot = scratch.visit[to].slot
    if slot < region.borders and region.border[slot].to == to:
        return &region.border[slot]
    slot = scratch.visit[to].slot = region.borders
    region.border = <Border*>enlarged(region.border, &region.border_room, slot + 1, sizeof(Border))
    region.border[slot].to = to
    region.border[slot].length = region.border[slot].blocked[0] = region.border[slot].blocked[1] = 0
    region.border[slot].last_contact = region.contacts
    region.borders += 1
    return &region.border[slot]


cdef inline int add_candidates(
    Partition* state, Scratch* scratch, int32_t node, int32_t across
) except -1 nogil:
    cdef Py_ssize_t before = scratch.candidates.count
    cdef Neighbours around
    cdef int i
    around = neighbours(state.graph, node)
    for i in range(around.count):
        if state.label[neighbour(around, i)] == across:
            append(&scratch.candidates, neighbour(around, i))
    if scratch.candidates.count > before:
        append(&scratch.candidates, node)
    return 0


cdef inline int recall_candidates(
    Partition* state, Scratch* scratch, int32_t index, const Border* border
) except -1 nogil:
    """As `find_candidates`, but only where the border ran at the last update: far quicker."""
    cdef const Contact* contact = state.region[index].contact + border.last_contact
    scratch.candidates.count = 0
    while True:
        if state.label[contact.node] == index:
            add_candidates(state, scratch, contact.node, border.to)
        if not contact.back:
            return count_work(scratch, scratch.candidates.count + 1)
        contact -= contact.back


cdef inline int find_candidates(
    Partition* state, Scratch* scratch, int32_t index, const Border* border
) except -1 nogil:
    """Fill `candidates` with the nodes on either side of a region's border, some of them twice."""
    if not state.region[index].changed:
        return recall_candidates(state, scratch, index, border)
    cdef int32_t near = index, across = border.to
    # The shorter boundary, since one region may border on thousands.
    if state.region[across].boundary.count < state.region[near].boundary.count:
        near, across = across, near
    cdef List* boundary = &state.region[near].boundary
    cdef Py_ssize_t at, kept = 0
    scratch.candidates.count = 0
    for at in range(boundary.count):
        if state.label[boundary.item[at]] == near:
            add_candidates(state, scratch, boundary.item[at], across)
            boundary.item[kept] = boundary.item[at]
            kept += 1
    boundary.count = kept
    return count_work(scratch, kept // 2 + 1)
