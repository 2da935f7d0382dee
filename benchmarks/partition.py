"""Compares partition with graph partitioners, on rasters, small grids and volumes."""

import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import partitioners
import region_inputs as inputs
from memory import peak_of
from partitioners import CellGraph
from space_inputs import VOLUMES
from timing import (
    Result,
    Target,
    figure,
    figures_table,
    markdown_table,
    medians,
    milliseconds,
    targets_table,
)

import gridfast
from gridfast._core.types import Array, Grid, Mask

TOLERANCE = 0.01
GROUPS = {"rectangles": inputs.RECTANGLES, "masks": inputs.MASKS, "awkward masks": inputs.AWKWARD}
OCEAN_PEERS = {
    "METIS": partitioners.metis,
    "Scotch": partitioners.scotch,
    "KaMinPar": partitioners.kaminpar,
}


class Run(NamedTuple):
    seconds: float
    boundary: int
    valid: bool  # every part is connected and within what is allowed


class Case(NamedTuple):
    ours: Run
    peer: Run

    @property
    def speed(self) -> float:
        return self.peer.seconds / self.ours.seconds

    @property
    def length(self) -> float:
        return self.ours.boundary / self.peer.boundary


def judge(labels: Grid, weights: Array, parts: int, seconds: float, **space: object) -> Run:
    found = gridfast.measure(labels, weights, **space)
    target = found.weights.sum() / parts
    allowed = max(TOLERANCE * target, weights[labels > 0].max())
    connected = len(found.labels) == parts and (found.pieces == 1).all()
    valid = bool(connected and (abs(found.weights - target) <= allowed).all())
    return Run(seconds, found.boundary, valid)


def timed(call: Callable[[], object]) -> tuple[object, float]:
    """The result, and the median time. A call that takes over half a second is made once."""
    start = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - start
    return result, seconds if seconds > 0.5 else medians({"": call}, rounds=5, burst=0.004)[""]


def ours(weights: Array, mask: Mask | None, parts: int) -> Run:
    labels, seconds = timed(partial(gridfast.partition, weights, parts, mask=mask))
    return judge(labels, weights, parts, seconds)


def theirs(peer: partitioners.Partitioner, graph: CellGraph, weights: Array, parts: int) -> Run:
    blocks, seconds = timed(partial(peer, parts))
    return judge(graph.labels(blocks), weights, parts, seconds)


def beside_metis(weights: Array, mask: Mask | None, counts: tuple[int, ...]) -> list[Case]:
    graph = CellGraph(np.ones(weights.shape, bool) if mask is None else mask, weights)
    metis = partitioners.metis(graph, TOLERANCE)
    return [Case(ours(weights, mask, k), theirs(metis, graph, weights, k)) for k in counts]


def summary(name: str, cases: list[Case]) -> list[str]:
    assert all(case.ours.valid for case in cases), name
    mean = statistics.geometric_mean
    speeds, lengths = [case.speed for case in cases], [case.length for case in cases]
    return [
        name,
        milliseconds(mean(case.ours.seconds for case in cases)),
        f"{figure(mean(speeds))} ({figure(min(speeds))})",
        f"{mean(lengths):.2f} ({max(lengths):.2f})",
        f"{sum(case.peer.valid for case in cases)} of {len(cases)}",
    ]


def metis_table(memory: list[Result]) -> str:
    rows = []
    for name, makers in GROUPS.items():
        cases = [c for make in makers.values() for c in beside_metis(*make(), (2, 16, 97, 256))]
        rows.append(summary(name, cases))
    small = [inputs.small(side) for side in (16, 24, 32, 48, 64, 96, 128)]
    cases = [c for rasters in small for each in rasters for c in beside_metis(*each, (4, 16))]
    rows.append(summary("16 x 16 to 128 x 128", cases))
    for name, make in VOLUMES.items():
        mask = make()
        cases = beside_metis(mask, mask, (8, 64, 512))
        rows.append(summary(name, cases))
        peak = peak_of(partial(gridfast.partition, mask, 512, mask=mask))
        memory.append(Result(f"{name}: bytes a cell", peak / mask.size))
    header = ["input", "ms", "times METIS's speed", "boundary over METIS's", "METIS is valid in"]
    return markdown_table(header, rows)


def ocean_table(goals: list[Target]) -> str:
    mask = inputs.ocean()
    graph = CellGraph(mask)
    peers = {name: make(graph, TOLERANCE) for name, make in OCEAN_PEERS.items()}
    quality = partitioners.mt_kahypar(graph, TOLERANCE)
    rows = []
    for parts in 16, 256, 4096, 32768:
        own = ours(mask, mask, parts)
        runs = {name: theirs(peer, graph, mask, parts) for name, peer in peers.items()}
        fastest = min(runs, key=lambda name: runs[name].seconds)
        shortest = min(run.boundary for run in runs.values())
        speed = runs[fastest].seconds / own.seconds
        assert own.valid
        goals.append(Target(f"ocean in {parts}: speed", speed, at_least=10))
        # Its memory grows with the cells times the parts.
        mark = gridfast.measure(graph.labels(quality(parts))).boundary if parts <= 256 else None
        lengths = ["-" if each is None else f"{each:,}" for each in (own.boundary, shortest, mark)]
        peer = f"{milliseconds(runs[fastest].seconds)} ({fastest})"
        rows.append([f"{parts:,}", milliseconds(own.seconds), peer, figure(speed), *lengths])
    header = ["ocean, parts", "ms", "fastest peer", "lead", "boundary", "best peer's"]
    return markdown_table([*header, "Mt-KaHyPar's"], rows)


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    goals: list[Target] = []
    memory: list[Result] = []
    tables = [metis_table(memory), ocean_table(goals)]
    print(targets_table(*goals))
    return "\n\n".join([*tables, figures_table(*memory)])
