"""A depth-first search for guillotine cuts that keep every box under a falling cap.

The tree stays between caps. A lower cap reopens only the subtrees that break it, and each node goes
on to its next cut in order of merit, so no cut of a node is tried twice.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t

from gridfast._regions.boxes.plain cimport Boxes
from gridfast._regions.boxes.shapes cimport forces_slivers, half_surface, least_boundary
from gridfast._regions.boxes.sums cimport (
    Box, Sums, after, before, charge, cut_size, face, inside_of, load_of, longest_axis, shrink,
    side, volume, weight_of
)


cdef enum:
    JUDGING_WORK = 8  # in sums that take as long


cdef struct Cut:
    double demerit
    int32_t axis, at
    int32_t parts  # before the cut; 0 for no cut
    int32_t size


cdef struct Node:
    # A node of k parts heads 2k - 1 places: itself, the tree before its cut, and the one after.
    Box box  # shrunk
    int32_t parts, inside
    int64_t weight
    double heaviest  # infinite until the subtree is complete
    double boundary  # within the box, with an estimate for each node that has no cut yet
    Cut cut
    uint64_t spent  # a bit for each of its first 64 crossings that has no cut left to offer


cdef struct Tuning:
    # Each is explained where guillotine.py sets it.
    int32_t window
    double most_boundary, optimism, unevenness, sliver, short_axis, step, patience
    int64_t deadline


cdef struct Search:
    Sums* sums
    Node* nodes
    Tuning tuning
    double cap  # under an infinite cap the rules on shape give way, so that a tree is always found
    double boundary  # of the whole tree


cdef struct Choice:
    # One look through a node's cuts.
    const Node* node
    bint ragged  # whether it holds outside cells
    double per_weight  # its parts over its weight, or 0
    double surface  # half that of the boxes that it would make at best; 0 until a cut is judged
    double least_demerit  # about the least that the shapes of a cut can cost
    bint shapely  # whether it can avoid slivers at all
    Cut best


cdef struct Crossing:
    # Two cuts with the weight before each, or the inside cells in a node of no weight.
    int32_t low, high
    int64_t below, above


cdef struct Half:
    Box box, shrunk
    double parts, inside, weight


cdef inline void open_node(Search* search, Node* node, Box box, int32_t parts) noexcept nogil:
    cdef Sums* sums = search.sums
    shrink(sums, &box)
    node.box, node.parts, node.inside = box, parts, <int32_t>inside_of(sums, &box)
    node.weight = weight_of(sums, &box)
    node.heaviest = INFINITY if parts > 1 else load_of(sums, &box)
    node.boundary = search.tuning.optimism * least_boundary(&box, parts, node.inside)
    node.cut, node.spent = Cut(-INFINITY, 0, 0, 0, 0), 0


cdef inline bint precedes(const Cut* one, const Cut* other) noexcept nogil:
    if one.demerit != other.demerit:
        return one.demerit < other.demerit
    if one.axis != other.axis:
        return one.axis < other.axis
    return one.at < other.at or one.at == other.at and one.parts < other.parts


cdef inline double expected_load(const Sums* sums, const Half* half) noexcept nogil:
    """Of each part. The more parts there are, the more outside cells they can leave out."""
    cdef double load = half.weight
    if sums.outside:
        load += sums.outside * (volume(&half.shrunk) - half.inside) / sqrt(half.parts)
    return load / half.parts


cdef inline void size_up(Search* search, Choice* choice) noexcept nogil:
    cdef const Node* node = choice.node
    cdef const Box* grid = &search.sums.grid
    cdef double boundary = least_boundary(&node.box, node.parts, node.inside)
    choice.surface = boundary + half_surface(&node.box, grid)
    choice.least_demerit = boundary / choice.surface * (0.9 if choice.ragged else 1)
    choice.shapely = not forces_slivers(
        &node.box, &node.box, node.parts, search.tuning.sliver, grid
    )


cdef inline bint judge(Search* search, Choice* choice, Half* halves, Cut* cut) noexcept nogil:
    """Set a cut's size and demerit, and return whether it is allowed."""
    cdef Sums* sums = search.sums
    cdef const Tuning* tuning = &search.tuning
    cdef const Node* node = choice.node
    cdef double boundary = 0, most = 0, total = 0, load
    cdef bint slivers = False
    cdef Half* half
    cdef int i
    sums.work += JUDGING_WORK
    if not choice.surface:
        size_up(search, choice)
    for i in range(2):
        half = halves + i
        if choice.ragged:
            shrink(sums, &half.shrunk)
        slivers |= choice.shapely and forces_slivers(
            &half.box, &half.shrunk, half.parts, tuning.sliver, &sums.grid
        )
        load = expected_load(sums, half)
        if search.cap < INFINITY and (slivers or load > search.cap):
            return False
        most, total = max(most, load), total + load * half.parts
    for i in range(2):
        boundary += least_boundary(&halves[i].shrunk, halves[i].parts, halves[i].inside)
    cut.size = <int32_t>(
        cut_size(sums, &node.box, cut.axis, cut.at) if choice.ragged
        else face(&node.box, cut.axis)
    )
    cut.demerit = (cut.size + boundary) / choice.surface + 1e9 * slivers
    if total:
        cut.demerit += tuning.unevenness * (most * node.parts / (node.weight or total) - 1)
    boundary = search.boundary - node.boundary + cut.size + tuning.optimism * boundary
    return boundary <= tuning.most_boundary or search.cap == INFINITY


cdef inline bint consider(
    Search* search, Choice* choice, int axis, int64_t at, int64_t weight, int32_t parts
) noexcept nogil:
    """Keep a cut if it is the best of those after the node's present one. False if it is spent.

    `weight` lies before the cut, or is -1 if that is not known. Most cuts fall on weight alone.
    """
    cdef Sums* sums = search.sums
    cdef const Node* node = choice.node
    cdef Half halves[2]
    cdef Box part
    cdef Cut cut
    cdef int32_t inside, others
    cdef double first, second
    if not node.box.start[axis] < at < node.box.stop[axis]:
        return False
    if weight < 0:
        part = before(&node.box, axis, <int32_t>at)
        weight = weight_of(sums, &part)
    first, second = <double>weight, <double>(node.weight - weight)
    if node.weight and not (sums.outside and choice.ragged):
        parts = <int32_t>(first * choice.per_weight)
        parts += first * (node.parts - parts - 1) > second * parts
    parts = max(1, min(parts, node.parts - 1))
    if first > search.cap * parts or second > search.cap * (node.parts - parts):
        return False
    if choice.best.demerit < choice.least_demerit + search.tuning.unevenness * (
        max(first / parts, second / (node.parts - parts)) * choice.per_weight - 1
    ):
        return True
    part = before(&node.box, axis, <int32_t>at)
    inside = <int32_t>(inside_of(sums, &part) if choice.ragged else volume(&part))
    others = node.inside - inside
    parts = max(node.parts - others, min(parts, inside))
    halves[0] = Half(part, part, parts, inside, first)
    part = after(&node.box, axis, <int32_t>at)
    halves[1] = Half(part, part, node.parts - parts, others, second)
    cut = Cut(0, axis, <int32_t>at, parts, 0)
    if not judge(search, choice, halves, &cut) or not precedes(&node.cut, &cut):
        return False
    if precedes(&cut, &choice.best):
        choice.best = cut
    return True


cdef inline void close_in(
    Sums* sums, const Node* node, int axis, int32_t parts, Crossing* crossing
) noexcept nogil:
    """Move on to the two adjacent cuts between which the share of so many parts is reached."""
    cdef int64_t total = node.weight or node.inside, amount, steps = 0
    cdef int64_t share = max(1, min(total, <int64_t>(<double>total * parts / node.parts + 0.5)))
    cdef Box part = node.box
    cdef int32_t gap, at
    if crossing.above < share:
        crossing[0] = Crossing(crossing.high, node.box.stop[axis], crossing.above, total)
    while crossing.high - crossing.low > 1:
        gap, steps = crossing.high - crossing.low, steps + 1
        # Each look may miss the cache, so interpolate, and bisect only where that is slow.
        at = gap // 2 if steps > 4 and steps & 1 else <int32_t>(
            <double>(share - crossing.below) * gap / (crossing.above - crossing.below) + 0.5
        )
        part.stop[axis] = at = crossing.low + max(1, min(at, gap - 1))
        amount = weight_of(sums, &part) if node.weight else inside_of(sums, &part)
        if amount < share:
            crossing.low, crossing.below = at, amount
        else:
            crossing.high, crossing.above = at, amount


cdef inline bint consider_crossing(
    Search* search, Choice* choice, int axis, const Crossing* near, int32_t parts
) noexcept nogil:
    cdef const Node* node = choice.node
    cdef int64_t away = 1
    cdef bint left = consider(search, choice, axis, near.low, node.weight and near.below, parts)
    left |= consider(search, choice, axis, near.high, node.weight and near.above, parts)
    # Where outside cells weigh, the weight alone does not tell where the balance lies.
    while search.sums.outside and choice.ragged and away <= side(&node.box, axis) // 3:
        left |= consider(search, choice, axis, near.low - away, -1, parts)
        left |= consider(search, choice, axis, near.high + away, -1, parts)
        away += 1 + away // 2
    return left


cdef inline bint next_cut(Search* search, Node* node) noexcept nogil:
    """Move a node on to its next cut, and return whether it has one."""
    cdef const Box* box = &node.box
    cdef Choice choice
    cdef Crossing crossing
    cdef int32_t fewest = max(1, node.parts // 2 - search.tuning.window), parts
    cdef double shortest = max(2.0, search.tuning.short_axis * side(box, longest_axis(box)))
    cdef uint64_t bit = 1
    cdef int axis
    choice.node, choice.ragged, choice.best.parts = node, node.inside < volume(box), 0
    choice.per_weight = <double>node.parts / node.weight if node.weight else 0
    choice.best.demerit, choice.surface, choice.least_demerit = INFINITY, 0, 0
    for axis in range(3):
        if side(box, axis) < shortest:
            continue
        crossing = Crossing(box.start[axis], box.start[axis], 0, 0)
        for parts in range(fewest, node.parts - fewest + 1):
            if not node.spent & bit:
                close_in(search.sums, node, axis, parts, &crossing)
                if not consider_crossing(search, &choice, axis, &crossing, parts):
                    node.spent |= bit
            bit <<= 1
    if choice.best.parts:
        node.cut = choice.best
    return choice.best.parts > 0


cdef inline int solve(Search* search, Node* node) except -1 nogil:
    """Bring every box below a node under the cap, and return whether that was done."""
    cdef Sums* sums = search.sums
    cdef Cut* cut = &node.cut
    cdef Node* first = node + 1
    cdef Node* second = node + 2 * <Py_ssize_t>cut.parts
    cdef bint done
    cdef double deadline
    if node.parts == 1 or node.heaviest <= search.cap < INFINITY:
        return node.heaviest <= search.cap
    deadline = sums.work + search.tuning.patience * node.parts * sqrt(<double>node.parts)
    deadline = min(deadline, <double>search.tuning.deadline)
    while True:
        if cut.parts:
            # The side with less to spare is the likelier to fail.
            if <double>first.weight * second.parts >= <double>second.weight * first.parts:
                done = solve(search, first) and solve(search, second)
            else:
                done = solve(search, second) and solve(search, first)
            node.boundary = cut.size + first.boundary + second.boundary
            if done:
                node.heaviest = max(first.heaviest, second.heaviest)
                return True
        charge(sums, 0)
        if sums.work > deadline and search.cap < INFINITY or not next_cut(search, node):
            return False
        second = node + 2 * <Py_ssize_t>cut.parts
        open_node(search, first, before(&node.box, cut.axis, cut.at), cut.parts)
        open_node(search, second, after(&node.box, cut.axis, cut.at), node.parts - cut.parts)
        search.boundary += cut.size + first.boundary + second.boundary - node.boundary


cdef inline int copy_leaves(Search* search, Boxes* boxes) except -1 nogil:
    cdef Py_ssize_t i
    boxes.count, boxes.boundary = 0, search.nodes.boundary
    for i in range(2 * <Py_ssize_t>search.nodes.parts - 1):
        if search.nodes[i].parts == 1:
            charge(search.sums, 1)
            boxes.item[boxes.count] = search.nodes[i].box
            boxes.count += 1
    return 0


cdef inline int descend(Search* search, int32_t parts, double least, Boxes* best) except -1 nogil:
    """Grow a tree under the cap, and lower that towards `least` until it fails."""
    cdef Node* root = search.nodes
    open_node(search, root, search.sums.grid, parts)
    search.boundary = root.boundary
    while search.cap >= least and solve(search, root):
        if root.boundary > search.tuning.most_boundary:
            break
        copy_leaves(search, best)
        search.cap = root.heaviest - max(
            search.tuning.step * (root.heaviest - least), 1e-9 * max(root.heaviest, 1.0)
        )
    return 0
