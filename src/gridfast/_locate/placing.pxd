"""The whole placement of a table: search, then form groups."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gridfast._core.link_table cimport NONE, Table
from gridfast._locate.claims cimport search_by_id
from gridfast._locate.faults cimport OPEN_LOOP, Fault
from gridfast._locate.groups cimport Places, form_groups
from gridfast._locate.id_hash cimport Hash
from gridfast._locate.patches cimport Patches, open_patches
from gridfast._locate.sampling cimport Traits, copy_with_opposites, sample_traits
from gridfast._locate.search cimport search_by_index


cdef inline bint place_by_index(Table table, Places places, uint64_t seed, Fault* fault) except -1:
    cdef list scratch = []
    cdef Patches patches
    cdef Traits traits = sample_traits(&table)
    cdef int32_t* copy
    if traits.contradicted != NONE:
        fault[0] = Fault(OPEN_LOOP, traits.contradicted, 0, NONE)
        return False
    with nogil:
        copy = <int32_t*>open_patches(
            &patches, table.pieces, 16 * table.pieces if traits.one_sided else 0, scratch
        )
        if traits.one_sided:  # the search would break up into patches of a few pieces
            copy_with_opposites(table, copy)
            table.links = copy
        return search_by_index(
            table, traits.scattered, &patches, <uint32_t*>places.row, scratch, fault
        ) and form_groups(&patches, places, seed, scratch, fault)


cdef inline bint place_by_id(const int64_t* links, Hash hash, Places places) except -1:
    cdef list scratch = []
    cdef Patches patches
    cdef Fault fault
    with nogil:
        open_patches(&patches, places.pieces, 0, scratch)
        return search_by_id(links, places.pieces, hash, &patches, scratch) and form_groups(
            &patches, places, hash.seed, scratch, &fault
        )
