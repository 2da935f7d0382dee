"""Compares partition with graph partitioners on meshes, and times units, districts and spacing."""

import statistics
import warnings
from collections.abc import Iterator
from functools import partial

import mesh_inputs
import numpy as np
import partitioners
import region_inputs
from memory import peak_of
from mesh_inputs import Mesh
from partition import TOLERANCE, timed
from partitioners import CellGraph
from timing import Target, figure, figures_table, markdown_table, medians, targets_table

import gridfast
from gridfast import Space
from gridfast._core.types import Grid

mean = statistics.geometric_mean


def race(mesh: Mesh, counts: tuple[int, ...], peers: dict) -> Iterator[dict[str, float]]:
    """For each count, every peer's time over gridfast's, and gridfast's cut over the peer's."""
    graph = CellGraph.of_edges(*mesh)
    space, building = timed(partial(Space.graph, mesh[1], cells=mesh[0]))
    solvers = {name: make(graph, TOLERANCE) for name, make in peers.items()}
    for parts in counts:
        labels, seconds = timed(partial(gridfast.partition, None, parts, space=space))
        own = gridfast.measure(labels, space=space)
        assert own.pieces.max() == 1
        assert own.imbalance <= max(TOLERANCE, parts / mesh[0])  # or within one cell
        found = {"ms": 1e3 * seconds, "building": 1e3 * building}
        for name, solve in solvers.items():
            blocks, theirs = timed(partial(solve, parts))
            cut = gridfast.measure(graph.labels(blocks), space=space).boundary
            found |= {name: theirs / seconds, f"{name} cut": own.boundary / cut}
        yield found


def mesh_table(goals: list[Target]) -> str:
    both = {"METIS": partitioners.metis, "KaMinPar": partitioners.kaminpar}
    inputs = [(name, make, (8, 64, 512), both) for name, make in mesh_inputs.MESHES.items()]
    inputs.append(("quadrilaterals", mesh_inputs.LARGEST, (256,), {"METIS": partitioners.metis}))
    names = "building", "ms", "METIS", "METIS cut", "KaMinPar", "KaMinPar cut"
    rows, everything = [], []
    for name, make, counts, peers in inputs:
        mesh = make()
        for order, each in ("own", mesh), ("random", mesh_inputs.shuffled(mesh)):
            everything += (cases := list(race(each, counts, peers)))
            means = (figure(mean(c[n] for c in cases)) if n in cases[0] else "-" for n in names)
            rows.append([name, f"{mesh[0]:,}", order, *means])
    speeds, cuts = ([case[name] for case in everything] for name in ("METIS", "METIS cut"))
    goals += [
        Target("cut over METIS's, mean", mean(cuts), at_most=0.95),
        Target("cut over METIS's, worst", max(cuts), at_most=1.1),
        Target("times METIS's speed, mean", mean(speeds), at_least=2, aim=5),
        Target("times METIS's speed, worst", min(speeds), at_least=2, aim=5),
    ]
    header = ["cells", "count", "order", "`Space`, ms", "`partition`, ms", "times METIS's speed"]
    return markdown_table([*header, "cut", "times KaMinPar's", "cut"], rows)


def ghosts_between_nodes(labels: Grid, space: Space, per_node: int) -> int:
    pairs = gridfast.halos(labels, space=space).items()
    return sum(len(at) for (a, b), at in pairs if (a - 1) // per_node != (b - 1) // per_node)


def mesh_figures() -> Iterator[Target]:
    memory, growth, ghosts = [], [], []
    for make in mesh_inputs.MESHES.values():
        count, edges = make()
        space = Space.graph(edges, cells=count)
        memory.append(peak_of(partial(gridfast.partition, None, 64, space=space)) / len(edges))
        before = gridfast.partition(None, 64, space=space)
        busier = 1 + 0.5 * (gridfast.partition(None, 11, space=space) == 4)
        after = gridfast.rebalance(before, busier, space=space)
        old, new = (gridfast.measure(each, space=space).boundary for each in (before, after))
        growth.append(new / old)
        graph = CellGraph.of_edges(count, edges)
        nodes = gridfast.partition(None, 16, space=space, tolerance=TOLERANCE / 2)
        ours = gridfast.partition(None, 512, space=space, within=nodes)
        flat = graph.labels(partitioners.metis(graph, TOLERANCE)(512))
        ghosts.append(ghosts_between_nodes(ours, space, 32) / ghosts_between_nodes(flat, space, 32))
    yield Target("bytes an edge in `partition`, worst", max(memory), at_most=60)
    yield Target("boundary after `rebalance` over before, worst", max(growth), at_most=1.15)
    yield Target("ghosts between nodes over METIS's, worst", max(ghosts), at_most=1)


def spacing_figures() -> Iterator[Target]:
    costs, times = [], []
    for shape, spacing in ((1000, 1000), (10, 1)), ((100, 100, 100), (1, 1, 0.1)):
        space, mask = Space.grid(shape, spacing=spacing), np.ones(shape, bool)
        graph = CellGraph.of_edges(mask.size, space.edges, space.lengths / space.lengths.min())
        for parts in 16, 256:
            spaced = partial(gridfast.partition, mask, parts, space=space)
            theirs = graph.labels(partitioners.metis(graph, TOLERANCE)(parts)).reshape(shape)
            own, peer = (
                gridfast.measure(each, space=space).boundary for each in (spaced(), theirs)
            )
            seconds = medians({"spaced": spaced, "plain": partial(gridfast.partition, mask, parts)})
            costs.append(own / peer)
            times.append(seconds["spaced"] / seconds["plain"])
    yield Target("x faces of 10 times the cost: over METIS's, worst", max(costs), at_most=1)
    yield Target("the same: time over a plain grid's, mean", mean(times), at_most=1.5)


def ids_table(goals: list[Target]) -> str:
    square, ocean, rows = np.ones((1000, 1000), bool), region_inputs.ocean(), []
    rasters = {"uniform": (square, square), "gaussians": (region_inputs.gaussians(), square)}
    for name, (weights, mask) in (rasters | {"ocean": (ocean, ocean)}).items():
        divide = partial(gridfast.partition, weights, mask=mask)
        wells = np.zeros(mask.shape, np.int32)
        for well, (row, col) in enumerate(np.random.default_rng(0).integers(800, size=(40, 2)), 1):
            wells[row : row + 30, col] = well
        options = {"plain": {}, "10,000 units": {"units": divide(10_000)}}
        options |= {"40 wells": {"units": wells}, "8 districts": {"within": divide(8)}}
        seconds = medians({kind: partial(divide, 256, **each) for kind, each in options.items()})
        rows.append([name, *(figure(1e3 * each) for each in seconds.values())])
        plain = seconds.pop("plain")
        goals += [Target(f"{name}, {k}: time", s / plain, at_most=2) for k, s in seconds.items()]
    return markdown_table(["ms for 256 parts", *options], rows)


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    # First, while this process has no peer's threads to fork.
    shown, others = [*mesh_figures(), *spacing_figures()], []
    tables = mesh_table(shown), ids_table(others), figures_table(*shown)
    print(targets_table(*shown, *others))
    return "\n\n".join(tables)
