"""The space that a call's arguments describe, and the promises about connection in it."""

from types import SimpleNamespace

import numpy as np
from label_graphs import adjacent_cells, joined_pieces

from gridfast import Space, find_bridges


def inside_of(weights, mask):
    inside = ~np.isnan(np.ma.asarray(weights).astype(float).filled(np.nan))
    return inside if mask is None else inside & (np.ma.filled(mask, 0) != 0)


def index_of(seeds):
    return tuple(np.reshape(seeds, (len(seeds), -1)).T)


class Ground:
    """Districts lose the edges between them, and the cells of a unit gain a chain of their own."""

    def __init__(self, inside, given, *, finds_bridges=True):
        """`given` has a call's arguments as attributes."""
        space = given.space if isinstance(given.space, Space) else None
        self.districts = inside * (1 if given.within is None else np.maximum(given.within, 0))
        if isinstance(given.bridges, str) and self.districts.any():
            inside = self.districts > 0
        self.bridges, edges = ([], space.edges.T) if space else _grid(inside, given, finds_bridges)
        self.inside = inside = self.districts > 0
        self.units = inside * (0 if given.units is None else np.maximum(given.units, 0))
        one, other = self.districts.take(edges)
        cells = np.flatnonzero(self.units)
        cells = cells[np.argsort(self.units.take(cells), kind="stable")]
        chain = np.array([cells[:-1], cells[1:]])
        self.chain = chain[:, np.equal(*self.units.take(chain))]
        self.edges = np.hstack([edges[:, (one == other) & (one > 0)], self.chain])
        self.pieces = joined_pieces(inside, self.edges)
        self.sizes = np.bincount(self.pieces[inside])  # by piece, from 1
        self.nodes = inside.copy()  # one cell for each unit, and those that have none
        self.nodes.flat[self.chain[1]] = False

    @classmethod
    def of_draft(cls, draft):
        """Pieces that "auto" would join count as apart, so that no case depends on the engine."""
        given = SimpleNamespace(**vars(draft) | {"space": draft.drawn_space})
        return cls(draft.inside, given, finds_bridges=False)

    def refuses_seeds(self, seeds):
        units = self.units[index_of(seeds)]
        is_shared = np.count_nonzero(units) > np.count_nonzero(np.unique(units))
        return is_shared or not self.inside[index_of(seeds)].all()

    @property
    def is_refused(self):
        return not self.inside.any() or not self.keeps_units(self.districts)

    def each_district(self):
        return [self.districts == each for each in np.unique(self.districts[self.inside])]

    def keeps_units(self, labels):
        return np.array_equal(*labels.take(self.chain))

    def gathered(self, held):
        """With each unit's weight in one of its cells."""
        held = held.copy()
        for first, second in self.chain.T[::-1]:
            held.flat[first], held.flat[second] = held.flat[first] + held.flat[second], 0
        return held

    def largest_pieces(self, district):
        own = np.unique(self.pieces[district])
        return [self.pieces == piece for piece in own[self.sizes[own] == self.sizes[own].max()]]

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


def _grid(inside, given, finds_bridges):
    """Its bridges, and all its edges."""
    wrap, bridges = given.wrap, given.bridges
    flags = wrap if np.ndim(wrap) else (False,) * (inside.ndim - 1) + (bool(wrap),)
    is_auto = isinstance(bridges, str) and finds_bridges
    if bridges is None or isinstance(bridges, str):
        bridges = find_bridges(inside, wrap=flags) if is_auto else []
    edges = adjacent_cells(inside, flags, bridges)
    is_whole = not is_auto or joined_pieces(inside, edges).max() == 1
    assert is_whole, "the bridges found leave the space in pieces"
    return bridges, edges


def has_regions(labels, count):
    return np.array_equal(np.unique(labels[labels > 0]), np.arange(1, count + 1))
