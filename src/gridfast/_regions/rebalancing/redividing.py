"""Divides pairs of regions afresh, where one has grown an arm round the other."""

import numpy as np

from gridfast._core.types import Grid
from gridfast._regions.engine.solver import Solver
from gridfast._regions.partitioning.pools import Pools, divided_among
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.rebalancing.overlaps import best_numbers
from gridfast._space.labels import relabelled

# Borders, in cuts across a square as large as both regions.
_LONG = 1.1
_SHORT = 0.7  # that between two squares
_LEAST_MOVED = 0.4  # of one region's weight, by dividing a pair afresh
_LEAST_SAVED = 0.03  # of the whole boundary, since this takes as long as a partition


def redivided(problem: Problem, solver: Solver, shifted: Attempt) -> Grid | None:
    """New labels for the pairs where the boundary saved outweighs the migration; None if none."""
    labels, weighing = shifted.labels, problem.weighing
    if not (before := _promising_pairs(solver, shifted)):
        return None
    pairs = Pools.of([np.array(pair) - 1 for pair in before])
    new = divided_among(pairs, problem, labels, shifted.loads)
    numbers = best_numbers(new, labels, weighing, problem.goal.targets)
    for one, other in before:  # each pair may be taken back alone, so it keeps its own two
        is_swapped = numbers[one] == other or numbers[other] == one
        numbers[[one, other]] = (other, one) if is_swapped else (one, other)
    relabelled(new, numbers, in_place=True)
    after = problem.mended(new, None).borders(0)
    cells = np.flatnonzero(new != labels)
    givers = labels.ravel()[cells]
    weights = None if weighing.grid is None else weighing.grid.ravel()[cells]
    moved = np.bincount(givers, weights, len(shifted.loads) + 1)
    pays = np.zeros(len(moved), bool)
    for pair, length in before.items():
        saved = length - after.get(pair, (length, 0))[0]
        pays[list(pair)] = saved > solver.migration * moved[list(pair)].sum()
    new.ravel()[cells] = np.where(pays[givers], new.ravel()[cells], givers)
    return new if pays.any() else None


def _promising_pairs(solver: Solver, shifted: Attempt) -> dict[tuple[int, int], float]:
    """With their borders' lengths. If most borders are too long, that is meant, as in ribbons."""
    long, taken = solver.borders(_LONG), set[int]()
    pairs, saved = {}, 0.0
    for pair, (length, across) in long.items():
        least_cost = solver.migration * _LEAST_MOVED * shifted.loads[pair[0] - 1]
        if length - _SHORT * across > least_cost and taken.isdisjoint(pair):
            pairs[pair], saved = length, saved + length - _SHORT * across
            taken.update(pair)
    is_meant = 2 * sum(length for length, _ in long.values()) > solver.boundary
    return {} if is_meant or saved < _LEAST_SAVED * solver.boundary else pairs
