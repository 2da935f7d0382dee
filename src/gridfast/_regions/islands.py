"""Masks in several pieces."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array, Grid, Mask
from gridfast._regions.engine.pieces import find_anchors, label_pieces


class Pieces(NamedTuple):
    grid: Grid  # from 1 in reading order, and 0 outside the mask
    sizes: Array  # by number, so sizes[0] is 0


def find_pieces(mask: Mask, wrap: bool = False) -> Pieces | None:
    """The pieces of a private mask, or None unless there are several."""
    grid = np.zeros(mask.shape, np.int32)
    sizes = label_pieces(mask.view(np.uint8), wrap, grid)
    return None if sizes is None else Pieces(grid, np.frombuffer(sizes, np.int32).astype(np.int64))


@dataclass(frozen=True)
class Islands:
    """Every piece of a mask but the largest, which is the mainland."""

    pieces: Grid
    sizes: Array
    largest: int
    wrap: bool

    @cached_property
    def mainland(self) -> Mask:
        return np.equal(self.pieces, self.largest)

    @cached_property
    def _cells_and_anchors(self) -> tuple[Array, Array]:
        """The flat index of each island cell, and of the mainland cell nearest to its island."""
        anchors = np.zeros(len(self.sizes), np.int64)
        find_anchors(self.pieces, self.largest, self.wrap, anchors)
        cells = np.flatnonzero((self.pieces != 0) & ~self.mainland)
        return cells, anchors[self.pieces.ravel()[cells]]

    def move_weights_ashore(self, weights: Array) -> None:
        cells, anchors = self._cells_and_anchors
        np.add.at(weights.ravel(), anchors, weights.ravel()[cells])

    def label_like_anchors(self, labels: Grid) -> None:
        cells, anchors = self._cells_and_anchors
        labels.ravel()[cells] = labels.ravel()[anchors]

    def error(self) -> GridError:
        stray = first_index((self.pieces != 0) & ~self.mainland)
        return GridError(
            f"the mask is in {len(self.sizes) - 1:,} pieces: cell {stray} is not joined to the "
            f"largest, which has {self.sizes[self.largest]:,} of "
            f'{counted(int(self.sizes.sum()), "cell")}; pass islands="drop" to keep only that '
            'piece, or islands="attach" to give each other piece to the nearest part',
            argument="islands",
        )


def find_islands(mask: Mask, wrap: bool) -> Islands | None:
    pieces = find_pieces(mask, wrap)
    return None if pieces is None else Islands(*pieces, int(pieces.sizes.argmax()), wrap)
