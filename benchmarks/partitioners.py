"""The graph partitioners that partition is compared with. Each gets its graph already built."""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from gridfast._core.types import Array, Grid, Mask

Partitioner = Callable[[int], ArrayLike]


class CellGraph:
    """The inside cells of a mask, in compressed rows."""

    def __init__(self, mask: Mask, weights: Array | None = None) -> None:
        ids = np.full(np.add(mask.shape, 2), -1, np.int64)
        inner = (slice(1, -1),) * mask.ndim
        ids[inner][mask] = np.arange(np.count_nonzero(mask))
        steps = [(axis, 1) for axis in range(mask.ndim)]
        steps += [(axis, -1) for axis, _ in reversed(steps)]
        beside = np.stack([np.roll(ids, by, axis)[inner][mask] for axis, by in steps], axis=1)
        self.mask = mask
        self.starts = np.append(0, (beside >= 0).sum(axis=1).cumsum())
        self.neighbours = beside[beside >= 0]
        held = None if weights is None else weights[mask].astype(np.int64)
        self.weights = None if held is None or (held == 1).all() else held
        self.lengths = None

    @classmethod
    def of_edges(cls, count: int, edges: Array, lengths: Array | None = None) -> "CellGraph":
        """Any graph. Only METIS is given the `lengths`, which it needs as integers."""
        graph = cls(np.ones(1, bool))
        values = np.ones(len(edges), np.int32) if lengths is None else np.rint(lengths)
        upper = sparse.csr_array((values, edges.T), (count, count))
        rows = upper + upper.T
        graph.mask, graph.starts, graph.neighbours = np.ones(count, bool), rows.indptr, rows.indices
        graph.lengths = None if lengths is None else rows.data
        return graph

    def labels(self, blocks: ArrayLike) -> Grid:
        labels = np.zeros(self.mask.shape, np.int32)
        labels[self.mask] = np.asarray(blocks) + 1
        return labels

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """In the format of METIS. `weights` may have a column for each of several."""
        rows = [row.tolist() for row in np.split(self.neighbours + 1, self.starts[1:-1])]
        head = [len(rows), len(self.neighbours) // 2]
        if self.weights is not None:
            table = self.weights.reshape(len(rows), -1).tolist()
            rows = [weights + row for weights, row in zip(table, rows, strict=True)]
            head += [10, *self.weights.shape[1:]]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.metis")
            path.write_text("".join(" ".join(map(str, row)) + "\n" for row in [head, *rows]))
            yield path


def metis(graph: CellGraph, tolerance: float, seed: int = 1) -> Partitioner:
    """Contiguous k-way METIS, given arrays that it need not copy."""
    import pymetis

    index = pymetis.zero_copy_dtype()
    rows = pymetis.CSRAdjacency(graph.starts.astype(index), graph.neighbours.astype(index))
    weights = None if graph.weights is None else graph.weights.astype(index)
    lengths = None if graph.lengths is None else graph.lengths.astype(index)
    options = pymetis.Options(contig=1, seed=seed, ufactor=max(1, round(1000 * tolerance)))
    return lambda parts: pymetis.part_graph(
        parts, rows, vweights=weights, eweights=lengths, recursive=False, options=options
    )[1]


def gpmetis(path: Path, parts: int, *flags: str) -> tuple[Array, float]:
    """The program's blocks, and the seconds that it says it took without reading or writing."""
    command = ["gpmetis", *flags, path, str(parts)]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return np.loadtxt(f"{path}.part.{parts}", int), float(
        re.findall(r"Partitioning:\s*(\S+)", said)[0]
    )


def scotch(graph: CellGraph, tolerance: float) -> Partitioner:
    import pyscotch
    from pyscotch.strategy import StrategyFlags

    built, strategy = pyscotch.Graph(), pyscotch.Strategy()
    built.build(graph.starts, graph.neighbours, graph.weights)
    strategy.request_mapping(StrategyFlags.DEFAULT, balance=tolerance)
    return lambda parts: built.partition(parts, strategy)


def kaminpar(graph: CellGraph, tolerance: float) -> Partitioner:
    """Its `fast` preset. It takes a graph only from a file, which is read beforehand."""
    import kaminpar

    with graph.as_file() as path:
        built = kaminpar.load_graph(str(path), kaminpar.GraphFileFormat.METIS, compress=False)
    solver = kaminpar.KaMinPar(1, kaminpar.fast_context())
    return lambda parts: solver.compute_partition(built, parts, tolerance)


def kahip(graph: CellGraph, tolerance: float) -> Partitioner:
    """Its strong mode, which has no lower bound on a part's weight and leaves parts in pieces."""
    import kahip

    starts, neighbours = graph.starts.tolist(), graph.neighbours.tolist()
    weights = [1] * (len(starts) - 1) if graph.weights is None else graph.weights.tolist()
    given = weights, starts, [1] * len(neighbours), neighbours
    return lambda parts: kahip.kaffpa(*given, parts, tolerance, True, 0, kahip.STRONG)[1]


@cache
def _mt_kahypar():
    import mtkahypar

    return mtkahypar.initialize(1)


def mt_kahypar(graph: CellGraph, tolerance: float) -> Partitioner:
    """Its default preset, as the mark for quality. Its time is not compared."""
    import mtkahypar

    count = len(graph.starts) - 1
    pairs = np.column_stack([np.repeat(np.arange(count), np.diff(graph.starts)), graph.neighbours])
    edges = pairs[pairs[:, 0] < pairs[:, 1]].tolist()
    weights = [1] * count if graph.weights is None else graph.weights.tolist()

    def run(parts: int) -> ArrayLike:
        context = _mt_kahypar().context_from_preset(mtkahypar.PresetType.DEFAULT)
        context.set_partitioning_parameters(parts, tolerance, mtkahypar.Objective.CUT)
        context.logging = False
        built = _mt_kahypar().create_graph(
            context, count, len(edges), edges, weights, [1] * len(edges)
        )
        return built.partition(context).get_partition()

    return run
