from libc.stdint cimport int64_t


cdef enum:
    NODE_COST = 16  # of visiting a node's neighbours, in cells of a plain pass


cdef struct Tuning:
    int nodes_per_region, small_region, large_region, cheap_level, base_work
    double heavy_node, light_nodes, porous_coast, cluster_growth
    int fewest_sweeps, most_sweeps, cells_per_sweep, cut_passes
    double top_nodes, hopeless_sweep, miss_penalty, coastal, uneven, ragged, box_fullness
    double rival_axis, equal_boxes
    int outbreaks, redrafts, nodes_per_lane, trespass_cost, foreign_end_cost, lane_work
    int longest_lane
    double nearly_full, stream_accuracy, faint_stream, jam, bad_jam
    double shape_worth, new_stairs, worn_worth, reluctance, most_reluctance, land_weight, shallow
    double shallow_on_coast, nodes_per_depth, shake
    int march_margin
    double seed_pull, most_seed_pull, centre_pull, rough_pull, loaded_pull, free_boundary, staleness
    double straight_staleness, straight_enough
    int top_rounds, centring_rounds, rounds_per_march, sampling, premium_sweeps, most_cycles
    int routing_work
    double offers_per_cell, trickle, short_border, price_accuracy, overcorrection, weak_edge
    double settled, length_markup, fresh_fare, most_length_markup, leftover
    int branch_reach, lobe_reach, fm_patience, passes
    double lobe, seed_lobe
    int patience, last_patience, reach_doublings, chains, balancing_work, coarse_balancing_work
    int kicks, repairs, horizon, recombining_work, pool_work, descents_per_pool, trees_per_peel
    double coarse_slack, progress
    double cold, heat, stiffness, stiffness_of_several, stiffening, fine, overtime
    double most_force
    int work_per_region, work_per_contact, annealing_work, founding_tries
    int near_anchor_search, longest_anchor_search


cdef Tuning tuning


cdef int count_stage(const char* name, bint improved, int64_t work) except -1 nogil
