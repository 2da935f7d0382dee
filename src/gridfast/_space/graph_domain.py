"""A domain that is any graph."""

from functools import cached_property
from typing import Self

import numpy as np

from gridfast._core.arrays import check_memory
from gridfast._core.types import Array, Grid, Index, Mask
from gridfast._space import pairs
from gridfast._space.adjacency import Adjacency
from gridfast._space.domain import Components, Domain
from gridfast._space.graph_adjacency import GraphAdjacency
from gridfast._space.graph_points import place_nodes, search, sketch_nodes
from gridfast._space.labels import after_zero
from gridfast._space.network import Network
from gridfast._space.rasters import NO_BRIDGES

# Over a usual edge. Gains are 32-bit floats, and an edge of no length would join nothing.
_LENGTHS = 1e-3, 1e6
_BYTES_PER_CELL = 50  # at the peak of arranging them
_SAMPLE = 10_000  # edges, which tell what is usual


class GraphDomain(Domain):
    def __init__(
        self, inside: Mask, source: Adjacency, nodes: Grid, bridges: Grid = NO_BRIDGES
    ) -> None:
        """Each node of `source` goes to one of `nodes`, from 1. `bridges` join the former."""
        self.inside, further = inside, None
        if len(bridges):
            further, self.has_bridges = GraphAdjacency(inside.view(np.uint8), self.node_count), True
            further.link(pairs.edges_of(pairs.keys_of(*bridges.T)), None)
        districts = None if self.districts is None else self.districts.grid
        self._adjacency = GraphAdjacency(inside.view(np.uint8), self.node_count)
        self._adjacency.merge(source, nodes, districts, further)

    @classmethod
    def of(cls, network: Network) -> Self:
        """In breadth-first order, in which neighbours share the cache whatever the user's was."""
        # One mistyped number can make billions of lone cells.
        check_memory(_BYTES_PER_CELL * max(network.size - network.edges.size, 0))
        inside = np.ones(network.size, bool)
        given = GraphAdjacency(inside.view(np.uint8), network.size)
        given.link(network.edges, _usual_lengths(network.lengths))
        places = np.arange(network.size, dtype=np.int32)
        order, hops = search(given, places, network.size)
        nodes = np.empty(network.size, np.int32)
        nodes[order] = places + 1
        domain = cls(inside, given, nodes)
        domain.nodes, domain.components = nodes, _components(places, hops[order], network.size)
        domain.has_bridges = network.has_bridges
        if network.points is not None:
            place_nodes(domain.adjacency, network, order)
        return domain

    def sketched(self) -> Self:
        """The same, with points that picture it."""
        other = self.subdomain(self.inside)
        other.components = found = self.components
        sketch_nodes(
            other.adjacency, np.array([self.node_count]) if found is None else found.sizes[1:]
        )
        return other

    @property
    def adjacency(self) -> GraphAdjacency:
        return self._adjacency

    @property
    def extent(self) -> Index:
        return (self.inside.size,) * 2

    @cached_property
    def components(self) -> Components | None:
        order, hops = search(self.adjacency, np.flatnonzero(self.inside), self.inside.size)
        return _components(order, hops[order], self.inside.size)

    def points_of(self, nodes: Array) -> Array:
        """Without points, a node's number tells roughly where it is."""
        if (points := self.adjacency.points(nodes.astype(np.int32))) is None:
            return nodes[:, None]
        return np.frombuffer(points, np.float32).reshape(-1, 3)

    def subdomain(self, inside: Mask, bridges: Grid = NO_BRIDGES) -> Self:
        other = self._narrowed(inside)
        kept = np.arange(1, inside.size + 1, dtype=np.int32) * inside
        GraphDomain.__init__(other, inside, self.adjacency, kept, bridges)
        return other


def _usual_lengths(lengths: Array | None) -> Array | None:
    if lengths is None or not lengths.any():
        return None
    positive = lengths[lengths > 0]
    usual = np.median(positive[:: 1 + len(positive) // _SAMPLE])
    with np.errstate(over="ignore"):
        scaled: Array = np.clip(lengths / usual, *_LENGTHS).astype(np.float32)
    return scaled


def _components(order: Array, hops: Array, size: int) -> Components | None:
    """From a search's nodes, and their hops from each start."""
    if len(starts := np.flatnonzero(hops == 0)) < 2:
        return None
    sizes, grid = np.diff(starts, append=len(order)), np.zeros(size, np.int32)
    grid[order] = np.arange(1, len(sizes) + 1).repeat(sizes)
    return Components(grid, after_zero(sizes), after_zero(order[starts]))
