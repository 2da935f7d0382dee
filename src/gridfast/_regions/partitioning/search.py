"""Spends a budget of work on better parts.

Each round covers the parts with pools of neighbours. A trip takes some pools, perhaps divides them
afresh, and anneals them down the hierarchy. Each pool keeps what it gained, whatever became of the
others, which makes it a large neighbourhood search. A round's trips are drawn before any is made,
so the result does not depend on the workers.
"""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from gridfast._core import progress
from gridfast._core.types import Array, Grid
from gridfast._core.workers import map_tasks
from gridfast._regions.engine.solver import Solver
from gridfast._regions.partitioning.division import divide_once
from gridfast._regions.partitioning.pools import Pools, cover_with_pools
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Noise
from gridfast._space.labels import after_zero, relabelled

_FEWEST_ROUNDS = 4
_FEWEST_TRIPS = 4  # in a round, for the workers to share
_FRESH = 0.3  # the share of the trips that start afresh, and the most of their work that goes on it
_SHORTEST_TRIP = 300_000
_MOLTEN_NODES = 100  # a pool of so few gets twice the heat, since it has time to cool
_TRIP_PER_CELL = 8  # of the budget that is left, for each trip after the first of a round
# From and to:
_POOL_SIZE = 2, 32
_NODES_PER_PART = 8, 128  # on a trip's top level
_HEAT = 0.08, 0.25
_WORK_PER_EDGE = 200, 6000  # of the boundary, from the first round to the last
# The work outside the engine: for a start, and for a round.
_PER_START = 2000
_PER_ROUND, _PER_PART, _PER_CELL = 10_000, 60, 0.4


class Standing(NamedTuple):
    missing: int  # parts
    beyond: float  # the weight by which they miss
    boundary: float
    distance: float

    def matches(self, other: "Standing") -> bool:
        """Nearer to the bounds; or as near, and with neither of its costs higher."""
        if self[:2] != other[:2]:
            return self < other
        return self.boundary <= other.boundary and self.distance <= other.distance


class Trip(NamedTuple):
    pools: Pools
    attempt: int
    for_starts: float  # work
    for_annealing: int
    nodes: float  # on the top level
    heat: float


class Finding(NamedTuple):
    pools: Pools
    found: Attempt  # of the pools' parts, numbered in their order
    before: list[Standing]  # for each pool
    after: list[Standing]

    def total(self) -> list[float]:
        return [sum(each) for each in zip(*self.after, strict=True)]


@dataclass
class Search:
    """No pool ever gets worse, so neither does the whole. `best` changes in place."""

    problem: Problem
    best: Attempt
    noise: Noise | None  # None for the short style
    chance: random.Random
    only_misses: bool = False  # whether it leaves alone what is within its bounds
    spent: float = 0

    def run(self, budget: float) -> None:
        overhead = _PER_ROUND + _PER_PART * len(self.best.loads) + _PER_CELL * self.best.labels.size
        workers = self.problem.domain.workers
        while self.spent + overhead < budget and (trips := self._plan(budget)):
            findings, work = zip(*map_tasks(self._travel, trips, workers), strict=True)
            self._adopt(chain(*findings))
            self.spent += overhead + sum(work)

    def _plan(self, budget: float) -> list[Trip]:
        """Trips get longer as the budget goes, so many starts are tried before a few are honed."""
        count = len(self.best.loads)
        solver = self._solver(self.problem, self.best.labels, np.arange(count))
        progress.tell(f"best cost {_costs(solver, count).sum():,.0f}")
        self.spent += solver.work
        affordable = 1 + max(budget - self.spent, 0) / (_TRIP_PER_CELL * self.best.labels.size)
        batches = self._batches(solver)[: int(affordable)]
        per_edge = _between(_WORK_PER_EDGE, self.spent * self.spent / (budget * budget))
        per_part = per_edge * solver.boundary / count
        wanted = [max(per_part * len(each.members), _SHORTEST_TRIP) for each in batches]
        share = min(budget / _FEWEST_ROUNDS, max(budget - self.spent, 0)) / max(sum(wanted), 1)
        return [
            self._trip(pools, min(share, 1) * work)
            for pools, work in zip(batches, wanted, strict=True)
        ]

    def _batches(self, solver: Solver) -> list[Pools]:
        """Half of the rounds go to the parts that miss, if any do. Half of the rest pool all."""
        wanted, size = self.problem.beyond(self.best) > 0, round(self._draw(_POOL_SIZE))
        if not (self.only_misses or (wanted.any() and self.chance.random() < 0.5)):
            wanted[:], size = True, len(wanted) if self.chance.random() < 0.5 else size
        batches = cover_with_pools(wanted, solver.borders(0), size, self.chance)
        return batches and batches * math.ceil(_FEWEST_TRIPS / len(batches))

    def _trip(self, pools: Pools, work: float) -> Trip:
        size = self.problem.domain.node_count * pools.counts.max() / len(self.best.loads)
        return Trip(
            pools,
            attempt=1 + int(2**31 * self.chance.random()),
            for_starts=self._draw((1, _FRESH * work)) if self.chance.random() < _FRESH else 0,
            for_annealing=1 + int(work),
            nodes=self._draw(_NODES_PER_PART) * len(pools.members),
            heat=self._draw(_HEAT) * (1 + _MOLTEN_NODES / size),
        )

    def _draw(self, ends: tuple[float, float]) -> float:
        """Small values more often. A power would round differently on other platforms."""
        return _between(ends, self.chance.random() * self.chance.random())

    def _travel(self, trip: Trip) -> tuple[list[Finding], int]:
        """With its work. The best start counts, and the last is annealed, which gives variety."""
        pools, members = trip.pools, trip.pools.members
        problem, old = pools.cut_out(self.problem, self.best)
        # The search is its own way of trying again, so the engine's need not take long.
        problem, labels = replace(problem, most_work=trip.for_annealing // 8), old.labels
        solver = self._solver(problem, labels, members, trip.attempt)
        before = _standings(problem, solver, old, pools)

        def finding(found: Attempt) -> Finding:
            return Finding(pools, found, before, _standings(problem, solver, found, pools))

        starts, work = list[Finding](), 0
        while work < trip.for_starts:
            work += solver.work + _PER_START
            fresh = divide_once(problem, pools.grouped(labels), pools.counts, trip.attempt + work)
            labels, work = fresh.labels.copy(), work + fresh.work
            solver = self._solver(problem, labels, members, trip.attempt)
            if self.noise is not None:
                break  # it is not round yet
            starts = [min([*starts, finding(fresh)], key=Finding.total)]
        solver.anneal(trip.nodes, trip.for_annealing, trip.heat)
        last = finding(problem.outcome(solver, labels))
        return [*starts, last], work + solver.work

    def _adopt(self, findings: Iterable[Finding]) -> None:
        """Ties are taken too, so that the search can drift across a plateau."""
        leading: dict[int, Standing] = {}
        for pools, found, before, after in findings:
            gains = []
            for first, old, new in zip(pools.members[pools.firsts], before, after, strict=True):
                gains.append(new.matches(leading.get(first, old)))
                if gains[-1]:
                    leading[first] = new
            if (taken := np.repeat(gains, pools.counts)).any():
                labels = relabelled(found.labels, after_zero((pools.members + 1) * taken))
                np.copyto(self.best.labels, labels, where=labels > 0)
                self.best.loads[pools.members[taken]] = found.loads[taken]

    def _solver(self, problem: Problem, labels: Grid, members: Array, attempt: int = 0) -> Solver:
        noise = None if self.noise is None else self.noise.taken(members)
        return problem.mended(labels, noise, attempt)


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share


def _costs(solver: Solver, count: int) -> Array:
    costs = np.zeros((2, count))
    solver.read_costs(costs)
    return costs


def _standings(problem: Problem, solver: Solver, found: Attempt, pools: Pools) -> list[Standing]:
    beyond = problem.beyond(found)
    figures = np.sign(beyond), beyond, *_costs(solver, len(beyond))
    return list(map(Standing, *(pools.sums(each).tolist() for each in figures)))
