"""The doors for `grow`'s rasters and seeds."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays, frames
from gridfast._core.columns import seed_columns
from gridfast._core.errors import GridError, by
from gridfast._core.types import Array, Index, Mask
from gridfast._space.domain import Domain
from gridfast._space.places import aligned
from gridfast._space.rasters import admit_mask, cell_form, cell_name, raster_form, shape_in
from gridfast._space.space import Space

_SPACE = raster_form("space")
_MASK_RULE = "a mask is true (1) for the cells to use, and a NaN weight is outside"
_AXES = "layer", "row", "column"
# The kernel measures walks in 32-bit floats, in which a step must count beside the longest.
_COST_BITS = 30
_BYTES_PER_CELL = 12  # what any call holds at its peak, at the least


def admit_space(space: Any, weights: ArrayLike | None) -> tuple[Mask, Array | None]:
    """A private mask of the inside cells, and the weights with their values still unchecked."""
    if isinstance(space, Space):
        inside = space._inside.copy()
    elif (shape := shape_in(space)) is None:
        inside = admit_mask(space, _SPACE)
    else:
        arrays.check_memory(math.prod(shape) * _BYTES_PER_CELL)
        inside = np.ones(shape, bool)
    if weights is None:
        return inside, None
    form = cell_form("weights", inside.shape)
    array, hidden = arrays.admit_masked(aligned(weights, "weights", space, "space"), form)
    arrays.check_same_shape(array, "weights", inside, "space")
    if array.dtype.kind in "fO":
        inside &= np.asarray(array == array, bool)
    if hidden is not None:
        inside &= ~hidden
    return inside, array


def admit_cost(cost: ArrayLike, inside: Mask) -> Array | None:
    """Private costs of at most 1, or None if they are all the same."""
    form = cell_form("cost", inside.shape)
    array, hidden = arrays.admit_masked(cost, form)
    arrays.check_same_shape(array, "cost", inside, "space")
    if hidden is not None and (hidden := hidden & inside).any():
        complaint = "is masked, but is in the space; give it a cost, or leave it out of the space"
        raise form.error(arrays.first_index(hidden), complaint)
    if array.dtype.kind == "O":
        array = arrays.weights(array, form, ~inside)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"cost must hold numbers, not {array.dtype}")
    values = np.where(inside, array, array.flat[inside.argmax()])
    least, most = values.min().item(), values.max().item()
    if not (least > 0 and most < math.inf):
        rule = "a cost is positive and finite; leave walls out of the space"
        form.refuse(inside & ~((values > 0) & np.isfinite(values)), values, rule)
    if least == most:
        return None
    # A few huge costs, such as a stand-in for walls, must not round the others to nothing.
    most = min(float(most), float(least) * 2.0**_COST_BITS)
    costs: Array = (np.minimum(values, most, dtype=np.float64) / most).astype(np.float32, order="C")
    return costs


def admit_seeds(seeds: ArrayLike, inside: Mask) -> Array:
    """The flat index of each seed."""
    flat = _admit_numbers(seeds, inside) if inside.ndim == 1 else _admit_indices(seeds, inside)
    if (repeated := _repeat_in(flat)) is not None:
        raise _seed_error(flat, inside.shape, repeated[1], f"repeats seed {repeated[0] + 1}")
    return flat


def nodes_of_seeds(cells: Array, domain: Domain) -> Array:
    """For seeds that were admitted before the districts and units were known."""
    if domain.nodes is None and domain.districts is None:
        return cells
    shape = (domain.inside if domain.nodes is None else domain.nodes).shape
    nodes = cells if domain.nodes is None else domain.nodes.take(cells).astype(np.intp) - 1
    if (outside := (nodes < 0) | ~domain.inside.take(nodes)).any():
        raise _seed_error(cells, shape, outside.argmax(), "lies in no district: within is 0 there")
    if (repeated := _repeat_in(nodes)) is not None:
        complaint = f"is in the unit of seed {repeated[0] + 1}, and a unit goes to one region"
        raise _seed_error(cells, shape, repeated[1], complaint)
    return nodes


def _repeat_in(nodes: Array) -> tuple[int, int] | None:
    """The places of an earlier one and of the first that repeats any."""
    if len(set(nodes.tolist())) == len(nodes):
        return None
    _, firsts, kinds = np.unique(nodes, return_index=True, return_inverse=True)
    later = int((firsts[kinds] != np.arange(len(nodes))).argmax())
    return int(firsts[kinds[later]]), later


def _seed_error(flat: Array, shape: Index, seed: Any, complaint: str) -> GridError:
    return _error(np.column_stack(np.unravel_index(flat, shape)), seed, complaint)


def _error(cells: Array, seed: Any, complaint: str) -> GridError:
    cell = tuple(cells[seed].tolist())
    message = f"seed {seed + 1}, at {cell if len(cell) > 1 else cell_name(cell)}, {complaint}"
    return GridError(message, argument="seeds", index=(int(seed),))


def _admit_numbers(seeds: ArrayLike, inside: Mask) -> Array:
    layout = "a list of cell numbers, since the space is not a grid"
    form = arrays.Form("seeds", 1, layout, place=lambda index: f"seed {index[0] + 1}")
    cells = arrays.integers(arrays.admit(seeds, form), form, arrays.INT64).copy()
    if (outside := (cells < 0) | (cells >= len(inside))).any():
        complaint = f"is outside the space, whose cells are 0 to {len(inside) - 1}"
        raise _error(cells[:, None], outside.argmax(), complaint)
    if (masked := ~inside[cells]).any():
        raise _error(cells[:, None], masked.argmax(), f"is masked out; {_MASK_RULE}")
    return cells


def _admit_indices(seeds: ArrayLike, inside: Mask) -> Array:
    """In a volume of one layer, seeds may leave that axis out."""
    is_flat = inside.ndim == 2 or (len(inside) == 1 and _has_two_axes(seeds))
    grid = inside.reshape(inside.shape[-2:]) if is_flat else inside
    axes = _AXES[-grid.ndim :]
    order = f"({', '.join(axes)})"
    form = arrays.Form(
        "seeds",
        layout=f"k x {grid.ndim} {order}",
        width=grid.ndim,
        cells=lambda shape: shape[0],
        place=lambda index: f"the {axes[index[1]]} of seed {index[0] + 1}",
        columns=seed_columns(grid.ndim),
    )
    cells = arrays.integers(arrays.admit(seeds, form), form, arrays.INT64).copy()
    try:
        flat: Array = np.ravel_multi_index(tuple(cells.T), grid.shape)
    except (ValueError, TypeError):
        faulty, complaint = cells < 0, "is negative; rows and columns count from 0"
        if not faulty.any():
            faulty = cells >= grid.shape
            complaint = f"is outside the {by(grid.shape)} grid; seeds are {order}"
        raise _error(cells, faulty.any(axis=1).argmax(), complaint) from None
    if (masked := ~grid.ravel()[flat]).any():
        seed = masked.argmax()
        raise _error(cells, seed, f"is masked out; {_way_in(grid, cells[seed])}")
    return flat


def _has_two_axes(seeds: Any) -> bool:
    if hasattr(seeds, "columns"):
        return all(frames.column(seeds, seed_columns(3), name) is None for name in ("layer", "z"))
    first: Any = next(iter(seeds), None) if np.iterable(seeds) else None
    return bool(np.shape(first) == (2,))


def _way_in(inside: Mask, seed: Array) -> str:
    """Looks in ever larger boxes round the seed."""
    reach = 1
    while reach < 2 * sum(inside.shape):
        corner = np.maximum(seed - reach, 0)
        near = np.argwhere(inside[tuple(map(slice, corner, seed + reach + 1))]) + corner
        squares = np.square(near - seed).sum(axis=1)
        if len(near) and squares.min() <= reach * reach:
            nearest = tuple(near[squares.argmin()].tolist())
            return f"the nearest inside cell is {nearest} ({_MASK_RULE})"
        reach *= 2
    return _MASK_RULE
