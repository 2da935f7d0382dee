"""The doors for `grow`'s rasters and seeds."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays, frames
from gridfast._core.columns import seed_columns
from gridfast._core.errors import GridError, by, check_cell_count, counted
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Index, Mask
from gridfast._space.space import WEIGHTS, admit_mask, raster_form

_SPACE = raster_form("space")
_COST = raster_form("cost")
_AXES = "layer", "row", "column"
# The kernel measures walks in 32-bit floats, in which a step must count beside the longest.
_COST_BITS = 30


def shape_in(space: Any) -> Index | None:
    """The shape that `space` is, or None if it is a mask."""
    if isinstance(space, list | tuple):
        if any(hasattr(entry, "__len__") for entry in space[:1]):
            return None
    elif not hasattr(space, "__index__") or getattr(space, "ndim", 0) > 1:
        return None
    sides = list(space) if np.iterable(space) else [space, space]
    if len(sides) not in (2, 3):
        raise GridError(
            "space must be (rows, columns) or (layers, rows, columns), but has "
            + counted(len(sides), "number")
        )
    shape = tuple(as_int(side, "each side of space", least=1) for side in sides)
    check_cell_count(math.prod(shape), f"a grid of {by(shape)}")
    return shape


def admit_space(space: Any, weights: ArrayLike | None) -> tuple[Mask, Array | None]:
    """A private mask of the inside cells, and the weights with their values still unchecked."""
    shape = shape_in(space)
    inside = admit_mask(space, _SPACE) if shape is None else np.ones(shape, bool)
    if weights is None:
        return inside, None
    array, hidden = arrays.admit_masked(frames.aligned(weights, "weights", space, "space"), WEIGHTS)
    arrays.check_same_shape(array, "weights", inside, "space")
    if array.dtype.kind in "fO":
        inside &= np.asarray(array == array, bool)
    if hidden is not None:
        inside &= ~hidden
    return inside, array


def admit_cost(cost: ArrayLike, inside: Mask) -> Array | None:
    """Private costs of at most 1, or None if they are all the same."""
    array, hidden = arrays.admit_masked(cost, _COST)
    arrays.check_same_shape(array, "cost", inside, "space")
    if hidden is not None and (hidden := hidden & inside).any():
        complaint = "is masked, but is in the space; give it a cost, or leave it out of the space"
        raise _COST.error(arrays.first_index(hidden), complaint)
    if array.dtype.kind == "O":
        array = arrays.weights(array, _COST, ~inside)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"cost must hold numbers, not {array.dtype}")
    values = np.where(inside, array, array.flat[inside.argmax()])
    least, most = values.min().item(), values.max().item()
    if not (least > 0 and most < math.inf):
        index = arrays.first_index(inside & ~((values > 0) & np.isfinite(values)))
        complaint = "but a cost is positive and finite; leave walls out of the space"
        raise _COST.error(index, f"is {values[index]}, {complaint}")
    if least == most:
        return None
    # A few huge costs, such as a stand-in for walls, must not round the others to nothing.
    most = min(float(most), float(least) * 2.0**_COST_BITS)
    costs: Array = (np.minimum(values, most, dtype=np.float64) / most).astype(np.float32, order="C")
    return costs


def admit_seeds(seeds: ArrayLike, inside: Mask) -> Array:
    """The flat index of each seed. In a volume of one layer, seeds may leave that axis out."""
    is_flat = inside.ndim == 2 or (len(inside) == 1 and _has_two_axes(seeds))
    grid = inside.reshape(inside.shape[-2:]) if is_flat else inside
    axes = _AXES[-grid.ndim :]
    order = f"({', '.join(axes)})"
    form = replace(
        arrays.Form("seeds", layout=f"k x {grid.ndim} {order}", width=grid.ndim),
        cells=lambda shape: shape[0],
        place=lambda index: f"the {axes[index[1]]} of seed {index[0] + 1}",
        columns=seed_columns(grid.ndim),
    )
    cells = arrays.integers(arrays.admit(seeds, form), form, arrays.INT64).copy()

    def error(faulty: Any, complaint: str) -> GridError:
        seed = int(faulty.argmax())
        message = f"seed {seed + 1}, at {tuple(cells[seed].tolist())}, {complaint}"
        return GridError(message, argument="seeds", index=(seed,))

    if (negative := (cells < 0).any(axis=1)).any():
        raise error(negative, "is negative; rows and columns count from 0")
    if (outside := (cells >= grid.shape).any(axis=1)).any():
        raise error(outside, f"is outside the {by(grid.shape)} grid; seeds are {order}")
    flat: Array = np.ravel_multi_index(tuple(cells.T), grid.shape)
    if (masked := ~grid.ravel()[flat]).any():
        raise error(masked, f"is masked out; {_way_in(grid, cells[masked.argmax()])}")
    _, firsts, kinds = np.unique(flat, return_index=True, return_inverse=True)
    if (repeated := firsts[kinds] != np.arange(len(flat))).any():
        raise error(repeated, f"repeats seed {firsts[kinds[repeated.argmax()]] + 1}")
    return flat


def _has_two_axes(seeds: Any) -> bool:
    if hasattr(seeds, "columns"):
        return frames.column(seeds, seed_columns(3), "layer") is None and (
            frames.column(seeds, seed_columns(3), "z") is None
        )
    first: Any = next(iter(seeds), None) if np.iterable(seeds) else None
    return bool(np.shape(first) == (2,))


def _way_in(inside: Mask, seed: Array) -> str:
    """Looks in ever larger boxes round the seed."""
    rule = "a mask is true (1) for the cells to use, and a NaN weight is outside"
    reach = 1
    while reach < 2 * sum(inside.shape):
        corner = np.maximum(seed - reach, 0)
        near = np.argwhere(inside[tuple(map(slice, corner, seed + reach + 1))]) + corner
        squares = np.square(near - seed).sum(axis=1)
        if len(near) and squares.min() <= reach * reach:
            return f"the nearest inside cell is {tuple(near[squares.argmin()].tolist())} ({rule})"
        reach *= 2
    return rule
