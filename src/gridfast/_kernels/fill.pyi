from gridfast._faults import Fault
from gridfast._types import Buffer

def fill(diagonals: Buffer, out: Buffer, side: int, first: int, last: int) -> Fault | None: ...
