"""How large regions are beside the nodes of a pyramid."""

from gridfast._core.types import Index

_BLOCK = 4  # the side of the first level's nodes, as in engine/tuning.pxd


def width_of(cells: float, shape: Index) -> int:
    """About the side of a compact region of so many cells: a power of two."""
    side = 1
    while side < max(shape) and _cells_in_block(2 * side, shape) <= cells:
        side *= 2
    return side


def levels_for(cells_per_node: float, shape: Index) -> int:
    """The levels above the grid whose nodes hold no more than so many cells."""
    return (width_of(cells_per_node, shape) // _BLOCK).bit_length()


def _cells_in_block(side: int, shape: Index) -> int:
    cells = 1
    for length in shape:
        cells *= min(side, length)
    return cells
