"""Spaces in several components: which are divided, and what to say when that falls short.

The others are islets, which stay whole. No edge joins two districts, so a space of several is in
components too, and each district settles its own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, counted
from gridfast._core.remedies import option
from gridfast._core.types import Array, Mask
from gridfast._regions.apportion import apportion, apportion_in_order, misses
from gridfast._regions.problem import Attempt
from gridfast._regions.targets import Goal
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Components, Domain
from gridfast._space.rasters import cell_name

NARROW = "the mask may allow no better with connected parts"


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
        return np.append(0, self.domain.districts_of(self.components.firsts[1:]))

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
        pieces, parts = (
            np.searchsorted(self.district[order], numbers),
            districts.searchsorted(numbers),
        )
        for at in np.flatnonzero((np.diff(pieces) > 1) & (np.diff(parts) > 1) & self.splits):
            yield order[pieces[at] : pieces[at + 1]], slice(parts[at], parts[at + 1])

    def heavy(self, weights: Array, districts: Array, targets: Array, tolerance: float) -> Mask:
        """Which components are divided, given what `allot` found."""
        divided, sizes = self.is_main, self.components.sizes
        for own, parts in self.choices(districts):
            divided[own] = _heavy(weights[own], sizes[own], targets[parts], tolerance)
        return divided

    def in_pieces_error(self, weights: Iterable[Array]) -> GridError:
        is_nan = np.logical_or.reduce([each != each for each in weights])
        gaps = ""
        if count := int(np.count_nonzero(is_nan)):
            first = cell_name(first_index(is_nan))
            gaps = f"; a weight of NaN leaves {counted(count, 'cell')} outside, such as {first}"
        is_stray = ~self.is_main & (self.cells > 0)
        cell = self.domain.first_cell(self.components.mask_of(is_stray))
        own = self.district[self.domain.on_cells(self.components.grid)[cell]]
        cells = self.cells[self.district == own]
        whole = "the mask" if self.domain.is_plain and len(cell) > 1 else "the space"
        return GridError(
            f"{whole if self.domain.districts is None else self._name(own)} is in {len(cells):,} "
            f"pieces: {cell_name(cell)} is not joined to the largest, "
            f"which has {cells.max():,} of {counted(int(cells.sum()), 'cell')}{gaps}; pass "
            f"{option('islands', 'drop')} to keep only that piece, "
            f"{option('islands', 'attach')} to give each other piece whole to a part near it, "
            f"{option('islands', 'split')} to divide each large piece by itself, or "
            f"{self.domain.bridging} to let parts cross the gaps",
            argument="islands",
            index=cell,
        )

    def cause(self, attempt: Attempt, weighing: Weighing, goal: Goal) -> str:
        """Why the worst part misses its target, and what would help."""
        pieces, weights = self.components.grid, self.weigh(weighing)
        own = np.unique(pieces[attempt.labels == 1 + goal.misses(attempt.loads).argmax()])
        district = self.district[own[0]]

        def is_uneven(nodes: Mask) -> bool:
            sharing = np.unique(attempt.labels[nodes]) - 1
            surplus = (attempt.loads - goal.targets)[sharing].sum()
            return bool(abs(surplus) > goal.allowed[sharing].sum())

        others = np.flatnonzero(self.district == district)
        if self.domain.districts is not None and is_uneven(self.domain.districts.grid == district):
            return (
                f"{self._name(district)} weighs {weights[others].sum() * weighing.worth:,.10g}, "
                "which is no whole number of parts, and no part spans two districts"
            )
        if len(others) == 1:
            return NARROW
        if not self.splits:
            weights[self.mains] = -1
            own = own if len(own) > 1 else others
        culprit = own[weights[own].argmax()]
        island = (
            f"the island at {cell_name(self.domain.first_cell(pieces == culprit))} weighs "
            f"{weights[culprit] * weighing.worth:,.10g}"
        )
        helps = f"{self.domain.bridging} would let parts cross the water"
        if not self.splits:
            split = option("islands", "split")
            return f"with islands kept whole, {island}; {split} would divide it, and {helps}"
        if len(own) == 1 and not is_uneven(pieces == culprit):
            return NARROW
        island += ", which is no whole number of parts"
        return f"{island}, and no part spans two divided islands; {helps}"

    def _name(self, district: int) -> str:
        assert self.domain.districts is not None
        return f"district {self.domain.districts.ids[district - 1]}"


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
