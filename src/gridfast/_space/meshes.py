"""`Space.mesh`: elements that touch through a facet, which is a side or a solid's face."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid
from gridfast._space import pairs
from gridfast._space.network import Network

_ELEMENTS = arrays.Form(
    "elements",
    layout="n x c (the vertices of each element, padded with -1)",
    cells=lambda shape: shape[0],
    place=lambda index: f"a vertex of element {index[0]}",
)
# By their number of vertices, in VTK's order. A triangle among quads repeats its last vertex.
_FACES = {
    4: [(0, 1, 2, 2), (0, 1, 3, 3), (0, 2, 3, 3), (1, 2, 3, 3)],
    5: [(0, 1, 2, 3), (0, 1, 4, 4), (1, 2, 4, 4), (2, 3, 4, 4), (3, 0, 4, 4)],
    6: [(0, 1, 2, 2), (3, 4, 5, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)],
    8: [(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)],
}
_BATCH = 2**14  # elements at a time, whose corners then stay in the cache
_FLAT, _PLUMP = 1e-7, 0.1  # an element's thickness over its length


def network_of_mesh(elements: Any, points: Any) -> Network:
    vertices = None if points is None else pairs.as_points(points, "vertex")
    table = _as_elements(elements, None if vertices is None else len(vertices))
    if vertices is None:
        return Network(len(table), _edges(table, is_solid=False))
    edges, is_solid = _edges_and_kind(table, vertices)
    centroids, areas = _centroids_and_areas(table, vertices, is_solid)
    outlines = table, vertices
    return Network(len(table), edges, None, centroids, None, areas, is_solid, outlines)


def _as_elements(elements: Any, vertices: int | None) -> Grid:
    array, hidden = arrays.admit_masked(elements, _ELEMENTS)
    if hidden is not None:  # as NetCDF files pad their rows, and xarray with NaN
        array = np.where(hidden, np.int8(-1), array)
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), -1, array)
    table = arrays.integers(array, _ELEMENTS).copy()
    _ELEMENTS.refuse(table < -1, table, "vertices count from 0, with -1 for padding")
    if vertices is not None:
        rule = f"vertices count from 0, and points has only {vertices:,}"
        _ELEMENTS.refuse(table >= vertices, table, rule)
    is_gap = np.zeros(table.shape, bool)
    is_gap[:, :-1] = (table[:, :-1] < 0) & (table[:, 1:] >= 0)
    _ELEMENTS.refuse(is_gap, table, "padding belongs at the end of a row")
    _check_counts(table, range(3, table.shape[1] + 1), "needs 3 or more; for lines use Space.graph")
    return table


def _check_counts(table: Grid, allowed: Any, rule: str) -> None:
    counts = np.count_nonzero(table >= 0, axis=1)
    if (is_faulty := ~np.isin(counts, list(allowed))).any():
        (row,) = arrays.first_index(is_faulty)
        message = f"elements: element {row} has {counts[row]} vertices, but {rule}"
        raise GridError(message, argument="elements", index=(row,))


def _batches(table: Grid) -> Iterator[tuple[Array, Array]]:
    """The numbers of some elements with equally many vertices, and those vertices."""
    counts = np.count_nonzero(table >= 0, axis=1)
    for count in np.flatnonzero(np.bincount(counts)):
        alike = np.flatnonzero(counts == count).astype(np.int32)
        for first in range(0, len(alike), _BATCH):
            rows = alike[first : first + _BATCH]
            yield rows, table[rows, :count]


def _edges(table: Grid, is_solid: bool) -> Grid:
    width = 4 if is_solid else 2
    facets, owners = [np.empty((0, width), np.int32)], [np.empty(0, np.int32)]
    for rows, corners in _batches(table):
        count = corners.shape[1]
        local = _FACES.get(count, []) if is_solid else [(i - 1, i) for i in range(count)]
        found = np.sort(corners[:, np.array(local, int)].reshape(-1, width))
        # A facet is the set of its vertices, since meshes collapse elements by repeating one.
        found[:, 1:][found[:, 1:] == found[:, :-1]] = -1
        found.sort()
        is_whole = found[:, 1 if is_solid else 0] >= 0
        facets.append(found[is_whole])
        owners.append(np.repeat(rows, len(local))[is_whole])
    owner = np.concatenate(owners)
    one, other = pairs.matches(np.concatenate(facets))
    return pairs.edges_of(pairs.keys_of(owner[one], owner[other]))


def _edges_and_kind(table: Grid, vertices: Array) -> tuple[Grid, bool]:
    """The edges, and whether the elements are solids.

    Shape alone cannot tell: quads on rough ground are warped, and tetrahedra in a thin layer are
    nearly flat. But solids share faces, and polygons seldom share three vertices.
    """
    thickness = _thickness(table, vertices)
    if thickness < _FLAT:
        return _edges(table, is_solid=False), False
    edges = _edges(table, is_solid=True)
    is_known = table.shape[1] <= max(_FACES) or thickness < _PLUMP
    if is_known and 4 * np.count_nonzero(np.bincount(edges.ravel())) <= len(table):
        edges = _edges(table, is_solid=False)
        if len(edges) or thickness < _PLUMP:
            return edges, False
    _check_counts(table, _FACES, "the mesh is of solids, which have 4, 5, 6 or 8 corners")
    return edges, True


def _thickness(table: Grid, vertices: Array) -> float:
    """The median, over a sample of the elements that could be solids; 0 if there are none."""
    ratios = []
    for _, corners in _batches(table[:: len(table) // 1000 + 1]):
        if vertices.shape[1] == 3 and corners.shape[1] >= min(_FACES):
            spokes = vertices[corners] - vertices[corners].mean(axis=1, keepdims=True)
            longest, _, shortest = np.linalg.svd(spokes, compute_uv=False).T
            ratios.append(shortest / np.where(longest > 0, longest, 1))
    return float(np.median(np.concatenate(ratios))) if ratios else 0.0


def _centroids_and_areas(table: Grid, vertices: Array, is_solid: bool) -> tuple[Array, Array]:
    """From the triangles or tetrahedra between each element's facets and its mean vertex."""
    axes = vertices.shape[1]
    vertices = np.pad(vertices, ((0, 0), (0, 3 - axes)))
    centroids, areas = np.empty((len(table), axes)), np.empty(len(table))
    for rows, corners in _batches(table):
        spokes = vertices[corners.T]
        middle = spokes.mean(axis=0)
        shares, centres = (_tetrahedra if is_solid else _triangles)(spokes - middle)
        areas[rows] = total = shares.sum(axis=0)
        shares /= np.where(total > 0, total, 1)
        centroids[rows] = (middle + (shares[..., None] * centres).sum(axis=0))[:, :axes]
    return centroids, areas


def _triangles(spokes: Array) -> tuple[Array, Array]:
    """Their areas and centres. Areas have signs, so that an element need not be convex."""
    following = np.roll(spokes, -1, axis=0)
    normals = np.cross(spokes, following)
    upward = normals.sum(axis=0)
    length = np.linalg.norm(upward, axis=-1)
    areas = (normals * upward).sum(axis=-1) / np.where(length > 0, 2 * length, 1)
    return areas, (spokes + following) / 3


def _tetrahedra(spokes: Array) -> tuple[Array, Array]:
    """Their volumes and centres."""
    faces = _FACES[len(spokes)]
    halves = [face[:3] for face in faces] + [(a, c, d) for a, _, c, d in faces if c != d]
    a, b, c = spokes[np.transpose(halves)]
    return abs((np.cross(a, b) * c).sum(axis=-1)) / 6, (a + b + c) / 4
