"""Every constant that trades time for quality. None of them affects what a result guarantees.

Work is counted in nodes visited, not in seconds, so that results repeat.
"""


# Coarsening
cdef enum:
    BLOCK_SHIFT = 2  # the first level's blocks have a side of 4: a cube's cells are a word's bits
    BLOCK = 1 << BLOCK_SHIFT
    HEAVY_NODE = 4  # times a level's mean that a node may weigh, so dense areas stay finely cut
    POROUS_PERCENT = 20  # coast for each cell, above which nodes follow edges and not blocks
    CLUSTER_GROWTH = 4  # times a level's mean node that a cluster of them may be


# Moves
cdef enum:
    FM_REACH = 24  # nodes searched for a branch: enough to take an inlet along, or see round a hole
    TRANSFER_REACH = 32  # the same for balancing, until progress stalls
    REACH_GROWTH = 3  # doublings of that for each round without progress
    FM_PATIENCE = 8  # moves without a gain, beyond the half of a border that straightens a step
    EDGE_GAIN = 1024  # an edge's worth where moves pay tolls: enough to tell small tolls apart
    FM_LOSS_PERCENT = 100  # of a usual node's outline; a pass that has lost more seldom recovers
    FLAT_FM_LOSS = 6  # times that above a flat grid, where passes are cheap and corridors long
    POLL_WORK = 1 << 19  # between looks for Ctrl-C: a few hundredths of a second


# Threads
cdef enum:
    CELLS_PER_SLICE = 1 << 18  # enough to hide the cost of starting a thread
    SLICES_PER_WORKER = 4  # since slices differ in cost
    MOST_WORKERS = 16  # the serial steps leave more of them nothing to gain
    MOST_SLICES = SLICES_PER_WORKER * MOST_WORKERS
    NODE_COST = 16  # of visiting a node's neighbours, in cells of a plain pass
    SWEEP_COST = 512  # of all the sweeps of a bisection, for each node
    FM_SLICES = 8  # borders between slices wait for one thread, so more would be slower


# Balancing
cdef enum:
    CHAINS = 16  # for one region in one search, beyond one for each of its borders
    MENDED_CHAIN = 4  # regions still ahead, from which a blocked chain is mended and not dropped
    FAR_CHAIN = 24  # one this long takes the whole surplus, since more room is near its end
    STALLS_BEFORE_KICKS = 2  # kicks are costly, and chains alone nearly always do
    KICKS = 8  # for one region in one round
    KICK_HORIZON = 32  # regions that a chain may search after a kick, which keeps kicks local
    REPAIRS_PER_KICK = 2  # the second uses the room that the first has made
    PROGRESS_PERCENT = 90  # a round that leaves more of the miss than this has stalled
    LONG_PATIENCE = 12  # stalled rounds before the last balancing gives up
    GRADIENT_STEPS = 300  # for diffusion's pressures; chains mend what these leave
    GRADIENT_GAIN = 10_000  # the fall in the squared residual that is enough: 1% of the surplus
    LEAK_DIVISOR = 10_000  # a small leak from each region, so that the pressures always exist


# Recutting thin masks
cdef enum:
    TREES_PER_PEEL = 2  # before a part that misses is taken, or the search backs up
    DESCENTS_PER_POOL = 4  # the work for a pool, in passes from its first part to its last
    POOL_BASE_WORK = 200
    RECUT_WORK = 4  # the budget: for each cell, and a base for small inputs
    RECUT_BASE_WORK = 4_000_000
    MOST_RECUT_WORK = 100  # for each cell; a tiny input does better to start afresh


# Masks in several components
cdef enum:
    BRIDGES_PER_COMPONENT = 3  # what a flat map can have without crossings
    DETOUR_BRIDGE = 3  # a spare bridge may be this many times as long as a needed one beside it
    LARGE_COMPONENT = 200  # one with this part of all the cells may have to be shared by regions
    BRIDGES_PER_PAIR = 12  # of those, so that as many regions can cross
    STRETCHES_PER_SIDE = 48  # of the smaller one, with one bridge at most from each
    WIDE_DETOUR = 2  # the square of such a bridge's length may be this part of its side's
    NEAR_ANCHOR_SEARCH = 8  # full cells passed in search of the nearest room
    LONGEST_ANCHOR_SEARCH = 256  # and in search of any, since a small island may have none


# partition
cdef enum:
    # The first few bisections shape all the rest, so they get finer graphs and more tries. These
    # are for the group of all parts, and for the smallest groups.
    MOST_NODES = 500
    FEWEST_NODES = 32
    MOST_TRIES = 12
    FEWEST_TRIES = 4
    CELLS_PER_TOP_NODE = 64  # small grids get fewer of both, in proportion to their cells
    CELLS_PER_TRY = 1500
    SMALLEST_COARSENED = 400  # cells; fewer leave too few nodes to sweep
    NODES_PER_PART = 16  # a node up to this share of a part is never too heavy
    MISS_PENALTY = 4  # a cut that misses its target by 1% counts as about 8% longer
    HOPELESS_PERCENT = 150  # a sweep this much longer than the best is past refining
    PARTITION_PATIENCE = 3  # stalled rounds of balancing on one level
    COAST_PERCENT = 10  # of the outline that a group's parts will have; with more, straits matter
    SMALL_PART = 256  # cells; smaller parts count as this, since peninsulas upset any plane
    LARGE_PART = 2000  # cells; only larger parts can bend round the empty areas of uneven weights
    FEW_PARTS = 16  # so few can do that at any size
    UNEVEN_PERCENT = 50  # the mean deviation of a group's density, above which that pays
    RAGGED_PERCENT = 200  # of a square's outline; a group on the grid with more is swept
    MOST_SWEPT_CELLS = 4096  # for that, since a sweep costs a hundred times what a plane does
    BOX_PERCENT = 85  # a group that fills this much of its box is cut across its longest axis
    LATTICE_PERCENT = 103  # of the outline of squares; equal boxes within this are taken
    RIVAL_AXIS = 2  # any other is also tried across the axes that are this much shorter at most
    AIMS = 3  # at a plane's target, where the cut strands cells
    LONG_CHAIN = 22  # groups from one side to the other; with more, it pays to diffuse first
    COARSE_PASSES = 2  # FM passes are cheap above the grid
    GRID_PASSES = 1
    # Budgets for balancing: so much work for each node, and a base for small inputs.
    COARSE_WORK = 64
    COARSE_BASE_WORK = 100_000
    GRID_WORK = 4
    GRID_BASE_WORK = 1_000_000
    SQUEEZE_WORK = 16
    SQUEEZE_BASE_WORK = 2_000_000
    SQUEEZE_FACTOR = 4  # each step narrows the widened windows this much


# grow and the round style
cdef enum:
    # Networks
    MOST_CYCLES = 40
    OVERCORRECTION_PERCENT = 170  # a level that does not smooth corrects too little
    WEAK_WIRE = 4  # a wire this many times below a terminal's strongest makes no pair
    # The draft
    LIGHT_NODES = 32  # a node up to this share of a region is never too heavy
    STREAM_GAIN = 10_000  # the fall in the squared residual that is enough
    ROUGH_STREAM_GAIN = 100  # the same, before a deepening
    TRICKLE_DIVISOR = 50  # of the mean weight, which every cell drains beyond its own
    MOST_STREAMS = 12  # through one node
    FAINT_STREAM = 100  # a stream this many times below its wire's current is dropped
    DEEPENINGS = 4
    SHALLOWEST_PERCENT = 10  # of the mean depth, which even a dry channel gains
    JAM_PERCENT = 40  # of a region's current; where more passes a node unseen, nodes get smaller
    NODES_PER_LANE = 4
    REDRAFTS = 2
    CHEAP_DRAFT = 30_000  # nodes; a larger draft is made again only for bad jams
    BAD_JAM = 5  # regions through one node
    SEEDS_PER_JAM = 4  # fewer bad jams than this are left to the lanes
    WALLED_IN = 8  # floods that lack this share of their targets must break out
    OUTBREAKS = 2
    TRESPASS_LAG = 6  # waves by which a flood is slower in another region's draft
    MOST_TRIALS = 3
    TRIAL_NODES = 40_000  # in all trials together
    CALM_DIVISOR = 25  # a draft that misses by this share of the weight needs no rival
    MISS_BLEMISH = 20  # a miss of 1% is as bad as walks 20% longer
    # Walking distance
    MARGIN = 2  # nodes round a region that its march crosses too
    STRAIGHT_ENOUGH = 1000  # a walk within this share of the straight line counts as that
    ROUNDS_PER_MARCH = 3
    CHEAP_MARCH = 30_000  # nodes; a larger level below the top keeps the bearings from above
    # Prices
    PRICE_GAIN = 1000
    GRID_SAMPLING = 4  # one node of a border in so many is looked at; a power of two
    COARSE_SAMPLING = 2
    SHORT_BORDER = 6  # faces; all of a shorter one is
    DESERT_DIVISOR = 50  # of a region's mean weight, which its empty cells count for
    PINCHED_DIVISOR = 8  # a node that cannot be spared conducts this much less
    # Trades. Tensions and tolls are in percent of a node's width.
    GROW_TENSION = 200
    ROUND_TENSION = 30
    ROUGH_TENSION = 10
    FREE_TENSION_DIVISOR = 3  # free cells can make no needle of a region
    WIDE_TENSION_NODES = 30_000  # in a smaller graph, tension looks two steps round a node
    DEPTH_TOLL = 40
    OPEN_DEPTH_TOLL = 10
    DRAW_PERCENT = 40  # of the tension: the most that distance counts for
    SWAPS_PER_CONTACT = 2
    SMALL_BRANCH = 3  # nodes that may go along with one, even if that hands over too much
    NARROWEST = 3  # cells that a region keeps behind its border
    SMALLEST_PINCHED = 256  # cells; a smaller region has no room for that
    # Rounds on each level, within a budget of nodes on boundaries.
    CELLS_PER_OFFER = 10
    BASE_OFFERS = 50_000
    FEWEST_TOP_ROUNDS = 3
    MOST_TOP_ROUNDS = 12
    MIDDLE_ROUNDS = 2
    GRID_ROUNDS = 2
    CENTRING_ROUNDS = 18
    SHAKE_PERCENT = 60  # of its radius, by which a centre is moved at first
    SHAKEN_ROUNDS = 3  # for which it stays there, since borders follow by a layer a round
    MOMENTUM_PERCENT = 70  # by which a centre overshoots
    # Balancing
    COARSE_SLACK = 500  # this share of a target is near enough above the grid
    GROW_PATIENCE = 2  # stalled rounds of balancing above the grid
    # The budget for balancing grows with the seeds, up to a limit for each node.
    WORK_PER_SEED = 1000
    MOST_GROW_WORK = 8
    GROW_BASE_WORK = 100_000
    LAST_GROW_BASE_WORK = 500_000
    RENEWAL_PERCENT = 60  # the last budget is renewed while it leaves less of the miss than this
    # Lanes from crowded seeds. A plain step costs 1.
    TRESPASS_TOLL = 8  # a step through another region
    FOREIGN_END_TOLL = 500  # ending at another region's far end
    TAKEOVER_TOLL = 10  # making an older lane go another way
    LANE_ALLOWANCE = 32  # for one lane, for each node of a mean region
    LANE_WORK = 64  # for all, for each node
    LANE_BASE_WORK = 2_000_000


# rebalance
cdef enum:
    # What a good shape is worth. A boundary 1% shorter is worth moving this many percent more.
    BOUNDARY_WORTH = 24
    LAND_TOLL_DIVISOR = 16  # a cell also counts as this part of a mean one, so that deserts stay
    ROUND_TOLL_DIVISOR = 125  # a flow of 8% of the weight makes the toll 0.1, a third of a rim's
    MOST_ROUND_TOLL_PERCENT = 50  # of remoteness: enough to stop all but the swaps of stray cells
    # Of the boundary's faces. New brickwork has under 6, old up to 17, and round regions 8 to 30.
    FEWEST_STAIRS_PERCENT = 6
    MOST_STAIRS_PERCENT = 22
    # Percent on the cost of crossing a border. A rebate is below 100, so that flow never circles.
    LENGTH_MARKUP = 30  # for as much boundary as the weight is worth; refinement undoes the rest
    LENGTH_REBATE = 50
    MOST_LENGTH_MARKUP = 250  # as much as a detour through two or three more regions
    ROUND_MARKUP = 300  # for a remoteness of 1
    ROUND_REBATE = 70
    MOST_ROUND_MARKUP = 400
    DEPTH_MARKUP = 10  # beyond the first depth; three times that beyond the next
    FIRST_DEPTH_PERCENT = 10  # of the region's width
    DEPTH_GROWTH_PERCENT = 250
    # The top level. Borders that move less of a region's width stay on the grid.
    SHALLOW_PERCENT = 60
    SHALLOW_COAST_PERCENT = 10  # along a coast they soon leave strands
    NODES_PER_DEPTH = 3  # the depth that borders must move, in nodes
    NODES_PER_REGION = 64  # at least, to show its shape
    LEAST_COARSENING = 4  # a level with more than this part of the cells does not pay
    # Dividing a pair of regions afresh. A border is in percent of a cut across a square of both.
    LONG_BORDER_PERCENT = 110
    SHORT_BORDER_PERCENT = 70  # between two squares
    REDIVIDED_PERCENT = 40  # of one region's weight: about the least that it moves
    LEAST_SAVED_PERCENT = 3  # of the whole boundary, since this takes as long as a partition
    # When to plan again, in mean weights of a node on a boundary.
    REGIONS_PER_LEFTOVER = 5  # chains are quicker once only one node in so many regions is amiss
    ROUNDING_GRAINS = 2  # for each region; a smaller flow leaves no spikes
    FLOW_PROGRESS_PERCENT = 70  # a plan that leaves more of the miss than this is blocked
    # The network simplex.
    FLOW_WORK = 1000  # for each arc: far more than it needs, so only a guard
    FLOW_BASE_WORK = 100_000
