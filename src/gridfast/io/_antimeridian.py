"""Cuts polygons where they cross longitude 180, and closes those that hold a pole.

GDAL has this too, but round a pole it gives rings that cross themselves. Rings here are closed
rows of (lon, lat), with their area on the left.
"""

import numpy as np

from gridfast._core.types import Array

_NEAR = 1e-9
# The map's corners, and how far each is round its edge, anticlockwise from the south-west.
_CORNERS = {0: (-180, -90), 360: (180, -90), 540: (180, 90), 900: (-180, 90)}
_ROUND = 1080


def cut(rings: list[Array]) -> list[list[Array]]:
    """One polygon's rings as polygons on the map, each an outer ring and its holes."""
    whole, arcs = [], []
    for ring in rings:
        ring = _with_crossings(ring)
        on_edge = _is_on_edge(ring)
        if on_edge.any():
            arcs += _arcs(ring[:-1], on_edge[:-1])
        else:
            whole.append(ring)
    if not arcs:
        return [whole] if whole else []
    whole += [loop for ring in _joined(arcs) for loop in _loops(ring)]
    polygons = [[ring] for ring in whole if area(ring) > 0]
    for hole in (ring for ring in whole if area(ring) < 0):
        point = hole[:2].mean(axis=0)
        next((p for p in polygons if _holds(p[0], point)), polygons[0]).append(hole)
    return polygons


def area(ring: Array) -> float:
    """Positive for an anticlockwise ring."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _is_on_edge(points: Array) -> Array:
    return np.array((abs(points) > (180 - _NEAR, 90 - _NEAR)).any(axis=1))


def _with_crossings(ring: Array) -> Array:
    lon, lat = ring.T
    inner = ~_is_on_edge(ring)
    at = np.flatnonzero((abs(np.diff(lon)) > 180) & inner[1:] & inner[:-1])
    before, after = 180 - abs(lon[at]), 180 - abs(lon[at + 1])
    crossings = lat[at] + (lat[at + 1] - lat[at]) * before / (before + after)
    return np.insert(ring, at + 1, np.column_stack([np.full(len(at), 180.0), crossings]), axis=0)


def _arcs(points: Array, on_edge: Array) -> list[Array]:
    """The stretches between one touch of the map's edge and the next."""
    touches, arcs = np.flatnonzero(on_edge), []
    for first, last in zip(touches, [*touches[1:], touches[0] + len(points)], strict=True):
        if last > first + 1:
            arc = points.take(np.arange(first, last + 1), axis=0, mode="wrap")
            for end, (lon, _) in ((arc[0], arc[1]), (arc[-1], arc[-2])):
                at_pole = abs(end[1]) > 90 - _NEAR
                end[:] = (
                    (lon, np.copysign(90, end[1])) if at_pole else (np.copysign(180, lon), end[1])
                )
            arcs.append(arc)
    return arcs


def _joined(arcs: list[Array]) -> list[Array]:
    """From the end of each arc, anticlockwise along the map's edge to the next arc's start."""
    starts, rings = np.array([_round_the_edge(arc[0]) for arc in arcs]), []
    unused = np.ones(len(arcs), bool)
    while unused.any():
        first = at = int(unused.argmax())
        path = []
        while unused[first]:
            end = _round_the_edge(arcs[at][-1])
            ahead = np.where(unused, (starts - end) % _ROUND, np.inf)
            for touching in np.flatnonzero(ahead == 0):
                # After a right turn the area is on the edge's side, and pinched in two here.
                if area(np.array([*arcs[at][-2:], arcs[touching][1]])) < 0:
                    ahead[touching] = _ROUND
            passed = sorted(((place - end) % _ROUND, corner) for place, corner in _CORNERS.items())
            path += [arcs[at], *([corner] for way, corner in passed if 0 < way < ahead.min())]
            at = int(ahead.argmin())
            unused[at] = False
        rings.append(np.concatenate([*path, arcs[first][:1]]))
    return rings


def _loops(ring: Array) -> list[Array]:
    """A ring that touches itself, as where a hole met its outer ring at a corner, taken apart."""
    loops = []
    path: dict[tuple[float, ...], None] = {}
    for point in map(tuple, ring.tolist()):
        if point in path:
            loop = [path.popitem()[0]]
            while loop[-1] != point:
                loop.append(path.popitem()[0])
            loops.append(np.array([*loop[::-1], point]))
        path[point] = None
    return loops


def _round_the_edge(point: Array) -> float:
    lon, lat = point.tolist()
    if abs(lat) == 90:
        return float(180 + lon if lat < 0 else 720 - lon)
    return float(450 + lat if lon > 0 else 990 - lat)


def _holds(ring: Array, point: Array) -> bool:
    x, y = (ring - point).T
    at = np.flatnonzero((y[:-1] > 0) != (y[1:] > 0))
    return bool(np.count_nonzero(x[at] - y[at] * (x[at + 1] - x[at]) / (y[at + 1] - y[at]) > 0) % 2)
