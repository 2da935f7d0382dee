"""Divides a few regions afresh, where shifting their borders cannot help."""

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.division import Effort, divide
from gridfast._regions.labels import relabelled
from gridfast._regions.overlaps import best_numbers
from gridfast._regions.space import Space
from gridfast._regions.targets import Goal, Units

_ONCE = Effort(tolerance=0.002, retries=False)  # rebalancing follows


def divide_afresh(
    space: Space, units: Units, goal: Goal, labels: Grid, families: list[Array], loads: Array
) -> Grid:
    """Share the cells of each family among its regions, which count from 0."""
    members, counts = np.concatenate(families), np.array([len(each) for each in families])
    firsts, targets = counts.cumsum() - counts, goal.targets[members]
    groups = np.zeros(len(loads) + 1, np.int32)
    groups[members + 1] = (firsts + 1).repeat(counts)
    start = relabelled(labels, groups)
    land = space.within(start > 0)
    held = np.maximum(np.add.reduceat(loads[members], firsts), 1)
    shares = targets * (held / np.add.reduceat(targets, firsts)).repeat(counts)
    own = Units.of(land.inside if units.grid is None else units.grid, land.inside)
    aim = Goal.of(own, len(members), shares, _ONCE.tolerance)
    parts = divide(land, own, aim, _ONCE, start, counts).labels
    return np.where(land.inside, relabelled(parts, np.append(0, members + 1)), labels)


def redivide_pairs(
    space: Space,
    units: Units,
    goal: Goal,
    labels: Grid,
    loads: Array,
    partners: Grid,
    edge_worth: float,
) -> Grid | None:
    """Cut each pair of `partners` anew, where the boundary saved is worth the weight that moves.

    That frees a region that has grown an arm round its neighbour. None if no pair gains.
    """

    def _lengths(grid: Grid) -> Array:
        lengths = np.zeros(len(partners), np.int64)
        space.engine.partner_borders(partners, space.cells, grid.ravel(), lengths)
        return lengths

    before = _lengths(labels)  # some may have parted since they were found
    firsts = np.flatnonzero((partners > np.arange(len(partners))) & (before > 0))
    if not len(firsts):
        return None
    pairs = np.column_stack([firsts, partners[firsts]]) - 1
    new = divide_afresh(space, units, goal, labels, list(pairs), loads)
    new = relabelled(new, best_numbers(new, labels, units, goal.targets))
    saved = before - _lengths(new)
    cells = np.flatnonzero(new != labels)
    givers = labels.ravel()[cells]
    weights = None if units.grid is None else units.grid.ravel()[cells]
    moved = np.bincount(givers, weights, len(partners))
    pays = saved * edge_worth > moved + moved[partners]
    new.ravel()[cells] = np.where(pays[givers], new.ravel()[cells], givers)
    return new if pays.any() else None
