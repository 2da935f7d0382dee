"""What `partition` aims at: the weights in whole units, and each part's window."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import counted
from gridfast._core.types import Array, Mask
from gridfast._regions.islands import Islands

WEIGHTS = arrays.Form("weights")

# The kernel adds and subtracts a few totals in 64 bits.
_TOTAL_BITS = 60
# Boundaries can steer round about this many unusually heavy cells in each part.
_OUTLIERS_PER_PART = 4
_LEVELLING_STEPS = 100


@dataclass(frozen=True, slots=True)
class Units:
    """The weights as whole numbers, in a private array: no other thread can change them."""

    grid: Array | None  # int64; None if every cell is 1, which saves a quarter of the time
    total: int
    heaviest: int
    worth: float = 1  # the weight that 1 stands for
    rounded: bool = False

    @classmethod
    def of(cls, array: Array, inside: Mask, attached: Islands | None = None) -> "Units":
        cells = int(np.count_nonzero(inside))
        if cells == inside.size:
            values = arrays.weights(array.copy(), WEIGHTS)
        else:
            values = arrays.weights(array, WEIGHTS, ~inside)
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

    def without_outliers(self, goal: "Goal") -> "Units | None":
        """Weights that ask for a closer balance, where a few heavy cells allow a loose one.

        The window shrinks to an ordinary heavy cell. A cell that outweighs a part is cut down to
        one, so that the other parts share what is left.
        """
        if self.grid is None or self.heaviest <= goal.slacks.min():
            return None
        outliers = min(_OUTLIERS_PER_PART * len(goal.targets), self.grid.size // 2)
        if np.count_nonzero(self.grid > self.heaviest // 2) > outliers:
            return None
        weights = self.grid[self.grid > 0]
        outliers = min(outliers, len(weights) // 2)
        weights.partition(-outliers - 1)
        ordinary, top = int(weights[-outliers - 1]), weights[-outliers - 1 :]
        rest, largest_share = self.total - int(top.sum()), goal.targets.max() / self.total
        cap = int(top.max())
        for _ in range(_LEVELLING_STEPS):
            level = int((rest + np.minimum(top, cap).sum()) * largest_share)
            if level >= cap or cap == ordinary:
                break
            cap = max(level, ordinary)
        grid = np.minimum(self.grid, cap)
        return replace(self, grid=grid, total=int(grid.sum()), heaviest=ordinary)


@dataclass(frozen=True, slots=True)
class Goal:
    """Each part's target, and how far from it the part may be."""

    targets: Array
    slacks: Array
    allowed: Array  # the slack, or the heaviest cell if that is more
    low: Array
    high: Array

    @classmethod
    def of(cls, units: Units, count: int, shares: list[int] | None, tolerance: float) -> "Goal":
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

    def miss(self, loads: Array) -> float:
        """0 if every part is within what is allowed."""
        return max(float(self.misses(loads).max()) - 1, 0)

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
