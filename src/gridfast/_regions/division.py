"""Divides connected components among parts: what `partition` does once islands are settled."""

from dataclasses import dataclass

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._core.workers import map_chunks
from gridfast._regions.attempts import Attempt, best_attempt
from gridfast._regions.roughness import Roughness
from gridfast._regions.rounding import rounded
from gridfast._regions.space import Space
from gridfast._regions.targets import Goal, Units

_FEWEST_ATTEMPTS = 3
_UNEVEN = 3  # the heaviest cell over the mean
_SWEEPS_PER_ATTEMPT = 7  # so that a later attempt starts past the sweeps along the axes


@dataclass(frozen=True, slots=True)
class Effort:
    """How to divide, whatever is divided."""

    tolerance: float
    retries: bool = True
    rounding: Roughness | None = None


def _first_labels(start: Array, workers: int) -> Grid:
    labels = np.empty(start.shape, np.int32)
    source, target = start.ravel(), labels.ravel()
    map_chunks(lambda cells: np.copyto(target[cells], source[cells]), start.size, workers)
    return labels


def divide(
    space: Space,
    units: Units,
    goal: Goal,
    effort: Effort,
    start: Grid | None = None,
    counts: Array | None = None,
) -> Attempt:
    """Divide a connected space, or else one whose components are each to have `counts` parts.

    A component's parts have consecutive labels, and `start` gives its cells the first of them.
    """
    weights = None if units.grid is None else units.grid.ravel()
    groups = np.array([len(goal.low)] if counts is None else counts, np.int32)
    is_uneven = weights is not None and units.heaviest * space.cells > _UNEVEN * units.total

    def _attempt(number: int) -> Attempt:
        labels = _first_labels(space.inside if start is None else start, space.workers)
        loads = np.empty(len(goal.low), np.int64)
        work = space.engine.partition(
            weights,
            groups,
            goal.targets,
            goal.slacks,
            goal.low,
            goal.high,
            seed=number,
            first_sweep=_SWEEPS_PER_ATTEMPT * number,
            diffuses=number > 0,
            insists=effort.retries,
            is_uneven=is_uneven,
            labels=labels.ravel(),
            loads=loads,
        )
        return Attempt(labels, loads, goal.miss(loads), work)

    best = best_attempt(_attempt, at_least=_FEWEST_ATTEMPTS) if effort.retries else _attempt(0)
    return best if effort.rounding is None else rounded(space, units, goal, best, effort.rounding)
