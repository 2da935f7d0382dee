"""Connected, balanced, compact parts of any raster."""

from typing import Any, Literal, TypeAlias, get_args

from numpy.typing import ArrayLike

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_fraction
from gridfast._core.types import Grid, Integer, Rng
from gridfast._core.workers import as_workers
from gridfast._regions.islands import Islands, best_division, in_pieces_error, report
from gridfast._regions.problem import Problem
from gridfast._regions.roughness import Style, as_rounding
from gridfast._regions.targets import Goal, Units, as_parts
from gridfast._space.space import Bridges, Space, Wrap, admit_weights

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
    rounding, tolerance = as_rounding(style, roughness, rng), as_fraction(tolerance, "tolerance")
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
    shares = as_parts(parts, cells)

    units = Units.of(array, space.inside, space.workers)
    problem = Problem(space, units, Goal.of(units, shares, tolerance))
    return report(problem, pieces, best_division(problem, pieces, rounding))


def _check_choice(islands: Any) -> None:
    if not isinstance(islands, str) or islands not in _ISLAND_CHOICES:
        kind = GridError if isinstance(islands, str) else TypeError
        raise kind(f'islands must be "error", "drop", "attach" or "split", not {islands!r:.40}')
