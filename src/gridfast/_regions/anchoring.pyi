from gridfast._core.types import Array
from gridfast._space.adjacency import GridAdjacency

def find_anchors(
    land: GridAdjacency, islets: Array, components: Array, distances: Array, ends: Array
) -> None: ...
def spread_anchors(land: GridAdjacency, capacity: int, weights: Array, ends: Array) -> None: ...
