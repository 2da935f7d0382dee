from typing import Self, final

from typing_extensions import disjoint_base

from gridfast._core.types import Array, Index

@disjoint_base
class Adjacency: ...

@final
class GraphAdjacency(Adjacency):
    def __new__(
        cls, first: Array, ends: Array, lengths: Array, points: Array | None, axes: int
    ) -> Self: ...

@final
class GridAdjacency(Adjacency):
    def __new__(
        cls, mask: Array, shape: Index, wrap: tuple[bool, ...], bridges: Array, workers: int
    ) -> Self: ...
    def components(self, labels: Array) -> bytes | None: ...
    def bridges(self, components: Array, sizes: Array) -> bytes: ...

def adopt_labels(
    given: Array, mask: Array, narrows: bool, copy: Array, present: Array
) -> tuple[int, int]: ...
def look_up(labels: Array, table: Array, found: Array) -> None: ...
