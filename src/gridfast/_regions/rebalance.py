"""Old regions for new weights, with as little moved as can be."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays, frames
from gridfast._core.errors import BalanceWarning, GridError, counted
from gridfast._core.scalars import as_fraction
from gridfast._core.types import Array, Grid, Integer, Mask
from gridfast._regions.attempts import Attempt
from gridfast._regions.division import Effort
from gridfast._regions.engine.kernel import adopt_labels
from gridfast._regions.island_shifting import shift_on_islands
from gridfast._regions.islands import Islands
from gridfast._regions.labels import as_labels, negative_label, relabelled
from gridfast._regions.overlaps import best_numbers
from gridfast._regions.partition import best_division
from gridfast._regions.shifting import shift
from gridfast._regions.space import Bridges, Space, Wrap, admit_weights
from gridfast._regions.targets import Goal, Units, as_count_or_shares

_SAMPLE = 10_000  # cells, which tell well enough whether most have moved


def rebalance(
    labels: ArrayLike,
    weights: ArrayLike,
    parts: Integer | ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    tolerance: float = 0.01,
    wrap: Wrap = False,
    bridges: Bridges = None,
) -> Grid:
    """Adjust regions to new weights, moving as little weight as it can between them.

    Every region keeps its number, and ends connected and within the same tolerance as a part of
    `partition`. Labels that are so already come back unchanged. A mask in pieces is treated as by
    ``partition(..., islands="split")``: small pieces stay whole, each with its region.

    Parameters
    ----------
    labels : array_like of int, 2-D or 3-D
        Regions 1 to k, with 0 or -1 for none. A region in several pieces keeps its heaviest.
    weights : array_like, the shape of `labels`
        The new weights, as in `partition`. Cells that are NaN or masked are outside.
    parts : int or sequence of float, optional
        One positive share for each of the k regions, which are equal by default. Or a count of
        equal regions: above k it adds regions, and below k it dissolves the highest.
    mask : array_like of bool, optional
        True for the cells to divide; by default, the labelled ones. Those without a label are
        given out.
    tolerance : float
        How far a region may be above or below its target, as a fraction of it from 0 to 1.
    wrap : bool or sequence of bool
        Whether the last axis is periodic, or each axis.
    bridges : array_like of int, shape (m, 2, ndim), or "auto", optional
        Pairs of inside cells that count as adjacent. Give the same `wrap` and `bridges` as the
        labels were made with, or else the regions that rely on them count as broken.

    Returns
    -------
    ndarray of int32, the shape of `labels`
        Labels from 1 inside the mask, and 0 outside.

    Raises
    ------
    GridError
        For a number from 1 to k that no cell has, shares that are not one for each region, shapes
        that differ, a bad weight, or more regions than cells.

    Warns
    -----
    BalanceWarning
        If a region misses its target by more than is allowed.

    See Also
    --------
    partition : balanced parts afresh.
    measure : the weights, pieces and boundary of any labels.

    Examples
    --------
    >>> rebalance([[1, 1, 1, 1, 2, 2, 2, 2]], [[2, 2, 2, 2, 1, 1, 0, 0]])
    array([[1, 1, 1, 2, 2, 2, 2, 2]], dtype=int32)
    """
    effort = Effort(as_fraction(tolerance, "tolerance"))
    home = as_labels(frames.aligned(labels, "labels", weights, "weights"))
    array, inside = admit_weights(weights, mask)
    arrays.check_same_shape(home, "labels", array, "weights")
    start, regions = _adopt(home, inside, narrows=mask is None)
    cells = int(np.count_nonzero(inside))
    if not cells:
        raise GridError("the weight of every labelled cell is masked or NaN", argument="weights")
    count, shares = _as_parts(parts, regions, cells)
    space = Space.of(inside, wrap, bridges)
    units = Units.of(array, inside)
    goal = Goal.of(units, count, shares, effort.tolerance)
    islands = None
    if cells < inside.size and (components := space.components) is not None:
        islands = Islands(space, components, splits=True)

    if count < regions:
        start *= start <= count
    best = None
    if start.ravel()[inside.argmax()] or start.any():
        if islands is None:
            best = shift(space, units, goal, home, start)
        else:
            best = shift_on_islands(islands, units, goal, effort.tolerance, home, start)
    # So much may have changed that starting afresh is better.
    if best is None or best.miss or _mostly_differ(best.labels, home):
        fresh = best_division(space, islands, units, goal, shares, effort)
        fresh = _renumbered(fresh, best_numbers(fresh.labels, home, units, goal.targets))
        best = fresh if best is None or _is_better(fresh, best, home, units) else best
    if best.miss:
        cause = "the mask may allow no better with connected parts"
        if islands is not None:
            cause = islands.cause(best, units, goal)
        complaint = goal.complaint(best.loads, units.worth)
        warnings.warn(f"{complaint}; {cause}", BalanceWarning, stacklevel=2)
    return best.labels


def _adopt(home: Grid, inside: Mask, *, narrows: bool) -> tuple[Grid, int]:
    """A private copy of the inside labels, and their count. `inside` may narrow to those cells."""
    start = np.empty(home.shape, np.int32)
    flags = inside.ravel().view(np.uint8)
    lowest, highest, missing = adopt_labels(home.ravel(), flags, narrows, start.ravel())
    if lowest < -1:
        raise negative_label(home)
    if highest < 1:
        raise GridError("labels has no region; partition makes the first", argument="labels")
    if missing < highest:
        raise GridError(
            f"labels goes up to {highest:,}, but no cell has label {missing:,}; "
            "number the regions from 1 without gaps",
            argument="labels",
        )
    return start, highest


def _mostly_differ(labels: Grid, home: Grid) -> bool:
    step = 1 + labels.size // _SAMPLE
    new, old = labels.ravel()[::step], home.ravel()[::step]
    return bool(2 * np.count_nonzero(new[new != old]) > np.count_nonzero(new))


def _as_parts(parts: Any, regions: int, cells: int) -> tuple[int, Array | None]:
    count, shares = as_count_or_shares(regions if parts is None else parts, cells)
    if shares is not None and count != regions:
        raise GridError(
            f"parts has {counted(count, 'share')}, but labels has {counted(regions, 'region')}; "
            "give one share for each, or a count to change their number",
            argument="parts",
        )
    return count, shares


def _renumbered(attempt: Attempt, numbers: Grid) -> Attempt:
    loads = attempt.loads[np.argsort(numbers[1:])]
    return attempt._replace(labels=relabelled(attempt.labels, numbers), loads=loads)


def _is_better(fresh: Attempt, shifted: Attempt, home: Grid, units: Units) -> bool:
    """Fresh parts move far more as a rule, so a miss that is only a little less does not pay."""
    if fresh.miss > shifted.miss or 2 * fresh.miss < shifted.miss:
        return fresh.miss < shifted.miss
    moved = [(each.labels != home) & (each.labels > 0) for each in (fresh, shifted)]
    sums = [cells.sum() if units.grid is None else units.grid[cells].sum() for cells in moved]
    return bool(sums[0] < sums[1])
