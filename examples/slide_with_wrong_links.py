"""Rebuilds a microscope slide from shuffled tiles by matching their edges, which often errs."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage, spatial

import gridfast

# A made-up slide, scanned with noise as 32 x 32 tiles that overlap by a pixel and come in no order.
random = np.random.default_rng(1)
coarse, fine = (ndimage.gaussian_filter(random.normal(size=(513, 513)), blur) for blur in (20, 2))
slide = np.tanh(2 * coarse / coarse.std()) + 0.3 * fine / fine.std()
windows = np.lib.stride_tricks.sliding_window_view(slide, (17, 17))[::16, ::16].reshape(-1, 17, 17)
order = random.permutation(len(windows))
tiles = windows[order] + random.normal(0, 0.08, windows.shape)

# Link each edge to the opposite edge that looks most like it. The slide's rim gets links too.
edges = [tiles[:, 0], tiles[:, -1], tiles[:, :, 0], tiles[:, :, -1]]  # north, south, west, east
links = np.column_stack([spatial.KDTree(edges[s ^ 1]).query(edges[s])[1] for s in range(4)])

placement = gridfast.locate(links, base=0, conflicts="drop")
print(f"dropped {len(placement.dropped)} of {links.size} links")

shown = np.append(tiles[:, :16, :16], np.full((1, 16, 16), np.nan), axis=0)  # -1 is a hole
figure, axes = plt.subplots(1, 2, figsize=(8, 4.2), layout="tight")
grids = {"as scanned": np.arange(1024).reshape(32, 32), "as located": placement.grid()}
for ax, (title, grid) in zip(axes, grids.items(), strict=True):
    ax.imshow(np.block([[shown[tile] for tile in row] for row in grid]), cmap="pink_r")
    ax.set(title=title, xticks=[], yticks=[])
tile, side = placement.dropped.T
down, right = np.array([[-6, 6, 0, 0], [0, 0, -6, 6]])[:, side] + 7.5
ax.plot(16 * placement.col[tile] + right, 16 * placement.row[tile] + down, "c.", markersize=4)
figure.savefig("slide_with_wrong_links.jpg", dpi=90)
