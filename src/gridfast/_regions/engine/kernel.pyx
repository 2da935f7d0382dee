"""The engine's entry points. Rasters come flat, and every array is private to the facade."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from gridfast._core.common cimport require
from gridfast._core.containers cimport List, zeros
from gridfast._regions.engine.dividing.partition cimport PartitionJob, divide
from gridfast._regions.engine.dividing.quotas cimport sum_quotas
from gridfast._regions.engine.dividing.splitting cimport close_groups, open_groups
from gridfast._regions.engine.growing.grow cimport grow_regions
from gridfast._regions.engine.growing.job cimport Demand, GrowJob, close_grow_job
from gridfast._regions.engine.growing.market cimport Market, close_market, open_market
from gridfast._regions.engine.growing.rounding cimport RoundJob, round_parts
from gridfast._regions.engine.moving.borders cimport update_borders
from gridfast._regions.engine.pyramid.coarsening cimport MAX_LEVELS
from gridfast._regions.engine.rebalancing.mending cimport mend
from gridfast._regions.engine.rebalancing.pairing cimport find_partners, length_between
from gridfast._regions.engine.rebalancing.rebalance cimport (
    RebalanceJob, close_rebalance, rebalance_regions
)
from gridfast._regions.engine.scratch cimport Scratch, close_scratch, fork_scratch, open_scratch
from gridfast._regions.engine.space.anchoring cimport find_anchors, spread_anchors
from gridfast._regions.engine.space.bridging cimport find_bridges
from gridfast._regions.engine.space.components cimport (
    LineRuns, close_line_runs, find_components, paint_components
)
from gridfast._regions.engine.space.crossings cimport Crossings
from gridfast._regions.engine.space.nearest cimport find_nearest
from gridfast._regions.engine.space.topology cimport AXES, Topology, close_topology, open_topology
from gridfast._regions.engine.state cimport Partition, close_partition, open_partition
from gridfast._regions.engine.team cimport Task, run_slice
from gridfast._regions.engine.tuning cimport (
    DEPTH_TOLL, GROW_TENSION, MOST_WORKERS, OPEN_DEPTH_TOLL, ROUGH_TENSION, ROUND_TENSION
)

from gridfast._core.workers import run_chunks

include "inputs.pxi"


@cython.internal
cdef class Slices:
    """A step of the engine, as `run_chunks` calls it."""

    cdef Task task
    cdef void* job
    cdef Py_ssize_t count, slices

    def __call__(self, Py_ssize_t turn, Py_ssize_t stop):
        with nogil:
            run_slice(self.task, self.job, self.count, self.slices, turn)


cdef int on_threads(
    Task task, void* job, Py_ssize_t count, Py_ssize_t slices, Py_ssize_t workers
) except -1 with gil:
    cdef Slices step = Slices()
    step.task, step.job, step.count, step.slices = task, job, count, slices
    run_chunks(step, slices, 1, min(workers, MOST_WORKERS))
    return 0


@cython.final
cdef class Engine:
    """The jobs on one space. Each returns the work that it did."""

    cdef Topology grid
    cdef const uint8_t[::1] inside
    cdef bint checked

    def __cinit__(
        self, const uint8_t[::1] inside not None, tuple shape, tuple wrap,
        const int64_t[::1] bridges, Py_ssize_t workers, bint checked,
    ):
        cdef Py_ssize_t count = 0 if bridges is None else bridges.shape[0]
        cdef const int64_t* bridge = NULL
        cdef int axis
        require(len(shape) == len(wrap) == AXES)
        require(inside.shape[0] == shape[0] * shape[1] * shape[2] > 0)
        for axis in range(AXES):
            self.grid.shape[axis], self.grid.wrap[axis] = shape[axis], wrap[axis]
        require(workers > 0)
        self.grid.team.workers, self.grid.team.on_threads = workers, on_threads
        self.inside, self.checked = inside, checked
        if count:
            bridge = &bridges[0]
        with nogil:
            open_topology(&self.grid, &inside[0], bridge, count)

    def __dealloc__(self):
        close_topology(&self.grid)

    def components(self, int32_t[::1] labels not None):
        """Number the components in `labels`, which is all 0; return their sizes as int32 bytes.

        With fewer than two, return None and leave `labels` alone.
        """
        cdef LineRuns runs
        cdef int32_t count
        cdef int32_t* sizes = NULL
        require(labels.shape[0] == self.grid.cells)
        memset(&runs, 0, sizeof(LineRuns))
        try:
            with nogil:
                count = find_components(&self.grid, &self.inside[0], &runs)
                if count > 1:
                    sizes = <int32_t*>zeros(count + 1, sizeof(int32_t))
                    paint_components(&runs, &labels[0], sizes)
            return (<char*>sizes)[:(count + 1) * sizeof(int32_t)] if count > 1 else None
        finally:
            close_line_runs(&runs)
            free(sizes)

    def bridges(self, const int32_t[::1] components not None, const int64_t[::1] sizes not None):
        """The two cells of each bridge that would join the components, as int32 bytes."""
        cdef List found = List(NULL, 0, 0)
        cdef Crossings crossings
        require(components.shape[0] == self.grid.cells and sizes.shape[0] > 2)
        memset(&crossings, 0, sizeof(Crossings))
        crossings.grid, crossings.component, crossings.sizes = &self.grid, &components[0], &sizes[0]
        crossings.components = <int32_t>(sizes.shape[0] - 1)
        try:
            with nogil:
                find_bridges(&crossings, &self.inside[0], &found)
            return (<char*>found.item)[:found.count * sizeof(int32_t)]
        finally:
            free(found.item)

    def anchors(
        self,
        const uint8_t[::1] islets not None,
        const int32_t[::1] components not None,
        int64_t[::1] distances not None,
        int32_t[:, ::1] ends not None,
    ):
        """Fill in, by component, the shortest crossing from each of `islets` to this space."""
        require(islets.shape[0] == components.shape[0] == self.grid.cells)
        require(ends.shape[0] == 2 and ends.shape[1] == distances.shape[0] > 0)
        cdef int32_t* nearest = <int32_t*>zeros(self.grid.cells, sizeof(int32_t))
        try:
            with nogil:
                find_nearest(&self.grid, &self.inside[0], &islets[0], nearest)
                find_anchors(
                    &self.grid, &islets[0], &components[0], nearest, &distances[0], &ends[0, 0],
                    &ends[1, 0],
                )
        finally:
            free(nearest)

    def spread_anchors(
        self, int64_t capacity, const int64_t[::1] weights not None, int32_t[:, ::1] ends not None
    ):
        """Move the second of each islet's `ends` along the coast, so that few share a cell."""
        require(ends.shape[0] == 2 and ends.shape[1] == weights.shape[0] > 0)
        with nogil:
            spread_anchors(
                &self.grid, capacity, weights.shape[0], &weights[0], &ends[0, 0], &ends[1, 0]
            )

    cdef int open(
        self, Partition* state, Scratch* scratch, const int64_t[::1] weights, int32_t[::1] labels,
        Py_ssize_t regions, uint64_t seed,
    ) except -1:
        require(labels.shape[0] == self.grid.cells and regions > 0)
        require(weights is None or weights.shape[0] == self.grid.cells)
        state.checked = self.checked
        cdef const int64_t* weight = NULL
        if weights is not None:
            weight = &weights[0]
        open_partition(state, &self.grid, weight, &labels[0], regions)
        open_scratch(scratch, self.grid.cells, regions, seed)
        return fork_scratch(scratch, &self.grid.team, regions)

    def partition(
        self,
        const int64_t[::1] weights,
        const int32_t[::1] groups not None,
        const double[::1] targets not None,
        const double[::1] slacks not None,
        const int64_t[::1] low not None,
        const int64_t[::1] high not None,
        uint64_t seed,
        int first_sweep,
        bint diffuses,
        bint insists,
        bint is_uneven,
        int32_t[::1] labels not None,
        int64_t[::1] loads not None,
    ):
        """Divide each connected group in `labels` among its parts, and fill in `loads`.

        `groups` has the number of parts of each; its label is that of the first. `weights` is None
        for all 1. `low` and `high` bound each part's load.
        """
        cdef Py_ssize_t parts = loads.shape[0], part, group
        cdef PartitionJob job
        require(low.shape[0] == high.shape[0] == parts > 0)
        require(targets.shape[0] == slacks.shape[0] == parts)
        memset(&job, 0, sizeof(job))
        job.parts = job.groups.parts = parts
        job.groups.seed, job.groups.first_sweep, job.diffuses = seed, first_sweep, diffuses
        job.groups.is_uneven, job.insists = is_uneven, insists
        try:
            self.open(&job.state, &job.scratch, weights, labels, parts, seed)
            job.groups.quotas = sum_quotas(&targets[0], &slacks[0], &low[0], &high[0], parts)
            open_groups(&job.groups, &job.state, &job.scratch)
            part = 1
            for group in range(groups.shape[0]):
                require(0 < groups[group] <= parts + 1 - part)
                job.state.region[part].parts = groups[group]
                part += groups[group]
            require(part == parts + 1)
            with nogil:
                divide(&job)
            for part in range(parts):
                loads[part] = job.state.region[part + 1].load
            return job.scratch.work
        finally:
            close_groups(&job.groups)
            close_scratch(&job.scratch)
            close_partition(&job.state)

    cdef int set_market(
        self, Market* market, Partition* state, Scratch* scratch, const float[:, ::1] noise,
        const int32_t[:, ::1] shifts,
    ) except -1:
        if noise is None:
            return open_market(market, state, scratch, NULL)
        market.noise, market.noise_side = &noise[0, 0], noise.shape[0]
        require(noise.shape[1] == noise.shape[0] > 0 and noise.shape[0] & (noise.shape[0] - 1) == 0)
        require(shifts.shape[0] == state.count - 1 and shifts.shape[1] == 2)
        return open_market(market, state, scratch, &shifts[0, 0])

    def grow(
        self,
        const int64_t[::1] weights,
        const float[::1] cost,
        const int64_t[:, ::1] demands not None,
        const float[:, ::1] noise,
        const int32_t[:, ::1] shifts,
        int64_t total,
        int shift,
        bint is_open,
        bint trims,
        int first_trial,
        uint64_t seed,
        int32_t[::1] labels not None,
        int64_t[::1] loads not None,
    ):
        """Fill `labels`, which is all zero, and `loads`. Each row of `demands` is a `Demand`.

        The draft's nodes have a side of at most 2^shift.
        """
        cdef Py_ssize_t count = loads.shape[0], index
        cdef GrowJob job
        require(demands.shape[0] == count > 0 and demands.shape[1] * 8 == sizeof(Demand))
        require(0 <= shift < MAX_LEVELS and (cost is None or cost.shape[0] == self.grid.cells))
        memset(&job, 0, sizeof(job))
        job.demand, job.total = <const Demand*>&demands[0, 0], total
        job.levels, job.halves = shift - (shift > 1), shift == 1
        job.open, job.trims, job.trial = is_open, trims, first_trial
        job.market.tension = (GROW_TENSION if noise is None else ROUGH_TENSION) / 100.0
        job.market.depth_toll = (
            OPEN_DEPTH_TOLL if is_open or noise is not None else DEPTH_TOLL
        ) / 100.0
        if cost is not None:
            job.terrain.cost = &cost[0]
        try:
            self.open(&job.state, &job.scratch, weights, labels, count, seed)
            self.set_market(&job.market, &job.state, &job.scratch, noise, shifts)
            with nogil:
                grow_regions(&job)
            for index in range(count):
                loads[job.demand[index].label - 1] = job.state.region[index + 1].load
            return job.scratch.work
        finally:
            close_grow_job(&job)

    def round(
        self,
        const int64_t[::1] weights,
        const int64_t[::1] low not None,
        const int64_t[::1] high not None,
        const float[:, ::1] noise,
        const int32_t[:, ::1] shifts,
        int levels,
        int32_t[::1] labels not None,
        int64_t[::1] loads not None,
    ):
        """Gather the connected parts in `labels` round their centres, and fill in `loads`."""
        cdef Py_ssize_t parts = loads.shape[0], part
        cdef RoundJob job
        require(low.shape[0] == high.shape[0] == parts > 0 and 0 <= levels < MAX_LEVELS)
        memset(&job, 0, sizeof(job))
        job.low, job.high, job.levels = &low[0], &high[0], levels
        job.market.squared = True
        job.market.tension = (ROUND_TENSION if noise is None else ROUGH_TENSION) / 100.0
        try:
            self.open(&job.state, &job.scratch, weights, labels, parts, 0)
            self.set_market(&job.market, &job.state, &job.scratch, noise, shifts)
            with nogil:
                round_parts(&job)
            for part in range(parts):
                loads[part] = job.state.region[part + 1].load
            return job.scratch.work
        finally:
            close_market(&job.market)
            close_scratch(&job.scratch)
            close_partition(&job.state)

    def mend(
        self, const int64_t[::1] weights, Py_ssize_t regions, Py_ssize_t inside,
        int32_t[::1] labels not None,
    ):
        """Leave each region in one piece, and give out the cells that have no label."""
        cdef RebalanceJob job
        memset(&job, 0, sizeof(job))
        try:
            self.open(&job.state, &job.scratch, weights, labels, regions, 0)
            with nogil:
                mend(&job.state, &job.scratch, inside)
        finally:
            close_rebalance(&job)

    def rebalance(
        self,
        const int64_t[::1] weights,
        const int32_t[::1] home not None,
        const double[::1] targets not None,
        const double[::1] allowed not None,
        const int64_t[::1] low not None,
        const int64_t[::1] high not None,
        Py_ssize_t inside,
        uint64_t seed,
        bint recuts,
        int32_t[::1] labels not None,
        int64_t[::1] loads not None,
        int32_t[::1] partners not None,
    ):
        """Mend `labels` and bring their loads within `low` and `high`, keeping cells at `home`.

        If a region has no cell, its load is -1, and the labels are only mended. Pairs with too
        long a border become `partners`, by label. Returns the weight worth moving to save an edge.
        """
        cdef Py_ssize_t parts = loads.shape[0], part
        cdef RebalanceJob job
        require(low.shape[0] == high.shape[0] == parts and home.shape[0] == self.grid.cells)
        require(targets.shape[0] == allowed.shape[0] == partners.shape[0] - 1 == parts)
        partners[:] = 0
        memset(&job, 0, sizeof(job))
        try:
            self.open(&job.state, &job.scratch, weights, labels, parts, seed)
            job.low, job.high, job.home, job.recuts = &low[0], &high[0], &home[0], recuts
            job.targets, job.allowed = &targets[0], &allowed[0]
            with nogil:
                rebalance_regions(&job, inside)
                if job.routes.discs == NULL:
                    find_partners(&job.state, job.routes.edge_worth, &partners[0])
            for part in range(parts):
                loads[part] = job.state.region[part + 1].load
                loads[part] -= not job.state.region[part + 1].cells
            return job.routes.edge_worth
        finally:
            close_rebalance(&job)

    def partner_borders(
        self, const int32_t[::1] partners not None, Py_ssize_t inside,
        int32_t[::1] labels not None, int64_t[::1] lengths not None,
    ):
        """Fill in the length of each region's border with its partner."""
        cdef RebalanceJob job
        cdef int32_t region
        require(lengths.shape[0] == partners.shape[0])
        memset(&job, 0, sizeof(job))
        try:
            self.open(&job.state, &job.scratch, None, labels, partners.shape[0] - 1, 0)
            with nogil:
                mend(&job.state, &job.scratch, inside)
                update_borders(&job.state, &job.scratch)
                for region in range(<int32_t>partners.shape[0]):
                    lengths[region] = length_between(&job.state, region, partners[region])
        finally:
            close_rebalance(&job)
