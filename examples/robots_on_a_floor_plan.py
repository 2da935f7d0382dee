"""Shares the cleaning of an office floor among five robots that start from one charging bay.

Robots that may drive through each other's zones want `partition`. `grow` joins each zone to its own
dock, which here takes five lanes down one corridor. It suits docks that are spread out.
"""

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
docks = np.array([(row, 4) for row in range(86, 118, 7)])

zones = gridfast.partition(minutes, len(docks), mask=floor)
lanes = gridfast.grow(floor, docks, weights=minutes)
work = gridfast.measure(zones, minutes).weights
print(f"the robots work from {work.min():.1f} to {work.max():.1f} minutes")

figure, axes = plt.subplots(1, 2, figsize=(10, 3.1), layout="constrained")
titles = "partition: robots share the corridor", "grow: each needs a lane to its dock"
for ax, labels, title in zip(axes, (zones, lanes), titles, strict=True):
    gridfast.plot(labels, ax).set(title=title, xticks=[], yticks=[])
    ax.add_patch(plt.Rectangle((72, 119), 138, 80, fill=False, hatch="..", lw=0, alpha=0.25))
    ax.plot(docks[:, 1], docks[:, 0], "k>", markersize=4)
    times = ", ".join(f"{time:.0f}" for time in gridfast.measure(labels, minutes).weights)
    ax.set_xlabel(f"minutes of cleaning: {times}")
figure.savefig("robots_on_a_floor_plan.png", dpi=90)
