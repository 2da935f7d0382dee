"""The sides of polygons, and which polygons they join. Importing this needs Shapely.

In a clean layer, neighbours list the same sides. A side that no other polygon has is on a coast, or
else on a border that was drawn twice. It is moved outwards a little, and borders on whatever it
then lies in. That spans slivers and overlaps alike, and sides that end in the middle of another.
"""

from typing import NamedTuple

import numpy as np
import shapely

from gridfast._core.types import Array, Grid
from gridfast._space import globe, pairs

SLIVER = 1e-3  # of a polygon's width, or of the median polygon's if that is less
_SHORTEST = 10  # slivers' widths, over both polygons' sides; a moved side may graze a corner


class Sides(NamedTuple):
    ends: Array  # m x 2 x 2, with the outside on the left
    owners: Array
    lengths: Array

    @classmethod
    def of(cls, polygons: Array, in_degrees: bool) -> "Sides":
        parts, owners = shapely.get_parts(shapely.normalize(polygons), return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        vertices, ring = shapely.get_coordinates(rings, return_index=True)
        steps = np.diff(vertices, axis=0)
        (firsts,) = np.nonzero((ring[1:] == ring[:-1]) & steps.any(axis=1))
        ends, steps = vertices[np.column_stack([firsts, firsts + 1])], steps[firsts]
        if in_degrees:
            steps *= globe.metres_per_degree(ends.mean(axis=1))
        return cls(ends, owners[part[ring[firsts]]], np.hypot(*steps.T))

    def taken(self, chosen: Array) -> "Sides":
        return Sides(*(each[chosen] for each in self))

    def twins(self) -> tuple[Array, Array]:
        """The places of pairs with the same two ends."""
        vertices = np.unique(_as_complex(self.ends), return_inverse=True)[1]
        return pairs.matches(np.sort(vertices.reshape(-1, 2)))

    def near_borders(self, polygons: Array, gaps: Array, in_degrees: bool) -> tuple[Array, Array]:
        """The keys and lengths of edges, with each side moved by its polygon's gap."""
        steps = self.ends[:, 1] - self.ends[:, 0]
        spans, gaps = np.hypot(*steps.T), gaps[self.owners]
        moved = self.ends + (steps[:, ::-1] * [-1, 1] * (gaps / spans)[:, None])[:, None]
        if in_degrees:  # round the back of the globe
            west = shapely.total_bounds(polygons)[0]
            moved[..., 0] -= (moved[..., 0].mean(axis=1, keepdims=True) - west) // 360 * 360
        lines = shapely.linestrings(moved)
        tree = shapely.STRtree(lines)
        hosts, sides = tree.query(polygons, "intersects")
        whole = tree.query(polygons, "contains")
        is_cut = ~np.isin(hosts << 32 | sides, whole[0] << 32 | whole[1])
        shares, cut = np.ones(len(sides)), sides[is_cut]
        inside = shapely.intersection(lines[cut], polygons[hosts[is_cut]])
        shares[is_cut] = shapely.length(inside) / spans[cut]
        keys, kinds = np.unique(pairs.keys_of(hosts, self.owners[sides]), return_inverse=True)
        is_long = np.bincount(kinds, shares * (spans / gaps)[sides]) > _SHORTEST
        return keys[is_long], np.bincount(kinds, shares * self.lengths[sides])[is_long] / 2

    def shortest_gaps(self, pieces: Array, in_degrees: bool) -> Grid:
        """Pairs of polygons that join their `pieces` in a minimum spanning tree.

        The Delaunay triangulation of the sides' middles holds that tree, and Kruskal's method
        finds it.
        """
        points = flat = self.ends.mean(axis=1)
        if in_degrees:
            flat = globe.stereographic(points := globe.on_sphere(points))
        sites, sides = np.unique(_as_complex(flat), return_index=True)
        lines = shapely.delaunay_triangles(shapely.multipoints(flat[sides]), only_edges=True)
        ends = sides[sites.searchsorted(_as_complex(shapely.get_coordinates(lines)))].reshape(-1, 2)
        ends = ends[np.diff(pieces[self.owners[ends]]).ravel() != 0]
        gaps = np.square(points[ends[:, 0]] - points[ends[:, 1]]).sum(axis=1)
        links = self.owners[ends[np.argsort(gaps, kind="stable")]]
        links = links[np.sort(np.unique(pairs.keys_of(*pieces[links].T), return_index=True)[1])]
        tree: Grid = links[_spanning(pieces[links])].astype(np.int32)
        return tree


def _as_complex(points: Array) -> Array:
    """One number for each, which NumPy sorts far more quickly than rows."""
    return np.ascontiguousarray(points).view(np.complex128).ravel()


def _spanning(links: Array) -> list[int]:
    """The places of those that join something new."""
    parents, kept = list(range(links.max(initial=0) + 1)), []

    def root(piece: int) -> int:
        while parents[piece] != piece:
            parents[piece] = parents[parents[piece]]
            piece = parents[piece]
        return piece

    for place, (one, other) in enumerate(links.tolist()):
        if root(one) != root(other):
            parents[root(one)] = root(other)
            kept.append(place)
    return kept
