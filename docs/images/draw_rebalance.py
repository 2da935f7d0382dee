"""Draws the pictures of rebalance.md. Needs the bench extra."""

import io
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import gridfast

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "benchmarks"))

from rebalance import drift, italy  # noqa: E402


def draw(name, panels):
    """One row of (title, labels, cells to shade or None)."""
    figure = Figure((9, 3.2), dpi=100, layout="constrained")
    for ax, (title, labels, shaded) in zip(figure.subplots(1, 3), panels, strict=True):
        gridfast.plot(labels, ax).set(xticks=[], yticks=[])
        ax.set_title(title, fontsize=10)
        if shaded is not None:
            ax.imshow(np.ma.masked_equal(shaded, False), cmap="gray", alpha=0.6)
    png = io.BytesIO()
    figure.savefig(png)
    Image.open(png).convert("RGB").quantize(64).save(HERE / f"{name}.png", optimize=True)


def with_moves(title, before, weights, parts=None):
    after = gridfast.rebalance(before, weights, parts)
    share = weights[after != before].sum() / weights[after > 0].sum()
    return f"{title}: {share:.0%} moved", after, after != before


def draw_italy():
    people, land = italy()
    before = gridfast.partition(people, 40, mask=land)
    moves = with_moves("shaded", before, people * drift(land.shape, 0.05, np.random.default_rng(1)))
    draw("rebalance", [("before", before, None), ("after a drift of 5%", moves[1], None), moves])


def draw_kinds():
    even = np.ones((300, 300))
    bricks, cells = (gridfast.partition(even, 30, style=style) for style in ("short", "round"))
    panels = [
        with_moves("a region's weight tripled", bricks, even + 2 * (bricks == bricks[140, 140])),
        with_moves("one more region", bricks, even, 31),
        with_moves("round regions", cells, drift(even.shape, 0.1, np.random.default_rng(1))),
    ]
    draw("rebalance-kinds", panels)


if __name__ == "__main__":
    draw_italy()
    draw_kinds()
