"""Connected, balanced, compact parts of any raster."""

import math
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gridfast import _arrays
from gridfast._errors import BalanceWarning, GridError, counted
from gridfast._kernels import partition as kernel
from gridfast._pieces import Islands, find_islands
from gridfast._scalars import as_parts
from gridfast._scalars import as_fraction
from gridfast._types import Array, Grid, Mask, Parts

_WEIGHTS = _arrays.Form("weights")
_MASK = _arrays.Form("mask")

# The kernel adds and subtracts a few totals in 64 bits.
_TOTAL_BITS = 60
# While the balance is missed, start afresh until this much work is spent: some tens of
# milliseconds, which on a small mask buys many attempts.
_RETRY_WORK = 4_000_000
_MAX_ATTEMPTS = 24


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

    Every part is connected and non-empty. Its weight is within ``tolerance`` times its target, or
    within the heaviest cell's weight if that is more. The same input gives the same parts.

    Parameters
    ----------
    weights : array_like, rows x columns
        Booleans, integers or finite floats, none negative. If all are zero, cells count equally.
        The masked cells of a masked array are outside.
    parts : int or sequence of int
        The number of equal parts, or one positive share for each part.
    mask : array_like of bool, optional
        True for the cells to divide. The weights of the others are ignored, and may be NaN.
    tolerance : float, default 0.01
        How far a part may be above or below its target, as a fraction of it.
    wrap : bool, default False
        Join the east and west edges, as on a map of the world.
    islands : {"error", "drop", "attach"}, default "error"
        What to do with a mask in several pieces. "drop" divides the piece with the most cells and
        leaves the others 0. "attach" gives each of those, whole, to the nearest part, and counts
        its weight there.

    Returns
    -------
    ndarray of int32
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
    snake_cut : Faster and exact, but its parts are ribbons and it takes no mask.
    grow : Regions of given sizes around given cells.
    measure : The weights, pieces and boundary of any labels.

    Examples
    --------
    >>> import gridfast
    >>> gridfast.partition([[1, 1, 1, 1, 4, 4], [1, 1, 1, 1, 4, 4]], 3)
    array([[1, 1, 1, 1, 2, 2],
           [1, 1, 1, 1, 3, 3]], dtype=int32)
    """
    tolerance = as_fraction(tolerance, "tolerance")
    if not isinstance(wrap, bool | np.bool_):
        raise TypeError(f"wrap must be True or False, not {type(wrap).__name__}")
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

    units, unit = _whole_units(array, mainland if attached is None else inside)
    goal = _Goal.of(units, count, shares, tolerance)
    if attached is not None:
        attached.move_weights_ashore(units)
    labels, loads = _best_attempt(units, mainland, wrap, goal, exact=unit == 1)
    if attached is not None:
        attached.label_like_anchors(labels)
    if goal.overshoot(loads) > 0:
        warnings.warn(goal.complaint(loads, unit, attached), BalanceWarning, stacklevel=2)
    return labels


@dataclass(frozen=True, slots=True)
class _Goal:
    """Each part's target, and how far from it the part may be."""

    targets: Array
    slacks: Array
    heaviest: int

    @classmethod
    def of(cls, units: Array, count: int, shares: list[int] | None, tolerance: float) -> "_Goal":
        total, heaviest = int(units.sum()), int(units.max())
        portions = np.ones(count) if shares is None else np.array(shares, np.float64)
        targets = portions * total / float(count if shares is None else sum(shares))
        slacks = np.minimum(targets * min(tolerance, 2.0**63), total)
        return cls(targets, slacks, heaviest)

    def windows(self, *, exact: bool) -> tuple[Array, Array]:
        """The least and greatest loads to aim for: so far in that rounding cannot put them out."""
        inward = 1 - (1e-12 if exact else 1e-6)
        slacks = np.maximum(self.slacks * inward, self.heaviest * (1 if exact else inward))
        low, high = np.ceil(self.targets - slacks), np.floor(self.targets + slacks)
        return low.astype(np.int64), high.astype(np.int64)

    def misses(self, loads: Array) -> Array:
        """How far each part is from its target, as a multiple of what is allowed."""
        misses: Array = np.abs(loads - self.targets) / np.maximum(self.slacks, self.heaviest)
        return misses

    def overshoot(self, loads: Array) -> float:
        return max(float(self.misses(loads).max()) - 1, 0)

    def complaint(self, loads: Array, unit: float, attached: Islands | None) -> str:
        misses = self.misses(loads)
        part = int(misses.argmax())
        load, target = float(loads[part]), float(self.targets[part])
        cause = "the mask" if attached is None else "the mask, with its islands kept whole,"
        return (
            f"the balance is missed in {np.count_nonzero(misses > 1):,} of "
            f"{counted(len(loads), 'part')}: part {part + 1} weighs {load * unit:,.10g}, which is "
            f"{abs(load / target - 1):.2%} {'above' if load > target else 'below'} its target of "
            f"{target * unit:,.10g}; {cause} may allow no better with connected parts"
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


def _whole_units(array: Array, inside: Mask) -> tuple[Array, float]:
    """A private int64 copy of the weights, 0 outside, and the weight that 1 in it stands for."""
    # Copied before it is checked, so that no other thread can change it afterwards.
    values = (
        _arrays.weights(array.copy(), _WEIGHTS)
        if inside.all()
        else (_arrays.weights(array, _WEIGHTS, ~inside))
    )
    heaviest = values.max().item()
    if heaviest == 0:
        return inside.astype(np.int64), 1
    spare_bits = _TOTAL_BITS - values.size.bit_length()
    if values.dtype.kind != "f" and heaviest.bit_length() <= spare_bits:
        return values.astype(np.int64, copy=False), 1
    # A power of two scales exactly, and leaves the heaviest cell 29 bits or more.
    shift = spare_bits - math.frexp(heaviest)[1]
    scaled = np.ldexp(values, shift, out=values if values.dtype.kind == "f" else None)
    return np.rint(scaled, out=scaled).astype(np.int64), math.ldexp(1, -shift)


def _best_attempt(
    units: Array, mask: Mask, wrap: bool, goal: _Goal, *, exact: bool
) -> tuple[Grid, Array]:
    """The labels and loads of the first attempt that is balanced, or else of the nearest."""
    low, high = goal.windows(exact=exact)
    targets, slacks = (np.append(0, values.cumsum()) for values in (goal.targets, goal.slacks))
    best: tuple[Grid, Array] | None = None
    work = 0
    for attempt in range(_MAX_ATTEMPTS):
        labels, loads = np.empty(mask.shape, np.int32), np.empty(len(low), np.int64)
        work += kernel.partition(
            units, mask.view(np.uint8), wrap, targets, slacks, low, high, attempt, labels, loads
        )
        if best is None or goal.overshoot(loads) < goal.overshoot(best[1]):
            best = labels, loads
        if work > _RETRY_WORK or goal.overshoot(loads) == 0:
            break
    assert best is not None
    return best
