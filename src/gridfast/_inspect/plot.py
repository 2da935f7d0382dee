"""Pictures of labels, with Matplotlib."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT64
from gridfast._core.errors import GridError, counted
from gridfast._core.extras import require_extra
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Grid
from gridfast._inspect.contacts import labels_on, lattice_in, padded
from gridfast._inspect.kernel import colour_regions, unique_ids
from gridfast._inspect.plot_cells import aspect_of, draw_cells
from gridfast._space.grid_domain import GridDomain
from gridfast._space.labels import as_labels
from gridfast._space.network import Network
from gridfast._space.rasters import Bridges, Wrap
from gridfast._space.space import Space, as_space

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# White for no region, then colours that differ in hue or lightness and all take black numbers.
_PALETTE = np.frombuffer(
    bytes.fromhex(
        "ffffffff 5aa2dcff f2a33cff 55b878ff e8696bff b48ee0ff f0e060ff 9ee3e0ff "
        "f7b6d2ff b08968ff a8adb5ff c5e88aff d45fb8ff"
    ),
    np.uint8,
).reshape(-1, 4)
_BLANK = (0, -1)
_NUMBERED_SIDE = 24
_PICTURE_SIDE = 2000


def plot(
    labels: ArrayLike,
    ax: "Axes | None" = None,
    *,
    layer: int | None = None,
    wrap: Wrap = False,
    bridges: Bridges = None,
    space: Space | None = None,
) -> "Axes":
    """Draw a label grid, or labels on any space, with neighbouring regions in different colours.

    Grids of up to 24 cells a side show their numbers. Needs the `plot` extra.

    Parameters
    ----------
    labels : array_like, 2-D or 3-D, or of the shape of `space`
        Any integers. Cells that are masked, 0 or -1 (a hole in `Placement.grid`) stay white.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default in a new pyplot figure.
    layer : int, optional
        The slice of a volume to show, along its first axis; by default the middle one.
    wrap : bool, or one bool for each axis
        The axes whose ends touch. A bridge is drawn the short way round them.
    bridges : array_like of shape (m, 2, ndim), or "auto", optional
        Drawn as black lines. One that leaves the layer is a dot.
    space : Space, optional
        In place of `wrap` and `bridges`; cells outside its mask stay white. Polygons and flat
        elements are filled, and graphs and solids are dots at their points. Points in three
        dimensions are seen from above. Elements across a periodic mesh's seam are left out.

    Returns
    -------
    matplotlib.axes.Axes
    """
    require_matplotlib()
    space = as_space(space, wrap, bridges)
    grid, lattice = labels_on(space, labels, INT64), lattice_in(space)
    layer = _as_layer(layer, grid)
    if space is not None and lattice is None:
        return _plot_network(grid, space._network, ax)
    inside = (grid > 0) | (grid < -1)
    if lattice is None:
        domain = GridDomain.of(inside, wrap, bridges)
    else:
        domain = GridDomain(lattice.inside, lattice.wrap, lattice.bridges).subdomain(inside)
    ax = _as_axes(ax)
    _draw(grid, layer, ax, _BLANK, lattice.spacing if lattice else None)
    if len(domain.bridges):
        _draw_bridges(domain, layer, ax)
    return ax


def picture(labels: ArrayLike, *, blank: tuple[int, ...] = _BLANK) -> "Figure":
    """A figure that needs no display. Where ids count from 0, only -1 is `blank`."""
    figure = new_figure(7, 7)
    grid = as_labels(labels, INT64)
    _draw(grid, _as_layer(None, grid), figure.subplots(), blank)
    return figure


def new_figure(width: float, height: float) -> "Figure":
    require_matplotlib()
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=160, layout="constrained")


def require_matplotlib() -> None:
    require_extra("drawing a picture", "plot", "matplotlib")


def _as_axes(ax: "Axes | None") -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(layout="constrained")[1]
    if not hasattr(ax, "imshow"):
        raise TypeError(f"ax must be one Matplotlib axes, not {type(ax).__name__}")
    return ax


def _as_layer(layer: int | None, grid: Array) -> int:
    if grid.ndim < 3 and layer is not None:
        reason = "labels has two axes" if grid.ndim == 2 else "the space is not a grid"
        raise GridError(f"layer picks a slice of a volume, but {reason}")
    layers = len(grid) if grid.ndim == 3 else 1
    chosen = layers // 2 if layer is None else as_int(layer, "layer")
    if not -layers <= chosen < layers:
        raise GridError(f"layer is {chosen}, but labels has {counted(layers, 'layer')}, from 0")
    return chosen % layers


def _ranked(grid: Array) -> tuple[Array, Grid]:
    """The labels and 0 in order, and the grid with each label replaced by its place among them."""
    flat = grid.reshape(-1)
    # Sorting one label for each run is far quicker than sorting every cell's.
    starts = np.flatnonzero(np.concatenate(([True], flat[1:] != flat[:-1])))
    names, ranks = unique_ids(np.append(flat[starts], np.zeros(1, np.int64)))
    lengths = np.diff(starts, append=flat.size)
    return names, np.repeat(ranks[:-1], lengths).reshape(grid.shape)


def _colours(names: Array, ranks: Grid, blank: tuple[int, ...]) -> Array:
    """For each name, a row of the palette that differs from those beside it in `ranks`."""
    colours = np.where(np.isin(names, blank), 0, 255).astype(np.uint8)
    colour_regions(ranks, len(_PALETTE) - 1, colours)
    return colours


def _plot_network(labels: Array, network: Network, ax: "Axes | None") -> "Axes":
    if network.points is None:
        raise GridError(
            "the space has no points to draw at; give points to Space.graph or Space.mesh",
            argument="space",
        )
    names, ranks = _ranked(labels)
    ends = ranks[network.edges]
    # The two ends of each cut edge lie side by side in one row, with a blank between the pairs.
    pairs = np.pad(ends[ends[:, 0] != ends[:, 1]], (0, 1), constant_values=names.searchsorted(0))
    colours = _colours(names, pairs.reshape(1, -1), _BLANK)
    ax = _as_axes(ax)
    draw_cells(network, network.points, _PALETTE[colours[ranks]] / 255, ax)
    return ax


def _draw(
    grid: Array,
    layer: int,
    ax: "Axes",
    blank: tuple[int, ...],
    spacing: tuple[float, ...] | None = None,
) -> None:
    from matplotlib.ticker import MaxNLocator

    if grid.ndim == 3:
        if len(grid) > 1:
            ax.set_title(f"layer {layer} of 0..{len(grid) - 1}")
        grid = grid[layer]
    rows, cols = grid.shape
    # No screen shows more, and colouring the sample keeps the regions that touch in it apart.
    names, ranks = _ranked(grid[:: rows // _PICTURE_SIDE + 1, :: cols // _PICTURE_SIDE + 1])
    colours = _colours(names, ranks, blank)
    ax.imshow(
        _PALETTE[colours].view(np.uint32)[ranks].view(np.uint8),
        interpolation="nearest",
        origin="upper",
        extent=(-0.5, cols - 0.5, rows - 0.5, -0.5),
        aspect=aspect_of(cols, rows, 1 if spacing is None else spacing[-2] / spacing[-1]),
    )
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    if max(rows, cols) <= _NUMBERED_SIDE:
        cell_points = 72 / ax.figure.dpi * min(ax.bbox.width / cols, ax.bbox.height / rows)
        size = min(16, cell_points * min(0.5, 1.3 / len(str(names[-1]))))
        for (row, col), rank in np.ndenumerate(ranks):
            if colours[rank]:
                text = str(names[rank])
                ax.text(col, row, text, ha="center", va="center", fontsize=size, color="black")


def _draw_bridges(domain: GridDomain, layer: int, ax: "Axes") -> None:
    from matplotlib.collections import LineCollection

    # Matplotlib's order: x, y, and then the layer.
    shape = padded(domain.inside.shape)
    ends = np.stack(np.unravel_index(domain.bridges, shape)[::-1], axis=-1)
    points, shown = ends[..., :2], ends[..., 2] == layer
    lines = points[shown.all(axis=1)]
    sides, wrap = np.array(shape[:0:-1]), np.array(domain.wrap3[:0:-1])
    across = lines[:, 1] - lines[:, 0]
    turn = np.where(wrap & (2 * abs(across) > sides), np.sign(across) * sides, 0)
    # A bridge over a seam is drawn from each of its ends, out to the edge of the picture.
    outward = np.stack([lines[:, 0], lines[:, 1] - turn], axis=1)
    inward = np.stack([lines[:, 0] + turn, lines[:, 1]], axis=1)[turn.any(axis=1)]
    ax.add_collection(LineCollection([*outward, *inward], colors="black", lw=1), autolim=False)
    ax.plot(*points[shown].T, "ko", markersize=2, scalex=False, scaley=False)
