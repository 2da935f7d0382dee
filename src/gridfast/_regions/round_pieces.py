"""Round parts that may be in pieces. Such a part has no one centre, but each piece has."""

import numpy as np

from gridfast._regions.division import round_once
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal, Tolerance
from gridfast._space.labels import relabelled


def with_round_pieces(problem: Problem, short: Attempt, rough: Roughness) -> Attempt:
    """Each piece keeps its weight, and the parts are then balanced again, if that can be done."""
    pieces = problem.domain.pieces_of(short.labels)
    if pieces is None:
        return short
    loads = problem.weighing.loads(pieces.grid, len(pieces.sizes) - 1)
    goal = Goal.around(
        np.maximum(loads, 1.0), problem.weighing, Tolerance(problem.goal.tolerance.share)
    )
    labels = round_once(Problem(problem.domain, problem.weighing, goal), pieces.grid, rough).labels
    relabelled(labels, np.append(0, short.labels.take(pieces.firsts[1:])), in_place=True)
    best = problem.shifted(labels, None)
    return best if best.miss <= short.miss else short
