from gridfast._core.types import Array, Grid

def survey(
    labels: Grid,
    wrap: bool,
    regions: Grid,
    weights: Array | None,
    typecode: str,
    sums: Array | None,
) -> int: ...
