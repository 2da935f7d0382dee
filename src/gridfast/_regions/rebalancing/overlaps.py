"""How two labellings of one grid overlap, and how to number one to agree with the other."""

from typing import NamedTuple

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.weights import Weighing
from gridfast._space.labels import after_zero


class Overlaps(NamedTuple):
    """Each pair of labels that share cells, the heaviest first, and then the largest."""

    first: Array
    second: Array
    weights: Array

    @classmethod
    def of(cls, first: Grid, second: Grid, grid: Array | None) -> "Overlaps":
        """Cells that are 0 in `first` do not count. `grid` has their weights, or is None."""
        a, b = first.ravel(), second.ravel()
        # By runs, which are far fewer to sort than cells.
        starts = after_zero(1 + np.flatnonzero((a[1:] != a[:-1]) | (b[1:] != b[:-1])))
        cells = np.diff(starts, append=a.size)
        weights = cells if grid is None else np.add.reduceat(grid.ravel(), starts)
        keys = a[starts].astype(np.int64) << 32 | np.maximum(b[starts], 0)
        pairs, kinds = np.unique(keys, return_inverse=True)
        weights, cells = np.bincount(kinds, weights), np.bincount(kinds, cells)
        order = np.lexsort((-cells, -weights))
        order = order[pairs[order] >> 32 > 0]
        return cls(pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, weights[order])


def first_match(keys: Array, values: Array, count: int) -> Array:
    """For each key below `count`, the first of the values that stand beside it, or else 0."""
    matches = np.zeros(count, np.int32)
    present, places = np.unique(keys, return_index=True)
    matches[present] = values[places]
    return matches


def best_numbers(labels: Grid, home: Grid, weighing: Weighing, targets: Array) -> Grid:
    """A new number for each label, among those of the same target, that leaves most at home."""
    count, sizes = len(targets), [0, *targets.tolist()]
    numbers, taken = [0] * (count + 1), [False] * (count + 1)
    overlaps = Overlaps.of(labels, home, weighing.grid)
    for label, old in zip(overlaps.first.tolist(), overlaps.second.tolist(), strict=True):
        if 0 < old <= count and sizes[label] == sizes[old] and not (numbers[label] or taken[old]):
            numbers[label], taken[old] = old, True
    found, by_size = np.array(numbers, np.int32), 1 + np.argsort(targets, kind="stable")
    found[by_size[found[by_size] == 0]] = by_size[~np.array(taken)[by_size]]
    return found
