"""Partition of exact sizes around seeds: flood, then resize from the top of a pyramid down.

The cost of a cell to a region is its distance from the seed, plus that region's own noise. Cells
change hands in order of the cost saved, so regions tend to the cells of a weighted Voronoi diagram.
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from gridfast._core.containers cimport List, append
from gridfast._regions.engine.balancing cimport balance
from gridfast._regions.engine.borders cimport update_borders
from gridfast._regions.engine.coarsening cimport coarsen, top_node_of
from gridfast._regions.engine.diffusion cimport diffuse
from gridfast._regions.engine.graph cimport Graph, centre_of, neighbours
from gridfast._regions.engine.lanes cimport lay_lanes
from gridfast._regions.engine.levels cimport descend, start_at_top
from gridfast._regions.engine.scratch cimport Scratch, count_work
from gridfast._regions.engine.state cimport FREE, Partition, Region, set_window, total_excess
from gridfast._regions.engine.topology cimport Neighbours, Point, neighbour
from gridfast._regions.engine.tuning cimport (
    DIFFUSION_PROGRESS, FEWEST_TOP_NODES, GRID_ROUNDS, GROW_BASE_WORK, GROW_PATIENCE,
    LAST_GROW_BASE_WORK, LONG_PATIENCE, MIDDLE_ROUNDS, MOST_GROW_WORK, NODES_PER_SEED, STARVED,
    TOP_ROUNDS, WORK_PER_SEED
)


cdef struct Seed:
    int32_t row, col, size
    int32_t cap  # where its first flood stops
    int32_t shift_down, shift_across  # of its view of the noise


cdef struct GrowJob:
    Partition state
    Scratch scratch
    const Seed* seed  # seed[j - 1] is region j's
    Py_ssize_t seeds
    const double* noise  # a square tile whose side is a power of two
    Py_ssize_t side


cdef inline double cost(
    const GrowJob* job, int32_t region, int64_t row, int64_t col
) noexcept nogil:
    if region == FREE:
        return 0
    cdef const Seed* seed = &job.seed[region - 1]
    cdef double down = row - seed.row, across = col - seed.col
    row, col = (row + seed.shift_down) & job.side - 1, (col + seed.shift_across) & job.side - 1
    return sqrt(down * down + across * across) + job.noise[row * job.side + col]


cdef inline double distance_saved(
    const void* job, const Graph* graph, int32_t node, int32_t giver, int32_t taker
) noexcept nogil:
    cdef Point centre = centre_of(graph, node)
    cdef int32_t row = centre.at[1], col = centre.at[2]
    return cost(<const GrowJob*>job, giver, row, col) - cost(<const GrowJob*>job, taker, row, col)


cdef inline int32_t seed_cell(const GrowJob* job, Py_ssize_t region) noexcept nogil:
    cdef const Seed* seed = &job.seed[region - 1]
    return <int32_t>(seed.row * job.state.graph.grid.stride[1] + seed.col)


cdef inline int flood(GrowJob* job) except -1 nogil:
    """Spread breadth-first from the cells in `candidates`, until each region has `high` cells."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef const Graph* grid = &state.pyramid.level[0]
    cdef int32_t* label = grid.label
    cdef Region* region
    cdef Neighbours around
    cdef Py_ssize_t at
    cdef int32_t cell, other
    cdef int i
    while scratch.candidates.count:
        scratch.queue.count = 0
        for at in range(scratch.candidates.count):
            cell = scratch.candidates.item[at]
            region = &state.region[label[cell]]
            around = neighbours(grid, cell)
            for i in range(around.count):
                other = neighbour(around, i)
                if label[other] == FREE and region.load < region.high:
                    label[other] = label[cell]
                    region.load += 1
                    append(&scratch.queue, other)
        count_work(scratch, scratch.candidates.count // 2 + 1)
        scratch.candidates, scratch.queue = scratch.queue, scratch.candidates
    return 0


cdef inline int sow(GrowJob* job) except -1 nogil:
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef Py_ssize_t index
    cdef int32_t cell
    for index in range(1, job.seeds + 1):
        cell = seed_cell(job, index)
        state.pyramid.level[0].label[cell] = <int32_t>index
        state.region[index].load = state.region[index].parts = 1
        state.region[index].high = job.seed[index - 1].cap
        append(&scratch.candidates, cell)
    return flood(job)


cdef inline bint is_crowded(const GrowJob* job) noexcept nogil:
    """Whether the first flood left many regions with a small fraction of their size."""
    cdef Py_ssize_t index, starved = 0
    for index in range(1, job.seeds + 1):
        starved += STARVED * job.state.region[index].load < job.seed[index - 1].size
    return STARVED * starved >= job.seeds


cdef inline int untangle(GrowJob* job, Py_ssize_t clearance) except -1 nogil:
    """Find where the regions belong by growing them loose, and then join them to their seeds."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef Py_ssize_t index
    state.loose = True
    resize_on_all_levels(job)
    state.loose = False
    lay_lanes(state, scratch, clearance)
    # A region may now lie where another was meant to, so the distance from its seed is no guide.
    state.saving = NULL
    for index in range(1, job.seeds + 1):
        state.region[index].high = job.seed[index - 1].cap
    return flood_on(job)


cdef inline int flood_on(GrowJob* job) except -1 nogil:
    """Let each region that is below `high` spread from all of its cells."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef const Graph* grid = &state.pyramid.level[0]
    cdef Py_ssize_t cell
    cdef int32_t index
    scratch.candidates.count = 0
    for cell in range(grid.count):
        index = grid.label[cell]
        if index != FREE and state.region[index].load < state.region[index].high:
            append(&scratch.candidates, <int32_t>cell)
    return flood(job)


cdef inline void pin_seeds(GrowJob* job) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(1, job.seeds + 1):
        job.state.region[index].pin = top_node_of(&job.state.pyramid, seed_cell(job, index))


cdef inline void set_size_windows(GrowJob* job) noexcept nogil:
    """Exact sizes on the grid. Above it, windows wide enough for that level's nodes."""
    cdef Partition* state = &job.state
    cdef Region* region
    cdef Py_ssize_t index
    set_window(&state.region[FREE], state.region[FREE].load, 1LL << 32)
    for index in range(1, job.seeds + 1):
        region = &state.region[index]
        set_window(region, job.seed[index - 1].size, region.heaviest if state.pyramid.top else 0)


cdef inline int resize(GrowJob* job, int rounds) except -1 nogil:
    """Get as near to the sizes as this level allows. True if each is within its window."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef int64_t nodes = state.graph.count, best, now
    cdef int64_t budget = min(<int64_t>WORK_PER_SEED * job.seeds, MOST_GROW_WORK * nodes)
    cdef int stalls = 0
    budget += nodes // 2
    pin_seeds(job)
    update_borders(state, scratch)
    set_size_windows(job)
    best = total_excess(state)
    for _ in range(rounds):
        diffuse(state, scratch)
        now = total_excess(state)
        stalls = 0 if now < best - best // DIFFUSION_PROGRESS else stalls + 1
        best = min(best, now)
        if stalls >= GROW_PATIENCE:
            break
    if state.pyramid.top or state.loose:
        return balance(state, scratch, GROW_PATIENCE, budget + GROW_BASE_WORK)
    return balance(state, scratch, LONG_PATIENCE, budget + LAST_GROW_BASE_WORK)


cdef inline int trim(GrowJob* job) except -1 nogil:
    """Cut back the regions that are too large, and let those that are short take what is freed."""
    cdef Partition* state = &job.state
    cdef Py_ssize_t index
    for index in range(1, job.seeds + 1):
        if state.region[index].load > state.region[index].high:
            keep_nearest(job, <int32_t>index)
    return flood_on(job)


cdef inline int keep_nearest(GrowJob* job, int32_t index) except -1 nogil:
    """Free all of a region but the `high` cells that a search from its seed reaches first."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef Region* region = &state.region[index]
    cdef List* queue = &scratch.queue
    cdef Py_ssize_t done = 0
    cdef Neighbours around
    cdef int i
    queue.count, state.label[region.pin] = 0, FREE
    append(queue, region.pin)
    while done < queue.count:
        around = neighbours(state.graph, queue.item[done])
        done += 1
        for i in range(around.count):
            if state.label[neighbour(around, i)] == index:
                state.label[neighbour(around, i)] = FREE
                append(queue, neighbour(around, i))
        count_work(scratch, 1)
    for done in range(region.high):
        state.label[queue.item[done]] = index
    region.load = region.high
    return 0


cdef inline int resize_on_all_levels(GrowJob* job) except -1 nogil:
    """Resize the regions that are on the grid, level by level. True if all are then exact."""
    cdef Partition* state = &job.state
    cdef Scratch* scratch = &job.scratch
    cdef int64_t cells = state.pyramid.level[0].count
    cdef int rounds = TOP_ROUNDS
    cdef Py_ssize_t nodes = max(job.seeds * NODES_PER_SEED, <Py_ssize_t>FEWEST_TOP_NODES)
    coarsen(&state.pyramid, nodes, cells, cells)
    start_at_top(state, scratch)
    while state.pyramid.top:
        resize(job, rounds)
        descend(state, scratch)
        rounds = MIDDLE_ROUNDS if state.pyramid.top else GRID_ROUNDS
    return resize(job, rounds)


cdef inline int grow_regions(GrowJob* job, bint contrary, Py_ssize_t clearance) except -1 nogil:
    """Crowded seeds are untangled first, and others are not. `contrary` takes the other way."""
    job.state.saving, job.state.context = distance_saved, job
    sow(job)
    if is_crowded(job) != contrary:
        untangle(job, clearance)
    if not resize_on_all_levels(job):
        trim(job)
    return 0
