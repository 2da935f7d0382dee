"""The private ways into the engine."""

import numpy as np
import pytest

from gridfast._regions.problem import Problem
from gridfast._regions.targets import Goal, Units
from gridfast._space.space import Space


def problem_on(space, parts, weights=None, tolerance=0.01):
    """`space` may be a mask."""
    space = space if isinstance(space, Space) else Space.of(space)
    units = Units.of(np.ones(space.inside.shape) if weights is None else weights, space.inside)
    return Problem(space, units, Goal.of(units, parts, tolerance))


def mended(problem, start):
    """A solver that is ready for a single phase, and the copy of `start` that it works on."""
    labels = np.array(start, np.int32)
    solver = problem.solver(labels)
    solver.mend()
    return solver, labels


def work_of(job, *args, **options):
    """The nodes that a call visits, over all its attempts."""
    solvers, make = [], Problem.solver

    def recorded(*given):
        solvers.append(make(*given))
        return solvers[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Problem, "solver", recorded)
        job(*args, **options)
    work = sum(solver.work for solver in solvers)
    assert work > 0
    return work
