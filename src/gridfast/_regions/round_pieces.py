"""Round parts that may be in pieces. Such a part has no one centre, but each piece has."""

from dataclasses import replace

import numpy as np

from gridfast._regions.division import round_once
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._space.labels import relabelled


def with_round_pieces(problem: Problem, short: Attempt, rough: Roughness) -> Attempt:
    """Each piece keeps its share of its part's bounds. Short ones stay if these miss by more."""
    if (pieces := problem.domain.pieces_of(short.labels)) is None:
        return short
    owners = short.labels.take(pieces.firsts[1:]) - 1

    def by_piece(each: Problem) -> Problem:
        loads = each.weighing.loads(pieces.grid, len(owners))
        shares = loads / np.maximum(np.bincount(owners, loads), 1)[owners]
        return replace(each, goal=each.goal.taken(owners).scaled(shares), is_connected=True)

    labels = round_once(problem.with_each(by_piece), pieces.grid, rough).labels
    relabelled(labels, np.append(0, owners + 1), in_place=True)
    best = problem.shifted(labels, None)
    return best if best.miss <= short.miss else short
