"""Compare partition with METIS, and time it on large inputs.

python benchmarks/partition.py [rectangles] [masks] [awkward] [scaling] [--only INPUT ...]
"""

import argparse
import re
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pymetis
import region_inputs as inputs
from timing import markdown_table, medians

import gridfast
from gridfast._types import Array, Grid, Mask

PARTS = (2, 16, 97, 256)
TOLERANCES = (0.01, 0.001)
# The inputs, the greatest boundary over METIS's, and the least speed over METIS's.
GROUPS = {
    "rectangles": (inputs.RECTANGLES, 0.95, 20),
    "masks": (inputs.MASKS, 1.05, 4),
    "awkward": (inputs.AWKWARD, 1.05, 4),
}
LARGE = {
    "gaussians": lambda side: (inputs.gaussians(side), None),
    "sponge": lambda side: (np.ones((side, side), np.int32), inputs.sponge(side)),
}


class Run(NamedTuple):
    seconds: float
    boundary: float
    imbalance: float
    connected: bool
    balanced: bool


def metis(weights: Array, mask: Mask | None, parts: int, seed: int) -> Grid:
    """Contiguous k-way METIS, given arrays that it need not copy."""
    inside = np.ones(weights.shape, bool) if mask is None else mask
    index = pymetis.zero_copy_dtype()
    ids = np.full(np.add(inside.shape, 2), -1, index)
    ids[1:-1, 1:-1][inside] = np.arange(np.count_nonzero(inside))
    sides = ids[:-2, 1:-1], ids[1:-1, :-2], ids[1:-1, 2:], ids[2:, 1:-1]
    neighbours = np.stack([side[inside] for side in sides], axis=1)
    present = neighbours >= 0
    starts = np.append(0, present.cumsum()[3::4]).astype(index, copy=False)
    _, found = pymetis.part_graph(
        parts,
        pymetis.CSRAdjacency(starts, neighbours[present]),
        vweights=weights[inside].astype(index),
        recursive=False,
        options=pymetis.Options(contig=1, seed=seed),
    )
    labels = np.zeros(inside.shape, np.int32)
    labels[inside] = np.asarray(found) + 1
    return labels


def judge(labels: Grid, weights: Array, parts: int, tolerance: float, seconds: float) -> Run:
    found = gridfast.measure(labels, weights)
    target = found.weights.sum() / parts
    allowed = max(tolerance * target, weights[labels > 0].max())
    return Run(
        seconds,
        found.boundary,
        found.imbalance,
        connected=len(found.labels) == parts and bool((found.pieces == 1).all()),
        balanced=bool((abs(found.weights - target) <= allowed).all()),
    )


def compare(weights: Array, mask: Mask | None, parts: int) -> tuple[Run, ...]:
    """METIS's median of three seeds, then partition at each tolerance. They take turns."""
    runs: list[list[Run]] = []
    for seed in 1, 2, 3:
        calls = [(partial(metis, weights, mask, parts, seed), TOLERANCES[0])]
        for tolerance in TOLERANCES:
            call = partial(gridfast.partition, weights, parts, mask=mask, tolerance=tolerance)
            calls.append((call, tolerance))
        runs.append([])
        for call, tolerance in calls:
            start = time.perf_counter()
            labels = call()
            runs[-1].append(judge(labels, weights, parts, tolerance, time.perf_counter() - start))
    return tuple(
        Run(*map(statistics.median, zip(*turns, strict=True))) for turns in zip(*runs, strict=True)
    )


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def report(group: str, cases: dict[tuple[str, int], tuple[Run, ...]]) -> None:
    _, longest, slowest = GROUPS[group]
    rows = [
        [
            *case,
            *(f"{run.seconds * 1e3:,.0f}" for run in (ours, peer)),
            *(f"{run.boundary:,}" for run in (ours, peer)),
            *(f"{run.imbalance:.1%}" for run in (ours, peer)),
        ]
        for case, (peer, ours, _) in cases.items()
    ]
    header = ["input", "parts", "ms", "METIS", "boundary", "METIS", "imbalance", "METIS"]
    print(f"\n## {group}\n\n{markdown_table(header, rows)}\n")
    rows = []
    for column, tolerance in enumerate(TOLERANCES, 1):
        pairs = [(runs[column], runs[0]) for runs in cases.values()]
        length = statistics.geometric_mean(ours.boundary / peer.boundary for ours, peer in pairs)
        speed = statistics.geometric_mean(peer.seconds / ours.seconds for ours, peer in pairs)
        connected = sum(ours.connected for ours, _ in pairs)
        balanced = sum(ours.balanced for ours, _ in pairs)
        rows.append(
            [
                tolerance,
                f"{connected} of {len(pairs)}, {verdict(connected == len(pairs))}",
                f"{balanced} of {len(pairs)}, {verdict(balanced == len(pairs))}",
                f"{length:.3f}, {verdict(length <= longest)}",
                f"{speed:.1f} x, {verdict(speed >= slowest)}",
            ]
        )
    targets = ["all connected", "all balanced", f"boundary <= {longest}", f"speed >= {slowest} x"]
    print(markdown_table(["tolerance", *targets], rows))


def resident(field: str) -> int:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def peak_bytes(weights: Array, mask: Mask | None, parts: int) -> int:
    """How far one call raises the resident memory, result included. Linux only."""
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    gridfast.partition(weights, parts, mask=mask)
    return resident("VmHWM") - before


def scaling(only: list[str] | None) -> None:
    rows = []
    for name in (name for name in LARGE if not only or name in only):
        for side in 1000, 3163:
            weights, mask = LARGE[name](side)
            for parts in 16, 256, 10_000:
                call = partial(gridfast.partition, weights, parts, mask=mask)
                seconds = medians({name: call}, rounds=3)[name]
                run = judge(call(), weights, parts, TOLERANCES[0], seconds)
                # A fresh process, which has no freed memory to reuse.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    peak = pool.submit(peak_bytes, weights, mask, parts).result() / weights.size
                rows.append(
                    [
                        name,
                        f"{weights.size:,}",
                        f"{parts:,}",
                        f"{seconds * 1e3:,.0f}",
                        verdict(run.connected and run.balanced),
                        f"{peak:.0f}, {verdict(peak <= 64)}",
                    ]
                )
    header = ["input", "cells", "parts", "ms", "connected and balanced", "bytes a cell <= 64"]
    print(f"\n## scaling\n\n{markdown_table(header, rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*GROUPS, "scaling"])
    parser.add_argument("--only", nargs="+", metavar="INPUT")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - {*GROUPS, "scaling"}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "pymetis")))
    for table in arguments.tables:
        if table == "scaling":
            scaling(arguments.only)
            continue
        cases = {}
        for name, make in GROUPS[table][0].items():
            if not arguments.only or name in arguments.only:
                weights, mask = make()
                cases |= {(name, parts): compare(weights, mask, parts) for parts in PARTS}
        if cases:
            report(table, cases)


if __name__ == "__main__":
    main()
