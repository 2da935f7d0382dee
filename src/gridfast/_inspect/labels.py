"""Grids of labels as the kernels take them. The inside cells of their space are the labelled."""

import numpy as np

from gridfast._core.types import Grid, Index
from gridfast._space.space import Bridges, Space, Wrap, as_wrap

NO_BRIDGES = np.empty((0, 2), np.int32)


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
