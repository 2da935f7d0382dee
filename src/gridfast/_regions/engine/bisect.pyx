"""Splits a group of parts into two connected groups.

A group is a region that stands for a run of parts, and has the label of the first. A sweep floods
it in some order. At any moment each piece of what is still dry is connected, and so is all the
rest, since every other piece touches the flood. Running the sweep backwards with a union-find
gives the weight and the boundary of every such piece, and the best is the sweep's cut.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._core.containers cimport (
    Heap, List, append, clear, enlarged, newest_first, oldest_first, pop, push
)
from gridfast._regions.engine.graph cimport Around, Graph, cells_of, col_of, look, row_of, weight_of
from gridfast._regions.engine.refine cimport trade
from gridfast._regions.engine.regions cimport (
    MARKED, Region, Regions, contact, draw, enlist, move, relabel, set_window, spend, undo
)


# The orders of a sweep.
cdef enum:
    SOUTHWARD, EASTWARD, NORTHWARD, WESTWARD, GREEDY, BY_ROWS, BREADTH_FIRST


cdef enum:
    MISS_PENALTY = 4


cdef struct Group:
    int32_t label, parts
    int64_t load, cells, grain
    double scale  # its load over its target
    double width  # the side of a square with as many cells
    bint piece_first  # whether the piece takes the first of the parts, or the last


cdef struct Cut:
    double score
    int64_t length
    int32_t start  # where the piece begins in `order`
    int32_t parts  # how many the piece stands for


cdef void close_splitter(Splitter* splitter) noexcept nogil:
    free(splitter.place)
    free(splitter.members.item)
    free(splitter.order.item)
    free(splitter.best.item)
    free(splitter.piece)


cdef Py_ssize_t gather(Splitter* splitter, int32_t group) except -1 nogil:
    """List a group's nodes in `members`, and return their number. Its rim must be tidy."""
    cdef Regions* regions = splitter.regions
    cdef List* members = &splitter.members
    cdef Py_ssize_t done = 0
    cdef int32_t node = 0
    cdef Around around
    cdef int i
    if regions.region[group].rim.count:
        node = regions.region[group].rim.item[0]
    while regions.label[node] != group:
        node += 1
    members.count = 0
    append(members, node)
    regions.flags[node] |= MARKED
    while done < members.count:
        look(regions.graph, members.item[done], &around)
        done += 1
        for i in range(around.count):
            node = around.edge[i].to
            if regions.label[node] == group and not regions.flags[node] & MARKED:
                regions.flags[node] |= MARKED
                append(members, node)
    for done in range(members.count):
        regions.flags[members.item[done]] &= ~MARKED
    spend(regions, members.count)
    return members.count


cdef int bisect(Splitter* splitter, int32_t label, int tries, int first_try) except -1 nogil:
    """Split the group in `members`, of two nodes or more."""
    cdef Regions* regions = splitter.regions
    cdef List* members = &splitter.members
    cdef Region* region = &regions.region[label]
    cdef Group group = Group(
        label, region.parts, region.load, region.cells, 0, 0, sqrt(<double>region.cells), True
    )
    cdef double best_score = INFINITY, best_sweep = INFINITY
    cdef int32_t other, best_other = 0
    cdef Py_ssize_t at
    cdef int turn
    cdef Cut cut
    group.scale = group.load / max(span(splitter.targets, label, group.parts), 1e-30)
    for at in range(members.count):
        group.grain = max(group.grain, weight_of(regions.graph, members.item[at]))
    splitter.piece = <Piece*>enlarged(
        splitter.piece, &splitter.piece_room, members.count, sizeof(Piece)
    )
    regions.journal.count = 0
    for turn in range(first_try, first_try + tries):
        group.piece_first = turn & 2 if turn <= WESTWARD else draw(regions, 2)
        sweep(splitter, label, turn if turn <= WESTWARD else GREEDY + (turn - GREEDY) % 3)
        cut = best_cut(splitter, &group)
        if cut.score > 1.5 * best_sweep:  # more than refining could make up
            continue
        best_sweep = min(best_sweep, cut.score)
        other = try_cut(splitter, &group, &cut)
        if cut.score < best_score or not best_other:
            best_score, best_other, splitter.best.count = cut.score, other, 0
            for at in range(members.count):
                if regions.label[members.item[at]] == other:
                    append(&splitter.best, members.item[at])
        undo(regions, 0, False)
        regions.region[other].parts = 0
        set_window(&regions.region[other], 0, 0)
    for at in range(splitter.best.count):
        relabel(regions, splitter.best.item[at], best_other)
    region.parts = best_other - label
    regions.region[best_other].parts = group.parts - region.parts
    region.rim.count = 0
    for at in range(members.count):
        enlist(regions, members.item[at])
    return 0


cdef inline int64_t along_axis(const Graph* graph, int32_t node, int order) noexcept nogil:
    cdef int64_t row = row_of(graph, node), col = col_of(graph, node)
    cdef int64_t key = col << 31 | row if order & 1 else row << 31 | col
    return key if order >= NORTHWARD else -key


cdef int32_t sweep_start(Splitter* splitter, int order) noexcept nogil:
    cdef const Graph* graph = splitter.regions.graph
    cdef const List* members = &splitter.members
    cdef int32_t start = members.item[0]
    cdef Py_ssize_t at
    if order > WESTWARD:
        return members.item[draw(splitter.regions, members.count)]
    for at in range(members.count):
        if along_axis(graph, members.item[at], order) > along_axis(graph, start, order):
            start = members.item[at]
    return start


cdef int sweep(Splitter* splitter, int32_t group, int order) except -1 nogil:
    """Flood the group, and record the sequence in `order` and `place`."""
    cdef Regions* regions = splitter.regions
    cdef Heap* heap = &regions.heap[0]
    cdef int32_t* place = splitter.place
    cdef int32_t node, other
    cdef int64_t flooded
    cdef Py_ssize_t at
    cdef Around around
    cdef int i
    # Until a node is flooded, its place is -1 less the length of its border with the flood.
    for at in range(splitter.members.count):
        place[splitter.members.item[at]] = -1
    clear(heap)
    splitter.order.count = 0
    push(heap, 0, sweep_start(splitter, order))
    while heap.count:
        node = pop(heap).node
        if place[node] >= 0:
            continue
        place[node] = <int32_t>splitter.order.count
        append(&splitter.order, node)
        look(regions.graph, node, &around)
        for i in range(around.count):
            other = around.edge[i].to
            if regions.label[other] != group or place[other] >= 0:
                continue
            if order in (GREEDY, BY_ROWS):
                flooded = around.edge[i].length - 1 - place[other]
                push(heap, greedy_key(regions, other, flooded, order), other)
            elif place[other] == -1 and order == BREADTH_FIRST:
                push(heap, oldest_first(heap, 0), other)
            elif place[other] == -1:
                push(heap, along_axis(regions.graph, other, order), other)
            place[other] -= around.edge[i].length
        spend(regions, 4)
    return 0


cdef inline int64_t greedy_key(
    Regions* regions, int32_t node, int64_t flooded, int order
) noexcept nogil:
    """Ranks a node by the boundary that flooding it saves."""
    cdef int64_t unused
    cdef int64_t gain = 2 * flooded - contact(regions, node, regions.label[node], &unused)
    if order == GREEDY:
        return oldest_first(&regions.heap[0], gain)
    return newest_first(&regions.heap[0], gain)


cdef inline int32_t root_of(Piece* piece, int32_t at) noexcept nogil:
    while piece[at].root != at:
        piece[at].root = piece[piece[at].root].root
        at = piece[at].root
    return at


cdef Cut best_cut(Splitter* splitter, const Group* group) noexcept nogil:
    cdef const Regions* regions = splitter.regions
    cdef Cut best = Cut(INFINITY, 0, 0, 0)
    cdef Piece* piece
    cdef Piece* other
    cdef Around around
    cdef int32_t at, node, parts
    cdef double value
    cdef int i
    for at in range(<int32_t>splitter.order.count - 1, 0, -1):
        node, piece = splitter.order.item[at], &splitter.piece[at]
        piece[0] = Piece(weight_of(regions.graph, node), 0, cells_of(regions.graph, node), at)
        look(regions.graph, node, &around)
        for i in range(around.count):
            node = around.edge[i].to
            if regions.label[node] != group.label:
                continue
            if splitter.place[node] < at:
                piece.cut += around.edge[i].length
                continue
            piece.cut -= around.edge[i].length
            other = &splitter.piece[root_of(splitter.piece, splitter.place[node])]
            if other != piece:
                other.root = at
                piece.weight += other.weight
                piece.cells += other.cells
                piece.cut += other.cut
        if piece.cut < best.score:  # no score is less than its cut
            parts = parts_for(splitter, group, piece)
            value = score(splitter, group, piece.weight, piece.cut, parts)
            if value < best.score or not best.start:
                best = Cut(value, piece.cut, at, parts)
    return best


cdef inline double run_of(const double* sums, const Group* group, int32_t parts) noexcept nogil:
    """The sum over the parts that a piece would stand for."""
    return span(sums, group.label + (0 if group.piece_first else group.parts - parts), parts)


cdef inline int32_t parts_for(
    const Splitter* splitter, const Group* group, const Piece* piece
) noexcept nogil:
    """The number of parts that suits a piece's weight, and leaves every part a cell."""
    # Peeling off a few parts at a time would take quadratic time.
    cdef int32_t low = max(1, group.parts // 4), high = group.parts - low, middle
    while low < high:
        middle = low + (high - low) // 2
        if group.scale * (
            run_of(splitter.targets, group, middle) + run_of(splitter.targets, group, middle + 1)
        ) < 2.0 * piece.weight:
            low = middle + 1
        else:
            high = middle
    return <int32_t>max(min(low, piece.cells), group.parts - (group.cells - piece.cells))


cdef inline double leeway(
    const Splitter* splitter, const Group* group, int32_t parts
) noexcept nogil:
    """How far from its target a piece may be for now."""
    cdef double own = run_of(splitter.slacks, group, parts)
    cdef double slack = min(own, span(splitter.slacks, group.label, group.parts) - own)
    return max(slack, <double>group.grain) / 2


cdef inline double score(
    const Splitter* splitter, const Group* group, int64_t weight, int64_t length, int32_t parts
) noexcept nogil:
    """A cut's length, marked up for an uneven split of the parts and for a missed target."""
    cdef double target = group.scale * run_of(splitter.targets, group, parts)
    cdef double miss = max(weight - target, target - weight) - leeway(splitter, group, parts)
    cdef double share = <double>parts / group.parts
    cdef double lighter = max(min(target, group.load - target), 1.0)
    cdef double evenness = 4 * share * (1 - share)
    miss = max(miss, 0.0) / lighter
    return (length + MISS_PENALTY * miss * (length + group.width)) / evenness


cdef int32_t try_cut(Splitter* splitter, const Group* group, Cut* cut) except -1 nogil:
    """Make a cut, refine it and score it again. Returns the new label."""
    cdef Regions* regions = splitter.regions
    cdef int32_t a = group.label
    cdef int32_t b = a + (cut.parts if group.piece_first else group.parts - cut.parts)
    cdef int32_t piece = a if group.piece_first else b, rest = a + b - <int64_t>piece
    cdef int64_t target = <int64_t>(group.scale * run_of(splitter.targets, group, cut.parts) + 0.5)
    cdef int64_t slack = <int64_t>leeway(splitter, group, cut.parts), saved = 0, before = -1
    regions.region[piece].parts = cut.parts
    regions.region[rest].parts = group.parts - cut.parts
    set_window(&regions.region[piece], target, slack)
    set_window(&regions.region[rest], group.load - target, slack)
    separate(splitter, group, cut.start, b)
    while saved > before:
        before = saved
        front_among_members(splitter, a, b)
        trade(regions, a, b, &saved)
    cut.score = score(splitter, group, regions.region[piece].load, cut.length - saved, cut.parts)
    return b


cdef int separate(
    Splitter* splitter, const Group* group, int32_t start, int32_t label
) except -1 nogil:
    """Give `label` to the piece that begins at `start`, or to the rest if the piece comes first."""
    cdef Regions* regions = splitter.regions
    cdef List* queue = &regions.queue
    cdef int32_t* place = splitter.place
    cdef Py_ssize_t done = 0, at
    cdef Around around
    cdef int32_t node = splitter.order.item[start]
    cdef int i
    queue.count, place[node] = 0, -1
    append(queue, node)
    while done < queue.count:
        look(regions.graph, queue.item[done], &around)
        done += 1
        for i in range(around.count):
            node = around.edge[i].to
            if regions.label[node] == group.label and place[node] > start:
                place[node] = -1
                append(queue, node)
    for at in range(splitter.members.count):
        node = splitter.members.item[at]
        if (place[node] < 0) != (group.piece_first != 0):
            move(regions, node, label)
    return 0


cdef int front_among_members(Splitter* splitter, int32_t a, int32_t b) except -1 nogil:
    cdef Regions* regions = splitter.regions
    cdef Py_ssize_t at
    cdef int32_t node
    cdef int64_t gain
    regions.front.count = 0
    for at in range(splitter.members.count):
        node = splitter.members.item[at]
        if contact(regions, node, b if regions.label[node] == a else a, &gain):
            append(&regions.front, node)
    return spend(regions, splitter.members.count)
