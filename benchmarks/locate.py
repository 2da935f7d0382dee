"""`locate` beside an unchecked breadth-first search in Numba, and on inputs meant to be slow."""

import numba
import numpy as np
from timing import Target, markdown_table, medians, milliseconds, targets_table

import gridfast
from gridfast import generate

PIECES = 10**6


@numba.njit
def numba_locate(links):
    """Follows links forwards and checks nothing. It does not shift the groups."""
    count = len(links)
    place = np.zeros((count, 3), np.int32)
    queue = np.empty(count, np.int32)
    groups = 0
    for first in range(count):
        if place[first, 2]:
            continue
        groups += 1
        place[first, 2] = groups
        queue[0], head, tail = first, 0, 1
        while head < tail:
            piece = queue[head]
            head += 1
            for side in range(4):
                other = links[piece, side] - 1
                if other >= 0 and not place[other, 2]:
                    place[other, 0] = place[piece, 0] + (side == 1) - (side == 0)
                    place[other, 1] = place[piece, 1] + (side == 3) - (side == 2)
                    place[other, 2] = groups
                    queue[tail] = other
                    tail += 1
    return place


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


def report():
    random = np.random.default_rng(4)
    links = ragged(PIECES)
    count = len(links)
    found, peer = gridfast.locate(links), numba_locate(links)
    assert np.array_equal(found.group, peer[:, 2])
    for ours, theirs in ((found.row, peer[:, 0]), (found.col, peer[:, 1])):
        assert np.ptp((ours - theirs)[found.group == 1]) == 0

    north_east, either = links.copy(), links.copy()
    north_east[:, 1:3] = -1
    rows, sides = np.nonzero(links[:, 1::2] != -1)
    sides, backwards = 2 * sides + 1, random.random(len(rows)) < 0.5
    either[np.where(backwards, links[rows, sides] - 1, rows), sides ^ backwards] = -1
    same_shape = {
        "ragged outline, links from both sides": (links, None),
        "north and east links only": (north_east, None),
        "each link from a random side": (either, None),
        "random 64-bit ids": with_ids(links, random.integers(2**63, size=count)),
        "ids that are multiples of 2^32": with_ids(links, np.arange(count) << 32),
        "consecutive ids from 10^12": with_ids(links, np.arange(count) + 10**12),
    }
    for table, ids in same_shape.values():
        again = gridfast.locate(table, ids=ids)
        assert all(map(np.array_equal, (again.row, again.col), (found.row, found.col)))
    hostile = {
        "one long chain": (chain(np.full(PIECES - 1, 3)), None),
        "diagonal staircase": (chain(np.arange(PIECES - 1) % 2 * 2 + 1), None),
        "single pieces": (np.full((PIECES, 4), -1, np.int32), None),
        "ragged outline, 10^7 pieces": (ragged(10 * PIECES), None),
    }
    cases = same_shape | hostile
    calls = {name: lambda t=t, i=i: gridfast.locate(t, ids=i) for name, (t, i) in cases.items()}
    peers = {name: table for name, (table, _) in hostile.items()} | {next(iter(cases)): links}
    calls |= {f"Numba {name}": lambda t=table: numba_locate(t) for name, table in peers.items()}
    times = medians(calls)
    plain, *others = (times[name] for name in same_shape)

    rows = [
        (
            name,
            f"{len(table):,}",
            milliseconds(times[name]),
            milliseconds(times.get(f"Numba {name}")),
        )
        for name, (table, _) in cases.items()
    ]
    targets = targets_table(
        Target("faster than Numba", times[f"Numba {next(iter(cases))}"] / plain, at_least=1.5),
        Target("one-sided links over two-sided, worst", max(others[:2]) / plain, at_most=3),
        Target("64-bit ids over plain ids, worst", max(others[2:]) / plain, at_most=3),
    )
    return markdown_table(["input", "pieces", "`locate`, ms", "Numba, ms"], rows) + "\n\n" + targets
