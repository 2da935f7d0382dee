"""Pictures of label grids, with Matplotlib."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT64
from gridfast._core.types import Array
from gridfast._inspect.colour import colour_regions
from gridfast._inspect.measure import as_labels, ranked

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


def plot(labels: ArrayLike, ax: "Axes | None" = None) -> "Axes":
    """Draw a label grid, with neighbouring regions in different colours.

    Grids of up to 24 cells a side show their numbers. Needs the `plot` extra.

    Parameters
    ----------
    labels : array_like, shape (rows, cols)
        Any integers. Cells that are masked, 0 or -1 (a hole in `Placement.grid`) stay white.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default in a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    require_matplotlib()
    grid = as_labels(labels, INT64)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    elif not hasattr(ax, "imshow"):
        raise TypeError(f"ax must be one Matplotlib axes, not {type(ax).__name__}")
    _draw(grid, ax, _BLANK)
    return ax


def picture(labels: ArrayLike, *, blank: tuple[int, ...] = _BLANK) -> "Figure":
    """A figure that needs no display. Where ids count from 0, only -1 is `blank`."""
    figure = new_figure(7, 7)
    _draw(as_labels(labels, INT64), figure.subplots(), blank)
    return figure


def new_figure(width: float, height: float) -> "Figure":
    require_matplotlib()
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=160, layout="constrained")


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise ImportError(
            "pictures need Matplotlib: install gridfast's plot extra "
            "(pip install '.[plot]' in its folder), or pip install matplotlib"
        ) from error


def _draw(grid: Array, ax: "Axes", blank: tuple[int, ...]) -> None:
    from matplotlib.ticker import MaxNLocator

    rows, cols = grid.shape
    # No screen shows more, and colouring the sample keeps the regions that touch in it apart.
    names, ranks = ranked(grid[:: rows // _PICTURE_SIDE + 1, :: cols // _PICTURE_SIDE + 1])
    colours = np.where(np.isin(names, blank), 0, 255).astype(np.uint8)
    colour_regions(ranks, len(_PALETTE) - 1, colours)
    ax.imshow(
        _PALETTE[colours].view(np.uint32)[ranks].view(np.uint8),
        interpolation="nearest",
        extent=(-0.5, cols - 0.5, rows - 0.5, -0.5),
        aspect="equal" if max(rows, cols) <= 30 * min(rows, cols) else "auto",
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
