"""Parts afresh in a space of several components, each of which first gets its share of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.apportion import apportion
from gridfast._regions.islands import Islands
from gridfast._regions.islets import Islets
from gridfast._regions.limits import Limits
from gridfast._regions.partitioning.land import divide_land
from gridfast._regions.partitioning.pools import Pools
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal
from gridfast._regions.weights import level_of
from gridfast._space.domain import Domain
from gridfast._space.labels import after_zero, relabelled


@dataclass(frozen=True)
class LandParts:
    """Parts on the land, in the order of their components."""

    problem: Problem
    parts: Attempt
    islets: Islets
    spared: Array  # of each islet's weight, what its anchor does not carry
    order: Array  # for each part, its number from 0 in the end

    def loads(self) -> Array:
        loads, owners = self.parts.loads.copy(), self.parts.labels.take(self.islets.ends[1])
        np.add.at(loads, owners - 1, self.spared)
        return loads[np.argsort(self.order)]

    def miss(self, whole: Problem) -> float:
        whole = whole.with_count(len(self.order))
        if whole.several:
            return whole.rated(self.with_islets(self.parts.copied())).miss
        return whole.goal.miss(self.loads())

    def with_islets(self, parts: Attempt) -> Attempt:
        """Any such parts. Their labels change in place."""
        loads = replace(self, parts=parts).loads()
        if (np.diff(self.order) < 0).any():
            relabelled(parts.labels, after_zero(self.order + 1), in_place=True)
        self.islets.follow_anchors(parts.labels)
        return parts._replace(loads=loads)


def divide_on_islands(islands: Islands, problem: Problem, rounding: Roughness | None) -> LandParts:
    """Where islands that are split miss, attaching them is tried too."""
    best = _divide(islands, problem, rounding)
    if islands.splits and best.miss(problem) and _may_gain_by_attaching(islands, problem, best):
        attached = _divide(replace(islands, splits=False), problem, rounding)
        return min(best, attached, key=lambda each: each.miss(problem))
    return best


def _divide(
    islands: Islands, problem: Problem, rounding: Roughness | None, apart: Sequence[int] = ()
) -> LandParts:
    """The components that are to be `apart` get parts of their own, however light they are."""
    goal, limits = problem.goal, problem.goal.tolerance.limits
    whole = islands.weigh(problem.weighing)
    weights = whole if islands.splits else _levelled(islands, whole, goal)
    districts, targets = islands.allot(weights, goal.targets)
    below = goal.tolerance.share if limits is None else max(1 - limits.low / targets.max(), 0)
    divided = islands.heavy(weights, districts, targets, below)
    divided[list(apart)] = True
    islets = Islets.of(islands, divided)
    homes, targets = _homes_and_targets(islets, weights, districts, targets, limits)
    order, counts = np.argsort(homes, kind="stable"), np.bincount(homes, minlength=len(weights))
    start = _first_labels(islets, counts)

    carried, weighing = weights[islets.numbers], replace(problem.weighing, total=int(weights.sum()))
    if islands.splits:  # which promises no better than the heaviest islet
        weighing = replace(weighing, heaviest=int(carried.max(initial=weighing.heaviest)))
    islets.spread(start, carried, targets.min(), goal.slacks.min())
    weighing = islets.laden(weighing, carried)
    if limits and limits.chooses_count and islands.splits and weighing.grid is not None:
        breaks_cap = (weighing.grid.take(islets.ends[1]) > limits.high) & (carried >= limits.low)
        if breaks_cap.any():
            return _divide(islands, problem, rounding, [*apart, *islets.numbers[breaks_cap]])
    # Parts aim at shares of their own component, and keep to what was asked wherever that can be.
    overall = aim = Goal.of(weighing, targets[order], goal.tolerance)
    if limits is None and (islands.splits or districts[-1] > 1 or goal.tolerance.is_strict):
        overall = goal.taken(order)
        aim = aim.kept_to(overall)
    pools = Pools(order, counts[counts > 0])
    several = tuple(
        _weight_on_land(each, islets, start, pools, aim.targets) for each in problem.several
    )
    on_land = replace(problem, domain=islets.land, weighing=weighing, goal=aim, several=several)
    on_land, parts = divide_land(on_land, rounding, start, pools.counts, overall)
    if limits is not None:
        order = _order_by_district(islets.land, parts)
    return LandParts(on_land, parts, islets, whole[islets.numbers] - carried, order)


def _weight_on_land(
    problem: Problem, islets: Islets, start: Grid, pools: Pools, shares: Array
) -> Problem:
    """For one of several weights, of which each component's parts share what it holds."""
    goal, carried = problem.goal, islets.islands.weigh(problem.weighing)[islets.numbers]
    weighing = islets.laden(problem.weighing, carried)
    targets = pools.shared(weighing.loads(start, len(shares)), np.maximum(shares, 1))
    aim = Goal.around(targets, weighing, goal.tolerance)
    aim = aim if goal.tolerance.limits else aim.kept_to(goal.taken(pools.members))
    return Problem(islets.land, weighing, aim)


def _order_by_district(domain: Domain, parts: Attempt) -> Array:
    """Numbers from 0 for equal parts, in the order of their districts."""
    districts = np.zeros(1 + len(parts.loads), np.int32)
    if domain.districts is not None:
        districts[parts.labels] = domain.districts.grid
    return np.argsort(np.argsort(districts[1:], kind="stable"))


def _levelled(islands: Islands, weights: Array, goal: Goal) -> Array:
    """An island that outweighs a part counts as one, so that the other parts stay equal."""
    is_main = islands.is_main
    level = level_of(weights[~is_main], weights[is_main].sum(), goal.targets.max() / weights.sum())
    return np.where(is_main, weights, np.minimum(weights, level))


def _homes_and_targets(
    islets: Islets, weights: Array, districts: Array, targets: Array, limits: Limits | None
) -> tuple[Array, Array]:
    """Each part's component, and its target as a share of that and its islets."""
    islands, hosts = islets.islands, islets.hosts
    loads, room = weights.copy(), islands.room
    loads[islets.numbers] = room[islets.numbers] = 0
    np.add.at(loads, hosts, weights[islets.numbers])
    np.add.at(room, hosts[islets.is_adrift], 1)
    homes = islands.mains[districts]
    for own, parts in () if limits and limits.chooses_count else islands.choices(districts):
        land = own[room[own] > 0]
        homes[parts] = land[apportion(loads[land], room[land], targets[parts])]
    if limits is not None:
        land = np.flatnonzero(room)
        counts = np.bincount(homes, minlength=len(room))[land]
        homes = land.repeat(limits.apportion(loads[land], room[land], counts))
        targets = np.ones(len(homes))
    return homes, targets * (loads[homes] / np.bincount(homes, targets)[homes])


def _first_labels(islets: Islets, counts: Array) -> Grid:
    """On the land, the first label of each component's parts."""
    firsts, is_adrift = counts.cumsum() - counts + 1, islets.is_adrift
    adrift = firsts[islets.hosts[is_adrift]]
    firsts[0] = firsts[islets.numbers] = 0
    start = relabelled(islets.islands.components.grid, firsts)
    start.ravel()[islets.ends[1, is_adrift]] = adrift
    return start


def _may_gain_by_attaching(islands: Islands, problem: Problem, split: LandParts) -> bool:
    """No island may be further above a part's target than the worst part is now."""
    others = islands.weigh(problem.weighing)[~islands.is_main]
    goal = problem.with_count(len(split.order)).goal
    worst = np.abs(split.loads() - goal.targets).max()
    has_room = islands.components.sizes[islands.mains].sum() >= len(goal.targets)
    return bool(has_room and len(others) > 1 and others.max() < goal.targets.max() + worst)
