"""Connected, balanced, compact parts of any raster."""

import warnings
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import BalanceWarning, GridError
from gridfast._core.scalars import as_fraction, as_parts
from gridfast._core.types import Array, Grid, Mask, Parts
from gridfast._regions.attempts import Attempt, best_attempt
from gridfast._regions.engine.kernel import Engine
from gridfast._regions.islands import find_islands
from gridfast._regions.space import Space
from gridfast._regions.targets import WEIGHTS, Goal, Units

_MASK = arrays.Form("mask")


def partition(
    weights: ArrayLike,
    parts: Parts,
    *,
    mask: ArrayLike | None = None,
    tolerance: float = 0.01,
    wrap: bool = False,
    islands: Literal["error", "drop", "attach"] = "error",
) -> Grid:
    """Divide a raster into connected parts of equal weight with short boundaries.

    Every part is connected and non-empty. Its weight is within `tolerance` times its target, or
    within the heaviest cell's weight if that is more. The same input gives the same parts.

    Parameters
    ----------
    weights : array_like, shape (rows, cols)
        Booleans, integers or finite floats, none negative. If all are zero, cells count equally.
        The masked cells of a masked array are outside.
    parts : int or sequence of int
        The number of equal parts, or one positive share for each part.
    mask : array_like of bool, optional
        True for the cells to divide. The weights of the others are ignored, and may be NaN.
    tolerance : float
        How far a part may be above or below its target, as a fraction of it from 0 to 1.
    wrap : bool
        Join the east and west edges, as on a map of the world.
    islands : {"error", "drop", "attach"}
        What to do with a mask in several pieces. "drop" divides the piece with the most cells and
        leaves the others 0. "attach" gives each of those, whole, to the nearest part, and counts
        its weight there.

    Returns
    -------
    ndarray of int32, the shape of `weights`
        Labels from 1 inside the mask, and 0 outside.

    Raises
    ------
    GridError
        For a bad weight or shape, more parts than cells, or a mask that is empty or in pieces.

    Warns
    -----
    BalanceWarning
        If a part misses its target by more than is allowed. Some masks have no balanced answer.

    See Also
    --------
    snake_cut : faster and exact, but its parts are ribbons and it takes no mask.
    grow : regions of given sizes around given cells.
    measure : the weights, pieces and boundary of any labels.

    Examples
    --------
    >>> partition([[1, 1, 1, 1, 4, 4], [1, 1, 1, 1, 4, 4]], 3)
    array([[1, 1, 1, 1, 2, 3],
           [1, 1, 1, 1, 2, 3]], dtype=int32)
    """
    tolerance = as_fraction(tolerance, "tolerance")
    wrap = bool(wrap)
    if not isinstance(islands, str) or islands not in ("error", "drop", "attach"):
        kind = GridError if isinstance(islands, str) else TypeError
        raise kind(f'islands must be "error", "drop" or "attach", not {islands!r:.40}')
    array, inside = _admit(weights, mask)
    others = None if inside.all() else find_islands(inside, wrap)
    if others is not None and islands == "error":
        raise others.error()
    mainland = inside if others is None else others.mainland
    attached = others if islands == "attach" else None
    count, shares = as_parts(parts, int(np.count_nonzero(mainland)))

    units = Units.of(array, mainland) if attached is None else Units.of(array, inside, attached)
    goal = Goal.of(units, count, shares, tolerance)
    engine = Space.of(mainland, wrap).engine()
    best = None
    if (tamed := units.without_outliers(goal)) is not None:
        closer = Goal.of(tamed, count, shares, tolerance)
        best = _judged(_attempt(tamed, mainland, engine, closer, 0), units, goal)
    if best is None or best.miss:
        best = best_attempt(partial(_attempt, units, mainland, engine, goal), at_least=3)
    if attached is not None:
        attached.label_like_anchors(best.labels)
    if best.miss:
        cause = "the mask" if attached is None else "the mask, with its islands kept whole,"
        complaint = goal.complaint(best.loads, units.worth)
        warnings.warn(
            f"{complaint}; {cause} may allow no better with connected parts",
            BalanceWarning,
            stacklevel=2,
        )
    return best.labels


def _admit(weights: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Mask]:
    """The weights, still unchecked, and a private mask of the cells to divide."""
    array, hidden = arrays.admit_masked(weights, WEIGHTS)
    if mask is None:
        inside = np.ones(array.shape, bool)
    else:
        given = arrays.admit(mask, _MASK)
        arrays.check_same_shape(given, "mask", array, "weights")
        inside = arrays.flags(given, _MASK)
    if hidden is not None:
        inside &= ~hidden
    if not inside.any():
        raise GridError("every cell is masked out; a mask is true (1) for the cells to divide")
    return array, inside


def _attempt(units: Units, mask: Mask, engine: Engine, goal: Goal, number: int) -> Attempt:
    targets, slacks = (np.append(0, values.cumsum()) for values in (goal.targets, goal.slacks))
    labels, loads = mask.astype(np.int32), np.empty(len(goal.low), np.int64)
    work = engine.partition(
        None if units.grid is None else units.grid.ravel(),
        targets,
        slacks,
        goal.low,
        goal.high,
        seed=number,
        first_sweep=7 * number,
        diffuses=number > 0,
        labels=labels.ravel(),
        loads=loads,
    )
    return Attempt(labels, loads, goal.miss(loads), work)


def _judged(attempt: Attempt, units: Units, goal: Goal) -> Attempt:
    """An attempt on other weights, with the loads and the miss that it has on these."""
    assert units.grid is not None
    loads = np.zeros(len(attempt.loads) + 1, np.int64)
    np.add.at(loads, attempt.labels.ravel(), units.grid.ravel())
    return attempt._replace(loads=loads[1:], miss=goal.miss(loads[1:]))
