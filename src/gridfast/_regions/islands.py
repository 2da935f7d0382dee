"""Spaces in several components. Some are divided, and the others are islets that stay whole.

An islet's weight is carried by its anchor, a cell of a divided component, and it takes that cell's
label.
"""

from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, counted
from gridfast._core.remedies import option
from gridfast._core.types import Array, Grid
from gridfast._regions.apportion import apportion, misses
from gridfast._regions.attempts import Attempt
from gridfast._regions.division import Effort, divide
from gridfast._regions.space import Components, Space
from gridfast._regions.targets import Goal, Units, level_of

# An anchor carries at most this part of a target, or one islet, so that boundaries can steer round.
_ANCHORS_PER_PART = 32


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
class Islands:
    space: Space
    components: Components
    splits: bool  # whether every heavy component is divided, or only the largest

    def divide(self, units: Units, goal: Goal, effort: Effort) -> Attempt:
        weights = self.weigh(units)
        divided = self.heavy(weights, goal, effort.tolerance)
        if not divided.any():
            return self._divide_islets(weights, units, goal, effort)
        pieces = self.components.grid
        land = self.space.within(self.components.mask_of(divided))
        at_sea = self.space.inside ^ land.inside
        distances, ends = np.zeros(len(weights), np.int64), np.zeros((2, len(weights)), np.int32)
        islets = np.flatnonzero(~divided)[1:]
        if len(islets):
            land.engine.anchors(at_sea.ravel().view(np.uint8), pieces.ravel(), distances, ends)
        islets = islets[np.argsort(distances[islets], kind="stable")]
        ends, carried = ends.take(islets, axis=1), weights[islets]
        nearest = ends[1].copy()

        targets, start, counts, labels_of = goal.targets, None, None, None
        if self.splits:
            hosts = np.flatnonzero(divided)
            np.add.at(weights, pieces.ravel()[nearest], carried)
            homes = apportion(weights[hosts], self.components.sizes[hosts], targets)
            labels_of, counts = np.argsort(homes, kind="stable"), np.bincount(homes)
            targets = (targets * (weights[hosts] / np.bincount(homes, targets))[homes])[labels_of]
            firsts = np.zeros(len(weights), np.int32)
            firsts[hosts] = counts.cumsum() - counts + 1
            start = firsts.take(pieces)
        else:
            rest = units.total - int(carried.sum())
            carried = np.minimum(carried, level_of(carried, rest, targets.max() / units.total))

        if len(islets):
            capacity = max(goal.slacks.min(), targets.min() / _ANCHORS_PER_PART)
            if carried.sum() > targets.min():  # or else no part can be full of islets
                land.engine.spread_anchors(int(capacity), carried, ends)
            grid = land.inside.astype(np.int64) if units.grid is None else units.grid * land.inside
            np.add.at(grid.ravel(), ends[1], carried)
            total = units.total + int((carried - weights[islets]).sum())
            units = replace(units, grid=grid, total=total)
        if self.splits and len(islets):
            # Aim at the islets that are too many to steer round, and never beyond the heaviest.
            usual = np.sort(carried)[max(len(carried) - 1 - len(targets), 0)] // 2
            units = replace(units, heaviest=max(units.heaviest, int(usual)))
        local = Goal.of(units, len(targets), targets, effort.tolerance)
        best = self._divide_land(land, units, local, effort, start, counts, carried)

        labels, loads = best.labels, best.loads
        owners = np.zeros(len(weights), np.int32)
        owners[islets] = labels.ravel()[ends[1]]
        _send_home(owners, islets, labels.ravel()[nearest], carried, loads, local)
        np.add.at(loads, owners[islets] - 1, weights[islets] - carried)
        cells = np.flatnonzero(at_sea)
        labels.ravel()[cells] = owners.take(pieces.ravel()[cells])
        if labels_of is not None and (np.diff(labels_of) < 0).any():
            labels = np.append(0, labels_of + 1).astype(np.int32).take(labels)
            loads = loads[np.argsort(labels_of)]
        return Attempt(labels, loads, goal.miss(loads), best.work)

    def _divide_land(
        self,
        land: Space,
        units: Units,
        goal: Goal,
        effort: Effort,
        start: Grid | None,
        counts: Array | None,
        carried: Array,
    ) -> Attempt:
        """Splitting promises to balance only to the heaviest islet, but tries once for closer."""
        if not (self.splits and carried.max(initial=0) > units.heaviest):
            return divide(land, units, goal, effort, start, counts)
        best = divide(land, units, goal, replace(effort, retries=False), start, counts)
        units = replace(units, heaviest=int(carried.max()))
        goal = Goal.of(units, len(goal.targets), goal.targets, effort.tolerance)
        return divide(land, units, goal, effort, start, counts) if goal.miss(best.loads) else best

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
            return f"{island}, and no part spans two divided islands; {helps}"
        split = option("islands", "split")
        return f"with islands kept whole, {island}; {split} would divide it, and {helps}"

    def weigh(self, units: Units) -> Array:
        if units.grid is None:
            return self.components.sizes.copy()
        weights = np.zeros(len(self.components.sizes), np.int64)
        np.add.at(weights, self.components.grid.ravel(), units.grid.ravel())
        return weights

    def heavy(self, weights: Array, goal: Goal, tolerance: float) -> Array:
        """Which components are divided. None may be, if each is lighter than a part."""
        divided = np.zeros(len(weights), bool)
        sizes, targets = self.components.sizes, goal.targets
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

    def _divide_islets(self, weights: Array, units: Units, goal: Goal, effort: Effort) -> Attempt:
        """With nothing to divide, whole islets are shared out."""
        pieces = self.components.grid
        land, grid, anchors = self.contracted(weights)
        usual = int(np.median(weights[1:]))
        units = replace(units, grid=grid, heaviest=max(units.heaviest, usual))
        local = Goal.of(units, len(goal.targets), goal.targets, effort.tolerance)
        best = self._divide_land(land, units, local, effort, None, None, weights)
        owners = np.append(0, best.labels.ravel()[anchors[1:]]).astype(np.int32)
        return Attempt(owners.take(pieces), best.loads, goal.miss(best.loads), best.work)


def _send_home(
    owners: Grid, islets: Array, nearest: Grid, weights: Array, loads: Array, goal: Goal
) -> None:
    """Give each islet to the part nearest to it after all, where both parts stay in balance."""
    away = np.flatnonzero(owners[islets] != nearest)
    room, spare = (goal.high - loads).tolist(), (loads - goal.low).tolist()
    columns = islets[away], owners[islets[away]] - 1, nearest[away] - 1, weights[away]
    for islet, giver, taker, weight in zip(*(column.tolist() for column in columns), strict=True):
        if weight <= room[taker] and weight <= spare[giver]:
            owners[islet] = taker + 1
            for part, change in (giver, -weight), (taker, weight):
                room[part] -= change
                spare[part] += change
                loads[part] += change
