"""Connected, balanced, compact parts of any space."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, get_args

from numpy.typing import ArrayLike

from gridfast._core.scalars import as_choice, as_flag
from gridfast._core.types import Array, Grid, Integer, Rng
from gridfast._core.workers import as_workers
from gridfast._regions.islands import Islands
from gridfast._regions.limits import Given
from gridfast._regions.partitioning.best import best_division
from gridfast._regions.partitioning.constraints import TOLERANCE, Constraints
from gridfast._regions.partitioning.effort import Effort
from gridfast._regions.reporting import in_pieces_error, report
from gridfast._regions.roughness import Roughness, Style, as_rounding
from gridfast._regions.targets import as_count_or_shares
from gridfast._space.domain import Domain
from gridfast._space.named import Weights, admit_named, named_weights
from gridfast._space.rasters import Bridges, Wrap
from gridfast._space.space import Space
from gridfast._space.where import Where

IslandChoice: TypeAlias = Literal["error", "drop", "attach", "split"]


def partition(
    weights: Weights | None,
    parts: Integer | ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    tolerance: float | Mapping[Any, float] = TOLERANCE,
    wrap: Wrap = False,
    islands: IslandChoice = "error",
    bridges: Bridges = None,
    style: Style = "short",
    roughness: float = 0.0,
    rng: Rng = None,
    workers: int = 1,
    space: Space | None = None,
    units: ArrayLike | None = None,
    within: ArrayLike | None = None,
    strict: bool = False,
    limits: Given | Mapping[Any, Given | None] | None = None,
    effort: float = 0,
    connected: bool = True,
) -> Grid:
    """Divide a raster, or any space, into connected parts of equal weight with short boundaries.

    Every part is non-empty, and by default connected. Each of its weights is within `tolerance`
    times its target, or, without `strict`, within the heaviest cell's weight if that is more. The
    same input gives the same parts.

    Parameters
    ----------
    weights : array_like, 2-D or 3-D, or of the shape of `space`; or a mapping of names to those
        Booleans, integers or finite floats, none negative. If all are zero, cells count equally.
        Cells that are NaN, or masked in a masked array, are outside. Each of up to 16 in a mapping
        is balanced. On a space that is not a grid, a data frame's columns are such a mapping.
    parts : int or sequence of float
        The number of equal parts, or one positive share for each part. With `limits` it may be
        left out, for as few parts as keep under the high one, or else as many as reach the low.
    mask : array_like of bool, optional
        True for the cells to divide. The weights of the others are ignored.
    tolerance : float, or a mapping from the names of weights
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
        Whatever `numpy.random.default_rng` takes. It seeds `roughness` and `effort`.
    workers : int
        The number of threads, or -1 for every core. The result is the same for any number.
    space : Space, optional
        Which cells touch, in place of `wrap` and `bridges`: a mesh, a graph, polygons or a grid.
        With one, `weights` may be None for cells that count equally.
    units : array_like of int, optional
        An id for each cell. Cells with the same positive id go to one region, count as touching,
        and weigh as one heavy cell. 0 leaves a cell on its own.
    within : array_like of int, optional
        An id for each cell, of the district that it lies in; 0 is outside. No region holds two.
        Each district gets a part or more, as its weight calls for, and labels run in order of id.
        A district's pieces follow `islands`.
    strict : bool
        Whether `tolerance` is a hard limit, with no allowance for heavy cells.
    limits : (low, high), or a mapping from the names of weights, optional
        Hard limits on each part's weight, in place of `tolerance`. Either may be None. A weight
        without limits is balanced only if `parts` is given.
    effort : float
        About how many seconds of one core to spend on a better answer: on the balance if that is
        missed, and then on the shapes. It is counted in work, so the result repeats.
    connected : bool
        False lets parts be in pieces, as the ranks of a simulation may. Many parts can then balance
        several weights, and a mask in pieces needs neither `islands` nor `bridges`.

    Returns
    -------
    ndarray of int32, the shape of `weights`
        Labels from 1 inside the mask, and 0 outside.

    Raises
    ------
    GridError
        For a bad weight or shape, more parts than cells or fewer than districts, a unit in two
        districts, a mask that is empty or in pieces, limits that the totals rule out, or a name
        that `weights` lacks.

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
    >>> ocean = {"surface": [[1, 1, 1, 1, 1, 1, 1, 1]], "levels": [[1, 1, 1, 1, 9, 9, 9, 9]]}
    >>> partition(ocean, 2, strict=True, connected=False)
    array([[1, 1, 2, 2, 2, 2, 1, 1]], dtype=int32)
    """
    rough, named = Roughness.of(roughness, rng), named_weights(weights, space) or {None: weights}
    rounding, budget = as_rounding(style, rough), Effort.of(effort, rough.generator)
    as_choice(islands, "islands", get_args(IslandChoice))
    constraints = Constraints.of([*named], parts, tolerance, strict, limits)
    is_connected = as_flag(connected, "connected")
    first = next(iter(named.values()))
    reference = (first, "weights") if hasattr(first, "dims") else (mask, "mask")
    where = Where.of(space, wrap, bridges, units, within, reference)
    arrays, inside = admit_named(named, mask, where.cells)
    domain = where.domain(inside, needs_points=rounding is not None, workers=as_workers(workers))
    if not is_connected and islands == "error":
        domain = domain.joined()  # so that weight can pass between any two parts
    domain, pieces = _with_islands(domain, islands, arrays.values())
    room = domain.node_count if pieces is None else int(pieces.room.sum())
    shares = 0 if parts is None else as_count_or_shares(parts, domain, room)
    problem = constraints.problem(domain, arrays, shares, room, is_connected)
    return report(problem, pieces, best_division(problem, pieces, rounding, budget))


def _with_islands(
    domain: Domain, islands: IslandChoice, weights: Iterable[Array]
) -> tuple[Domain, Islands | None]:
    pieces = Islands.of(domain, splits=islands == "split")
    if pieces is not None and len(pieces.cells) > len(pieces.mains):
        if islands == "error":
            raise in_pieces_error(pieces, weights)
        if islands == "drop":
            domain = domain.subdomain(pieces.components.mask_of(pieces.is_main))
            pieces = None if domain.districts is None else Islands.of(domain, splits=False)
    return domain, pieces
