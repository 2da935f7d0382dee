from gridfast._core.types import Buffer

def order_links(
    table: memoryview,
    columns: tuple[int, ...],
    id_column: int,
    base: int,
    out: memoryview,
    seen: memoryview,
) -> int: ...
def count_edges(links: Buffer) -> tuple[int, int]: ...
