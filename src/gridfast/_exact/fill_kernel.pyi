from gridfast._core.types import Buffer
from gridfast._exact.faults import Fault

def fill(diagonals: Buffer, out: Buffer, side: int, first: int, last: int) -> Fault | None: ...
