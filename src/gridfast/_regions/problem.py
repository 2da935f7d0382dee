"""The one problem that every job states, and the one policy for trying it again."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.engine.solver import Solver
from gridfast._regions.limits import Limits
from gridfast._regions.roughness import Noise
from gridfast._regions.targets import Goal
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain
from gridfast._space.labels import relabelled

_CHECKED = bool(os.environ.get("GRIDFAST_CHECK"))
_MOST_ATTEMPTS = 24
# Work counts nodes visited, not time, so results repeat. This much takes a few tenths of a second,
# which on a small grid buys many attempts.
_SPARE_WORK = 6_000_000
# For cells that are too heavy, this share of the parts may go short, each by this much of a target.
_FEW, _SHORTEST = 0.2, 0.5


class Attempt(NamedTuple):
    labels: Grid
    loads: Array  # of several weights, the blend's
    miss: float  # 0 if every part is within its bounds
    work: int

    def copied(self) -> "Attempt":
        return self._replace(labels=self.labels.copy(), loads=self.loads.copy())

    def renumbered(self, numbers: Array) -> "Attempt":
        """With a new number for each label, from 0. The labels change in place."""
        relabelled(self.labels, numbers, in_place=True)
        return self._replace(loads=self.loads[np.argsort(numbers[1:])])


@dataclass(frozen=True)
class Problem:
    domain: Domain
    weighing: Weighing
    goal: Goal
    most_work: int = 2**60  # for any one try at the bounds
    # A problem for each of several weights. Only their bounds count, and `weighing` is a blend.
    several: tuple["Problem", ...] = ()
    is_connected: bool = True

    @property
    def is_even(self) -> bool:
        """Whether the parts aim at their shares of several weights, and not just at limits."""
        return bool(self.several) and self.goal.tolerance.limits is None

    @property
    def limits(self) -> list[Limits]:
        """Of the weights whose bounds count and that have any."""
        return [own for each in self.several or [self] if (own := each.goal.tolerance.limits)]

    @property
    def has_cap(self) -> bool:
        return any(each.has_cap for each in self.limits)

    @property
    def chooses_count(self) -> bool:
        return any(each.chooses_count for each in self.limits)

    @property
    def blend(self) -> "Problem":
        """As if that were the only weight."""
        return replace(self, several=()) if self.several else self

    def solver(self, labels: Grid, attempt: int = 0) -> Solver:
        """One that works on `labels` in place."""
        every = self, *self.several
        loads = [(each.weighing.flat, each.weighing.total, each.goal) for each in every]
        how = self.is_connected, attempt, self.most_work, self.domain.workers, _CHECKED
        return Solver(self.domain.adjacency, loads, labels.ravel(), *how)

    def mended(self, labels: Grid, noise: Noise | None, attempt: int = 0) -> Solver:
        """A solver whose regions are connected. With any `noise`, they are to be round."""
        solver = self.solver(labels, attempt)
        solver.mend()
        if noise is not None:
            solver.count_distance(not self.domain.has_bridges, *noise)
        return solver

    def shifted(self, labels: Grid, noise: Noise | None) -> Attempt:
        """Brought within the bounds, in place and with little moved."""
        solver = self.mended(labels, noise)
        solver.shift(labels.ravel().copy(), np.inf)
        return self.outcome(solver, labels)

    def boundary(self, labels: Grid) -> float:
        solver = replace(self.blend, is_connected=False).mended(labels, None)
        return math.fsum(length for length, _ in solver.borders(0).values())

    def outcome(self, solver: Solver, labels: Grid) -> Attempt:
        loads = np.empty(len(self.goal.targets), np.int64)
        solver.read_loads(loads)
        return self.rated(Attempt(labels, loads, 0, solver.work))

    def loads_by_weight(self, attempt: Attempt) -> list[tuple["Problem", Array]]:
        """For each weight whose bounds count, its own problem and its loads."""
        labels, count = attempt.labels, len(attempt.loads)
        found = [(each, each.weighing.loads(labels, count)) for each in self.several]
        return found or [(self, attempt.loads)]

    def rated(self, attempt: Attempt) -> Attempt:
        """With the miss of its worst weight."""
        misses = (each.goal.miss(loads) for each, loads in self.loads_by_weight(attempt))
        return attempt._replace(miss=max(misses))

    def beyond(self, attempt: Attempt) -> Array:
        """How far each part is outside the bounds that are promised, in all its weights."""
        beyond: Array = np.add.reduce(
            [
                each.goal.beyond(loads) * (self.weighing.total / each.weighing.total)
                for each, loads in self.loads_by_weight(attempt)
            ]
        )
        return beyond

    def with_each(self, change: Callable[["Problem"], "Problem"]) -> "Problem":
        """With the same change to the blend, and to each of several weights."""
        changed = change(self)
        if not self.several:
            return changed
        return replace(changed, several=tuple(map(change, self.several)))

    def tamed(self) -> "Problem":
        return self.with_each(Problem._tamed)

    def _tamed(self) -> "Problem":
        """A cell that outweighs a part counts as one, so that the other parts share the rest."""
        weighing, goal, tolerance = self.weighing, self.goal, self.goal.tolerance
        if tolerance.limits is not None:
            weighing = tolerance.limits.tamed(weighing)
            return replace(self, weighing=weighing, goal=Goal.of(weighing, goal.targets, tolerance))
        full = goal.most.max() if tolerance.is_strict else goal.targets.max()
        if weighing.grid is None or weighing.heaviest <= full:
            return self
        if tolerance.is_strict and (spared := self._with_few_short()) is not None:
            return spared
        level = weighing.level(goal.targets.max() / weighing.total, len(goal.targets))
        weighing = weighing.cut_down(max(full * tolerance.is_strict, level), level)
        if weighing is self.weighing:
            return self
        # Cells that were cut down must not fit two to a part.
        weighing = weighing if tolerance.is_strict else replace(weighing, heaviest=level - 1)
        aim = Goal.of(weighing, goal.targets, tolerance._replace(share=min(tolerance.share, 0.5)))
        aim = aim.kept_to(goal) if tolerance.is_strict else aim
        return replace(self, weighing=weighing, goal=aim)

    def _with_few_short(self) -> "Problem | None":
        """If a few parts can make up for the heavy cells, the rest need not miss."""
        goal, count = self.goal, len(self.goal.targets)
        targets = goal.targets - goal.slacks / 2
        weighing = self.weighing.cut_down(goal.most.max(), math.ceil(targets.max()))
        lack = targets.sum() - weighing.total
        short = math.ceil(lack / (_SHORTEST * targets.min()))
        if not 0 < short <= _FEW * count:
            return None
        targets[np.arange(short, dtype=np.int64) * count // short] -= lack / short
        aim = Goal.around(targets, weighing, goal.tolerance)
        return replace(self, weighing=weighing, goal=aim.kept_to(goal))

    def with_count(self, count: int) -> "Problem":
        """With the count that limits have led to."""
        if count == len(self.goal.targets):
            return self
        return self.with_each(
            lambda each: replace(each, goal=Goal.of(each.weighing, count, each.goal.tolerance))
        )

    def untamed(self, attempt: Attempt, tamed: "Problem") -> Attempt:
        """An attempt at the tamed problem, with the loads and the miss that it has in this one."""
        whole, cut = self.weighing.grid, tamed.weighing.grid
        if whole is not None and cut is not None and cut is not whole:
            heavy = np.nonzero(whole != cut)
            np.add.at(attempt.loads, attempt.labels[heavy] - 1, whole[heavy] - cut[heavy])
        return self.with_count(len(attempt.loads)).rated(attempt)


def best_attempt(run: Callable[[int], Attempt], *, at_least: int) -> Attempt:
    """The first attempt that does not miss, or else the nearest of `at_least` or more."""
    best = run(0)
    work = best.work
    for number in range(1, _MOST_ATTEMPTS):
        if best.miss == 0 or (number >= at_least and work + work // number > _SPARE_WORK):
            break
        new = run(number)
        work += new.work
        best = new if new.miss < best.miss else best
    return best
