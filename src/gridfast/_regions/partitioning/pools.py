"""Pools of parts that touch, each of which can be worked on as a problem of its own."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.partitioning.division import divide_once, rounded
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal, Tolerance
from gridfast._regions.weights import Weighing
from gridfast._space.labels import after_zero, relabelled


class Pools(NamedTuple):
    members: Array  # parts, from 0, pool by pool
    counts: Array

    @classmethod
    def of(cls, pools: Sequence[Sequence[int] | Array]) -> "Pools":
        return cls(np.concatenate(pools), np.array([len(each) for each in pools]))

    @property
    def firsts(self) -> Array:
        firsts: Array = self.counts.cumsum() - self.counts
        return firsts

    def sums(self, values: Array) -> Array:
        """For each pool, from a value for each member."""
        return np.add.reduceat(values, self.firsts)

    def shared(self, loads: Array, targets: Array) -> Array:
        """The members' targets, scaled so that they share what each pool holds."""
        held, targets = np.maximum(self.sums(loads), 1), np.maximum(targets, 1e-200)
        shared: Array = targets * (held / self.sums(targets)).repeat(self.counts)
        return shared

    def own_labels(self, labels: Grid, count: int) -> Grid:
        """The members in their order, from 1, and 0 for the rest of so many parts."""
        numbers = np.zeros(count + 1, np.int32)
        numbers[self.members + 1] = np.arange(1, len(self.members) + 1)
        return relabelled(labels, numbers)

    def cut_out(self, problem: Problem, best: Attempt) -> tuple[Problem, Attempt]:
        """Their problem, with the same bounds, and their own labels and loads."""
        own = self.own_labels(best.labels, len(best.loads))
        is_all = len(self.members) == len(best.loads)
        land = problem.domain if is_all else problem.domain.subdomain(own > 0)
        part = best._replace(labels=own, loads=best.loads[self.members])

        def narrowed(each: Problem) -> Problem:
            loads = part.loads if each is problem else each.weighing.loads(own, len(self.members))
            goal = each.goal.taken(self.members)
            targets = self.shared(loads, goal.targets)
            slacks = np.maximum(goal.slacks - abs(targets - goal.targets), 0)
            weighing = replace(each.weighing, total=max(int(loads.sum()), 1))
            goal = replace(goal, targets=targets, slacks=slacks)
            return replace(each, domain=land, weighing=weighing, goal=goal)

        return problem.with_each(narrowed), part

    def grouped(self, labels: Grid) -> Grid:
        """From their own labels, that of the first in each pool."""
        return relabelled(labels, after_zero((self.firsts + 1).repeat(self.counts)))


def cover_with_pools(
    wanted: Mask, borders: Iterable[tuple[int, int]], size: int, chance: random.Random
) -> list[Pools]:
    """Pools of 2 to `size` parts round those wanted, in batches within which none touch."""
    beside: list[list[int]] = [[] for _ in wanted]
    for one, other in sorted(borders, key=lambda _: chance.random()):
        beside[one - 1].append(other - 1)
        beside[other - 1].append(one - 1)
    batches: list[list[list[int]]] = []
    batch_of: dict[int, int] = {}
    for first in sorted(np.flatnonzero(wanted).tolist(), key=lambda _: chance.random()):
        if first in batch_of or len(pool := _pool_around(first, size, beside, batch_of)) < 2:
            continue
        touched = {batch_of.get(other) for part in pool for other in beside[part]}
        batch = min(set(range(len(batches) + 1)) - touched)
        if batch == len(batches):
            batches.append([])
        batches[batch].append(pool)
        batch_of.update(dict.fromkeys(pool, batch))
    return [Pools.of(batch) for batch in batches]


def _pool_around(
    first: int, size: int, beside: list[list[int]], taken: dict[int, int]
) -> list[int]:
    pool, seen = [first], {first}
    for part in pool:
        for other in beside[part]:
            if len(pool) < size and other not in seen and other not in taken:
                pool.append(other)
                seen.add(other)
    return pool


def divided_among(
    families: Pools, problem: Problem, labels: Grid, loads: Array, rounding: Roughness | None = None
) -> Grid:
    """Share the cells of each family afresh among its regions."""
    members, targets = families.members, problem.goal.targets[families.members]
    start = families.grouped(families.own_labels(labels, len(loads)))
    land, grid = problem.domain.subdomain(start > 0), problem.weighing.grid
    weighing = Weighing.of(land.inside if grid is None else grid, land.inside)
    shares = families.shared(loads[members], targets)
    goal = Goal.of(weighing, shares, Tolerance(problem.goal.tolerance.share))
    own = Problem(land, weighing, goal, is_connected=problem.is_connected)
    parts = divide_once(own, start, families.counts)
    if rounding is not None:
        parts = rounded(own, parts, rounding, goal)
    return np.where(land.inside, relabelled(parts.labels, after_zero(members + 1)), labels)
