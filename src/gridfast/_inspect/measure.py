"""Describe any grid of labels: each region's size, weight and pieces, and the boundary."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.arrays import INT32, INT64, Form, admit_masked, check_same_shape, first_index
from gridfast._core.errors import counted
from gridfast._core.tables import aligned
from gridfast._core.types import Array, Grid
from gridfast._inspect.measure_kernel import survey

_LABELS = Form("labels")
_WEIGHTS = Form("weights")
_ROWS_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Measurement:
    """What `measure` found. Printing it gives a summary.

    Attributes
    ----------
    labels : ndarray
        The labels that occur, ascending. The next three arrays have an entry for each.
    cells : ndarray
        The cells in each region.
    weights : ndarray
        The weight of each region: its cells, if no weights were given.
    pieces : ndarray
        The connected pieces of each region: 1 for a connected one.
    boundary : int
        The pairs of adjacent cells that lie in different regions. Label 0 is no region.
    imbalance : float
        How far the furthest region's weight is from the mean, above or below, over that mean.
    """

    __module__ = "gridfast"

    labels: Grid
    cells: Array
    weights: Array
    pieces: Array
    boundary: int
    imbalance: float
    # For `check`: the first cells of each region's first two pieces, in reading order.
    _starts: Grid = field(repr=False)

    def __str__(self) -> str:
        count, broken = len(self.labels), np.count_nonzero(self.pieces > 1)
        summary = (
            f"{counted(count, 'region')}, {f'{broken:,} not' if broken else 'all'} connected; "
            f"boundary {self.boundary:,}; imbalance {self.imbalance:.2%}"
        )
        if not count:
            return "no regions"
        shown = np.arange(count)
        if count > _ROWS_SHOWN:
            # The regions that a reader would look for: broken ones, then the extremes.
            by_weight = np.argsort(self.weights, kind="stable")
            notable = np.flatnonzero(self.pieces > 1)[:10], by_weight[:3], by_weight[-3:]
            shown = np.unique(np.concatenate(notable))
        style = ",.6g" if self.weights.dtype.kind == "f" else ","
        rows = [
            [str(self.labels[i]), f"{self.cells[i]:,}", f"{self.weights[i]:{style}}", f"{pieces:,}"]
            for i, pieces in zip(shown, self.pieces[shown], strict=True)
        ]
        lines = [summary, aligned(["region", "cells", "weight", "pieces"], rows)]
        if len(shown) < count:
            lines.append(f"and {count - len(shown):,} more, of weights between these")
        return "\n".join(lines)


def measure(
    labels: ArrayLike, weights: ArrayLike | None = None, *, wrap: bool = False
) -> Measurement:
    """Measure the regions of any label grid.

    Parameters
    ----------
    labels : array_like, shape (rows, cols)
        Integers from 0 to 2^31 - 1. Label 0 and masked cells belong to no region.
    weights : array_like, optional
        Non-negative booleans, integers or floats. Cells of no region may hold anything.
    wrap : bool
        Whether the east edge touches the west edge.

    Returns
    -------
    Measurement

    Examples
    --------
    >>> print(measure([[1, 1, 2], [2, 0, 2]]))
    2 regions, 1 not connected; boundary 2; imbalance 20.00%
    region  cells  weight  pieces
         1      2       2       1
         2      3       3       2
    """
    grid = as_labels(labels)
    if grid.min() < 0:
        index = first_index(grid < 0)
        raise _LABELS.error(index, f"is {grid[index]}, but labels count from 1, with 0 for none")
    values = None if weights is None else _weights_of_regions(weights, grid)
    names = None
    if (largest := int(grid.max())) > max(grid.size, 1 << 16):
        names, grid = ranked(grid)
        largest = len(names) - 1

    regions = np.zeros((largest + 1, 4), INT32)
    if values is None:
        boundary = survey(grid, bool(wrap), regions, None, "", None)
        sums: Array = regions[:, 0]
    else:
        typecode = {"int32": "i", "int64": "q", "float64": "d"}[values.dtype.name]
        sums = np.zeros(largest + 1, np.float64 if typecode == "d" else INT64)
        raw = values.reshape(-1).view(np.uint8)
        boundary = survey(grid, bool(wrap), regions, raw, typecode, sums.view(np.uint8))

    present: Array
    if regions[1:, 0].all():
        present, found, sums = np.arange(1, largest + 1, dtype=INT32), regions[1:], sums[1:]
    else:
        present = np.flatnonzero(regions[1:, 0]).astype(INT32) + 1
        found, sums = regions.take(present, axis=0), sums[present]
    sums = sums.astype(np.result_type(sums, INT64), copy=False)
    mean = sums.mean() if len(sums) else 0
    return Measurement(
        labels=present if names is None else names[present],
        cells=found[:, 0].astype(INT64),
        weights=sums,
        pieces=found[:, 1].astype(INT64),
        boundary=boundary,
        imbalance=float(max(sums.max() - mean, mean - sums.min()) / mean) if mean else 0.0,
        _starts=found[:, 2:],
    )


def as_labels(labels: ArrayLike, dtype: np.dtype[Any] = INT32) -> Array:
    """The labels as integers, with 0 in masked cells."""
    array, masked = admit_masked(labels, _LABELS)
    if masked is not None:
        array = np.where(masked, np.zeros((), array.dtype), array)
    return arrays.integers(array, _LABELS, dtype, bools=True)


def ranked(grid: Array) -> tuple[Array, Grid]:
    """The labels and 0 in order, and the grid with each label replaced by its place among them."""
    flat = grid.reshape(-1)
    # Sorting one label for each run is far quicker than sorting every cell's.
    starts = np.flatnonzero(np.concatenate(([True], flat[1:] != flat[:-1])))
    names, ranks = np.unique(np.append(flat[starts], INT32.type(0)), return_inverse=True)
    lengths = np.diff(starts, append=flat.size)
    return names, np.repeat(ranks[:-1].astype(INT32), lengths).reshape(grid.shape)


def _weights_of_regions(weights: ArrayLike, grid: Grid) -> Array:
    array, masked = admit_masked(weights, _WEIGHTS)
    check_same_shape(array, "weights", grid, "labels")
    outside = grid == 0
    if masked is not None and (masked := masked & ~outside).any():
        raise _WEIGHTS.error(first_index(masked), "is masked, but lies in a region")
    return arrays.weights(array, _WEIGHTS, outside if outside.any() else None)
