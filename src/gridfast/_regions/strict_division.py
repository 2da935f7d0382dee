"""Divides connected components under hard limits, and chooses the count where that is left open."""

import random
from dataclasses import replace

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.blending import limited_blend
from gridfast._regions.division import divide_once, noise_for, round_once
from gridfast._regions.founding import divided_among
from gridfast._regions.limits import Limits
from gridfast._regions.pools import Pools
from gridfast._regions.problem import Attempt, Problem, best_attempt
from gridfast._regions.roughness import Roughness
from gridfast._regions.search import Search
from gridfast._regions.targets import Goal
from gridfast._space.labels import relabelled

# For the search round parts that miss: a few tenths of a second, or more for a large input.
_BASE_WORK, _WORK_PER_CELL, _MOST_WORK_PER_CELL = 4_000_000, 4, 100_000
_WORK_PER_COUNT = 1_000_000  # for any one try at the bounds, while the count can still give way
# The count gives way by this much for each part that misses, and for each part's worth of weight.
_PER_MISS, _PER_EXCESS = 0.02, 0.5
_PATIENCE = 8  # in searches' worth of work, after which it gives way twice as fast, and so on


def divide_strictly(
    problem: Problem, rounding: Roughness | None, start: Array, counts: Array
) -> tuple[Problem, Attempt]:
    """As `divide`. The problem comes back with the count that was chosen."""
    limits = problem.goal.tolerance.limits
    if limits is not None and problem.several:
        return _divided_by_blend(problem, limits, rounding, start, counts)
    if limits is not None and limits.chooses_count:
        return _with_best_count(problem, limits, rounding, start, counts)
    return problem, _brought_within(problem, _first(problem, rounding, start, counts), rounding)


def _first(problem: Problem, rounding: Roughness | None, start: Array, counts: Array) -> Attempt:
    best = best_attempt(lambda number: divide_once(problem, start, counts, number), at_least=1)
    return best if rounding is None else round_once(problem, best.labels, rounding)


def _divided_by_blend(
    problem: Problem, limits: Limits, rounding: Roughness | None, start: Array, counts: Array
) -> tuple[Problem, Attempt]:
    """Weights with limits need not be equal, so each part is filled with the one that binds there.

    A rough division shows which that is. Annealing then sees to the limits that do not bind.
    """
    homes, firsts = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
    problem, zones = _reblended(problem, divide_once(problem.blend, start, counts))
    cells = np.bincount(zones.labels.ravel())[1:]
    totals, room = (np.add.reduceat(each, firsts) for each in (zones.loads, cells))
    counts = limits.apportion(totals, room, counts)
    start = relabelled(zones.labels, np.append(0, (counts.cumsum() - counts + 1)[homes]))
    problem = _sharing(problem, totals, np.arange(len(counts)).repeat(counts))
    if limits.chooses_count:
        problem, best = _with_best_count(problem, limits, rounding, start, counts)
    else:
        best = problem.rated(_first(problem.blend, rounding, start, counts))
    if best.miss:
        problem, best = _reblended(problem, best)
        shifted = problem.shifted(best.labels.copy(), noise_for(problem, rounding))
        best = min(best, shifted, key=lambda each: each.miss)
    return problem, _brought_within(problem, best, rounding)


def _reblended(problem: Problem, attempt: Attempt) -> tuple[Problem, Attempt]:
    """With a blend by which each part is as full as it is of the weight that binds it."""
    if not problem.several:
        return problem, attempt
    blend = limited_blend(problem.several, attempt.labels).weighing
    loads = blend.loads(attempt.labels, len(attempt.loads))
    return replace(problem, weighing=blend), attempt._replace(loads=loads)


def _brought_within(
    problem: Problem, best: Attempt, rounding: Roughness | None, share: float = 1
) -> Attempt:
    if not best.miss:
        return best
    search = Search(problem, best, noise_for(problem, rounding), random.Random(0), only_misses=True)
    search.run(share * _work_of_search(problem))
    return problem.rated(best)._replace(work=best.work + int(search.spent))


def _work_of_search(problem: Problem) -> int:
    cells = problem.domain.cells
    return min(_BASE_WORK + _WORK_PER_CELL * cells, _MOST_WORK_PER_CELL * cells)


def _with_best_count(
    problem: Problem, limits: Limits, rounding: Roughness | None, start: Array, counts: Array
) -> tuple[Problem, Attempt]:
    """From the count that the totals allow, which gives way a little at a time where parts miss."""
    problem = replace(problem, most_work=_WORK_PER_COUNT)
    last = divide_once(problem.blend, start, counts)
    if rounding is not None:
        last = round_once(problem.blend, last.labels, rounding)
    homes, tried = np.arange(len(counts)).repeat(counts), None
    spent = 0.0
    while True:
        pace = 1 + spent * spent
        last = problem.rated(last)
        # A search can mend the last few misses, and would be wasted on more.
        last = _brought_within(problem, last, rounding, 1 / max(int(last.miss), 2) ** 2 / pace)
        problem, last = _reblended(problem, last)
        spent += (last.work + problem.domain.cells) / (_PATIENCE * _work_of_search(problem))
        tried = (problem, last) if tried is None or last.miss < tried[1].miss else tried
        if not (steps := _giving_way(limits, last, homes, pace)).any():
            return tried
        change = _divided if limits.has_cap else _dissolved
        problem, labels, homes = change(problem, last, homes, steps)
        last = problem.blend.shifted(labels, noise_for(problem, rounding))


def _giving_way(limits: Limits, attempt: Attempt, homes: Array, pace: float) -> Array:
    """How many parts each is to add, or to lose: for an even sample of those that miss."""
    loads, counts = attempt.loads, np.bincount(homes)
    if limits.has_cap:
        cells = np.bincount(attempt.labels.ravel())[1:]
        totals, room = (np.bincount(homes, each).astype(np.int64) for each in (loads, cells))
        most = np.minimum(cells - 1, (limits.counts(totals, room)[1] - counts)[homes])
        excess = (loads - limits.high) / max(limits.high, 1)
    else:
        most, excess = np.ones_like(loads), (limits.low - loads) / limits.low
        most[np.lexsort((loads, homes))[counts.cumsum() - 1]] = 0  # a component's heaviest stays
    parts = np.flatnonzero((excess > 0) & (most > 0))
    parts = parts[np.argsort(homes[parts], kind="stable")]
    owed = pace * np.append(0, _PER_MISS + _PER_EXCESS * excess[parts]).cumsum()
    before, steps = owed[np.searchsorted(homes[parts], homes[parts])], np.zeros_like(loads)
    steps[parts] = np.minimum(np.ceil(owed[1:] - before) - np.ceil(owed[:-1] - before), most[parts])
    return steps


def _divided(
    problem: Problem, attempt: Attempt, homes: Array, steps: Array
) -> tuple[Problem, Grid, Array]:
    sources = np.append(np.arange(len(homes)), np.arange(len(homes)).repeat(steps))
    members = np.argsort(sources, kind="stable")
    families = Pools(members[steps[sources[members]] > 0], 1 + steps[steps > 0])
    problem = _sharing(problem, np.bincount(homes, attempt.loads), homes[sources])
    loads = np.pad(attempt.loads, (0, steps.sum()))
    return problem, divided_among(families, problem, attempt.labels, loads), homes[sources]


def _dissolved(
    problem: Problem, attempt: Attempt, homes: Array, steps: Array
) -> tuple[Problem, Grid, Array]:
    stays = steps == 0
    problem = _sharing(problem, np.bincount(homes, attempt.loads), homes[stays])
    return problem, relabelled(attempt.labels, np.append(0, stays.cumsum() * stays)), homes[stays]


def _sharing(problem: Problem, totals: Array, homes: Array) -> Problem:
    """In which the parts of each component have equal targets."""
    targets = np.maximum(totals, 1)[homes] / np.bincount(homes)[homes]
    goal = Goal.around(targets, problem.weighing, problem.goal.tolerance)
    return replace(problem.in_parts(len(homes)), goal=goal)
