"""A depth-first search for guillotine cuts that keep every box under a falling cap.

The tree stays between caps. A lower cap reopens only the subtrees that break it, and each node goes
on to its next cut in order of merit, so no cut of a node is tried twice.
"""

from libc.math cimport INFINITY, floor, sqrt
from libc.stdint cimport int32_t, int64_t

from gridfast._regions.boxes.plain cimport Boxes
from gridfast._regions.boxes.shapes cimport forces_slivers, half_surface, least_boundary
from gridfast._regions.boxes.sums cimport (
    Box, Sums, after, before, cut_size, inside_of, load_of, longest_axis, shrink, side, charge,
    volume, weight_of
)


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
    double surface  # half that of the boxes that the node would make at best
    double allowance  # the most boundary that the rest of the tree leaves it
    bint shapely  # whether it can avoid slivers at all
    Cut best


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
    node.cut = Cut(-INFINITY, 0, 0, 0, 0)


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


cdef inline void judge(Search* search, Choice* choice, Half* halves, Cut cut) noexcept nogil:
    """Keep the cut if it is the best so far of those that come after the node's present one."""
    cdef Sums* sums = search.sums
    cdef const Tuning* tuning = &search.tuning
    cdef const Node* node = choice.node
    cdef double boundary = 0, most = 0, total = 0, load
    cdef bint slivers = False
    cdef Half* half
    cdef int i
    for i in range(2):
        half = halves + i
        if node.inside < volume(&node.box):
            shrink(sums, &half.shrunk)
        slivers |= choice.shapely and forces_slivers(
            &half.box, &half.shrunk, half.parts, tuning.sliver, &sums.grid
        )
        load = expected_load(sums, half)
        if search.cap < INFINITY and (slivers or load > search.cap):
            return
        most, total = max(most, load), total + load * half.parts
    sums.work += 4
    for i in range(2):
        boundary += least_boundary(&halves[i].shrunk, halves[i].parts, halves[i].inside)
    cut.size = <int32_t>(
        cut_size(sums, &node.box, cut.axis, cut.at) if node.inside < volume(&node.box)
        else node.inside // side(&node.box, cut.axis)
    )
    if search.cap < INFINITY and cut.size + tuning.optimism * boundary > choice.allowance:
        return
    cut.demerit = (cut.size + boundary) / choice.surface + 1e9 * slivers
    if total:
        cut.demerit += tuning.unevenness * (most * node.parts / (node.weight or total) - 1)
    if precedes(&node.cut, &cut) and precedes(&cut, &choice.best):
        choice.best = cut


cdef inline void consider(
    Search* search, Choice* choice, int axis, int32_t at, double parts
) noexcept nogil:
    """Share the node's parts between the two sides of a cut, and judge it if they may fit."""
    cdef const Node* node = choice.node
    cdef Half halves[2]
    cdef Half* first = halves
    cdef Half* second = halves + 1
    cdef int64_t weight
    first.box = first.shrunk = before(&node.box, axis, at)
    second.box = second.shrunk = after(&node.box, axis, at)
    first.inside = (
        inside_of(search.sums, &first.box) if node.inside < volume(&node.box)
        else volume(&first.box)
    )
    second.inside = node.inside - first.inside
    weight = weight_of(search.sums, &first.box)
    first.weight, second.weight = <double>weight, <double>(node.weight - weight)
    if node.weight and not (search.sums.outside and node.inside < volume(&node.box)):
        parts = floor(node.parts * first.weight / node.weight)
        parts += first.weight * (node.parts - parts - 1) > second.weight * parts
    first.parts = max(1.0, node.parts - second.inside, min(parts, node.parts - 1.0, first.inside))
    second.parts = node.parts - first.parts
    if first.weight <= search.cap * first.parts and second.weight <= search.cap * second.parts:
        judge(search, choice, halves, Cut(0, axis, at, <int32_t>first.parts, 0))


cdef inline int32_t crossing(Sums* sums, const Node* node, int axis, double share) noexcept nogil:
    """The first cut with this share of the weight before it, or else the last cut."""
    cdef int64_t low = node.box.start[axis] + 1, high = node.box.stop[axis] - 1, step = 1
    cdef int64_t at = low + <int64_t>(share * side(&node.box, axis)) - 1
    cdef Box part
    while low < high:  # gallops from where an even weight would put it, and then bisects
        at = max(low, min(at, high - 1))
        part = before(&node.box, axis, <int32_t>at)
        if (
            weight_of(sums, &part) >= share * node.weight if node.weight
            else inside_of(sums, &part) >= share * node.inside
        ):
            high = at
            at -= min(step, (high - low + 1) // 2)
        else:
            low = at + 1
            at += min(step, (high - low + 2) // 2)
        step = min(2 * step, high)
    return <int32_t>low


cdef inline bint next_cut(Search* search, Node* node) noexcept nogil:
    """Move a node on to its next cut, and return whether it has one."""
    cdef Sums* sums = search.sums
    cdef const Tuning* tuning = &search.tuning
    cdef const Box* box = &node.box
    cdef Choice choice
    cdef int32_t fewest = max(1, node.parts // 2 - tuning.window), parts, at
    cdef int64_t away, furthest
    cdef int axis
    choice.node, choice.best = node, Cut(INFINITY, 0, 0, 0, 0)
    choice.surface = least_boundary(box, node.parts, node.inside) + half_surface(box, &sums.grid)
    choice.allowance = node.boundary + tuning.most_boundary - search.boundary
    choice.shapely = not forces_slivers(box, box, node.parts, tuning.sliver, &sums.grid)
    for axis in range(3):
        if side(box, axis) < max(2.0, tuning.short_axis * side(box, longest_axis(box))):
            continue
        # Where outside cells weigh, the weight alone does not tell where the balance lies.
        furthest = side(box, axis) // 3 if sums.outside and node.inside < volume(box) else 0
        for parts in range(fewest, node.parts - fewest + 1):
            at, away = crossing(sums, node, axis, <double>parts / node.parts), 0
            while away <= furthest:
                if at + away < box.stop[axis]:
                    consider(search, &choice, axis, <int32_t>(at + away), parts)
                if at - away - 1 > box.start[axis]:
                    consider(search, &choice, axis, <int32_t>(at - away - 1), parts)
                away += 1 + away // 2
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
