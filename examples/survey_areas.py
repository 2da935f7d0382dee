"""Draws a survey's areas, each small enough for one interviewer, and groups them into teams."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

import gridfast

MOST_PEOPLE, MOST_HECTARES, AREAS_IN_A_TEAM = 750, 400, 12

# A made-up province in cells of one hectare, with a town in each of its three districts.
random = np.random.default_rng(4)
rows, cols = np.indices((240, 320))
noise = ndimage.gaussian_filter(random.normal(size=(5, 240, 320)), (0, 10, 10))
rim, sprawl, *detours = noise / noise.std()
land = np.hypot((rows - 120) / 106, (cols - 160) / 144) + 0.03 * rim < 1
to_towns = np.array([np.hypot(rows - r, cols - c) for r, c in [(110, 80), (75, 205), (165, 215)]])
districts = np.where(land, (to_towns + 3 * np.array(detours)).argmin(0) + 1, 0)
density = (0.6 + 14 * np.exp(-to_towns / 16).sum(0)) * np.exp(0.4 * sprawl)
people = random.poisson(density) * land

# With limits and no count, there are as few areas as keep under both caps.
sizes = {"people": people, "hectares": np.ones(land.shape)}
caps = {"people": (None, MOST_PEOPLE), "hectares": (None, MOST_HECTARES)}
areas = gridfast.partition(sizes, limits=caps, within=districts, style="round")

# A supervisor takes whole areas of one district. Each area weighs 1, shared among its cells.
one_each = 1 / np.bincount(areas.ravel())[areas]
teams = gridfast.partition(
    one_each, limits=(None, AREAS_IN_A_TEAM), units=areas, within=districts, style="round"
)
print(f"{areas.max()} areas under {teams.max()} supervisors")

figure, axes = plt.subplots(1, 3, figsize=(12, 3.3), layout="constrained")
axes[0].imshow(np.ma.array(density, mask=~land), norm="log", cmap="YlOrBr")
gridfast.plot(areas, axes[1])
gridfast.plot(teams, axes[2])
borders = ndimage.maximum_filter(areas, 2) != ndimage.minimum_filter(areas, 2)
axes[2].imshow(np.ma.masked_equal(borders, False), cmap="gray", alpha=0.3)
titles = "people in three districts", f"{areas.max()} areas", f"{teams.max()} supervisors' teams"
for ax, title in zip(axes, titles, strict=True):
    for district in 1, 2, 3:
        ax.contour(districts == district, [0.5], colors="black", linewidths=1.2)
    ax.set_title(title)
    ax.set_axis_off()
figure.savefig("survey_areas.png", dpi=90)
