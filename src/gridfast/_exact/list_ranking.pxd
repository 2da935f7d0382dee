"""The long edge of a thin grid, by list ranking with sparse splitters.

Walking a shuffled list waits for memory at every link. So one id in each block of ids is a
splitter, and many walkers advance in turn, each from a splitter to the next, with their cache
misses overlapping. They log the pieces that they pass, and the logs are then joined in order.
Each piece's link into the grid is logged beside it, which spares a second visit to the edge.
"""

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from gridfast._core.common cimport (
    CACHE_MISS, OVERLAPPED_MISS, allocate, prefetch, prefetch_at, read_once, spend
)
from gridfast._core.link_table cimport NONE, Table, is_piece, link


cdef enum:
    WALKERS = 128  # as many as the misses that any core can have in flight
    PAGE = 496  # pieces in the log that a walker takes at once; not 512, to spread over cache sets
    BLOCK_BITS = 7  # longer sublists save little joining, and leave the last walkers alone longer


cdef struct Edge:
    const Table* table
    Py_ssize_t length
    int forward, outside  # along the edge, south or east; and off the grid, west or north
    int32_t* cells  # where its pieces go,
    Py_ssize_t stride  # this far apart
    Py_ssize_t inward  # from each to the next cell into the grid; 0 for a lone chain


cdef struct Sublist:  # consecutive pieces of the edge, side by side in the log
    uint32_t start, length
    int32_t before, after  # the links back from its first piece, and on from its last
    uint32_t successor  # the sublist that starts at `after`
    bint has_predecessor


cdef struct Walker:
    int32_t piece, previous
    int32_t* entry  # in the log, as of its last stop
    int32_t* page_end
    Sublist* sublist


cdef struct Ranking:
    uint32_t salt
    Py_ssize_t blocks, next_block
    Sublist* sublists  # one for each block, then one for each page that began in mid-walk
    uint32_t sublist_count
    int32_t* log
    int depth  # entries in the log for each piece
    Py_ssize_t pages_used, pages
    Py_ssize_t spent


cdef inline uint32_t offset_in(uint32_t block) noexcept nogil:
    """Hashed, since a fixed one could miss the edge wherever ids follow a pattern."""
    return (block * 0x9E3779B1U) >> (32 - BLOCK_BITS)


cdef inline uint32_t splitter_of(uint32_t block, uint32_t salt) noexcept nogil:
    return block << BLOCK_BITS ^ offset_in(block) ^ salt


cdef inline bint is_splitter(uint32_t row, uint32_t salt) noexcept nogil:
    return (row ^ offset_in(row >> BLOCK_BITS)) & ((1 << BLOCK_BITS) - 1) == salt


cdef inline bint strays(const Edge* edge, const int32_t* across) noexcept nogil:
    """Whether the links out of and into the grid lead off the edge, or off a lone chain."""
    return across[0] != NONE or (not edge.inward and across[1] != NONE)


cdef inline bint take_page(Ranking* ranking, Walker* walker) noexcept nogil:
    """False if the walks have gone further than the edge is long, as they do round a cycle."""
    ranking.pages_used += 1
    if ranking.pages_used > ranking.pages:
        return False
    walker.entry = ranking.log + PAGE * ranking.depth * (ranking.pages_used - 1)
    walker.page_end = walker.entry + PAGE * ranking.depth
    return True


cdef inline void begin_sublist(Ranking* ranking, Walker* walker, Py_ssize_t number) noexcept nogil:
    walker.sublist = ranking.sublists + number
    walker.sublist.start = <uint32_t>(walker.entry - ranking.log)
    walker.sublist.before = walker.previous


cdef inline bint start_walk(const Edge* edge, Ranking* ranking, Walker* walker) noexcept nogil:
    """Put a walker on the next splitter that lies on the edge. False if none is left."""
    cdef const Table* table = edge.table
    cdef uint32_t block, row, ahead
    while ranking.next_block < ranking.blocks:
        block = <uint32_t>ranking.next_block
        ranking.next_block += 1
        row = splitter_of(block, ranking.salt)
        ahead = splitter_of(block + 8, ranking.salt)
        if ahead < table.pieces:
            prefetch(table.links + 4 * <Py_ssize_t>ahead)
        if row < table.pieces and table.links[4 * <Py_ssize_t>row + edge.outside] == NONE:
            walker.piece = <int32_t>row + table.base
            walker.previous = link(table, walker.piece, edge.forward ^ 1)
            begin_sublist(ranking, walker, block)
            return True
    return False


cdef inline bint turn_over(const Edge* edge, Ranking* ranking, Walker* walker) noexcept nogil:
    """End a walker's sublist, at a splitter or a full page, and begin its next. False if none."""
    cdef Sublist* sublist = walker.sublist
    cdef uint32_t row = <uint32_t>walker.piece - <uint32_t>edge.table.base
    cdef bint goes_on = row < edge.table.pieces and not is_splitter(row, ranking.salt)
    sublist.length = (<uint32_t>(walker.entry - ranking.log) - sublist.start) >> (ranking.depth - 1)
    sublist.after = walker.piece
    if walker.entry == walker.page_end and not take_page(ranking, walker):
        return False
    if row < edge.table.pieces:
        sublist.successor = ranking.sublist_count if goes_on else row >> BLOCK_BITS
        ranking.sublists[sublist.successor].has_predecessor = True
    if not goes_on:
        return start_walk(edge, ranking, walker)
    begin_sublist(ranking, walker, ranking.sublist_count)
    ranking.sublist_count += 1
    return True


cdef inline int walk_sublists(const Edge* edge, Ranking* ranking) except -1 nogil:
    """Log every piece from the first splitter on, and say whether their links agree."""
    # Copies that the stores cannot alias stay in registers.
    cdef const int32_t* along = edge.table.links + (edge.forward ^ 1)  # the link back, then on
    cdef const int32_t* across = edge.table.links + edge.outside  # the link out, then in
    cdef uint32_t pieces = <uint32_t>edge.table.pieces, base = edge.table.base, salt = ranking.salt
    cdef Walker walkers[WALKERS]
    cdef Walker* walker
    cdef Walker* stopped[WALKERS]
    cdef Py_ssize_t active = 0, stops, rounds = 0, at, depth = ranking.depth
    cdef size_t row, limit
    cdef int32_t wrong = 0, piece, inner, following
    cdef int32_t* entry
    cdef int32_t common_across[2]
    cdef uint64_t pair, common = <uint64_t>-1  # the bits that all links across the edge share
    while active < WALKERS:
        take_page(ranking, walkers + active)
        if not start_walk(edge, ranking, walkers + active):
            break
        active += 1
    while active and not wrong:
        spend(&ranking.spent, CACHE_MISS + active * OVERLAPPED_MISS)
        stops, walker = 0, walkers
        # Every walker logs one piece a round, so all are equally far from the ends of their pages.
        at = (rounds % PAGE - PAGE) * depth
        rounds += 1
        limit = pieces if rounds % PAGE else 0
        while walker != walkers + active:
            # Loads come first, since they would wait for the addresses of earlier stores.
            piece, entry = walker.piece, walker.page_end + at
            row = <uint32_t>piece - base
            memcpy(&pair, across + 4 * row, sizeof(pair))
            common &= pair
            wrong |= along[4 * row] ^ walker.previous
            inner, following = across[4 * row + 1], read_once(along + 4 * row + 1)
            row = <uint32_t>following - base
            prefetch_at(along, 16 * row)
            entry[0] = piece
            if depth == 2:
                entry[1] = inner
            walker.previous, walker.piece = piece, following
            if row >= limit or is_splitter(<uint32_t>row, salt):
                walker.entry = entry + depth
                stopped[stops] = walker
                stops += 1
            walker += 1
        while stops:
            stops -= 1
            if not turn_over(edge, ranking, stopped[stops]):
                active -= 1
                stopped[stops][0] = walkers[active]
    memcpy(common_across, &common, sizeof(common))
    return not (wrong or ranking.pages_used > ranking.pages or strays(edge, common_across))


cdef inline int place_head(
    const Edge* edge, Ranking* ranking, int32_t piece, Py_ssize_t count
) except -1 nogil:
    """Place the `count` pieces before the first splitter, `piece`, by walking back from it."""
    cdef const Table* table = edge.table
    cdef Py_ssize_t position
    cdef int32_t later
    for position in range(count - 1, -1, -1):
        later, piece = piece, link(table, piece, edge.forward ^ 1)
        if link(table, piece, edge.forward) != later:
            return False
        if strays(edge, table.links + 4 * <Py_ssize_t>(piece - table.base) + edge.outside):
            return False
        edge.cells[position * edge.stride + edge.inward] = link(table, piece, edge.outside ^ 1)
        edge.cells[position * edge.stride] = piece
        spend(&ranking.spent, CACHE_MISS)
    return link(table, piece, edge.forward ^ 1) == NONE


cdef inline int join_sublists(const Edge* edge, Ranking* ranking) except -1 nogil:
    """Copy the logs into place, and say whether they form one list of the edge's length."""
    cdef const Sublist* sublist = NULL
    cdef const Sublist* successor
    cdef const int32_t* logged
    cdef int32_t* cells
    cdef Py_ssize_t depth = ranking.depth, inward = edge.inward
    cdef Py_ssize_t number, i, position = edge.length, stride = edge.stride
    cdef int32_t last
    for number in range(<Py_ssize_t>ranking.sublist_count):
        position -= ranking.sublists[number].length
        if ranking.sublists[number].length and not ranking.sublists[number].has_predecessor:
            sublist = ranking.sublists + number
    if sublist == NULL or position < 0:
        return False
    if not place_head(edge, ranking, ranking.log[sublist.start], position):
        return False
    while 0 < sublist.length <= edge.length - position:
        logged = ranking.log + sublist.start
        successor = ranking.sublists + sublist.successor
        for i in range(0, min(<Py_ssize_t>successor.length * depth, PAGE), 16):
            prefetch(ranking.log + successor.start + i)
        cells = edge.cells + position * stride
        if stride == depth and inward < depth:  # the log is laid out as the grid is
            memcpy(cells, logged, sublist.length * depth * sizeof(int32_t))
        elif stride == 1:
            for i in range(<Py_ssize_t>sublist.length):
                cells[i], cells[i + inward] = logged[2 * i], logged[2 * i + 1]
        else:
            for i in range(<Py_ssize_t>sublist.length):
                memcpy(cells + i * stride, logged + 2 * i, 2 * sizeof(int32_t))
        position += sublist.length
        spend(&ranking.spent, CACHE_MISS + sublist.length * stride)
        if not is_piece(edge.table, sublist.after):
            return sublist.after == NONE and position == edge.length
        last = logged[(sublist.length - 1) * depth]
        sublist = successor
        if sublist.before != last:
            return False
    return False


cdef inline int rank_edge(const Edge* edge, int32_t known) except -1 nogil:
    """Place the edge that holds the piece `known`, or return 0 if it is not a rectangle's.

    Its links into the grid give the next row or column, and all its other links are checked.
    """
    cdef uint32_t row = <uint32_t>(known - edge.table.base)
    cdef Ranking ranking
    cdef size_t sublist_bytes
    # This makes `known` a splitter, so that there is always one.
    ranking.salt = row ^ splitter_of(row >> BLOCK_BITS, 0)
    ranking.blocks = (edge.table.pieces >> BLOCK_BITS) + 1
    ranking.sublist_count = <uint32_t>ranking.blocks
    ranking.pages = edge.length // PAGE + WALKERS + 1
    ranking.next_block = ranking.pages_used = ranking.spent = 0
    sublist_bytes = (ranking.blocks + ranking.pages) * sizeof(Sublist)
    ranking.depth = 2 if edge.inward else 1
    ranking.sublists = <Sublist*>allocate(
        sublist_bytes + ranking.pages * PAGE * ranking.depth * sizeof(int32_t)
    )
    ranking.log = <int32_t*>(ranking.sublists + ranking.blocks + ranking.pages)
    memset(ranking.sublists, 0, sublist_bytes)
    try:
        return walk_sublists(edge, &ranking) and join_sublists(edge, &ranking)
    finally:
        free(ranking.sublists)
