"""grow and the round style: how often they meet their sizes, their shapes, and their times."""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import region_inputs as inputs
import space_inputs
import territory_figures as figures
from scipy import ndimage
from timing import (
    Target,
    figure,
    figures_table,
    markdown_table,
    medians,
    milliseconds,
    targets_table,
)

import gridfast
from gridfast._core.types import Array, Grid, Mask

Row = list[object]


def maps() -> list[Mask]:
    rng = np.random.default_rng(0)
    coasts = inputs.ocean(100), inputs.largest_piece(~inputs.water(60)), inputs.horse(1)
    return [inputs.floor_plan(200, rng), inputs.floor_plan(300, rng), *coasts]


def unplaced(labels: Grid, mask: Mask, seeds: Array, sizes: Array) -> float:
    """The share that is lacking, from regions that must be valid in every other way."""
    found = gridfast.measure(labels)
    assert (found.pieces == 1).all()
    assert (found.cells <= sizes).all()
    assert (labels[tuple(seeds.T)] == found.labels).all()
    assert not labels[~mask].any()
    return float(1 - found.cells.sum() / sizes.sum())


def shapes() -> Iterator[Target]:
    rng = np.random.default_rng(1)
    for name, has_cost in ("", False), (", with cost", True):
        detours, strands = [], []
        for mask in maps():
            cost = inputs.hills(mask.shape, rng) if has_cost else None
            for count in (5, 16) * 2:
                seeds = inputs.random_seeds(mask, count, rng)
                labels = gridfast.grow(mask, seeds, cost=cost)
                detours.append(figures.detour(labels, seeds, cost))
                strands.append(figures.strands(labels))
        mean = statistics.geometric_mean(detours)
        yield Target(f"detour{name}: geometric mean", mean, at_most=1.08, aim=1.03)
        yield Target(f"detour{name}: worst", max(detours), at_most=1.3)
        yield Target(f"% of cells in strands{name}", 100 * statistics.mean(strands), at_most=1.2)
    labels = gridfast.grow((1000, 1000), [(500, 100), (500, 500)], [999_600, 400])
    outline = gridfast.measure(labels).boundary / 80
    yield Target("a small region's boundary over a square's", outline, at_most=1.2)


def exactness() -> Iterator[Target]:
    rng = np.random.default_rng(2)
    planted, equal = [], []
    for mask in maps() * 8:
        seeds = inputs.random_seeds(mask, int(rng.integers(2, 41)), rng)
        cover = rng.choice([0.7, 1])
        for results, sizes in (
            (planted, inputs.planted_sizes(mask, seeds, cover, rng)),
            (equal, inputs.equal_sizes(int(mask.sum()), len(seeds))),
        ):
            results.append(not unplaced(gridfast.grow(mask, seeds, sizes), mask, seeds, sizes))
    yield Target("% exact: planted sizes", 100 * statistics.mean(planted), at_least=100)
    yield Target("% exact: equal sizes", 100 * statistics.mean(equal), at_least=94)
    square = np.ones((400, 400), bool)
    for count in 100, 200, 500:
        seeds, sizes = inputs.town(400, count, rng)
        lacking = 100 * unplaced(gridfast.grow(square, seeds, sizes), square, seeds, sizes)
        yield Target(f"% not placed: a town of {count}", lacking, at_most=1)


def sites(weights: Array, count: int, rng: np.random.Generator) -> Array:
    chances = weights.ravel() / weights.sum()
    cells = rng.choice(weights.size, count, replace=False, p=chances)
    return np.column_stack(np.unravel_index(cells, weights.shape))


def populations() -> Iterator[Target]:
    rng, met = np.random.default_rng(3), []
    for code in space_inputs.COUNTRIES:
        people, land = space_inputs.country(code, 300_000)
        bridges = gridfast.find_bridges(land)
        for count in (5, 10, 20, 50, 100, 200) * 4:
            seeds = sites(people, count, rng)
            labels = gridfast.grow(land, seeds, weights=people, bridges=bridges)
            found = gridfast.measure(labels, people, bridges=bridges)
            assert (found.pieces == 1).all()
            met.append(found.imbalance <= max(0.01, people.max() / found.weights.mean()))
    yield Target("% balanced: sites on islands", 100 * statistics.mean(map(int, met)), at_least=95)


def speed(rows: list[Row]) -> Iterator[Target]:
    square, rng = np.ones((1000, 1000), bool), np.random.default_rng(4)
    kinds = {
        "": (square, {}),
        ", `weights`": (square, {"weights": inputs.gaussians()}),
        ", `cost`": (square, {"cost": inputs.hills(square.shape, rng)}),
        ", in the ocean": (inputs.ocean(30), {}),
    }
    for count, limit in (16, 3), (1000, 6):
        for kind, (mask, options) in kinds.items():
            seeds = sites(options.get("weights", mask), count, rng)
            ground = np.ones(mask.shape, bool)
            ground[tuple(seeds.T)] = False
            transform = partial(ndimage.distance_transform_edt, ground, return_indices=True)
            name = f"`grow`, {count:,} seeds{kind}"
            ratio = race(rows, name, partial(gridfast.grow, mask, seeds, **options), transform)
            yield Target(f"time: {name}", ratio, at_most=2 * limit if options else limit)
    seconds = []
    for side, count in (1000, 10_000), (3162, 100_000):
        seeds, start = (
            inputs.random_seeds(np.ones((side, side), bool), count, rng),
            time.perf_counter(),
        )
        gridfast.grow((side, side), seeds)
        seconds.append(time.perf_counter() - start)
        rows.append([f"`grow`, {count:,} seeds of 100 cells", milliseconds(seconds[-1]), "-", "-"])
    yield Target("time of 100,000 seeds over 10,000", seconds[1] / seconds[0], at_most=15)


def round_parts(rows: list[Row]) -> Iterator[Target]:
    for name, mask in {
        "a square": np.ones((1000, 1000), bool),
        "the ocean": inputs.ocean(30),
    }.items():
        short = partial(gridfast.partition, mask, 300, mask=mask)
        labels = short(style="round")
        assert gridfast.measure(labels).imbalance <= 0.01
        yield Target(f"spread: {name}", figures.spread(labels), at_most=1.08, aim=1.04)
        ratio = race(rows, f"300 round parts of {name}", partial(short, style="round"), short)
        yield Target(f"time: round parts of {name}", ratio, at_most=4)
    land = ndimage.zoom(~inputs.water(10), (2048 / 2160, 4096 / 4320), order=0)
    short = partial(gridfast.partition, land, 2000, mask=land, islands="split")
    rough = partial(short, roughness=0.5, rng=0)
    assert rough()[land].all()
    ratio = race(rows, "2,000 rough provinces of the world, 2048 x 4096", rough, short)
    yield Target("time: rough provinces", ratio, at_most=4)


def race(
    rows: list[Row], name: str, ours: Callable[[], Grid], yardstick: Callable[[], object]
) -> float:
    mine, other = medians({"ours": ours, "yardstick": yardstick}, rounds=3).values()
    rows.append([name, milliseconds(mine), milliseconds(other), figure(mine / other)])
    return mine / other


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    rows: list[Row] = []
    quality = [*shapes(), *exactness(), *populations()]
    others = [*speed(rows), *round_parts(rows)]
    print(targets_table(*quality, *others))
    quality += [target for target in others if target.what.startswith("spread")]
    results = figures_table(*quality)
    return f"{markdown_table(['case', 'ms', 'yardstick, ms', 'ratio'], rows)}\n\n{results}"
