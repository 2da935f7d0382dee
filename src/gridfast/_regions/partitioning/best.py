"""The best parts afresh: tames the weights, divides the land, spends any effort, and chooses."""

import numpy as np

from gridfast._regions.islands import Islands
from gridfast._regions.partitioning.blending import is_worth_its_shapes
from gridfast._regions.partitioning.division import with_round_pieces
from gridfast._regions.partitioning.effort import Effort
from gridfast._regions.partitioning.land import divide_land
from gridfast._regions.partitioning.on_islands import divide_on_islands
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness


def best_division(
    problem: Problem, islands: Islands | None, rounding: Roughness | None, effort: Effort
) -> Attempt:
    """Parts afresh, in a space that is connected or has these islands."""
    tamed, piece_rounding = problem.tamed(), None
    if not problem.is_connected:  # such parts are made short, and then each piece is rounded
        rounding, piece_rounding = None, rounding
    if islands is None:
        landed, counts = None, np.array([len(tamed.goal.targets)])
        land, parts = divide_land(tamed, rounding, problem.domain.inside, counts, tamed.goal)
    else:
        landed = divide_on_islands(islands, tamed, rounding)
        land, parts = landed.problem, landed.parts
    found = [effort.spend_on(land, parts.copied(), rounding), parts] if effort.seconds else [parts]
    if piece_rounding is not None:
        found = [with_round_pieces(land, each, piece_rounding) for each in found]
        found.sort(key=lambda each: land.boundary(each.labels))
    is_strained = problem.is_even and problem.is_connected and all(each.miss for each in found)
    if land is not problem:
        found = [landed.with_islets(each) if landed else each for each in found]
        found = [problem.untamed(each, tamed) for each in found]
    if is_strained:
        plain = problem.rated(best_division(problem.blend, islands, rounding, Effort()))
        found = [each for each in found if is_worth_its_shapes(tamed, each, plain)] or [plain]
    # The search knows only the tamed weights and the land, so it may by chance put a part out.
    whole = problem.with_count(len(parts.loads))
    return min(found, key=lambda each: each.miss and np.count_nonzero(whole.beyond(each)))
