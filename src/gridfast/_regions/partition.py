"""Connected, balanced, compact parts of any raster."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.errors import BalanceWarning, GridError
from gridfast._core.scalars import as_fraction
from gridfast._core.types import Array, Grid, Integer, Rng
from gridfast._core.workers import as_workers
from gridfast._regions.attempts import Attempt
from gridfast._regions.division import Effort, divide
from gridfast._regions.islands import Islands, in_pieces_error
from gridfast._regions.rounding import Style, as_rounding
from gridfast._regions.space import Bridges, Space, Wrap, admit_weights
from gridfast._regions.targets import Goal, Units, as_count_or_shares

IslandChoice: TypeAlias = Literal["error", "drop", "attach", "split"]
_ISLAND_CHOICES = get_args(IslandChoice)


def partition(
    weights: ArrayLike,
    parts: Integer | ArrayLike,
    *,
    mask: ArrayLike | None = None,
    tolerance: float = 0.01,
    wrap: Wrap = False,
    islands: IslandChoice = "error",
    bridges: Bridges = None,
    style: Style = "short",
    roughness: float = 0.0,
    rng: Rng = None,
    workers: int = 1,
) -> Grid:
    """Divide a raster into connected parts of equal weight with short boundaries.

    Every part is connected and non-empty. Its weight is within `tolerance` times its target, or
    within the heaviest cell's weight if that is more. The same input gives the same parts.

    Parameters
    ----------
    weights : array_like, 2-D or 3-D
        Booleans, integers or finite floats, none negative. If all are zero, cells count equally.
        Cells that are NaN, or masked in a masked array, are outside.
    parts : int or sequence of float
        The number of equal parts, or one positive share for each part.
    mask : array_like of bool, optional
        True for the cells to divide. The weights of the others are ignored.
    tolerance : float
        How far a part may be above or below its target, as a fraction of it from 0 to 1.
    wrap : bool or sequence of bool
        Whether the last axis is periodic, as on a map of the world, or each axis.
    islands : {"error", "drop", "attach", "split"}
        What to do with the pieces that remain once bridges are counted. "drop" divides the piece
        with the most cells and leaves the others 0. "attach" gives each of those, whole, to a part
        near it. "split" does that with the light ones, and divides each heavy one by itself.
    bridges : array_like of int, shape (m, 2, ndim), or "auto", optional
        Pairs of inside cells that count as adjacent. "auto" stands for `find_bridges`.
    style : {"short", "round"}
        "short" seeks the fewest cut cell edges, which looks like brickwork and suits processors.
        "round" gathers each part round its centre, as people expect of zones on a map.
    roughness : float
        From 0 for smooth borders to 1 for ragged ones. Above 0, it implies "round".
    rng : optional
        Whatever `numpy.random.default_rng` takes. It has no effect at roughness 0.
    workers : int
        The number of threads, or -1 for every core. The result is the same for any number.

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
    array([[1, 1, 1, 1, 2, 2],
           [1, 1, 1, 1, 3, 3]], dtype=int32)
    """
    rounding = as_rounding(style, roughness, rng)
    effort = Effort(as_fraction(tolerance, "tolerance"), rounding=rounding)
    _check_choice(islands)
    array, inside = admit_weights(weights, mask)
    space = Space.of(inside, wrap, bridges, as_workers(workers))
    cells, pieces = space.cells, None
    if cells < inside.size and (components := space.components) is not None:
        if islands == "error":
            raise in_pieces_error(components)
        if islands == "drop":
            space = space.within(components.grid == components.largest)
        else:
            pieces = Islands(space, components, splits=islands == "split")
        cells = cells if islands == "split" else int(components.sizes.max())
    count, shares = as_count_or_shares(parts, cells)

    units = Units.of(array, space.inside, space.workers)
    goal = Goal.of(units, count, shares, effort.tolerance)
    best = best_division(space, pieces, units, goal, shares, effort)
    if best.miss:
        cause = "the mask may allow no better with connected parts"
        if pieces is not None:
            cause = pieces.cause(best, units, goal)
        complaint = goal.complaint(best.loads, units.worth)
        warnings.warn(f"{complaint}; {cause}", BalanceWarning, stacklevel=2)
    return best.labels


def best_division(
    space: Space,
    pieces: Islands | None,
    units: Units,
    goal: Goal,
    shares: Array | None,
    effort: Effort,
) -> Attempt:
    """Aim closer than a few heavy cells allow, and else at the goal itself."""
    run = partial(divide, space) if pieces is None else pieces.divide
    best = None
    if (tamed := units.without_outliers(goal)) is not None:
        closer = Goal.of(tamed, len(goal.targets), shares, effort.tolerance)
        best = _judged(run(tamed, closer, replace(effort, retries=False)), units, goal)
    if best is None or best.miss:
        plain = run(units, goal, effort)
        best = plain if best is None or plain.miss < best.miss else best
    return best


def _check_choice(islands: Any) -> None:
    if not isinstance(islands, str) or islands not in _ISLAND_CHOICES:
        kind = GridError if isinstance(islands, str) else TypeError
        raise kind(f'islands must be "error", "drop", "attach" or "split", not {islands!r:.40}')


def _judged(attempt: Attempt, units: Units, goal: Goal) -> Attempt:
    """An attempt on other weights, with the loads and the miss that it has on these."""
    assert units.grid is not None
    loads = np.zeros(len(attempt.loads) + 1, np.int64)
    np.add.at(loads, attempt.labels.ravel(), units.grid.ravel())
    return attempt._replace(loads=loads[1:], miss=goal.miss(loads[1:]))
