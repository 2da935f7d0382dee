"""The sweep's figures, on the installed build and one seed."""

import contextlib
import statistics
from functools import cache

from sweep import runner
from sweep.builds import Build
from sweep.cases import Draw
from sweep.families import FAMILIES
from timing import Target, figure, markdown_table, targets_table

SEED, DRAWS, TIMEOUT = 1230, 8, 60
COLUMNS = {"boundary": "boundary", "walk": "walk", "moved": "moved, %", "time": "ns a cell"}
# A family, one of its other figures, and the most that this should be.
FIGURES = [
    ("partition.round_population", "tendrils in 100 parts", 1),
    ("partition.round_population", "brickwork", 0.55),
    ("partition.round_coast", "brickwork", 0.55),
    ("partition.round_open", "brickwork", 0.55),
    ("partition.fold", "halo_over_no_fold", 1.1),
    ("grow.tolerance", "walk_over_least", 1.05),
    ("rebalance.territories", "seeds_lost", 0),
    ("rebalance.territories", "detour_over_before", 1.1),
    ("rebalance.series", "boundary_over_fresh", 1.15),
    ("rebalance.series", "halo_over_fresh", 1.4),
    ("rebalance.drift_short", "time_over_fresh", 5),
    ("rebalance.hot_spot", "time_over_fresh", 5),
    ("rebalance.count_change", "time_over_fresh", 5),
]


@cache
def draws_of(family: str, build: Build) -> list[dict[str, float]]:
    found = []
    for number in range(DRAWS):
        case = FAMILIES[family](Draw(SEED, family, number, build))
        (outcome,) = runner.run(case, build, None, fresh=True)
        assert not outcome.fault, (family, number, outcome.fault)
        tendrils = 100 * outcome.figures.get("tendrils", 0) / len(case.shares)
        more = {"tendrils in 100 parts": tendrils, "cells": case.mask.sum()}
        found.append(outcome.figures | more | {"solved": outcome.solved})
    return found


def summary(family: str, build: Build) -> list[str]:
    draws = draws_of(family, build)
    cells, solved = ([each[name] for each in draws] for name in ("cells", "solved"))
    row = [family, f"{min(cells):,} to {max(cells):,}", str(sum(solved))]
    for name in COLUMNS:
        values = [each[name] for each in draws if name in each]
        row.append(f"{figure(statistics.fmean(values))} ({figure(max(values))})" if values else "")
    return row


def report() -> str:
    rows, targets = [], []
    with contextlib.closing(Build(None, TIMEOUT)) as build:
        families = [summary(family, build) for family in FAMILIES]
        for family, name, most in FIGURES:
            values = [each[name] for each in draws_of(family, build)]
            rows.append([family, name, figure(statistics.fmean(values)), figure(max(values))])
            targets.append(Target(f"{family}, {name}: worst", max(values), at_most=most))
    print(targets_table(*targets))
    table = markdown_table(["family", "cells", f"solved of {DRAWS}", *COLUMNS.values()], families)
    return f"{table}\n\n{markdown_table(['family', 'figure', 'mean', 'worst'], rows)}"
