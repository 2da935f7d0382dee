"""Draws of the arguments that only `grow` has."""

import numpy as np

from region_cases import amounts, spaces
from region_cases.balance import held_weights, shared_out, sums_by
from region_cases.drawing import OMITTED, pick
from region_cases.ground import Ground, index_of


def draw_weights(rng, draft):
    if draft.hiding == "mask" and rng.random() < 0.6:
        return OMITTED
    return amounts.draw_weights(rng, draft)


def draw_hiding(rng, draft):
    """A graph has no mask of its own."""
    is_masked_graph = draft.inside.ndim == 1 and not draft.inside.all()
    return pick(rng, "nan", "masked") if is_masked_graph else spaces.draw_hiding(rng, draft)


def draw_space(rng, draft):
    mask = draft.drawn_space or spaces.draw_mask(rng, draft)
    return draft.inside.shape if mask is OMITTED else mask


def draw_seeds(rng, draft):
    nodes = Ground.of_draft(draft).nodes
    cells = np.argwhere(nodes if nodes.any() and rng.random() < 0.95 else draft.inside)
    count = amounts.draw_count(rng, len(cells))
    if rng.random() < 0.3:
        # Seeds in a huddle box each other in.
        gaps = abs(cells - cells[rng.integers(len(cells))]).sum(axis=1)
        cells = cells[np.argsort(gaps, kind="stable")[: count * pick(rng, 1, 2, 4)]]
    return rng.permutation(cells[:, 0] if nodes.ndim == 1 else cells)[:count]


def draw_sizes(rng, draft):
    """Mostly just under all that the seeds' pieces hold."""
    if rng.random() < 0.4:
        return OMITTED
    pieces = Ground.of_draft(draft).pieces
    held = held_weights(draft.inside if draft.weights is None else draft.weights, pieces > 0)
    rooms, homes = sums_by(pieces, held, pieces.max()), pieces[index_of(draft.seeds)]
    if not homes.all():
        return OMITTED
    cover = pick(rng, 0.1, 0.5, 0.85, 0.9, 0.95, 0.95, 0.99, 0.99, 0.999, 1, 1, 1.005, 1.2)
    is_even, sizes = rng.random() < 0.5, np.empty(len(homes))
    for home in np.unique(homes):
        count = np.count_nonzero(homes == home)
        parts = count if is_even else amounts.draw_shares(rng, count)
        sizes[homes == home] = shared_out(rooms[home - 1] * cover, parts)
        if draft.weights is None:
            spare = max(int(rooms[home - 1] * cover) - count, 0)
            ends = np.rint(shared_out(spare, parts).cumsum())
            sizes[homes == home] = 1 + np.diff(ends, prepend=0)
    sizes = sizes.astype(int) if draft.weights is None else np.maximum(sizes, held.max() * 1e-30)
    return sizes.min().item() if is_even and rng.random() < 0.5 else sizes


def draw_shares(rng, draft):
    if draft.sizes is not None or rng.random() < 0.5:
        return OMITTED
    return amounts.draw_shares(rng, len(draft.seeds))


def draw_cost(rng, draft):
    if rng.random() < 0.6:
        return OMITTED
    cost = amounts.retyped(rng, amounts.draw_field(rng, draft.inside.shape))
    cost[(cost == 0) & draft.inside] = 1
    return cost
