"""Old regions for new weights, with as little moved as can be."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError, counted
from gridfast._core.remedies import option
from gridfast._core.types import Array, Grid, Integer, Mask
from gridfast._regions.islands import Islands
from gridfast._regions.partitioning.best import best_division
from gridfast._regions.partitioning.effort import Effort
from gridfast._regions.problem import Problem
from gridfast._regions.rebalancing.on_islands import shift_on_islands
from gridfast._regions.rebalancing.overlaps import Overlaps, first_match
from gridfast._regions.rebalancing.shifting import OldRegions
from gridfast._regions.reporting import report
from gridfast._regions.roughness import Roughness, Style, as_rounding, looks_round
from gridfast._regions.seeds import admit_seeds, nodes_of_seeds
from gridfast._regions.targets import Goal, Tolerance, as_count_or_shares
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain
from gridfast._space.labels import as_labels, negative_label
from gridfast._space.named import refuse_several
from gridfast._space.numbering import adopt_labels
from gridfast._space.places import aligned
from gridfast._space.rasters import Bridges, Wrap, admit_weights
from gridfast._space.space import Space
from gridfast._space.where import Where


def rebalance(
    labels: ArrayLike,
    weights: ArrayLike | None,
    parts: Integer | ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    tolerance: float = 0.01,
    wrap: Wrap = False,
    bridges: Bridges = None,
    seeds: ArrayLike | None = None,
    style: Style | None = None,
    space: Space | None = None,
    units: ArrayLike | None = None,
    within: ArrayLike | None = None,
    strict: bool = False,
) -> Grid:
    """Adjust regions to new weights, moving as little weight as it can between them.

    Every region keeps its number, and ends connected and within the same tolerance as a part of
    `partition`. Labels that are so already come back unchanged. A mask in pieces is treated as by
    ``partition(..., islands="split")``: small pieces stay whole, each with its region.

    Parameters
    ----------
    labels : array_like of int, 2-D or 3-D, or of the shape of `space`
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
    seeds : array_like of int, shape (k, ndim), optional
        A cell for each region, as in `grow`. Region j keeps the j-th, and stays near it. If any
        seed lies outside its region, all the regions are grown afresh.
    style : {"short", "round"}, optional
        As in `partition`. By default it is inferred from the labels.
    space : Space, optional
        Which cells touch, in place of `wrap` and `bridges`: a mesh, a graph, polygons or a grid.
    units : array_like of int, optional
        An id for each cell. Cells with the same positive id go to one region, count as touching,
        and weigh as one heavy cell. 0 leaves a cell on its own. A unit that the labels divide
        starts in the region that has most of its cells.
    within : array_like of int, optional
        An id for each cell, of the district that it lies in; 0 is outside. No region holds two.
    strict : bool
        Whether `tolerance` is a hard limit, with no allowance for heavy cells.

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
    leeway = Tolerance.of(tolerance, strict)
    refuse_several(weights, space, "rebalance")
    reference = (weights, "weights") if hasattr(weights, "dims") else (labels, "labels")
    where = Where.of(space, wrap, bridges, units, within, reference)
    shape = None if space is None else space.shape
    home = as_labels(aligned(labels, "labels", weights, "weights"), shape=shape)
    array, inside = admit_weights(weights, aligned(mask, "mask", *reference), where.cells)
    arrays.check_same_shape(home, "labels", array, "weights")
    start, regions = _adopt(home, inside, narrows=mask is None)
    if not inside.any():
        raise GridError("the weight of every labelled cell is masked or NaN", argument="weights")
    rounding = _rounding(style, start) if seeds is None else Roughness()
    domain = where.domain(inside, needs_points=rounding is not None)
    shares = _as_parts(parts, regions, domain)
    weighing = Weighing.on(domain, array)
    problem = Problem(domain, weighing, Goal.of(weighing, shares, leeway))
    count = len(problem.goal.targets)
    cells = None if seeds is None else _as_seeds(seeds, domain, count, style)
    if domain.nodes is not None or domain.districts is not None:
        start = (home := _on_nodes(start, domain)).copy()
    old, islands = OldRegions(home, rounding, cells), Islands.of(domain, splits=True)

    if count < regions:
        start *= start <= count
    tamed = problem.tamed() if leeway.is_strict else problem
    if islands is None:
        best = old.shift(tamed, start)
    else:
        best = shift_on_islands(islands, tamed, old, start)
    if best is None or (cells is None and old.needs_rival(best)):
        fresh = best_division(tamed, islands, old.rounding, Effort())
        best = old.better_of(tamed, best, fresh)
    return report(problem, islands, problem.untamed(best, tamed))


def _rounding(style: Any, labels: Grid) -> Roughness | None:
    if style is None:
        return Roughness() if looks_round(labels) else None
    return as_rounding(style, Roughness())


def _as_seeds(seeds: ArrayLike, domain: Domain, count: int, style: Any) -> Array:
    if style is not None and as_rounding(style, Roughness()) is None:
        raise GridError(
            f"{option('style', 'short')} cannot be combined with seeds, which keep each region "
            "round its own; leave one of them out",
            argument="style",
        )
    cells = nodes_of_seeds(admit_seeds(seeds, domain.inside_cells), domain)
    if len(cells) != count:
        raise GridError(
            f"seeds has {counted(len(cells), 'cell')} for {counted(count, 'region')}; "
            "give one for each",
            argument="seeds",
        )
    if domain.districts is not None:
        seedless = np.delete(domain.districts.ids, domain.districts_of(cells) - 1)
        if len(seedless):
            message = f"no seed lies in district {seedless[0]}, so no region can hold its cells"
            raise GridError(message, argument="seeds")
    return cells


def _on_nodes(labels: Grid, domain: Domain) -> Grid:
    """A unit takes the label of most of its cells."""
    if domain.nodes is None or not domain.has_units:
        return domain.on_nodes(labels) * domain.inside
    overlaps = Overlaps.of(labels, domain.nodes, None)
    found = first_match(overlaps.second, overlaps.first, domain.inside.size + 1)
    return found[1:].reshape(domain.inside.shape)


def _adopt(home: Grid, inside: Mask, *, narrows: bool) -> tuple[Grid, int]:
    """A private copy of the inside labels, and their count. `inside` may narrow to those cells."""
    start = np.empty(home.shape, np.int32)
    flags, present = inside.ravel().view(np.uint8), np.zeros(home.size + 2, np.uint8)
    lowest, highest = adopt_labels(home.ravel(), flags, narrows, start.ravel(), present)
    if lowest < -1:
        raise negative_label(home)
    if highest < 1:
        raise GridError("labels has no region; partition makes the first", argument="labels")
    if (missing := 1 + int(present[1 : highest + 2].argmin())) < highest:
        raise GridError(
            f"labels goes up to {highest:,}, but no cell has label {missing:,}; "
            "number the regions from 1 without gaps",
            argument="labels",
        )
    return start, highest


def _as_parts(parts: Any, regions: int, domain: Domain) -> Array | int:
    shares = as_count_or_shares(regions if parts is None else parts, domain, domain.node_count)
    if not isinstance(shares, int) and len(shares) != regions:
        raise GridError(
            f"parts has {counted(len(shares), 'share')}, but labels has "
            f"{counted(regions, 'region')}; give one share for each, or a count to change their "
            "number",
            argument="parts",
        )
    return shares
