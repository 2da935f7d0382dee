"""Starting afresh when a search misses its target."""

from collections.abc import Callable
from typing import NamedTuple

from gridfast._core.types import Array, Grid

_MOST_ATTEMPTS = 24
# Work counts nodes visited, not time, so results repeat. This much takes a few tenths of a second,
# which on a small grid buys many attempts.
_SPARE_WORK = 6_000_000


class Attempt(NamedTuple):
    labels: Grid
    loads: Array
    miss: float
    work: int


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
