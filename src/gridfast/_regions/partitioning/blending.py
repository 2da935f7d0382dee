"""One weight that stands for several, where the engine can go by only one."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridfast._core.types import Array, Grid, Mask
from gridfast._core.workers import chunks
from gridfast._regions.limits import Limits
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.targets import Goal, Tolerance
from gridfast._regions.weights import TOTAL_BITS, Weighing
from gridfast._space.labels import after_zero

_CHUNK = 1 << 15  # cells, whose sums stay in the cache
_MOST_STRAIN = 0.5  # the share by which the boundary may grow for parts that nearly balance


def even_blend(several: Sequence[Problem], shares: Array | int) -> Problem:
    """Each weight counts the same in all, so parts that balance them all balance this too."""
    domain, weighings = several[0].domain, [each.weighing for each in several]
    total = _unit(domain.inside) * domain.node_count / len(several)
    blend = _blend(weighings, np.array([[total / each.total] for each in weighings]), domain.inside)
    tolerance = Tolerance(
        math.fsum(each.goal.slacks[0] / each.goal.targets[0] for each in several) / len(several),
        any(each.goal.tolerance.is_strict for each in several),
    )
    goal = Goal.of(blend, shares, tolerance)
    return replace(several[0], weighing=blend, goal=goal, several=tuple(several))


def limited_blend(several: Sequence[Problem], zones: Grid | None = None) -> Problem:
    """It counts in full parts: by the caps if there are any, or else by the floors.

    Within each of the `zones` it is the weight whose limit binds there. So a zone keeps to the
    blend's limit just if it keeps to theirs, and a part much like it nearly does.
    """
    domain, goal = several[0].domain, several[0].goal
    pairs = [(each.weighing, own) for each in several if (own := each.goal.tolerance.limits)]
    has_cap = any(limits.has_cap for _, limits in pairs)
    pairs = [(weighing, limits) for weighing, limits in pairs if limits.has_cap == has_cap]
    weighings = [limits.tamed(weighing) for weighing, limits in pairs]
    factors = np.array([[_unit(domain.inside) / limits.full] for _, limits in pairs])
    if zones is not None:
        filled = factors * [after_zero(each.loads(zones, len(goal.targets))) for each in weighings]
        binding = filled.argmax(axis=0) if has_cap else filled.argmin(axis=0)
        factors = factors * (binding == np.arange(len(pairs))[:, None])
    blend = _blend(weighings, factors, domain.inside, np.maximum, zones)
    given = (None, 1.0) if has_cap else (1.0, None)
    limits = Limits.of(given, blend, chooses_count=pairs[0][1].chooses_count)
    goal = Goal.of(blend, len(goal.targets), goal.tolerance._replace(limits=limits))
    return replace(several[0], weighing=blend, goal=goal, several=tuple(several))


def reblended(problem: Problem, attempt: Attempt) -> tuple[Problem, Attempt]:
    """Any limited blend is made afresh, with the attempt's parts for its zones."""
    if not problem.several or problem.is_even:
        return problem, attempt
    blend = limited_blend(problem.several, attempt.labels).weighing
    loads = blend.loads(attempt.labels, len(attempt.loads))
    return replace(problem, weighing=blend), attempt._replace(loads=loads)


def is_worth_its_shapes(problem: Problem, strained: Attempt, plain: Attempt) -> bool:
    """Whether it is to be preferred to parts that go by a blend alone.

    Connected parts that strain after every weight grow long arms, which only a near miss earns.
    """

    def figures(attempt: Attempt) -> tuple[float, float]:
        own = problem.with_count(len(attempt.loads))
        return own.beyond(attempt).sum(), own.boundary(attempt.labels)

    (left, boundary), (whole, least) = figures(strained), figures(plain)
    if not left or left >= whole:
        return not left
    return boundary <= least * (1 + _MOST_STRAIN * (1 - left / whole) ** 2)


def _unit(inside: Mask) -> int:
    """The most that a usual cell of a blend may weigh."""
    return 1 << TOTAL_BITS - inside.size.bit_length()


def _blend(
    weighings: Sequence[Weighing],
    factors: Array,
    inside: Mask,
    combine: np.ufunc = np.add,
    zones: Grid | None = None,
) -> Weighing:
    """`factors` has a row for each weight, and a column for each zone from 0."""
    grid = np.empty(inside.shape, np.int64)
    grids = [(inside if each.grid is None else each.grid).ravel() for each in weighings]
    for at in chunks(inside.size, _CHUNK):
        own = factors if zones is None else factors.take(zones.ravel()[at], axis=1)
        terms = [weights[at] * factor for weights, factor in zip(grids, own, strict=True)]
        grid.ravel()[at] = combine.reduce(terms) * inside.ravel()[at]
    return Weighing(grid, max(int(grid.sum()), 1), int(grid.max()), 1 / _unit(inside), True)
