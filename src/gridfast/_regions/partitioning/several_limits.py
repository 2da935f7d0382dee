"""Divides connected components under limits on each of several weights.

There are two ways. Each part can be filled with the weight that binds where it lies, which keeps
parts compact. Or all can get equal shares of every weight, which comes nearest to the count that
the totals allow, and keeps to limits that are close on both sides.
"""

import numpy as np

from gridfast._core.types import Array
from gridfast._regions.partitioning.blending import even_blend, is_worth_its_shapes, reblended
from gridfast._regions.partitioning.division import divide_once
from gridfast._regions.partitioning.strict import (
    divide_strictly,
    possible_counts,
    with_equal_shares,
)
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._space.labels import after_zero, relabelled


def divide_within_limits(
    problem: Problem, rounding: Roughness | None, start: Array, counts: Array
) -> tuple[Problem, Attempt]:
    """As `divide_strictly`. Parts in pieces can be compact and equal at once."""
    homes = np.arange(len(counts)).repeat(counts)
    problem, zones = reblended(problem, divide_once(problem.blend, start, counts))
    fewest, most = possible_counts(problem, zones, homes)

    def divided(own: Problem, wanted: Array) -> tuple[Problem, Attempt]:
        start = relabelled(zones.labels, after_zero((wanted.cumsum() - wanted + 1)[homes]))
        own = with_equal_shares(own, zones, homes, np.arange(len(wanted)).repeat(wanted))
        return divide_strictly(own, rounding, start, wanted)

    filled = even = counts
    if problem.chooses_count:
        most = np.maximum(most, 1)
        even = np.minimum(fewest, most) if problem.has_cap else most
        filled = np.minimum(_filled_counts(problem, zones, counts), most)
    if not problem.is_connected:
        return divided(even_blend(problem.several, len(homes)), even)
    plain = divided(problem, filled)
    if not plain[1].miss:
        return plain
    equal = divided(even_blend(problem.several, len(homes)), even)
    return equal if is_worth_its_shapes(problem, equal[1], plain[1]) else plain


def _filled_counts(problem: Problem, zones: Attempt, counts: Array) -> Array:
    limits, firsts = problem.goal.tolerance.limits, counts.cumsum() - counts
    assert limits is not None
    cells = np.bincount(zones.labels.ravel())[1:]
    totals, room = (np.add.reduceat(each, firsts) for each in (zones.loads, cells))
    return limits.apportion(totals, room, counts)
