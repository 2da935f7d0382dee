"""The kernels' numbers that trade time for quality. None affects what a result guarantees.

Work is counted in nodes visited, not in seconds, so that results repeat. `tuned` and `counted` are
for experiments, and act on every thread's calls.
"""

cimport cython
from libc.stdint cimport int64_t

from types import SimpleNamespace


tuning = dict(
    # Scales
    nodes_per_region=32,  # enough to show its shape
    small_region=256,  # cells; with fewer, there is no room for a shape to matter
    large_region=2000,  # cells; with more, a region can bend round empty areas
    cheap_level=30_000,  # nodes; on fewer, the slower and better of two ways is affordable
    base_work=1_000_000,  # a few hundredths of a second, which small inputs get on top of budgets

    # Coarsening
    heavy_node=4.0,  # times a level's mean that a node may weigh
    light_nodes=24.0,  # a node up to this part of a region is never too heavy
    porous_coast=0.2,  # for each cell, above which nodes follow edges and not blocks
    cluster_growth=4.0,  # times a level's mean node that a cluster may be

    # Bisection
    top_nodes=500.0,  # for the first, which shapes all the rest
    fewest_sweeps=4,  # both ways along each axis of a flat grid
    most_sweeps=12,  # for the first
    cells_per_sweep=1500,  # so that small grids stay quick
    hopeless_sweep=1.5,  # times the best cut so far: past refining
    cut_passes=32,  # at most, since rounding can make up savings where lengths differ vastly
    miss_penalty=4.0,  # a cut that misses its target by 1% counts as about 8% longer
    coastal=0.1,  # coast over the outline of the parts; with more, straits matter
    uneven=0.5,  # the mean deviation of a group's density, above which sweeps beat planes
    ragged=2.0,  # times a square's outline; a small group with more is swept
    box_fullness=0.85,  # a group that fills this much of its box is cut across its longest axis
    rival_axis=2.0,  # any other is also tried across the axes that are this much shorter at most
    equal_boxes=1.03,  # times the outline of squares; equal boxes within this are taken

    # The draft
    nearly_full=0.9,  # from this cover on, a draft that fills the component is the better start
    stream_accuracy=0.01,  # of the currents; borders are then within a node of their places
    faint_stream=0.01,  # of an edge's current; a weaker stream is dropped
    outbreaks=2,  # drafts that let walled-in floods out
    redrafts=2,  # on levels that are finer at the jams
    jam=0.4,  # of a region's current, passing a node unseen
    bad_jam=5.0,  # regions through one node
    nodes_per_lane=4,  # across, so that lanes need not touch; also the regions for each bad jam
    trespass_cost=8,  # of a lane's step through another region, or into another lane
    foreign_end_cost=500,  # of taking a far end that a later region still needs
    lane_work=100,  # for each node
    longest_lane=200_000,  # work for a search outside its own region; chains mend what is left

    # Old labels
    shape_worth=24.0,  # a shape that is 1% better is worth moving this many percent more
    new_stairs=0.04,  # the share of the boundary that fresh parts may have in stairs
    worn_worth=3.0,  # times as much, at most, where they have more
    reluctance=0.006,  # in radii, over the share of the weight that must flow
    most_reluctance=0.4,  # enough to stop all but the swaps of stray cells
    land_weight=0.06,  # of the mean, which each cell counts for, so that deserts stay at home
    shallow=0.6,  # of a region's width; borders that move less stay on the finest level
    shallow_on_coast=0.1,  # where they soon leave strands
    nodes_per_depth=3.0,  # by which borders must move, on the level that is chosen
    shake=0.6,  # of its radius, by which a centre is moved at first

    # Distance. A pull is what a node's width of distance is worth, in outlines of the node.
    seed_pull=1.0,  # weak, since a far seed would draw its region out to a needle
    most_seed_pull=0.8,  # however far the seed is
    centre_pull=6.7,  # strong enough to round the corners of brickwork
    rough_pull=15.0,  # strong enough to follow the noise
    loaded_pull=0.6,  # over a region's width; with more, prices on several loads fray its borders
    free_boundary=0.33,  # what a border with unclaimed cells counts for; it makes no needles
    staleness=0.4,  # in widths, for each layer that a border moves on old bearings
    straight_staleness=0.1,  # less, where they are exact or noise drowns them
    march_margin=2,  # nodes round a region that its march crosses too
    straight_enough=0.001,  # a walk within this share of the straight line counts as that

    # Planning
    top_rounds=12,  # on the top level, and on every level of a routed plan
    centring_rounds=18,  # the same where centres move too
    settled=0.08,  # with seeds, rounds end at so few moves for each node on a boundary
    rounds_per_march=3,  # a border moves a layer a round, so bearings and shakes last for a few
    offers_per_cell=0.1,  # the budget for rounds, in nodes on boundaries
    trickle=0.02,  # of the mean weight, which each cell counts for, so that deserts respond
    sampling=2,  # one node of a border in so many is measured; on the finest level, half as many
    short_border=6.0,  # all of a shorter one is
    price_accuracy=0.03,  # of the flows; the next round mends the rest
    premium_sweeps=8,  # in each round; they go on from the last
    most_cycles=40,  # of multigrid; ten nearly always do
    overcorrection=1.7,  # a tier that does not smooth corrects too little
    weak_edge=0.25,  # of a node's strongest; a weaker one makes no pair
    length_markup=0.3,  # the share of a crossing's boundary that refinement does not undo
    fresh_fare=0.2,  # the boundary that a cell's crossing costs as much as, where none is at home
    most_length_markup=2.5,  # as much as a detour through two or three more regions
    routing_work=4,  # for each cell; a flow that takes longer to find is too large to carry
    leftover=0.2,  # nodes amiss for each region, below which chains are quicker than plans

    # Shifting
    branch_reach=24,  # nodes searched: enough to take an inlet along, or see round a hole
    lobe=0.4,  # of a round region, which may go along with one node while smoothing
    seed_lobe=0.1,  # less, since that may be all that a lane leads to
    lobe_reach=200,  # nodes searched for that
    fm_patience=8,  # moves without a gain, beyond the half of a border that straightens a step
    passes=2,  # on every level but a lattice, whose borders come down nearly straight

    # Balancing
    coarse_slack=0.002,  # of a target: near enough above the finest level
    patience=3,  # rounds without progress
    last_patience=6,  # the same, where the promise is at stake
    progress=0.7,  # a round that leaves more of the miss than this has stalled
    reach_doublings=3,  # of the search for branches, for each round without progress
    kicks=8,  # for each region that is still out, in a bold round
    repairs=2,  # of both sides, after a kick
    horizon=32,  # regions, within which their chains must end
    chains=16,  # for one region in one round, beyond one for each of its borders
    balancing_work=4,  # for each cell, in chains and again in recombination
    coarse_balancing_work=64,  # for each node
    recombining_work=100,  # for each cell at most; a tiny input does better to start afresh
    pool_work=200,  # the least for one pool
    descents_per_pool=4,  # from its first part to its last
    trees_per_peel=2,  # before a part that misses is taken, or the search backs up

    # Annealing. Heats are in usual losses, and so are the costs of a node too many.
    heat=0.09,  # the first, where no search chooses it
    cold=0.015,  # the last
    stiffness=0.03,  # of the springs at first
    stiffness_of_several=0.006,  # less, since a move must then suit the springs of all
    stiffening=1.2,  # by which its fourth root grows
    fine=8.0,  # in comparing two states that have as many regions out
    work_per_region=1200,  # on each level, for several loads
    work_per_contact=10,  # and for each node on a boundary
    annealing_work=10,  # for each cell, at most
    most_force=100.0,  # over a connected region's width in nodes; more would fray its borders
    overtime=4.0,  # times the work more, at most, while a few are still out on the finest level
    founding_tries=16,  # nodes looked at for a region's new piece, after a sweep

    # Islets
    near_anchor_search=8,  # full cells passed in search of the nearest room
    longest_anchor_search=256,  # and in search of any, since a small island may have none
)

cdef dict stages = None


cdef int count_stage(const char* name, bint improved, int64_t work) except -1 nogil:
    if stages is None:
        return 0
    with gil:
        stage = stages.setdefault(name.decode(), SimpleNamespace(entered=0, improved=0, work=0))
        stage.entered += 1
        stage.improved += improved
        stage.work += work
    return 0


@cython.final
cdef class tuned:
    """A context with other values for some of the numbers."""

    cdef Tuning before, during

    def __cinit__(self, **changes):
        cdef dict values = tuning
        if unknown := changes.keys() - values.keys():
            raise KeyError(f"the tuning has no {', '.join(sorted(unknown))}")
        self.during = values | changes

    def __enter__(self):
        global tuning
        self.before, tuning = tuning, self.during

    def __exit__(self, *raised):
        global tuning
        tuning = self.before


@cython.final
cdef class counted:
    """A context that gives, for each stage, how often it was entered and helped, and its work."""

    def __enter__(self):
        global stages
        stages = {}
        return stages

    def __exit__(self, *raised):
        global stages
        stages = None
