"""Hard limits on each part's weight, and the counts of parts that they leave possible."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_amount, is_sequence
from gridfast._core.types import Array
from gridfast._regions.apportion import equal_counts
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain
from gridfast._space.labels import sums_by_label

Given = tuple[float | None, float | None]
_ROUNDING = Fraction(1, 10**10)  # so that three cells of 0.1 keep to a limit of 0.3
_BEYOND_ANY_TOTAL = 2**61


def as_limits(limits: Any) -> Given:
    if not is_sequence(limits) or len(limits) != 2:
        kind = GridError if is_sequence(limits) else TypeError
        raise kind(f"limits must be (low, high), either of which may be None, not {limits!r:.40}")
    low, high = (None if each is None else as_amount(each, "each of limits") for each in limits)
    if low == math.inf or high == 0 or (low is not None and high is not None and low > high):
        raise GridError(f"no part can weigh from {low or 0} to {high}", argument="limits")
    if not low and high in (None, math.inf):
        raise GridError("limits needs a low above 0, or a high", argument="limits")
    return low or None, None if high == math.inf else high


@dataclass(frozen=True, slots=True)
class Limits:
    given: Given
    low: int  # in whole weights
    high: int
    chooses_count: bool

    @classmethod
    def of(cls, given: Given, weighing: Weighing, *, chooses_count: bool) -> "Limits":
        margin = _ROUNDING if weighing.rounded or weighing.worth % 1 else 0
        floor, cap = (Fraction(each or 0) / Fraction(weighing.worth) for each in given)
        whole = math.ceil(floor * (1 - margin)), math.floor(cap * (1 + margin))
        low, high = (min(each, _BEYOND_ANY_TOTAL) for each in whole)
        return cls(given, low, _BEYOND_ANY_TOTAL if given[1] is None else high, chooses_count)

    @property
    def has_cap(self) -> bool:
        return self.given[1] is not None

    @property
    def full(self) -> int:
        """What fills a part."""
        return max(self.high if self.has_cap else self.low, 1)

    def broken_by(self, load: float) -> float:
        """The limit, as it was given, that a load in whole weights lies beyond."""
        return self.given[load > self.high] or 0

    def tamed(self, weighing: Weighing) -> Weighing:
        """No cell counts for more than fills a part."""
        return weighing.cut_down(self.full, self.full)

    def counts(self, loads: Array, room: Array) -> tuple[Array, Array]:
        """The fewest and the most parts that each load allows, in so many nodes."""
        fewest = np.clip(-(-loads // max(self.high, 1)), 1, room)
        return fewest, np.minimum(loads // self.low, room) if self.low else room

    def apportion(self, loads: Array, room: Array, even: Array) -> Array:
        """A count for each component: as many in all as `even` has, unless the count is chosen."""
        fewest, most = self.counts(loads, room)
        most, total = np.maximum(most, 1), int(even.sum())
        if self.chooses_count:
            return np.minimum(fewest, most) if self.has_cap else most
        if (fewest > most).any() or not fewest.sum() <= total <= most.sum():
            return even
        return equal_counts(loads * (total / max(loads.sum(), 1)), fewest, most, total)

    def settle_count(self, count: int, domain: Domain, weighing: Weighing) -> int:
        """The count, or for 0 the one to aim for. A GridError if the totals rule it out."""
        grid, ids = domain.districts or (domain.inside.astype(np.int32), None)
        districts = 1 if ids is None else len(ids)
        loads, room = weighing.loads(grid, districts), sums_by_label(grid, None, districts)
        fewest = self.counts(self.tamed(weighing).loads(grid, districts), room)[0]
        most = self.counts(weighing.cut_down(self.low, self.low).loads(grid, districts), room)[1]
        if (is_ruled_out := fewest > most).any():
            at = int(is_ruled_out.argmax())
            message = (
                f"no count of parts can keep to {self}: "
                f"{'the whole' if ids is None else f'district {ids[at]}'} weighs "
                f"{loads[at] * weighing.worth:,.10g}"
            )
            if most[at]:
                message += f", which needs {fewest[at]:,} or more, but fills only {most[at]:,}"
            raise GridError(message, argument="limits")
        first, last = int(fewest.sum()), int(most.sum())
        if count and not first <= count <= last:
            raise GridError(
                f"{counted(count, 'part')} cannot keep to {self}, with "
                f"{weighing.total * weighing.worth:,.10g} to share; "
                f"{f'from {first:,} to' if first < last else 'only'} {last:,} could",
                argument="limits",
            )
        return count or (first if self.has_cap else last)

    def __str__(self) -> str:
        low, high = (f"{each:,.10g}" if each else "" for each in self.given)
        if low and high:
            return f"limits of {low} and {high}"
        return f"a floor of {low}" if low else f"a cap of {high}"
