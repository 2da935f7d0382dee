from gridfast._core.types import Array

def potentials(
    first: Array,
    ends: Array,
    conductances: Array,
    currents: Array,
    shares: Array,
    accuracy: float,
    found: Array,
) -> None: ...
