"""Random labelled spaces, and which of their cells touch, worked out one cell at a time."""

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph


def random_space(random, most=70):
    """Labels in blocks or as noise, with holes and at times a huge label; a wrap; bridges."""
    ndim = random.integers(2, 4)
    shape = random.integers(1, [most // 8, most // 8, most][-ndim:], endpoint=True)
    shape = random.permutation(shape)
    names = random.permutation([0, -1, 1, 2, 3, 7, random.choice([9, 2**31 - 1])])
    labels = random.choice(names[: random.integers(1, 8)], shape)
    for axis, side in enumerate(shape):
        labels = labels.take(np.arange(side) // random.choice([1, 1, 3, 20]), axis)
    inside = np.argwhere(labels > 0)
    ends = random.integers(max(len(inside), 1), size=(random.choice([0, 5]), 2))
    wrap = tuple((random.random(ndim) < 0.4).tolist())
    return labels, wrap, inside[ends[ends[:, 0] != ends[:, 1]]]


def delaunay_mesh(rng, count):
    """Points about one apart, and the m x 2 edges between them."""
    points = rng.random((count, 2)) * np.sqrt(count)
    starts, others = spatial.Delaunay(points).vertex_neighbor_vertices
    edges = np.column_stack([np.arange(count).repeat(np.diff(starts)), others])
    return points, edges[edges[:, 0] < edges[:, 1]]


def adjacent_cells(inside, wrap=None, bridges=()):
    """Two arrays of flat indices, with an entry for each face or bridge between inside cells."""
    flat = {cell: i for i, cell in enumerate(np.ndindex(inside.shape)) if inside[cell]}
    pairs = [(flat[tuple(one)], flat[tuple(other)]) for one, other in bridges]
    for cell, i in flat.items():
        for axis, side in enumerate(inside.shape):
            at = (cell[axis] + 1) % side if wrap and wrap[axis] and side > 2 else cell[axis] + 1
            if (ahead := (*cell[:axis], at, *cell[axis + 1 :])) in flat:
                pairs.append((i, flat[ahead]))
    return np.array(pairs, int).reshape(-1, 2).T


def label_pieces(labels, wrap=None, bridges=()):
    """Number the connected pieces of all regions from 1, with 0 outside."""
    return joined_pieces(labels, adjacent_cells(labels > 0, wrap, bridges))


def joined_pieces(labels, edges):
    """As `label_pieces`, given the `adjacent_cells` of a space that holds the regions."""
    inside, (one, other) = labels > 0, edges
    same = labels.ravel()[one] == labels.ravel()[other]
    graph = sparse.coo_array((np.ones(same.sum()), (one[same], other[same])), (labels.size,) * 2)
    found = csgraph.connected_components(graph, directed=False)[1][inside.ravel()]
    pieces = np.zeros(labels.shape, int)
    pieces[inside] = 1 + np.unique(found, return_inverse=True)[1]
    return pieces


def count_pieces(labels, wrap=None, bridges=()):
    return label_pieces(labels, wrap, bridges).max()
