"""Divides connected components under hard limits, and chooses the count where that is left open."""

import random
from dataclasses import replace

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.partitioning.blending import reblended
from gridfast._regions.partitioning.division import divide_once, noise_for, round_once
from gridfast._regions.partitioning.pools import Pools, divided_among
from gridfast._regions.partitioning.search import Search
from gridfast._regions.problem import Attempt, Problem, best_attempt
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal
from gridfast._space.labels import after_zero, relabelled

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
    if problem.chooses_count:
        hurried = replace(problem, most_work=_WORK_PER_COUNT)
        return _with_best_count(hurried, rounding, start, counts)
    guide = _guide(problem)
    best = best_attempt(lambda number: divide_once(guide, start, counts, number), at_least=1)
    if rounding is not None:
        best = round_once(guide, best.labels, rounding)
    if guide is not problem:
        problem, best = reblended(problem, best)
        best = problem.rated(problem.blend.shifted(best.labels, noise_for(problem, rounding)))
    return problem, _brought_within(problem, best, rounding)


def _guide(problem: Problem) -> Problem:
    """Parts that need not be equal go by the blend, which is as quick as one weight."""
    return problem if problem.is_even else problem.blend


def _brought_within(
    problem: Problem, best: Attempt, rounding: Roughness | None, share: float = 1
) -> Attempt:
    if not best.miss:
        return best
    search = Search(problem, best, noise_for(problem, rounding), random.Random(0), only_misses=True)
    search.run(share * _work_of_search(problem))
    return problem.rated(best)._replace(work=best.work + int(search.spent))


def _work_of_search(problem: Problem) -> int:
    cells = problem.domain.node_count
    return min(_BASE_WORK + _WORK_PER_CELL * cells, _MOST_WORK_PER_CELL * cells)


def _with_best_count(
    problem: Problem, rounding: Roughness | None, start: Array, counts: Array
) -> tuple[Problem, Attempt]:
    """From the count that the totals allow, which gives way a little at a time where parts miss."""
    last = divide_once(_guide(problem), start, counts)
    if rounding is not None:
        last = round_once(_guide(problem), last.labels, rounding)
    homes, tried, spent = np.arange(len(counts)).repeat(counts), None, 0.0
    change = _with_parts_added if problem.has_cap else _with_parts_dissolved
    while True:
        last, pace = problem.rated(last), 1 + spent * spent
        # A search can mend the last few misses, and would be wasted on more.
        last = _brought_within(problem, last, rounding, 1 / max(int(last.miss), 2) ** 2 / pace)
        problem, last = reblended(problem, last)
        spent += (last.work + problem.domain.node_count) / (_PATIENCE * _work_of_search(problem))
        tried = (problem, last) if tried is None or last.miss < tried[1].miss else tried
        if not (steps := _giving_way(problem, last, homes, pace)).any():
            return tried
        problem, labels, homes = change(problem, last, homes, steps)
        last = _guide(problem).shifted(labels, noise_for(problem, rounding))


def possible_counts(problem: Problem, attempt: Attempt, homes: Array) -> tuple[Array, Array]:
    """For each component, the fewest and the most parts that all its totals allow."""
    room = np.bincount(homes, np.bincount(attempt.labels.ravel())[1:]).astype(np.int64)
    ranges = [
        limits.counts(np.bincount(homes, loads).astype(np.int64), room)
        for limits, (_, loads) in zip(problem.limits, problem.loads_by_weight(attempt), strict=True)
    ]
    return np.max([low for low, _ in ranges], axis=0), np.min([high for _, high in ranges], axis=0)


def _giving_way(problem: Problem, attempt: Attempt, homes: Array, pace: float) -> Array:
    """How many parts each is to add, or to lose: for an even sample of those that miss."""
    counts, weighed = (
        np.bincount(homes),
        zip(problem.limits, problem.loads_by_weight(attempt), strict=True),
    )
    if problem.has_cap:
        spare = possible_counts(problem, attempt, homes)[1] - counts
        most = np.minimum(np.bincount(attempt.labels.ravel())[1:] - 1, spare[homes])
        excesses = [(loads - own.high) / max(own.high, 1) for own, (_, loads) in weighed]
    else:
        most = np.ones_like(attempt.loads)
        excesses = [(own.low - loads) / own.low for own, (_, loads) in weighed]
        most[np.lexsort((attempt.loads, homes))[counts.cumsum() - 1]] = 0  # the heaviest stays
    excess = np.max(excesses, axis=0)
    parts = np.flatnonzero((excess > 0) & (most > 0))
    parts = parts[np.argsort(homes[parts], kind="stable")]
    owed = pace * after_zero(_PER_MISS + _PER_EXCESS * excess[parts]).cumsum()
    before, steps = owed[np.searchsorted(homes[parts], homes[parts])], np.zeros_like(most)
    steps[parts] = np.minimum(np.ceil(owed[1:] - before) - np.ceil(owed[:-1] - before), most[parts])
    return steps


def _with_parts_added(
    problem: Problem, attempt: Attempt, homes: Array, steps: Array
) -> tuple[Problem, Grid, Array]:
    sources = np.append(np.arange(len(homes)), np.arange(len(homes)).repeat(steps))
    members = np.argsort(sources, kind="stable")
    families = Pools(members[steps[sources[members]] > 0], 1 + steps[steps > 0])
    problem = with_equal_shares(problem, attempt, homes, homes[sources])
    loads = np.pad(attempt.loads, (0, steps.sum()))
    return problem, divided_among(families, problem, attempt.labels, loads), homes[sources]


def _with_parts_dissolved(
    problem: Problem, attempt: Attempt, homes: Array, steps: Array
) -> tuple[Problem, Grid, Array]:
    stays = steps == 0
    problem = with_equal_shares(problem, attempt, homes, homes[stays])
    return problem, relabelled(attempt.labels, after_zero(stays.cumsum() * stays)), homes[stays]


def with_equal_shares(
    problem: Problem, attempt: Attempt, homes: Array, new_homes: Array
) -> Problem:
    """In which new parts share equally what the attempt's hold in each component."""

    def shared(each: Problem) -> Problem:
        totals = np.bincount(homes, each.weighing.loads(attempt.labels, len(homes)))
        targets = np.maximum(totals, 1)[new_homes] / np.bincount(new_homes)[new_homes]
        return replace(each, goal=Goal.around(targets, each.weighing, each.goal.tolerance))

    return problem.with_each(shared)
