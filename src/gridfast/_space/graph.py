"""A space that is any connected graph."""

import numpy as np

from gridfast._core.types import Array
from gridfast._space.adjacency import Adjacency, GraphAdjacency
from gridfast._space.space import Space


class Graph(Space):
    """Cells from 0. `edges` is m x 2, with each pair once; `points` has 2 or 3 columns."""

    def __init__(
        self, count: int, edges: Array, lengths: Array | None = None, points: Array | None = None
    ) -> None:
        super().__init__(np.ones(count, bool), (False,), np.empty((0, 2), np.int32), connected=True)
        starts, ends = np.concatenate([edges, edges[:, ::-1]]).T
        order = np.lexsort((ends, starts))
        both_ways = np.ones(len(ends)) if lengths is None else np.tile(lengths, 2)
        axes = 2 if points is None else points.shape[1]
        self._rows = GraphAdjacency(
            np.searchsorted(starts[order], np.arange(count + 1)).astype(np.int64),
            ends[order].astype(np.int32),
            both_ways[order].astype(np.float32),
            None if points is None else np.pad(points, ((0, 0), (3 - axes, 0))).astype(np.float32),
            axes,
        )

    @property
    def adjacency(self) -> Adjacency:
        return self._rows

    @property
    def is_open(self) -> bool:
        return False
