"""The space that a call's arguments describe, and the promises about connection in it."""

import numpy as np
from label_graphs import adjacent_cells, joined_pieces

from gridfast import find_bridges


def inside_of(weights, mask):
    inside = ~np.isnan(np.ma.asarray(weights).astype(float).filled(np.nan))
    return inside if mask is None else inside & (np.ma.filled(mask, 0) != 0)


class Ground:
    def __init__(self, inside, wrap, bridges):
        flags = wrap if np.ndim(wrap) else (False,) * (inside.ndim - 1) + (bool(wrap),)
        is_auto = isinstance(bridges, str)
        if is_auto:
            bridges = find_bridges(inside, wrap=flags)
        self.inside = inside
        self.bridges = [] if bridges is None else bridges
        self.edges = adjacent_cells(inside, flags, self.bridges)
        self.pieces = joined_pieces(inside, self.edges)
        self.sizes = np.bincount(self.pieces[inside])  # by piece, from 1
        assert not is_auto or self.pieces.max() == 1, "the bridges found leave the space in pieces"

    def largest_pieces(self):
        return (self.pieces == piece for piece in np.flatnonzero(self.sizes == self.sizes.max()))

    def are_connected(self, labels, count):
        """Whether the regions are 1 to `count`, each in one piece."""
        return has_regions(labels, count) and joined_pieces(labels, self.edges).max() == count

    def divided(self, labels):
        """The cells of the pieces that hold several regions."""
        one, other = self.edges
        borders = one[labels.flat[one] != labels.flat[other]]
        return np.isin(self.pieces, self.pieces.flat[borders])

    def assert_split(self, labels, count):
        """Beside whole islets, each region is one piece. In a connected space it has no islet."""
        assert np.array_equal(labels > 0, self.inside), "the labels do not cover just the space"
        assert has_regions(labels, count), "a region is empty, or there are too many"
        land = labels * self.divided(labels)
        regions = len(np.unique(land[land > 0]))
        assert joined_pieces(land, self.edges).max() == regions, "a region is in pieces"


def has_regions(labels, count):
    return np.array_equal(np.unique(labels[labels > 0]), np.arange(1, count + 1))
