"""The `effort` argument: seconds, counted in work."""

import random
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_amount
from gridfast._regions.partitioning.division import noise_for
from gridfast._regions.partitioning.search import Search
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness

_WORK_PER_SECOND = 14e6
_MOST_SECONDS = 10**7


class Effort(NamedTuple):
    seconds: float = 0
    generator: "np.random.Generator | None" = None

    @classmethod
    def of(cls, effort: Any, generator: "np.random.Generator | None") -> "Effort":
        if (seconds := as_amount(effort, "effort")) > _MOST_SECONDS:
            message = f"effort is in seconds, and can be {_MOST_SECONDS:,} at most, not {seconds}"
            raise GridError(message, argument="effort")
        return cls(seconds, generator)

    def spend_on(self, problem: Problem, best: Attempt, rounding: Roughness | None) -> Attempt:
        """`best` changes in place."""
        seed = (self.generator or np.random.default_rng(0)).integers(2**62)

        def no_worse(each: Problem) -> Problem:
            loads = each.weighing.loads(best.labels, len(best.loads))
            return replace(each, goal=each.goal.no_worse_than(loads))

        bounded = problem.with_each(no_worse)
        # Python keeps the sequence of its `random()` the same on every platform and version.
        search = Search(bounded, best, noise_for(problem, rounding), random.Random(int(seed)))
        search.run(self.seconds * _WORK_PER_SECOND)
        return problem.rated(best)
