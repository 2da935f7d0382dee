"""Spaces in several components: which are divided, and among which parts.

The others are islets, which stay whole. No edge joins two districts, so a space of several is in
components too, and each district settles its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridfast._core.types import Array, Mask
from gridfast._regions.apportion import apportion, apportion_in_order, misses
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Components, Domain
from gridfast._space.labels import after_zero


@dataclass(frozen=True)
class Islands:
    domain: Domain
    components: Components
    splits: bool  # whether every heavy component is divided, or only the largest of a district

    @classmethod
    def of(cls, domain: Domain, *, splits: bool) -> "Islands | None":
        return None if domain.components is None else cls(domain, domain.components, splits)

    @cached_property
    def district(self) -> Array:
        """For each component, from 1."""
        return after_zero(self.domain.districts_of(self.components.firsts[1:]))

    @cached_property
    def cells(self) -> Array:
        """For each component, how many of the user's it has."""
        return self.components.sums(self.domain.sums(None) if self.domain.has_units else None)

    @cached_property
    def mains(self) -> Array:
        """For each district, from 0 for none, the first of its components with the most cells."""
        count, best = len(self.cells), np.zeros(self.district.max() + 1, np.int64)
        np.maximum.at(best, self.district, self.cells * count + np.arange(count)[::-1])
        mains: Array = count - 1 - best % count
        return mains

    @property
    def is_main(self) -> Mask:
        return np.bincount(self.mains[1:], minlength=len(self.cells)) > 0

    @property
    def room(self) -> Array:
        """For each component, the most parts that it can have."""
        return self.components.sizes * (self.splits or self.is_main)

    def has_any(self, chosen: Mask) -> Mask:
        """For each component, whether its district has a chosen one. The outside counts as such."""
        found = np.bincount(self.district[chosen], minlength=len(self.mains)) > 0
        found[0] = True
        return found.take(self.district)

    def weigh(self, weighing: Weighing) -> Array:
        return self.components.sums(weighing.grid)

    def allot(self, weights: Array, targets: Array) -> tuple[Array, Array]:
        """Each part's district, in ascending order, and its target as a share of that."""
        totals, room = (np.bincount(self.district, each)[1:] for each in (weights, self.room))
        totals = np.maximum(totals, 1)
        targets = targets * (totals.sum() / targets.sum())
        homes = apportion_in_order(totals, room.astype(np.int64), targets)
        return homes + 1, targets * (totals / np.bincount(homes, targets))[homes]

    def choices(self, districts: Array) -> Iterator[tuple[Array, slice]]:
        """The components and the parts of each district that may share several among several."""
        order, numbers = np.argsort(self.district, kind="stable"), np.arange(len(self.mains) + 1)
        pieces, parts = self.district[order].searchsorted(numbers), districts.searchsorted(numbers)
        for at in np.flatnonzero((np.diff(pieces) > 1) & (np.diff(parts) > 1) & self.splits):
            yield order[pieces[at] : pieces[at + 1]], slice(parts[at], parts[at + 1])

    def heavy(self, weights: Array, districts: Array, targets: Array, tolerance: float) -> Mask:
        """Which components are divided, given what `allot` found."""
        divided, sizes = self.is_main, self.components.sizes
        for own, parts in self.choices(districts):
            divided[own] = _heavy(weights[own], sizes[own], targets[parts], tolerance)
        return divided


def _heavy(weights: Array, sizes: Array, targets: Array, tolerance: float) -> Mask:
    """Those of one district that are divided. None may be, if each is lighter than a part."""
    divided = np.zeros(len(weights), bool)
    order, ranked = np.argsort(-weights, kind="stable")[: len(targets)], np.sort(targets)[::-1]
    count = int(np.count_nonzero(weights[order] >= (1 - min(tolerance, 0.5)) * ranked[0]))
    if not count and len(order) == len(targets) and ranked[0] == ranked[-1]:
        return divided
    count = max(count, int(np.searchsorted(sizes[order].cumsum(), len(targets))) + 1)
    # A lighter one has a part of its own if that is no further out than the others are anyway.
    scaled = weights[order[:count]] * (targets.sum() / max(weights[order[:count]].sum(), 1))
    worst = misses(scaled, apportion(scaled, sizes[order[:count]], targets), targets).max()
    least = (1 - min(max(worst, tolerance), 0.5)) * ranked[-1]
    divided[order[:count]] = divided[order[weights[order] >= least]] = True
    return divided
