"""Regions of exact sizes around seeds: flood, then resize from the top of a pyramid down.

The cost of a cell to a region is its distance from the seed, plus that region's own noise. Cells
change hands in order of the cost saved, so regions tend to the cells of a weighted Voronoi diagram.
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from gridfast._regions.engine.balance cimport balance, total_excess
from gridfast._regions.engine.borders cimport survey
from gridfast._core.common cimport require
from gridfast._core.containers cimport List, append
from gridfast._regions.engine.diffuse cimport diffuse
from gridfast._regions.engine.graph cimport Around, Graph, coarsen, col_of, lay_grid, look, row_of
from gridfast._regions.engine.lanes cimport lay_lanes
from gridfast._regions.engine.regions cimport (
    FREE, Region, Regions, close_regions, descend, open_regions, set_window, spend, start_at_top
)


cdef enum:
    # The top level is fine enough to show each region's shape.
    NODES_PER_SEED = 256
    FEWEST_NODES = 4000
    # Rounds of diffusion. The top level moves the bulk, and the others only tidy up.
    TOP_ROUNDS = 40
    MIDDLE_ROUNDS = 3
    GRID_ROUNDS = 1
    # Rounds without progress before giving up.
    PATIENCE = 2
    LONG_PATIENCE = 12


cdef struct Seed:
    int32_t row, col, size
    int32_t cap  # where its first flood stops
    int32_t shift_down, shift_across  # of its view of the noise


cdef struct Job:
    Regions regions
    const Seed* seed  # seed[j - 1] is region j's
    Py_ssize_t seeds
    const double* noise  # a square tile whose side is a power of two
    Py_ssize_t side


cdef inline double cost(const Job* job, int32_t region, int64_t row, int64_t col) noexcept nogil:
    if region == FREE:
        return 0
    cdef const Seed* seed = &job.seed[region - 1]
    cdef double down = row - seed.row, across = col - seed.col
    row, col = (row + seed.shift_down) & job.side - 1, (col + seed.shift_across) & job.side - 1
    return sqrt(down * down + across * across) + job.noise[row * job.side + col]


cdef double saving(
    const void* job, const Graph* graph, int32_t node, int32_t giver, int32_t taker
) noexcept nogil:
    cdef int32_t row = row_of(graph, node), col = col_of(graph, node)
    return cost(<const Job*>job, giver, row, col) - cost(<const Job*>job, taker, row, col)


cdef inline int32_t seed_cell(const Job* job, Py_ssize_t region) noexcept nogil:
    cdef const Seed* seed = &job.seed[region - 1]
    return <int32_t>(seed.row * job.regions.pyramid.level[0].cols + seed.col)


cdef int flood(Job* job) except -1 nogil:
    """Spread breadth-first from the cells in `front`, until each region has `high` cells."""
    cdef Regions* regions = &job.regions
    cdef const Graph* grid = &regions.pyramid.level[0]
    cdef int32_t* label = grid.label
    cdef Region* region
    cdef Around around
    cdef Py_ssize_t at
    cdef int32_t cell, other
    cdef int i
    while regions.front.count:
        regions.queue.count = 0
        for at in range(regions.front.count):
            cell = regions.front.item[at]
            region = &regions.region[label[cell]]
            look(grid, cell, &around)
            for i in range(around.count):
                other = around.edge[i].to
                if label[other] == FREE and region.load < region.high:
                    label[other] = label[cell]
                    region.load += 1
                    append(&regions.queue, other)
        spend(regions, regions.front.count // 2 + 1)
        regions.front, regions.queue = regions.queue, regions.front
    return 0


cdef int sow(Job* job) except -1 nogil:
    cdef Regions* regions = &job.regions
    cdef Py_ssize_t index
    cdef int32_t cell
    for index in range(1, job.seeds + 1):
        cell = seed_cell(job, index)
        regions.pyramid.level[0].label[cell] = <int32_t>index
        regions.region[index].load = regions.region[index].parts = 1
        regions.region[index].high = job.seed[index - 1].cap
        append(&regions.front, cell)
    return flood(job)


cdef bint is_crowded(const Job* job) noexcept nogil:
    """Whether the first flood left many regions with a small fraction of their size."""
    cdef Py_ssize_t index, starved = 0
    for index in range(1, job.seeds + 1):
        starved += 8 * job.regions.region[index].load < job.seed[index - 1].size
    return 8 * starved >= job.seeds


cdef int untangle(Job* job, Py_ssize_t clearance) except -1 nogil:
    """Find where the regions belong by growing them loose, and then join them to their seeds."""
    cdef Regions* regions = &job.regions
    cdef Py_ssize_t index
    regions.loose = True
    settle(job)
    regions.loose = False
    lay_lanes(regions, clearance)
    # A region may now lie where another was meant to, so the distance from its seed is no guide.
    regions.cost = NULL
    for index in range(1, job.seeds + 1):
        regions.region[index].high = job.seed[index - 1].cap
    return flood_on(job)


cdef int flood_on(Job* job) except -1 nogil:
    """Let each region that is below `high` spread from all of its cells."""
    cdef Regions* regions = &job.regions
    cdef const Graph* grid = &regions.pyramid.level[0]
    cdef Py_ssize_t cell
    cdef int32_t index
    regions.front.count = 0
    for cell in range(grid.count):
        index = grid.label[cell]
        if index != FREE and regions.region[index].load < regions.region[index].high:
            append(&regions.front, <int32_t>cell)
    return flood(job)


cdef void pin_seeds(Job* job) noexcept nogil:
    cdef Regions* regions = &job.regions
    cdef Py_ssize_t index
    cdef int32_t node
    cdef int level
    for index in range(1, job.seeds + 1):
        node = seed_cell(job, index)
        for level in range(regions.pyramid.top):
            node = regions.pyramid.level[level].label[node]
        regions.region[index].pin = node


cdef void set_windows(Job* job) noexcept nogil:
    """Exact sizes on the grid. Above it, windows wide enough for that level's nodes."""
    cdef Regions* regions = &job.regions
    cdef Region* region
    cdef Py_ssize_t index
    set_window(&regions.region[FREE], regions.region[FREE].load, 1LL << 32)
    for index in range(1, job.seeds + 1):
        region = &regions.region[index]
        set_window(region, job.seed[index - 1].size, region.grain if regions.pyramid.top else 0)


cdef int resize(Job* job, int rounds) except -1 nogil:
    """Get as near to the sizes as this level allows. True if each is within its window."""
    cdef Regions* regions = &job.regions
    cdef int64_t nodes = regions.graph.count, best, now
    cdef int64_t budget = nodes // 2 + min(<int64_t>1000 * job.seeds, 8 * nodes)
    cdef int stalls = 0
    pin_seeds(job)
    survey(regions)
    set_windows(job)
    best = total_excess(regions)
    for _ in range(rounds):
        diffuse(regions)
        now = total_excess(regions)
        stalls = 0 if now < best - best // 16 else stalls + 1
        best = min(best, now)
        if stalls >= PATIENCE:
            break
    if regions.pyramid.top or regions.loose:
        return balance(regions, PATIENCE, budget + 100_000)
    return balance(regions, LONG_PATIENCE, budget + 500_000)


cdef int trim(Job* job) except -1 nogil:
    """Cut back the regions that are too large, and let those that are short take what is freed."""
    cdef Regions* regions = &job.regions
    cdef Py_ssize_t index
    for index in range(1, job.seeds + 1):
        if regions.region[index].load > regions.region[index].high:
            keep_nearest(job, <int32_t>index)
    return flood_on(job)


cdef int keep_nearest(Job* job, int32_t index) except -1 nogil:
    """Free all of a region but the `high` cells that a search from its seed reaches first."""
    cdef Regions* regions = &job.regions
    cdef Region* region = &regions.region[index]
    cdef List* queue = &regions.queue
    cdef Py_ssize_t done = 0
    cdef Around around
    cdef int i
    queue.count, regions.label[region.pin] = 0, FREE
    append(queue, region.pin)
    while done < queue.count:
        look(regions.graph, queue.item[done], &around)
        done += 1
        for i in range(around.count):
            if regions.label[around.edge[i].to] == index:
                regions.label[around.edge[i].to] = FREE
                append(queue, around.edge[i].to)
        spend(regions, 1)
    for done in range(region.high):
        regions.label[queue.item[done]] = index
    region.load = region.high
    return 0


cdef int settle(Job* job) except -1 nogil:
    """Resize the regions that are on the grid, level by level. True if all are then exact."""
    cdef Regions* regions = &job.regions
    cdef int64_t cells = regions.pyramid.level[0].count
    cdef int rounds = TOP_ROUNDS
    cdef Py_ssize_t nodes = max(job.seeds * NODES_PER_SEED, <Py_ssize_t>FEWEST_NODES)
    coarsen(&regions.pyramid, nodes, cells, cells)
    start_at_top(regions)
    while regions.pyramid.top:
        resize(job, rounds)
        descend(regions)
        rounds = MIDDLE_ROUNDS if regions.pyramid.top else GRID_ROUNDS
    return resize(job, rounds)


def grow(
    const uint8_t[:, ::1] mask not None,
    const int32_t[:, ::1] seeds not None,
    const double[:, ::1] noise not None,
    int attempt,
    int32_t[:, ::1] labels not None,
    int64_t[::1] sizes not None,
):
    """Fill `labels` and `sizes`, and return the work done. Each `attempt` gives another answer.

    `mask` is zeros and ones, and `labels` all zero. `seeds` has a `Seed` in each row, at distinct
    cells of the mask.
    """
    cdef Py_ssize_t rows = mask.shape[0], cols = mask.shape[1], side = noise.shape[0], index
    cdef Job job
    require(labels.shape[0] == rows > 0 and labels.shape[1] == cols > 0)
    require(seeds.shape[0] == sizes.shape[0] > 0 and seeds.shape[1] * 4 == sizeof(Seed))
    require(noise.shape[1] == side > 0 and side & (side - 1) == 0)
    memset(&job, 0, sizeof(job))
    job.seed, job.seeds = <const Seed*>&seeds[0, 0], seeds.shape[0]
    job.noise, job.side = &noise[0, 0], side
    job.regions.cost, job.regions.context, job.regions.random = saving, &job, attempt
    try:
        with nogil:
            lay_grid(&job.regions.pyramid, &mask[0, 0], rows, cols, False, NULL, &labels[0, 0])
            open_regions(&job.regions, job.seeds)
            sow(&job)
            # Attempts take turns, and start with the way that suits the seeds.
            if is_crowded(&job) != (attempt & 1):
                untangle(&job, job.seeds >> (attempt // 2 % 4))
            if not settle(&job):
                trim(&job)
            for index in range(job.seeds):
                sizes[index] = job.regions.region[index + 1].load
        return job.regions.work
    finally:
        close_regions(&job.regions)
