"""Refinement after a small change, which leaves most borders straight and so not worth a pass."""

from libc.stdint cimport int32_t, int64_t

from gridfast._regions.engine.invariants cimport check_invariants
from gridfast._regions.engine.moving.borders cimport recall_candidates, update_region
from gridfast._regions.engine.moving.moves cimport list_moved
from gridfast._regions.engine.moving.refinement cimport fm_pass
from gridfast._regions.engine.rebalancing.roundness cimport faces_of
from gridfast._regions.engine.scratch cimport Scratch
from gridfast._regions.engine.state cimport Border, Contact, Partition, Region


cdef inline int straighten(Partition* state, Scratch* scratch) except -1 nogil:
    """An FM pass across each border of more than one step, round the regions that have changed.

    Regions are picked by their borders as last listed, which spares listing the others again.
    """
    cdef const Region* region
    cdef const Border* border
    cdef int64_t saved = 0
    cdef Py_ssize_t at
    cdef int32_t a
    scratch.stamp += 1
    for a in range(1, <int32_t>state.count):
        region = &state.region[a]
        if region.settled or faces_of(region) - region.contacts <= region.borders:
            continue
        scratch.visit[a].stamp = scratch.stamp
        if region.changed:
            update_region(state, scratch, a)
        for at in range(region.borders):
            border = &region.border[at]
            if scratch.visit[border.to].stamp != scratch.stamp and corners(region, border) > 1:
                recall_candidates(state, scratch, a, border)
                scratch.journal.count = 0
                fm_pass(state, scratch, a, border.to, &saved)
                list_moved(state, scratch, 0)
    return check_invariants(state, scratch, "straighten")


cdef inline int64_t corners(const Region* region, const Border* border) noexcept nogil:
    """How many more faces than cells a region has on a border."""
    cdef const Contact* at = region.contact + border.last_contact
    cdef int64_t cells = 1
    while at.back:
        at -= at.back
        cells += 1
    return border.length - cells
