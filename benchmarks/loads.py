"""Several weights at once: ranks and territories beside `gpmetis`, and survey areas."""

import shutil
import statistics
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import load_inputs
import mesh_inputs
import numpy as np
import region_inputs
from load_inputs import Loaded
from partitioners import CellGraph, gpmetis
from timing import Target, figure, figures_table, markdown_table, targets_table

import gridfast
from gridfast._core.types import Grid

TOLERANCE, SEED = 0.03, 27
mean = statistics.geometric_mean


def rank_cases(rng: np.random.Generator) -> Iterator[tuple[str, Loaded, tuple[int, ...]]]:
    ocean = load_inputs.ocean(region_inputs.ocean(), rng)
    for count in 2, 3, 4:
        yield "ocean", ocean.first(count), (16, 200, 1000, 4096)
    meshes = {
        "vertices of triangles": mesh_inputs.vertices(120_000, 2),
        "tetrahedra": mesh_inputs.simplices(25_000, 3),
    }
    for name, mesh in meshes.items():
        yield f"{name}, materials", load_inputs.materials(mesh, rng).first(2), (16, 100, 500)
        yield f"{name}, phases", load_inputs.phases(mesh, rng), (16, 100, 500)


def as_file(loaded: Loaded) -> tuple[CellGraph, AbstractContextManager[Path]]:
    space, first = loaded.space, next(iter(loaded.weights.values()))
    graph = CellGraph(first > 0) if first.ndim > 1 else CellGraph.of_edges(len(first), space.edges)
    graph.weights = np.column_stack([each[graph.mask] for each in loaded.weights.values()])
    return graph, graph.as_file()


def measured(labels: Grid, loaded: Loaded) -> gridfast.Measurement:
    return gridfast.measure(labels, loaded.weights, space=loaded.space)


def race(loaded: Loaded, graph: CellGraph, path: Path, parts: int) -> list[float]:
    """They take turns. Returns our seconds, METIS's over those, and both results' figures."""
    ours, theirs = [], []
    while len(ours) < (3 if sum(theirs) < 5 else 1):
        blocks, seconds = gpmetis(path, parts)
        start = time.perf_counter()
        labels = gridfast.partition(
            loaded.weights, parts, space=loaded.space, tolerance=TOLERANCE, connected=False
        )
        ours.append(time.perf_counter() - start)
        theirs.append(seconds)
    found, peer = measured(labels, loaded), measured(graph.labels(blocks), loaded)
    seconds = statistics.median(ours)
    speed, cut = statistics.median(theirs) / seconds, found.boundary / peer.boundary
    return [seconds, speed, cut, found.imbalance, peer.imbalance, found.pieces.mean()]


def ranks(rng: np.random.Generator) -> tuple[str, list[Target]]:
    rows, races = [], []
    for name, loaded, counts in rank_cases(rng):
        graph, file = as_file(loaded)
        with file as path:
            for parts in counts:
                races.append(found := race(loaded, graph, path, parts))
                sizes = f"{graph.mask.sum():,}", len(loaded.weights), f"{parts:,}"
                balance = f"{found[3]:.1%}", f"{found[4]:.0%}"
                rows.append([name, *sizes, *map(figure, found[:3]), *balance, figure(found[5])])
    _, speeds, cuts, misses, *_ = np.transpose(races)
    header = ["input", "cells", "weights", "parts", "seconds", "times METIS's speed", "cut"]
    return markdown_table([*header, "imbalance", "METIS's", "pieces a part"], rows), [
        Target("ranks: the worst imbalance", misses.max(), at_most=TOLERANCE),
        Target("cut over METIS's, mean", mean(cuts), at_most=1),
        Target("worst", cuts.max(), at_most=1),
        Target("times METIS's speed, mean", mean(speeds), at_least=3),
        Target("least", speeds.min(), at_least=3),
    ]


def territories(rng: np.random.Generator) -> list[Target]:
    met = np.zeros(4, int)
    for loaded, parts in load_inputs.planted(20, rng):
        options = {"space": loaded.space, "tolerance": TOLERANCE}
        graph, file = as_file(loaded)
        with file as path:
            peer = graph.labels(gpmetis(path, parts, "-contig")[0])
        ways = {"strict": True, "effort": 1}, {"strict": True}, {"effort": 1}
        found = [gridfast.partition(loaded.weights, parts, **options, **way) for way in ways]
        results = [measured(labels, loaded) for labels in [*found, peer]]
        met += [each.imbalance <= TOLERANCE and each.pieces.max() == 1 for each in results]
    return [
        Target("territories: of 20, within 3% with `strict` and `effort=1`", met[0], at_least=19),
        Target("with only `strict`", met[1], at_least=0),
        Target("with only `effort=1`", met[2], at_least=19),
        Target("by `gpmetis -contig`", met[3], at_least=0),
    ]


def survey_areas(rng: np.random.Generator) -> tuple[str, list[Target]]:
    rows, ratios = [], []
    for name, people, land, most_people, most_cells in load_inputs.surveys(rng):
        districts = gridfast.partition(land, 12, mask=land, roughness=0.5, rng=rng)
        weights = {"people": people, "area": land}
        caps = {"people": (None, most_people), "area": (None, most_cells)}
        start = time.perf_counter()
        labels = gridfast.partition(weights, limits=caps, within=districts, style="round")
        seconds, found = time.perf_counter() - start, gridfast.measure(labels, people)
        assert found.weights.max() <= most_people * (1 + 1e-9)
        assert (found.cells.max() <= most_cells, found.pieces.max()) == (True, 1)
        ratios.append(labels.max() / np.maximum(people / most_people, 1 / most_cells)[land].sum())
        sizes = (f"{each:,}" for each in (land.sum(), most_people, most_cells, labels.max()))
        rows.append([name, *sizes, figure(ratios[-1]), figure(seconds)])
    header = ["people", "cells", "cap on people", "on cells", "parts", "over the sum", "seconds"]
    worst = Target("survey areas: parts over the sum, worst", max(ratios), at_most=1.06)
    return markdown_table(header, rows), [worst]


def report() -> str:
    if not shutil.which("gpmetis"):
        sys.exit("this needs the program gpmetis, which is in Debian's package metis")
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    first, second, third = np.random.default_rng(SEED).spawn(3)
    (rank_table, rank_targets), (survey_table, survey_targets) = ranks(first), survey_areas(third)
    targets = [*rank_targets, *territories(second)]
    print(targets_table(*targets, *survey_targets))
    return "\n\n".join([rank_table, figures_table(*targets[1:]), survey_table])
