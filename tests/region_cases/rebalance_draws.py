"""Draws of the arguments that only `rebalance` has. No labels come from the engine itself."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from region_cases import amounts, spaces
from region_cases.balance import count_of, held_weights, sums_by
from region_cases.drawing import OMITTED, pick
from region_cases.ground import Ground


def draw_labels(rng, draft):
    inside, shape = draft.inside, draft.inside.shape
    count = amounts.draw_count_on(rng, Ground.of_draft(draft))
    match pick(rng, "nearest", "nearest", "nearest", "ribbons", "blocks", "noise"):
        case "nearest":
            labels = _nearest_seeds(rng, draft, count)
        case "ribbons":
            labels = 1 + (inside.cumsum().reshape(shape) - 1) * count // inside.sum()
        case "blocks":
            corners = np.indices(shape) // max(round((inside.size / count) ** (1 / len(shape))), 1)
            labels = 1 + np.ravel_multi_index(tuple(corners), shape) % amounts.MOST_REGIONS
        case "noise":
            labels = rng.integers(1, count + 1, shape)
    # Labels may stray outside, or leave gaps inside, where another argument says what is inside.
    has_mask = draft.mask is not None
    if draft.hiding == "labels" or rng.random() < 0.8:
        labels = labels * inside
    if has_mask and rng.random() < 0.3:
        labels = labels * (rng.random(shape) < pick(rng, 0.1, 0.9))
    if not has_mask:
        labels[inside & (labels == 0)] = 1
    labels = np.searchsorted(np.union1d(labels, 0), labels)
    if rng.random() < 0.01:
        labels[labels == labels.max()] += 1
    labels[labels == 0] = pick(rng, 0, 0, -1)
    return labels.astype(pick(rng, "i4", "i4", "i8", "i2"))


def draw_hiding(rng, draft):
    return pick(rng, "labels", spaces.draw_hiding(rng, draft), spaces.draw_hiding(rng, draft))


def draw_parts(rng, draft):
    count = max(int(draft.labels.max()), 1)
    match pick(rng, "same", "same", "same", "count", "shares", "loads", "drift"):
        case "same":
            return pick(rng, OMITTED, OMITTED, count)
        case "count":
            other = amounts.draw_count_on(rng, Ground.of_draft(draft))
            return pick(rng, count + 1, max(count - 1, 1), other, other)
        case "shares":
            return amounts.draw_shares(rng, count)
        case kind:
            # The labels are balanced already, or nearly so.
            held = held_weights(draft.weights, draft.inside)
            loads = sums_by(draft.labels.clip(0), held / held.max(), count) + 1e-30
            return loads if kind == "loads" else loads * rng.uniform(0.8, 1.2, count)


def draw_seeds(rng, draft):
    """Mostly a cell of each region that has one. The others are anywhere inside."""
    if rng.random() < 0.7:
        return OMITTED
    count = count_of(max(draft.labels.max(), 1) if draft.parts is None else draft.parts)
    count += rng.random() < 0.03
    cells = rng.permutation(np.argwhere(Ground.of_draft(draft).nodes))
    if count > len(cells):
        return OMITTED
    regions, firsts = np.unique(draft.labels[tuple(cells.T)], return_index=True)
    at_home = (
        (regions > 0) & (regions <= count) & (rng.random(len(regions)) < pick(rng, 1, 1, 0.8, 0))
    )
    chosen = np.full(count, -1)
    chosen[regions[at_home] - 1] = firsts[at_home]
    spare = np.setdiff1d(np.arange(len(cells)), chosen)
    chosen[chosen < 0] = spare[: np.count_nonzero(chosen < 0)]
    return cells[chosen, 0] if draft.inside.ndim == 1 else cells[chosen]


def draw_style(rng, draft):
    if draft.seeds is None:
        return pick(rng, OMITTED, OMITTED, "short", "round")
    return "short" if rng.random() < 0.05 else pick(rng, OMITTED, "round")


def _nearest_seeds(rng, draft, count):
    """Connected regions, and 0 in pieces with no seed."""
    inside, (one, other) = draft.inside, Ground.of_draft(draft).edges.astype(np.int32)
    # Lengths that differ leave SciPy no tie to break.
    graph = sparse.csr_array((1 + rng.random(len(one)), (one, other)), (inside.size,) * 2)
    seeds = rng.permutation(np.flatnonzero(inside))[:count]
    *_, sources = csgraph.dijkstra(graph, False, seeds, return_predecessors=True, min_only=True)
    return (sources + 1).clip(0).reshape(inside.shape)
