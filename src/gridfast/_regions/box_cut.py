"""Balanced boxes over any raster, for codes whose subdomains must be rectangles."""

import math
import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_flag, as_int
from gridfast._core.types import Array, Grid, Integer, Mask
from gridfast._regions.boxes.aligned import aligned_boxes
from gridfast._regions.boxes.guillotine import guillotine_boxes
from gridfast._regions.boxes.kernel import add_up, along_curve
from gridfast._regions.boxes.problem import Problem
from gridfast._space.rasters import WEIGHTS, admit_weights


@dataclass(frozen=True, eq=False)
class Boxes:
    """The k disjoint boxes that `box_cut` made. Row i describes the box with label i + 1.

    Attributes
    ----------
    start, stop : ndarray, shape (k, ndim)
        Each box's first cell, and one past its last along each axis.
    weights : ndarray
        The weight of each box, that of its outside cells included.
    slices : tuple
        A tuple of slices for each box, so that `array[boxes.slices[i]]` is its cells.
    """

    __module__ = "gridfast"

    start: Array
    stop: Array
    weights: Array
    _inside: Mask = field(repr=False)

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def slices(self) -> tuple[tuple[slice, ...], ...]:
        bounds = zip(self.start.tolist(), self.stop.tolist(), strict=True)
        return tuple(tuple(map(slice, start, stop)) for start, stop in bounds)

    def grid(self) -> Grid:
        """The labels 1..k of the inside cells, with 0 for the outside ones."""
        labels = np.zeros(self._inside.shape, np.int32)
        for label, box in enumerate(self.slices, 1):
            labels[box] = label
        labels *= self._inside
        return labels


def box_cut(
    weights: ArrayLike,
    parts: Integer,
    *,
    mask: ArrayLike | None = None,
    outside: float = 0.0,
    aligned: bool = False,
) -> Boxes:
    """Cover a raster with disjoint boxes, the heaviest of them as light as can be found.

    Boxes are near squares or cubes where the weights allow. The inside cells of a box need not be
    connected. Boxes with consecutive numbers lie together, so that ranks on one node are mostly
    each other's neighbours. The same input gives the same boxes.

    Parameters
    ----------
    weights : array_like, 2-D or 3-D
        Booleans, integers or finite floats, none negative. If all are zero, cells count equally.
        Masked cells are outside, and so are NaN cells if there is no `mask`.
    parts : int
        The number of boxes. Each holds an inside cell, and is shrunk to its inside cells.
    mask : array_like of bool, optional
        True for the cells to cover. The weights of the others are ignored.
    outside : float
        The weight of an outside cell within a box: 0 for a code that skips such cells, and 1, with
        weights of 1, for one that computes on the whole box.
    aligned : bool
        Run every cut across the whole grid, so that a box has at most one neighbour a side. Boxes
        are then not shrunk, those with no inside cell are dropped, and at most `parts` remain.

    Returns
    -------
    Boxes

    Raises
    ------
    GridError
        For a bad weight or shape, a negative `outside`, or more parts than inside cells.

    See Also
    --------
    partition : better balance and connected parts, of any shape.
    halos : the cells that the boxes of `Boxes.grid` must exchange.

    Examples
    --------
    >>> boxes = box_cut([[1, 1, 1, 1, 4], [1, 1, 1, 3, 6]], 2)
    >>> boxes.start.tolist(), boxes.stop.tolist(), boxes.weights.tolist()
    ([[0, 0], [0, 4]], [[2, 4], [2, 5]], [10, 10])
    """
    count = as_int(parts, "parts", least=1)
    outside, aligned = _as_outside(outside), as_flag(aligned, "aligned")
    array, inside = admit_weights(weights, mask)
    cells = int(np.count_nonzero(inside))
    if count > cells:
        raise GridError(
            f"{count:,} boxes do not fit on {counted(cells, 'inside cell')}: every box needs one"
        )
    full, shape = cells == inside.size, (1, *inside.shape)[-3:]
    values = arrays.weights(array, WEIGHTS, None if full else ~inside).reshape(shape)
    problem = Problem.of(values, None if full else inside.reshape(shape), outside, count)
    boxes = _even_boxes(problem)
    if boxes is None:
        boxes = aligned_boxes(problem) if aligned else guillotine_boxes(problem)
    start, stop = boxes[..., -inside.ndim :].swapaxes(0, 1).astype(np.int64, order="C")
    loads = _weigh(problem, values, boxes, outside)
    return Boxes(start, stop, loads, np.broadcast_to(True, inside.shape) if full else inside)


def _as_outside(outside: Any) -> float:
    if not hasattr(outside, "__float__") or np.ndim(outside):
        raise TypeError(f"outside must be a number, not {type(outside).__name__}")
    outside = np.asarray(outside).item()  # a float32 cannot be compared with the limit
    if not 0 <= outside <= sys.float_info.max:
        raise GridError(f"outside is a weight, and must be finite and not negative, not {outside}")
    return float(outside)


def _even_boxes(problem: Problem) -> Grid | None:
    """Boxes of one shape and one weight, if the inside cells fill a box that divides so."""
    tables = problem.tables
    total, cells = tables.totals
    if total % problem.parts or cells < math.prod(problem.sides):
        return None
    boxes = tables.divide_evenly(problem.parts)
    return None if boxes is None or np.ptp(tables.contents(boxes)[0]) else along_curve(boxes)


def _weigh(problem: Problem, values: Array, boxes: Grid, outside: float) -> Array:
    """Integers wherever the weights and `outside` are, and the sums fit."""
    loads, inside = problem.tables.contents(boxes)
    if values.dtype.kind == "f":
        loads = add_up(values, boxes)
    elif problem.weightless:
        loads[:] = 0
    layers, rows, cols = (boxes[:, 1, axis] - boxes[:, 0, axis] for axis in range(3))
    empty = layers * rows * cols - inside  # far quicker than np.prod along so short an axis
    whole = outside.is_integer() and outside * values.size + float(loads.max()) < 2**62
    with np.errstate(over="ignore"):
        loads = loads + empty * (int(outside) if whole else outside)
    return np.asarray(loads)
