"""Type aliases. This module imports NumPy, so the text commands import it for checking only."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Grid: TypeAlias = NDArray[np.int32]
Mask: TypeAlias = NDArray[np.bool_]
Index: TypeAlias = tuple[int, ...]
Buffer: TypeAlias = Array | memoryview
Integer: TypeAlias = int | np.integer[Any]
Parts: TypeAlias = Integer | Sequence[int] | NDArray[np.integer[Any]]
Shape: TypeAlias = Integer | Sequence[int]
# A string, since NumPy loads numpy.random on first use and most callers never need it.
Rng: TypeAlias = (
    "Shape | np.random.SeedSequence | np.random.BitGenerator | np.random.Generator | None"
)
