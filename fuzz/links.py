"""Fuzzes `assemble` and `locate` with damaged tables, against their plain-Python twins."""

import sys

import atheris
import numpy as np
from link_checks import check_dropped, places
from oracles import plain_placement

with atheris.instrument_imports(include=["gridfast"]):
    from gridfast import GridError, assemble, generate, locate, reference
    from gridfast._core import cpu

EXTREMES = [-1, 0, -2, 2**31 - 1, -(2**31)]


def damaged_table(source):
    """Random bytes alone would hardly ever get past the first link."""
    shape = source.ConsumeIntInRange(1, 8), source.ConsumeIntInRange(1, 28)
    base = source.ConsumeIntInRange(0, 1)
    table = generate.links(shape, base=base, rng=source.ConsumeUInt(1))
    while source.remaining_bytes():
        kind, side = source.ConsumeIntInRange(0, 4), source.ConsumeIntInRange(0, 3)
        one, other = (source.ConsumeIntInRange(0, len(table) - 1) for _ in range(2))
        neighbour = int(table[one, side]) - base
        if kind >= 2 and 0 <= neighbour < len(table):
            table[neighbour, side ^ 1] = -1
        table[one, side] = [EXTREMES[other % 5], other + base, -1, other + base, -1][kind]
        if kind == 3:
            table[other, side ^ 1] = one + base
        if kind == 4 and len(table) > 1:
            table = table[:-1]
    return table, base


def or_none(job, *arguments, **options):
    try:
        return job(*arguments, **options)
    except GridError as error:
        assert "changed" not in str(error)  # noqa: PT017
        return None


def test_one(data):
    table, base = damaged_table(atheris.FuzzedDataProvider(data[:120]))
    expected = or_none(reference.assemble, table.tolist(), base=base)
    for path in cpu.available_paths():
        cpu.use_path(path)
        found = or_none(assemble, table.copy(), base=base)
        assert expected == (None if found is None else found.tolist())

    ids = np.arange(base, len(table) + base, dtype=np.int64)
    expected = plain_placement(table.tolist(), ids.tolist())
    spread = np.where(table == -1, -1, table.astype(np.int64) * 2**31)
    results = []
    for links, own in [(table, None), (table, ids), (spread, ids * 2**31)]:
        found = or_none(locate, links.copy(), ids=own, base=base)
        assert expected == (found and places(found))
        found = locate(links.copy(), ids=own, base=base, conflicts="drop")
        assert (expected is None) == bool(len(found.dropped))
        results.append((places(found), found.dropped.tolist()))
    assert results[0] == results[1] == results[2]
    check_dropped(spread, ids * 2**31, found)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one)
    atheris.Fuzz()
