"""The weights as whole numbers, which add up exactly and alike on every platform."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridfast._core import arrays
from gridfast._core.types import Array, Grid, Mask
from gridfast._core.workers import map_chunks
from gridfast._regions.weighing import weight_range, whole_weights
from gridfast._space.domain import Domain
from gridfast._space.labels import sums_by_label
from gridfast._space.rasters import cell_form

# The kernel adds and subtracts a few totals in 64 bits.
TOTAL_BITS = 60
_SAFE_TOTAL = 2**63
_READABLE = frozenset(map(np.dtype, "?BbiIlLqQfd"))
_LEVELLING_STEPS = 100
_SAMPLE = 1000  # cells, which tell what is usual


def _checked(array: Array, inside: Mask) -> Array:
    return arrays.weights(array, cell_form("weights", array.shape), ~inside)


def _readable(array: Array, inside: Mask) -> Array:
    """The weights, flat and of a type that the kernel reads. Their values may still be bad."""
    if array.dtype == arrays.BOOL:
        array = array.view(np.uint8) != 0  # a view of other bytes can hold more than 0 and 1
    elif array.dtype not in _READABLE or array.dtype.type is np.longdouble:
        array = _checked(array, inside)
    return arrays.contiguous(array).ravel()


def level_of(heavy: Array, rest: int, share: float) -> int:
    """The weight to cut `heavy` down to, so that none outweighs its `share` of the new total."""
    cap = int(heavy.max(initial=0))
    for _ in range(_LEVELLING_STEPS):
        level = math.ceil((rest + np.minimum(heavy, cap).sum()) * share)
        if level >= cap:
            break
        cap = level
    return cap


@dataclass(frozen=True, slots=True)
class Weighing:
    """In a private array, so that no other thread can change them."""

    grid: Array | None  # int64; None if every cell is 1, which saves a quarter of the time
    total: int
    heaviest: int
    worth: float = 1  # the weight that 1 stands for
    rounded: bool = False
    is_blank: bool = False  # whether every cell is 0, and so counts as 1
    name: Any = None  # among several

    @classmethod
    def of(cls, array: Array, inside: Mask, workers: int = 1) -> "Weighing":
        values = _readable(array, inside)
        kind, flags = values.dtype, inside.ravel().view(np.uint8)
        ranges = map_chunks(
            lambda at: weight_range(values[at].view(np.uint8), flags[at]), flags.size, workers
        )
        least, most = min(ranges)[0], max(high for _, high in ranges)
        heaviest = np.array(most, f"u{kind.itemsize}").view(kind).item() if most else 0
        if not 0 < heaviest * values.size < _SAFE_TOTAL and most:
            # This names a bad weight. What passes it is only very large, or minus zero.
            values = _checked(array, inside).ravel() + 0
            kind, heaviest = values.dtype, values.max().item()
        if least == most or not heaviest:
            return cls(None, int(np.count_nonzero(inside)), 1, heaviest or 1, False, not heaviest)
        spare_bits, shift = TOTAL_BITS - values.size.bit_length(), 0
        scales, rounded = (0.0, 0.0), kind.kind == "f" or int(heaviest).bit_length() > spare_bits
        if rounded:
            # A power of two scales exactly, and leaves the heaviest cell 28 bits or more.
            shift = spare_bits - math.frexp(heaviest)[1]
            scales = 2.0 ** (shift // 2), 2.0 ** (shift - shift // 2)
            heaviest = int(math.ldexp(heaviest, shift) + 0.5)
        grid = np.empty(inside.shape, np.int64)
        whole, scaling = grid.ravel(), (kind.kind == "f", *scales, heaviest)

        def convert(at: slice) -> int:
            return whole_weights(values[at].view(np.uint8), flags[at], *scaling, whole[at])

        total = sum(map_chunks(convert, flags.size, workers))
        return cls(grid, total, int(heaviest), math.ldexp(1, -shift), rounded)

    @classmethod
    def on(cls, domain: Domain, array: Array | None, name: Any = None) -> "Weighing":
        """For the nodes, from the weights of the user's cells. A unit counts as one heavy cell."""
        inside = domain.inside_cells
        if array is None:
            cells = cls(None, int(np.count_nonzero(inside)), 1)
        else:
            cells = cls.of(array, inside, domain.workers)
        cells = cells if name is None else replace(cells, name=name)
        if domain.nodes is None or (cells.grid is None and not domain.has_units):
            return cells
        sums = domain.sums(cells.grid) * domain.inside
        return replace(cells, grid=sums, heaviest=int(sums.max()))

    @property
    def flat(self) -> Array | None:
        return None if self.grid is None else self.grid.ravel()

    def loads(self, labels: Grid, count: int) -> Array:
        """For the labels from 1 to `count`."""
        return sums_by_label(labels, self.grid, count)

    @property
    def usual(self) -> int:
        """The median of the cells that weigh anything."""
        if self.grid is None:
            return 1
        sample = self.grid.ravel()[:: self.grid.size // _SAMPLE | 1]
        if not len(sample := sample[sample > 0]):
            return self.heaviest
        sample.partition(len(sample) // 2)
        return int(sample[len(sample) // 2])

    def level(self, share: float, parts: int) -> int:
        """The weight to cut cells down to, so that none outweighs a part with that `share`."""
        assert self.grid is not None
        top = np.partition(self.grid.ravel(), -parts)[-parts:]
        return max(level_of(top, self.total - int(top.sum()), share), self.usual + 1)

    def cut_down(self, above: int, to: int) -> "Weighing":
        """The cells `above` one weight count as another."""
        if self.grid is None or self.heaviest <= above:
            return self
        grid = np.where(self.grid > above, to, self.grid)
        return replace(self, grid=grid, total=int(grid.sum()), heaviest=int(grid.max()))
