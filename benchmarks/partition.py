"""Compares partition with METIS, and times it on large inputs. Takes about five minutes."""

import statistics
import time
import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
import pymetis
import region_inputs as inputs
from memory import peak_of
from timing import Target, markdown_table, medians, milliseconds, targets_table

import gridfast
from gridfast._core.types import Array, Grid, Mask

PARTS = (2, 16, 97, 256)
TOLERANCES = (0.01, 0.001)
GROUPS = {"rectangles": inputs.RECTANGLES, "masks": inputs.MASKS, "awkward": inputs.AWKWARD}
LENGTH_TARGETS = {"rectangles": {"at_most": 0.95}, "masks": {"at_most": 1.05, "aim": 1}}
SPEED_TARGETS = {"rectangles": {"at_least": 20}, "masks": {"at_least": 4, "aim": 20}}
LARGE = {
    "gaussians": lambda side: (inputs.gaussians(side), None),
    "sponge": lambda side: (np.ones((side, side), np.int32), inputs.sponge(side)),
}


class Run(NamedTuple):
    seconds: float
    boundary: float
    imbalance: float
    valid: bool  # every part is connected and within what is allowed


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
    connected = len(found.labels) == parts and (found.pieces == 1).all()
    valid = bool(connected and (abs(found.weights - target) <= allowed).all())
    return Run(seconds, found.boundary, found.imbalance, valid)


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


def compare_on(group: str, name: str) -> dict[tuple[str, int], tuple[Run, ...]]:
    weights, mask = GROUPS[group][name]()
    return {(name, parts): compare(weights, mask, parts) for parts in PARTS}


def targets(group: str, cases: list[tuple[Run, ...]]) -> list[Target]:
    kind = "rectangles" if group == "rectangles" else "masks"
    found = []
    for column, tolerance in enumerate(TOLERANCES, 1):
        pairs = [(runs[column], runs[0]) for runs in cases]
        length = statistics.geometric_mean(ours.boundary / peer.boundary for ours, peer in pairs)
        speed = statistics.geometric_mean(peer.seconds / ours.seconds for ours, peer in pairs)
        valid = statistics.mean(100 * ours.valid for ours, _ in pairs)
        name = f"{group}, tolerance {tolerance}"
        found += [
            Target(f"{name}: % of cases connected and balanced", valid, at_least=100),
            Target(f"{name}: boundary over METIS's", length, **LENGTH_TARGETS[kind]),
            Target(f"{name}: speed over METIS's", speed, **SPEED_TARGETS[kind]),
        ]
    return found


def case_table(cases: dict[tuple[str, int], tuple[Run, ...]]) -> str:
    rows = [
        [
            *case,
            *(milliseconds(run.seconds) for run in (ours, peer)),
            *(f"{run.boundary:,}" for run in (ours, peer)),
            *(f"{run.imbalance:.1%}" for run in (ours, peer)),
        ]
        for case, (peer, ours, _) in cases.items()
    ]
    header = ["input", "parts", "ms", "METIS", "boundary", "METIS", "imbalance", "METIS"]
    return markdown_table(header, rows)


def scale(name: str, side: int) -> list[tuple[str, int, int, Run, float]]:
    """For each number of parts: the input, its cells, the parts, the run and the bytes a cell."""
    weights, mask = LARGE[name](side)
    results = []
    for parts in 16, 256, 10_000:
        call = partial(gridfast.partition, weights, parts, mask=mask)
        run = judge(call(), weights, parts, TOLERANCES[0], medians({name: call}, rounds=3)[name])
        results.append((name, weights.size, parts, run, peak_of(call) / weights.size))
    return results


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    goals, cases = [], {}
    for group, makers in GROUPS.items():
        found = {case: runs for name in makers for case, runs in compare_on(group, name).items()}
        goals += targets(group, list(found.values()))
        cases |= found
    large = [result for name in LARGE for side in (1000, 3163) for result in scale(name, side)]
    goals.append(Target("large: peak bytes a cell", max(peak for *_, peak in large), at_most=64))
    rows = [
        [name, f"{cells:,}", f"{parts:,}", milliseconds(run.seconds), f"{peak:.0f}", run.valid]
        for name, cells, parts, run, peak in large
    ]
    header = ["input", "cells", "parts", "ms", "bytes a cell", "connected and balanced"]
    return "\n\n".join([targets_table(*goals), case_table(cases), markdown_table(header, rows)])
