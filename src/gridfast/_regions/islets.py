"""The components that stay whole.

An islet's weight is carried by its anchor, a node of a divided component in its district, and it
takes that node's label. Where a district has no such land, each islet keeps one node of its own as
its anchor, and crossings join those.
"""

from dataclasses import dataclass, replace

import numpy as np

from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.anchoring import find_anchors, find_keyed_anchors, spread_anchors
from gridfast._regions.islands import Islands
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain
from gridfast._space.grid_domain import GridDomain
from gridfast._space.labels import relabelled

# An anchor carries at most this part of a target, or one islet, so that boundaries can steer round.
_ANCHORS_PER_PART = 32


@dataclass(frozen=True)
class Islets:
    """They come nearest to the land first."""

    islands: Islands
    land: Domain
    at_sea: Array  # their nodes
    numbers: Array
    ends: Grid  # of each one's shortest crossing; the second is its anchor

    @classmethod
    def of(cls, islands: Islands, divided: Mask) -> "Islets":
        domain, (pieces, _, firsts) = islands.domain, islands.components
        numbers, ends = np.flatnonzero(~divided)[1:], np.array([firsts, firsts], np.int32)
        if not len(numbers):
            return cls(islands, domain, numbers, numbers, ends[:, :0])
        land = domain.subdomain(islands.components.mask_of(divided))
        at_sea, distances = (domain.inside ^ land.inside).ravel(), np.zeros(len(divided), np.int64)
        if isinstance(land, GridDomain) and divided.any():
            find_anchors(land.adjacency, at_sea.view(np.uint8), pieces.ravel(), distances, ends)
        # Those that have no anchor in their own district yet look for one there.
        keys, is_adrift = islands.district * divided, ~islands.has_any(divided)
        wanted = islands.district * (~divided & (keys[pieces.take(ends[1])] != islands.district))
        if wanted[~is_adrift].any():
            keys, wanted = relabelled(pieces, keys).ravel(), wanted.astype(np.int32)
            find_keyed_anchors(domain.adjacency, keys, wanted, distances, ends)
        if is_adrift.any():
            ends[:, is_adrift], inside = firsts[is_adrift], land.inside.copy()
            inside.ravel()[firsts[is_adrift]] = True
            linked = pieces.take(domain.crossings())
            land = domain.subdomain(inside, ends[1, linked[is_adrift[linked[:, 0]]]])
        numbers = numbers[np.argsort(distances[numbers], kind="stable")]
        return cls(islands, land, np.flatnonzero(at_sea), numbers, ends.take(numbers, axis=1))

    @property
    def is_adrift(self) -> Mask:
        found: Mask = self.ends[0] == self.ends[1]
        return found

    @property
    def hosts(self) -> Array:
        """The component that each one counts for: its anchor's, or else its district's largest."""
        islands = self.islands
        anchored = islands.components.grid.take(self.ends[1])
        return np.where(self.is_adrift, islands.mains[islands.district[self.numbers]], anchored)

    def spread(self, labels: Grid, carried: Array, target: float, slack: float) -> None:
        """Move anchors, each within its label, so that none carries more than it must."""
        if carried.sum() > target:  # or else no part can be full of islets
            capacity = int(max(slack, target / _ANCHORS_PER_PART))
            spread_anchors(
                self.islands.domain.adjacency, labels.ravel(), capacity, carried, self.ends
            )

    def anchor_in(self, labels: Grid, owners: Array) -> None:
        """Move each anchor into the islet's owner, if it has one and that has any land."""
        wanted = (owners * (owners != labels.take(self.ends[1]))).astype(np.int32)
        if wanted.any():
            adjacency, distances = self.islands.domain.adjacency, np.empty(len(wanted), np.int64)
            find_keyed_anchors(adjacency, labels.ravel(), wanted, distances, self.ends)

    def laden(self, weighing: Weighing, carried: Array) -> Weighing:
        """The land's weights, with what its anchors carry."""
        if not len(self.numbers):
            return weighing
        inside = self.land.inside
        grid = inside.astype(np.int64) if weighing.grid is None else weighing.grid * inside
        grid.ravel()[self.ends[0]] = 0
        np.add.at(grid.ravel(), self.ends[1], carried)
        return replace(weighing, grid=grid)

    def follow_anchors(self, labels: Grid) -> None:
        owners = np.zeros(self.numbers.max(initial=0) + 1, np.int32)
        owners[self.numbers] = labels.take(self.ends[1])
        labels.ravel()[self.at_sea] = owners.take(self.islands.components.grid.take(self.at_sea))
