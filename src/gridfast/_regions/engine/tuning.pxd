"""Every constant that trades time for quality. None of them affects what a result guarantees.

Work is counted in nodes visited, not in seconds, so that results repeat.
"""


# Coarsening
cdef enum:
    BLOCK_SHIFT = 2  # the first level's blocks have a side of 4: a sixteenth of the cells, or less
    BLOCK = 1 << BLOCK_SHIFT
    HEAVY_NODE = 4  # times a level's mean that a node may weigh, so dense areas stay finely cut


# Moves
cdef enum:
    FM_REACH = 24  # nodes searched for a branch: enough to take an inlet along, or see round a hole
    TRANSFER_REACH = 32  # the same for balancing, until progress stalls
    REACH_GROWTH = 3  # doublings of that for each round without progress
    FM_PATIENCE = 8  # moves without a gain, beyond the half of a border that straightens a step
    EDGE_GAIN = 1024  # an edge's worth where moves pay tolls: enough to tell small tolls apart
    POLL_WORK = 1 << 19  # between looks for Ctrl-C: a few hundredths of a second


# Balancing
cdef enum:
    CHAINS = 16  # for one region in one search, beyond one for each of its borders
    STALLS_BEFORE_KICKS = 2  # kicks are costly, and chains alone nearly always do
    KICKS = 8  # for one region in one round
    KICK_HORIZON = 32  # regions that a chain may search after a kick, which keeps kicks local
    REPAIRS_PER_KICK = 2  # the second uses the room that the first has made
    PROGRESS_PERCENT = 90  # a round that leaves more of the miss than this has stalled
    LONG_PATIENCE = 12  # stalled rounds before the last balancing gives up
    GRADIENT_STEPS = 300  # for diffusion's pressures; chains mend what these leave
    GRADIENT_GAIN = 10_000  # the fall in the squared residual that is enough: 1% of the surplus
    LEAK_DIVISOR = 10_000  # a small leak from each region, so that the pressures always exist


# Masks in several components
cdef enum:
    BRIDGES_PER_COMPONENT = 3  # what a flat map can have without crossings
    DETOUR_BRIDGE = 3  # a spare bridge may be this many times as long as a needed one beside it
    LONGEST_ANCHOR_SEARCH = 24  # full cells passed; shortcuts make this enough to find room


# partition
cdef enum:
    # The first few bisections shape all the rest, so they get finer graphs and more tries. These
    # are for the group of all parts, and for the smallest groups.
    MOST_NODES = 500
    FEWEST_NODES = 32
    MOST_TRIES = 12
    FEWEST_TRIES = 4
    TOP_NODES = 4 * MOST_NODES  # one more level would be too coarse for the first bisection
    NODES_PER_PART = 16  # a node up to this share of a part is never too heavy
    MISS_PENALTY = 4  # a cut that misses its target by 1% counts as about 8% longer
    HOPELESS_PERCENT = 150  # a sweep this much longer than the best is past refining
    PARTITION_PATIENCE = 3  # stalled rounds of balancing on one level
    MANY_PARTS = 512  # from here on chains grow so long that it pays to diffuse first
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


# grow
cdef enum:
    # The top level is fine enough to show each region's shape.
    NODES_PER_SEED = 256
    FEWEST_TOP_NODES = 4000
    # Rounds of diffusion. The top level moves the bulk, and the others only tidy up.
    TOP_ROUNDS = 40
    MIDDLE_ROUNDS = 3
    GRID_ROUNDS = 1
    DIFFUSION_PROGRESS = 16  # a round that removes less than one part in this many has stalled
    GROW_PATIENCE = 2  # stalled rounds of diffusion, or of balancing above the grid
    STARVED = 8  # seeds are crowded if one in this many floods less than this part of its size
    # The budget for balancing grows with the seeds, up to a limit for each node.
    WORK_PER_SEED = 1000
    MOST_GROW_WORK = 8
    GROW_BASE_WORK = 100_000
    LAST_GROW_BASE_WORK = 500_000
    # Lanes from crowded seeds. A plain step costs 1.
    TRESPASS_TOLL = 4  # a step through another region
    FOREIGN_CORE_TOLL = 50  # ending in another region's core
    CLEARED_SHARE = 4  # at most one claimed cell in this many is opened for lanes
    LANE_WORK = 16
    LANE_BASE_WORK = 1_000_000
