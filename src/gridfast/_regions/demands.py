"""What each of `grow`'s regions is to hold, and how to say that it does not."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_whole, is_sequence
from gridfast._core.types import Array
from gridfast._regions.problem import Problem
from gridfast._regions.reporting import blame_cells
from gridfast._regions.targets import Goal, Tolerance, as_shares
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain

_SIZES = arrays.Form(
    "sizes", 1, "one number, or one for each seed", place=lambda index: f"size {index[0] + 1}"
)
_DETAILED_REGIONS = 10
_BOXED_IN = (
    "regions may box each other in, or be too many for a narrow way: move seeds, add bridges or "
    "raise the tolerance"
)
_ROUNDING = 1e-9  # sizes this near to all the weight are meant to be all of it


@dataclass(frozen=True)
class Homes:
    """The components of a space, and which of them each seed is in."""

    of_seed: Array
    cells: Array
    room: Array  # in units of weight

    @classmethod
    def of(cls, domain: Domain, weighing: Weighing, seeds: Array) -> "Homes":
        found = domain.components
        if found is None:
            cells = domain.node_count
            weight = cells if weighing.grid is None else weighing.grid[domain.inside].sum()
            homes = domain.inside.ravel()[seeds].astype(np.intp)
            return cls(homes, np.array([0, cells]), np.array([0, weight], np.int64))
        return cls(found.grid.ravel()[seeds], found.sizes, found.sums(weighing.grid))

    def sums(self, values: Array) -> Array:
        """For each component, the sum of a value of its seeds."""
        return _sums(self.of_seed, values, len(self.room))


@dataclass(frozen=True)
class Demands:
    goal: Goal
    aims: Array  # whole targets that fit
    is_exact: bool

    @classmethod
    def of_sizes(
        cls, sizes: Any, homes: Homes, weighing: Weighing, tolerance: Tolerance | None
    ) -> "Demands":
        """A `tolerance` of None is for sizes that count cells."""
        count = len(homes.of_seed)
        if tolerance is None:
            wanted = _admit_cells(sizes, count)
            _check_fit(wanted, homes, homes.room, None)
            return cls._exact(wanted)
        with np.errstate(over="ignore"):
            targets = _admit_weights(sizes, count) / weighing.worth
            # Beside a huge weight, others may have been rounded to nothing.
            most = (homes.room + homes.cells * weighing.rounded) * (1 + tolerance.share + _ROUNDING)
            _check_fit(targets, homes, most, weighing.worth)
        demand, room = homes.sums(targets)[homes.of_seed], homes.room[homes.of_seed]
        aims = np.rint(targets * np.minimum(room / demand, 1)).astype(np.int64)
        goal = Goal.around(targets, weighing, tolerance)
        # Where no whole weight is within a strict tolerance, a region falls short.
        goal = goal.narrowed(np.zeros(count), targets + goal.allowed)
        return cls(goal, np.minimum(aims, goal.most), is_exact=False)

    @classmethod
    def of_shares(
        cls, shares: Any, homes: Homes, weighing: Weighing, tolerance: Tolerance | None
    ) -> "Demands":
        count = len(homes.of_seed)
        parts = np.ones(count) if shares is None else as_shares(shares, "shares", "seed")
        _check_count(parts, "shares", count)
        targets = parts * homes.room[homes.of_seed] / homes.sums(parts)[homes.of_seed]
        if tolerance is None:
            return cls._exact(_whole_cells(targets, homes))
        aims = np.rint(targets).astype(np.int64)
        return cls(Goal.around(targets, weighing, tolerance), aims, is_exact=False)

    @classmethod
    def _exact(cls, sizes: Array) -> "Demands":
        zeros, ones = np.zeros(len(sizes)), np.ones(len(sizes))
        goal = Goal(Tolerance(0), sizes.astype(float), zeros, ones, sizes, sizes, sizes, sizes)
        return cls(goal, sizes, is_exact=True)

    @property
    def aimed_goal(self) -> Goal:
        return replace(self.goal, targets=self.aims.astype(float))

    def cover(self, homes: Homes) -> Array:
        """For each seed, the share of its component that is asked for."""
        asked = homes.sums(self.aims if self.is_exact else self.goal.targets)
        cover = (asked / np.maximum(homes.room, 1))[homes.of_seed]
        return np.where(cover < 1 - (0 if self.is_exact else _ROUNDING), cover, 1.0)

    def within_reach(self, reach: Array, homes: Homes, *, shares_all: bool) -> "Demands":
        """Demands that ask no seed for more than it can reach. Others may make up for that."""
        aims = np.minimum(self.aims, reach)
        lost, others = homes.sums(self.aims - aims)[homes.of_seed], aims * (aims == self.aims)
        if shares_all:
            total = np.maximum(homes.sums(others)[homes.of_seed], 1)
            aims = np.minimum(aims + np.ceil(others / total * lost).astype(np.int64), reach)
        names = "targets", "low", "high", "least", "most"
        moved = {name: getattr(self.goal, name) + (aims - self.aims) for name in names}
        return replace(self, goal=replace(self.goal, **moved), aims=aims)

    def complaint(self, loads: Array, problem: Problem) -> str | None:
        if not self.is_exact:
            if not self.goal.miss(loads):
                return None
            cause = blame_cells(replace(problem, goal=self.goal), _BOXED_IN)
            return f"{self.goal.complaint(loads, problem.weighing.worth, 'region')}; {cause}"
        short = np.flatnonzero(loads < self.aims)
        if not len(short):
            return None
        first, rest = short[:_DETAILED_REGIONS], short[_DETAILED_REGIONS:]
        named = ", ".join(
            f"region {j + 1} has {loads[j]:,} of {self.aims[j]:,} cells" for j in first
        )
        if len(rest):
            named += f"; also {', '.join(map(str, rest + 1))}"
        return f"{counted(len(short), 'region')} fell short, boxed in by other regions: {named}"


def reach_of(domain: Domain, weighing: Weighing, seeds: Array) -> Array:
    """The weight that each seed can reach without crossing another."""
    free = domain.inside.copy()
    free.ravel()[seeds] = False
    owners, beside = domain.beside(seeds).astype(np.int64)
    around = Homes.of(domain.subdomain(free), weighing, beside)
    owners, pieces = np.divmod(np.unique(owners << 32 | around.of_seed), 1 << 32)
    own = 1 if weighing.grid is None else weighing.grid.ravel()[seeds]
    reach: Array = own + _sums(owners, around.room[pieces], len(seeds))
    return reach


def _sums(groups: Array, values: Array, count: int) -> Array:
    """Exact for integers, which `np.bincount` is not."""
    sums = np.zeros(count, values.dtype)
    np.add.at(sums, groups, values)
    return sums


def _whole_cells(targets: Array, homes: Homes) -> Array:
    """Round to sizes of 1 or more that fill each component: the largest remainders go up."""
    home, raised = homes.of_seed, np.zeros(len(targets), bool)
    while (targets < 1 - _ROUNDING).any():
        raised |= targets < 1
        rest = (homes.room - homes.sums(raised.astype(np.int64)))[home]
        total = np.maximum(homes.sums(targets * ~raised)[home], _ROUNDING)
        targets = np.where(raised, 1, targets * rest / total)
    sizes = np.maximum(targets.astype(np.int64), 1)
    order = np.lexsort((sizes - targets, home))
    ranks = np.arange(len(order)) - np.searchsorted(home[order], home[order])
    sizes[order] += ranks < (homes.room - homes.sums(sizes))[home[order]]
    return sizes


def _check_count(values: Array, name: str, count: int) -> None:
    if len(values) != count:
        raise GridError(f"{name} has {counted(len(values), 'number')} for {counted(count, 'seed')}")


def _admit_cells(sizes: Any, count: int) -> Array:
    if not is_sequence(sizes):
        sizes = [as_whole(sizes, "sizes")] * count
    wanted = arrays.integers(arrays.admit(sizes, _SIZES), _SIZES).astype(np.int64)
    _check_count(wanted, "sizes", count)
    _SIZES.refuse(wanted < 1, wanted, "a region holds at least its seed")
    return wanted


def _admit_weights(sizes: Any, count: int) -> Array:
    given = arrays.admit(sizes if is_sequence(sizes) else [sizes] * count, _SIZES)
    wanted = arrays.weights(given, _SIZES).astype(np.float64)
    _check_count(wanted, "sizes", count)
    if not wanted.all():
        raise _SIZES.error(arrays.first_index(wanted == 0), "is 0, but a size is positive")
    return wanted


def _check_fit(wanted: Array, homes: Homes, room: Array, worth: float | None) -> None:
    demand = homes.sums(wanted)
    if not (crowded := (demand > room)[homes.of_seed]).any():
        return
    seed = int(crowded.argmax())
    home = homes.of_seed[seed]
    where = "the space" if len(room) == 2 else f"the piece of the mask with seed {seed + 1}"
    if worth is None:
        amounts = f"has {counted(int(room[home]), 'cell')}, but {demand[home]:,} are"
    else:
        amounts = f"weighs {homes.room[home] * worth:,.10g}, but {demand[home] * worth:,.10g} is"
    sharers = counted(int(np.count_nonzero(homes.of_seed == home)), "seed")
    raise GridError(f"the sizes do not fit: {where} {amounts} wanted for its {sharers}")
