"""Places a table that contradicts itself, and lists the links that do not hold in the result.

Links that close squares are nearly always right, so the ordinary search places them, at its own
speed. Only what they leave apart goes to the vote, which is far slower.

Where no join closes a loop, the vote has to guess. A right guess leads on to loops, but a wrong one
may take the cell that a large group needs. So if groups were stranded, all links on no loop are
taken back, and the vote is held again, for as long as that strands fewer.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memset

from gridfast._core.common cimport out_of_memory
from gridfast._core.link_table cimport Table
from gridfast._locate.conflicts.ballot cimport Ballot, Join, open_ballot
from gridfast._locate.conflicts.layout cimport Layout, Piece, keep_broken, open_layout, write_layout
from gridfast._locate.conflicts.bucket_queue cimport BucketQueue, free_queue
from gridfast._locate.conflicts.loops cimport keep_loops
from gridfast._locate.conflicts.squares cimport (
    MORE_THAN_ANY, MUTUAL_WITH_A_SQUARE, TWO_SQUARES, Evidence, Link, gather_evidence,
    list_untrusted, trust_all_but, trust_links
)
from gridfast._locate.conflicts.vote cimport join_groups, tally
from gridfast._locate.faults cimport Fault
from gridfast._locate.groups cimport Places
from gridfast._locate.placing cimport place_by_index
from gridfast._locate.trace cimport add_opposites


cdef enum:
    MOST_ROUNDS = 8
    FEW_STRANDED = 1000  # one piece in so many is not worth another round


cdef inline int place_supported(
    Evidence evidence, int32_t* trusted, Places places, uint64_t seed
) except -1:
    """Trust fewer links until they agree."""
    cdef Fault fault
    cdef int support
    for support in (MUTUAL_WITH_A_SQUARE, TWO_SQUARES, MORE_THAN_ANY):
        with nogil:
            trust_links(evidence, support, trusted)
        if place_by_index(Table(trusted, places.pieces, 0), places, seed, &fault):
            break
    return 0


cdef inline int place_loops(
    Evidence evidence, const Link* broken, Py_ssize_t count, int32_t* trusted, Places places,
    uint64_t seed,
) except -1:
    """Trust the links that held in the last round and lay on loops. They cannot disagree."""
    cdef Fault fault
    cdef list scratch = []
    with nogil:
        trust_all_but(evidence, broken, count, trusted)
        add_opposites(trusted, places.pieces, &fault)
        keep_loops(trusted, places.pieces, scratch)
    return place_by_index(Table(trusted, places.pieces, 0), places, seed, &fault)


cdef inline Py_ssize_t vote(
    Evidence evidence, int32_t* trusted, Link* links, Places places, uint64_t seed,
    int64_t* stranded,
) except -1:
    """Join the groups in `places`, using up `trusted`. List and count the links that fail."""
    cdef list scratch = []
    cdef Layout layout
    cdef Ballot ballot
    cdef BucketQueue queue
    cdef Py_ssize_t count, between = 0
    memset(&queue, 0, sizeof(queue))
    with nogil:
        count = list_untrusted(evidence, trusted, links)
        open_layout(&layout, places, <Piece*>trusted, seed, scratch)
        count = keep_broken(&layout, links, count, &between)
        if count >= INT32_MAX:
            out_of_memory(count * sizeof(Join))
        open_ballot(&ballot, between, layout.groups, seed, scratch)
        tally(&layout, &ballot, &evidence, links, count)
        try:
            stranded[0] = join_groups(&layout, &ballot, &queue, links)
        finally:
            free_queue(&queue)
        write_layout(&layout, places, scratch)
        return keep_broken(&layout, links, count, &between)


cdef inline Py_ssize_t outvote(
    int32_t* translated, Places places, uint64_t seed, Link* links, list scratch
) except -1:
    """Overwrites `translated`. Return how many `links` are broken; it needs room for 4N + 1."""
    cdef Evidence evidence
    cdef int64_t stranded = 0
    with nogil:
        gather_evidence(&evidence, translated, places.pieces, scratch)
    place_supported(evidence, translated, places, seed)
    cdef Py_ssize_t broken = vote(evidence, translated, links, places, seed, &stranded)
    cdef int64_t before = stranded + 1, rounds = 1
    while rounds < MOST_ROUNDS and places.pieces // FEW_STRANDED < stranded < before:
        before, rounds = stranded, rounds + 1
        place_loops(evidence, links, broken, translated, places, seed)
        broken = vote(evidence, translated, links, places, seed, &stranded)
    return broken
