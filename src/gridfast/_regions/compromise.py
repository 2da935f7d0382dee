"""Chooses between balance and shapes, where connected parts miss some of several weights.

Parts that strain after every weight grow long arms, which only a near miss earns.
"""

from gridfast._regions.problem import Attempt, Problem

_MOST_STRAIN = 0.5  # the share by which the boundary may grow for parts that nearly balance


def is_worth_its_shapes(problem: Problem, strained: Attempt, plain: Attempt) -> bool:
    """Whether it is to be preferred to parts that go by a blend alone."""

    def figures(attempt: Attempt) -> tuple[float, float]:
        own = problem.in_parts(len(attempt.loads))
        return own.beyond(attempt).sum(), own.boundary(attempt.labels)

    (left, boundary), (whole, least) = figures(strained), figures(plain)
    if not left or left >= whole:
        return not left
    return boundary <= least * (1 + _MOST_STRAIN * (1 - left / whole) ** 2)
