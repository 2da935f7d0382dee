"""The one door for a grid of labels, new numbers for them, and sums over them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError
from gridfast._core.no_data import with_zeros
from gridfast._core.types import Array, Grid, Index
from gridfast._space.numbering import look_up, sum_by_node
from gridfast._space.rasters import cell_form, check_fits, raster_form

LABELS = raster_form("labels")


def as_labels(
    labels: ArrayLike, dtype: np.dtype[Any] = arrays.INT32, shape: Index | None = None
) -> Array:
    """The labels as integers, with 0 in masked cells. `shape` is that of their space, if any."""
    form = LABELS if shape is None else cell_form("labels", shape)
    array, masked = arrays.admit_masked(labels, form)
    check_fits(array, "labels", shape)
    if masked is not None or hasattr(labels, "dims"):  # xarray reads a file's no-data as NaN
        array = with_zeros(array, masked)
    return arrays.integers(array, form, dtype, bools=True)


def negative_label(grid: Grid) -> GridError:
    index = arrays.first_index(grid < -1)
    complaint = f"is {grid[index]}, but labels count from 1, with 0 or -1 for none"
    return cell_form("labels", grid.shape).error(index, complaint)


def after_zero(values: ArrayLike) -> Array:
    """0 and then the values, as in a table by label. Integers get 64 bits on every NumPy."""
    return np.append(np.int64(0), values)


def relabelled(labels: Grid, numbers: Array, *, in_place: bool = False) -> Grid:
    """`numbers[labels]`, for private labels."""
    new = labels if in_place else np.empty(labels.shape, np.int32)
    look_up(labels.ravel(), numbers.astype(np.int32), new.ravel())
    return new


def sums_by_label(labels: Grid, values: Array | None, count: int) -> Array:
    """For the labels from 1 to `count`, the exact sum of int64 values, or with None their cells."""
    sums = np.zeros(count + 1, np.int64)
    sum_by_node(labels.ravel(), None if values is None else values.ravel(), sums)
    return sums[1:]
