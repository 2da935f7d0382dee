"""How often grow is exact, how compact it is, and its time beside a distance transform."""

import statistics
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import region_inputs as inputs
from scipy import ndimage
from timing import Target, figure, markdown_table, medians, milliseconds, targets_table

import gridfast
from gridfast._core.types import Array, Grid, Mask

Instance = tuple[Mask, Array, Array]
INSTANCES = 200


class Race(NamedTuple):
    seconds: float
    transform_seconds: float
    shortfall: int
    boundary: float  # over that of the Voronoi cells

    @property
    def ratio(self) -> float:
        return self.seconds / self.transform_seconds


def open_rectangle(rng: np.random.Generator) -> Mask:
    return np.ones(rng.integers(60, 300, 2), bool)


def equal(mask: Mask, seeds: Array) -> Instance:
    return mask, seeds, inputs.equal_sizes(int(mask.sum()), len(seeds))


def scattered(mask: Mask, count: int, seed: int = 0) -> Instance:
    return equal(mask, inputs.random_seeds(mask, count, np.random.default_rng(seed)))


def shortfall(labels: Grid, instance: Instance) -> int:
    """The cells lacking, from regions that must be valid in every other way."""
    mask, seeds, sizes = instance
    found = gridfast.measure(labels)
    assert (found.pieces == 1).all()
    assert (found.cells <= sizes).all()
    assert (labels[tuple(seeds.T)] == found.labels).all()
    assert not labels[~mask].any()
    return int((sizes - found.cells).sum())


def exactness() -> list[Target]:
    rng = np.random.default_rng(0)
    coasts = [inputs.ocean(100), inputs.ocean(200), inputs.largest_piece(~inputs.water(60))]

    def coastline(rng: np.random.Generator) -> Mask:
        return coasts[rng.integers(len(coasts))]

    def planted(make: Callable[[np.random.Generator], Mask], cover: float) -> Instance:
        mask = make(rng)
        seeds = inputs.random_seeds(mask, int(rng.integers(2, 61)), rng)
        return mask, seeds, inputs.planted_sizes(mask, seeds, cover, rng)

    def even(sow: Callable[[Mask, int, np.random.Generator], Array], most: int) -> Instance:
        mask = open_rectangle(rng)
        return equal(mask, sow(mask, int(rng.integers(2, most + 1)), rng))

    kinds: dict[str, tuple[Callable[[], Instance], int]] = {
        "planted, rectangles, full": (partial(planted, open_rectangle, 1), 95),
        "planted, rectangles, 70% full": (partial(planted, open_rectangle, 0.7), 95),
        "planted, coastlines, full": (partial(planted, coastline, 1), 95),
        "planted, coastlines, 70% full": (partial(planted, coastline, 0.7), 95),
        "equal, 2 to 60 random seeds": (partial(even, inputs.random_seeds, 60), 100),
        "equal, 2 to 20 clustered seeds": (partial(even, inputs.clustered_seeds, 20), 100),
    }
    targets = []
    for name, (make, least) in kinds.items():
        instances = [make() for _ in range(INSTANCES)]
        hits = sum(not shortfall(gridfast.grow(*instance), instance) for instance in instances)
        targets.append(Target(f"% exact: {name}", 100 * hits / INSTANCES, at_least=least))
    return targets


def race(instance: Instance, roughness: float = 0) -> Race:
    mask, seeds, _ = instance
    marks = np.zeros(mask.shape, np.int32)
    marks[tuple(seeds.T)] = np.arange(1, len(seeds) + 1)
    grow = partial(gridfast.grow, *instance, roughness=roughness, rng=0)
    transform = partial(ndimage.distance_transform_edt, marks == 0, return_indices=True)
    times = medians({"grow": grow, "transform": transform}, rounds=3)
    labels, voronoi = grow(), marks[tuple(transform()[1])] * mask
    length = gridfast.measure(labels).boundary / gridfast.measure(voronoi).boundary
    return Race(times["grow"], times["transform"], shortfall(labels, instance), length)


def speed() -> dict[str, list[Race]]:
    square = np.ones((1000, 1000), bool)
    draws = [scattered(square, 16, seed) for seed in range(9)]
    rngs = map(np.random.default_rng, range(3))
    return {
        "16 random seeds": [race(draw) for draw in draws],
        "the same, roughness 1": [race(draw, 1) for draw in draws[:3]],
        "16 clustered seeds": [
            race(equal(square, inputs.clustered_seeds(square, 16, rng))) for rng in rngs
        ],
        "16 seeds in the ocean": [race(scattered(inputs.ocean(), 16, seed)) for seed in range(3)],
    }


def scaling() -> dict[str, list[Race]]:
    return {
        f"{side} x {side}, {count:,} seeds": [race(scattered(np.ones((side, side), bool), count))]
        for side in (1000, 3163)
        for count in (16, 100, 1000)
    }


def impossible() -> dict[str, list[Race]]:
    square = np.ones((1000, 1000), bool)
    room = square.copy()
    room[100, :101] = room[:101, 100] = False
    room[100, 50] = True
    seeds = scattered(square, 16)[1]
    seeds[:3] = (10, 10), (50, 20), (70, 70)
    instances = {
        "a solid 4 x 4 block of seeds": equal(square, np.argwhere(np.ones((4, 4))) + 500),
        "3 of 16 seeds behind a door for one": equal(room, seeds),
        "16 seeds in a maze one cell wide": scattered(inputs.maze(500, 1, 1), 16),
    }
    return {f"impossible: {name}": [race(instance)] for name, instance in instances.items()}


def row(name: str, races: list[Race]) -> list[object]:
    middle = Race(*map(statistics.median, zip(*races, strict=True)))
    return [
        name,
        len(races),
        *map(milliseconds, middle[:2]),
        figure(statistics.median(race.ratio for race in races)),
        f"{middle.boundary:.2f}",
        f"{sum(race.shortfall for race in races):,}",
    ]


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    usual, hopeless = speed(), impossible()
    ratios = [race.ratio for race in usual["16 random seeds"]]
    slowest = max(races[0].ratio for races in hopeless.values())
    targets = [
        *exactness(),
        Target("time over the transform's: median", statistics.median(ratios), at_most=10, aim=2),
        Target("time over the transform's: worst", max(ratios), at_most=10, aim=2),
        Target("time over the transform's: worst impossible case", slowest, at_most=10),
    ]
    header = ["case", "draws", "ms", "transform", "ratio", "boundary over Voronoi's", "cells short"]
    rows = [row(*case) for case in (usual | scaling() | hopeless).items()]
    return f"{targets_table(*targets)}\n\n{markdown_table(header, rows)}"
