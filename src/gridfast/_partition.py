"""Connected, balanced, compact parts of any raster."""

import math
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gridfast import _arrays
from gridfast._attempts import Attempt, best_attempt
from gridfast._errors import BalanceWarning, GridError, counted
from gridfast._kernels import partition as kernel
from gridfast._pieces import Islands, find_islands
from gridfast._scalars import as_fraction, as_parts
from gridfast._types import Array, Grid, Mask, Parts

_WEIGHTS = _arrays.Form("weights")
_MASK = _arrays.Form("mask")

# The kernel adds and subtracts a few totals in 64 bits.
_TOTAL_BITS = 60


def partition(
    weights: ArrayLike,
    parts: Parts,
    *,
    mask: ArrayLike | None = None,
    tolerance: float = 0.01,
    wrap: bool = False,
    islands: Literal["error", "drop", "attach"] = "error",
) -> Grid:
    """Divide a raster into connected parts of equal weight with short boundaries.

    Every part is connected and non-empty. Its weight is within `tolerance` times its target, or
    within the heaviest cell's weight if that is more. The same input gives the same parts.

    Parameters
    ----------
    weights : array_like, shape (rows, cols)
        Booleans, integers or finite floats, none negative. If all are zero, cells count equally.
        The masked cells of a masked array are outside.
    parts : int or sequence of int
        The number of equal parts, or one positive share for each part.
    mask : array_like of bool, optional
        True for the cells to divide. The weights of the others are ignored, and may be NaN.
    tolerance : float
        How far a part may be above or below its target, as a fraction of it from 0 to 1.
    wrap : bool
        Join the east and west edges, as on a map of the world.
    islands : {"error", "drop", "attach"}
        What to do with a mask in several pieces. "drop" divides the piece with the most cells and
        leaves the others 0. "attach" gives each of those, whole, to the nearest part, and counts
        its weight there.

    Returns
    -------
    ndarray of int32, the shape of `weights`
        Labels from 1 inside the mask, and 0 outside.

    Raises
    ------
    GridError
        For a bad weight or shape, more parts than cells, or a mask that is empty or in pieces.

    Warns
    -----
    BalanceWarning
        If a part misses its target by more than is allowed. Some masks have no balanced answer.

    See Also
    --------
    snake_cut : faster and exact, but its parts are ribbons and it takes no mask.
    grow : regions of given sizes around given cells.
    measure : the weights, pieces and boundary of any labels.

    Examples
    --------
    >>> partition([[1, 1, 1, 1, 4, 4], [1, 1, 1, 1, 4, 4]], 3)
    array([[1, 1, 1, 1, 2, 3],
           [1, 1, 1, 1, 2, 3]], dtype=int32)
    """
    tolerance = as_fraction(tolerance, "tolerance")
    wrap = bool(wrap)
    if not isinstance(islands, str) or islands not in ("error", "drop", "attach"):
        kind = GridError if isinstance(islands, str) else TypeError
        raise kind(f'islands must be "error", "drop" or "attach", not {islands!r:.40}')
    array, inside = _admit(weights, mask)
    others = None if inside.all() else find_islands(inside, wrap)
    if others is not None and islands == "error":
        raise others.error()
    mainland = inside if others is None else others.mainland
    attached = others if islands == "attach" else None
    count, shares = as_parts(parts, int(np.count_nonzero(mainland)))

    units = _Units.of(array, mainland) if attached is None else _Units.of(array, inside, attached)
    goal = _Goal.of(units, count, shares, tolerance)
    best = best_attempt(partial(_attempt, units, mainland, wrap, goal), at_least=3)
    if attached is not None:
        attached.label_like_anchors(best.labels)
    if best.miss:
        cause = "the mask" if attached is None else "the mask, with its islands kept whole,"
        complaint = goal.complaint(best.loads, units.worth)
        warnings.warn(
            f"{complaint}; {cause} may allow no better with connected parts",
            BalanceWarning,
            stacklevel=2,
        )
    return best.labels


@dataclass(frozen=True, slots=True)
class _Units:
    """The weights as whole numbers, in a private array: no other thread can change them."""

    grid: Array | None  # int64; None if every cell is 1, which saves a quarter of the time
    total: int
    heaviest: int
    worth: float = 1  # the weight that 1 stands for
    rounded: bool = False

    @classmethod
    def of(cls, array: Array, inside: Mask, attached: Islands | None = None) -> "_Units":
        cells = int(np.count_nonzero(inside))
        if cells == inside.size:
            values = _arrays.weights(array.copy(), _WEIGHTS)
        else:
            values = _arrays.weights(array, _WEIGHTS, ~inside)
        heaviest = values.max().item()
        spare_bits = _TOTAL_BITS - values.size.bit_length()
        if heaviest == 0 or np.count_nonzero(values == heaviest) == cells:
            grid = None if attached is None else inside.astype(np.int64)
            units = cls(grid, cells, 1, heaviest or 1)
        elif values.dtype.kind != "f" and heaviest.bit_length() <= spare_bits:
            grid = values.astype(np.int64, copy=False)
            units = cls(grid, int(grid.sum()), heaviest)
        else:
            # A power of two scales exactly, and leaves the heaviest cell 28 bits or more.
            shift = spare_bits - math.frexp(heaviest)[1]
            scaled = np.ldexp(values, shift, out=values if values.dtype.kind == "f" else None)
            grid = np.rint(scaled, out=scaled).astype(np.int64)
            units = cls(grid, int(grid.sum()), int(grid.max()), math.ldexp(1, -shift), rounded=True)
        if attached is not None and grid is not None:
            attached.move_weights_ashore(grid)
        return units


@dataclass(frozen=True, slots=True)
class _Goal:
    """Each part's target, and how far from it the part may be."""

    targets: Array
    slacks: Array
    allowed: Array  # the slack, or the heaviest cell if that is more
    low: Array
    high: Array

    @classmethod
    def of(cls, units: _Units, count: int, shares: list[int] | None, tolerance: float) -> "_Goal":
        portions = np.ones(count) if shares is None else np.array(shares, np.float64)
        targets = portions * units.total / float(count if shares is None else sum(shares))
        slacks = targets * tolerance
        # Aim so far in that rounding cannot put a part out.
        if units.rounded or units.total > 2**52:
            aim = np.maximum(slacks, units.heaviest) * (1 - 1e-6)
        else:
            aim = np.maximum(slacks * (1 - 1e-12), units.heaviest)
        low, high = np.ceil(targets - aim).astype(np.int64), (targets + aim).astype(np.int64)
        return cls(targets, slacks, np.maximum(slacks, units.heaviest), low, high)

    def misses(self, loads: Array) -> Array:
        """How far each part is from its target, as a multiple of what is allowed."""
        misses: Array = np.abs(loads - self.targets) / self.allowed
        return misses

    def complaint(self, loads: Array, worth: float) -> str:
        misses = self.misses(loads)
        part = int(misses.argmax())
        load, target = float(loads[part]), float(self.targets[part])
        return (
            f"the balance is missed in {np.count_nonzero(misses > 1):,} of "
            f"{counted(len(loads), 'part')}: part {part + 1} weighs {load * worth:,.10g}, which is "
            f"{abs(load / target - 1):.2%} {'above' if load > target else 'below'} its target of "
            f"{target * worth:,.10g}"
        )


def _admit(weights: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Mask]:
    """The weights, still unchecked, and a private mask of the cells to divide."""
    array, hidden = _arrays.admit_masked(weights, _WEIGHTS)
    if mask is None:
        inside = np.ones(array.shape, bool)
    else:
        given = _arrays.admit(mask, _MASK)
        _arrays.check_same_shape(given, "mask", array, "weights")
        inside = _arrays.flags(given, _MASK)
    if hidden is not None:
        inside &= ~hidden
    if not inside.any():
        raise GridError("every cell is masked out; mask is True for the cells to divide")
    return array, inside


def _attempt(units: _Units, mask: Mask, wrap: bool, goal: _Goal, number: int) -> Attempt:
    targets, slacks = (np.append(0, values.cumsum()) for values in (goal.targets, goal.slacks))
    labels, loads = np.empty(mask.shape, np.int32), np.empty(len(goal.low), np.int64)
    inside = mask.view(np.uint8)
    work = kernel.partition(
        units.grid, inside, wrap, targets, slacks, goal.low, goal.high, number, labels, loads
    )
    return Attempt(labels, loads, max(float(goal.misses(loads).max()) - 1, 0), work)
