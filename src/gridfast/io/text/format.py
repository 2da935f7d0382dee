"""A grid of integers as lines of text."""

from __future__ import annotations

from gridfast.io.text.format_kernel import format_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CHUNK_BYTES = 3 << 18  # small enough to stay in the cache


def chunks(
    grid: memoryview, separator: str, alphabet: bytes = b"", triangle: bool = False
) -> Iterator[memoryview]:
    """The text in parts, each valid until the next is asked for."""
    cells, text = grid.cast("B"), bytearray(min(8 * grid.nbytes, _CHUNK_BYTES))
    first, cols, mark = 0, (grid.shape or ())[-1], ord(separator or "\0")
    while first * grid.itemsize < grid.nbytes:
        first, length = format_cells(
            cells, grid.itemsize, cols, first, mark, alphabet, triangle, text
        )
        yield memoryview(text)[:length]
