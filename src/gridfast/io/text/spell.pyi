from gridfast._core.types import Buffer

CELL_BYTES: int

def spell(
    grid: Buffer,
    first: int,
    last: int,
    separator: int,
    alphabet: bytes,
    triangle: bool,
    out: bytearray,
) -> int: ...
