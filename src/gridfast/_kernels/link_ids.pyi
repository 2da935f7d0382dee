from gridfast._types import Array, Grid

def through_hash(
    ids: Array, links: Array, out: Grid, work: Array, seed: int
) -> tuple[int, int]: ...
def through_array(
    ids: Array, links: Array, out: Grid, rows: Array, least: int
) -> tuple[int, int]: ...
