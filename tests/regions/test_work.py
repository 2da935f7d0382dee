"""No job does far more than it needs to. Work is counted in nodes visited, so these repeat."""

import numpy as np
import pytest
from engine_problems import work_of

from gridfast import grow, partition, rebalance


@pytest.mark.parametrize("parts", [1024, 2500])
def test_rebalancing_for_a_hot_corner_costs_a_few_fresh_partitions_at_most(parts):
    weights = np.ones((500, 500), int)
    before = partition(weights, parts)
    weights[:62, :62] = 4
    assert work_of(rebalance, before, weights) <= 5 * work_of(partition, weights, parts)


def test_halving_the_regions_costs_a_few_fresh_partitions_at_most():
    weights = np.random.default_rng(0).integers(1, 4, (500, 500))
    before = partition(weights, 1000)
    assert work_of(rebalance, before, weights, 500) <= 5 * work_of(partition, weights, 500)


def test_round_parts_of_a_volume_cost_in_proportion_to_flat_ones():
    """With 200 cells, a part has 2.5 times as many on its boundary, and over twice the borders."""
    solid, flat = (
        work_of(partition, np.ones(shape), 589, style="round") for shape in ((49,) * 3, (343, 343))
    )
    assert solid <= 6 * flat


@pytest.mark.parametrize("count", [1000, 10_000])
def test_bridges_on_one_cell_cost_in_proportion_to_their_number(count):
    cells = np.random.default_rng(0).permutation(np.argwhere(np.ones((300, 300))))
    seeds, hub, ends = cells[:50], cells[50], cells[51 : 51 + count]
    bridges = np.stack([np.broadcast_to(hub, ends.shape), ends], axis=1)
    # One bridge is enough for distances to be marched.
    work, least = (work_of(grow, (300, 300), seeds, bridges=bridges[:n]) for n in (count, 1))
    assert work <= least + 2000 * count
