"""Shares a mesh among eight ranks, so that each has an equal part of two kinds of work."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial import Delaunay

import gridfast

RANKS = 8

# A made-up mesh of a channel with a pipe across it. Rings of vertices make it finer near the pipe.
turn, radius = np.meshgrid(np.arange(60) * np.pi / 30, 1.08 ** np.arange(10))
turn[::2] += np.pi / 60
rings = np.column_stack([(radius * np.cos(turn)).ravel(), (radius * np.sin(turn)).ravel()])
lattice = np.mgrid[-4:10:71j, -3:3:31j].reshape(2, -1).T
vertices = np.vstack([rings, lattice[np.hypot(*lattice.T) > 2.1]])
triangles = Delaunay(vertices).simplices
triangles = triangles[np.hypot(*vertices[triangles].mean(1).T) > 1]
mesh = gridfast.Space.mesh(triangles, points=vertices)

# A step solves the flow in every triangle, and then moves the particles in the pipe's wake.
x, y = mesh.points.T
wake = 30 * np.exp(-(((x - 6) / 2) ** 2) - ((y - 0.6 * np.sin(x)) / 0.9) ** 2)
loads = {"flow": np.ones(len(triangles)), "particles": np.random.default_rng(0).poisson(wake)}

# All ranks wait for the slowest in each phase, so it is not enough to balance the loads' sum.
# A rank far from the wake needs a piece of it too, which connected=False allows.
by_sum = gridfast.partition(loads["flow"] + loads["particles"], RANKS, space=mesh)
by_both = gridfast.partition(loads, RANKS, space=mesh, tolerance=0.03, connected=False)

figure, axes = plt.subplots(2, 2, figsize=(9, 5), width_ratios=(3, 2), layout="constrained")
cuts = {"the sum balanced": by_sum, "both loads balanced": by_both}
for (title, ranks), (left, right) in zip(cuts.items(), axes, strict=True):
    found = gridfast.measure(ranks, loads, space=mesh)
    print(f"{title}: imbalance {found.imbalance:.1%}, {found.boundary} sides cut")
    gridfast.plot(ranks, left, space=mesh).set(title=title, xticks=[], yticks=[])
    left.margins(0)
    left.tricontour(x, y, wake, [3], colors="black", linewidths=1.5, linestyles="dashed")
    for shift, (name, load) in zip((-0.2, 0.2), found.weights.items(), strict=True):
        right.bar(found.labels + shift, load / load.mean(), 0.4, label=name)
    right.set(xticks=found.labels, ylim=(0, 3), ylabel="load / mean")
left.set_xlabel("the particles are mostly inside the dashed line")
right.set_xlabel("rank")
right.legend(ncols=2)
figure.savefig("mesh_with_two_loads.png", dpi=90)
