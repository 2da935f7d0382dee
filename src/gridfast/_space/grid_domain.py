"""A domain that is a lattice, and so never needs a list of its edges."""

import math
from functools import cached_property
from typing import Self

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid, Index, Mask
from gridfast._space.adjacency import GridAdjacency
from gridfast._space.domain import Components, Districts, Domain
from gridfast._space.rasters import NO_BRIDGES, Bridges, Wrap, as_bridges, as_wrap

# Distances are 32-bit floats, in which a step along any axis must count.
_MOST_STRETCH = 1e3


class GridDomain(Domain):
    def __init__(
        self,
        inside: Mask,
        wrap: tuple[bool, ...],
        bridges: Grid,
        workers: int = 1,
        spacing: tuple[float, ...] | None = None,
        districts: Districts | None = None,
    ) -> None:
        """`bridges` is m x 2 flat indices. Those that leave `inside` or a district are dropped."""
        self.inside, self.wrap, self.workers = inside, wrap, workers
        self.spacing, self.districts = spacing, districts
        self._keep(bridges)

    @classmethod
    def of(
        cls, inside: Mask, wrap: Wrap = False, bridges: Bridges = None, workers: int = 1
    ) -> Self:
        flags = (False,) * inside.ndim
        if wrap is not False:
            # Along an axis of one or two cells, a seam joins nothing new.
            given = zip(as_wrap(wrap, inside.ndim), inside.shape, strict=True)
            flags = tuple(flag and side > 2 for flag, side in given)
        if not isinstance(bridges, str):
            ends = NO_BRIDGES if bridges is None else as_bridges(bridges, inside)
            return cls(inside, flags, ends, workers)
        if bridges != "auto":
            message = f'bridges must be an array of pairs of cells, or "auto", not {bridges!r:.40}'
            raise GridError(message, argument="bridges")
        domain = cls(inside, flags, NO_BRIDGES, workers)
        if len(ends := domain.crossings()):
            domain = cls(inside, flags, ends, workers)
            domain.components = None
        return domain

    @property
    def wrap3(self) -> tuple[bool, ...]:
        return (False, *self.wrap)[-3:]

    @property
    def extent(self) -> Index:
        return self.inside.shape

    @property
    def is_open(self) -> bool:
        return (
            not self.has_bridges and self.node_count == self.inside.size and self.districts is None
        )

    @cached_property
    def adjacency(self) -> GridAdjacency:
        starts, ends = self.bridges.T.astype(np.int64)
        both_ways = np.sort(np.concatenate([starts << 32 | ends, ends << 32 | starts]))
        districts = None if self.districts is None else self.districts.grid.ravel()
        mask, shape = self.inside.ravel().view(np.uint8), (1, *self.inside.shape)[-3:]
        return GridAdjacency(
            mask, shape, self.wrap3, self._scales(shape), both_ways, districts, self.workers
        )

    @cached_property
    def components(self) -> Components | None:
        if self.node_count == self.inside.size and self.districts is None:
            return None
        grid = np.zeros(self.inside.shape, np.int32)
        if (found := self.adjacency.components(grid.ravel())) is None:
            return None
        sizes, firsts = np.frombuffer(found, np.int32).reshape(-1, 2).T
        return Components(grid, sizes.astype(np.int64), firsts)

    def crossings(self) -> Grid:
        if (found := self.components) is None or self.districts is not None:
            return super().crossings()
        ends = self.adjacency.bridges(found.grid.ravel(), found.sizes)
        return np.frombuffer(ends, np.int32).reshape(-1, 2)

    def points_of(self, nodes: Array) -> Array:
        return np.stack(np.unravel_index(nodes, self.inside.shape), axis=-1)

    def subdomain(self, inside: Mask, bridges: Grid = NO_BRIDGES) -> Self:
        other = self._narrowed(inside)
        other._keep(np.concatenate([self.bridges, bridges]))
        return other

    def _keep(self, bridges: Grid) -> None:
        if len(bridges):
            sides = (self.inside if self.districts is None else self.districts.grid).take(bridges)
            bridges = bridges[(sides[:, 0] == sides[:, 1]) & (sides[:, 0] > 0)]
        self.bridges, self.has_bridges = bridges, len(bridges) > 0

    def _scales(self, shape: Index) -> tuple[float, ...]:
        """The spacing along three axes, for cells of volume 1."""
        if self.spacing is None:
            return (1, 1, 1)
        sides = np.array(self.spacing[-2:] if shape[0] == 1 else self.spacing)
        sides = np.maximum(sides / sides.max(), 1 / _MOST_STRETCH)
        # By square roots alone, which round alike on every platform.
        mean = math.sqrt(volume := math.prod(sides))
        for _ in range(20 if len(sides) == 3 else 0):
            mean = math.sqrt(math.sqrt(mean * volume))
        return (1, *(sides / mean).tolist())[-3:]
