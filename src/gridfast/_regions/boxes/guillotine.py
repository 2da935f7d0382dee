"""Exactly `parts` boxes: the lightest that bisection, a search and strips find in their time.

Bisection and the search list their boxes in the order of their tree of cuts, which keeps
consecutive ones together better than a curve does. Any other boxes are put along the curve.
"""

import math
from dataclasses import dataclass

from gridfast._core.types import Grid
from gridfast._regions.boxes.kernel import along_curve
from gridfast._regions.boxes.problem import SLIVER, Problem

# The boundary may be this much longer than plain bisection's. Where outside cells weigh, bisection
# spends cuts on them, so its boundary says less.
_MOST_BOUNDARY, _MOST_BOUNDARY_ROUND_OUTSIDE = 1.07, 1.4
_DESCENTS = 5
_STRIP_ROUNDS = 8
# Strips are packed under caps this far apart at last, as a share of the cap.
_CAP_PRECISION = 5e-4
# A beam of 1 takes about a third of this many sums a part, so each round leaves work for the next.
_BEAM_WORK = 300
# Where outside cells weigh, strips get this share of the work. The search wins with few parts.
_STRIPS_SHARE = 0.7


@dataclass(slots=True)
class Tuning:
    """What steers one descent of the search."""

    deadline: int  # in sums taken
    most_boundary: float
    optimism: float  # the share of its estimated boundary that is set aside for a box not yet cut
    unevenness: float  # the cost of an uneven cut, where doubling the boxes' surface costs 1
    window: int = 2  # a cut leaves half of the parts on each side, give or take this many
    short_axis: float = 0.4  # an axis shorter than this share of the longest is not cut
    step: float = 0.06  # each cap is lower than the last by this share of the excess
    patience: float = 100  # a box of k parts gives up after this many sums times k^1.5
    sliver: float = SLIVER


def guillotine_boxes(problem: Problem) -> Grid:
    tables, parts = problem.tables, problem.parts
    if problem.is_tiny:
        return along_curve(tables.search_all(parts))
    plain, boundary = tables.bisect(problem.shape, parts)
    best = plain if len(plain) == parts else along_curve(tables.split_heaviest(plain, parts))
    budget = problem.budget(in_strips=bool(problem.outside))
    if not problem.outside:
        return _searched(problem, best, boundary * _MOST_BOUNDARY, budget)
    start = tables.work
    best = _packed(problem, best, int(budget * _STRIPS_SHARE))
    rest = start + budget - tables.work
    return _searched(problem, best, boundary * _MOST_BOUNDARY_ROUND_OUTSIDE, rest)


def _searched(problem: Problem, best: Grid, most_boundary: float, budget: int) -> Grid:
    """Each descent that ends before the budget does is followed by a wider one."""
    tables = problem.tables
    heaviest, cap = tables.heaviest(best), math.inf
    estimate = max(tables.least_boundary(problem.parts), 1)
    tuning = Tuning(
        deadline=tables.work + budget,
        most_boundary=most_boundary,
        optimism=0.92 * min(1, most_boundary / _MOST_BOUNDARY / estimate),
        unevenness=3 / max(heaviest / max(problem.mean, 1) - 1, 1e-9),
    )
    for _ in range(_DESCENTS):
        found = tables.search(problem.parts, cap, problem.least, tuning)
        if found is not None and (reached := tables.heaviest(found)) <= heaviest:
            best, heaviest = found, reached
        if heaviest <= problem.least or tables.work > tuning.deadline:
            break
        cap = heaviest * (1 - 1e-9)
        tuning.window *= 2
        tuning.patience *= 4
        tuning.short_axis /= 1.5
    return best


def _packed(problem: Problem, best: Grid, budget: int) -> Grid:
    """Strips across either of the two longest axes: roughly, to learn the cap, and then finely."""
    tables, parts, sides = problem.tables, problem.parts, problem.sides
    deep, short, long = sorted(range(3), key=sides.__getitem__)
    layers = max(1, round(sides[deep] / problem.cube_side(tables.totals[1])))
    layouts = [(short, long, deep, layers, SLIVER), (long, short, deep, layers, SLIVER)]
    deadline, heaviest = tables.work + budget, tables.heaviest(best)
    cap, beam = (heaviest + problem.mean) / 2, 1
    for number in range(_STRIP_ROUNDS):
        layout = layouts[number % 2]
        cuts = tables.choose_strips(layout, cap, parts, beam)
        if cuts is not None and tables.count_strips(layout, heaviest, cuts, parts) <= parts:
            low, high = problem.least, heaviest
            while high - low > _CAP_PRECISION * high:
                cap = (low + high) / 2
                fits = tables.count_strips(layout, cap, cuts, parts) <= parts
                low, high = (low, cap) if fits else (cap, high)
            best = along_curve(tables.split_heaviest(tables.pack_strips(layout, high, cuts), parts))
            heaviest = tables.heaviest(best)
        if tables.work > deadline or heaviest <= problem.least:
            break
        cap = 0.99 * heaviest
        beam = max(1, math.isqrt((deadline - tables.work) // (_BEAM_WORK * parts)))
    return best
