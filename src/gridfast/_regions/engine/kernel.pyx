"""The engine's entry points. Rasters come flat, and every array is private to the facade."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from gridfast._core.common cimport require
from gridfast._regions.engine.bisection cimport close_bisector
from gridfast._regions.engine.grow cimport GrowJob, Seed, grow_regions
from gridfast._regions.engine.partition cimport PartitionJob, divide
from gridfast._regions.engine.scratch cimport Scratch, close_scratch, open_scratch
from gridfast._regions.engine.state cimport Partition, close_partition, open_partition
from gridfast._regions.engine.topology cimport AXES, Topology, close_topology, open_topology


cdef class Engine:
    """The jobs on one space. Each returns the work that it did."""

    cdef Topology grid
    cdef bint checked

    def __cinit__(
        self, const uint8_t[::1] inside not None, tuple shape, tuple wrap,
        const int64_t[::1] bridges not None, bint checked,
    ):
        cdef Py_ssize_t count = bridges.shape[0]
        cdef int axis
        require(len(shape) == len(wrap) == AXES)
        require(inside.shape[0] == shape[0] * shape[1] * shape[2] > 0)
        for axis in range(AXES):
            self.grid.shape[axis], self.grid.wrap[axis] = shape[axis], wrap[axis]
        self.checked = checked
        with nogil:
            open_topology(&self.grid, &inside[0], &bridges[0] if count else NULL, count)

    def __dealloc__(self):
        close_topology(&self.grid)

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
        return open_scratch(scratch, self.grid.cells, regions, seed)

    def partition(
        self,
        const int64_t[::1] weights,
        const double[::1] targets not None,
        const double[::1] slacks not None,
        const int64_t[::1] low not None,
        const int64_t[::1] high not None,
        uint64_t seed,
        int first_sweep,
        bint diffuses,
        int32_t[::1] labels not None,
        int64_t[::1] loads not None,
    ):
        """Divide the cells that `labels` has as 1, which are connected, and fill in `loads`.

        `weights` is None for all 1. `targets` and `slacks` are running sums from 0; `low` and
        `high` bound each part's load.
        """
        cdef Py_ssize_t parts = loads.shape[0], part
        cdef PartitionJob job
        require(low.shape[0] == high.shape[0] == parts > 0)
        require(targets.shape[0] == slacks.shape[0] == parts + 1)
        memset(&job, 0, sizeof(job))
        job.parts, job.low, job.high = parts, &low[0], &high[0]
        job.first_sweep, job.diffuses = first_sweep, diffuses
        job.bisector.state, job.bisector.scratch = &job.state, &job.scratch
        job.bisector.targets, job.bisector.slacks = &targets[0], &slacks[0]
        try:
            self.open(&job.state, &job.scratch, weights, labels, parts, seed)
            with nogil:
                divide(&job)
            for part in range(parts):
                loads[part] = job.state.region[part + 1].load
            return job.scratch.work
        finally:
            close_bisector(&job.bisector)
            close_scratch(&job.scratch)
            close_partition(&job.state)

    def grow(
        self,
        const int32_t[:, ::1] seeds not None,
        const double[:, ::1] noise not None,
        uint64_t seed,
        bint contrary,
        Py_ssize_t clearance,
        int32_t[::1] labels not None,
        int64_t[::1] sizes not None,
    ):
        """Fill `labels`, which is all zero, and `sizes`. Each row of `seeds` is a `Seed`."""
        cdef Py_ssize_t side = noise.shape[0], index
        cdef GrowJob job
        require(seeds.shape[0] == sizes.shape[0] > 0 and seeds.shape[1] * 4 == sizeof(Seed))
        require(noise.shape[1] == side > 0 and side & (side - 1) == 0)
        memset(&job, 0, sizeof(job))
        job.seed, job.seeds = <const Seed*>&seeds[0, 0], seeds.shape[0]
        job.noise, job.side = &noise[0, 0], side
        try:
            self.open(&job.state, &job.scratch, None, labels, job.seeds, seed)
            with nogil:
                grow_regions(&job, contrary, clearance)
            for index in range(job.seeds):
                sizes[index] = job.state.region[index + 1].load
            return job.scratch.work
        finally:
            close_scratch(&job.scratch)
            close_partition(&job.state)
