"""Seeded instances of any size for each job.

`rng` is whatever `numpy.random.default_rng` takes; `shape` is (rows, columns) or a square's side.
"""

import threading

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import Form, admit, as_generator, check_memory, flags
from gridfast._core.errors import GridError, check_cell_count
from gridfast._core.scalars import as_base, as_fraction, as_int, as_shape
from gridfast._core.types import Grid, Mask, Rng, Shape
from gridfast._core.workers import CHUNK_CELLS, chunks

__all__ = ["diagonal", "links", "outline", "pieces", "weights"]

_MASK = Form("mask")
_PIECES_BYTES = 26  # the most that `links` and `pieces` hold for each cell


def diagonal(n: int, *, rng: Rng = None) -> Grid:
    """A random permutation of 1..n, for `fill_triangle`."""
    n = as_int(n, "n", least=1)
    check_cell_count(n * n, f"a diagonal of {n:,} numbers")
    return as_generator(rng).permutation(np.arange(1, n + 1, dtype=np.int32))


def weights(shape: Shape, *, density: float = 0.3, heaviest: int = 1, rng: Rng = None) -> Grid:
    """Weights for `snake_cut` or `partition`: each cell is a city with probability `density`.

    A city weighs from 1 to `heaviest`, and other cells weigh 0.
    """
    sides = as_shape(shape)
    density = as_fraction(density, "density")
    if as_int(heaviest, "heaviest", least=1) >= 2**31:
        raise GridError(f"heaviest must be at most 2^31 - 1, not {heaviest}")
    random = as_generator(rng)
    cells = sides[0] * sides[1]
    check_memory(5 * cells)
    cities, grid = np.empty(cells, bool), np.empty(cells, np.int32)
    for part in chunks(cells):
        cities[part] = random.random(len(grid[part]), dtype=np.float32) < density
    for part in chunks(cells):
        drawn = random.integers(1, heaviest, len(grid[part]), dtype=np.int32, endpoint=True)
        np.multiply(drawn, cities[part], out=grid[part])
    return grid.reshape(sides)


def links(shape: Shape, *, base: int = 1, shuffle: bool = True, rng: Rng = None) -> Grid:
    """The neighbour table of a full rectangle, for `assemble`.

    Without `shuffle`, ids run in reading order.
    """
    rows, cols = as_shape(shape)
    check_memory(_PIECES_BYTES * rows * cols)
    return pieces(np.ones((rows, cols), bool), base=base, shuffle=shuffle, rng=rng)


def outline(shape: Shape, *, holes: float = 0.02, rng: Rng = None) -> Mask:
    """A blob with a ragged edge, as a mask. Each cell is left out with probability `holes`."""
    rows, cols = as_shape(shape)
    holes = as_fraction(holes, "holes")
    random = as_generator(rng)
    y = ((np.arange(rows, dtype=np.float32) + 0.5) * 2 / rows - 1)[:, None]
    x = (np.arange(cols, dtype=np.float32) + 0.5) * 2 / cols - 1
    wander = np.cumsum(random.normal(size=361))
    wander -= np.linspace(wander[0], wander[-1], 361)  # so that the edge closes
    reach = 1 - 0.3 * (wander - wander.min()) / np.ptp(wander)
    mask: Mask = np.empty((rows, cols), bool)
    step = max(1, (1 << 18) // cols)
    for band in (slice(first, first + step) for first in range(0, rows, step)):
        degrees = np.rint(np.degrees(np.arctan2(y[band], x)) + 180).astype(np.intp)
        kept = random.random(degrees.shape) >= holes
        mask[band] = (np.hypot(y[band], x) <= reach[degrees]) & kept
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
    random = as_generator(rng)
    if not (count := int(np.count_nonzero(inside))):
        raise GridError("mask has no cell inside")
    check_memory(5 * inside.size + 20 * count)
    order = np.arange(count, dtype=np.int32)
    if shuffle:
        _shuffle(order, random)
    # The ids with a border of -1, so that each side is one step along the flat picture.
    within, width = np.pad(inside, 1).ravel(), inside.shape[1] + 2
    picture, table, done = np.empty(within.size, np.int32), np.empty((count, 4), np.int32), 0
    for part in chunks(within.size):
        here = int(np.count_nonzero(within[part]))
        picture[part] = -1
        picture[part][within[part]] = order[done : done + here] + base
        done += here
    whole_rows = table.view("V16")  # scattered at once, with one cache miss each
    for part in chunks(within.size):
        cells = np.flatnonzero(within[part]) + part.start
        sides = np.stack([picture[cells + step] for step in (-width, width, -1, 1)], axis=1)
        whole_rows[picture[cells] - base, 0] = sides.view("V16")[:, 0]
    for part in chunks(count) if missing else ():
        table[part][random.random(table[part].shape) < missing] = -1
    return table


def _shuffle(order: Grid, random: "np.random.Generator") -> None:
    if len(order) <= CHUNK_CELLS:
        return random.shuffle(order)
    # It cannot be done in parts, but Ctrl-C can end the wait for it.
    thread = threading.Thread(target=random.shuffle, args=[order], daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.05)
