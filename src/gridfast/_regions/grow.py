"""Connected regions of given sizes round seeds."""

import math
import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import frames
from gridfast._core.columns import seed_columns
from gridfast._core.errors import BalanceWarning, GridError, counted
from gridfast._core.types import Array, Grid, Rng, Shape
from gridfast._regions.demands import Demands, Homes, reach_of
from gridfast._regions.growth import Growth
from gridfast._regions.problem import Attempt, Problem, best_attempt
from gridfast._regions.roughness import Roughness
from gridfast._regions.scales import width_of
from gridfast._regions.seeds import admit_cost, admit_seeds, admit_space, nodes_of_seeds
from gridfast._regions.targets import Tolerance
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain
from gridfast._space.grid_domain import GridDomain
from gridfast._space.named import refuse_several
from gridfast._space.places import aligned
from gridfast._space.rasters import Bridges, Wrap
from gridfast._space.space import Space
from gridfast._space.where import Where


def grow(
    space: Shape | ArrayLike | Space,
    seeds: ArrayLike,
    sizes: ArrayLike | None = None,
    *,
    shares: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    tolerance: float = 0.01,
    cost: ArrayLike | None = None,
    wrap: Wrap = False,
    bridges: Bridges = None,
    roughness: float = 0.0,
    rng: Rng = None,
    units: ArrayLike | None = None,
    within: ArrayLike | None = None,
    strict: bool = False,
) -> Grid:
    """Grow a connected region of a given size or weight round each seed.

    Region j is connected, holds seed j, stays inside the space and lies near its seed by walking
    distance. Sizes in cells are met exactly. Where seeds block each other, a region may fall
    short, but it never exceeds a size that was given.

    Parameters
    ----------
    space : tuple of int, array_like of bool or Space
        The shape of an open grid, or a mask that is True for the cells that may be used, 2-D or
        3-D. Or any `Space`, in place of `wrap` and `bridges` too.
    seeds : array_like of int, shape (k, ndim)
        Distinct cells in the space: (row, column), or (layer, row, column). On a space that is not
        a grid, k cell numbers.
    sizes : number or array_like, optional
        The cells of every region, or of each; with `weights`, their weight. They may fill the
        space or leave some. Without sizes, the seeds in each piece of the space share all of it.
    shares : array_like of float, optional
        In place of `sizes`, a positive share for each seed. The default is equal shares.
    weights : array_like, optional
        What each cell weighs; none negative. Cells that are NaN or masked are outside.
    tolerance : float
        With `weights`, how far a region may be from its target, as a fraction of it. The
        heaviest cell's weight is allowed if that is more.
    cost : array_like, optional
        How slow each cell is to cross; all positive.
    wrap : bool or sequence of bool
        Whether the last axis is periodic, as on a map of the world, or each axis.
    bridges : array_like of int, shape (m, 2, ndim), or "auto", optional
        Pairs of inside cells that count as adjacent. "auto" stands for `find_bridges`.
    roughness : float
        From 0 for smooth borders to 1 for ragged ones.
    rng : optional
        Whatever `numpy.random.default_rng` takes. It has no effect at roughness 0.
    units : array_like of int, optional
        An id for each cell. Cells with the same positive id go to one region, count as touching,
        and weigh as one heavy cell. 0 leaves a cell on its own. Sizes in cells are then met
        as weights are, within `tolerance` or the largest unit.
    within : array_like of int, optional
        An id for each cell, of the district that it lies in; 0 is outside. No region holds two.
    strict : bool
        Whether `tolerance` is a hard limit, with no allowance for heavy cells.

    Returns
    -------
    ndarray of int32, the shape of the space
        j in the region of the j-th seed, counting from 1, and 0 elsewhere.

    Raises
    ------
    GridError
        For a seed that is outside, masked or repeated, a bad size, share, weight or cost, or sizes
        that do not fit in their seeds' piece of the space.

    Warns
    -----
    BalanceWarning
        If regions miss their sizes, or if a piece that was to be shared has no seed.

    See Also
    --------
    partition : balanced parts where no seeds are given.
    measure : the sizes, pieces and boundary of any labels.

    Examples
    --------
    >>> grow((1, 8), [(0, 0), (0, 7)], [2, 3])
    array([[1, 1, 0, 0, 0, 2, 2, 2]], dtype=int32)
    >>> grow((1, 8), [(0, 0), (0, 7)], weights=[[1, 1, 1, 1, 1, 1, 3, 3]])
    array([[1, 1, 1, 1, 1, 1, 2, 2]], dtype=int32)
    """
    rough, leeway = Roughness.of(roughness, rng), Tolerance.of(tolerance, strict)
    if sizes is not None and shares is not None:
        raise GridError("sizes and shares both say how large the regions are; give one of them")
    refuse_several(weights, space, "grow")
    reference = (space, "space") if hasattr(space, "dims") else (weights, "weights")
    given = space if isinstance(space, Space) else None
    where = Where.of(given, wrap, bridges, units, within, reference)
    inside, array = admit_space(space, weights)
    cells = admit_seeds(seeds, inside)
    if sizes is None and shares is None and inside.ndim > 1:
        sizes = frames.column(seeds, seed_columns(inside.ndim), "size")
    ground = where.domain(inside, needs_points=True)
    cells, weighing = nodes_of_seeds(cells, ground), Weighing.on(ground, array)
    if cost is not None:
        cost = admit_cost(aligned(cost, "cost", *reference), inside)

    homes = Homes.of(ground, weighing, cells)
    slack = None if array is None and not ground.has_units else leeway
    if sizes is None:
        demands = Demands.of_shares(shares, homes, weighing, slack)
        _warn_of_empty_pieces(ground, homes)
    else:
        demands = Demands.of_sizes(sizes, homes, weighing, slack)
    claimed = np.where(homes.room > 0, homes.sums(demands.aims) / np.maximum(homes.room, 1), 1)
    area = math.fsum((claimed * homes.cells)[np.bincount(homes.of_seed).nonzero()])
    width = width_of(area / len(cells) * ground.adjacency.mean_area, ground.extent)
    growth = Growth(
        Problem(ground, weighing, demands.aimed_goal),
        cells,
        cover=np.ones(len(cells)) if sizes is None else demands.cover(homes),
        area=area,
        cost=None if cost is None else ground.means(cost),
        noise=rough.noise(len(cells), width),
        trims=sizes is not None,
    )
    best = _grown(growth, demands, homes)
    if (complaint := demands.complaint(best.loads, growth.problem)) is not None:
        warnings.warn(complaint, BalanceWarning, stacklevel=2)
    return ground.on_cells(best.labels)


def even_sizes(space: Shape | ArrayLike, seeds: ArrayLike) -> Array:
    """The sizes with which the seeds in each piece of the space share all of it."""
    inside, _ = admit_space(space, None)
    ground = GridDomain.of(inside)
    weighing = Weighing.on(ground, None)
    homes = Homes.of(ground, weighing, admit_seeds(seeds, inside))
    _warn_of_empty_pieces(ground, homes)
    return Demands.of_shares(None, homes, weighing, None).aims


def _grown(growth: Growth, demands: Demands, homes: Homes) -> Attempt:
    """A seed that others wall in is asked for no more than it can reach."""
    problem = growth.problem
    first = growth.attempt(0)
    if first.miss:
        reach = reach_of(problem.domain, problem.weighing, growth.seeds)
        if (reach < demands.goal.least).any():
            demands = demands.within_reach(reach, homes, shares_all=not growth.trims)
            growth = replace(growth, problem=replace(problem, goal=demands.aimed_goal))
            first = growth.attempt(0)
    return best_attempt(lambda number: growth.attempt(number) if number else first, at_least=2)


def _warn_of_empty_pieces(space: Domain, homes: Homes) -> None:
    empty = homes.cells > 0
    empty[homes.of_seed] = False
    if space.components is None or not empty.any():
        return
    cell = space.first_cell(space.components.grid == (homes.cells * empty).argmax())
    cells = np.count_nonzero(space.on_cells(space.components.mask_of(empty)))
    noun = "space" if space.districts is None else "districts"
    warnings.warn(
        f"no seed lies in {counted(int(empty.sum()), 'piece')} of the {noun}, which leaves "
        f"{counted(int(cells), 'cell')} at 0, such as {cell if len(cell) > 1 else cell[0]}; "
        f"{space.bridging} would let regions cross the gaps",
        BalanceWarning,
        stacklevel=3,
    )
