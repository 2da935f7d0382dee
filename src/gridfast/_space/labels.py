"""The one door for a grid of labels, and new numbers for them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid
from gridfast._space.adjacency import look_up
from gridfast._space.space import raster_form

LABELS = raster_form("labels")


def as_labels(labels: ArrayLike, dtype: np.dtype[Any] = arrays.INT32) -> Array:
    """The labels as integers, with 0 in masked cells."""
    array, masked = arrays.admit_masked(labels, LABELS)
    if masked is not None:
        array = np.where(masked, np.zeros((), array.dtype), array)
    return arrays.integers(array, LABELS, dtype, bools=True)


def negative_label(grid: Grid) -> GridError:
    index = arrays.first_index(grid < -1)
    return LABELS.error(index, f"is {grid[index]}, but labels count from 1, with 0 or -1 for none")


def relabelled(labels: Grid, numbers: Array, *, in_place: bool = False) -> Grid:
    """`numbers[labels]`, for private labels."""
    new = labels if in_place else np.empty(labels.shape, np.int32)
    look_up(labels.ravel(), numbers.astype(np.int32), new.ravel())
    return new
