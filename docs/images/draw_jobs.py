"""Draws jobs.png, the README's picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage

import gridfast
from gridfast import generate


def island(rng):
    """The largest piece of a smoothed ragged outline, with a lake in it."""
    noise = ndimage.gaussian_filter(np.random.default_rng(rng).normal(size=(300, 300)), 14)
    land = ndimage.gaussian_filter(generate.outline(300, rng=rng) * 1.0, 3) > 0.6
    pieces = ndimage.label(land & (noise > -1.1 * noise.std()))[0]
    return pieces == np.bincount(pieces[pieces > 0]).argmax()


def main():
    land, cities = island(3), generate.weights(9, rng=1)
    seeds = np.random.default_rng(1).choice(np.argwhere(land), 7, replace=False)
    tiles = generate.pieces(generate.outline(7, holes=0.1, rng=5), rng=0)
    panels = {
        "fill_triangle": gridfast.fill_triangle(generate.diagonal(9, rng=2)),
        "snake_cut": gridfast.snake_cut(cities, 4),
        "assemble": gridfast.assemble(generate.links(6, rng=0)),
        "grow": gridfast.grow(land, seeds, np.arange(2, 9) * 800, roughness=0.3, rng=0),
        "partition": gridfast.partition(land, 12, mask=land),
        "locate": gridfast.locate(tiles).grid(),
    }
    figure = Figure((12, 2.2), dpi=110, layout="constrained")
    order = ["fill_triangle", "grow", "snake_cut", "partition", "assemble", "locate"]
    for ax, name in zip(figure.subplots(1, 6), order, strict=True):
        gridfast.plot(panels[name], ax)
        ax.set_title(name, family="monospace")
        ax.set_axis_off()
        if name == "grow":
            ax.contour(land, [0.5], colors="#555555", linewidths=0.6)
            ax.plot(seeds[:, 1], seeds[:, 0], "k.", markersize=4)
        if name == "snake_cut":
            rows, cols = np.nonzero(cities)
            ax.plot(cols, rows, "o", markersize=12, color="black", fillstyle="none", mew=0.7)
    figure.savefig(Path(__file__).with_name("jobs.png"))


if __name__ == "__main__":
    main()
