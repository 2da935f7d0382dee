"""Draws the pictures of partition.md, grow.md, space.md and decomposition.md.

Needs the bench and geo extras.
"""

import io
import sys
import warnings
from pathlib import Path

import numpy as np
import shapely
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial import Delaunay

import gridfast

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "benchmarks"))

import region_inputs as inputs  # noqa: E402
import space_inputs  # noqa: E402


def draw(name, panels, height, spaces=None):
    """One row of (title, labels, seeds or None), as a PNG with few colours to keep it small."""
    figure = Figure((9, height), dpi=100, layout="constrained")
    axes = figure.subplots(1, len(panels), squeeze=False)[0]
    spaces = spaces or [None] * len(panels)
    for ax, (title, labels, seeds), space in zip(axes, panels, spaces, strict=True):
        gridfast.plot(labels, ax, space=space).set(xticks=[], yticks=[])
        ax.set_title(title, fontsize=10)
        if seeds is not None:
            ax.plot(seeds[:, 1], seeds[:, 0], "k.", markersize=4)
    png = io.BytesIO()
    figure.savefig(png)
    Image.open(png).convert("RGB").quantize(48).save(HERE / f"{name}.png", optimize=True)


def draw_partition():
    sea = inputs.water(50)
    labels = gridfast.partition(sea, 97, mask=sea, wrap=True, islands="drop")
    draw("partition-ocean", [('97 parts, wrap=True, islands="drop"', labels, None)], 4.8)

    people, horse = inputs.gaussians(300), inputs.horse(1)
    maze = inputs.maze(12, 20, 4)
    panels = [
        ("uneven weights, 40 parts", gridfast.partition(people, 40), None),
        ("shares [1, 1, 2, 4]", gridfast.partition(horse, [1, 1, 2, 4], mask=horse), None),
        ("a maze, 9 parts", gridfast.partition(maze, 9, mask=maze), None),
    ]
    draw("partition-kinds", panels, 3.2)

    styles = {
        'style="short"': {},
        'style="round"': {"style": "round"},
        "roughness=0.6": {"roughness": 0.6, "rng": 0},
    }
    panels = [
        (title, gridfast.partition(horse, 40, mask=horse, **options), None)
        for title, options in styles.items()
    ]
    draw("partition-styles", panels, 2.8)


def draw_islands():
    people, land = space_inputs.country("IT", 300_000)
    panels = []
    for name, value in ("bridges", "auto"), ("islands", "split"), ("islands", "attach"):
        with warnings.catch_warnings(action="ignore", category=gridfast.BalanceWarning):
            labels = gridfast.partition(people, 60, mask=land, **{name: value})
        panels.append((f'{name}="{value}"', labels, None))
    draw("partition-islands", panels, 3.1)


def draw_grow():
    square, rng = np.ones((300, 300), bool), np.random.default_rng(3)
    seeds, cluster = inputs.random_seeds(square, 12, rng), inputs.clustered_seeds(square, 12, rng)
    panels = [
        ("full cover", gridfast.grow(square, seeds, 7500), seeds),
        ("half cover", gridfast.grow(square, seeds, 3750), seeds),
        ("clustered seeds", gridfast.grow(square, cluster, 7500), cluster),
    ]
    draw("grow-cover", panels, 3.2)

    panels = [
        (f"roughness={level}", gridfast.grow(square, seeds, 5000, roughness=level, rng=1), seeds)
        for level in (0.1, 0.4, 1)
    ]
    draw("grow-roughness", panels, 3.2)


def draw_boxes():
    sea = inputs.water(50)
    choices = {
        "by default": {},
        "outside=1": {"outside": 1},
        "outside=1, aligned=True": {"outside": 1, "aligned": True},
    }
    panels = [
        (title, gridfast.box_cut(sea, 97, mask=sea, **options).grid(), None)
        for title, options in choices.items()
    ]
    draw("boxes", panels, 1.8)


def draw_spaces():
    points = np.random.default_rng(1).random((9000, 2)) ** 1.3
    mesh = gridfast.Space.mesh(Delaunay(points).simplices, points=points)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(points[:500])))
    layer = gridfast.Space.polygons(shapely.intersection(cells, shapely.box(0, 0, 1, 1)))
    districts = gridfast.partition(None, 3, space=layer, style="round")
    panels = [
        ("a mesh in 24 parts", gridfast.partition(None, 24, space=mesh), None),
        ('style="round"', gridfast.partition(None, 24, space=mesh, style="round"), None),
        ("polygons in 3 districts", districts, None),
        (
            "12 parts within those",
            gridfast.partition(None, 12, space=layer, within=districts),
            None,
        ),
    ]
    draw("spaces", panels, 2.5, [mesh, mesh, layer, layer])


if __name__ == "__main__":
    draw_spaces()
    draw_boxes()
    draw_partition()
    draw_islands()
    draw_grow()
