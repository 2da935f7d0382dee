"""Which regions touch, and where."""

from libc.stdint cimport int32_t, uint32_t

from gridfast._core.containers cimport List, append, enlarged
from gridfast._regions.engine.graph cimport Around, Edge, look, weight_of
from gridfast._regions.engine.regions cimport LISTED, MARKED, Border, Contact, Region, Regions, spend


cdef int survey(Regions* regions) except -1 nogil:
    """Bring every region's borders up to date."""
    cdef Py_ssize_t index
    for index in range(regions.count):
        if regions.region[index].changed:
            survey_region(regions, <int32_t>index)
    return spend(regions, regions.count)


cdef int survey_region(Regions* regions, int32_t index) except -1 nogil:
    """List a region's borders, and clear its rim of stale and repeated entries."""
    cdef Region* region = &regions.region[index]
    cdef Around around
    cdef Py_ssize_t at, before, kept = 0
    cdef int32_t node
    cdef int i
    region.borders = region.contacts = region.grain = region.changed = 0
    for at in range(region.rim.count):
        node = region.rim.item[at]
        if regions.label[node] != index or regions.flags[node] & MARKED:
            continue
        before = region.contacts
        look(regions.graph, node, &around)
        for i in range(around.count):
            if regions.label[around.edge[i].to] != index:
                add_contact(regions, region, node, around.edge[i])
        regions.flags[node] = 0
        if region.contacts > before:
            regions.flags[node] = MARKED
            region.grain = max(region.grain, weight_of(regions.graph, node))
            region.rim.item[kept] = node
            kept += 1
    spend(regions, region.rim.count)
    region.rim.count = kept
    for at in range(kept):
        regions.flags[region.rim.item[at]] = LISTED
    return 0


cdef inline int add_contact(
    Regions* regions, Region* region, int32_t node, Edge edge
) except -1 nogil:
    cdef Border* border = border_with(regions, region, regions.label[edge.to])
    cdef Py_ssize_t at = region.contacts
    border.length += edge.length
    if border.last_contact < at and region.contact[border.last_contact].node == node:
        return 0
    region.contact = <Contact*>enlarged(
        region.contact, &region.contact_room, at + 1, sizeof(Contact)
    )
    region.contact[at] = Contact(node, <uint32_t>(at - border.last_contact))
    border.last_contact = at
    region.contacts += 1
    return 0


cdef inline Border* border_with(Regions* regions, Region* region, int32_t to) except NULL nogil:
    """Find or add a border. The neighbour's slot is a hint, which is checked."""
    cdef Py_ssize_t slot = regions.region[to].slot
    if slot < region.borders and region.border[slot].to == to:
        return &region.border[slot]
    slot = regions.region[to].slot = region.borders
    region.border = <Border*>enlarged(region.border, &region.border_room, slot + 1, sizeof(Border))
    region.border[slot].to = to
    region.border[slot].length = region.border[slot].shut[0] = region.border[slot].shut[1] = 0
    region.border[slot].last_contact = region.contacts
    region.borders += 1
    return &region.border[slot]


cdef inline int add_to_front(Regions* regions, int32_t node, int32_t across) except -1 nogil:
    cdef Py_ssize_t before = regions.front.count
    cdef Around around
    cdef int i
    look(regions.graph, node, &around)
    for i in range(around.count):
        if regions.label[around.edge[i].to] == across:
            append(&regions.front, around.edge[i].to)
    if regions.front.count > before:
        append(&regions.front, node)
    return 0


cdef int recall_front(Regions* regions, int32_t index, const Border* border) except -1 nogil:
    """As `find_front`, but only where the border ran at the last survey, which is far quicker."""
    cdef const Contact* contact = regions.region[index].contact + border.last_contact
    regions.front.count = 0
    while True:
        if regions.label[contact.node] == index:
            add_to_front(regions, contact.node, border.to)
        if not contact.back:
            return spend(regions, regions.front.count + 1)
        contact -= contact.back


cdef int find_front(Regions* regions, int32_t index, const Border* border) except -1 nogil:
    """Fill `front` with the nodes on either side of a region's border, some of them twice."""
    if not regions.region[index].changed:
        return recall_front(regions, index, border)
    cdef int32_t near = index, across = border.to
    # The shorter rim, since one region may border on thousands.
    if regions.region[across].rim.count < regions.region[near].rim.count:
        near, across = across, near
    cdef List* rim = &regions.region[near].rim
    cdef Py_ssize_t at, kept = 0
    regions.front.count = 0
    for at in range(rim.count):
        if regions.label[rim.item[at]] == near:
            add_to_front(regions, rim.item[at], across)
            rim.item[kept] = rim.item[at]
            kept += 1
    rim.count = kept
    return spend(regions, kept // 2 + 1)
