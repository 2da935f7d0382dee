"""Divides connected components among parts: what `partition` does once islands are settled."""

from dataclasses import replace

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._core.workers import map_chunks
from gridfast._regions.problem import Attempt, Problem, best_attempt
from gridfast._regions.roughness import Noise, Roughness
from gridfast._regions.scales import shift_for, width_of
from gridfast._regions.targets import Goal
from gridfast._space.labels import after_zero, relabelled

_FEWEST_ATTEMPTS = 3
_UNEVEN = 3  # the heaviest cell over the mean
_NODES_PER_PART = 32  # on the level where centres settle


def divide(
    problem: Problem, rounding: Roughness | None, start: Array, counts: Array, overall: Goal
) -> Attempt:
    """Divide a space whose components are each to have `counts` parts.

    A component's parts have consecutive labels, and `start` gives its cells the first of them. If
    the problem has a target for each component, `overall` is what the user asked for.
    """
    fewest = 1 if problem.several else _FEWEST_ATTEMPTS  # annealing has tried for long enough
    short = best_attempt(lambda n: divide_once(problem, start, counts, n), at_least=fewest)
    return short if rounding is None else rounded(problem, short, rounding, overall)


def divide_once(problem: Problem, start: Array, counts: Array, number: int = 0) -> Attempt:
    domain, weighing = problem.domain, problem.weighing
    labels = np.empty(start.shape, np.int32)
    source, target = start.ravel(), labels.ravel()
    map_chunks(lambda cells: np.copyto(target[cells], source[cells]), start.size, domain.workers)
    is_uneven = (
        weighing.grid is not None
        and weighing.heaviest * domain.node_count > _UNEVEN * weighing.total
    )
    solver = problem.solver(labels, number)
    solver.bisect(counts.astype(np.int32), is_uneven)
    return problem.outcome(solver, labels)


def noise_for(problem: Problem, rounding: Roughness | None) -> Noise | None:
    if rounding is None:
        return None
    domain, parts = problem.domain, len(problem.goal.targets)
    area = domain.node_count / parts * domain.adjacency.mean_area
    return rounding.noise(parts, width_of(area, domain.extent))


def round_once(problem: Problem, labels: Grid, rough: Roughness, number: int = 0) -> Attempt:
    """In place. Each later attempt starts on a finer level."""
    cells = problem.domain.node_count / len(problem.goal.targets) / _NODES_PER_PART
    solver = problem.mended(labels, noise_for(problem, rough), number)
    solver.round(max(shift_for(cells, problem.domain.extent) - number, 0))
    return problem.outcome(solver, labels)


def rounded(problem: Problem, short: Attempt, rough: Roughness, overall: Goal) -> Attempt:
    """Balance comes first: where round parts miss by more than the short ones, those stay."""
    missed = overall.miss(short.loads)
    reach = (1 + missed) * overall.allowed
    goal = problem.goal.narrowed(overall.targets - reach, overall.targets + reach)
    problem = replace(problem, goal=goal)

    def attempt(number: int) -> Attempt:
        outcome = round_once(problem, short.labels.copy(), rough, number)
        worse = 0 if problem.several else overall.miss(outcome.loads) - missed
        return outcome._replace(miss=max(outcome.miss - short.miss, worse, 0))

    best = best_attempt(attempt, at_least=2)
    return short if best.miss else problem.rated(best)


def with_round_pieces(problem: Problem, short: Attempt, rough: Roughness) -> Attempt:
    """A part in pieces has no one centre, but each piece has, and keeps its share of the bounds.

    The short parts stay if these miss by more.
    """
    if (pieces := problem.domain.pieces_of(short.labels)) is None:
        return short
    owners = short.labels.take(pieces.firsts[1:]) - 1

    def by_piece(each: Problem) -> Problem:
        loads = each.weighing.loads(pieces.grid, len(owners))
        shares = loads / np.maximum(np.bincount(owners, loads), 1)[owners]
        return replace(each, goal=each.goal.taken(owners).scaled(shares), is_connected=True)

    labels = round_once(problem.with_each(by_piece), pieces.grid, rough).labels
    relabelled(labels, after_zero(owners + 1), in_place=True)
    best = problem.shifted(labels, None)
    return best if best.miss <= short.miss else short
