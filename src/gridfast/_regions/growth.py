"""Regions from seeds: what `grow` does once its demands are settled."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from gridfast._core.types import Array
from gridfast._regions.engine.solver import Solver
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Noise
from gridfast._regions.scales import shift_for, width_of
from gridfast._space.domain import Domain
from gridfast._space.labels import after_zero

# The draft's level is the coarsest that shows each region's shape, and the doors of a small map.
_NODES_PER_SEED = 24
_FEWEST_NODES = 400
_AMPLE_NODES = 1500


@dataclass(frozen=True)
class Growth:
    problem: Problem
    seeds: Array
    cover: Array  # for each seed, the share of its component that is to be claimed
    area: float  # about how many cells will be claimed
    cost: Array | None = None
    noise: Noise = field(default_factory=Noise)
    trims: bool = False  # whether a region that stays too heavy is cut back

    def attempt(self, number: int) -> Attempt:
        """Each later one drafts on a finer level, and lays its lanes in the opposite order.

        Its miss is the load outside the bounds.
        """
        order, goal = self._order()[:: -1 if number % 2 else 1], self.problem.goal
        problem = replace(self.problem, goal=goal.taken(order))
        labels = np.zeros(problem.domain.inside.shape, np.int32)
        solver = problem.solver(labels, number)
        count_walks(solver, problem.domain, self.seeds[order], self.cost, self.noise)
        solver.draft(after_zero(self.cover[order]), max(self._widest() - number, 0), self.trims)
        grown = problem.outcome(solver, labels).renumbered(after_zero(order + 1))
        return grown._replace(miss=math.fsum(goal.beyond(grown.loads)))

    def _order(self) -> Array:
        """Down the grid in bands, so that regions that follow each other share the cache."""
        band = 2 * width_of(self.area / len(self.seeds), self.problem.domain.extent)
        *others, col = np.unravel_index(self.seeds, self.problem.domain.inside.shape)
        return np.lexsort((self.seeds, col, *(axis // band for axis in others[::-1])))

    def _widest(self) -> int:
        """The draft's nodes have a side of 2 to this power."""

        def for_nodes(nodes: int) -> int:
            cells = self.area / max(nodes, _NODES_PER_SEED * len(self.seeds))
            return shift_for(cells, self.problem.domain.extent)

        if self.problem.domain.is_open and self.cost is None:  # with no doors to show
            return for_nodes(0)
        # The finest drafts are by far the slowest, so they make do with fewer nodes.
        return max(for_nodes(_AMPLE_NODES), min(for_nodes(_FEWEST_NODES), 2))


def count_walks(
    solver: Solver, domain: Domain, seeds: Array, cost: Array | None, noise: Noise
) -> None:
    is_straight = cost is None and domain.is_open
    solver.set_seeds(after_zero(seeds).astype(np.int32), None if cost is None else cost.ravel())
    solver.count_distance(is_straight, *noise)
