"""Seeded instances of any size for each job.

`rng` is whatever `numpy.random.default_rng` takes; `shape` is (rows, columns) or a square's side.
"""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import Form, admit, flags, neighbours_of
from gridfast._core.errors import GridError, check_cell_count
from gridfast._core.scalars import as_base, as_fraction, as_int, as_shape
from gridfast._core.types import Grid, Mask, Rng, Shape

__all__ = ["diagonal", "links", "outline", "pieces", "weights"]

_MASK = Form("mask")


def diagonal(n: int, *, rng: Rng = None) -> Grid:
    """A random permutation of 1..n, for `fill_triangle`."""
    n = as_int(n, "n", least=1)
    check_cell_count(n * n, f"a diagonal of {n:,} numbers")
    return np.random.default_rng(rng).permutation(np.arange(1, n + 1, dtype=np.int32))


def weights(shape: Shape, *, density: float = 0.3, heaviest: int = 1, rng: Rng = None) -> Grid:
    """Weights for `snake_cut` or `partition`: each cell is a city with probability `density`.

    A city weighs from 1 to `heaviest`, and other cells weigh 0.
    """
    sides = as_shape(shape)
    density = as_fraction(density, "density")
    if as_int(heaviest, "heaviest", least=1) >= 2**31:
        raise GridError(f"heaviest must be at most 2^31 - 1, not {heaviest}")
    random = np.random.default_rng(rng)
    cities = random.random(sides, dtype=np.float32) < density
    grid: Grid = random.integers(1, heaviest, sides, dtype=np.int32, endpoint=True)
    grid *= cities
    return grid


def links(shape: Shape, *, base: int = 1, shuffle: bool = True, rng: Rng = None) -> Grid:
    """The neighbour table of a full rectangle, for `assemble`.

    Without `shuffle`, ids run in reading order.
    """
    return pieces(np.ones(as_shape(shape), bool), base=base, shuffle=shuffle, rng=rng)


def outline(shape: Shape, *, holes: float = 0.02, rng: Rng = None) -> Mask:
    """A blob with a ragged edge, as a mask. Each cell is left out with probability `holes`."""
    rows, cols = as_shape(shape)
    holes = as_fraction(holes, "holes")
    random = np.random.default_rng(rng)
    y = ((np.arange(rows, dtype=np.float32) + 0.5) * 2 / rows - 1)[:, None]
    x = (np.arange(cols, dtype=np.float32) + 0.5) * 2 / cols - 1
    wander = np.cumsum(random.normal(size=361))
    wander -= np.linspace(wander[0], wander[-1], 361)  # so that the edge closes
    reach = 1 - 0.3 * (wander - wander.min()) / np.ptp(wander)
    degrees = np.rint(np.degrees(np.arctan2(y, x)) + 180).astype(np.intp)
    mask: Mask = (np.hypot(y, x) <= reach[degrees]) & (random.random((rows, cols)) >= holes)
    mask[rows // 2, cols // 2] = True  # never empty
    return mask


def pieces(
    mask: ArrayLike,
    *,
    missing: float = 0.0,
    base: int = 1,
    shuffle: bool = True,
    rng: Rng = None,
) -> Grid:
    """The neighbour table of the cells in `mask`, for `locate`.

    Each link is replaced by -1 with probability `missing`, whatever becomes of its opposite.
    """
    inside = flags(admit(mask, _MASK), _MASK)
    missing = as_fraction(missing, "missing")
    base = as_base(base)
    random = np.random.default_rng(rng)
    order = np.arange(np.count_nonzero(inside), dtype=np.int32)
    if not order.size:
        raise GridError("mask has no cell inside")
    if shuffle:
        random.shuffle(order)
    picture = np.full(inside.shape, -1, np.int32)
    picture[inside] = order + base
    table = np.empty((order.size, 4), np.int32)
    table[order] = np.stack([side[inside] for side in neighbours_of(picture)], axis=1)
    if missing:
        table[random.random(table.shape) < missing] = -1
    return table
