"""Cuts across the whole grid: each axis is solved exactly given the others, in turn."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.boxes.kernel import along_curve
from gridfast._regions.boxes.problem import Problem

Cuts = list[Grid]  # for each axis, both ends included

# The strips of an axis are tried from this many times fewer than cubes would have, to as many more.
_COUNT_RANGE = 1.7
# Caps are bisected to this share of themselves.
_ROUGH, _EXACT = 2e-4, 1e-12
# A start is given up if its first answer is heavier than the best so far by this factor.
_PROMISING = 1.05
_SIZING_ROUNDS = 4
# Of the tiles. It keeps their number, empty ones included, in proportion to the parts.
_LEAST_OCCUPIED = 0.01


class Lattice(NamedTuple):
    heaviest: float
    tiles: int
    cuts: Cuts


def aligned_boxes(problem: Problem) -> Grid:
    tables = problem.tables
    free = int(np.argmax(problem.sides))
    whole = [np.array(ends, np.int32) for ends in zip(*tables.bounds, strict=True)]
    starts = _all_cuts(whole, free) if problem.is_tiny else _equal_strips(problem, whole, free)
    deadline = math.inf if problem.is_tiny else tables.work + problem.budget(in_strips=True)
    best = None
    for start in starts:
        cap = math.inf if best is None else best.heaviest * _PROMISING
        if (found := _solved(problem, start, free, cap)) is not None:
            found = _alternated(problem, found, free, deadline)
            best = found if best is None or found.heaviest < best.heaviest else best
        if best is not None and (best.heaviest <= problem.least or tables.work > deadline):
            break
    best = best or _solved(problem, whole, free, math.inf)  # one lane always fits
    assert best is not None
    return along_curve(_occupied_tiles(problem, best.cuts))


def _occupied_tiles(problem: Problem, cuts: Cuts) -> Grid:
    tiles = np.empty((*(len(at) - 1 for at in cuts), 2, 3), np.int32)
    for axis, at in enumerate(cuts):
        np.moveaxis(tiles[..., axis], axis, 2)[:] = np.column_stack([at[:-1], at[1:]])
    tiles = tiles.reshape(-1, 2, 3)
    occupied: Grid = tiles[problem.tables.contents(tiles)[1] > 0]
    return occupied


def _solved(problem: Problem, cuts: Cuts, axis: int, cap: float) -> Lattice | None:
    """The cuts with the best for one axis, if the heaviest tile is then within `cap`."""
    start, stop = problem.tables.bounds
    cuts = [*cuts[:axis], np.array([start[axis], stop[axis]], np.int32), *cuts[axis + 1 :]]
    lanes = _occupied_tiles(problem, cuts)
    rough = _EXACT if problem.is_tiny else _ROUGH
    found = problem.tables.cut_lanes(lanes, axis, problem.parts, cap, problem.least, rough)
    if found is None:
        return None
    heaviest, tiles, cuts[axis] = found
    return Lattice(heaviest, tiles, cuts)


def _alternated(problem: Problem, best: Lattice, axis: int, deadline: float) -> Lattice:
    """Fewer tiles are progress too, since the next axis can spend them."""
    axes = [axis for axis, side in enumerate(problem.sides) if side > 1]
    idle = 1
    while idle < len(axes) and problem.tables.work < deadline:
        axis = axes[(axes.index(axis) + 1) % len(axes)]
        found = _solved(problem, best.cuts, axis, best.heaviest)
        best, idle = (found, 1) if found and found[:2] < best[:2] else (best, idle + 1)
    return best


def _all_cuts(whole: Cuts, free: int) -> Iterator[Cuts]:
    choices = [
        [
            np.array([start, *inner, stop], np.int32)
            for count in range(1 if axis == free else stop - start)
            for inner in combinations(range(start + 1, stop), count)
        ]
        for axis, (start, stop) in enumerate(whole)
    ]
    return map(list, product(*choices))


def _equal_strips(problem: Problem, whole: Cuts, free: int) -> Iterator[Cuts]:
    """Strips of equal load, and of equal thickness, with the counts nearest to cubes first.

    Equal thickness wins at a coast, where the heaviest tile is any that has no outside cell.
    """
    cube, misfits = _tile_side(problem, whole), []
    for axis, side in enumerate(problem.sides):
        ideal = min(max(side / cube, 1), problem.parts)
        fewest, most = int(ideal / _COUNT_RANGE), int(ideal * _COUNT_RANGE + 0.5)
        counts = [1] if axis == free else range(max(fewest, 1), min(most, side) + 1)
        misfits.append({count: count / ideal + ideal / count for count in counts})
    loads = {
        axis: _loads_before(problem, axis)
        for axis, side in enumerate(problem.sides)
        if axis != free and side > 1
    }
    for chosen in sorted(product(*misfits), key=lambda c: sum(map(dict.__getitem__, misfits, c))):
        even = _evenly(whole, chosen)
        by_load = list(even)
        for axis, before in loads.items():
            shares = before[-1] * np.arange(1, chosen[axis]) / chosen[axis]
            inner = ((before[:-1] + before[1:]) / 2).searchsorted(shares) + whole[axis][0]
            by_load[axis] = np.union1d(whole[axis], inner).astype(np.int32)
        yield by_load
        if any(
            len(a) != len(b) or abs(a - b).max() > 1 for a, b in zip(even, by_load, strict=True)
        ):
            yield even


def _evenly(whole: Cuts, counts: Sequence[int]) -> Cuts:
    return [
        (start + np.arange(count + 1, dtype=np.int64) * (stop - start) // count).astype(np.int32)
        for (start, stop), count in zip(whole, counts, strict=True)
    ]


def _tile_side(problem: Problem, whole: Cuts) -> float:
    """The side of cubes of which about `parts` hold an inside cell."""
    cells = math.prod(problem.sides)
    side = problem.cube_side(cells)
    for _ in range(_SIZING_ROUNDS if problem.tables.totals[1] < cells else 0):
        counts = [min(max(round(length / side), 1), length) for length in problem.sides]
        occupied = len(_occupied_tiles(problem, _evenly(whole, counts))) / math.prod(counts)
        side = problem.cube_side(cells * max(occupied, _LEAST_OCCUPIED))
    return side


def _loads_before(problem: Problem, axis: int) -> Array:
    """The load before each cut along an axis, from the first end to the last."""
    start, stop = problem.tables.bounds
    boxes = np.repeat(np.array([[start, stop]], np.int32), stop[axis] - start[axis], axis=0)
    boxes[:, 1, axis] = np.arange(start[axis], stop[axis]) + 1
    weights, inside = problem.tables.contents(boxes)
    cells = np.prod(boxes[:, 1] - boxes[:, 0], axis=1)
    return np.append(0.0, weights + problem.outside * (cells - inside))
