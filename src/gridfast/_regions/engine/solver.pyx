"""The engine's one entry point. Rasters come flat, and every array is private to the facade."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t

from gridfast._core.arena cimport Arena, discard, hold, release, take, take_unset
from gridfast._core.common cimport count_bits, require
from gridfast._core.team cimport count_slices
from gridfast._regions.engine.cost.distance cimport bearing_of, remoteness
from gridfast._regions.engine.cost.sites cimport add_distances, take_bearings
from gridfast._regions.engine.driver cimport (
    ANNEALING, BISECTION, DRAFT, LABELS, Start, set_bounds, solve
)
from gridfast._regions.engine.graph.borders cimport boundary_length, update_borders
from gridfast._regions.engine.graph.hierarchy cimport drop_top
from gridfast._regions.engine.graph.level cimport MAIN, MOST_LOADS, Level, has_points, point_of
from gridfast._regions.engine.initial.mending cimport mend
from gridfast._regions.engine.refinement.balancing cimport balance
from gridfast._regions.engine.refinement.passes cimport refine
from gridfast._regions.engine.state cimport (
    UNSETTLED, Border, Cost, Load, Quota, Region, Scratch, State, Visit
)
from gridfast._regions.engine.tuning cimport tuning
from gridfast._space.adjacency cimport Adjacency
from gridfast._space.geometry cimport Geometry, side_of

MOST_WEIGHTS = MOST_LOADS - 1


@cython.final
cdef class Solver:
    """One problem, and `labels` as its answer so far. Those are 0 in outside cells.

    `loads` has the weights, their total and their bounds: for one weight, or for a blend of several
    and then for each. Weights are None for all 1. Bounds have an array for each field of a `Quota`.
    """

    cdef State state
    cdef Start start
    cdef Adjacency space
    cdef Geometry nowhere
    cdef list arrays  # that the state points into

    def __cinit__(
        self, Adjacency space not None, list loads not None, int32_t[::1] labels not None,
        bint is_connected, uint64_t attempt, int64_t most_work, Py_ssize_t workers, bint checked,
    ):
        cdef State* state = &self.state
        cdef Level* level = state.levels
        cdef int64_t total = loads[MAIN][1]
        require(labels.shape[0] == space.count and workers > 0 and len(loads) <= MOST_LOADS)
        self.space, self.arrays, state.attempt = space, [labels], attempt
        state.is_connected, state.first_bound = is_connected, len(loads) > 1
        state.level, state.checked, state.workers = level, checked, workers
        state.cells, state.total, state.most_work = space.inside, total, most_work
        state.cost.mass_per_cell = tuning.land_weight * total / space.inside
        level.count, level.lattice, level.rows = space.count, space.lattice, space.rows
        level.outline, level.inside, level.label = space.outline, &space.mask[0], &labels[0]
        level.geometry, self.nowhere.axes = &self.nowhere, 2
        # Only distance looks at a sketch, so all else is the same with and without one.
        if not space.geometry.is_sketch:
            self.place_nodes()
        for weights, own_total, bounds in loads:
            self.sum_quotas(
                bounds.targets, bounds.slacks, bounds.low, bounds.high, bounds.least, bounds.most
            )
            self.add_weights(weights, own_total)
        open_state(state, space.mean_area)

    def __dealloc__(self):
        while self.state.top:
            drop_top(&self.state)
        discard(&self.state.levels[0].bearing)
        release(&self.state.arena)

    cdef void place_nodes(self) noexcept:
        cdef Level* level = self.state.levels
        level.geometry, level.point = &self.space.geometry, self.space.point
        level.area = self.space.area

    cdef int sum_quotas(
        self, const double[::1] targets, const double[::1] slacks, const int64_t[::1] low,
        const int64_t[::1] high, const int64_t[::1] least, const int64_t[::1] most,
    ) except -1:
        cdef Py_ssize_t count = targets.shape[0], at
        require(0 < count == slacks.shape[0] == low.shape[0] == high.shape[0])
        require(count == least.shape[0] == most.shape[0])
        require(self.state.count in (0, count + 1))
        cdef Quota* sums = <Quota*>take(&self.state.arena, count + 1, sizeof(Quota))
        for at in range(count):
            sums[at + 1] = Quota(
                sums[at].target + targets[at], sums[at].slack + slacks[at], sums[at].low + low[at],
                sums[at].high + high[at], sums[at].least + least[at], sums[at].most + most[at],
            )
        self.state.quotas[self.state.loads], self.state.count = sums, count + 1
        return 0

    cdef int add_weights(self, const int64_t[::1] weights, double total) except -1:
        cdef State* state = &self.state
        require(total > 0 and (weights is None or weights.shape[0] == state.level.count))
        self.arrays.append(weights)
        if weights is not None:
            state.level.weight[state.loads] = &weights[0]
        state.scale[state.loads] = state.total / total
        state.loads += 1
        return 0

    def set_seeds(self, const int32_t[::1] seeds not None, const float[::1] slowness):
        """`seeds` has a cell for each label, from 0. Call this before `count_distance`."""
        require(seeds.shape[0] == self.state.count)
        require(slowness is None or slowness.shape[0] == self.state.level.count)
        self.arrays += [seeds, slowness]
        self.state.seed = &seeds[0]
        if slowness is not None:
            self.state.level.slowness = &slowness[0]

    def count_distance(
        self, bint is_straight, const float[:, ::1] noise, const int32_t[:, ::1] shifts
    ):
        """From the seeds, or else from the centres. Each region sees the noise from its shift."""
        cdef Cost* cost = &self.state.cost
        cdef bint has_seeds = self.state.seed != NULL
        self.place_nodes()
        require(has_points(self.state.level))
        # Marched distances are too rough for the strong pull that centres have.
        cdef bint is_weak = has_seeds or self.space.geometry.is_sketch
        cost.is_straight = is_straight and not self.space.geometry.is_sketch
        cost.distance = tuning.seed_pull if is_weak else tuning.centre_pull
        if self.state.loads > 1:
            cost.distance = <float>(tuning.loaded_pull * self.faintest_pull())
        cost.lobe = tuning.seed_lobe if has_seeds else tuning.lobe
        cost.most_pull = tuning.most_seed_pull if is_weak and noise is None else INFINITY
        if is_weak:
            is_marched = not cost.is_straight and noise is None
            cost.staleness = tuning.staleness if is_marched else tuning.straight_staleness
        if noise is not None:
            cost.noise_side = noise.shape[0]
            require(0 < cost.noise_side == noise.shape[1] and count_bits(cost.noise_side) == 1)
            require(shifts.shape[0] == self.state.count - 1 and shifts.shape[1] == 2)
            self.arrays += [noise, shifts]
            cost.noise, cost.noise_shift = &noise[0, 0], &shifts[0, 0]
            cost.distance = tuning.rough_pull

    cdef double faintest_pull(self) noexcept:
        """That at which a region's distances cost about as much as its boundary."""
        cdef double area = self.space.mean_area, cells = self.state.cells / (self.state.count - 1.0)
        return 1 / (area * side_of(area * cells, self.space.geometry.axes))

    def bisect(self, const int32_t[::1] groups not None, bint is_uneven):
        """Divide connected groups, of so many parts each. A group has the label of its first."""
        cdef Py_ssize_t part = 1, at
        for at in range(1, self.state.count):
            self.state.region[at].parts = 0
        for at in range(groups.shape[0]):
            require(0 < groups[at] <= self.state.count - part)
            self.state.region[part].parts = groups[at]
            part += groups[at]
        require(part == self.state.count)
        self.start.origin, self.start.is_uneven = BISECTION, is_uneven
        self.run()

    def draft(self, const double[::1] cover not None, int widest, bint trims):
        """Grow from the seeds. `cover` is by label, from 0."""
        require(cover.shape[0] == self.state.count and self.state.seed != NULL and widest >= 0)
        self.start.origin, self.start.cover = DRAFT, &cover[0]
        self.start.widest, self.start.trims = widest, trims
        self.run()

    def round(self, int widest):
        """Gather the regions, which are connected and weighed, round their centres."""
        require(widest >= 0 and self.state.cost.distance)
        self.start.origin, self.start.widest = LABELS, widest
        self.run()

    def shift(self, const int32_t[::1] home not None, double most_flow):
        """Bring mended regions within bounds, near to `home`. False if too much must flow."""
        require(home.shape[0] == self.state.level.count and self.state.flags != NULL)
        self.arrays.append(home)
        self.state.level.home, self.start.origin, self.start.most_flow = &home[0], LABELS, most_flow
        return self.run()

    def anneal(self, double nodes, int64_t work, float heat):
        """Take mended regions up to a level of so many nodes, and anneal them on the way down."""
        require(self.state.flags != NULL and work > 0)
        self.start.origin, self.start.nodes = ANNEALING, nodes
        self.start.work, self.start.heat = work, heat
        self.run()

    cdef bint run(self) except -1:
        with nogil:
            is_solved = solve(&self.state, &self.start)
        return is_solved

    def mend(self):
        """Leave each region in one piece, and give out the cells that have no label."""
        with nogil:
            mend(&self.state)

    def read_loads(self, int64_t[::1] loads not None):
        """-1 for a region that has no cell."""
        cdef Py_ssize_t at
        require(loads.shape[0] == self.state.count - 1)
        for at in range(1, self.state.count):
            loads[at - 1] = self.state.region[at].load.amount if self.state.region[at].cells else -1

    def read_costs(self, double[:, ::1] costs not None):
        """Add to two rows: half of each mended region's borders, and its distances."""
        cdef State* state = &self.state
        cdef Py_ssize_t index, at
        require(costs.shape[0] == 2 and costs.shape[1] == state.count - 1 and state.flags != NULL)
        with nogil:
            update_borders(state)
            for index in range(1, state.count):
                for at in range(state.region[index].borders):
                    costs[0, index - 1] += state.region[index].border[at].length / 2.0
            if state.cost.distance:
                add_distances(state, &costs[1, 0])

    def borders(self, double least):
        """For each pair of labels: their border's length, and that of a straight cut across both.

        Only for borders that are at least `least` times that cut.
        """
        cdef const Region* region = self.state.region
        cdef Py_ssize_t index, at
        cdef Border border
        cdef double cells, across
        with nogil:
            update_borders(&self.state)
        found = {}
        for index in range(1, self.state.count):
            for at in range(region[index].borders):
                border = region[index].border[at]
                cells = region[index].cells + region[border.to].cells
                across = cells / side_of(cells, self.state.level.geometry.axes)
                if border.to > index and border.length >= least * across:
                    found[index, border.to] = border.length, across
        return found

    @property
    def boundary(self):
        """By the borders as last listed."""
        return boundary_length(&self.state)

    @property
    def migration(self):
        """The boundary that moving a unit of weight costs as much as; 0 if nothing had to move."""
        return self.state.cost.migration

    @property
    def work(self):
        return self.state.scratch.work

    # Single phases on mended regions, for tests.

    def balance(self):
        update_borders(&self.state)
        set_bounds(&self.state)
        balance(&self.state, tuning.last_patience)

    def refine(self, int passes):
        cdef Py_ssize_t at
        update_borders(&self.state)
        set_bounds(&self.state)
        for at in range(self.state.count):
            self.state.region[at].unsettled = UNSETTLED
        refine(&self.state, passes)

    def walks(self):
        cdef State* state = &self.state
        cdef int32_t node
        take_bearings(state)
        return [
            remoteness(state, bearing_of(state, node), point_of(state.level, node))
            for node in range(<int32_t>state.level.count)
        ]


cdef int open_state(State* state, float cell_area) except -1:
    cdef Arena* arena = &state.arena
    cdef Region* region
    cdef Py_ssize_t at
    # A level in which nothing merged has a node more than the finest: that for the outside.
    state.place = <int32_t*>take_unset(arena, state.level.count + 1, sizeof(int32_t))
    state.region = <Region*>take(arena, state.count, sizeof(Region))
    cdef Load* further = <Load*>take(arena, state.count * (state.loads - 1), sizeof(Load))
    hold(arena, &state.flags)
    hold(arena, &state.cost.bearing)
    for at in range(state.count):
        region = &state.region[at]
        region.parts, region.pin, region.cell_area = at > 0, -1, cell_area
        region.further = further + at * (state.loads - 1)
        hold(arena, &region.boundary.item)
        hold(arena, &region.border)
        hold(arena, &region.contact)
    state.scratches = count_slices(state.workers, INT64_MAX)
    state.scratch = <Scratch*>take(arena, state.scratches, sizeof(Scratch))
    for at in range(state.scratches):
        open_scratch(&state.scratch[at], arena, state.count)
    state.scratch.random = state.attempt
    return 0


cdef int open_scratch(Scratch* scratch, Arena* arena, Py_ssize_t regions) except -1:
    scratch.visit, scratch.deadline = <Visit*>take(arena, regions, sizeof(Visit)), INT64_MAX
    hold(arena, &scratch.journal.item)
    hold(arena, &scratch.branch.item)
    hold(arena, &scratch.candidates.item)
    hold(arena, &scratch.queue.item)
    hold(arena, &scratch.notes.item)
    hold(arena, &scratch.offers.item)
    return hold(arena, &scratch.heap.item)
