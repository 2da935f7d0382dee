"""Draws the cells of a space that is not a grid: as polygons, as elements, or as dots."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from gridfast._core.types import Array, Grid
from gridfast._space.network import Network

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection

_MOST_OUTLINED = 5000  # cells; the lines round any more would hide their colours
_LINE_COLOUR = "0.3"


def draw_cells(network: Network, points: Array, colours: Array, ax: "Axes") -> None:
    """`colours` has a row of RGBA for each cell."""
    is_outlined = network.size <= _MOST_OUTLINED
    if network.outlines is None or network.is_solid:
        _draw_dots(points, network.edges, colours, ax, is_outlined)
    else:
        if isinstance(network.outlines, tuple):
            elements, vertices = network.outlines
            shapes = _elements(elements, vertices, points, colours)
        else:
            shapes = _polygons(network.outlines, colours)
        # Smoothed edges with no line over them would show as pale seams.
        shapes.set(edgecolor=_LINE_COLOUR, linewidth=0.2 * is_outlined, antialiased=is_outlined)
        ax.add_collection(shapes)
    ax.autoscale_view()
    width, height = ax.dataLim.size
    # With ground of their own, points are in degrees, and those of longitude are the shorter.
    aspect = 1 if network.ground is None else 1 / np.cos(np.radians(points[:, 1].mean()))
    ax.set_aspect(aspect_of(width, height, aspect))


def aspect_of(width: float, height: float, aspect: float) -> float | Literal["auto"]:
    """True to scale, unless that would leave a thin strip."""
    return aspect if 0 < max(width, height * aspect) <= 30 * min(width, height * aspect) else "auto"


def _seen(points: Array) -> tuple[Array, Array]:
    """Places in the picture, and heights above it. The view is along z, or across a flat wall."""
    if points.shape[1] == 2:
        return points, np.zeros(len(points))
    depth = next((axis for axis in (2, 1, 0) if not np.ptp(points[:, axis])), 2)
    return np.delete(points, depth, axis=1), points[:, depth]


def _draw_dots(points: Array, edges: Grid, colours: Array, ax: "Axes", is_outlined: bool) -> None:
    places, heights = _seen(points)
    if is_outlined and len(edges) <= 10 * _MOST_OUTLINED:
        lines = np.pad(places[edges], ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        ax.plot(*lines.reshape(-1, 2).T, color="0.7", linewidth=0.4, zorder=0.5)
    order = np.argsort(heights, kind="stable")
    # Together the dots cover much of the axes, or of a solid the whole of its top.
    room = ax.bbox.width * ax.bbox.height * (72 / ax.figure.dpi) ** 2
    in_sight = len(points) ** (2 / 3) if np.ptp(heights) else len(points)
    ax.scatter(
        places[order, 0],
        places[order, 1],
        s=np.clip(room / in_sight / 2, 1, 100),
        c=colours[order],
        edgecolors=_LINE_COLOUR,
        linewidths=0.2 * is_outlined,
    )


def _elements(elements: Grid, vertices: Array, centres: Array, colours: Array) -> "PolyCollection":
    from matplotlib.collections import PolyCollection

    order = np.argsort(_seen(centres)[1], kind="stable")
    rings = np.where(elements < 0, elements[:, :1], elements)[order]
    corners: Any = _seen(vertices)[0][rings]
    # An element over the seam of a periodic mesh would be a streak across the whole picture.
    spans = np.ptp(corners, axis=1)
    limit = np.maximum(0.75 * np.ptp(corners, axis=(0, 1)), 20 * np.median(spans, axis=0))
    shown = (spans <= limit).all(axis=1)
    return PolyCollection(corners[shown], facecolors=colours[order[shown]])


def _polygons(polygons: Array, colours: Array) -> "PolyCollection":
    import shapely
    from matplotlib.collections import PolyCollection
    from matplotlib.path import Path

    # Matplotlib leaves a hole open only if it runs against its shell, as in the normal form.
    parts, cell_of_part = shapely.get_parts(shapely.normalize(polygons), return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    vertices, ring = shapely.get_coordinates(rings, return_index=True)
    codes = np.where(np.diff(ring, prepend=-1), Path.MOVETO, Path.LINETO)
    starts = np.searchsorted(cell_of_part[part_of_ring[ring]], np.arange(1, len(polygons)))
    shapes = PolyCollection([], facecolors=colours)
    shapes.set_verts_and_codes(np.split(vertices, starts), np.split(codes, starts))  # type: ignore[arg-type]
    return shapes
