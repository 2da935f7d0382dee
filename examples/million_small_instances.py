"""How fairly do four districts share a town's people? Cuts a million small towns to find out."""

import matplotlib.pyplot as plt
import numpy as np

import gridfast

BATCHES, TOWNS, SIDE, PARTS = 50, 20_000, 8, 4
random = np.random.default_rng(0)
districts = np.empty((TOWNS, SIDE, SIDE), np.int32)  # every batch is written to this one array
misses, worst = [], (0.0, None, None)

for _ in range(BATCHES):
    people = random.integers(10, size=districts.shape, dtype=np.int32) ** 2
    gridfast.snake_cut(people, PARTS, out=districts, workers=-1)
    loads = np.array([np.einsum("tij,tij->t", people, districts == d + 1) for d in range(PARTS)])
    miss = abs(loads - loads.mean(0)).max(0)
    assert (miss < people.max((1, 2))).all()  # the guarantee: within the heaviest cell
    misses.append(100 * miss / loads.mean(0))
    if misses[-1][town := misses[-1].argmax()] > worst[0]:
        worst = misses[-1][town], people[town], districts[town].copy()

misses = np.concatenate(misses)
print(f"{len(misses):,} towns: the median miss is {np.median(misses):.1f}%")

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.6), layout="tight")
left.hist(misses, bins=60)
left.set(xlabel="furthest district from an equal share, %", ylabel="towns")
right.imshow(worst[2], cmap="Pastel2")
right.set(title=f"the least fair town: {worst[0]:.0f}%", xticks=[], yticks=[])
for (row, col), count in np.ndenumerate(worst[1]):
    right.text(col, row, count, ha="center", va="center", size=9)
figure.savefig("million_small_instances.png", dpi=90)
