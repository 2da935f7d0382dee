"""Rebalancing in a space of several components, which it treats as `islands="split"` does.

Regions trade cells on the land: the components that are divided. An islet stays whole. Its weight
is carried by an anchor, a cell of its region's land, and it changes hands when that cell does.
"""

from dataclasses import replace

import numpy as np

from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.apportion import apportion
from gridfast._regions.attempts import Attempt
from gridfast._regions.islands import Islands
from gridfast._regions.labels import relabelled
from gridfast._regions.overlaps import Overlaps, first_match
from gridfast._regions.shifting import shift
from gridfast._regions.targets import Goal, Units

_ANCHOR_CHOICES = 16  # cells of its own region, among which a far islet takes the nearest


def shift_on_islands(
    islands: Islands, units: Units, goal: Goal, tolerance: float, home: Grid, labels: Grid
) -> Attempt:
    """As `shift`."""
    grid, weights, count = islands.components.grid, islands.weigh(units), len(goal.targets)
    overlaps = Overlaps.of(labels, grid, units)
    owners = first_match(overlaps.second, overlaps.first, len(weights))
    divided = islands.heavy(weights, goal, tolerance)
    holders = np.bincount(overlaps.second, minlength=len(weights))
    # A light piece that regions share stays divided, unless one of them has a share of another.
    shared = holders > 1
    if np.bincount(overlaps.first, shared[overlaps.second]).max() <= 1:
        divided |= shared
    if not divided.any():
        return _shift_islets(islands, weights, units, goal, owners)
    # What one region holds alone need not be divided, if it has room for it.
    divided &= (holders != 1) | (weights > goal.high[owners - 1])
    pieces = _homelands(overlaps, divided, count)
    divided[pieces[pieces > 0]] = True
    divided |= _more_land(islands.components.sizes, weights, divided, count)
    divided &= ~_excess_land(weights, divided, pieces, count)

    land = islands.space.within(islands.components.mask_of(divided))
    at_sea = islands.space.inside ^ land.inside
    islets, distances = np.flatnonzero(~divided)[1:], np.zeros(len(weights), np.int64)
    ends = np.zeros((2, len(weights)), np.int32)
    if len(islets):
        land.engine.anchors(at_sea.ravel().view(np.uint8), grid.ravel(), distances, ends)
    ends, owners, carried = ends[:, islets], owners[islets], weights[islets]
    served = np.append(0, pieces)[owners]
    np.add.at(weights, np.where(served > 0, served, grid.ravel()[ends[1]]), carried)
    before, hosts = pieces, np.flatnonzero(divided)
    pieces = _reapportioned(before, hosts, weights, islands.components.sizes, goal)

    # A region keeps only its cells in its own piece. A piece left bare starts with one region.
    stays = np.append(0, np.where(pieces == before, pieces, 0))
    labels *= relabelled(labels, stays) == grid
    if len(empty := np.setdiff1d(hosts, stays)):
        settlers = np.zeros(len(weights), np.int32)
        settlers[empty] = first_match(pieces, np.arange(1, count + 1), len(weights))[empty]
        labels += relabelled(grid, settlers)
    anchors = ends[1]
    if len(islets):
        flat = None if units.grid is None else units.grid.ravel()
        land.engine.mend(flat, count, int(np.count_nonzero(land.inside)), labels.ravel())
        anchors = _own_anchors(labels, ends, owners * (stays[owners] > 0))
        laden = land.inside.astype(np.int64) if units.grid is None else units.grid * land.inside
        np.add.at(laden.ravel(), anchors, carried)
        units = replace(units, grid=laden)
        weights[hosts] = islands.weigh(units)[hosts]

    best = shift(
        land, units, _reachable(goal, units, weights, pieces, tolerance), home, labels, pieces
    )
    if len(islets):
        owners = np.zeros(len(weights), np.int32)
        owners[islets] = best.labels.ravel()[anchors]
        best.labels[at_sea] = owners.take(grid[at_sea])
    return best._replace(miss=goal.miss(best.loads))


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
    places: dict[tuple[int, int], int] = {}
    for place in zip(kinds.tolist(), hosts[best].tolist(), strict=True):
        places[place] = places.get(place, 0) + 1
    found = np.zeros_like(pieces)
    for region, place in enumerate(zip(kinds.tolist(), pieces.tolist(), strict=True)):
        if places.get(place):
            places[place] -= 1
            found[region] = place[1]
    moving = np.flatnonzero(found == 0)
    vacant = [piece for (_, piece), left in sorted(places.items()) for _ in range(left)]
    found[moving[np.argsort(kinds[moving], kind="stable")]] = vacant
    return found


def _own_anchors(labels: Grid, ends: Grid, owners: Array) -> Grid:
    """The land cell nearest to each islet, or one of its owner's if that is another region's."""
    flat = labels.ravel()
    anchors: Grid = ends[1].copy()
    far = np.flatnonzero((owners > 0) & (owners != flat[anchors]))
    if len(far):
        cells = np.flatnonzero(np.isin(flat, owners[far], kind="table"))
        cells = cells[np.argsort(flat[cells], kind="stable")]
        first, stop = (np.searchsorted(flat[cells], owners[far] + step) for step in (0, 1))
        # Each islet has other choices, scattered by a prime, so that few share an anchor.
        draws = (far[:, None] * _ANCHOR_CHOICES + np.arange(_ANCHOR_CHOICES)) * 1_000_003
        choices = cells[first[:, None] + draws % (stop - first)[:, None]]
        here, there = (np.unravel_index(at, labels.shape) for at in (ends[0, far, None], choices))
        distances = (np.subtract(there, here) ** 2).sum(axis=0)
        anchors[far] = choices[np.arange(len(far)), distances.argmin(axis=1)]
    return anchors


def _reachable(goal: Goal, units: Units, weights: Array, pieces: Array, tolerance: float) -> Goal:
    """The same windows, but where a piece cannot fill those of its regions, even shares of it."""
    low, high, total = (
        np.bincount(pieces, each)[pieces] for each in (goal.low, goal.high, goal.targets)
    )
    weights = weights[pieces]
    fits = (low <= weights) & (weights <= high)
    even = Goal.of(units, len(pieces), goal.targets * np.maximum(weights, 1) / total, tolerance)
    return Goal(*(np.where(fits, getattr(goal, f), getattr(even, f)) for f in Goal.__slots__))


def _shift_islets(
    islands: Islands, weights: Array, units: Units, goal: Goal, owners: Grid
) -> Attempt:
    """With nothing to divide, whole islets change hands, across the crossings between them."""
    loads = np.zeros(len(goal.targets) + 1, np.int64)
    np.add.at(loads, owners, weights)
    best = Attempt(owners, loads[1:], goal.miss(loads[1:]), 0)
    is_whole = owners[1:].all() and len(np.unique(owners)) == len(loads)
    if best.miss or not is_whole:
        land, grid, cells = islands.contracted(weights)
        start = np.zeros(grid.shape, np.int32)
        start.ravel()[cells[1:]] = owners[1:]
        new = shift(land, replace(units, grid=grid), goal, start.copy(), start)
        if new.miss < best.miss or not is_whole:
            best = new._replace(labels=np.append(np.int32(0), new.labels.ravel()[cells[1:]]))
    return best._replace(labels=relabelled(islands.components.grid, best.labels))
