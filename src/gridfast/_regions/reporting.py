"""Says what a result misses, and why."""

import warnings

import numpy as np

from gridfast._core.errors import BalanceWarning, counted
from gridfast._core.remedies import option
from gridfast._core.types import Grid
from gridfast._regions.islands import NARROW, Islands
from gridfast._regions.problem import Attempt, Problem
from gridfast._space.rasters import cell_name

_NAMED = 3


def report(problem: Problem, islands: Islands | None, best: Attempt) -> Grid:
    """The labels of the user's cells, after a warning to the user's line if they miss."""
    if best.miss:
        complaint = _complaint(problem.in_parts(len(best.loads)), islands, best)
        warnings.warn(complaint, BalanceWarning, stacklevel=3)
    return problem.domain.on_cells(best.labels)


def _complaint(problem: Problem, islands: Islands | None, best: Attempt) -> str:
    """About the weight that is furthest out."""
    missed = [pair for pair in problem.weighed(best) if pair[0].goal.miss(pair[1])]
    worst, loads = max(missed, key=lambda pair: pair[0].goal.misses(pair[1]).max())
    weighing, goal, cause = worst.weighing, worst.goal, NARROW
    if islands is not None:
        cause = islands.cause(best._replace(loads=loads), weighing, goal)
    if not problem.is_connected and cause == NARROW:
        cause = "the cells may be too few or too heavy for any better"
    elif not problem.is_connected and cause.endswith("the water"):
        cause += f", as would leaving out {option('islands')}"
    elif problem.is_connected and problem.several and not cause.startswith("district"):
        cause = f"{cause}; " * (cause != NARROW) + (
            "connected parts may be unable to balance every weight, and "
            f"{option('connected', False)} lets them be in pieces"
        )
    complaint = f"{goal.complaint(loads, weighing.worth)}; {blame_cells(worst, cause)}"
    if others := [repr(each.weighing.name) for each, _ in missed if each is not worst]:
        complaint += f"; it is also missed for {', '.join(others)}"
    return complaint if weighing.name is None else f"for {weighing.name!r}, {complaint}"


def blame_cells(problem: Problem, otherwise: str) -> str:
    """Those that outweigh a part, or else those that outweigh all the room between its bounds."""
    domain, weighing, goal = problem.domain, problem.weighing, problem.goal
    if not goal.tolerance.is_strict:
        return otherwise
    limit, what = float(goal.most.max()), "any part may"
    if is_bearable := weighing.heaviest <= limit:
        limit, what = goal.gap(), "the gap between a part's limits"
    if weighing.heaviest <= limit:
        return otherwise
    noun = "unit" if domain.has_units else "cell"
    if weighing.grid is None:
        return f"{otherwise}; every {noun} weighs more than {what}"
    weights = weighing.grid.ravel()
    heavy = np.flatnonzero(weights > limit)
    named = []
    for node in heavy[np.argsort(-weights[heavy], kind="stable")[:_NAMED]]:
        chosen = np.zeros(domain.inside.shape, bool)
        chosen.flat[node] = True
        named.append(
            f"{cell_name(domain.first_cell(chosen))} ({weights[node] * weighing.worth:,.10g})"
        )
    listed = ", ".join(named) + (", and others" if len(heavy) > _NAMED else "")
    found = (
        f"{counted(len(heavy), noun)} {'weighs' if len(heavy) == 1 else 'weigh'} more than {what}: "
        f"{listed}; subdivide {'it' if len(heavy) == 1 else 'them'}"
    )
    return f"{otherwise}; {found}, or widen the limits" if is_bearable else found
