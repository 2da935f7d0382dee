"""Rebalancing in a space of several components, which it treats as `islands="split"` does.

Regions trade cells on the land: the components that are divided. An islet stays whole. Its weight
is carried by an anchor, a cell of its region's land, and it changes hands when that cell does.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.apportion import apportion
from gridfast._regions.islands import Islands
from gridfast._regions.islets import Islets
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.rebalancing.overlaps import Overlaps, first_match
from gridfast._regions.rebalancing.shifting import OldRegions
from gridfast._regions.targets import Goal
from gridfast._regions.weights import Weighing
from gridfast._space.labels import after_zero, relabelled


def shift_on_islands(
    islands: Islands, problem: Problem, old: OldRegions, labels: Grid
) -> Attempt | None:
    """As `OldRegions.shift`.

    For each component, `owners` has the region that holds most of it, and `divided` whether it is
    land. For each region, `pieces` has the component that it belongs in.
    """
    weighing, goal, grid = problem.weighing, problem.goal, islands.components.grid
    weights, count = islands.weigh(weighing), len(goal.targets)
    overlaps = Overlaps.of(labels, grid, weighing.grid)
    owners = first_match(overlaps.second, overlaps.first, len(weights))
    if old.seeds is not None:
        pieces = grid.ravel()[old.seeds]
        divided = np.bincount(pieces, minlength=len(weights)) > 0
    elif not owners.any():
        return None
    elif (divided := _land(islands, weights, goal, overlaps)).any() or len(islands.mains) > 2:
        # What one region holds alone need not be divided, if it has room for it.
        holders = np.bincount(overlaps.second, minlength=len(weights))
        divided &= (holders != 1) | (weights > goal.most[owners - 1])
        pieces = _homelands(overlaps, divided, count)
        divided[pieces[pieces > 0]] = True
        divided |= _more_land(islands.components.sizes, weights, divided, count)
        divided &= ~_excess_land(weights, divided, pieces, count)
        divided |= islands.is_main & ~islands.has_any(divided)
        if divided.sum() > count:
            return None
    else:
        return _shift_islets(islands, weights, problem, old, owners)

    # An islet counts for the piece of its owner, if that is in its district.
    islets, hosts, before = Islets.of(islands, divided), np.flatnonzero(divided), pieces
    owners, carried = owners[islets.numbers], weights[islets.numbers]
    owners *= islands.district[after_zero(pieces)[owners]] == islands.district[islets.numbers]
    served = after_zero(pieces)[owners]
    np.add.at(weights, np.where(served > 0, served, islets.hosts), carried)
    if old.seeds is None:
        pieces = _reapportioned(before, hosts, weights, islands.components.sizes, goal)
    stays = after_zero(np.where(pieces == before, pieces, 0))
    _keep_to_pieces(labels, grid, stays, pieces, hosts)
    if len(islets.numbers):
        Problem(islets.land, weighing, goal).mended(labels, None)
        islets.anchor_in(labels, owners * (stays[owners] > 0))
        islets.spread(labels, carried, goal.targets.min(), goal.slacks.min())
        weighing = islets.laden(weighing, carried)
        weights[hosts] = islands.weigh(weighing)[hosts]

    on_land = Problem(islets.land, weighing, _reachable(goal, weighing, weights, pieces))
    if (best := old.shift(on_land, labels, pieces)) is None:
        return None
    islets.follow_anchors(best.labels)
    return best._replace(miss=goal.miss(best.loads))


def _land(islands: Islands, weights: Array, goal: Goal, overlaps: Overlaps) -> Mask:
    """A light piece that regions share stays divided, unless one of them has a share of another."""
    shared = np.bincount(overlaps.second, minlength=len(weights)) > 1
    is_simple = np.bincount(overlaps.first, shared[overlaps.second]).max() <= 1
    heavy = islands.heavy(weights, *islands.allot(weights, goal.targets), goal.tolerance.share)
    divided: Mask = heavy | (shared & is_simple)
    return divided


def _keep_to_pieces(labels: Grid, grid: Grid, stays: Array, pieces: Array, hosts: Array) -> None:
    """A region keeps only its cells in its own piece. A piece left bare starts with one region."""
    labels *= relabelled(labels, stays) == grid
    if len(empty := np.setdiff1d(hosts, stays)):
        settlers = np.zeros(hosts.max() + 2, np.int32)
        settlers[empty] = first_match(pieces, np.arange(1, len(pieces) + 1), len(settlers))[empty]
        labels += relabelled(grid, settlers)


def _homelands(overlaps: Overlaps, divided: Mask, count: int) -> Array:
    """Where each region has most, on divided land if it has any there; 0 if it has no cell."""
    order = np.argsort(~divided[overlaps.second], kind="stable")
    return first_match(overlaps.first[order], overlaps.second[order], count + 1)[1:]


def _more_land(sizes: Array, weights: Array, divided: Mask, count: int) -> Mask:
    """The heaviest islets, as far as they are needed for every region to have a cell."""
    order = np.argsort(-weights, kind="stable")
    order = order[~divided[order] & (order > 0)]
    more = np.zeros(len(sizes), bool)
    more[order[sizes[order].cumsum() - sizes[order] < count - sizes[divided].sum()]] = True
    return more


def _excess_land(weights: Array, divided: Mask, pieces: Array, count: int) -> Mask:
    """The lightest pieces without a region, as far as there are more pieces than regions."""
    spare = np.setdiff1d(np.flatnonzero(divided), pieces)
    excess = np.zeros(len(weights), bool)
    excess[spare[np.argsort(weights[spare], kind="stable")][: max(divided.sum() - count, 0)]] = True
    return excess


def _reapportioned(pieces: Array, hosts: Array, weights: Array, sizes: Array, goal: Goal) -> Array:
    """The piece for each region. One moves only if that is much better for the balance."""
    weights, targets = np.maximum(weights[hosts], 1), goal.targets
    homes, best = np.searchsorted(hosts, pieces), apportion(weights, sizes[hosts], targets)
    if pieces.all() and len(np.unique(homes)) == len(hosts):
        sums = np.bincount(homes, targets), np.bincount(best, targets)
        allowed = [np.bincount(each, goal.allowed) for each in (homes, best)]
        now, then = ((abs(weights - s) / a).max() for s, a in zip(sums, allowed, strict=True))
        if now <= 1 or then > max(1, now / 2):
            return pieces
    # Regions of the same target take each other's places, so that as many as possible stay.
    kinds = np.unique(targets, return_inverse=True)[1]
    places = Counter(zip(kinds.tolist(), hosts[best].tolist(), strict=True))
    found = np.zeros_like(pieces)
    for region, place in enumerate(zip(kinds.tolist(), pieces.tolist(), strict=True)):
        if places[place]:
            places[place] -= 1
            found[region] = place[1]
    moving = np.flatnonzero(found == 0)
    vacant = [piece for _, piece in sorted(places.elements())]
    found[moving[np.argsort(kinds[moving], kind="stable")]] = vacant
    return found


def _reachable(goal: Goal, weighing: Weighing, weights: Array, pieces: Array) -> Goal:
    """The same targets, but where a piece cannot meet those of its regions, even shares of it."""
    least, most, total = (
        np.bincount(pieces, each)[pieces] for each in (goal.least, goal.most, goal.targets)
    )
    weights = weights[pieces]
    even = goal.targets * np.maximum(weights, 1) / total
    targets = np.where((least <= weights) & (weights <= most), goal.targets, even)
    return Goal.around(targets, weighing, goal.tolerance)


def _shift_islets(
    islands: Islands, weights: Array, problem: Problem, old: OldRegions, owners: Grid
) -> Attempt | None:
    """With nothing to divide, whole islets change hands, across the crossings between them."""
    goal, grid = problem.goal, islands.components.grid
    loads = np.zeros(len(goal.targets) + 1, np.int64)
    np.add.at(loads, owners, weights)
    is_whole = owners[1:].all() and len(np.unique(owners)) == len(loads)
    labels = relabelled(grid, owners)
    best = Attempt(labels, loads[1:], goal.miss(loads[1:]), 0) if is_whole else None
    if best is None or best.miss:
        islets = Islets.of(islands, np.zeros(len(weights), bool))
        start = labels * islets.land.inside
        weighing = islets.laden(problem.weighing, weights[islets.numbers])
        new = replace(old, home=start.copy()).shift(Problem(islets.land, weighing, goal), start)
        if new is not None and (best is None or new.miss < best.miss):
            islets.follow_anchors(new.labels)
            best = new
    return best
