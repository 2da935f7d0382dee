from typing import Any

from gridfast._core.types import Array, Buffer

def scan_rows(
    text: memoryview,
    start: int,
    separator: bytes,
    padded: bool,
    roles: bytes,
    signs: bool,
    out: memoryview,
    lengths: memoryview,
    starts: memoryview | None = None,
) -> tuple[dict[str, int], dict[str, Any] | None]: ...
def skip_empty_lines(data: memoryview, at: int) -> int: ...
def count_lines(text: memoryview) -> int: ...
def scan_lines(
    data: memoryview, values: Array, firsts: Array, offsets: Array
) -> tuple[int, int]: ...
def pair_edges(
    values: Array, firsts: Array, lead: int, stride: int, zeros: Array, edges: Array, lengths: Array
) -> tuple[int, int] | None: ...
def order_links(
    table: Buffer, columns: tuple[int, ...], id_column: int, base: int, out: Buffer, seen: Buffer
) -> int: ...
def count_edges(links: Buffer) -> tuple[int, int]: ...
