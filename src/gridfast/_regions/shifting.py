"""Shifts borders until loads fit: what `rebalance` does once islands are settled."""

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.attempts import Attempt
from gridfast._regions.founding import found_regions
from gridfast._regions.overlaps import best_numbers
from gridfast._regions.space import Space
from gridfast._regions.targets import Goal, Units

_MOST_ATTEMPTS = 3


def shift(
    space: Space, units: Units, goal: Goal, home: Grid, labels: Grid, pieces: Array | None = None
) -> Attempt:
    """Rebalance `labels`, which it overwrites. Each component of the space must have a region.

    `home` has each cell's former region. `pieces` says which component each region belongs in.
    """
    weights = None if units.grid is None else units.grid.ravel()
    cells = int(np.count_nonzero(space.inside))

    def _attempt(labels: Grid, number: int) -> Attempt:
        loads = np.empty(len(goal.low), np.int64)
        work = space.engine.rebalance(
            weights, home.ravel(), goal.low, goal.high, cells, number, labels.ravel(), loads
        )
        return Attempt(labels, loads, goal.miss(loads), work)

    best = _attempt(labels, 0)
    if (best.loads < 0).any():
        pieces = np.zeros(len(goal.low), np.intp) if pieces is None else pieces
        labels = found_regions(space, units, goal, labels, pieces)
        best = _attempt(best_numbers(labels, home, units, goal.targets).take(labels), 0)
    # Each goes on from the last, with a new plan that knows what the borders have become.
    for number in range(1, _MOST_ATTEMPTS):
        if not best.miss or (new := _attempt(best.labels.copy(), number)).miss >= best.miss:
            break
        best = new
    return best
