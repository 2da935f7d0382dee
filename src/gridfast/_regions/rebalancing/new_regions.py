"""Makes room for new regions, by dividing old ones where there is weight to spare."""

from collections.abc import Iterator

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._regions.partitioning.pools import Pools, divided_among
from gridfast._regions.problem import Problem
from gridfast._regions.roughness import Roughness


def with_new_regions(
    problem: Problem, labels: Grid, pieces: Array, rounding: Roughness | None
) -> Grid:
    """Labels in which every region has cells. `pieces` says which component each belongs in."""
    targets = problem.goal.targets
    cells, loads, centres = _survey(problem, labels)
    # Never 0, so that there is always somewhere to choose.
    surplus = np.maximum(loads - targets, targets.min() * 1e-9)
    families: list[Array] = []
    for piece in np.unique(pieces[cells == 0]):
        old, new = (np.flatnonzero((pieces == piece) & has) for has in (cells > 0, cells == 0))
        families.extend(_families(old, new, centres, surplus, cells - 1))
    return divided_among(Pools.of(families), problem, labels, loads, rounding)


def _survey(problem: Problem, labels: Grid) -> tuple[Array, Array, Array]:
    """Each region's cells, load and centre, from its runs, which are far fewer than its cells."""
    weights, count = problem.weighing.flat, len(problem.goal.targets)
    begins = np.ones(labels.shape, bool)
    np.not_equal(labels[..., 1:], labels[..., :-1], out=begins[..., 1:])
    starts = np.flatnonzero(begins)
    owners, lengths = labels.ravel()[starts], np.diff(starts, append=labels.size)

    def by_region(values: Array) -> Array:
        return np.bincount(owners, values, count + 1)[1:]

    cells = by_region(lengths).astype(np.int64)
    loads = cells if weights is None else by_region(np.add.reduceat(weights, starts))
    middles = problem.domain.points_of(starts + lengths // 2).T
    moments = np.column_stack([by_region(at * lengths) for at in middles])
    return cells, loads, moments / np.maximum(cells, 1)[:, None]


def _families(
    old: Array, new: Array, centres: Array, surplus: Array, room: Array
) -> Iterator[Array]:
    """Each host, followed by its share of the new regions.

    The old regions are halved, and the new ones go to each half by its surplus. A last one goes to
    the region nearest the middle of the surplus, from where it has least far to draw.
    """
    waiting = [(old, new)]
    while waiting:
        old, new = waiting.pop()
        old = old[room[old] > 0]
        if len(new) == 1:
            pull = (surplus[old] / surplus[old].max()) ** 2
            middle = (centres[old] * pull[:, None]).sum(axis=0) / pull.sum()
            old = old[[((centres[old] - middle) ** 2).sum(axis=1).argmin()]]
        if len(old) == 1:
            yield np.append(old, new)
            continue
        old = old[np.argsort(centres[old, np.ptp(centres[old], axis=0).argmax()], kind="stable")]
        half = len(old) // 2
        share = round(len(new) * surplus[old[:half]].sum() / surplus[old].sum())
        share = min(max(share, len(new) - room[old[half:]].sum()), room[old[:half]].sum())
        halves = (old[:half], new[:share]), (old[half:], new[share:])
        waiting.extend(pair for pair in halves if len(pair[1]))
