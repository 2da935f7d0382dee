"""What each part is to weigh, and how far from that it may be."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_flag, as_fraction, as_int, is_sequence
from gridfast._core.types import Array
from gridfast._regions.limits import Limits
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain

_ROUNDING = 1e-12  # of a target
_SAFE_SUM = 2**62  # of the bounds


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
    form.refuse(~((shares > 0) & (shares < math.inf)), given, "a share is a positive number")
    # A share too small to count is kept above zero, since targets are divided by.
    scaled: Array = np.maximum(np.ldexp(shares, -math.frexp(shares.max())[1]), 2.0**-200)
    return scaled


def as_count_or_shares(parts: Any, domain: Domain, nodes: int) -> Array | int:
    """The parts' shares, or the number of equal ones. So many of the nodes can be divided."""
    listed = is_sequence(parts)
    count = len(parts) if listed else as_int(parts, "parts", least=1)
    if count > nodes:
        noun = "unit" if domain.has_units else "cell"
        message = f"{count:,} parts do not fit in {counted(nodes, noun)}: every part needs a {noun}"
        raise GridError(message, argument="parts")
    if domain.districts is not None and count < (districts := len(domain.districts.ids)):
        message = f"within has {counted(districts, 'district')}, and each needs a part of its own"
        raise GridError(f"{message}, which is more than {count:,}", argument="parts")
    return as_shares(parts) if listed else count


class Tolerance(NamedTuple):
    share: float  # of a target, on either side
    is_strict: bool = False  # or else the heaviest cell's weight is allowed, if that is more
    limits: Limits | None = None  # which then stand in its place

    @classmethod
    def of(cls, tolerance: Any, strict: Any) -> "Tolerance":
        return cls(as_fraction(tolerance, "tolerance"), as_flag(strict, "strict"))


@dataclass(frozen=True, slots=True)
class Goal:
    tolerance: Tolerance
    targets: Array
    slacks: Array
    allowed: Array  # how far a part may be from its target; between limits, the target itself
    # The bounds that are aimed at, and those that are promised:
    low: Array
    high: Array
    least: Array
    most: Array

    @classmethod
    def of(cls, weighing: Weighing, shares: Array | int, tolerance: Tolerance) -> "Goal":
        """For so many equal parts, or parts with these shares."""
        if isinstance(shares, int):
            return cls.around(np.full(shares, weighing.total / shares), weighing, tolerance)
        return cls.around(shares * weighing.total / math.fsum(shares), weighing, tolerance)

    @classmethod
    def around(cls, targets: Array, weighing: Weighing, tolerance: Tolerance) -> "Goal":
        if (limits := tolerance.limits) is not None:
            slacks = np.clip(np.minimum(targets - limits.low, limits.high - targets), 0, targets)
            high = min(limits.high, _SAFE_SUM // len(targets))
            both = [np.full(len(targets), bound, np.int64) for bound in (limits.low, high)]
            return cls(tolerance, targets, slacks, np.maximum(targets, 1), *both, *both)
        slacks = targets * tolerance.share

        def bounds(cell: float) -> tuple[Array, Array]:
            # So far in that rounding cannot put a part out.
            if weighing.rounded or weighing.total > 2**52:
                reach = np.maximum(slacks, cell) * (1 - 1e-6)
            else:
                reach = np.maximum(slacks * (1 - _ROUNDING), cell)
            low = np.ceil(targets - reach).astype(np.int64)
            high = (targets + reach).astype(np.int64)
            return np.minimum(low, high), np.maximum(low, high)

        cell = 0 if tolerance.is_strict else weighing.heaviest
        promised = bounds(cell)
        # To aim closer than a usual cell would take much time and boundary, and often fail.
        aimed = promised if cell <= slacks.min() else bounds(min(weighing.usual, cell))
        allowed = np.maximum(slacks, cell or (targets + 1) * _ROUNDING)
        return cls(tolerance, targets, slacks, allowed, *aimed, *promised)

    def taken(self, order: Array) -> "Goal":
        """For some of the parts, in this order."""
        return Goal(self.tolerance, *(getattr(self, name)[order] for name in Goal.__slots__[1:]))

    def scaled(self, shares: Array) -> "Goal":
        """For so much of each part."""
        low, high = (np.rint(each * shares).astype(np.int64) for each in (self.low, self.high))
        targets, slacks = np.maximum(self.targets * shares, 1), self.slacks * shares
        return Goal(self.tolerance, targets, slacks, self.allowed, low, high, low, high)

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

    def loosened(self) -> "Goal":
        """Aiming no closer than is promised."""
        return replace(self, low=self.least, high=self.most)

    def no_worse_than(self, loads: Array) -> "Goal":
        """One pair of bounds: the tolerance, or as much of the allowance as a part now takes."""
        if self.tolerance.is_strict:
            return self
        reach = np.maximum(self.slacks * (1 - 1e-6), abs(loads - self.targets))
        low, high = np.ceil(self.targets - reach), self.targets + reach
        low = np.maximum(np.minimum(low.astype(np.int64), loads), self.least)
        high = np.minimum(np.maximum(high.astype(np.int64), loads), self.most)
        return replace(self, low=low, high=high, least=low, most=high)

    def gap(self) -> float:
        """The least that lies between a part's hard limits."""
        limits = self.tolerance.limits
        return 2 * float(self.slacks.min()) if limits is None else limits.high - limits.low

    def beyond(self, loads: Array) -> Array:
        """How far each part is outside the bounds that are promised."""
        beyond: Array = np.maximum(np.maximum(self.least - loads, loads - self.most), 0)
        return beyond

    def misses(self, loads: Array) -> Array:
        """For each part. Above 1, it is out; and 2 is twice as far from its target as allowed."""
        misses: Array = np.abs(loads - self.targets) / self.allowed
        if (limits := self.tolerance.limits) is not None:
            beyond = np.maximum(limits.low - loads, loads - limits.high)
            misses = np.where(beyond > 0, 1 + _ROUNDING + beyond / self.allowed, 0)
        return misses

    def miss(self, loads: Array) -> float:
        """0 if all are within what is allowed. Under a hard limit, each that is out adds 1."""
        misses = self.misses(loads)
        worst = max(float(misses.max()) - 1, 0)
        if worst and self.tolerance.is_strict:
            return np.count_nonzero(misses > 1) + worst / (1 + worst)
        return worst

    def complaint(self, loads: Array, worth: float, noun: str = "part") -> str:
        misses = self.misses(loads)
        part = int(misses.argmax())
        load, aim, name = float(loads[part]), float(self.targets[part]), "its target"
        if (limits := self.tolerance.limits) is not None:
            aim, name = limits.broken_by(load) / worth, "the limit"
        off, side = 100 * abs(load / aim - 1), "above" if load > aim else "below"
        return (
            f"the balance is missed in {np.count_nonzero(misses > 1):,} of "
            f"{counted(len(loads), noun)}: {noun} {part + 1} weighs {load * worth:,.10g}, which "
            f"is {off:{'.2g' if off < 0.01 else '.2f'}}% {side} {name} of {aim * worth:,.10g}"
        )
