"""Describe any grid of labels: each region's size, weight and pieces, and the boundary."""

import sys

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays, frames
from gridfast._core.types import Array, Grid, Mask
from gridfast._core.workers import chunks
from gridfast._inspect import kernel
from gridfast._inspect.labels import NO_BRIDGES, padded, seams_and_bridges
from gridfast._inspect.measurement import Measurement, Snapshot
from gridfast._space.labels import as_labels, negative_label
from gridfast._space.space import WEIGHTS, Bridges, Wrap

# A table with a row for every number up to the largest label beats sorting up to about this size.
_TABLE_ROWS, _TABLE_ROWS_PER_RUN = 4096, 3
_LARGEST_COORDINATE = 2.0**31


def measure(
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    wrap: Wrap = False,
    bridges: Bridges = None,
) -> Measurement:
    """Measure the regions of any label grid.

    Parameters
    ----------
    labels : array_like, 2-D or 3-D
        Integers up to 2^31 - 1. Cells that are masked, 0 or -1 belong to no region.
    weights : array_like, optional
        Non-negative booleans, integers or floats. Cells of no region may hold anything.
    wrap : bool, or one bool for each axis
        Whether the two ends of an axis touch. One flag alone is for the last axis.
    bridges : array_like of shape (m, 2, ndim), or "auto", optional
        Pairs of labelled cells that count as adjacent, as in `partition`.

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
    """
    grid = as_labels(labels)
    seams, ends = seams_and_bridges(grid, wrap, bridges)
    shape = padded(grid.shape)
    starts, slots, parents, least, largest, boundary = kernel.find_runs(
        grid.reshape(shape), seams, ends
    )
    if least < -1:
        raise negative_label(grid)
    names = None
    if largest > _TABLE_ROWS + _TABLE_ROWS_PER_RUN * len(slots):
        names = kernel.rank_runs(starts, slots, parents)
        largest = len(names)
    (present, cells, sums, pieces), spread = _count(starts, slots, parents, largest)
    moments = None
    if weights is not None:
        values = _weights_of_regions(
            frames.aligned(weights, "weights", labels, "labels"),
            grid,
            None if slots.all() else grid <= 0,
        )
        sums, moments = _weigh(starts, slots, values.reshape(shape), largest)
        sums = sums[1:] if len(present) == largest else sums[present]
        spread = (sums.min(), sums.max(), sums.sum()) if len(sums) else spread
    lightest, heaviest, total = spread
    mean = total / max(len(sums), 1)
    return Measurement(
        labels=present if names is None else names,
        cells=cells,
        weights=sums,
        pieces=pieces,
        boundary=boundary,
        imbalance=float(max(heaviest - mean, mean - lightest) / mean) if mean else 0.0,
        _runs=tuple(Snapshot(grid.shape, seams, ends, starts, slots, largest, moments)),
    )


def first_cells_of_pieces(cells: Mask) -> Grid:
    """The flat index at which each connected piece of the true cells begins, ascending."""
    grid = cells.astype(np.int32).reshape(padded(cells.shape))
    starts, inside, parents, *_ = kernel.find_runs(grid, (False, False, False), NO_BRIDGES)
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


def _weights_of_regions(weights: ArrayLike, grid: Grid, outside: Mask | None) -> Array:
    array, masked = arrays.admit_masked(weights, WEIGHTS)
    arrays.check_same_shape(array, "weights", grid, "labels")
    if masked is not None and (masked := masked & (grid > 0)).any():
        raise WEIGHTS.error(arrays.first_index(masked), "is masked, but lies in a region")
    return arrays.weights(array, WEIGHTS, outside)


def _weigh(starts: Grid, slots: Grid, values: Array, largest: int) -> tuple[Array, Array]:
    sums, moments = kernel.weigh_regions(starts, slots, values, largest)
    if values.dtype.kind == "f" and sums.max() > sys.float_info.max / _LARGEST_COORDINATE:
        # The moments may have overflowed. Centres are ratios, which scaling leaves as they are.
        moments = kernel.weigh_regions(starts, slots, values / _LARGEST_COORDINATE, largest)[1]
    return sums, moments
