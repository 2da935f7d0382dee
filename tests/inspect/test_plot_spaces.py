"""`plot` with `space=`, judged by the pixels that it draws."""

import numpy as np
import pytest
from label_graphs import delaunay_mesh

from gridfast import GridError, Space, plot

Figure = pytest.importorskip("matplotlib.figure").Figure
WHITE = (255, 255, 255)


def colours_at(labels, space, places):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    ax = Figure().subplots()
    assert plot(labels, ax, space=space) is ax
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(places).astype(int).T
    return list(map(tuple, np.asarray(canvas.buffer_rgba())[::-1][y, x, :3].tolist()))


def test_polygons_keep_their_holes_and_parts():
    shapely = pytest.importorskip("shapely")
    # The hole runs the same way round as its shell, as in many real files.
    ring = shapely.Polygon(shapely.box(0, 0, 3, 3).exterior, [shapely.box(1, 1, 2, 2).exterior])
    pair = shapely.MultiPolygon([shapely.box(3, 0, 4, 3), shapely.box(5, 0, 6, 3)])
    space = Space.polygons([ring, pair, shapely.box(6, 0, 7, 3)])
    places = [(x + 0.5, 1.5) for x in range(7)]
    left, hole, right, part, gap, other_part, unlabelled = colours_at([1, 13, 0], space, places)
    assert hole == gap == unlabelled == WHITE
    assert WHITE != left == right != part == other_part != WHITE


@pytest.mark.parametrize("flat_axis", [None, 0, 1, 2])
def test_flat_elements_are_filled(flat_axis):
    vertices = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (2, 0), (2, 1)])
    if flat_axis is not None:
        vertices = np.insert(vertices, flat_axis, 5, axis=1)
    space = Space.mesh([(0, 1, 2, 3), (1, 4, 2, -1), (4, 5, 2, -1)], points=vertices)
    places = [(0.1, 0.9), (0.9, 0.1), (1.1, 0.1), (1.9, 0.9)]
    square, again, triangle, unlabelled = colours_at([1, 2, -1], space, places)
    assert WHITE != square == again != triangle != unlabelled == WHITE


def test_an_element_across_a_seam_covers_no_other():
    vertices = [(x, y) for x in range(40) for y in (0, 9)]
    ring = (2 * np.arange(40)[:, None] + [0, 2, 3, 1]) % 80
    space = Space.mesh(ring, points=vertices)
    labels = np.arange(40) // 20 + 1
    assert len({WHITE, *colours_at(labels, space, [(5.5, 4), (30.5, 4)])}) == 3


def test_a_solid_is_drawn_as_dots():
    vertices = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]
    space = Space.mesh([(0, 1, 2, 3), (1, 2, 3, 4)], points=vertices)
    assert len({WHITE, *colours_at([1, 2], space, space.points[:, :2])}) == 3


def test_higher_points_hide_lower_ones():
    space = Space.graph([(0, 1), (1, 2)], points=[(0, 0, 1), (0, 0, 0), (1, 1, 0)])
    top, alone = colours_at([1, 2, 1], space, [(0, 0), (1, 1)])
    assert top == alone != WHITE


@pytest.mark.parametrize("regions", [1, 40, 3000])
def test_neighbouring_regions_of_a_graph_differ(regions):
    points, edges = delaunay_mesh(np.random.default_rng(0), 3000)
    labels = (points[:, 0].argsort().argsort() * regions // 3000 + 1) * 2**40
    ax = plot(labels, Figure().subplots(), space=Space.graph(edges, points=points))
    assert np.array_equal(ax.collections[0].get_offsets(), points)
    one, other = ax.collections[0].get_facecolors()[edges.T]
    assert np.array_equal((one != other).any(axis=1), np.not_equal(*labels[edges.T]))


def test_a_grid_shows_its_mask_spacing_and_bridges():
    bridges = [[(0, 0), (0, 2)], [(0, 0), (0, 3)]]
    space = Space.grid([[True, False, True, True]], bridges=bridges, spacing=(3, 1))
    ax = plot([[1, 2, 3, 0]], Figure().subplots(), space=space)
    assert ([text.get_text() for text in ax.texts], ax.get_aspect()) == (["1", "3"], 3)
    assert [line.tolist() for line in ax.collections[0].get_segments()] == [[[0, 0], [2, 0]]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "give points"), ({"layer": 0}, "not a grid"), ({"wrap": True}, "cannot be combined")],
)
def test_bad_input(arguments, message):
    with pytest.raises(GridError, match=message):
        plot([1, 2], space=Space.graph([(0, 1)]), **arguments)
