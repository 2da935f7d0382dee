import itertools

import numpy as np
import pytest

from gridfast import GridError, Space

CUBE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]


def sharing(elements, least):
    sets = [set(row) - {-1} for row in np.asarray(elements).tolist()]
    both = itertools.combinations(range(len(sets)), 2)
    return [[a, b] for a, b in both if len(sets[a] & sets[b]) >= least]


def blocks(*shape):
    """Quads or hexahedra, and their vertices."""
    sides = np.add(shape, 1)
    offsets = np.array(CUBE)[: 2 ** len(shape), : len(shape)]
    corners = np.argwhere(np.ones(shape))[:, None] + offsets
    return np.ravel_multi_index(tuple(corners.T), sides).T, np.argwhere(np.ones(sides)) * 1.0


@pytest.mark.parametrize("squash", [1, 1e-5])
@pytest.mark.parametrize("axes", [2, 3])
def test_simplices_have_their_delaunay_neighbours(axes, squash):
    spatial = pytest.importorskip("scipy.spatial")
    points = np.random.default_rng(axes).random((60, axes))
    mesh = spatial.Delaunay(points)
    points = points * ([1] * (axes - 1) + [squash])
    space = Space.mesh(mesh.simplices, points=points)
    expected = sorted([a, b] for a, row in enumerate(mesh.neighbors) for b in row if a < b)
    assert space.edges.tolist() == expected
    assert space.points == pytest.approx(points[mesh.simplices].mean(axis=1))
    assert space._network.is_solid == (axes == 3)
    assert space._network.areas.sum() == pytest.approx(spatial.ConvexHull(points).volume)


@pytest.mark.parametrize("relief", [0, 0.01, 1, 100])
def test_quads_on_rough_ground_are_no_tetrahedra(relief):
    quads, flat = blocks(5, 4)
    points = np.column_stack([flat, np.random.default_rng(0).random(len(flat)) * relief])
    space = Space.mesh(quads, points=points)
    assert space.edges.tolist() == sharing(quads, 2) == Space.mesh(quads).edges.tolist()
    assert not space._network.is_solid


def test_polygons_on_a_sphere():
    spatial = pytest.importorskip("scipy.spatial")
    sites = np.random.default_rng(1).normal(size=(80, 3))
    cells = spatial.SphericalVoronoi(sites / np.linalg.norm(sites, axis=1, keepdims=True))
    cells.sort_vertices_of_regions()
    elements = [ring + [-1] * (12 - len(ring)) for ring in cells.regions]
    assert Space.mesh(elements, points=cells.vertices).edges.tolist() == sharing(elements, 2)


@pytest.mark.parametrize(
    "split", [[range(8)], [(0, 1, 2, 4, 5, 6), (0, 2, 3, 4, 6, 7)], [(0, 1, 2, 2, 4, 5, 6, 6)]]
)
@pytest.mark.parametrize("first", [0, 200_000])
def test_hexahedra_and_wedges_share_faces(split, first):
    cubes, points = blocks(3, 2, 3)
    elements = np.concatenate([cubes[:, list(part)] for part in split]) + first
    space = Space.mesh(elements, points=np.pad(points, ((first, 0), (0, 0))))
    assert space.edges.tolist() == sharing(elements, 3)
    assert space._network.areas == pytest.approx(len(set(split[0])) / 4 - 1)


def test_solids_of_several_kinds():
    points = [*CUBE, (0.5, 0.5, 2), (0.5, -1, 2)]
    elements = [list(range(8)), [4, 5, 6, 7, 8, -1, -1, -1], [4, 5, 8, 9, -1, -1, -1, -1]]
    space = Space.mesh(elements, points=points)
    assert space.edges.tolist() == [[0, 1], [1, 2]]
    assert space.points[1] == pytest.approx([0.5, 0.5, 1.25])
    assert Space.mesh(elements[2:], points=points)._network.is_solid
    with pytest.raises(GridError, match="element 3 has 3 vertices"):
        Space.mesh([*elements, [0, 1, 2] + [-1] * 5], points=points)


def test_rows_may_be_padded_masked_or_closed():
    padded = np.array([(0, 1, 2, 3), (1, 4, 2, -1), (4, 5, 6, -1)])
    repeated = np.where(padded < 0, padded[:, :1], padded)
    for elements in padded, repeated, np.ma.array(repeated.astype(np.uint32), mask=padded < 0):
        assert Space.mesh(elements).edges.tolist() == [[0, 1]]


def test_an_element_need_not_be_convex():
    space = Space.mesh([range(6)], points=[(0, 0), (5, 0), (5, 1), (1, 1), (1, 5), (0, 5)])
    assert space._network.areas == pytest.approx([9])
    assert space.points[0] == pytest.approx([14.5 / 9] * 2)


def test_a_crowded_side_costs_few_edges():
    pages = [(0, 1, tip) for tip in range(2, 1002)]
    assert Space.mesh(pages[:4]).edges.tolist() == sharing(pages[:4], 2)
    edges = Space.mesh(pages).edges
    assert len(edges) < 3000
    assert np.count_nonzero(np.diff(edges) == 1) == 999


@pytest.mark.parametrize(
    ("row", "index"),
    [((0, 1, -2), (1, 2)), ((0, 1, 8), (1, 2)), ((0, -1, 2), (1, 1)), ((0, 1, -1), (1,))],
)
def test_errors_name_the_element(row, index):
    with pytest.raises(GridError, match="element 1 ") as caught:
        Space.mesh([(0, 1, 2), row], points=CUBE)
    assert (caught.value.argument, caught.value.index) == ("elements", index)


def test_quadratic_solids_are_refused_and_nan_is_padding():
    corners = np.vstack([np.zeros(3), np.eye(3)])
    points = np.vstack([corners, corners[np.argwhere(np.tri(4, k=-1))].mean(axis=1)])
    with pytest.raises(GridError, match="element 0 has 10 vertices"):
        Space.mesh([range(10)], points=points)
    assert Space.mesh([[0, 1, 2, np.nan], [1, 3, 4, 2]]).edges.tolist() == [[0, 1]]
