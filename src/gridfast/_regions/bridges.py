"""Crossings that join the pieces of a mask."""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.types import Grid
from gridfast._space.grid_domain import GridDomain
from gridfast._space.rasters import Wrap, admit_mask


def find_bridges(mask: ArrayLike, *, wrap: Wrap = False) -> Grid:
    """Find short crossings between neighbouring pieces of a mask, enough to join them all.

    This is what `bridges="auto"` stands for. Only one region can cross a bridge, so two large
    pieces get several side by side. There are at most three for each piece on average.

    Parameters
    ----------
    mask : array_like of bool, 2-D or 3-D
        True for the inside cells.
    wrap : bool or sequence of bool
        Whether the last axis is periodic, or each axis.

    Returns
    -------
    ndarray of int32, shape (m, 2, ndim)
        The two cells of each bridge. A mask in one piece needs none.

    Examples
    --------
    >>> find_bridges([[1, 1, 0, 0, 0], [1, 0, 0, 0, 1], [0, 0, 0, 1, 1]]).tolist()
    [[[0, 1], [2, 3]]]
    """
    domain = GridDomain.of(admit_mask(mask), wrap)
    cells = np.unravel_index(domain.crossings().ravel(), domain.inside.shape)
    return np.stack(cells, axis=1).astype(np.int32).reshape(-1, 2, domain.inside.ndim)
