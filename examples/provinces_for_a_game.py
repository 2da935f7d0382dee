"""Draws a world for a strategy game: ragged provinces, and realms of equal wealth."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

import gridfast

# Made-up heights on a cylinder. Lowland is the richest, so its provinces are the smallest.
random = np.random.default_rng(12)
octaves = [
    ndimage.gaussian_filter(random.normal(size=(400, 800)), 2**n, mode="wrap") for n in range(6)
]
height = sum(octave / octave.std() * 1.8**n for n, octave in enumerate(octaves))
height -= np.quantile(height, 0.55)
land = height > 0
wealth = 1 / (1 + 3 * abs(height) / height.max())

# Large islands are divided by themselves, and each islet goes to a province near it.
world = {"wrap": True, "roughness": 0.4, "rng": 1}
provinces = gridfast.partition(wealth, 250, mask=land, islands="split", tolerance=0.3, **world)

# The capitals are the middles of six round parts. Realms take whole provinces, also across straits.
parts = gridfast.partition(wealth, 6, mask=land, bridges="auto", wrap=True, style="round")
inland = [ndimage.distance_transform_edt(np.pad(parts == j, 1))[1:-1, 1:-1] for j in range(1, 7)]
capitals = np.array([np.unravel_index(depth.argmax(), land.shape) for depth in inland])
realms = gridfast.grow(land, capitals, weights=wealth, units=provinces, bridges="auto", wrap=True)
print(gridfast.measure(realms, wealth, wrap=True, bridges="auto"))

figure, axes = plt.subplots(2, 1, figsize=(8, 8), layout="tight")
for ax, labels in zip(axes, (provinces, realms), strict=True):
    gridfast.plot(labels, ax, wrap=True).set(xticks=[], yticks=[])
ax.plot(capitals[:, 1], capitals[:, 0], "k*")
figure.savefig("provinces_for_a_game.png", dpi=90)
