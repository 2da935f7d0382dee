def format_cells(
    cells: memoryview,
    itemsize: int,
    cols: int,
    first: int,
    separator: int,
    alphabet: bytes,
    triangle: bool,
    out: bytearray,
) -> tuple[int, int]: ...
