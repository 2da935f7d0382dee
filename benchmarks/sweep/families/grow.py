"""The families of `grow`."""

from typing import Any

import numpy as np
import region_inputs as inputs
from rebalance import drift

from .. import grounds
from ..cache import made
from ..cases import Case, Draw, call
from ..grounds import Ground

_MAPS = "floor plan", "ocean", "land", "horse"


def _case(ground: Ground, seeds: np.ndarray, **options: Any) -> Case:
    grow = call("grow", space=ground.mask, seeds=seeds, bridges=ground.bridges, **options)
    return Case(ground.name, grow)


def _scattered(draw: Draw, ground: Ground, fewest: int, most: int) -> np.ndarray:
    return inputs.random_seeds(ground.mask, draw.count(fewest, most, ground.mask), draw.rng)


def open_grid(draw: Draw) -> Case:
    ground = grounds.uniform(draw, 500_000)
    seeds = _scattered(draw, ground, 2, 200)
    shares = draw.rng.uniform(1, 4, len(seeds))
    sizes = (shares / shares.sum() * ground.mask.size * draw.real(0.3, 0.95)).astype(int)
    options = {"equal": {}, "shares": {"shares": shares}, "sizes": {"sizes": sizes}}
    return _case(ground, seeds, **options[draw.in_turn(list(options))])


def maps(draw: Draw) -> Case:
    ground = grounds.masked(draw, 300_000, _MAPS)
    return _case(ground, _scattered(draw, ground, 2, 60))


def unequal(draw: Draw) -> Case:
    """Shares that differ a hundredfold, so that small regions lie in the lee of large ones."""
    ground = draw.in_turn([grounds.uniform, grounds.ocean])(draw, 300_000)
    seeds = _scattered(draw, ground, 2, 60)
    return _case(ground, seeds, shares=100 ** draw.rng.random(len(seeds)))


def planted(draw: Draw) -> Case:
    ground = grounds.masked(draw, 200_000, _MAPS)
    seeds, cover = _scattered(draw, ground, 3, 100), draw.pick(0.7, 0.95, 1, 1)
    return _case(ground, seeds, sizes=inputs.planted_sizes(ground.mask, seeds, cover, draw.rng))


def cost(draw: Draw) -> Case:
    ground = grounds.masked(draw, 300_000, _MAPS)
    hills = drift(ground.mask.shape, draw.real(0.4, 1), draw.rng)
    return _case(ground, _scattered(draw, ground, 3, 60), cost=hills)


def sites(draw: Draw) -> Case:
    ground = grounds.bridged(draw, grounds.country(draw, (300_000,)))
    seeds = grounds.sites(draw, ground, draw.count(5, 200, ground.mask))
    return _case(ground, seeds, weights=ground.weights, tolerance=draw.tolerance())


def tolerance(draw: Draw) -> Case:
    ground = grounds.bridged(draw, grounds.country(draw, (300_000,)))
    seeds = grounds.depots(draw, ground)
    case = _case(ground, seeds, weights=ground.weights, tolerance=draw.in_turn([0.1, 0.3, 1.0]))
    case.extras = ("walk_over_least",)
    return case


def _town(side: int, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return inputs.town(side, count, np.random.default_rng(seed))


def towns(draw: Draw) -> Case:
    side = draw.whole(250, 450)
    ground = grounds.evenly("town", np.ones((side, side), bool))
    seeds, sizes = made(_town, side, draw.count(20, 400, ground.mask), draw.whole(1, 10**6))
    return _case(ground, seeds, sizes=sizes)


def many_seeds(draw: Draw) -> Case:
    ground = draw.in_turn([grounds.uniform, grounds.ocean])(draw, 600_000)
    return _case(ground, _scattered(draw, ground, 300, 5000))


def tiles(draw: Draw) -> Case:
    """A few cells for each seed, in sizes that can be met."""
    ground = grounds.uniform(draw, 40_000)
    seeds = inputs.random_seeds(ground.mask, ground.mask.size // draw.whole(4, 25), draw.rng)
    cover = draw.in_turn([0.8, 1])
    return _case(ground, seeds, sizes=inputs.planted_sizes(ground.mask, seeds, cover, draw.rng))


def volumes(draw: Draw) -> Case:
    ground = grounds.volume(draw, 200_000)
    return _case(ground, _scattered(draw, ground, 3, 200))


FAMILIES = (
    open_grid,
    maps,
    unequal,
    planted,
    cost,
    sites,
    tolerance,
    towns,
    many_seeds,
    tiles,
    volumes,
)
