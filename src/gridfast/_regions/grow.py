"""Connected regions of exact sizes around seeds."""

import math
import warnings
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.columns import seed_columns
from gridfast._core.errors import BalanceWarning, GridError, by, counted
from gridfast._core.scalars import as_fraction, as_shape, as_whole
from gridfast._core.types import Array, Grid, Mask, Rng, Shape
from gridfast._regions.attempts import Attempt, best_attempt
from gridfast._regions.engine.kernel import Engine
from gridfast._regions.space import Space

_SPACE = arrays.Form("space")
_SEEDS = arrays.Form(
    "seeds",
    layout="k x 2 (row, column)",
    width=2,
    cells=lambda shape: shape[0],
    place=lambda index: f"the {('row', 'column')[index[1]]} of seed {index[0] + 1}",
    columns=seed_columns(),
)
_SIZES = arrays.Form(
    "sizes", 1, "one number, or one for each seed", place=lambda index: f"size {index[0] + 1}"
)

_STEPS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
_LARGEST_TILE = 512
_DETAILED_REGIONS = 10


def grow(
    space: Shape | ArrayLike,
    seeds: ArrayLike,
    sizes: ArrayLike,
    *,
    roughness: float = 0.0,
    rng: Rng = None,
) -> Grid:
    """Grow a connected region of a given size around each seed.

    Region j is connected, holds seed j, stays inside the space and has exactly its size. Where
    seeds block each other, a region may fall short, but it never exceeds its size.

    Parameters
    ----------
    space : (int, int) or array_like of bool
        The shape of an open grid, or a mask that is True for the cells that may be used.
    seeds : array_like of int, shape (k, 2)
        Distinct (row, column) cells in the space.
    sizes : int or array_like of int
        The number of cells of every region, or of each. They may fill the space or leave some.
    roughness : float
        From 0 for compact regions to 1 for ragged ones.
    rng : optional
        Whatever `numpy.random.default_rng` takes. It has no effect at roughness 0.

    Returns
    -------
    ndarray of int32, the shape of the space
        j in the region of the j-th seed, counting from 1, and 0 elsewhere.

    Raises
    ------
    GridError
        For a seed that is outside, masked or repeated, a size below 1, or sizes that do not fit
        in their seeds' piece of the mask.

    Warns
    -----
    BalanceWarning
        If regions are left short. It names them.

    See Also
    --------
    partition : balanced parts where no seeds are given.
    measure : the sizes, pieces and boundary of any labels.

    Examples
    --------
    >>> grow((3, 6), [(1, 1), (0, 5)], [9, 4])
    array([[1, 1, 1, 0, 2, 2],
           [1, 1, 1, 0, 2, 2],
           [1, 1, 1, 0, 0, 0]], dtype=int32)
    """
    roughness = as_fraction(roughness, "roughness")
    generator = _generator(rng) if roughness or rng is not None else None
    mask = _admit_space(space)
    cells = _admit_seeds(seeds, mask)
    wanted = _admit_sizes(sizes, len(cells))
    homes, room = _homes(mask, cells)
    _check_fit(wanted, homes, room)
    goals = np.minimum(wanted, _reach(mask, cells))
    # Where a piece is to be filled, the first flood need not stop: that leaves no pockets.
    filled = np.bincount(homes, goals, len(room)) == room

    table = np.zeros((len(cells), 6), np.int32)
    table[:, :4] = np.column_stack([cells, goals, np.where(filled[homes], room[homes], goals)])
    noise = np.zeros((1, 1))
    if roughness and generator is not None:
        noise = roughness * _noise(generator, int(goals.max()))
        table[:, 4:] = generator.integers(len(noise), size=cells.shape)
    best = best_attempt(partial(_attempt, Space.of(mask).engine, mask, table, noise), at_least=2)
    if (best.loads < wanted).any():
        warnings.warn(_shortfall(best.loads, wanted), BalanceWarning, stacklevel=2)
    return best.labels


def even_sizes(space: Shape | ArrayLike, seeds: ArrayLike) -> Array:
    """The sizes with which the seeds in each piece of the space share all of it."""
    mask = _admit_space(space)
    homes, room = _homes(mask, _admit_seeds(seeds, mask))
    order = np.argsort(homes, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(homes[order], homes[order])
    sharers = np.bincount(homes)[homes]
    sizes: Array = room[homes] // sharers + (ranks < room[homes] % sharers)
    return sizes


def _generator(rng: Any) -> "np.random.Generator":
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else GridError
        raise kind(f"rng must be a seed or a generator for default_rng: {error}") from None


def _admit_space(space: Any) -> Mask:
    """A private mask, from a mask or a shape."""
    if isinstance(space, list | tuple):
        is_shape = not any(hasattr(entry, "__len__") for entry in space[:1])
    else:
        is_shape = hasattr(space, "__index__") and getattr(space, "ndim", 0) < 2
    if is_shape:
        return np.ones(as_shape(space, "space"), bool)
    array, hidden = arrays.admit_masked(space, _SPACE)
    return arrays.flags(array if hidden is None else np.where(hidden, False, array), _SPACE)


def _admit_seeds(seeds: ArrayLike, mask: Mask) -> Array:
    cells = arrays.integers(arrays.admit(seeds, _SEEDS), _SEEDS, arrays.INT64).copy()

    def error(faulty: Any, complaint: str) -> GridError:
        seed = int(faulty.argmax())
        message = f"seed {seed + 1}, at {tuple(cells[seed].tolist())}, {complaint}"
        return GridError(message, argument="seeds", index=(seed,))

    if (negative := (cells < 0).any(axis=1)).any():
        raise error(negative, "is negative; rows and columns count from 0")
    if (outside := (cells >= mask.shape).any(axis=1)).any():
        raise error(outside, f"is outside the {by(mask.shape)} grid; seeds are (row, column)")
    flat = cells[:, 0] * mask.shape[1] + cells[:, 1]
    if (masked := ~mask.ravel()[flat]).any():
        raise error(masked, "is masked out; a mask is true (1) for the cells to use")
    _, firsts, kinds = np.unique(flat, return_index=True, return_inverse=True)
    if (repeated := firsts[kinds] != np.arange(len(flat))).any():
        raise error(repeated, f"repeats seed {firsts[kinds[repeated.argmax()]] + 1}")
    return cells


def _admit_sizes(sizes: Any, count: int) -> Array:
    if not hasattr(sizes, "__len__") or getattr(sizes, "ndim", 1) == 0:
        sizes = [as_whole(sizes, "sizes")] * count
    wanted = arrays.integers(arrays.admit(sizes, _SIZES), _SIZES).astype(np.int64)
    if len(wanted) != count:
        raise GridError(f"sizes has {counted(len(wanted), 'number')} for {counted(count, 'seed')}")
    if wanted.min() < 1:
        index = arrays.first_index(wanted < 1)
        raise _SIZES.error(index, f"is {wanted[index]}, but a region holds at least its seed")
    return wanted


def _homes(mask: Mask, cells: Array) -> tuple[Array, Array]:
    """The piece of the mask that each seed is in, and the size of each piece."""
    pieces = Space.of(mask).components
    if pieces is None:
        return np.zeros(len(cells), np.intp), np.array([np.count_nonzero(mask)])
    return pieces.grid[cells[:, 0], cells[:, 1]], pieces.sizes


def _check_fit(wanted: Array, homes: Array, room: Array) -> None:
    demand = np.zeros(len(room), np.int64)
    np.add.at(demand, homes, wanted)
    if (crowded := (demand > room)[homes]).any():
        seed = int(crowded.argmax())
        home = homes[seed]
        where = "the space" if len(room) == 1 else f"the piece of the mask with seed {seed + 1}"
        raise GridError(
            f"the sizes do not fit: {where} has {counted(int(room[home]), 'cell')}, but "
            f"{demand[home]:,} are wanted for its "
            f"{counted(int(np.count_nonzero(homes == home)), 'seed')}"
        )


def _reach(mask: Mask, cells: Array) -> Array:
    """The cells that each seed can reach without crossing another. No search need try for more."""
    free = mask.copy()
    free[cells[:, 0], cells[:, 1]] = False
    # A step over the edge is clipped back onto the seed, which is in no piece.
    steps = np.clip(cells[:, None] + _STEPS, 0, np.subtract(mask.shape, 1))
    beside = steps[..., 0], steps[..., 1]
    pieces = Space.of(free).components
    if pieces is None:
        touched, sizes = free[beside].astype(np.intp), np.array([0, np.count_nonzero(free)])
    else:
        touched, sizes = pieces.grid[beside], pieces.sizes
    touched.sort(axis=1)
    reach: Array = 1 + (sizes[touched] * (np.diff(touched, prepend=0) > 0)).sum(axis=1)
    return reach


def _noise(generator: "np.random.Generator", size: int) -> Array:
    """A fractal tile, in cells of distance, with bumps up to the width of a region of `size`."""
    side = min(1 << max(math.isqrt(size).bit_length(), 4), _LARGEST_TILE)
    tile = np.zeros((2, 2))
    while len(tile) < side:
        for _ in range(2):  # double one axis by linear interpolation, then the other
            between = (tile + np.roll(tile, -1, axis=0)) / 2
            tile = np.stack([tile, between], axis=1).reshape(-1, tile.shape[1]).T
        spacing = side // len(tile)
        tile = tile + (generator.random(tile.shape) - 0.5) * (spacing + 3 * math.sqrt(spacing))
    return np.ascontiguousarray(tile)


def _attempt(engine: Engine, mask: Mask, table: Array, noise: Array, number: int) -> Attempt:
    labels, sizes = np.zeros(mask.shape, np.int32), np.empty(len(table), np.int64)
    # Attempts take turns between the two ways to start, with ever less room for lanes.
    work = engine.grow(
        table,
        noise,
        seed=number,
        contrary=number % 2 == 1,
        clearance=len(table) >> (number // 2 % 4),
        labels=labels.ravel(),
        sizes=sizes,
    )
    return Attempt(labels, sizes, float((table[:, 2] - sizes).sum()), work)


def _shortfall(reached: Array, wanted: Array) -> str:
    short = np.flatnonzero(reached < wanted)
    first, rest = short[:_DETAILED_REGIONS], short[_DETAILED_REGIONS:]
    named = ", ".join(f"region {j + 1} has {reached[j]:,} of {wanted[j]:,} cells" for j in first)
    if len(rest):
        named += f"; also {', '.join(map(str, rest + 1))}"
    return f"{counted(len(short), 'region')} fell short, boxed in by other regions: {named}"
