from gridfast._core.types import Array
from gridfast._space.adjacency import Adjacency, GridAdjacency

def find_anchors(
    land: GridAdjacency, islets: Array, components: Array, distances: Array, ends: Array
) -> None: ...
def find_keyed_anchors(
    space: Adjacency, keys: Array, wanted: Array, distances: Array, ends: Array
) -> None: ...
def spread_anchors(
    land: Adjacency, labels: Array, capacity: int, weights: Array, ends: Array
) -> None: ...
