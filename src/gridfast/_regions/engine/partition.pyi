from gridfast._core.types import Array, Grid

def partition(
    weights: Array | None,
    mask: Array,
    wrap: bool,
    targets: Array,
    slacks: Array,
    low: Array,
    high: Array,
    attempt: int,
    labels: Grid,
    loads: Array,
) -> int: ...
