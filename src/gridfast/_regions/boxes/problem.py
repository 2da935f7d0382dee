"""One call of `box_cut`: its tables, in whole units of weight, and the limits of the search."""

import math
from dataclasses import dataclass

import numpy as np

from gridfast._core.types import Array, Index, Mask
from gridfast._regions.boxes.kernel import Tables

# Up to this many cells, every way to cut is tried.
TINY_CELLS = 48
# No cut of the search makes a box more than this many times as long as it is thick.
SLIVER = 4.0

# The search may take this many sums, of about 25 ns each: less time than `partition` needs.
_WORK, _WORK_PER_PART = 70_000, 170
# Shrinking boxes to a coast takes sums of its own. Strips and lattices take the most to settle.
_EFFORT_WITH_MASK, _EFFORT_IN_STRIPS = 2, 6
_TOTAL_BITS = 61
# An outside cell that outweighs all the inside ones together need weigh no more.
_HEAVIEST_OUTSIDE_BITS = 62


@dataclass(frozen=True, slots=True)
class Problem:
    tables: Tables
    shape: Index
    parts: int
    weightless: bool  # then the tables count cells
    outside: float
    mean: float
    least: float  # no answer's heaviest box is lighter

    @classmethod
    def of(cls, values: Array, inside: Mask | None, outside: float, parts: int) -> "Problem":
        """From three axes of checked weights, which are 0 outside."""
        heaviest, shift = values.max().item(), 0
        if weightless := heaviest == 0:
            heaviest, values = 1, np.ones_like(values) if inside is None else inside * np.int32(1)
        if values.dtype.kind == "f":
            # A power of two scales exactly, and leaves the heaviest cell 29 bits or more.
            shift = _TOTAL_BITS - values.size.bit_length() - math.frexp(heaviest)[1]
        if inside is None or not outside:
            outside = 0
        else:
            fraction, exponent = math.frexp(outside)
            outside = math.ldexp(fraction, min(exponent + shift, _HEAVIEST_OUTSIDE_BITS))
        tables = Tables(values, inside, 2.0 ** (shift // 2), 2.0 ** (shift - shift // 2), outside)
        total = tables.totals[0]
        least = max(-(-total // parts), int(math.ldexp(heaviest, shift)))
        return cls(tables, values.shape, parts, weightless, outside, total / parts, float(least))

    @property
    def sides(self) -> list[int]:
        """Of the box round the inside cells."""
        return [stop - start for start, stop in zip(*self.tables.bounds, strict=True)]

    @property
    def is_tiny(self) -> bool:
        return math.prod(self.sides) <= TINY_CELLS

    def budget(self, *, in_strips: bool) -> int:
        masked = self.tables.totals[1] < math.prod(self.sides)
        effort = _EFFORT_IN_STRIPS if in_strips else _EFFORT_WITH_MASK if masked else 1
        return effort * (_WORK + _WORK_PER_PART * self.parts)

    def cube_side(self, cells: float) -> float:
        """The side of `parts` cubes that share `cells`, flattened where an axis is too short."""
        cells, sides = cells / self.parts, sorted(self.sides)
        if sides[0] ** 3 > cells:
            side = float(sides[0])
            for _ in range(60):  # Newton's steps round alike everywhere, and a cube root does not
                side = (2 * side + cells / (side * side)) / 3
            return side
        cells /= sides[0]
        return math.sqrt(cells) if sides[1] ** 2 > cells else cells / sides[1]
