from gridfast._faults import Fault
from gridfast._types import Buffer

def cut(
    weights: Buffer, out: Buffer, parts: int, shares: list[int] | None, first: int, last: int
) -> Fault | None: ...
def weigh_parts(weights: Buffer, labels: Buffer, sums: memoryview) -> None: ...
