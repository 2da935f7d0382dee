from gridfast._core.types import Array, Grid

def grow(
    mask: Array, seeds: Grid, noise: Array, attempt: int, labels: Grid, sizes: Array
) -> int: ...
