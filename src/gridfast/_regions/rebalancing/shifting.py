"""Shifts borders until loads fit: what `rebalance` does once islands are settled."""

from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.growth import Growth, count_walks
from gridfast._regions.problem import Attempt, Problem, best_attempt
from gridfast._regions.rebalancing.new_regions import with_new_regions
from gridfast._regions.rebalancing.overlaps import best_numbers
from gridfast._regions.rebalancing.redividing import redivided
from gridfast._regions.roughness import Noise, Roughness
from gridfast._space.labels import relabelled

# Of the whole weight, counted at each border that it crosses. With more, a fresh start moves less.
_MOST_FLOW = 0.8
_SAMPLE = 10_000  # cells, which tell well enough whether most have moved


@dataclass(frozen=True)
class OldRegions:
    """What the regions were."""

    home: Grid  # each cell's former region
    rounding: Roughness | None
    seeds: Array | None

    def shift(self, problem: Problem, labels: Grid, pieces: Array | None = None) -> Attempt | None:
        """Rebalance `labels`, which it overwrites; or None, if a fresh start is sure to be better.

        `pieces` says which component each region belongs in. Each component must have a region.
        """
        problem = replace(problem, goal=problem.goal.loosened())  # so that less must move
        if self.seeds is not None:
            return self._shift_near_seeds(problem, labels, self.seeds)
        if not (labels.ravel()[problem.domain.inside.argmax()] or labels.any()):
            return None
        first = self._attempt(problem, labels, 0)
        if first is not None and first.loads.min() < 0:
            pieces = np.zeros(len(first.loads), np.intp) if pieces is None else pieces
            labels = with_new_regions(problem, labels, pieces, self.rounding)
            numbers = best_numbers(labels, self.home, problem.weighing, problem.goal.targets)
            first = self._attempt(problem, relabelled(labels, numbers, in_place=True), 0)
        if first is None:
            return None

        def again(number: int) -> Attempt:
            """From the first, with a plan that knows what the borders have become."""
            later = self._attempt(problem, first.labels.copy(), number) if number else None
            return later or first

        return best_attempt(again, at_least=1)

    def _shift_near_seeds(self, problem: Problem, labels: Grid, seeds: Array) -> Attempt:
        """A region that has lost its seed has no border to shift, so all are grown afresh."""
        best = None
        if np.array_equal(labels.ravel()[seeds], np.arange(1, len(seeds) + 1)):
            best = self._attempt(problem, labels, 0)
        if best is not None and not self.needs_rival(best):
            return best
        growth = Growth(problem, seeds, np.ones(len(seeds)), problem.domain.node_count)
        grown = best_attempt(growth.attempt, at_least=2)
        return self._better(problem, best, grown._replace(miss=problem.goal.miss(grown.loads)))

    def _attempt(self, problem: Problem, labels: Grid, number: int) -> Attempt | None:
        """It only mends if a region has no cell, or if that leaves every load as it may be."""
        solver = problem.solver(labels, number)
        if self.seeds is not None:
            count_walks(solver, problem.domain, self.seeds, None, Noise())
        elif self.rounding is not None:
            solver.count_distance(not problem.domain.has_bridges, *Noise())
        solver.mend()
        mended = problem.outcome(solver, labels)
        if not mended.miss or mended.loads.min() < 0:
            return mended
        if not solver.shift(self.home.ravel(), _MOST_FLOW * problem.weighing.total):
            return None
        shifted = problem.outcome(solver, labels)
        if self.rounding is not None or shifted.miss or number:
            return shifted
        if (cut := redivided(problem, solver, shifted)) is None:
            return shifted
        again = replace(self, home=cut)._attempt(problem, cut.copy(), 1)
        return shifted if again is None or again.miss else again

    def needs_rival(self, shifted: Attempt) -> bool:
        """Whether it misses, or so much has changed that starting afresh may be better."""
        step = 1 + shifted.labels.size // _SAMPLE
        new, old = shifted.labels.ravel()[::step], self.home.ravel()[::step]
        return bool(shifted.miss or 2 * np.count_nonzero(new[new != old]) > np.count_nonzero(new))

    def better_of(self, problem: Problem, shifted: Attempt | None, fresh: Attempt) -> Attempt:
        """Fresh parts take the numbers that leave most at home."""
        numbers = best_numbers(fresh.labels, self.home, problem.weighing, problem.goal.targets)
        return self._better(problem, shifted, fresh.renumbered(numbers))

    def _better(self, problem: Problem, shifted: Attempt | None, fresh: Attempt) -> Attempt:
        """Fresh parts move far more as a rule, so a slightly smaller miss does not pay."""
        if shifted is None or 2 * fresh.miss < shifted.miss:
            return fresh
        if fresh.miss > shifted.miss:
            return shifted
        return min(shifted, fresh, key=lambda each: self._moved(problem, each.labels))

    def _moved(self, problem: Problem, labels: Grid) -> int:
        cells, weights = (labels != self.home) & (labels > 0), problem.weighing.grid
        return int(cells.sum() if weights is None else weights[cells].sum())
