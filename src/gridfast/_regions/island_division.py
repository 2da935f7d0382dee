"""Parts afresh in a space of several components, each of which first gets its share of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.apportion import apportion
from gridfast._regions.blending import is_worth_its_shapes
from gridfast._regions.division import divide, with_round_pieces
from gridfast._regions.effort import Effort
from gridfast._regions.islands import Islands
from gridfast._regions.islets import Islets
from gridfast._regions.limits import Limits
from gridfast._regions.pools import Pools
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.several_limits import divide_within_limits
from gridfast._regions.strict_division import divide_strictly
from gridfast._regions.targets import Goal
from gridfast._regions.weights import level_of
from gridfast._space.domain import Domain
from gridfast._space.labels import relabelled


@dataclass(frozen=True)
class Landed:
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
        whole = whole.in_parts(len(self.order))
        if whole.several:
            return whole.rated(self.with_islets(self.parts.copied())).miss
        return whole.goal.miss(self.loads())

    def with_islets(self, parts: Attempt) -> Attempt:
        """Any such parts. Their labels change in place."""
        loads = replace(self, parts=parts).loads()
        if (np.diff(self.order) < 0).any():
            relabelled(parts.labels, np.append(0, self.order + 1), in_place=True)
        self.islets.follow_anchors(parts.labels)
        return parts._replace(loads=loads)


def best_division(
    problem: Problem, islands: Islands | None, rounding: Roughness | None, effort: Effort
) -> Attempt:
    """Parts afresh, in a space that is connected or has these islands."""
    tamed, piece_rounding = problem.tamed(), None
    if not problem.is_connected:  # such parts are made short, and then each piece is rounded
        rounding, piece_rounding = None, rounding
    if islands is None:
        landed, counts = None, np.array([len(tamed.goal.targets)])
        land, parts = _divide_land(tamed, rounding, problem.domain.inside, counts, tamed.goal)
    else:
        landed = _split_or_attached(islands, tamed, rounding)
        land, parts = landed.problem, landed.parts
    found = [effort.spend_on(land, parts.copied(), rounding), parts] if effort.seconds else [parts]
    if piece_rounding is not None:
        found = [with_round_pieces(land, each, piece_rounding) for each in found]
        found.sort(key=lambda each: land.boundary(each.labels))
    is_strained = problem.is_even and problem.is_connected and all(each.miss for each in found)
    if land is not problem:
        found = [landed.with_islets(each) if landed else each for each in found]
        found = [problem.judged(each, tamed) for each in found]
    if is_strained:
        plain = problem.rated(best_division(problem.blend, islands, rounding, Effort()))
        found = [each for each in found if is_worth_its_shapes(tamed, each, plain)] or [plain]
    # The search knows only the tamed weights and the land, so it may by chance put a part out.
    whole = problem.in_parts(len(parts.loads))
    return min(found, key=lambda each: each.miss and np.count_nonzero(whole.beyond(each)))


def _divide_land(
    problem: Problem, rounding: Roughness | None, start: Array, counts: Array, overall: Goal
) -> tuple[Problem, Attempt]:
    if problem.several and not problem.is_even:
        return divide_within_limits(problem, rounding, start, counts)
    if problem.goal.tolerance.is_strict:
        return divide_strictly(problem, rounding, start, counts)
    return problem, divide(problem, rounding, start, counts, overall)


def _split_or_attached(islands: Islands, problem: Problem, rounding: Roughness | None) -> Landed:
    best = _divide(islands, problem, rounding)
    if islands.splits and best.miss(problem) and _may_gain_by_attaching(islands, problem, best):
        attached = _divide(replace(islands, splits=False), problem, rounding)
        return min(best, attached, key=lambda each: each.miss(problem))
    return best


def _divide(
    islands: Islands, problem: Problem, rounding: Roughness | None, apart: Sequence[int] = ()
) -> Landed:
    """The components that are to be `apart` get parts of their own, however light they are."""
    goal, limits = problem.goal, problem.goal.tolerance.limits
    whole = islands.weigh(problem.weighing)
    weights = whole if islands.splits else _levelled(islands, whole, goal)
    districts, targets = islands.allot(weights, goal.targets)
    below = goal.tolerance.share if limits is None else max(1 - limits.low / targets.max(), 0)
    divided = islands.heavy(weights, districts, targets, below)
    divided[list(apart)] = True
    islets = Islets.of(islands, divided)
    homes, targets = _homes(islets, weights, districts, targets, limits)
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
    overall = aim = Goal.of(weighing, targets[order], goal.tolerance)
    if limits is None and (islands.splits or districts[-1] > 1 or goal.tolerance.is_strict):
        overall = goal.taken(order)
        aim = aim.kept_to(overall)
    pools = Pools(order, counts[counts > 0])
    several = tuple(_landed(each, islets, start, pools, aim.targets) for each in problem.several)
    on_land = replace(problem, domain=islets.land, weighing=weighing, goal=aim, several=several)
    on_land, parts = _divide_land(on_land, rounding, start, pools.counts, overall)
    if limits is not None:
        order = _by_district(islets.land, parts)
    return Landed(on_land, parts, islets, whole[islets.numbers] - carried, order)


def _landed(problem: Problem, islets: Islets, start: Grid, pools: Pools, shares: Array) -> Problem:
    """For one of several weights, of which each component's parts share what it holds."""
    goal, carried = problem.goal, islets.islands.weigh(problem.weighing)[islets.numbers]
    weighing = islets.laden(problem.weighing, carried)
    targets = pools.shared(weighing.loads(start, len(shares)), np.maximum(shares, 1))
    aim = Goal.around(targets, weighing, goal.tolerance)
    aim = aim if goal.tolerance.limits else aim.kept_to(goal.taken(pools.members))
    return Problem(islets.land, weighing, aim)


def _by_district(domain: Domain, parts: Attempt) -> Array:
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


def _homes(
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


def _may_gain_by_attaching(islands: Islands, problem: Problem, split: Landed) -> bool:
    """No island may be further above a part's target than the worst part is now."""
    others = islands.weigh(problem.weighing)[~islands.is_main]
    goal = problem.in_parts(len(split.order)).goal
    worst = np.abs(split.loads() - goal.targets).max()
    has_room = islands.components.sizes[islands.mains].sum() >= len(goal.targets)
    return bool(has_room and len(others) > 1 and others.max() < goal.targets.max() + worst)
