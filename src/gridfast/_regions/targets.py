"""What a job aims at: the weights in whole units, and each part's bounds."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Mask
from gridfast._core.workers import map_chunks
from gridfast._regions.weighing import weight_range, whole_weights
from gridfast._space.domain import Domain
from gridfast._space.rasters import cell_form

# The kernel adds and subtracts a few totals in 64 bits.
_TOTAL_BITS = 60
_SAFE_TOTAL = 2**63
_READABLE = frozenset(map(np.dtype, "?BbiIlLqQfd"))
# Boundaries can steer round about this many unusually heavy cells in each part.
_OUTLIERS_PER_PART = 4
_LEVELLING_STEPS = 100


def as_shares(value: Any, name: str = "parts", noun: str = "part") -> Array:
    """Positive shares, which may be fractions, scaled exactly so that no sum of them overflows."""
    form = arrays.Form(
        name, 1, "a list of shares", place=lambda index: f"the share of {noun} {index[0] + 1}"
    )
    given = arrays.admit(value, form)
    if given.dtype.kind not in "iufO" or any(
        isinstance(share, str | bytes | bool) for share in (given if given.dtype == object else ())
    ):
        raise TypeError(f"the shares in {name} must be numbers")
    try:
        shares = given.astype(np.float64)
    except OverflowError:
        raise GridError(f"the shares in {name} are too large; scale them down") from None
    if (bad := ~((shares > 0) & (shares < math.inf))).any():
        index = arrays.first_index(bad)
        raise form.error(index, f"is {given[index]}, but a share is a positive number")
    # A share too small to count is kept above zero, since targets are divided by.
    scaled: Array = np.maximum(np.ldexp(shares, -math.frexp(shares.max())[1]), 2.0**-200)
    return scaled


def as_parts(parts: Any, domain: Domain, nodes: int) -> Array | int:
    """The parts' shares, or the number of equal ones. So many of the nodes can be divided."""
    listed = hasattr(parts, "__len__") and getattr(parts, "ndim", 1) != 0
    count = len(parts) if listed else as_int(parts, "parts", least=1)
    if count > nodes:
        noun = "unit" if domain.has_units else "cell"
        message = f"{count:,} parts do not fit in {counted(nodes, noun)}: every part needs a {noun}"
        raise GridError(message, argument="parts")
    if domain.districts is not None and count < (districts := len(domain.districts.ids)):
        message = f"within has {counted(districts, 'district')}, and each needs a part of its own"
        raise GridError(f"{message}, which is more than {count:,}", argument="parts")
    return as_shares(parts) if listed else count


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
    """The weights as whole numbers, in a private array: no other thread can change them."""

    grid: Array | None  # int64; None if every cell is 1, which saves a quarter of the time
    total: int
    heaviest: int
    worth: float = 1  # the weight that 1 stands for
    rounded: bool = False
    ordinary: int | None = None  # the heaviest cell but for a few, if the bounds aim at that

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
            return cls(None, int(np.count_nonzero(inside)), 1, heaviest or 1)
        spare_bits, shift = _TOTAL_BITS - values.size.bit_length(), 0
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
    def on(cls, domain: Domain, array: Array | None) -> "Weighing":
        """For the nodes, from the weights of the user's cells. A unit counts as one heavy cell."""
        inside = domain.inside_cells
        if array is None:
            cells = cls(None, int(np.count_nonzero(inside)), 1)
        else:
            cells = cls.of(array, inside, domain.workers)
        if domain.nodes is None or (cells.grid is None and not domain.has_units):
            return cells
        sums = domain.sums(cells.grid) * domain.inside
        return replace(cells, grid=sums, heaviest=int(sums.max()))

    def tamed(self, goal: "Goal") -> "Weighing":
        """Weights that ask for a closer balance, where a few heavy cells allow a loose one.

        The aim shrinks to an ordinary heavy cell. A cell that outweighs a part is cut down to one,
        so that the other parts share what is left, and no part is then allowed two such cells.
        """
        if self.grid is None or self.heaviest <= goal.slacks.min():
            return self
        outliers = min(_OUTLIERS_PER_PART * len(goal.targets), self.grid.size // 2)
        if np.count_nonzero(self.grid > self.heaviest // 2) > outliers:
            return self
        weights = self.grid[self.grid > 0]
        outliers = min(outliers, len(weights) // 2)
        weights.partition(-outliers - 1)
        ordinary, top = int(weights[-outliers - 1]), weights[-outliers - 1 :]
        level = level_of(top, self.total - int(top.sum()), goal.targets.max() / self.total)
        if (cap := max(level, ordinary + 1, 2)) >= self.heaviest:
            return replace(self, ordinary=ordinary)
        grid = np.minimum(self.grid, cap)
        return replace(self, grid=grid, total=int(grid.sum()), heaviest=cap - 1, ordinary=ordinary)


@dataclass(frozen=True, slots=True)
class Goal:
    """Each part's target, and how far from it the part may be."""

    tolerance: float
    targets: Array
    slacks: Array
    allowed: Array  # the slack, or the heaviest cell if that is more
    # The bounds that are aimed at, and those that are promised:
    low: Array
    high: Array
    least: Array
    most: Array

    @classmethod
    def of(cls, weighing: Weighing, shares: Array | int, tolerance: float) -> "Goal":
        """For so many equal parts, or parts with these shares."""
        if isinstance(shares, int):
            return cls.around(np.full(shares, weighing.total / shares), weighing, tolerance)
        return cls.around(shares * weighing.total / math.fsum(shares), weighing, tolerance)

    @classmethod
    def around(cls, targets: Array, weighing: Weighing, tolerance: float) -> "Goal":
        slacks = targets * tolerance

        def bounds(cell: int) -> tuple[Array, Array]:
            # So far in that rounding cannot put a part out.
            if weighing.rounded or weighing.total > 2**52:
                reach = np.maximum(slacks, cell) * (1 - 1e-6)
            else:
                reach = np.maximum(slacks * (1 - 1e-12), cell)
            return np.ceil(targets - reach).astype(np.int64), (targets + reach).astype(np.int64)

        promised = bounds(weighing.heaviest)
        aimed = promised if weighing.ordinary is None else bounds(max(weighing.ordinary, 1))
        allowed = np.maximum(slacks, weighing.heaviest)
        return cls(tolerance, targets, slacks, allowed, *aimed, *promised)

    def taken(self, order: Array) -> "Goal":
        """For some of the parts, in this order."""
        return Goal(self.tolerance, *(getattr(self, name)[order] for name in Goal.__slots__[1:]))

    def narrowed(self, least: Array, most: Array) -> "Goal":
        """With no bound beyond these."""
        floor, ceiling = np.ceil(least).astype(np.int64), most.astype(np.int64)
        bounds = self.low, self.high, self.least, self.most
        narrow = (np.minimum(np.maximum(bound, floor), ceiling) for bound in bounds)
        return Goal(self.tolerance, self.targets, self.slacks, self.allowed, *narrow)

    def kept_to(self, overall: "Goal") -> "Goal":
        """Within those bounds too, for each part whose target lies between them."""
        fits = (overall.least <= self.targets) & (self.targets <= overall.most)
        least, most = np.where(fits, [overall.least, overall.most], [self.least, self.most])
        return self.narrowed(least, most)

    def misses(self, loads: Array) -> Array:
        """How far each part is from its target, as a multiple of what is allowed."""
        misses: Array = np.abs(loads - self.targets) / self.allowed
        return misses

    def miss(self, loads: Array) -> float:
        """0 if every part is within what is allowed."""
        return max(float(self.misses(loads).max()) - 1, 0)

    def complaint(self, loads: Array, worth: float, noun: str = "part") -> str:
        misses = self.misses(loads)
        part = int(misses.argmax())
        load, target = float(loads[part]), float(self.targets[part])
        return (
            f"the balance is missed in {np.count_nonzero(misses > 1):,} of "
            f"{counted(len(loads), noun)}: {noun} {part + 1} weighs {load * worth:,.10g}, which "
            f"is {abs(load / target - 1):.2%} {'above' if load > target else 'below'} its target "
            f"of {target * worth:,.10g}"
        )
