"""Connected regions on the top level of a pyramid, and the moves that keep them connected.

A node moves only to a region that it touches, and takes along its branch: whatever its old region
could reach only through it. So both regions stay connected, whatever the moves are for.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from gridfast._core.containers cimport List, append, zeros
from gridfast._regions.engine.graph cimport (
    EAST, EAST_SEAM, NORTH, SOUTH, WEST, WEST_SEAM, Around, Graph, cells_of, drop_top,
    free_pyramid, look, weight_of
)


cdef enum:
    MAX_SIDES = 255


cdef int open_regions(Regions* regions, Py_ssize_t count) except -1 nogil:
    """Add `count` regions and FREE to a zeroed struct whose pyramid has its grid."""
    regions.region = <Region*>zeros(count + 1, sizeof(Region))
    regions.count, regions.deadline = count + 1, INT64_MAX
    regions.side = <uint8_t*>zeros(regions.pyramid.level[0].count + 1, 1)
    return 0


cdef void close_regions(Regions* regions) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(regions.count):
        free(regions.region[i].rim.item)
        free(regions.region[i].border)
        free(regions.region[i].contact)
    free(regions.region)
    free(regions.flags)
    free(regions.side)
    free(regions.journal.item)
    free(regions.branch.item)
    free(regions.front.item)
    free(regions.queue.item)
    free(regions.chain.item)
    free(regions.heap[0].item)
    free(regions.heap[1].item)
    free_pyramid(&regions.pyramid)


cdef void face_top(Regions* regions, uint8_t* flags) noexcept nogil:
    cdef Py_ssize_t i
    regions.graph = &regions.pyramid.level[regions.pyramid.top]
    regions.label = regions.graph.label
    free(regions.flags)
    regions.flags = flags
    regions.journal.count = 0
    for i in range(regions.count):
        regions.region[i].rim.count = 0
        regions.region[i].changed = True


cdef int start_at_top(Regions* regions) except -1 nogil:
    """Take the loads and rims from the top level's labels. No region has a pin yet."""
    cdef Graph* graph = &regions.pyramid.level[regions.pyramid.top]
    cdef Region* region
    cdef Py_ssize_t i
    face_top(regions, <uint8_t*>zeros(graph.count, 1))
    for i in range(regions.count):
        regions.region[i].load = regions.region[i].cells = 0
        regions.region[i].pin = -1
    for i in range(graph.count):
        if graph.links == NULL or graph.links[i]:
            region = &regions.region[graph.label[i]]
            region.load += weight_of(graph, i)
            region.cells += cells_of(graph, i)
            enlist(regions, <int32_t>i)
        spend(regions, 1)
    return 0


cdef int descend(Regions* regions) except -1 nogil:
    """Hand the labels down one level. The caller renews the pins."""
    cdef Graph* fine = regions.graph - 1
    cdef const int32_t* coarse_label = regions.label
    cdef int32_t* label = fine.label
    cdef uint8_t* flags = <uint8_t*>zeros(fine.count, 1)
    cdef const uint8_t* coarse_flags = regions.flags
    cdef Py_ssize_t node, count = fine.count
    for node in range(count):
        flags[node] = coarse_flags[label[node]]
        label[node] = coarse_label[label[node]]
    drop_top(&regions.pyramid)
    face_top(regions, flags)
    # Only the children of a rim can be on one.
    for node in range(count):
        if flags[node]:
            enlist(regions, <int32_t>node)
    return spend(regions, count // 8)


cdef int enlist(Regions* regions, int32_t node) except -1 nogil:
    """Put a node on its region's rim, if it belongs there."""
    if on_rim(regions, node):
        regions.flags[node] |= LISTED
        return append(&regions.region[regions.label[node]].rim, node)
    regions.flags[node] &= ~LISTED
    return 0


cdef int enlist_moved(Regions* regions, Py_ssize_t since) except -1 nogil:
    """Bring the rims up to date with the journal from `since` on."""
    cdef Around around
    cdef Py_ssize_t at
    cdef int32_t node, other
    cdef int i
    for at in range(since, regions.journal.count, 2):
        node = regions.journal.item[at]
        enlist(regions, node)
        look(regions.graph, node, &around)
        for i in range(around.count):
            other = around.edge[i].to
            regions.region[regions.label[other]].changed = True
            if regions.label[other] != regions.label[node] and not regions.flags[other] & LISTED:
                enlist(regions, other)
    return 0


cdef int undo(Regions* regions, Py_ssize_t since, bint enlisted) except -1 nogil:
    """Take back the moves from `since` on. `enlisted` says that the rims know of them."""
    cdef Py_ssize_t at
    for at in range(regions.journal.count - 2, since - 1, -2):
        relabel(regions, regions.journal.item[at], regions.journal.item[at + 1])
    if enlisted:
        enlist_moved(regions, since)
    regions.journal.count = since
    return 0


cdef int64_t find_branch(Regions* regions, int32_t node, Py_ssize_t reach) except -2 nogil:
    """Fill `branch` with a node and all that must leave with it, and return their weight.

    -1 if the node cannot leave, or if a search of `reach` nodes does not settle what goes along.
    """
    cdef int32_t own = regions.label[node]
    cdef const Region* region = &regions.region[own]
    cdef int64_t weight = 0, cells = 0
    cdef Py_ssize_t at
    if node == region.pin and not regions.loose:
        return -1
    regions.branch.count = 0
    append(&regions.branch, node)
    if own != FREE and not regions.loose and not is_plainly_spare(regions, node):
        if not search_sides(regions, node, reach):
            return -1
    for at in range(regions.branch.count):
        weight += weight_of(regions.graph, regions.branch.item[at])
        cells += cells_of(regions.graph, regions.branch.item[at])
    return weight if region.cells - cells >= region.parts else -1


cdef inline bint is_plainly_spare(const Regions* regions, int32_t cell) noexcept nogil:
    """Whether a cell's neighbours in its region are joined through the eight cells around it."""
    if regions.graph.links == NULL or regions.graph.links[cell] & (WEST_SEAM | EAST_SEAM):
        return False
    cdef uint8_t links = regions.graph.links[cell]
    cdef const int32_t* at = regions.label + cell
    cdef Py_ssize_t cols = regions.graph.cols
    cdef bint north = links & NORTH and at[-cols] == at[0]
    cdef bint south = links & SOUTH and at[cols] == at[0]
    cdef bint west = links & WEST and regions.label[cell - 1] == at[0]
    cdef bint east = links & EAST and at[1] == at[0]
    cdef int corners = (
        <int>(north and west and at[-cols - 1] == at[0])
        + <int>(north and east and at[-cols + 1] == at[0])
        + <int>(south and west and at[cols - 1] == at[0])
        + <int>(south and east and at[cols + 1] == at[0])
    )
    return <int>north + <int>south + <int>west + <int>east - corners <= 1


cdef inline int root_of(const uint8_t* joined, int side) noexcept nogil:
    while joined[side] != side:
        side = joined[side]
    return side


cdef int search_sides(Regions* regions, int32_t node, Py_ssize_t reach) except -1 nogil:
    """Search the region from all sides of a node at once, joining the searches that meet.

    The side that holds the pin stays, or else the last one still open, which is so never searched
    to its end. The rest are added to `branch`. False if that takes more than `reach` nodes.
    """
    cdef uint8_t joined[MAX_SIDES + 1]
    cdef Py_ssize_t waiting[MAX_SIDES + 1]
    cdef uint8_t* side = regions.side
    cdef List* queue = &regions.queue
    cdef int32_t own = regions.label[node], pin = regions.region[own].pin, other
    cdef int sides = 0, stays = 0, here, there, i
    cdef Py_ssize_t done = 0, at
    cdef Around around
    look(regions.graph, node, &around)
    if around.count > MAX_SIDES:
        return False
    queue.count = 0
    for i in range(around.count):
        other = around.edge[i].to
        if regions.label[other] == own:
            sides += 1
            side[other] = joined[sides] = sides
            waiting[sides] = 1
            append(queue, other)
    while sides > (0 if stays else 1) and done < reach:
        here = root_of(joined, side[queue.item[done]])
        look(regions.graph, queue.item[done], &around)
        done += 1
        for i in range(around.count):
            other = around.edge[i].to
            if regions.label[other] != own or other == node:
                continue
            if not side[other]:
                side[other] = here
                waiting[here] += 1
                append(queue, other)
                continue
            there = root_of(joined, side[other])
            if there != here:
                joined[there] = here
                waiting[here] += waiting[there]
                sides -= 1
        waiting[here] -= 1
        if not waiting[here]:
            sides -= 1
            if not sides and not stays or pin >= 0 and side[pin] and (
                root_of(joined, side[pin]) == here
            ):
                stays = here
    cdef bint settled = sides <= (0 if stays else 1)
    if settled and not stays and sides:
        at = done
        stays = root_of(joined, side[queue.item[at]])
    for at in range(queue.count):
        if settled and root_of(joined, side[queue.item[at]]) != stays:
            append(&regions.branch, queue.item[at])
        side[queue.item[at]] = 0
    spend(regions, done)
    return settled
