"""How large regions are, in the powers of two that a hierarchy's nodes have for their sides."""

import math

from gridfast._core.types import Index


def width_of(cells: float, shape: Index) -> int:
    """About the side of a compact region of so many cells."""
    return 1 << shift_for(cells, shape)


def shift_for(cells: float, shape: Index) -> int:
    """Blocks with a side of 2 to this power hold no more than so many cells."""
    shift = 0
    while 1 << shift < max(shape) and math.prod(min(2 << shift, side) for side in shape) <= cells:
        shift += 1
    return shift
