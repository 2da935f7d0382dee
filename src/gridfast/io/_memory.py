"""Arrays without NumPy: memoryviews over fresh, zeroed memory."""

from __future__ import annotations

import mmap
from math import prod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ITEM_BYTES = {"B": 1, "i": 4, "q": 8, "d": 8}
_HUGE_PAGE = 1 << 21


def zeros(typecode: str, *shape: int) -> memoryview[Any]:
    size = prod(shape) * _ITEM_BYTES[typecode]
    if size < _HUGE_PAGE or not hasattr(mmap, "MADV_HUGEPAGE"):
        return shaped(memoryview(bytearray(size)), typecode, *shape)
    # Faulting in small pages would take longer than parsing what goes into them.
    try:
        memory = mmap.mmap(-1, size + -size % _HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    except (OSError, OverflowError):
        raise MemoryError(f"could not allocate {size:,} bytes") from None
    try:  # noqa: SIM105
        memory.madvise(mmap.MADV_HUGEPAGE)
    except OSError:  # a kernel without huge pages
        pass
    return shaped(memoryview(memory)[:size], typecode, *shape)


def shaped(view: memoryview[Any], typecode: Any, *shape: int) -> memoryview[Any]:
    """The same memory with another type or shape."""
    raw = view.cast("B")
    return raw.cast(typecode, shape) if len(shape) > 1 else raw.cast(typecode)
