"""Spaces in several components. Some are divided, and the others are islets that stay whole.

An islet's weight is carried by its anchor, a cell of a divided component, and it takes that cell's
label.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import BalanceWarning, GridError, counted
from gridfast._core.remedies import option
from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.anchoring import find_anchors, spread_anchors
from gridfast._regions.apportion import apportion, misses
from gridfast._regions.division import divide
from gridfast._regions.problem import Attempt, Problem
from gridfast._regions.roughness import Roughness
from gridfast._regions.targets import Goal, Units, level_of
from gridfast._space.labels import relabelled
from gridfast._space.space import Components, Space

# An anchor carries at most this part of a target, or one islet, so that boundaries can steer round.
_ANCHORS_PER_PART = 32
_NARROW = "the mask may allow no better with connected parts"


def in_pieces_error(components: Components) -> GridError:
    largest, sizes = components.largest, components.sizes
    stray = first_index((components.grid != 0) & (components.grid != largest))
    return GridError(
        f"the mask is in {len(sizes) - 1:,} pieces: cell {stray} is not joined to the largest, "
        f"which has {sizes[largest]:,} of {counted(int(sizes.sum()), 'cell')}; pass "
        f"{option('islands', 'drop')} to keep only that piece, "
        f"{option('islands', 'attach')} to give each other piece whole to a part near it, "
        f"{option('islands', 'split')} to divide each large piece by itself, or "
        f"{option('bridges', 'auto')} to let parts cross the gaps",
        argument="islands",
        index=stray,
    )


@dataclass(frozen=True)
class Islets:
    """The components that are not divided, nearest to the land first."""

    land: Space
    pieces: Grid
    at_sea: Array  # their cells
    numbers: Array
    ends: Grid  # of each one's shortest crossing; the second is its anchor

    @classmethod
    def of(cls, islands: "Islands", divided: Mask) -> "Islets":
        pieces = islands.components.grid
        land = islands.space.within(islands.components.mask_of(divided))
        at_sea, numbers = (islands.space.inside ^ land.inside).ravel(), np.flatnonzero(~divided)[1:]
        distances, ends = np.zeros(len(divided), np.int64), np.zeros((2, len(divided)), np.int32)
        if len(numbers):
            find_anchors(land.lattice, at_sea.view(np.uint8), pieces.ravel(), distances, ends)
        numbers = numbers[np.argsort(distances[numbers], kind="stable")]
        return cls(land, pieces, np.flatnonzero(at_sea), numbers, ends.take(numbers, axis=1))

    def laden(self, units: Units, carried: Array) -> Units:
        """The land's weights, with what its anchors carry."""
        if not len(self.numbers):
            return units
        inside = self.land.inside
        grid = inside.astype(np.int64) if units.grid is None else units.grid * inside
        np.add.at(grid.ravel(), self.ends[1], carried)
        return replace(units, grid=grid)

    def follow_anchors(self, labels: Grid) -> None:
        owners = np.zeros(self.numbers.max(initial=0) + 1, np.int32)
        owners[self.numbers] = labels.ravel()[self.ends[1]]
        labels.ravel()[self.at_sea] = owners.take(self.pieces.ravel()[self.at_sea])


@dataclass(frozen=True)
class Islands:
    space: Space
    components: Components
    splits: bool  # whether every heavy component is divided, or only the largest

    def divide(self, problem: Problem, rounding: Roughness | None) -> Attempt:
        units, goal = problem.units, problem.goal
        weights = self.weigh(units)
        divided = self.heavy(weights, goal)
        if not divided.any():
            return self._divide_islets(weights, problem, rounding)
        islets = Islets.of(self, divided)
        carried = whole = weights[islets.numbers]
        homes, hosts = np.zeros(len(goal.targets), np.intp), np.flatnonzero(divided)
        targets = goal.targets
        if self.splits:
            np.add.at(weights, islets.pieces.ravel()[islets.ends[1]], whole)
            homes = apportion(weights[hosts], self.components.sizes[hosts], targets)
            targets = targets * (weights[hosts] / np.bincount(homes, targets))[homes]
            units = _allowing_for(units, whole, len(targets))
        else:
            # An island that outweighs a part counts as one, so that the others stay equal.
            rest = units.total - int(whole.sum())
            carried = np.minimum(whole, level_of(whole, rest, targets.max() / units.total))
            units = replace(units, total=rest + int(carried.sum()))
        if carried.sum() > targets.min():  # or else no part can be full of islets
            capacity = max(goal.slacks.min(), targets.min() / _ANCHORS_PER_PART)
            spread_anchors(islets.land.lattice, int(capacity), carried, islets.ends)

        order, counts = np.argsort(homes, kind="stable"), np.bincount(homes)
        firsts = np.zeros(len(weights), np.int32)
        firsts[hosts] = counts.cumsum() - counts + 1
        units = islets.laden(units, carried)
        on_land = Problem(islets.land, units, Goal.of(units, targets[order], goal.tolerance))
        overall = goal.taken(order) if self.splits else None
        best = divide(on_land, rounding, relabelled(islets.pieces, firsts), counts, overall)
        if (np.diff(order) < 0).any():
            best = best.renumbered(np.append(0, order + 1))
        islets.follow_anchors(best.labels)
        np.add.at(best.loads, best.labels.ravel()[islets.ends[1]] - 1, whole - carried)
        return best._replace(miss=goal.miss(best.loads))

    def cause(self, attempt: Attempt, units: Units, goal: Goal) -> str:
        """Why the worst part misses its target, and what would help."""
        pieces, weights = self.components.grid, self.weigh(units)
        own = np.unique(pieces[attempt.labels == 1 + goal.misses(attempt.loads).argmax()])
        if not self.splits:
            weights[self.components.largest] = -1
            own = own if len(own) > 1 else np.arange(1, len(weights))
        culprit = own[weights[own].argmax()]
        island = (
            f"the island at cell {first_index(pieces == culprit)} weighs "
            f"{weights[culprit] * units.worth:,.10g}"
        )
        helps = f"{option('bridges', 'auto')} would let parts cross the water"
        if self.splits:
            sharing = np.unique(attempt.labels[pieces == culprit]) - 1
            surplus = (attempt.loads - goal.targets)[sharing].sum()
            if len(own) == 1 and abs(surplus) <= goal.allowed[sharing].sum():
                return _NARROW
            island += ", which is no whole number of parts"
            return f"{island}, and no part spans two divided islands; {helps}"
        split = option("islands", "split")
        return f"with islands kept whole, {island}; {split} would divide it, and {helps}"

    def weigh(self, units: Units) -> Array:
        if units.grid is None:
            return self.components.sizes.copy()
        weights = np.zeros(len(self.components.sizes), np.int64)
        np.add.at(weights, self.components.grid.ravel(), units.grid.ravel())
        return weights

    def heavy(self, weights: Array, goal: Goal) -> Array:
        """Which components are divided. None may be, if each is lighter than a part."""
        divided = np.zeros(len(weights), bool)
        sizes, targets, tolerance = self.components.sizes, goal.targets, goal.tolerance
        if not self.splits:
            divided[self.components.largest] = True
            return divided
        order = 1 + np.argsort(-weights[1:], kind="stable")[: len(targets)]
        ranked = np.sort(targets)[::-1]
        count = int(np.count_nonzero(weights[order] >= (1 - min(tolerance, 0.5)) * ranked[0]))
        if not count and len(order) == len(targets) and ranked[0] == ranked[-1]:
            return divided
        count = max(count, int(np.searchsorted(sizes[order].cumsum(), len(targets))) + 1)
        # A lighter one has a part of its own if that is no further out than the others are anyway.
        scaled = weights[order[:count]] * (targets.sum() / weights[order[:count]].sum())
        worst = misses(scaled, apportion(scaled, sizes[order[:count]], targets), targets).max()
        least = (1 - min(max(worst, tolerance), 0.5)) * ranked[-1]
        divided[order[:count]] = divided[order[weights[order] >= least]] = True
        return divided

    def contracted(self, weights: Array) -> tuple[Space, Array, Grid]:
        """A space of one cell for each islet, joined by bridges; its weights; each islet's cell."""
        pieces = self.components.grid
        crossings = self.space.crossings()
        anchors = np.zeros(len(weights), np.int32)
        anchors[pieces.ravel()[crossings.ravel()]] = crossings.ravel()
        inside, grid = np.zeros(pieces.shape, bool), np.zeros(pieces.shape, np.int64)
        inside.ravel()[anchors[1:]], grid.ravel()[anchors[1:]] = True, weights[1:]
        return Space(inside, self.space.wrap, anchors[pieces.ravel()[crossings]]), grid, anchors

    def _divide_islets(
        self, weights: Array, problem: Problem, rounding: Roughness | None
    ) -> Attempt:
        """With nothing to divide, whole islets are shared out."""
        land, grid, anchors = self.contracted(weights)
        units, goal = replace(problem.units, grid=grid), problem.goal
        usual = max(units.heaviest, int(np.median(weights[1:])))
        units = replace(units, heaviest=max(usual, int(weights.max())), ordinary=usual)
        shared = Problem(land, units, Goal.of(units, goal.targets, goal.tolerance))
        best = divide(shared, rounding, overall=goal)
        labels = relabelled(self.components.grid, np.append(0, best.labels.ravel()[anchors[1:]]))
        return best._replace(labels=labels, miss=goal.miss(best.loads))

    def may_gain_by_attaching(self, problem: Problem, split: Attempt) -> bool:
        """No island may be further above a part's target than the worst part is now."""
        weights, goal = self.weigh(problem.units), problem.goal
        weights[self.components.largest] = 0
        worst = np.abs(split.loads - goal.targets).max()
        has_room = self.components.sizes.max() >= len(goal.targets)
        return bool(has_room and weights.max() < goal.targets.max() + worst)


def _allowing_for(units: Units, islets: Array, parts: int) -> Units:
    """Splitting promises the heaviest islet, and aims at those that are too many to steer round."""
    usual = int(np.sort(islets)[-1 - parts]) // 2 if len(islets) > parts else 0
    ordinary = max(units.heaviest if units.ordinary is None else units.ordinary, usual)
    return replace(
        units, heaviest=max(units.heaviest, int(islets.max(initial=0))), ordinary=ordinary
    )


def best_division(problem: Problem, islands: Islands | None, rounding: Roughness | None) -> Attempt:
    """Parts afresh, in a space that is connected or has these islands."""
    tamed = problem.tamed()
    best = divide(tamed, rounding) if islands is None else islands.divide(tamed, rounding)
    if islands and islands.splits and best.miss and islands.may_gain_by_attaching(tamed, best):
        attached = replace(islands, splits=False).divide(tamed, rounding)
        best = attached if attached.miss < best.miss else best
    return problem.judged(best, tamed)


def report(problem: Problem, islands: Islands | None, best: Attempt) -> Grid:
    """The labels, after a warning to the user's line if they miss."""
    if best.miss:
        cause = _NARROW if islands is None else islands.cause(best, problem.units, problem.goal)
        complaint = problem.goal.complaint(best.loads, problem.units.worth)
        warnings.warn(f"{complaint}; {cause}", BalanceWarning, stacklevel=3)
    return best.labels
