"""Picks the way to divide connected components, by the kind of bounds."""

from gridfast._core.types import Array
from gridfast._regions.partitioning.division import divide
from gridfast._regions.partitioning.several_limits import divide_within_limits
from gridfast._regions.partitioning.strict import divide_strictly
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal


def divide_land(
    problem: Problem, rounding: Roughness | None, start: Array, counts: Array, overall: Goal
) -> tuple[Problem, Attempt]:
    """As `divide`. The problem comes back with any count that limits have led to."""
    if problem.several and not problem.is_even:
        return divide_within_limits(problem, rounding, start, counts)
    if problem.goal.tolerance.is_strict:
        return divide_strictly(problem, rounding, start, counts)
    return problem, divide(problem, rounding, start, counts, overall)
