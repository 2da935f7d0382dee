"""How often grow is exact, how compact its regions are, and its time beside a distance transform.

python benchmarks/grow.py [exact] [speed] [scaling] [impossible]
"""

import argparse
import statistics
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import numpy as np
import region_inputs as inputs
from scipy import ndimage
from timing import markdown_table, medians, verdict

import gridfast
from gridfast._types import Array, Grid, Mask

Instance = tuple[Mask, Array, Array]
INSTANCES = 200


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


def exact() -> None:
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

    kinds: dict[str, tuple[Callable[[], Instance], float]] = {
        "planted, rectangles, full": (partial(planted, open_rectangle, 1), 0.95),
        "planted, rectangles, 70% full": (partial(planted, open_rectangle, 0.7), 0.95),
        "planted, coastlines, full": (partial(planted, coastline, 1), 0.95),
        "planted, coastlines, 70% full": (partial(planted, coastline, 0.7), 0.95),
        "equal, 2 to 60 random seeds": (partial(even, inputs.random_seeds, 60), 1),
        "equal, 2 to 20 clustered seeds": (partial(even, inputs.clustered_seeds, 20), 1),
    }
    rows = []
    for name, (make, target) in kinds.items():
        instances = [make() for _ in range(INSTANCES)]
        hits = sum(not shortfall(gridfast.grow(*instance), instance) for instance in instances)
        met = verdict(hits >= target * INSTANCES)
        rows.append([name, f"{hits} of {INSTANCES}", f"{target:.0%}, {met}"])
    print(markdown_table(["instances", "exact", "target"], rows))


def race(instance: Instance, roughness: float = 0) -> tuple[float, float, int, float]:
    """Seconds for grow and for the transform; the shortfall; the boundary over Voronoi's."""
    mask, seeds, _ = instance
    marks = np.zeros(mask.shape, np.int32)
    marks[tuple(seeds.T)] = np.arange(1, len(seeds) + 1)
    grow = partial(gridfast.grow, *instance, roughness=roughness, rng=0)
    transform = partial(ndimage.distance_transform_edt, marks == 0, return_indices=True)
    times = medians({"grow": grow, "transform": transform}, rounds=3)
    labels, voronoi = grow(), marks[tuple(transform()[1])] * mask
    length = gridfast.measure(labels).boundary / gridfast.measure(voronoi).boundary
    return times["grow"], times["transform"], shortfall(labels, instance), length


def print_races(
    races: dict[str, list[tuple[float, float, int, float]]], slowest: float | None
) -> None:
    rows = []
    for name, results in races.items():
        ours, theirs, lacking, lengths = zip(*results, strict=True)
        ratios = np.divide(ours, theirs)
        spread = f" ({ratios.min():.1f} to {ratios.max():.1f})" if len(ratios) > 1 else ""
        rows.append(
            [
                name,
                *(f"{statistics.median(seconds) * 1e3:,.0f}" for seconds in (ours, theirs)),
                f"{np.median(ratios):.1f}{spread}",
                f"{sum(lacking):,}",
                f"{statistics.median(lengths):.2f}",
                f"{slowest} x, {verdict(ratios.max() <= slowest)}" if slowest else "none",
            ]
        )
    header = ["case", "ms", "transform", "ratio", "cells short", "boundary / Voronoi", "target"]
    print(markdown_table(header, rows))


def speed() -> None:
    square = np.ones((1000, 1000), bool)
    draws = [scattered(square, 16, seed) for seed in range(9)]
    rngs = map(np.random.default_rng, range(3))
    races = {
        "16 random seeds": [race(draw) for draw in draws],
        "the same, roughness 1": [race(draw, 1) for draw in draws[:3]],
        "16 clustered seeds": [
            race(equal(square, inputs.clustered_seeds(square, 16, rng))) for rng in rngs
        ],
        "16 seeds in the ocean": [race(scattered(inputs.ocean(), 16, seed)) for seed in range(3)],
    }
    print_races(races, 10)


def scaling() -> None:
    races = {
        f"{side} x {side}, {count:,} seeds": [race(scattered(np.ones((side, side), bool), count))]
        for side in (1000, 3163)
        for count in (16, 100, 1000)
    }
    print_races(races, None)


def impossible() -> None:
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
    print_races({name: [race(instance)] for name, instance in instances.items()}, 10)


def main() -> None:
    tables = {table.__name__: table for table in (exact, speed, scaling, impossible)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    chosen = parser.parse_args().tables
    if unknown := set(chosen) - set(tables):
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy")))
    for name in chosen:
        print(f"\n## {name}\n")
        tables[name]()


if __name__ == "__main__":
    main()
