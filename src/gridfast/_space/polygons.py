"""`Space.polygons`: a layer's features, which touch along their borders.

Importing this needs Shapely.
"""

from typing import Any

import numpy as np
import shapely

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_flag
from gridfast._core.types import Array, Grid, Mask
from gridfast._space import globe, pairs
from gridfast._space.graph_domain import GraphDomain
from gridfast._space.network import Network
from gridfast._space.polygon_sides import SLIVER, Sides

_KINDS = shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON


def network_of_polygons(shapes: Any, corners: Any, bridges: Any) -> Network:
    in_degrees = bool(getattr(getattr(shapes, "crs", None), "is_geographic", False))
    corners, polygons = as_flag(corners, "corners"), _as_polygons(shapes, in_degrees)
    is_auto = isinstance(bridges, str) and bridges == "auto"
    links = _as_bridges(None if is_auto else bridges, len(polygons))
    solids = _repaired(polygons)
    areas = shapely.area(solids)
    outlines = np.where(areas > 0, solids, polygons)
    sides = Sides.of(outlines, in_degrees)
    gaps = SLIVER * np.sqrt(np.where(areas > 0, areas, np.inf).clip(max=_usual(areas)))

    one, other = sides.twins()
    is_loose = np.ones(len(sides.owners), bool)
    is_loose[one] = is_loose[other] = False
    keys, lengths = sides.taken(is_loose).near_borders(solids, gaps, in_degrees)
    keys = np.append(keys, pairs.keys_of(sides.owners[one], sides.owners[other]))
    network = Network(len(polygons), *pairs.summed(keys, np.append(lengths, sides.lengths[one])))
    if corners:
        network = _joined(network, shapely.STRtree(solids).query(solids, "dwithin", gaps).T)
    if is_auto and (graph := GraphDomain.of(network)).components is not None:
        is_loose[np.diff(sides.owners, prepend=-1) > 0] = True  # a polygon may have none
        links = sides.taken(is_loose).shortest_gaps(
            graph.on_cells(graph.components.grid), in_degrees
        )

    points = shapely.get_coordinates(
        shapely.centroid(_rejoined(outlines) if in_degrees else outlines)
    )
    network = _joined(network, links)._replace(points=points, areas=areas, outlines=polygons)
    network = network._replace(has_bridges=len(links) > 0)
    if not in_degrees:
        return network
    areas = areas * globe.metres_per_degree(points).prod(axis=1)
    return network._replace(ground=globe.on_sphere(points), areas=areas)


def _as_polygons(shapes: Any, in_degrees: bool) -> Array:
    given = getattr(shapes, "geometry", shapes)
    if isinstance(given, str | bytes) or not np.iterable(given):
        kind = type(shapes).__name__
        raise TypeError(f"shapes must be a sequence of polygons or a GeoDataFrame, not {kind}")
    polygons = np.fromiter(given, object)
    if not len(polygons):
        raise GridError("shapes has no polygon", argument="shapes")
    if not (is_known := shapely.is_valid_input(polygons)).all():
        row = int(is_known.argmin())
        kind = type(polygons[row]).__name__
        raise TypeError(f"shapes must hold Shapely polygons, but row {row} is of type {kind}")

    def refuse(faulty: Mask, complaint: str) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            raise GridError(f"shapes: row {row} {complaint}", argument="shapes", index=(row,))

    refuse(shapely.is_missing(polygons) | shapely.is_empty(polygons), "is empty; leave it out")
    refuse(shapely.get_dimensions(polygons) < 2, "is a point or a line, not a polygon")
    vertices, rows = shapely.get_coordinates(polygons, return_index=True)
    for is_faulty, complaint in (
        (~np.isfinite(vertices).all(axis=1), "has a coordinate that is not finite"),
        (in_degrees & (abs(vertices[:, 1]) > 90.001), "lies beyond a pole; check the layer's CRS"),
    ):
        refuse(np.bincount(rows[is_faulty], minlength=len(polygons)) > 0, complaint)
    is_mixed = ~np.isin(shapely.get_type_id(polygons), _KINDS)  # as clipping leaves them
    polygons[is_mixed] = _area_of(polygons[is_mixed])
    refuse(shapely.is_empty(polygons), "has no area; leave it out")
    return polygons


def _area_of(shapes: Array) -> Array:
    found: Array = shapely.buffer(shapely.make_valid(shapes), 0)
    return found


def _repaired(polygons: Array) -> Array:
    """Rings that cross themselves have no inside to look in."""
    solids, is_invalid = polygons.copy(), ~shapely.is_valid(polygons)
    solids[is_invalid] = _area_of(polygons[is_invalid])
    return solids


def _rejoined(polygons: Array) -> Array:
    """With the parts of each that is cut at the back of the globe moved together."""
    west, _, east, _ = shapely.bounds(polygons).T
    polygons = polygons.copy()
    for row in np.flatnonzero(east - west > 180):
        parts = shapely.get_parts(polygons[row])
        longitudes = shapely.get_x(shapely.centroid(parts))
        turns = np.rint((longitudes[shapely.area(parts).argmax()] - longitudes) / 360)
        vertices, part = shapely.get_coordinates(parts, return_index=True)
        vertices[:, 0] += 360 * turns[part]
        polygons[row] = shapely.multipolygons(shapely.set_coordinates(parts, vertices))
    return polygons


def _usual(areas: Array) -> float:
    return float(np.median(areas[areas > 0])) if areas.any() else 1.0


def _as_bridges(bridges: Any, count: int) -> Grid:
    if isinstance(bridges, str):
        message = f'bridges must be an array of pairs of rows, or "auto", not {bridges!r:.40}'
        raise GridError(message, argument="bridges")
    return pairs.as_pairs([] if bridges is None else bridges, "bridges", "bridge", count)


def _joined(network: Network, links: Array) -> Network:
    """With edges of no length, since they stand for no border."""
    assert network.lengths is not None
    keys = pairs.keys_of(*np.concatenate([network.edges, links]).T)
    edges, lengths = pairs.summed(keys, np.append(network.lengths, np.zeros(len(links))))
    return network._replace(edges=edges, lengths=lengths)
