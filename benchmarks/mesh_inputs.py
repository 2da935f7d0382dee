"""Meshes, as the number of their cells and the edges between those."""

from functools import partial

import numpy as np
from scipy import spatial

import gridfast
from gridfast._core.types import Array

Mesh = tuple[int, Array]


def _delaunay(count: int, ndim: int) -> spatial.Delaunay:
    """Finer towards one corner."""
    return spatial.Delaunay(np.random.default_rng(ndim).random((count, ndim)) ** 1.5)


def edges_of(mesh: spatial.Delaunay) -> Array:
    starts, others = mesh.vertex_neighbor_vertices
    edges = np.column_stack([np.arange(mesh.npoints).repeat(np.diff(starts)), others])
    return edges[edges[:, 0] < edges[:, 1]]


def vertices(count: int, ndim: int) -> Mesh:
    return count, edges_of(_delaunay(count, ndim))


def simplices(points: int, ndim: int) -> Mesh:
    beside = _delaunay(points, ndim).neighbors
    edges = np.column_stack([np.arange(len(beside)).repeat(ndim + 1), beside.ravel()])
    return len(beside), edges[edges[:, 0] < edges[:, 1]]


def boxes(*shape: int) -> Mesh:
    return int(np.prod(shape)), gridfast.Space.grid(shape).edges


def shuffled(mesh: Mesh) -> Mesh:
    return mesh[0], np.random.default_rng(0).permutation(mesh[0])[mesh[1]]


MESHES = {
    "vertices of triangles": partial(vertices, 100_000, 2),
    "vertices of tetrahedra": partial(vertices, 100_000, 3),
    "tetrahedra": partial(simplices, 50_000, 3),
    "hexahedra": partial(boxes, 60, 70, 80),
    "triangles": partial(simplices, 500_000, 2),
}
LARGEST = partial(boxes, 2500, 4000)
