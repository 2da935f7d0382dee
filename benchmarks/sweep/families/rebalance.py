"""The families of `rebalance`. The reference build makes the labels that they start from."""

from typing import Any

import numpy as np
from rebalance import drift

from .. import grounds
from ..cases import Case, Draw, HotSpot, call
from ..grounds import Ground


def _start(draw: Draw, ground: Ground, count: int, **options: Any) -> np.ndarray:
    space = {"mask": ground.mask, "bridges": ground.bridges}
    return draw.make("partition", weights=ground.weights, parts=count, **space, **options)


def _case(ground: Ground, labels: np.ndarray, weights: np.ndarray, **options: Any) -> Case:
    shared = {"weights": weights, "bridges": ground.bridges, **options}
    return Case(ground.name, call("rebalance", labels=labels, **shared))


def _beside_fresh(case: Case, *extras: str) -> Case:
    fresh = {"parts": len(case.shares), "mask": case.mask, "labels": None}
    case.rival = call("partition", **case.call.arguments | fresh)
    case.extras += extras or ("boundary_over_fresh", "time_over_fresh")
    return case


def _drifted(draw: Draw, ground: Ground, count: int, **options: Any) -> Case:
    tolerance = draw.pick(0.005, 0.01, 0.01, 0.02)
    labels = _start(draw, ground, count, tolerance=tolerance, **options)
    weights = ground.weights * drift(labels.shape, draw.real(0.03, 0.15), draw.rng)
    return _case(ground, labels, weights, tolerance=tolerance)


def _any_ground(draw: Draw, most: int) -> Ground:
    return draw.in_turn(
        [
            lambda: grounds.weighted(draw, most),
            lambda: grounds.masked(draw, most),
            lambda: grounds.mainland(draw),
            lambda: grounds.bridged(draw, grounds.country(draw)),
        ]
    )()


def drift_short(draw: Draw) -> Case:
    ground = _any_ground(draw, 800_000)
    return _beside_fresh(_drifted(draw, ground, draw.count(8, 2000, ground.mask, 100)))


def drift_round(draw: Draw) -> Case:
    ground = _any_ground(draw, 500_000)
    case = _drifted(draw, ground, draw.count(8, 500, ground.mask, 100), style="round")
    case.extras = ("spread",)
    return case


def hot_spot(draw: Draw) -> Case:
    ground = grounds.uniform(draw)
    labels = _start(draw, ground, draw.count(16, 10_000, ground.mask, 100))
    side = round(min(labels.shape) * draw.real(0.08, 0.25))
    row, col = draw.pick((0, 0), draw.rng.integers(np.subtract(labels.shape, side)))
    weights = ground.weights.copy()
    weights[row : row + side, col : col + side] = draw.whole(2, 8)
    return _beside_fresh(_case(ground, labels, weights))


def count_change(draw: Draw) -> Case:
    ground = _any_ground(draw, 500_000)
    count = draw.count(8, 1000, ground.mask, 200)
    factor, more = draw.in_turn([(1, 1), (1, -1), (1.25, 0), (0.8, 0), (2, 0), (0.5, 0)])
    parts = round(count * factor) + more
    return _beside_fresh(_case(ground, _start(draw, ground, count), ground.weights, parts=parts))


def islands(draw: Draw) -> Case:
    ground = grounds.with_islands(draw)
    return _drifted(draw, ground, draw.count(8, 300, ground.mask), islands="split")


def territories(draw: Draw) -> Case:
    ground = grounds.bridged(draw, grounds.country(draw, (300_000,)))
    seeds = grounds.depots(draw, ground)
    space = {"space": ground.mask, "bridges": ground.bridges}
    labels = draw.make("grow", seeds=seeds, weights=ground.weights, **space)
    weights = ground.weights * drift(labels.shape, draw.real(0.01, 0.1), draw.rng)
    case = _case(ground, labels, weights)
    case.call = case.call._replace(optional={"seeds": seeds})
    case.extras = "seeds_lost", "detour_over_before"
    return case


def mesh(draw: Draw) -> Case:
    ground, points = grounds.mesh(draw)
    labels = _start(draw, ground, draw.count(8, 128, ground.mask))
    field = drift((100, 100), draw.real(0.03, 0.3), draw.rng)
    weights = field[tuple((100 * points).astype(int).T)].repeat(2)[None]
    case = _beside_fresh(_case(ground, labels, weights))
    case.points = points
    return case


def series(draw: Draw) -> Case:
    ground = draw.in_turn([grounds.uniform, grounds.ocean])(draw, 100_000)
    spot = HotSpot(draw.real(1, 6), draw.real(0.06, 0.15), steps=100)
    weights = ground.weights * spot.factor(ground.mask.shape, 0)
    count = draw.count(8, 128, ground.mask, 200)
    labels = _start(draw, ground._replace(weights=weights), count)
    # The spot ends where it began, so these are the last step's weights too.
    case = _case(ground, labels, weights, tolerance=draw.pick(0.01, 0.03))
    case.series = spot
    return _beside_fresh(case, "boundary_over_fresh", "halo_over_fresh")


FAMILIES = drift_short, drift_round, hot_spot, count_change, islands, territories, mesh, series
