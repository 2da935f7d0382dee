"""Says what a result misses and why, and why a space in pieces is refused."""

import warnings
from collections.abc import Iterable

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import BalanceWarning, GridError, counted
from gridfast._core.remedies import option
from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.islands import Islands
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.targets import Goal
from gridfast._space.rasters import cell_name

_NAMED = 3
_NARROW = "the mask may allow no better with connected parts"


def report(problem: Problem, islands: Islands | None, best: Attempt) -> Grid:
    """The labels of the user's cells, after a warning to the user's line if they miss."""
    if best.miss:
        complaint = _complaint(problem.with_count(len(best.loads)), islands, best)
        warnings.warn(complaint, BalanceWarning, stacklevel=3)
    return problem.domain.on_cells(best.labels)


def _complaint(problem: Problem, islands: Islands | None, best: Attempt) -> str:
    """About the weight that is furthest out."""
    missed = [pair for pair in problem.loads_by_weight(best) if pair[0].goal.miss(pair[1])]
    worst, loads = max(missed, key=lambda pair: pair[0].goal.misses(pair[1]).max())
    weighing, cause = worst.weighing, _cause(problem, worst, islands, best._replace(loads=loads))
    complaint = f"{worst.goal.complaint(loads, weighing.worth)}; {blame_cells(worst, cause)}"
    if others := [repr(each.weighing.name) for each, _ in missed if each is not worst]:
        complaint += f"; it is also missed for {', '.join(others)}"
    return complaint if weighing.name is None else f"for {weighing.name!r}, {complaint}"


def _cause(problem: Problem, worst: Problem, islands: Islands | None, attempt: Attempt) -> str:
    """Why the worst part misses its target in the `worst` weight, and what would help."""
    island = None
    if islands is not None:
        part = attempt.labels == 1 + worst.goal.misses(attempt.loads).argmax()
        own = np.unique(islands.components.grid[part])
        if district := _blame_district(worst, attempt, islands, islands.district[own[0]]):
            return district
        island = _blame_island(worst, attempt, islands, own)
    if not problem.is_connected:
        if island is None:
            return "the cells may be too few or too heavy for any better"
        return f"{island}, as would leaving out {option('islands')}"
    if not problem.several:
        return island or _NARROW
    return (
        f"{f'{island}; ' if island else ''}connected parts may be unable to balance every weight, "
        f"and {option('connected', False)} lets them be in pieces"
    )


def _blame_district(
    problem: Problem, attempt: Attempt, islands: Islands, district: int
) -> str | None:
    districts, weighing = islands.domain.districts, problem.weighing
    if districts is None or not _is_uneven(problem.goal, attempt, districts.grid == district):
        return None
    weight = islands.weigh(weighing)[islands.district == district].sum() * weighing.worth
    return (
        f"district {districts.ids[district - 1]} weighs {weight:,.10g}, "
        "which is no whole number of parts, and no part spans two districts"
    )


def _blame_island(problem: Problem, attempt: Attempt, islands: Islands, own: Array) -> str | None:
    """`own` are the components that the worst part lies in."""
    weights, others = islands.weigh(problem.weighing), islands.district == islands.district[own[0]]
    if np.count_nonzero(others) == 1:
        return None
    if not islands.splits:
        weights[islands.mains] = -1
        own = own if len(own) > 1 else np.flatnonzero(others)
    culprit = own[weights[own].argmax()]
    nodes = islands.components.grid == culprit
    island = (
        f"the island at {cell_name(islands.domain.first_cell(nodes))} weighs "
        f"{weights[culprit] * problem.weighing.worth:,.10g}"
    )
    helps = f"{islands.domain.bridging} would let parts cross the water"
    if not islands.splits:
        split = option("islands", "split")
        return f"with islands kept whole, {island}; {split} would divide it, and {helps}"
    if len(own) == 1 and not _is_uneven(problem.goal, attempt, nodes):
        return None
    island += ", which is no whole number of parts"
    return f"{island}, and no part spans two divided islands; {helps}"


def _is_uneven(goal: Goal, attempt: Attempt, nodes: Mask) -> bool:
    """Whether the parts in these nodes would miss, however they shared their weight."""
    sharing = np.unique(attempt.labels[nodes]) - 1
    surplus = (attempt.loads - goal.targets)[sharing].sum()
    return bool(abs(surplus) > goal.allowed[sharing].sum())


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


def in_pieces_error(islands: Islands, weights: Iterable[Array]) -> GridError:
    domain, components = islands.domain, islands.components
    is_nan = np.logical_or.reduce([each != each for each in weights])
    gaps = ""
    if count := int(np.count_nonzero(is_nan)):
        first = cell_name(first_index(is_nan))
        gaps = f"; a weight of NaN leaves {counted(count, 'cell')} outside, such as {first}"
    cell = domain.first_cell(components.mask_of(~islands.is_main & (islands.cells > 0)))
    own = islands.district[domain.on_cells(components.grid)[cell]]
    cells = islands.cells[islands.district == own]
    whole = "the mask" if domain.takes_bridges and len(cell) > 1 else "the space"
    if domain.districts is not None:
        whole = f"district {domain.districts.ids[own - 1]}"
    return GridError(
        f"{whole} is in {len(cells):,} pieces: {cell_name(cell)} is not joined to the largest, "
        f"which has {cells.max():,} of {counted(int(cells.sum()), 'cell')}{gaps}; pass "
        f"{option('islands', 'drop')} to keep only that piece, "
        f"{option('islands', 'attach')} to give each other piece whole to a part near it, "
        f"{option('islands', 'split')} to divide each large piece by itself, or "
        f"{domain.bridging} to let parts cross the gaps",
        argument="islands",
        index=cell,
    )
