"""Tables of links for `locate`, and what must hold of the links that it drops."""

import numpy as np
from oracles import plain_placement


def places(found):
    return list(zip(found.row.tolist(), found.col.tolist(), found.group.tolist(), strict=True))


def chain(sides, shuffle):
    """Pieces linked both ways, each to the next through the next of `sides`; and their rows."""
    order = np.arange(len(sides) + 1)
    if shuffle:
        np.random.default_rng(0).shuffle(order)
    links = np.full((len(order), 4), -1, np.int32)
    links[order[:-1], sides] = order[1:] + 1
    links[order[1:], sides ^ 1] = order[:-1] + 1
    return links, order


def with_ids(links):
    """A table of ids from 1, with ids far apart instead."""
    ids = np.arange(1, len(links) + 1, dtype=np.int64) << 33
    return np.where(links == -1, -1, links.astype(np.int64) << 33), ids


def mislink(links, share, random, *, mutual):
    """Send a share of the links astray. Mutual ones trade partners, who then link back."""
    wrong = links.copy()
    chosen = (links > 0) & (random.random(links.shape) < share)
    if not mutual:
        wrong[chosen] = random.integers(len(links), size=chosen.sum()) + 1
        return wrong
    for back, side in (0, 1), (2, 3):
        (rows,) = chosen[:, side].nonzero()
        partners = links[random.permutation(rows), side]
        wrong[rows, side], wrong[partners - 1, back] = partners, rows + 1
    return wrong


def share_in_place(found, truth):
    """Of the pieces of the largest true group, the most that one shift puts right."""
    offsets = np.c_[found.group, found.row - truth.row, found.col - truth.col]
    offsets = offsets[truth.group == np.bincount(truth.group).argmax()]
    return np.unique(offsets, axis=0, return_counts=True)[1].max() / len(offsets)


def check_dropped(links, ids, found, *, restored=8):
    """The kept links give this placement, and each of some dropped ones contradicts them."""
    dropped = list(map(tuple, found.dropped.tolist()))
    assert dropped == sorted(set(dropped))
    kept, names = links.tolist(), list(map(int, ids))
    for row, side in dropped:
        assert kept[row][side] != -1
        kept[row][side] = -1
    assert plain_placement(kept, names) == places(found)
    for row, side in dropped[:: 1 + len(dropped) // restored]:
        kept[row][side] = int(links[row, side])
        assert plain_placement(kept, names) is None
        kept[row][side] = -1
