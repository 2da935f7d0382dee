"""A space as the jobs work on it: which nodes are inside, and which of them touch.

A node is a cell of a lattice or of a graph, or else a whole unit.
"""

import copy
from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.remedies import option
from gridfast._core.types import Array, Grid, Index, Mask
from gridfast._space.adjacency import Adjacency
from gridfast._space.labels import after_zero, relabelled, sums_by_label
from gridfast._space.rasters import NO_BRIDGES


class Districts(NamedTuple):
    grid: Grid  # for each node, from 1 in order of id, and 0 outside
    ids: Array  # as the user knows them


class Components(NamedTuple):
    """The connected pieces of a domain that has several."""

    grid: Grid  # from 1, and 0 outside
    sizes: Array  # in nodes, by number, so sizes[0] is 0
    firsts: Array  # a node of each

    def mask_of(self, chosen: Mask) -> Mask:
        """The nodes of the components that `chosen` has as true."""
        if np.count_nonzero(chosen) == 1:
            return np.equal(self.grid, int(chosen.argmax()))
        return chosen.take(self.grid)

    def sums(self, values: Array | None) -> Array:
        """By number, the sum of each one's whole values, or with None its nodes."""
        if values is None:
            return self.sizes.copy()
        return after_zero(sums_by_label(self.grid, values, len(self.sizes) - 1))


class Domain(ABC):
    inside: Mask  # private, so no other thread can change it
    workers: int = 1  # for every job on it
    districts: Districts | None = None  # no edge joins two
    nodes: Grid | None = None  # for each of the user's cells, from 1; None if they are the nodes
    has_units: bool = False
    has_bridges: bool = False  # edges whose ends lie far apart, but count as touching
    takes_bridges: bool = True  # whether the job's own `bridges="auto"` would join its components

    @cached_property
    def node_count(self) -> int:
        """How many nodes are inside."""
        return int(np.count_nonzero(self.inside))

    @property
    @abstractmethod
    def adjacency(self) -> Adjacency: ...

    @property
    @abstractmethod
    def components(self) -> Components | None:
        """None unless there are several."""

    @property
    @abstractmethod
    def extent(self) -> Index:
        """The shape of a grid whose hierarchy would coarsen as fast."""

    @property
    def is_open(self) -> bool:
        """Whether the shortest way between any two nodes is a straight line."""
        return False

    @property
    def bridging(self) -> str:
        """What would join its components, for a message."""
        return option("bridges", "auto") if self.takes_bridges else "bridges or edges between them"

    def crossings(self) -> Grid:
        """Pairs of nodes that would join the components of each district: a chain along an axis."""
        if self.components is None:
            return NO_BRIDGES
        nodes = self.components.firsts[1:]
        points, districts = self.points_of(nodes), self.districts_of(nodes)
        order = np.lexsort((points[:, np.ptp(points, axis=0).argmax()], districts))
        links = np.column_stack([nodes[order[:-1]], nodes[order[1:]]]).astype(np.int32)
        kept: Grid = links[np.diff(districts[order]) == 0]
        return kept

    def pieces_of(self, labels: Grid) -> Components | None:
        """The connected pieces of some regions. None if there is only one."""
        other = copy.copy(self)
        other.districts = Districts(labels, np.arange(1, labels.max() + 1))
        return other.subdomain(self.inside).components

    def joined(self) -> Self:
        """With crossings, so that each district is in one piece."""
        return (
            self.subdomain(self.inside, crossings) if len(crossings := self.crossings()) else self
        )

    def beside(self, nodes: Array) -> Grid:
        """Two rows: places among `nodes`, and a neighbour of the node there."""
        found = self.adjacency.beside(nodes.astype(np.int32))
        return np.frombuffer(found, np.int32).reshape(-1, 2).T

    def districts_of(self, nodes: Array) -> Array:
        if self.districts is None:
            return np.ones(len(nodes), np.int32)
        return self.districts.grid.take(nodes)

    @abstractmethod
    def points_of(self, nodes: Array) -> Array:
        """A row for each."""

    @abstractmethod
    def subdomain(self, inside: Mask, bridges: Grid = NO_BRIDGES) -> Self:
        """Some of its nodes, with the edges among them and these further ones."""

    def _narrowed(self, inside: Mask) -> Self:
        """A copy that has forgotten what it worked out."""
        other = copy.copy(self)
        for name in "node_count", "adjacency", "components":
            other.__dict__.pop(name, None)
        other.inside = inside
        if self.districts is not None:
            other.districts = self.districts._replace(grid=self.districts.grid * inside)
        return other

    @property
    def inside_cells(self) -> Mask:
        """Those of the user's that lie in a node that is inside."""
        if self.nodes is None:
            return self.inside
        return (
            self.nodes if self.node_count == self.inside.size else self.on_cells(self.inside)
        ) > 0

    def on_cells(self, labels: Array) -> Grid:
        """For each of the user's cells, the label of its node."""
        return labels if self.nodes is None else relabelled(self.nodes, after_zero(labels))

    def on_nodes(self, values: Array) -> Array:
        """For each node, the value of one of its cells."""
        if self.nodes is None:
            return values
        found = np.zeros(1 + self.inside.size, values.dtype)
        found[self.nodes] = values
        return found[1:].reshape(self.inside.shape)

    def sums(self, values: Array | None) -> Array:
        """For each node, the sum of its cells' whole values, or with None their number."""
        assert self.nodes is not None
        return sums_by_label(self.nodes, values, self.inside.size).reshape(self.inside.shape)

    def means(self, values: Array) -> Array:
        """For each node, the mean of its cells' values."""
        if self.nodes is None or not self.has_units:
            return self.on_nodes(values)
        totals = np.bincount(self.nodes.ravel(), values.ravel(), 1 + self.inside.size)[1:]
        means: Array = totals.reshape(self.inside.shape) / np.maximum(self.sums(None), 1)
        return means.astype(values.dtype)

    def first_cell(self, chosen: Mask) -> Index:
        """The first of the user's cells in the chosen nodes."""
        return first_index(self.on_cells(chosen) > 0)
