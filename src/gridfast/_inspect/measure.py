"""Describe labels on any space: each region's size, weight and pieces, and the boundary."""

import sys
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.types import Array, Grid, Mask
from gridfast._core.workers import chunks
from gridfast._inspect import kernel
from gridfast._inspect.contacts import (
    NO_SEAMS,
    Contacts,
    as_volume,
    contacts_of,
    labels_on,
    lattice_in,
)
from gridfast._inspect.measurement import Measurement, Snapshot
from gridfast._space.labels import negative_label
from gridfast._space.named import Weights, named_weights, naming
from gridfast._space.places import aligned
from gridfast._space.rasters import NO_BRIDGES, Bridges, Wrap, cell_form
from gridfast._space.space import Space, as_space

# A table with a row for every number up to the largest label beats sorting up to about this size.
_TABLE_ROWS, _TABLE_ROWS_PER_RUN = 4096, 3
_LARGEST_COORDINATE = 2.0**31


def measure(
    labels: ArrayLike,
    weights: Weights | None = None,
    *,
    wrap: Wrap = False,
    bridges: Bridges = None,
    space: Space | None = None,
) -> Measurement:
    """Measure the regions of a label grid, or of labels on any space.

    Parameters
    ----------
    labels : array_like, 2-D or 3-D, or of the shape of `space`
        Integers up to 2^31 - 1. Cells that are masked, 0 or -1 belong to no region.
    weights : array_like, or a mapping of names to arrays, optional
        Non-negative booleans, integers or floats. Cells of no region may hold anything. On a space
        that is not a grid, a data frame's columns are such a mapping.
    wrap : bool, or one bool for each axis
        Whether the two ends of an axis touch. One flag alone is for the last axis.
    bridges : array_like of shape (m, 2, ndim), or "auto", optional
        Pairs of labelled cells that count as adjacent, as in `partition`.
    space : Space, optional
        Which cells touch, in place of `wrap` and `bridges`. Cells outside its mask belong to no
        region, whatever their labels. Its lengths give the boundary, and its points the centres.

    Returns
    -------
    Measurement

    Examples
    --------
    >>> found = measure([[1, 1, 2], [2, 0, 2]])
    >>> print(found)
    2 regions, 1 not connected; boundary 2; imbalance 20.00%
    region  cells  weight  pieces
         1      2       2       1
         2      3       3       2
    >>> found.neighbours.tolist(), found.stop.tolist()
    ([[1, 2, 2]], [[1, 2], [2, 3]])
    >>> star = Space.graph([(0, 1), (0, 2), (0, 3)], lengths=[1, 2, 0.5])
    >>> found = measure([1, 2, 2, 3], space=star)
    >>> found.boundary, found.ghosts.tolist(), found.degrees.tolist()
    (3.5, [3, 1, 1], [2, 1, 1])
    """
    space = as_space(space, wrap, bridges)
    grid = labels_on(space, labels)
    volume, contacts = as_volume(grid), contacts_of(grid, space, wrap, bridges)
    starts, slots, parents, least, largest, cut = kernel.find_runs(
        volume, contacts.wrap, contacts.bridges
    )
    if least < -1:
        raise negative_label(grid)
    names = None
    if largest > _TABLE_ROWS + _TABLE_ROWS_PER_RUN * len(slots):
        names = kernel.rank_runs(starts, slots, parents)
        largest = len(names)
    (present, cells, sums, pieces), spread = _count(starts, slots, parents, largest)

    def weighed(given: ArrayLike) -> tuple[Array, Array, Array]:
        given = aligned(given, "weights", labels, "labels")
        values = _weights_of_regions(given, grid, None if slots.all() else grid <= 0)
        sums, moments = _weigh(starts, slots, as_volume(values), largest)
        return values, moments, sums[1:] if len(present) == largest else sums[present]

    values = moments = None
    several, imbalance = named_weights(weights, space), _imbalance(*spread, len(sums))
    if several is not None:
        first = next(iter(several.values()))
        for name, given in several.items():
            with naming(name):
                several[name] = weighed(aligned(given, "weights", first, "the first"))[2]
        imbalance = max(map(_imbalance_of, several.values()))
    elif weights is not None:
        values, moments, sums = weighed(cast(ArrayLike, weights))
        imbalance = _imbalance_of(sums)
    boundary, (seams, ends, areas, lengths) = _boundary(volume, contacts, cut)
    runs = Snapshot(grid.shape, seams, ends, starts, slots, largest, moments, areas, lengths)
    if (lattice := lattice_in(space)) is not None:
        runs = runs._replace(spacing=lattice.spacing)
    elif space is not None:
        centres = _centres(space.points, runs.grid()[0, 0, ::2], values, present)
        runs = runs._replace(moments=None, centres=centres)
    return Measurement(
        labels=present if names is None else names,
        cells=cells,
        weights=several or sums,
        pieces=pieces,
        boundary=boundary,
        imbalance=imbalance,
        _runs=tuple(runs),
    )


def _imbalance(lightest: float, heaviest: float, total: float, count: int) -> float:
    mean = total / max(count, 1)
    return float(max(heaviest - mean, mean - lightest) / mean) if mean else 0.0


def _imbalance_of(sums: Array) -> float:
    return _imbalance(sums.min(), sums.max(), sums.sum(), len(sums)) if len(sums) else 0.0


def first_cells_of_pieces(cells: Mask) -> Grid:
    """The flat index at which each connected piece of the true cells begins, ascending."""
    grid = as_volume(cells.astype(np.int32))
    starts, inside, parents, *_ = kernel.find_runs(grid, NO_SEAMS, NO_BRIDGES)
    firsts: Grid = starts[:-1][(parents[:-1] == np.arange(len(inside))) & (inside > 0)]
    return firsts


def _count(
    starts: Grid, slots: Grid, parents: Grid, largest: int
) -> tuple[list[Array], tuple[int, int, int]]:
    present = kernel.list_distinct(starts, slots, parents, largest)
    if present is None:
        return kernel.count_regions(starts, slots, parents, largest)
    ones = np.empty((3, len(present)), np.int64)
    for chunk in chunks(len(present)):
        ones[:, chunk] = 1
    return [present, *ones], (1, 1, len(present))


def _boundary(volume: Grid, contacts: Contacts, cut: list[int]) -> tuple[float, Contacts]:
    """Its length, and the contacts that a Measurement must keep: of a network, only the cut."""
    wrap, bridges, areas, lengths = contacts
    if areas is None:
        return sum(cut), contacts
    ends = volume.take(bridges)
    is_cut = np.flatnonzero(ends[:, 0] != ends[:, 1])
    lengths = np.ones(len(is_cut), np.int64) if lengths is None else lengths[is_cut]
    boundary = (areas * cut[:3]).sum() + lengths.sum()
    return boundary.item(), Contacts(wrap, bridges[is_cut], areas, lengths)


def _centres(
    points: Array | None, slots: Grid, values: Array | None, present: Array
) -> Array | None:
    """Found at once, so that a Measurement need not keep every cell's point and weight."""
    if points is None:
        return None
    shares = 1 / np.bincount(slots)[slots]
    if values is not None:
        totals = np.bincount(slots, values)[slots]
        np.divide(values, totals, out=shares, where=totals > 0)
    return np.column_stack([np.bincount(slots, shares * along)[present] for along in points.T])


def _weights_of_regions(weights: ArrayLike, grid: Grid, outside: Mask | None) -> Array:
    form = cell_form("weights", grid.shape)
    array, masked = arrays.admit_masked(weights, form)
    arrays.check_same_shape(array, "weights", grid, "labels")
    if masked is not None and (masked := masked & (grid > 0)).any():
        raise form.error(arrays.first_index(masked), "is masked, but lies in a region")
    return arrays.weights(array, form, outside)


def _weigh(starts: Grid, slots: Grid, values: Array, largest: int) -> tuple[Array, Array]:
    sums, moments = kernel.weigh_regions(starts, slots, values, largest)
    if values.dtype.kind == "f" and sums.max() > sys.float_info.max / _LARGEST_COORDINATE:
        # The moments may have overflowed. Centres are ratios, which scaling leaves as they are.
        moments = kernel.weigh_regions(starts, slots, values / _LARGEST_COORDINATE, largest)[1]
    return sums, moments
