def count_lines(text: memoryview) -> int: ...
def scan_numbers(
    text: memoryview,
    start: int,
    delimiter: int,
    roles: bytes,
    signs: bool,
    out: memoryview,
    lengths: memoryview | None,
) -> tuple[int, int, int, int, tuple[str, int, int] | None]: ...
