from gridfast._core.types import Buffer
from gridfast._exact.faults import Fault

def cut(
    weights: Buffer, out: Buffer, parts: int, shares: list[int] | None, first: int, last: int
) -> Fault | None: ...
def weigh_parts(weights: Buffer, labels: Buffer, sums: memoryview) -> None: ...
