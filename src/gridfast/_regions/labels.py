"""The one door for a grid of labels, and new numbers for them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid
from gridfast._regions.space import raster_form

LABELS = raster_form("labels")
_CHUNK = 1 << 16


def as_labels(labels: ArrayLike, dtype: np.dtype[Any] = arrays.INT32) -> Array:
    """The labels as integers, with 0 in masked cells."""
    array, masked = arrays.admit_masked(labels, LABELS)
    if masked is not None:
        array = np.where(masked, np.zeros((), array.dtype), array)
    return arrays.integers(array, LABELS, dtype, bools=True)


def negative_label(grid: Grid) -> GridError:
    index = arrays.first_index(grid < -1)
    return LABELS.error(index, f"is {grid[index]}, but labels count from 1, with 0 or -1 for none")


def relabelled(labels: Grid, numbers: Array) -> Grid:
    """`numbers[labels]`, in chunks: NumPy would first widen all the labels, deaf to Ctrl-C."""
    new, table = np.empty(labels.shape, np.int32), numbers.astype(np.int32)
    source, target = labels.ravel(), new.ravel()
    for first in range(0, labels.size, _CHUNK):
        target[first : first + _CHUNK] = table.take(source[first : first + _CHUNK])
    return new
