"""Shifts borders until loads fit: what `rebalance` does once islands are settled."""

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.attempts import Attempt
from gridfast._regions.founding import found_regions
from gridfast._regions.labels import relabelled
from gridfast._regions.overlaps import best_numbers
from gridfast._regions.redividing import redivide_pairs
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
    partners = np.empty(len(goal.low) + 1, np.int32)  # of regions with too long a border
    edge_worth = 0.0

    def _attempt(labels: Grid, home: Grid, number: int = 0) -> Attempt:
        nonlocal edge_worth
        loads = np.empty(len(goal.low), np.int64)
        edge_worth = space.engine.rebalance(
            weights,
            home.ravel(),
            goal.targets,
            goal.allowed,
            goal.low,
            goal.high,
            space.cells,
            seed=number,
            recuts=number > 0,
            labels=labels.ravel(),
            loads=loads,
            partners=partners,
        )
        return Attempt(labels, loads, goal.miss(loads), work=0)

    best = _attempt(labels, home)
    if (best.loads < 0).any():
        pieces = np.zeros(len(goal.low), np.intp) if pieces is None else pieces
        labels = found_regions(space, units, goal, labels, pieces)
        best = _attempt(relabelled(labels, best_numbers(labels, home, units, goal.targets)), home)
    if partners.any() and not best.miss:
        cut = redivide_pairs(space, units, goal, best.labels, best.loads, partners, edge_worth)
        if cut is not None and not (new := _attempt(cut.copy(), cut)).miss:
            return new if new.loads.min() >= 0 else best
    # Each goes on from the last, with a new plan that knows what the borders have become.
    for number in range(1, _MOST_ATTEMPTS):
        if not best.miss or (new := _attempt(best.labels.copy(), home, number)).miss >= best.miss:
            break
        best = new
    return best
