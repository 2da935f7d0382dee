"""Gives a graph's nodes the points that distances are taken between.

The engine wants its finest nodes about 1 wide, and a surface thinnest along the first coordinate.
"""

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._space.graph_adjacency import GraphAdjacency
from gridfast._space.network import Network

_FINE = 0.05  # the share of the nodes that may be narrower than 1
_MOST_EXTENT = 1e6  # beyond which 32-bit floats would round a step away
_SOLID = 0.5  # a sketch whose third side is this share of its second is of a volume


def search(graph: GraphAdjacency, starts: Array, size: int) -> tuple[Grid, Grid]:
    """The nodes in breadth-first order from each start in turn, and every node's hops."""
    order, hops = np.empty(size, np.int32), np.full(size, -1, np.int32)
    return order[: graph.search(starts.astype(np.int32), order, hops)], hops


def place_nodes(graph: GraphAdjacency, network: Network, order: Grid) -> None:
    """At the network's points. `order` has the cell of each node."""
    given = network.points if network.ground is None else network.ground
    assert given is not None
    halves = np.zeros((network.size, 3))  # whose differences cannot overflow
    halves[:, : given.shape[1]] = given[order] / 2
    halves -= halves.min(axis=0)
    sides = halves.max(axis=0)
    extent = sides.max() or 1
    points = (halves[:, np.argsort(sides, kind="stable")] / extent).astype(np.float32, order="C")
    axes = 3 if network.is_solid else 2
    widths = np.empty(network.size, np.float32)
    if network.areas is None:
        graph.widths(points, widths)
    else:
        widths[:] = np.sqrt(network.areas[order]) / extent / 2
    known = widths[widths > 0] if widths.any() else np.ones(1, np.float32)
    rank = int(_FINE * len(known))
    finest = max(np.partition(known, rank)[rank], np.float32(1 / _MOST_EXTENT))
    widths = np.maximum(widths / finest, 1)
    graph.place(points / finest, widths * widths * (widths if axes == 3 else 1), axes, False)


def sketch_nodes(graph: GraphAdjacency, sizes: Array) -> None:
    """At points about as far apart as their hops. Components have consecutive nodes, and `sizes`.

    Each axis runs between two nodes whose hops the earlier axes explain least: Faloutsos and Lin,
    "FastMap" (1995).
    """
    firsts, count = sizes.cumsum() - sizes, int(sizes.sum())
    points = np.zeros((count, 3), np.float32)

    def unexplained(pivots: Array) -> Array:
        """The squared distance of every node from its component's pivot."""
        squares = np.square(search(graph, pivots, count)[1], dtype=np.float32)
        for along in points.T:
            squares -= np.square(along - along[pivots].repeat(sizes))
        left: Array = np.maximum(squares, 0)
        return left

    def furthest(squares: Array) -> Array:
        (ties,) = np.nonzero(squares == np.maximum.reduceat(squares, firsts).repeat(sizes))
        found: Array = ties[np.searchsorted(ties, firsts)]
        return found

    for axis in 2, 1, 0:
        from_start = unexplained(furthest(unexplained(firsts + sizes // 2)))
        span = np.maximum(from_start[ends := furthest(from_start)], 1).repeat(sizes)
        points[:, axis] = (from_start + span - unexplained(ends)) / (2 * np.sqrt(span))
    sides = np.ptp(points, axis=0)
    is_solid = sides[0] > _SOLID * sides[1]
    points[:, 0] *= is_solid
    graph.place(points - points.min(axis=0), None, 3 if is_solid else 2, True)
