from typing import Self, final

from typing_extensions import disjoint_base

from gridfast._core.types import Array, Index

@disjoint_base
class Adjacency:
    @property
    def mean_area(self) -> float: ...
    def beside(self, cells: Array) -> bytes: ...

@final
class GridAdjacency(Adjacency):
    def __new__(
        cls,
        mask: Array,
        shape: Index,
        wrap: tuple[bool, ...],
        spacing: tuple[float, ...],
        bridges: Array,
        districts: Array | None,
        workers: int,
    ) -> Self: ...
    def components(self, labels: Array) -> bytes | None: ...
    def bridges(self, components: Array, sizes: Array) -> bytes: ...
