"""The best cuts along one axis, where cuts run across the whole grid and the others are fixed.

The fixed cuts make lanes that run along the axis. A strip between two cuts has a tile in each lane,
and a tile with no inside cell is free: it has no load, and is not counted.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gridfast._regions.boxes.sums cimport Box, Sums, charge, side, sum_t, volume


cdef enum:
    EVENING_SWEEPS = 3


cdef struct Edges:
    # Where a lane's four long edges run in the summed-area tables, and the state of their walk.
    Py_ssize_t offset[4]
    bint flat  # whether only the first two count
    int32_t onset
    int64_t area, inside


cdef struct Lanes:
    Sums* sums
    Py_ssize_t count, length, parts
    double* load  # [cut, lane]: of all that lies before the cut
    int32_t* onset  # [cut, lane]: the first slice from the cut on that has an inside cell
    int32_t* furthest  # [tiles]: the last cut that so many tiles reach
    int32_t* origin  # [tiles]: the tiles before the last strip on the way there
    int32_t* onsets  # [slice]: scratch
    int32_t* cuts  # from the end back to the start
    Py_ssize_t strips, tiles
    double refused  # the lightest tile that the last fit refused: no lower cap would do better


cdef inline void find_edges(
    const Sums* sums, const Box* box, int axis, Edges* edges
) noexcept nogil:
    cdef Py_ssize_t[3] strides = [sums.layer, sums.row, 1]
    cdef int one = axis == 0, other = 1 if axis == 2 else 2, edge
    cdef Py_ssize_t at
    for edge in range(4):
        at = box.start[one] if edge & 2 else box.stop[one]
        # The layer of zeros is not stored: its edges are left out, and the others lie one back.
        edges.offset[edge] = at * strides[one] - sums.layer
        edges.offset[edge] += (box.start[other] if edge & 1 else box.stop[other]) * strides[other]
    edges.flat = one == 0 and box.start[0] == 0
    edges.area = volume(box) // side(box, axis)


cdef inline int64_t before_cut(
    const sum_t* table, Py_ssize_t at, const Edges* edges
) noexcept nogil:
    cdef int64_t total = table[at + edges.offset[0]] - table[at + edges.offset[1]]
    if not edges.flat:
        total -= table[at + edges.offset[2]] - table[at + edges.offset[3]]
    return total


cdef inline int tabulate(Lanes* lanes, const Box* boxes, int axis, Edges* edges) except -1 nogil:
    """Fill `load` and `onset` by walking the lanes' edges, which is cheaper than box sums."""
    cdef Sums* sums = lanes.sums
    cdef Py_ssize_t stride = sums.layer if axis == 0 else sums.row if axis == 1 else 1
    cdef Py_ssize_t cut, lane, i, at, count = lanes.count
    cdef int64_t inside, weight, cells
    for lane in range(count):
        find_edges(sums, boxes + lane, axis, edges + lane)
        edges[lane].inside, edges[lane].onset = -1, <int32_t>lanes.length
    for cut in range(lanes.length, -1, -1):
        charge(sums, count // 3 + 1)
        at = boxes.start[axis] + cut
        for lane in range(count):
            inside = cells = at * edges[lane].area
            weight = before_cut(<const int64_t*>sums.weight, at * stride, edges + lane) if at else 0
            if at and sums.inside != NULL:
                inside = before_cut(<const int32_t*>sums.inside, at * stride, edges + lane)
            if inside < edges[lane].inside:
                edges[lane].onset = <int32_t>cut
            i, edges[lane].inside = cut * count + lane, inside
            lanes.onset[i] = edges[lane].onset
            lanes.load[i] = weight + sums.outside * (cells - inside)
    return 0


cdef inline double heaviest_tile(const Lanes* lanes, Py_ssize_t start, int32_t stop) noexcept nogil:
    cdef const double* low = lanes.load + start * lanes.count
    cdef const double* high = lanes.load + stop * lanes.count
    cdef const int32_t* onset = lanes.onset + start * lanes.count
    cdef double heaviest = 0
    cdef Py_ssize_t lane
    for lane in range(lanes.count):
        heaviest = max(heaviest, (high[lane] - low[lane]) * (onset[lane] < stop))
    lanes.sums.work += lanes.count // 8 + 1
    return heaviest


cdef inline Py_ssize_t tiles_in(const Lanes* lanes, Py_ssize_t start, int32_t stop) noexcept nogil:
    cdef Py_ssize_t lane, tiles = 0
    for lane in range(lanes.count):
        tiles += lanes.onset[start * lanes.count + lane] < stop
    return tiles


cdef inline int32_t first_onset(const Lanes* lanes, Py_ssize_t start) noexcept nogil:
    cdef int32_t first = <int32_t>lanes.length
    cdef Py_ssize_t lane
    for lane in range(lanes.count):
        first = min(first, lanes.onset[start * lanes.count + lane])
    return first


cdef inline int32_t reach_of(Lanes* lanes, int32_t start, int32_t known, double cap) noexcept nogil:
    """The last cut at which a strip from `start` is within the cap, as it is at `known`."""
    cdef int64_t fits = max(start, known), most = lanes.length, step = 1, stop
    cdef double heaviest
    while fits < most:
        stop = fits + min(step, (most - fits + 1) // 2)
        heaviest = heaviest_tile(lanes, start, <int32_t>stop)
        if heaviest <= cap:
            fits, step = stop, 2 * step
        else:
            most, lanes.refused = stop - 1, min(lanes.refused, heaviest)
    return <int32_t>fits


cdef inline int fit(Lanes* lanes, double cap) except -1 nogil:
    """Find cuts with the fewest tiles under a cap, and return whether `parts` tiles suffice."""
    cdef Py_ssize_t tiles, more, lane
    cdef int32_t done = -1, start, stop, reach = 0
    memset(lanes.furthest, -1, (lanes.parts + 1) * sizeof(int32_t))
    lanes.furthest[0], lanes.refused = 0, INFINITY
    for tiles in range(lanes.parts + 1):
        if lanes.furthest[tiles] <= done:
            continue
        done = lanes.furthest[tiles]
        start = first_onset(lanes, done)
        if start == lanes.length:
            trace_cuts(lanes, tiles)
            return True
        reach = reach_of(lanes, start, reach, cap)
        charge(lanes.sums, (lanes.count + reach - start) // 8)
        memset(lanes.onsets + start, 0, (reach - start) * sizeof(int32_t))
        for lane in range(lanes.count):
            lanes.onsets[min(reach, lanes.onset[start * lanes.count + lane])] += 1
        lanes.onsets[reach], more = 0, tiles
        for stop in range(start, reach):
            more += lanes.onsets[stop]
            if more <= lanes.parts and lanes.furthest[more] <= stop:
                lanes.furthest[more], lanes.origin[more] = stop + 1, <int32_t>tiles
    return False


cdef inline void trace_cuts(Lanes* lanes, Py_ssize_t tiles) noexcept nogil:
    cdef int32_t start
    lanes.cuts[0], lanes.strips, lanes.tiles = lanes.furthest[tiles], 0, tiles
    while tiles:
        tiles = lanes.origin[tiles]
        start = first_onset(lanes, lanes.furthest[tiles])
        if start > lanes.furthest[tiles]:  # an empty strip comes first
            lanes.strips += 1
            lanes.cuts[lanes.strips] = start
        lanes.strips += 1
        lanes.cuts[lanes.strips] = lanes.furthest[tiles]


cdef inline double heaviest_strip(const Lanes* lanes) noexcept nogil:
    cdef double heaviest = 0
    cdef Py_ssize_t strip
    for strip in range(lanes.strips):
        heaviest = max(heaviest, heaviest_tile(lanes, lanes.cuts[strip + 1], lanes.cuts[strip]))
    return heaviest


cdef inline double lowest_cap(Lanes* lanes, double cap, double least, double rough) except -1 nogil:
    """Bisect for the lowest cap up to `cap` that fits, to within `rough` of it; or infinity."""
    cdef double heaviest, low = least, step = 1
    if not fit(lanes, cap):
        return INFINITY
    heaviest = heaviest_strip(lanes)
    if cap < INFINITY:  # then the answer is probably near
        step = 0.004
    while heaviest - low > rough * heaviest:
        cap = heaviest - min(step * heaviest, (heaviest - low) / 2)
        if fit(lanes, cap):
            heaviest, step = min(cap, heaviest_strip(lanes)), 4 * step
        else:
            low = lanes.refused
    return heaviest


cdef inline int even_out(Lanes* lanes) except -1 nogil:
    """Move each cut to where its two strips balance, if that takes no more tiles.

    Greedy cuts leave the last strip thin, and no room for the cuts of the other axes to move.
    """
    cdef int32_t* cuts = lanes.cuts
    cdef Py_ssize_t i, more
    cdef int32_t start, stop, low, high, at
    cdef double heavier
    for _ in range(EVENING_SWEEPS):
        for i in range(1, lanes.strips):
            charge(lanes.sums, 0)
            start, stop = cuts[i + 1], cuts[i - 1]
            low, high = start + 1, stop - 1
            while low < high:
                at = low + (high - low) // 2
                if heaviest_tile(lanes, start, at) >= heaviest_tile(lanes, at + 1, stop):
                    high = at
                else:
                    low = at + 1
            heavier = max(heaviest_tile(lanes, start, cuts[i]), heaviest_tile(lanes, cuts[i], stop))
            more = tiles_in(lanes, start, low) + tiles_in(lanes, low, stop)
            more -= tiles_in(lanes, start, cuts[i]) + tiles_in(lanes, cuts[i], stop)
            if more <= 0 and heavier > max(
                heaviest_tile(lanes, start, low), heaviest_tile(lanes, low, stop)
            ):
                cuts[i] = low
    return 0
