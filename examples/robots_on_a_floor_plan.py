"""Shares the cleaning of an office floor among five robots, each starting from its own dock."""

import matplotlib.pyplot as plt
import numpy as np

import gridfast

# A made-up floor in cells of 10 cm: two rows of offices along a corridor, and a hall with pillars.
floor = np.ones((200, 400), bool)
floor[[80, 81, 118, 119], :280] = False
for wall in range(70, 281, 70):
    floor[:82, wall : wall + 2] = floor[118:, wall : wall + 2] = False
    floor[80:120, wall - 22 : wall - 10] = True  # the doors
floor[45:55, 335:345] = floor[145:155, 335:345] = False

minutes = np.full(floor.shape, 0.004)  # to clean a cell
minutes[120:, 72:210] *= 2  # carpet
slowness = np.ones(floor.shape)
slowness[120:, 72:210] = 1.5
docks = np.array([(100, 15), (100, 120), (20, 190), (100, 250), (185, 385)])

zones = gridfast.grow(floor, docks, weights=minutes, cost=slowness)
work = gridfast.measure(zones, minutes).weights
print(f"the robots work from {work.min():.0f} to {work.max():.0f} minutes")

figure, ax = plt.subplots(figsize=(8, 4.2), layout="tight")
gridfast.plot(zones, ax).set(xticks=[], yticks=[])
ax.add_patch(plt.Rectangle((72, 120), 138, 80, fill=False, hatch="..", lw=0, alpha=0.25))
for (row, col), time in zip(docks, work, strict=True):
    ax.text(col, row, f"{time:.0f} min", ha="center", va="center", size=8, bbox={"color": "white"})
figure.savefig("robots_on_a_floor_plan.png", dpi=90)
