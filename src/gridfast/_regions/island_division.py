"""Parts afresh in a space of several components, each of which first gets its share of them."""

import warnings
from dataclasses import replace

import numpy as np

from gridfast._core.errors import BalanceWarning
from gridfast._core.types import Array, Grid
from gridfast._regions.apportion import apportion
from gridfast._regions.division import divide
from gridfast._regions.islands import NARROW, Islands
from gridfast._regions.islets import Islets
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal, Weighing, level_of
from gridfast._space.labels import relabelled


def best_division(problem: Problem, islands: Islands | None, rounding: Roughness | None) -> Attempt:
    """Parts afresh, in a space that is connected or has these islands."""
    tamed = problem.tamed()
    best = divide(tamed, rounding) if islands is None else _divide(islands, tamed, rounding)
    if islands and islands.splits and best.miss and _may_gain_by_attaching(islands, tamed, best):
        attached = _divide(replace(islands, splits=False), tamed, rounding)
        best = attached if attached.miss < best.miss else best
    return problem.judged(best, tamed)


def report(problem: Problem, islands: Islands | None, best: Attempt) -> Grid:
    """The labels of the user's cells, after a warning to the user's line if they miss."""
    if best.miss:
        cause = NARROW if islands is None else islands.cause(best, problem.weighing, problem.goal)
        complaint = problem.goal.complaint(best.loads, problem.weighing.worth)
        warnings.warn(f"{complaint}; {cause}", BalanceWarning, stacklevel=3)
    return problem.domain.on_cells(best.labels)


def _divide(islands: Islands, problem: Problem, rounding: Roughness | None) -> Attempt:
    goal, whole = problem.goal, islands.weigh(problem.weighing)
    weights = whole if islands.splits else _levelled(islands, whole, goal)
    districts, targets = islands.allot(weights, goal.targets)
    islets = Islets.of(islands, islands.heavy(weights, districts, targets, goal.tolerance))
    homes, targets = _homes(islets, weights, districts, targets)
    order, counts = np.argsort(homes, kind="stable"), np.bincount(homes, minlength=len(weights))
    start = _first_labels(islets, counts)

    carried, weighing = weights[islets.numbers], replace(problem.weighing, total=int(weights.sum()))
    if islands.splits:
        weighing = _allowing_for(weighing, carried, len(targets))
    islets.spread(start, carried, targets.min(), goal.slacks.min())
    weighing = islets.laden(weighing, carried)
    aim = Goal.of(weighing, targets[order], goal.tolerance)
    overall = goal.taken(order) if islands.splits or districts[-1] > 1 else None
    on_land = Problem(islets.land, weighing, aim if overall is None else aim.kept_to(overall))
    best = divide(on_land, rounding, start, counts[counts > 0], overall)
    if (np.diff(order) < 0).any():
        best = best.renumbered(np.append(0, order + 1))
    islets.follow_anchors(best.labels)
    np.add.at(best.loads, best.labels.take(islets.ends[1]) - 1, whole[islets.numbers] - carried)
    return best._replace(miss=goal.miss(best.loads))


def _levelled(islands: Islands, weights: Array, goal: Goal) -> Array:
    """An island that outweighs a part counts as one, so that the other parts stay equal."""
    is_main = islands.is_main
    level = level_of(weights[~is_main], weights[is_main].sum(), goal.targets.max() / weights.sum())
    return np.where(is_main, weights, np.minimum(weights, level))


def _homes(islets: Islets, weights: Array, districts: Array, targets: Array) -> tuple[Array, Array]:
    """Each part's component, and its target as a share of that and its islets."""
    islands, hosts = islets.islands, islets.hosts
    loads, room = weights.copy(), islands.room
    loads[islets.numbers] = room[islets.numbers] = 0
    np.add.at(loads, hosts, weights[islets.numbers])
    np.add.at(room, hosts[islets.is_adrift], 1)
    homes = islands.mains[districts]
    for own, parts in islands.choices(districts):
        land = own[room[own] > 0]
        homes[parts] = land[apportion(loads[land], room[land], targets[parts])]
    return homes, targets * (loads[homes] / np.bincount(homes, targets)[homes])


def _first_labels(islets: Islets, counts: Array) -> Grid:
    """On the land, the first label of each component's parts."""
    firsts, is_adrift = counts.cumsum() - counts + 1, islets.is_adrift
    adrift = firsts[islets.hosts[is_adrift]]
    firsts[0] = firsts[islets.numbers] = 0
    start = relabelled(islets.islands.components.grid, firsts)
    start.ravel()[islets.ends[1, is_adrift]] = adrift
    return start


def _allowing_for(weighing: Weighing, islets: Array, parts: int) -> Weighing:
    """Splitting promises the heaviest islet, and aims at those that are too many to steer round."""
    usual = int(np.sort(islets)[-1 - parts]) // 2 if len(islets) > parts else 0
    ordinary = max(weighing.heaviest if weighing.ordinary is None else weighing.ordinary, usual)
    return replace(
        weighing, heaviest=max(weighing.heaviest, int(islets.max(initial=0))), ordinary=ordinary
    )


def _may_gain_by_attaching(islands: Islands, problem: Problem, split: Attempt) -> bool:
    """No island may be further above a part's target than the worst part is now."""
    others, goal = islands.weigh(problem.weighing)[~islands.is_main], problem.goal
    worst = np.abs(split.loads - goal.targets).max()
    has_room = islands.components.sizes[islands.mains].sum() >= len(goal.targets)
    return bool(has_room and len(others) > 1 and others.max() < goal.targets.max() + worst)
