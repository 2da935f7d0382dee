"""Tables of links for `locate`: awkward shapes, ids of their own, and wrong links."""

import numpy as np

from gridfast import generate


def ragged(pieces):
    fraction = generate.outline(300, rng=1).mean()
    return generate.pieces(generate.outline(round((pieces / fraction) ** 0.5), rng=1), rng=2)


def chain(sides):
    """Shuffled pieces, each linked both ways to the next through the next of `sides`."""
    order = np.random.default_rng(3).permutation(len(sides) + 1).astype(np.int32)
    links = np.full((len(order), 4), -1, np.int32)
    links[order[:-1], sides] = order[1:] + 1
    links[order[1:], sides ^ 1] = order[:-1] + 1
    return links


def with_ids(links, ids):
    return np.where(links == -1, -1, ids[links - 1]), ids


def mislinked(links, share, mutual):
    """A share of the links goes to random pieces, or trades partners with both ends agreeing."""
    random, wrong = np.random.default_rng(5), links.copy()
    chosen = (links > 0) & (random.random(links.shape, np.float32) < share)
    if not mutual:
        wrong[chosen] = random.integers(len(links), size=chosen.sum()) + 1
        return wrong
    for back, side in (0, 1), (2, 3):
        (rows,) = chosen[:, side].nonzero()
        partners = links[random.permutation(rows), side]
        wrong[rows, side], wrong[partners - 1, back] = partners, rows + 1
    return wrong
