"""The doors for what lies on a grid: masks, weights, seams and bridges."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError, by, check_cell_count, counted
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Grid, Index, Mask
from gridfast._space.places import aligned

Wrap: TypeAlias = bool | ArrayLike
Bridges: TypeAlias = ArrayLike | Literal["auto"] | None

NO_BRIDGES = np.empty((0, 2), np.int32)


def raster_form(name: str) -> arrays.Form:
    return arrays.Form(name, layout="rows x columns, or layers x rows x columns", volumes=True)


def cell_name(index: Index) -> str:
    return f"cell {index if len(index) > 1 else index[0]}"


def cell_form(name: str, shape: Index | None) -> arrays.Form:
    """For a value in each cell of a space with that shape, or else of any raster."""
    if shape is None or len(shape) > 1:
        return raster_form(name)
    return arrays.Form(name, 1, "one value for each cell", place=cell_name)


def check_fits(array: Array, name: str, shape: Index | None) -> None:
    if shape is not None and array.shape != shape:
        message = f"{name} has the shape {array.shape}, but the space has the shape {shape}"
        raise GridError(message, argument=name)


WEIGHTS = raster_form("weights")
MASK = raster_form("mask")


def admit_mask(mask: ArrayLike, form: arrays.Form = MASK) -> Mask:
    """A private mask. The masked cells of a masked array are outside."""
    array, hidden = arrays.admit_masked(mask, form)
    if hidden is not None:
        array = np.where(hidden, np.zeros((), array.dtype), array)
    return arrays.flags(array, form)


def admit_weights(
    weights: ArrayLike | None, mask: ArrayLike | None, cells: Mask | None = None
) -> tuple[Array, Mask]:
    """The weights, with their values still unchecked, and a private mask of the inside cells.

    `cells` are those of the space, if one is given. Weights of None are then all the same.
    """
    weights = cells if weights is None else weights
    shape = None if cells is None else cells.shape
    array, hidden = arrays.admit_masked(weights, cell_form("weights", shape) if shape else WEIGHTS)
    check_fits(array, "weights", shape)
    if mask is not None:
        form = cell_form("mask", shape) if shape else MASK
        inside = admit_mask(aligned(mask, "mask", weights, "weights"), form)
        arrays.check_same_shape(inside, "mask", array, "weights")
    elif array.dtype.kind in "fO":
        inside = np.asarray(array == array, bool, order="C")
    else:
        inside = np.ones(array.shape, bool)
    if hidden is not None:
        inside &= ~hidden
    if cells is not None:
        inside &= cells
    if not inside.any():
        raise GridError(
            "every cell is masked out or NaN; a mask is true (1) for the cells to divide"
        )
    return array, inside


def as_wrap(wrap: Any, ndim: int) -> tuple[bool, ...]:
    """A flag for each axis. One flag alone is for the last."""
    is_one = isinstance(wrap, str | bytes) or not np.iterable(wrap)
    flags = [False] * (ndim - 1) + [wrap] if is_one else list(wrap)
    for flag in flags:
        if np.ndim(flag) or flag not in (0, 1, None):
            raise TypeError(f"wrap must be True or False, or one for each axis, not {wrap!r:.40}")
    if len(flags) != ndim:
        raise GridError(
            f"wrap has {counted(len(flags), 'flag')}, but the grid has {ndim} axes; "
            "give one for each, or a single True for the last"
        )
    return tuple(map(bool, flags))


def as_bridges(bridges: Any, inside: Mask) -> Grid:
    if hasattr(bridges, "__len__") and not len(bridges):
        return NO_BRIDGES
    layout = f"m x 2 x {inside.ndim} (the two cells of each bridge)"
    form = arrays.Form(
        "bridges", 3, layout, width=inside.ndim, place=lambda index: f"bridge {index[0]}"
    )
    ends = arrays.integers(arrays.admit(bridges, form), form, arrays.INT64).copy()
    if ends.shape[1] != 2:
        raise GridError(f"bridges must be {layout}, but its shape is {ends.shape}")

    def refuse(faulty: Any, complaint: str) -> None:
        if faulty.any():
            index = arrays.first_index(faulty)
            raise form.error(index, f"ends at {tuple(ends[index].tolist())}, {complaint}")

    refuse(((ends < 0) | (ends >= inside.shape)).any(axis=2), f"off the {by(inside.shape)} grid")
    flat = np.ravel_multi_index(tuple(np.moveaxis(ends, 2, 0)), inside.shape)
    refuse(~inside.ravel()[flat], "which is an outside cell")
    refuse(flat == flat[:, ::-1], "where it also starts")
    return np.ascontiguousarray(flat, np.int32)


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
