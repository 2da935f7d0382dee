import pickle

import numpy as np
import pytest
from scipy.sparse import csgraph

from gridfast import GridError, Space, grow, measure, partition

shapely = pytest.importorskip("shapely")
box = shapely.box


def listed(space):
    return dict(zip(map(tuple, space.edges.tolist()), space.lengths.tolist(), strict=True))


def voronoi(seed, count=60):
    sites = shapely.multipoints(np.random.default_rng(seed).random((count, 2)))
    return shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(sites)), box(0, 0, 1, 1))


def shared_borders(polygons):
    lengths = shapely.length(shapely.intersection(polygons[:, None], polygons))
    return {(a, b): lengths[a, b] for a, b in np.argwhere(np.triu(lengths, 1) > 0).tolist()}


def layer(polygons, crs):
    return pytest.importorskip("geopandas").GeoDataFrame(geometry=polygons, crs=crs)


@pytest.mark.parametrize("seed", range(4))
def test_a_clean_layer_has_the_borders_that_an_overlay_finds(seed):
    polygons = voronoi(seed)
    space = Space.polygons(polygons)
    assert listed(space) == pytest.approx(shared_borders(polygons))
    assert space.points == pytest.approx(shapely.get_coordinates(shapely.centroid(polygons)))


@pytest.mark.parametrize("drift", [1e-12, 1e-8, 1e-5])
def test_slivers_and_overlaps_change_no_long_border(drift):
    polygons, rng = voronoi(5), np.random.default_rng(5)
    moved = [shapely.affinity.translate(each, *rng.normal(0, drift, 2)) for each in polygons]
    found, clean = listed(Space.polygons(moved)), shared_borders(polygons)
    assert found.keys() <= clean.keys()
    for pair, length in clean.items():
        assert found.get(pair, 0) == pytest.approx(length, abs=2e-3)


def test_a_side_may_end_in_the_middle_of_another():
    bricks = [box(0, 0, 4, 1), box(0, 1, 1, 2), box(1, 1, 6, 2), box(4, -1, 5, 0)]
    assert listed(Space.polygons(bricks)) == pytest.approx({(0, 1): 1, (0, 2): 3, (1, 2): 1})
    assert listed(Space.polygons(bricks, corners=True))[0, 3] == 0


def test_polygons_that_overlap_touch_and_those_across_a_street_do_not():
    shapes = [box(0, 0, 1, 1), box(0.9, 0, 2, 1), box(2.05, 0, 3, 1), box(2.2, 0.2, 2.4, 0.4)]
    assert listed(Space.polygons([*shapes, shapes[0]])).keys() >= {(0, 1), (2, 3), (0, 4)}
    assert listed(Space.polygons(shapes)).keys() == {(0, 1), (2, 3)}


def test_holes_parts_collections_and_crossed_rings():
    ring = box(0, 0, 3, 3) - box(1, 1, 2, 2)
    twins = shapely.MultiPolygon([box(3, 0, 4, 1), box(3, 2, 4, 3)])
    clipped = shapely.GeometryCollection([box(-1, 0, 0, 3), shapely.Point(9, 9)])
    bow = shapely.Polygon([(4, 0), (4, 1), (6, 0), (6, 1)])
    found = listed(Space.polygons([ring, box(1, 1, 2, 2), twins, clipped, bow, box(6, -1, 7, 2)]))
    expected = {(0, 1): 4, (0, 2): 2, (0, 3): 3, (2, 4): 1, (4, 5): 1}
    assert found == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("seed", range(4))
def test_auto_bridges_are_the_shortest_that_join_the_pieces(seed):
    centres = np.random.default_rng(seed).random((25, 2)) * 100
    discs = shapely.buffer(shapely.points(centres), 0.01)
    gaps = shapely.distance(discs[:, None], discs)
    edges = Space.polygons(discs, bridges="auto").edges
    assert len(edges) == 24
    least = csgraph.minimum_spanning_tree(gaps).sum()
    assert gaps[tuple(edges.T)].sum() == pytest.approx(least, abs=0.1)


def test_a_bridge_has_no_length_and_leaves_a_border_as_it_is():
    shapes = [box(0, 0, 1, 2), box(1, 0, 2, 2), box(5, 0, 6, 1)]
    assert listed(Space.polygons(shapes, bridges=[(2, 1), (0, 1)])) == {(0, 1): 2, (1, 2): 0}
    checkers = [box(x, y, x + 1, y + 1) for x in range(5) for y in range(x % 2, 5, 2)]
    assert len(Space.polygons(checkers, bridges="auto").edges) == len(checkers) - 1


def test_degrees_are_measured_on_the_ground_and_round_the_back_of_the_globe():
    geod = pytest.importorskip("pyproj").Geod(ellps="WGS84")
    shapes = [box(179, 60, 180, 61), box(179, 61, 180, 62), box(-180, 60, -179, 61)]
    along, across = geod.line_length([179, 180], [61, 61]), geod.line_length([0, 0], [60, 61])
    found = listed(Space.polygons(layer(shapes, 4326)))
    assert found == pytest.approx({(0, 1): along, (0, 2): across}, rel=1e-4)
    assert listed(Space.polygons(layer(shapes, 3857))) == {(0, 1): 1}


def test_a_polygon_that_is_cut_at_the_back_of_the_globe_lies_there():
    halves = shapely.MultiPolygon([box(176, 0, 180, 2), box(-180, 0, -178, 2)])
    assert Space.polygons(layer([halves], 4326)).points[0] == pytest.approx([179, 1])


def test_walks_near_a_pole_go_by_the_ground():
    """A degree east is a sixth of one north, so the cell 4 degrees east is the nearer."""
    shapes = [box(x, y, x + 1, y + 1) for y in range(78, 83) for x in range(15)]
    labels = grow(Space.polygons(layer(shapes, 4326)), [37], 9).reshape(5, 15)
    assert np.ptp(np.argwhere(labels), axis=0)[1] >= 6


def test_a_layer_is_divided_and_survives_pickling():
    space = pickle.loads(pickle.dumps(Space.polygons(polygons := voronoi(7, 400))))
    labels = partition(shapely.area(polygons), 6, space=space)
    zones = np.array([shapely.union_all(polygons[labels == label]) for label in range(1, 7)])
    assert (shapely.get_num_geometries(zones) == 1).all()
    found = measure(labels, space=space).boundary
    assert found == pytest.approx(sum(shared_borders(zones).values()))


@pytest.mark.parametrize(
    ("second", "error", "words"),
    [
        (None, GridError, "row 1 is empty"),
        (shapely.Polygon(), GridError, "row 1 is empty"),
        (shapely.Point(0, 0), GridError, "row 1 is a point or a line"),
        (box(0, 0, np.inf, 1), GridError, "row 1 has a coordinate that is not finite"),
        ("POLYGON EMPTY", TypeError, "row 1 is of type str"),
    ],
)
def test_a_bad_shape_is_named(second, error, words):
    with pytest.raises(error, match=words):
        Space.polygons([box(0, 0, 1, 1), second])


def test_other_bad_input():
    with pytest.raises(GridError, match="no polygon"):
        Space.polygons([])
    with pytest.raises(TypeError, match="not Polygon"):
        Space.polygons(box(0, 0, 1, 1))
    with pytest.raises(GridError, match="an end of bridge 0 is 1"):
        Space.polygons([box(0, 0, 1, 1)], bridges=[(0, 1)])
    with pytest.raises(GridError, match="row 0 lies beyond a pole"):
        Space.polygons(layer([box(0, 5e6, 1, 6e6)], 4326))
