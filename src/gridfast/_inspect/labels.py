"""Grids of labels as the kernels take them. The inside cells of their space are the labelled."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid, Index
from gridfast._regions.space import Bridges, Space, Wrap, as_wrap, raster_form

LABELS = raster_form("labels")
NO_BRIDGES = np.empty((0, 2), np.int32)


def as_labels(labels: ArrayLike, dtype: np.dtype[Any] = arrays.INT32) -> Array:
    """The labels as integers, with 0 in masked cells."""
    array, masked = arrays.admit_masked(labels, LABELS)
    if masked is not None:
        array = np.where(masked, np.zeros((), array.dtype), array)
    return arrays.integers(array, LABELS, dtype, bools=True)


def negative_label(grid: Grid) -> GridError:
    index = arrays.first_index(grid < -1)
    return LABELS.error(index, f"is {grid[index]}, but labels count from 1, with 0 or -1 for none")


def padded(shape: Index) -> Index:
    return (1, *shape)[-3:]


def seams_and_bridges(grid: Grid, wrap: Wrap, bridges: Bridges) -> tuple[tuple[bool, ...], Grid]:
    """A flag for each of three axes, and the flat indices of the bridges' ends."""
    if bridges is None and not any(as_wrap(wrap, grid.ndim)):
        return (False, False, False), NO_BRIDGES
    # Only bridges look at the inside cells, and finding those is a fifth of `measure`'s time.
    inside = np.broadcast_to(True, grid.shape) if bridges is None else grid > 0
    space = Space.of(inside, wrap, bridges)
    return space.wrap3, space.bridges
