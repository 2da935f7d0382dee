"""Cuts polygons where they cross longitude 180, and closes those that hold a pole.

Each ring is laid out flat, over as many copies of the map as it takes, and Shapely cuts it at their
edges. The `antimeridian` package fails where a border meets a pole or runs along the seam, and
round a pole GDAL gives rings that cross themselves.
"""

import numpy as np
import shapely

from gridfast._core.types import Array

_WORLD = shapely.box(-180, -90, 180, 90)
_FINEST = 2.0**-36  # its multiples move by 360 degrees exactly, so neighbours stay joined
_DECIMALS = 9  # a tenth of a millimetre


def cut(shapes: Array, cell: float) -> Array:
    """Their rings have the area on the left, and sides of about `cell` degrees."""

    def snapped(points: Array) -> Array:
        """A map of the world seldom ends at 180 degrees to the last digit."""
        lon, lat = np.rint(points.T / _FINEST) * _FINEST
        seam = np.rint((lon - 180) / 360) * 360 + 180
        return np.column_stack([np.where(abs(lon - seam) < cell / 100, seam, lon), lat])

    shapes = shapely.transform(shapes, snapped)
    west, south, east, north = shapely.bounds(shapes).T
    is_plain = (np.maximum(-west, east) <= 180) & (np.maximum(-south, north) < 90)
    parts, owners = shapely.get_parts(shapes, return_index=True)
    is_plain[owners[~shapely.is_ccw(shapely.get_exterior_ring(parts))]] = False
    for at in np.flatnonzero(~is_plain | (east - west >= 180)):
        pieces = [
            shapely.intersection_all(list(map(_left_of, shapely.get_rings(part))))
            for part in shapely.get_parts(shapes[at])
        ]
        shapes[at] = _polygons_of(shapely.union_all(pieces))
    rounded: Array = shapely.transform(shapes, lambda points: points.round(_DECIMALS))
    return rounded


def _left_of(ring: shapely.LinearRing) -> shapely.Geometry:
    """All of the map that lies to its left."""
    points = _opened_at_pole(shapely.get_coordinates(ring)[:-1])
    # From its nearest point, a meridian reaches a pole without crossing the ring.
    laps = np.rint(np.diff(points[:, 0], append=points[0, 0]) / -360).sum()
    points = np.roll(points, -(laps * points[:, 1]).argmax(), axis=0)
    lon, lat = np.concatenate([points, points[:1]]).T
    lon = lon - 360 * np.rint(np.diff(lon, prepend=lon[0]) / 360).cumsum()
    if laps:
        lon, lat = np.append(lon, lon[[-1, 0]]), np.append(lat, [90 * laps] * 2)
    flat = shapely.polygons(np.column_stack([lon, lat]))
    solid = shapely.make_valid(flat, method="structure", keep_collapsed=False)
    shifts = 360 * np.arange((lon.min() + 180) // 360, -(-(lon.max() + 180) // 360))
    copies = [shapely.transform(solid, lambda points, by=by: points - (by, 0)) for by in shifts]
    area = shapely.union_all([_polygons_of(copy & _WORLD) for copy in copies])
    is_hole = lon @ np.roll(lat, -1) < lat @ np.roll(lon, -1)
    return _WORLD - area if is_hole else area


def _opened_at_pole(points: Array) -> Array:
    """A pole is a whole edge of the map. A border comes by one meridian and leaves by another."""
    at_pole = abs(points[:, 1]) > 90 - 1e-9
    for at in np.flatnonzero(at_pole & ~np.roll(at_pole, 1) & ~np.roll(at_pole, -1))[::-1]:
        meridians = points[:, 0].take([at - 1, at + 1], mode="wrap")
        ends = [(lon, np.copysign(90, points[at, 1])) for lon in meridians]
        points = np.concatenate([points[:at], ends, points[at + 1 :]])
    return points


def _polygons_of(shape: shapely.Geometry) -> shapely.MultiPolygon:
    """Without the lines and points where two shapes only touched."""
    parts = shapely.get_parts(shape)
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))
