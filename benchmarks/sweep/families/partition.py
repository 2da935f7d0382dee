"""The families of `partition`."""

from typing import Any

import numpy as np
import region_inputs as inputs
import space_inputs

from .. import grounds
from ..cases import Case, Draw, call
from ..grounds import Ground

_MASKS = "ocean", "land", "horse", "floor plan", "maze", "spiral", "ring", "comb", "sponge"


def _case(draw: Draw, ground: Ground, parts: Any, **options: Any) -> Case:
    mask = None if ground.mask.all() else ground.mask
    options = {"tolerance": draw.tolerance(), "bridges": ground.bridges} | options
    is_round = options.get("style") == "round" or "roughness" in options
    return Case(
        ground.name,
        call("partition", weights=ground.weights, parts=parts, mask=mask, **options),
        ("spread",) if is_round else (),
    )


def _short(draw: Draw, ground: Ground, most: int, **options: Any) -> Case:
    return _case(draw, ground, draw.parts(draw.count(2, most, ground.mask)), **options)


def _round(draw: Draw, ground: Ground, fewest: int, most: int, **options: Any) -> Case:
    count = draw.count(fewest, most, ground.mask, cells_each=100)
    return _case(draw, ground, count, style="round", **options)


def uniform(draw: Draw) -> Case:
    return _short(draw, grounds.uniform(draw, 2_000_000), 10_000, wrap=draw.pick(None, None, True))


def weighted(draw: Draw) -> Case:
    return _short(draw, grounds.weighted(draw), 5000)


def masks(draw: Draw) -> Case:
    return _short(draw, grounds.masked(draw, names=_MASKS), 5000)


def populations(draw: Draw) -> Case:
    return _short(draw, grounds.bridged(draw, grounds.country(draw)), 2000)


def heavy_cells(draw: Draw) -> Case:
    ground = grounds.with_cities(draw, grounds.bridged(draw, grounds.country(draw)))
    return _case(draw, ground, draw.count(10, 1000, ground.mask))


def islands(draw: Draw) -> Case:
    ground, choice = grounds.with_islands(draw), draw.in_turn(["attach", "split"])
    count, style = draw.count(3, 300, ground.mask), draw.pick(None, None, "round")
    return _case(draw, ground, count, islands=choice, style=style)


def volumes(draw: Draw) -> Case:
    return _short(draw, grounds.volume(draw, 700_000), 2000)


def small(draw: Draw) -> Case:
    side, kind = draw.whole(16, 128), draw.in_turn(range(4))
    weights, mask = inputs.small(side)[kind]
    mask = np.ones(weights.shape, bool) if mask is None else mask
    ground = Ground(("uniform", "noise", "gaussians", "coast")[kind], weights, mask)
    return _case(draw, ground, draw.parts(draw.count(2, 100, mask, cells_each=12)))


def thin(draw: Draw) -> Case:
    """Masks one cell wide, with shares that can be met."""
    name, count = draw.in_turn(["river", "streets", "maze"]), draw.whole(8, 64)
    if name == "streets":
        mask, parts = space_inputs.streets(count, draw.whole(50, 200), draw.rng), count
    else:
        side = draw.whole(120, 260)
        mask = (
            space_inputs.river(side, draw.rng) if name == "river" else inputs.maze(side // 4, 1, 1)
        )
        parts = space_inputs.planted_shares(mask, count, draw.rng)
    return _case(draw, grounds.evenly(name, mask), parts, tolerance=0.01)


def mesh(draw: Draw) -> Case:
    ground, points = grounds.mesh(draw)
    case = _short(draw, ground, 256)
    case.points = points
    return case


def fold(draw: Draw) -> Case:
    ground, style = grounds.ocean(draw), draw.in_turn(["short", "round"])
    count = draw.count(24, 4096 if style == "short" else 600, ground.mask)
    case = _case(draw, ground, count, wrap=True, style=style, bridges=grounds.fold(ground.mask))
    case.rival = call("partition", **case.call.arguments | {"bridges": None})
    case.extras = "halo_over_no_fold", "halo_over_withheld"
    return case


def round_open(draw: Draw) -> Case:
    make = draw.in_turn([grounds.uniform, grounds.weighted])
    return _round(draw, make(draw, 600_000), 5, 2000)


def round_coast(draw: Draw) -> Case:
    return _round(draw, grounds.masked(draw, 700_000), 5, 1000)


def round_population(draw: Draw) -> Case:
    ground = grounds.bridged(draw, grounds.country(draw))
    if draw.in_turn([False, False, True]):
        ground = grounds.with_cities(draw, ground)
    return _round(draw, ground, 30, 500)


def rough(draw: Draw) -> Case:
    ground = grounds.masked(draw, 500_000)
    return _round(draw, ground, 10, 1000, roughness=draw.real(0.1, 1), rng=draw.whole(1, 1000))


FAMILIES = (
    *(uniform, weighted, masks, populations, heavy_cells, islands, volumes, small, thin, mesh),
    *(fold, round_open, round_coast, round_population, rough),
)
