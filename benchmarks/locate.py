"""`locate` beside an unchecked search in Numba, on slow inputs, and with wrong links."""

import time
from functools import partial

import numba
import numpy as np
import pandas
from link_inputs import chain, mislinked, ragged, with_ids
from timing import (
    Target,
    figure,
    figures_table,
    markdown_table,
    medians,
    milliseconds,
    targets_table,
)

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


def drop(links):
    return gridfast.locate(links, conflicts="drop")


def percent_in_place(found, truth):
    span = 2 * max(found.row.max(), found.col.max(), truth.row.max(), truth.col.max()) + 1
    keys = (found.group.astype(np.int64) * span + found.row - truth.row) * span
    counts = np.unique(keys + found.col - truth.col, return_counts=True)[1]
    return 100 * counts.max() / len(keys)


def wrong_links():
    square = generate.links(round(PIECES**0.5), rng=0)
    truth = gridfast.locate(square)
    cases = {  # the share, and whether it is mutual
        "10% from one side": (0.1, False),
        "20% from one side": (0.2, False),
        "1% mutual": (0.01, True),
        "5% mutual": (0.05, True),
    }
    tables = {"none": square} | {name: mislinked(square, *case) for name, case in cases.items()}
    calls = {name: lambda t=table: drop(t) for name, table in tables.items()}
    times = medians(calls | {"clean": lambda: gridfast.locate(square)})
    placed = {name: percent_in_place(drop(table), truth) for name, table in tables.items()}
    for name, share, mutual in [
        ("40% from one side", 0.4, False),
        ("20% mutual", 0.2, True),
        ("all", 1, False),
    ]:
        table, start = mislinked(square, share, mutual), time.perf_counter()
        found = drop(table)
        times[name] = time.perf_counter() - start
        placed[name] = percent_in_place(found, truth)
    rows = [
        (name, f"{share:.3f}", milliseconds(times[name]), figure(times[name] / times["clean"]))
        for name, share in placed.items()
    ]
    header = ["wrong links among 10^6 pieces", "in place, %", "ms", "times a clean table's"]
    return markdown_table(header, rows)


def growth():
    """The time of dropping links from ten times the pieces."""
    spoilt = {
        "20% from one side": lambda links: mislinked(links, 0.2, False),
        "all links wrong": lambda links: mislinked(links, 1, False),
        "the wrong `base`": lambda links: np.where(links > 0, links - 1, -1),
    }
    squares = [generate.links(round(count**0.5), rng=0) for count in (PIECES // 10, PIECES)]
    for name, spoil in spoilt.items():
        calls = {len(each): partial(drop, spoil(each)) for each in squares}
        small, large = medians(calls, rounds=3).values()
        yield Target(f"{name}: time of 10^6 pieces over 10^5", large / small, at_most=13)


def text_ids():
    numbers = generate.links(round(PIECES**0.5), rng=0)
    names = np.array([f"tile_{row:07}.png" for row in range(len(numbers))], object)
    links = np.where(numbers > 0, names[numbers - 1], "")

    def by_pandas():
        rows = pandas.Index(names).get_indexer(links.ravel())
        return gridfast.locate(rows.reshape(-1, 4), base=0)

    calls = {"names": partial(gridfast.locate, links, ids=names), "pandas": by_pandas}
    assert np.array_equal(*(call().row for call in calls.values()))
    ours, theirs = medians(calls, rounds=3).values()
    return Target("10^6 text ids: time over numbering them with pandas", ours / theirs, at_most=2)


def shapes_and_ids():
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
        "random 64-bit ids": with_ids(links, random.integers(2**63, size=count, dtype=np.int64)),
        "ids that are multiples of 2^32": with_ids(links, np.arange(count, dtype=np.int64) << 32),
        "consecutive ids from 10^12": with_ids(links, np.arange(count, dtype=np.int64) + 10**12),
    }
    for table, ids in same_shape.values():
        again = gridfast.locate(table, ids=ids)
        assert all(map(np.array_equal, (again.row, again.col), (found.row, found.col)))
    hostile = {
        "square": (generate.links(round(PIECES**0.5), rng=0), None),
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

    rows = [
        (
            name,
            f"{len(table):,}",
            milliseconds(times[name]),
            milliseconds(times.get(f"Numba {name}")),
        )
        for name, (table, _) in cases.items()
    ]
    return markdown_table(["input", "pieces", "`locate`, ms", "Numba, ms"], rows)


def report():
    targets = [*growth(), text_ids()]
    print(targets_table(*targets))
    return f"{shapes_and_ids()}\n\n{wrong_links()}\n\n{figures_table(*targets)}"
