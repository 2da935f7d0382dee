"""grow and the round style: their times, each beside a yardstick."""

import itertools
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import region_inputs as inputs
from scipy import ndimage
from timing import (
    Target,
    figure,
    markdown_table,
    medians,
    milliseconds,
    targets_table,
)

import gridfast
from gridfast._core.types import Array, Grid

Row = list[object]


def sites(weights: Array, count: int, rng: np.random.Generator) -> Array:
    chances = weights.ravel() / weights.sum()
    cells = rng.choice(weights.size, count, replace=False, p=chances)
    return np.column_stack(np.unravel_index(cells, weights.shape))


def beside_a_transform(rows: list[Row]) -> Iterator[Target]:
    square, rng = np.ones((1000, 1000), bool), np.random.default_rng(4)
    kinds = {
        "": (square, {}),
        ", `weights`": (square, {"weights": inputs.gaussians()}),
        ", `cost`": (square, {"cost": inputs.hills(square.shape, rng)}),
        ", in the ocean": (inputs.ocean(30), {}),
    }
    for count in 16, 1000:
        for kind, (mask, options) in kinds.items():
            seeds = sites(options.get("weights", mask), count, rng)
            ground = np.ones(mask.shape, bool)
            ground[tuple(seeds.T)] = False
            transform = partial(ndimage.distance_transform_edt, ground, return_indices=True)
            name = f"`grow`, {count:,} seeds{kind}"
            ratio = race(rows, name, partial(gridfast.grow, mask, seeds, **options), transform)
    yield Target(name, ratio, at_most=8)


def on_tiles(rows: list[Row]) -> Iterator[Target]:
    tile, rng = np.ones((64, 64), bool), np.random.default_rng(5)
    for count in 4, 16:
        draws = itertools.cycle([inputs.random_seeds(tile, count, rng) for _ in range(50)])
        name = f"`grow`, {count} seeds on 64 x 64"
        ours = partial(lambda draws: gridfast.grow(tile, next(draws)), draws)
        ratio = race(rows, name, ours, partial(gridfast.partition, tile, count))
        yield Target(name, ratio, at_most=3)


def ten_times_as_many(rows: list[Row]) -> Iterator[Target]:
    rng, times = np.random.default_rng(6), {}
    for count in 100, 1000, 10_000, 100_000:
        square = np.ones((round((100 * count) ** 0.5),) * 2, bool)
        call = partial(gridfast.grow, square, inputs.random_seeds(square, count, rng))
        times |= medians({count: call}, rounds=1 if count > 10_000 else 3)
    for before, (count, seconds) in zip(times.values(), [*times.items()][1:], strict=False):
        name = f"`grow`, {count:,} seeds of 100 cells"
        rows.append([name, milliseconds(seconds), milliseconds(before), figure(seconds / before)])
        yield Target(name, seconds / before, at_most=13)


def round_parts(rows: list[Row]) -> None:
    for name, mask in {
        "a square": np.ones((1000, 1000), bool),
        "the ocean": inputs.ocean(30),
    }.items():
        short = partial(gridfast.partition, mask, 300, mask=mask)
        assert gridfast.measure(short(style="round")).imbalance <= 0.01
        race(rows, f"300 round parts of {name}", partial(short, style="round"), short)
    land = ndimage.zoom(~inputs.water(10), (2048 / 2160, 4096 / 4320), order=0)
    short = partial(gridfast.partition, land, 2000, mask=land, islands="split")
    rough = partial(short, roughness=0.5, rng=0)
    assert rough()[land].all()
    race(rows, "2,000 rough provinces of the world, 2048 x 4096", rough, short)


def race(
    rows: list[Row], name: str, ours: Callable[[], Grid], yardstick: Callable[[], object]
) -> float:
    mine, other = medians({"ours": ours, "yardstick": yardstick}, rounds=5).values()
    rows.append([name, milliseconds(mine), milliseconds(other), figure(mine / other)])
    return mine / other


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    rows: list[Row] = []
    print(targets_table(*beside_a_transform(rows), *on_tiles(rows), *ten_times_as_many(rows)))
    round_parts(rows)
    return markdown_table(["case", "ms", "yardstick, ms", "ratio"], rows)
